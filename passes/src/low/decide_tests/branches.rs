//! Has a comparison branch where it is made, and not pass its truth to a block that only branches on it.
//!
//! ```text
//! b0:     v2 = holds less, v0, v1            b0: v2 = holds less, v0, v1
//!         jump b1, (v2)               =>         branch v2, b2, b3
//! b1(v3): branch v3, b2, b3
//! ```
//!
//! That block defines nothing else, so whatever the two ways use is still defined on each path to them.

use sengi_dialects::function::Heat;
use sengi_dialects::graph::Graph;
use sengi_dialects::low::*;
use sengi_dialects::{Function, Low};

pub fn take_early(func: &mut Function<Low>) {
    let (graph, mut uses, mut is_comparison) = (Graph::of(func), func.per_value(0), func.per_value(false));
    for inst in func.insts() {
        inst.for_operands(|value| uses[value] += 1);
        if let Op::Holds(_) = inst.op {
            is_comparison[inst.results[0]] = true;
        }
    }
    for &join in &graph.order {
        let (&[truth], [only]) = (&func[join].parameters[..], &func[join].insts[..]) else { continue };
        let Op::Branch(Branch { condition, yes, no }) = only.op else { continue };
        let is_header = graph.predecessors[join].iter().any(|from| graph.rank(from.block) >= graph.rank(join));
        if condition != truth || uses[truth] > 1 || is_header {
            continue;
        }
        // One edge stays, so that the block does too.
        let mut spare = graph.predecessors[join].len() - 1;
        for from in &graph.predecessors[join] {
            let is_worthwhile = spare > 0 && func[from.block].heat >= Heat::Warm;
            let inst = &mut func[from.block].insts[from.index];
            if let Op::Jump(Jump { ref arguments, .. }) = inst.op
                && is_worthwhile
                && is_comparison[arguments[0]]
            {
                inst.op = Branch { condition: arguments[0], yes, no }.into();
                spare -= 1;
            }
        }
    }
}
