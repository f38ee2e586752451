//! `ReflectionProperty`.

use sengi_core::abi::declaration::Keywords;
use sengi_core::class::Property;
use sengi_core::error::{E_DEPRECATED, argument_count_error, argument_mismatch, argument_type_error, error, report};
use sengi_core::{Array, Function, Object, OrFalse, Str, Throws, Value, builtin};

use super::ReflectedProperty;
use crate::attribute::{Owner, TARGET_PROPERTY};
use crate::members::{self, ReflectedClass};
use crate::reflector::{self, Subject, failure};
use crate::routine::Routine;
use crate::{lazy, modifiers, printer, types};

#[builtin(name = "ReflectionProperty::__construct")]
fn construct(this: &Object, #[php("object|string")] class: &Value, property: &Str) -> Throws<()> {
    ReflectedProperty::require(&ReflectedClass::given(class)?, property).map(|property| property.assign_to(this))
}

#[builtin(name = "ReflectionProperty::__toString")]
fn to_string(this: &Object) -> Throws<Str> {
    printer::property(&ReflectedProperty::of(this)?, "").map(Str::formatted)
}

#[builtin(name = "ReflectionProperty::getName")]
fn name(this: &Object) -> Throws<Str> {
    Ok(ReflectedProperty::of(this)?.name().clone())
}

#[builtin(name = "ReflectionProperty::getMangledName")]
fn mangled_name(this: &Object) -> Throws<Str> {
    let reflected = ReflectedProperty::of(this)?;
    Ok(reflected.declared().map_or_else(|| reflected.name().clone(), Property::mangled_name))
}

impl ReflectedProperty {
    #[inline]
    fn as_static(&self) -> Option<&'static Property> {
        self.declared().filter(|property| property.is_static())
    }

    /// The first argument, which must be able to hold the property.
    #[inline]
    fn holder<'a>(&self, object: Option<&'a Object>) -> Throws<&'a Object> {
        match object {
            Some(object) if object.is_instance_of(self.class()) => Ok(object),
            Some(_) => Err(failure("Given object is not an instance of the class this property was declared in")),
            None => Err(argument_type_error(1, "must be provided for instance properties")),
        }
    }

    #[inline]
    fn read(&self, object: &Object) -> Throws<Value> {
        match self {
            ReflectedProperty::Declared(property) => object.get_as_owner(property),
            ReflectedProperty::Dynamic(class, name) => object.get(name, Some(*class)),
        }
    }

    #[inline]
    fn write(&self, object: &Object, value: &Value) -> Throws<()> {
        match self {
            ReflectedProperty::Declared(property) => object.set_as_owner(property, value.clone()),
            ReflectedProperty::Dynamic(class, name) => object.set(name, value.clone(), Some(*class)),
        }
    }

    /// The property, if raw access to it would miss a hook. A virtual one has nothing behind its hooks.
    fn behind_hooks(&self, object: &Object, verb: &str) -> Throws<Option<&'static Property>> {
        let declared = self.declared().filter(|declared| declared.has_hooks() && object.is_instance_of(declared.class));
        match declared.or_else(|| object.class().property(self.name()).filter(|own| own.has_hooks())) {
            Some(hooked) if hooked.is_virtual() => {
                Err(error(format_args!("Must not {verb} virtual property {hooked}")))
            }
            hooked => Ok(hooked),
        }
    }

    fn hook(&self, kind: &Object) -> Option<&'static Function> {
        let kind = kind.case_value().into_str()?;
        self.hooks().find_map(|(name, hook)| (kind == *name).then_some(hook))
    }
}

fn initialized(value: Option<Value>, kind: &str, property: &Property) -> Throws<Value> {
    value.ok_or_else(|| error(format_args!("Typed {kind} {property} must not be accessed before initialization")))
}

#[builtin(name = "ReflectionProperty::getValue")]
fn value(this: &Object, #[default(null)] object: Option<&Object>) -> Throws<Value> {
    let reflected = ReflectedProperty::of(this)?;
    match reflected.as_static() {
        Some(property) => initialized(property.static_value()?, "static property", property),
        None => reflected.read(reflected.holder(object)?),
    }
}

#[builtin(name = "ReflectionProperty::setValue")]
fn set_value(this: &Object, #[name("objectOrValue")] first: &Value, #[optional] value: Option<&Value>) -> Throws<()> {
    let reflected = ReflectedProperty::of(this)?;
    let Some(property) = reflected.as_static() else {
        let value = value.ok_or_else(|| argument_count_error(1, 2, 2))?;
        return reflected.write(first.as_object().ok_or_else(|| argument_mismatch(1, "object", first))?, value);
    };
    let deprecate =
        |what| report(E_DEPRECATED, format_args!("Calling ReflectionProperty::setValue() with {what} is deprecated"));
    if value.is_none() {
        deprecate("a single argument")?;
    } else if !first.is_null() && first.as_object().is_none() {
        deprecate("a 1st argument which is not null or an object")?;
    }
    property.set_static_value(value.unwrap_or(first).clone())
}

#[builtin(name = "ReflectionProperty::getRawValue")]
fn raw_value(this: &Object, object: &Object) -> Throws<Value> {
    let reflected = ReflectedProperty::of(this)?;
    if reflected.as_static().is_some() {
        return Err(failure("May not use getRawValue on static properties"));
    }
    match reflected.behind_hooks(reflected.holder(Some(object))?, "read from")? {
        Some(hooked) => initialized(object.initialized()?.raw(hooked), "property", hooked),
        None => reflected.read(object),
    }
}

#[builtin(name = "ReflectionProperty::setRawValue")]
fn set_raw_value(this: &Object, object: &Object, value: &Value) -> Throws<()> {
    let reflected = ReflectedProperty::of(this)?;
    if reflected.as_static().is_some() {
        return Err(failure("May not use setRawValue on static properties"));
    }
    match reflected.behind_hooks(object, "write to")? {
        Some(hooked) => object.initialized()?.set_raw(hooked, value.clone()),
        None => reflected.write(object, value),
    }
}

#[builtin(name = "ReflectionProperty::setRawValueWithoutLazyInitialization")]
fn set_without_initialization(this: &Object, object: &Object, value: &Value) -> Throws<()> {
    let (property, holder) =
        lazy::stored(&ReflectedProperty::of(this)?, object, "setRawValueWithoutLazyInitialization")?;
    holder.set_without_initialization(property, value.clone())
}

#[builtin(name = "ReflectionProperty::skipLazyInitialization")]
fn skip_initialization(this: &Object, object: &Object) -> Throws<()> {
    let (property, holder) = lazy::stored(&ReflectedProperty::of(this)?, object, "skipLazyInitialization")?;
    holder.skip_laziness(property)
}

#[builtin(name = "ReflectionProperty::isLazy")]
fn is_lazy(this: &Object, object: &Object) -> Throws<bool> {
    let reflected = ReflectedProperty::of(this)?;
    lazy::check_instance(reflected.class(), object)?;
    Ok(reflected.declared().is_some_and(|property| object.is_lazy_property(property)))
}

#[builtin(name = "ReflectionProperty::isInitialized")]
fn is_initialized(this: &Object, #[default(null)] object: Option<&Object>) -> Throws<bool> {
    let reflected = ReflectedProperty::of(this)?;
    if let Some(property) = reflected.as_static() {
        return Ok(property.static_value()?.is_some());
    }
    let object = reflected.holder(object)?;
    Ok(match reflected.declared() {
        Some(property) if object.raw(property).is_some() || property.is_virtual() => true,
        Some(property) => object.initialized()?.raw(property).is_some(),
        None => object.listed_dynamic_properties()?.contains(reflected.name()),
    })
}

#[builtin(name = "ReflectionProperty::isPublic")]
fn is_public(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PUBLIC != 0)
}

#[builtin(name = "ReflectionProperty::isPrivate")]
fn is_private(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PRIVATE != 0)
}

#[builtin(name = "ReflectionProperty::isProtected")]
fn is_protected(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PROTECTED != 0)
}

#[builtin(name = "ReflectionProperty::isPrivateSet")]
fn is_private_set(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PRIVATE_SET != 0)
}

#[builtin(name = "ReflectionProperty::isProtectedSet")]
fn is_protected_set(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PROTECTED_SET != 0)
}

#[builtin(name = "ReflectionProperty::isStatic")]
fn is_static(this: &Object) -> Throws<bool> {
    Ok(ReflectedProperty::of(this)?.as_static().is_some())
}

#[builtin(name = "ReflectionProperty::isReadOnly")]
fn is_readonly(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::READONLY != 0)
}

#[builtin(name = "ReflectionProperty::isDefault")]
fn is_declared(this: &Object) -> Throws<bool> {
    Ok(ReflectedProperty::of(this)?.declared().is_some())
}

#[builtin(name = "ReflectionProperty::isDynamic")]
fn is_dynamic(this: &Object) -> Throws<bool> {
    Ok(!is_declared(this)?)
}

#[builtin(name = "ReflectionProperty::isAbstract")]
fn is_abstract(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::ABSTRACT != 0)
}

#[builtin(name = "ReflectionProperty::isVirtual")]
fn is_virtual(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::VIRTUAL != 0)
}

#[builtin(name = "ReflectionProperty::isPromoted")]
fn is_promoted(this: &Object) -> Throws<bool> {
    Ok(ReflectedProperty::of(this)?.is_promoted())
}

#[builtin(name = "ReflectionProperty::getModifiers")]
fn modifier_bits(this: &Object) -> Throws<i64> {
    Ok(ReflectedProperty::of(this)?.modifier_bits())
}

#[builtin(name = "ReflectionProperty::getDeclaringClass", returns = "ReflectionClass")]
fn declaring_class(this: &Object) -> Throws<Object> {
    members::reflect(ReflectedProperty::of(this)?.class())
}

#[builtin(name = "ReflectionProperty::getDocComment")]
fn doc_comment(this: &Object) -> Throws<OrFalse<Str>> {
    Ok(reflector::doc_comment(ReflectedProperty::of(this)?.annotations()))
}

#[builtin(name = "ReflectionProperty::setAccessible", deprecated = "since 8.5, as it has no effect since PHP 8.1")]
fn set_accessible(_this: &Object, _accessible: bool) {}

#[builtin(name = "ReflectionProperty::getType", returns = "?ReflectionType")]
fn get_type(this: &Object) -> Throws<Option<Object>> {
    types::reflect(ReflectedProperty::of(this)?.declared_type())
}

#[builtin(name = "ReflectionProperty::getSettableType", returns = "?ReflectionType")]
fn settable_type(this: &Object) -> Throws<Option<Object>> {
    let reflected = ReflectedProperty::of(this)?;
    let setter = reflected.hooks().find_map(|(kind, hook)| (kind == "set").then_some(hook));
    if setter.is_none() && is_virtual(this)? && has_hooks(this)? {
        return types::reflect(Some(&types::of_keywords(Keywords::NEVER)));
    }
    let parameter = setter.and_then(|setter| setter.signature().parameters.first());
    types::reflect(parameter.and_then(|parameter| parameter.declared.as_ref()).or(reflected.declared_type()))
}

#[builtin(name = "ReflectionProperty::hasType")]
fn has_type(this: &Object) -> Throws<bool> {
    Ok(ReflectedProperty::of(this)?.declared_type().is_some())
}

#[builtin(name = "ReflectionProperty::hasDefaultValue")]
fn has_default(this: &Object) -> Throws<bool> {
    Ok(ReflectedProperty::of(this)?.has_default())
}

#[builtin(name = "ReflectionProperty::getDefaultValue")]
fn default_value(this: &Object) -> Throws<Value> {
    if let Some(value) = ReflectedProperty::of(this)?.default_value()? {
        return Ok(value);
    }
    let advice = "ReflectionProperty::getDefaultValue() for a property without a default value is deprecated, \
                  use ReflectionProperty::hasDefaultValue() to check if the default value exists";
    report(E_DEPRECATED, advice).map(|()| Value::NULL)
}

#[builtin(name = "ReflectionProperty::getAttributes")]
fn attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Throws<Array> {
    let Some(property) = ReflectedProperty::of(this)?.declared() else { return Ok(Array::new()) };
    Owner::within(property.class, &property.declaration.annotations, TARGET_PROPERTY).select(name, flags)
}

#[builtin(name = "ReflectionProperty::hasHooks")]
fn has_hooks(this: &Object) -> Throws<bool> {
    Ok(ReflectedProperty::of(this)?.hooks().next().is_some())
}

#[builtin(name = "ReflectionProperty::getHooks")]
fn hooks(this: &Object) -> Throws<Array> {
    ReflectedProperty::of(this)?.hooks().map(|(kind, hook)| Ok((kind, Routine::from(hook).reflect()?))).collect()
}

#[builtin(name = "ReflectionProperty::hasHook")]
fn has_hook(this: &Object, #[php("PropertyHookType")] r#type: &Object) -> Throws<bool> {
    Ok(ReflectedProperty::of(this)?.hook(r#type).is_some())
}

#[builtin(name = "ReflectionProperty::getHook", returns = "?ReflectionMethod")]
fn hook(this: &Object, #[php("PropertyHookType")] r#type: &Object) -> Throws<Option<Object>> {
    ReflectedProperty::of(this)?.hook(r#type).map(|hook| Routine::from(hook).reflect()).transpose()
}

#[builtin(name = "ReflectionProperty::isFinal")]
fn is_final(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::FINAL != 0)
}
