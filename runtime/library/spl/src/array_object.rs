//! The shortcuts of `ArrayObject` and `ArrayIterator`, for those that have an array of their own.

use std::cell::LazyCell;

use sengi_core::object::Field;
use sengi_core::object::container::{CONTAINERS, Container, Cursor};
use sengi_core::{Array, Class, Global, Object, Reference, Throws, Value, register};

const ARRAY_AS_PROPS: i64 = 2;

/// The properties that both classes have from one trait.
struct Storage {
    class: &'static str,
    /// Empty where the elements are elsewhere.
    array: Field,
    owns_array: Field,
    flags: Field,
    sorting: Field,
}

static OBJECTS: Storage = Storage::of("ArrayObject");
static ITERATORS: Storage = Storage::of("ArrayIterator");
static ARRAY_OBJECT: Global<LazyCell<Class>> = Global::new(LazyCell::new(|| Class::builtin("ArrayObject")));
static SOURCE: Field = Field::new("ArrayIterator", "__source");
static POSITION: Field = Field::new("ArrayIterator", "__position");

register!(CONTAINERS, &'static dyn Container, &OBJECTS);
register!(CONTAINERS, &'static dyn Container, &ITERATORS);

impl Storage {
    const fn of(class: &'static str) -> Storage {
        Storage {
            class,
            array: Field::new(class, "__array"),
            owns_array: Field::new(class, "__ownsArray"),
            flags: Field::new(class, "__flags"),
            sorting: Field::new(class, "__sorting"),
        }
    }

    #[inline(always)]
    fn owns_array(&self, object: &Object) -> bool {
        self.owns_array.get(object).as_bool() == Some(true)
    }

    #[inline(always)]
    fn own_array(&self, object: &Object) -> Option<Array> {
        if self.owns_array(object) { self.array.array(object) } else { None }
    }

    #[inline(always)]
    fn modify<R>(&self, object: &Object, change: impl FnOnce(&mut Array) -> Option<R>) -> Option<R> {
        let is_changeable = self.owns_array(object) && self.sorting.get(object).as_int() == Some(0);
        if is_changeable { self.array.modify(object, change) } else { None }
    }
}

impl Container for Storage {
    fn class(&self) -> &'static str {
        self.class
    }

    fn get(&self, object: &Object, key: &Value) -> Option<Value> {
        self.array.element(object, key.plain_key()?)
    }

    fn reference(&self, object: &Object, key: &Value) -> Option<Reference> {
        self.modify(object, |array| Some(array.reference_at(array.position_of(key.plain_key()?)?)))
    }

    fn has(&self, object: &Object, key: &Value) -> Option<bool> {
        Some(self.own_array(object)?.get(key.plain_key()?).is_some_and(|element| !element.is_null()))
    }

    fn set(&self, object: &Object, key: &Value, value: &Value) -> Option<Value> {
        let key = key.plain_key()?;
        self.modify(object, |array| {
            if let Some(position) = array.position_of(key) {
                return Some(array.replace_at(position, value.clone()));
            }
            array.add(key, value);
            Some(Value::NULL)
        })
    }

    fn holds_references(&self) -> bool {
        true
    }

    fn append(&self, object: &Object, value: &Value) -> Option<()> {
        self.modify(object, |array| array.next_key().map(|_| array.push(value)))
    }

    fn remove(&self, object: &Object, key: &Value) -> Option<Value> {
        self.modify(object, |array| Some(array.remove(key.plain_key()?).into()))
    }

    fn count(&self, object: &Object) -> Option<usize> {
        Some(self.own_array(object)?.len())
    }

    fn cursor(&self, _: &Object) -> Option<Box<dyn Cursor>> {
        std::ptr::eq(self, &ITERATORS).then(|| Box::new(Walk) as _)
    }

    fn has_elements_as_properties(&self, object: &Object) -> bool {
        self.flags.get(object).as_int().is_some_and(|flags| flags & ARRAY_AS_PROPS != 0)
    }
}

/// Moves an `ArrayIterator`'s own position. Its storage can be exchanged at any step, so each has a way out.
struct Walk;

impl Walk {
    /// The array, and the position of the current element if there is one.
    #[inline(always)]
    fn place(iterator: &Object) -> Option<(Array, Option<usize>)> {
        let mut array = ITERATORS.array.array(iterator)?;
        if array.is_empty() && !ITERATORS.owns_array(iterator) {
            let source = SOURCE.get(iterator).into_object()?;
            let storage = if source.is_instance_of(**ARRAY_OBJECT) { &OBJECTS } else { &ITERATORS };
            array = storage.own_array(&source)?;
        }
        let position = array.position_from(POSITION.get(iterator).as_int()? as usize);
        Some((array, position))
    }
}

impl Cursor for Walk {
    fn rewind(&self, iterator: &Object) -> Throws<()> {
        POSITION.set(iterator, 0);
        Ok(())
    }

    fn valid(&self, iterator: &Object) -> Throws<bool> {
        match Walk::place(iterator) {
            Some((_, position)) => Ok(position.is_some()),
            None => iterator.call_method("valid", [])?.to_bool(),
        }
    }

    fn current(&self, iterator: &Object) -> Throws<Value> {
        match Walk::place(iterator) {
            Some((array, position)) => Ok(position.and_then(|position| array.value_at(position)).into()),
            None => iterator.call_method("current", []),
        }
    }

    fn key(&self, iterator: &Object) -> Throws<Value> {
        match Walk::place(iterator) {
            Some((array, position)) => Ok(position.map(|position| array.key_at(position)).into()),
            None => iterator.call_method("key", []),
        }
    }

    fn advance(&self, iterator: &Object) -> Throws<()> {
        match Walk::place(iterator) {
            Some((_, Some(position))) => POSITION.set(iterator, position + 1),
            Some((_, None)) => {}
            None => drop(iterator.call_method("next", [])?),
        }
        Ok(())
    }
}
