//! Runs an allocation on symbols.
//!
//! Each location holds a token: the value or constant last put there, or nothing. A block starts with just its live
//! values in their places, and every edge must deliver its target's, so by induction they are there on all paths.
//! Every operand must then be in its place when it is read, which no two values that interfere and share one can be.
//! A call empties what a callee may change, and any other instruction the registers that spell it out.
//!
//! The caller's value of a preserved register is a token too. The entry must put it away, nothing else may write
//! there, and each return must bring it back. No other callee-saved register may be written at all.

use sengi_dialects::function::Table;
use sengi_dialects::location::{Location, Registers, Schedule, Step};
use sengi_dialects::location::{argument_locations, result_locations};
use sengi_dialects::pattern::Source;
use sengi_dialects::physical::*;
use sengi_dialects::verify::{Verdict, Violation, require};
use sengi_dialects::word::Width;
use sengi_dialects::{Block, Inst, Physical, Value};

use super::cells::{Cells, Token};
use super::ensure;
use super::liveness::Liveness;
use crate::physical::allocation::{Allocation, Lanes, Totals, lanes_by_block};
use crate::physical::policy::Policy;
use crate::target::Backend;
use sengi_dialects::target::Register;

/// Adds the steps to the totals.
pub fn check<T: Backend>(allocation: &Allocation<T>, liveness: &Liveness, totals: &mut Totals) -> Verdict {
    let (func, policy) = (&allocation.func, allocation.applied_policy());
    let mut replay = Replay {
        allocation,
        policy,
        live_in: &liveness.live_in,
        lanes: lanes_by_block(func, &allocation.regions),
        temporaries: Registers::of(T::banks(policy).temporaries),
        untouchable: Registers::callee_saved().without(Registers::of(&allocation.preserved)),
        cells: Cells::default(),
        block: func.entry,
        slots: 0,
        totals,
    };
    ensure(func[func.entry].insts.len() == 1, "the entry does more than hand the arguments on")?;
    for block in func.block_ids() {
        replay.block(block).map_err(|Violation(problem)| Violation(format!("{problem} in {block}")))?;
    }
    ensure(replay.slots == allocation.slots, "the frame has slots that nothing uses")
}

struct Replay<'a, T: Backend> {
    allocation: &'a Allocation<T>,
    policy: Policy,
    live_in: &'a Table<Block, Vec<Value>>,
    lanes: Table<Block, &'a Lanes<T>>,
    /// Nothing lasts in these from one instruction to the next.
    temporaries: Registers<T>,
    /// The callee-saved registers that are not preserved.
    untouchable: Registers<T>,
    cells: Cells<'a, T>,
    block: Block,
    /// The end of those that have been written, or are a value's home.
    slots: u32,
    totals: &'a mut Totals,
}

impl<'a, T: Backend> Replay<'a, T> {
    fn block(&mut self, block: Block) -> Verdict {
        let data = &self.allocation.func[block];
        self.block = block;
        self.cells.clear();
        for &value in self.live_in[block].iter().chain(&data.parameters) {
            self.define(block, value);
        }
        data.insts.iter().try_for_each(|inst| self.inst(inst))
    }

    fn inst(&mut self, inst: &'a Inst<Physical<T>>) -> Verdict {
        match &inst.op {
            Op::Edge(edge) => self.edge(edge)?,
            Op::Epilogue(epilogue) => self.epilogue(epilogue)?,
            Op::Dispatch(dispatch) => self.dispatch(dispatch, &inst.results)?,
            _ => {
                let mut missing = None;
                inst.for_operands(|value| missing = missing.or(self.missing(self.block, &[value])));
                self.expect_in_place(self.block, missing.as_slice())?;
                for &result in &inst.results {
                    self.define(self.block, result);
                }
            }
        }
        self.cells.destroy(self.temporaries);
        let mut starved = None;
        inst.for_successors(|to| starved = starved.or(self.missing(to, &self.live_in[to]).map(|value| (to, value))));
        starved.map_or(Ok(()), |(to, value)| self.expect_in_place(to, &[value]))
    }

    fn edge(&mut self, Edge { target, arguments, moves }: &'a Edge<T>) -> Verdict {
        let func = &self.allocation.func;
        let kept = self.kept().take(if self.block == func.entry { usize::MAX } else { 0 });
        for (token, register, _) in kept.clone() {
            self.cells.write(register, token);
        }
        self.run(moves)?;
        kept.into_iter().try_for_each(|(token, _, kept)| self.expect(kept, token))?;

        let parameters = &func[*target].parameters;
        ensure(arguments.len() == parameters.len(), "an edge has the wrong number of arguments")?;
        self.expect_placed(parameters.iter().map(|&parameter| self.place(*target, parameter)), arguments)?;
        for &parameter in parameters {
            self.define(*target, parameter);
        }
        self.expect_in_place(*target, parameters)
    }

    fn epilogue(&mut self, Epilogue { values, moves }: &'a Epilogue<T>) -> Verdict {
        for (token, _, kept) in self.kept() {
            self.cells.write(kept, token);
        }
        self.run(moves)?;
        self.kept().try_for_each(|(token, register, _)| self.expect(register, token))?;
        self.expect_placed(result_locations(values.iter().map(|value| self.width(value.into()))), values)
    }

    fn dispatch(
        &mut self,
        Dispatch { callee, arguments, before, after }: &'a Dispatch<T>,
        results: &[Value],
    ) -> Verdict {
        self.run(before)?;
        let widths = arguments.iter().map(|argument| self.width(argument.into()));
        self.expect_placed(argument_locations(widths, Location::Outgoing), arguments)?;
        if callee.symbol().is_none() {
            self.expect(Location::Register(T::CALLEE), callee.into())?;
        }
        self.cells.call();
        let returned = result_locations(results.iter().map(|&result| self.allocation.widths[result]));
        for (&result, location) in results.iter().zip(returned) {
            self.cells.write(location, Token::Value(result));
        }
        for &result in results {
            self.note_slot(self.allocation.func.values[result]);
        }
        self.run(after)
    }

    /// For each preserved register: the caller's value, the register, and where the value is kept.
    fn kept(&self) -> impl Iterator<Item = (Token<'a, T>, Location<T>, Location<T>)> + Clone + use<'a, T> {
        let numbered = self.allocation.preserved.iter().zip(0..);
        numbered
            .map(|(&register, index)| (Token::Callers(register), Location::Register(register), Location::Kept(index)))
    }

    /// A parked value is read exactly once, by a later step, and no location is written twice while it is full.
    fn run(&mut self, Schedule(steps): &'a Schedule<T>) -> Verdict {
        let (start, mut parked) = (self.cells.now(), Registers::<T>::default());
        for step in steps {
            let (to, from, token) = match *step {
                Step::Copy { to, from } => (to, Some(from), self.fetch(from)?),
                Step::Park { scratch, from } => (Location::Register(scratch), Some(from), self.fetch(from)?),
                Step::Materialize { to, ref source } => (to, None, constant(source)?),
            };
            require(!self.cells.is_written_since(to, start), || format!("{to} is written twice"))?;
            require(self.can_hold(to, token), || format!("{to} cannot take {token}"))?;
            if let Some(scratch) = from.and_then(Location::register).filter(|&register| parked.contains(register)) {
                parked.remove(scratch);
                self.cells.destroy(Registers::of(&[scratch]));
            }
            if let Step::Park { scratch, .. } = *step {
                let is_scratch = scratch == T::banks(self.policy).cycle[self.width(token) as usize];
                require(is_scratch, || format!("{scratch} is not the scratch register"))?;
                parked.insert(scratch);
            }
            if is_staged(to, from) {
                self.cells.destroy(Registers::of(&[T::STAGING]));
            }
            self.note_slot(to);
            self.cells.write(to, token);
            self.count(step, to, from);
        }
        ensure(parked == Registers::default(), "a value is parked and never taken")
    }

    fn fetch(&self, from: Location<T>) -> Result<Token<'a, T>, Violation> {
        self.cells.read(from).ok_or_else(|| Violation(format!("{from} is stale")))
    }

    fn can_hold(&self, location: Location<T>, token: Token<'a, T>) -> bool {
        match location {
            Location::Incoming(_) => false,
            Location::Register(register) => {
                register.width() == self.width(token)
                    && !self.untouchable.contains(register)
                    && !T::RESERVED.contains(&register)
            }
            Location::Slot(slot) => slot < self.allocation.slots,
            Location::Outgoing(_) => !matches!(token, Token::Callers(_)),
            Location::Kept(_) => {
                self.block == self.allocation.func.entry && self.kept().any(|it| it.0 == token && it.2 == location)
            }
        }
    }

    fn count(&mut self, step: &Step<T>, to: Location<T>, from: Option<Location<T>>) {
        let operations = 1 + u64::from(is_staged(to, from));
        let Totals { moves, frame_loads, frame_stores, immediates, scratch_saves, byte_bound, .. } = self.totals;
        let kind = match step {
            Step::Copy { .. } => moves,
            Step::Park { .. } => scratch_saves,
            Step::Materialize { .. } => immediates,
        };
        *kind = kind.strict_add(1);
        *frame_loads = frame_loads.strict_add(from.is_some_and(|from| from.register().is_none()).into());
        *frame_stores = frame_stores.strict_add(to.register().is_none().into());
        *byte_bound = byte_bound.strict_add(operations.strict_mul(T::BYTES_PER_OPERATION));
    }

    fn width(&self, token: Token<'a, T>) -> Width {
        match token {
            Token::Value(value) => self.allocation.widths[value],
            Token::Constant(source) => source.width(|value| self.allocation.widths[value]),
            Token::Callers(register) => register.width(),
        }
    }

    #[inline]
    fn place(&self, block: Block, value: Value) -> Location<T> {
        self.lanes[block].place(self.allocation.func.values[value], self.allocation.widths[value])
    }

    fn note_slot(&mut self, location: Location<T>) {
        if let Location::Slot(slot) = location {
            self.slots = self.slots.max(slot + 1);
        }
    }

    fn define(&mut self, block: Block, value: Value) {
        self.note_slot(self.allocation.func.values[value]);
        self.cells.write(self.place(block, value), Token::Value(value));
    }

    /// The first of some values that is not where a block has it.
    fn missing(&self, block: Block, values: &[Value]) -> Option<Value> {
        values.iter().copied().find(|&value| self.cells.read(self.place(block, value)) != Some(Token::Value(value)))
    }

    fn expect(&self, location: Location<T>, token: Token<'a, T>) -> Verdict {
        require(self.cells.read(location) == Some(token), || format!("{token} is not in {location}"))
    }

    fn expect_in_place(&self, block: Block, values: &[Value]) -> Verdict {
        values.iter().try_for_each(|&value| self.expect(self.place(block, value), Token::Value(value)))
    }

    fn expect_placed(&self, locations: impl Iterator<Item = Location<T>>, sources: &'a [Source]) -> Verdict {
        locations.zip(sources).try_for_each(|(location, source)| self.expect(location, source.into()))
    }
}

/// Only a register can be stored in one instruction. Anything else may take two, and go through the staging register.
fn is_staged<T: Backend>(to: Location<T>, from: Option<Location<T>>) -> bool {
    to.register().is_none() && from.and_then(Location::register).is_none()
}

/// What can be made without reading any location.
fn constant<T: Backend>(source: &Source) -> Result<Token<'_, T>, Violation> {
    ensure(source.is_constant(), "an immediate is not a constant").map(|()| Token::Constant(source))
}
