//! `ReflectionEnum`, and the reflectors of its cases.

use sengi_core::class::ClassConstant;
use sengi_core::error::throw_with_code;
use sengi_core::{Array, Object, Str, Throws, Value, builtin};

use crate::class::class_of;
use crate::class_constant::{self, constant_of};
use crate::members::{self, ReflectedClass};
use crate::reflector::{self, Kind, Subject, failure};
use crate::{names, types};

static UNIT_CASE: Kind = Kind::named("ReflectionEnumUnitCase");
static BACKED_CASE: Kind = Kind::named("ReflectionEnumBackedCase");

fn reflect_case(case: &'static ClassConstant) -> Throws<Object> {
    case.reflect_as(if case.class.declaration().backing.is_some() { &BACKED_CASE } else { &UNIT_CASE })
}

#[builtin(name = "ReflectionEnum::__construct")]
fn construct(
    this: &Object,
    #[name("objectOrClass")]
    #[php("object|string")]
    subject: &Value,
) -> Throws<()> {
    let class = names::require_class(subject, -1)?;
    ReflectedClass::from(class).assign_to(this);
    if !class.is_enum() {
        return Err(throw_with_code("ReflectionException", format_args!("Class \"{class}\" is not an enum"), -1));
    }
    Ok(())
}

#[builtin(name = "ReflectionEnum::hasCase")]
fn has_case(this: &Object, name: &Str) -> Throws<bool> {
    Ok(class_of(this)?.constant(name).is_some_and(ClassConstant::is_case))
}

#[builtin(name = "ReflectionEnum::getCase", returns = "ReflectionEnumUnitCase")]
fn case(this: &Object, name: &Str) -> Throws<Object> {
    let class = class_of(this)?;
    match members::constant(class, name) {
        Some(case) if case.is_case() => reflect_case(case),
        Some(_) => Err(failure(format_args!("{class}::{name} is not a case"))),
        None => Err(failure(format_args!("Case {class}::{name} does not exist"))),
    }
}

#[builtin(name = "ReflectionEnum::getCases")]
fn cases(this: &Object) -> Throws<Array> {
    let constants = class_of(this)?.constants().iter().copied();
    reflector::list(constants.filter(|constant| constant.is_case()).map(reflect_case))
}

#[builtin(name = "ReflectionEnum::isBacked")]
fn is_backed(this: &Object) -> Throws<bool> {
    Ok(class_of(this)?.declaration().backing.is_some())
}

#[builtin(name = "ReflectionEnum::getBackingType", returns = "?ReflectionNamedType")]
fn backing_type(this: &Object) -> Throws<Option<Object>> {
    types::reflect(class_of(this)?.declaration().backing.as_ref())
}

#[builtin(name = "ReflectionEnumUnitCase::__construct")]
fn construct_case(this: &Object, #[php("object|string")] class: &Value, constant: &Str) -> Throws<()> {
    class_constant::construct(this, class, constant)?;
    let found = constant_of(this)?;
    if !found.is_case() {
        return Err(failure(format_args!("Constant {}::{constant} is not a case", found.class)));
    }
    Ok(())
}

#[builtin(name = "ReflectionEnumUnitCase::getEnum", returns = "ReflectionEnum")]
fn enum_of_case(this: &Object) -> Throws<Object> {
    members::reflect(constant_of(this)?.class)
}

#[builtin(name = "ReflectionEnumUnitCase::getValue", returns = "UnitEnum")]
fn case_object(this: &Object) -> Throws<Object> {
    constant_of(this)?.value()?.to_object()
}

#[builtin(name = "ReflectionEnumBackedCase::__construct")]
fn construct_backed_case(this: &Object, #[php("object|string")] class: &Value, constant: &Str) -> Throws<()> {
    construct_case(this, class, constant)?;
    let class = constant_of(this)?.class;
    if class.declaration().backing.is_none() {
        return Err(failure(format_args!("Enum case {class}::{constant} is not a backed case")));
    }
    Ok(())
}

#[builtin(name = "ReflectionEnumBackedCase::getBackingValue", returns = "string|int")]
fn backing_value(this: &Object) -> Throws<Value> {
    let value = case_object(this)?.case_value();
    if value.plain_key().is_some() { Ok(value) } else { value.to_str().map(Value::from) }
}
