//! Finds what is certain to fail if the program gets there. It changes nothing, and never stops a build.
//!
//! It goes by declarations and literals alone, since the types on the nodes are only predictions. A file that asks
//! whether something exists is taken to know what it is doing with names of that kind.

use rustc_hash::FxHashSet;
use sengi_abi::declaration::{ClassId, FunctionId, Role, UnitId};
use sengi_abi::literal::Bytes;
use sengi_dialects::mir::{Body, Callee, GlobalName, Kind, Module, Node};

use self::variables::Known;
use crate::analysis::functions::Resolved;
use crate::analysis::world::World;

mod arguments;
mod classes;
mod variables;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fault {
    UnknownFunction,
    UnknownClass,
    UnknownConstant,
    UnknownMember,
    NotInstantiable,
    WrongArguments,
    /// The only one that PHP merely warns of.
    UndefinedVariable,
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

/// In the order of the files and their lines.
pub fn type_check(module: &Module<'_>, world: &World) -> Vec<Finding> {
    let mut checker = Checker::new(world);
    checker.for_bodies(module, |checker, body| {
        checker.variables(body);
        body.for_nodes(|node| checker.node(node));
    });
    world.declarations.classes.iter().for_each(|class| checker.supertypes(class));
    checker.finish()
}

/// Only the calls of functions that do not exist, which is cheap enough for every build.
pub fn unknown_functions(module: &Module<'_>, world: &World) -> Vec<Finding> {
    let mut checker = Checker::new(world);
    checker.for_bodies(module, |checker, body| {
        body.for_nodes(|node| {
            if let Kind::Call { callee: Callee::Function(name), .. } = &node.kind {
                checker.line = node.line;
                checker.function_named(name);
            }
        });
    });
    checker.finish()
}

/// Only the uses of classes that do not exist, in the files that are asked about.
pub fn unknown_classes(module: &Module<'_>, world: &World, is_wanted: impl Fn(UnitId) -> bool) -> Vec<Finding> {
    let mut checker = Checker::new(world);
    checker.for_bodies(module, |checker, body| {
        if !is_wanted(checker.unit) {
            return;
        }
        body.for_nodes(|node| match &node.kind {
            Kind::ClassConstant { class, .. }
            | Kind::StaticProperty { class, .. }
            | Kind::Call { callee: Callee::New { class, .. } | Callee::Static { class, .. }, .. } => {
                _ = checker.class(class)
            }
            Kind::Call { callee: Callee::Function(name), .. } => {
                checker.note_question(name.fallback.as_ref().unwrap_or(&name.name))
            }
            _ => {}
        });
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
    findings: Vec<Finding>,
    excused: FxHashSet<(UnitId, Fault)>,
    unit: UnitId,
    function: FunctionId,
    line: u32,
    /// What each of the function's variables holds, where that never changes.
    locals: Vec<Option<Known>>,
}

impl<'a> Checker<'a> {
    fn new(world: &'a World) -> Checker<'a> {
        let (findings, excused, locals) = Default::default();
        Checker { world, findings, excused, unit: UnitId(0), function: FunctionId(0), line: 0, locals }
    }

    fn for_bodies(&mut self, module: &Module<'_>, check: impl Fn(&mut Self, &Body<'_>)) {
        for body in &module.bodies {
            (self.function, self.unit) = (body.function, self.world.declarations.function(body.function).unit);
            if !self.world.declarations.units[self.unit.index()].is_prelude {
                check(self, body);
            }
        }
    }

    fn finish(self) -> Vec<Finding> {
        let Checker { mut findings, excused, .. } = self;
        findings.retain(|finding| !excused.contains(&(finding.unit, finding.fault)));
        findings.sort();
        findings.dedup();
        findings
    }

    fn report(&mut self, fault: Fault, subject: &Bytes, message: String) {
        self.findings.push(Finding { unit: self.unit, line: self.line, fault, subject: subject.clone(), message });
    }

    fn scope(&self) -> Option<ClassId> {
        self.world.declarations.function(self.function).scope()
    }

    fn node(&mut self, node: &Node<'_>) {
        self.line = node.line;
        match &node.kind {
            Kind::Constant(name) => self.constant(name),
            Kind::ClassConstant { class, name } => _ = self.class_constant(class, name),
            Kind::StaticProperty { class, .. } => _ = self.class(class),
            Kind::Callable(callee) => _ = self.callee(callee),
            Kind::Call { callee, arguments, .. } => {
                self.callee(callee).into_iter().for_each(|target| self.arguments(&target, arguments));
            }
            _ => {}
        }
    }

    /// Gives what a call reaches, if that is certain.
    fn callee(&mut self, callee: &Callee<'_>) -> Option<arguments::Target<'a>> {
        match callee {
            Callee::Function(name) => match self.function_named(name) {
                Some(Resolved::Builtin(id)) => Some(self.builtin(&self.world.library[id])),
                Some(Resolved::User(function)) => Some(self.declared(function)),
                None => None,
            },
            Callee::New { class, .. } => self.class(class).and_then(|class| self.constructor(class)),
            Callee::Static { class, name } => self.class(class).and_then(|class| self.method(class, name)),
            Callee::Method { object, name } => self.method(self.known(object)?.class?, name),
            Callee::Value(_) => None,
        }
    }

    fn function_named(&mut self, name: &GlobalName) -> Option<Resolved> {
        let (world, global) = (self.world, name.fallback.as_ref().unwrap_or(&name.name));
        let resolved = world.functions.likely(name, self.function);
        match resolved {
            Some(Resolved::Builtin(id)) => self.note_question(&world.library[id].name),
            None if !world.functions.declares(&name.name) && !world.functions.declares(global) => {
                let builtins =
                    world.library.manifest.builtins.iter().filter(|it| it.class.is_none()).map(|it| &it.name);
                let declared =
                    || world.declarations.functions.iter().filter(|it| it.role == Role::Function).map(|it| &it.name);
                let hints =
                    [suggestion(global, "", builtins.chain(declared())), suggestion(&name.name, "", declared())];
                let hint = hints.into_iter().find(|hint| !hint.is_empty()).unwrap_or_default();
                self.report(Fault::UnknownFunction, global, format!("Call to undefined function {name}(){hint}"));
            }
            _ => {}
        }
        resolved
    }

    fn note_question(&mut self, function: &Bytes) {
        let faults: &[Fault] = match &**function {
            b"function_exists" | b"is_callable" => &[Fault::UnknownFunction, Fault::UnknownConstant],
            b"class_exists" | b"interface_exists" | b"trait_exists" | b"enum_exists" => &[Fault::UnknownClass],
            b"defined" | b"define" => &[Fault::UnknownConstant],
            b"method_exists" => &[Fault::UnknownMember],
            b"extension_loaded" => &[Fault::UnknownFunction, Fault::UnknownClass, Fault::UnknownConstant],
            _ => &[],
        };
        self.excused.extend(faults.iter().map(|&fault| (self.unit, fault)));
    }

    fn constant(&mut self, name: &GlobalName) {
        let (defined, library) = (&self.world.hints.constants, &*self.world.library);
        let exists = |name: &Bytes| defined.contains_key(name) || library.constant(name).is_some();
        if !exists(&name.name) && !name.fallback.as_ref().is_some_and(exists) {
            let global = name.fallback.as_ref().unwrap_or(&name.name);
            let hint =
                suggestion(global, "", library.manifest.constants.iter().map(|it| &it.name).chain(defined.keys()));
            self.report(Fault::UnknownConstant, global, format!("Undefined constant \"{name}\"{hint}"));
        }
    }
}
