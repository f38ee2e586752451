//! Describing functions, methods and closures.

use std::ptr;

use sengi_core::abi::declaration::{DefaultValue, FunctionFlags, Modifiers, Parameter, Passing, Role, Visibility};
use sengi_core::call::{Code, Definition, table};
use sengi_core::{Array, Callable, Class, Function, Str, Throws, Value, builtin};

use crate::facts::{Descriptions, annotate, class_of, facts, locate, modifier_bits, postponed, spelled};

/// The default's source, if that is the name of one constant.
fn constant_name(default: &DefaultValue) -> Option<&[u8]> {
    let text = default.text.strip_prefix(b"\\").unwrap_or(&default.text);
    let is_name = text.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | b':' | 0x80..));
    let lowercase = text.to_ascii_lowercase();
    let is_literal = matches!(&lowercase[..], b"null" | b"true" | b"false" | [b'0'..=b'9', ..] | []);
    (is_name && !is_literal && !lowercase.ends_with(b"::class")).then_some(text)
}

fn describe_parameter(parameter: &Parameter, is_optional: bool) -> Array {
    let default = parameter.default.as_ref().filter(|_| is_optional);
    let facts = facts! {
        "name" => &parameter.name,
        "type" => spelled(parameter.declared.as_ref()),
        "byReference" => parameter.passing != Passing::Value,
        "byValue" => parameter.passing != Passing::Reference,
        "variadic" => parameter.variadic,
        "promoted" => parameter.modifiers.contains(Modifiers::PROMOTED),
        "optional" => is_optional,
        "default" => default.and_then(|default| default.value.as_ref()).map(postponed),
        "defaultText" => default.map(|default| &default.text),
        "defaultConstant" => default.and_then(constant_name),
    };
    annotate(facts, Some(&parameter.annotations))
}

/// Whether overriding the method with another return type is only deprecated.
fn has_tentative_result(function: &Function) -> bool {
    let is_final = |modifiers: Modifiers| modifiers.contains(Modifiers::FINAL);
    let is_open = function.scope().is_some_and(|class| !is_final(class.modifiers()) && !class.is_enum());
    let definition = function.definition();
    definition.is_internal() && is_open && !is_final(definition.modifiers) && *function.name() != *"__toString"
}

pub fn describe(function: &Function) -> Array {
    static DESCRIBED: Descriptions<(*const Definition, Option<Class>, usize)> = Descriptions::empty();
    let definition = ptr::from_ref(function.definition());
    DESCRIBED
        .get_or(definition as u64, (definition, function.scope(), sengi_core::late::era()), || function_facts(function))
}

fn function_facts(function: &Function) -> Array {
    let (definition, signature) = (function.definition(), function.signature());
    let (declaration, required) = (definition.declaration(), signature.required());
    let parameters = signature.parameters.iter().enumerate();
    let facts = facts! {
        "name" => function.name(),
        "class" => function.scope().map(Class::name),
        "closure" => Value::NULL,
        "anonymous" => declaration.is_some_and(|it| it.role == Role::Closure),
        "generator" => declaration.is_some_and(|it| it.flags.contains(FunctionFlags::GENERATOR)),
        "modifiers" => modifier_bits(function.visibility(), definition.modifiers),
        "byReference" => signature.returns_reference,
        "returns" => spelled(signature.returns.as_ref()),
        "tentative" => signature.returns.is_some() && has_tentative_result(function),
        "required" => required,
        "parameters" => Array::list(parameters.map(|(position, it)| describe_parameter(it, position >= required))),
    };
    let mut facts = annotate(facts, definition.annotations());
    let extension = match definition.code {
        Code::Builtin(builtin) => {
            facts.insert("deprecated", builtin.deprecated.is_some());
            // What the language gives an enum belongs to no extension.
            function.scope().is_none_or(|class| !class.is_enum()).then(|| builtin.extension())
        }
        _ => function.scope().and_then(Class::extension),
    };
    locate(facts, declaration.filter(|_| !definition.is_internal()).map(|it| (it.unit, it.lines)), extension)
}

/// A closure, or the function of that name.
#[builtin(hidden)]
fn __describe_function(subject: &Value) -> Option<Array> {
    let Some(closure) = Callable::already_resolved(subject) else {
        return table::find(subject.as_str()?).map(describe);
    };
    let mut facts = describe(closure.function());
    facts.insert("closure", subject);
    Some(facts)
}

/// A closure's `__invoke` has the closure's own signature.
fn describe_invocation(closure: &Callable) -> Array {
    let mut facts = locate(annotate(describe(closure.function()), None), None, None);
    let own = facts! { "name" => "__invoke", "class" => "Closure", "anonymous" => false, "modifiers" => 1 };
    own.iter().for_each(|(key, value)| facts.insert(key, value));
    facts
}

/// All of a class's or an object's methods, or the one of that name, by lowercase name.
#[builtin(hidden)]
fn __describe_methods(subject: &Value, #[default(null)] name: Option<&Str>) -> Throws<Array> {
    let Some(class) = class_of(subject)? else { return Ok(Array::new()) };
    let methods: Vec<_> = match name {
        Some(name) => class.method(name).filter(|method| !method.definition().is_hidden()).into_iter().collect(),
        None => {
            class.methods().filter(|it| it.visibility() != Visibility::Private || it.scope() == Some(class)).collect()
        }
    };
    let mut described: Array =
        methods.into_iter().map(|method| (method.name().lowercase(), describe(method))).collect();
    if let Some(closure) = Callable::already_resolved(subject)
        && name.is_none_or(|name| name.eq_ignore_ascii_case(b"__invoke"))
    {
        described.insert("__invoke", describe_invocation(closure));
    }
    Ok(described)
}

#[builtin(hidden)]
fn __prototype_class(class: &Str, method: &Str) -> Option<Str> {
    Some(Class::loaded(class)?.method(method)?.prototype()?.scope()?.name().clone())
}

#[builtin(hidden)]
fn __describe_binding(closure: &Callable) -> Array {
    facts! {
        "this" => closure.this(),
        "scope" => closure.function().scope().map(Class::name),
        "called" => closure.called_class().or(closure.function().scope()).map(Class::name),
        "captures" => closure.function().captured_variables(),
    }
}

/// Those of a closure, or of the function or method of that name.
#[builtin(hidden)]
fn __static_variables(subject: &Value, class: Option<&Str>) -> Array {
    let named =
        || class.map_or(table::find(subject.as_str()?), |class| Class::loaded(class)?.method(subject.as_str()?));
    let function = Callable::already_resolved(subject).map(Callable::function).or_else(named);
    function.map(Function::static_variables).unwrap_or_default()
}
