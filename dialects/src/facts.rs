//! A function together with what analyses have found out about it.
//!
//! [`Analyzed`] has a type parameter for each namespace, which is either [`Absent`] or that namespace's table. The
//! types keep four rules:
//!
//! - A table cannot be read before its producer has run, since the parameter is then `Absent`.
//! - A table cannot be forged: its constructor is private to its producer.
//! - A table cannot come to describe another function. It is made from the function that will hold it, and is only
//!   ever lent out.
//! - A table cannot outlive an edit that invalidates it. The function comes out only by giving the tables up, and an
//!   edit that preserves one has a method which says so.

use crate::site::{AllocSiteId, Sites};
use crate::{Dialect, Function};

/// A namespace that has not been produced, or that a pass has invalidated.
#[derive(Debug, Default)]
pub struct Absent;

/// The tables of one function.
#[derive(Debug)]
#[non_exhaustive]
pub struct Facts<Escape, Ownership, Encoding, Lifetime> {
    /// Which allocations never have to exist, and what keeps the others from that.
    pub escape: Escape,
    /// Which values own a count and which borrow one, and which arrays nothing else holds.
    pub ownership: Ownership,
    /// Which strings are ASCII or valid UTF-8.
    pub encoding: Encoding,
    /// The scope that each allocation dies with, if it does.
    pub lifetime: Lifetime,
}

/// A function and the tables that are true of it.
#[derive(Debug)]
pub struct Analyzed<D: Dialect, Escape = Absent, Ownership = Absent, Encoding = Absent, Lifetime = Absent> {
    func: Function<D>,
    facts: Facts<Escape, Ownership, Encoding, Lifetime>,
}

impl<D: Dialect> From<Function<D>> for Analyzed<D> {
    fn from(func: Function<D>) -> Self {
        Analyzed { func, facts: Facts { escape: Absent, ownership: Absent, encoding: Absent, lifetime: Absent } }
    }
}

impl<D: Dialect, E, O, C, L> Analyzed<D, E, O, C, L> {
    /// The function, to read.
    pub fn func(&self) -> &Function<D> {
        &self.func
    }

    /// Its tables, to read.
    pub fn facts(&self) -> &Facts<E, O, C, L> {
        &self.facts
    }

    /// Gives the function up for editing. The tables are lent for as long as that takes, and then they are gone.
    pub fn edit<R>(self, edit: impl FnOnce(Function<D>, &Facts<E, O, C, L>) -> R) -> R {
        edit(self.func, &self.facts)
    }

    /// The function alone.
    pub fn forget(self) -> Function<D> {
        self.func
    }

    /// An edit that leaves every site in its block and adds no use of one. That is all that lifetimes depend on.
    pub fn edit_keeping_lifetimes<Next: Dialect>(
        self,
        edit: impl FnOnce(Function<D>, &L) -> Function<Next>,
    ) -> Analyzed<Next, Absent, Absent, Absent, L> {
        let (name, lifetime) = (self.func.name.clone(), self.facts.lifetime);
        let func = edit(self.func, &lifetime);
        assert_eq!(func.name, name, "an edit gives back the function that it was given");
        Analyzed { func, facts: Facts { escape: Absent, ownership: Absent, encoding: Absent, lifetime } }
    }

    /// Produces the escape namespace.
    pub fn with_escape<T>(self, produce: impl FnOnce(&Function<D>) -> T) -> Analyzed<D, T, O, C, L> {
        let Facts { ownership, encoding, lifetime, .. } = self.facts;
        Analyzed { facts: Facts { escape: produce(&self.func), ownership, encoding, lifetime }, func: self.func }
    }

    /// Produces the ownership namespace.
    pub fn with_ownership<T>(self, produce: impl FnOnce(&Function<D>) -> T) -> Analyzed<D, E, T, C, L> {
        let Facts { escape, encoding, lifetime, .. } = self.facts;
        Analyzed { facts: Facts { escape, ownership: produce(&self.func), encoding, lifetime }, func: self.func }
    }

    /// Produces the encoding namespace.
    pub fn with_encoding<T>(self, produce: impl FnOnce(&Function<D>) -> T) -> Analyzed<D, E, O, T, L> {
        let Facts { escape, ownership, lifetime, .. } = self.facts;
        Analyzed { facts: Facts { escape, ownership, encoding: produce(&self.func), lifetime }, func: self.func }
    }

    /// Produces the lifetime namespace.
    pub fn with_lifetime<T>(self, produce: impl FnOnce(&Function<D>) -> T) -> Analyzed<D, E, O, C, T> {
        let Facts { escape, ownership, encoding, .. } = self.facts;
        Analyzed { facts: Facts { escape, ownership, encoding, lifetime: produce(&self.func) }, func: self.func }
    }
}

/// A table that dumps show.
pub trait Namespace {
    /// A line for each fact that is worth one.
    fn lines(&self) -> Vec<String>;
}

impl Namespace for Absent {
    fn lines(&self) -> Vec<String> {
        Vec::new()
    }
}

impl<A: Namespace, B: Namespace, C: Namespace, D: Namespace> Namespace for Facts<A, B, C, D> {
    fn lines(&self) -> Vec<String> {
        [self.escape.lines(), self.ownership.lines(), self.encoding.lines(), self.lifetime.lines()].concat()
    }
}

/// One fact for each site of a function.
#[derive(Debug)]
pub struct SiteTable<T>(Vec<T>);

impl<T: Clone> SiteTable<T> {
    pub fn filled(fact: T, sites: &Sites) -> Self {
        SiteTable(vec![fact; sites.count()])
    }

    pub fn iter(&self) -> impl Iterator<Item = (AllocSiteId, &T)> {
        AllocSiteId::all().zip(&self.0)
    }
}

impl<T> std::ops::Index<AllocSiteId> for SiteTable<T> {
    type Output = T;

    fn index(&self, site: AllocSiteId) -> &T {
        &self.0[site.get()]
    }
}

impl<T> std::ops::IndexMut<AllocSiteId> for SiteTable<T> {
    fn index_mut(&mut self, site: AllocSiteId) -> &mut T {
        &mut self.0[site.get()]
    }
}
