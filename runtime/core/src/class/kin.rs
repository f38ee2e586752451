//! The table that tells in one comparison whether a class is, extends or implements another.
//!
//! A class has the place of its depth, and interfaces take the other places in turn. So two kin of one class seldom have the
//! same place, and the table needs no more room however many classes there are.

use std::cell::Cell;
use std::mem::offset_of;
use std::ptr;

use sengi_abi::declaration::ClassKind;
use sengi_abi::layout::{Address, ClassPrefix, SEVERAL_KIN};

use super::ClassData;
use crate::{Class, Global};

const CLASS_PLACES: usize = 8;
const INTERFACE_PLACES: usize = 24;

const _: () = assert!(offset_of!(ClassData, place) == offset_of!(ClassPrefix, place));

pub(super) type Kin = [Cell<Address>; CLASS_PLACES + INTERFACE_PLACES];

static INTERFACES: Global<Cell<usize>> = Global::new(Cell::new(0));

/// The [`ClassPrefix::place`] for a new class that has so many ancestors.
pub(super) fn next_place(kind: ClassKind, depth: usize) -> usize {
    let index = match kind {
        ClassKind::Interface => CLASS_PLACES + INTERFACES.replace(INTERFACES.get() + 1) % INTERFACE_PLACES,
        _ => depth % CLASS_PLACES,
    };
    offset_of!(ClassData, kin) + index * size_of::<Address>()
}

impl Class {
    #[inline(always)]
    fn place_of(self, other: Class) -> &'static Cell<Address> {
        // SAFETY: every place lies in the table.
        unsafe { &*self.0.kin.as_ptr().byte_add(other.0.place - offset_of!(ClassData, kin)) }
    }

    pub(super) fn enter_kin(self) {
        for &relative in self.0.ancestors.iter().chain(self.interfaces()).chain([&self]) {
            let place = self.place_of(relative);
            place.set(if place.get() == 0 { ptr::from_ref(relative.0).addr() } else { SEVERAL_KIN });
        }
    }

    /// Whether it is, extends or implements the other.
    #[inline(always)]
    pub fn is_subclass_of(self, other: Class) -> bool {
        match self.place_of(other).get() {
            SEVERAL_KIN => self.has_among_kin(other),
            only => only == ptr::from_ref(other.0).addr(),
        }
    }

    #[inline(never)]
    fn has_among_kin(self, other: Class) -> bool {
        self == other
            || match other.kind() {
                ClassKind::Interface => self.interfaces().contains(&other),
                _ => self.0.ancestors.get(other.0.ancestors.len()) == Some(&other),
            }
    }
}
