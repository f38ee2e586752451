//! Keeps the [cells](sengi_abi::import) true that compiled code tests before it relies on a fact about a class.
//!
//! A cell is set when its class is linked, if the fact holds then, and cleared for good when a subclass breaks it.

use std::cell::{Cell, OnceCell, RefCell};
use std::ptr;

use sengi_abi::import::ClassFact;
use sengi_abi::layout::Address;
use sengi_abi::program::Watch;

use crate::process::foresight;
use crate::{Class, program};

/// What a class knows of those below it, and the cells that one more could clear.
#[derive(Default)]
pub(super) struct Watchers {
    descendants: RefCell<Vec<Class>>,
    breakable: RefCell<Vec<Watch>>,
    /// Of a prepared class, those that it has in every request.
    standing: OnceCell<Box<[Watch]>>,
}

/// What linking a [prepared](super::prepared) class does to the program's own cells.
pub(super) struct Effects {
    upheld: Box<[Address]>,
    broken: Box<[Address]>,
}

impl Effects {
    /// `watches` are the program's for that class.
    pub(super) fn of(class: Class, mut watches: Vec<Watch>) -> Effects {
        watches.retain(|watch| has_lineage(class, watch) && upholds(class, &watch.fact, class));
        let upheld = watches.iter().map(|watch| watch.address).collect();
        watches.retain(|watch| watch.fact != ClassFact::Linked);
        class.0.watchers.standing.get_or_init(|| watches.into());
        Effects { upheld, broken: standing_broken_by(class).collect() }
    }

    pub(super) fn survey(&self) {
        for &address in foresight::note(&*self.upheld).iter().chain(foresight::note(&*self.broken)) {
            foresight::note(cell_at(address));
        }
    }
}

fn standing_broken_by(class: Class) -> impl Iterator<Item = Address> {
    class.0.ancestors.iter().flat_map(move |&ancestor| {
        let standing = ancestor.0.watchers.standing.get().into_iter().flatten();
        standing.filter(move |watch| !upholds(class, &watch.fact, ancestor)).map(|watch| watch.address)
    })
}

pub(super) fn cell_at(address: Address) -> &'static Cell<Option<Class>> {
    // SAFETY: the linker or the loader has reserved a word there for good.
    unsafe { &*(address as *const Cell<Option<Class>>) }
}

/// Starts to keep a cell, now or when its class is linked.
pub(crate) fn keep(watch: Watch) {
    let Some(class) = program::linked(watch.lineage[0]).get() else { return program::postpone(watch) };
    let descendants = class.0.watchers.descendants.borrow();
    if has_lineage(class, &watch) && descendants.iter().chain([&class]).all(|&below| upholds(below, &watch.fact, class))
    {
        cell_at(watch.address).set(Some(class));
        if watch.fact != ClassFact::Linked {
            class.0.watchers.breakable.borrow_mut().push(watch);
        }
    }
}

fn has_lineage(class: Class, watch: &Watch) -> bool {
    let mut ancestors = class.0.ancestors.iter().rev();
    watch.lineage[1..].iter().all(|&id| ancestors.next().is_some_and(|ancestor| ancestor.0.id == id))
}

/// Tells the ancestors of a class that has just been linked, and has no instance yet. A prepared one has its `effects`.
pub(super) fn announce(class: Class, effects: Option<&Effects>) {
    if let Some(Effects { upheld, broken }) = effects {
        for &address in upheld {
            cell_at(address).set(Some(class));
        }
        for &address in broken {
            cell_at(address).set(None);
        }
    } else {
        for address in standing_broken_by(class) {
            cell_at(address).set(None);
        }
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
fn upholds(class: Class, fact: &ClassFact, subject: Class) -> bool {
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
