//! Gives every value a register or a frame slot, and every edge and call its moves.
//!
//! Values that meet in a block parameter are bundled where their lives do not overlap. Bundles then choose, hottest
//! first, the cheapest home that is free for their whole life. A call does not evict: whatever it would destroy is
//! saved around it, so a cold call costs a hot loop nothing.

use sengi_dialects::function::{Entity, Heat, Values};
use sengi_dialects::graph::Graph;
use sengi_dialects::physical::{self, Lower};
use sengi_dialects::word::Width;
use sengi_dialects::x86::{Location, Register, Source, argument_locations, result_locations};
use sengi_dialects::{Block, Function, Inst, Physical, Selected, Value, selected};

use self::moves::{Origin, schedule};
use crate::analysis::liveness::{LiveIn, live_in};
use crate::generic::editor::Boundary;

mod assignment;
mod lifetimes;
pub mod moves;

/// An allocation that has not been checked yet.
pub struct Allocation {
    pub func: Function<Physical>,
    /// The order in which the blocks are laid out.
    pub order: Vec<Block>,
    pub widths: Values<Width>,
    /// What each block is claimed to find in place.
    pub live_in: LiveIn,
    pub slots: u32,
}

pub fn allocate(mut func: Function<Selected>) -> Allocation {
    let arrivals = receive_arguments(&mut func);
    let graph = Graph::of(&func);
    let mut order = graph.order.clone();
    order[2..].sort_by_key(|&block| match func[block].heat {
        Heat::Hot | Heat::Tepid => 0,
        Heat::Warm => 1,
        Heat::Cold => 2,
    });
    let live_in = live_in(&func, &graph);
    let lifetimes = lifetimes::Lifetimes::of(&func, &graph, &order, &live_in, &arrivals);
    let assignment::Assignment { mut homes, saved, slots } = assignment::assign(&func, lifetimes);
    func[func.entry].parameters.iter().zip(arrivals).for_each(|(&parameter, location)| homes[parameter] = location);

    let widths = std::mem::take(&mut func.values);
    let (func, mut bodies) = func.reopen(homes);
    let mut mover = Mover { boundary: Boundary::new(func), widths: &widths, saved: saved.into_iter() };
    for &block in &order {
        mover.boundary.cursor.block = block;
        for inst in std::mem::take(&mut bodies[block]) {
            let op = mover.boundary.begin(inst);
            mover.lower(op);
        }
    }
    Allocation { func: mover.boundary.cursor.func, order, live_in, slots, widths }
}

/// Puts an entry in front whose parameters are where the caller left them. Gives those places.
fn receive_arguments(func: &mut Function<Selected>) -> Vec<Location> {
    let start = func.entry;
    func.entry = func.add_block(func[start].heat);
    let widths: Vec<_> = func[start].parameters.iter().map(|&parameter| func.values[parameter]).collect();
    let entry = func.entry;
    let arguments = widths.iter().map(|&width| Source::Value(func.add_parameter(entry, width))).collect();
    func[entry].insts.push(Inst::new(selected::Goto { target: start, arguments }, Entity::new(0)));
    argument_locations(widths, Location::Incoming)
}

struct Mover<'a> {
    boundary: Boundary<Physical>,
    widths: &'a Values<Width>,
    /// For each call in order: the registers to save around it, and where.
    saved: std::vec::IntoIter<Vec<(Register, Location)>>,
}

impl Mover<'_> {
    fn home(&self, value: Value) -> Location {
        self.boundary.cursor.func.values[value]
    }

    fn origin(&self, source: &Source) -> Origin {
        source.value().map_or_else(|| Origin::Constant(source.clone()), |value| Origin::Location(self.home(value)))
    }

    fn moves_to(&self, targets: impl IntoIterator<Item = Location>, sources: &[Source]) -> Vec<(Location, Origin)> {
        targets.into_iter().zip(sources.iter().map(|source| self.origin(source))).collect()
    }

    fn widths_of(&self, sources: &[Source]) -> impl Iterator<Item = Width> {
        sources.iter().map(|source| source.width(|value| self.widths[value]))
    }
}

impl Lower for Mover<'_> {
    fn carry(&mut self, op: physical::Op) {
        self.boundary.finish(op);
    }

    fn lower_goto(&mut self, selected::Goto { target, arguments }: selected::Goto) {
        let homes = self.boundary.cursor.func[target].parameters.iter().map(|&parameter| self.home(parameter));
        let moves = schedule(self.moves_to(homes, &arguments));
        self.boundary.finish(physical::Edge { target, arguments, moves });
    }

    fn lower_leave(&mut self, selected::Leave { values }: selected::Leave) {
        let moves = schedule(self.moves_to(result_locations(self.widths_of(&values)), &values));
        self.boundary.finish(physical::Epilogue { values, moves });
    }

    fn lower_transfer(&mut self, selected::Transfer { callee, arguments }: selected::Transfer) {
        let saved = self.saved.next().unwrap_or_default();
        let mut before = self.moves_to(argument_locations(self.widths_of(&arguments), Location::Outgoing), &arguments);
        if !matches!(callee, Source::Address(_)) {
            before.push((Location::Register(Register::CALLEE), self.origin(&callee)));
        }
        before.extend(saved.iter().map(|&(register, slot)| (slot, Origin::Location(Location::Register(register)))));

        let results = &self.boundary.results;
        let returned = result_locations(results.iter().map(|&result| self.widths[result]));
        let taken = results.iter().zip(returned).map(|(&result, from)| (self.home(result), Origin::Location(from)));
        let restored = saved.iter().map(|&(register, slot)| (Location::Register(register), Origin::Location(slot)));
        let after = schedule(taken.chain(restored).collect());
        self.boundary.finish(physical::Dispatch { callee, arguments, before: schedule(before), after });
    }
}
