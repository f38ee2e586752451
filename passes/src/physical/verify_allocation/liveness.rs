//! Liveness and interference, derived again.
//!
//! The allocators follow each use back to its definition. This solves the data-flow equations instead: a block is
//! walked from its end whenever a successor's set has grown, and the sets only grow, so it ends at the least solution.

use sengi_dialects::function::{Entity, Table};
use sengi_dialects::verify::{Violation, require};
use sengi_dialects::word::Width;
use sengi_dialects::{Block, Function, Physical, Value};
use smallvec::SmallVec;

use super::ensure;
use crate::physical::allocation::Allocation;
use crate::target::Backend;

pub struct Liveness {
    pub live_in: Table<Block, Vec<Value>>,
    /// Of values in one bank, one of which is live where the other is defined.
    pub pairs: u64,
    /// The instructions, and the sizes of the sets.
    pub work: u64,
}

impl Liveness {
    pub fn of<T: Backend>(allocation: &Allocation<T>) -> Result<Liveness, Violation> {
        let func = &allocation.func;
        check_definitions(func)?;
        let (order, predecessors) = postorder(func);
        ensure(order.len() == func.blocks.len(), "a block cannot be reached")?;
        ensure(
            func.entry.index() == 0 && predecessors[func.entry].is_empty(),
            "the entry is not first, or is a target",
        )?;

        let mut walk = Walk { allocation, seen: func.per_value(0), lap: 0, added: Vec::new(), counts: [0; 2] };
        let (mut live_in, mut pairs) = (func.per_block(Vec::new()), func.per_block(0));
        let (mut is_stale, mut any_stale) = (func.per_block(true), true);
        while std::mem::take(&mut any_stale) {
            for &block in &order {
                if !std::mem::take(&mut is_stale[block]) {
                    continue;
                }
                pairs[block] = walk.through(block, &live_in);
                if walk.added.len() > live_in[block].len() {
                    live_in[block].clone_from(&walk.added);
                    for &predecessor in &predecessors[block] {
                        is_stale[predecessor] = true;
                    }
                    any_stale = true;
                }
            }
        }
        ensure(live_in[func.entry].is_empty(), "a value is used before it is defined")?;

        let sum = |figure: &dyn Fn(Block) -> u64| order.iter().map(|&block| figure(block)).fold(0, u64::strict_add);
        let work = sum(&|block| (func[block].insts.len() + live_in[block].len()) as u64);
        Ok(Liveness { pairs: sum(&|block| pairs[block]), work, live_in })
    }
}

/// A token stands for one definition, so a value may have no more.
fn check_definitions<T: Backend>(func: &Function<Physical<T>>) -> Result<(), Violation> {
    let mut is_defined = func.per_value(false);
    for (block, data) in &func.blocks {
        require(data.insts.last().is_some_and(|last| last.is_terminator()), || format!("{block} does not end"))?;
        for &value in data.parameters.iter().chain(data.insts.iter().flat_map(|inst| &inst.results)) {
            require(!std::mem::replace(&mut is_defined[value], true), || format!("{value} is defined twice"))?;
        }
    }
    Ok(())
}

fn postorder<T: Backend>(func: &Function<Physical<T>>) -> (Vec<Block>, Table<Block, SmallVec<[Block; 4]>>) {
    let (mut order, mut predecessors) = (Vec::new(), func.per_block(SmallVec::new()));
    let (mut is_entered, mut pending) = (func.per_block(false), vec![(func.entry, false)]);
    while let Some((block, is_done)) = pending.pop() {
        if is_done {
            order.push(block);
        } else if !std::mem::replace(&mut is_entered[block], true) {
            pending.push((block, true));
            for inst in &func[block].insts {
                inst.for_successors(|successor| {
                    if predecessors[successor].last() != Some(&block) {
                        predecessors[successor].push(block);
                        pending.push((successor, false));
                    }
                });
            }
        }
    }
    (order, predecessors)
}

struct Walk<'a, T: Backend> {
    allocation: &'a Allocation<T>,
    /// A value is live if its entry is the number of this lap.
    seen: Table<Value, u32>,
    lap: u32,
    /// Every value that has been live in this lap; at its end, those that still are.
    added: Vec<Value>,
    /// How many words and floats are live.
    counts: [u64; 2],
}

impl<T: Backend> Walk<'_, T> {
    /// Gives the number of pairs that the block's definitions make.
    fn through(&mut self, block: Block, live_in: &Table<Block, Vec<Value>>) -> u64 {
        let data = &self.allocation.func[block];
        (self.lap, self.counts) = (self.lap + 1, [0; 2]);
        self.added.clear();
        let (mut pairs, mut last_successor) = (0_u64, None);
        for inst in data.insts.iter().rev() {
            inst.for_successors(|successor| {
                // What an exit needs cannot be defined between two ways to it, or the replay finds it missing.
                if last_successor.replace(successor) != Some(successor) {
                    for &value in &live_in[successor] {
                        self.add(value);
                    }
                }
            });
            pairs = pairs.strict_add(self.define(&inst.results));
            inst.for_operands(|value| self.add(value));
        }
        pairs = pairs.strict_add(self.define(&data.parameters));
        self.added.retain(|&value| std::mem::take(&mut self.seen[value]) == self.lap);
        pairs
    }

    fn count_of(&mut self, value: Value) -> &mut u64 {
        &mut self.counts[usize::from(self.allocation.widths[value] == Width::Float)]
    }

    fn add(&mut self, value: Value) {
        if std::mem::replace(&mut self.seen[value], self.lap) != self.lap {
            self.added.push(value);
            *self.count_of(value) += 1;
        }
    }

    /// Values that are written together interfere, whether they are used or not.
    fn define(&mut self, values: &[Value]) -> u64 {
        for &value in values {
            self.add(value);
        }
        let retire = |&value: &Value| {
            self.seen[value] = 0;
            *self.count_of(value) -= 1;
            *self.count_of(value)
        };
        values.iter().map(retire).fold(0, u64::strict_add)
    }
}
