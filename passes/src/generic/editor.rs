//! What passes edit functions with: a cursor that appends instructions, and a substitution of values.

use std::ops::{Deref, DerefMut};

use sengi_dialects::function::{Entity, Heat, Origin, Results, Table};
use sengi_dialects::graph::{Graph, Point};
use sengi_dialects::ssa::{Branch, Jump};
use sengi_dialects::{Block, Branching, Dialect, Function, Inst, Value};

/// Values that are to be replaced by others, which may be replaced in turn.
#[derive(Default)]
pub struct Substitution(Vec<Option<Value>>);

impl Substitution {
    pub fn replace(&mut self, value: Value, with: Value) {
        if self.0.len() <= value.index() {
            self.0.resize(value.index() + 1, None);
        }
        self.0[value.index()] = Some(with);
    }

    pub fn resolve(&mut self, value: Value) -> Value {
        let next = |value: Value| self.0.get(value.index()).copied().flatten();
        let last = std::iter::successors(Some(value), |&value| next(value)).last().unwrap_or(value);
        let mut on_the_way = value;
        while on_the_way != last {
            on_the_way = self.0[on_the_way.index()].replace(last).unwrap_or(last);
        }
        last
    }

    /// Replaces a block parameter if only one value besides itself ever arrives in it.
    pub fn replace_if_agreed(&mut self, parameter: Value, incoming: impl Iterator<Item = Value>) -> bool {
        let mut others = incoming.map(|value| self.resolve(value)).filter(|&value| value != parameter);
        let agreed = others.next().filter(|&first| others.all(|other| other == first));
        agreed.map(|value| self.replace(parameter, value)).is_some()
    }

    pub fn apply<D: Dialect>(&mut self, func: &mut Function<D>) {
        if !self.0.is_empty() {
            for inst in func.insts_mut() {
                inst.map_operands(|value| self.resolve(value));
            }
        }
    }
}

/// Appends instructions to one block of a function at a time.
pub struct Cursor<D: Dialect> {
    pub func: Function<D>,
    pub block: Block,
    /// What new instructions get.
    pub origin: Origin,
}

impl<D: Dialect> Cursor<D> {
    pub fn new(func: Function<D>) -> Self {
        Cursor { block: func.entry, func, origin: Origin::new(0) }
    }

    pub fn here(&self) -> Point {
        Point { block: self.block, index: self.func[self.block].insts.len() }
    }

    pub fn heat(&self) -> Heat {
        self.func[self.block].heat
    }

    /// A new block that runs about as often as this one.
    pub fn sibling(&mut self) -> Block {
        self.func.add_block(self.heat())
    }

    pub fn append(&mut self, inst: Inst<D>) {
        self.func.blocks[self.block].insts.push(inst);
    }

    pub fn push(&mut self, op: impl Into<D::Op>) {
        self.append(Inst::new(op, self.origin));
    }

    pub fn emit(&mut self, op: impl Into<D::Op>, ty: D::Type) -> Value {
        self.emit_exiting(op, ty, None)
    }

    pub fn emit_exiting(&mut self, op: impl Into<D::Op>, ty: D::Type, exit: Option<Block>) -> Value {
        let result = self.func.values.alloc(ty);
        self.append(Inst::new(op, self.origin).defining(result).exiting(exit));
        result
    }

    pub fn emit_all(
        &mut self,
        op: impl Into<D::Op>,
        types: impl IntoIterator<Item = D::Type>,
        exit: Option<Block>,
    ) -> Results {
        let mut results = Results::new();
        for ty in types {
            results.push(self.func.values.alloc(ty));
        }
        self.append(Inst { op: op.into(), results: Results::from_slice(&results), exit, origin: self.origin });
        results
    }
}

impl<D: Branching> Cursor<D> {
    pub fn jump(&mut self, target: Block) {
        self.push(Jump { target, arguments: Vec::new() });
    }

    pub fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.push(Branch { condition, yes, no });
    }

    /// Ends the block with a jump to another, and goes on there.
    pub fn continue_in(&mut self, block: Block) {
        self.jump(block);
        self.block = block;
    }
}

/// A cursor that rebuilds a function in place, and knows the definitions that it has passed.
pub struct Editor<D: Dialect> {
    cursor: Cursor<D>,
    definitions: Table<Value, Option<Point>>,
    substitution: Substitution,
}

impl<D: Dialect> Editor<D> {
    /// Hands each reachable instruction to `edit`, definitions before uses. It must append or discard it.
    pub fn rewrite(func: Function<D>, mut edit: impl FnMut(&mut Editor<D>, Inst<D>)) -> Function<D> {
        let order = Graph::of(&func).order;
        let mut editor = Editor {
            definitions: func.per_value(None),
            cursor: Cursor::new(func),
            substitution: Substitution::default(),
        };
        for block in order {
            editor.block = block;
            let room = Vec::with_capacity(editor.func[block].insts.len());
            for mut inst in std::mem::replace(&mut editor.func[block].insts, room) {
                inst.map_operands(|value| editor.substitution.resolve(value));
                editor.origin = inst.origin;
                let start = editor.here();
                edit(&mut editor, inst);
                editor.note_definitions(start);
            }
        }
        editor.cursor.func
    }

    fn note_definitions(&mut self, start: Point) {
        let func = &self.cursor.func;
        self.definitions.grow(None, func.values.len());
        for (index, inst) in func[start.block].insts.iter().enumerate().skip(start.index) {
            for &result in &inst.results {
                self.definitions[result] = Some(Point { index, ..start });
            }
        }
    }

    /// The operation that defines a value, unless it is a parameter.
    pub fn definition(&self, value: Value) -> Option<&D::Op> {
        self.definitions.get(value)?.map(|point| &self.func[point.block].insts[point.index].op)
    }

    /// Has the users of a value that are still to come take another.
    pub fn substitute(&mut self, value: Value, with: Value) {
        self.substitution.replace(value, with);
    }

    /// Deletes an instruction, and has its users take these values for its results.
    pub fn replace(&mut self, inst: Inst<D>, values: &[Value]) {
        for (&result, &value) in inst.results.iter().zip(values) {
            self.substitution.replace(result, value);
        }
        self.func.discard(inst);
    }
}

impl<D: Dialect> Deref for Editor<D> {
    type Target = Cursor<D>;

    fn deref(&self) -> &Cursor<D> {
        &self.cursor
    }
}

impl<D: Dialect> DerefMut for Editor<D> {
    fn deref_mut(&mut self) -> &mut Cursor<D> {
        &mut self.cursor
    }
}

/// Moves a block's instructions from `at` on into a new block, and jumps there.
pub fn split_block<D: Branching>(func: &mut Function<D>, at: Point) -> Block {
    let rest = func.add_block(func[at.block].heat);
    func[rest].insts = func[at.block].insts.split_off(at.index);
    let origin = func[rest].insts[0].origin;
    func[at.block].insts.push(Inst::new(Jump { target: rest, arguments: Vec::new() }, origin));
    rest
}

/// A boundary pass between two dialects with the same values, where most instructions only change their type.
pub struct Boundary<D: Dialect> {
    pub cursor: Cursor<D>,
    /// Of the instruction that is being lowered.
    pub results: Results,
    pub exit: Option<Block>,
}

impl<D: Dialect> Boundary<D> {
    pub fn new(func: Function<D>) -> Self {
        Boundary { cursor: Cursor::new(func), results: Results::new(), exit: None }
    }

    /// Starts on an instruction, and gives its operation to lower.
    pub fn begin<From: Dialect>(&mut self, inst: Inst<From>) -> From::Op {
        (self.results, self.exit, self.cursor.origin) = (inst.results, inst.exit, inst.origin);
        inst.op
    }

    /// Appends the operation that takes its place.
    pub fn finish(&mut self, op: impl Into<D::Op>) {
        let (results, exit, origin) = (std::mem::take(&mut self.results), self.exit, self.cursor.origin);
        self.cursor.append(Inst { op: op.into(), results, exit, origin });
    }
}
