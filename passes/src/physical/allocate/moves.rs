//! Orders moves that are meant to happen at once, in time linear in their number.
//!
//! A move is ready when no other still reads its target, and doing it can only make ready the move that overwrites
//! its source. What is left when none is ready are plain cycles, each of which is broken through the scratch register
//! of the bank of the value that is parked. Constants come last, when that register is free again.

use sengi_dialects::location::{Location, Schedule, Step};
use sengi_dialects::pattern::Source;
use sengi_dialects::word::Width;

use crate::physical::policy::Policy;
use crate::target::Backend;

#[derive(Clone, Copy, Default)]
struct Cell<T: Backend> {
    /// The move into it that is still to be done.
    incoming: Option<(Location<T>, Width)>,
    readers: u32,
}

/// Collects one parallel copy at a time. No two of its moves may have one target.
pub struct Scheduler<T: Backend> {
    policy: Policy,
    /// By [`Location::index`], so that a slot is one cell whatever the width of what it holds.
    cells: Vec<Cell<T>>,
    targets: Vec<Location<T>>,
    constants: Vec<Step<T>>,
}

impl<T: Backend> Scheduler<T> {
    pub fn new(policy: Policy) -> Scheduler<T> {
        Scheduler { policy, cells: Vec::new(), targets: Vec::new(), constants: Vec::new() }
    }

    fn cell(&mut self, location: Location<T>) -> &mut Cell<T> {
        if self.cells.len() <= location.index() {
            self.cells.resize(2 * location.index() + 1, Cell::default());
        }
        &mut self.cells[location.index()]
    }

    pub fn copy(&mut self, to: Location<T>, from: Location<T>, width: Width) {
        if to != from {
            self.cell(to).incoming = Some((from, width));
            self.cell(from).readers += 1;
            self.targets.push(to);
        }
    }

    pub fn materialize(&mut self, to: Location<T>, source: Source) {
        self.constants.push(Step::Materialize { to, source });
    }

    pub fn finish(&mut self) -> Schedule<T> {
        let mut targets = std::mem::take(&mut self.targets);
        let mut steps = Vec::with_capacity(targets.len() + self.constants.len());
        for &target in &targets {
            self.unwind(target, &mut steps);
        }
        for target in targets.drain(..) {
            if let Some((from, width)) = self.cell(target).incoming {
                let scratch = T::banks(self.policy).cycle[width as usize];
                steps.push(Step::Park { scratch, from });
                self.cell(from).readers -= 1;
                self.copy_instead(target, Location::Register(scratch), width);
                self.unwind(from, &mut steps);
            }
        }
        self.targets = targets;
        steps.append(&mut self.constants);
        Schedule(steps)
    }

    fn copy_instead(&mut self, to: Location<T>, from: Location<T>, width: Width) {
        self.cell(to).incoming = Some((from, width));
        self.cell(from).readers += 1;
    }

    /// Does the move into a location if it is ready, then that into its source, and so on.
    fn unwind(&mut self, mut to: Location<T>, steps: &mut Vec<Step<T>>) {
        while let Cell { incoming: Some((from, _)), readers: 0 } = *self.cell(to) {
            steps.push(Step::Copy { to, from });
            self.cell(to).incoming = None;
            self.cell(from).readers -= 1;
            to = from;
        }
    }
}

#[cfg(test)]
mod tests {
    use sengi_dialects::target::x86_64::Register::{self, *};
    use sengi_dialects::target::{Register as _, X86_64};

    use super::*;

    fn scheduled(policy: Policy, moves: &[(Register, Register)]) -> String {
        let mut scheduler = Scheduler::<X86_64>::new(policy);
        for &(to, from) in moves {
            scheduler.copy(Location::Register(to), Location::Register(from), to.width());
        }
        scheduler.finish().to_string()
    }

    #[test]
    fn a_chain_is_moved_from_its_end() {
        assert_eq!(scheduled(Policy::Full, &[(Rdi, Rsi), (Rdx, Rdi), (R8, R8)]), "{rdx <- rdi; rdi <- rsi}");
    }

    #[test]
    fn what_hangs_off_a_cycle_goes_first() {
        assert_eq!(
            scheduled(Policy::Full, &[(Rdi, Rsi), (Rsi, Rdi), (Rdx, Rsi)]),
            "{rdx <- rsi; park r11 <- rsi; rsi <- rdi; rdi <- r11}"
        );
    }

    #[test]
    fn slots_that_swap_a_word_for_a_float_are_one_cycle() {
        let mut scheduler = Scheduler::<X86_64>::new(Policy::TailBank);
        scheduler.copy(Location::Slot(0), Location::Slot(1), Width::Float);
        scheduler.copy(Location::Slot(1), Location::Slot(0), Width::Word);
        assert_eq!(scheduler.finish().to_string(), "{park xmm0 <- slot1; slot1 <- slot0; slot0 <- xmm0}");
    }
}
