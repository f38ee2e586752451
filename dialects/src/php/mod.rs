//! The vocabulary of the dialects that still speak of PHP values: `ssa` to `resumable`.

use derive_more::Display;
use sengi_abi::behaviour::Behaviour;
use sengi_abi::declaration::{BuiltinId, ClassId, FunctionId};
use sengi_abi::literal::Bytes;
use sengi_abi::operator::BinaryOp;
use sengi_abi::tag::{Kinds, Tag};
use sengi_macros::Walk;

use crate::function::Value;
use crate::print::{Names, Show};
use crate::types::{Shape, Type};
use crate::walk::leaves;

mod imports;
mod memory;
pub mod rules;
mod semantics;

pub use memory::*;

/// What is known about a value, and what is only likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Typing {
    /// Holds on every run. It decides how the value is represented.
    pub proven: Shape,
    /// A prediction, which may be wrong or empty. It only decides which guards are worth trying.
    pub expected: Shape,
}

impl Typing {
    pub const WORD: Typing = Typing::exactly(Shape::of(Kinds::INT));

    pub const fn exactly(shape: Shape) -> Typing {
        Typing { proven: shape, expected: shape }
    }

    /// The prediction, as far as it agrees with the proof.
    pub fn likely(self) -> Shape {
        let likely = self.expected.meet(self.proven);
        if likely.kinds.is_empty() { self.proven } else { likely }
    }
}

impl Show for Typing {
    fn show(&self, names: &dyn Names) -> String {
        let proven = Type::from(self.proven).show(names);
        match self.likely().kinds.single() {
            Some(tag) if self.proven.kinds.single().is_none() => format!("{proven} ~{tag}"),
            _ => proven,
        }
    }
}

/// A class that an operation refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Walk)]
pub enum Class {
    /// The scope of code outside any class.
    None,
    /// Whichever class has this name at run time.
    Named(Bytes),
    /// The class that is linked from this declaration.
    Declared(ClassId),
    /// A pointer to it.
    Dynamic(Value),
}

impl Class {
    pub fn id(&self) -> Option<ClassId> {
        if let Class::Declared(id) = self { Some(*id) } else { None }
    }
}

impl Show for Class {
    fn show(&self, names: &dyn Names) -> String {
        match self {
            Class::None => "global".to_owned(),
            Class::Named(name) => format!("\"{}\"", name.escape_ascii()),
            Class::Declared(id) => names.class(*id),
            Class::Dynamic(value) => value.show(names),
        }
    }
}

/// What looking up a class does about one that is not declared yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Presence {
    /// That cannot be: the code that asks could not be running.
    Certain,
    /// It gives a null pointer.
    Optional,
    /// It exits.
    Guarded,
    /// It autoloads, or throws.
    Required,
}

/// Where a plain property is, in every object that an access can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[display("+{offset}")]
pub struct Slot {
    pub offset: u32,
    /// The class whose [plain properties](sengi_abi::import::ClassFact::PlainProperties) must be watched before the
    /// slot is used. `None` if it is proved.
    pub watch: Option<ClassId>,
    /// What an initialised slot holds, unless it is a reference.
    pub holds: Shape,
    /// What reading the property gives, even if the watch fails.
    pub gives: Shape,
    /// What this scope may store over a value unchecked; its class, if it has one, includes subclasses.
    pub overwrites: Shape,
    /// What it may store over `Undef` unchecked.
    pub initializes: Shape,
}

/// What a call through a generic entry calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Walk)]
pub enum Target {
    /// This function, which needs no function record, and its symbol.
    Known(FunctionId, Bytes),
    /// A pointer to a function record.
    Record(Value),
    /// The same, which was found by the name of a method.
    Method(Value, Bytes),
}

impl Show for Target {
    fn show(&self, names: &dyn Names) -> String {
        match self {
            Target::Known(_, symbol) => symbol.to_string(),
            Target::Record(value) => value.show(names),
            Target::Method(value, name) => format!("{value} {name}"),
        }
    }
}

/// What the operations need to know about a built-in.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
#[display("{name}")]
pub struct Builtin {
    /// Never printed, since it changes with the library.
    pub id: BuiltinId,
    /// Only printed.
    pub name: Bytes,
    pub behaviour: Behaviour,
    /// For a pure one, the kinds that each of this call's arguments must have for it to be so.
    pub pure_for: Option<Vec<Kinds>>,
    /// What it does with them.
    pub treatment: Use,
}

/// An operation that is a few instructions. One that has been proven never to take its exit has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[display(rename_all = "snake_case")]
pub enum Primitive {
    /// On two ints, giving an int. It exits on overflow, on a remainder, and on an operand that PHP treats apart.
    #[display("checked_{_0}")]
    Checked(BinaryOp),
    /// On two ints, with no exit: it has been proven to need none.
    #[display("exact_{_0}")]
    Exact(BinaryOp),
    /// `intdiv`. It exits on a divisor of 0 or -1.
    Quotient,
    /// On two floats. It exits on a divisor of zero.
    Divide,
    /// A float as an int. It exits if that is out of range.
    Truncate,
    /// The length of a string or an array.
    Length,
    /// The byte at an offset in a string. It exits if the offset is negative or past the end.
    Byte,
    /// The byte of a string that has just one, and -1 for any other value.
    OnlyByte,
    /// The string of one byte.
    Character,
    SquareRoot,
    /// Of a float.
    Magnitude,
    /// The second operand if the first, a bool, is true, and else the third. Both are ints.
    Choose,
    /// The object that a receiver is known to be.
    This,
    /// Exits unless a bool is true.
    Require,
}

impl Primitive {
    pub fn result(self) -> Tag {
        use Primitive::*;
        match self {
            Checked(_) | Exact(_) | Quotient | Truncate | Length | Byte | OnlyByte | Choose => Tag::Int,
            Divide | SquareRoot | Magnitude => Tag::Float,
            Character => Tag::String,
            This => Tag::Object,
            Require => Tag::Null,
        }
    }
}

leaves!(Presence, Slot, Builtin, Primitive);
