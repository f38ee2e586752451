//! Entries for scopes, includes, loops, exceptions and generators.

use sengi_abi::declaration::FunctionId;
use sengi_abi::operator::IncludeKind;

use super::{Cache, Memory};
use crate::call::Receiver;
use crate::class::Traits;
use crate::error::pending::{self, Pending};
use crate::error::{error, throw_new};
use crate::iteration::foreach::{self, Foreach};
use crate::iteration::generator::{self, Generator};
use crate::scope::{self, Scope};
use crate::stack::trace;
use crate::value::opaque::Opaque;
use crate::value::slot::Slot;
use crate::{Class, Function, Str, Thrown, Throws, Value, program};

fn as_scope(scope: &Value) -> &Scope {
    // SAFETY: compiled code passes what `new_scope` or `global_scope` gave.
    unsafe { Opaque::state_of(scope) }
}

pub fn new_scope() -> Value {
    Opaque::wrap(Scope::default())
}

pub fn global_scope() -> Value {
    Scope::global_value()
}

#[inline(always)]
pub fn scope_slot<'a>(scope: &'a Value, name: &Str) -> &'a Slot {
    as_scope(scope).slot(name)
}

pub fn computed_slot<'a>(scope: &'a Value, name: &Str) -> &'a Slot {
    as_scope(scope).passing_slot(name)
}

pub fn global_slot(name: &Str, cache: Option<&Cache>) -> &'static Slot {
    cached_slot(cache, || Scope::global().slot(name))
}

pub fn superglobal_slot(name: &Str, cache: Option<&Cache>) -> &'static Slot {
    cached_slot(cache, || scope::superglobal(name))
}

fn cached_slot(cache: Option<&Cache>, find: impl FnOnce() -> &'static Slot) -> &'static Slot {
    let Some(cache) = cache else { return find() };
    // SAFETY: these entries cache slots.
    unsafe { cache.member() }.unwrap_or_else(|| {
        let slot = find();
        cache.fill(None, None, slot.as_ptr().cast(), slot);
        slot
    })
}

pub fn scope_to_array(scope: &Value) -> Value {
    as_scope(scope).to_array().into()
}

pub fn include(
    path: &Value,
    variables: &Value,
    kind: usize,
    class: Option<Class>,
    receiver: Receiver,
) -> Throws<Value> {
    crate::include::include(
        path,
        variables,
        IncludeKind::from_repr(kind as u8).expect("a kind of include"),
        class,
        receiver,
    )
}

pub fn eval(code: &Value, variables: &Value, class: Option<Class>, receiver: Receiver) -> Throws<Value> {
    crate::include::eval(&code.to_str()?, variables, class, receiver)
}

#[inline(always)]
fn as_foreach(iteration: &Value) -> &Foreach {
    // SAFETY: what `begin_iteration` gives is this, where it is no array.
    unsafe { Opaque::state_of(iteration) }
}

pub fn begin_iteration(subject: &Value) -> Throws<Value> {
    foreach::begin(subject)
}

#[inline(always)]
pub fn advance_iteration(iteration: &Value, position: usize) -> Throws<i64> {
    let next = position.wrapping_add(1);
    let found = match iteration.as_array() {
        Some(array) => array.position_from(next),
        None => as_foreach(iteration).advance(next == 0)?.then_some(next),
    };
    Ok(found.map_or(-1, |position| position as i64))
}

#[inline(always)]
pub fn iteration_value(iteration: &Value, position: usize) -> Throws<Value> {
    iteration.as_array().map_or_else(|| as_foreach(iteration).value(), |array| Ok(array.lend(position).dereferenced()))
}

#[inline(always)]
pub fn iteration_key(iteration: &Value, position: usize) -> Throws<Value> {
    iteration.as_array().map_or_else(|| as_foreach(iteration).key(), |array| Ok(array.key_at(position).into()))
}

pub fn throw(value: Value) -> Thrown {
    match value.into_object() {
        Some(exception) if exception.class().has(Traits::THROWABLE) => pending::throw(exception),
        Some(_) => error("Cannot throw objects that do not implement Throwable"),
        None => error("Can only throw objects"),
    }
}

pub fn unhandled_match(subject: &Value) -> Thrown {
    let summary = if trace::IGNORES_ARGUMENTS.is_on() { None } else { trace::summary(subject) };
    let shown = summary.unwrap_or_else(|| Str::formatted(format_args!("of type {}", subject.type_name())));
    throw_new("UnhandledMatchError", format_args!("Unhandled match case {shown}"))
}

pub fn pending_is(class: Option<Class>) -> bool {
    pending::inspect(
        |pending| matches!((pending, class), (Some(Pending::Exception(it)), Some(class)) if it.is_instance_of(class)),
    )
}

pub fn pending_is_exit() -> bool {
    pending::is_exit()
}

pub fn take_pending() -> Value {
    pending::take().map_or(Value::UNDEF, Pending::into_value)
}

pub fn restore_pending(taken: Value) {
    if let Some(earlier) = Pending::from_value(taken) {
        pending::restore(earlier);
    }
}

pub fn new_generator(
    function_id: FunctionId,
    function: Option<&'static Function>,
    receiver: Receiver,
    slots: usize,
) -> Value {
    crate::collector::collect_quietly_if_due();
    generator::create(program::definition(function_id), function, receiver, slots).into()
}

pub fn generator_frame(generator: &Value) -> Memory {
    Memory(generator.as_object().and_then(generator::state).expect("a generator").frame())
}

#[inline(always)]
fn running<'a>(frame: Memory) -> &'a Generator {
    // SAFETY: a generator's code passes its own frame.
    unsafe { Generator::of_frame(frame.0) }
}

#[inline(always)]
pub fn generator_yield(key: Value, value: Value, frame: Memory) -> Throws<()> {
    running(frame).set_element(key, value)
}

pub fn generator_delegate(source: &Value, frame: Memory) -> Throws<()> {
    running(frame).delegate(source)
}

#[inline(always)]
pub fn generator_received(frame: Memory) -> Value {
    running(frame).take_received()
}
