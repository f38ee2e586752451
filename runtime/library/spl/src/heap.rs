//! The binary heap behind `SplHeap` and `SplPriorityQueue`, with the greatest priority by `compare` on top.

mod shortcuts;
mod sift;

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use sengi_core::error::throw_new;
use sengi_core::value::compare::compare;
use sengi_core::{Array, Function, Native, Object, Thrown, Throws, Tracer, True, Value, builtin};

use self::sift::{Sift, Tree};
use crate::objects::builtin_name;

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
    /// Whether every priority has been an int, which compares without running PHP code.
    has_only_ints: Cell<bool>,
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

#[cold]
fn failure(message: &str) -> Thrown {
    throw_new("RuntimeException", message)
}

impl Heap {
    #[inline]
    fn of(object: &Object) -> &Heap {
        object.native_or(|| {
            let kind = builtin_name(object);
            let order = match object.class().method(b"compare") {
                Some(method) if !method.definition().is_internal() => Order::Method(method),
                _ if kind == b"SplMinHeap" => Order::Reversed,
                _ => Order::Natural,
            };
            let flags = if kind == b"SplPriorityQueue" { EXTR_DATA } else { EXTR_PRIORITY }.into();
            let has_only_ints = Cell::new(!matches!(order, Order::Method(_)));
            let (is_corrupted, is_changing) = (false.into(), false.into());
            Heap { entries: RefCell::default(), order, has_only_ints, flags, is_corrupted, is_changing }
        })
    }

    fn len(&self) -> usize {
        self.entries.borrow().len()
    }

    #[inline(always)]
    fn check_intact(&self) -> Throws<()> {
        match self.is_corrupted.get() {
            true => Err(failure("Heap is corrupted, heap properties are no longer ensured.")),
            false => Ok(()),
        }
    }

    #[inline(always)]
    fn check_changeable(&self) -> Throws<()> {
        self.check_intact()?;
        match self.is_changing.get() {
            true => Err(failure("Heap cannot be changed when it is already being modified.")),
            false => Ok(()),
        }
    }

    /// Sifts the last entry up, or the first down. A comparison that throws leaves the heap corrupted.
    #[inline(always)]
    fn restore_order(&self, object: &Object, sift: Sift) -> Throws<()> {
        if self.has_only_ints.get() {
            let entries = &mut self.entries.borrow_mut()[..];
            return match self.order {
                Order::Reversed => sift.run(&mut Ints::<true>(entries)),
                _ => sift.run(&mut Ints::<false>(entries)),
            };
        }
        self.is_changing.set(true);
        let outcome = sift.run(&mut Compared { heap: self, object });
        self.is_changing.set(false);
        outcome.inspect_err(|_| self.is_corrupted.set(true))
    }

    #[inline(always)]
    fn insert(&self, object: &Object, entry: Entry) -> Throws<True> {
        self.check_changeable()?;
        self.has_only_ints.set(self.has_only_ints.get() && entry.priority.as_int().is_some());
        self.entries.borrow_mut().push(entry);
        self.restore_order(object, Sift::LastUp).map(|()| True)
    }

    #[inline(always)]
    fn remove_top(&self, object: &Object) -> Throws<Option<Entry>> {
        self.check_changeable()?;
        if self.len() == 0 {
            return Ok(None);
        }
        let top = self.entries.borrow_mut().swap_remove(0);
        self.restore_order(object, Sift::FirstDown).map(|()| Some(top))
    }

    fn current(&self) -> Option<Value> {
        self.entries.borrow().first().map(|entry| entry.clone().into_value(self.flags.get()))
    }
}

/// The entries of a heap whose priorities are ints.
struct Ints<'a, const IS_REVERSED: bool>(&'a mut [Entry]);

impl<const IS_REVERSED: bool> Tree for Ints<'_, IS_REVERSED> {
    fn count(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn compare(&self, left: usize, right: usize) -> Throws<Ordering> {
        let (left, right) = if IS_REVERSED { (right, left) } else { (left, right) };
        let priority = |position: usize| self.0[position].priority.as_int().expect("every priority is an int");
        Ok(priority(left).cmp(&priority(right)))
    }

    #[inline(always)]
    fn swap(&mut self, left: usize, right: usize) {
        self.0.swap(left, right);
    }
}

/// Any heap. PHP code that runs in a comparison can look at it.
struct Compared<'a> {
    heap: &'a Heap,
    object: &'a Object,
}

impl Tree for Compared<'_> {
    fn count(&self) -> usize {
        self.heap.len()
    }

    #[inline]
    fn compare(&self, left: usize, right: usize) -> Throws<Ordering> {
        let entries = self.heap.entries.borrow();
        let (left, right) = (&entries[left].priority, &entries[right].priority);
        match self.heap.order {
            Order::Natural => compare(left, right),
            Order::Reversed => compare(right, left),
            Order::Method(method) => Ok(method.call_on(self.object, [left.clone(), right.clone()])?.to_int()?.cmp(&0)),
        }
    }

    #[inline]
    fn swap(&mut self, left: usize, right: usize) {
        self.heap.entries.borrow_mut().swap(left, right);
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
            #[builtin(name = $heap)]
            fn of_heap($this: &Object) -> $result $body

            #[builtin(name = $queue)]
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

#[builtin(name = "SplHeap::insert")]
fn insert(this: &Object, value: &Value) -> Throws<True> {
    Heap::of(this).insert(this, Entry { priority: value.clone(), data: Value::NULL })
}

#[builtin(name = "SplPriorityQueue::insert")]
fn enqueue(this: &Object, value: &Value, priority: &Value) -> Throws<True> {
    Heap::of(this).insert(this, Entry { priority: priority.clone(), data: value.clone() })
}

#[builtin(name = "SplPriorityQueue::setExtractFlags")]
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

#[builtin(hidden)]
fn __check_heap(heap: &Object) -> Throws<()> {
    Heap::of(heap).check_changeable()
}
