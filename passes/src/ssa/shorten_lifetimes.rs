//! Removes the ends of lifetimes that no program could miss.
//!
//! `build-ssa` ends the lifetime of every array, object and reference where PHP would release it. Each such end may run
//! a destructor, so it keeps its value counted and stands in the way of every other pass. It can go in three cases:
//!
//! | The value is | As in | Because |
//! |---|---|---|
//! | Inert | `v1 = new list (int, string)` | Nothing in it has a destructor or an id, so it may as well die early |
//! | Held | `end_lifetime v1` … `end_lifetime v1` | Something else has it until later, so this release frees nothing |
//! | A fresh view | `v2 = load v1` … `end_lifetime v2` | `v1` is held, and with no write since the load it still has `v2` |
//!
//! The last two are what inlining leaves of a callee's parameters.

use sengi_abi::operator::Action;
use sengi_abi::program::Position;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::{Entity, Origin, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::{Allocation, Provenance, Typing};
use sengi_dialects::ssa::*;
use sengi_dialects::{Block, Effect, Function, Inst, Operation, Ssa, Value};
use smallvec::SmallVec;

use crate::analysis::keepers::Keepers;
use crate::analysis::liveness::{ValueSet, live_in_by};
use crate::generic::dead_code::arguments_at;
use crate::generic::simplify_cfg::remove_unreachable;

pub fn shorten_lifetimes(mut func: Function<Ssa>) -> Function<Ssa> {
    if func.insts().all(|inst| inst.get::<EndLifetime>().is_none()) {
        return func;
    }
    let graph = Graph::of(&func);
    release_inert_early(&mut func, &graph);
    // Dropping an end drops its exit.
    remove_unreachable(&mut func);
    let graph = Graph::of(&func);
    let sources = Sources::of(&func);
    let verdicts = judge_ends(&func, &graph, &sources);
    drop_needless_ends(&mut func, &graph, &verdicts);
    remove_unreachable(&mut func);
    func
}

fn release_inert_early(func: &mut Function<Ssa>, graph: &Graph) {
    let (is_mortal, keepers) = (mortal_values(func, graph), Keepers::of(func, graph, |_, _| true));
    let nothing = func.values.alloc(Typing::exactly(Tag::Undef.into()));
    let (mut is_nothing_passed, survivors) = (false, survivors(func, graph, &keepers));
    for &block in &graph.order {
        func.retain(block, |_, inst| inst.get().is_none_or(|&EndLifetime { value }| is_mortal[value]));
        let Some(Jump { target, .. }) = func[block].insts.last().and_then(|last| last.get()) else { continue };
        let parameters = func[*target].parameters.clone();
        let Some(Inst { op: Op::Jump(jump), .. }) = func.blocks[block].insts.last_mut() else { continue };
        let passed = jump.arguments.clone();
        for (argument, parameter) in jump.arguments.iter_mut().zip(parameters) {
            let kinds = func.values[*argument].proven.kinds;
            let is_held = survivors[parameter].iter().any(|&position| passed[position] == *argument);
            if keepers.contains(parameter) && (!is_mortal[*argument] || is_held) && kinds != Kinds::UNDEF {
                *argument = nothing;
                is_nothing_passed = true;
            }
        }
    }
    if !is_nothing_passed {
        return;
    }
    for (value, ty) in &mut func.values {
        if keepers.contains(value) {
            ty.proven = ty.proven.join(Tag::Undef.into());
        }
    }
    let entry = func.entry;
    func[entry].insts.insert(0, Inst::new(Undefined {}, Origin::new(0)).defining(nothing));
}

/// For each keeper that ends in its own block, the positions of the other parameters that are used there afterwards. This is
/// `return $variable`: the result holds the value for longer than the variable does.
fn survivors(func: &Function<Ssa>, graph: &Graph, keepers: &Keepers) -> Table<Value, SmallVec<[usize; 1]>> {
    let (mut last_use, mut survivors) = (func.per_value(None), func.per_value(SmallVec::new()));
    let mut is_spread = func.per_value(false);
    for &block in &graph.order {
        for (index, inst) in func[block].insts.iter().enumerate() {
            inst.for_operands(|value| {
                let earlier = last_use[value].replace((block, index));
                let is_passed_on = inst.get::<Jump>().is_some();
                is_spread[value] |= is_passed_on || earlier.is_some_and(|(other, _)| other != block);
            });
        }
        // Blocks come before those that they dominate, so these are the uses in this one.
        let parameters = &func[block].parameters;
        let used_until = |value: Value| last_use[value].map(|(_, index)| index);
        let others: Vec<_> =
            (0..parameters.len()).filter(|&position| !keepers.contains(parameters[position])).collect();
        for &keeper in parameters.iter().filter(|&&parameter| keepers.contains(parameter)) {
            let outlasts =
                |position: &usize| used_until(keeper).is_some_and(|end| used_until(parameters[*position]) > Some(end));
            survivors[keeper] = others.iter().copied().filter(outlasts).collect();
        }
    }
    for (keeper, _) in func.values.iter().filter(|&(value, _)| is_spread[value]) {
        survivors[keeper].clear();
    }
    survivors
}

/// The values that are not inert. All start as inert, and mortality spreads from what the function cannot see into.
fn mortal_values(func: &Function<Ssa>, graph: &Graph) -> Table<Value, bool> {
    let mut dependants = func.per_value(Vec::new());
    let mut pending = func[func.entry].parameters.clone();
    for inst in graph.order.iter().flat_map(|&block| &func[block].insts) {
        if let Op::Jump(Jump { target, arguments }) = &inst.op {
            for (&argument, &parameter) in arguments.iter().zip(&func[*target].parameters) {
                dependants[argument].push(parameter);
            }
        } else if gives_only_what_it_is_given(inst, func) {
            inst.for_operands(|operand| dependants[operand].extend(&inst.results));
        } else {
            pending.extend(&inst.results);
        }
    }
    let mut is_mortal = func.per_value(false);
    while let Some(value) = pending.pop() {
        if func.values[value].proven.may_be(Kinds::MORTAL) && !std::mem::replace(&mut is_mortal[value], true) {
            pending.extend(&dependants[value]);
        }
    }
    is_mortal
}

/// Whether an instruction's results are inert if its operands are.
fn gives_only_what_it_is_given(inst: &Inst<Ssa>, func: &Function<Ssa>) -> bool {
    use sengi_abi::entry::Entry::*;
    match &inst.op {
        Op::Const(_) | Op::Narrow(_) | Op::Guard(_) | Op::Read(_) | Op::Probe(_) | Op::Binary(_) => true,
        Op::New(New { what, .. }) => matches!(what, Allocation::List | Allocation::Shaped(_)),
        Op::Modify(modify) => !matches!(modify.action, Action::MakeReference | Action::BindReference),
        Op::Runtime(Runtime { entry, .. }) => matches!(
            entry,
            ReadElement
                | ReadElementQuietly
                | ReadListElement
                | ArrayFind
                | ArrayInsert
                | BeginIteration
                | IterationValue
        ),
        // A pure built-in makes no object, since that would take an id.
        Op::CallBuiltin(_) => inst.effect(&func.values) <= Effect::Reads,
        _ => false,
    }
}

/// What each value is another name for, or was loaded from.
struct Sources(Table<Value, Provenance>);

impl Sources {
    fn of(func: &Function<Ssa>) -> Sources {
        let mut sources = func.per_value(Provenance::Owned);
        for &lent in &func[func.entry].parameters[..func.lent] {
            sources[lent] = Provenance::Static;
        }
        for inst in func.insts() {
            for &result in &inst.results {
                sources[result] = inst.op.form().provenance();
            }
        }
        Sources(sources)
    }

    fn original(&self, mut value: Value) -> Value {
        while let Provenance::Same(original) = self.0[value] {
            value = original;
        }
        value
    }
}

/// Why an end of a lifetime may be needless.
#[derive(Clone, Copy)]
enum Verdict {
    Needed,
    Held,
    /// It is needless if nothing has been written since this was loaded from something that is held.
    IfFresh(Value),
}

/// For each block, a verdict on each of its `EndLifetime`s, from the last to the first.
fn judge_ends(func: &Function<Ssa>, graph: &Graph, sources: &Sources) -> Table<Block, Vec<Verdict>> {
    let holds = holding_parameters(func, graph, sources);
    let holding_uses = |inst: &Inst<Ssa>, note: &mut dyn FnMut(Value)| {
        for value in held_by(inst, func, &holds) {
            note(sources.original(value));
        }
    };
    let live_in = live_in_by(func, graph, holding_uses);
    let (mut verdicts, mut held) = (func.per_block(Vec::new()), ValueSet::new(func));
    for &block in &graph.order {
        held.clear();
        for inst in func[block].insts.iter().rev() {
            for &result in &inst.results {
                held.remove(result);
            }
            if let Op::EndLifetime(EndLifetime { value }) = inst.op {
                verdicts[block].push(judge(value, &held, func, sources));
            }
            held.insert_live_out(inst, &live_in);
            holding_uses(inst, &mut |value| _ = held.insert(value));
        }
    }
    verdicts
}

fn judge(value: Value, held: &ValueSet, func: &Function<Ssa>, sources: &Sources) -> Verdict {
    let (mut value, mut verdict) = (sources.original(value), Verdict::Held);
    loop {
        // What is not counted is the address of a variable, whose scope outlasts it.
        let is_address = !func.values[value].proven.may_be(Kinds::COUNTED);
        match sources.0[value] {
            _ if held.contains(value) || is_address => return verdict,
            Provenance::Static => return verdict,
            Provenance::Inside(container) => {
                verdict = Verdict::IfFresh(value);
                value = sources.original(container);
            }
            Provenance::Owned | Provenance::Same(_) => return Verdict::Needed,
        }
    }
}

/// The operands that are sure to be alive up to an instruction, since no pass will find that use dead.
fn held_by(inst: &Inst<Ssa>, func: &Function<Ssa>, holds: &Table<Value, bool>) -> SmallVec<[Value; 4]> {
    match &inst.op {
        Op::EndLifetime(EndLifetime { value }) => [*value][..].into(),
        Op::Jump(Jump { target, arguments }) => {
            let pairs = arguments.iter().zip(&func[*target].parameters);
            pairs.filter(|(_, parameter)| holds[**parameter]).map(|(&argument, _)| argument).collect()
        }
        op if inst.is_terminator() || inst.effect(&func.values) >= Effect::Writes => op.form().consumed(),
        _ => SmallVec::new(),
    }
}

/// The block parameters whose value is held further on.
fn holding_parameters(func: &Function<Ssa>, graph: &Graph, sources: &Sources) -> Table<Value, bool> {
    let (mut holds, mut places, mut pending) = (func.per_value(false), func.per_value(None), Vec::new());
    for &block in &graph.order {
        if block != func.entry {
            for (position, &parameter) in func[block].parameters.iter().enumerate() {
                places[parameter] = Some((block, position));
            }
        }
        pending.extend(func[block].insts.iter().flat_map(|inst| held_by(inst, func, &holds)));
    }
    while let Some(value) = pending.pop() {
        let value = sources.original(value);
        if let Some((block, position)) = places[value]
            && !std::mem::replace(&mut holds[value], true)
        {
            pending.extend(arguments_at(func, graph, block, position));
        }
    }
    holds
}

/// Goes forwards, and counts *epochs*: stretches of code in which no container lets go of anything.
fn drop_needless_ends(func: &mut Function<Ssa>, graph: &Graph, verdicts: &Table<Block, Vec<Verdict>>) {
    let (mut epochs, mut born_in) = (0, func.per_value(0));
    // For each block, how many edges have arrived, and their epoch if they agree.
    let mut arrivals = func.per_block((0, None));
    // Whether something may have thrown on the way to it, and nothing has tested for that.
    let mut arrives_unchecked = func.per_block(false);
    for &block in &graph.order {
        let mut fresh_epoch = || {
            epochs += 1;
            epochs
        };
        let mut epoch = match arrivals[block] {
            (edges, Some(agreed)) if edges == graph.predecessors[block].len() => agreed,
            _ => fresh_epoch(),
        };
        let (mut verdicts, mut is_kept) = (verdicts[block].iter().rev(), Vec::new());
        let mut is_unchecked = arrives_unchecked[block];
        for inst in &func[block].insts {
            let is_needless = match inst.op {
                Op::EndLifetime(_) => match verdicts.next() {
                    Some(Verdict::Held) => true,
                    Some(&Verdict::IfFresh(view)) => born_in[view] == epoch,
                    _ => false,
                },
                // The test at the end of an inlined function was for the ends of its variables.
                Op::CheckPending(_) => !is_unchecked && is_inlined(inst, func),
                _ => false,
            };
            is_kept.push(!is_needless);
            if !is_needless && inst.op.form().may_free(&func.values) {
                epoch = fresh_epoch();
                is_unchecked |= inst.exit.is_none();
            }
            is_unchecked &= inst.get::<CheckPending>().is_none();
            for &result in &inst.results {
                born_in[result] = epoch;
            }
            inst.for_successors(|successor| {
                arrives_unchecked[successor] |= is_unchecked;
                let (edges, agreed) = arrivals[successor];
                arrivals[successor] = (edges + 1, (edges == 0 || agreed == Some(epoch)).then_some(epoch));
            });
        }
        func.retain(block, |index, _| is_kept[index]);
    }
}

fn is_inlined(inst: &Inst<Ssa>, func: &Function<Ssa>) -> bool {
    func.origins[inst.origin].caller != Position::OUTERMOST
}
