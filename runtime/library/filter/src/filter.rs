//! Applies a filter, with its flags and options, to a value or to all in an array.

use std::fmt::Display;

use sengi_core::error::{argument_error, throw_new, type_error, value_error};
use sengi_core::{Array, Callable, Key, Str, Throws, Value, stack};
use sengi_pcre::pattern::Pattern;
use sengi_pcre::search::Search;

use crate::ids::*;
use crate::{network, sanitize, scalar};

pub struct Filter {
    id: i64,
    flags: i64,
    /// An array, or the callback.
    options: Value,
}

impl Filter {
    /// `settings` is the flags, or an array. `shape` is what is required of the value unless the flags say.
    pub fn new(id: i64, settings: &Value, shape: i64, argument: usize) -> Throws<Filter> {
        let setting = |name: &str| settings.as_array()?.get(name);
        let id = setting("filter").map_or(Ok(id), |id| id.to_int())?;
        let flags = setting("flags").map_or(Ok(settings.as_int().unwrap_or(0)), |flags| flags.to_int())?;
        if flags & FILTER_NULL_ON_FAILURE != 0 && flags & FILTER_THROW_ON_FAILURE != 0 {
            return Err(argument_error(argument, "cannot use both FILTER_NULL_ON_FAILURE and FILTER_THROW_ON_FAILURE"));
        }
        let has_shape = flags & (FILTER_REQUIRE_ARRAY | FILTER_FORCE_ARRAY) != 0 || id == FILTER_CALLBACK;
        Ok(Filter { id, flags: if has_shape { flags } else { flags | shape }, options: setting("options").into() })
    }

    pub fn has(&self, flag: i64) -> bool {
        self.flags & flag != 0
    }

    fn option(&self, name: &str) -> Option<Value> {
        self.options.as_array()?.get(name)
    }

    fn failure(&self, reason: impl Display) -> Throws<Value> {
        if self.has(FILTER_THROW_ON_FAILURE) {
            return Err(throw_new("Filter\\FilterFailedException", format_args!("filter validation failed: {reason}")));
        }
        Ok(if self.has(FILTER_NULL_ON_FAILURE) { Value::NULL } else { Value::FALSE })
    }

    pub fn apply(&self, value: &Value) -> Throws<Value> {
        match value.as_array() {
            Some(_) if self.has(FILTER_REQUIRE_SCALAR) => self.failure("not a scalar value (got an array)"),
            None if self.has(FILTER_REQUIRE_ARRAY) => {
                self.failure(format_args!("not an array (got {})", value.type_name()))
            }
            None if self.has(FILTER_FORCE_ARRAY) => Ok(Array::list([self.apply_within(value)?]).into()),
            _ => self.apply_within(value),
        }
    }

    fn apply_within(&self, value: &Value) -> Throws<Value> {
        if let Some(array) = value.as_array() {
            let filter_one = |(key, stored): (Key, Value)| {
                let result = self.apply_within(&stored.dereferenced())?;
                // PHP filters a reference in its place.
                match stored.as_reference() {
                    Some(reference) => reference.set(result).map(|()| (key, stored.clone())),
                    None => Ok((key, result)),
                }
            };
            let filter_all = || array.stored_iter().map(filter_one).collect::<Throws<Array>>();
            return Ok(array.guard_recursion(filter_all).transpose()?.map_or_else(|| value.clone(), Value::from));
        }
        let result = match value.as_object() {
            Some(object) if !object.is_a("Stringable") => {
                self.failure(format_args!("object of type {} has no __toString() method", object.class()))?
            }
            _ => {
                let text = value.to_str()?;
                let name = FILTERS.iter().find(|(_, id)| *id == self.id).map_or("", |(name, _)| name);
                self.run(&text)?
                    .map_or_else(|| self.failure(format_args!("filter {name} not satisfied by '{text}'")), Ok)?
            }
        };
        let has_failed =
            if self.has(FILTER_NULL_ON_FAILURE) { result.is_null() } else { result.as_bool() == Some(false) };
        Ok(if has_failed { self.option("default").unwrap_or(result) } else { result })
    }

    fn run(&self, text: &Str) -> Throws<Option<Value>> {
        let unchanged = |is_valid: bool| is_valid.then(|| text.clone().into());
        Ok(match self.id {
            FILTER_VALIDATE_BOOL => scalar::boolean(text).map(Value::from),
            FILTER_VALIDATE_INT => self.within_range(scalar::int(text, self.flags), Value::to_int)?,
            FILTER_VALIDATE_FLOAT => {
                let thousands = self.option("thousand").and_then(Value::into_str).unwrap_or_else(|| "',.".into());
                let point = self.byte_option("decimal")?.unwrap_or(b'.');
                if thousands.is_empty() {
                    return Err(option_error("thousand", "must not be empty"));
                }
                let thousands: &[u8] = if self.has(FILTER_FLAG_ALLOW_THOUSAND) { &thousands } else { &[] };
                self.within_range(scalar::float(text, point, thousands), Value::to_float)?
            }
            FILTER_VALIDATE_REGEXP => {
                let source = self
                    .option("regexp")
                    .and_then(Value::into_str)
                    .ok_or_else(|| option_error("regexp", "is missing"))?;
                unchanged(
                    Pattern::get(&source)?.is_some_and(|pattern| Search::new(&pattern, text, 0).advance().is_some()),
                )
            }
            FILTER_VALIDATE_DOMAIN => unchanged(if self.has(FILTER_FLAG_HOSTNAME) {
                network::is_host_name(text)
            } else {
                network::is_domain(text)
            }),
            FILTER_VALIDATE_URL => unchanged(network::is_url(text, self.flags)),
            FILTER_VALIDATE_EMAIL => unchanged(network::is_email(text, self.flags)),
            FILTER_VALIDATE_IP => unchanged(network::is_ip(text, self.flags)),
            FILTER_VALIDATE_MAC => unchanged(network::is_mac(text, self.byte_option("separator")?)),
            FILTER_CALLBACK => {
                let invalid =
                    |_| type_error(format_args!("{}(): Option must be a valid callback", stack::running_name()));
                Some(Callable::resolve(&self.options)?.map_err(invalid)?.call([text.clone().into()])?)
            }
            id => Some(sanitize::apply(id, text, self.flags).into()),
        })
    }

    fn within_range<T: PartialOrd + Into<Value>>(
        &self,
        number: Option<T>,
        convert: fn(&Value) -> Throws<T>,
    ) -> Throws<Option<Value>> {
        let bound = |name| self.option(name).as_ref().map(convert).transpose();
        let (least, most) = (bound("min_range")?, bound("max_range")?);
        Ok(number
            .filter(|number| least.is_none_or(|least| *number >= least) && most.is_none_or(|most| *number <= most))
            .map(T::into))
    }

    fn byte_option(&self, name: &str) -> Throws<Option<u8>> {
        match self.option(name).and_then(Value::into_str).as_deref() {
            None => Ok(None),
            Some([byte]) => Ok(Some(*byte)),
            Some(_) => Err(option_error(name, "must be one character long")),
        }
    }
}

fn option_error(name: &str, problem: &str) -> sengi_core::Thrown {
    value_error(format_args!("{}(): \"{name}\" option {problem}", stack::running_name()))
}
