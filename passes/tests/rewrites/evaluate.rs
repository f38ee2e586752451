//! Runs a `low` function of words, to say what a pass must preserve.

use sengi_dialects::low::*;
use sengi_dialects::word::{Condition, Conversion, Operator};
use sengi_dialects::{Function, Low};

/// A run is cut short after so many calls. Every loop must make one.
const MOST_CALLS: usize = 40;

/// The arguments of each call, and then the results. Every call gives the next of `inputs`, going round.
pub fn evaluate(func: &Function<Low>, inputs: &[i64]) -> Vec<Vec<i64>> {
    let (mut words, mut trace) = (func.per_value(None), Vec::new());
    let (mut block, mut passed) = (func.entry, inputs.to_vec());
    'blocks: loop {
        for (&parameter, word) in func[block].parameters.iter().zip(passed.drain(..)) {
            words[parameter] = Some(word);
        }
        for inst in &func[block].insts {
            let word = |value| -> i64 { words[value].expect("it is defined") };
            let (result, target) = match inst.op {
                Op::Bits(Bits { bits, .. }) => (bits, None),
                Op::Compute(Compute { op, left, right }) => (compute(op, word(left), word(right)), None),
                Op::Convert(Convert { op: Conversion::FloatFromBits | Conversion::FloatToBits, value }) => {
                    (word(value), None)
                }
                Op::Holds(Holds { condition, left, right }) => (holds(condition, word(left), word(right)).into(), None),
                Op::Select(Select { condition, yes, no }) => (word(if word(condition) != 0 { yes } else { no }), None),
                Op::ExitIf(ExitIf { condition }) => (0, if word(condition) != 0 { inst.exit } else { None }),
                Op::Branch(Branch { condition, yes, no }) => (0, Some(if word(condition) != 0 { yes } else { no })),
                Op::Switch(Switch { index, ref targets, otherwise }) => {
                    (0, Some(targets.get(word(index) as usize).copied().unwrap_or(otherwise)))
                }
                Op::Jump(Jump { target, ref arguments }) => {
                    passed.extend(arguments.iter().copied().map(word));
                    (0, Some(target))
                }
                Op::Invoke(Invoke { arguments: ref values, .. }) | Op::Ret(Ret { ref values }) => {
                    trace.push(values.iter().copied().map(word).collect());
                    if inst.is_terminator() || trace.len() == MOST_CALLS {
                        return trace;
                    }
                    (inputs[trace.len() % inputs.len()], None)
                }
                ref op => panic!("{op:?} is not evaluated"),
            };
            if let Some(target) = target {
                block = target;
                continue 'blocks;
            }
            for &value in &inst.results {
                words[value] = Some(result);
            }
        }
    }
}

fn compute(op: Operator, left: i64, right: i64) -> i64 {
    match op {
        Operator::Add => left.wrapping_add(right),
        Operator::Sub => left.wrapping_sub(right),
        Operator::Mul => left.wrapping_mul(right),
        Operator::MulHigh => ((i128::from(left) * i128::from(right)) >> 64) as i64,
        Operator::Div => left / right,
        Operator::Rem => left % right,
        Operator::And => left & right,
        Operator::Or => left | right,
        Operator::Xor => left ^ right,
        Operator::Shl => left.wrapping_shl(right as u32),
        Operator::Sar => left.wrapping_shr(right as u32),
        Operator::Shr => (left as u64).wrapping_shr(right as u32) as i64,
        _ => panic!("{op} is not evaluated"),
    }
}

fn holds(condition: Condition, left: i64, right: i64) -> bool {
    match condition {
        Condition::Equal => left == right,
        Condition::NotEqual => left != right,
        Condition::Less => left < right,
        Condition::LessOrEqual => left <= right,
        Condition::Below => (left as u64) < right as u64,
        Condition::BelowOrEqual => left as u64 <= right as u64,
        Condition::FloatEqual => f64::from_bits(left as u64) == f64::from_bits(right as u64),
        _ => panic!("{condition} is not evaluated"),
    }
}
