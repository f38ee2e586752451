//! Classes that a server has linked ahead of its requests.
//!
//! What linking gives depends only on the declaration and on the classes that it builds on. A request still looks those
//! up by name, with autoloading, and takes the prepared class only if it finds the very ones that this was built on.

use std::cell::Cell;

use sengi_abi::declaration::{ClassDeclaration, ClassId, ConstantValue, Initializer, TraitRule};
use sengi_abi::literal::Bytes;
use sengi_abi::program::{decode, encode};
use serde::{Deserialize, Serialize};

use super::link::{self, Bases};
use super::table::Name;
use super::verify::{self, Obligation};
use super::watch;
use crate::global::leak;
use crate::process::{foresight, lessons};
use crate::{Class, Global, Throws, program};

pub(crate) struct Prepared {
    pub(super) class: Class,
    pub(super) name: &'static Name,
    /// In the order in which PHP looks for them.
    bases: Box<[Base]>,
    is_hoistable: bool,
    /// The obligations that each request has to decide. All the rest of verifying it passes without a word.
    pub(super) doubts: Box<[Obligation]>,
    pub(super) effects: watch::Effects,
}

struct Base {
    name: &'static Name,
    class: Class,
    /// As [`link::find_base`] takes them.
    kind: &'static str,
    spelling: &'static Bytes,
}

impl Prepared {
    /// Notes what declaring the class reads, and the class itself, which is about to be used.
    #[cold]
    pub(super) fn survey(&self) {
        foresight::note(foresight::note(self).class.data());
        foresight::note(self.name);
        foresight::note(&*self.class.0.ancestors);
        foresight::note(self.class.used_traits());
        foresight::note(self.class.slot_properties());
        foresight::note(&self.class.declaration().kind);
        foresight::note(self.class.0.defaults.get().map_or(&[][..], |defaults| defaults));
        for base in foresight::note(&*self.bases) {
            foresight::note(base.name);
        }
        self.effects.survey();
    }

    pub(super) fn may_hoist(&self) -> bool {
        self.is_hoistable && self.bases.iter().all(|parent| parent.name.class().is_some())
    }

    /// Whether the names of its bases mean what they did. It autoloads them, up to the first that does not.
    pub(super) fn finds_its_bases(&self) -> Throws<bool> {
        for base in &self.bases {
            if base.name.class().map_or_else(|| link::find_base(base.kind, base.spelling), Ok)? != base.class {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn new(id: ClassId, bases: &Bases) -> Prepared {
        let (class, mut doubts) = link::assemble(id, bases);
        doubts.retain(|&obligation| !verify::is_beyond_doubt(class, obligation));
        if has_only_literals(class) {
            class.0.starts_initialized.set(class.initialize().is_ok());
        }
        let declaration = class.declaration();
        let of_kind = |kind| {
            move |(spelling, &class): (&'static Bytes, &Class)| Base {
                name: Name::of(&spelling.into()),
                class,
                kind,
                spelling,
            }
        };
        let traits = declaration.traits.iter().zip(&bases.traits).map(of_kind("Trait"));
        let parent = declaration.parent.iter().zip(&bases.parent).map(of_kind("Class"));
        let interfaces = declaration.interfaces.iter().zip(&bases.interfaces).map(of_kind("Interface"));
        Prepared {
            class,
            name: Name::of(class.name()),
            bases: traits.chain(parent).chain(interfaces).collect(),
            is_hoistable: link::is_hoistable(declaration),
            doubts: doubts.into(),
            effects: watch::Effects::of(class, program::watches(id)),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Lesson {
    id: ClassId,
    parent: Option<ClassId>,
    interfaces: Vec<ClassId>,
    traits: Vec<ClassId>,
}

/// Counts what makes the outcome of a verification depend on the request, or show in it.
static INCIDENTS: Global<Cell<usize>> = Global::new(Cell::new(0));

pub(crate) fn note_incident() {
    INCIDENTS.set(INCIDENTS.get().wrapping_add(1));
}

/// Does some work, and says whether it had incidents, which do not count.
pub(super) fn apart<R>(work: impl FnOnce() -> R) -> (R, bool) {
    let (before, result) = (INCIDENTS.get(), work());
    (result, INCIDENTS.replace(before) != before)
}

/// Says that a class has been linked, and verified without an incident.
pub(super) fn note(class: Class, bases: &Bases) {
    let id = class.0.id;
    // Late code has other ids in each request.
    let is_compiled = |class: &Class| class.0.id.index() < program::class_records().len();
    let all_bases = || bases.parent.iter().chain(&bases.interfaces).chain(&bases.traits);
    if !lessons::are_wanted() || program::prepared(id).get().is_some() || !all_bases().chain([&class]).all(is_compiled)
    {
        return;
    }
    if bases.traits.len() == class.declaration().traits.len() && names_traits_plainly(class) {
        let ids = |classes: &[Class]| classes.iter().map(|class| class.0.id).collect();
        let parent = bases.parent.map(|parent| parent.0.id);
        lessons::note(
            learn,
            &encode(&Lesson { id, parent, interfaces: ids(&bases.interfaces), traits: ids(&bases.traits) }),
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
        program::prepared(lesson.id).get_or_init(|| leak(Prepared::new(lesson.id, &bases)));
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
