//! The control-flow graph of a function, and dominance in it.
//!
//! An edge leaves from a [`Point`], not from the end of a block, so dominance is between points too: what a block
//! defines after a side exit does not reach that exit's target. Nothing here assumes a reducible graph.

use smallvec::SmallVec;

use crate::Dialect;
use crate::function::{Block, Function, Table};

/// The place just before an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Point {
    pub block: Block,
    pub index: usize,
}

/// The blocks that can be reached, and the edges between them.
pub struct Graph {
    /// In reverse postorder.
    pub order: Vec<Block>,
    pub predecessors: Table<Block, SmallVec<[Point; 2]>>,
    rank: Table<Block, u32>,
}

const UNREACHED: u32 = u32::MAX;

impl Graph {
    /// A terminator's first target comes as early in the order as it can, and side exits as late.
    pub fn of<D: Dialect>(func: &Function<D>) -> Graph {
        enum Step {
            Enter(Block),
            Leave(Block),
        }
        let mut predecessors = func.per_block(SmallVec::new());
        let mut rank = func.per_block(UNREACHED);
        let (mut order, mut steps) = (Vec::with_capacity(func.blocks.len()), Vec::with_capacity(func.blocks.len()));
        steps.push(Step::Enter(func.entry));
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(block) => order.push(block),
                Step::Enter(block) if rank[block] == UNREACHED => {
                    rank[block] = 0;
                    steps.push(Step::Leave(block));
                    for (index, inst) in func[block].insts.iter().enumerate().rev() {
                        inst.for_successors(|successor| {
                            predecessors[successor].push(Point { block, index });
                            steps.push(Step::Enter(successor));
                        });
                    }
                }
                Step::Enter(_) => {}
            }
        }
        order.reverse();
        for (position, &block) in order.iter().enumerate() {
            rank[block] = position as u32;
        }
        Graph { order, predecessors, rank }
    }

    pub fn reaches(&self, block: Block) -> bool {
        self.rank.get(block).is_some_and(|&rank| rank != UNREACHED)
    }

    /// A block's position in [`Graph::order`].
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block]
    }
}

/// For each block, the last point that every path to it passes.
pub struct Dominators {
    parent: Table<Block, Option<Point>>,
    pub children: Table<Block, SmallVec<[Block; 2]>>,
    /// The preorder numbers that each block's subtree covers.
    span: Table<Block, (u32, u32)>,
}

impl Dominators {
    /// Iterates to a fixed point, after Cooper, Harvey and Kennedy.
    pub fn of<D: Dialect>(func: &Function<D>, graph: &Graph) -> Dominators {
        let mut parent = func.per_block(None::<Point>);
        let (mut passed, mut search) = (func.per_block(0), 0);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &graph.order[1..] {
                let known = |point: &Point| point.block == func.entry || parent[point.block].is_some();
                search += 1;
                let from = graph.predecessors[block].iter().copied().filter(known);
                let common =
                    from.reduce(|found, next| common_point(found, next, &parent, graph, (&mut passed, search)));
                changed |= std::mem::replace(&mut parent[block], common) != common;
            }
        }

        let mut children = func.per_block(SmallVec::new());
        let mut span = func.per_block((0, 1));
        for &block in graph.order.iter().rev() {
            if let Some(above) = parent[block] {
                span[above.block].1 += span[block].1;
                children[above.block].push(block);
            }
        }
        for &block in &graph.order {
            children[block].reverse();
            let mut next = span[block].0 + 1;
            for &child in &children[block] {
                span[child] = (next, next + span[child].1);
                next = span[child].1;
            }
        }
        Dominators { parent, children, span }
    }

    pub fn parent(&self, block: Block) -> Option<Point> {
        self.parent[block]
    }

    /// Whether every path to `block` enters `above`.
    pub fn dominates(&self, above: Block, block: Block) -> bool {
        (self.span[above].0..self.span[above].1).contains(&self.span[block].0)
    }

    /// Whether every path to `point` passes `above`.
    pub fn dominates_point(&self, above: Point, point: Point) -> bool {
        if above.block == point.block {
            return above.index <= point.index;
        }
        let children = &self.children[above.block];
        let child = children.get(children.partition_point(|&child| self.span[child].1 <= self.span[point.block].0));
        let leaves = child.filter(|&&child| self.dominates(child, point.block)).and_then(|&child| self.parent[child]);
        leaves.is_some_and(|leaves| above.index <= leaves.index)
    }
}

/// A block that this search has `passed` lies below what it has `found`, so no block is climbed through twice.
fn common_point(
    mut found: Point,
    mut next: Point,
    parent: &Table<Block, Option<Point>>,
    graph: &Graph,
    (passed, search): (&mut Table<Block, u32>, u32),
) -> Point {
    let is_below = |passed: &Table<Block, u32>, point: Point| passed[point.block] == search;
    while found.block != next.block {
        if is_below(passed, next) {
            return found;
        }
        let deeper = if graph.rank(found.block) > graph.rank(next.block) { &mut found } else { &mut next };
        passed[deeper.block] = search;
        *deeper = parent[deeper.block].expect("only the entry has no parent, and it is never the deeper one");
    }
    Point { block: found.block, index: found.index.min(next.index) }
}
