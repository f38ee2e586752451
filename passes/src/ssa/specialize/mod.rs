//! Gives hot code a fast copy, in which the predictions are guarded and so become proofs.
//!
//! ```text
//! v3 = binary add, v1, v2 else unwind      =>      v4: int = guard v1 else original
//!                                                  v5: int = guard v2 else original
//!                                                  v3: int = apply checked_add, (v4, v5) else original
//! ```
//!
//! Only blocks that are not cold are copied. A failed guard, like an edge to a cold block, leaves for the original,
//! at the last *checkpoint*: the point after the latest effect, from which the rest can simply be done again. So
//! the rare cases never merge back into the fast copy. The original finishes the round of the outermost loop, and
//! at its header tries the guards again.
//!
//! Every value then has two definitions. Each becomes a variable, and [`Variables`] rebuilds SSA form.

use std::collections::BTreeMap;

use sengi_abi::program::{Callee, Position};
use sengi_abi::tag::Tag;
use sengi_dialects::function::{Convention, Heat, Table};
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::php::{Allocation, Typing};
use sengi_dialects::site::{Forker, Sites};
use sengi_dialects::ssa::*;
use sengi_dialects::{Block, Effect, Function, Inst, Ssa, Value};

use super::stage::{Specialized, Split, Staged};
use crate::analysis::hierarchy::Layouts;
use crate::analysis::hints::Hints;
use crate::analysis::keepers::Keepers;
use crate::analysis::liveness::live_in_by;
use crate::analysis::loops::Loops;
use crate::generic::editor::Cursor;
use crate::generic::variables::{Variable, Variables};

mod speculation;

/// In instructions. Larger functions are rarely worth twice their compile time.
const LARGEST: usize = 6000;
/// With so many calls through generic entries, and no more than so many instructions for each, the callees take the time.
const MANY_CALLS: usize = 4;
const INSTRUCTIONS_PER_CALL: usize = 60;

pub fn specialize(func: Staged<Split>, layouts: &dyn Layouts, hints: &Hints) -> Staged<Specialized> {
    Staged::new(with_fast_copy(func.finish(), layouts, hints))
}

fn with_fast_copy(mut func: Function<Ssa>, layouts: &dyn Layouts, hints: &Hints) -> Function<Ssa> {
    let loops = Loops::of(&func, &Graph::of(&func));
    let headers = loops.all.iter().filter(|it| it.depth == 1 && func[it.header].heat == Heat::Hot);
    let headers: Vec<_> = headers.map(|it| (it.header, it.blocks.clone())).collect();
    let is_hot = !headers.is_empty() || func.convention == Convention::Direct || builds_instances(&func);
    if !is_hot || func.size() > LARGEST || gains_little(&func) {
        return func;
    }

    let (start, undefined) = share_constants(&mut func);
    let graph = Graph::of(&func);
    // What is only kept alive is not worth a guard.
    let keepers = Keepers::of(&func, &graph, |_, _| true);
    let live = live_in_by(&func, &graph, |inst, note| keepers.for_real_uses(inst, &func, note));
    let mut variables = Variables::default();
    let mut variable_of = func.per_value(None);
    for &block in &graph.order[1..] {
        let results = func[block].insts.iter().flat_map(|inst| &inst.results);
        for &it in func[block].parameters.iter().chain(results) {
            variable_of[it] = Some(variables.declare(func.values[it]));
        }
    }
    let mut fast = func.per_block(None);
    for &block in &graph.order[1..] {
        fast[block] = (func[block].heat != Heat::Cold).then(|| func.add_block(func[block].heat));
    }
    let is_kernel = kernels(&func, &loops);
    let checkpoint = Point { block: start, index: 0 };
    let sites = func.sites.clone();
    let mut copier = Copier {
        cursor: Cursor::new(func),
        layouts,
        hints,
        variables,
        variable_of,
        fast,
        is_kernel,
        sites,
        checkpoint,
        resumes: BTreeMap::new(),
    };

    let entrances: Vec<_> = headers.iter().map(|(header, _)| copier.add_entrance(*header)).collect();
    for &block in &graph.order[1..] {
        // From outside a loop, the way in is through its entrance.
        let entrance =
            |target| headers.iter().position(|(header, inside)| *header == target && !inside.contains(&block));
        copier.copy_block(block, &|target| entrance(target).map(|index| entrances[index]));
    }
    for (header, _) in &headers {
        copier.resume_at(Point { block: *header, index: 0 });
    }
    let parameters: Vec<_> = headers.iter().map(|(header, _)| copier.cursor.func[*header].parameters.clone()).collect();
    copier.rewire_original(&graph.order[1..]);
    for (((header, _), entrance), parameters) in headers.iter().zip(entrances).zip(parameters) {
        let used = parameters.iter().filter(|&&parameter| !keepers.contains(parameter));
        copier.guard_reentry(*header, used.chain(&live[*header]).copied(), entrance);
    }

    let Copier { cursor: Cursor { mut func, .. }, variables, fast, .. } = copier;
    let entry = func.entry;
    if let Some(jump) = func[entry].insts.last_mut() {
        jump.map_successors(|it| fast[it].unwrap_or(it));
    }
    variables.finish(&mut func, undefined);
    func
}

/// Whether a function is not small and mostly makes calls, which a fast copy makes no faster.
fn gains_little(func: &Function<Ssa>) -> bool {
    let hot = || func.blocks.iter().filter(|(_, block)| block.heat == Heat::Hot).flat_map(|(_, block)| &block.insts);
    let calls = hot().filter(|inst| matches!(inst.op, Op::Call(_))).count();
    calls >= MANY_CALLS && calls * INSTRUCTIONS_PER_CALL > hot().count()
}

/// The blocks of the innermost loops that call no function of the program. There, leaving the fast copy costs little
/// more than a call to the runtime would, so it is better to have no such calls in it.
fn kernels(func: &Function<Ssa>, loops: &Loops) -> Table<Block, bool> {
    let mut is_kernel = func.per_block(false);
    for nest in loops.innermost() {
        let mut usual =
            nest.blocks.iter().filter(|&&block| func[block].heat == Heat::Hot).flat_map(|&block| &func[block].insts);
        if !usual.any(|inst| matches!(inst.op, Op::Call(_) | Op::CallDirect(_) | Op::Yield(_))) {
            for &block in &nest.blocks {
                is_kernel[block] = true;
            }
        }
    }
    is_kernel
}

/// Only in a fast copy can an object be promoted. Its constructor has been inlined if that was thought worthwhile.
fn builds_instances(func: &Function<Ssa>) -> bool {
    let is_instance = |inst: &Inst<Ssa>| matches!(inst.op, Op::New(New { what: Allocation::Instance(_), .. }));
    let has_inlined = func
        .origins
        .iter()
        .any(|(_, at)| at.caller != Position::OUTERMOST && matches!(Callee::from_code(at.callee), Callee::Function(_)));
    func[func.entry].heat == Heat::Hot && has_inlined && func.insts().any(is_instance)
}

/// Moves the constants into a new entry that both copies share. Gives the old entry, and an `Undef`.
///
/// The parameters are passed on, so that the fast copy can guard them like any other value.
fn share_constants(func: &mut Function<Ssa>) -> (Block, Value) {
    let start = func.entry;
    let is_constant = |inst: &mut Inst<Ssa>| matches!(inst.op, Op::Const(_) | Op::Undefined(_));
    let mut constants = Vec::new();
    for (_, block) in &mut func.blocks {
        constants.extend(block.insts.extract_if(.., is_constant));
    }
    let origin = func[start].insts[0].origin;
    func.entry = func.add_block(func[start].heat);
    let (entry, mut copies) = (func.entry, Vec::new());
    for parameter in std::mem::take(&mut func[start].parameters) {
        let ty = func.values[parameter];
        let value = func.add_parameter(entry, ty);
        copies.push(Inst::new(Narrow { value, shape: ty.proven }, origin).defining(parameter));
    }
    func[start].insts.splice(..0, copies);
    let undefined = func.values.alloc(Typing::exactly(Tag::Undef.into()));
    constants.push(Inst::new(Undefined {}, origin).defining(undefined));
    constants.push(Inst::new(Jump { target: start, arguments: Vec::new() }, origin));
    func[entry].insts = constants;
    (start, undefined)
}

struct Copier<'a> {
    cursor: Cursor<Ssa>,
    layouts: &'a dyn Layouts,
    hints: &'a Hints,
    variables: Variables<Ssa>,
    /// `None` for a value of the entry, which has one definition still.
    variable_of: Table<Value, Option<Variable>>,
    fast: Table<Block, Option<Block>>,
    is_kernel: Table<Block, bool>,
    /// The sites as they were, to fork from.
    sites: Sites,
    checkpoint: Point,
    /// The blocks that the original will be split into, by the block and index that they start at.
    resumes: BTreeMap<(Block, usize), Block>,
}

impl Copier<'_> {
    fn read(&mut self, value: Value) -> Value {
        let here = self.cursor.here();
        self.variable_of[value].map_or(value, |variable| self.variables.read(&mut self.cursor.func, variable, here))
    }

    fn write(&mut self, original: Value, value: Value) {
        if let Some(variable) = self.variable_of[original] {
            self.variables.write(variable, self.cursor.here(), value);
        }
    }

    fn resume_at(&mut self, point: Point) -> Block {
        let func = &mut self.cursor.func;
        *self.resumes.entry((point.block, point.index)).or_insert_with(|| func.add_block(func[point.block].heat))
    }

    /// Where a guard that fails now goes.
    fn bail_out(&mut self) -> Option<Block> {
        Some(self.resume_at(self.checkpoint))
    }

    /// The block through which a fast loop is entered, so that what is invariant in it stays so.
    fn add_entrance(&mut self, header: Block) -> Block {
        let entrance = self.cursor.func.add_block(Heat::Hot);
        self.cursor.block = entrance;
        self.cursor.jump(self.fast[header].unwrap_or(header));
        entrance
    }

    /// Turns a jump's arguments into writes of its target's parameters.
    fn pass_arguments(&mut self, inst: &mut Inst<Ssa>, parameters: impl Fn(&Self, Block) -> Vec<Value>) {
        if let Op::Jump(Jump { target, arguments }) = &mut inst.op {
            for (parameter, it) in parameters(self, *target).into_iter().zip(arguments.drain(..)) {
                self.write(parameter, it);
            }
        }
    }

    fn copy_block(&mut self, block: Block, entrance: &dyn Fn(Block) -> Option<Block>) {
        let Some(fast) = self.fast[block] else { return };
        (self.cursor.block, self.checkpoint) = (fast, Point { block, index: 0 });
        for index in 0..self.cursor.func[block].insts.len() {
            let Function { blocks, sites, .. } = &mut self.cursor.func;
            let mut inst = blocks[block].insts[index].deep_clone(&mut Forker { from: &self.sites, into: sites });
            self.cursor.origin = inst.origin;
            inst.map_operands(|value| self.read(value));
            self.pass_arguments(&mut inst, |this, target| this.cursor.func[target].parameters.clone());
            inst.map_successors(|target| entrance(target).or(self.fast[target]).unwrap_or(target));

            let (originals, start) = (inst.results.clone(), self.cursor.here().index);
            let results = self.speculate(inst);
            for (&original, &result) in originals.iter().zip(&results) {
                self.write(original, result);
            }
            let func = &self.cursor.func;
            if func[fast].insts[start..].iter().any(|inst| inst.effect(&func.values) >= Effect::Writes) {
                self.checkpoint.index = index + 1;
            }
            for (original, result) in originals.into_iter().zip(results) {
                let guarded = self.guard_likely(result);
                self.write(original, guarded);
            }
        }
    }

    /// Splits the original at the checkpoints in use, and has it read and write the variables too.
    fn rewire_original(&mut self, blocks: &[Block]) {
        let mut parameters = self.cursor.func.per_block(Vec::new());
        for &block in blocks {
            parameters[block] = std::mem::take(&mut self.cursor.func[block].parameters);
        }
        for &block in blocks {
            let heat = self.cursor.func[block].heat.min(Heat::Warm);
            self.cursor.func[block].heat = heat;
            self.cursor.block = block;
            for (index, mut inst) in std::mem::take(&mut self.cursor.func[block].insts).into_iter().enumerate() {
                self.cursor.origin = inst.origin;
                if let Some(&resume) = self.resumes.get(&(block, index)) {
                    self.cursor.func[resume].heat = heat;
                    self.cursor.continue_in(resume);
                }
                inst.map_operands(|value| self.read(value));
                self.pass_arguments(&mut inst, |_, target| parameters[target].clone());
                let results = inst.results.clone();
                self.cursor.append(inst);
                for result in results {
                    self.write(result, result);
                }
            }
        }
    }

    /// Makes the original's loop header, whose code has been split off, try to get back into the fast copy.
    fn guard_reentry(&mut self, header: Block, live: impl Iterator<Item = Value>, entrance: Block) {
        self.cursor.func[header].insts.clear();
        (self.cursor.block, self.checkpoint) = (header, Point { block: header, index: 0 });
        let live: Vec<_> = live.filter(|&value| self.variable_of[value].is_some()).collect();
        let guard = |value| {
            let current = self.read(value);
            let plain = self.guard_plain(current);
            (value, self.guard_likely(plain))
        };
        let guarded: Vec<_> = live.into_iter().map(guard).collect();
        let exit = self.bail_out();
        self.cursor.emit_all(Reentry {}, [], exit);
        for (value, guarded) in guarded {
            self.write(value, guarded);
        }
        self.cursor.jump(entrance);
    }
}
