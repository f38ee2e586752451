//! Turns a generator into a state machine.
//!
//! ```text
//! yield v1, resuming at b1        save v2
//! b1: echo v2                =>   return
//!                                 b1: v3 = restore
//!                                     echo v3
//! ```
//!
//! A `Yield` saves the live values in the heap frame and returns. The entry tells a resumption from a call by the
//! argument count, and goes to the block that takes them back. The values that own a count are saved first, and only
//! those are counted in the frame, so the runtime can trace them.

use std::collections::BTreeSet;
use std::mem::offset_of;

use sengi_abi::layout::{GeneratorFrame, RESUME, RawValue};
use sengi_abi::literal::Literal;
use sengi_abi::operator::Comparison;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::{Entity, Origin, Results, Table};
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::php::{Provenance, Typing};
use sengi_dialects::resumable::*;
use sengi_dialects::types::Shape;
use sengi_dialects::{Block, Function, Has, Inst, MemOps, Operation, Resumable, Value, memops};

use crate::analysis::liveness::live_in_through;
use crate::generic::editor::{Boundary, split_block};
use crate::generic::variables::{Variable, Variables};

pub fn lower_generators(mut func: Function<MemOps>) -> Function<Resumable> {
    let is_generator = func.insts().any(|inst| inst.get::<memops::Yield>().is_some());
    let prologue = if is_generator { take_prologue(&mut func) } else { Vec::new() };
    let suspensions = if is_generator { find_suspensions(&mut func, &prologue) } else { Vec::new() };
    let mut variables = Variables::default();
    let mut variable_of = func.per_value(None);
    for &value in suspensions.iter().flat_map(|it| &it.saved) {
        variable_of[value].get_or_insert_with(|| variables.declare(func.values[value]));
    }

    let (blocks, values) = (func.block_ids(), std::mem::take(&mut func.values));
    let (func, mut bodies) = func.reopen(values);
    let mut lowerer =
        Lowerer { boundary: Boundary::new(func), suspensions, resumptions: Vec::new(), variables, variable_of };
    for block in blocks {
        lowerer.boundary.cursor.block = block;
        for it in lowerer.boundary.cursor.func[block].parameters.clone() {
            lowerer.define(it, it);
        }
        for mut inst in std::mem::take(&mut bodies[block]) {
            inst.map_operands(|value| lowerer.current(value));
            let results = Results::from_slice(&inst.results);
            let op = lowerer.boundary.begin(inst);
            lowerer.lower(op);
            for result in results {
                lowerer.define(result, result);
            }
        }
    }
    if is_generator { lowerer.dispatch(prologue) } else { lowerer.boundary.cursor.func }
}

struct Suspension {
    /// The block that the yield ends.
    block: Block,
    saved: Vec<Value>,
    owners: usize,
}

/// Takes out what every entry does anew, which then needs no saving: the constants, and saving the context.
fn take_prologue(func: &mut Function<MemOps>) -> Vec<Inst<MemOps>> {
    let is_constant = |inst: &mut Inst<MemOps>| {
        matches!(inst.op, memops::Op::Const(_) | memops::Op::Undefined(_) | memops::Op::SaveContext(_))
    };
    let mut prologue: Vec<_> =
        func.blocks.iter_mut().flat_map(|(_, block)| block.insts.extract_if(.., is_constant)).collect();
    for save in prologue.iter_mut().filter_map(|inst| Has::<SaveContext>::get_mut(&mut inst.op)) {
        *save = SaveContext { function: func[func.entry].parameters[0], receiver: func[func.entry].parameters[1] };
    }
    prologue
}

/// Splits the blocks after each yield, and notes what is live there.
fn find_suspensions(func: &mut Function<MemOps>, prologue: &[Inst<MemOps>]) -> Vec<Suspension> {
    let mut edges = Vec::new();
    for mut block in func.block_ids() {
        while let Some(index) = func[block].insts.iter().position(|inst| inst.get::<memops::Yield>().is_some()) {
            let rest = split_block(func, Point { block, index: index + 1 });
            edges.push((block, [Some(rest), func[block].insts[index].exit]));
            block = rest;
        }
    }
    let mut provenance = func.per_value(Provenance::Owned);
    for inst in func.insts() {
        for &result in &inst.results {
            provenance[result] = inst.op.form().provenance();
        }
    }
    // The entry's parameters arrive anew, but for the arguments, which are long gone.
    let mut is_renewed = func.per_value(false);
    let renewed = prologue.iter().flat_map(|inst| &inst.results).chain(&func[func.entry].parameters[..2]);
    for &value in renewed {
        is_renewed[value] = true;
    }
    let live = live_in_through(func, &Graph::of(func), |value| (!is_renewed[value]).then_some(value));
    let suspension = |(block, targets): (Block, [Option<Block>; 2])| {
        let saved: BTreeSet<_> = targets.into_iter().flatten().flat_map(|target| &live[target]).copied().collect();
        // A count goes with one name of its value, which need not be the first that the value had.
        let mut counted = BTreeSet::new();
        let (owners, others): (Vec<_>, Vec<_>) =
            saved.into_iter().partition(|&value| holder(value, &provenance).is_some_and(|it| counted.insert(it)));
        Suspension { block, owners: owners.len(), saved: [owners, others].concat() }
    };
    edges.into_iter().map(suspension).collect()
}

/// The value under whose name the function holds a count of one that is live across a yield.
fn holder(value: Value, provenance: &Table<Value, Provenance>) -> Option<Value> {
    match provenance[value] {
        Provenance::Same(original) => holder(original, provenance),
        Provenance::Static => None,
        // A yield writes, so a view has been retained.
        Provenance::Owned | Provenance::Inside(_) => Some(value),
    }
}

struct Lowerer {
    boundary: Boundary<Resumable>,
    suspensions: Vec<Suspension>,
    /// By state.
    resumptions: Vec<Block>,
    variables: Variables<Resumable>,
    variable_of: Table<Value, Option<Variable>>,
}

fn saved_offset(index: usize) -> u32 {
    (size_of::<GeneratorFrame>() + index * size_of::<RawValue>()) as u32
}

impl Lowerer {
    fn define(&mut self, original: Value, value: Value) {
        let here = self.boundary.cursor.here();
        if let Some(variable) = self.variable_of[original] {
            self.variables.write(variable, here, value);
        }
    }

    fn current(&mut self, value: Value) -> Value {
        let cursor = &mut self.boundary.cursor;
        let here = cursor.here();
        self.variable_of[value].map_or(value, |variable| self.variables.read(&mut cursor.func, variable, here))
    }

    fn int(&mut self, int: usize) -> Value {
        self.boundary.cursor.emit(Const { value: Literal::Int(int as i64) }, Typing::WORD)
    }

    fn store_word(&mut self, base: Value, offset: usize, word: usize) {
        let value = self.int(word);
        self.boundary.cursor.push(StoreWord { base, offset: offset as u32, value });
    }

    fn branch_if_equal(&mut self, left: Value, word: usize, target: Block) {
        let (right, cursor) = (self.int(word), &mut self.boundary.cursor);
        let is_equal =
            cursor.emit(Compare { op: Comparison::Identical, left, right }, Typing::exactly(Tag::Bool.into()));
        let next = cursor.sibling();
        cursor.branch(is_equal, target, next);
        cursor.block = next;
    }

    /// Puts a new entry in front, which chooses between starting and resuming.
    fn dispatch(mut self, prologue: Vec<Inst<MemOps>>) -> Function<Resumable> {
        let cursor = &mut self.boundary.cursor;
        let start = cursor.func.entry;
        let parameters = std::mem::take(&mut cursor.func[start].parameters);
        let (frame, count) = (parameters[2], parameters[3]);
        let (entry, resume) =
            (cursor.func.add_block(cursor.func[start].heat), cursor.func.add_block(cursor.func[start].heat));
        (cursor.func.entry, cursor.block, cursor.origin) = (entry, entry, Origin::new(0));
        cursor.func[entry].parameters = parameters;
        for inst in prologue {
            // With its own line, a constant would put that line's breakpoint at every entry.
            let op = self.boundary.begin(Inst { origin: Origin::new(0), ..inst });
            self.lower(op);
        }
        let cursor = &mut self.boundary.cursor;
        let undefined = cursor.emit(Undefined {}, Typing::exactly(Tag::Undef.into()));
        self.branch_if_equal(count, RESUME, resume);
        self.boundary.cursor.jump(start);

        self.boundary.cursor.block = resume;
        let state = self
            .boundary
            .cursor
            .emit(LoadWord { base: frame, offset: offset_of!(GeneratorFrame, state) as u32 }, Typing::WORD);
        for (number, block) in std::mem::take(&mut self.resumptions).into_iter().enumerate().rev() {
            self.branch_if_equal(state, number, block);
        }
        self.boundary.cursor.push(Unreachable {});
        let mut func = self.boundary.cursor.func;
        self.variables.finish(&mut func, undefined);
        func
    }
}

impl Lower for Lowerer {
    fn carry(&mut self, op: Op) {
        self.boundary.finish(op);
    }

    fn lower_frame_size(&mut self, _: memops::FrameSize) {
        let size = self.suspensions.iter().map(|it| it.saved.len()).max().unwrap_or(0);
        self.boundary.finish(Const { value: Literal::Int(size as i64) });
    }

    fn lower_yield(&mut self, memops::Yield { frame, result }: memops::Yield) {
        let here = self.boundary.cursor.block;
        let Some(Suspension { saved, owners, .. }) = self.suspensions.iter().find(|it| it.block == here) else {
            return;
        };
        let (saved, owners) = (saved.clone(), *owners);
        for (index, &original) in saved.iter().enumerate() {
            let value = self.current(original);
            self.boundary.cursor.push(Exchange { base: frame, offset: saved_offset(index), value, old: Shape::NEVER });
        }
        self.store_word(frame, offset_of!(GeneratorFrame, state), self.resumptions.len());
        let line = self.boundary.cursor.func.origins[self.boundary.cursor.origin].line;
        self.store_word(frame, offset_of!(GeneratorFrame, line), line as usize);
        self.store_word(frame, offset_of!(GeneratorFrame, saved), owners);
        let cursor = &mut self.boundary.cursor;
        let result = result.unwrap_or_else(|| cursor.emit(Undefined {}, Typing::exactly(Tag::Undef.into())));
        cursor.push(Return { value: Some(result), representation: Shape::of(Kinds::VARIABLE) });

        cursor.block = cursor.sibling();
        self.resumptions.push(cursor.block);
        let frame = cursor.func[cursor.func.entry].parameters[2];
        for (index, original) in saved.into_iter().enumerate() {
            let cursor = &mut self.boundary.cursor;
            let value = cursor.emit(Take { base: frame, offset: saved_offset(index) }, cursor.func.values[original]);
            self.define(original, value);
        }
        self.store_word(frame, offset_of!(GeneratorFrame, saved), 0);
        self.boundary.finish(CheckPending {});
    }
}
