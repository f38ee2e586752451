//! Where each value is live, and how much it matters that it has a register.
//!
//! Instruction `n` of the layout reads at position `2n` and writes at `2n + 1`. What an exit needs is live through
//! the write, since the result may be written before the exit is taken. On some targets so is a right operand that cannot
//! change places with the left one, which is copied to the result first.

use sengi_dialects::function::{Heat, Table};
use sengi_dialects::location::{Location, argument_locations, result_locations};
use sengi_dialects::pattern::Source;
use sengi_dialects::selected::*;
use sengi_dialects::{Block, Function, Inst, Selected, Value};
use smallvec::SmallVec;

use crate::analysis::liveness::{LiveIn, ValueSet};
use crate::selected::order_blocks::Ordered;
use crate::target::{Backend, Wishes};

/// The first position, and the one after the last.
pub type Range = (u32, u32);

#[derive(Clone)]
pub struct Life<T: Backend> {
    /// Ascending and apart.
    pub ranges: SmallVec<[Range; 2]>,
    /// The frequencies of its definitions and uses, summed, and the highest of them.
    pub weight: u64,
    pub peak: u64,
    /// The register that a call or the caller would like it in.
    pub hint: Option<T::Register>,
    /// Values that it would like to share a register with.
    pub partners: SmallVec<[Value; 4]>,
    pub is_hot: bool,
}

impl<T: Backend> Default for Life<T> {
    fn default() -> Self {
        Life { ranges: SmallVec::new(), weight: 0, peak: 0, hint: None, partners: SmallVec::new(), is_hot: false }
    }
}

impl<T: Backend> Life<T> {
    pub fn extent(&self) -> Range {
        (self.ranges[0].0, self.ranges[self.ranges.len() - 1].1)
    }
}

pub struct Call {
    /// Where it reads.
    pub position: u32,
    pub block: Block,
    pub frequency: u64,
}

pub struct Lifetimes<T: Backend> {
    pub lives: Table<Value, Life<T>>,
    /// In order.
    pub calls: Vec<Call>,
    /// An argument, its parameter, and the frequency of the edge.
    pub edges: Vec<(Value, Value, u64)>,
    pub entry_frequency: u64,
    /// How many pairs of values in one bank are live at once.
    pub pairs: u64,
}

impl<T: Backend> Lifetimes<T> {
    pub fn of(Ordered { func, frequency }: &Ordered<T>, live_in: &LiveIn) -> Lifetimes<T> {
        let mut scan = Scan {
            func,
            found: Lifetimes {
                lives: func.per_value(Life::default()),
                calls: Vec::new(),
                edges: Vec::new(),
                entry_frequency: frequency[func.entry],
                pairs: 0,
            },
            live: ValueSet::new(func),
            ends: func.per_value(0),
            pressure: [0; 2],
            position: 2 * (func.size() + func.blocks.len()) as u32,
            block: func.entry,
            frequency: 0,
        };
        for block in func.block_ids().rev() {
            (scan.block, scan.frequency) = (block, frequency[block]);
            scan.block(live_in);
        }

        let mut found = scan.found;
        for (value, _) in &func.values {
            found.lives[value].ranges.reverse();
        }
        found.calls.reverse();
        found
    }
}

/// Where the caller leaves each parameter of the entry.
pub fn arrivals<T: Backend>(func: &Function<Selected<T>>) -> impl Iterator<Item = (Value, Location<T>)> {
    let parameters = func[func.entry].parameters.iter().copied();
    parameters.clone().zip(argument_locations(parameters.map(|parameter| func.values[parameter]), Location::Incoming))
}

/// Goes through the function from its end.
struct Scan<'f, T: Backend> {
    func: &'f Function<Selected<T>>,
    found: Lifetimes<T>,
    live: ValueSet,
    /// Where the range of each live value ends.
    ends: Table<Value, u32>,
    /// How many words and floats are live.
    pressure: [u64; 2],
    position: u32,
    block: Block,
    frequency: u64,
}

impl<T: Backend> Scan<'_, T> {
    fn block(&mut self, live_in: &LiveIn) {
        let data = &self.func[self.block];
        let mut last_successor = None;
        for inst in data.insts.iter().rev() {
            self.position -= 2;
            inst.for_successors(|successor| {
                if last_successor.replace(successor) != Some(successor) {
                    for &value in &live_in[successor] {
                        self.extend(value, self.position + 2);
                    }
                }
            });
            self.define(&inst.results);
            if let Some(Alu { op, left, right: right @ Source::Value(value) }) = inst.get()
                && T::OVERWRITES_LEFT
                && !op.commutes()
                && left != right
            {
                self.extend(*value, self.position + 2);
            }
            inst.for_operands(|value| {
                self.extend(value, self.position + 1);
                self.count(value);
            });
            self.note_preferences(inst);
        }
        self.position -= 2;
        self.define(&data.parameters);
        for &value in self.live.members() {
            add_range(&mut self.found.lives[value], (self.position, self.ends[value]));
        }
        self.live.clear();
        self.pressure = [0; 2];
    }

    fn extend(&mut self, value: Value, end: u32) {
        if self.live.insert(value) {
            self.ends[value] = end;
            self.pressure[self.func.values[value] as usize] += 1;
        }
    }

    /// Of two values that are live at once, one is live where the other is defined, so each pair is counted here.
    fn define(&mut self, values: &[Value]) {
        for &value in values {
            self.extend(value, self.position + 2);
        }
        for &value in values {
            self.live.remove(value);
            let others = &mut self.pressure[self.func.values[value] as usize];
            *others -= 1;
            self.found.pairs = self.found.pairs.strict_add(*others);
            add_range(&mut self.found.lives[value], (self.position + 1, self.ends[value]));
            self.found.lives[value].is_hot = self.func[self.block].heat == Heat::Hot;
            self.count(value);
        }
    }

    fn count(&mut self, value: Value) {
        let life = &mut self.found.lives[value];
        (life.weight, life.peak) = (life.weight + self.frequency, life.peak.max(self.frequency));
    }

    /// The hottest wish wins.
    fn prefer(&mut self, value: Value, location: Location<T>) {
        let life = &mut self.found.lives[value];
        let register = location.register().filter(|&register| register != T::CALLEE);
        if life.peak <= self.frequency || life.hint.is_none() {
            life.hint = register.or(life.hint);
        }
    }

    fn pair(&mut self, first: Value, second: Value) {
        for (value, partner) in [(first, second), (second, first)] {
            let partners = &mut self.found.lives[value].partners;
            if partners.len() == partners.inline_size() {
                partners.remove(0); // The scan ends in the hot code, whose wishes matter more.
            }
            partners.push(partner);
        }
    }

    fn prefer_each(&mut self, sources: &[Source], locations: impl Iterator<Item = Location<T>>) {
        let placed = sources.iter().zip(locations).filter_map(|(source, location)| Some((source.value()?, location)));
        for (value, location) in placed {
            self.prefer(value, location);
        }
    }

    fn note_preferences(&mut self, inst: &Inst<Selected<T>>) {
        let func = self.func;
        let width = |source: &Source| source.width(|value| func.values[value]);
        match &inst.op {
            Op::Goto(Goto { target, .. }) if self.block == func.entry => {
                let received = func[*target].parameters.iter().zip(arrivals(func));
                for (&parameter, (_, location)) in received {
                    self.prefer(parameter, location);
                }
            }
            Op::Goto(Goto { target, arguments }) => {
                let passed = arguments.iter().zip(&func[*target].parameters);
                for (argument, parameter) in passed.filter_map(|(argument, &to)| Some((argument.value()?, to))) {
                    self.found.edges.push((argument, parameter, self.frequency));
                    self.pair(argument, parameter);
                }
            }
            Op::Leave(Leave { values }) => self.prefer_each(values, result_locations(values.iter().map(width))),
            Op::Transfer(Transfer { arguments, .. }) => {
                self.found.calls.push(Call { position: self.position, block: self.block, frequency: self.frequency });
                self.prefer_each(arguments, argument_locations(arguments.iter().map(width), Location::Outgoing));
                let returned = result_locations(inst.results.iter().map(|&result| func.values[result]));
                for (&result, location) in inst.results.iter().zip(returned) {
                    self.prefer(result, location);
                }
            }
            Op::Alu(Alu { op, left, right }) => {
                let Wishes { result, right: for_right } = T::wishes(*op);
                if let Some(register) = result {
                    return self.prefer(inst.results[0], Location::Register(register));
                }
                let overwritten = [left.value(), if op.commutes() { right.value() } else { None }];
                for operand in overwritten.into_iter().flatten() {
                    self.pair(operand, inst.results[0]);
                }
                if let Some((value, register)) = right.value().zip(for_right) {
                    self.prefer(value, Location::Register(register));
                }
            }
            Op::MoveWhen(MoveWhen { yes, no, .. }) => {
                for operand in [yes, no].into_iter().filter_map(Source::value) {
                    self.pair(operand, inst.results[0]);
                }
            }
            _ => {}
        }
    }
}

/// Ranges arrive in descending order.
fn add_range<T: Backend>(life: &mut Life<T>, (start, end): Range) {
    match life.ranges.last_mut() {
        Some(later) if later.0 <= end => later.0 = start,
        _ => life.ranges.push((start, end)),
    }
}
