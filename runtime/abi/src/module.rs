//! Compiled code that can be placed at any address below 2 GiB.
//!
//! A program's own code, the prelude and late code are all [`Module`]s. A module names what is outside it only by
//! [`Import`]s, and its ids are those of the declarations that it was compiled from, until it is
//! [renumbered](crate::numbering).

use std::collections::BTreeSet;
use std::hash::Hash;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::declaration::{Declarations, FunctionId};
use crate::import::Import;
use crate::layout::Address;
use crate::package::Package;
use crate::program::{CallSite, Position};
use crate::relocation::{Base, Field, Relocation};

/// A module's text starts at a multiple of this, as do its functions and hot loops.
pub const TEXT_ALIGNMENT: usize = 32;
pub const DATA_ALIGNMENT: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Module {
    #[serde(with = "serde_bytes")]
    pub text: Vec<u8>,
    /// Writable.
    #[serde(with = "serde_bytes")]
    pub data: Vec<u8>,
    /// The size of the data that starts as zeroes, and so takes no room in a file.
    pub zeroed: usize,
    pub routines: Vec<Routine>,
    pub imports: Vec<Import>,
    pub relocations: Vec<Relocation>,
    /// In ascending order. Their addresses are offsets in the text.
    pub call_sites: Vec<CallSite>,
    pub positions: Vec<Position>,
    /// Where the strings and arrays are in the data. A module must stay for as long as a value refers to one.
    pub literals: Vec<u32>,
}

/// The code of one function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Routine {
    pub name: String,
    /// Its part of the text.
    pub range: Range<usize>,
    /// The function that it is the generic entry of.
    pub entry_of: Option<FunctionId>,
}

/// Where a module's three parts will be.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    pub text: Address,
    pub data: Address,
    pub zeroed: Address,
}

impl Module {
    /// Fills in every field, given what each import stands for.
    pub fn relocate(&mut self, placement: Placement, imports: &[usize]) {
        for &Relocation { field, offset, base, addend } in &self.relocations {
            let base = match base {
                Base::Text => placement.text,
                Base::Data => placement.data,
                Base::Zeroed => placement.zeroed,
                Base::Import(index) => imports[index as usize],
            };
            let (section, start) = match field {
                Field::Pointer => (&mut self.data, placement.data),
                _ => (&mut self.text, placement.text),
            };
            field.fill(&mut section[offset as usize..], start + offset as usize, base as i64 + i64::from(addend));
        }
    }

    /// Makes the call sites and positions refer to where the text and the first position will be.
    pub fn place_positions(&mut self, text: Address, first: u32) {
        for site in &mut self.call_sites {
            site.return_address += text as u32;
            site.position += first;
        }
        for position in self.positions.iter_mut().filter(|position| position.caller != Position::OUTERMOST) {
            position.caller += first;
        }
    }
}

/// The built-in classes that are written in PHP, compiled once for all programs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prelude {
    pub declarations: Declarations,
    /// By unit.
    pub packages: Vec<Package>,
    pub parts: Vec<PreludePart>,
}

/// The code of one package's classes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PreludePart {
    pub package: Package,
    /// The packages that it names.
    pub needs: BTreeSet<Package>,
    /// The encoded [`Module`].
    #[serde(with = "serde_bytes")]
    pub module: Vec<u8>,
}

/// Tells texts apart. It is no defence against someone who can choose them.
pub fn digest(bytes: &[u8]) -> u128 {
    xxhash_rust::xxh3::xxh3_128(bytes)
}

/// The same for a text in parts.
pub fn digest_of_parts(parts: &[&[u8]]) -> u128 {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    for part in parts {
        hasher.update(part);
    }
    hasher.digest128()
}

/// The same for anything that can be hashed.
pub fn digest_of(value: &impl Hash) -> u128 {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}
