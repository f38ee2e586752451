//! The methods of `SplDoublyLinkedList` and `SplQueue`, in PHP's order.

use sengi_core::error::{argument_exception, throw_new};
use sengi_core::{Array, Object, Thrown, Throws, Value, builtin};

use super::{FROZEN, IT_MODE_DELETE, IT_MODE_LIFO, List, Node, Position};

#[cold]
fn empty(verb: &str) -> Thrown {
    throw_new("RuntimeException", format_args!("Can't {verb} an empty datastructure"))
}

fn locate(list: &List, index: i64) -> Throws<usize> {
    list.locate(index).ok_or_else(|| argument_exception("OutOfRangeException", 1, "is out of range"))
}

#[builtin(name = "SplDoublyLinkedList::add")]
fn add(this: &Object, index: i64, value: &Value) -> Throws<()> {
    let list = List::of(this);
    list.insert(if index == list.len() as i64 { list.len() } else { locate(list, index)? }, value);
    Ok(())
}

#[builtin(name = "SplDoublyLinkedList::pop")]
fn pop(this: &Object) -> Throws<Value> {
    List::of(this).pop().ok_or_else(|| empty("pop from"))
}

#[builtin(name = "SplDoublyLinkedList::shift")]
fn shift(this: &Object) -> Throws<Value> {
    List::of(this).shift().ok_or_else(|| empty("shift from"))
}

#[builtin(name = "SplDoublyLinkedList::push", alias = "SplQueue::enqueue")]
fn push(this: &Object, value: &Value) {
    List::of(this).push(value);
}

#[builtin(name = "SplQueue::dequeue")]
fn dequeue(this: &Object) -> Throws<Value> {
    shift(this)
}

#[builtin(name = "SplDoublyLinkedList::unshift")]
fn unshift(this: &Object, value: &Value) {
    List::of(this).insert(0, value);
}

#[builtin(name = "SplDoublyLinkedList::top")]
fn top(this: &Object) -> Throws<Value> {
    let last = List::of(this).elements.borrow().back().cloned();
    last.ok_or_else(|| empty("peek at"))
}

#[builtin(name = "SplDoublyLinkedList::bottom")]
fn bottom(this: &Object) -> Throws<Value> {
    List::of(this).get(0).ok_or_else(|| empty("peek at"))
}

#[builtin(name = "SplDoublyLinkedList::__debugInfo")]
fn debug_info(this: &Object) -> Array {
    let mut shown = this.mangled_properties();
    shown.insert("\0SplDoublyLinkedList\0flags", mode(this));
    shown.insert("\0SplDoublyLinkedList\0dllist", to_array(this));
    shown
}

#[builtin(name = "SplDoublyLinkedList::count")]
fn count(this: &Object) -> usize {
    List::of(this).len()
}

#[builtin(name = "SplDoublyLinkedList::isEmpty")]
fn is_empty(this: &Object) -> Throws<bool> {
    Ok(this.count()? == 0)
}

#[builtin(name = "SplDoublyLinkedList::toArray")]
fn to_array(this: &Object) -> Array {
    Array::list(List::of(this).elements.borrow().iter())
}

#[builtin(name = "SplDoublyLinkedList::setIteratorMode")]
fn set_mode(this: &Object, mode: i64) -> Throws<i64> {
    let own = &List::of(this).mode;
    if own.get() & FROZEN != 0 && (own.get() ^ mode) & IT_MODE_LIFO != 0 {
        return Err(throw_new(
            "RuntimeException",
            "Iterators' LIFO/FIFO modes for SplStack/SplQueue objects are frozen",
        ));
    }
    own.set(mode & (IT_MODE_LIFO | IT_MODE_DELETE) | own.get() & FROZEN);
    Ok(own.get())
}

#[builtin(name = "SplDoublyLinkedList::getIteratorMode")]
fn mode(this: &Object) -> i64 {
    List::of(this).mode.get()
}

#[builtin(name = "SplDoublyLinkedList::offsetExists")]
fn offset_exists(this: &Object, #[shown("")] index: i64) -> bool {
    List::of(this).locate(index).is_some()
}

#[builtin(name = "SplDoublyLinkedList::offsetGet")]
fn offset_get(this: &Object, #[shown("")] index: i64) -> Throws<Value> {
    let list = List::of(this);
    Ok(list.get(locate(list, index)?).into())
}

#[builtin(name = "SplDoublyLinkedList::offsetSet")]
fn offset_set(this: &Object, #[shown("")] index: Option<i64>, value: &Value) -> Throws<()> {
    let list = List::of(this);
    match index {
        Some(index) => drop(list.replace(locate(list, index)?, value)),
        None => list.push(value),
    }
    Ok(())
}

#[builtin(name = "SplDoublyLinkedList::offsetUnset")]
fn offset_unset(this: &Object, #[shown("")] index: i64) -> Throws<()> {
    let list = List::of(this);
    locate(list, index).map(|index| drop(list.remove(index)))
}

#[builtin(name = "SplDoublyLinkedList::rewind")]
fn rewind(this: &Object) {
    let list = List::of(this);
    list.position.set(Position::first(list.mode.get(), list.len()));
}

#[builtin(name = "SplDoublyLinkedList::current")]
fn current(this: &Object) -> Value {
    let list = List::of(this);
    list.current(list.position.get())
}

#[builtin(name = "SplDoublyLinkedList::key")]
fn key(this: &Object) -> i64 {
    List::of(this).position.get().key
}

#[builtin(name = "SplDoublyLinkedList::prev")]
fn previous(this: &Object) {
    let list = List::of(this);
    list.step(&list.position, list.mode.get() ^ IT_MODE_LIFO);
}

#[builtin(name = "SplDoublyLinkedList::next")]
fn next(this: &Object) {
    let list = List::of(this);
    list.step(&list.position, list.mode.get());
}

#[builtin(name = "SplDoublyLinkedList::valid")]
fn valid(this: &Object) -> bool {
    List::of(this).position.get().node != Node::None
}

/// Takes the flags as they were serialised.
#[builtin(hidden)]
fn __restore_list_mode(list: &Object, mode: i64) {
    List::of(list).mode.set(mode);
}
