//! The one place to ask for closed-world facts: what a name must mean, where a property is, which method runs.
//!
//! The files of a program are known, but which of them will run is not. So a name has a meaning here only if the
//! whole program declares it once, and even then code must check that the declaration has happened.

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::declaration::*;
use sengi_abi::layout::slot_offset;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::manifest::{BuiltinDeclaration, BuiltinFlags};
use sengi_abi::slots::Slots;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{ClassRef, Declarations, GlobalName, Module};
use sengi_dialects::php::{Builtin, Class, EscapeRoute, Slot, Use};
use sengi_dialects::types::Shape;

use super::library::Library;
use super::usage::Usage;

mod instances;

/// The built-ins that are not pure, since they may warn or print, but that keep no argument either.
const FORGETFUL: [&[u8]; 8] =
    [b"array_product", b"array_sum", b"count", b"implode", b"in_array", b"join", b"printf", b"sprintf"];

/// What a call by name reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolved {
    Builtin(BuiltinId),
    /// This function, if it has been declared by then; `certain` says that it has.
    User {
        function: FunctionId,
        certain: bool,
    },
    Unknown,
}

/// What a class has once it is linked, if its ancestors are known.
#[derive(Clone, Default)]
struct Layout {
    slots: Slots,
    /// By slot: the class that declares its property last, and the position there.
    occupants: Vec<(ClassId, usize)>,
    /// By name: the class that declares it, its position there, and its slot.
    properties: FxHashMap<Bytes, (ClassId, usize, Option<usize>)>,
    /// By lowercase name. `None` for one that comes from a trait or is native.
    methods: FxHashMap<Bytes, Option<FunctionId>>,
    /// Whether traits may have added members that are not listed.
    has_traits: bool,
}

pub struct World<'a> {
    pub declarations: &'a Declarations,
    pub library: &'a Library,
    pub usage: Usage,
    /// By function id: the symbol of its generic entry.
    symbols: Vec<Option<Bytes>>,
    hoisted: FxHashSet<FunctionId>,
    functions: FxHashMap<Bytes, Vec<FunctionId>>,
    classes: FxHashMap<Bytes, Vec<ClassId>>,
    /// By lowercase name: the classes that extend it.
    children: FxHashMap<Bytes, Vec<ClassId>>,
    layouts: Vec<Option<Layout>>,
    /// By lowercase name.
    methods: FxHashMap<Bytes, Vec<FunctionId>>,
    /// By lowercase name: the arguments that some method of that name takes by reference.
    reference_masks: FxHashMap<Bytes, u64>,
    /// The lowercase names that a native method or an alias has.
    open_methods: FxHashSet<Bytes>,
    /// By name: the classes that declare such a property.
    property_owners: FxHashMap<Bytes, Vec<ClassId>>,
    hooked: FxHashSet<Bytes>,
    returns_references: bool,
}

impl<'a> World<'a> {
    pub fn new(module: &Module<'_>, declarations: &'a Declarations, library: &'a Library) -> World<'a> {
        let mut world = World {
            declarations,
            library,
            usage: Usage::of(module, declarations, library),
            symbols: vec![None; declarations.functions.len()],
            hoisted: declarations.units.iter().flat_map(|unit| &unit.functions).copied().collect(),
            functions: FxHashMap::default(),
            classes: FxHashMap::default(),
            children: FxHashMap::default(),
            layouts: Vec::new(),
            methods: FxHashMap::default(),
            reference_masks: FxHashMap::default(),
            open_methods: FxHashSet::default(),
            property_owners: FxHashMap::default(),
            hooked: FxHashSet::default(),
            returns_references: declarations.functions.iter().any(|function| function.signature.returns_reference),
        };
        module.bodies.iter().for_each(|body| world.symbols[body.function.index()] = Some(body.symbol.clone()));
        world.index_functions();
        world.index_classes();
        world.lay_out_classes();
        world
    }

    fn index_functions(&mut self) {
        for (function, id) in self.declarations.functions.iter().zip((0..).map(FunctionId)) {
            match function.role {
                Role::Function => self.functions.entry(function.name.lowercase()).or_default().push(id),
                Role::Method => {
                    self.methods.entry(function.name.lowercase()).or_default().push(id);
                    self.note_references(&function.name, &function.signature);
                }
                _ => {}
            }
        }
        for method in self.library.manifest.builtins.iter().filter(|builtin| builtin.class.is_some()) {
            self.note_references(&method.name, &method.signature);
            self.open_methods.insert(method.name.lowercase());
        }
        // A closure's `__invoke` and an alias can stand for any function.
        self.reference_masks.insert("__invoke".into(), u64::MAX);
        self.open_methods.insert("__invoke".into());
        for rule in self.declarations.classes.iter().flat_map(|class| &class.trait_rules) {
            if let TraitRule::Alias { alias: Some(alias), .. } = rule {
                self.reference_masks.insert(alias.lowercase(), u64::MAX);
                self.open_methods.insert(alias.lowercase());
            }
        }
    }

    fn note_references(&mut self, name: &Bytes, signature: &Signature) {
        if signature.parameters.iter().any(|parameter| parameter.passing != Passing::Value) {
            *self.reference_masks.entry(name.lowercase()).or_default() |= signature.reference_mask();
        }
    }

    fn index_classes(&mut self) {
        for (class, id) in self.declarations.classes.iter().zip((0..).map(ClassId)) {
            self.classes.entry(class.name.lowercase()).or_default().push(id);
            if let Some(parent) = &class.parent {
                self.children.entry(parent.lowercase()).or_default().push(id);
            }
            for property in &class.properties {
                self.property_owners.entry(property.name.clone()).or_default().push(id);
                if property.get_hook.or(property.set_hook).is_some() {
                    self.hooked.insert(property.name.clone());
                }
            }
        }
    }

    /// Works down from the classes without a parent, so a class in a cycle or below an unknown one gets none.
    fn lay_out_classes(&mut self) {
        let classes = self.declarations.classes.iter().zip((0..).map(ClassId));
        let mut pending: Vec<_> = classes.filter(|(it, _)| it.parent.is_none()).map(|(_, id)| (id, None)).collect();
        self.layouts = vec![None; self.declarations.classes.len()];
        while let Some((id, parent)) = pending.pop() {
            let class = self.declarations.class(id);
            let inherited = parent.and_then(|parent: ClassId| self.layouts[parent.index()].clone());
            if class.kind != ClassKind::Class || inherited.as_ref().is_some_and(|layout| layout.has_traits) {
                continue;
            }
            let mut layout = inherited.unwrap_or_default();
            for (index, property) in class.properties.iter().enumerate() {
                let slot = layout.slots.declare(property);
                if let Some(slot) = slot {
                    layout.occupants.resize(layout.slots.count(), (id, index));
                    layout.occupants[slot] = (id, index);
                }
                layout.properties.insert(property.name.clone(), (id, index, slot));
            }
            layout.has_traits = !class.traits.is_empty();
            if layout.has_traits {
                layout.methods.clear();
            }
            let name = class.name.lowercase();
            if self.declarations.units[class.unit.index()].is_prelude {
                layout.methods.extend(self.library.methods(&name).map(|method| (method.name.lowercase(), None)));
            }
            let methods = class.methods.iter().map(|&it| (self.declarations.function(it).name.lowercase(), Some(it)));
            layout.methods.extend(methods);
            self.layouts[id.index()] = Some(layout);
            if self.class_named(&name) == Some(id) {
                pending.extend(self.children.get(&name).into_iter().flatten().map(|&child| (child, Some(id))));
            }
        }
    }

    pub fn symbol(&self, function: FunctionId) -> Option<&Bytes> {
        self.symbols[function.index()].as_ref()
    }

    pub fn function_named(&self, name: &GlobalName, caller: FunctionId) -> Resolved {
        let from = self.declarations.function(caller).unit;
        for candidate in [Some(&name.name), name.fallback.as_ref()].into_iter().flatten() {
            let key = candidate.lowercase();
            if let Some(builtin) = self.library.function(&key, self.declarations.units[from.index()].is_prelude) {
                return Resolved::Builtin(builtin);
            }
            let Some(declared) = self.functions.get(&key) else { continue };
            let [function] = declared[..] else { return Resolved::Unknown };
            let unit = self.declarations.function(function).unit;
            let certain = self.hoisted.contains(&function) && (unit == from || unit == UnitId(0));
            let may_fall_back = name.fallback.as_ref().is_some_and(|global| {
                let key = global.lowercase();
                global != candidate
                    && (self.functions.contains_key(&key) || self.library.function(&key, false).is_some())
            });
            return if may_fall_back && !certain { Resolved::Unknown } else { Resolved::User { function, certain } };
        }
        Resolved::Unknown
    }

    pub fn declares_function(&self, name: &Bytes) -> bool {
        self.functions.contains_key(&name.lowercase())
    }

    /// Whether the program or the prelude has a class of this name anywhere.
    pub fn declares_class(&self, name: &Bytes) -> bool {
        let key = name.lowercase();
        self.classes.contains_key(&key)
            || self.usage.aliases.contains(&key)
            || self.library.prelude_file(&key).is_some()
    }

    /// The constant's value, if reading it can give nothing else and do nothing else.
    pub fn constant(&self, name: &GlobalName) -> Option<&Literal> {
        let shadowed = self.usage.constants.contains_key(&name.name);
        let name = name.fallback.as_ref().filter(|_| !shadowed).unwrap_or(&name.name);
        match self.library.constant(name) {
            Some(builtin) => builtin,
            None => self.usage.constants.get(name).filter(|_| self.usage.early_constants.contains(name))?.as_ref(),
        }
    }

    pub fn class_named(&self, name: &Bytes) -> Option<ClassId> {
        let key = name.lowercase();
        match self.classes.get(&key)?[..] {
            [only] if !self.usage.aliases.contains(&key) => Some(only),
            _ => None,
        }
    }

    /// The names for which [`World::class_named`] has an answer.
    pub fn assumed_classes(&self) -> impl Iterator<Item = &Bytes> {
        self.classes.keys().filter(|name| self.class_named(name).is_some())
    }

    /// The class whose private members a function can see, if that is the same on every call.
    pub fn scope(&self, function: FunctionId) -> Option<ClassId> {
        let function = self.declarations.function(function);
        function.class.filter(|_| !function.flags.contains(FunctionFlags::DYNAMIC_SCOPE))
    }

    /// The class that a reference to one names, in code that has this scope.
    pub fn resolve(&self, class: &ClassRef<'_>, scope: Option<ClassId>) -> Option<ClassId> {
        match class {
            ClassRef::Named(name) => self.class_named(name),
            ClassRef::Own => scope,
            ClassRef::Parent => self.parent(scope?),
            ClassRef::Static => scope.filter(|&class| self.is_leaf(class)),
            ClassRef::Anonymous(class) => Some(*class),
            ClassRef::Dynamic(_) => None,
        }
    }

    pub fn parent(&self, class: ClassId) -> Option<ClassId> {
        self.class_named(self.declarations.class(class).parent.as_ref()?)
    }

    pub fn refer_to(&self, name: &Bytes) -> Class {
        let id = self.class_named(name);
        Class::Named { name: name.clone(), id, is_leaf: id.is_some_and(|id| self.is_leaf(id)) }
    }

    /// A class that is known to be declared, even if others share its name.
    pub fn refer_to_declared(&self, id: ClassId) -> Class {
        Class::Named { name: self.declarations.class(id).name.clone(), id: Some(id), is_leaf: self.is_leaf(id) }
    }

    /// Whether every instance of a class has exactly that class.
    pub fn is_leaf(&self, id: ClassId) -> bool {
        let class = self.declarations.class(id);
        let is_concrete = matches!(class.kind, ClassKind::Class | ClassKind::Enum);
        let is_sealed = class.modifiers.contains(Modifiers::FINAL) || !self.usage.aliases_classes;
        is_concrete && is_sealed && !self.children.contains_key(&class.name.lowercase())
    }

    /// Whether `class` is known to be or extend `ancestor`.
    pub fn extends(&self, class: ClassId, ancestor: ClassId) -> bool {
        const DEEPEST: usize = 64;
        std::iter::successors(Some(class), |&class| self.parent(class)).take(DEEPEST).any(|class| class == ancestor)
    }

    fn is_visible(&self, visibility: Visibility, owner: ClassId, scope: Option<ClassId>) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Protected => scope.is_some_and(|scope| self.extends(scope, owner)),
            Visibility::Private => scope == Some(owner),
        }
    }

    /// The method that `class` itself has, if `scope` may call it.
    pub fn method_of(&self, class: ClassId, name: &Bytes, scope: Option<ClassId>) -> Option<FunctionId> {
        let id = (*self.layouts[class.index()].as_ref()?.methods.get(&name.lowercase())?)?;
        let method = self.declarations.function(id);
        self.symbol(id)?;
        self.is_visible(method.visibility, method.class?, scope).then_some(id)
    }

    /// The native method that anyone's call runs on an instance of a class without subclasses.
    pub fn native_method(&self, class: ClassId, name: &Bytes) -> Option<BuiltinId> {
        let layout = self.layouts[class.index()].as_ref().filter(|layout| !layout.has_traits && self.is_leaf(class))?;
        layout.methods.get(&name.lowercase()).filter(|written| written.is_none())?;
        let mut ancestors = std::iter::successors(Some(class), |&class| self.parent(class));
        let id =
            ancestors.find_map(|class| self.library.method(&self.declarations.class(class).name.lowercase(), name))?;
        let method = &self.library[id];
        (method.visibility == Visibility::Public && !method.modifiers.contains(Modifiers::STATIC)).then_some(id)
    }

    /// Whether a class is known to have no method of this lowercase name.
    pub fn lacks_method(&self, class: ClassId, name: &[u8]) -> bool {
        self.layouts[class.index()].as_ref().is_some_and(|it| !it.has_traits && !it.methods.contains_key(name))
    }

    /// The method that a call from `scope` runs on any instance of `class`.
    pub fn dispatch(&self, class: ClassId, name: &Bytes, scope: Option<ClassId>) -> Option<FunctionId> {
        let id = self.method_of(class, name, scope)?;
        let method = self.declarations.function(id);
        let is_private = |&id: &FunctionId| self.declarations.function(id).visibility == Visibility::Private;
        // The scope's own private method wins over a subclass's of the same name.
        let own = scope.filter(|&scope| scope != class).and_then(|scope| self.method_of(scope, name, Some(scope)));
        let is_sealed = is_private(&id) || method.modifiers.contains(Modifiers::FINAL);
        (own.filter(is_private).is_none_or(|own| own == id) && (is_sealed || !self.may_override(class, name)))
            .then_some(id)
    }

    fn may_override(&self, class: ClassId, name: &Bytes) -> bool {
        const MOST_DESCENDANTS: usize = 64;
        let mut pending = vec![class];
        for _ in 0..MOST_DESCENDANTS {
            let Some(next) = pending.pop() else { return self.usage.aliases_classes && !self.is_leaf(class) };
            let declaration = self.declarations.class(next);
            let declares =
                || declaration.methods.iter().any(|&it| self.declarations.function(it).name.eq_ignore_ascii_case(name));
            let is_prelude = self.declarations.units[declaration.unit.index()].is_prelude;
            if next != class && (is_prelude || !declaration.traits.is_empty() || declares()) {
                return true;
            }
            pending.extend(self.children.get(&declaration.name.lowercase()).into_iter().flatten());
        }
        true
    }

    pub fn methods_named(&self, name: &Bytes) -> &[FunctionId] {
        self.methods.get(&name.lowercase()).map_or(&[], Vec::as_slice)
    }

    /// All that a call of a method by this name can run, whatever the object, if that is few enough to be of use.
    pub fn method_targets(&self, name: &Bytes) -> Option<impl Iterator<Item = FunctionId>> {
        const MOST_TARGETS: usize = 8;
        let is_closed = !self.open_methods.contains(&name.lowercase()) && !self.methods.contains_key(&b"__call"[..]);
        let methods = Some(self.methods_named(name))
            .filter(|methods| is_closed && (1..=MOST_TARGETS).contains(&methods.len()))?;
        Some(methods.iter().copied().filter(|&method| self.symbol(method).is_some()))
    }

    /// The arguments that a method of this name may take by reference.
    pub fn reference_mask(&self, name: &Bytes) -> u64 {
        self.reference_masks.get(&name.lowercase()).copied().unwrap_or(0)
    }

    /// Whether a call whose callee is not known may give a reference.
    pub fn returns_references(&self) -> bool {
        self.returns_references
    }

    /// The one class that declares a property of this name.
    pub fn only_owner(&self, property: &Bytes) -> Option<ClassId> {
        if let [only] = self.property_owners.get(property)?[..] { Some(only) } else { None }
    }

    /// The declaration that instances of a class have for a property, and the class that it is in.
    pub fn property(&self, class: ClassId, name: &Bytes) -> Option<(ClassId, &'a PropertyDeclaration)> {
        let &(owner, index, _) = self.layouts[class.index()].as_ref()?.properties.get(name)?;
        Some((owner, &self.declarations.class(owner).properties[index]))
    }

    /// [`World::slot`] for any scope. One that is only known at run time sees public properties as all others do, unless it has
    /// a private one of that name.
    pub fn slot_seen_from(&self, class: ClassId, name: &Bytes, scope: &Class) -> Option<Slot> {
        let hides = |&owner: &ClassId| {
            self.declarations
                .class(owner)
                .properties
                .iter()
                .any(|it| it.name == *name && it.visibility == Visibility::Private)
        };
        let may_differ = matches!(scope, Class::Dynamic(_)) && self.property_owners.get(name)?.iter().any(hides);
        self.slot(class, name, scope.id()).filter(|_| !may_differ)
    }

    /// Where an access from `scope` finds a property in any instance of `class`, if nothing can come between.
    fn slot(&self, class: ClassId, name: &Bytes, scope: Option<ClassId>) -> Option<Slot> {
        let &(_, _, slot) = self.layouts[class.index()].as_ref()?.properties.get(name)?;
        let (owner, property) = self.property(class, name)?;
        let declares = |scope: ClassId| self.declarations.class(scope).properties.iter().any(|it| it.name == *name);
        let may_shadow =
            |scope: ClassId| scope != owner && declares(scope) && (!self.is_leaf(class) || self.extends(class, scope));
        if self.hooked.contains(name)
            || scope.is_some_and(may_shadow)
            || !self.is_visible(property.visibility, owner, scope)
        {
            return None;
        }

        let accepts = property.declared.as_ref().map_or(Shape::of(Kinds::MIXED), |ty| self.accepted_shape(ty));
        let is_readonly = property.modifiers.contains(Modifiers::READONLY);
        let setter =
            property.set_visibility.unwrap_or(if is_readonly { Visibility::Private } else { Visibility::Public });
        let writes =
            |allowed: bool| if allowed && self.is_visible(setter, owner, scope) { accepts } else { Shape::NEVER };
        let has_no_setter = self.lacks_method(class, b"__set") && !self.may_override(class, &"__set".into());
        Some(Slot {
            offset: slot_offset(slot?) as u32,
            holds: self.shape_of(property.declared.as_ref()),
            overwrites: writes(!is_readonly),
            initializes: writes(has_no_setter),
        })
    }

    /// The constant's value, if it is a literal that `scope` may read.
    pub fn class_constant(&self, class: ClassId, name: &Bytes, scope: Option<ClassId>) -> Option<&'a Literal> {
        let constant = self.declarations.class(class).constants.iter().find(|constant| constant.name == *name)?;
        let is_plain =
            self.declarations.class(class).kind != ClassKind::Trait && constant.annotations.attributes.is_empty();
        match &constant.value {
            ConstantValue::Plain(Initializer::Literal(literal)) if is_plain => {
                self.is_visible(constant.visibility, class, scope).then_some(literal)
            }
            _ => None,
        }
    }

    pub fn is_case(&self, class: ClassId, name: &Bytes) -> bool {
        let mut constants = self.declarations.class(class).constants.iter();
        constants.any(|constant| constant.name == *name && matches!(constant.value, ConstantValue::Case(_)))
    }

    fn only_class(&self, declared: &DeclaredType) -> Option<ClassId> {
        let is_open =
            declared.keywords.intersects(Keywords::MIXED | Keywords::OBJECT | Keywords::CALLABLE | Keywords::STATIC);
        match &declared.classes[..] {
            [names] if !is_open => self.class_named(names.first()?),
            _ => None,
        }
    }

    /// A shape that holds every value of a declared type.
    pub fn shape_of(&self, declared: Option<&DeclaredType>) -> Shape {
        let Some(declared) = declared else { return Shape::of(Kinds::MIXED) };
        match self.only_class(declared) {
            Some(class) => Shape::of(declared.possible() - Kinds::OBJECT).join(Shape::object(class)),
            None => Shape::of(declared.possible()),
        }
    }

    /// A shape whose every value has a declared type.
    pub fn accepted_shape(&self, declared: &DeclaredType) -> Shape {
        let class = self.only_class(declared).filter(|_| declared.classes[0].len() == 1);
        Shape::of(declared.accepted()).join(class.map_or(Shape::NEVER, Shape::object))
    }

    /// What calling a function gives, once a reference has been looked through.
    pub fn result_of(&self, function: FunctionId) -> Shape {
        let function = self.declarations.function(function);
        match &function.signature {
            _ if function.flags.contains(FunctionFlags::GENERATOR) => Shape::of(Kinds::OBJECT),
            Signature { returns_reference: true, .. } => Shape::of(Kinds::MIXED | Kinds::REF),
            Signature { returns: Some(never), .. } if never.keywords == Keywords::NEVER => Shape::of(Kinds::NULL),
            signature => self.shape_of(signature.returns.as_ref()),
        }
    }

    /// What the operations need to know about a call of a built-in with so many arguments.
    pub fn describe_builtin(&self, id: BuiltinId, count: usize) -> Builtin {
        let BuiltinDeclaration { name, class, signature, flags, .. } = &self.library[id];
        let name = &class.as_ref().map_or_else(|| name.clone(), |class| format!("{class}::{name}").into());
        let accepted = |position| {
            let declared = &signature.parameter_at(position)?.declared;
            Some(declared.as_ref().map_or(Kinds::MIXED, |ty| ty.accepted()))
        };
        let is_pure = flags.contains(BuiltinFlags::PURE) && count >= signature.required();
        let pure_for = is_pure.then(|| (0..count).map(accepted).collect()).flatten();
        let treatment = match self.result_of_builtin(id) {
            _ if matches!(&**name, b"min" | b"max") => Use::Echoes(EscapeRoute::Passed),
            _ if !is_pure && !FORGETFUL.contains(&&**name) => Use::Escapes(EscapeRoute::Passed),
            result if !result.may_be(Kinds::COUNTED) => Use::Inspects(EscapeRoute::Passed),
            result if result.is(Kinds::SCALAR) => Use::Echoes(EscapeRoute::Passed),
            _ => Use::Escapes(EscapeRoute::Passed),
        };
        Builtin { id, name: name.clone(), pure_for, treatment }
    }

    pub fn result_of_builtin(&self, id: BuiltinId) -> Shape {
        let builtin = &self.library[id];
        let declared =
            builtin.signature.returns.as_ref().filter(|_| !builtin.flags.contains(BuiltinFlags::RETURNS_RESOURCE));
        Shape::of(declared.map_or(Kinds::MIXED, DeclaredType::possible)).join(match declared {
            Some(never) if never.keywords == Keywords::NEVER => Shape::of(Kinds::NULL),
            _ => Shape::NEVER,
        })
    }
}
