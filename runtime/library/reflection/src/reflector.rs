//! What all reflectors have in common: a subject, which their constructor gives them.

use std::cell::{OnceCell, RefCell};
use std::convert::Infallible;
use std::fmt::Display;

use sengi_core::abi::declaration::Annotations;
use sengi_core::error::{error, throw_new};
use sengi_core::{Array, Class, Global, Native, Object, OrFalse, Str, Thrown, Throws, Tracer, builtin};

/// A class of reflectors, which is looked up once.
pub struct Kind {
    name: &'static str,
    class: Global<OnceCell<Class>>,
}

impl Kind {
    pub const fn named(name: &'static str) -> Kind {
        Kind { name, class: Global::new(OnceCell::new()) }
    }

    #[inline]
    pub fn class(&self) -> Class {
        *self.class.get_or_init(|| Class::builtin(self.name))
    }
}

/// A constructor can be called again, so the subject can change.
struct State<T>(RefCell<T>);

impl<T: Subject> Native for State<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.borrow().trace(tracer);
    }
}

/// What a reflector is about.
pub trait Subject: Clone + 'static {
    /// Fills in the reflector's public properties.
    fn label(&self, _reflector: &Object) {}

    fn trace(&self, _tracer: &mut Tracer) {}

    #[inline(always)]
    fn of(reflector: &Object) -> Throws<Self> {
        reflector.native::<State<Self>>().map(|state| state.0.borrow().clone()).ok_or_else(uninitialized)
    }

    #[inline]
    fn assign_to(self, reflector: &Object) {
        self.label(reflector);
        match reflector.native::<State<Self>>() {
            Some(state) => drop(state.0.replace(self)),
            None => reflector.set_native(State(RefCell::new(self))),
        }
    }

    #[inline]
    fn reflect_as(self, kind: &Kind) -> Throws<Object> {
        let reflector = kind.class().instantiate()?;
        self.assign_to(&reflector);
        Ok(reflector)
    }
}

#[cold]
fn uninitialized() -> Thrown {
    error("Internal error: Failed to retrieve the reflection object")
}

#[builtin(hidden)]
fn __refuse_uninitialized_reflector() -> Throws<Infallible> {
    Err(uninitialized())
}

/// A `ReflectionException`.
#[cold]
pub fn failure(message: impl Display) -> Thrown {
    throw_new("ReflectionException", message)
}

#[inline]
pub fn list(reflectors: impl Iterator<Item = Throws<Object>>) -> Throws<Array> {
    let room = reflectors.size_hint().1.unwrap_or_default();
    let mut list = if room == 0 { Array::new() } else { Array::with_capacity(room) };
    for reflector in reflectors {
        list.push(reflector?);
    }
    Ok(list)
}

pub fn doc_comment(annotations: Option<&Annotations>) -> OrFalse<Str> {
    annotations.and_then(|annotations| annotations.doc_comment.as_ref()).map(Str::from).into()
}
