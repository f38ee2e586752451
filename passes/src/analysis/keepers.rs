//! Finds the block parameters that do nothing with their value but keep it alive.
//!
//! A variable holds its value until it is overwritten, so what a loop assigns goes round to the next assignment even if
//! nothing reads it any more. A *keeper* is such a parameter: its only uses are `EndLifetime`, and passing it on to
//! another keeper. Whatever dies at the same moment with the same effect can stand in for its value.

use sengi_dialects::function::Table;
use sengi_dialects::graph::Graph;
use sengi_dialects::ssa::{Jump, Op};
use sengi_dialects::{Block, Function, Inst, Ssa, Value};

use crate::generic::dead_code::arguments_at;

#[derive(Debug)]
pub struct Keepers(Table<Value, bool>);

impl Keepers {
    /// Passing a value on counts as a real use unless `may_pass` allows it for that jump.
    pub fn of(func: &Function<Ssa>, graph: &Graph, may_pass: impl Fn(&Jump, Value) -> bool) -> Keepers {
        let mut places: Table<Value, Option<(Block, usize)>> = func.per_value(None);
        let (mut is_keeper, mut used) = (func.per_value(false), Vec::new());
        for &block in &graph.order[1..] {
            for (position, &parameter) in func[block].parameters.iter().enumerate() {
                places[parameter] = Some((block, position));
                is_keeper[parameter] = true;
            }
        }
        for inst in graph.order.iter().flat_map(|&block| &func[block].insts) {
            match &inst.op {
                Op::EndLifetime(_) => {}
                Op::Jump(jump) => used.extend(jump.arguments.iter().filter(|&&value| !may_pass(jump, value))),
                _ => inst.for_operands(|value| used.push(value)),
            }
        }
        while let Some(value) = used.pop() {
            if let Some((block, position)) = places[value]
                && std::mem::replace(&mut is_keeper[value], false)
            {
                used.extend(arguments_at(func, graph, block, position));
            }
        }
        Keepers(is_keeper)
    }

    /// Notes the operands that an instruction does more with than keep them alive.
    pub fn for_real_uses(&self, inst: &Inst<Ssa>, func: &Function<Ssa>, note: &mut dyn FnMut(Value)) {
        match &inst.op {
            Op::EndLifetime(_) => {}
            Op::Jump(Jump { target, arguments }) => {
                for (&argument, &parameter) in arguments.iter().zip(&func[*target].parameters) {
                    if !self.contains(parameter) {
                        note(argument);
                    }
                }
            }
            _ => inst.for_operands(note),
        }
    }

    pub fn contains(&self, value: Value) -> bool {
        self.0.get(value).is_some_and(|&is_keeper| is_keeper)
    }
}
