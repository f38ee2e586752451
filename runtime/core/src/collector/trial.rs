//! Trial deletion: finding the values that only hold each other.
//!
//! *Visiting* a value subtracts the counts that it holds. The search visits its starting points, and whatever that
//! leaves without a count. A visited value that still has one is held from outside, by a variable, a frame or a value
//! that was not visited, and so it is alive with all that it reaches. The rest is garbage. That is sound for any
//! starting points, and finds every cycle that has one of them.
//!
//! An array with one holder counts as part of that holder, so nested plain data is read once and never written.
//! A `WeakMap` holds a value only while the key is alive too, so such a count comes back once both are.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::mem::ManuallyDrop;
use std::rc::Rc;

use sengi_abi::layout::IMMORTAL_COUNT;

use super::{Extent, references};
use crate::engine::fiber;
use crate::error::pending;
use crate::object::ids;
use crate::object::weak;
use crate::value::counted::{Flags, Head};
use crate::value::opaque;
use crate::value::slot::Slot;
use crate::{Array, Callable, Object, Reference, Tag, Value, View};

/// A counted value that is known to be alive, without a count of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Node(*const Head);

impl Node {
    #[inline(always)]
    fn of(value: &Value) -> Option<Node> {
        match value.as_array() {
            Some(array) => Node::of_array(array),
            None if matches!(value.tag(), Tag::String | Tag::Resource) => None,
            None => value.head().map(|head| Node(head)),
        }
    }

    #[inline(always)]
    fn of_array(array: &Array) -> Option<Node> {
        let head = array.0.head();
        (array.may_hold_counted() && head.count.get() < IMMORTAL_COUNT / 2).then_some(Node(head))
    }

    fn head<'a>(self) -> &'a Head {
        // SAFETY: nothing is freed while nodes are in use.
        unsafe { &*self.0 }
    }

    fn lend(self) -> ManuallyDrop<Value> {
        let tag = Tag::from_repr(self.head().kind).unwrap_or(Tag::Null);
        // SAFETY: the kind is the tag, and the value is never dropped.
        ManuallyDrop::new(unsafe { Value::from_parts(tag, self.0 as u64) })
    }

    fn is_visited(self) -> bool {
        self.head().has(Flags::VISITED)
    }

    fn is_held(self) -> bool {
        self.head().count.get() > 0
    }

    fn add(self, count: i32) {
        self.head().count.set(self.head().count.get().wrapping_add_signed(count));
    }
}

/// Is shown what a value owns.
#[derive(Default)]
pub struct Tracer {
    children: Vec<Node>,
    /// The keys and values of a `WeakMap`.
    entries: Vec<(Node, Node)>,
    /// The arrays that only the traced value holds, and that have yet to be read.
    parts: Vec<Node>,
    /// How many of those have been read, and their elements.
    part_count: usize,
    element_count: usize,
    /// The arrays that are marked as shared, since their counts no longer tell.
    shared: Vec<Node>,
}

impl Tracer {
    #[inline(always)]
    pub fn value(&mut self, value: &Value) {
        if value.tag() < Tag::Array {
            return;
        }
        match value.as_array() {
            Some(array) => self.array(array),
            None => self.children.extend(Node::of(value)),
        }
    }

    #[inline(always)]
    pub fn array(&mut self, array: &Array) {
        let Some(node) = Node::of_array(array) else { return };
        if node.head().is_unique() && !node.head().has(Flags::SHARED) {
            return self.parts.push(node);
        }
        self.note_shared(node);
        self.children.push(node);
    }

    fn note_shared(&mut self, array: Node) {
        if !array.head().has(Flags::SHARED) {
            array.head().mark(Flags::SHARED);
            self.shared.push(array);
        }
    }

    pub fn object(&mut self, object: &Object) {
        self.children.push(Node(object.0.head()));
    }

    pub fn reference(&mut self, reference: &Reference) {
        self.children.push(Node(reference.0.head()));
    }

    pub fn callable(&mut self, callable: &Callable) {
        callable.trace(self);
    }

    #[inline(always)]
    pub(crate) fn slot(&mut self, slot: &Slot) {
        // SAFETY: no PHP code runs during a search.
        self.value(unsafe { &*slot.as_ptr() });
    }

    /// A value that is owned for as long as the key lives.
    pub(crate) fn entry(&mut self, key: &Head, value: &Value) {
        let Some(node) = Node::of(value) else { return };
        if value.tag() == Tag::Array {
            self.note_shared(node);
        }
        self.entries.push((Node(key), node));
    }

    #[inline(always)]
    fn elements(&mut self, array: &Array) {
        for value in array.possibly_counted() {
            self.value(value);
        }
    }

    #[inline(always)]
    fn trace(&mut self, node: Node) {
        match node.lend().view() {
            View::Array(array) => self.elements(array),
            View::Object(object) => object.trace(self),
            View::Reference(reference) => self.slot(reference.slot()),
            // SAFETY: the only other nodes are `Opaque`s.
            _ => unsafe { opaque::trace(node.0, self) },
        }
        while let Some(part) = self.parts.pop() {
            if let Some(array) = part.lend().as_array() {
                self.part_count += 1;
                self.element_count += array.len();
                self.elements(array);
            }
        }
    }

    /// The same, for when it does not matter whether keys are alive.
    #[inline(always)]
    fn trace_all(&mut self, node: Node) {
        self.trace(node);
        while let Some((_, value)) = self.entries.pop() {
            self.children.push(value);
        }
    }
}

#[derive(Default)]
struct Trial {
    tracer: Tracer,
    visited: Vec<Node>,
    /// The values of live `WeakMap`s, by their keys, which are not known to be alive.
    undecided: BTreeMap<Node, Vec<Node>>,
    live_visits: usize,
}

impl Trial {
    #[inline(always)]
    fn start_from(&mut self, node: Node) {
        if node.is_visited() {
            return;
        }
        let elements = self.tracer.element_count;
        self.tracer.trace_all(node);
        // What holds nothing is on no cycle.
        if self.tracer.children.is_empty() {
            self.live_visits += self.tracer.element_count - elements;
            return;
        }
        self.note_visit(node);
        while let Some(child) = self.tracer.children.pop() {
            child.add(-1);
            if !child.is_held() && !child.is_visited() {
                self.note_visit(child);
                self.tracer.trace_all(child);
            }
        }
    }

    #[inline(always)]
    fn note_visit(&mut self, node: Node) {
        node.head().mark(Flags::VISITED);
        self.visited.push(node);
    }

    /// Gives back the counts that a live value holds, and those of all that it reaches.
    fn revive(&mut self, node: Node) {
        self.note_alive(node);
        while let Some(child) = self.tracer.children.pop() {
            self.live_visits += 1;
            child.add(1);
            if child.is_visited() {
                self.note_alive(child);
            }
        }
    }

    #[inline(always)]
    fn note_alive(&mut self, node: Node) {
        node.head().unmark(Flags::VISITED);
        self.tracer.trace(node);
        while let Some((key, value)) = self.tracer.entries.pop() {
            if key.is_visited() {
                self.undecided.entry(key).or_default().push(value);
            } else {
                self.tracer.children.push(value);
            }
        }
        if node.head().has(Flags::WATCHED) {
            self.tracer.children.extend(self.undecided.remove(&node).unwrap_or_default());
        }
    }

    /// Takes what is still marked, and gives the remaining counts back.
    fn into_garbage(mut self) -> Garbage {
        let mut garbage = Garbage { live_visits: self.live_visits, ..Garbage::default() };
        for value in self.undecided.into_values().flatten() {
            value.add(1);
        }
        self.tracer.part_count = 0;
        for node in self.visited.into_iter().filter(|node| node.is_visited()) {
            node.head().unmark(Flags::VISITED);
            self.tracer.trace_all(node);
            for child in self.tracer.children.drain(..) {
                child.add(1);
            }
            garbage.add(Value::clone(&node.lend()));
        }
        garbage.count += self.tracer.part_count;
        for array in self.tracer.shared {
            array.head().unmark(Flags::SHARED);
        }
        garbage
    }
}

pub(super) fn find_garbage(extent: Extent) -> Garbage {
    let mut trial = Trial::default();
    ids::for_each(extent, |head| trial.start_from(Node(head)));
    references::for_each(extent, |head| trial.start_from(Node(head)));
    let elements = trial.tracer.element_count;
    for index in 0..trial.visited.len() {
        let node = trial.visited[index];
        if node.is_visited() && node.is_held() {
            trial.revive(node);
        }
    }
    trial.live_visits += trial.tracer.element_count - elements;
    trial.into_garbage()
}

/// What only cycles keep alive, with what is worth noting while each value is at hand.
#[derive(Default)]
pub(super) struct Garbage {
    /// Each with its id, so that sorting reads no object.
    objects: Vec<(u32, Object)>,
    others: Vec<Value>,
    /// Of arrays and objects. An object's table of dynamic properties counts as part of it.
    pub count: usize,
    pub awaits_destruction: bool,
    is_watched: bool,
    /// How much of the search was in vain.
    pub live_visits: usize,
}

impl Garbage {
    #[inline(always)]
    fn add(&mut self, value: Value) {
        let Some(object) = value.as_object() else {
            self.count += usize::from(value.tag() == Tag::Array);
            return self.others.push(value);
        };
        self.count += usize::from(object.has_only_slots() || object.dynamic_properties().is_empty());
        self.awaits_destruction |= object.awaits_destruction();
        self.is_watched |= object.0.head.has(Flags::WATCHED);
        self.objects.push((object.0.id, object.clone()));
    }

    fn sort(&mut self) {
        radsort::sort_by_key(&mut self.objects, |&(id, _)| id);
    }

    fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().map(|(_, object)| object)
    }

    pub fn destruct(mut self) {
        self.sort();
        if !fiber::is_inside() {
            for object in self.objects() {
                object.destruct();
            }
            return;
        }
        // A destructor that suspends must not take the collector with it, so they get fibers of their own.
        let waiting: VecDeque<_> = self.objects().filter(|object| object.awaits_destruction()).cloned().collect();
        let mut waiting = Rc::new(RefCell::new(waiting));
        while !waiting.borrow().is_empty() {
            let (shared, before) = (waiting.clone(), waiting.borrow().len());
            let work = move || {
                while !pending::is_pending()
                    && let Some(object) = { shared.borrow_mut().pop_front() }
                {
                    object.destruct();
                }
            };
            if pending::suspended(|| fiber::run_detached(work)).is_err() && waiting.borrow().len() == before {
                return;
            }
            // If that fiber goes on later, it finds nothing more to do.
            waiting = Rc::new(RefCell::new(waiting.take()));
        }
    }

    pub fn free(mut self) {
        // The order of freeing decides which ids new objects get.
        self.sort();
        if self.is_watched {
            for object in self.objects() {
                weak::sever(object);
            }
        }
        for object in self.objects() {
            // SAFETY: only other garbage points at it.
            unsafe { object.empty() };
        }
        for reference in self.others.iter().filter_map(Value::as_reference) {
            reference.slot().set(Value::NULL);
        }
    }
}
