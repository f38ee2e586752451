//! Counting a heap and looping over it without calling its methods.

use sengi_core::object::container::{CONTAINERS, Container, Cursor};
use sengi_core::{Object, Throws, Value, register};

use super::Heap;

/// With the name of the class.
struct Heaps(&'static str);

register!(CONTAINERS, &'static dyn Container, &Heaps("SplHeap"));
register!(CONTAINERS, &'static dyn Container, &Heaps("SplPriorityQueue"));

impl Container for Heaps {
    fn class(&self) -> &'static str {
        self.0
    }

    fn count(&self, heap: &Object) -> Option<usize> {
        Some(Heap::of(heap).len())
    }

    fn cursor(&self, _: &Object) -> Option<Box<dyn Cursor>> {
        Some(Box::new(Drain))
    }
}

/// A loop takes the entries out as it goes.
struct Drain;

impl Cursor for Drain {
    fn rewind(&self, _: &Object) -> Throws<()> {
        Ok(())
    }

    fn valid(&self, heap: &Object) -> Throws<bool> {
        Ok(Heap::of(heap).len() > 0)
    }

    fn current(&self, heap: &Object) -> Throws<Value> {
        Ok(Heap::of(heap).current().into())
    }

    fn key(&self, heap: &Object) -> Throws<Value> {
        Ok((Heap::of(heap).len() as i64 - 1).into())
    }

    fn advance(&self, heap: &Object) -> Throws<()> {
        Heap::of(heap).remove_top(heap).map(drop)
    }
}
