//! Reads a profile, and says what it shows of the program.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::sync::Arc;

use sengi_abi::declaration::{Declarations, Role};
use sengi_abi::profile::{Observation, Profile, Sole};
use sengi_abi::tag::Kinds;
use sengi_passes::analysis::probes::Subject;
use sengi_passes::chain::Guide;
use sengi_passes::mir::apply_profile::Usage;

use crate::{Error, sources};

/// A place that ran less than this part of its function's steps is not worth a line.
const SMALLEST_SHARE: f64 = 0.01;

/// A function in which a profiled program spent its time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HotSpot {
    /// Its name, with that of its class.
    pub function: String,
    /// The file that it is in.
    pub file: String,
    /// The line that it starts on.
    pub line: u32,
    /// How often it was called.
    pub calls: u64,
    /// Its part of all the calls, branches and reads that were counted, from 0 to 1.
    pub share: f64,
    /// What stays generic in it, the most frequent first.
    pub generic: Vec<GenericSite>,
}

/// A place whose values had no one type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GenericSite {
    /// The line that it is on.
    pub line: u32,
    /// How often it ran.
    pub count: u64,
    /// What it is, and what was seen there.
    pub why: String,
}

impl Display for HotSpot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let HotSpot { function, file, line, calls, share, generic } = self;
        write!(f, "{file}:{line}: {function} takes {:.1}% of the steps, in {calls} calls", 100.0 * share)?;
        generic.iter().try_for_each(|GenericSite { line, count, why }| {
            write!(f, "\n  line {line} stays generic, {count} times: {why}")
        })
    }
}

/// A damaged profile gives a warning, and the source then guides.
pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Guide, Error> {
    Ok(match Profile::parse(&sources::read(path)?) {
        Ok(profile) => Guide::Profile(Arc::new(profile)),
        Err(problem) => {
            warnings.push(format!("the profile {} is not used, since {problem}", path.display()));
            Guide::Source
        }
    })
}

/// The warning about a profile that does not fit the program, or a part of it.
pub fn staleness(path: &Path, usages: &[Usage]) -> Option<String> {
    let changed = usages.iter().filter(|usage| usage.steps.is_none()).count();
    let problem = match changed {
        _ if changed == usages.len() => "it fits no function of this program".to_owned(),
        0 => return None,
        _ => format!("{changed} of its {} functions have changed", usages.len()),
    };
    Some(format!("the profile {} is stale: {problem}", path.display()))
}

pub fn hot_spots(usages: &[Usage], declarations: &Declarations) -> Vec<HotSpot> {
    let total: f64 = usages.iter().filter_map(|usage| usage.steps).map(|steps| steps as f64).sum();
    let mut spots: Vec<_> = usages.iter().filter_map(|usage| hot_spot(usage, total, declarations)).collect();
    spots.sort_by(|one, other| other.share.total_cmp(&one.share));
    spots
}

fn hot_spot(usage: &Usage, total: f64, declarations: &Declarations) -> Option<HotSpot> {
    let (function, steps) = (declarations.function(usage.function), usage.steps? as f64);
    let frequent = usage.varying.iter().filter(|(.., seen)| seen.count as f64 >= SMALLEST_SHARE * steps);
    let describe = |(line, subject, seen): &(u32, Subject, Observation)| {
        let what = match *subject {
            Subject::Parameter(position) => format!("${}", function.signature.parameters[position].name),
            Subject::Property => "a property".to_owned(),
            Subject::Element => "an element".to_owned(),
            _ => "a call's result".to_owned(),
        };
        let classes = if seen.values.class == Sole::Several { " of several classes" } else { "" };
        let why = format!("{what} was {}{classes}", names_of(seen.values.kinds));
        GenericSite { line: *line, count: seen.count, why }
    };
    let mut generic: Vec<_> = frequent.map(describe).collect();
    generic.sort_by_key(|site| std::cmp::Reverse(site.count));
    let name = match (function.role, function.class) {
        (Role::Method, Some(class)) => format!("{}::{}", declarations.class(class).name, function.name),
        _ => function.name.to_string(),
    };
    let file = declarations.unit(function.unit).path.to_string();
    Some(HotSpot { function: name, file, line: function.lines.0, calls: usage.calls, share: steps / total, generic })
}

/// As PHP spells a union.
fn names_of(kinds: Kinds) -> String {
    kinds.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join("|")
}
