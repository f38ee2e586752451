//! The Rust types that a built-in's parameters can have.

use std::ops::Deref;

use sengi_abi::declaration::Keywords;

use super::{Receiver, Special, TypeSpec};
use crate::scope::Scope;
use crate::{Array, Callable, Class, Number, Object, Reference, Resource, Str, Tag, Value};

pub trait Argument<'a>: Sized {
    const TYPE: TypeSpec;

    /// The argument, if it needs no coercion. After [coercion](super::Builtin::coerce_and_call) it does not.
    fn exact(value: &'a Value) -> Option<Self>;
}

#[derive(Clone, Copy)]
pub enum ArrayOrString<'a> {
    Array(&'a Array),
    String(&'a Str),
}

#[derive(Clone, Copy)]
pub enum IntOrString<'a> {
    Int(i64),
    String(&'a Str),
}

/// A string without NUL bytes.
#[derive(Clone, Copy)]
pub struct Path<'a>(pub &'a Str);

impl Path<'_> {
    pub fn as_std(&self) -> &std::path::Path {
        <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(self.0).as_ref()
    }
}

impl Deref for Path<'_> {
    type Target = Str;

    fn deref(&self) -> &Str {
        self.0
    }
}

/// A reference that held an array when the call began.
#[derive(Clone, Copy)]
pub struct ArrayReference<'a>(pub &'a Reference);

impl ArrayReference<'_> {
    /// A shared handle; drop it before modifying, or the array is copied.
    pub fn get(self) -> Array {
        self.0.get().into_array().unwrap_or_default()
    }

    /// A running `foreach` by reference goes on from the same position.
    pub fn set(self, array: Array) {
        drop(self.modify(|old| std::mem::replace(old, array)));
    }

    /// Changes the array in place. Meanwhile PHP code would find the variable empty.
    #[inline(always)]
    pub fn modify<R>(self, change: impl FnOnce(&mut Array) -> R) -> R {
        let mut array = self.0.slot().replace(Array::new().into()).into_array().unwrap_or_default();
        let result = array.keeping_positions(change);
        self.0.slot().set(array.into());
        result
    }
}

macro_rules! arguments {
    ($($target:ty: $($keyword:ident)|*, $special:ident, |$value:ident| $exact:expr;)*) => {$(
        impl<'a> Argument<'a> for $target {
            const TYPE: TypeSpec =
                TypeSpec { keywords: Keywords::empty()$(.union(Keywords::$keyword))*, special: Special::$special };

            #[inline(always)]
            fn exact($value: &'a Value) -> Option<Self> {
                $exact
            }
        }
    )*};
}

arguments! {
    bool: BOOL, None, |value| value.as_bool();
    i64: INT, None, |value| value.as_int();
    f64: FLOAT, None, |value| value.as_number().map(Number::to_float);
    Number: INT | FLOAT, None, |value| value.as_number();
    &'a Str: STRING, None, |value| value.as_str();
    &'a [u8]: STRING, None, |value| value.as_str().map(Str::as_bytes);
    Path<'a>: STRING, Path, |value| value.as_str().filter(|text| !text.contains(&0)).map(Path);
    &'a Array: ARRAY, None, |value| value.as_array();
    &'a Object: OBJECT, None, |value| value.as_object();
    &'a Value: MIXED, None, |value| Some(value);
    &'a Resource: , Resource, |value| value.as_resource();
    &'a Callable: CALLABLE, None, |value| Callable::already_resolved(value);
    &'a Reference: , Reference, |value| value.as_reference();
    ArrayReference<'a>: ARRAY, Reference,
        |value| value.as_reference().filter(|reference| reference.slot().tag() == Tag::Array).map(ArrayReference);
    ArrayOrString<'a>: ARRAY | STRING, None,
        |value| value.as_str().map(ArrayOrString::String).or(value.as_array().map(ArrayOrString::Array));
    IntOrString<'a>: INT | STRING, None,
        |value| value.as_str().map(IntOrString::String).or(value.as_int().map(IntOrString::Int));
}

impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    const TYPE: TypeSpec = T::TYPE.or(Keywords::NULL);

    #[inline(always)]
    fn exact(value: &'a Value) -> Option<Self> {
        if value.is_null() { Some(None) } else { T::exact(value).map(Some) }
    }
}

/// The types that a built-in's `this` can have.
pub trait FromReceiver<'a> {
    const IS_OBJECT: bool = false;

    fn from_receiver(receiver: &'a Receiver) -> Self;
}

impl<'a> FromReceiver<'a> for &'a Object {
    const IS_OBJECT: bool = true;

    #[inline(always)]
    fn from_receiver(receiver: &'a Receiver) -> Self {
        receiver.object().expect("an instance method is called on an object")
    }
}

impl FromReceiver<'_> for Class {
    fn from_receiver(receiver: &Receiver) -> Self {
        receiver.class().expect("a static method is called on a class")
    }
}

/// With `takes_scope`.
impl<'a> FromReceiver<'a> for Option<&'a Scope> {
    fn from_receiver(receiver: &'a Receiver) -> Self {
        receiver.scope()
    }
}

/// With `takes_arguments`.
impl<'a> FromReceiver<'a> for Option<&'a Array> {
    fn from_receiver(receiver: &'a Receiver) -> Self {
        receiver.array()
    }
}
