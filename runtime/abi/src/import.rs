//! What compiled code names outside itself. The linker, or the loader of late code, gives each an address or a number.
//!
//! # Cells
//!
//! Code that arrives at run time may declare any class, function or constant, so little of what a name means can be
//! proved. The rest is *watched*: compiled code tests a [`Cell`] that the runtime keeps, and has a generic path for
//! when it is zero.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::declaration::{BuiltinId, ClassId, FunctionId, UnitId};
use crate::entry::Entry;
use crate::literal::Bytes;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Import {
    Entry(Entry),
    /// The [detour](crate::entry#detours) to an entry.
    Detour(Entry),
    Variable(Variable),
    /// The direct entry of a built-in.
    Builtin(BuiltinId),
    /// The generic entry of a function.
    Code(FunctionId),
    /// The id that a function has at run time.
    Function(FunctionId),
    /// The id that a class declaration has at run time.
    Class(ClassId),
    Cell(Cell),
}

/// The runtime's variables that compiled code uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumCount)]
#[strum(serialize_all = "snake_case")]
pub enum Variable {
    /// A byte that is non-zero while an exception, an `exit` or a destruction unwinds.
    Pending,
    /// The one-byte strings, [`BYTE_STRING_STRIDE`](crate::layout::BYTE_STRING_STRIDE) apart.
    Bytes,
    /// The [`Arena`](crate::layout::Arena).
    Arena,
    /// The [`ObjectIds`](crate::layout::ObjectIds).
    Ids,
    /// The [`HeapPrefix`](crate::layout::HeapPrefix).
    Heap,
}

/// A word that starts as zero, and that the runtime sets while something is so.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Cell {
    /// Holds the class that has this lowercase name, by declaration or by alias.
    Named(Bytes),
    /// Holds the class that was linked from the first declaration of `lineage`, if its nearest ancestors were linked
    /// from the others and `fact` is true of it.
    Class { lineage: Arc<[ClassId]>, fact: ClassFact },
    /// A [`Binding`](crate::layout::Binding).
    Binding(Mention),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ClassFact {
    /// Nothing further. Once set, the cell stays so.
    Linked,
    /// Neither the class nor any below it has put a hook on a plain property that it inherits.
    PlainProperties,
    /// No class below it overrides the method of this lowercase name.
    Unoverridden(Bytes),
}

/// The name of a function or a constant, where code uses it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mention {
    pub unit: UnitId,
    pub kind: NameKind,
    pub name: Bytes,
    /// For a name that falls back to the global one, its place in the file. PHP settles each such use when it first
    /// runs, so two of them can come to mean different things.
    pub offset: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum NameKind {
    Function,
    Constant,
}

impl Cell {
    /// The class that a declaration has become, whatever it inherits from.
    pub fn declared(class: ClassId) -> Cell {
        Cell::Class { lineage: [class].into(), fact: ClassFact::Linked }
    }

    pub fn named(name: &Bytes) -> Cell {
        Cell::Named(name.lowercase())
    }
}
