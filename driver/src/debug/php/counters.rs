//! Finds the values that are floats only once integer arithmetic has overflowed. In a debugger's expressions, such as
//! the condition of a breakpoint, they are far easier to use as plain ints.

use sengi_abi::operator::BinaryOp::{Add, Mul, Sub};
use sengi_abi::tag::Kinds;
use sengi_dialects::function::Table;
use sengi_dialects::ssa::{Binary, Jump, Narrow, Op, Read};
use sengi_dialects::{Function, Ssa, Value};

pub fn counters(func: &Function<Ssa>) -> Table<Value, bool> {
    let mut dependents = func.per_value(Vec::new());
    let mut is_counter = func.per_value(false);
    let mut derive = |from: Value, to: Value| {
        dependents[from].push(to);
        is_counter[to] = true;
    };
    for inst in func.insts() {
        match inst.op {
            Op::Binary(Binary { op: Add | Sub | Mul, .. }) | Op::Read(Read { .. }) | Op::Narrow(Narrow { .. }) => {
                inst.for_operands(|operand| derive(operand, inst.results[0]));
            }
            Op::Jump(Jump { target, ref arguments }) => {
                for (&from, &to) in arguments.iter().zip(&func[target].parameters) {
                    derive(from, to);
                }
            }
            _ => {}
        }
    }

    // Whatever derives from anything but ints is struck out.
    let is_int = |value: Value| func.values[value].proven.is(Kinds::INT | Kinds::UNDEF);
    let mut pending: Vec<_> = func.values.iter().map(|it| it.0).filter(|&it| !is_counter[it] && !is_int(it)).collect();
    while let Some(value) = pending.pop() {
        pending.extend(dependents[value].iter().filter(|&&it| !is_int(it) && std::mem::take(&mut is_counter[it])));
    }
    is_counter
}
