//! The kinds of node. Statements and expressions are one family; a statement's value is null.

use sengi_abi::declaration::{BuiltinId, ClassId, FunctionId};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::operator::{Action, BinaryOp, Comparison, IncludeKind};
use sengi_abi::tag::Tag;
use sengi_macros::Walk;

use super::{BodyId, Child, Local};
use crate::site::Site;
use crate::walk::leaves;

#[derive(Debug, Hash, Walk, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Kind<'m> {
    // Constants.
    Literal(Literal),
    Constant(GlobalName),
    ClassConstant {
        class: ClassRef<'m>,
        name: Child<'m>,
    },
    /// `::class`, where it is not known at compile time.
    ClassName(ClassRef<'m>),

    // Places. They are read, unless a store or a by-reference use has them as its target.
    Local(Local),
    This,
    /// `$$name`, `$GLOBALS[name]` or a superglobal.
    Variable {
        table: VariableTable,
        name: Child<'m>,
    },
    /// Without a key, it appends.
    Element {
        container: Child<'m>,
        key: Option<Child<'m>>,
    },
    /// `backing` says that this is the stored value, as the property's own hooks see it.
    Property {
        object: Child<'m>,
        name: Child<'m>,
        backing: bool,
    },
    StaticProperty {
        class: ClassRef<'m>,
        name: Child<'m>,
    },

    // Reads that are not places.
    /// Reads a temporary for the last time.
    Take(Local),
    Globals,
    /// An element as destructuring reads it.
    ListElement {
        container: Child<'m>,
        key: Child<'m>,
    },
    /// Reads a place without complaining that it is missing.
    Quietly(Child<'m>),
    Isset(Child<'m>),
    /// A reference to a place, or to what a call returned.
    Reference(Child<'m>),

    /// Every write: assignment, `op=`, `++`, `=&` and `unset`.
    Store {
        place: Child<'m>,
        action: Action,
        value: Option<Child<'m>>,
    },
    CoalesceStore {
        place: Child<'m>,
        value: Child<'m>,
    },

    // Operators.
    Binary {
        op: BinaryOp,
        left: Child<'m>,
        right: Child<'m>,
    },
    Concat {
        site: Site,
        parts: Vec<Child<'m>>,
    },
    /// The operands are evaluated in order and then, for `>` and `>=`, swapped.
    Compare {
        op: Comparison,
        left: Child<'m>,
        right: Child<'m>,
        swapped: bool,
    },
    Not(Child<'m>),
    BitNot(Child<'m>),
    Cast {
        to: Tag,
        value: Child<'m>,
    },
    InstanceOf {
        value: Child<'m>,
        class: ClassRef<'m>,
    },
    And(Child<'m>, Child<'m>),
    Or(Child<'m>, Child<'m>),
    /// Without `then`, it is `?:`.
    Ternary {
        condition: Child<'m>,
        then: Option<Child<'m>>,
        otherwise: Child<'m>,
    },
    Coalesce(Child<'m>, Child<'m>),
    /// A chain with `?->` in it. It is null as soon as one of its `NullSafe` links is.
    ShortCircuit(Child<'m>),
    NullSafe(Child<'m>),
    Silence(Child<'m>),

    // Containers, objects and calls.
    Array {
        site: Site,
        elements: Vec<ArrayElement<'m>>,
    },
    Closure {
        site: Site,
        function: FunctionId,
        captures: Vec<Child<'m>>,
    },
    Clone {
        object: Child<'m>,
        changes: Option<Child<'m>>,
    },
    /// `copy` is the specialised body to try first.
    Call {
        callee: Callee<'m>,
        arguments: Vec<Argument<'m>>,
        copy: Option<BodyId>,
    },
    /// `callee(...)`.
    Callable(Callee<'m>),
    /// `parent::$property::get()` or `set()`, with an array of the arguments.
    ParentHook {
        property: Bytes,
        sets: bool,
        arguments: Child<'m>,
    },
    Include {
        kind: IncludeKind,
        path: Child<'m>,
    },
    Eval(Child<'m>),

    // What passes put in place of a slower form.
    /// A call that a built-in makes, as far as stack traces and `strict_types` can tell.
    Within {
        builtin: BuiltinId,
        call: Child<'m>,
    },
    /// The target array, with the source's element added under the same key. A reference stays one.
    CopyElement {
        target: Child<'m>,
        source: Child<'m>,
        key: Child<'m>,
    },
    /// The byte of a string that has just one, and -1 for any other value.
    ByteOf(Child<'m>),

    // Statements.
    Block(Vec<Child<'m>>),
    /// Runs the statements and gives the value.
    Sequence {
        statements: Vec<Child<'m>>,
        value: Child<'m>,
    },
    Echo(Child<'m>),
    Return(Option<Child<'m>>),
    Throw(Child<'m>),
    /// Throws an `Error` with this message.
    Fail(Bytes),
    Yield {
        key: Option<Child<'m>>,
        value: Option<Child<'m>>,
    },
    YieldFrom(Child<'m>),
    /// Binds a local to the function's static variable at `index`.
    Static {
        local: Local,
        index: u32,
        initial: Child<'m>,
    },
    /// Counts a statement, and calls the tick functions after so many.
    Tick(u32),
    DeclareFunction(FunctionId),
    DeclareClass(ClassId),
    /// The attributes, if there are any, are those of `annotated`, an initializer without code.
    DeclareConstant {
        name: Bytes,
        value: Child<'m>,
        annotated: Option<FunctionId>,
    },

    // Control flow.
    If {
        condition: Child<'m>,
        then: Child<'m>,
        otherwise: Child<'m>,
    },
    /// `while`, `for`, and without `tests_first`, `do`.
    Loop {
        condition: Child<'m>,
        body: Child<'m>,
        step: Child<'m>,
        tests_first: bool,
    },
    /// The body starts by taking `value` and `key`, which are temporaries. By reference, the subject is a `Reference`.
    Foreach {
        subject: Child<'m>,
        key: Option<Local>,
        value: Local,
        body: Child<'m>,
    },
    Switch {
        subject: Child<'m>,
        arms: Vec<Arm<'m>>,
    },
    Match {
        subject: Child<'m>,
        arms: Vec<Arm<'m>>,
    },
    /// Leaves so many loops and switches.
    Break(u32),
    Continue(u32),
    Label(Bytes),
    Goto(Bytes),
    Try {
        body: Child<'m>,
        catches: Vec<Catch<'m>>,
        finally: Option<Child<'m>>,
    },
}

impl Kind<'_> {
    pub fn literal(&self) -> Option<&Literal> {
        if let Kind::Literal(literal) = self { Some(literal) } else { None }
    }

    pub fn string(&self) -> Option<&Bytes> {
        if let Kind::Literal(Literal::String(text)) = self { Some(text) } else { None }
    }

    pub fn is_place(&self) -> bool {
        use Kind::*;
        matches!(self, Local(_) | Variable { .. } | Element { .. } | Property { .. } | StaticProperty { .. })
    }
}

/// The name of a function or a constant. Unqualified in a namespace, it falls back to the global one.
#[derive(Clone, Debug, Hash, derive_more::Display)]
#[display("{name}")]
pub struct GlobalName {
    pub name: Bytes,
    pub fallback: Option<Bytes>,
    /// Where in its file it is written.
    pub offset: u32,
}

impl GlobalName {
    /// A name that a pass writes, in full.
    pub fn qualified(name: impl Into<Bytes>) -> GlobalName {
        GlobalName { name: name.into(), fallback: None, offset: 0 }
    }

    /// The name that is looked up last.
    pub fn global(&self) -> &Bytes {
        self.fallback.as_ref().unwrap_or(&self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum VariableTable {
    Local,
    Global,
    Superglobal,
}

leaves!(GlobalName, VariableTable);

#[derive(Debug, Hash, Walk)]
pub enum ClassRef<'m> {
    Named(Bytes),
    /// `self`.
    Own,
    Parent,
    Static,
    /// A string or an object.
    Dynamic(Child<'m>),
    Anonymous(ClassId),
}

impl ClassRef<'_> {
    /// Whether a static call through it keeps the caller's `static`.
    pub fn forwards(&self) -> bool {
        matches!(self, ClassRef::Own | ClassRef::Parent | ClassRef::Static)
    }
}

#[derive(Debug, Hash, Walk)]
pub enum Callee<'m> {
    Function(Box<GlobalName>),
    Value(Child<'m>),
    Method { object: Child<'m>, name: Child<'m> },
    Static { class: ClassRef<'m>, name: Child<'m> },
    New { site: Site, class: ClassRef<'m> },
}

#[derive(Debug, Hash, Walk)]
pub struct Argument<'m> {
    pub name: Option<Bytes>,
    pub spread: bool,
    pub value: Child<'m>,
}

#[derive(Debug, Hash, Walk)]
pub struct ArrayElement<'m> {
    pub key: Option<Child<'m>>,
    pub spread: bool,
    pub value: Child<'m>,
}

/// An arm with no conditions is the default.
#[derive(Debug, Hash, Walk)]
pub struct Arm<'m> {
    pub conditions: Vec<Child<'m>>,
    pub body: Child<'m>,
}

/// The body starts by taking `exception`, which is a temporary.
#[derive(Debug, Hash, Walk)]
pub struct Catch<'m> {
    pub classes: Vec<Bytes>,
    pub exception: Local,
    pub body: Child<'m>,
}
