//! Entries that settle what the name of a function or a constant means where it is used.

use std::cell::Cell;

use sengi_abi::layout::A_BUILTIN;

use super::Memory;
use super::calls::find_function;
use crate::call::{Code, table};
use crate::constant::{self, Constant};
use crate::{Function, Str, Throws, Value};

/// A [`Binding`](sengi_abi::layout::Binding).
#[repr(C)]
struct Binding<T: 'static> {
    is_predicted: Cell<usize>,
    found: Cell<Option<&'static T>>,
}

/// # Safety
/// The memory is a binding, and only ever for a `T`.
unsafe fn binding_at<'a, T>(memory: Memory) -> &'a Binding<T> {
    // SAFETY: the caller's promise.
    unsafe { &*memory.0.cast() }
}

pub fn bind_function(
    name: &Str,
    fallback: &Str,
    binding: Memory,
    predicted: usize,
) -> Throws<Option<&'static Function>> {
    // SAFETY: compiled code passes the binding of a function's name.
    let binding = unsafe { binding_at::<Function>(binding) };
    // Nearly all are so, and this way reads neither the long name nor the function.
    if binding.found.get().is_none() && predicted as i64 == A_BUILTIN && table::unhidden_builtin(fallback).is_some() {
        binding.is_predicted.set(1);
        return Ok(None);
    }
    let found = binding.found.get().map_or_else(|| find_function(name, fallback, None), Ok)?;
    let is_predicted = match found.definition().code {
        Code::Compiled(id, _) => id.index() == predicted,
        _ => predicted as i64 == A_BUILTIN,
    };
    binding.found.set(Some(found));
    binding.is_predicted.set(is_predicted.into());
    Ok((!is_predicted).then_some(found))
}

pub fn bind_constant(predicted: &Value, name: &Str, fallback: &Str, binding: Memory) -> Throws<Value> {
    // SAFETY: compiled code passes the binding of a constant's name.
    let binding = unsafe { binding_at::<Constant>(binding) };
    let Some(found) = binding.found.get() else {
        let found = constant::find_either(name, fallback)?;
        // Literals tell apart what `===` does not, such as the two zeros.
        let is_predicted = !found.is_deprecated() && found.value.to_literal() == predicted.to_literal();
        binding.found.set(Some(found));
        binding.is_predicted.set(is_predicted.into());
        return found.read();
    };
    found.read()
}
