//! Classes that a server has linked ahead of its requests.
//!
//! What linking gives depends only on the declaration and on the classes that it builds on. A request still looks those
//! up by name, with autoloading, and takes the prepared class only if it finds the very ones that this was built on.

use std::cell::Cell;

use sengi_abi::declaration::{ClassDeclaration, ClassId, ConstantValue, Initializer, TraitRule};
use sengi_abi::program::{Watch, decode, encode};
use serde::{Deserialize, Serialize};

use super::link::{self, Bases};
use super::table::Registration;
use super::verify::{self, Obligation};
use super::watch;
use crate::global::leak;
use crate::process::lessons;
use crate::{Class, Global, program};

pub(crate) struct Prepared {
    pub(super) class: Class,
    pub(super) bases: Bases,
    pub(super) obligations: Vec<Obligation>,
    /// The obligations that depend on other classes, if verifying it says nothing once those are met.
    doubts: Option<Vec<Obligation>>,
    pub(super) is_hoistable: bool,
    pub(super) registration: Registration,
    /// The cells of the program whose facts it upholds.
    pub(super) watches: Vec<Watch>,
}

impl Prepared {
    /// Whether verifying it can be left out.
    pub(super) fn is_sound(&self) -> bool {
        self.doubts.as_ref().is_some_and(|doubts| verify::are_met(self.class, doubts))
    }
}

#[derive(Serialize, Deserialize)]
struct Lesson {
    id: ClassId,
    parent: Option<ClassId>,
    interfaces: Vec<ClassId>,
    traits: Vec<ClassId>,
    is_sound: bool,
}

/// Counts what makes the outcome of a verification depend on the request, or show in it.
static INCIDENTS: Global<Cell<usize>> = Global::new(Cell::new(0));

pub(crate) fn note_incident() {
    INCIDENTS.set(INCIDENTS.get().wrapping_add(1));
}

pub(super) fn incidents() -> usize {
    INCIDENTS.get()
}

/// Does some work, and says whether it had incidents, which do not count.
pub(super) fn apart<R>(work: impl FnOnce() -> R) -> (R, bool) {
    let (before, result) = (incidents(), work());
    (result, INCIDENTS.replace(before) != before)
}

/// Says that a class has been linked and verified.
pub(super) fn note(class: Class, bases: &Bases, is_sound: bool) {
    let id = class.0.id;
    // Late code has other ids in each request.
    let is_compiled = |class: &Class| class.0.id.index() < program::class_records().len();
    let all_bases = || bases.parent.iter().chain(&bases.interfaces).chain(&bases.traits);
    if !lessons::are_wanted() || program::prepared(id).get().is_some() || !all_bases().chain([&class]).all(is_compiled)
    {
        return;
    }
    if names_traits_plainly(class) {
        let ids = |classes: &[Class]| classes.iter().map(|class| class.0.id).collect();
        let parent = bases.parent.map(|parent| parent.0.id);
        lessons::note(
            learn,
            &encode(&Lesson { id, parent, interfaces: ids(&bases.interfaces), traits: ids(&bases.traits), is_sound }),
        );
    }
}

/// An alias in a rule would have to be looked up, and between requests there are none.
fn names_traits_plainly(class: Class) -> bool {
    let is_plain = |name: &[u8]| class.used_traits().iter().any(|used| used.name().eq_ignore_ascii_case(name));
    class.declaration().trait_rules.iter().all(|rule| match rule {
        TraitRule::Prefer { from, excluded, .. } => excluded.iter().chain([from]).all(|name| is_plain(name)),
        TraitRule::Alias { from, .. } => from.iter().all(|name| is_plain(name)),
    })
}

fn learn(argument: &[u8]) {
    let lesson: Lesson = decode(argument);
    if let Some(bases) = bases_of(&lesson) {
        program::prepared(lesson.id).get_or_init(|| {
            let (class, obligations) = link::assemble(lesson.id, &bases);
            let is_doubtful = |obligation: &Obligation| apart(|| verify::are_met(class, &[*obligation])).1;
            let doubts = lesson.is_sound.then(|| obligations.iter().copied().filter(is_doubtful).collect());
            let mut watches = program::watches(lesson.id);
            watches.retain(|watch| watch::upholds(class, &watch.fact, class));
            let registration = Registration::of(class.name());
            if lesson.is_sound && has_only_literals(class) {
                class.initialize().ok();
            }
            let is_hoistable = link::is_hoistable(class.declaration());
            leak(Prepared { class, bases, obligations, doubts, is_hoistable, registration, watches })
        });
    }
}

/// Whether its constants and defaults can be worked out without running code.
fn has_only_literals(class: Class) -> bool {
    let is_literal = |value: &Initializer| matches!(value, Initializer::Literal(_));
    let ClassDeclaration { constants, properties, .. } = class.declaration();
    let mut bases = class.parent().into_iter().chain(class.interfaces().iter().chain(class.used_traits()).copied());
    constants.iter().all(|constant| matches!(&constant.value, ConstantValue::Plain(value) if is_literal(value)))
        && properties.iter().flat_map(|property| &property.default).all(is_literal)
        && bases.all(has_only_literals)
}

/// `None` while one of them has not been prepared.
fn bases_of(lesson: &Lesson) -> Option<Bases> {
    let class_of = |&id: &ClassId| match program::class_declaration(id) {
        declaration if program::unit(declaration.unit).is_prelude => Class::loaded(&declaration.name),
        _ => Some(program::prepared(id).get()?.class),
    };
    let all = |ids: &[ClassId]| ids.iter().map(class_of).collect::<Option<Vec<_>>>();
    let parent = if let Some(parent) = &lesson.parent { Some(class_of(parent)?) } else { None };
    Some(Bases { parent, interfaces: all(&lesson.interfaces)?, traits: all(&lesson.traits)? })
}

/// A built-in class is the same in every request, so it can be there from the start.
pub(super) fn note_builtin(class: Class) {
    lessons::note(|name| _ = Class::loaded(name), class.name());
}
