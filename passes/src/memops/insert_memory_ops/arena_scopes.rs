//! Opens and leaves the arena's scopes: one for the call, and one for each loop that allocates there.
//!
//! A loop's header leaves the scope of the round before. If nothing in the arena can be live there, that is the
//! call's own scope, and a loop that is entered many times leaves nothing behind.

use std::collections::BTreeSet;

use sengi_dialects::function::Origin;
use sengi_dialects::graph::{Dominators, Graph};
use sengi_dialects::memops::*;
use sengi_dialects::php::{AllocationKind, Typing};
use sengi_dialects::{Block, Function, Inst, MemOps, Value};

use crate::ssa::infer_lifetimes::{Lifetimes, Scope};

pub fn insert(mut func: Function<MemOps>, lifetimes: &Lifetimes) -> Function<MemOps> {
    let (mut homes, mut scopes) = (Vec::new(), BTreeSet::new());
    for (block, data) in &func.blocks {
        for allocate in
            data.insts.iter().filter_map(Inst::get::<Allocate>).filter(|it| it.kind == AllocationKind::Arena)
        {
            homes.push(block);
            scopes.extend(lifetimes.of(allocate.site.id()).map(|lifetime| lifetime.scope));
        }
    }
    if homes.is_empty() {
        return func;
    }
    let dominators = Dominators::of(&func, &Graph::of(&func));
    let entry = func.entry;
    let outermost = enter(&mut func, entry, 0);
    for scope in scopes {
        let Scope::Round { header, before } = scope else { continue };
        let is_nested = homes.iter().any(|&home| dominators.dominates(home, before));
        let end = func[before].insts.len() - 1;
        let mark = if is_nested { enter(&mut func, before, end) } else { outermost };
        leave(&mut func, header, 0, mark);
    }
    for block in func.block_ids() {
        if let Some(index) = func[block].insts.iter().position(|inst| matches!(inst.op, Op::Return(_))) {
            leave(&mut func, block, index, outermost);
        }
    }
    func
}

fn origin(func: &Function<MemOps>, block: Block, index: usize) -> Origin {
    func[block].insts[index].origin
}

fn enter(func: &mut Function<MemOps>, block: Block, index: usize) -> Value {
    let (mark, origin) = (func.values.alloc(Typing::WORD), origin(func, block, index));
    func[block].insts.insert(index, Inst::new(ArenaEnter {}, origin).defining(mark));
    mark
}

fn leave(func: &mut Function<MemOps>, block: Block, index: usize, mark: Value) {
    let origin = origin(func, block, index);
    func[block].insts.insert(index, Inst::new(ArenaLeave { mark }, origin));
}
