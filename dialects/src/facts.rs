//! What analyses have found out about a function's sites.
//!
//! Each namespace is a type parameter that is either [`Absent`] or its table, so reading one before its producer
//! has run does not compile.

use crate::site::SiteIndex;

/// A namespace that has not been produced, or that a pass has invalidated.
#[derive(Debug, Default)]
pub struct Absent;

#[derive(Debug, Default)]
pub struct Facts<Escape = Absent> {
    pub escape: Escape,
}

/// One fact for each site of a function.
#[derive(Debug)]
pub struct SiteTable<T>(Vec<T>);

impl<T: Clone> SiteTable<T> {
    pub fn filled(fact: T, sites: &crate::site::Sites) -> Self {
        SiteTable(vec![fact; sites.count()])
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
