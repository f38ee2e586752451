//! The tag of a generic value, and sets of tags.

use serde::{Deserialize, Serialize};

/// Says what the payload word beside it means.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumIter, strum::FromRepr,
)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Tag {
    /// No value: an unset variable, an empty slot, an omitted argument. The payload means nothing.
    Undef,
    /// The payload means nothing.
    Null,
    /// The payload is 0 or 1.
    Bool,
    Int,
    Float,
    String,
    Array,
    Object,
    Resource,
    /// A PHP reference: a shared cell that holds any value but `Undef` or another reference.
    Ref,
    /// Runtime state that compiled code owns and PHP code never sees: a scope, an iteration, a resolved callable.
    Opaque,
    /// The id of an object that is not in memory. Only compiled code has these. Each has one owner, so it is never
    /// retained, and releasing it gives the id back.
    Id,
}

impl Tag {
    /// From this tag on, a value is owned, and but for an id its payload points at a [`Header`](crate::layout::Header).
    pub const FIRST_COUNTED: Tag = Tag::String;
}

bitflags::bitflags! {
    /// A set of tags; bit `n` stands for tag `n`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Kinds: u16 {
        const UNDEF = 1 << Tag::Undef as u8;
        const NULL = 1 << Tag::Null as u8;
        const BOOL = 1 << Tag::Bool as u8;
        const INT = 1 << Tag::Int as u8;
        const FLOAT = 1 << Tag::Float as u8;
        const STRING = 1 << Tag::String as u8;
        const ARRAY = 1 << Tag::Array as u8;
        const OBJECT = 1 << Tag::Object as u8;
        const RESOURCE = 1 << Tag::Resource as u8;
        const REF = 1 << Tag::Ref as u8;
        const OPAQUE = 1 << Tag::Opaque as u8;
        const ID = 1 << Tag::Id as u8;
    }
}

impl Kinds {
    pub const NUMBER: Kinds = Kinds::INT.union(Kinds::FLOAT);
    pub const KEY: Kinds = Kinds::INT.union(Kinds::STRING);
    /// Null, bool, number or string.
    pub const SCALAR: Kinds = Kinds::NULL.union(Kinds::BOOL).union(Kinds::NUMBER).union(Kinds::STRING);
    /// Whatever a PHP expression can evaluate to.
    pub const MIXED: Kinds = Kinds::SCALAR.union(Kinds::ARRAY).union(Kinds::OBJECT).union(Kinds::RESOURCE);
    /// Whatever a variable or a property slot can hold.
    pub const VARIABLE: Kinds = Kinds::MIXED.union(Kinds::UNDEF).union(Kinds::REF);
    pub const COUNTED: Kinds = Kinds::from_bits_truncate(u16::MAX << Tag::FIRST_COUNTED as u8);
    /// The kinds whose release can end the life of an object or a resource, which a program can tell.
    pub const MORTAL: Kinds = Kinds::COUNTED.difference(Kinds::STRING);

    pub const fn of(tag: Tag) -> Kinds {
        Kinds::from_bits_retain(1 << tag as u8)
    }

    /// The tag, if the set has exactly one.
    pub fn single(self) -> Option<Tag> {
        if self.bits().is_power_of_two() { self.tags().next() } else { None }
    }

    pub fn tags(self) -> impl Iterator<Item = Tag> {
        <Tag as strum::IntoEnumIterator>::iter().filter(move |&tag| self.contains(Kinds::of(tag)))
    }
}
