//! Entries for finding functions, passing arguments and entering a function.

use std::ptr;

use sengi_abi::declaration::{ClassKind, FunctionId, Visibility};

use super::{Cache, Memory, OwnedList, Target};
use crate::call::callable::CallableData;
use crate::call::{Code, Receiver, arguments as binding, method, table};
use crate::error::error;
use crate::memo::{MemberMemo, Mention};
use crate::process::lessons;
use crate::types::{Context, function as checks};
use crate::value::slot::Slot;
use crate::{Array, Callable, Class, Function, Key, Str, Thrown, Throws, Value, program, stack};

pub fn declare_function(function_id: FunctionId) {
    table::declare(function_id);
}

#[inline(always)]
fn cached(cache: Option<&Cache>, class: Class, scope: Option<Class>) -> Option<&'static Function> {
    // SAFETY: these entries cache functions.
    cache.filter(|cache| cache.hits(class, scope)).and_then(|cache| unsafe { cache.member() })
}

#[inline(always)]
fn remember(
    cache: Option<&Cache>,
    class: Option<Class>,
    scope: Option<Class>,
    function: &'static Function,
) -> &'static Function {
    if let Some(cache) = cache
        && !function.is_transient()
    {
        // A site that sees several classes would have something to teach in every request.
        let is_news = lessons::are_wanted() && cache.is_empty();
        cache.fill(class, scope, ptr::from_ref(function).cast(), function);
        // Any other kind is made when it is first asked for.
        if is_news && matches!(function.definition().code, Code::Compiled(..) | Code::Builtin(_)) {
            cache.note_lesson();
        }
    }
    function
}

pub fn find_function(name: &Str, fallback: &Str, cache: Option<&Cache>) -> Throws<&'static Function> {
    // SAFETY: the target is a function or null.
    let known = cache.and_then(|cache| unsafe { cache.target().cast::<Function>().as_ref() });
    let found = known.or_else(|| table::find(name)).or_else(|| table::find(fallback));
    Ok(remember(cache, None, None, found.ok_or_else(|| error(format_args!("Call to undefined function {name}()")))?))
}

#[inline(always)]
fn method_name(name: &Value) -> Throws<&Str> {
    name.as_str().ok_or_else(|| error("Method name must be a string"))
}

#[cold]
#[inline(never)]
fn not_a_receiver(value: &Value, name: &Str) -> Thrown {
    error(format_args!("Call to a member function {name}() on {}", value.value_name()))
}

#[inline(always)]
pub fn find_method(
    object: &Value,
    name: &Value,
    scope: Option<Class>,
    cache: Option<&Cache>,
) -> Throws<&'static Function> {
    let name = method_name(name)?;
    let class = object.as_object().ok_or_else(|| not_a_receiver(object, name))?.class();
    if let Some(found) = cached(cache, class, scope) {
        return Ok(found);
    }
    Ok(remember(cache, Some(class), scope, method::find(class, name, scope)?))
}

#[inline(always)]
pub fn find_static_method(
    name: &Value,
    class: Class,
    this: Receiver,
    forwards: bool,
    scope: Option<Class>,
    cache: Option<&Cache>,
) -> Throws<Target> {
    let found = match cached(cache, class, scope) {
        Some(found) => found,
        None => find_static_and_cache(Mention { class, name: method_name(name)?, scope }, this, cache)?,
    };
    Ok(Target(Some(found), method::static_receiver(found, class, this, forwards)?))
}

#[inline(never)]
fn find_static_and_cache(mention: Mention, this: Receiver, cache: Option<&Cache>) -> Throws<&'static Function> {
    static FOUND: MemberMemo<&'static Function> = MemberMemo::empty();
    let Mention { class, name, scope } = mention;
    if let Some(found) = FOUND.get(mention) {
        return Ok(remember(cache, Some(class), scope, found));
    }
    let found = method::find_static(class, name, this.object(), scope)?;
    // The caller's object decides between `__call` and `__callStatic`, and whether a private constructor is its own.
    let depends_on_caller = match found.definition().code {
        Code::Magic { is_transient, .. } => is_transient || class.magic.call.is_some(),
        _ => found.visibility() == Visibility::Private && name.eq_ignore_ascii_case(b"__construct"),
    };
    if depends_on_caller || class.kind() == ClassKind::Trait {
        return Ok(found);
    }
    Ok(remember(cache, Some(class), scope, FOUND.put(mention, found)))
}

#[inline(always)]
pub fn find_constructor(class: Class, scope: Option<Class>, cache: Option<&Cache>) -> Throws<&'static Function> {
    cached(cache, class, scope)
        .map_or_else(|| Ok(remember(cache, Some(class), scope, method::find_constructor(class, scope)?)), Ok)
}

#[inline(always)]
pub fn resolve_callable(value: &Value) -> Throws<Value> {
    Callable::already_resolved(value)
        .cloned()
        .map_or_else(|| Callable::resolve_for_call(value), Ok)
        .map(Callable::into_resolved)
}

pub fn new_closure(captures: OwnedList, function_id: FunctionId, scope: Option<Class>, receiver: Receiver) -> Value {
    crate::collector::collect_quietly_if_due();
    let function = program::function(function_id, scope);
    let receiver = if function.is_static() { receiver.without_object() } else { receiver };
    // SAFETY: the list is owned, and each value is read once.
    let captures = captures.0.all().iter().map(|value| unsafe { ptr::read(value) });
    CallableData::owning_closure(function, receiver, captures).into()
}

pub fn first_class_callable(callable: &Value, function: &Function, receiver: Receiver) -> Value {
    match (Callable::already_resolved(callable), receiver.object()) {
        (Some(callable), _) => callable.to_closure().into(),
        (_, Some(closure)) if closure.is_closure() && *function.name() == *"__invoke" => closure.into(),
        _ => CallableData::wrapping_closure(
            function,
            if function.is_static() { receiver.without_object() } else { receiver },
        )
        .into(),
    }
}

pub fn reference_to_temporary(value: Value, key: &Value, function: &Function, is_result: bool) -> Throws<Value> {
    function.pass_temporary(value, &key.plain_key().map_or(Key::Int(0), Key::from), is_result)
}

#[inline(always)]
pub fn pass_temporary(value: Value, function: &Function, position: usize, is_result: bool) -> Throws<Value> {
    if !function.takes_reference(position) {
        return Ok(value.into_dereferenced());
    }
    function.pass_temporary(value, &Key::Int(position as i64), is_result)
}

#[inline(always)]
pub fn call_function(arguments: OwnedList, function: &Function, receiver: Receiver) -> Throws<Value> {
    let (start, count) = arguments.0.into_parts();
    // SAFETY: the list is owned, and compiled code has passed each argument as the function wants it.
    unsafe { function.enter(receiver, start.cast_mut(), count) }
}

pub fn call_and_discard(arguments: OwnedList, function: &Function, receiver: Receiver) -> Throws<Value> {
    if function.minds_discarding()
        && let Err(thrown) = function.report_discarded()
    {
        // SAFETY: the list is owned.
        drop(unsafe { Array::adopt_list(arguments.0.all()) });
        return Err(thrown);
    }
    call_function(arguments, function, receiver)
}

pub fn takes_named_reference(function: &Function, name: &Str) -> bool {
    function.takes_named_reference(name)
}

pub fn check_named_argument(function: &Function, name: &Str, positional: usize) -> Throws<()> {
    function.check_name(name, |position| position < positional)
}

pub fn call_with_names(arguments: OwnedList, names: &Value, function: &Function, receiver: Receiver) -> Throws<Value> {
    // SAFETY: the list is owned, and each value is read once.
    let arguments = Vec::from_iter(arguments.0.all().iter().map(|value| unsafe { ptr::read(value) }));
    let names = names.as_array().and_then(Array::as_stored_values).unwrap_or_default();
    let positional = arguments.len() - names.len();
    let name_at = |index: usize| names[index.checked_sub(positional)?].as_str().cloned();
    function.call_named(receiver, arguments.into_iter().enumerate().map(|(index, value)| (name_at(index), value)))
}

pub fn add_named_argument(arguments: Value, value: Value, function: &Function, name: &Str) -> Throws<Array> {
    let mut arguments = arguments.into_array().unwrap_or_default();
    function.add_named(&mut arguments, name, value).map(|()| arguments)
}

pub fn spread_arguments(arguments: Value, source: &Value, function: &Function) -> Throws<Array> {
    let mut arguments = arguments.into_array().unwrap_or_default();
    function.spread(&mut arguments, source).map(|()| arguments)
}

pub fn call_with_array(arguments: Value, function: &Function, receiver: Receiver) -> Throws<Value> {
    function.call_array(receiver, arguments.into_array().unwrap_or_default())
}

pub fn too_few_arguments(function_id: FunctionId, arguments: Memory, count: usize) -> Thrown {
    let (definition, given) = (program::definition(function_id), surplus_arguments(arguments, count, 0));
    // PHP checks the arguments that are there before it misses one.
    if let Some((given, frame)) = given.as_array().zip(stack::caller())
        && !definition.is_internal()
    {
        let context = Context { scope: frame.scope(), called: frame.called_class() };
        for (position, argument) in given.values().enumerate().filter(|(_, argument)| !argument.is_undef()) {
            if let Err(thrown) = checks::check_argument(argument, definition, position, context) {
                return thrown;
            }
        }
    }
    checks::too_few_arguments(definition, count)
}

#[inline(always)]
pub fn count_arguments(
    function_id: FunctionId,
    arguments: Memory,
    count: usize,
    required: usize,
    fixed: usize,
) -> Throws<Value> {
    if count < required {
        return Err(too_few_arguments(function_id, arguments, count));
    }
    Ok(hold_surplus(arguments, count, fixed))
}

#[inline(always)]
pub fn hold_surplus(arguments: Memory, count: usize, first: usize) -> Value {
    match count.saturating_sub(first) {
        0 => Value::NULL,
        // SAFETY: the function owns its arguments, and gives this one up.
        1 => unsafe { arguments.0.add(first).read() },
        _ => surplus_arguments(arguments, count, first),
    }
}

pub fn surplus_arguments(arguments: Memory, count: usize, first: usize) -> Value {
    if count <= first {
        return Array::new().into();
    }
    // SAFETY: the function owns its `count` arguments, and gives these up.
    unsafe { Array::adopt_list(std::slice::from_raw_parts(arguments.0.add(first), count - first)) }.into()
}

#[inline(always)]
fn context(scope: Option<Class>, receiver: Receiver) -> Context {
    Context { scope, called: receiver.class().or(scope) }
}

pub fn bind_variadic(list: Value, function_id: FunctionId, scope: Option<Class>, receiver: Receiver) -> Throws<Array> {
    let definition = program::definition(function_id);
    let mut list = list.into_array().unwrap_or_default();
    let (first, positional) = (definition.signature.parameters.len() - 1, list.len());
    let named = binding::take_named_for(definition);
    for position in named.positions() {
        list.insert(named.key_at(position), Value::clone(&named.lend(position)));
    }
    if definition.parameter_type(first).is_some() {
        for index in 0..list.len() {
            let argument = Value::clone(&list.lend(index));
            let checked =
                checks::check_argument(argument, definition, first + index.min(positional), context(scope, receiver))?;
            list.replace_at(index, checked);
        }
    }
    Ok(list)
}

pub fn collect_arguments(parameters: &[Value], surplus: &Value, count: usize) -> Value {
    if parameters.is_empty() && surplus.as_array().is_some_and(Array::is_packed) {
        return surplus.clone();
    }
    let mut all = Array::list(parameters.iter().take(count).map(|value| value.dereferenced().defined()));
    if let Some(surplus) = surplus.as_array() {
        for (_, value) in surplus.iter().filter(|(key, _)| matches!(key, Key::Int(_))) {
            all.push(value);
        }
    }
    all.into()
}

pub fn check_argument(
    value: Value,
    function_id: FunctionId,
    position: usize,
    scope: Option<Class>,
    receiver: Receiver,
) -> Throws<Value> {
    checks::check_argument(value, program::definition(function_id), position, context(scope, receiver))
}

pub fn check_result(value: Value, function_id: FunctionId, scope: Option<Class>, receiver: Receiver) -> Throws<Value> {
    checks::check_result(value, program::definition(function_id), context(scope, receiver))
}

pub fn deprecated_call(function_id: FunctionId, scope: Option<Class>) -> Throws<()> {
    program::function(function_id, scope).report_deprecated()
}

pub fn discarded_call(function: &Function) -> Throws<()> {
    function.report_discarded()
}

pub fn static_variable(function_id: FunctionId, function: Option<&'static Function>, index: usize) -> &'static Slot {
    &function.map_or_else(|| program::definition(function_id).statics(), Function::statics)[index]
}
