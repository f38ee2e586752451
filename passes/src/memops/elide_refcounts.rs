//! Removes a retain and the release that undoes it, where nothing between them could free the value or leave the block.
//!
//! The value was alive without that count when it was retained, and only a write or another release could change that.

use sengi_dialects::memops::{Op, Release, Retain};
use sengi_dialects::{Effect, Function, MemOps, Operation, Value};
use smallvec::SmallVec;

pub fn elide_refcounts(mut func: Function<MemOps>) -> Function<MemOps> {
    for block in func.block_ids() {
        let (mut open, mut redundant) = (SmallVec::<[(Value, usize); 4]>::new(), Vec::new());
        for (index, inst) in func[block].insts.iter().enumerate() {
            match inst.op {
                Op::Retain(Retain { value, .. }) => open.push((value, index)),
                Op::Release(Release { value, .. }) if let Some(pair) = open.iter().rposition(|it| it.0 == value) => {
                    redundant.extend([open.remove(pair).1, index]);
                }
                _ if inst.exit.is_some() || inst.effect(&func.values) >= Effect::Writes => open.clear(),
                _ => open.retain(|(value, _)| !inst.op.form().consumed().contains(value)),
            }
        }
        if !redundant.is_empty() {
            redundant.sort_unstable();
            func.retain(block, |index, _| redundant.binary_search(&index).is_err());
        }
    }
    func
}
