//! Entries for operators, conversions, output and constants.

use sengi_abi::declaration::FunctionId;
use sengi_abi::operator::BinaryOp;

use super::Cache;
use crate::call::Definition;
use crate::error::{self, handler};
use crate::value::slot::Slot;
use crate::value::{compare as comparison, counted, decimal, operator};
use crate::{Array, Object, Str, StrBuilder, Thrown, Throws, Value, View, constant as constants, output};

#[inline(always)]
pub fn free(header: usize) {
    // SAFETY: compiled code has taken the count to zero.
    unsafe { counted::free(header as *mut _) }
}

pub fn release(_value: Value) {}

pub fn retain(value: &Value) {
    std::mem::forget(value.clone());
}

pub fn echo(value: &Value) -> Throws<()> {
    match value.view() {
        View::String(text) => output::write(text),
        View::Int(int) => output::write(itoa::Buffer::new().format(int).as_bytes()),
        _ => output::write(&value.to_str()?),
    }
    Ok(())
}

pub fn undefined_variable(name: &Str) -> Throws<()> {
    error::warn(format_args!("Undefined variable ${name}"))
}

#[inline(always)]
pub fn read_variable(content: &Value, name: &Str) -> Throws<Value> {
    if content.is_undef() { undefined_variable(name).map(|()| Value::NULL) } else { Ok(content.dereferenced()) }
}

#[inline(always)]
pub fn read_slot(variable: &Slot, name: &Str) -> Throws<Value> {
    if variable.is_undef() {
        undefined_variable(name).map(|()| Value::NULL)
    } else {
        Ok(variable.peek(Value::dereferenced))
    }
}

#[inline(always)]
pub fn expect_defined(variable: &Slot, name: &Str) -> Throws<()> {
    if variable.is_undef() { undefined_variable(name) } else { Ok(()) }
}

#[inline(always)]
pub fn dereference(result: Value) -> Value {
    result.into_dereferenced()
}

pub fn observe(value: &Value, key: usize) {
    crate::profile::observe(key as u64, &value.dereferenced());
}

pub fn throw_error(message: &Str) -> Thrown {
    error::error(message)
}

pub fn report(level: usize, message: &Str) -> Throws<()> {
    error::report(level as i64, message)
}

pub fn begin_silence() -> i64 {
    handler::begin_silence()
}

pub fn end_silence(level: usize) {
    handler::end_silence(level as i64);
}

#[inline(always)]
pub fn binary(left: &Value, right: &Value, op: usize) -> Throws<Value> {
    operator::binary(BinaryOp::from_repr(op as u8).expect("an operator"), left, right)
}

pub fn bit_not(value: &Value) -> Throws<Value> {
    operator::bit_not(value)
}

#[inline(always)]
pub fn equal(left: &Value, right: &Value) -> Throws<bool> {
    comparison::equal(left, right)
}

#[inline(always)]
pub fn identical(left: &Value, right: &Value) -> bool {
    comparison::identical(left, right)
}

#[inline(always)]
pub fn compare(left: &Value, right: &Value) -> Throws<i64> {
    comparison::compare(left, right).map(|order| order as i64)
}

#[inline(never)]
pub fn concat(parts: &[Value]) -> Throws<Str> {
    let room = |part: &Value| match part.as_str() {
        Some(text) => text.len(),
        None => part.as_int().map_or(8, decimal::length),
    };
    let mut joined = StrBuilder::with_capacity(parts.iter().map(room).sum());
    for part in parts {
        match (part.as_str(), part.as_int()) {
            (Some(text), _) => joined.append(text),
            (_, Some(int)) => joined.push_int(int),
            _ => joined.append(part.to_str()?),
        }
    }
    Ok(joined.finish())
}

#[inline(always)]
pub fn append(mut target: Value, suffix: &Str) -> Value {
    match target.as_str_mut() {
        // Growing would move the bytes that are being read.
        Some(text) if text.as_ptr() == suffix.as_ptr() => *text = Str::concat(&[suffix, suffix]),
        Some(text) => text.append(suffix),
        None => {}
    }
    target
}

pub fn to_bool(value: &Value) -> Throws<bool> {
    value.to_bool()
}

pub fn to_int(value: &Value) -> Throws<i64> {
    value.to_int()
}

pub fn to_float(value: &Value) -> Throws<f64> {
    value.to_float()
}

#[inline(always)]
pub fn to_string(value: &Value) -> Throws<Str> {
    value.to_str()
}

pub fn to_array(value: &Value) -> Throws<Array> {
    value.to_array()
}

pub fn to_object(value: &Value) -> Throws<Object> {
    value.to_object()
}

pub fn constant(name: &Str, fallback: &Str, cache: Option<&Cache>) -> Throws<Value> {
    // SAFETY: this entry caches constants.
    if let Some(constant) = cache.and_then(|cache| unsafe { cache.member::<constants::Constant>() }) {
        return Ok(constant.value.clone());
    }
    let constant = constants::find_either(name, fallback)?;
    if let Some(cache) = cache
        && !constant.is_deprecated()
    {
        cache.fill(None, None, (&raw const constant.value).cast(), constant);
    }
    constant.read()
}

pub fn declare_constant(value: Value, name: &Str, annotated: usize) -> Throws<()> {
    let holder = u32::try_from(annotated).ok().map(|id| crate::program::definition(FunctionId(id)));
    constants::define(name, value, holder.and_then(Definition::annotations)).map(drop)
}

pub fn tick(period: usize) -> Throws<()> {
    crate::engine::ticks::count(period)
}
