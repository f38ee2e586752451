//! Removes the tests of small words whose outcome is known: everywhere, or for those who come by some edge.
//!
//! ```text
//! b0:     jump b1, (3)                b0: jump b2
//! b1(v1): v2 = holds equal, v1, 3  =>
//!         branch v2, b2, b3
//! ```
//!
//! Expanding one operation at a time tests a tag again that has just been tested, and makes truths only to branch on
//! them. Here an operand that can be only one number becomes that constant, and an edge into tests that it would
//! decide is *threaded* past them. What is left over is for `simplify_cfg` and `dead_code`.

use sengi_dialects::function::Entity;
use sengi_dialects::graph::Graph;
use sengi_dialects::low::*;
use sengi_dialects::word::Width;
use sengi_dialects::{Function, Inst, Low, Value};

use crate::analysis::small_values::{Possible, SmallValues};
use crate::generic::simplify_cfg::remove_unreachable;

mod branches;
mod rerouting;
mod threads;

pub fn decide_tests(mut func: Function<Low>) -> Function<Low> {
    branches::take_early(&mut func);
    let (graph, mut known) = (Graph::of(&func), Vec::new());
    let values = SmallValues::of(&func, &graph, |at, value, number| known.push((at, value, number)));
    let threads = threads::find(&func, &graph, &values);
    if known.is_empty() && threads.is_empty() {
        return func;
    }

    let mut constants = Constants([None; Possible::LIMIT as usize]);
    for (at, value, number) in known {
        let constant = constants.get(number, &mut func);
        func[at.block].insts[at.index].map_operands(|operand| if operand == value { constant } else { operand });
    }
    let zero = constants.get(0, &mut func);
    let copies = rerouting::reroute(&mut func, &threads);
    constants.drop_decided_tests(&mut func);
    constants.define(&mut func);
    if copies.is_empty() {
        remove_unreachable(&mut func);
    } else {
        rerouting::merge_copies(&mut func, &copies, zero);
    }
    func
}

/// By number. They are defined last, since that moves the entry's instructions.
struct Constants([Option<Value>; Possible::LIMIT as usize]);

impl Constants {
    fn get(&mut self, number: i64, func: &mut Function<Low>) -> Value {
        *self.0[number as usize].get_or_insert_with(|| func.values.alloc(Width::Word))
    }

    fn all(&self) -> impl Iterator<Item = (i64, Value)> {
        (0..).zip(self.0).filter_map(|(number, value)| Some((number, value?)))
    }

    fn define(&self, func: &mut Function<Low>) {
        let definition = |(bits, value)| Inst::new(Bits { width: Width::Word, bits }, Entity::new(0)).defining(value);
        func.blocks[func.entry].insts.splice(..0, self.all().map(definition));
    }

    fn drop_decided_tests(&self, func: &mut Function<Low>) {
        let mut truths = func.per_value(None);
        for (number, value) in self.all() {
            truths[value] = Some(number != 0);
        }
        for (_, block) in &mut func.blocks {
            let mut has_left = false;
            block.insts.retain_mut(|inst| {
                let target = match inst.op {
                    _ if has_left => return false,
                    Op::ExitIf(ExitIf { condition }) if truths[condition] == Some(false) => return false,
                    Op::ExitIf(ExitIf { condition }) if truths[condition] == Some(true) => inst.exit.take(),
                    Op::Branch(Branch { condition, yes, no }) => truths[condition].map(|it| if it { yes } else { no }),
                    _ => None,
                };
                if let Some(target) = target {
                    (inst.op, has_left) = (Jump { target, arguments: Vec::new() }.into(), true);
                }
                true
            });
        }
    }
}
