//! The cycle collector: trial deletion, starting from every live object.
//!
//! Subtract from each count the references that the visited values hold. What still has a count is held from
//! outside, by a variable or a frame, and it is alive with all that it reaches. The rest is garbage. No root has to
//! be known, so releasing a value costs compiled code nothing extra.
//!
//! A cycle without objects goes through a reference in an array, so such references are starting points too.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::mem::ManuallyDrop;

use sengi_abi::layout::IMMORTAL_COUNT;

use crate::error::check_pending;
use crate::object::lifetime;
use crate::setting::Setting;
use crate::value::counted::{Flags, Head};
use crate::value::opaque;
use crate::value::slot::Slot;
use crate::{Array, Callable, Global, Object, Reference, Tag, Throws, Value, View, heap};

crate::settings! {
    pub(crate) ENABLED = Setting::new("zend.enable_gc", "1");
}

/// How many more objects there must be before a collection, at the least.
const STEP: usize = 10_000;

/// How far ahead in a list of nodes memory is asked for.
const LOOKAHEAD: usize = 8;

pub(crate) struct State {
    pub threshold: Cell<usize>,
    pub is_running: Cell<bool>,
    pub runs: Cell<usize>,
    pub collected: Cell<usize>,
}

pub(crate) static STATE: Global<State> = Global::new(State {
    threshold: Cell::new(STEP),
    is_running: Cell::new(false),
    runs: Cell::new(0),
    collected: Cell::new(0),
});
/// Negated addresses, which a heap check does not take for pointers.
static REFERENCES: Global<RefCell<BTreeSet<usize>>> = Global::new(RefCell::new(BTreeSet::new()));

/// A counted value that is known to be alive, without a count of its own.
#[derive(Clone, Copy)]
struct Node(*const Head);

impl Node {
    fn head<'a>(self) -> &'a Head {
        // SAFETY: nothing is freed while nodes are in use.
        unsafe { &*self.0 }
    }

    fn lend(self) -> ManuallyDrop<Value> {
        // SAFETY: the kind is the tag, and the value is never dropped.
        ManuallyDrop::new(unsafe {
            Value::from_parts(Tag::from_repr(self.head().kind).unwrap_or(Tag::Null), self.0 as u64)
        })
    }

    fn add(self, count: i32) {
        self.head().count.set(self.head().count.get().wrapping_add_signed(count));
    }
}

/// Is shown what a value owns.
pub struct Tracer(Vec<Node>);

impl Tracer {
    #[inline(always)]
    pub fn value(&mut self, value: &Value) {
        match (value.as_array(), value.head()) {
            (Some(array), _) => self.array(array),
            (_, Some(head)) if !matches!(value.tag(), Tag::String | Tag::Resource) => self.0.push(Node(head)),
            _ => {}
        }
    }

    #[inline(always)]
    pub fn array(&mut self, array: &Array) {
        if array.may_hold_counted() && array.0.head().count.get() < IMMORTAL_COUNT / 2 {
            self.0.push(Node(array.0.head()));
        }
    }

    pub fn object(&mut self, object: &Object) {
        self.0.push(Node(object.0.head()));
    }

    pub fn reference(&mut self, reference: &Reference) {
        self.0.push(Node(reference.0.head()));
    }

    pub fn callable(&mut self, callable: &Callable) {
        callable.trace(self);
    }

    #[inline]
    pub(crate) fn slot(&mut self, slot: &Slot) {
        slot.peek(|value| self.value(value));
    }

    #[inline(always)]
    fn children(&mut self, node: Node) -> impl Iterator<Item = Node> {
        match node.lend().view() {
            View::Array(array) => array.for_each_stored(|value| self.value(value)),
            View::Object(object) => object.trace(self),
            View::Reference(reference) => self.slot(reference.slot()),
            // SAFETY: the only other nodes are `Opaque`s.
            _ => unsafe { opaque::trace(node.0, self) },
        }
        self.0.drain(..)
    }
}

/// Notes a reference that is put in an array, if it holds an array or might come to.
pub(crate) fn watch_reference(reference: &Reference) {
    if matches!(reference.slot().tag(), Tag::Array | Tag::Null) && !reference.0.head().has(Flags::WATCHED) {
        reference.0.head().mark(Flags::WATCHED);
        REFERENCES.borrow_mut().insert(!reference.address());
    }
}

pub(crate) fn forget_reference(reference: *const Head) {
    REFERENCES.borrow_mut().remove(&!(reference as usize));
}

fn find_garbage() -> Garbage {
    let mut nodes = Vec::with_capacity(2 * lifetime::live_count());
    let visited = |node: &Node| node.head().mark(Flags::VISITED);
    nodes.extend(lifetime::all().map(|object| Node(object.0.head())).inspect(visited));
    nodes.extend(REFERENCES.borrow().iter().map(|&address| Node(!address as *const Head)).inspect(visited));
    let mut tracer = Tracer(Vec::new());
    let mut next = 0;
    while let Some(&node) = nodes.get(next) {
        nodes.get(next + LOOKAHEAD).inspect(|later| heap::prefetch(later.0.cast()));
        for child in tracer.children(node) {
            child.add(-1);
            if !child.head().has(Flags::VISITED) {
                child.head().mark(Flags::VISITED);
                nodes.push(child);
            }
        }
        next += 1;
    }
    let mut alive = Vec::new();
    for &held in nodes.iter().filter(|node| node.head().has(Flags::VISITED) && node.head().count.get() > 0) {
        held.head().unmark(Flags::VISITED);
        alive.push(held);
        while let Some(node) = alive.pop() {
            for child in tracer.children(node) {
                child.add(1);
                if child.head().has(Flags::VISITED) {
                    child.head().unmark(Flags::VISITED);
                    alive.push(child);
                }
            }
        }
    }
    let mut garbage = Garbage::default();
    for node in nodes.into_iter().filter(|node| node.head().has(Flags::VISITED)) {
        node.head().unmark(Flags::VISITED);
        tracer.children(node).for_each(|child| child.add(1));
        garbage.add(Value::clone(&node.lend()));
    }
    garbage
}

/// What only cycles keep alive, with what is worth noting while each value is at hand.
#[derive(Default)]
struct Garbage {
    values: Vec<Value>,
    /// Of arrays and objects. An object's table of dynamic properties counts as part of it.
    count: usize,
    awaits_destruction: bool,
    is_watched: bool,
}

impl Garbage {
    #[inline(always)]
    fn add(&mut self, value: Value) {
        if let Some(object) = value.as_object() {
            self.count += usize::from(object.has_only_slots() || object.dynamic_properties().is_empty());
            self.awaits_destruction |= object.awaits_destruction();
            self.is_watched |= object.0.head.has(Flags::WATCHED);
        }
        self.count += usize::from(value.tag() == Tag::Array);
        self.values.push(value);
    }

    fn objects(&self) -> impl Iterator<Item = &Object> {
        self.values.iter().filter_map(Value::as_object)
    }

    fn free(self) {
        if self.is_watched {
            self.objects().for_each(crate::object::weak::sever);
        }
        for value in &self.values {
            match value.view() {
                // SAFETY: only other garbage points at it.
                View::Object(object) => unsafe { object.empty() },
                View::Reference(reference) => reference.slot().set(Value::NULL),
                _ => {}
            }
        }
    }
}

/// Frees what only cycles keep alive, and says how many arrays and objects that was.
pub fn collect() -> usize {
    if STATE.is_running.replace(true) {
        return 0;
    }
    let mut garbage = find_garbage();
    // A destructor can make any of it reachable again, or leave new garbage for a later run.
    for _ in 0..2 {
        if garbage.awaits_destruction {
            garbage.objects().for_each(Object::destruct);
            drop(garbage);
            garbage = find_garbage();
        }
    }
    if garbage.awaits_destruction {
        garbage = Garbage::default();
    }
    let count = garbage.count;
    garbage.free();
    STATE.runs.set(STATE.runs.get() + 1);
    STATE.collected.set(STATE.collected.get() + count);
    STATE.is_running.set(false);
    count
}

#[inline(always)]
pub(crate) fn collect_if_due() -> Throws<()> {
    if lifetime::live_count() < STATE.threshold.get() { Ok(()) } else { collect_and_reschedule() }
}

/// A run costs as much as the live heap, so the next waits for that to double, or to quadruple if this one was in vain.
#[cold]
fn collect_and_reschedule() -> Throws<()> {
    let collected = if ENABLED.is_on() { collect() } else { 0 };
    let live = lifetime::live_count();
    STATE.threshold.set(STEP + live * if collected < live / 8 { 4 } else { 2 });
    check_pending()
}
