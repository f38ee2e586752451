//! Entries for the explicit memory operations, and for values that are not on the heap.

use sengi_abi::layout::FRAME_STRING_SIZE;

use super::{Memory, concat};
use crate::heap::arena;
use crate::value::counted::Flags;
use crate::{Class, Object, Str, Tag, Throws, Value, View, collector};

/// Longer strings are worth a block of their own.
const LARGEST_IN_ARENA: usize = 1024;

pub fn cow(mut array: Value) -> Value {
    if let Some(array) = array.as_array_mut() {
        array.make_unique();
    }
    array
}

pub fn root(value: &Value) {
    if let Some(reference) = value.as_reference() {
        collector::references::watch(reference);
        collector::collect_quietly_if_due();
    }
}

pub fn evacuate(value: Value) -> Value {
    match value.view() {
        _ if !value.head().is_some_and(|head| head.has(Flags::TRANSIENT)) => value,
        View::String(text) => Str::new(text).into(),
        _ => cow(value),
    }
}

pub fn dismantle(value: &Value, template: &Value, parts: Memory, count: usize) -> bool {
    // SAFETY: the caller has room for `count` values.
    let put = |index: usize, part: Value| unsafe { parts.0.add(index).write(part) };
    let is_plain = |tag: Tag| !matches!(tag, Tag::Undef | Tag::Ref);
    match value.view() {
        View::Object(object) if object.0.head.is_unique() && object.has_only_slots() => {
            let slots = object.slots();
            let fits = slots.len() + 1 == count && slots.iter().all(|slot| is_plain(slot.tag()));
            if fits {
                put(0, object.surrender_id().into());
                for (index, slot) in (1..).zip(slots) {
                    put(index, slot.stored());
                }
            }
            fits
        }
        View::Array(array) if array.len() == count && array.cursor() == Some(0) => {
            let has_the_keys = match template.as_array() {
                Some(template) => array.keys().eq(template.keys()) && array.next_key() == template.next_key(),
                None => array.is_packed(),
            };
            let fits = has_the_keys && array.positions().all(|position| is_plain(array.lend(position).tag()));
            if fits {
                for (index, value) in array.values().enumerate() {
                    put(index, value);
                }
            }
            fits
        }
        _ => false,
    }
}

pub fn new_instance(class: Class, slots: usize, id: usize) -> Value {
    collector::collect_quietly_if_due();
    // SAFETY: compiled code fills the slots next.
    unsafe { Object::allocate_as(id, class, slots * size_of::<Value>()) }.into()
}

pub fn clear_variables(first: Memory, count: usize) {
    for index in 0..count {
        // SAFETY: the frame has room for so many.
        unsafe { first.0.add(index).write(Value::UNDEF) };
    }
}

pub fn release_variables(first: Memory, count: usize) {
    for index in 0..count {
        // SAFETY: the frame has so many, and no other code can reach them.
        drop(unsafe { first.0.add(index).replace(Value::UNDEF) });
    }
}

pub fn extend_ids() {
    crate::object::ids::extend();
}

#[inline(always)]
pub fn concat_in_frame(parts: &[Value], buffer: Memory) -> Throws<Str> {
    // SAFETY: the buffer has that size, and lasts as long as the string is used.
    let joined = unsafe { Str::joined_in(parts, |size| (size <= FRAME_STRING_SIZE).then_some(buffer.0.cast())) };
    joined.map_or_else(|| concat(parts), Ok)
}

#[inline(always)]
pub fn concat_in_arena(parts: &[Value]) -> Throws<Str> {
    // SAFETY: compiled code leaves the scope only after the string's last use.
    let joined = unsafe { Str::joined_in(parts, |size| (size <= LARGEST_IN_ARENA).then(|| arena::allocate(size))?) };
    joined.map_or_else(|| concat(parts), Ok)
}
