//! Declared types at run time: which values have them, and what is coerced to them.

pub(crate) mod function;
pub(crate) mod property;

use std::cell::Cell;

use sengi_abi::declaration::{DeclaredType, Keywords};
use sengi_abi::literal::Bytes;
use sengi_abi::tag::Kinds;

use crate::error::{argument_label, deprecate};
use crate::value::convert::{float_string_to_int, float_to_int_implicitly};
use crate::value::numeric;
use crate::{Callable, Class, Number, Throws, Value, View};

#[derive(Clone)]
pub struct Type {
    pub declared: DeclaredType,
    pub(crate) accepted: Kinds,
    /// The class among its names that last let an object pass, unless that depended on the context.
    known: Cell<Option<Class>>,
}

/// What `self` and `static` name.
#[derive(Clone, Copy)]
pub struct Context {
    pub scope: Option<Class>,
    pub called: Option<Class>,
}

impl Context {
    pub const NONE: Context = Context { scope: None, called: None };

    pub fn of(class: Class) -> Context {
        Context { scope: Some(class), called: Some(class) }
    }

    /// The class that `self` or `parent` stands for; `None` for any other name.
    pub(crate) fn relative(self, name: &[u8]) -> Option<Option<Class>> {
        match name {
            _ if name.eq_ignore_ascii_case(b"self") => Some(self.scope),
            _ if name.eq_ignore_ascii_case(b"parent") => Some(self.scope.and_then(Class::parent)),
            _ => None,
        }
    }
}

impl Type {
    pub fn new(declared: &DeclaredType) -> Type {
        Type { declared: declared.clone(), accepted: declared.accepted(), known: Cell::new(None) }
    }

    pub(crate) fn of_keywords(keywords: Keywords) -> Type {
        Type::new(&DeclaredType { keywords, classes: Vec::new() })
    }

    fn has(&self, keywords: Keywords) -> bool {
        self.declared.keywords.contains(keywords)
    }

    /// Whether the value has the type as it is.
    #[inline]
    pub fn admits(&self, value: &Value, context: Context) -> bool {
        self.admits_at_once(value) || self.admits_otherwise(value, context)
    }

    #[inline(always)]
    fn admits_at_once(&self, value: &Value) -> bool {
        value.is_among(self.accepted)
            || value.as_object().zip(self.known.get()).is_some_and(|(object, known)| object.is_instance_of(known))
    }

    fn admits_otherwise(&self, value: &Value, context: Context) -> bool {
        match value.view() {
            View::Bool(value) => self.has(if value { Keywords::TRUE } else { Keywords::FALSE }),
            View::Object(object) if self.admits_class(object.class(), context) => true,
            _ => self.has(Keywords::CALLABLE) && Callable::is_callable(value),
        }
    }

    fn admits_class(&self, class: Class, context: Context) -> bool {
        let is_a = |name: &Bytes| {
            context.relative(name).unwrap_or_else(|| Class::loaded(name)).is_some_and(|it| class.is_subclass_of(it))
        };
        match self.declared.classes.iter().find(|names| names.iter().all(is_a)).map(Vec::as_slice) {
            Some([name]) if context.relative(name).is_none() => self.known.set(Class::loaded(name)),
            Some(_) => {}
            None => return self.has(Keywords::STATIC) && context.called.is_some_and(|it| class.is_subclass_of(it)),
        }
        true
    }

    /// What a value that does not have the type becomes, if anything.
    pub fn coerce(&self, value: &Value, is_strict: bool) -> Throws<Option<Value>> {
        let number = match value.view() {
            View::Int(int) if self.has(Keywords::FLOAT) => return Ok(Some((int as f64).into())),
            _ if is_strict => return Ok(None),
            View::Object(object) if self.has(Keywords::STRING) && object.class().magic.to_string.is_some() => {
                return Ok(Some(object.to_str()?.into()));
            }
            View::String(text) => numeric::parse(text),
            View::Bool(value) => Some(Number::Int(value.into())),
            View::Int(_) | View::Float(_) => value.as_number(),
            _ => return Ok(None),
        };
        Ok(Some(match number {
            Some(Number::Int(int)) if self.has(Keywords::INT) => int.into(),
            Some(number) if self.has(Keywords::FLOAT) => number.to_float().into(),
            Some(Number::Float(float)) if self.has(Keywords::INT) && numeric::fits_int(float) => match value.as_str() {
                Some(text) => float_string_to_int(float, text)?.into(),
                None => float_to_int_implicitly(float)?.into(),
            },
            _ if self.has(Keywords::STRING) => value.to_str()?.into(),
            _ if self.has(Keywords::BOOL) => value.to_bool()?.into(),
            _ => return Ok(None),
        }))
    }

    /// The type as messages spell it, with the classes that `self` and `static` stand for.
    pub(crate) fn spelled(&self, context: Context) -> String {
        let mut declared = self.declared.clone();
        let name_of = |class: Class| Bytes::from(class.name().up_to_nul().as_bytes());
        for name in declared.classes.iter_mut().flatten() {
            *name = context.relative(name).flatten().map_or_else(|| name.clone(), name_of);
        }
        if let Some(called) = context.called
            && self.has(Keywords::STATIC)
        {
            declared.keywords -= Keywords::STATIC;
            declared.classes.push(vec![name_of(called)]);
        }
        declared.to_string()
    }
}

/// Built-ins also take null for a scalar, with a deprecation.
pub(crate) fn coerce_for_builtin(
    declared: &Type,
    value: &Value,
    number: usize,
    is_strict: bool,
) -> Throws<Option<Value>> {
    if !value.is_null() || is_strict {
        return declared.coerce(value, is_strict);
    }
    let zero = if declared.has(Keywords::BOOL) { Some(Value::FALSE) } else { declared.coerce(&Value::FALSE, false)? };
    if zero.is_some() {
        let label = argument_label(number).to_string().replacen("Argument", "Passing null to parameter", 1);
        deprecate(format_args!("{label} of type {} is deprecated", declared.declared))?;
    }
    Ok(zero)
}
