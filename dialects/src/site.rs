//! Allocation sites: an identity for each place that allocates, which survives every renumbering of values.
//!
//! A rewrite moves the token along, fusing two allocations aliases one to the other, deleting one retires it, and
//! copying code forks it. A [`Site`] is not `Clone`, and aliasing and retiring consume it, so no pass can make two
//! allocations share one, or go on using one that is gone.

use derive_more::Display;
use sengi_abi::tag::Kinds;

use crate::php::Placement;
use crate::types::Shape;
use crate::walk::{DeepClone, Walk, leaves};

/// The token that an allocating node or instruction owns.
#[derive(Debug, Eq)]
pub struct Site(AllocSiteId);

/// Sites are inert: two instructions that differ only in theirs do the same.
impl PartialEq for Site {
    fn eq(&self, _: &Site) -> bool {
        true
    }
}

impl std::hash::Hash for Site {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

/// Names a site in its function's part of the registry. Every table of facts about allocations is keyed by it.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[display("site{_0}")]
pub struct AllocSiteId(u32);

leaves!(AllocSiteId);

impl Site {
    pub fn id(&self) -> AllocSiteId {
        self.0
    }
}

impl AllocSiteId {
    pub fn all() -> impl Iterator<Item = AllocSiteId> {
        (0..).map(AllocSiteId)
    }

    pub fn get(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum SiteKind {
    String,
    Array,
    Object,
    Closure,
    Reference,
    /// Whatever a built-in constructs. What it allocates on the way has no site.
    Result,
}

impl SiteKind {
    /// Whether two of them can be told apart, and so may never be fused.
    pub fn has_identity(self) -> bool {
        matches!(self, SiteKind::Object | SiteKind::Closure | SiteKind::Reference)
    }

    fn shape(self) -> Shape {
        Shape::of(match self {
            SiteKind::String => Kinds::STRING,
            SiteKind::Array => Kinds::ARRAY,
            SiteKind::Object | SiteKind::Closure => Kinds::OBJECT,
            SiteKind::Reference => Kinds::REF,
            SiteKind::Result => Kinds::MIXED,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SiteState {
    Live,
    Aliased(AllocSiteId),
    Retired,
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct SiteRecord {
    pub kind: SiteKind,
    pub ty: Shape,
    pub line: u32,
    pub state: SiteState,
    /// Where it came to live, once a pass has decided.
    pub placement: Option<Placement>,
}

/// One function's part of the registry. It travels with the function, so that no pass needs a lock.
#[derive(Clone, Debug, Default, Hash)]
pub struct Sites(Vec<SiteRecord>);

impl Sites {
    pub fn mint(&mut self, kind: SiteKind, line: u32) -> Site {
        self.0.push(SiteRecord { kind, ty: kind.shape(), line, state: SiteState::Live, placement: None });
        Site(AllocSiteId(self.0.len() as u32 - 1))
    }

    pub fn get(&self, site: AllocSiteId) -> &SiteRecord {
        &self.0[site.get()]
    }

    pub fn iter(&self) -> impl Iterator<Item = (AllocSiteId, &SiteRecord)> {
        AllocSiteId::all().zip(&self.0)
    }

    /// Notes a type that is sharper than the kind's.
    pub fn describe(&mut self, site: &Site, ty: Shape) {
        self.0[site.0.get()].ty = ty;
    }

    pub fn place(&mut self, site: &Site, placement: Placement) {
        self.0[site.0.get()].placement = Some(placement);
    }

    /// Deletes a site, or an operation or a node with the site that it holds.
    pub fn retire(&mut self, holder: impl Walk<Site>) {
        holder.walk(&mut |site: &Site| self.0[site.0.get()].state = SiteState::Retired);
    }

    /// The same, where another site stands for it from now on.
    pub fn alias(&mut self, holder: impl Walk<Site>, survivor: AllocSiteId) {
        holder.walk(&mut |site: &Site| self.0[site.0.get()].state = SiteState::Aliased(survivor));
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
        let fork = self.into.mint(record.kind, record.line);
        self.into.describe(&fork, record.ty);
        fork
    }
}

impl DeepClone<Forker<'_>> for Site {
    fn deep_clone(&self, forker: &mut Forker<'_>) -> Site {
        forker.fork(self)
    }
}
