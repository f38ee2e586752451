//! What the reflectors check before they make an object lazy, or take its laziness away.

use sengi_core::class::Property;
use sengi_core::error::{argument_exception, argument_mismatch, error};
use sengi_core::object::lazy::Plan;
use sengi_core::{Callable, Class, Object, Throws};

use crate::property::ReflectedProperty;
use crate::reflector::failure;

const SKIP_INITIALIZATION_ON_SERIALIZE: i64 = 8;
const SKIP_DESTRUCTOR: i64 = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    Ghost,
    Proxy,
}

/// The object is the first argument.
pub fn check_instance(class: Class, object: &Object) -> Throws<()> {
    if object.is_instance_of(class) { Ok(()) } else { Err(argument_mismatch(1, &class.to_string(), &object.into())) }
}

/// `options` is the argument of that number.
fn plan(class: Class, strategy: Strategy, initializer: &Callable, options: i64, number: usize) -> Throws<Plan> {
    if options & !(SKIP_INITIALIZATION_ON_SERIALIZE | SKIP_DESTRUCTOR) != 0 {
        return Err(argument_exception("ReflectionException", number, "contains invalid flags"));
    }
    let mut lineage = std::iter::successors(Some(class), |class| class.parent());
    let problem = match lineage.find(|&class| class.is_internal() && class != Class::standard()) {
        Some(internal) if internal == class => format!("{class} is internal"),
        Some(internal) => format!("{class} inherits internal class {internal}"),
        None => {
            let skips_serialization = options & SKIP_INITIALIZATION_ON_SERIALIZE != 0;
            let is_proxy = strategy == Strategy::Proxy;
            return Ok(Plan { initializer: initializer.clone(), is_proxy, skips_serialization });
        }
    };
    Err(error(format_args!("Cannot make instance of internal class lazy: {problem}")))
}

pub fn create(class: Class, strategy: Strategy, initializer: &Callable, options: i64) -> Throws<Object> {
    if options & SKIP_DESTRUCTOR != 0 {
        return Err(argument_exception("ReflectionException", 2, "does not accept ReflectionClass::SKIP_DESTRUCTOR"));
    }
    let (plan, object) = (plan(class, strategy, initializer, options, 2)?, class.instantiate()?);
    object.make_lazy(class, plan, false).map(|()| object)
}

pub fn reset(class: Class, object: &Object, strategy: Strategy, initializer: &Callable, options: i64) -> Throws<()> {
    check_instance(class, object)?;
    let plan = plan(object.class(), strategy, initializer, options, 3)?;
    if object.lazy_plan().is_some() {
        return Err(failure("Object is already lazy"));
    }
    object.make_lazy(class, plan, options & SKIP_DESTRUCTOR == 0)
}

/// The property, which must have a slot for that method to use, and the object that holds it.
pub fn stored(reflected: &ReflectedProperty, object: &Object, method: &str) -> Throws<(&'static Property, Object)> {
    check_instance(reflected.class(), object)?;
    let kind = match reflected.declared() {
        Some(property) if property.slot.is_some() => {
            let innermost = std::iter::successors(object.proxied(), Object::proxied).last();
            return Ok((property, innermost.unwrap_or(object.clone())));
        }
        Some(property) if property.is_static() => "static",
        Some(_) => "virtual",
        None => "dynamic",
    };
    Err(failure(format_args!("Can not use {method} on {kind} property {}::${}", reflected.class(), reflected.name())))
}
