//! Callbacks as values.

use sengi_core::call::take_named_arguments;
use sengi_core::error::error;
use sengi_core::{Array, Callable, Reference, Tag, Throws, Value, View, builtin, stack};

/// Whether a value has the shape of a callback, whatever it names.
fn looks_callable(value: &Value) -> Option<bool> {
    match value.view() {
        View::String(_) => Some(true),
        View::Array(pair) => {
            let tags = [0, 1].map(|index| pair.get(index).map(|part| part.tag()));
            Some(pair.len() == 2 && matches!(tags, [Some(Tag::String | Tag::Object), Some(Tag::String)]))
        }
        _ => None,
    }
}

#[builtin(reads_caller)]
fn is_callable(
    value: &Value,
    #[default(false)] syntax_only: bool,
    #[optional] callable_name: Option<&Reference>,
) -> Throws<bool> {
    let is_callable = match looks_callable(value) {
        Some(answer) if syntax_only => answer,
        _ => Callable::resolve(value)?.is_ok(),
    };
    if let Some(name) = callable_name {
        name.set(Callable::name_of(value)?)?;
    }
    Ok(is_callable)
}

#[builtin(operation, named_variadic)]
fn call_user_func(callback: &Callable, args: &[Value]) -> Throws<Value> {
    let named = take_named_arguments();
    if named.is_empty() {
        return callback.call_list(args.to_vec());
    }
    let mut arguments = Array::list(args);
    for (name, value) in named.iter() {
        arguments.insert(name, value);
    }
    callback.call_with(arguments)
}

#[builtin(operation)]
fn call_user_func_array(callback: &Callable, args: &Array) -> Throws<Value> {
    callback.call_with(args.clone())
}

/// The callback, with the caller's `static` if that is a subclass of its class.
fn forwarded(callback: &Callable) -> Callable {
    let forward = || {
        let (target, called) = (callback.called_class()?, stack::caller()?.called_class()?);
        let method = callback.function().scope()?.method(callback.function().name())?;
        (method.is_static() && called.is_subclass_of(target)).then(|| Callable::of_static_method(method, called))
    };
    forward().unwrap_or_else(|| callback.clone())
}

#[builtin]
fn forward_static_call(callback: &Callable, args: &[Value]) -> Throws<Value> {
    stack::caller_scope().ok_or_else(|| error("Cannot call forward_static_call() when no class scope is active"))?;
    forwarded(callback).call_list(args.to_vec())
}

#[builtin]
fn forward_static_call_array(callback: &Callable, args: &Array) -> Throws<Value> {
    forwarded(callback).call_with(args.clone())
}
