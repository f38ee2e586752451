//! The slow path of every built-in: counting and coercing arguments.

use sengi_abi::declaration::Keywords;
use smallvec::SmallVec;

use super::{Arguments, Builtin, DefaultSpec, ParameterSpec, Receiver, Special};
use crate::error::{self, argument_error, argument_type_error};
use crate::types::{self, Context};
use crate::{Callable, Throws, Value, stack};

impl Builtin {
    /// Whether an argument has the type that `#[php]` gave its parameter.
    #[inline]
    pub fn admits(&'static self, position: usize, value: &Value) -> bool {
        let declared = self.function().definition().parameter_type(position);
        declared.is_none_or(|declared| match value.as_reference() {
            Some(reference) => declared.admits(&reference.get(), Context::NONE),
            None => declared.admits(value, Context::NONE),
        })
    }

    /// Says that the built-in is deprecated.
    pub fn report_deprecation(&self) -> Throws<()> {
        let reason = self.deprecated.unwrap_or_default();
        let space = if reason.is_empty() || reason.starts_with(',') { "" } else { " " };
        let kind = if self.class.is_some() { "Method" } else { "Function" };
        error::report(
            error::E_DEPRECATED,
            format_args!("{kind} {}() is deprecated{space}{reason}", stack::running_name()),
        )
    }

    /// Enters the built-in again with arguments that its fast path takes, or throws.
    #[cold]
    #[inline(never)]
    pub fn coerce_and_call(&'static self, receiver: Receiver, arguments: Arguments) -> Value {
        let arguments = arguments.all();
        let coerced = self.check_count(arguments.len()).and_then(|()| {
            let mut coerced = SmallVec::<[Value; 4]>::with_capacity(arguments.len());
            for (position, value) in arguments.iter().enumerate() {
                coerced.push(self.coerce(position, value)?);
            }
            Ok(coerced)
        });
        let result = coerced.map_or(Value::NULL, |coerced| (self.entry)(receiver, Arguments::new(&coerced)));
        super::finish(result)
    }

    fn check_count(&self, count: usize) -> Throws<()> {
        let is_required = |parameter: &ParameterSpec| matches!(parameter.default, DefaultSpec::Required);
        let least = self.parameters.iter().rposition(is_required).map_or(0, |last| last + 1);
        let is_variadic = self.parameters.last().is_some_and(|last| matches!(last.default, DefaultSpec::Variadic));
        let most = if is_variadic { usize::MAX } else { self.parameters.len() };
        if (least..=most).contains(&count) { Ok(()) } else { Err(error::argument_count_error(count, least, most)) }
    }

    fn coerce(&'static self, position: usize, value: &Value) -> Throws<Value> {
        let parameter = &self.parameters[position.min(self.parameters.len() - 1)];
        if value.is_undef() || ((parameter.fits)(value) && (!parameter.checks_written || self.admits(position, value)))
        {
            return Ok(value.clone());
        }
        let (number, plain) = (position + 1, value.dereferenced());
        let mismatch = |expected: &dyn std::fmt::Display| {
            argument_type_error(number, format_args!("must be of type {expected}, {} given", plain.value_name()))
        };
        let keywords = parameter.inferred.keywords;
        let is_nullable = (parameter.fits)(&Value::NULL);
        if keywords.contains(Keywords::CALLABLE) {
            let or_null = if is_nullable { " or null" } else { "" };
            let problem = |why| argument_type_error(number, format_args!("must be a valid callback{or_null}, {why}"));
            return Callable::resolve(value)?.map(Callable::into_resolved).map_err(problem);
        }
        if parameter.inferred.special == Special::Resource {
            return Err(mismatch(&if is_nullable { "resource or null" } else { "resource" }));
        }
        let inferred = types::Type::of_keywords(keywords);
        let written =
            if parameter.checks_written { self.function().definition().parameter_type(position) } else { None };
        let declared = written.unwrap_or(&inferred);
        let coerced = match value.as_reference() {
            Some(_) => None,
            None if declared.admits(value, Context::NONE) => Some(value.clone()),
            None => types::coerce_for_builtin(declared, value, number, stack::is_caller_strict())?,
        };
        match coerced {
            Some(coerced) if (parameter.fits)(&coerced) => Ok(coerced),
            Some(_) if parameter.inferred.special == Special::Path => {
                Err(argument_error(number, "must not contain any null bytes"))
            }
            _ => Err(mismatch(&declared.declared)),
        }
    }
}
