//! Linked classes, and their members.

mod constant;
mod enumeration;
mod inherit;
mod kin;
pub mod known;
pub(crate) mod link;
mod magic;
pub(crate) mod prepared;
mod property;
pub mod table;
mod traits;
mod variance;
mod verify;
pub(crate) mod watch;

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::{self, Display, Formatter};
use std::ops::Deref;

use sengi_abi::declaration::{Annotations, Attribute, ClassDeclaration, ClassKind, Initializer, Modifiers};
use sengi_abi::literal::Literal;
use sengi_abi::slots::Slots;

pub use self::constant::ClassConstant;
pub use self::magic::Magic;
pub(crate) use self::magic::{ArrayAccess, IteratorMethods, is_hidden_name};
pub use self::property::Property;
use crate::name_table::NameTable;
use crate::stack::Location;
use crate::value::counted::Head;
use crate::{Function, Global, Str, Throws, Value, program};

bitflags::bitflags! {
    /// What the runtime often asks about a class.
    #[derive(Clone, Copy)]
    pub struct Traits: u16 {
        const UNINSTANTIABLE = 1;
        const UNCLONEABLE = 1 << 1;
        const UNSERIALIZABLE = 1 << 2;
        /// Creating a dynamic property throws.
        const STRICT_PROPERTIES = 1 << 3;
        /// Creating a dynamic property is not deprecated.
        const DYNAMIC_PROPERTIES = 1 << 4;
        const THROWABLE = 1 << 5;
        /// Code runs when an object dies.
        const DESTRUCTS = 1 << 6;
        const TRAVERSABLE = 1 << 7;
        /// It or an ancestor has a private method.
        const PRIVATE_METHODS = 1 << 8;
    }
}

/// Starts with a [`ClassPrefix`](sengi_abi::layout::ClassPrefix).
#[repr(C)]
pub struct ClassData {
    head: Head,
    itself: Cell<Option<Class>>,
    place: usize,
    traits: Cell<Traits>,
    slot_count: Cell<usize>,
    /// What new objects start with, once the class's constant expressions have been evaluated.
    defaults: OnceCell<Box<[Value]>>,
    kin: kin::Kin,
    /// From the root down to the parent.
    ancestors: Box<[Class]>,
    interfaces: Box<[Class]>,
    name: Str,
    id: sengi_abi::declaration::ClassId,
    declaration: &'static ClassDeclaration,
    used_traits: Box<[Class]>,
    is_lasting: bool,
    starts_initialized: Cell<bool>,
    members: OnceCell<Members>,
    /// For its `__call` and its `__callStatic`.
    pub(crate) trampolines: [RefCell<NameTable<&'static Function>>; 2],
    /// A backed enum's cases, by value.
    cases_by_value: OnceCell<crate::Array>,
    watchers: watch::Watchers,
}

/// In each table the class's own members come first.
#[derive(Default)]
pub struct Members {
    pub magic: Magic,
    /// By lowercase name.
    methods: NameTable<&'static Function>,
    properties: NameTable<&'static Property>,
    constants: NameTable<&'static ClassConstant>,
    slots: Slots,
    slot_properties: Vec<&'static Property>,
    /// The slots' properties and the virtual ones, a parent's first.
    instance_properties: Vec<&'static Property>,
}

/// A class, an interface, a trait or an enum. It lives as long as the program.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Class(&'static ClassData);

impl Class {
    #[inline(always)]
    pub(crate) fn data(self) -> &'static ClassData {
        self.0
    }

    #[inline]
    pub fn name(self) -> &'static Str {
        &self.0.name
    }

    #[inline]
    pub fn declaration(self) -> &'static ClassDeclaration {
        self.0.declaration
    }

    #[inline]
    pub fn kind(self) -> ClassKind {
        self.0.declaration.kind
    }

    pub fn modifiers(self) -> Modifiers {
        self.0.declaration.modifiers
    }

    pub fn is_enum(self) -> bool {
        self.kind() == ClassKind::Enum
    }

    pub fn is_traversable(self) -> bool {
        self.has(Traits::TRAVERSABLE)
    }

    /// Whether it comes from the prelude.
    pub fn is_internal(self) -> bool {
        program::unit(self.0.declaration.unit).is_prelude
    }

    /// Whether it is the prelude's own, which programs cannot list.
    pub fn is_hidden(self) -> bool {
        self.marker("Sengi\\Hidden").is_some()
    }

    fn marker(self, name: &str) -> Option<&'static Attribute> {
        if self.is_internal() { attribute(&self.0.declaration.annotations, name) } else { None }
    }

    /// Why `new` refuses a built-in class.
    pub(crate) fn refusal(self) -> Str {
        let arguments = self.marker("Sengi\\Uninstantiable").and_then(|marker| evaluate(&marker.arguments, None).ok());
        arguments.and_then(|arguments| arguments.into_array()?.get(0)?.into_str()).unwrap_or_default()
    }

    /// The PHP extension of a built-in class.
    pub fn extension(self) -> Option<&'static str> {
        let path = &program::unit(self.0.declaration.unit).path;
        crate::builtin::prelude_files()
            .find(|file| self.is_internal() && path.ends_with(file.name.as_bytes()))
            .map(|file| file.extension())
    }

    pub(crate) fn location(self) -> Location {
        Location { file: program::unit_path(self.0.declaration.unit), line: self.0.declaration.lines.0.into() }
    }

    #[inline(always)]
    pub fn has(self, traits: Traits) -> bool {
        self.0.traits.get().intersects(traits)
    }

    #[inline]
    pub fn parent(self) -> Option<Class> {
        self.0.ancestors.last().copied()
    }

    /// Every interface that it implements or extends, in PHP's order.
    pub fn interfaces(self) -> &'static [Class] {
        &self.0.interfaces
    }

    /// The traits that it uses itself.
    pub fn used_traits(self) -> &'static [Class] {
        &self.0.used_traits
    }

    /// Whether code in that scope sees what is protected in this class.
    pub fn is_related_to(self, scope: Option<Class>) -> bool {
        scope.is_some_and(|scope| scope.is_subclass_of(self) || self.is_subclass_of(scope))
    }

    /// A method of any visibility, inherited or not. The name may have any case.
    pub fn method(self, name: &[u8]) -> Option<&'static Function> {
        self.methods.get_folded(name).copied()
    }

    /// The method that a name means to code in that scope. Only the prelude sees its hidden methods, and to it they
    /// stay what they are even if a program's subclass has one of the same name.
    pub fn method_for(self, name: &[u8], scope: Option<Class>) -> Option<&'static Function> {
        let is_hidden = |method: &&Function| method.definition().is_hidden();
        if scope.is_some_and(Class::is_internal)
            && let Some(hidden) = self.builtin_ancestor().and_then(|class| class.method(name)).filter(is_hidden)
        {
            return Some(hidden);
        }
        self.method(name).filter(|method| !is_hidden(method))
    }

    /// Whether it was linked outside a server's requests, and so outlives them.
    pub(crate) fn is_lasting(self) -> bool {
        self.0.is_lasting
    }

    /// Whether a server has worked out its constants and defaults ahead of the requests.
    pub(crate) fn starts_initialized(self) -> bool {
        self.0.starts_initialized.get()
    }

    /// The class itself if it is built in, or the nearest such ancestor.
    pub(crate) fn builtin_ancestor(self) -> Option<Class> {
        std::iter::successors(Some(self), |class| class.parent()).find(|class| class.is_internal())
    }

    /// Its own methods and then the inherited ones, private ones included and hidden ones not.
    pub fn methods(self) -> impl Iterator<Item = &'static Function> {
        self.0.methods.items().iter().copied().filter(|method| !method.definition().is_hidden())
    }

    /// A property of any visibility, static or not, inherited or not.
    #[inline]
    pub fn property(self, name: impl crate::array::AsKey) -> Option<&'static Property> {
        self.properties.get(name).copied()
    }

    #[inline(always)]
    pub(crate) fn declares_properties(self) -> bool {
        !self.properties.items().is_empty()
    }

    /// Its own properties and then the inherited ones, private ones included and hidden ones not.
    pub fn properties(self) -> impl Iterator<Item = &'static Property> {
        self.0.properties.items().iter().copied().filter(|property| !property.is_hidden())
    }

    /// The property as its built-in ancestor has it, even if that is private and the class has its own.
    pub(crate) fn builtin_property(self, name: &str) -> Option<&'static Property> {
        self.builtin_ancestor().and_then(|class| class.property(name)).or_else(|| self.property(name))
    }

    /// What its objects have, a parent's first: every slot's property, and the virtual ones.
    pub fn instance_properties(self) -> &'static [&'static Property] {
        &self.0.instance_properties
    }

    #[inline(always)]
    pub(crate) fn slot_count(self) -> usize {
        self.0.slot_count.get()
    }

    #[inline(always)]
    pub(crate) fn slot_properties(self) -> &'static [&'static Property] {
        &self.0.slot_properties
    }

    pub(crate) fn slot_property(self, slot: usize) -> &'static Property {
        self.slot_properties[slot]
    }

    /// A constant or an enum case of any visibility.
    pub fn constant(self, name: &[u8]) -> Option<&'static ClassConstant> {
        self.constants.get(name).copied()
    }

    pub fn constants(self) -> &'static [&'static ClassConstant] {
        self.0.constants.items()
    }

    #[inline(always)]
    pub(crate) fn defaults(self) -> Throws<&'static [Value]> {
        self.0.defaults.get().map_or_else(|| self.evaluate_members(), |defaults| Ok(defaults))
    }

    /// Evaluates its constants and its properties' defaults, if that has not happened.
    pub fn initialize(self) -> Throws<()> {
        self.defaults().map(drop)
    }

    #[cold]
    fn evaluate_members(self) -> Throws<&'static [Value]> {
        self.parent().map_or(Ok(()), Class::initialize)?;
        self.constants()
            .iter()
            .filter(|it| !it.is_being_evaluated())
            .try_for_each(|constant| constant.value().map(drop))?;
        let defaults =
            self.slot_properties.iter().map(|property| Ok(property.default_value()?.unwrap_or(Value::UNDEF)));
        let defaults = defaults.collect::<Throws<_>>()?;
        self.properties
            .items()
            .iter()
            .filter(|property| property.is_static())
            .try_for_each(|property| property.initialize())?;
        Ok(self.0.defaults.get_or_init(|| defaults))
    }
}

impl Deref for ClassData {
    type Target = Members;

    #[inline(always)]
    fn deref(&self) -> &Members {
        self.members.get().expect("no code sees a class before it is linked")
    }
}

impl Deref for Class {
    type Target = Members;

    #[inline(always)]
    fn deref(&self) -> &Members {
        self.0
    }
}

impl PartialEq for Class {
    #[inline(always)]
    fn eq(&self, other: &Class) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

/// The name, as messages show it.
impl Display for Class {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.name().up_to_nul().fmt(f)
    }
}

/// The value of a constant expression that is written in that class.
pub fn evaluate(initializer: &Initializer, scope: Option<Class>) -> Throws<Value> {
    match initializer {
        Initializer::Literal(literal) => Ok(literal.into()),
        Initializer::Code(id) => program::function(*id, scope).call_stored(scope.into(), []),
    }
}

pub fn attribute<'a>(annotations: &'a Annotations, name: &str) -> Option<&'a Attribute> {
    annotations.attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name.as_bytes()))
}

/// The line that the program has reached, outside so many of the innermost frames.
pub(crate) fn location_outside(skipped: usize) -> Location {
    let location = crate::stack::frames().skip(skipped).find_map(|frame| frame.location());
    location.unwrap_or_else(|| Location { file: "Unknown".into(), line: 0 })
}

/// Those properties of a built-in attribute that are not empty, each after its lead.
pub(crate) fn marker_text(attribute: &Attribute, scope: Option<Class>, parts: &[(&str, &str)]) -> Throws<String> {
    if matches!(&attribute.arguments, Initializer::Literal(Literal::Array(arguments)) if arguments.is_empty()) {
        return Ok(String::new());
    }
    let arguments = evaluate(&attribute.arguments, scope)?.into_array().unwrap_or_default();
    let marker = Class::named(&attribute.name)?.construct(arguments)?;
    let part = |&(name, lead): &(&str, &str)| {
        marker.field(name).into_str().filter(|text| !text.is_empty()).map(|text| format!("{lead}{text}"))
    };
    Ok(parts.iter().filter_map(part).collect())
}

/// Reports the use of something marked `#[\Deprecated]`, from outside the `skipped` innermost frames.
pub(crate) fn report_deprecated(
    subject: impl Display,
    annotations: &Annotations,
    scope: Option<Class>,
    level: i64,
    skipped: usize,
) -> Throws<()> {
    let Some(attribute) = attribute(annotations, "Deprecated") else { return Ok(()) };
    /// The attributes whose arguments are being evaluated. They may name the constant that they are on.
    static EVALUATING: Global<RefCell<Vec<*const Attribute>>> = Global::new(RefCell::new(Vec::new()));
    if EVALUATING.borrow().contains(&std::ptr::from_ref(attribute)) {
        return Ok(());
    }
    EVALUATING.borrow_mut().push(attribute);
    let details = marker_text(attribute, scope, &[("since", " since "), ("message", ", ")]);
    EVALUATING.borrow_mut().retain(|&other| !std::ptr::eq(other, attribute));
    let details = details?;
    let location = location_outside(skipped);
    crate::error::handler::report_at(level, &format_args!("{subject} is deprecated{details}"), location)
}
