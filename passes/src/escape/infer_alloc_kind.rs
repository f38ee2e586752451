//! Gives each allocation its kind. It stays on the heap unless it is proven to need no memory, or to be confined.

use sengi_abi::tag::Kinds;
use sengi_dialects::escape::{Allocate, Const, Op};
use sengi_dialects::php::{Allocation, AllocationKind};

use super::infer_lifetimes::WithLifetimes;

pub fn infer_alloc_kind((mut func, facts): WithLifetimes) -> WithLifetimes {
    let mut is_constant = func.per_value(false);
    for inst in func.insts().filter(|inst| inst.get::<Const>().is_some()) {
        is_constant[inst.results[0]] = true;
    }
    for inst in func.blocks.iter_mut().flat_map(|(_, block)| &mut block.insts) {
        let Op::Allocate(Allocate { site, what, operands, kind, .. }) = &mut inst.op else { continue };
        *kind = match (&*what, &operands[..]) {
            (Allocation::String, &[only]) if func.values[only].proven.kinds == Kinds::STRING => {
                AllocationKind::Borrowed
            }
            _ if !what.kind().has_identity() && operands.iter().all(|&it| is_constant[it]) => AllocationKind::Static,
            _ if facts.lifetime.of(site.index()).is_some_and(|it| it.obstacle.is_none()) => AllocationKind::NoRefcount,
            _ => AllocationKind::RcHeap,
        };
    }
    (func, facts)
}
