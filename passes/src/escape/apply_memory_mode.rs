//! Decides where the confined allocations go, as `--memory` asks, and carries the kinds out.
//!
//! A borrowed or static value needs no allocation. A string or an array that is not on the heap is evacuated at each
//! of its hazards, which is also the guard that keeps an escaping one safe under `--memory=arena`.

use rustc_hash::FxHashMap;
use sengi_abi::literal::{Literal, LiteralKey};
use sengi_abi::tag::Kinds;
use sengi_dialects::escape::*;
use sengi_dialects::graph::Point;
use sengi_dialects::php::{Allocation, AllocationKind, MemoryMode, Obstacle, Placement};
use sengi_dialects::{Escape, Function, Inst, Value};
use smallvec::SmallVec;

use super::infer_lifetimes::{Hazard, Lifetimes, WithLifetimes};
use crate::generic::editor::Cursor;

type Hazards = FxHashMap<Point, SmallVec<[Hazard; 1]>>;

pub fn apply_memory_mode((mut func, facts): WithLifetimes, mode: MemoryMode) -> WithLifetimes {
    let hazards = place(&mut func, &facts.lifetime, mode);
    drop_needless(&mut func);
    if hazards.is_empty() {
        return (func, facts);
    }
    let mut cursor = Cursor::new(func);
    for block in cursor.func.block_ids() {
        cursor.block = block;
        for (index, inst) in std::mem::take(&mut cursor.func[block].insts).into_iter().enumerate() {
            guard(&mut cursor, inst, hazards.get(&Point { block, index }).map_or(&[], |hazards| hazards));
        }
    }
    (cursor.func, facts)
}

/// Settles each kind, and gives the hazards of the values that it takes off the heap.
fn place(func: &mut Function<Escape>, lifetimes: &Lifetimes, mode: MemoryMode) -> Hazards {
    let mut hazards = Hazards::default();
    for (_, block) in func.blocks.iter_mut() {
        for inst in &mut block.insts {
            let at = Some((inst.origin, block.heat));
            match &mut inst.op {
                Op::CallBuiltin(CallBuiltin { site: Some(site), .. }) => func.sites.place(
                    site,
                    Placement { kind: Some(AllocationKind::RcHeap), obstacle: Some(Obstacle::Builtin), at },
                ),
                Op::Allocate(Allocate { site, kind, .. }) if let Some(lifetime) = lifetimes.of(site.index()) => {
                    *kind = match (*kind, mode) {
                        (AllocationKind::NoRefcount, MemoryMode::Hybrid | MemoryMode::Arena)
                        | (AllocationKind::RcHeap, MemoryMode::Arena)
                            if lifetime.hazards.is_some() =>
                        {
                            AllocationKind::Arena
                        }
                        (kind, _) => kind,
                    };
                    func.sites.place(site, Placement { kind: Some(*kind), obstacle: lifetime.obstacle, at });
                    let is_transient = matches!(kind, AllocationKind::NoRefcount | AllocationKind::Arena);
                    for &hazard in lifetime.hazards.iter().flatten().filter(|_| is_transient) {
                        let (Hazard::Operand(point, _) | Hazard::Result(point)) = hazard;
                        hazards.entry(point).or_default().push(hazard);
                    }
                }
                _ => {}
            }
        }
    }
    hazards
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
        let Op::Allocate(Allocate { site, what, operands, kind, .. }) = &inst.op else { continue };
        func.sites.retire(site);
        inst.op = match kind {
            // The operand may be one that is not on the heap.
            AllocationKind::Borrowed => Evacuate { value: operands[0] }.into(),
            _ => Const { value: constant(what, operands.iter().map(|operand| &constants[operand])) }.into(),
        };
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
        if let Hazard::Operand(_, value) = hazard {
            let copy = cursor.emit(Evacuate { value }, cursor.func.values[value]);
            inst.map_operands(|operand| if operand == value { copy } else { operand });
        }
    }
    let may_be_transient = |&result: &Value| cursor.func.values[result].proven.may_be(Kinds::STRING | Kinds::ARRAY);
    let echoes = hazards.iter().any(|hazard| matches!(hazard, Hazard::Result(_)));
    let Some(result) = inst.results.first().copied().filter(|result| echoes && may_be_transient(result)) else {
        return cursor.append(inst);
    };
    let value = cursor.func.values.alloc(cursor.func.values[result]);
    inst.results[0] = value;
    cursor.append(inst);
    cursor.append(Inst::new(Evacuate { value }, cursor.origin).defining(result));
}
