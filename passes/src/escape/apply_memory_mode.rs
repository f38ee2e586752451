//! Decides where the confined allocations go, as `--memory` asks, and carries the kinds out.
//!
//! A borrowed or static value needs no allocation. A string or an array that is not on the heap is evacuated at each
//! of its hazards, which is also the guard that keeps an escaping one safe under `--memory=arena`.

use rustc_hash::FxHashMap;
use sengi_abi::literal::{Literal, LiteralKey};
use sengi_abi::tag::Kinds;
use sengi_dialects::escape::*;
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::php::{Allocation, AllocationKind, MemoryMode, Obstacle, Placement};
use sengi_dialects::{Escape, Function, Inst, Value};
use smallvec::SmallVec;

use crate::analysis::hazards::{Hazard, hazards};
use crate::analysis::hierarchy::Layouts;
use crate::analysis::summaries::Summaries;
use crate::analysis::whereabouts::Whereabouts;
use crate::generic::editor::Cursor;
use crate::ssa::infer_lifetimes::{Lifetimes, WithLifetimes};

pub fn apply_memory_mode(
    func: WithLifetimes<Escape>,
    mode: MemoryMode,
    summaries: &Summaries,
    layouts: &dyn Layouts,
) -> WithLifetimes<Escape> {
    func.edit_keeping_lifetimes(|mut func, lifetimes| {
        let transient = place(&mut func, lifetimes, mode);
        let hazards = hazards_of(&transient, &func, summaries, layouts);
        drop_needless(&mut func);
        if hazards.is_empty() {
            return func;
        }
        let mut cursor = Cursor::new(func);
        for block in cursor.func.block_ids() {
            cursor.block = block;
            for (index, inst) in std::mem::take(&mut cursor.func[block].insts).into_iter().enumerate() {
                guard(&mut cursor, inst, hazards.get(&Point { block, index }).map_or(&[], |hazards| hazards));
            }
        }
        cursor.func
    })
}

/// Settles each kind, and gives the strings and arrays that it takes off the heap.
fn place(func: &mut Function<Escape>, lifetimes: &Lifetimes, mode: MemoryMode) -> Vec<Value> {
    let mut transient = Vec::new();
    for (_, block) in &mut func.blocks {
        for inst in &mut block.insts {
            let at = Some((inst.origin, block.heat));
            match &mut inst.op {
                Op::CallBuiltin(CallBuiltin { site: Some(site), .. }) => {
                    let (kind, obstacle) = (Some(AllocationKind::RcHeap), Some(Obstacle::Builtin));
                    func.sites.place(site, Placement { kind, obstacle, at });
                }
                Op::Allocate(Allocate { site, kind, .. }) if let Some(lifetime) = lifetimes.of(site.id()) => {
                    let suits_arena = match *kind {
                        AllocationKind::NoRefcount => mode != MemoryMode::Rc,
                        AllocationKind::RcHeap => mode == MemoryMode::Arena,
                        _ => false,
                    };
                    if lifetime.is_copyable && suits_arena {
                        *kind = AllocationKind::Arena;
                    }
                    func.sites.place(site, Placement { kind: Some(*kind), obstacle: lifetime.obstacle, at });
                    if lifetime.is_copyable && matches!(kind, AllocationKind::NoRefcount | AllocationKind::Arena) {
                        transient.push(inst.results[0]);
                    }
                }
                _ => {}
            }
        }
    }
    transient
}

fn hazards_of(
    values: &[Value],
    func: &Function<Escape>,
    summaries: &Summaries,
    layouts: &dyn Layouts,
) -> FxHashMap<Point, SmallVec<[Hazard; 1]>> {
    let mut found = FxHashMap::<_, SmallVec<_>>::default();
    if values.is_empty() {
        return found;
    }
    let graph = Graph::of(func);
    let whereabouts = Whereabouts::of(func, &graph, layouts);
    for (point, hazard) in values.iter().flat_map(|&value| hazards(value, func, &whereabouts, summaries).all) {
        found.entry(point).or_default().push(hazard);
    }
    found
}

fn drop_needless(func: &mut Function<Escape>) {
    let is_needless = |inst: &Inst<Escape>| {
        inst.get().is_some_and(|it: &Allocate| matches!(it.kind, AllocationKind::Borrowed | AllocationKind::Static))
    };
    if !func.insts().any(is_needless) {
        return;
    }
    let constants = func.insts().filter_map(|inst| Some((*inst.results.first()?, inst.get::<Const>()?.value.clone())));
    let constants: FxHashMap<Value, Literal> = constants.collect();
    for inst in func.blocks.iter_mut().flat_map(|(_, block)| &mut block.insts).filter(|inst| is_needless(inst)) {
        let Op::Allocate(Allocate { what, operands, kind, .. }) = &inst.op else { continue };
        let replacement = match kind {
            // The operand may be one that is not on the heap.
            AllocationKind::Borrowed => Evacuate { value: operands[0] }.into(),
            _ => Const { value: constant(what, operands.iter().map(|operand| &constants[operand])) }.into(),
        };
        func.sites.retire(std::mem::replace(&mut inst.op, replacement));
    }
}

fn constant<'a>(what: &Allocation, parts: impl Iterator<Item = &'a Literal>) -> Literal {
    match what {
        Allocation::String => {
            Literal::string(parts.filter_map(Literal::text).flat_map(|text| text.to_vec()).collect::<Vec<_>>())
        }
        Allocation::Shaped(Literal::Array(template)) => {
            Literal::Array(template.iter().map(|(key, _)| key.clone()).zip(parts.cloned()).collect())
        }
        _ => Literal::Array((0..).map(LiteralKey::Int).zip(parts.cloned()).collect()),
    }
}

fn guard(cursor: &mut Cursor<Escape>, mut inst: Inst<Escape>, hazards: &[Hazard]) {
    cursor.origin = inst.origin;
    for &hazard in hazards {
        if let Hazard::Operand(value) = hazard {
            let copy = cursor.emit(Evacuate { value }, cursor.func.values[value]);
            inst.map_operands(|operand| if operand == value { copy } else { operand });
        }
    }
    let may_be_transient = |&result: &Value| cursor.func.values[result].proven.may_be(Kinds::STRING | Kinds::ARRAY);
    let echoes = hazards.contains(&Hazard::Result);
    let Some(result) = inst.results.first().copied().filter(|result| echoes && may_be_transient(result)) else {
        return cursor.append(inst);
    };
    let value = cursor.func.values.alloc(cursor.func.values[result]);
    inst.results[0] = value;
    cursor.append(inst);
    cursor.append(Inst::new(Evacuate { value }, cursor.origin).defining(result));
}
