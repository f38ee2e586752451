//! Setting handlers.

use sengi_core::error::{argument_error, argument_type_error, deprecated};
use sengi_core::{Callable, Object, Str, Throws, True, Value, builtin};

use crate::state::{Handler, State, state};

fn method_of(object: &Object, name: &Str) -> Option<Value> {
    Some(Callable::of_method(object.class().method(name)?, object).to_closure().into())
}

fn store(state: &State, index: usize, closure: Value) {
    let old = std::mem::replace(&mut state.handlers.borrow_mut()[index], closure);
    drop(old);
}

fn set(parser: &Object, handler: Handler, value: &Value, argument: usize) -> Throws<True> {
    let state = state(parser)?;
    let (closure, method) = match Callable::resolve(value)? {
        Ok(callable) => (callable.to_closure().into(), None),
        Err(_) if value.is_null() => (Value::NULL, None),
        Err(_) if value.as_array().is_some() || value.as_object().is_some() => {
            return Err(argument_type_error(argument, "must be of type callable|string|null"));
        }
        Err(_) => {
            deprecated("Passing non-callable strings is deprecated since 8.4")?;
            let name = Some(value.to_str()?).filter(|name| !name.is_empty());
            (name.as_ref().map(|name| find_method(state, name, argument)).transpose()?.unwrap_or_default(), name)
        }
    };
    state.methods.borrow_mut()[handler as usize] = method;
    store(state, handler as usize, closure);
    Ok(True)
}

fn find_method(state: &State, name: &Str, argument: usize) -> Throws<Value> {
    let Some(object) = state.object.borrow().as_object().cloned() else {
        return Err(argument_error(argument, "an object must be set via xml_set_object() to be able to lookup method"));
    };
    method_of(&object, name)
        .ok_or_else(|| argument_error(argument, format_args!("method {}::{name}() does not exist", object.class())))
}

#[builtin(deprecated = "since 8.4, provide a proper method callable to xml_set_*_handler() functions")]
fn xml_set_object(#[php("XMLParser")] parser: &Object, object: &Object) -> Throws<True> {
    let state = state(parser)?;
    state.object.replace(object.into());
    let methods = state.methods.borrow().clone();
    for (index, name) in methods.iter().enumerate() {
        if let Some(name) = name {
            store(state, index, find_method(state, name, 2)?);
        }
    }
    Ok(True)
}

#[builtin]
fn xml_set_element_handler(
    #[php("XMLParser")] parser: &Object,
    #[shown("callable|string|null")] start_handler: &Value,
    #[shown("callable|string|null")] end_handler: &Value,
) -> Throws<True> {
    set(parser, Handler::Start, start_handler, 2)?;
    set(parser, Handler::End, end_handler, 3)
}

#[builtin]
fn xml_set_character_data_handler(
    #[php("XMLParser")] parser: &Object,
    #[shown("callable|string|null")] handler: &Value,
) -> Throws<True> {
    set(parser, Handler::Text, handler, 2)
}

#[builtin]
fn xml_set_processing_instruction_handler(
    #[php("XMLParser")] parser: &Object,
    #[shown("callable|string|null")] handler: &Value,
) -> Throws<True> {
    set(parser, Handler::Instruction, handler, 2)
}

#[builtin]
fn xml_set_default_handler(
    #[php("XMLParser")] parser: &Object,
    #[shown("callable|string|null")] handler: &Value,
) -> Throws<True> {
    set(parser, Handler::Default, handler, 2)
}

#[builtin]
fn xml_set_unparsed_entity_decl_handler(
    #[php("XMLParser")] parser: &Object,
    #[shown("callable|string|null")] handler: &Value,
) -> Throws<True> {
    set(parser, Handler::UnparsedEntity, handler, 2)
}

#[builtin]
fn xml_set_notation_decl_handler(
    #[php("XMLParser")] parser: &Object,
    #[shown("callable|string|null")] handler: &Value,
) -> Throws<True> {
    set(parser, Handler::Notation, handler, 2)
}

#[builtin]
fn xml_set_external_entity_ref_handler(
    #[php("XMLParser")] parser: &Object,
    #[shown("callable|string|null")] handler: &Value,
) -> Throws<True> {
    set(parser, Handler::ExternalEntity, handler, 2)
}

#[builtin]
fn xml_set_start_namespace_decl_handler(
    #[php("XMLParser")] parser: &Object,
    #[shown("callable|string|null")] handler: &Value,
) -> Throws<True> {
    set(parser, Handler::NamespaceStart, handler, 2)
}

#[builtin]
fn xml_set_end_namespace_decl_handler(
    #[php("XMLParser")] parser: &Object,
    #[shown("callable|string|null")] handler: &Value,
) -> Throws<True> {
    set(parser, Handler::NamespaceEnd, handler, 2)
}
