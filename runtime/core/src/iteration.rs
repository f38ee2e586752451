//! Walking over a `Traversable`.

pub(crate) mod foreach;
pub(crate) mod generator;

use crate::class::IteratorMethods;
use crate::error::{throw_new, type_error};
use crate::{Object, Throws, Value, View};

/// An `Iterator`, with its methods looked up.
#[derive(Clone)]
pub struct Iteration {
    object: Object,
    methods: &'static IteratorMethods,
}

impl Iteration {
    /// The iterator behind a `Traversable`, through any `getIterator`. It is not rewound yet.
    pub fn of(traversable: &Object) -> Throws<Iteration> {
        let (class, object) = (traversable.class(), traversable.clone());
        if let Some(methods) = &class.data().magic.iterator {
            let stand_in = class.magic.traversal.map(|hook| hook.call_on(&object, [])).transpose()?;
            if let Some(stand_in) = stand_in.and_then(Value::into_object) {
                return Iteration::of(&stand_in);
            }
            generator::state(&object).map_or(Ok(()), |generator| generator.refuse_if_closed())?;
            return Ok(Iteration { object, methods });
        }
        let method = class
            .magic
            .get_iterator
            .ok_or_else(|| type_error(format_args!("Object of type {class} is not traversable")))?;
        match method.call_on(&object, [])?.as_object() {
            Some(inner) if inner.class().is_traversable() && *inner != object => Iteration::of(inner),
            _ => Err(throw_new(
                "Exception",
                format_args!(
                    "Objects returned by {class}::getIterator() must be traversable or implement interface Iterator"
                ),
            )),
        }
    }

    pub fn object(&self) -> &Object {
        &self.object
    }

    pub fn rewind(&self) -> Throws<()> {
        match generator::state(&self.object) {
            Some(generator) => generator.rewind(),
            None => self.methods.rewind.call_on(&self.object, []).map(drop),
        }
    }

    #[inline(always)]
    pub fn valid(&self) -> Throws<bool> {
        match generator::state(&self.object) {
            Some(generator) => generator.valid(),
            None => Ok(self.methods.valid.call_on(&self.object, [])?.is_truthy()),
        }
    }

    #[inline(always)]
    pub fn current(&self) -> Throws<Value> {
        match generator::state(&self.object) {
            Some(generator) => generator.current(),
            None => self.methods.current.call_on(&self.object, []),
        }
    }

    #[inline]
    pub fn key(&self) -> Throws<Value> {
        match generator::state(&self.object) {
            Some(generator) => generator.key(),
            None => self.methods.key.call_on(&self.object, []),
        }
    }

    #[inline(always)]
    pub fn advance(&self) -> Throws<()> {
        match generator::state(&self.object) {
            Some(generator) => generator.advance(),
            None => self.methods.next.call_on(&self.object, []).map(drop),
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
