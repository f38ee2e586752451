//! Finds what is certain to fail if the program gets there. It changes nothing, and never stops a build.
//!
//! It goes by declarations and literals alone, since the types on the nodes are only predictions. A file that asks
//! whether something exists is taken to know what it is doing with names of that kind.

use rustc_hash::FxHashSet;
use sengi_abi::declaration::{ClassId, FunctionId, Passing, Role, Signature, UnitId};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Argument, Body, Callee, ClassRef, GlobalName, Kind, Module, Node, Storage};

use crate::analysis::world::{Resolved, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fault {
    UnknownFunction,
    UnknownClass,
    UnknownConstant,
    UnknownMember,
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
pub fn type_check(module: &Module<'_>, world: &World<'_>) -> Vec<Finding> {
    let mut checker = Checker { world, findings: Vec::new(), excused: FxHashSet::default(), unit: UnitId(0), line: 0 };
    for body in &module.bodies {
        checker.unit = world.declarations.function(body.function).unit;
        if !world.declarations.units[checker.unit.index()].is_prelude {
            body.for_nodes(|node| checker.node(node, body));
            checker.variables(body);
        }
    }
    let Checker { mut findings, excused, .. } = checker;
    findings.retain(|finding| !excused.contains(&(finding.unit, finding.fault)));
    findings.sort();
    findings.dedup();
    findings
}

/// The number of characters to insert, delete, replace or swap to get from one name to the other.
fn distance(from: &[u8], to: &[u8]) -> usize {
    let mut table = vec![vec![0; to.len() + 1]; from.len() + 1];
    for (row, column) in (0..=from.len()).flat_map(|row| (0..=to.len()).map(move |column| (row, column))) {
        let same = |back: usize, over: usize| from[row - back].eq_ignore_ascii_case(&to[column - over]);
        table[row][column] = match (row, column) {
            (0, length) | (length, 0) => length,
            (2.., 2..) if same(1, 2) && same(2, 1) && !same(1, 1) => table[row - 2][column - 2] + 1,
            _ => (table[row - 1][column - 1] + usize::from(!same(1, 1)))
                .min(table[row - 1][column].min(table[row][column - 1]) + 1),
        };
    }
    table[from.len()][to.len()]
}

fn suggestion<'a>(name: &Bytes, known: impl Iterator<Item = &'a Bytes>) -> String {
    let most = (name.len() / 4).clamp(1, 3);
    let near = known.filter(|it| it.len().abs_diff(name.len()) <= most).map(|it| (distance(name, it), it));
    near.filter(|(distance, _)| *distance <= most)
        .min()
        .map_or_else(String::new, |(_, best)| format!("; did you mean {best}?"))
}

struct Checker<'a> {
    world: &'a World<'a>,
    findings: Vec<Finding>,
    excused: FxHashSet<(UnitId, Fault)>,
    unit: UnitId,
    line: u32,
}

impl Checker<'_> {
    fn report(&mut self, fault: Fault, subject: &Bytes, message: String) {
        self.findings.push(Finding { unit: self.unit, line: self.line, fault, subject: subject.clone(), message });
    }

    fn node(&mut self, node: &Node<'_>, body: &Body<'_>) {
        self.line = node.line;
        let scope = self.world.scope(body.function);
        match &node.kind {
            Kind::Constant(name) => self.constant(name),
            Kind::ClassConstant { class, .. } | Kind::StaticProperty { class, .. } => _ = self.class(class, scope),
            Kind::Call { callee: Callee::Function(name), arguments, .. } => {
                match self.world.function_named(name, body.function) {
                    Resolved::Builtin(id) => {
                        let builtin = &self.world.library[id];
                        self.note_question(&builtin.name);
                        self.arguments(&builtin.name, &builtin.signature, arguments, true);
                    }
                    Resolved::User { function, .. } => self.user_call(Some(function), arguments),
                    Resolved::Unknown => self.unresolved_function(name),
                }
            }
            Kind::Call { callee: Callee::New { class, .. }, arguments, .. } => {
                let constructor =
                    self.class(class, scope).and_then(|it| self.world.method_of(it, &"__construct".into(), scope));
                self.user_call(constructor, arguments);
            }
            Kind::Call { callee: Callee::Static { class, name }, arguments, .. } => {
                let class = self.class(class, scope);
                self.method(class, name, arguments, scope);
            }
            Kind::Call { callee: Callee::Method { object, name }, arguments, .. } => {
                let class = match &object.kind {
                    Kind::This => scope.filter(|&class| self.world.is_leaf(class)),
                    Kind::Call { callee: Callee::New { class, .. }, .. } => self.world.resolve(class, scope),
                    _ => None,
                };
                self.method(class, name, arguments, scope);
            }
            _ => {}
        }
    }

    fn note_question(&mut self, function: &Bytes) {
        let faults: &[Fault] = match &**function {
            b"function_exists" | b"is_callable" => &[Fault::UnknownFunction, Fault::UnknownConstant],
            b"class_exists" | b"interface_exists" => &[Fault::UnknownClass],
            b"defined" | b"define" => &[Fault::UnknownConstant],
            b"method_exists" => &[Fault::UnknownMember],
            b"extension_loaded" => &[Fault::UnknownFunction, Fault::UnknownClass, Fault::UnknownConstant],
            _ => &[],
        };
        self.excused.extend(faults.iter().map(|&fault| (self.unit, fault)));
    }

    fn unresolved_function(&mut self, name: &GlobalName) {
        let global = name.fallback.as_ref().unwrap_or(&name.name);
        if !self.world.declares_function(&name.name) && !self.world.declares_function(global) {
            let builtins =
                self.world.library.manifest.builtins.iter().filter(|it| it.class.is_none()).map(|it| &it.name);
            let declared =
                self.world.declarations.functions.iter().filter(|it| it.role == Role::Function).map(|it| &it.name);
            let hint = suggestion(global, builtins.chain(declared));
            self.report(Fault::UnknownFunction, global, format!("Call to undefined function {name}(){hint}"));
        }
    }

    fn constant(&mut self, name: &GlobalName) {
        let (defined, library) = (&self.world.usage.constants, self.world.library);
        let exists = |name: &Bytes| defined.contains_key(name) || library.constant(name).is_some();
        if !exists(&name.name) && !name.fallback.as_ref().is_some_and(exists) {
            let global = name.fallback.as_ref().unwrap_or(&name.name);
            let hint = suggestion(global, library.manifest.constants.iter().map(|it| &it.0).chain(defined.keys()));
            self.report(Fault::UnknownConstant, global, format!("Undefined constant \"{name}\"{hint}"));
        }
    }

    fn class(&mut self, class: &ClassRef<'_>, scope: Option<ClassId>) -> Option<ClassId> {
        if let ClassRef::Named(name) = class
            && !self.world.declares_class(name)
        {
            let prelude = self.world.library.manifest.prelude.iter().flat_map(|file| &file.classes);
            let hint = suggestion(name, self.world.declarations.classes.iter().map(|it| &it.name).chain(prelude));
            self.report(Fault::UnknownClass, name, format!("Class \"{name}\" not found{hint}"));
        }
        self.world.resolve(class, scope)
    }

    fn method(&mut self, class: Option<ClassId>, name: &Node<'_>, arguments: &[Argument<'_>], scope: Option<ClassId>) {
        let Some((class, name)) = class.zip(name.kind.string()) else { return };
        if [&name.lowercase()[..], b"__call", b"__callstatic"].iter().all(|name| self.world.lacks_method(class, name)) {
            let declaration = self.world.declarations.class(class);
            let hint =
                suggestion(name, declaration.methods.iter().map(|&it| &self.world.declarations.function(it).name));
            if declaration.interfaces.is_empty() || self.world.is_leaf(class) {
                self.report(
                    Fault::UnknownMember,
                    name,
                    format!("Call to undefined method {}::{name}(){hint}", declaration.name),
                );
            }
        }
        self.user_call(self.world.method_of(class, name, scope), arguments);
    }

    fn user_call(&mut self, function: Option<FunctionId>, arguments: &[Argument<'_>]) {
        if let Some(function) = function.map(|id| self.world.declarations.function(id)) {
            self.arguments(&function.name, &function.signature, arguments, false);
        }
    }

    fn arguments(&mut self, name: &Bytes, signature: &Signature, arguments: &[Argument<'_>], is_builtin: bool) {
        if arguments.iter().any(|argument| argument.spread || argument.name.is_some()) {
            return;
        }
        let (given, least, most) = (arguments.len(), signature.required(), signature.parameters.len());
        if given < least {
            self.report(
                Fault::WrongArguments,
                name,
                format!("Too few arguments to {name}(): {given} passed, {least} expected"),
            );
        } else if is_builtin && given > most && signature.variadic().is_none() {
            self.report(
                Fault::WrongArguments,
                name,
                format!("Too many arguments to {name}(): {given} passed, at most {most} expected"),
            );
        }
        let is_strict = self.world.declarations.units[self.unit.index()].strict_types;
        for ((argument, parameter), number) in arguments.iter().zip(&signature.parameters).zip(1..) {
            let kinds = match &argument.value.kind {
                Kind::Literal(Literal::Null) if is_builtin && !is_strict => continue,
                Kind::Literal(literal) => Kinds::of(literal.tag()),
                Kind::Array { .. } => Kinds::ARRAY,
                Kind::Concat { .. } => Kinds::STRING,
                _ => continue,
            };
            let coercible = Kinds::SCALAR - Kinds::NULL;
            let reaches = match kinds {
                _ if !is_strict && coercible.contains(kinds) => coercible,
                Kinds::INT => Kinds::NUMBER,
                _ => kinds,
            };
            if let Some(declared) =
                parameter.declared.as_ref().filter(|declared| !declared.possible().intersects(reaches))
            {
                let given = kinds.tags().map(|tag| tag.to_string()).collect::<String>();
                let message = format!(
                    "{name}(): Argument #{number} (${}) must be of type {declared}, {given} given",
                    parameter.name
                );
                self.report(Fault::WrongArguments, name, message);
            }
        }
    }

    /// A private variable that nothing in its function could write is undefined wherever it is read.
    fn variables(&mut self, body: &Body<'_>) {
        let function = self.world.declarations.function(body.function);
        let (mut reads, mut written) = (Vec::new(), FxHashSet::default());
        body.roots().for_each(|root| self.note_uses(root, body, false, &mut reads, &mut written));
        for (local, line) in reads {
            let variable = &body.locals[local];
            if let Some(name) = variable.name.as_ref().filter(|name| !function.captures.contains(name))
                && variable.storage == Storage::Private
                && local >= function.signature.parameters.len()
                && !written.contains(&local)
            {
                self.line = line;
                let others = body.locals.iter().filter_map(|it| it.name.as_ref()).filter(|other| *other != name);
                self.report(
                    Fault::UndefinedVariable,
                    name,
                    format!("Undefined variable ${name}{}", suggestion(name, others)),
                );
            }
        }
    }

    /// A use that is `excused` writes the variable, or does not mind its absence.
    fn note_uses(
        &self,
        node: &Node<'_>,
        body: &Body<'_>,
        excused: bool,
        reads: &mut Vec<(usize, u32)>,
        written: &mut FxHashSet<usize>,
    ) {
        let by_value = |name| match self.world.function_named(name, body.function) {
            Resolved::Builtin(id) => {
                self.world.library[id].signature.parameters.iter().all(|it| it.passing == Passing::Value)
            }
            Resolved::User { function, .. } => {
                self.world.declarations.function(function).signature.reference_mask() == 0
            }
            Resolved::Unknown => false,
        };
        // How many of its first children are excused.
        let mut count = match &node.kind {
            Kind::Local(local) | Kind::Static { local, .. } if excused || !matches!(node.kind, Kind::Local(_)) => {
                written.insert(local.0);
                0
            }
            Kind::Local(local) => return reads.push((local.0, node.line)),
            Kind::Element { .. } | Kind::Property { .. } | Kind::ShortCircuit(_) | Kind::NullSafe(_) => {
                usize::from(excused)
            }
            Kind::Store { .. } | Kind::CoalesceStore { .. } | Kind::Reference(_) => 1,
            Kind::Quietly(_) | Kind::Isset(_) | Kind::Coalesce(..) | Kind::Silence(_) => 1,
            Kind::Call { callee: Callee::Function(name), .. } if by_value(name) => 0,
            Kind::Call { .. } => usize::MAX,
            _ => 0,
        };
        node.for_children(|child| {
            self.note_uses(child, body, count > 0, reads, written);
            count = count.saturating_sub(1);
        });
    }
}
