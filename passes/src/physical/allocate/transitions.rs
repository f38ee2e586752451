//! Takes a function to `physical`: works out the parallel copy of each edge, call and return, and counts the steps.

use sengi_dialects::function::{Table, Values};
use sengi_dialects::location::{Location, Registers, Schedule, Step, argument_locations, result_locations};
use sengi_dialects::pattern::Source;
use sengi_dialects::physical::{Dispatch, Edge, Epilogue, Lower, Op};
use sengi_dialects::selected::{Goto, Leave, Transfer};
use sengi_dialects::word::Width;
use sengi_dialects::{Block, Function, Inst, Physical, Selected, Value};

use super::Plan;
use super::full::Saves;
use super::moves::Scheduler;
use crate::analysis::liveness::LiveIn;
use crate::generic::editor::Boundary;
use crate::physical::allocation::{Lanes, Totals, lanes_by_block};
use crate::target::Backend;
use sengi_dialects::target::Register;

/// Takes the plan's homes, and adds to its totals.
pub fn add_moves<T: Backend>(
    func: Function<Selected<T>>,
    widths: &Values<Width>,
    live_in: &LiveIn,
    plan: &mut Plan<T>,
) -> Function<Physical<T>> {
    let lanes = lanes_by_block(&func, &plan.regions);
    let mut is_used = Table::filled(false, widths.len());
    for inst in func.insts() {
        inst.for_operands(|value| is_used[value] = true);
    }
    let (func, mut bodies) = func.reopen(std::mem::take(&mut plan.homes));
    let mut mover = Mover {
        boundary: Boundary::new(func),
        scheduler: Scheduler::new(plan.policy),
        widths,
        live_in,
        is_used,
        lanes,
        preserved: &plan.preserved,
        saves: &plan.saves,
        calls: 0,
        needed: None,
        unrestored: Registers::default(),
        totals: &mut plan.totals,
    };
    for block in mover.boundary.cursor.func.block_ids() {
        mover.boundary.cursor.block = block;
        let mut insts = std::mem::take(&mut bodies[block]).into_iter();
        while let Some(inst) = insts.next() {
            if inst.get::<Transfer>().is_some() {
                mover.needed = mover.needed_before_next_call(insts.as_slice());
            }
            let op = mover.boundary.begin(inst);
            mover.lower(op);
        }
    }
    mover.boundary.cursor.func
}

struct Mover<'a, T: Backend> {
    boundary: Boundary<Physical<T>>,
    scheduler: Scheduler<T>,
    widths: &'a Values<Width>,
    live_in: &'a LiveIn,
    is_used: Table<Value, bool>,
    lanes: Table<Block, &'a Lanes<T>>,
    preserved: &'a [T::Register],
    saves: &'a Saves<T>,
    /// How many have been lowered.
    calls: usize,
    /// The registers that must be restored after the call that is being lowered, unless that is all of them.
    needed: Option<Registers<T>>,
    /// Those whose values are still in their slots, from the call before.
    unrestored: Registers<T>,
    totals: &'a mut Totals,
}

impl<'a, T: Backend> Mover<'a, T> {
    fn place_in(&self, block: Block, value: Value) -> Location<T> {
        self.lanes[block].place(self.boundary.cursor.func.values[value], self.widths[value])
    }

    fn place(&self, value: Value) -> Location<T> {
        match self.place_in(self.boundary.cursor.block, value) {
            Location::Register(register) if self.unrestored.contains(register) => self.saves.slot(register),
            place => place,
        }
    }

    /// `None` if control may leave the block first.
    fn needed_before_next_call(&self, rest: &[Inst<Selected<T>>]) -> Option<Registers<T>> {
        let mut needed = Registers::default();
        for inst in rest.iter().take_while(|inst| inst.get::<Transfer>().is_none()) {
            if inst.exit.is_some() || inst.is_terminator() {
                return None;
            }
            inst.for_operands(|value| {
                if let Some(it) = self.boundary.cursor.func.values[value].register() {
                    needed.insert(it);
                }
            });
        }
        Some(needed)
    }

    fn widths_of<'s>(&self, sources: &'s [Source]) -> impl Iterator<Item = Width> + use<'a, 's, T> {
        let widths = self.widths;
        sources.iter().map(|source| source.width(|value| widths[value]))
    }

    fn deliver(&mut self, to: Location<T>, source: &Source) {
        match *source {
            Source::Value(value) => self.scheduler.copy(to, self.place(value), self.widths[value]),
            _ => self.scheduler.materialize(to, source.clone()),
        }
    }

    /// Each preserved register, and where the caller's value of it is kept.
    fn kept(&self) -> impl Iterator<Item = (Location<T>, Location<T>)> + use<'a, T> {
        self.preserved.iter().copied().map(Location::Register).zip((0..).map(Location::Kept))
    }

    fn schedule(&mut self) -> Schedule<T> {
        let schedule = self.scheduler.finish();
        for step in &schedule.0 {
            count(step, self.totals);
        }
        schedule
    }
}

fn count<T: Backend>(step: &Step<T>, totals: &mut Totals) {
    let in_frame = |location: &Location<T>| location.register().is_none();
    let (kind, loads, stores, needs_staging) = match step {
        Step::Copy { to, from } => (&mut totals.moves, in_frame(from), in_frame(to), in_frame(from) && in_frame(to)),
        Step::Park { from, .. } => (&mut totals.scratch_saves, in_frame(from), false, false),
        Step::Materialize { to, .. } => (&mut totals.immediates, false, in_frame(to), in_frame(to)),
    };
    *kind = kind.strict_add(1);
    totals.frame_loads = totals.frame_loads.strict_add(loads.into());
    totals.frame_stores = totals.frame_stores.strict_add(stores.into());
    totals.byte_bound = totals.byte_bound.strict_add(T::BYTES_PER_OPERATION * if needs_staging { 2 } else { 1 });
}

impl<T: Backend> Lower<T> for Mover<'_, T> {
    fn carry(&mut self, op: Op<T>) {
        self.boundary.finish(op);
    }

    fn lower_goto(&mut self, Goto { target, arguments }: Goto) {
        let block = self.boundary.cursor.block;
        if block == self.boundary.cursor.func.entry {
            for (register, kept) in self.kept() {
                self.scheduler.copy(kept, register, Width::Word);
            }
        }
        for (position, argument) in arguments.iter().enumerate() {
            self.deliver(self.place_in(target, self.boundary.cursor.func[target].parameters[position]), argument);
        }
        if self.lanes[block] != self.lanes[target] {
            let crossing = self.live_in[target].iter();
            for &value in crossing {
                self.deliver(self.place_in(target, value), &Source::Value(value));
            }
        }
        let moves = self.schedule();
        self.boundary.finish(Edge { target, arguments, moves });
    }

    fn lower_leave(&mut self, Leave { values }: Leave) {
        for (to, value) in result_locations(self.widths_of(&values)).zip(&values) {
            self.deliver(to, value);
        }
        for (register, kept) in self.kept() {
            self.scheduler.copy(register, kept, Width::Word);
        }
        let moves = self.schedule();
        self.boundary.finish(Epilogue { values, moves });
    }

    fn lower_transfer(&mut self, Transfer { callee, arguments }: Transfer) {
        let saved = self.saves.around.get(self.calls).copied().unwrap_or_default();
        self.calls += 1;
        for register in saved.stored.iter() {
            self.scheduler.copy(self.saves.slot(register), Location::Register(register), register.width());
        }
        let places = argument_locations(self.widths_of(&arguments), Location::Outgoing);
        for (to, argument) in places.zip(&arguments) {
            self.deliver(to, argument);
        }
        if callee.symbol().is_none() {
            self.deliver(Location::Register(T::CALLEE), &callee);
        }
        let before = self.schedule();
        self.unrestored = Registers::default();

        let (results, widths) = (self.boundary.results.clone(), self.widths);
        for (&result, from) in results.iter().zip(result_locations(results.iter().map(|&result| widths[result]))) {
            if self.is_used[result] {
                self.scheduler.copy(self.place(result), from, widths[result]);
            }
        }
        let needed = if self.boundary.exit.is_none() { self.needed.unwrap_or(saved.restored) } else { saved.restored };
        self.unrestored = saved.restored.without(needed);
        for register in saved.restored.within(needed).iter() {
            self.scheduler.copy(Location::Register(register), self.saves.slot(register), register.width());
        }
        let after = self.schedule();
        self.boundary.finish(Dispatch { callee, arguments, before, after });
    }
}
