//! Moves computations out of the loops in which their operands do not change.
//!
//! ```text
//! b0: jump b1                 b0: v3 = xor v1, v2
//! b1: v3 = xor v1, v2    =>       jump b1
//!     branch …, b1, b2        b1: branch …, b1, b2
//! ```
//!
//! Only what is pure, has no exit and is safe to run on any path moves. It goes to the end of the one block that
//! enters the loop; a loop with several is left alone.

use sengi_dialects::function::Heat;
use sengi_dialects::graph::Graph;
use sengi_dialects::{Branching, Effect, Function, Inst};

use crate::analysis::loops::Loops;

pub fn hoist<D: Branching>(mut func: Function<D>, may_run_anywhere: impl Fn(&D::Op) -> bool) -> Function<D> {
    let graph = Graph::of(&func);
    let mut varies_in = func.per_value(None);
    for nest in Loops::of(&func, &graph).all.iter().rev() {
        let Some(entry) = nest.preheader(&func, &graph) else { continue };
        let mut hoisted = Vec::new();
        for &block in &nest.blocks {
            for &parameter in &func[block].parameters {
                varies_in[parameter] = Some(nest.header);
            }
            let is_hot = func[block].heat == Heat::Hot;
            let mut insts = std::mem::take(&mut func[block].insts);
            hoisted.extend(insts.extract_if(.., |inst: &mut Inst<D>| {
                let mut moves = is_hot && inst.exit.is_none() && may_run_anywhere(&inst.op);
                inst.for_operands(|value| moves &= varies_in[value] != Some(nest.header));
                moves = moves && inst.effect(&func.values) == Effect::Pure;
                if !moves {
                    for &result in &inst.results {
                        varies_in[result] = Some(nest.header);
                    }
                }
                moves
            }));
            func[block].insts = insts;
        }
        let insts = &mut func[entry].insts;
        insts.splice(insts.len() - 1..insts.len() - 1, hoisted);
    }
    func
}
