//! Where each value is live, and how much it matters that it has a register.
//!
//! Instruction `n` of the layout reads at position `2n` and writes at `2n + 1`. What an exit needs is live through
//! the write, since the result may be written before the exit is taken.

use sengi_dialects::function::{Heat, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::selected::*;
use sengi_dialects::x86::{Location, Register, Source, argument_locations, result_locations};
use sengi_dialects::{Block, Function, Inst, Selected, Value};
use smallvec::SmallVec;

use crate::analysis::liveness::{LiveIn, ValueSet};
use crate::analysis::loops::Loops;

/// The first position, and the one after the last.
pub type Range = (u32, u32);

#[derive(Clone, Default)]
pub struct Life {
    /// Ascending and apart.
    pub ranges: SmallVec<[Range; 2]>,
    /// The frequencies of its definitions and uses, summed, and the highest of them.
    pub weight: u64,
    pub peak: u64,
    /// The register that a call or the caller would like it in.
    pub hint: Option<Register>,
    /// Values that it would like to share a register with.
    pub partners: SmallVec<[Value; 2]>,
    pub is_hot: bool,
}

pub struct Lifetimes {
    pub lives: Table<Value, Life>,
    /// The position at which each call reads, and its frequency, in order.
    pub calls: Vec<(u32, u64)>,
    /// An argument, its parameter, and the frequency of the edge.
    pub edges: Vec<(Value, Value, u64)>,
    pub positions: u32,
    pub entry_frequency: u64,
}

fn frequency(heat: Heat, depth: u32) -> u64 {
    match heat {
        Heat::Cold => 1,
        Heat::Tepid | Heat::Warm => 4,
        Heat::Hot => 256 << (3 * depth.min(6)),
    }
}

impl Lifetimes {
    pub fn of(
        func: &Function<Selected>,
        graph: &Graph,
        order: &[Block],
        live_in: &LiveIn,
        arrivals: &[Location],
    ) -> Lifetimes {
        let depths = Loops::of(func, graph).depth;
        let positions = order.iter().map(|&block| 2 * func[block].insts.len() as u32 + 2).sum();
        let entry_frequency = frequency(func[func.entry].heat, 0);
        let mut this = Lifetimes {
            lives: func.per_value(Life::default()),
            calls: Vec::new(),
            edges: Vec::new(),
            positions,
            entry_frequency,
        };
        let (mut live, mut ends) = (ValueSet::new(func), func.per_value(0));

        let mut position = positions;
        for &block in order[1..].iter().rev() {
            let (heat, frequency) = (func[block].heat, frequency(func[block].heat, depths[block]));
            let define = |this: &mut Lifetimes, live: &mut ValueSet, value: Value, at: u32, end: u32| {
                this.add_range(value, (at, if live.remove(value) { end } else { at + 1 }));
                this.count(value, frequency);
                this.lives[value].is_hot = heat == Heat::Hot;
            };
            for inst in func[block].insts.iter().rev() {
                position -= 2;
                inst.results
                    .iter()
                    .for_each(|&result| define(&mut this, &mut live, result, position + 1, ends[result]));
                let mut extend = |value: Value, end: u32| {
                    if live.insert(value) {
                        ends[value] = end;
                    }
                };
                inst.for_successors(|successor| {
                    live_in[successor].iter().for_each(|&value| extend(value, position + 2))
                });
                inst.for_operands(|value| {
                    extend(value, position + 1);
                    this.count(value, frequency);
                });
                this.note_preferences(inst, func, position, frequency);
            }
            position -= 2;
            func[block]
                .parameters
                .iter()
                .for_each(|&parameter| define(&mut this, &mut live, parameter, position + 1, ends[parameter]));
            live.members().iter().for_each(|&value| this.add_range(value, (position, ends[value])));
            live.clear();
        }

        func[order[1]]
            .parameters
            .iter()
            .zip(arrivals)
            .for_each(|(&parameter, &location)| this.prefer(parameter, location));
        this.calls.reverse();
        func.values.iter().for_each(|(value, _)| this.lives[value].ranges.reverse());
        this
    }

    /// Ranges arrive in descending order.
    fn add_range(&mut self, value: Value, (start, end): Range) {
        match self.lives[value].ranges.last_mut() {
            Some(later) if later.0 <= end => later.0 = start,
            _ => self.lives[value].ranges.push((start, end)),
        }
    }

    fn count(&mut self, value: Value, frequency: u64) {
        let life = &mut self.lives[value];
        (life.weight, life.peak) = (life.weight + frequency, life.peak.max(frequency));
    }

    fn prefer(&mut self, value: Value, location: Location) {
        if let Location::Register(register) = location {
            self.lives[value].hint = Some(register);
        }
    }

    fn pair(&mut self, first: Value, second: Value) {
        const MOST_PARTNERS: usize = 4;
        for (value, partner) in [(first, second), (second, first)] {
            if self.lives[value].partners.len() < MOST_PARTNERS {
                self.lives[value].partners.push(partner);
            }
        }
    }

    fn note_preferences(&mut self, inst: &Inst<Selected>, func: &Function<Selected>, position: u32, frequency: u64) {
        let width = |source: &Source| source.width(|value| func.values[value]);
        match &inst.op {
            Op::Goto(Goto { target, arguments }) => {
                let passed = arguments.iter().zip(&func[*target].parameters);
                for (argument, parameter) in
                    passed.filter_map(|(argument, &parameter)| Some((argument.value()?, parameter)))
                {
                    self.edges.push((argument, parameter, frequency));
                    self.pair(argument, parameter);
                }
            }
            Op::Transfer(Transfer { arguments, .. }) => {
                self.calls.push((position, frequency));
                let placed = arguments.iter().zip(argument_locations(arguments.iter().map(width), Location::Outgoing));
                for (value, location) in placed.filter_map(|(argument, location)| Some((argument.value()?, location))) {
                    if self.lives[value].peak <= frequency {
                        self.prefer(value, location);
                    }
                }
                let returned = result_locations(inst.results.iter().map(|&result| func.values[result]));
                let wanted =
                    inst.results.iter().zip(returned).filter(|(_, it)| *it != Location::Register(Register::Rax));
                wanted.for_each(|(&result, location)| self.prefer(result, location));
            }
            Op::Alu(Alu { left: Source::Value(left), .. }) | Op::MoveWhen(MoveWhen { no: Source::Value(left), .. }) => {
                self.pair(*left, inst.results[0]);
            }
            _ => {}
        }
    }
}
