//! The shortcuts of `SplObjectStorage`, for as long as it tells objects apart by their ids.

use sengi_core::object::Field;
use sengi_core::object::container::{CONTAINERS, Container, Cursor};
use sengi_core::{Array, Object, Throws, Value, builtin, register};

static OBJECTS: Field = Field::new("SplObjectStorage", "__objects");
static DATA: Field = Field::new("SplObjectStorage", "__data");
static POSITION: Field = Field::new("SplObjectStorage", "__position");
static INDEX: Field = Field::new("SplObjectStorage", "__index");

struct Storages;

register!(CONTAINERS, &'static dyn Container, &Storages);

impl Container for Storages {
    fn class(&self) -> &'static str {
        "SplObjectStorage"
    }

    fn relies_on(&self) -> Option<&'static str> {
        Some("gethash")
    }

    fn get(&self, storage: &Object, key: &Value) -> Option<Value> {
        DATA.element(storage, key.as_object()?.id())
    }

    fn has(&self, storage: &Object, key: &Value) -> Option<bool> {
        Some(DATA.array(storage)?.contains(key.as_object()?.id()))
    }

    fn set(&self, storage: &Object, key: &Value, value: &Value) -> Option<Value> {
        store(storage, key.as_object()?, value)
    }

    fn remove(&self, storage: &Object, key: &Value) -> Option<Value> {
        // The caller has the key, so it does not die here.
        let id = key.as_object()?.id();
        OBJECTS.modify(storage, |objects| objects.remove(id));
        Some(DATA.modify(storage, |data| data.remove(id)).into())
    }

    fn count(&self, storage: &Object) -> Option<usize> {
        Some(OBJECTS.array(storage)?.len())
    }

    fn cursor(&self, _: &Object) -> Option<Box<dyn Cursor>> {
        Some(Box::new(Storages))
    }
}

/// Gives what is to be released.
#[inline]
fn store(storage: &Object, object: &Object, value: &Value) -> Option<Value> {
    let id = object.id();
    DATA.modify(storage, |data| {
        if let Some(position) = data.position_of(id) {
            return Some(data.replace_at(position, value.clone()));
        }
        data.add(id, value);
        OBJECTS.modify(storage, |objects| {
            objects.add(id, object);
            Some(Value::NULL)
        })
    })
}

#[builtin(hidden)]
fn __store_by_id(storage: &Object, object: &Object, info: &Value) {
    drop(store(storage, object, info));
}

#[builtin(hidden)]
fn __remove_by_id(storage: &Object, object: &Value) {
    drop(Storages.remove(storage, object));
}

/// The objects, and the position of the current one.
fn place(storage: &Object) -> Option<(Array, usize)> {
    let objects = OBJECTS.array(storage)?;
    let position = objects.position_from(POSITION.get(storage).as_int()? as usize)?;
    Some((objects, position))
}

/// A loop moves the storage's own position, which `getInfo` goes by.
impl Cursor for Storages {
    fn rewind(&self, storage: &Object) -> Throws<()> {
        POSITION.set(storage, 0);
        INDEX.set(storage, 0);
        Ok(())
    }

    fn valid(&self, storage: &Object) -> Throws<bool> {
        Ok(place(storage).is_some())
    }

    fn current(&self, storage: &Object) -> Throws<Value> {
        Ok(place(storage).and_then(|(objects, position)| objects.value_at(position)).into())
    }

    fn key(&self, storage: &Object) -> Throws<Value> {
        Ok(INDEX.get(storage))
    }

    fn advance(&self, storage: &Object) -> Throws<()> {
        if let Some((_, position)) = place(storage) {
            POSITION.set(storage, position + 1);
        }
        INDEX.set(storage, INDEX.get(storage).as_int().unwrap_or_default() + 1);
        Ok(())
    }
}
