//! Gives each allocation its kind. It stays on the heap unless it is proven to need no memory, or to be confined.
//!
//! ```text
//! v3 = new list, (v1, v2)      =>      v3 = allocate list, (v1, v2), no_refcount
//! ```

use sengi_abi::tag::Kinds;
use sengi_dialects::escape::{Allocate, Lower, Op};
use sengi_dialects::function::Table;
use sengi_dialects::php::{Allocation, AllocationKind};
use sengi_dialects::{Escape, Function, Ssa, Value, ssa};

use crate::generic::editor::Boundary;
use crate::ssa::infer_lifetimes::{Lifetimes, WithLifetimes};

pub fn infer_alloc_kind(func: WithLifetimes<Ssa>) -> WithLifetimes<Escape> {
    func.edit_keeping_lifetimes(with_kinds)
}

fn with_kinds(mut func: Function<Ssa>, lifetimes: &Lifetimes) -> Function<Escape> {
    let mut is_constant = func.per_value(false);
    for inst in func.insts().filter(|inst| inst.get::<ssa::Const>().is_some()) {
        is_constant[inst.results[0]] = true;
    }
    let (blocks, values) = (func.block_ids(), std::mem::take(&mut func.values));
    let (func, mut bodies) = func.reopen(values);
    let mut chooser = Chooser { boundary: Boundary::new(func), lifetimes, is_constant };
    for block in blocks {
        chooser.boundary.cursor.block = block;
        for inst in std::mem::take(&mut bodies[block]) {
            let op = chooser.boundary.begin(inst);
            chooser.lower(op);
        }
    }
    chooser.boundary.cursor.func
}

struct Chooser<'a> {
    boundary: Boundary<Escape>,
    lifetimes: &'a Lifetimes,
    is_constant: Table<Value, bool>,
}

impl Lower for Chooser<'_> {
    fn carry(&mut self, op: Op) {
        self.boundary.finish(op);
    }

    fn lower_new(&mut self, ssa::New { site, what, operands }: ssa::New) {
        let is_string = |value: Value| self.boundary.cursor.func.values[value].proven.kinds == Kinds::STRING;
        let is_constant = !what.kind().has_identity() && operands.iter().all(|&operand| self.is_constant[operand]);
        let kind = match (&what, &operands[..]) {
            (Allocation::String, &[only]) if is_string(only) => AllocationKind::Borrowed,
            _ if is_constant => AllocationKind::Static,
            _ if self.lifetimes.of(site.id()).is_some_and(|it| it.obstacle.is_none()) => AllocationKind::NoRefcount,
            _ => AllocationKind::RcHeap,
        };
        self.boundary.finish(Allocate { site, what, operands, kind });
    }
}
