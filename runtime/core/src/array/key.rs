//! Array keys.

use std::fmt::{self, Display, Formatter};

use sengi_abi::layout::may_spell_int;
use sengi_abi::scalar::integer_key;

use crate::Str;
use crate::value::numeric;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Int(i64),
    /// Never the spelling of an integer: use [`Key::from`] where it could be.
    String(Str),
}

impl Key {
    pub fn to_str(&self) -> Str {
        match self {
            Key::Int(int) => Str::from_int(*int),
            Key::String(text) => text.clone(),
        }
    }
}

/// A key to look up, which costs no allocation.
#[derive(Clone, Copy)]
pub enum KeyRef<'a> {
    Int(i64),
    String(&'a Str),
    Bytes(&'a [u8]),
}

/// Keeps parsing off the path of the keys that start with a letter.
#[inline(always)]
fn spelled_int(bytes: &[u8]) -> Option<i64> {
    #[inline(never)]
    fn parse(bytes: &[u8]) -> Option<i64> {
        match bytes {
            [b'1'..=b'9', ..] if bytes.len() <= 18 => numeric::parse_short(bytes),
            _ => integer_key(bytes),
        }
    }
    if may_spell_int(bytes) { parse(bytes) } else { None }
}

pub trait AsKey {
    fn as_key(&self) -> KeyRef<'_>;
}

macro_rules! keys {
    ($($source:ty: |$name:ident| $key:expr;)*) => {$(
        impl AsKey for $source {
            #[inline(always)]
            fn as_key(&self) -> KeyRef<'_> {
                let $name = self;
                $key
            }
        }
    )*};
}

keys! {
    i64: |int| KeyRef::Int(*int);
    i32: |int| KeyRef::Int((*int).into());
    usize: |int| KeyRef::Int(*int as i64);
    Str: |text| spelled_int(text).map_or(KeyRef::String(text), KeyRef::Int);
    [u8]: |bytes| spelled_int(bytes).map_or(KeyRef::Bytes(bytes), KeyRef::Int);
    str: |text| text.as_bytes().as_key();
    KeyRef<'_>: |key| *key;
    Key: |key| match key {
        Key::Int(int) => KeyRef::Int(*int),
        Key::String(text) => KeyRef::String(text),
    };
}

impl<T: AsKey + ?Sized> AsKey for &T {
    #[inline(always)]
    fn as_key(&self) -> KeyRef<'_> {
        (**self).as_key()
    }
}

impl From<KeyRef<'_>> for Key {
    #[inline]
    fn from(key: KeyRef) -> Key {
        match key {
            KeyRef::Int(int) => Key::Int(int),
            KeyRef::String(text) => Key::String(text.clone()),
            KeyRef::Bytes(bytes) => Key::String(bytes.into()),
        }
    }
}

impl From<Str> for Key {
    #[inline]
    fn from(text: Str) -> Key {
        spelled_int(&text).map_or(Key::String(text), Key::Int)
    }
}

impl From<i64> for Key {
    fn from(int: i64) -> Key {
        Key::Int(int)
    }
}

/// As messages show a key: a string is quoted.
impl Display for Key {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Key::Int(int) => int.fmt(f),
            Key::String(text) => write!(f, "\"{text}\""),
        }
    }
}
