//! The class `GMP`, and the ways into and out of it.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, Sign};
use sengi_core::abi::operator::BinaryOp;
use sengi_core::error::{argument_error, throw_new};
use sengi_core::{Array, Class, IntOrString, Native, Number, Object, Tag, Throws, Value, builtin, prelude};

use crate::{argument, operators, text};

prelude!("gmp.php");

/// Shared with the calls that use it, so that an argument needs no copy.
#[derive(Default)]
pub struct Integer(pub RefCell<Rc<IBig>>);

pub fn state(object: &Object) -> &Integer {
    object.native_or(Integer::default)
}

impl Integer {
    pub fn get(&self) -> Rc<IBig> {
        self.0.borrow().clone()
    }
}

pub fn wrap(number: impl Into<IBig>) -> Object {
    let object = Class::builtin("GMP").instantiate_builtin();
    object.native_or(|| Integer(Rc::new(number.into()).into()));
    object
}

/// The low 63 bits with the sign.
fn to_int(number: &IBig) -> i64 {
    i64::try_from(number).unwrap_or_else(|_| {
        let (sign, words) = number.as_sign_words();
        let low = words[0] as i64;
        if sign == Sign::Negative { !(low.wrapping_sub(1) & i64::MAX) } else { low & i64::MAX }
    })
}

/// Cuts off the bits that a float has no room for.
fn to_float(number: &IBig) -> f64 {
    let magnitude = number.unsigned_abs();
    let excess = magnitude.bit_len().saturating_sub(f64::MANTISSA_DIGITS as usize);
    IBig::from_parts(number.sign(), magnitude >> excess << excess).to_f64().value()
}

impl Native for Integer {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        Some(Box::new(Integer(self.get().into())))
    }

    fn debug_properties(&self, object: &Object) -> Throws<Option<Array>> {
        let mut properties = object.mangled_properties();
        properties.insert("num", self.get().to_string());
        Ok(Some(properties))
    }

    fn compare_values(&self, left: &Value, right: &Value) -> Throws<Option<Ordering>> {
        operators::compare(left, right)
    }

    fn operate(&self, op: BinaryOp, left: &Value, right: &Value) -> Throws<Option<Value>> {
        Ok(operators::apply(op, left, right)?.map(|result| wrap(result).into()))
    }

    fn complement(&self) -> Option<Value> {
        Some(wrap(!&*self.get()).into())
    }

    fn to_number(&self, wanted: Option<Tag>) -> Throws<Option<Number>> {
        let number = self.get();
        Ok(Some(match (wanted, i64::try_from(&*number)) {
            (Some(Tag::Float), _) | (None, Err(_)) => Number::Float(to_float(&number)),
            _ => Number::Int(to_int(&number)),
        }))
    }

    fn is_truthy(&self) -> bool {
        !self.get().is_zero()
    }
}

fn read(num: IntOrString, base: i64) -> Throws<IBig> {
    if base != 0 && !(2..=text::LARGEST_BASE).contains(&base) {
        return Err(argument_error(2, "must be 0 or between 2 and 62"));
    }
    match num {
        IntOrString::Int(int) => Ok(int.into()),
        IntOrString::String(digits) => {
            text::parse(digits, base as u8).ok_or_else(|| argument_error(1, "is not an integer string"))
        }
    }
}

#[builtin(returns = "GMP")]
fn gmp_init(num: IntOrString, #[default(0)] base: i64) -> Throws<Object> {
    read(num, base).map(wrap)
}

#[builtin]
fn gmp_intval(#[shown("GMP|string|int")] num: &Value) -> Throws<i64> {
    Ok(to_int(&*argument(num, 1)?))
}

#[builtin]
fn gmp_strval(#[shown("GMP|string|int")] num: &Value, #[default(10)] base: i64) -> Throws<String> {
    let number = argument(num, 1)?;
    match base {
        2..=text::LARGEST_BASE => Ok(text::format(&number, base as u8)),
        -36..=-2 => Ok(text::format(&number, -base as u8).to_ascii_uppercase()),
        _ => Err(argument_error(2, "must be between 2 and 62, or -2 and -36")),
    }
}

#[builtin(name = "GMP::__construct", returns = "")]
fn construct(this: &Object, #[default(0)] num: IntOrString, #[default(0)] base: i64) -> Throws<()> {
    state(this).0.replace(read(num, base)?.into());
    Ok(())
}

#[builtin(name = "GMP::__toString", hidden)]
fn to_string(this: &Object) -> String {
    state(this).get().to_string()
}

#[builtin(name = "GMP::__serialize")]
fn serialize(this: &Object) -> Array {
    let (mut data, properties) = (Array::list([text::format(&state(this).get(), 16)]), this.dynamic_properties());
    if !properties.is_empty() {
        data.push(properties);
    }
    data
}

#[builtin(name = "GMP::__unserialize")]
fn unserialize(this: &Object, data: &Array) -> Throws<()> {
    let properties = data.get(1).unwrap_or_else(|| Array::new().into());
    for name in properties.as_array().into_iter().flat_map(Array::keys) {
        this.permit_dynamic_property(&name.to_str())?;
    }
    restore(this, &data.get(0).unwrap_or_default(), 16, &properties)
}

#[builtin(name = "GMP::__restore", hidden, private)]
fn restore(this: &Object, digits: &Value, base: i64, properties: &Value) -> Throws<()> {
    let number = digits.as_str().and_then(|digits| text::parse(digits, base as u8));
    state(this).0.replace(number.ok_or_else(|| throw_new("Exception", "Could not unserialize number"))?.into());
    let properties = properties.as_array().ok_or_else(|| throw_new("Exception", "Could not unserialize properties"))?;
    for (name, value) in properties.stored_iter() {
        this.insert_dynamic_property(&name.to_str(), value);
    }
    Ok(())
}
