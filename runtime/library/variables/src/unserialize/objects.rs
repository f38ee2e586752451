//! Reading objects and enum cases.

use sengi_core::error::{E_WARNING, error, report, throw_new, warning};
use sengi_core::setting::Setting;
use sengi_core::value::numeric::leading_int;
use sengi_core::{Array, Callable, Class, Object, Raw, Throws, Value, settings};

use super::{Failure, OUTER, Reader, Reading};
use crate::{incomplete, members, restore};

settings! {
    CLASS_CALLBACK = Setting::new("unserialize_callback_func", "");
}

/// Warns, and fails.
fn reject<T>(message: impl std::fmt::Display) -> Reading<T> {
    warning(message)?;
    Err(Failure::Malformed)
}

pub(super) fn is_in_class_names(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..)
}

fn is_class_name(name: &[u8]) -> bool {
    name.first().is_some_and(|&first| first != b'\\') && name.iter().copied().all(is_in_class_names)
}

/// A class that is there, or that an autoloader or the configured callback provides.
fn find_class(name: &[u8]) -> Throws<Option<Class>> {
    let (found, function) = (Class::find(name)?, CLASS_CALLBACK.text());
    if found.is_some() || function.is_empty() {
        return Ok(found);
    }
    let callback = Callable::resolve(&function.clone().into())?;
    callback.map_err(|why| error(format_args!("Invalid callback {function}, {why}")))?.call([name.into()])?;
    let found = Class::find(name)?;
    if found.is_none() {
        warning(format_args!("Function {function}() hasn't defined the class it was called for"))?;
    }
    Ok(found)
}

impl Reader<'_> {
    /// `O:` or `C:`.
    pub(super) fn object(&mut self, number: usize) -> Reading<Object> {
        let (start, is_custom) = (self.position, self.rest().starts_with(b"C"));
        self.position += 2;
        let name = self.quoted()?;
        self.expect(b":")?;
        if !is_class_name(name) {
            self.position = start + if name.is_empty() || name[0] == b'\\' { 2 } else { 0 };
            return Err(Failure::Malformed);
        }
        let allowed = self.context.allowed_classes.as_ref();
        let is_allowed = allowed.is_none_or(|names| names.iter().any(|allowed| allowed.eq_ignore_ascii_case(name)));
        let class = if is_allowed { find_class(name)? } else { None };
        if let Some(class) = class.filter(|&class| !members::is_serializable(class) || class.is_enum()) {
            return Err(throw_new("Exception", format_args!("Unserialization of '{class}' is not allowed")).into());
        }
        let size = self
            .size()
            .filter(|&size| is_custom || size == 0 || size.saturating_add(":{".len()) <= self.rest().len())
            .ok_or(Failure::Malformed)?;
        self.expect(b":{")?;
        let serializable = class.filter(|class| class.implements("Serializable"));
        if let Some(class) = serializable.filter(|class| !is_custom && class.method(b"__unserialize").is_none()) {
            report(E_WARNING, format_args!("Erroneous data format for unserializing '{class}'"))?;
            return Err(Failure::Malformed);
        }
        let object = class.map_or_else(|| Ok(incomplete::new(name)), Class::instantiate)?;
        self.record(number, &object.clone().into())?;
        if is_custom {
            self.custom_data(&object, size)?
        } else {
            self.properties(&object, size)?
        }
        Ok(object)
    }

    /// The number of an object's properties or bytes. It reads as far as the digits go.
    fn size(&mut self) -> Option<usize> {
        let sign = usize::from(matches!(self.rest(), [b'+' | b'-', ..]));
        let word = &self.rest()[..sign + self.rest()[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count()];
        self.position += word.len();
        usize::try_from(leading_int(word)).ok()
    }

    fn custom_data(&mut self, object: &Object, length: usize) -> Reading<()> {
        let (class, present) = (object.class(), self.rest().len());
        if present <= length {
            let shortage = format_args!("Insufficient data for unserializing - {length} required, {present} present");
            report(E_WARNING, shortage)?;
            return Err(Failure::Malformed);
        }
        let data = &self.rest()[..length];
        self.position += length;
        self.expect(b"}")?;
        if !class.implements("Serializable") {
            return Ok(report(E_WARNING, format_args!("Class {class} has no unserializer"))?);
        }
        OUTER.replace(Some(self.context.clone()));
        let result = object.call_method("unserialize", [data.into()]);
        OUTER.take();
        Ok(result.map(drop)?)
    }

    fn properties(&mut self, object: &Object, count: usize) -> Reading<()> {
        let class = object.class();
        if incomplete::is_one(object) {
            return self.collect(count).map(|properties| incomplete::set_properties(object, properties));
        }
        let data = match class.method(b"__unserialize") {
            Some(_) => self.collect(count).map(Some),
            None => self.stored_properties(object, count).map(|()| None),
        };
        if class.method(b"__unserialize").or(class.method(b"__wakeup")).is_none() {
            return data.map(drop);
        }
        let data = data.inspect_err(|_| object.abandon())?;
        self.context.session.borrow_mut().sleeping.push((object.clone(), data));
        Ok(())
    }

    fn stored_properties(&mut self, object: &Object, count: usize) -> Reading<()> {
        self.elements(count, &mut |key, value| {
            let name = key.to_str();
            match restore::declared_property(object, &name).filter(|property| property.is_virtual()) {
                Some(property) => reject(format_args!("Cannot unserialize value for virtual property {property}")),
                None => Ok(restore::restore(object, &name, value)?),
            }
        })
    }

    /// `E:7:"Suit:Ace";`.
    pub(super) fn case(&mut self) -> Reading<Value> {
        let start = self.position;
        self.position += 2;
        let full_name = self.quoted()?;
        self.expect(b";")?;
        let end = std::mem::replace(&mut self.position, start);
        let Some(colon) = full_name.iter().position(|&byte| byte == b':') else {
            return reject(format_args!("Invalid enum name '{}' (missing colon)", Raw(full_name)));
        };
        let (name, case) = (Raw(&full_name[..colon]), Raw(&full_name[colon + 1..]));
        let class = match Class::find(name.0)? {
            None => return reject(format_args!("Class '{name}' not found")),
            Some(class) if !class.is_enum() => return reject(format_args!("Class '{name}' is not an enum")),
            Some(class) => class,
        };
        self.position = end;
        match class.constant(case.0) {
            None => reject(format_args!("Undefined constant {name}::{case}")),
            Some(constant) if !constant.is_case() => reject(format_args!("{name}::{case} is not an enum case")),
            Some(constant) => Ok(constant.value()?.clone()),
        }
    }
}

/// Calls `__unserialize` or `__wakeup` on each. Those that never wake are not destructed either.
pub(super) fn wake<R>(sleeping: Vec<(Object, Option<Array>)>, mut result: Throws<R>) -> Throws<R> {
    for (object, data) in sleeping {
        let call = || match data {
            Some(data) => object.call_method("__unserialize", [data.into()]),
            None => object.call_method("__wakeup", []),
        };
        result = result.and_then(|value| call().map(|_| value)).inspect_err(|_| object.abandon());
    }
    result
}
