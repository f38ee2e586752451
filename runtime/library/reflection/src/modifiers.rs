//! The bits of the `IS_*` constants.

use sengi_core::abi::declaration::{Modifiers, Visibility};
use sengi_core::{Array, builtin};

pub const PUBLIC: i64 = 1;
pub const PROTECTED: i64 = 2;
pub const PRIVATE: i64 = 4;
pub const VISIBILITY: i64 = PUBLIC | PROTECTED | PRIVATE;
pub const STATIC: i64 = 16;
pub const FINAL: i64 = 32;
pub const ABSTRACT: i64 = 64;
pub const READONLY: i64 = 128;
pub const VIRTUAL: i64 = 512;
const PUBLIC_SET: i64 = 1024;
pub const PROTECTED_SET: i64 = 2048;
pub const PRIVATE_SET: i64 = 4096;
const SET_VISIBILITY: i64 = PUBLIC_SET | PROTECTED_SET | PRIVATE_SET;
pub const READONLY_CLASS: i64 = 65536;

#[inline]
pub fn bits(visibility: Visibility, modifiers: Modifiers) -> i64 {
    let bit = |modifier, bit| if modifiers.contains(modifier) { bit } else { 0 };
    1 << visibility as u8
        | bit(Modifiers::STATIC, STATIC)
        | bit(Modifiers::FINAL, FINAL)
        | bit(Modifiers::ABSTRACT, ABSTRACT)
        | bit(Modifiers::READONLY, READONLY)
        | bit(Modifiers::VIRTUAL, VIRTUAL)
}

/// Whether a member with these bits passes the filter of `getMethods` and its kin.
#[inline]
pub fn passes(bits: i64, filter: Option<i64>) -> bool {
    filter.is_none_or(|filter| bits & filter != 0)
}

pub fn names(bits: i64) -> impl Iterator<Item = &'static str> {
    let table = [
        (bits & ABSTRACT != 0, "abstract"),
        (bits & FINAL != 0, "final"),
        (bits & VIRTUAL != 0, "virtual"),
        (bits & VISIBILITY == PUBLIC, "public"),
        (bits & VISIBILITY == PROTECTED, "protected"),
        (bits & VISIBILITY == PRIVATE, "private"),
        (bits & SET_VISIBILITY == PROTECTED_SET, "protected(set)"),
        (bits & SET_VISIBILITY == PRIVATE_SET, "private(set)"),
        (bits & STATIC != 0, "static"),
        (bits & (READONLY | READONLY_CLASS) != 0, "readonly"),
    ];
    table.into_iter().filter_map(|(is_set, name)| is_set.then_some(name))
}

#[builtin(name = "Reflection::getModifierNames")]
fn modifier_names(modifiers: i64) -> Array {
    Array::list(names(modifiers))
}
