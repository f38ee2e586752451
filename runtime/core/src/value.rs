//! The generic value, and the operations that work on any value.

mod builder;
pub mod compare;
pub mod convert;
pub(crate) mod counted;
pub mod decimal;
pub mod float;
pub mod numeric;
pub(crate) mod opaque;
pub mod operator;
pub(crate) mod reference;
mod resource;
pub(crate) mod slot;
pub(crate) mod string;

use std::mem::{self, ManuallyDrop};

use sengi_abi::literal::{Bytes, Literal, LiteralKey};
use sengi_abi::tag::Kinds;

pub use self::builder::StrBuilder;
use self::counted::Head;
pub use self::reference::Reference;
pub use self::resource::{Resource, ResourceState};
pub use self::string::{Raw, StaticStr, Str};
use crate::{Array, Key, Number, Object, Tag};

/// A [`Tag`] as wide as its register. As an enum it leaves room for `Option` and `Result` to stay two words.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u64)]
enum Word {
    Undef,
    Null,
    Bool,
    Int,
    Float,
    String,
    Array,
    Object,
    Resource,
    Ref,
    Opaque,
}

const _: () = assert!(Word::Opaque as u8 == Tag::Opaque as u8 && Word::String as u8 == Tag::String as u8);

/// Any PHP value, laid out as a [`RawValue`](sengi_abi::layout::RawValue).
#[repr(C)]
pub struct Value {
    tag: Word,
    payload: u64,
}

/// A value taken apart for matching.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(&'a Str),
    Array(&'a Array),
    Object(&'a Object),
    Resource(&'a Resource),
    /// Only where a value is handed out as it is stored.
    Reference(&'a Reference),
}

impl Value {
    pub const NULL: Value = Value { tag: Word::Null, payload: 0 };
    pub const FALSE: Value = Value { tag: Word::Bool, payload: 0 };
    pub const TRUE: Value = Value { tag: Word::Bool, payload: 1 };
    pub(crate) const UNDEF: Value = Value { tag: Word::Undef, payload: 0 };
    /// An `Undef` that tells a property which was unset from one which never had a value.
    pub(crate) const UNSET: Value = Value { tag: Word::Undef, payload: u64::from_le_bytes(*b"is unset") };

    /// # Safety
    /// The payload suits the tag, and brings a count with it if it is counted.
    #[inline(always)]
    pub(crate) unsafe fn from_parts(tag: Tag, payload: u64) -> Value {
        // SAFETY: the two enums have the same discriminants.
        Value { tag: unsafe { mem::transmute::<u64, Word>(tag as u64) }, payload }
    }

    #[inline(always)]
    pub fn tag(&self) -> Tag {
        // SAFETY: the two enums have the same discriminants.
        unsafe { mem::transmute::<u8, Tag>(self.tag as u8) }
    }

    #[inline(always)]
    pub(crate) fn payload(&self) -> u64 {
        self.payload
    }

    /// A copy without a count of its own. It reads each word apart, since one wide read of two words that were just
    /// written stalls until they reach the cache.
    ///
    /// # Safety
    /// Only one of the two is dropped.
    #[inline(always)]
    pub(crate) unsafe fn read_fresh(&self) -> Value {
        // SAFETY: it reads a field. Being volatile keeps the read from being widened.
        Value { tag: self.tag, payload: unsafe { (&raw const self.payload).read_volatile() } }
    }

    #[inline(always)]
    pub(crate) fn is_among(&self, kinds: Kinds) -> bool {
        kinds.contains(Kinds::of(self.tag()))
    }

    #[inline(always)]
    pub(crate) fn head(&self) -> Option<&Head> {
        // SAFETY: a counted payload points at a header, which this value keeps alive.
        (self.tag as u64 >= Word::String as u64).then(|| unsafe {
            std::hint::assert_unchecked(self.payload != 0);
            &*(self.payload as *const Head)
        })
    }

    /// The count and the address of a counted value, which tell shared and recursive ones.
    pub fn identity(&self) -> Option<(u32, usize)> {
        self.head().map(|head| (head.count.get(), self.payload as usize))
    }

    /// # Safety
    /// `T` is the owning pointer that goes with the tag.
    #[inline(always)]
    unsafe fn payload_as<T>(&self) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &*(&raw const self.payload).cast() }
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        // SAFETY: each arm names the pointer for its tag.
        unsafe {
            match self.tag {
                Word::Undef | Word::Null | Word::Opaque => View::Null,
                Word::Bool => View::Bool(self.payload != 0),
                Word::Int => View::Int(self.payload as i64),
                Word::Float => View::Float(f64::from_bits(self.payload)),
                Word::String => View::String(self.payload_as()),
                Word::Array => View::Array(self.payload_as()),
                Word::Object => View::Object(self.payload_as()),
                Word::Resource => View::Resource(self.payload_as()),
                Word::Ref => View::Reference(self.payload_as()),
            }
        }
    }

    #[inline(always)]
    pub fn is_null(&self) -> bool {
        self.tag == Word::Null
    }

    #[inline(always)]
    pub(crate) fn is_undef(&self) -> bool {
        self.tag == Word::Undef
    }

    pub(crate) fn is_unset(&self) -> bool {
        self.is_undef() && self.payload == Value::UNSET.payload
    }

    /// `None` for `Undef`.
    #[inline(always)]
    pub(crate) fn defined(self) -> Option<Value> {
        (!self.is_undef()).then_some(self)
    }

    #[inline(always)]
    pub fn as_bool(&self) -> Option<bool> {
        (self.tag == Word::Bool).then_some(self.payload != 0)
    }

    #[inline(always)]
    pub fn as_int(&self) -> Option<i64> {
        (self.tag == Word::Int).then_some(self.payload as i64)
    }

    #[inline(always)]
    pub fn as_float(&self) -> Option<f64> {
        (self.tag == Word::Float).then_some(f64::from_bits(self.payload))
    }

    #[inline(always)]
    pub fn as_number(&self) -> Option<Number> {
        self.as_int().map(Number::Int).or(self.as_float().map(Number::Float))
    }

    /// The value, or what it holds if it is a reference.
    #[inline(always)]
    pub fn dereferenced(&self) -> Value {
        self.as_reference().map_or_else(|| self.clone(), Reference::get)
    }

    #[inline(always)]
    pub fn into_dereferenced(self) -> Value {
        self.as_reference().map(Reference::get).unwrap_or(self)
    }

    /// What copying an array does with an element: a reference that nothing else shares stops being one.
    #[inline(always)]
    pub(crate) fn copied_element(&self) -> Value {
        self.as_reference().filter(|reference| !reference.is_shared()).map_or_else(|| self.clone(), Reference::get)
    }

    /// The literal for a value without objects or resources.
    pub(crate) fn to_literal(&self) -> Option<Literal> {
        Some(match self.view() {
            View::Null => Literal::Null,
            View::Bool(value) => Literal::Bool(value),
            View::Int(int) => Literal::Int(int),
            View::Float(float) => Literal::float(float),
            View::String(text) => Literal::string(text.as_bytes()),
            View::Array(array) => {
                let element =
                    |(key, value): (Key, Value)| Some((Value::from(key).to_literal()?.as_key()?, value.to_literal()?));
                Literal::Array(array.iter().map(element).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

/// Conversions between a value and the owning pointer for one tag.
macro_rules! counted_payloads {
    ($($pointer:ident: $tag:ident, $as:ident, $as_mut:ident, $into:ident;)*) => {$(
        impl Value {
            #[inline(always)]
            pub fn $as(&self) -> Option<&$pointer> {
                // SAFETY: the tag says so.
                (self.tag == Word::$tag).then(|| unsafe { self.payload_as() })
            }

            #[inline(always)]
            pub fn $as_mut(&mut self) -> Option<&mut $pointer> {
                // SAFETY: the tag says so.
                (self.tag == Word::$tag).then(|| unsafe { &mut *(&raw mut self.payload).cast() })
            }

            #[inline(always)]
            pub fn $into(self) -> Option<$pointer> {
                // SAFETY: the tag says so, and the count moves.
                (self.tag == Word::$tag).then(|| unsafe { mem::transmute::<u64, $pointer>(ManuallyDrop::new(self).payload) })
            }
        }

        impl From<$pointer> for Value {
            #[inline(always)]
            fn from(pointer: $pointer) -> Value {
                // SAFETY: it is one word, and the count moves.
                Value { tag: Word::$tag, payload: unsafe { mem::transmute::<$pointer, u64>(pointer) } }
            }
        }

        impl From<&$pointer> for Value {
            #[inline(always)]
            fn from(pointer: &$pointer) -> Value {
                pointer.clone().into()
            }
        }
    )*};
}

counted_payloads! {
    Str: String, as_str, as_str_mut, into_str;
    Array: Array, as_array, as_array_mut, into_array;
    Object: Object, as_object, as_object_mut, into_object;
    Resource: Resource, as_resource, as_resource_mut, into_resource;
    Reference: Ref, as_reference, as_reference_mut, into_reference;
}

macro_rules! conversions {
    ($($source:ty: |$name:ident| $value:expr;)*) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from($name: $source) -> Value {
                $value
            }
        }
    )*};
}

conversions! {
    bool: |value| Value { tag: Word::Bool, payload: value.into() };
    i64: |int| Value { tag: Word::Int, payload: int as u64 };
    i32: |int| i64::from(int).into();
    u32: |int| i64::from(int).into();
    usize: |int| (int as i64).into();
    f64: |float| Value { tag: Word::Float, payload: float.to_bits() };
    &str: |text| Str::from(text).into();
    &[u8]: |bytes| Str::from(bytes).into();
    &Bytes: |bytes| Str::from(bytes).into();
    String: |text| Str::from(text).into();
    Vec<u8>: |bytes| Str::from(bytes).into();
    StrBuilder: |builder| builder.finish().into();
    &Value: |value| value.clone();
    Number: |number| match number {
        Number::Int(int) => int.into(),
        Number::Float(float) => float.into(),
    };
    Key: |key| match key {
        Key::Int(int) => int.into(),
        Key::String(text) => text.into(),
    };
    &Literal: |literal| match literal {
        Literal::Null => Value::NULL,
        Literal::Bool(value) => (*value).into(),
        Literal::Int(int) => (*int).into(),
        Literal::Float(float) => float.get().into(),
        Literal::String(text) => text.into(),
        Literal::Array(elements) => {
            let key = |key: &LiteralKey| match key {
                LiteralKey::Int(int) => Key::Int(*int),
                LiteralKey::String(text) => Key::String(text.into()),
            };
            elements.iter().map(|(name, value)| (key(name), Value::from(value))).collect::<Array>().into()
        }
    };
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::NULL, Into::into)
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::NULL
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Value {
        if let Some(head) = self.head() {
            head.retain();
        }
        Value { tag: self.tag, payload: self.payload }
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if self.tag as u64 >= Word::String as u64 {
            // SAFETY: this value owns a count.
            unsafe { counted::release(self.payload as *mut Head) }
        }
    }
}
