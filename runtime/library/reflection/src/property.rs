//! A property, as Reflection sees it. The hooks with which the prelude computes one do not show.

mod methods;

use sengi_core::abi::declaration::{Annotations, DeclaredType, Modifiers, Visibility};
use sengi_core::class::{self, Property};
use sengi_core::object::Field;
use sengi_core::{Class, Function, Object, Str, Thrown, Throws, Value};

use crate::members::ReflectedClass;
use crate::modifiers;
use crate::reflector::{Kind, Subject, failure};

static PROPERTY: Kind = Kind::named("ReflectionProperty");
static NAME: Field = Field::new("ReflectionProperty", "name");
static CLASS: Field = Field::new("ReflectionProperty", "class");

#[derive(Clone)]
pub enum ReflectedProperty {
    Declared(&'static Property),
    /// With the class of the object that had it.
    Dynamic(Class, Str),
}

impl Subject for ReflectedProperty {
    #[inline]
    fn label(&self, reflector: &Object) {
        NAME.set(reflector, self.name());
        CLASS.set(reflector, self.class().name());
    }
}

#[cold]
pub fn missing(class: Class, name: &Str) -> Thrown {
    failure(format_args!("Property {class}::${name} does not exist"))
}

impl ReflectedProperty {
    pub fn require(class: &ReflectedClass, name: &Str) -> Throws<ReflectedProperty> {
        class.property(name)?.ok_or_else(|| missing(class.class, name))
    }

    #[inline]
    pub fn reflect(self) -> Throws<Object> {
        self.reflect_as(&PROPERTY)
    }

    #[inline]
    pub fn declared(&self) -> Option<&'static Property> {
        if let ReflectedProperty::Declared(property) = self { Some(property) } else { None }
    }

    #[inline]
    pub fn name(&self) -> &Str {
        match self {
            ReflectedProperty::Declared(property) => &property.name,
            ReflectedProperty::Dynamic(_, name) => name,
        }
    }

    #[inline]
    pub fn class(&self) -> Class {
        match self {
            ReflectedProperty::Declared(property) => property.class,
            ReflectedProperty::Dynamic(class, _) => *class,
        }
    }

    pub fn modifier_bits(&self) -> i64 {
        let Some(property) = self.declared() else { return modifiers::PUBLIC };
        let asymmetry = match property.set_visibility() {
            visibility if visibility == property.visibility() => 0,
            Visibility::Private => modifiers::PRIVATE_SET | modifiers::FINAL,
            _ => modifiers::PROTECTED_SET,
        };
        modifiers::bits(property.visibility(), property.declaration.modifiers) | asymmetry
    }

    pub fn annotations(&self) -> Option<&'static Annotations> {
        Some(&self.declared()?.declaration.annotations)
    }

    pub fn declared_type(&self) -> Option<&'static DeclaredType> {
        self.declared()?.declaration.declared.as_ref()
    }

    pub fn is_promoted(&self) -> bool {
        self.declared().is_some_and(|property| {
            property.declaration.modifiers.contains(Modifiers::PROMOTED) && !property.class.is_internal()
        })
    }

    /// One without a type starts as null, unless it is promoted or virtual.
    pub fn has_default(&self) -> bool {
        self.declared().is_some_and(|property| {
            property.declaration.default.is_some()
                || (property.declared.is_none() && !self.is_promoted() && !property.is_virtual())
        })
    }

    pub fn default_value(&self) -> Throws<Option<Value>> {
        match self.declared().and_then(|property| property.declaration.default.as_ref()) {
            Some(default) => class::evaluate(default, Some(self.class())).map(Some),
            None => Ok(self.has_default().then_some(Value::NULL)),
        }
    }

    /// With the values of their `PropertyHookType`.
    pub fn hooks(&self) -> impl Iterator<Item = (&'static str, &'static Function)> + use<> {
        let property = self.declared();
        let hooks = [("get", property.and_then(|it| it.get_hook)), ("set", property.and_then(|it| it.set_hook))];
        hooks.into_iter().filter_map(|(kind, hook)| Some((kind, hook.filter(|hook| !hook.definition().is_internal())?)))
    }
}
