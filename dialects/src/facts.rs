//! What analyses have found out about a function's sites and values.
//!
//! Each namespace is a type parameter that is either [`Absent`] or its table, so reading one before its producer
//! has run does not compile. A pass that invalidates a table does not return it.

use crate::site::{SiteIndex, Sites};

/// A namespace that has not been produced, or that a pass has invalidated.
#[derive(Debug, Default)]
pub struct Absent;

#[derive(Debug, Default)]
pub struct Facts<Escape = Absent, Ownership = Absent, Encoding = Absent, Lifetime = Absent> {
    /// Which allocations never have to exist, and what keeps the others from that.
    pub escape: Escape,
    /// Which values own a count and which borrow one, and which arrays nothing else holds.
    pub ownership: Ownership,
    /// Which strings are ASCII or valid UTF-8.
    pub encoding: Encoding,
    /// The scope that each allocation dies with, if it does.
    pub lifetime: Lifetime,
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

    pub fn iter(&self) -> impl Iterator<Item = (SiteIndex, &T)> {
        SiteIndex::all().zip(&self.0)
    }
}

impl<T> std::ops::Index<SiteIndex> for SiteTable<T> {
    type Output = T;

    fn index(&self, site: SiteIndex) -> &T {
        &self.0[site.get()]
    }
}

impl<T> std::ops::IndexMut<SiteIndex> for SiteTable<T> {
    fn index_mut(&mut self, site: SiteIndex) -> &mut T {
        &mut self.0[site.get()]
    }
}
