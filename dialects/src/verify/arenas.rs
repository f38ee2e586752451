//! Proves that arena scopes are left on every path, and that nothing in one is used after that.
//!
//! The state is the marks and the allocations that are certain to be in the arena, oldest first. Leaving a scope drops
//! all that came after its mark, inner scopes included. Where paths meet, only what each has is kept.

use super::{Verdict, require};
use crate::graph::Graph;
use crate::memops::{ArenaLeave, Op};
use crate::php::{AllocationKind, Use};
use crate::{Function, Inst, MemOps, Operation, Value};

fn takes_room(inst: &Inst<MemOps>) -> bool {
    matches!(&inst.op, Op::ArenaEnter(_)) || matches!(&inst.op, Op::Allocate(it) if it.kind == AllocationKind::Arena)
}

pub fn check(func: &Function<MemOps>, graph: &Graph) -> Verdict {
    if !func.insts().any(takes_room) {
        return Ok(());
    }
    let mut resident = func.per_value(None);
    let mut arrivals = func.per_block(None::<Vec<Value>>);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &graph.order {
            let mut stack = arrivals[block].clone().unwrap_or_default();
            for (index, inst) in func[block].insts.iter().enumerate() {
                let mut is_there = true;
                inst.for_operands(|value| {
                    is_there &= resident[value].is_none_or(|original| stack.contains(&original));
                    if resident[value].is_some() && inst.op.form().treatment(value, &func.values) == Use::Renames {
                        resident[inst.results[0]] = resident[value];
                    }
                });
                require(is_there, || format!("{block} uses what is in a scope that it has left"))?;
                let ends_outermost = |before: usize| matches!(func[block].insts[before].op, Op::ArenaLeave(ArenaLeave { mark }) if stack == [mark]);
                match inst.op {
                    Op::ArenaLeave(ArenaLeave { mark }) => {
                        stack.truncate(stack.iter().position(|&it| it == mark).map_or(0, |position| position + 1))
                    }
                    Op::Return(_) => require(index.checked_sub(1).is_some_and(ends_outermost), || {
                        format!("{block} returns without leaving the arena")
                    })?,
                    Op::Yield(_) => require(false, || format!("a scope of the arena spans a yield in {block}"))?,
                    Op::Allocate(_) if takes_room(inst) => {
                        require(!stack.is_empty(), || format!("{block} allocates outside every scope"))?
                    }
                    _ => {}
                }
                inst.for_successors(|target| {
                    let known = arrivals[target].get_or_insert_with(|| stack.clone());
                    let before = known.len();
                    known.retain(|value| stack.contains(value));
                    changed |= known.len() != before && graph.rank(target) <= graph.rank(block);
                });
                if takes_room(inst) {
                    resident[inst.results[0]] = Some(inst.results[0]);
                    stack.push(inst.results[0]);
                }
            }
        }
    }
    Ok(())
}
