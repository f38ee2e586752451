//! Allocation sites: an identity for each place that allocates, which survives every renumbering of values.
//!
//! A rewrite moves the token along, fusing two allocations aliases one to the other, deleting one retires it, and
//! copying code forks it. Since a [`Site`] is not `Clone`, no pass can make two allocations share one by accident.

use derive_more::Display;

use crate::walk::{DeepClone, leaves};

/// The token that an allocating node or instruction owns.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Site(SiteIndex);

/// Names a site within its function, in tables.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[display("site{_0}")]
pub struct SiteIndex(u32);

leaves!(SiteIndex);

impl Site {
    pub fn index(&self) -> SiteIndex {
        self.0
    }
}

impl SiteIndex {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum SiteKind {
    String,
    Array,
    Object,
    Closure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteState {
    Live,
    Aliased(SiteIndex),
    Retired,
}

#[derive(Clone, Copy, Debug)]
pub struct SiteRecord {
    pub kind: SiteKind,
    pub line: u32,
    pub state: SiteState,
}

/// One function's part of the registry.
#[derive(Clone, Debug, Default)]
pub struct Sites(Vec<SiteRecord>);

impl Sites {
    pub fn mint(&mut self, kind: SiteKind, line: u32) -> Site {
        self.0.push(SiteRecord { kind, line, state: SiteState::Live });
        Site(SiteIndex(self.0.len() as u32 - 1))
    }

    pub fn get(&self, site: SiteIndex) -> &SiteRecord {
        &self.0[site.get()]
    }

    pub fn retire(&mut self, site: &Site) {
        self.0[site.0.get()].state = SiteState::Retired;
    }

    pub fn alias(&mut self, site: &Site, survivor: SiteIndex) {
        self.0[site.0.get()].state = SiteState::Aliased(survivor);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// Mints a site in one function for each site that is copied from another.
pub struct Forker<'a> {
    pub from: &'a Sites,
    pub into: &'a mut Sites,
}

impl Forker<'_> {
    pub fn fork(&mut self, site: &Site) -> Site {
        let record = self.from.get(site.0);
        self.into.mint(record.kind, record.line)
    }
}

impl DeepClone<Forker<'_>> for Site {
    fn deep_clone(&self, forker: &mut Forker<'_>) -> Site {
        forker.fork(self)
    }
}
