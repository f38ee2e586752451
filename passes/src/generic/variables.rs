//! Puts mutable variables into SSA form. It serves building a function, and repairing one after code was copied.
//!
//! Writes and reads are noted at points while the graph is still incomplete; a read that its own block does not
//! answer gets a placeholder. [`Variables::finish`] then looks backwards from each placeholder, after Braun and
//! others, and gives a block a parameter only where different values meet. Any graph will do.

use rustc_hash::FxHashMap;
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::ssa::Jump;
use sengi_dialects::{Block, Branching, Function, Has, Inst, Value};
use smallvec::SmallVec;

use super::editor::Substitution;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(u32);

/// The writes of one variable in one block, by ascending index.
type Writes = SmallVec<[(u32, Value); 2]>;

pub struct Variables<D: Branching> {
    types: Vec<D::Type>,
    writes: FxHashMap<(Variable, Block), Writes>,
    /// What a variable holds when a block is entered.
    on_entry: FxHashMap<(Variable, Block), Value>,
    unresolved: Vec<(Variable, Block, Value)>,
}

/// A placeholder in a block where edges meet, and what arrives along each.
struct Merge {
    block: Block,
    value: Value,
    incoming: Vec<Value>,
}

impl<D: Branching> Default for Variables<D> {
    fn default() -> Self {
        Variables {
            types: Vec::new(),
            writes: FxHashMap::default(),
            on_entry: FxHashMap::default(),
            unresolved: Vec::new(),
        }
    }
}

impl<D: Branching> Variables<D> {
    /// The type must hold everything that is written.
    pub fn declare(&mut self, ty: D::Type) -> Variable {
        self.types.push(ty);
        Variable(self.types.len() as u32 - 1)
    }

    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    pub fn write(&mut self, variable: Variable, at: Point, value: Value) {
        let writes = self.writes.entry((variable, at.block)).or_default();
        writes.insert(writes.partition_point(|&(index, _)| index as usize <= at.index), (at.index as u32, value));
    }

    fn known(&self, variable: Variable, at: Point) -> Option<Value> {
        let writes = self.writes.get(&(variable, at.block)).map_or(&[][..], |writes| writes);
        let earlier = &writes[..writes.partition_point(|&(index, _)| index as usize <= at.index)];
        earlier.last().map(|&(_, value)| value).or_else(|| self.on_entry.get(&(variable, at.block)).copied())
    }

    /// Every earlier write in the same block must have been noted.
    pub fn read(&mut self, func: &mut Function<D>, variable: Variable, at: Point) -> Value {
        self.known(variable, at).unwrap_or_else(|| {
            let placeholder = func.values.alloc(self.types[variable.0 as usize]);
            self.on_entry.insert((variable, at.block), placeholder);
            self.unresolved.push((variable, at.block, placeholder));
            placeholder
        })
    }

    /// Like `read`, but goes straight up through blocks that have one predecessor.
    fn look_back(&mut self, func: &mut Function<D>, graph: &Graph, variable: Variable, mut at: Point) -> Value {
        let mut passed = SmallVec::<[Block; 8]>::new();
        while let (None, &[only]) = (self.known(variable, at), &graph.predecessors[at.block][..]) {
            passed.push(at.block);
            at = only;
        }
        let value = self.read(func, variable, at);
        self.on_entry.extend(passed.into_iter().map(|block| ((variable, block), value)));
        value
    }

    /// Removes the unreachable blocks and resolves every read. A variable that was never written is `unwritten`.
    pub fn finish(mut self, func: &mut Function<D>, unwritten: Value) {
        let graph = Graph::of(func);
        for block in func.block_ids().filter(|&block| !graph.reaches(block)) {
            func.remove_block(block);
        }
        let mut substitution = Substitution::default();
        let mut merges = Vec::new();
        while let Some((variable, block, value)) = self.unresolved.pop() {
            let incoming: Vec<_> =
                graph.predecessors[block].iter().map(|&from| self.look_back(func, &graph, variable, from)).collect();
            match incoming[..] {
                [] => substitution.replace(value, unwritten),
                [only] => substitution.replace(value, only),
                _ => merges.push(Merge { block, value, incoming }),
            }
        }

        merges.sort_by_key(|merge| graph.rank(merge.block));
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, merges.len()) != merges.len() {
            merges.retain(|merge| !substitution.replace_if_agreed(merge.value, merge.incoming.iter().copied()));
        }
        for merges in merges.chunk_by(|a, b| a.block == b.block) {
            add_parameters(func, &graph, merges, &mut substitution);
        }
        substitution.apply(func);
    }
}

/// An edge that is no jump gets a block of its own to pass the arguments, shared by edges that pass the same.
fn add_parameters<D: Branching>(
    func: &mut Function<D>,
    graph: &Graph,
    merges: &[Merge],
    substitution: &mut Substitution,
) {
    let target = merges[0].block;
    func[target].parameters.extend(merges.iter().map(|merge| merge.value));
    let mut landings = FxHashMap::default();
    for (edge, from) in graph.predecessors[target].iter().enumerate() {
        let arguments: Vec<_> = merges.iter().map(|merge| substitution.resolve(merge.incoming[edge])).collect();
        let inst = &mut func[from.block].insts[from.index];
        if let Some(jump) = Has::<Jump>::get_mut(&mut inst.op) {
            jump.arguments.extend(arguments);
            continue;
        }
        let (origin, heat) = (inst.origin, func[from.block].heat.min(func[target].heat));
        let landing = *landings.entry(arguments).or_insert_with_key(|arguments| {
            let landing = func.add_block(heat);
            func[landing].insts.push(Inst::new(Jump { target, arguments: arguments.clone() }, origin));
            landing
        });
        func[from.block].insts[from.index].map_successors(|block| if block == target { landing } else { block });
    }
}
