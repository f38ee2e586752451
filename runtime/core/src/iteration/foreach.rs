//! The state of a `foreach` over anything but an array by value.

use std::cell::Cell;
use std::mem::offset_of;
use std::ptr::NonNull;

use sengi_abi::layout::IterationPrefix;

use super::Iteration;
use super::generator::{self, Generator};
use crate::array::TrackedPosition;
use crate::class::Property;
use crate::error::{error, throw_new, warn};
use crate::object::ids::HiddenId;
use crate::object::lookup::{self, Found};
use crate::object::unmangle;
use crate::place::Change;
use crate::value::opaque::{Opaque, OpaqueState};
use crate::value::slot::Slot;
use crate::{Array, Class, Object, Reference, Tag, Throws, Tracer, Value, View, stack};

/// As an `Opaque`, an [`IterationPrefix`].
#[repr(C)]
pub struct Foreach {
    /// The frame of the generator in `source`, if that is what it takes values from.
    frame: Option<NonNull<Value>>,
    source: Source,
    by_reference: bool,
    /// The current element, where finding it took the same work as advancing.
    key: Slot,
    value: Slot,
    _id: Option<HiddenId>,
}

const _: () = assert!(offset_of!(Opaque<Foreach>, state.frame) == offset_of!(IterationPrefix, generator));

enum Source {
    Iterator(Iteration),
    /// Whichever array the variable holds, from the position that comes next.
    Variable(Reference, TrackedPosition),
    Properties {
        object: Object,
        scope: Option<Class>,
        next_declared: Cell<usize>,
        next_dynamic: TrackedPosition,
    },
}

pub fn begin(subject: &Value) -> Throws<Value> {
    let by_reference = subject.as_reference().is_some();
    if by_reference {
        crate::collector::collect_if_due()?;
    }
    let plain = subject.dereferenced();
    let source = match (plain.view(), subject.as_reference()) {
        (View::Array(_), None) => return Ok(plain),
        (View::Array(array), Some(variable)) => Source::Variable(variable.clone(), TrackedPosition::new(array, 0)),
        (View::Object(object), _) if object.class().is_traversable() => {
            if by_reference && object.class().magic.iterator.is_some() {
                permit_references(object)?;
            }
            Source::Iterator(if by_reference { Iteration::for_references(object) } else { Iteration::of(object) }?)
        }
        (View::Object(object), _) if object.native_state().is_some_and(|native| native.lists_properties()) => {
            let listed = Value::from(object.visible_properties(stack::caller_scope())?);
            return begin(&if by_reference { Reference::new(listed).into() } else { listed });
        }
        (View::Object(object), _) => {
            let object = object.initialized()?;
            let next_dynamic = TrackedPosition::new(&object.dynamic_properties(), 0);
            Source::Properties { object, scope: stack::caller_scope(), next_declared: Cell::new(0), next_dynamic }
        }
        _ => {
            warn(format_args!("foreach() argument must be of type array|object, {} given", plain.value_name()))?;
            return Ok(Array::new().into());
        }
    };
    let frame = match &source {
        Source::Iterator(iteration) if by_reference => {
            permit_references(&iteration.object)?;
            None
        }
        Source::Iterator(iteration) => generator::state(&iteration.object).and_then(|it| NonNull::new(it.frame())),
        _ => None,
    };
    // A built-in class that walks itself with a generator has taken an id for that already.
    let has_stand_in = |iteration: &Iteration| {
        plain.as_object().is_some_and(|object| *object != iteration.object && object.class().is_internal())
            && (frame.is_some() || *iteration.object.class().name() == *"InternalIterator")
    };
    let needs_id = matches!(&source, Source::Iterator(iteration) if !has_stand_in(iteration));
    Ok(Opaque::wrap(Foreach {
        frame,
        _id: needs_id.then(HiddenId::take),
        source,
        by_reference,
        key: Slot::new(Value::NULL),
        value: Slot::new(Value::NULL),
    }))
}

/// The prelude's method that gives a reference to an iterator's element.
fn reference_hook(iterator: &Object) -> Option<&'static crate::Function> {
    let internal = |name| iterator.class().method(name).filter(|method| method.definition().is_internal());
    internal(&b"current"[..]).and(internal(b"__offsetreference"))
}

fn permit_references(iterator: &Object) -> Throws<()> {
    match generator::state(iterator) {
        Some(generator) if !generator.yields_references() => Err(throw_new(
            "Exception",
            "You can only iterate a generator by-reference if it declared that it yields by-reference",
        )),
        None if reference_hook(iterator).is_none() => {
            Err(error("An iterator cannot be used with foreach by reference"))
        }
        _ => Ok(()),
    }
}

impl Foreach {
    #[inline(always)]
    fn generator(&self) -> Option<&Generator> {
        // SAFETY: the source keeps the generator alive.
        self.frame.map(|frame| unsafe { Generator::of_frame(frame.as_ptr()) })
    }

    /// Says whether there is an element.
    #[inline(always)]
    pub fn advance(&self, is_first: bool) -> Throws<bool> {
        match self.generator() {
            Some(generator) if !is_first => generator.proceed(),
            _ if let Source::Variable(variable, next) = &self.source
                && variable.slot().tag() == Tag::Array =>
            {
                Ok(self.step_array(variable.slot(), next))
            }
            _ => self.advance_otherwise(is_first),
        }
    }

    #[inline(never)]
    fn advance_otherwise(&self, is_first: bool) -> Throws<bool> {
        match &self.source {
            Source::Iterator(iteration) => {
                if is_first { iteration.rewind() } else { iteration.advance() }?;
                iteration.valid()
            }
            Source::Variable(variable, _) => {
                let given = variable.get().value_name();
                warn(format_args!("foreach() argument must be of type array|object, {given} given")).map(|()| false)
            }
            Source::Properties { object, scope, next_declared, next_dynamic } => {
                while let Some(&property) =
                    object.class().instance_properties().get(next_declared.replace(next_declared.get() + 1))
                {
                    if object.shows(property, *scope)
                        && let Some(value) = self.property_value(object, property, *scope)?
                    {
                        self.key.set((&property.name).into());
                        self.value.set(value);
                        return Ok(true);
                    }
                }
                while self.step_array(object.dynamic_slot(), next_dynamic) {
                    let name = self.key.get().to_str()?;
                    // The scope's private property of that name hides it.
                    if !matches!(lookup::find(object.class(), &name, *scope), Found::Declared(_)) {
                        self.key.set(name.slice(name.len() - unmangle(&name).1.len()..).into());
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    fn property_value(
        &self,
        object: &Object,
        property: &'static Property,
        scope: Option<Class>,
    ) -> Throws<Option<Value>> {
        if !self.by_reference {
            return Ok(object.listed_value(property)?.map(Value::into_dereferenced));
        }
        match object.raw(property) {
            None if property.get_hook.is_none() => Ok(None),
            _ if property.has_hooks() && !property.get_hook.is_some_and(|hook| hook.signature().returns_reference) => {
                Err(error(format_args!("Cannot create reference to property {property}")))
            }
            _ if property.is_readonly() => {
                Err(error(format_args!("Cannot acquire reference to readonly property {property}")))
            }
            _ => {
                let change = Change::of(sengi_abi::operator::Action::MakeReference);
                object.modify(Found::Declared(property), &property.name, scope, change).map(Some)
            }
        }
    }

    fn step_array(&self, holder: &Slot, next: &TrackedPosition) -> bool {
        let element = holder.edit(|array| {
            let array = array.as_array_mut()?;
            let position = array.position_from(next.get(array).or_else(|| array.cursor())?)?;
            let value =
                if self.by_reference { array.reference_at(position).into() } else { array.value_at(position)? };
            next.set(array, position + 1);
            Some((array.key_at(position), value))
        });
        element.map(|(key, value)| (self.key.set(key.into()), self.value.set(value))).is_some()
    }

    #[inline(always)]
    pub fn value(&self) -> Throws<Value> {
        match (self.generator(), &self.source) {
            (Some(generator), _) => generator.current(),
            (None, Source::Iterator(iteration)) => self.value_of(iteration),
            (None, _) => Ok(self.value.replace(Value::NULL)),
        }
    }

    #[inline(never)]
    fn value_of(&self, iteration: &Iteration) -> Throws<Value> {
        if !self.by_reference {
            return iteration.current();
        }
        let stored = match (generator::state(&iteration.object), reference_hook(&iteration.object)) {
            (Some(generator), _) => generator.current_stored()?,
            (None, Some(hook)) => hook.call_stored((&iteration.object).into(), [iteration.key()?])?,
            (None, None) => iteration.current()?,
        };
        Ok(Reference::new(stored).into())
    }

    #[inline(always)]
    pub fn key(&self) -> Throws<Value> {
        self.generator().map_or_else(|| self.key_otherwise(), Generator::key)
    }

    #[inline(never)]
    fn key_otherwise(&self) -> Throws<Value> {
        match &self.source {
            Source::Iterator(iteration) => iteration.key(),
            _ => Ok(self.key.get()),
        }
    }
}

impl OpaqueState for Foreach {
    fn trace(&self, tracer: &mut Tracer) {
        match &self.source {
            Source::Iterator(Iteration { object, .. }) | Source::Properties { object, .. } => tracer.object(object),
            Source::Variable(variable, _) => tracer.reference(variable),
        }
        tracer.slot(&self.value);
    }
}
