//! Fuses two loads, or two stores, of neighbouring words. A value's tag and payload are such words, and so are saved registers.

use sengi_dialects::target::aarch64::{Direction, Instruction, Place, Register};

/// The offsets that a pair can hold.
const REACH: std::ops::Range<i32> = -512..512;

struct WordAccess {
    direction: Direction,
    register: Register,
    base: Register,
    offset: i32,
}

fn word_access(instruction: &Instruction) -> Option<WordAccess> {
    match *instruction {
        Instruction::Access { direction, shift: 3, register, place: Place::Offset { base, offset } } => {
            Some(WordAccess { direction, register, base, offset })
        }
        _ => None,
    }
}

pub fn pair(first: &Instruction, second: &Instruction) -> Option<Instruction> {
    let (first, second) = (word_access(first)?, word_access(second)?);
    let (direction, base) = (first.direction, first.base);
    let are_alike =
        (second.direction, second.base, second.register.is_float()) == (direction, base, first.register.is_float());
    // The second load must not depend on the first, nor replace it.
    let are_independent = direction == Direction::Store || ![base, second.register].contains(&first.register);
    let [low, high] = if first.offset < second.offset { [first, second] } else { [second, first] };
    let fits = high.offset == low.offset + 8 && low.offset % 8 == 0 && REACH.contains(&low.offset);
    let pair = Instruction::Pair { direction, first: low.register, second: high.register, base, offset: low.offset };
    (are_alike && are_independent && fits).then_some(pair)
}
