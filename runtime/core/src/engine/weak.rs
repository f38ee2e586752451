//! `WeakReference` and `WeakMap`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use crate::error::{error, type_error};
use crate::object::weak::{Watcher, WeakObject};
use crate::{Array, Class, Global, Native, Object, Reference, Throws, Tracer, Value, builtin};

struct Referent(WeakObject);

/// The `WeakReference` of each object that has one, by the object's id.
static REFERENCES: Global<RefCell<BTreeMap<i64, WeakObject>>> = Global::new(RefCell::new(BTreeMap::new()));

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
    let existing = REFERENCES.borrow().get(&object.id()).and_then(WeakObject::get);
    existing.filter(|reference| get(reference).as_ref() == Some(object)).unwrap_or_else(|| {
        let reference = this.instantiate_builtin();
        reference.native_or(|| Referent(WeakObject::new(object, None)));
        REFERENCES.borrow_mut().insert(object.id(), WeakObject::new(&reference, None));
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
    fn of(object: &Object) -> &Map {
        object.native_or(Map::default)
    }

    fn insert(&self, key: &Object, value: Value) {
        let watcher: Weak<Entries> = Rc::downgrade(&self.0);
        let old = self.0.values.borrow().get_stored(key.id());
        if old.is_none() {
            WeakObject::new(key, Some(watcher));
        }
        self.0.values.borrow_mut().insert(key.id(), value);
        drop(old);
    }

    fn entries(&self) -> Vec<(Object, Value)> {
        let key = |id: crate::Key| WeakObject::with_id(Value::from(id).as_int()?);
        self.0.values.borrow().stored_iter().filter_map(|(id, value)| Some((key(id)?, value))).collect()
    }
}

impl Native for Map {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        let copy = Map::default();
        self.entries().into_iter().for_each(|(key, value)| copy.insert(&key, value));
        Some(Box::new(copy))
    }

    fn trace(&self, tracer: &mut Tracer) {
        let values = self.0.values.borrow();
        for position in values.positions() {
            if let crate::Key::Int(id) = values.key_at(position) {
                WeakObject::peek(id, |key| tracer.entry(key, &values.lend(position)));
            }
        }
    }

    fn debug_properties(&self, _: &Object) -> Throws<Option<Array>> {
        let pair = |(key, value): (Object, Value)| Array::from_iter([("key", key.into()), ("value", value)]);
        Ok(Some(Array::list(self.entries().into_iter().map(pair))))
    }
}

fn key(object: &Value) -> Throws<&Object> {
    object.as_object().ok_or_else(|| {
        if object.is_null() { error("Cannot append to WeakMap") } else { type_error("WeakMap key must be an object") }
    })
}

#[builtin(name = "WeakMap::offsetGet")]
fn offset_get(this: &Object, #[shown("")] object: &Value) -> Throws<Value> {
    let key = key(object)?;
    let value = Map::of(this).0.values.borrow().get(key.id());
    value.ok_or_else(|| error(format_args!("Object {}#{} not contained in WeakMap", key.class(), key.id())))
}

#[builtin(name = "WeakMap::offsetSet")]
fn offset_set(this: &Object, #[shown("")] object: &Value, value: &Value) -> Throws<()> {
    key(object).map(|key| Map::of(this).insert(key, value.clone()))
}

#[builtin(name = "WeakMap::offsetExists")]
fn offset_exists(this: &Object, #[shown("")] object: &Value) -> Throws<bool> {
    key(object).map(|key| Map::of(this).0.values.borrow().get(key.id()).is_some_and(|value| !value.is_null()))
}

#[builtin(name = "WeakMap::offsetUnset")]
fn offset_unset(this: &Object, #[shown("")] object: &Value) -> Throws<()> {
    key(object).map(|key| drop(Map::of(this).0.object_died(key.id())))
}

#[builtin(name = "WeakMap::count")]
fn count(this: &Object) -> usize {
    Map::of(this).0.values.borrow().len()
}

#[builtin(name = "WeakMap::__offsetReference")]
fn offset_reference(this: &Object, object: &Value) -> Throws<Value> {
    offset_get(this, object)?;
    let (id, mut values) = (key(object)?.id(), Map::of(this).0.values.borrow_mut());
    Ok(values
        .position_of(id)
        .map(|position| values.reference_at(position))
        .unwrap_or_else(|| Reference::new(Value::NULL))
        .into())
}

#[builtin(name = "WeakMap::keyIds", hidden, private)]
fn key_ids(this: &Object) -> Array {
    Array::list(Map::of(this).0.values.borrow().keys())
}

#[builtin(name = "WeakMap::keyWithId", hidden, private)]
fn key_with_id(this: &Object, id: i64) -> Option<Object> {
    Map::of(this).0.values.borrow().position_of(id).and_then(|_| WeakObject::with_id(id))
}
