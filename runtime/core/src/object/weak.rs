//! Pointers to objects that do not keep them alive.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::ObjectData;
use crate::value::counted::{Counted, Flags, Head};
use crate::{Global, Object, Value};

/// Is told when an object that it watches dies.
pub trait Watcher {
    /// Forgets the object with this id, and hands over what it kept for it.
    fn object_died(&self, id: i64) -> Value;
}

struct Watched {
    object: Rc<*const ObjectData>,
    watchers: Vec<Weak<dyn Watcher>>,
}

/// By the object's id.
static WATCHED: Global<RefCell<Vec<Option<Watched>>>> = Global::new(RefCell::new(Vec::new()));

#[derive(Clone)]
pub struct WeakObject(Weak<*const ObjectData>);

impl WeakObject {
    pub fn new(object: &Object, watcher: Option<Weak<dyn Watcher>>) -> WeakObject {
        object.0.head.mark(Flags::WATCHED);
        let mut all = WATCHED.borrow_mut();
        let fresh = || Watched { object: Rc::new(object.0.as_ptr().cast_const()), watchers: Vec::new() };
        let id = object.id() as usize;
        if id >= all.len() {
            all.resize_with(id + 1, || None);
        }
        let watched = all[id].get_or_insert_with(fresh);
        if let Some(watcher) = watcher {
            watched.watchers.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&watcher));
            watched.watchers.push(watcher);
        }
        WeakObject(Rc::downgrade(&watched.object))
    }

    /// The object with this id, if it is watched.
    pub fn with_id(id: i64) -> Option<Object> {
        WeakObject(Rc::downgrade(&WATCHED.borrow().get(id as usize)?.as_ref()?.object)).get()
    }

    /// Looks at the header of the watched object with this id, without touching its count.
    pub(crate) fn peek(id: i64, look: impl FnOnce(&Head)) {
        if let Some(Some(watched)) = WATCHED.borrow().get(id as usize) {
            // SAFETY: the entry is removed before the object is emptied.
            look(unsafe { &(**watched.object).head });
        }
    }

    pub fn get(&self) -> Option<Object> {
        // SAFETY: the pointer's `Rc` is dropped before the object is emptied.
        self.0.upgrade().map(|object| Object(unsafe { Counted::share(*object) }))
    }
}

/// Makes a dying object unreachable through weak pointers.
#[inline]
pub(crate) fn sever(object: &Object) {
    if object.0.head.has(Flags::WATCHED) {
        object.0.head.unmark(Flags::WATCHED);
        forget(object);
    }
}

/// Every watcher forgets the object before anything is released.
#[cold]
fn forget(object: &Object) {
    let watchers =
        WATCHED.borrow_mut()[object.id() as usize].take().map(|watched| watched.watchers).unwrap_or_default();
    let kept: Vec<_> =
        watchers.iter().filter_map(Weak::upgrade).map(|watcher| watcher.object_died(object.id())).collect();
    drop(kept);
}
