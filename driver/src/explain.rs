//! Says where each allocation lives, and why, against its source line.
//!
//! Inlining and specialising fork a site, and each fork has its own home. What is reported is the code that is expected
//! to run: the fast copy of a loop, and a function's specialised copies if it has any. A fork that was inlined is also
//! reported at the line of the call, since that is what decided its fate.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;
use sengi_abi::declaration::FunctionId;
use sengi_abi::program::{Callee, Position};
use sengi_dialects::function::{Convention, Entity, Heat, Origin};
use sengi_dialects::php::{AllocationKind, Obstacle, Placement};
use sengi_dialects::print::Names;
use sengi_dialects::site::{SiteKind, SiteRecord, Sites};
use sengi_dialects::{Escape, Function, Ssa};
use sengi_passes::analysis::world::World;

use crate::Options;

/// Where a value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Home {
    /// Nowhere: its parts are in registers.
    Promoted,
    /// In the executable.
    Static,
    /// It is another value.
    Borrowed,
    /// In its function's stack frame.
    Frame,
    /// In the arena, which is freed a scope at a time.
    Arena,
    /// On the heap, with a count.
    Heap,
}

/// One line of `sengi explain`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct AllocationSite {
    /// An absolute path.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// What is allocated, as in `new Point` or `array`.
    pub what: String,
    /// Where it lives.
    pub home: Home,
    /// The reason, in words that may change.
    pub why: String,
    /// The function that has the line, as in `Shape::area`.
    pub function: String,
    /// Whether it is in code that is predicted to run often.
    pub is_hot: bool,
}

impl Display for AllocationSite {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}: {}: {}", self.file, self.line, self.what, self.home, self.why)
    }
}

/// A line of a function.
type Line = (FunctionId, u32);

/// A site as it is written: its line, and what it allocates.
type Source = (Line, String);

/// One function's part of the registry of sites, and what it takes to read that.
struct Part {
    sites: Sites,
    positions: Vec<Position>,
    is_copy: bool,
}

impl Part {
    /// From the innermost inlined call to the function itself.
    fn lines(&self, origin: Origin) -> impl Iterator<Item = Line> {
        let chain =
            std::iter::successors(self.positions.get(origin.index()), |at| self.positions.get(at.caller as usize));
        chain.filter_map(|at| {
            if let Callee::Function(id) = Callee::from_code(at.callee) { Some((id, at.line)) } else { None }
        })
    }
}

#[derive(Default)]
struct Notes {
    /// Each site before any pass, with its heat, or `None` if it is a constant.
    written: BTreeMap<Source, Option<Heat>>,
    copied: FxHashSet<FunctionId>,
    parts: Vec<Part>,
}

/// One fork's fate.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Fork {
    home: Home,
    why: String,
    /// The call that it was inlined at.
    call: Option<Line>,
    heat: Heat,
    /// Whether it is in the generic entry of a function that has copies.
    is_fallback: bool,
}

pub struct Explainer<'a> {
    world: &'a World,
    /// `None` unless an explanation was asked for.
    notes: Option<Mutex<Notes>>,
}

impl<'a> Explainer<'a> {
    pub fn new(options: &Options, world: &'a World) -> Explainer<'a> {
        Explainer { world, notes: options.explain.then(Mutex::default) }
    }

    fn notes(&self) -> Option<MutexGuard<'_, Notes>> {
        Some(self.notes.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn note_written(&self, func: &Function<Ssa>) {
        let Some(mut notes) = self.notes() else { return };
        let Some(id) = func.declaration() else { return };
        if func.convention == Convention::Direct {
            notes.copied.insert(id);
            return;
        }
        for (_, record) in func.sites.iter() {
            if let Some(placement) = record.placement {
                notes.written.insert(((id, record.line), self.describe(record)), placement.at.map(|(_, heat)| heat));
            }
        }
        for (_, block) in &func.blocks {
            for inst in &block.insts {
                inst.for_sites(|site| {
                    let record = func.sites.get(site.id());
                    // An argument for an unknown callee has a path that makes it a reference, which seldom runs.
                    if record.kind == SiteKind::Reference && block.heat != Heat::Hot {
                        return;
                    }
                    let heat = notes.written.entry(((id, record.line), self.describe(record))).or_default();
                    *heat = Some(block.heat).max(*heat);
                });
            }
        }
    }

    pub fn note_placed(&self, func: &Function<Escape>) {
        if let Some(mut notes) = self.notes() {
            notes.parts.push(Part {
                sites: func.sites.clone(),
                positions: func.origins.iter().map(|(_, &at)| at).collect(),
                is_copy: func.convention == Convention::Direct,
            });
        }
    }

    fn name_of(&self, function: FunctionId) -> String {
        let (declarations, function) = (&self.world.declarations, self.world.declarations.function(function));
        let class = function.class.map(|class| format!("{}::", declarations.class(class).name));
        format!("{}{}", class.unwrap_or_default(), function.name)
    }

    fn describe(&self, record: &SiteRecord) -> String {
        match (record.kind, record.ty.class()) {
            (SiteKind::Object, Some(class)) => format!("new {}", Names::class(&*self.world.declarations, class)),
            (SiteKind::Result, _) => "result of a built-in".to_owned(),
            (kind, _) => kind.to_string(),
        }
    }

    pub fn finish(&self) -> Vec<AllocationSite> {
        let Some(notes) = self.notes() else { return Vec::new() };
        let mut forks: BTreeMap<Source, Vec<Fork>> =
            notes.written.keys().map(|source| (source.clone(), Vec::new())).collect();
        for (record, part) in
            notes.parts.iter().flat_map(|part| part.sites.iter().map(move |(_, record)| (record, part)))
        {
            let Some(placement @ Placement { at: Some((origin, heat)), .. }) = record.placement else { continue };
            let lines: Vec<_> = part.lines(origin).collect();
            let (Some(&(function, _)), Some(&outermost)) = (lines.first(), lines.last()) else { continue };
            let (home, why) = judge(placement, part);
            let is_fallback = !part.is_copy && notes.copied.contains(&outermost.0);
            let fork = Fork { home, why, call: (lines.len() > 1).then_some(outermost), heat, is_fallback };
            forks.entry(((function, record.line), self.describe(record))).or_default().push(fork);
        }
        let mut sites = Vec::new();
        for (source, forks) in &forks {
            self.report(source, notes.written.get(source).copied(), forks, &mut sites);
        }
        sites.sort();
        sites.dedup_by(|later, earlier| later.to_string() == earlier.to_string());
        sites
    }

    fn report(
        &self,
        (line, what): &Source,
        written: Option<Option<Heat>>,
        forks: &[Fork],
        sites: &mut Vec<AllocationSite>,
    ) {
        let mut say = |(function, line): Line, what: String, home, why: String| {
            let unit = &self.world.declarations.units[self.world.declarations.function(function).unit.index()];
            sites.extend((!unit.is_prelude).then(|| AllocationSite {
                file: unit.path.to_string(),
                line,
                what,
                home,
                why,
                function: self.name_of(function),
                is_hot: forks.iter().any(|fork| fork.heat == Heat::Hot),
            }));
        };
        // A site that a pass made is only worth a line in hot code.
        let usual_heat = written.flatten().unwrap_or(Heat::Hot);
        let usual = forks.iter().filter(|fork| fork.heat >= usual_heat && !fork.is_fallback);
        let (inlined, own): (Vec<_>, Vec<_>) = usual.partition(|fork| fork.call.is_some());
        for fork in &inlined {
            if let Some(call) = fork.call {
                say(call, format!("{what} of line {}", line.1), fork.home, fork.why.clone());
            }
        }
        for fork in own.iter() {
            say(*line, what.clone(), fork.home, fork.why.clone());
        }
        let is_on_heap_elsewhere = forks.iter().any(|fork| fork.is_fallback && fork.home == Home::Heap);
        let caveat =
            if is_on_heap_elsewhere { ", unless its function is called through the generic entry" } else { "" };
        let commonest = inlined
            .iter()
            .map(|fork| fork.home)
            .max_by_key(|&home| inlined.iter().filter(|it| it.home == home).count());
        match (written, commonest) {
            _ if !own.is_empty() => {}
            (None, _) => {}
            (Some(None), _) => say(*line, what.clone(), Home::Static, CONSTANT.to_owned()),
            (_, Some(home)) => {
                say(*line, what.clone(), home, format!("that is its commonest home where it is inlined{caveat}"))
            }
            (_, None) => say(*line, what.clone(), Home::Promoted, format!("{UNBUILT}{caveat}")),
        }
    }
}

const CONSTANT: &str = "it is a constant";
const UNBUILT: &str = "nothing needs more than its parts";

fn judge(Placement { kind, obstacle, .. }: Placement, part: &Part) -> (Home, String) {
    let obstacle = obstacle.map(|obstacle| match obstacle {
        Obstacle::Escapes(route, at) if let Some((_, line)) = part.lines(at).last() => {
            format!("{route} at line {line}")
        }
        other => other.to_string(),
    });
    match kind {
        None => (Home::Promoted, UNBUILT.to_owned()),
        Some(AllocationKind::Static) => (Home::Static, CONSTANT.to_owned()),
        Some(AllocationKind::Borrowed) => (Home::Borrowed, "it is the same as its one part".to_owned()),
        Some(AllocationKind::NoRefcount) => (Home::Frame, "it dies before its scope ends".to_owned()),
        Some(AllocationKind::Arena) => match obstacle {
            Some(escape) => (Home::Arena, format!("copied to the heap when it is {escape}")),
            None => (Home::Arena, "it dies before its scope ends".to_owned()),
        },
        Some(AllocationKind::RcHeap) => (Home::Heap, obstacle.unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests;
