//! Removes the tests of the pending flag that nothing can have set.
//!
//! ```text
//! v3 = call_direct f, (v1) else b9          v3 = call_direct f, (v1) else b9
//! check_pending else b2               =>    return v3
//! return v3
//! ```
//!
//! A function ends with such a test because releasing its variables may throw, and by now it is known which of them need
//! releasing. Whatever has an exit takes that when it throws, so only what has none leaves the flag in doubt.

use sengi_dialects::graph::Graph;
use sengi_dialects::memops::Op;
use sengi_dialects::{Effect, Function, Inst, MemOps};

use crate::generic::simplify_cfg::remove_unreachable;

pub fn elide_checks(mut func: Function<MemOps>) -> Function<MemOps> {
    let graph = Graph::of(&func);
    let (mut enters_in_doubt, mut needless) = (func.per_block(false), func.per_block(Vec::new()));
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &graph.order {
            let mut is_in_doubt = enters_in_doubt[block];
            needless[block].clear();
            for (index, inst) in func[block].insts.iter().enumerate() {
                let is_check = matches!(inst.op, Op::CheckPending(_));
                if is_check && !is_in_doubt {
                    needless[block].push(index);
                    continue;
                }
                let may_set = may_set_flag(inst, &func);
                inst.for_successors(|successor| {
                    if (is_in_doubt || may_set) && !std::mem::replace(&mut enters_in_doubt[successor], true) {
                        changed |= graph.rank(successor) <= graph.rank(block);
                    }
                });
                // A generator can be resumed with the flag set.
                let is_unchecked = inst.exit.is_none() || matches!(inst.op, Op::Yield(_));
                is_in_doubt = !is_check && (is_in_doubt || (may_set && is_unchecked));
            }
        }
    }
    for &block in &graph.order {
        func.retain(block, |index, _| needless[block].binary_search(&index).is_err());
    }
    remove_unreachable(&mut func);
    func
}

/// The runtime also sets it without running anything, at the end of a `finally`.
fn may_set_flag(inst: &Inst<MemOps>, func: &Function<MemOps>) -> bool {
    let least = if matches!(inst.op, Op::Runtime(_)) { Effect::Writes } else { Effect::Runs };
    inst.effect(&func.values) >= least
}
