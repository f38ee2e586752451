//! Walking over a `Traversable`.

pub(crate) mod foreach;
pub(crate) mod generator;

use crate::class::IteratorMethods;
use crate::error::{throw_new, type_error};
use crate::object::container::Cursor;
use crate::{Object, Throws, Value, View};

/// A walk over an `Iterator`, or over a built-in container that needs none.
pub struct Iteration {
    object: Object,
    steps: Steps,
}

enum Steps {
    Methods(&'static IteratorMethods),
    Cursor(Box<dyn Cursor>),
}

impl Iteration {
    /// The iterator behind a `Traversable`, through any `getIterator`. It is not rewound yet.
    pub fn of(traversable: &Object) -> Throws<Iteration> {
        let container = traversable.class().magic.shortcuts.cursor;
        match container.and_then(|container| container.cursor(traversable)) {
            Some(cursor) => Ok(Iteration { object: traversable.clone(), steps: Steps::Cursor(cursor) }),
            None => Iteration::by_methods(traversable, Iteration::of),
        }
    }

    /// The same without cursors, which give no references.
    fn for_references(traversable: &Object) -> Throws<Iteration> {
        Iteration::by_methods(traversable, Iteration::for_references)
    }

    /// `walk_inner` goes on with what `getIterator` gives.
    #[inline]
    fn by_methods(traversable: &Object, walk_inner: fn(&Object) -> Throws<Iteration>) -> Throws<Iteration> {
        let (class, object) = (traversable.class(), traversable.clone());
        if let Some(methods) = &class.data().magic.iterator {
            generator::state(&object).map_or(Ok(()), |generator| generator.refuse_if_closed())?;
            return Ok(Iteration { object, steps: Steps::Methods(methods) });
        }
        let method = class
            .magic
            .get_iterator
            .ok_or_else(|| type_error(format_args!("Object of type {class} is not traversable")))?;
        match method.call_on(&object, [])?.as_object() {
            Some(inner) if inner.class().is_traversable() && *inner != object => walk_inner(inner),
            _ => Err(throw_new(
                "Exception",
                format_args!(
                    "Objects returned by {class}::getIterator() must be traversable or implement interface Iterator"
                ),
            )),
        }
    }

    pub fn rewind(&self) -> Throws<()> {
        match &self.steps {
            Steps::Cursor(cursor) => cursor.rewind(&self.object),
            _ if let Some(generator) = generator::state(&self.object) => generator.rewind(),
            Steps::Methods(methods) => methods.rewind.call_on(&self.object, []).map(drop),
        }
    }

    #[inline(always)]
    pub fn valid(&self) -> Throws<bool> {
        match &self.steps {
            Steps::Cursor(cursor) => cursor.valid(&self.object),
            _ if let Some(generator) = generator::state(&self.object) => generator.valid(),
            Steps::Methods(methods) => Ok(methods.valid.call_on(&self.object, [])?.is_truthy()),
        }
    }

    #[inline(always)]
    pub fn current(&self) -> Throws<Value> {
        match &self.steps {
            Steps::Cursor(cursor) => cursor.current(&self.object),
            _ if let Some(generator) = generator::state(&self.object) => generator.current(),
            Steps::Methods(methods) => methods.current.call_on(&self.object, []),
        }
    }

    #[inline]
    pub fn key(&self) -> Throws<Value> {
        match &self.steps {
            Steps::Cursor(cursor) => cursor.key(&self.object),
            _ if let Some(generator) = generator::state(&self.object) => generator.key(),
            Steps::Methods(methods) => methods.key.call_on(&self.object, []),
        }
    }

    #[inline(always)]
    pub fn advance(&self) -> Throws<()> {
        match &self.steps {
            Steps::Cursor(cursor) => cursor.advance(&self.object),
            _ if let Some(generator) = generator::state(&self.object) => generator.advance(),
            Steps::Methods(methods) => methods.next.call_on(&self.object, []).map(drop),
        }
    }

    /// Rewinds, and visits each key and value.
    pub fn for_each(&self, mut visit: impl FnMut(Value, Value) -> Throws<()>) -> Throws<()> {
        let _id = crate::object::ids::HiddenId::take();
        self.rewind()?;
        while self.valid()? {
            let value = self.current()?;
            visit(self.key()?, value)?;
            self.advance()?;
        }
        Ok(())
    }
}

/// Visits each key and value of an array or a `Traversable`.
pub fn for_each(iterable: &Value, mut visit: impl FnMut(Value, Value) -> Throws<()>) -> Throws<()> {
    match iterable.view() {
        View::Array(array) => array.iter().try_for_each(|(key, value)| visit(key.into(), value)),
        View::Object(object) if object.class().is_traversable() => Iteration::of(object)?.for_each(visit),
        _ => Err(crate::call::arguments::not_unpackable(iterable)),
    }
}
