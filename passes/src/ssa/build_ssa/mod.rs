//! Turns a `mir` tree into blocks. Evaluation order, throw exits and the ends of lifetimes all become explicit here.
//!
//! ```text
//! $a = f();   =>   v2 = call f else b9
//!                  end_lifetime v1          ; what $a held
//!                  check_pending else b9
//! ```
//!
//! Private locals become SSA variables, which may hold `Undef` or a reference as PHP's do. Where a cheap test
//! separates a common case from a rare one, as for a declared type, both are spelled out, and types fold the rest.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use sengi_abi::declaration::{ClassId, FunctionDeclaration, FunctionId, Role};
use sengi_abi::entry::{Entry, Outcome};
use sengi_abi::import::Import;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::operator::Comparison;
use sengi_abi::program::{Callee, Position};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::{Convention, Entity, Heat, Origin, Results};
use sengi_dialects::mir::{self, Local, Tally};
use sengi_dialects::php::{Allocation, Class, Typing};
use sengi_dialects::site::{Site, SiteKind};
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;
use sengi_dialects::{Block, Effect, Function, Operation, Ssa, Value};

pub use self::callees::{Callees, FinalBody, take_apart};
use self::mirrors::Mirroring;
use self::statements::Construct;
use super::stage::{Built, Staged};
use crate::analysis::world::World;
use crate::generic::editor::Cursor;
use crate::generic::variables::{Variable, Variables};

mod arguments;
mod bets;
mod builtins;
mod callees;
mod calls;
mod cases;
mod classes;
mod concatenation;
mod construction;
mod expressions;
mod frame;
mod generators;
mod lending;
mod lines;
mod locals;
mod methods;
mod mirrors;
mod named_arguments;
mod names;
mod places;
mod statements;

/// What a function is built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Speed: common cases are spelled out, for later passes to make the most of.
    Fast,
    /// A debugger: each variable is mirrored in the frame, whether or not anyone will look.
    Mirrored,
    /// Running a few times: outside loops, whatever can be left to the runtime is.
    Cold,
}

pub fn build_ssa(FinalBody(mut body): FinalBody<'_>, callees: &Callees, world: &World, form: Form) -> Staged<Built> {
    let declaration = world.declarations.function(body.function);
    let is_cold = body.is_cold();
    let runs_seldom = is_cold || form == Form::Cold || matches!(declaration.role, Role::Script | Role::Initializer);
    let mut func = Function::new(body.symbol.to_string().into(), if runs_seldom { Heat::Tepid } else { Heat::Hot });
    func.is_cold = is_cold;
    func.sites = std::mem::take(&mut body.sites);
    func.convention = if body.specialized.is_some() { Convention::Direct } else { Convention::Generic };
    let is_prelude = world.declarations.unit(declaration.unit).is_prelude;
    let mut cursor = Cursor::new(func);
    let undefined = cursor.emit(Undefined {}, proven(Kinds::UNDEF));
    let null_pointer = cursor.emit(Const { value: Literal::Int(0) }, Typing::WORD);
    let mut builder = Builder {
        handler: cursor.func.add_block(Heat::Cold),
        epilogue: None,
        return_lines: Vec::new(),
        cursor,
        world,
        callees,
        id: body.function,
        declaration,
        variables: Variables::default(),
        locals: Vec::new(),
        origins: FxHashMap::default(),
        undefined,
        null_pointer,
        context: Context {
            function: null_pointer,
            receiver: null_pointer,
            scope: Class::None,
            table: None,
            lending_scope: None,
            frame: None,
            arguments: None,
        },
        representation: Shape::of(Kinds::VARIABLE),
        constructs: Vec::new(),
        labels: FxHashMap::default(),
        null_exit: None,
        is_within_builtin: false,
        prefers_calls: is_cold || form == Form::Cold,
        framed: 0,
        mirroring: if form == Form::Mirrored && !is_prelude { Mirroring::On } else { Mirroring::Off },
        mirrors: Vec::new(),
    };
    builder.at(declaration.lines.0);
    builder.function(body);
    let mut func = builder.cursor.func;
    builder.variables.finish(&mut func, undefined);
    Staged::new(func)
}

/// What the code runs in. Each part is a machine word, but for an instance method's receiver.
struct Context {
    function: Value,
    receiver: Value,
    scope: Class,
    /// The scope that holds the named variables.
    table: Option<Value>,
    /// The scope that they are [lent](lending) to instead, which is `Undef` until it is needed.
    lending_scope: Option<Variable>,
    /// A generator's frame.
    frame: Option<Value>,
    /// The surplus arguments, and how many arguments there are in all.
    arguments: Option<(Variable, Value)>,
}

struct Builder<'a> {
    cursor: Cursor<Ssa>,
    world: &'a World,
    callees: &'a Callees,
    id: FunctionId,
    declaration: &'a FunctionDeclaration,
    variables: Variables<Ssa>,
    locals: Vec<locals::LocalState>,
    origins: FxHashMap<u32, Origin>,
    undefined: Value,
    null_pointer: Value,
    context: Context,
    /// How the function's result is returned.
    representation: Shape,
    /// Where a throw goes from here.
    handler: Block,
    /// The block that every `return` ends in, and its result.
    epilogue: Option<(Block, Variable)>,
    return_lines: Vec<u32>,
    /// What a jump out of here has to leave, innermost last.
    constructs: Vec<Construct>,
    labels: FxHashMap<Bytes, Block>,
    /// Where a `?->` that meets null goes.
    null_exit: Option<Block>,
    is_within_builtin: bool,
    /// Whether no later pass will make anything of the cases that are spelled out in tepid code.
    prefers_calls: bool,
    /// How many variables lie in the frame.
    framed: u32,
    mirroring: Mirroring,
    /// By slot, with their names.
    mirrors: Vec<(Bytes, mirrors::Original)>,
}

impl Deref for Builder<'_> {
    type Target = Cursor<Ssa>;

    fn deref(&self) -> &Cursor<Ssa> {
        &self.cursor
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Cursor<Ssa> {
        &mut self.cursor
    }
}

/// Nothing is predicted beyond the proof.
fn proven(kinds: Kinds) -> Typing {
    Typing::exactly(Shape::of(kinds))
}

impl Builder<'_> {
    fn result_of(&self, function: FunctionId) -> Shape {
        // Cold code depends on no other body, so it stays the same when one changes.
        let narrowed = if self.func.is_cold { None } else { self.callees.narrowed_result(function) };
        narrowed.unwrap_or_else(|| self.world.classes.result_of(function))
    }

    /// Builds what a built-in does, at the position of a call of it.
    fn within(&mut self, builtin: Callee, build: impl FnOnce(&mut Self) -> Value) -> Value {
        let caller = self.origin;
        let position = Position { callee: builtin.code(), caller: caller.index() as u32, ..self.func.origins[caller] };
        self.origin = self.func.origins.alloc(position);
        self.is_within_builtin = true;
        let result = build(self);
        (self.cursor.origin, self.is_within_builtin) = (caller, false);
        result
    }

    fn at(&mut self, line: u32) {
        if self.is_within_builtin {
            return;
        }
        let position = Position { callee: Callee::Function(self.id).code(), line, caller: Position::OUTERMOST };
        self.cursor.origin = *self.origins.entry(line).or_insert_with(|| self.cursor.func.origins.alloc(position));
    }

    fn static_scope(&self) -> Option<ClassId> {
        self.context.scope.id()
    }

    /// Emits an operation, with a throw exit if it may need one.
    fn op_all(&mut self, op: impl Into<Op>, types: impl IntoIterator<Item = Typing>) -> Results {
        let op = op.into();
        let exit = (op.form().effect(&self.func.values) == Effect::Runs).then_some(self.handler);
        self.emit_all(op, types, exit)
    }

    fn op(&mut self, op: impl Into<Op>, ty: Typing) -> Value {
        self.op_all(op, [ty])[0]
    }

    fn runtime_all(&mut self, entry: Entry, operands: &[Value]) -> Results {
        let types = match entry.outcome() {
            Outcome::Nothing => vec![],
            Outcome::Target => vec![Typing::WORD; 2],
            outcome => vec![outcome.kinds().map_or(Typing::WORD, proven)],
        };
        self.op_all(Runtime { entry, operands: operands.to_vec() }, types)
    }

    /// Calls the runtime. An entry with no result gives `Undef`.
    fn runtime(&mut self, entry: Entry, operands: &[Value]) -> Value {
        self.runtime_all(entry, operands).first().copied().unwrap_or(self.undefined)
    }

    /// Whether code here should be short rather than fast.
    fn is_frugal(&self) -> bool {
        self.heat() == Heat::Cold || (self.heat() == Heat::Tepid && self.prefers_calls)
    }

    /// Lets a probe see a value.
    fn observe(&mut self, tally: Tally, value: Value) {
        if let Tally::Probe(key) = tally {
            let key = self.constant(Literal::Int(key as i64));
            self.runtime(Entry::Observe, &[value, key]);
        }
    }

    /// A site for what only now turns out to allocate.
    fn site(&mut self, kind: SiteKind) -> Site {
        let line = self.func.origins[self.origin].line;
        self.func.sites.mint(kind, line)
    }

    fn new_reference(&mut self, value: Value) -> Value {
        let site = self.site(SiteKind::Reference);
        self.emit(New { site, what: Allocation::Reference, operands: vec![value] }, proven(Kinds::REF))
    }

    fn check_pending(&mut self) {
        let exit = Some(self.handler);
        self.emit_all(CheckPending {}, [], exit);
    }

    fn constant(&mut self, value: Literal) -> Value {
        let ty = Typing::exactly(value.tag().into());
        self.emit(Const { value }, ty)
    }

    fn int(&mut self, int: impl TryInto<i64>) -> Value {
        self.constant(Literal::Int(int.try_into().unwrap_or(-1)))
    }

    fn linked(&mut self, import: Import) -> Value {
        self.emit(Linked { import }, Typing::WORD)
    }

    /// The id of the function that is being built, as the runtime knows it.
    fn own_id(&mut self) -> Value {
        self.linked(Import::Function(self.id))
    }

    fn text(&mut self, text: impl Into<Bytes>) -> Value {
        self.constant(Literal::string(text))
    }

    fn kinds(&self, value: Value) -> Kinds {
        self.func.values[value].proven.kinds
    }

    /// Notes what inference predicts for a value that was just made.
    fn expect(&mut self, value: Value, shape: Shape) -> Value {
        self.func.values[value].expected = shape;
        value
    }

    fn is(&mut self, value: Value, kinds: Kinds) -> Value {
        self.emit(Is { value, shape: Shape::of(kinds) }, proven(Kinds::BOOL))
    }

    fn not(&mut self, value: Value) -> Value {
        self.emit(Not { value }, proven(Kinds::BOOL))
    }

    fn narrow(&mut self, value: Value, shape: Shape) -> Value {
        let Typing { proven, expected } = self.func.values[value];
        self.emit(Narrow { value, shape }, Typing { proven: proven.meet(shape), expected })
    }

    fn compare(&mut self, op: Comparison, left: Value, right: Value) -> Value {
        self.op(Compare { op, left, right }, proven(sengi_dialects::php::rules::comparison(op)))
    }

    fn cast(&mut self, to: Tag, value: Value) -> Value {
        if self.kinds(value) == Kinds::of(to) { value } else { self.op(Cast { to, value }, proven(Kinds::of(to))) }
    }

    fn load_word(&mut self, base: Value, offset: usize) -> Value {
        self.emit(LoadWord { base, offset: offset as u32 }, Typing::WORD)
    }

    fn get(&mut self, variable: Variable) -> Value {
        let here = self.here();
        self.variables.read(&mut self.cursor.func, variable, here)
    }

    fn set(&mut self, variable: Variable, value: Value) {
        self.variables.write(variable, self.cursor.here(), value);
        self.mirror_write(variable, value);
    }

    /// Goes on in a block that nothing leads to, after code that does not come back.
    fn abandon(&mut self) {
        self.block = self.sibling();
    }

    /// Ends a path on which something is now pending, and gives a value for what follows to ignore.
    fn unwind(&mut self) -> Value {
        let (handler, block) = (self.handler, self.block);
        // The call that has thrown need not be asked whether it has.
        if let Some(last) = self.func[block].insts.last_mut().filter(|last| last.results.is_empty())
            && last.get::<Runtime>().is_some()
        {
            last.exit.take_if(|exit| *exit == handler);
        }
        self.jump(handler);
        self.abandon();
        self.constant(Literal::Null)
    }

    fn fail(&mut self, message: impl Into<Bytes>) -> Value {
        let message = self.text(message);
        self.runtime(Entry::ThrowError, &[message]);
        self.unwind()
    }

    /// Runs `then` only if a condition is `wanted`, in code that is at most so hot.
    fn when(&mut self, condition: Value, wanted: bool, heat: Heat, then: impl FnOnce(&mut Self)) {
        let heat = heat.min(self.heat());
        let (inside, after) = (self.func.add_block(heat), self.sibling());
        if wanted {
            self.branch(condition, inside, after)
        } else {
            self.branch(condition, after, inside)
        }
        self.block = inside;
        then(self);
        self.continue_in(after);
    }

    /// A value that is computed one way or the other. The second way is at most so hot.
    fn choose(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Self) -> Value,
        heat: Heat,
        no: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let heat = heat.min(self.heat());
        let mut join = Join::new(self);
        let (first, second) = (self.sibling(), self.func.add_block(heat));
        self.branch(condition, first, second);
        self.block = first;
        let value = yes(self);
        join.arrive(self, value);
        self.block = second;
        let value = no(self);
        join.arrive(self, value);
        join.finish(self)
    }
}

/// A block where several ways of computing a value meet.
struct Join {
    block: Block,
    ty: Typing,
}

impl Join {
    fn new(builder: &mut Builder<'_>) -> Join {
        Join { block: builder.sibling(), ty: Typing::exactly(Shape::NEVER) }
    }

    fn arrive(&mut self, builder: &mut Builder<'_>, value: Value) {
        let Typing { proven, expected } = builder.func.values[value];
        self.ty = Typing { proven: self.ty.proven.join(proven), expected: self.ty.expected.join(expected) };
        builder.push(Jump { target: self.block, arguments: vec![value] });
    }

    fn finish(self, builder: &mut Builder<'_>) -> Value {
        builder.block = self.block;
        builder.func.add_parameter(self.block, self.ty)
    }
}

/// An operand that is evaluated in two steps. PHP reads a plain variable only when the operator runs, so what
/// happens to it in between shows.
#[derive(Clone, Copy)]
enum Operand {
    Ready(Value),
    Local(Local),
}

impl Builder<'_> {
    fn operand(&mut self, node: mir::Child<'_>) -> Operand {
        if let mir::Kind::Local(local) = node.kind { Operand::Local(local) } else { Operand::Ready(self.value(node)) }
    }

    fn force(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Ready(value) => value,
            Operand::Local(local) => self.read_local(local, places::Reading::Loud),
        }
    }
}
