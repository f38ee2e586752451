//! The storage of `SplDoublyLinkedList`: a ring buffer, so an index needs no walk, and an edit costs as much as it
//! is far from the nearer end.

mod methods;
mod position;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use sengi_core::object::container::{CONTAINERS, Container, Cursor};
use sengi_core::{Native, Object, Throws, Tracer, Value, register};

use self::position::{Node, Position};
use crate::objects::builtin_name;

const IT_MODE_DELETE: i64 = 1;
const IT_MODE_LIFO: i64 = 2;
/// The direction cannot be changed.
const FROZEN: i64 = 4;

#[derive(Default)]
struct List {
    elements: RefCell<VecDeque<Value>>,
    mode: Cell<i64>,
    /// That of the `Iterator` methods.
    position: Cell<Position>,
    /// Each `foreach` has its own, so that loops can nest.
    loops: RefCell<Vec<Rc<Cell<Position>>>>,
}

impl Native for List {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        let (elements, mode) = (self.elements.clone(), self.mode.clone());
        Some(Box::new(List { elements, mode, position: Position::first(0, self.len()).into(), ..List::default() }))
    }

    fn trace(&self, tracer: &mut Tracer) {
        for element in self.elements.borrow().iter() {
            tracer.value(element);
        }
    }
}

impl List {
    #[inline(always)]
    fn of(object: &Object) -> &List {
        object.native_or(|| {
            let mode = match builtin_name(object) {
                b"SplStack" => FROZEN | IT_MODE_LIFO,
                b"SplQueue" => FROZEN,
                _ => 0,
            };
            List { mode: mode.into(), ..List::default() }
        })
    }

    #[inline]
    fn len(&self) -> usize {
        self.elements.borrow().len()
    }

    /// Turns an index, which a stack counts from the back, into one from the front.
    #[inline]
    fn locate(&self, index: i64) -> Option<usize> {
        let index = usize::try_from(index).ok().filter(|&index| index < self.len())?;
        Some(if self.mode.get() & IT_MODE_LIFO != 0 { self.len() - 1 - index } else { index })
    }

    #[inline]
    fn get(&self, index: usize) -> Option<Value> {
        self.elements.borrow().get(index).cloned()
    }

    #[inline]
    fn replace(&self, index: usize, value: &Value) -> Value {
        std::mem::replace(&mut self.elements.borrow_mut()[index], value.clone())
    }

    #[inline]
    fn push(&self, value: &Value) {
        self.elements.borrow_mut().push_back(value.clone());
    }

    fn insert(&self, index: usize, value: &Value) {
        self.elements.borrow_mut().insert(index, value.clone());
        self.move_positions(|position| position.after_insertion(index));
    }

    #[inline]
    fn pop(&self) -> Option<Value> {
        let last = self.elements.borrow_mut().pop_back()?;
        self.move_positions(|position| position.after_removal(self.len()));
        Some(last)
    }

    #[inline]
    fn shift(&self) -> Option<Value> {
        let first = self.elements.borrow_mut().pop_front()?;
        self.move_positions(|position| position.after_removal(0));
        Some(first)
    }

    fn remove(&self, index: usize) -> Option<Value> {
        let removed = self.elements.borrow_mut().remove(index)?;
        if self.position.get().node == Node::At(index) {
            self.position.set(Position { node: Node::None, ..self.position.get() });
        }
        self.move_positions(|position| position.after_removal(index));
        Some(removed)
    }

    #[inline(always)]
    fn move_positions(&self, moved: impl Fn(Position) -> Position) {
        self.position.set(moved(self.position.get()));
        if !self.loops.borrow().is_empty() {
            self.forget_ended_loops();
            for position in self.loops.borrow().iter() {
                position.set(moved(position.get()));
            }
        }
    }

    fn forget_ended_loops(&self) {
        self.loops.borrow_mut().retain(|position| Rc::strong_count(position) > 1);
    }

    fn current(&self, position: Position) -> Value {
        if let Node::At(index) = position.node { self.get(index).into() } else { Value::NULL }
    }

    fn step(&self, position: &Cell<Position>, mode: i64) {
        if position.get().node == Node::None {
            return;
        }
        position.set(position.get().next(mode, self.len()));
        if mode & IT_MODE_DELETE != 0 {
            drop(if mode & IT_MODE_LIFO != 0 { self.pop() } else { self.shift() });
        }
    }
}

struct Lists;

register!(CONTAINERS, &'static dyn Container, &Lists);

impl Container for Lists {
    fn class(&self) -> &'static str {
        "SplDoublyLinkedList"
    }

    fn get(&self, object: &Object, index: &Value) -> Option<Value> {
        let list = List::of(object);
        list.get(list.locate(index.as_int()?)?)
    }

    fn has(&self, object: &Object, index: &Value) -> Option<bool> {
        Some(List::of(object).locate(index.as_int()?).is_some())
    }

    fn set(&self, object: &Object, index: &Value, value: &Value) -> Option<Value> {
        let list = List::of(object);
        Some(list.replace(list.locate(index.as_int()?)?, value))
    }

    fn append(&self, object: &Object, value: &Value) -> Option<()> {
        List::of(object).push(value);
        Some(())
    }

    fn remove(&self, object: &Object, index: &Value) -> Option<Value> {
        let list = List::of(object);
        list.remove(list.locate(index.as_int()?)?)
    }

    fn count(&self, object: &Object) -> Option<usize> {
        Some(List::of(object).len())
    }

    fn cursor(&self, object: &Object) -> Option<Box<dyn Cursor>> {
        let (list, position) = (List::of(object), Rc::<Cell<Position>>::default());
        list.forget_ended_loops();
        list.loops.borrow_mut().push(position.clone());
        Some(Box::new(Loop { position, mode: list.mode.get() }))
    }
}

struct Loop {
    position: Rc<Cell<Position>>,
    /// As it was when the loop began.
    mode: i64,
}

impl Cursor for Loop {
    fn rewind(&self, object: &Object) -> Throws<()> {
        self.position.set(Position::first(self.mode, List::of(object).len()));
        Ok(())
    }

    fn valid(&self, _: &Object) -> Throws<bool> {
        Ok(self.position.get().node != Node::None)
    }

    fn current(&self, object: &Object) -> Throws<Value> {
        Ok(List::of(object).current(self.position.get()))
    }

    fn key(&self, _: &Object) -> Throws<Value> {
        Ok(self.position.get().key.into())
    }

    fn advance(&self, object: &Object) -> Throws<()> {
        List::of(object).step(&self.position, self.mode);
        sengi_core::error::check_pending()
    }
}
