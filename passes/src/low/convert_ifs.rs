//! Replaces a branch that only chooses between words by selections, which cannot be mispredicted.
//!
//! Both arms then run, so they must be short and unable to fail.

use sengi_dialects::function::{Heat, Table};
use sengi_dialects::low::*;
use sengi_dialects::word::{Operator, Width};
use sengi_dialects::{Block, Function, Inst, Low};

const MOST_ARITHMETIC: usize = 2;
const MOST_SELECTIONS: usize = 2;

pub fn convert_ifs(mut func: Function<Low>) -> Function<Low> {
    let mut entries = func.per_block(0);
    func.insts().for_each(|inst| inst.for_successors(|successor| entries[successor] += 1));
    func.block_ids().for_each(|block| _ = convert(&mut func, block, &entries));
    func
}

fn convert(func: &mut Function<Low>, block: Block, entries: &Table<Block, u32>) -> Option<()> {
    let last = func[block].insts.last().filter(|_| func[block].heat == Heat::Hot)?;
    let (&Branch { condition, yes, no }, origin) = (last.get()?, last.origin);
    let (taken, other) = (arm(func, yes, entries)?, arm(func, no, entries)?);
    let pairs: Vec<_> = taken.arguments.iter().copied().zip(other.arguments.iter().copied()).collect();
    let differing = || pairs.iter().filter(|(yes, no)| yes != no);
    let (target, are_words) = (taken.target, differing().all(|&(yes, _)| func.values[yes] == Width::Word));
    if target != other.target || !are_words || differing().count() > MOST_SELECTIONS {
        return None;
    }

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
    Some(())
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
    last.get().filter(|_| entries[block] == 1 && func[block].heat == Heat::Hot && is_short && body.iter().all(is_cheap))
}
