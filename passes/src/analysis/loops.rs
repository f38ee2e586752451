//! The natural loops of a function: a header that dominates some of its predecessors, and the blocks between.
//!
//! A cycle with several ways in is no loop here. That only makes it look colder than it is.

use sengi_dialects::function::Table;
use sengi_dialects::graph::{Dominators, Graph};
use sengi_dialects::ssa::Jump;
use sengi_dialects::{Block, Branching, Dialect, Function};

pub struct Loop {
    pub header: Block,
    /// In reverse postorder.
    pub blocks: Vec<Block>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

impl Loop {
    pub fn contains(&self, block: Block, graph: &Graph) -> bool {
        self.blocks.binary_search_by_key(&graph.rank(block), |&it| graph.rank(it)).is_ok()
    }

    /// The one block that enters the loop, if it does so by a jump.
    pub fn preheader<D: Branching>(&self, func: &Function<D>, graph: &Graph) -> Option<Block> {
        let mut entries = graph.predecessors[self.header].iter().filter(|from| !self.contains(from.block, graph));
        let (Some(only), None) = (entries.next(), entries.next()) else { return None };
        func[only.block].insts[only.index].get::<Jump>().map(|_| only.block)
    }
}

pub struct Loops {
    /// Each comes before those inside it.
    pub all: Vec<Loop>,
    /// How many loops each block is in.
    pub depth: Table<Block, u32>,
}

impl Loops {
    /// The loops that have none inside them.
    pub fn innermost(&self) -> impl Iterator<Item = &Loop> {
        self.all.iter().filter(|nest| nest.blocks.iter().all(|&block| self.depth[block] == nest.depth))
    }

    pub fn of<D: Dialect>(func: &Function<D>, graph: &Graph) -> Loops {
        let mut loops = Loops { all: Vec::new(), depth: func.per_block(0) };
        let retreats =
            |&block: &Block| graph.predecessors[block].iter().any(|from| graph.rank(from.block) >= graph.rank(block));
        let headers: Vec<_> = graph.order.iter().copied().filter(retreats).collect();
        if headers.is_empty() {
            return loops;
        }
        let dominators = Dominators::of(func, graph);
        let mut seen_from = func.per_block(None);
        for header in headers {
            let predecessors = |block| graph.predecessors[block].iter().map(|point| point.block);
            let mut pending: Vec<_> =
                predecessors(header).filter(|&latch| dominators.dominates(header, latch)).collect();
            if pending.is_empty() {
                continue;
            }
            let mut blocks = vec![header];
            seen_from[header] = Some(header);
            while let Some(block) = pending.pop() {
                if seen_from[block].replace(header) != Some(header) {
                    blocks.push(block);
                    pending.extend(predecessors(block));
                }
            }
            blocks.sort_unstable_by_key(|&block| graph.rank(block));
            for &block in &blocks {
                loops.depth[block] += 1;
            }
            loops.all.push(Loop { header, blocks, depth: loops.depth[header] });
        }
        loops
    }
}
