//! The shortcuts of `SplFixedArray`, whose elements are a list in one of its properties.

use std::cell::Cell;

use sengi_core::object::Field;
use sengi_core::object::container::{CONTAINERS, Container, Cursor};
use sengi_core::{Object, Throws, Value, builtin, register};

static ELEMENTS: Field = Field::new("SplFixedArray", "__elements");

struct FixedArrays;

register!(CONTAINERS, &'static dyn Container, &FixedArrays);

fn size(array: &Object) -> usize {
    ELEMENTS.array(array).map_or(0, |elements| elements.len())
}

impl Container for FixedArrays {
    fn class(&self) -> &'static str {
        "SplFixedArray"
    }

    fn get(&self, array: &Object, index: &Value) -> Option<Value> {
        ELEMENTS.element(array, index.as_int()?)
    }

    fn has(&self, array: &Object, index: &Value) -> Option<bool> {
        Some(ELEMENTS.element(array, index.as_int()?).is_some_and(|element| !element.is_null()))
    }

    fn set(&self, array: &Object, index: &Value, value: &Value) -> Option<Value> {
        let index = usize::try_from(index.as_int()?).ok()?;
        ELEMENTS.modify(array, |elements| (index < elements.len()).then(|| elements.replace_at(index, value.clone())))
    }

    fn remove(&self, array: &Object, index: &Value) -> Option<Value> {
        self.set(array, index, &Value::NULL)
    }

    fn count(&self, array: &Object) -> Option<usize> {
        Some(size(array))
    }

    fn cursor(&self, _: &Object) -> Option<Box<dyn Cursor>> {
        Some(Box::new(Index(Cell::new(0))))
    }
}

struct Index(Cell<usize>);

impl Cursor for Index {
    fn rewind(&self, _: &Object) -> Throws<()> {
        self.0.set(0);
        Ok(())
    }

    fn valid(&self, array: &Object) -> Throws<bool> {
        Ok(self.0.get() < size(array))
    }

    fn current(&self, array: &Object) -> Throws<Value> {
        Ok(ELEMENTS.element(array, self.0.get()).into())
    }

    fn key(&self, _: &Object) -> Throws<Value> {
        Ok(self.0.get().into())
    }

    fn advance(&self, _: &Object) -> Throws<()> {
        self.0.set(self.0.get() + 1);
        Ok(())
    }
}

/// Takes time for each element that comes or goes, and none for those that stay.
#[builtin(hidden)]
fn __resize_fixed_array(array: &Object, size: i64) {
    let size = size as usize;
    let removed = ELEMENTS.modify(array, |elements| {
        while elements.len() < size {
            elements.push(Value::NULL);
        }
        (size..elements.len()).map(|_| elements.pop()).collect::<Option<Vec<_>>>()
    });
    // The elements are released from first to last, once the array has its new size.
    for element in removed.unwrap_or_default().into_iter().rev() {
        drop(element);
    }
}
