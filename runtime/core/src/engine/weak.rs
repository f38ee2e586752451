//! `WeakReference` and `WeakMap`.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use crate::array::TrackedPosition;
use crate::error::{error, type_error};
use crate::object::container::{CONTAINERS, Container, Cursor};
use crate::object::weak::{Watcher, WeakObject};
use crate::{Array, Class, Global, Key, Native, Object, Reference, Thrown, Throws, Tracer, Value, builtin, register};

struct Referent(WeakObject);

/// The `WeakReference` of each object that has one, by the object's id.
static REFERENCES: Global<RefCell<Vec<Option<WeakObject>>>> = Global::new(RefCell::new(Vec::new()));

impl Native for Referent {
    fn debug_properties(&self, _: &Object) -> Throws<Option<Array>> {
        Ok(Some(Array::from_iter([("object", self.0.get())])))
    }
}

#[builtin(name = "WeakReference::__construct")]
fn construct(_this: &Object) -> Throws<()> {
    Err(error("Direct instantiation of WeakReference is not allowed, use WeakReference::create instead"))
}

#[builtin(name = "WeakReference::create", returns = "WeakReference")]
fn create(this: Class, object: &Object) -> Object {
    let id = object.id() as usize;
    let existing = REFERENCES.borrow().get(id).and_then(|reference| reference.as_ref()?.get());
    existing.filter(|reference| get(reference).as_ref() == Some(object)).unwrap_or_else(|| {
        let reference = this.instantiate_builtin();
        reference.native_or(|| Referent(WeakObject::new(object, None)));
        let mut references = REFERENCES.borrow_mut();
        if id >= references.len() {
            references.resize(id + 1, None);
        }
        references[id] = Some(WeakObject::new(&reference, None));
        reference
    })
}

#[builtin(name = "WeakReference::get")]
fn get(this: &Object) -> Option<Object> {
    this.native::<Referent>()?.0.get()
}

/// By the key's id.
#[derive(Default)]
struct Entries {
    values: RefCell<Array>,
}

#[derive(Default)]
struct Map(Rc<Entries>);

impl Watcher for Entries {
    fn object_died(&self, id: i64) -> Value {
        self.values.borrow_mut().remove(id).unwrap_or_default()
    }
}

impl Map {
    #[inline]
    fn of(object: &Object) -> &Map {
        object.native_or(Map::default)
    }

    #[inline]
    fn get(&self, key: &Object) -> Option<Value> {
        self.0.values.borrow().get(key.id())
    }

    fn has(&self, key: &Object) -> bool {
        self.get(key).is_some_and(|value| !value.is_null())
    }

    fn reference(&self, key: &Object) -> Option<Reference> {
        let mut values = self.0.values.borrow_mut();
        values.position_of(key.id()).map(|position| values.reference_at(position))
    }

    /// Gives what is to be released.
    #[inline]
    fn insert(&self, key: &Object, value: Value) -> Value {
        let mut values = self.0.values.borrow_mut();
        if let Some(position) = values.position_of(key.id()) {
            return values.replace_at(position, value);
        }
        let watcher: Weak<Entries> = Rc::downgrade(&self.0);
        WeakObject::new(key, Some(watcher));
        values.add(key.id(), value);
        Value::NULL
    }

    fn entries(&self) -> Vec<(Object, Value)> {
        self.0.values.borrow().stored_iter().filter_map(|(id, value)| Some((object_with(id)?, value))).collect()
    }
}

fn object_with(id: Key) -> Option<Object> {
    WeakObject::with_id(Value::from(id).as_int()?)
}

impl Native for Map {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        let copy = Map::default();
        for (key, value) in self.entries() {
            copy.insert(&key, value);
        }
        Some(Box::new(copy))
    }

    fn trace(&self, tracer: &mut Tracer) {
        let values = self.0.values.borrow();
        for position in values.positions() {
            if let Key::Int(id) = values.key_at(position) {
                WeakObject::peek(id, |key| tracer.entry(key, &values.lend(position)));
            }
        }
    }

    fn debug_properties(&self, _: &Object) -> Throws<Option<Array>> {
        let pair = |(key, value): (Object, Value)| Array::from_iter([("key", key.into()), ("value", value)]);
        Ok(Some(Array::list(self.entries().into_iter().map(pair))))
    }
}

struct Maps;

register!(CONTAINERS, &'static dyn Container, &Maps);

impl Container for Maps {
    fn class(&self) -> &'static str {
        "WeakMap"
    }

    fn get(&self, map: &Object, key: &Value) -> Option<Value> {
        Map::of(map).get(key.as_object()?)
    }

    fn reference(&self, map: &Object, key: &Value) -> Option<Reference> {
        Map::of(map).reference(key.as_object()?)
    }

    fn has(&self, map: &Object, key: &Value) -> Option<bool> {
        Some(Map::of(map).has(key.as_object()?))
    }

    fn set(&self, map: &Object, key: &Value, value: &Value) -> Option<Value> {
        Some(Map::of(map).insert(key.as_object()?, value.clone()))
    }

    fn remove(&self, map: &Object, key: &Value) -> Option<Value> {
        Some(Map::of(map).0.object_died(key.as_object()?.id()))
    }

    fn count(&self, map: &Object) -> Option<usize> {
        Some(count(map))
    }

    fn cursor(&self, map: &Object) -> Option<Box<dyn Cursor>> {
        let entries = Map::of(map).0.clone();
        let position = TrackedPosition::new(&entries.values.borrow(), 0);
        Some(Box::new(Walk { entries: Rc::downgrade(&entries), position }))
    }
}

/// It sees the entries that are added meanwhile. Where its own is removed, it stands on the next.
struct Walk {
    entries: Weak<Entries>,
    position: TrackedPosition,
}

impl Walk {
    fn look<R>(&self, look: impl FnOnce(&Array, usize) -> Option<R>) -> Option<R> {
        let entries = self.entries.upgrade()?;
        let values = entries.values.borrow();
        look(&values, values.position_from(self.position.get(&values)?)?)
    }
}

impl Cursor for Walk {
    fn rewind(&self, map: &Object) -> Throws<()> {
        self.position.set(&Map::of(map).0.values.borrow(), 0);
        Ok(())
    }

    fn valid(&self, _: &Object) -> Throws<bool> {
        Ok(self.look(|_, position| Some(position)).is_some())
    }

    fn current(&self, _: &Object) -> Throws<Value> {
        Ok(self.look(Array::value_at).into())
    }

    fn key(&self, _: &Object) -> Throws<Value> {
        Ok(self.look(|values, position| object_with(values.key_at(position))).into())
    }

    fn advance(&self, _: &Object) -> Throws<()> {
        self.look(|values, position| {
            self.position.set(values, position + 1);
            Some(())
        });
        Ok(())
    }
}

fn key(object: &Value) -> Throws<&Object> {
    object.as_object().ok_or_else(|| type_error("WeakMap key must be an object"))
}

#[cold]
fn not_contained(key: &Object) -> Thrown {
    error(format_args!("Object {}#{} not contained in WeakMap", key.class(), key.id()))
}

#[builtin(name = "WeakMap::offsetGet")]
fn offset_get(this: &Object, #[shown("")] object: &Value) -> Throws<Value> {
    let key = key(object)?;
    Map::of(this).get(key).ok_or_else(|| not_contained(key))
}

#[builtin(name = "WeakMap::offsetSet")]
fn offset_set(this: &Object, #[shown("")] object: &Value, value: &Value) -> Throws<()> {
    key(object).map(|key| drop(Map::of(this).insert(key, value.clone())))
}

#[builtin(name = "WeakMap::offsetExists")]
fn offset_exists(this: &Object, #[shown("")] object: &Value) -> Throws<bool> {
    key(object).map(|key| Map::of(this).has(key))
}

#[builtin(name = "WeakMap::offsetUnset")]
fn offset_unset(this: &Object, #[shown("")] object: &Value) -> Throws<()> {
    key(object).map(|key| drop(Map::of(this).0.object_died(key.id())))
}

#[builtin(name = "WeakMap::count")]
fn count(this: &Object) -> usize {
    Map::of(this).0.values.borrow().len()
}

#[builtin(name = "WeakMap::__offsetReference", hidden)]
fn offset_reference(this: &Object, object: &Value) -> Throws<Value> {
    let key = key(object)?;
    Map::of(this).reference(key).map(Value::from).ok_or_else(|| not_contained(key))
}

#[builtin(name = "WeakMap::__offsetAppend", alias = "WeakMap::__offsetNext", hidden)]
fn refuse_append(_this: &Object, _arguments: &[Value]) -> Throws<()> {
    Err(error("Cannot append to WeakMap"))
}

#[builtin(name = "WeakMap::keyIds", hidden, private)]
fn key_ids(this: &Object) -> Array {
    Array::list(Map::of(this).0.values.borrow().keys())
}

#[builtin(name = "WeakMap::keyWithId", hidden, private)]
fn key_with_id(this: &Object, id: i64) -> Option<Object> {
    Map::of(this).0.values.borrow().position_of(id).and_then(|_| WeakObject::with_id(id))
}
