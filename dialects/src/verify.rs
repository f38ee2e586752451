//! The verifiers: the rules that every function keeps, and those of each dialect.

use derive_more::{Display, Error};
use sengi_abi::tag::Kinds;

use crate::function::{Block, Function, Inst, Value};
use crate::graph::{Dominators, Graph, Point};
use crate::location::Location;
use crate::pattern::Source;
use crate::php::{Flavor, Typing};
use crate::print::{Show, Unnamed};
use crate::target::Target;
use crate::word::{FARTHEST_OFFSET, Operator, Width};
use crate::*;

mod arenas;
mod counts;
pub(crate) mod provenance;

/// A rule that a function breaks. It means that the compiler is at fault.
#[derive(Debug, Display, Error, PartialEq, Eq)]
pub struct Violation(#[error(not(source))] pub String);

pub type Verdict = Result<(), Violation>;

pub fn require(holds: bool, rule: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(Violation(rule())) }
}

/// A dialect's own rules.
pub trait Verify: Dialect {
    /// Whether values are defined once and before their uses, and blocks end in terminators.
    const IS_SSA: bool = true;

    fn check(func: &Function<Self>, inst: &Inst<Self>) -> Result<(), &'static str>;

    /// The rules that no one instruction shows.
    fn check_paths(_: &Function<Self>) -> Verdict {
        Ok(())
    }
}

pub fn verify<D: Verify>(func: &Function<D>) -> Verdict {
    if D::IS_SSA {
        let graph = Graph::of(func);
        check_blocks(func, &graph)?;
        check_dominance(func, &graph)?;
    }
    provenance::check(func)?;
    D::check_paths(func)?;
    func.insts().try_for_each(|inst| {
        D::check(func, inst).map_err(|rule| Violation(format!("{rule}: {}", inst.op.show(&Unnamed))))
    })
}

fn check_blocks<D: Dialect>(func: &Function<D>, graph: &Graph) -> Verdict {
    require(graph.predecessors[func.entry].is_empty(), || "an edge leads to the entry".to_owned())?;
    for &block in &graph.order {
        let insts = &func[block].insts;
        let ends_once = insts.iter().position(Inst::is_terminator).is_some_and(|index| index + 1 == insts.len());
        require(ends_once, || format!("{block} does not end in its only terminator"))?;
        for exit in insts.iter().filter_map(|inst| inst.exit) {
            require(func[exit].parameters.is_empty(), || format!("{exit} is an exit and has parameters"))?;
        }
    }
    Ok(())
}

fn check_dominance<D: Dialect>(func: &Function<D>, graph: &Graph) -> Verdict {
    let mut defined = func.per_value(None);
    for &block in &graph.order {
        let parameters = func[block].parameters.iter().map(|value| (value, 0));
        let results = func[block]
            .insts
            .iter()
            .zip(1..)
            .flat_map(|(inst, after)| inst.results.iter().map(move |result| (result, after)));
        for (&value, index) in parameters.chain(results) {
            require(defined[value].replace(Point { block, index }).is_none(), || format!("{value} is defined twice"))?;
        }
    }
    let dominators = Dominators::of(func, graph);
    for &block in &graph.order {
        for (index, inst) in func[block].insts.iter().enumerate() {
            let mut stray = None;
            inst.for_operands(|value| {
                if !defined[value].is_some_and(|point| dominators.dominates_point(point, Point { block, index })) {
                    stray = Some(value);
                }
            });
            require(stray.is_none(), || format!("{} is used in {block} but not defined", stray.show(&Unnamed)))?;
        }
    }
    Ok(())
}

fn rule(holds: bool, rule: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(rule) }
}

/// Whether the arguments of an edge suit its target's parameters.
fn check_edge<D: Dialect, T>(
    func: &Function<D>,
    target: Block,
    arguments: &[T],
    fits: impl Fn(&T, Value) -> bool,
) -> Result<(), &'static str> {
    let parameters = &func[target].parameters;
    rule(arguments.len() == parameters.len(), "an edge has the wrong number of arguments")?;
    rule(arguments.iter().zip(parameters).all(|(argument, &to)| fits(argument, to)), "an argument has the wrong type")
}

fn check_php<D: Php>(func: &Function<D>, inst: &Inst<D>) -> Result<(), &'static str> {
    let kinds = |value: Value| func.values[value].proven.kinds;
    if let Some(ssa::Jump { target, arguments }) = inst.get() {
        check_edge(func, *target, arguments, |&argument, parameter| kinds(parameter).contains(kinds(argument)))?;
    }
    if let Some(ssa::Branch { condition, yes, no }) = inst.get() {
        rule(Kinds::BOOL.contains(kinds(*condition)), "a condition is not a bool")?;
        [yes, no].into_iter().try_for_each(|&target| check_edge::<D, Value>(func, target, &[], |_, _| true))?;
    }
    if let Some(&ssa::Binary { left, right, .. }) = inst.get() {
        rule(Kinds::MIXED.contains(kinds(left) | kinds(right)), "an operand is not a value")?;
    }
    if let Some(&ssa::Probe { array, key, .. }) = inst.get() {
        rule(Kinds::ARRAY.contains(kinds(array)) && Kinds::KEY.contains(kinds(key)), "a probe has unproven operands")?;
    }
    let guards = inst.get::<ssa::Guard>().is_some() || inst.get::<ssa::Probe>().is_some();
    rule(!guards || inst.exit.is_some(), "a guard has no exit")?;
    rule(inst.get::<ssa::Modify>().is_none() || inst.exit.is_none(), "a write to a variable has an exit")
}

fn check_memory<D>(func: &Function<D>, inst: &Inst<D>) -> Result<(), &'static str>
where
    D: Dialect<Type = Typing>,
    D::Op: Has<memops::Retain> + Has<memops::Release> + Has<memops::Cow> + Has<memops::Root>,
{
    let retained = inst.get().map(|&memops::Retain { value, flavor }| (value, flavor));
    let released = inst.get().map(|&memops::Release { value, flavor }| (value, flavor));
    let copied = inst.get().map(|&memops::Cow { value, flavor }| (value, flavor));
    let rooted = inst.get().map(|&memops::Root { value, flavor }| (value, flavor));
    rule(retained.is_none_or(|(_, flavor)| flavor != Flavor::Id), "an id is retained")?;
    let fits = |(value, flavor)| Flavor::of(func.values[value].proven) == Some(flavor);
    rule(retained.or(released).or(copied).or(rooted).is_none_or(fits), "a memory operation has the wrong flavor")
}

impl Verify for Ssa {
    fn check(func: &Function<Self>, inst: &Inst<Self>) -> Result<(), &'static str> {
        check_php(func, inst)
    }
}

impl Verify for Escape {
    fn check(func: &Function<Self>, inst: &Inst<Self>) -> Result<(), &'static str> {
        check_php(func, inst)
    }
}

impl Verify for MemOps {
    fn check(func: &Function<Self>, inst: &Inst<Self>) -> Result<(), &'static str> {
        check_php(func, inst).and(check_memory(func, inst))
    }

    fn check_paths(func: &Function<Self>) -> Verdict {
        let graph = Graph::of(func);
        counts::check(func, &graph).and_then(|()| arenas::check(func, &graph))
    }
}

impl Verify for Resumable {
    fn check(func: &Function<Self>, inst: &Inst<Self>) -> Result<(), &'static str> {
        check_php(func, inst).and(check_memory(func, inst))
    }
}

/// What the passes never get wrong and a person may: results, exits and sizes that an operation cannot have.
fn check_low_shape(func: &Function<Low>, inst: &Inst<Low>) -> Result<(), &'static str> {
    use low::Op;
    let gives_nothing = inst.is_terminator() || matches!(inst.op, Op::ExitIf(_) | Op::Store(_) | Op::Adjust(_));
    rule(!gives_nothing || inst.results.is_empty(), "this operation has no result")?;
    let may_exit = match &inst.op {
        Op::Compute(op) => matches!(op.op, Operator::Add | Operator::Sub | Operator::Mul),
        op => matches!(op, Op::ExitIf(_) | Op::Adjust(_)),
    };
    rule(may_exit || inst.exit.is_none(), "this operation cannot have an exit")?;
    let mut lacks_arguments = false;
    inst.for_successors(|target| lacks_arguments |= !func[target].parameters.is_empty());
    rule(!lacks_arguments || matches!(inst.op, Op::Jump(_)), "only a jump may lead to a block with parameters")?;
    let reach = match inst.op {
        Op::Fetch(low::Fetch { offset, .. }) | Op::Store(low::Store { offset, .. }) => offset.unsigned_abs(),
        Op::Alloc(low::Alloc { size, .. }) => size,
        _ => 0,
    };
    rule(reach <= FARTHEST_OFFSET, "an offset or a size is past the limit of 256 MiB")
}

impl Verify for Low {
    fn check(func: &Function<Self>, inst: &Inst<Self>) -> Result<(), &'static str> {
        use low::Op;
        check_low_shape(func, inst)?;
        let all = |values: &[Value], width| values.iter().all(|&value| func.values[value] == width);
        let gives = |width| inst.results.len() == 1 && all(&inst.results, width);
        let well_typed = match &inst.op {
            Op::Jump(jump) => {
                return check_edge(func, jump.target, &jump.arguments, |&from, to| {
                    func.values[from] == func.values[to]
                });
            }
            Op::Branch(low::Branch { condition, .. }) => all(&[*condition], Width::Word),
            Op::Switch(op) => all(&[op.index], Width::Word),
            Op::ExitIf(op) => all(&[op.condition], Width::Word) && inst.exit.is_some(),
            Op::Compute(op) => all(&[op.left, op.right], op.op.width()) && gives(op.op.width()),
            Op::Convert(op) => all(&[op.value], op.op.widths().0) && gives(op.op.widths().1),
            Op::Holds(op) => all(&[op.left, op.right], op.condition.width()) && gives(Width::Word),
            Op::Select(op) => all(&[op.condition, op.yes, op.no], Width::Word) && gives(Width::Word),
            Op::Fetch(op) => all(&[op.address], Width::Word) && gives(op.access.width()),
            Op::Store(op) => all(&[op.address], Width::Word) && all(&[op.value], op.access.width()),
            Op::Adjust(op) => all(&[op.address], Width::Word),
            Op::Invoke(op) => all(&[op.callee], Width::Word) && inst.results.len() <= 2,
            Op::AddressOf(_) | Op::Alloc(_) => gives(Width::Word),
            Op::Ret(op) => op.values.len() <= 2,
            Op::Bits(op) => gives(op.width),
            Op::Unreachable(_) => true,
        };
        rule(well_typed, "an operation is ill-typed")
    }
}

impl<T: Target> Verify for Selected<T> {
    fn check(func: &Function<Self>, inst: &Inst<Self>) -> Result<(), &'static str> {
        let is_simple = |source: &Source| source.value().is_some() || source.is_constant();
        let moved = match &inst.op {
            selected::Op::Goto(selected::Goto { target, arguments }) => {
                check_edge(func, *target, arguments, |from, to| from.width(|it| func.values[it]) == func.values[to])?;
                arguments
            }
            selected::Op::Leave(op) => &op.values,
            selected::Op::Transfer(op) => &op.arguments,
            selected::Op::Detour(op) => &op.arguments,
            _ => return Ok(()),
        };
        rule(moved.iter().all(is_simple), "a parallel move has a source that needs computing")
    }
}

/// That the locations are the right ones is for `verify-allocation` to prove.
impl<T: Target> Verify for Physical<T> {
    fn check(func: &Function<Self>, inst: &Inst<Self>) -> Result<(), &'static str> {
        let is_home = |&value: &Value| matches!(func.values[value], Location::Register(_) | Location::Slot(_));
        rule(inst.results.iter().all(is_home), "a value lives in a reserved place")
    }
}

impl<T: Target> Verify for Machine<T> {
    const IS_SSA: bool = false;

    fn check(func: &Function<Self>, inst: &Inst<Self>) -> Result<(), &'static str> {
        let mut targets_exist = true;
        inst.for_successors(|block| targets_exist &= func.blocks.get(block).is_some());
        rule(targets_exist, "a jump has no target")?;
        rule(inst.results.is_empty(), "an instruction defines a value")?;
        rule(inst.exit.is_some() == inst.get::<machine::JumpIf<T>>().is_some(), "only conditional jumps have exits")
    }
}
