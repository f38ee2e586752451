//! What the program as a whole does, as far as that decides what any one function may assume.
//!
//! A built-in counts as used if it is called by name or named by a string literal. A call of a computed value
//! counts as using all of them.

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::declaration::{
    DeclaredType, FunctionDeclaration, FunctionFlags, FunctionId, Keywords, Parameter, Passing, Role, TraitRule,
};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::manifest::{BuiltinDeclaration, BuiltinFlags};
use sengi_abi::operator::Action;
use sengi_dialects::mir::{
    Argument, Body, Callee, ClassRef, Declarations, Kind, Module, Node, Storage, Variable, VariableTable,
};

use super::library::Library;

#[derive(Default)]
pub struct Usage {
    /// Whether releasing a value can run PHP code.
    pub has_destructors: bool,
    /// Whether anything can tell when an object or a resource dies.
    pub observes_lifetimes: bool,
    /// Whether its own code calls something whose name it has computed.
    pub computes_calls: bool,
    pub includes_files: bool,
    pub has_generators: bool,
    /// Whether `mb_*` may come to assume another encoding than UTF-8.
    pub changes_encoding: bool,
    /// The lowercase names that `class_alias` may introduce, as far as they are written out.
    pub aliases: FxHashSet<Bytes>,
    pub aliases_classes: bool,
    /// The globals that code outside the first script names.
    pub named_globals: FxHashSet<Bytes>,
    /// Whether code may reach a global without naming it.
    pub computes_globals: bool,
    /// By name: the value, if there is one definition and it is a literal.
    pub constants: FxHashMap<Bytes, Option<Literal>>,
    /// The constants that are defined before any code could ask for them.
    pub early_constants: FxHashSet<Bytes>,
    /// The functions that look at their arguments through `func_get_args` and its kin.
    pub inspect_arguments: FxHashSet<FunctionId>,
    /// The lowercase names of the functions and methods that are marked `#[\NoDiscard]`, and of their aliases.
    pub no_discard: FxHashSet<Bytes>,
    /// The same for the built-in methods of the program's classes that give a copy.
    pub copying_methods: FxHashSet<Bytes>,
}

impl Usage {
    pub fn of(module: &Module<'_>, declarations: &Declarations, library: &Library) -> Usage {
        let mut survey =
            Survey { declarations, library, usage: Usage::default(), in_prelude: false, closures: Vec::new() };
        module.bodies.iter().for_each(|body| survey.body(body));
        let mut usage = survey.usage;
        let is_destructor =
            |it: &FunctionDeclaration| it.role == Role::Method && it.name.eq_ignore_ascii_case(b"__destruct");
        // A stream with a wrapper of the program's runs its `stream_close`.
        usage.has_destructors |=
            declarations.functions.iter().any(|it| is_destructor(it) || it.name == *"stream_close");
        usage.observes_lifetimes |= usage.has_destructors;
        usage.note_no_discard(declarations, library);
        usage.has_generators = declarations.functions.iter().any(|it| it.flags.contains(FunctionFlags::GENERATOR));
        if let Some(script) = module.bodies.iter().find(|body| Some(body.function) == declarations.units[0].script) {
            usage.note_early_constants(script.code);
        }
        usage
    }

    /// Takes in the name of an ini setting whose default the program is compiled with.
    pub fn note_setting(&mut self, name: &str) {
        self.changes_encoding |= name.ends_with("charset") || name.ends_with("encoding");
    }

    fn note_no_discard(&mut self, declarations: &Declarations, library: &Library) {
        for function in &declarations.functions {
            if function.annotations.attributes.iter().any(|it| it.name.eq_ignore_ascii_case(b"NoDiscard")) {
                self.no_discard.insert(function.name.lowercase());
            }
        }
        for class in &declarations.classes {
            for rule in &class.trait_rules {
                if let TraitRule::Alias { method, alias: Some(alias), .. } = rule
                    && self.no_discard.contains(&method.lowercase())
                {
                    self.no_discard.insert(alias.lowercase());
                }
            }
            let name = class.name.lowercase();
            let copying = library.methods(&name).filter(|it| it.flags.contains(BuiltinFlags::GIVES_COPY));
            self.copying_methods.extend(copying.map(|method| method.name.lowercase()));
        }
    }

    /// Notes a call that could reach any built-in.
    fn note_computed_call(&mut self, in_prelude: bool) {
        (self.observes_lifetimes, self.changes_encoding) = (true, true);
        self.computes_calls |= !in_prelude;
    }

    /// Returns whether all of the node is declarations, so that what follows is early too.
    fn note_early_constants(&mut self, node: &Node<'_>) -> bool {
        match &node.kind {
            Kind::Block(statements) => statements.iter().all(|statement| self.note_early_constants(statement)),
            Kind::DeclareConstant { name, value, annotated: None } if value.kind.literal().is_some() => {
                self.early_constants.insert(name.clone());
                true
            }
            _ => false,
        }
    }

    fn define(&mut self, name: &Bytes, value: Option<&Literal>) {
        self.constants.entry(name.clone()).and_modify(|known| *known = None).or_insert(value.cloned());
    }
}

struct Survey<'a> {
    declarations: &'a Declarations,
    library: &'a Library,
    usage: Usage,
    in_prelude: bool,
    /// By local of the body at hand: whether it only ever holds a `Closure`.
    closures: Vec<bool>,
}

impl Survey<'_> {
    fn body(&mut self, body: &Body<'_>) {
        let function = self.declarations.function(body.function);
        self.in_prelude = self.declarations.units[function.unit.index()].is_prelude;
        self.closures = closure_locals(body, function, self.library);
        body.for_nodes(|node| match &node.kind {
            Kind::Try { finally: Some(_), .. } if function.flags.contains(FunctionFlags::GENERATOR) => {
                self.usage.has_destructors = true;
            }
            Kind::DeclareConstant { name, value, annotated: None } => self.usage.define(name, value.kind.literal()),
            Kind::DeclareConstant { name, .. } => self.usage.define(name, None),
            // A container that holds a reference keeps it one for as long as it lives.
            Kind::Store { place, action: Action::BindReference, .. } if !matches!(place.kind, Kind::Local(_)) => {
                self.usage.observes_lifetimes = true;
            }
            Kind::Array { elements, .. } if elements.iter().any(|it| matches!(it.value.kind, Kind::Reference(_))) => {
                self.usage.observes_lifetimes = true;
            }
            Kind::Include { .. } => self.usage.includes_files = true,
            Kind::Globals => self.usage.computes_globals = true,
            Kind::Variable { table: VariableTable::Global, name } => match name.kind.string() {
                Some(name) => _ = self.usage.named_globals.insert(name.clone()),
                None => self.usage.computes_globals = true,
            },
            Kind::Literal(Literal::String(text)) if text.len() < 40 => {
                if let Some(id) = self.library.function(&text.lowercase(), false) {
                    self.builtin(&self.library[id], &[]);
                }
            }
            Kind::Call { callee, arguments, .. } => self.call(callee, arguments, body.function),
            Kind::Callable(callee) => self.call(callee, &[], body.function),
            _ => {}
        });
    }

    /// Whatever built-in is behind a `Closure`, the program has named it or computed it where it made that.
    fn is_closure(&self, value: &Node<'_>) -> bool {
        match value.kind {
            Kind::Local(local) => self.closures[local.0],
            Kind::Closure { .. } | Kind::Callable(_) => true,
            _ => false,
        }
    }

    fn call(&mut self, callee: &Callee<'_>, arguments: &[Argument<'_>], caller: FunctionId) {
        match callee {
            Callee::Function(name) => {
                let name = name.fallback.as_ref().unwrap_or(&name.name).lowercase();
                let Some(id) = self.library.function(&name, self.in_prelude) else { return };
                if self.library[id].flags.contains(BuiltinFlags::TAKES_ARGUMENTS) {
                    self.usage.inspect_arguments.insert(caller);
                }
                self.builtin(&self.library[id], arguments);
            }
            Callee::Value(value) if !self.is_closure(value) => self.usage.note_computed_call(self.in_prelude),
            Callee::Static { class: ClassRef::Named(name), .. } | Callee::New { class: ClassRef::Named(name), .. } => {
                // A suspended fiber runs its `finally` blocks when it is destroyed.
                self.usage.has_destructors |= name.eq_ignore_ascii_case(b"Fiber");
                let observes = |method: &BuiltinDeclaration| method.flags.contains(BuiltinFlags::OBSERVES_LIFETIMES);
                self.usage.observes_lifetimes |= self.library.methods(&name.lowercase()).any(observes);
                if name.eq_ignore_ascii_case(b"Closure") || name.eq_ignore_ascii_case(b"ReflectionFunction") {
                    self.usage.note_computed_call(self.in_prelude);
                }
            }
            _ => {}
        }
    }

    fn builtin(&mut self, builtin: &BuiltinDeclaration, arguments: &[Argument<'_>]) {
        let literal = |index: usize| arguments.get(index).and_then(|argument| argument.value.kind.literal());
        let calls_computed = builtin.signature.parameters.iter().zip(arguments).any(|(parameter, argument)| {
            parameter.declared.as_ref().is_some_and(|ty| ty.keywords.contains(Keywords::CALLABLE))
                && !matches!(argument.value.kind, Kind::Literal(_))
                && !self.is_closure(argument.value)
        });
        if calls_computed {
            self.usage.note_computed_call(self.in_prelude);
        }
        self.usage.changes_encoding |= matches!(&*builtin.name, b"mb_internal_encoding" | b"ini_set" | b"ini_alter");
        self.usage.observes_lifetimes |=
            builtin.flags.intersects(BuiltinFlags::OBSERVES_LIFETIMES | BuiltinFlags::RETURNS_RESOURCE);
        match (&*builtin.name, literal(0), literal(1)) {
            (b"define", Some(Literal::String(name)), value) => self.usage.define(name, value),
            (b"class_alias", _, alias) => {
                self.usage.aliases_classes = true;
                if let Some(Literal::String(alias)) = alias {
                    self.usage.aliases.insert(alias.strip_prefix(b"\\").unwrap_or(alias).to_ascii_lowercase().into());
                }
            }
            _ => {}
        }
    }
}

/// The private variables that start as a `Closure` or as nothing, and are only assigned closures that are written out.
fn closure_locals(body: &Body<'_>, function: &FunctionDeclaration, library: &Library) -> Vec<bool> {
    let starts_well = |(position, local): (usize, &Variable)| {
        let is_own = local.name.as_ref().is_some_and(|name| !function.captures.contains(name));
        let is_closure = |parameter: &Parameter| {
            let names_closure = |ty: &DeclaredType| {
                ty.keywords.is_empty() && ty.classes.iter().flatten().all(|name| name.eq_ignore_ascii_case(b"Closure"))
            };
            parameter.passing == Passing::Value
                && !parameter.variadic
                && parameter.declared.as_ref().is_some_and(names_closure)
        };
        is_own
            && local.storage == Storage::Private
            && function.signature.parameters.get(position).is_none_or(is_closure)
    };
    let mut closures: Vec<_> = body.locals.iter().enumerate().map(starts_well).collect();
    body.for_nodes(|node| {
        let mut changes = |mut place: &Node<'_>| {
            while let Kind::Element { container, .. } = &place.kind {
                place = container;
            }
            if let Kind::Local(local) = place.kind {
                closures[local.0] = false;
            }
        };
        match &node.kind {
            Kind::Store { action: Action::Assign, value: Some(value), place }
                if matches!((&place.kind, &value.kind), (Kind::Local(_), Kind::Closure { .. } | Kind::Callable(_))) => {
            }
            Kind::Store { place, .. } | Kind::CoalesceStore { place, .. } | Kind::Reference(place) => changes(place),
            Kind::Yield { value: Some(place), .. } if function.signature.returns_reference => changes(place),
            Kind::Call { callee, arguments, .. } => {
                let builtin = match callee {
                    Callee::Function(name) if name.fallback.is_none() => {
                        library.function(&name.name.lowercase(), false)
                    }
                    _ => None,
                };
                let is_by_value = |position: usize| {
                    builtin.is_some_and(|id| library[id].signature.reference_mask() >> position.min(63) & 1 == 0)
                };
                let shared =
                    arguments.iter().enumerate().filter(|(position, it)| it.name.is_some() || !is_by_value(*position));
                shared.for_each(|(_, argument)| changes(argument.value));
            }
            Kind::Static { local, .. } => closures[local.0] = false,
            _ => {}
        }
    });
    closures
}
