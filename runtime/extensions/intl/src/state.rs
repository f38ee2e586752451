//! What intl's objects keep, and their functions that repeat a method.

use std::cell::RefCell;
use std::rc::Rc;

use sengi_core::error::error;
use sengi_core::{Class, Native, Object, OrFalse, Reference, Throws};

use crate::status::{Attempt, LAST, Status, or_throw};

struct State<T> {
    service: RefCell<Rc<T>>,
    status: Status,
}

impl<T: Service> Native for State<T> {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        Some(Box::new(State { service: self.service.clone(), status: Status::default() }))
    }
}

fn state<T: Service>(this: &Object) -> Throws<&State<T>> {
    this.native().ok_or_else(|| error(format_args!("Found unconstructed {}", T::CLASS)))
}

/// The workings of one of the classes.
pub trait Service: Clone + 'static {
    const CLASS: &'static str;

    fn install(self, this: &Object) {
        let service = Rc::new(self);
        this.native_or(|| State { service: service.clone().into(), status: Status::default() })
            .service
            .replace(service);
    }

    fn construct(this: &Object, made: Attempt<Self>) -> Throws<()> {
        or_throw(made).map(|service| service.install(this))
    }

    fn create(made: Attempt<Self>) -> Throws<Option<Object>> {
        Ok(LAST.note(made)?.0.map(|service| {
            let object = Class::builtin(Self::CLASS).instantiate_builtin();
            service.install(&object);
            object
        }))
    }

    fn of(this: &Object) -> Throws<Rc<Self>> {
        Ok(state::<Self>(this)?.service.borrow().clone())
    }

    fn status(this: &Object) -> Throws<&Status> {
        Ok(&state::<Self>(this)?.status)
    }

    fn ask<R>(this: &Object, work: impl FnOnce(&Self) -> Attempt<R>) -> Throws<OrFalse<R>> {
        Self::status(this)?.note(work(&*Self::of(this)?))
    }

    /// A change that fails leaves the object as it was.
    fn change(this: &Object, work: impl FnOnce(&mut Self) -> Attempt<()>) -> Throws<bool> {
        let mut service = Self::clone(&*Self::of(this)?);
        let outcome = work(&mut service).map(|()| service.install(this));
        Ok(Self::status(this)?.note(outcome)?.0.is_some())
    }
}

/// Declares functions that pass their arguments to a method, after the object: `name = method(parameters) -> Result;`.
///
/// A type is matched in pieces, because `#[builtin]` has to see whether it is an `Option`.
macro_rules! procedural {
    ($class:tt as $object:ident; $(
        $name:ident = $method:ident($(
            $(#[$($attribute:tt)*])* $parameter:ident: $($owned:ident $(<$inner:ty>)?)? $(&$borrowed:ty)?
        ),*) -> $result:ty;
    )*) => {$(
        #[sengi_core::builtin]
        fn $name(
            #[php($class)] $object: &sengi_core::Object,
            $($(#[$($attribute)*])* $parameter: $($owned $(<$inner>)?)? $(&$borrowed)?),*
        ) -> $result {
            $method($object, $($parameter),*)
        }
    )*};
}

pub(crate) use procedural;

/// Reads from a text at the position in `$offset`, which counts characters, and moves that past what was read.
pub fn read_at<T>(
    text: &str,
    offset: Option<&Reference>,
    read: impl FnOnce(&str) -> Option<(T, &str)>,
) -> Throws<Option<T>> {
    let skipped = offset.map_or(Ok(0), |offset| offset.get().to_int())?;
    let Some((start, _)) = text.char_indices().nth(skipped as usize) else { return Ok(None) };
    let outcome = read(&text[start..]);
    if let Some(offset) = offset {
        let rest = outcome.as_ref().map_or(&text[start..], |it| it.1);
        offset.set(text[..text.len() - rest.len()].chars().count())?;
    }
    Ok(outcome.map(|it| it.0))
}
