//! Removes needless jumps: to a jump, to the next instruction, and over another jump. A loop that ends by jumping to
//! its test gets a copy of a short test instead, and so takes one branch a round. Neighbouring instructions
//! are fused where the target can.
//!
//! ```text
//! b0: jump_if less b1        b0: jump_if greater_or_equal b2
//!     jump_to b2        =>   b1: …
//! b1: …
//! ```

use sengi_dialects::function::{Entity, Heat};
use sengi_dialects::machine::{Execute, JumpIf, JumpTo, Op};
use sengi_dialects::site::{Forker, Sites};
use sengi_dialects::{Block, Function, Inst, Machine};

use crate::target::{Backend, Control};

const LONGEST_CHAIN: usize = 8;
const LONGEST_TEST: usize = 12;

pub fn peephole<T: Backend>(mut func: Function<Machine<T>>) -> Function<Machine<T>> {
    thread_jumps(&mut func);
    for block in func.block_ids() {
        repeat_loop_test(&mut func, block);
    }
    let mut next = None;
    for block in func.block_ids().rev() {
        if !func[block].insts.is_empty() {
            fuse_neighbours(&mut func[block].insts);
            fall_through(&mut func[block].insts, next);
            if !func[block].insts.is_empty() {
                next = Some(block);
            }
        }
    }
    func
}

fn final_jump<T: Backend>(insts: &[Inst<Machine<T>>]) -> Option<Block> {
    insts.last()?.get::<JumpTo>().map(|jump| jump.target)
}

/// Empties the blocks that only jump, once nothing leads to them.
fn thread_jumps<T: Backend>(func: &mut Function<Machine<T>>) {
    let forward = |&block: &Block| if func[block].insts.len() == 1 { final_jump(&func[block].insts) } else { None };
    let targets: Vec<_> = func
        .block_ids()
        .map(|it| std::iter::successors(Some(it), forward).take(LONGEST_CHAIN).last().unwrap_or(it))
        .collect();
    let mut is_reached = func.per_block(false);
    for inst in func.insts_mut() {
        inst.map_successors(|block| targets[block.index()]);
        inst.for_successors(|block| is_reached[block] = true);
    }
    for block in func.block_ids().skip(1).filter(|&block| !is_reached[block]) {
        func.remove_block(block);
    }
}

fn repeat_loop_test<T: Backend>(func: &mut Function<Machine<T>>, latch: Block) {
    let Some(header) = final_jump(&func[latch].insts).filter(|&header| header < latch && func[latch].heat == Heat::Hot)
    else {
        return;
    };
    let is_call = |inst: &Inst<Machine<T>>| {
        inst.get::<Execute<T>>().is_some_and(|it| T::control(&it.instruction) == Control::Calls)
    };
    let test = &func[header].insts;
    if test.len() <= LONGEST_TEST
        && matches!(&test[..], [.., Inst { op: Op::JumpIf(_), .. }, Inst { op: Op::JumpTo(_), .. }])
        && !test.iter().any(is_call)
    {
        let copy: Vec<_> = test
            .iter()
            .map(|inst| inst.deep_clone(&mut Forker { from: &func.sites, into: &mut Sites::default() }))
            .collect();
        func[latch].insts.pop();
        func[latch].insts.extend(copy);
    }
}

fn fall_through<T: Backend>(insts: &mut Vec<Inst<Machine<T>>>, next: Option<Block>) {
    let Some(target) = final_jump(insts) else { return };
    if Some(target) == next {
        insts.pop();
    } else if let [.., Inst { op: Op::JumpIf(JumpIf { flag }), exit, .. }, _] = &mut insts[..]
        && *exit == next
    {
        (*flag, *exit) = (!*flag, Some(target));
        insts.pop();
    }
}

fn fuse_neighbours<T: Backend>(insts: &mut Vec<Inst<Machine<T>>>) {
    insts.dedup_by(|second, first| {
        let (Op::Execute(first), Op::Execute(second)) = (&mut first.op, &second.op) else { return false };
        T::fuse(&first.instruction, &second.instruction).map(|fused| first.instruction = fused).is_some()
    });
}
