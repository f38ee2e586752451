//! Which functions a program is likely to run. It is a prediction, and nothing may rely on it.
//!
//! Every file's top level runs. Code that runs *mentions* names, in calls and in its strings. A function runs once its name
//! is mentioned, and a method once its name and its class are. To follow what frameworks do:
//!
//! | This | Counts as a mention of |
//! |---|---|
//! | A string that starts a concatenation and has a backslash | Every class whose name starts so |
//! | A computed method of `$this` or `static` | Every method of the class and of those below it |
//! | A constructor | The classes of its parameters, which a container may make |
//! | A computed `new` | Each class that no code names at all, once one of its ancestors is mentioned |
//!
//! The keys of an autoloader's map from classes to files mention nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::declaration::*;
use sengi_abi::literal::{Bytes, Literal, LiteralKey};
use sengi_dialects::mir::{Body, Callee, ClassRef, Kind, Module, Node};

use super::world::World;

/// A longer string is prose or data.
const LONGEST_MENTION: usize = 256;

/// By function id.
pub fn likely_reached(module: &Module<'_>, world: &World) -> Vec<bool> {
    let declarations = &*world.declarations;
    let mut search = Search::new(world);
    let mut bodies = vec![None; declarations.functions.len()];
    for body in &module.bodies {
        bodies[body.function.index()] = Some(body);
    }
    for &script in declarations.units.iter().flat_map(|unit| unit.script.iter().chain(&unit.sequels)) {
        search.reach(script);
    }
    let mut orphans = None;
    while !search.waiting.is_empty() {
        while let Some(function) = search.waiting.pop() {
            for root in bodies[function.index()].into_iter().flat_map(Body::roots) {
                search.visit(root, declarations.function(function).class);
            }
        }
        if search.computes_classes {
            for &orphan in orphans.get_or_insert_with(|| unnamed_classes(module, declarations)).iter() {
                if search.has_mentioned_ancestor(orphan) {
                    search.use_class(orphan);
                }
            }
        }
    }
    search.is_reached
}

fn supertypes(class: &ClassDeclaration) -> impl Iterator<Item = &Bytes> {
    class.parent.iter().chain(&class.interfaces).chain(&class.traits)
}

/// The classes that no code instantiates, calls or extends by name.
fn unnamed_classes(module: &Module<'_>, declarations: &Declarations) -> Vec<ClassId> {
    let mut named: FxHashSet<_> = declarations.classes.iter().flat_map(supertypes).collect();
    named.extend(module.bodies.iter().flat_map(|body| &body.inventory.called_classes));
    declarations.class_ids().filter(|(_, class)| !named.contains(&class.name)).map(|(id, _)| id).collect()
}

/// Whether an expression ends in the name of a PHP file.
fn is_path(node: &Node<'_>) -> bool {
    match &node.kind {
        Kind::Concat { parts, .. } => parts.last().is_some_and(|last| is_path(last)),
        kind => kind.string().is_some_and(|text| text.ends_with(b".php")),
    }
}

/// What has one lowercase name.
#[derive(Default)]
struct Bearers {
    is_mentioned: bool,
    classes: Vec<ClassId>,
    /// Functions and methods.
    functions: Vec<FunctionId>,
}

struct Search<'a> {
    world: &'a World,
    names: FxHashMap<Bytes, Bearers>,
    is_reached: Vec<bool>,
    waiting: Vec<FunctionId>,
    /// By class id, as is the next.
    is_used: Vec<bool>,
    calls_any_method: Vec<bool>,
    prefixes: FxHashSet<Bytes>,
    computes_classes: bool,
}

impl<'a> Search<'a> {
    fn new(world: &'a World) -> Search<'a> {
        let declarations = &world.declarations;
        let mut names = FxHashMap::<_, Bearers>::default();
        for (id, class) in declarations.class_ids() {
            names.entry(class.name.lowercase()).or_default().classes.push(id);
        }
        for (id, function) in declarations.function_ids() {
            if matches!(function.role, Role::Function | Role::Method) {
                names.entry(function.name.lowercase()).or_default().functions.push(id);
            }
        }
        Search {
            world,
            names,
            is_reached: vec![false; declarations.functions.len()],
            waiting: Vec::new(),
            is_used: vec![false; declarations.classes.len()],
            calls_any_method: vec![false; declarations.classes.len()],
            prefixes: FxHashSet::default(),
            computes_classes: false,
        }
    }

    fn reach(&mut self, function: FunctionId) {
        if !std::mem::replace(&mut self.is_reached[function.index()], true) {
            self.waiting.push(function);
        }
    }

    fn mention(&mut self, name: &[u8]) {
        let name = name.strip_prefix(b"\\").unwrap_or(name).to_ascii_lowercase();
        let Some(bearers) = self.names.get_mut(&name[..]).filter(|bearers| !bearers.is_mentioned) else { return };
        bearers.is_mentioned = true;
        let (classes, functions) = (bearers.classes.clone(), bearers.functions.clone());
        for class in classes {
            self.use_class(class);
        }
        for function in functions {
            let declaration = self.world.declarations.function(function);
            let class = if declaration.role == Role::Method { declaration.class } else { None };
            if class.is_none_or(|class| self.is_used[class.index()]) {
                self.reach(function);
            }
        }
    }

    fn mention_words(&mut self, text: &[u8]) {
        if text.len() > LONGEST_MENTION {
            return;
        }
        let is_of_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..);
        for word in text.split(|&byte| !is_of_name(byte)).filter(|word| !word.is_empty()) {
            self.mention(word);
        }
    }

    fn mention_prefix(&mut self, prefix: &Bytes) {
        if !self.prefixes.insert(prefix.clone()) {
            return;
        }
        let prefix = prefix.strip_prefix(b"\\").unwrap_or(prefix);
        if !prefix.contains(&b'\\') {
            return;
        }
        for (id, class) in self.world.declarations.class_ids() {
            if class.name.starts_with(prefix) {
                self.use_class(id);
            }
        }
    }

    fn literal(&mut self, literal: &Literal) {
        match literal {
            Literal::String(text) => self.mention_words(text),
            Literal::Array(elements) => {
                for (key, value) in elements.iter() {
                    if matches!(value, Literal::String(path) if path.ends_with(b".php")) {
                        continue;
                    }
                    if let LiteralKey::String(text) = key {
                        self.mention_words(text);
                    }
                    self.literal(value);
                }
            }
            _ => {}
        }
    }

    fn initializer(&mut self, initializer: &Initializer) {
        match initializer {
            Initializer::Literal(literal) => self.literal(literal),
            Initializer::Code(function) => self.reach(*function),
        }
    }

    fn classes_named(&self, name: &Bytes) -> &[ClassId] {
        self.names.get(&name.lowercase()).map_or(&[], |bearers| &bearers.classes)
    }

    /// Whether a test holds for something above a class. Declarations that never link can form a circle.
    fn any_ancestor(&self, class: ClassId, depth: usize, test: &impl Fn(ClassId) -> bool) -> bool {
        const DEEPEST: usize = 12;
        let mut parents = supertypes(self.world.declarations.class(class)).flat_map(|name| self.classes_named(name));
        depth < DEEPEST && parents.any(|&parent| test(parent) || self.any_ancestor(parent, depth + 1, test))
    }

    fn has_mentioned_ancestor(&self, class: ClassId) -> bool {
        self.any_ancestor(class, 0, &|ancestor| self.is_used[ancestor.index()])
    }

    fn use_class(&mut self, id: ClassId) {
        if std::mem::replace(&mut self.is_used[id.index()], true) {
            return;
        }
        let class = self.world.declarations.class(id);
        for name in supertypes(class) {
            self.mention(name);
        }
        for constant in &class.constants {
            if let ConstantValue::Plain(value) = &constant.value {
                self.initializer(value);
            }
        }
        for property in &class.properties {
            if let Some(default) = &property.default {
                self.initializer(default);
            }
            for hook in [property.get_hook, property.set_hook].into_iter().flatten() {
                self.reach(hook);
            }
        }
        self.use_methods(id);
    }

    fn use_methods(&mut self, class: ClassId) {
        let calls_any = |class: ClassId| self.calls_any_method[class.index()];
        let are_all_called = calls_any(class) || self.any_ancestor(class, 0, &calls_any);
        let world = self.world;
        for &id in &world.declarations.class(class).methods {
            let method = world.declarations.function(id);
            let name = method.name.lowercase();
            // The runtime calls magic methods and those of its own interfaces, and frameworks those with attributes.
            let is_implied =
                name.starts_with(b"__") || world.library.has_method(&name) || !method.annotations.attributes.is_empty();
            if are_all_called || is_implied || self.names.get(&name).is_some_and(|bearers| bearers.is_mentioned) {
                self.reach(id);
            }
            if *name == *b"__construct" {
                let types = method.signature.parameters.iter().flat_map(|parameter| &parameter.declared);
                for name in types.flat_map(|declared| declared.classes.iter().flatten()) {
                    self.mention(name);
                }
            }
        }
    }

    fn call_any_method(&mut self, class: ClassId) {
        if std::mem::replace(&mut self.calls_any_method[class.index()], true) {
            return;
        }
        for (id, _) in self.world.declarations.class_ids() {
            if self.is_used[id.index()] && (id == class || self.any_ancestor(id, 0, &|ancestor| ancestor == class)) {
                self.use_methods(id);
            }
        }
    }

    fn class_reference(&mut self, class: &ClassRef<'_>) {
        match class {
            ClassRef::Named(name) => self.mention(name),
            ClassRef::Anonymous(id) => self.use_class(*id),
            _ => {}
        }
    }

    fn callee(&mut self, callee: &Callee<'_>, scope: Option<ClassId>) {
        let is_own_and_computed = match callee {
            Callee::Function(name) => {
                self.mention(&name.name);
                self.mention(name.global());
                false
            }
            Callee::New { class, .. } => {
                self.computes_classes |= matches!(class, ClassRef::Dynamic(_));
                self.class_reference(class);
                false
            }
            Callee::Static { class, name } => {
                self.class_reference(class);
                class.forwards() && name.kind.string().is_none()
            }
            Callee::Method { object, name } => matches!(object.kind, Kind::This) && name.kind.string().is_none(),
            Callee::Value(_) => false,
        };
        if is_own_and_computed && let Some(class) = scope {
            self.call_any_method(class);
        }
    }

    fn visit(&mut self, node: &Node<'_>, scope: Option<ClassId>) {
        match &node.kind {
            // A method's name is one too.
            Kind::Literal(literal) => self.literal(literal),
            Kind::Call { callee, .. } | Kind::Callable(callee) => self.callee(callee, scope),
            Kind::ClassConstant { class, .. } | Kind::StaticProperty { class, .. } => self.class_reference(class),
            Kind::InstanceOf { class: ClassRef::Named(name), .. } => {
                // Testing for a class makes none, but it says which interfaces matter.
                let is_interface = |&id: &ClassId| self.world.declarations.class(id).kind == ClassKind::Interface;
                if self.classes_named(name).iter().any(is_interface) {
                    self.mention(name);
                }
            }
            Kind::Closure { function, .. } => self.reach(*function),
            Kind::Concat { parts, .. } if let Some(prefix) = parts[0].kind.string() => self.mention_prefix(prefix),
            Kind::Property { object, .. } => return self.visit(object, scope),
            Kind::Array { elements, .. } if elements.iter().all(|element| is_path(element.value)) => return,
            _ => {}
        }
        node.for_children(|child| self.visit(child, scope));
    }
}
