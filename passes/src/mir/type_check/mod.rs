//! Finds what is certain to fail if the program gets there. It changes nothing, and never stops a build.
//!
//! The types on the nodes are only predictions, so it walks each function once, in the order in which that runs, and keeps
//! what declarations and literals prove of each variable. A value is at fault only if every value that it may be is, and
//! an object only if every class that it may have is.
//!
//! Code that asks about its surroundings is taken to know what it is doing. Nothing is reported in a branch that depends on
//! such a question, and a file that asks whether some class exists is excused for all classes; so for functions and constants.

use rustc_hash::FxHashSet;
use sengi_abi::declaration::{ClassId, FunctionDeclaration, FunctionId, UnitId};
use sengi_abi::literal::Bytes;
use sengi_dialects::mir::{Body, Module};

use self::family::Family;
use self::flow::{Standing, State};
use self::survey::Survey;
use self::variables::Usage;
use crate::analysis::world::World;

mod arguments;
mod calls;
mod classes;
mod coercion;
mod conditions;
mod expressions;
mod family;
mod flow;
mod known;
mod members;
mod names;
mod properties;
mod survey;
mod variables;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fault {
    UnknownFunction,
    UnknownClass,
    UnknownConstant,
    UnknownMember,
    Inaccessible,
    NotInstantiable,
    BadInheritance,
    WrongArguments,
    WrongType,
    DivisionByZero,
    UndefinedProperty,
    UndefinedVariable,
}

impl Fault {
    /// Whether the program goes on after PHP has complained.
    pub fn is_warning(self) -> bool {
        matches!(self, Fault::UndefinedProperty | Fault::UndefinedVariable)
    }
}

/// How much of a program the files are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// All of it.
    Program,
    /// A part. Other files may declare what it names, and implement its interfaces and abstract classes.
    Library,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub unit: UnitId,
    pub line: u32,
    pub fault: Fault,
    /// The name that it is about.
    pub subject: Bytes,
    pub message: String,
}

/// A finding that has no place yet.
struct Problem {
    fault: Fault,
    subject: Bytes,
    message: String,
}

impl Problem {
    fn new(fault: Fault, subject: &Bytes, message: String) -> Problem {
        Problem { fault, subject: subject.clone(), message }
    }
}

/// What is wrong in the files that are asked about, in the order of the files and their lines.
pub fn type_check(
    module: &Module<'_>,
    world: &World,
    extent: Extent,
    is_wanted: impl Fn(UnitId) -> bool,
) -> Vec<Finding> {
    let mut checker = Checker::new(world, extent);
    checker.survey = Survey::of(module, world);
    checker.evaluate_initializers(module);
    checker.for_bodies(module, &is_wanted, Checker::body);
    for (id, class) in world.declarations.class_ids() {
        if is_wanted(class.unit) && !checker.excused_classes.contains(&id) {
            checker.supertypes(class);
            checker.inheritance(id);
        }
    }
    checker.finish()
}

/// Only the calls of functions that do not exist, which is cheap enough for every build. The findings have no lines.
pub fn unknown_functions(module: &Module<'_>, world: &World) -> Vec<Finding> {
    let mut checker = Checker { gives_hints: false, ..Checker::new(world, Extent::Program) };
    checker.for_bodies(
        module,
        |_| true,
        |checker, body| {
            for name in &body.inventory.functions {
                checker.function_named(name);
            }
        },
    );
    checker.finish()
}

/// The same for the uses of classes that do not exist, in the files that are asked about.
pub fn unknown_classes(module: &Module<'_>, world: &World, is_wanted: impl Fn(UnitId) -> bool) -> Vec<Finding> {
    let mut checker = Checker { gives_hints: false, ..Checker::new(world, Extent::Program) };
    checker.for_bodies(module, &is_wanted, |checker, body| {
        for name in body.inventory.classes() {
            checker.class_name(name);
        }
        for name in &body.inventory.functions {
            checker.note_question(name.global());
        }
    });
    for class in world.declarations.classes.iter().filter(|class| is_wanted(class.unit)) {
        checker.supertypes(class);
    }
    checker.finish()
}

/// Proposes the nearest of the known names, if it is a slip of the fingers away.
fn suggestion<'a>(name: &Bytes, sigil: &str, known: impl Iterator<Item = &'a Bytes>) -> String {
    let (most, key) = ((name.len() / 4).clamp(1, 3), name.lowercase().to_string());
    let near = known.filter(|it| it.len().abs_diff(name.len()) <= most);
    let distances = near.map(|it| (strsim::osa_distance(&key, &it.lowercase().to_string()), it));
    let best = distances.filter(|(distance, _)| *distance <= most).min();
    best.map_or_else(String::new, |(_, best)| format!("; did you mean {sigil}{best}?"))
}

struct Checker<'a> {
    world: &'a World,
    extent: Extent,
    /// Whether a finding proposes a name, which takes a search through all of them.
    gives_hints: bool,
    family: Family<'a>,
    survey: Survey,
    findings: Vec<Finding>,

    /// The kinds of name that each file asks about.
    excused: FxHashSet<(UnitId, Fault)>,
    /// The members that each file asks about, by lowercase name.
    excused_members: FxHashSet<(UnitId, Bytes)>,
    /// What is declared in code of which nothing is reported.
    excused_functions: FxHashSet<FunctionId>,
    excused_classes: FxHashSet<ClassId>,

    unit: UnitId,
    function: FunctionId,
    line: u32,
    /// By local.
    usages: Vec<Usage>,
    /// The properties and calls whose types the function has asked about so far, by name.
    questioned: FxHashSet<Bytes>,
    state: State,
}

impl<'a> Checker<'a> {
    fn new(world: &'a World, extent: Extent) -> Checker<'a> {
        Checker {
            world,
            extent,
            gives_hints: true,
            family: Family::new(world),
            survey: Survey::default(),
            findings: Vec::new(),
            excused: FxHashSet::default(),
            excused_members: FxHashSet::default(),
            excused_functions: FxHashSet::default(),
            excused_classes: FxHashSet::default(),
            unit: UnitId(0),
            function: FunctionId(0),
            line: 0,
            usages: Vec::new(),
            questioned: FxHashSet::default(),
            state: State::default(),
        }
    }

    /// A body is lowered after those that are declared in it, so going backwards checks it before them.
    fn for_bodies(
        &mut self,
        module: &Module<'_>,
        is_wanted: impl Fn(UnitId) -> bool,
        check: impl Fn(&mut Self, &Body<'_>),
    ) {
        for body in module.bodies.iter().rev() {
            self.function = body.function;
            self.unit = self.declaration().unit;
            if is_wanted(self.unit) && !self.world.declarations.unit(self.unit).is_prelude {
                check(self, body);
            }
        }
        self.state = State::default();
    }

    fn finish(mut self) -> Vec<Finding> {
        self.findings.retain(|Finding { unit, fault, subject, .. }| {
            let is_about_member =
                matches!(fault, Fault::UnknownMember | Fault::Inaccessible | Fault::UndefinedProperty);
            let is_asked_about = is_about_member && self.excused_members.contains(&(*unit, subject.lowercase()));
            !is_asked_about && !self.excused.contains(&(*unit, *fault))
        });
        self.findings.sort();
        self.findings.dedup();
        self.findings
    }

    fn report(&mut self, Problem { fault, subject, message }: Problem) {
        if self.state.standing == Standing::Plain {
            self.findings.push(Finding { unit: self.unit, line: self.line, fault, subject, message });
        }
    }

    fn report_any(&mut self, problems: impl IntoIterator<Item = Problem>) {
        for problem in problems {
            self.report(problem);
        }
    }

    /// The function that is being checked.
    fn declaration(&self) -> &'a FunctionDeclaration {
        self.world.declarations.function(self.function)
    }
}
