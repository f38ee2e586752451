//! Removes a retain and the release that undoes it, where nothing between them could free the value.
//!
//! The value was alive without that count when it was retained, and only a write or another release could change that.
//! What leaves the block between the two still expects the count, and gets it on the way.

use sengi_dialects::function::Heat;
use sengi_dialects::memops::{Jump, Op, Release, Retain};
use sengi_dialects::{Block, Effect, Function, Inst, MemOps, Value};
use smallvec::SmallVec;

pub fn elide_refcounts(mut func: Function<MemOps>) -> Function<MemOps> {
    for block in func.block_ids() {
        let pairs = if func[block].heat == Heat::Hot { redundant_pairs(&func, block) } else { Vec::new() };
        for &[retain, release] in &pairs {
            (retain..release).for_each(|index| retain_on_exit(&mut func, block, retain, index));
        }
        if !pairs.is_empty() {
            func.retain(block, |index, _| !pairs.as_flattened().contains(&index));
        }
    }
    func
}

/// The positions of each retain and its release.
fn redundant_pairs(func: &Function<MemOps>, block: Block) -> Vec<[usize; 2]> {
    const MOST_PAIRS: usize = 64;
    let (mut open, mut pairs) = (SmallVec::<[(Value, usize); 4]>::new(), Vec::new());
    for (index, inst) in func[block].insts.iter().enumerate() {
        match inst.op {
            Op::Retain(Retain { value, .. }) => open.push((value, index)),
            Op::Release(Release { value, .. }) if let Some(pair) = open.iter().rposition(|it| it.0 == value) => {
                pairs.push([open.remove(pair).1, index]);
            }
            _ if inst.effect(&func.values) >= Effect::Writes => open.clear(),
            _ => {}
        }
    }
    pairs.truncate(MOST_PAIRS);
    pairs
}

fn retain_on_exit(func: &mut Function<MemOps>, block: Block, retain: usize, index: usize) {
    let Inst { exit: Some(target), origin, .. } = func[block].insts[index] else { return };
    let Op::Retain(Retain { value, flavor }) = func[block].insts[retain].op else { return };
    let landing = func.add_block(func[target].heat.min(Heat::Warm));
    let jump = Jump { target, arguments: Vec::new() };
    func[landing].insts = vec![Inst::new(Retain { value, flavor }, origin), Inst::new(jump, origin)];
    func[block].insts[index].exit = Some(landing);
}
