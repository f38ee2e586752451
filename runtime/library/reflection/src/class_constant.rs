//! `ReflectionClassConstant`.

use sengi_core::abi::declaration::Modifiers;
use sengi_core::class::ClassConstant;
use sengi_core::object::Field;
use sengi_core::{Array, Object, OrFalse, Str, Throws, Value, builtin, literal};

use crate::attribute::{Owner, TARGET_CLASS_CONSTANT};
use crate::reflector::{self, Kind, Subject, failure};
use crate::{members, modifiers, names, printer, types};

static CONSTANT: Kind = Kind::named("ReflectionClassConstant");
static NAME: Field = Field::new("ReflectionClassConstant", "name");
static CLASS: Field = Field::new("ReflectionClassConstant", "class");

impl Subject for &'static ClassConstant {
    fn label(&self, reflector: &Object) {
        NAME.set(reflector, &self.name);
        CLASS.set(reflector, self.class.name());
    }
}

pub fn constant_of(reflector: &Object) -> Throws<&'static ClassConstant> {
    Subject::of(reflector)
}

pub fn reflect(constant: &'static ClassConstant) -> Throws<Object> {
    constant.reflect_as(&CONSTANT)
}

pub fn bits(constant: &ClassConstant) -> i64 {
    modifiers::bits(constant.declaration.visibility, constant.declaration.modifiers & Modifiers::FINAL)
}

#[builtin(name = "ReflectionClassConstant::__construct")]
pub fn construct(this: &Object, #[php("object|string")] class: &Value, constant: &Str) -> Throws<()> {
    let class = names::require_class(class, 0)?;
    let missing = || failure(format_args!("Constant {class}::{constant} does not exist"));
    members::constant(class, constant).ok_or_else(missing).map(|constant| constant.assign_to(this))
}

#[builtin(name = "ReflectionClassConstant::__toString")]
fn to_string(this: &Object) -> Throws<Str> {
    name(this)?;
    printer::constant(constant_of(this)?, "").map(Str::formatted)
}

/// Unlike the other reflectors, it reads its property.
#[builtin(name = "ReflectionClassConstant::getName")]
fn name(this: &Object) -> Throws<Str> {
    constant_of(this)?;
    this.get(&literal!("name"), None)?.to_str()
}

#[builtin(name = "ReflectionClassConstant::getValue")]
fn value(this: &Object) -> Throws<Value> {
    constant_of(this)?.value().cloned()
}

#[builtin(name = "ReflectionClassConstant::isPublic")]
fn is_public(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PUBLIC != 0)
}

#[builtin(name = "ReflectionClassConstant::isPrivate")]
fn is_private(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PRIVATE != 0)
}

#[builtin(name = "ReflectionClassConstant::isProtected")]
fn is_protected(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::PROTECTED != 0)
}

#[builtin(name = "ReflectionClassConstant::isFinal")]
fn is_final(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::FINAL != 0)
}

#[builtin(name = "ReflectionClassConstant::getModifiers")]
fn modifier_bits(this: &Object) -> Throws<i64> {
    constant_of(this).map(bits)
}

#[builtin(name = "ReflectionClassConstant::getDeclaringClass", returns = "ReflectionClass")]
fn declaring_class(this: &Object) -> Throws<Object> {
    members::reflect(constant_of(this)?.class)
}

#[builtin(name = "ReflectionClassConstant::getDocComment")]
fn doc_comment(this: &Object) -> Throws<OrFalse<Str>> {
    Ok(reflector::doc_comment(Some(&constant_of(this)?.declaration.annotations)))
}

#[builtin(name = "ReflectionClassConstant::getAttributes")]
fn attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Throws<Array> {
    let constant = constant_of(this)?;
    Owner::within(constant.class, &constant.declaration.annotations, TARGET_CLASS_CONSTANT).select(name, flags)
}

#[builtin(name = "ReflectionClassConstant::isEnumCase")]
fn is_case(this: &Object) -> Throws<bool> {
    constant_of(this).map(ClassConstant::is_case)
}

#[builtin(name = "ReflectionClassConstant::isDeprecated")]
fn is_deprecated(this: &Object) -> Throws<bool> {
    constant_of(this).map(ClassConstant::is_deprecated)
}

#[builtin(name = "ReflectionClassConstant::hasType")]
fn has_type(this: &Object) -> Throws<bool> {
    Ok(constant_of(this)?.declaration.declared.is_some())
}

#[builtin(name = "ReflectionClassConstant::getType", returns = "?ReflectionType")]
fn get_type(this: &Object) -> Throws<Option<Object>> {
    types::reflect(constant_of(this)?.declaration.declared.as_ref())
}
