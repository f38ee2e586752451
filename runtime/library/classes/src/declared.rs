//! Which classes and functions there are.

use sengi_core::abi::declaration::ClassKind;
use sengi_core::call::table;
use sengi_core::error::{E_DEPRECATED, report};
use sengi_core::{Array, Class, Throws, builtin, class};

fn exists(name: &[u8], autoload: bool, kinds: &[ClassKind]) -> Throws<bool> {
    let class = if autoload { Class::find(name)? } else { Class::loaded(name) };
    Ok(class.is_some_and(|class| kinds.contains(&class.kind()) && !class.is_hidden()))
}

#[builtin(frameless, extension = "Core")]
fn class_exists(class: &[u8], #[default(true)] autoload: bool) -> Throws<bool> {
    exists(class, autoload, &[ClassKind::Class, ClassKind::Enum])
}

#[builtin(extension = "Core")]
fn interface_exists(interface: &[u8], #[default(true)] autoload: bool) -> Throws<bool> {
    exists(interface, autoload, &[ClassKind::Interface])
}

#[builtin(extension = "Core")]
fn trait_exists(r#trait: &[u8], #[default(true)] autoload: bool) -> Throws<bool> {
    exists(r#trait, autoload, &[ClassKind::Trait])
}

#[builtin(extension = "Core")]
fn enum_exists(r#enum: &[u8], #[default(true)] autoload: bool) -> Throws<bool> {
    exists(r#enum, autoload, &[ClassKind::Enum])
}

#[builtin(extension = "Core")]
fn function_exists(function: &[u8]) -> bool {
    table::find(function).is_some()
}

fn names(kinds: &[ClassKind]) -> Array {
    let listed = class::table::declared().into_iter().filter(|(_, it)| kinds.contains(&it.kind()) && !it.is_hidden());
    Array::list(listed.map(|(name, _)| name))
}

#[builtin(extension = "Core")]
fn get_declared_classes() -> Array {
    names(&[ClassKind::Class, ClassKind::Enum])
}

#[builtin(extension = "Core")]
fn get_declared_interfaces() -> Array {
    names(&[ClassKind::Interface])
}

#[builtin(extension = "Core")]
fn get_declared_traits() -> Array {
    names(&[ClassKind::Trait])
}

#[builtin(extension = "Core")]
fn get_defined_functions(#[optional] exclude_disabled: Option<bool>) -> Throws<Array> {
    if exclude_disabled.is_some() {
        report(E_DEPRECATED, "get_defined_functions(): The $exclude_disabled parameter has no effect since PHP 8.0")?;
    }
    let internal = Array::list(table::builtins().map(|builtin| builtin.name));
    let user = Array::list(table::user_functions().into_iter().map(|function| function.name().lowercase()));
    Ok([("internal", internal), ("user", user)].into_iter().collect())
}
