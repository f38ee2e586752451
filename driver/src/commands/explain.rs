//! `sengi explain`.

use std::path::Path;

use sengi::{GenericSite, Home, HotSpot, Output};
use serde_json::json;

use crate::cli::{Flags, SiteFilter};
use crate::{Failure, checked, print, script, terminal};

pub fn explain(file: &Path, json: bool, filter: &SiteFilter, flags: &Flags) -> Result<(), Failure> {
    let mut options = flags.options();
    options.explain = true;
    let Output { allocations: mut sites, hot_spots, warnings, .. } = checked(script(file)?.compile(&options), flags)?;
    if options.profile.is_some() {
        for warning in &warnings {
            terminal::warning(warning);
        }
        return explain_time(&hot_spots, json, filter);
    }
    sites.retain(|site| filter.admits(site));
    if let Some(most) = filter.top {
        sites.sort_by_key(|site| std::cmp::Reverse((site.home == Home::Heap, site.is_hot, site.home)));
        sites.truncate(most);
    }
    if !json {
        return print(&sites.iter().map(|site| format!("{site}\n")).collect::<String>());
    }
    let object = |sengi::AllocationSite { file, line, what, home, why, .. }| json!({ "file": file, "line": line, "what": what, "home": home.to_string(), "why": why });
    print(&format!("{:#}\n", sites.into_iter().map(object).collect::<serde_json::Value>()))
}

fn explain_time(spots: &[HotSpot], json: bool, filter: &SiteFilter) -> Result<(), Failure> {
    const USUAL_TOP: usize = 20;
    let spots = spots.iter().filter(|spot| filter.admits_spot(spot)).take(filter.top.unwrap_or(USUAL_TOP));
    if !json {
        return print(&spots.map(|spot| format!("{spot}\n")).collect::<String>());
    }
    let object = |HotSpot { function, file, line, calls, share, generic, .. }: &HotSpot| {
        let site =
            |GenericSite { line, count, why, .. }: &GenericSite| json!({ "line": line, "count": count, "why": why });
        let generic: Vec<_> = generic.iter().map(site).collect();
        json!({ "function": function, "file": file, "line": line, "calls": calls, "share": share, "generic": generic })
    };
    print(&format!("{:#}\n", spots.map(object).collect::<serde_json::Value>()))
}
