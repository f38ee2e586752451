//! Replaces a branch that only chooses between words by selections, which cannot be mispredicted.
//!
//! ```text
//! b0: branch v1, b1, b2        b0: v4 = xor v2, 1
//! b1: v4 = xor v2, 1      =>       v5 = select v1, v4, v3
//!     jump b3, (v4)                jump b3, (v5)
//! b2: jump b3, (v3)
//! ```
//!
//! Both arms then run, so they must be short and unable to fail.

use sengi_dialects::function::{Heat, Table};
use sengi_dialects::low::*;
use sengi_dialects::word::{Operator, Width};
use sengi_dialects::{Block, Function, Inst, Low};

/// What an arm may compute, and how many words the two may differ in. More work than this costs more than a branch that is predicted.
const MOST_ARITHMETIC: usize = 2;
const MOST_SELECTIONS: usize = 2;

pub fn convert_ifs(mut func: Function<Low>) -> Function<Low> {
    let mut entries = func.per_block(0);
    for inst in func.insts() {
        inst.for_successors(|successor| entries[successor] += 1);
    }
    for block in func.block_ids() {
        if func[block].heat == Heat::Hot {
            convert(&mut func, block, &entries);
        }
    }
    func
}

fn convert(func: &mut Function<Low>, block: Block, entries: &Table<Block, u32>) {
    let Some(last) = func[block].insts.last() else { return };
    let (Some(&Branch { condition, yes, no }), origin) = (last.get(), last.origin) else { return };
    let (Some(taken), Some(other)) = (arm(func, yes, entries), arm(func, no, entries)) else { return };
    let pairs: Vec<_> = taken.arguments.iter().copied().zip(other.arguments.iter().copied()).collect();
    let differing = || pairs.iter().filter(|(yes, no)| yes != no);
    let (target, are_words) = (taken.target, differing().all(|&(yes, _)| func.values[yes] == Width::Word));
    if target != other.target || !are_words || differing().count() > MOST_SELECTIONS {
        return;
    }

    // Each arm's instructions replace the terminator before them: first the branch, and then the first arm's jump.
    for arm in [yes, no] {
        let mut insts = std::mem::take(&mut func[arm].insts);
        func[block].insts.pop();
        func[block].insts.append(&mut insts);
    }
    func[block].insts.pop();
    let select = |(yes, no)| {
        if yes == no {
            return yes;
        }
        let chosen = func.values.alloc(Width::Word);
        func[block].insts.push(Inst::new(Select { condition, yes, no }, origin).defining(chosen));
        chosen
    };
    let arguments = pairs.into_iter().map(select).collect();
    func[block].insts.push(Inst::new(Jump { target, arguments }, origin));
}

/// The jump that a block ends in, if the block can be an arm.
fn arm<'f>(func: &'f Function<Low>, block: Block, entries: &Table<Block, u32>) -> Option<&'f Jump> {
    use Operator::*;
    let (last, body) = func[block].insts.split_last()?;
    let is_cheap = |inst: &Inst<Low>| match inst.op {
        Op::Compute(Compute { op, .. }) => {
            inst.exit.is_none() && matches!(op, Add | Sub | And | Or | Xor | Shl | Sar | Shr)
        }
        _ => matches!(inst.op, Op::Bits(_)),
    };
    let is_short = body.iter().filter(|inst| inst.get::<Bits>().is_none()).count() <= MOST_ARITHMETIC;
    let is_own = entries[block] == 1 && func[block].heat == Heat::Hot;
    if is_own && is_short && body.iter().all(is_cheap) { last.get() } else { None }
}
