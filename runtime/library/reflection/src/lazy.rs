//! The methods of `ReflectionClass` and `ReflectionProperty` for lazy objects.

use sengi_core::class::Property;
use sengi_core::error::{argument_exception, argument_mismatch, error, throw_new};
use sengi_core::object::lazy::Plan;
use sengi_core::{Callable, Class, Object, Throws, Value, builtin, stack};

const SKIP_INITIALIZATION_ON_SERIALIZE: i64 = 8;
const SKIP_DESTRUCTOR: i64 = 16;

fn class_in(reflector: &Object, field: &str) -> Throws<Class> {
    Class::named(&reflector.field(field).to_str()?)
}

/// The reflected class, of which the object must be an instance.
fn class_for(reflector: &Object, field: &str, object: &Object) -> Throws<Class> {
    let class = class_in(reflector, field)?;
    if object.is_instance_of(class) { Ok(class) } else { Err(argument_mismatch(1, &class.to_string(), &object.into())) }
}

/// `options` is the argument of that number.
fn plan(class: Class, initializer: &Callable, is_proxy: bool, options: i64, number: usize) -> Throws<Plan> {
    if options & !(SKIP_INITIALIZATION_ON_SERIALIZE | SKIP_DESTRUCTOR) != 0 {
        return Err(argument_exception("ReflectionException", number, "contains invalid flags"));
    }
    let mut lineage = std::iter::successors(Some(class), |class| class.parent());
    let problem = match lineage.find(|&class| class.is_internal() && class != Class::standard()) {
        Some(internal) if internal == class => format!("{class} is internal"),
        Some(internal) => format!("{class} inherits internal class {internal}"),
        None => {
            let skips_serialization = options & SKIP_INITIALIZATION_ON_SERIALIZE != 0;
            return Ok(Plan { initializer: initializer.clone(), is_proxy, skips_serialization });
        }
    };
    Err(error(format_args!("Cannot make instance of internal class lazy: {problem}")))
}

fn create(reflector: &Object, initializer: &Callable, is_proxy: bool, options: i64) -> Throws<Object> {
    if options & SKIP_DESTRUCTOR != 0 {
        return Err(argument_exception("ReflectionException", 2, "does not accept ReflectionClass::SKIP_DESTRUCTOR"));
    }
    let class = class_in(reflector, "name")?;
    let (plan, object) = (plan(class, initializer, is_proxy, options, 2)?, class.instantiate()?);
    object.make_lazy(class, plan, false).map(|()| object)
}

fn reset(reflector: &Object, object: &Object, initializer: &Callable, is_proxy: bool, options: i64) -> Throws<()> {
    let (class, plan) =
        (class_for(reflector, "name", object)?, plan(object.class(), initializer, is_proxy, options, 3)?);
    if object.lazy_plan().is_some() {
        return Err(throw_new("ReflectionException", "Object is already lazy"));
    }
    object.make_lazy(class, plan, options & SKIP_DESTRUCTOR == 0)
}

#[builtin(name = "ReflectionClass::newLazyGhost")]
fn new_ghost(this: &Object, initializer: &Callable, #[default(0)] options: i64) -> Throws<Object> {
    create(this, initializer, false, options)
}

#[builtin(name = "ReflectionClass::newLazyProxy")]
fn new_proxy(this: &Object, factory: &Callable, #[default(0)] options: i64) -> Throws<Object> {
    create(this, factory, true, options)
}

#[builtin(name = "ReflectionClass::resetAsLazyGhost")]
fn reset_as_ghost(this: &Object, object: &Object, initializer: &Callable, #[default(0)] options: i64) -> Throws<()> {
    reset(this, object, initializer, false, options)
}

#[builtin(name = "ReflectionClass::resetAsLazyProxy")]
fn reset_as_proxy(this: &Object, object: &Object, factory: &Callable, #[default(0)] options: i64) -> Throws<()> {
    reset(this, object, factory, true, options)
}

#[builtin(name = "ReflectionClass::initializeLazyObject")]
fn initialize(this: &Object, object: &Object) -> Throws<Object> {
    class_for(this, "name", object).and_then(|_| object.initialized())
}

#[builtin(name = "ReflectionClass::isUninitializedLazyObject")]
fn is_uninitialized(this: &Object, object: &Object) -> Throws<bool> {
    class_for(this, "name", object).map(|_| object.lazy_plan().is_some())
}

#[builtin(name = "ReflectionClass::markLazyObjectAsInitialized")]
fn mark_as_initialized(this: &Object, object: &Object) -> Throws<Object> {
    class_for(this, "name", object)?;
    object.class().instance_properties().iter().try_for_each(|property| object.skip_laziness(property))?;
    object.initialized()
}

#[builtin(name = "ReflectionClass::getLazyInitializer", returns = "?callable")]
fn initializer(this: &Object, object: &Object) -> Throws<Value> {
    class_for(this, "name", object).map(|_| object.lazy_plan().map(|plan| plan.initializer.to_value()).into())
}

fn reflected_property(reflector: &Object, object: &Object) -> Throws<Option<&'static Property>> {
    Ok(class_for(reflector, "class", object)?.property(reflector.field("name").to_str()?))
}

/// The reflected property, which must have a slot, and the object that holds it.
fn stored_property(reflector: &Object, object: &Object) -> Throws<(&'static Property, Object)> {
    let kind = match reflected_property(reflector, object)? {
        Some(property) if property.slot.is_some() => {
            let innermost = std::iter::successors(object.proxied(), Object::proxied).last();
            return Ok((property, innermost.unwrap_or(object.clone())));
        }
        Some(property) if property.is_static() => "static",
        Some(_) => "virtual",
        None => "dynamic",
    };
    let (class, name) = (class_in(reflector, "class")?, reflector.field("name").to_str()?);
    let method = stack::running_name().slice("ReflectionProperty::".len()..);
    Err(throw_new("ReflectionException", format_args!("Can not use {method} on {kind} property {class}::${name}")))
}

#[builtin(name = "ReflectionProperty::setRawValueWithoutLazyInitialization")]
fn set_without_initialization(this: &Object, object: &Object, value: &Value) -> Throws<()> {
    let (property, holder) = stored_property(this, object)?;
    holder.set_without_initialization(property, value.clone())
}

#[builtin(name = "ReflectionProperty::skipLazyInitialization")]
fn skip_initialization(this: &Object, object: &Object) -> Throws<()> {
    stored_property(this, object).and_then(|(property, holder)| holder.skip_laziness(property))
}

#[builtin(name = "ReflectionProperty::isLazy")]
fn is_lazy(this: &Object, object: &Object) -> Throws<bool> {
    Ok(reflected_property(this, object)?.is_some_and(|property| object.is_lazy_property(property)))
}
