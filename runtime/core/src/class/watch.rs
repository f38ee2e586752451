//! Keeps the [cells](sengi_abi::import) true that compiled code tests before it relies on a fact about a class.
//!
//! A cell is set when its class is linked, if the fact holds then, and cleared for good when a subclass breaks it.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ptr;

use sengi_abi::import::ClassFact;
use sengi_abi::layout::{Address, INHERITED_SHAPE};
use sengi_abi::program::Watch;

use crate::{Class, program};

/// What a class knows of those below it, and the cells that one more could clear.
#[derive(Default)]
pub(super) struct Watchers {
    descendants: RefCell<Vec<Class>>,
    breakable: RefCell<Vec<Cow<'static, Watch>>>,
}

pub(super) fn cell_at(address: Address) -> &'static Cell<Option<Class>> {
    // SAFETY: the linker or the loader has reserved a word there for good.
    unsafe { &*(address as *const Cell<Option<Class>>) }
}

/// Starts to keep a cell, now or when its class is linked.
pub(crate) fn keep(watch: Watch) {
    let Some(class) = program::linked(watch.lineage[0]).get() else { return program::postpone(watch) };
    let descendants = class.0.watchers.descendants.borrow();
    if descendants.iter().chain([&class]).all(|&below| upholds(below, &watch.fact, class)) {
        set(Cow::Owned(watch), class);
    }
}

/// The same for a class that has just been linked, and is known to uphold the fact.
pub(super) fn keep_upheld(watch: &'static Watch, class: Class) {
    set(Cow::Borrowed(watch), class);
}

fn set(watch: Cow<'static, Watch>, class: Class) {
    let mut ancestors = class.0.ancestors.iter().rev();
    let has_lineage = watch.lineage[1..]
        .iter()
        .all(|&id| ancestors.next().copied().is_some_and(|ancestor| program::linked(id).get() == Some(ancestor)));
    if has_lineage {
        cell_at(watch.address).set(Some(class));
        if watch.fact != ClassFact::Linked {
            class.0.watchers.breakable.borrow_mut().push(watch);
        }
    }
}

/// Tells the ancestors of a class that has just been linked. It has no instance yet.
pub(super) fn announce(class: Class) {
    for base in class.0.ancestors.iter().chain(class.interfaces()) {
        base.0.head.shape.set(INHERITED_SHAPE);
    }
    for &ancestor in &class.0.ancestors {
        let watchers = &ancestor.0.watchers;
        watchers.descendants.borrow_mut().push(class);
        for broken in watchers.breakable.borrow_mut().extract_if(.., |watch| !upholds(class, &watch.fact, ancestor)) {
            cell_at(broken.address).set(None);
        }
    }
}

/// Whether a class leaves a fact about itself or an ancestor true.
pub(super) fn upholds(class: Class, fact: &ClassFact, subject: Class) -> bool {
    match fact {
        ClassFact::Linked => true,
        ClassFact::PlainProperties => !hooks_a_plain_property(class),
        ClassFact::Unoverridden(name) => match (class.method(name), subject.method(name)) {
            (Some(own), Some(inherited)) => ptr::eq(own.definition(), inherited.definition()),
            _ => false,
        },
    }
}

fn hooks_a_plain_property(class: Class) -> bool {
    let Some(parent) = class.parent() else { return false };
    let mut hooked = class.properties.items().iter().filter(|property| property.has_hooks());
    hooked.any(|property| parent.property(&property.name).is_some_and(|inherited| !inherited.has_hooks()))
}
