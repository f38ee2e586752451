//! Names: the classes that they stand for, and their parts.

use sengi_core::error::throw_with_code;
use sengi_core::memo::Memo;
use sengi_core::{Class, Str, Throws, Value};

/// A class that programs can see, with autoloading.
#[inline]
pub fn find_class(name: &Str) -> Throws<Option<Class>> {
    /// A name keeps its class, and a string keeps its hash.
    static FOUND: Memo<Str, Class, 1024> = Memo::empty();
    let hash = name.key_hash().into();
    if let Some(class) = FOUND.get(hash, |known| known == name) {
        return Ok(Some(class));
    }
    let class = Class::find(name)?.filter(|class| !class.is_hidden());
    Ok(class.inspect(|&class| FOUND.put(hash, name.lasting(), class)))
}

/// The class that an object has or a string names. `code` is that of the exception.
#[inline]
pub fn require_class(subject: &Value, code: i64) -> Throws<Class> {
    if let Some(object) = subject.as_object() {
        return Ok(object.class());
    }
    let name = subject.to_str()?;
    let missing = || throw_with_code("ReflectionException", format_args!("Class \"{name}\" does not exist"), code);
    find_class(&name)?.ok_or_else(missing)
}

fn last_separator(name: &[u8]) -> Option<usize> {
    name.iter().rposition(|&byte| byte == b'\\').filter(|&position| position > 0)
}

pub fn namespace(name: &Str) -> Str {
    name.slice(..last_separator(name).unwrap_or(0))
}

pub fn short(name: &Str) -> Str {
    name.slice(last_separator(name).map_or(0, |position| position + 1)..)
}

/// The two sides of `Class::member`.
pub fn split_qualified(name: &Str) -> Option<(Str, Str)> {
    let position = name.windows(2).position(|pair| pair == b"::")?;
    Some((name.slice(..position), name.slice(position + 2..)))
}
