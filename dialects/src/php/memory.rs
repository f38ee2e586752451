//! The vocabulary of memory: what is allocated, how it is used, where it lives and who owns it.

use derive_more::Display;
use sengi_abi::declaration::{ClassId, FunctionId};
use sengi_abi::literal::Literal;
use sengi_abi::tag::{Kinds, Tag};

use crate::function::{Heat, Origin, Value};
use crate::site::SiteKind;
use crate::types::{Keys, Shape};
use crate::walk::leaves;

/// What a site allocates, and from which operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
#[display(rename_all = "snake_case")]
pub enum Allocation {
    /// The concatenation of strings and ints.
    String,
    /// Of the elements.
    List,
    /// Of the elements, under the keys of this constant array.
    #[display("shaped {_0}")]
    Shaped(Literal),
    /// Of a class pointer, with default properties.
    Object,
    /// Of an id and the slots, for a declared class that needs no preparing and has no destructor.
    #[display("instance")]
    Instance(ClassId),
    /// Of the captures, the scope and the receiver.
    #[display("closure")]
    Closure(FunctionId),
    /// Of the content, or null for `Undef`. A reference is given back as it is.
    Reference,
}

impl Allocation {
    pub fn kind(&self) -> SiteKind {
        match self {
            Allocation::String => SiteKind::String,
            Allocation::List | Allocation::Shaped(_) => SiteKind::Array,
            Allocation::Object | Allocation::Instance(_) => SiteKind::Object,
            Allocation::Closure(_) => SiteKind::Closure,
            Allocation::Reference => SiteKind::Reference,
        }
    }

    /// As much of its shape as a guard can test.
    pub fn tested_shape(&self) -> Shape {
        if *self == Allocation::List { Tag::Array.into() } else { self.shape() }
    }

    /// What is known of the result.
    pub fn shape(&self) -> Shape {
        match *self {
            Allocation::String => Tag::String.into(),
            Allocation::List => Shape { keys: Keys::List, ..Tag::Array.into() },
            Allocation::Shaped(_) => Tag::Array.into(),
            Allocation::Object | Allocation::Closure(_) => Tag::Object.into(),
            Allocation::Instance(class) => Shape::exactly(class),
            Allocation::Reference => Tag::Ref.into(),
        }
    }
}

/// What an operation does with an operand, as far as that decides where the operand can live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    /// It keeps nothing, though at an offset its result may be something that the operand holds.
    Inspects(EscapeRoute),
    /// Its result is the operand under another name.
    Renames,
    /// It keeps nothing, but its result may be the operand itself.
    Echoes(EscapeRoute),
    /// It puts the operand in a slot of this object, or else of the one that it allocates.
    Stores(Option<Value>),
    /// It passes the operand to a block parameter.
    Merges,
    /// It passes the operand to a function of the program, whose summary tells.
    Calls,
    Escapes(EscapeRoute),
}

impl Use {
    /// Why an operand that is used in this way has to exist.
    pub fn route(self) -> EscapeRoute {
        match self {
            Use::Inspects(route) | Use::Echoes(route) | Use::Escapes(route) => route,
            Use::Renames => EscapeRoute::Converted,
            Use::Stores(_) => EscapeRoute::Stored,
            Use::Merges => EscapeRoute::Merged,
            Use::Calls => EscapeRoute::Passed,
        }
    }
}

/// Whether hot code only looks inside an allocation at known places, so that it need not exist there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[display(rename_all = "snake_case")]
pub enum EscapeClass {
    Local,
    #[display("escapes({_0})")]
    Escapes(EscapeRoute),
}

/// The first use that lets an allocation out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum EscapeRoute {
    Stored,
    Passed,
    Returned,
    Compared,
    Converted,
    Merged,
    /// Read at a key that is not a constant.
    Offset,
}

/// Where an allocation lives, and so how it is reclaimed. Anything but the heap takes a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum AllocationKind {
    RcHeap,
    /// In its function's frame.
    NoRefcount,
    /// In the arena, until its scope is left.
    Arena,
    /// Nowhere: it is the same as its one operand.
    Borrowed,
    /// In the executable: its operands are constants.
    Static,
}

/// Where the allocations go that are confined to a scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum MemoryMode {
    /// To the frame.
    Rc,
    /// As for `Hybrid`, and so do the strings and flat arrays that escape, which are copied to the heap when they do.
    Arena,
    /// Strings and flat arrays to the arena, and objects to the frame.
    #[default]
    Hybrid,
}

/// What keeps an allocation on the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
pub enum Obstacle {
    #[display("{_0}")]
    Escapes(EscapeRoute, Origin),
    #[display("it is in code that seldom runs")]
    Rare,
    #[display("it holds counted values")]
    HoldsCounted,
    #[display("it is too large")]
    Large,
    #[display("its class is unknown, built in or has magic")]
    Magic,
    #[display("it is in a generator")]
    Suspends,
    #[display("it lives into the next round of its loop")]
    Lingers,
    #[display("a built-in makes it")]
    Builtin,
}

/// The decision about one site, for `sengi explain`.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Placement {
    /// `None` if it was promoted.
    pub kind: Option<AllocationKind>,
    pub obstacle: Option<Obstacle>,
    /// Where its instruction stood, unless it never had one.
    pub at: Option<(Origin, Heat)>,
}

/// Who owns the result of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// The function does, and must release it or pass it on.
    Owned,
    /// It is this operand under another name.
    Same(Value),
    /// Memory that this operand keeps alive does, until that memory is next written.
    Inside(Value),
    /// Something that outlasts its uses does: the executable, the caller or the frame.
    Static,
}

/// The family of heap value that a memory operation works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Flavor {
    String,
    /// An array that is known to be a list.
    Vec,
    Assoc,
    Obj,
    /// The id of an object that is not in memory.
    Id,
    /// Anything else, and whatever has to be told by its tag.
    Cell,
}

impl Flavor {
    /// `None` if values of this shape are never counted.
    pub fn of(shape: Shape) -> Option<Flavor> {
        shape.may_be(Kinds::COUNTED).then(|| match shape.kinds.single() {
            Some(Tag::String) => Flavor::String,
            Some(Tag::Array) if shape.keys <= Keys::List => Flavor::Vec,
            Some(Tag::Array) => Flavor::Assoc,
            Some(Tag::Object) => Flavor::Obj,
            Some(Tag::Id) => Flavor::Id,
            _ => Flavor::Cell,
        })
    }
}

leaves!(Allocation, AllocationKind, Flavor);
