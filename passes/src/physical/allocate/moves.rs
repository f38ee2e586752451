//! Orders moves that are meant to happen at once.

use sengi_dialects::word::Width;
use sengi_dialects::x86::{Location, Register, Schedule, Source, Step};

pub enum Origin {
    Location(Location),
    Constant(Source),
}

/// No two moves may have one target. A cycle is broken through the scratch register of its bank. Constants come
/// last, when that register is free again.
pub fn schedule(moves: Vec<(Location, Origin)>) -> Schedule {
    let (mut copies, mut constants, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for (to, origin) in moves {
        match origin {
            Origin::Location(from) if from == to => {}
            Origin::Location(from) => copies.push((to, from)),
            Origin::Constant(source) => constants.push(Step::Materialize { to, source }),
        }
    }
    while let Some(&(blocked, _)) = copies.first() {
        let count = copies.len();
        let mut index = 0;
        while let Some(&(to, from)) = copies.get(index) {
            if copies.iter().any(|&(_, read)| read == to) {
                index += 1;
            } else {
                steps.push(Step::Copy { to, from });
                copies.swap_remove(index);
            }
        }
        if copies.len() == count {
            let width = if let Location::Register(register) = blocked { register.width() } else { Width::Word };
            let scratch = Location::Register(Register::cycle_scratch(width));
            steps.push(Step::Copy { to: scratch, from: blocked });
            copies.iter_mut().filter(|(_, from)| *from == blocked).for_each(|(_, from)| *from = scratch);
        }
    }
    steps.append(&mut constants);
    Schedule(steps)
}

#[cfg(test)]
mod tests {
    use Register::*;

    use super::*;

    fn scheduled(moves: &[(Register, Register)]) -> String {
        schedule(
            moves
                .iter()
                .map(|&(to, from)| (Location::Register(to), Origin::Location(Location::Register(from))))
                .collect(),
        )
        .to_string()
    }

    #[test]
    fn a_chain_is_moved_from_its_end() {
        assert_eq!(scheduled(&[(Rdi, Rsi), (Rdx, Rdi), (R8, R8)]), "{rdx <- rdi; rdi <- rsi}");
    }

    #[test]
    fn a_cycle_goes_through_the_scratch_register_of_its_bank() {
        assert_eq!(scheduled(&[(Rdi, Rsi), (Rsi, Rdi)]), "{r11 <- rdi; rdi <- rsi; rsi <- r11}");
        assert_eq!(scheduled(&[(Xmm0, Xmm1), (Xmm1, Xmm0)]), "{xmm15 <- xmm0; xmm0 <- xmm1; xmm1 <- xmm15}");
    }
}
