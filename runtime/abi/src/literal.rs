//! Values that are known at compile time.

use std::borrow::Borrow;
use std::fmt::{self, Display, Formatter};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::scalar::{Number, integer_key};
use crate::tag::Tag;

/// Immutable bytes that are cheap to clone: a name, or the text of a string. PHP's are not always UTF-8.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(Arc<[u8]>);

/// In one piece. The derived code would take each byte on its own.
impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Bytes::from)
    }
}

impl Bytes {
    /// The key under which PHP looks up a class, a function or a method.
    pub fn lowercase(&self) -> Bytes {
        if self.iter().any(u8::is_ascii_uppercase) { self.to_ascii_lowercase().into() } else { self.clone() }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Borrow<[u8]> for Bytes {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        Bytes(bytes.into())
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Bytes(bytes.into())
    }
}

impl From<&str> for Bytes {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<String> for Bytes {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl PartialEq<str> for Bytes {
    fn eq(&self, text: &str) -> bool {
        **self == *text.as_bytes()
    }
}

impl Display for Bytes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(self).fmt(f)
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.escape_ascii())
    }
}

/// A float that is compared by its bits, so that `NAN` is itself and `-0.0` is not `0.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FloatBits(pub u64);

impl FloatBits {
    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Float(FloatBits),
    String(Bytes),
    /// No key occurs twice.
    Array(Arc<[(LiteralKey, Literal)]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LiteralKey {
    Int(i64),
    /// Never the spelling of an [`integer_key`].
    String(Bytes),
}

impl Literal {
    pub fn float(value: f64) -> Literal {
        Literal::Float(FloatBits(value.to_bits()))
    }

    pub fn string(bytes: impl Into<Bytes>) -> Literal {
        Literal::String(bytes.into())
    }

    pub fn empty_array() -> Literal {
        Literal::Array(Arc::new([]))
    }

    pub fn tag(&self) -> Tag {
        match self {
            Literal::Null => Tag::Null,
            Literal::Bool(_) => Tag::Bool,
            Literal::Int(_) => Tag::Int,
            Literal::Float(_) => Tag::Float,
            Literal::String(_) => Tag::String,
            Literal::Array(_) => Tag::Array,
        }
    }

    pub fn as_number(&self) -> Option<Number> {
        match self {
            Literal::Int(int) => Some(Number::Int(*int)),
            Literal::Float(float) => Some(Number::Float(float.get())),
            _ => None,
        }
    }

    /// The array key that an int or a string stands for.
    pub fn as_key(&self) -> Option<LiteralKey> {
        match self {
            Literal::Int(int) => Some(LiteralKey::Int(*int)),
            Literal::String(text) => {
                Some(integer_key(text).map_or_else(|| LiteralKey::String(text.clone()), LiteralKey::Int))
            }
            _ => None,
        }
    }

    /// The value as a condition, or `None` for `NAN`, which warns.
    pub fn truth(&self) -> Option<bool> {
        Some(match self {
            Literal::Null => false,
            Literal::Bool(value) => *value,
            Literal::Int(int) => *int != 0,
            Literal::Float(float) if float.get().is_nan() => return None,
            Literal::Float(float) => float.get() != 0.0,
            Literal::String(text) => !matches!(**text, [] | [b'0']),
            Literal::Array(elements) => !elements.is_empty(),
        })
    }

    /// The value as a string, unless that warns or depends on the `precision` setting.
    pub fn text(&self) -> Option<Bytes> {
        match self {
            Literal::Null | Literal::Bool(false) => Some(Bytes::default()),
            Literal::Bool(true) => Some("1".into()),
            Literal::Int(int) => Some(int.to_string().into()),
            Literal::String(text) => Some(text.clone()),
            Literal::Float(_) | Literal::Array(_) => None,
        }
    }
}

impl From<Number> for Literal {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(int) => Literal::Int(int),
            Number::Float(float) => Literal::float(float),
        }
    }
}

impl From<LiteralKey> for Literal {
    fn from(key: LiteralKey) -> Self {
        match key {
            LiteralKey::Int(int) => Literal::Int(int),
            LiteralKey::String(text) => Literal::String(text),
        }
    }
}

/// Whether the keys are `0, 1, 2…` in order.
pub fn is_list(elements: &[(LiteralKey, Literal)]) -> bool {
    elements.iter().zip(0..).all(|((key, _), index)| *key == LiteralKey::Int(index))
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Literal::Null => f.write_str("null"),
            Literal::Bool(value) => value.fmt(f),
            Literal::Int(int) => int.fmt(f),
            Literal::Float(float) => write!(f, "{:?}", float.get()),
            Literal::String(text) => write!(f, "{text:?}"),
            Literal::Array(elements) => {
                let keyed = !is_list(elements);
                f.write_str("[")?;
                for (position, (key, value)) in elements.iter().enumerate() {
                    f.write_str(if position == 0 { "" } else { ", " })?;
                    if keyed {
                        write!(f, "{} => ", Literal::from(key.clone()))?;
                    }
                    value.fmt(f)?;
                }
                f.write_str("]")
            }
        }
    }
}
