//! Proves that the registry tells the truth about a function's allocations.
//!
//! Each instruction's site is known, live, its own and of the kind that it allocates. No other site is live, so a
//! deletion that forgets to retire one is caught. An alias leads to another site of its kind, which has no identity.

use super::{Verdict, require};
use crate::site::{AllocSiteId, SiteKind, SiteState, Sites};
use crate::{Dialect, Function, Operation};

pub fn check<D: Dialect>(func: &Function<D>) -> Verdict {
    let mut held = Vec::new();
    for inst in func.insts() {
        let kind = inst.op.form().allocation().map_or(SiteKind::Result, |(_, what, _)| what.kind());
        inst.for_sites(|site| held.push((site.id(), kind)));
    }
    check_holders(&func.sites, held)
}

/// `held` has the site of each instruction or node, with the kind that it allocates.
pub fn check_holders(sites: &Sites, held: Vec<(AllocSiteId, SiteKind)>) -> Verdict {
    let mut is_held = vec![false; sites.count()];
    for (site, kind) in held {
        require(site.get() < sites.count(), || format!("{site} is unknown"))?;
        require(!std::mem::replace(&mut is_held[site.get()], true), || format!("{site} is held twice"))?;
        require(sites.get(site).state == SiteState::Live, || format!("{site} is in use but not live"))?;
        require(sites.get(site).kind == kind, || format!("{site} is no {kind} site"))?;
    }
    sites.iter().try_for_each(|(site, record)| match record.state {
        SiteState::Live => require(is_held[site.get()], || format!("{site} is live, but nothing holds it")),
        SiteState::Aliased(other) => {
            let is_alike = other != site && other.get() < sites.count() && sites.get(other).kind == record.kind;
            require(is_alike, || format!("{site} is an alias of no other {} site", record.kind))?;
            require(!record.kind.has_identity(), || format!("{site} has an identity, and is an alias"))
        }
        SiteState::Retired => Ok(()),
    })
}
