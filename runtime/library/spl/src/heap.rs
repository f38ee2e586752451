//! The binary heap behind `SplHeap` and `SplPriorityQueue`, with the greatest priority by `compare` on top.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use sengi_core::error::throw_new;
use sengi_core::value::compare::compare;
use sengi_core::{Array, Function, Native, Object, Thrown, Throws, Tracer, True, Value, builtin};

const EXTR_DATA: i64 = 1;
const EXTR_PRIORITY: i64 = 2;
const EXTR_BOTH: i64 = 3;

/// An `SplHeap` has priorities alone.
#[derive(Clone)]
struct Entry {
    priority: Value,
    data: Value,
}

#[derive(Clone, Copy)]
enum Order {
    Natural,
    Reversed,
    /// The program's own `compare`.
    Method(&'static Function),
}

#[derive(Clone)]
struct Heap {
    entries: RefCell<Vec<Entry>>,
    order: Order,
    /// What is extracted.
    flags: Cell<i64>,
    is_corrupted: Cell<bool>,
    is_changing: Cell<bool>,
}

impl Native for Heap {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        Some(Box::new(Heap { is_changing: false.into(), ..self.clone() }))
    }

    fn trace(&self, tracer: &mut Tracer) {
        for entry in self.entries.borrow().iter() {
            tracer.value(&entry.priority);
            tracer.value(&entry.data);
        }
    }
}

fn failure(message: &str) -> Thrown {
    throw_new("RuntimeException", message)
}

impl Heap {
    #[inline]
    fn of(object: &Object) -> &Heap {
        object.native_or(|| {
            let order = match object.class().method(b"compare") {
                Some(method) if !method.definition().is_internal() => Order::Method(method),
                _ if object.is_a("SplMinHeap") => Order::Reversed,
                _ => Order::Natural,
            };
            let flags = if object.is_a("SplHeap") { EXTR_PRIORITY } else { EXTR_DATA }.into();
            Heap { entries: RefCell::default(), order, flags, is_corrupted: false.into(), is_changing: false.into() }
        })
    }

    fn len(&self) -> usize {
        self.entries.borrow().len()
    }

    /// Compares the entries at two positions. PHP code that runs meanwhile can look at the heap.
    #[inline(always)]
    fn compare(&self, object: &Object, left: usize, right: usize) -> Throws<Ordering> {
        let entries = self.entries.borrow();
        let (left, right) = if matches!(self.order, Order::Reversed) { (right, left) } else { (left, right) };
        let (left, right) = (&entries[left].priority, &entries[right].priority);
        match (self.order, left.as_int().zip(right.as_int())) {
            (Order::Method(method), _) => Ok(method.call_on(object, [left.clone(), right.clone()])?.to_int()?.cmp(&0)),
            (_, Some((left, right))) => Ok(left.cmp(&right)),
            _ => compare(left, right),
        }
    }

    fn check_intact(&self) -> Throws<()> {
        match self.is_corrupted.get() {
            true => Err(failure("Heap is corrupted, heap properties are no longer ensured.")),
            false => Ok(()),
        }
    }

    fn check_changeable(&self) -> Throws<()> {
        self.check_intact()?;
        match self.is_changing.get() {
            true => Err(failure("Heap cannot be changed when it is already being modified.")),
            false => Ok(()),
        }
    }

    /// A comparison that throws leaves the heap corrupted.
    #[inline(always)]
    fn restore_order(&self, sift: impl FnOnce() -> Throws<()>) -> Throws<()> {
        self.is_changing.set(true);
        let outcome = sift();
        self.is_changing.set(false);
        outcome.inspect_err(|_| self.is_corrupted.set(true))
    }

    fn insert(&self, object: &Object, entry: Entry) -> Throws<True> {
        self.check_changeable()?;
        let mut position = self.len();
        self.entries.borrow_mut().push(entry);
        self.restore_order(|| {
            while position > 0 && self.compare(object, (position - 1) / 2, position)?.is_lt() {
                self.entries.borrow_mut().swap((position - 1) / 2, position);
                position = (position - 1) / 2;
            }
            Ok(())
        })?;
        Ok(True)
    }

    fn remove_top(&self, object: &Object) -> Throws<Option<Entry>> {
        self.check_changeable()?;
        let Some(count) = self.len().checked_sub(1) else { return Ok(None) };
        let top = self.entries.borrow_mut().swap_remove(0);
        let mut position = 0;
        self.restore_order(|| {
            while 2 * position + 1 < count {
                // The entry that was last still competes from its old place, which decides the order of equals.
                let left = 2 * position + 1;
                let right = if left + 1 < count { left + 1 } else { position };
                let greater = if self.compare(object, right, left)?.is_gt() { right } else { left };
                if self.compare(object, position, greater)?.is_ge() || greater == position {
                    break;
                }
                self.entries.borrow_mut().swap(position, greater);
                position = greater;
            }
            Ok(())
        })?;
        Ok(Some(top))
    }

    fn current(&self) -> Option<Value> {
        self.entries.borrow().first().map(|entry| entry.clone().into_value(self.flags.get()))
    }
}

impl Entry {
    fn into_value(self, flags: i64) -> Value {
        match flags {
            EXTR_DATA => self.data,
            EXTR_PRIORITY => self.priority,
            _ => [("data", self.data), ("priority", self.priority)].into_iter().collect::<Array>().into(),
        }
    }
}

/// Declares each method for both classes.
macro_rules! shared_methods {
    ($($heap:literal, $queue:literal: |$this:ident| -> $result:ty $body:block)*) => {$(
        const _: () = {
            #[builtin(name = $heap, uses = "RuntimeException")]
            fn of_heap($this: &Object) -> $result $body

            #[builtin(name = $queue, uses = "RuntimeException")]
            fn of_queue($this: &Object) -> $result {
                of_heap($this)
            }
        };
    )*};
}

shared_methods! {
    "SplHeap::extract", "SplPriorityQueue::extract": |this| -> Throws<Value> {
        let heap = Heap::of(this);
        let top = heap.remove_top(this)?.ok_or_else(|| failure("Can't extract from an empty heap"))?;
        Ok(top.into_value(heap.flags.get()))
    }
    "SplHeap::top", "SplPriorityQueue::top": |this| -> Throws<Value> {
        Heap::of(this).check_intact()?;
        Heap::of(this).current().ok_or_else(|| failure("Can't peek at an empty heap"))
    }
    "SplHeap::count", "SplPriorityQueue::count": |this| -> usize { Heap::of(this).len() }
    "SplHeap::isEmpty", "SplPriorityQueue::isEmpty": |this| -> bool { Heap::of(this).len() == 0 }
    "SplHeap::current", "SplPriorityQueue::current": |this| -> Value { Heap::of(this).current().into() }
    "SplHeap::key", "SplPriorityQueue::key": |this| -> i64 { Heap::of(this).len() as i64 - 1 }
    "SplHeap::next", "SplPriorityQueue::next": |this| -> Throws<()> { Heap::of(this).remove_top(this).map(drop) }
    "SplHeap::valid", "SplPriorityQueue::valid": |this| -> bool { Heap::of(this).len() > 0 }
    "SplHeap::isCorrupted", "SplPriorityQueue::isCorrupted": |this| -> bool { Heap::of(this).is_corrupted.get() }
    "SplHeap::recoverFromCorruption", "SplPriorityQueue::recoverFromCorruption": |this| -> True {
        Heap::of(this).is_corrupted.set(false);
        True
    }
}

#[builtin(name = "SplHeap::insert", uses = "RuntimeException")]
fn insert(this: &Object, value: &Value) -> Throws<True> {
    Heap::of(this).insert(this, Entry { priority: value.clone(), data: Value::NULL })
}

#[builtin(name = "SplPriorityQueue::insert", uses = "RuntimeException")]
fn enqueue(this: &Object, value: &Value, priority: &Value) -> Throws<True> {
    Heap::of(this).insert(this, Entry { priority: priority.clone(), data: value.clone() })
}

#[builtin(name = "SplPriorityQueue::setExtractFlags", uses = "RuntimeException")]
fn set_flags(this: &Object, flags: i64) -> Throws<i64> {
    if flags & EXTR_BOTH == 0 {
        return Err(failure("Must specify at least one extract flag"));
    }
    Heap::of(this).flags.set(flags & EXTR_BOTH);
    Ok(flags & EXTR_BOTH)
}

#[builtin(name = "SplPriorityQueue::getExtractFlags")]
fn flags(this: &Object) -> i64 {
    Heap::of(this).flags.get()
}

/// The entries as they are stored, each as those flags would extract it.
#[builtin(hidden)]
fn __heap_entries(heap: &Object, flags: i64) -> Array {
    Heap::of(heap).entries.borrow().iter().map(|entry| entry.clone().into_value(flags)).collect()
}

#[builtin(hidden, uses = "RuntimeException")]
fn __check_heap(heap: &Object) -> Throws<()> {
    Heap::of(heap).check_changeable()
}
