//! Proves an allocation by running it on symbols. It trusts nothing of the allocator.
//!
//! Each location holds a token: the value or constant last put there, or nothing. A block starts with just what it
//! claims to find in place, and every edge must deliver that claim, so by induction the claims hold on all paths.
//! Every operand must then be in its home when it is read. A call empties the registers that it may destroy.

use sengi_dialects::physical::*;
use sengi_dialects::verify::{Verdict, Violation, require};
use sengi_dialects::word::Width;
use sengi_dialects::x86::{Location, Register, Schedule, Source, Step, argument_locations, result_locations};
use sengi_dialects::{Block, Inst, Physical, Value};

use super::allocate::Allocation;

/// An allocation that has been proven. Only such a one can be turned into code.
pub struct Verified(Allocation);

impl Verified {
    pub fn allocation(&self) -> &Allocation {
        &self.0
    }

    pub fn into_allocation(self) -> Allocation {
        self.0
    }
}

pub fn verify_allocation(allocation: Allocation) -> Result<Verified, Violation> {
    let mut machine = Replay { allocation: &allocation, cells: Vec::new(), era: 0 };
    let entry = allocation.func.entry;
    let arrivals = argument_locations(
        allocation.func[entry].parameters.iter().map(|&it| allocation.widths[it]),
        Location::Incoming,
    );
    let arrive =
        allocation.func[entry].parameters.iter().map(|&parameter| allocation.func.values[parameter]).eq(arrivals);
    require(arrive && allocation.live_in[entry].is_empty(), || "the entry expects more than its arguments".to_owned())?;
    allocation.order.iter().try_for_each(|&block| machine.block(block))?;
    Ok(Verified(allocation))
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Value(Value),
    Constant(&'a Source),
}

impl<'a> From<&'a Source> for Token<'a> {
    fn from(source: &'a Source) -> Self {
        source.value().map_or(Token::Constant(source), Token::Value)
    }
}

struct Replay<'a> {
    allocation: &'a Allocation,
    /// Each with the era that it was written in. Every block is an era of its own.
    cells: Vec<(u32, Option<Token<'a>>)>,
    era: u32,
}

fn cell(location: Location) -> usize {
    match location {
        Location::Register(register) => register as usize,
        Location::Slot(index) => Register::COUNT + 3 * index as usize,
        Location::Incoming(index) => Register::COUNT + 3 * index as usize + 1,
        Location::Outgoing(index) => Register::COUNT + 3 * index as usize + 2,
    }
}

impl<'a> Replay<'a> {
    fn read(&self, location: Location) -> Option<Token<'a>> {
        self.cells.get(cell(location)).filter(|cell| cell.0 == self.era)?.1
    }

    fn write(&mut self, location: Location, token: Option<Token<'a>>) {
        if self.cells.len() <= cell(location) {
            self.cells.resize(cell(location) + 1, (0, None));
        }
        self.cells[cell(location)] = (self.era, token);
    }

    fn home(&self, value: Value) -> Location {
        self.allocation.func.values[value]
    }

    fn define(&mut self, value: Value) -> Verdict {
        let fits = match self.home(value) {
            Location::Register(register) => Register::allocatable(self.allocation.widths[value]).contains(&register),
            Location::Slot(slot) => slot < self.allocation.slots,
            location => matches!(location, Location::Incoming(_)),
        };
        self.write(self.home(value), Some(Token::Value(value)));
        require(fits, || format!("{value} cannot live in {}", self.home(value)))
    }

    fn expect(&self, location: Location, token: Token<'a>) -> Verdict {
        require(self.read(location) == Some(token), || match token {
            Token::Value(value) => format!("{value} is not in {location}"),
            Token::Constant(_) => format!("a constant is not in {location}"),
        })
    }

    fn expect_at_home(&self, values: &[Value]) -> Verdict {
        values.iter().try_for_each(|&value| self.expect(self.home(value), Token::Value(value)))
    }

    fn expect_placed(&self, locations: impl IntoIterator<Item = Location>, sources: &'a [Source]) -> Verdict {
        locations.into_iter().zip(sources).try_for_each(|(location, source)| self.expect(location, source.into()))
    }

    fn widths(&self, sources: &[Source]) -> Vec<Width> {
        sources.iter().map(|source| source.width(|value| self.allocation.widths[value])).collect()
    }

    fn run(&mut self, Schedule(steps): &'a Schedule) {
        for step in steps {
            match step {
                Step::Copy { to, from } => self.write(*to, self.read(*from)),
                Step::Materialize { to, source } => {
                    self.write(Location::Register(Register::cycle_scratch(Width::Word)), None);
                    self.write(*to, Some(Token::Constant(source)));
                }
            }
        }
    }

    fn block(&mut self, block: Block) -> Verdict {
        let Allocation { func, live_in, .. } = self.allocation;
        self.era += 1;
        live_in[block].iter().chain(&func[block].parameters).try_for_each(|&value| self.define(value))?;
        func[block]
            .insts
            .iter()
            .try_for_each(|inst| self.inst(inst))
            .map_err(|it| Violation(format!("{it} in {block}")))
    }

    fn inst(&mut self, inst: &'a Inst<Physical>) -> Verdict {
        let Allocation { func, live_in, widths, .. } = self.allocation;
        match &inst.op {
            Op::Edge(Edge { target, arguments, moves }) => {
                self.run(moves);
                let parameters = &func[*target].parameters;
                self.expect_placed(parameters.iter().map(|&parameter| self.home(parameter)), arguments)?;
                parameters.iter().try_for_each(|&parameter| self.define(parameter))?;
                self.expect_at_home(parameters)?;
            }
            Op::Epilogue(Epilogue { values, moves }) => {
                self.run(moves);
                self.expect_placed(result_locations(self.widths(values)), values)?;
            }
            Op::Dispatch(Dispatch { callee, arguments, before, after }) => {
                self.run(before);
                self.expect_placed(argument_locations(self.widths(arguments), Location::Outgoing), arguments)?;
                if !matches!(callee, Source::Address(_)) {
                    self.expect(Location::Register(Register::CALLEE), callee.into())?;
                }
                let destroyed =
                    (0..Register::COUNT as u8).filter_map(Register::from_repr).filter(|it| !it.survives_calls());
                destroyed.for_each(|register| self.write(Location::Register(register), None));
                let returned = result_locations(inst.results.iter().map(|&result| widths[result]));
                inst.results
                    .iter()
                    .zip(returned)
                    .for_each(|(&result, location)| self.write(location, Some(Token::Value(result))));
                self.run(after);
                self.expect_at_home(&inst.results)?;
            }
            _ => {
                let mut verdict = Ok(());
                inst.for_operands(|value| {
                    verdict = std::mem::replace(&mut verdict, Ok(())).and_then(|()| self.expect_at_home(&[value]))
                });
                verdict?;
                inst.results.iter().try_for_each(|&result| self.define(result))?;
            }
        }
        let mut verdict = Ok(());
        inst.for_successors(|to| {
            verdict = std::mem::replace(&mut verdict, Ok(())).and_then(|()| self.expect_at_home(&live_in[to]))
        });
        verdict
    }
}
