//! Which values are live into each block.
//!
//! A value is live into a block if a path from there reaches a use without passing the definition. Each use is
//! followed backwards until it meets the defining block, so the cost is the size of the answer.

use sengi_dialects::function::Table;
use sengi_dialects::graph::Graph;
use sengi_dialects::{Block, Dialect, Function, Inst, Value};

/// For each block, in ascending order. A block's own parameters are not live into it.
pub type LiveIn = Table<Block, Vec<Value>>;

pub fn live_in<D: Dialect>(func: &Function<D>, graph: &Graph) -> LiveIn {
    live_in_through(func, graph, Some)
}

/// A use of a value counts as a use of `subject(value)`, whose definition must dominate it, or of nothing.
pub fn live_in_through<D: Dialect>(
    func: &Function<D>,
    graph: &Graph,
    subject: impl Fn(Value) -> Option<Value>,
) -> LiveIn {
    live_in_by(func, graph, |inst, note| {
        inst.for_operands(|value| {
            if let Some(subject) = subject(value) {
                note(subject);
            }
        })
    })
}

/// Only the uses count that `uses_of` notes for each instruction.
pub fn live_in_by<D: Dialect>(
    func: &Function<D>,
    graph: &Graph,
    uses_of: impl Fn(&Inst<D>, &mut dyn FnMut(Value)),
) -> LiveIn {
    let mut home = func.per_value(None);
    let mut uses = Vec::new();
    for &block in &graph.order {
        for &parameter in &func[block].parameters {
            home[parameter] = Some(block);
        }
        for inst in &func[block].insts {
            uses_of(inst, &mut |value| {
                if home[value] != Some(block) {
                    uses.push((value, block));
                }
            });
            for &result in &inst.results {
                home[result] = Some(block);
            }
        }
    }
    uses.sort_unstable();

    let mut live: LiveIn = func.per_block(Vec::new());
    let mut pending = Vec::new();
    for (value, block) in uses {
        pending.push(block);
        while let Some(block) = pending.pop() {
            if home[value] != Some(block) && live[block].last() != Some(&value) {
                live[block].push(value);
                pending.extend(graph.predecessors[block].iter().map(|point| point.block));
            }
        }
    }
    live
}

/// A set of values that is cheap to clear and to list, for walking a block backwards.
pub struct ValueSet {
    members: Vec<Value>,
    positions: Table<Value, u32>,
}

impl ValueSet {
    pub fn new<D: Dialect>(func: &Function<D>) -> ValueSet {
        ValueSet { members: Vec::new(), positions: func.per_value(0) }
    }

    pub fn contains(&self, value: Value) -> bool {
        self.members.get(self.positions[value] as usize) == Some(&value)
    }

    /// Returns whether the value is new.
    pub fn insert(&mut self, value: Value) -> bool {
        let is_new = !self.contains(value);
        if is_new {
            self.positions[value] = self.members.len() as u32;
            self.members.push(value);
        }
        is_new
    }

    /// Returns whether the value was there.
    pub fn remove(&mut self, value: Value) -> bool {
        let was_there = self.contains(value);
        if was_there {
            let position = self.positions[value];
            self.members.swap_remove(position as usize);
            if let Some(&moved) = self.members.get(position as usize) {
                self.positions[moved] = position;
            }
        }
        was_there
    }

    /// Adds what is live into the blocks that an instruction may leave for.
    pub fn insert_live_out<D: Dialect>(&mut self, inst: &Inst<D>, live_in: &LiveIn) {
        inst.for_successors(|successor| {
            for &value in &live_in[successor] {
                self.insert(value);
            }
        });
    }

    pub fn clear(&mut self) {
        self.members.clear();
    }

    pub fn members(&self) -> &[Value] {
        &self.members
    }
}
