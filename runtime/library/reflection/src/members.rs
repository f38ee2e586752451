//! A class as Reflection sees it: without what it cannot reach of its ancestors', and without the prelude's insides.

use sengi_core::abi::declaration::{ClassKind, Modifiers, TraitRule, Visibility};
use sengi_core::class::{ClassConstant, Property};
use sengi_core::object::Field;
use sengi_core::{Array, Callable, Class, Function, Object, Str, Throws, Tracer, Value};

use crate::modifiers;
use crate::property::ReflectedProperty;
use crate::reflector::{Kind, Subject};
use crate::routine::{Routine, Target};

static CLASS: Kind = Kind::named("ReflectionClass");
static ENUM: Kind = Kind::named("ReflectionEnum");
static NAME: Field = Field::new("ReflectionClass", "name");

#[derive(Clone)]
pub struct ReflectedClass {
    pub class: Class,
    /// Its dynamic properties count too, and so does a closure's signature.
    pub object: Option<Object>,
}

impl Subject for ReflectedClass {
    fn label(&self, reflector: &Object) {
        NAME.set(reflector, self.class.name());
    }

    fn trace(&self, tracer: &mut Tracer) {
        if let Some(object) = &self.object {
            tracer.object(object);
        }
    }
}

impl From<Class> for ReflectedClass {
    fn from(class: Class) -> ReflectedClass {
        ReflectedClass { class, object: None }
    }
}

impl ReflectedClass {
    /// What the first argument of a member's reflector stands for.
    #[inline]
    pub fn given(subject: &Value) -> Throws<ReflectedClass> {
        Ok(ReflectedClass { class: crate::names::require_class(subject, 0)?, object: subject.as_object().cloned() })
    }

    #[inline]
    fn routine(&self, method: &'static Function) -> Routine {
        let closure = self.object.as_ref().filter(|object| object.is_closure() && *method.name() == *"__invoke");
        let closure = closure.and_then(|closure| Callable::already_resolved(&closure.into()).cloned());
        Routine { target: closure.map_or(Target::Named(method), Target::Invocation), origin: Some(self.class) }
    }

    #[inline]
    pub fn method(&self, name: &[u8]) -> Option<Routine> {
        self.class.method(name).filter(|method| !method.definition().is_hidden()).map(|method| self.routine(method))
    }

    pub fn methods(&self) -> impl Iterator<Item = Routine> {
        let methods = self.class.methods();
        methods
            .filter(|method| method.visibility() != Visibility::Private || method.scope() == Some(self.class))
            .map(|method| self.routine(method))
    }

    fn dynamic_properties(&self) -> Throws<Option<Array>> {
        self.object.as_ref().map(Object::listed_dynamic_properties).transpose()
    }

    #[inline]
    pub fn property(&self, name: &Str) -> Throws<Option<ReflectedProperty>> {
        if let Some(declared) = property(self.class, name) {
            return Ok(Some(ReflectedProperty::Declared(declared)));
        }
        let is_dynamic = self.dynamic_properties()?.is_some_and(|properties| properties.contains(name));
        Ok(is_dynamic.then(|| ReflectedProperty::Dynamic(self.class, name.clone())))
    }

    pub fn properties(&self) -> Throws<Vec<ReflectedProperty>> {
        let mut all: Vec<_> = properties(self.class).into_iter().map(ReflectedProperty::Declared).collect();
        if let Some(dynamic) = self.dynamic_properties()? {
            all.extend(dynamic.keys().map(|key| ReflectedProperty::Dynamic(self.class, key.to_str())));
        }
        Ok(all)
    }
}

pub fn reflect(class: Class) -> Throws<Object> {
    ReflectedClass::from(class).reflect_as(if class.is_enum() { &ENUM } else { &CLASS })
}

pub fn reflect_by_name(classes: impl Iterator<Item = Class>) -> Throws<Array> {
    classes.map(|class| Ok((class.name(), reflect(class)?))).collect()
}

pub fn visible(classes: &[Class]) -> impl Iterator<Item = Class> {
    classes.iter().copied().filter(|class| !class.is_hidden())
}

fn lineage(class: Class) -> impl Iterator<Item = Class> {
    std::iter::successors(Some(class), |class| class.parent())
}

pub fn parent(class: Class) -> Option<Class> {
    lineage(class).skip(1).find(|ancestor| !ancestor.is_hidden())
}

/// Orders members by the class that declares them. A built-in class has its parent's before its own.
fn rank(owner: Class) -> usize {
    if owner.is_internal() { lineage(owner).count() } else { 0 }
}

#[inline]
fn belongs_to(class: Class, property: &Property) -> bool {
    !property.is_hidden() && (property.visibility() != Visibility::Private || property.class == class)
}

#[inline]
pub fn property(class: Class, name: &Str) -> Option<&'static Property> {
    class.property(name).filter(|property| belongs_to(class, property))
}

pub fn properties(class: Class) -> Vec<&'static Property> {
    let mut properties: Vec<_> = class.properties().filter(|property| belongs_to(class, property)).collect();
    if properties.last().is_some_and(|property| property.class.is_internal()) {
        properties.sort_by_key(|property| rank(property.class));
    }
    properties
}

fn is_shown(constant: &ClassConstant) -> bool {
    !(constant.name.starts_with(b"__") && constant.class.is_internal())
}

pub fn constant(class: Class, name: &[u8]) -> Option<&'static ClassConstant> {
    class.constant(name).filter(|constant| is_shown(constant))
}

pub fn constants(class: Class) -> Vec<&'static ClassConstant> {
    let mut constants = class.constants().to_vec();
    constants.retain(|constant| is_shown(constant));
    if class.is_internal() {
        constants.sort_by_key(|constant| rank(constant.class));
    }
    constants
}

pub fn trait_aliases(class: Class) -> Array {
    let describe = |rule: &'static TraitRule| {
        let TraitRule::Alias { from, method, alias: Some(alias), .. } = rule else { return None };
        let provider =
            || class.used_traits().iter().find(|used| used.method(method).is_some()).map(|used| &used.name()[..]);
        Some((&alias[..], Str::concat(&[from.as_deref().or_else(provider)?, b"::", method])))
    };
    if class.is_internal() {
        Array::new()
    } else {
        class.declaration().trait_rules.iter().filter_map(describe).collect()
    }
}

/// Whether it is a class that is not abstract.
#[inline]
pub fn is_concrete(class: Class) -> bool {
    class.kind() == ClassKind::Class && !class.modifiers().contains(Modifiers::ABSTRACT)
}

pub fn is_abstract(class: Class) -> bool {
    match class.kind() {
        ClassKind::Class => !is_concrete(class),
        _ => class.methods().any(Function::is_abstract),
    }
}

pub fn modifier_bits(class: Class) -> i64 {
    let (kind, declared) = (class.kind(), class.modifiers());
    (i64::from(kind == ClassKind::Class && declared.contains(Modifiers::ABSTRACT)) * modifiers::ABSTRACT)
        | (i64::from(kind == ClassKind::Enum || declared.contains(Modifiers::FINAL)) * modifiers::FINAL)
        | (i64::from(declared.contains(Modifiers::READONLY)) * modifiers::READONLY_CLASS)
}
