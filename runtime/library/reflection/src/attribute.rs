//! `ReflectionAttribute`, and what `getAttributes` answers for any kind of declaration.

use sengi_core::abi::declaration::{Annotations, Attribute, UnitId, Visibility};
use sengi_core::call::as_if_written_at;
use sengi_core::error::{argument_error, error};
use sengi_core::memo::Memo;
use sengi_core::object::Field;
use sengi_core::{Array, Class, Object, Str, Throws, builtin, class};

use crate::reflector::{Kind, Subject};
use crate::{names, printer};

pub const TARGET_CLASS: i64 = 1;
pub const TARGET_FUNCTION: i64 = 2;
pub const TARGET_METHOD: i64 = 4;
pub const TARGET_PROPERTY: i64 = 8;
pub const TARGET_CLASS_CONSTANT: i64 = 16;
pub const TARGET_PARAMETER: i64 = 32;
pub const TARGET_CONSTANT: i64 = 64;
const TARGET_ALL: i64 = 127;
const IS_REPEATABLE: i64 = 128;
const IS_INSTANCEOF: i64 = 2;

/// By the number of their bit.
const TARGET_NAMES: [&str; 7] = ["class", "function", "method", "property", "class constant", "parameter", "constant"];

static ATTRIBUTE: Kind = Kind::named("ReflectionAttribute");
static NAME: Field = Field::new("ReflectionAttribute", "name");

/// A declaration that can have attributes.
#[derive(Clone, Copy)]
pub struct Owner {
    pub annotations: Option<&'static Annotations>,
    pub target: i64,
    /// What `self` names in their arguments.
    pub scope: Option<Class>,
    pub unit: Option<UnitId>,
}

#[derive(Clone, Copy)]
struct ReflectedAttribute {
    declaration: &'static Attribute,
    owner: Owner,
}

impl Subject for ReflectedAttribute {
    fn label(&self, reflector: &Object) {
        NAME.set(reflector, &self.declaration.name);
    }
}

impl Owner {
    /// A class, or one of its members that has no code.
    pub fn within(class: Class, annotations: &'static Annotations, target: i64) -> Owner {
        Owner { annotations: Some(annotations), target, scope: Some(class), unit: Some(class.declaration().unit) }
    }

    fn attributes(self) -> impl Iterator<Item = &'static Attribute> {
        let all = self.annotations.map_or(&[][..], |annotations| &annotations.attributes);
        all.iter().filter(|attribute| !attribute.name.starts_with(b"Sengi\\"))
    }

    /// What `getAttributes` gives.
    pub fn select(self, name: Option<&Str>, flags: i64) -> Throws<Array> {
        if flags & !IS_INSTANCEOF != 0 {
            return Err(argument_error(2, "must be a valid attribute filter flag"));
        }
        let base = match name {
            Some(name) if flags == IS_INSTANCEOF => Some(Class::named(name)?),
            _ => None,
        };
        let name = name.map(Str::as_bytes);
        let mut selected = Array::new();
        for declaration in self.attributes() {
            let is_wanted = match base {
                Some(base) => Class::find(&declaration.name)?.is_some_and(|class| class.is_subclass_of(base)),
                None => {
                    name.is_none_or(|name| *declaration.name == *name || declaration.name.eq_ignore_ascii_case(name))
                }
            };
            if is_wanted {
                selected.push(ReflectedAttribute { declaration, owner: self }.reflect_as(&ATTRIBUTE)?);
            }
        }
        Ok(selected)
    }
}

impl ReflectedAttribute {
    fn name(self) -> Str {
        (&self.declaration.name).into()
    }

    fn is_repeated(self) -> bool {
        let name = &self.declaration.name;
        self.owner
            .attributes()
            .any(|other| !std::ptr::eq(other, self.declaration) && other.name.eq_ignore_ascii_case(name))
    }

    fn arguments(self) -> Throws<Array> {
        class::evaluate(&self.declaration.arguments, self.owner.scope)?.to_array()
    }

    /// Its class, and the flags of that class's `#[Attribute]`.
    fn resolve(self) -> Throws<(Class, i64)> {
        /// Code that has attributes is never unloaded, so an address stays one attribute's.
        static RESOLVED: Memo<*const Attribute, (Class, i64), 512> = Memo::empty();
        let address = std::ptr::from_ref(self.declaration);
        if let Some(known) = RESOLVED.get(address as u64, |&known| known == address) {
            return Ok(known);
        }
        let missing = || error(format_args!("Attribute class \"{}\" not found", self.name()));
        let class = names::find_class(&self.name())?.ok_or_else(missing)?;
        let resolved = (class, declared_flags(class)?);
        RESOLVED.put(address as u64, address, resolved);
        Ok(resolved)
    }

    fn check_placement(self, flags: i64) -> Throws<()> {
        if flags & self.owner.target == 0 {
            let allowed = TARGET_NAMES.into_iter().enumerate().filter(|(bit, _)| flags >> bit & 1 != 0);
            return Err(error(format_args!(
                "Attribute \"{}\" cannot target {} (allowed targets: {})",
                self.name(),
                TARGET_NAMES[self.owner.target.trailing_zeros() as usize],
                allowed.map(|(_, noun)| noun).collect::<Vec<_>>().join(", ")
            )));
        }
        if flags & IS_REPEATABLE == 0 && self.is_repeated() {
            return Err(error(format_args!("Attribute \"{}\" must not be repeated", self.name())));
        }
        Ok(())
    }
}

fn declared_flags(class: Class) -> Throws<i64> {
    let marker = class::attribute(&class.declaration().annotations, "Attribute")
        .ok_or_else(|| error(format_args!("Attempting to use non-attribute class \"{class}\" as attribute")))?;
    let arguments = class::evaluate(&marker.arguments, Some(class))?.to_array()?;
    let flags = arguments.values().next().unwrap_or(TARGET_ALL.into());
    match flags.as_int() {
        Some(flags) if flags & !(TARGET_ALL | IS_REPEATABLE) == 0 => Ok(flags),
        Some(_) => Err(error("Invalid attribute flags specified")),
        None => Err(error(format_args!(
            "Attribute::__construct(): Argument #1 ($flags) must be of type int, {} given",
            flags.type_name()
        ))),
    }
}

#[builtin(name = "ReflectionAttribute::getName")]
fn name(this: &Object) -> Throws<Str> {
    Ok(ReflectedAttribute::of(this)?.name())
}

#[builtin(name = "ReflectionAttribute::getTarget")]
fn target(this: &Object) -> Throws<i64> {
    Ok(ReflectedAttribute::of(this)?.owner.target)
}

#[builtin(name = "ReflectionAttribute::isRepeated")]
fn is_repeated(this: &Object) -> Throws<bool> {
    Ok(ReflectedAttribute::of(this)?.is_repeated())
}

#[builtin(name = "ReflectionAttribute::getArguments")]
fn arguments(this: &Object) -> Throws<Array> {
    ReflectedAttribute::of(this)?.arguments()
}

#[builtin(name = "ReflectionAttribute::newInstance")]
fn new_instance(this: &Object) -> Throws<Object> {
    let attribute = ReflectedAttribute::of(this)?;
    let (class, flags) = attribute.resolve()?;
    attribute.check_placement(flags)?;
    let arguments = attribute.arguments()?;
    let object = class.instantiate()?;
    let outcome = match class.magic.constructor {
        None if arguments.is_empty() => return Ok(object),
        None => Err(error(format_args!("Attribute class {class} does not have a constructor, cannot pass arguments"))),
        Some(constructor) if constructor.visibility() != Visibility::Public => {
            let (visibility, name) = (constructor.visibility(), constructor.qualified_name());
            Err(error(format_args!("Call to {visibility} {name}() from global scope")))
        }
        Some(constructor) => {
            let construct = || constructor.call_array_on(&object, arguments);
            match attribute.owner.unit {
                Some(unit) => as_if_written_at(unit, attribute.declaration.line, construct),
                None => construct(),
            }
        }
    };
    outcome.inspect_err(|_| object.abandon())?;
    Ok(object)
}

#[builtin(name = "ReflectionAttribute::__toString")]
fn to_string(this: &Object) -> Throws<Str> {
    let attribute = ReflectedAttribute::of(this)?;
    Ok(Str::formatted(printer::attribute(&attribute.name(), &attribute.arguments()?)))
}
