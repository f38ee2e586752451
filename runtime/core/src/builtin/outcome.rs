//! The Rust types that a built-in can return.

use std::convert::Infallible;

use sengi_abi::declaration::Keywords;

use super::{Special, TypeSpec};
use crate::error::is_pending;
use crate::{Array, Key, Number, Object, Resource, Str, StrBuilder, Throws, Value};

pub trait Outcome {
    const TYPE: TypeSpec;

    fn into_value(self) -> Value;
}

/// `T|false`. It converts from an `Option<T>`.
pub struct OrFalse<T>(pub Option<T>);

impl<T> OrFalse<T> {
    pub const FALSE: OrFalse<T> = OrFalse(None);

    pub fn some(value: T) -> OrFalse<T> {
        OrFalse(Some(value))
    }
}

impl<T> From<Option<T>> for OrFalse<T> {
    fn from(value: Option<T>) -> Self {
        OrFalse(value)
    }
}

impl<T: Into<Value>> From<OrFalse<T>> for Value {
    fn from(value: OrFalse<T>) -> Value {
        value.0.map_or(Value::FALSE, Into::into)
    }
}

/// The type `true`.
pub struct True;

macro_rules! outcomes {
    ($($($source:ty),*: $($keyword:ident)|*;)*) => {$(
        outcomes!(@each Keywords::empty()$(.union(Keywords::$keyword))*; $($source),*);
    )*};
    (@each $keywords:expr; $($source:ty),*) => {$(
        impl Outcome for $source {
            const TYPE: TypeSpec = TypeSpec::of($keywords);

            #[inline(always)]
            fn into_value(self) -> Value {
                self.into()
            }
        }
    )*};
}

outcomes! {
    bool: BOOL;
    i64, usize: INT;
    f64: FLOAT;
    Number: INT | FLOAT;
    Key: INT | STRING;
    Str, StrBuilder, Vec<u8>, String, &str, &[u8]: STRING;
    Array: ARRAY;
    Object: OBJECT;
    Value: MIXED;
}

impl Outcome for Resource {
    const TYPE: TypeSpec = TypeSpec { keywords: Keywords::empty(), special: Special::Resource };

    fn into_value(self) -> Value {
        self.into()
    }
}

impl Outcome for () {
    const TYPE: TypeSpec = TypeSpec::of(Keywords::VOID);

    fn into_value(self) -> Value {
        Value::NULL
    }
}

impl Outcome for True {
    const TYPE: TypeSpec = TypeSpec::of(Keywords::TRUE);

    fn into_value(self) -> Value {
        Value::TRUE
    }
}

impl Outcome for Infallible {
    const TYPE: TypeSpec = TypeSpec::of(Keywords::NEVER);

    fn into_value(self) -> Value {
        match self {}
    }
}

impl<T: Outcome> Outcome for Option<T> {
    const TYPE: TypeSpec = T::TYPE.or(Keywords::NULL);

    #[inline(always)]
    fn into_value(self) -> Value {
        self.map_or(Value::NULL, T::into_value)
    }
}

impl<T: Outcome> Outcome for OrFalse<T> {
    const TYPE: TypeSpec = T::TYPE.or(Keywords::FALSE);

    #[inline(always)]
    fn into_value(self) -> Value {
        self.0.map_or(Value::FALSE, T::into_value)
    }
}

impl<T: Outcome> Outcome for Throws<T> {
    const TYPE: TypeSpec = T::TYPE;

    #[inline(always)]
    fn into_value(self) -> Value {
        self.map_or(Value::NULL, T::into_value)
    }
}

/// What compiled code is handed. A destructor may have thrown on the way, and then nobody would release a result.
#[inline(always)]
pub fn finish(result: Value) -> Value {
    if result.head().is_some() && is_pending() { discard(result) } else { result }
}

#[cold]
fn discard(_: Value) -> Value {
    Value::NULL
}
