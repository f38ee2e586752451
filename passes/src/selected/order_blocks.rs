//! Puts the blocks in the order in which their code will lie, and estimates how often each runs.
//!
//! Hot code comes first, with each loop in one piece, then warm code, then cold. Blocks and values are numbered
//! afresh, so that the tables of later passes hold nothing that has been optimised away.

use sengi_dialects::function::{BlockData, Entity, Heat, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::pattern::Source;
use sengi_dialects::selected::Goto;
use sengi_dialects::{Block, Function, Inst, Selected};

use crate::analysis::loops::Loops;
use crate::target::Backend;

/// A function whose blocks are in their final order. Its entry comes first and only hands the arguments on, so its
/// parameters can stay where the caller put them.
pub struct Ordered<T: Backend> {
    pub(crate) func: Function<Selected<T>>,
    pub(crate) frequency: Table<Block, u64>,
}

impl<T: Backend> Ordered<T> {
    pub fn func(&self) -> &Function<Selected<T>> {
        &self.func
    }
}

pub fn order_blocks<T: Backend>(mut func: Function<Selected<T>>) -> Ordered<T> {
    receive_arguments(&mut func);
    let graph = Graph::of(&func);
    cool(&mut func, &graph);
    let loops = Loops::of(&func, &graph);
    let mut order = with_loops_whole(&func, &graph, &loops);
    order[2..].sort_by_key(|&block| match func[block].heat {
        Heat::Hot | Heat::Tepid => 0,
        Heat::Warm => 1,
        Heat::Cold => 2,
    });

    let mut frequency = Table::filled(0, order.len());
    for (position, &block) in order.iter().enumerate() {
        frequency[Block::new(position)] = match func[block].heat {
            // Slow paths are far rarer than this, but their saves and spills take room.
            Heat::Cold => 32,
            Heat::Tepid | Heat::Warm => 48,
            Heat::Hot => 256 << (3 * loops.depth[block].min(6)),
        };
    }
    renumber(&mut func, &order);
    Ordered { func, frequency }
}

fn receive_arguments<T: Backend>(func: &mut Function<Selected<T>>) {
    let start = func.entry;
    let entry = func.add_block(func[start].heat);
    let widths: Vec<_> = func[start].parameters.iter().map(|&parameter| func.values[parameter]).collect();
    let arguments = widths.into_iter().map(|width| Source::Value(func.add_parameter(entry, width))).collect();
    func[entry].insts.push(Inst::new(Goto { target: start, arguments }, Entity::new(0)));
    func.entry = entry;
}

/// A block that only slow paths lead to is on one, whatever it was made as.
fn cool<T: Backend>(func: &mut Function<Selected<T>>, graph: &Graph) {
    for &block in &graph.order {
        let hottest = graph.predecessors[block].iter().map(|from| func[from.block].heat).max();
        let has_tepid_way_in = graph.predecessors[block].iter().any(|from| func[from.block].heat == Heat::Tepid);
        if let Some(heat) = hottest
            && !has_tepid_way_in
        {
            func[block].heat = func[block].heat.min(heat);
        }
    }
}

/// Reverse postorder, except that a loop's header is followed at once by the rest of the loop.
fn with_loops_whole<T: Backend>(func: &Function<Selected<T>>, graph: &Graph, loops: &Loops) -> Vec<Block> {
    let mut headed = func.per_block(&[][..]);
    for nest in &loops.all {
        headed[nest.header] = &nest.blocks[..];
    }
    let (mut order, mut is_placed) = (Vec::with_capacity(graph.order.len()), func.per_block(false));
    let mut open = vec![graph.order.iter()];
    while let Some(innermost) = open.last_mut() {
        match innermost.find(|&&block| !is_placed[block]) {
            Some(&block) => {
                is_placed[block] = true;
                order.push(block);
                open.push(headed[block].iter());
            }
            None => drop(open.pop()),
        }
    }
    order
}

fn renumber<T: Backend>(func: &mut Function<Selected<T>>, order: &[Block]) {
    let (mut positions, mut names) = (func.per_block(func.entry), func.per_value(None));
    for (position, &block) in order.iter().enumerate() {
        positions[block] = Block::new(position);
    }
    let (mut blocks, widths) = (std::mem::take(&mut func.blocks), std::mem::take(&mut func.values));
    let mut rename = |value| *names[value].get_or_insert_with(|| func.values.alloc(widths[value]));
    for &block in order {
        let BlockData { parameters, insts, heat } = &mut blocks[block];
        for parameter in parameters.iter_mut() {
            *parameter = rename(*parameter);
        }
        for inst in insts.iter_mut() {
            inst.map_operands(&mut rename);
            for result in &mut inst.results {
                *result = rename(*result);
            }
            inst.map_successors(|successor| positions[successor]);
        }
        func.blocks.alloc(BlockData {
            parameters: std::mem::take(parameters),
            insts: std::mem::take(insts),
            heat: *heat,
        });
    }
    func.entry = Block::new(0);
}
