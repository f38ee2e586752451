//! `ReflectionConstant`.

use sengi_core::constant::{self, Constant};
use sengi_core::object::Field;
use sengi_core::{Array, Object, OrFalse, Str, Throws, Value, builtin};

use crate::attribute::{Owner, TARGET_CONSTANT};
use crate::reflector::{Subject, failure};
use crate::{extension, names, printer};

static NAME: Field = Field::new("ReflectionConstant", "name");

impl Subject for &'static Constant {
    fn label(&self, reflector: &Object) {
        NAME.set(reflector, &self.name);
    }
}

fn constant_of(reflector: &Object) -> Throws<&'static Constant> {
    Subject::of(reflector)
}

#[builtin(name = "ReflectionConstant::__construct")]
fn construct(this: &Object, name: &Str) -> Throws<()> {
    let missing = || failure(format_args!("Constant \"{name}\" does not exist"));
    constant::find(name).ok_or_else(missing).map(|constant| constant.assign_to(this))
}

#[builtin(name = "ReflectionConstant::getName")]
fn name(this: &Object) -> Throws<Str> {
    Ok(constant_of(this)?.name.clone())
}

#[builtin(name = "ReflectionConstant::getNamespaceName")]
fn namespace(this: &Object) -> Throws<Str> {
    Ok(names::namespace(&constant_of(this)?.name))
}

#[builtin(name = "ReflectionConstant::getShortName")]
fn short_name(this: &Object) -> Throws<Str> {
    Ok(names::short(&constant_of(this)?.name))
}

#[builtin(name = "ReflectionConstant::getValue")]
fn value(this: &Object) -> Throws<Value> {
    Ok(constant_of(this)?.value.clone())
}

#[builtin(name = "ReflectionConstant::isDeprecated")]
fn is_deprecated(this: &Object) -> Throws<bool> {
    constant_of(this).map(Constant::is_deprecated)
}

#[builtin(name = "ReflectionConstant::getFileName")]
fn file_name(this: &Object) -> Throws<OrFalse<Str>> {
    Ok(constant_of(this)?.file.clone().into())
}

#[builtin(name = "ReflectionConstant::getExtension", returns = "?ReflectionExtension")]
fn get_extension(this: &Object) -> Throws<Option<Object>> {
    extension::reflect(extension_name(this)?.0)
}

#[builtin(name = "ReflectionConstant::getExtensionName")]
fn extension_name(this: &Object) -> Throws<OrFalse<&'static str>> {
    Ok(constant_of(this)?.builtin.map(|builtin| builtin.extension()).into())
}

#[builtin(name = "ReflectionConstant::__toString")]
fn to_string(this: &Object) -> Throws<Str> {
    printer::global_constant(constant_of(this)?).map(Str::formatted)
}

#[builtin(name = "ReflectionConstant::getAttributes")]
fn attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Throws<Array> {
    let annotations = constant_of(this)?.annotations;
    Owner { annotations, target: TARGET_CONSTANT, scope: None, unit: None }.select(name, flags)
}
