//! Lets a script's loops keep its variables in values, though they live in a table.
//!
//! ```text
//! loop:  v1 = load sum;  v2 = add v1, 1           v0 = load sum
//!        exchange sum, v2                   =>    loop(v1 = v0):  v2 = add v1, 1
//!        jump loop                                      exchange sum, v2;  jump loop, (v2)
//! ```
//!
//! Every write still goes to the table, so other code never finds it out of date. That code may also change it, so after
//! whatever may run any, and wherever hot code is entered, each slot is loaded again. Dead code removes those loads that
//! nothing needs. Only a loop without such a place gains, and the others keep their own loads.

use rustc_hash::FxHashMap;
use sengi_abi::entry::Entry;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::{Heat, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::Typing;
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;
use sengi_dialects::{Block, Effect, Function, Inst, Ssa, Value};

use super::fold_rules::Rules;
use super::refine_types::refine_types;
use crate::analysis::hierarchy::Layouts;
use crate::analysis::loops::Loops;
use crate::generic::const_fold::const_fold;
use crate::generic::dead_code::dead_code;
use crate::generic::editor::{Cursor, Substitution};
use crate::generic::variables::{Variable, Variables};

/// Slots times the places that load them all. Each such load is looked at before it is found dead.
const MOST_RELOADS: usize = 20_000;
const CONTENT: Typing = Typing::exactly(Shape::of(Kinds::VARIABLE));

#[derive(Clone, Copy, PartialEq)]
struct Slot {
    address: Variable,
    content: Variable,
}

/// The slot that each value is the address of.
type SlotOf = Table<Value, Option<Slot>>;

pub fn forward_slots(func: Function<Ssa>, layouts: &dyn Layouts) -> Function<Ssa> {
    let calls = |wanted: Entry| func.insts().any(|inst| inst.get::<Runtime>().is_some_and(|call| call.entry == wanted));
    // With one table, a name tells a slot.
    if !calls(Entry::ScopeSlot) || [Entry::NewScope, Entry::GlobalScope, Entry::GlobalSlot].into_iter().any(calls) {
        return func;
    }
    let (graph, mut variables) = (Graph::of(&func), Variables::default());
    let Some((slots, slot_of)) = find_slots(&func, &graph, &mut variables) else { return func };
    let is_quiet = quiet_loops(&func, &graph, &slot_of);
    let hot_size: usize =
        graph.order.iter().filter(|&&block| is_hot(&func, block)).map(|&it| func[it].insts.len()).sum();
    if !graph.order.iter().any(|&block| is_quiet[block]) || slots.len() * hot_size > MOST_RELOADS {
        return func;
    }

    let mut is_exit = func.per_block(false);
    for exit in func.insts().filter_map(|inst| inst.exit) {
        is_exit[exit] = true;
    }
    let mut forwarder = Forwarder {
        cursor: Cursor::new(func),
        variables,
        slots,
        slot_of,
        is_exit,
        substitution: Substitution::default(),
    };
    let undefined = forwarder.add_undefined();
    for &block in &graph.order {
        forwarder.block(block, &graph, is_quiet[block]);
    }
    let Forwarder { cursor: Cursor { mut func, .. }, variables, mut substitution, .. } = forwarder;
    substitution.apply(&mut func);
    variables.finish(&mut func, undefined);
    // What was stored has a proven type, which decides the guards on it. Few functions get here, so the chain has no step for that.
    dead_code(const_fold(refine_types(dead_code(func), layouts), &Rules(layouts)))
}

fn is_hot(func: &Function<Ssa>, block: Block) -> bool {
    func[block].heat == Heat::Hot
}

/// `None` if a name is computed, or a value may be either of two.
fn find_slots(func: &Function<Ssa>, graph: &Graph, variables: &mut Variables<Ssa>) -> Option<(Vec<Slot>, SlotOf)> {
    let texts: FxHashMap<_, _> =
        func.insts().filter_map(|inst| Some((*inst.results.first()?, &inst.get::<Const>()?.value))).collect();
    let (mut slots, mut by_name, mut slot_of) = (Vec::new(), FxHashMap::default(), func.per_value(None));
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for inst in graph.order.iter().flat_map(|&block| &func[block].insts) {
            match &inst.op {
                Op::Runtime(Runtime { entry: Entry::ScopeSlot, operands }) => {
                    let slot = by_name.entry(texts.get(&operands[1])?).or_insert_with(|| {
                        slots.push(Slot {
                            address: variables.declare(Typing::WORD),
                            content: variables.declare(CONTENT),
                        });
                        slots[slots.len() - 1]
                    });
                    slot_of[inst.results[0]] = Some(*slot);
                }
                Op::Jump(Jump { target, arguments }) => {
                    for (&parameter, &argument) in func[*target].parameters.iter().zip(arguments) {
                        let Some(slot) = slot_of[argument] else { continue };
                        match slot_of[parameter].replace(slot) {
                            Some(other) if other != slot => return None,
                            earlier => changed |= earlier.is_none(),
                        }
                    }
                }
                _ => {}
            }
        }
    }
    Some((slots, slot_of))
}

/// Whether an instruction may change a slot in a way that this pass does not follow.
fn may_disturb(inst: &Inst<Ssa>, func: &Function<Ssa>, slot_of: &SlotOf) -> bool {
    match inst.op {
        Op::Exchange(Exchange { base, .. }) => {
            slot_of[base].is_none() && func.values[base].proven.kinds != Kinds::OBJECT
        }
        Op::New(_) | Op::TakeId(_) => inst.effect(&func.values) == Effect::Runs,
        _ => inst.effect(&func.values) >= Effect::Writes,
    }
}

/// The blocks of the hot loops in which nothing does.
fn quiet_loops(func: &Function<Ssa>, graph: &Graph, slot_of: &SlotOf) -> Table<Block, bool> {
    let mut is_quiet = func.per_block(false);
    for nest in Loops::of(func, graph).all.iter().filter(|nest| is_hot(func, nest.header)) {
        let hot = || nest.blocks.iter().copied().filter(|&block| is_hot(func, block));
        if !hot().flat_map(|block| &func[block].insts).any(|inst| may_disturb(inst, func, slot_of)) {
            for block in hot() {
                is_quiet[block] = true;
            }
        }
    }
    is_quiet
}

struct Forwarder {
    cursor: Cursor<Ssa>,
    variables: Variables<Ssa>,
    slots: Vec<Slot>,
    slot_of: SlotOf,
    is_exit: Table<Block, bool>,
    substitution: Substitution,
}

impl Forwarder {
    fn add_undefined(&mut self) -> Value {
        let func = &mut self.cursor.func;
        let (entry, undefined) = (func.entry, func.values.alloc(Typing::exactly(Tag::Undef.into())));
        let origin = func[entry].insts[0].origin;
        func[entry].insts.insert(0, Inst::new(Undefined {}, origin).defining(undefined));
        undefined
    }

    fn read(&mut self, variable: Variable) -> Value {
        let here = self.cursor.here();
        self.variables.read(&mut self.cursor.func, variable, here)
    }

    fn write(&mut self, variable: Variable, value: Value) {
        self.variables.write(variable, self.cursor.here(), value);
    }

    fn reload_all(&mut self) {
        for slot in self.slots.clone() {
            let base = self.read(slot.address);
            let content = self.cursor.emit(Load { base, offset: 0 }, CONTENT);
            self.write(slot.content, content);
        }
    }

    fn block(&mut self, block: Block, graph: &Graph, is_quiet: bool) {
        let func = &mut self.cursor.func;
        let (insts, is_followed) = (std::mem::take(&mut func[block].insts), is_hot(func, block));
        // The exit of an instruction leaves before the loads that follow it.
        let is_entered = graph.predecessors[block].iter().any(|from| !is_hot(func, from.block)) || self.is_exit[block];
        (self.cursor.block, self.cursor.origin) = (block, insts[0].origin);
        if is_followed && is_entered {
            self.reload_all();
        }
        for inst in insts {
            self.inst(inst, is_followed, is_quiet);
        }
    }

    fn inst(&mut self, inst: Inst<Ssa>, is_followed: bool, is_quiet: bool) {
        self.cursor.origin = inst.origin;
        let disturbs = is_followed && may_disturb(&inst, &self.cursor.func, &self.slot_of);
        let written = match inst.op {
            Op::Load(Load { base, .. }) if is_quiet && let Some(slot) = self.slot_of[base] => {
                let content = self.read(slot.content);
                return self.substitution.replace(inst.results[0], content);
            }
            Op::Exchange(Exchange { base, value, .. }) => self.slot_of[base].map(|slot| (slot.content, value)),
            Op::Runtime(Runtime { entry: Entry::ScopeSlot, .. }) => {
                self.slot_of[inst.results[0]].map(|slot| (slot.address, inst.results[0]))
            }
            _ => None,
        };
        self.cursor.append(inst);
        if let Some((variable, value)) = written {
            let value = self.substitution.resolve(value);
            self.write(variable, value);
        }
        if disturbs {
            self.reload_all();
        }
    }
}
