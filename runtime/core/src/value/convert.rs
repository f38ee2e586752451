//! Casts, array keys, and the names of types.

use super::{float, numeric};
use crate::array::{AsKey, KeyRef};
use crate::error::{deprecate, type_error, warn};
use crate::{Array, Class, Key, Native, Number, Object, Str, Tag, Throws, Value, View};

impl Value {
    /// The value as a condition, without the warning for `NAN`.
    #[inline]
    pub fn is_truthy(&self) -> bool {
        match self.view() {
            View::Null => false,
            View::Bool(value) => value,
            View::Int(int) => int != 0,
            View::Float(float) => float != 0.0,
            View::String(text) => !matches!(**text, [] | [b'0']),
            View::Array(array) => !array.is_empty(),
            View::Object(object) => object.native_state().is_none_or(Native::is_truthy),
            View::Resource(_) => true,
            View::Reference(reference) => reference.get().is_truthy(),
        }
    }

    /// `(bool)`.
    #[inline]
    pub fn to_bool(&self) -> Throws<bool> {
        self.warn_of_nan("bool")?;
        Ok(self.is_truthy())
    }

    #[inline]
    fn warn_of_nan(&self, target: &str) -> Throws<()> {
        match self.as_float() {
            Some(float) if float.is_nan() => warn(format_args!("unexpected NAN value was coerced to {target}")),
            _ => Ok(()),
        }
    }

    /// `(int)`.
    pub fn to_int(&self) -> Throws<i64> {
        Ok(match self.view() {
            View::Int(int) => int,
            View::Float(float) => float_to_int(float)?,
            View::String(text) => numeric::leading_int(text),
            View::Resource(resource) => resource.id(),
            View::Object(object) => Value::from(object_as_number(object, Some(Tag::Int))?).to_int()?,
            View::Reference(reference) => reference.get().to_int()?,
            _ => self.is_truthy().into(),
        })
    }

    /// `(float)`.
    pub fn to_float(&self) -> Throws<f64> {
        Ok(match self.view() {
            View::Float(float) => float,
            View::String(text) => numeric::leading_float(text),
            View::Object(object) => object_as_number(object, Some(Tag::Float))?.to_float(),
            View::Reference(reference) => reference.get().to_float()?,
            _ => self.to_int()? as f64,
        })
    }

    /// An int or a float, whichever a string spells, without the checks of arithmetic.
    pub fn to_number(&self) -> Throws<Number> {
        Ok(match self.view() {
            View::Float(float) => Number::Float(float),
            View::String(text) => numeric::prefix(text).map_or(Number::Int(0), |prefix| prefix.number),
            View::Object(object) => object_as_number(object, None)?,
            View::Reference(reference) => reference.get().to_number()?,
            _ => Number::Int(self.to_int()?),
        })
    }

    /// `(string)`.
    #[inline]
    pub fn to_str(&self) -> Throws<Str> {
        self.as_str().map_or_else(|| self.convert_to_str(), |text| Ok(text.clone()))
    }

    fn convert_to_str(&self) -> Throws<Str> {
        Ok(match self.view() {
            View::Null | View::Bool(false) => Str::default(),
            View::Bool(true) => Str::from_byte(b'1'),
            View::Int(int) => Str::from_int(int),
            View::Float(number) => self.warn_of_nan("string").map(|()| float::to_str(number))?,
            View::String(text) => text.clone(),
            View::Array(_) => warn("Array to string conversion").map(|()| "Array".into())?,
            View::Object(object) => object.to_str()?,
            View::Resource(resource) => format!("Resource id #{}", resource.id()).into(),
            View::Reference(reference) => reference.get().to_str()?,
        })
    }

    /// `(array)`.
    pub fn to_array(&self) -> Throws<Array> {
        Ok(match self.view() {
            View::Null => Array::new(),
            View::Array(array) => array.clone(),
            View::Object(object) if !object.is_closure() => object.to_array()?,
            View::Reference(reference) => reference.get().to_array()?,
            _ => self.warn_of_nan("array").map(|()| Array::list([self]))?,
        })
    }

    /// `(object)`.
    pub fn to_object(&self) -> Throws<Object> {
        let properties = match self.view() {
            View::Object(object) => return Ok(object.clone()),
            View::Reference(reference) => return reference.get().to_object(),
            View::Null => Array::new(),
            View::Array(array) => array.clone(),
            _ => self.warn_of_nan("object").map(|()| Array::from_iter([("scalar", self)]))?,
        };
        let object = Class::standard().instantiate_builtin();
        object.set_dynamic_properties(properties);
        Ok(object)
    }

    /// The key that the value stands for in `$array[$value]`.
    #[inline]
    pub fn to_key(&self) -> Throws<Key> {
        match self.plain_key() {
            Some(key) => Ok(key.into()),
            None => self.converted_key()?.ok_or_else(|| illegal_offset(self, "array")),
        }
    }

    /// The key, if the value is an int or a string.
    #[inline(always)]
    pub fn plain_key(&self) -> Option<KeyRef<'_>> {
        match self.view() {
            View::Int(int) => Some(KeyRef::Int(int)),
            View::String(text) => Some(text.as_key()),
            _ => None,
        }
    }

    /// The key, or `None` for an array or an object.
    pub fn converted_key(&self) -> Throws<Option<Key>> {
        Ok(Some(match self.view() {
            View::Null => {
                deprecate("Using null as an array offset is deprecated, use an empty string instead")?;
                Key::String(Str::default())
            }
            View::Bool(value) => Key::Int(value.into()),
            View::Int(int) => Key::Int(int),
            View::Float(float) => Key::Int(float_to_int_implicitly(float)?),
            View::String(text) => text.clone().into(),
            View::Resource(resource) => {
                warn(format_args!("Resource ID#{0} used as offset, casting to integer ({0})", resource.id()))?;
                Key::Int(resource.id())
            }
            View::Reference(reference) => return reference.get().converted_key(),
            View::Array(_) | View::Object(_) => return Ok(None),
        }))
    }

    /// `int`, `bool`, `null` and so on, or an object's class.
    pub fn type_name(&self) -> Str {
        match self.view() {
            View::Object(object) => object.class().name().up_to_nul(),
            View::Reference(reference) => reference.get().type_name(),
            View::Null => Tag::Null.to_string().into(),
            _ => self.tag().to_string().into(),
        }
    }

    /// The same, but `true` or `false` for a bool, as in "… given".
    pub fn value_name(&self) -> Str {
        self.dereferenced().as_bool().map_or_else(|| self.type_name(), |value| value.to_string().into())
    }
}

/// "Cannot access offset of type array on `container`".
#[cold]
pub fn illegal_offset(offset: &Value, container: impl std::fmt::Display) -> crate::Thrown {
    type_error(format_args!("Cannot access offset of type {} on {container}", offset.type_name()))
}

/// The number that a built-in class makes of its object.
pub fn native_number(object: &Object, wanted: Option<Tag>) -> Throws<Option<Number>> {
    object.native_state().map_or(Ok(None), |state| state.to_number(wanted))
}

fn object_as_number(object: &Object, wanted: Option<Tag>) -> Throws<Number> {
    if let Some(number) = native_number(object, wanted)? {
        return Ok(number);
    }
    let target = wanted.map_or("number".to_owned(), |tag| tag.to_string());
    warn(format_args!("Object of class {} could not be converted to {target}", object.class()))?;
    Ok(Number::Int(1))
}

/// `(int)` of a float.
#[inline]
pub fn float_to_int(float: f64) -> Throws<i64> {
    if !numeric::fits_int(float) {
        warn(format_args!("The float {} is not representable as an int, cast occurred", float::shortest(float)))?;
    }
    Ok(numeric::wrapped_int(float))
}

/// A float where an int is needed, which is deprecated if it has a fraction.
#[inline]
pub fn float_to_int_implicitly(float: f64) -> Throws<i64> {
    let int = float_to_int(float)?;
    if float.is_nan() || (numeric::fits_int(float) && int as f64 != float) {
        report_lost_precision(float)?;
    }
    Ok(int)
}

/// The same for the float that a string spells.
pub(crate) fn float_string_to_int(float: f64, text: &Str) -> Throws<i64> {
    let int = if float.is_finite() { float as i64 } else { 0 };
    if int as f64 != float {
        deprecate(format_args!("Implicit conversion from float-string \"{text}\" to int loses precision"))?;
    }
    Ok(int)
}

#[cold]
pub(crate) fn report_lost_precision(float: f64) -> Throws<()> {
    deprecate(format_args!("Implicit conversion from float {} to int loses precision", float::shortest(float)))
}
