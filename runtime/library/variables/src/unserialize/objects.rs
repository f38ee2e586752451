//! Reading objects and enum cases.

use sengi_core::class::Property;
use sengi_core::error::{E_NOTICE, E_WARNING, error, report, throw_new, warning};
use sengi_core::setting::Setting;
use sengi_core::{Array, Callable, Class, Object, Raw, Reference, Throws, Value, bytes, settings};

use super::{Failure, OUTER, Reader, Reading};
use crate::hooks::Hooks;
use crate::{incomplete, members, restore};

settings! {
    CLASS_CALLBACK = Setting::unset("unserialize_callback_func");
}

/// Warns, and fails.
fn reject<T>(message: impl std::fmt::Display) -> Reading<T> {
    warning(message)?;
    Err(Failure::Malformed)
}

pub(super) fn has_only_name_bytes(name: &[u8]) -> bool {
    name.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..))
}

fn is_class_name(name: &[u8]) -> bool {
    name.first().is_some_and(|&first| first != b'\\') && has_only_name_bytes(name)
}

fn check_mangling(name: &[u8]) -> Reading<()> {
    if let [0, rest @ ..] = name
        && !rest.iter().skip(1).rev().skip(1).any(|&byte| byte == 0)
    {
        let fault = if rest.len() < 2 || rest[0] == 0 { "Illegal" } else { "Corrupt" };
        report(E_NOTICE, format_args!("{fault} member variable name"))?;
        return Err(Failure::Malformed);
    }
    Ok(())
}

/// A class that is there, or that an autoloader or the configured callback provides.
fn find_class(name: &[u8]) -> Throws<Option<Class>> {
    if let Some(class) = Class::find(name)? {
        return Ok(Some(class));
    }
    let function = CLASS_CALLBACK.text();
    if function.is_empty() {
        return Ok(None);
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
            self.position = start + if name.is_empty() { 2 } else { 0 };
            return Err(Failure::Malformed);
        }
        let allowed = self.context.allowed_classes.as_ref();
        let is_allowed = allowed.is_none_or(|names| names.iter().any(|allowed| allowed.eq_ignore_ascii_case(name)));
        let class = if is_allowed { find_class(name)? } else { None };
        if let Some(class) = class.filter(|&class| !members::is_serializable(class) || class.is_enum()) {
            return Err(throw_new("Exception", format_args!("Unserialization of '{class}' is not allowed")).into());
        }
        if !is_custom && self.rest().is_empty() {
            self.position -= 2;
            report(E_WARNING, "Bad unserialize data")?;
            return Err(Failure::Malformed);
        }
        let room = self.rest().len() + 2;
        let size = self.lenient_count().filter(|&size| is_custom || size <= room).ok_or(Failure::Malformed)?;
        if is_custom && self.rest().len() < 2 {
            return Err(Failure::Malformed);
        }
        self.expect(b":{")?;
        if let Some(class) = class
            && let Hooks { interface: true, unserialize: false, .. } = Hooks::of(class)
            && !is_custom
        {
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
        // A built-in class that once wrote this format reads it with a hidden method.
        let method = if class.implements("Serializable") { "unserialize" } else { "__unserializeText" };
        let has_hidden_reader = class.is_internal() && class.method(method.as_bytes()).is_some();
        if !class.implements("Serializable") && !has_hidden_reader {
            return Ok(report(E_WARNING, format_args!("Class {class} has no unserializer"))?);
        }
        OUTER.replace(Some(self.context.clone()));
        let result = object.call_method(method, [data.into()]);
        OUTER.take();
        Ok(result.map(drop)?)
    }

    fn properties(&mut self, object: &Object, count: usize) -> Reading<()> {
        let hooks = Hooks::of(object.class());
        if incomplete::is_one(object) {
            return self.collect(count).map(|properties| incomplete::set_properties(object, properties));
        }
        let data = if hooks.unserialize {
            self.collect(count).map(Some)
        } else {
            self.stored_properties(object, count).map(|()| None)
        };
        if !hooks.unserialize && !hooks.wakeup {
            return data.map(drop);
        }
        let data = data.inspect_err(|_| object.abandon())?;
        self.context.session.borrow_mut().sleeping.push((object.clone(), data));
        Ok(())
    }

    /// Reads a key if it is the name of one of some properties, and leaves those after it. They mostly come
    /// in the order of their declarations, which spares taking their names apart.
    #[inline(always)]
    fn expected_property(&mut self, expected: &mut &[&'static Property]) -> Option<&'static Property> {
        let (start, name) = (self.position, self.plain_string()?);
        let skipped = expected.iter().position(|property| bytes::same(&property.mangled_name(), name));
        let Some(skipped) = skipped.filter(|&skipped| !expected[skipped].is_hidden()) else {
            self.position = start;
            return None;
        };
        let property = expected[skipped];
        *expected = &expected[skipped + 1..];
        Some(property)
    }

    /// A value, and whether it was written as `R:`.
    #[inline(always)]
    fn value_or_alias(&mut self) -> Reading<(Value, bool)> {
        let is_alias = matches!(self.rest(), [b'R', b':', ..]);
        Ok((self.value()?, is_alias))
    }

    fn stored_properties(&mut self, object: &Object, count: usize) -> Reading<()> {
        let (mut aliased, mut expected) = (Vec::new(), object.class().instance_properties());
        self.elements(count, |reader| {
            let (property, (mut value, is_alias)) = match reader.expected_property(&mut expected) {
                Some(property) => (property, reader.value_or_alias()?),
                None => {
                    let (name, read) = (reader.key()?.to_str(), reader.value_or_alias()?);
                    check_mangling(&name)?;
                    match restore::declared_property(object, &name) {
                        Some(property) => (property, read),
                        None => return Ok(restore::restore(object, &name, read.0)?),
                    }
                }
            };
            if property.is_virtual() {
                return reject(format_args!("Cannot unserialize value for virtual property {property}"));
            }
            match value.as_reference() {
                Some(reference) => property.check_strictly(&reference.get())?,
                None => property.check_strictly(&value)?,
            }
            // A name that comes again parts the property from what it was an alias of.
            let was_aliased = aliased.contains(&&property.name);
            if is_alias && !was_aliased {
                aliased.push(&property.name);
            } else if was_aliased && value.as_reference().is_none() {
                value = Reference::new(value).into();
            }
            Ok(object.set_raw(property, value)?)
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
        if !has_only_name_bytes(name.0) {
            return Err(Failure::Malformed);
        }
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
