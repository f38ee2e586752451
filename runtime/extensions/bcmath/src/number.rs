//! `BcMath\Number`, which is immutable, works with operators, and chooses a scale where none is given.

use std::borrow::Cow;
use std::cmp::Ordering;

use dashu_int::IBig;
use sengi_core::abi::operator::BinaryOp;
use sengi_core::error::{argument_error, argument_mismatch, deprecated, error, throw_new, value_error};
use sengi_core::value::convert::float_to_int_implicitly;
use sengi_core::value::numeric::fits_int;
use sengi_core::{Array, Class, IntOrString, Native, Object, Thrown, Throws, Value, View, builtin, prelude, stack};

use crate::decimal::{Decimal, modular_power};
use crate::functions::{natural, whole};
use crate::rounding::{self, Mode, checked_precision};
use crate::{LARGEST_SCALE, checked_scale, division_by_zero, modulo_by_zero, negative_power_of_zero, parsed};

prelude!("number.php");

const CLASS: &str = "BcMath\\Number";
/// How many more digits than the left operand a result may have where the exact one could be endless.
const EXTRA_DIGITS: usize = 10;

/// What a value is as an operand.
enum Operand<'a> {
    Number(Cow<'a, Decimal>),
    Malformed,
    Unsupported,
}

fn operand(value: &Value) -> Throws<Operand<'_>> {
    let integer = |int: i64| Operand::Number(Cow::Owned(IBig::from(int).into()));
    Ok(match value.view() {
        View::Object(object) => {
            object.native().map_or(Operand::Unsupported, |number| Operand::Number(Cow::Borrowed(number)))
        }
        View::String(text) => {
            Decimal::parse(text).map_or(Operand::Malformed, |number| Operand::Number(Cow::Owned(number)))
        }
        View::Int(int) => integer(int),
        View::Bool(bool) => integer(bool.into()),
        View::Float(float) if fits_int(float) => integer(float_to_int_implicitly(float)?),
        _ => Operand::Unsupported,
    })
}

impl Native for Decimal {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        Some(Box::new(self.clone()))
    }

    fn compare_values(&self, left: &Value, right: &Value) -> Throws<Option<Ordering>> {
        if [left, right].iter().any(|side| side.is_null() || side.as_bool().is_some()) {
            return Ok(None);
        }
        Ok(Some(match (operand(left)?, operand(right)?) {
            (Operand::Number(left), Operand::Number(right)) => left.compare(&right, usize::MAX),
            // What cannot be compared is neither equal nor less, from either side.
            _ => Ordering::Greater,
        }))
    }

    fn operate(&self, op: BinaryOp, left: &Value, right: &Value) -> Throws<Option<Value>> {
        use BinaryOp::*;
        if !matches!(op, Add | Sub | Mul | Div | Mod | Pow) {
            return Ok(None);
        }
        let malformed = |side: &str| value_error(format_args!("{side} string operand cannot be converted to {CLASS}"));
        match (operand(left)?, operand(right)?) {
            (Operand::Unsupported, _) | (_, Operand::Unsupported) => Ok(None),
            (Operand::Malformed, _) => Err(malformed("Left")),
            (_, Operand::Malformed) => Err(malformed("Right")),
            (Operand::Number(left), Operand::Number(right)) => {
                Ok(Some(wrap(calculate(op, &left, &right, None, |problem| value_error(problem))?).into()))
            }
        }
    }

    fn is_truthy(&self) -> bool {
        !self.is_zero()
    }
}

/// Works out a result that may be endless, to `scale` or else to some more digits than `left` has.
fn approximate(left: &Decimal, scale: Option<usize>, work: impl FnOnce(usize) -> Option<Decimal>) -> Option<Decimal> {
    work(scale.unwrap_or(left.scale + EXTRA_DIGITS)).map(|result| result.trimmed(scale.unwrap_or(left.scale)))
}

fn power(base: &Decimal, exponent: &Decimal, scale: Option<usize>, reject: fn(&str) -> Thrown) -> Throws<Decimal> {
    let exponent = exponent.to_integer().ok_or_else(|| reject("exponent cannot have a fractional part"))?;
    let exponent = i64::try_from(exponent).map_err(|_| reject("exponent is too large"))?;
    let Ok(count) = usize::try_from(exponent) else {
        return approximate(base, scale, |scale| base.power(exponent, scale)).ok_or_else(negative_power_of_zero);
    };
    let scale = scale.unwrap_or(base.scale.saturating_mul(count));
    if scale > LARGEST_SCALE as usize {
        return Err(value_error("scale of the result is too large"));
    }
    Ok(base.power(exponent, scale).ok_or_else(negative_power_of_zero)?.at_scale(scale))
}

/// `reject` throws for a right operand that is no fit exponent.
fn calculate(
    op: BinaryOp,
    left: &Decimal,
    right: &Decimal,
    scale: Option<usize>,
    reject: fn(&str) -> Thrown,
) -> Throws<Decimal> {
    let result = match op {
        BinaryOp::Add => left.plus(right),
        BinaryOp::Sub => left.minus(right),
        BinaryOp::Mul => left.times(right),
        BinaryOp::Div => approximate(left, scale, |scale| left.quotient(right, scale)).ok_or_else(division_by_zero)?,
        BinaryOp::Mod => left.remainder(right).ok_or_else(modulo_by_zero)?,
        _ => power(left, right, scale, reject)?,
    };
    let scale = scale.unwrap_or(result.scale);
    Ok(result.at_scale(scale))
}

fn initialize(object: &Object, number: Decimal) {
    object.set_field("value", number.to_str(number.scale));
    object.set_field("scale", number.scale);
    object.native_or(|| number);
}

fn wrap(number: Decimal) -> Object {
    let object = Class::builtin(CLASS).instantiate_builtin();
    initialize(&object, number);
    object
}

fn own(this: &Object) -> Throws<&Decimal> {
    this.native().ok_or_else(|| error(format_args!("The {CLASS} object has not been initialized")))
}

fn argument<'a>(value: &'a Value, number: usize, name: &str) -> Throws<Cow<'a, Decimal>> {
    let is_exact = matches!(value.view(), View::Object(_) | View::String(_) | View::Int(_));
    let may_coerce = || !stack::is_caller_strict();
    if value.is_null() && may_coerce() {
        deprecated(format_args!(
            "Passing null to parameter #{number} (${name}) of type {CLASS}|string|int is deprecated"
        ))?;
        return Ok(Cow::Owned(IBig::ZERO.into()));
    }
    match if is_exact || may_coerce() { operand(value)? } else { Operand::Unsupported } {
        Operand::Number(number) => Ok(number),
        Operand::Malformed => Err(argument_error(number, "is not well-formed")),
        Operand::Unsupported => Err(argument_mismatch(number, "int, string, or BcMath\\Number", value)),
    }
}

fn optional_scale(scale: Option<i64>, argument: usize) -> Throws<Option<usize>> {
    scale.map(|scale| checked_scale(scale, argument)).transpose()
}

fn apply(this: &Object, op: BinaryOp, other: &Value, scale: Option<i64>) -> Throws<Object> {
    let other = argument(other, 1, if op == BinaryOp::Pow { "exponent" } else { "num" })?;
    calculate(op, own(this)?, &other, optional_scale(scale, 2)?, |problem| argument_error(1, problem)).map(wrap)
}

fn check_fresh(this: &Object) -> Throws<()> {
    match this.native::<Decimal>() {
        Some(_) => Err(error(format_args!("Cannot modify readonly property {CLASS}::$value"))),
        None => Ok(()),
    }
}

#[builtin(name = "BcMath\\Number::__construct", returns = "")]
fn construct(this: &Object, num: IntOrString) -> Throws<()> {
    check_fresh(this)?;
    let number = match num {
        IntOrString::Int(int) => IBig::from(int).into(),
        IntOrString::String(text) => parsed(text, 1)?,
    };
    initialize(this, number);
    Ok(())
}

#[builtin(name = "BcMath\\Number::add", returns = "BcMath\\Number")]
fn add(
    this: &Object,
    #[shown("BcMath\\Number|string|int")] num: &Value,
    #[default(null)] scale: Option<i64>,
) -> Throws<Object> {
    apply(this, BinaryOp::Add, num, scale)
}

#[builtin(name = "BcMath\\Number::sub", returns = "BcMath\\Number")]
fn subtract(
    this: &Object,
    #[shown("BcMath\\Number|string|int")] num: &Value,
    #[default(null)] scale: Option<i64>,
) -> Throws<Object> {
    apply(this, BinaryOp::Sub, num, scale)
}

#[builtin(name = "BcMath\\Number::mul", returns = "BcMath\\Number")]
fn multiply(
    this: &Object,
    #[shown("BcMath\\Number|string|int")] num: &Value,
    #[default(null)] scale: Option<i64>,
) -> Throws<Object> {
    apply(this, BinaryOp::Mul, num, scale)
}

#[builtin(name = "BcMath\\Number::div", returns = "BcMath\\Number")]
fn divide(
    this: &Object,
    #[shown("BcMath\\Number|string|int")] num: &Value,
    #[default(null)] scale: Option<i64>,
) -> Throws<Object> {
    apply(this, BinaryOp::Div, num, scale)
}

#[builtin(name = "BcMath\\Number::mod", returns = "BcMath\\Number")]
fn modulo(
    this: &Object,
    #[shown("BcMath\\Number|string|int")] num: &Value,
    #[default(null)] scale: Option<i64>,
) -> Throws<Object> {
    apply(this, BinaryOp::Mod, num, scale)
}

#[builtin(name = "BcMath\\Number::pow", returns = "BcMath\\Number")]
fn raise(
    this: &Object,
    #[shown("BcMath\\Number|string|int")] exponent: &Value,
    #[default(null)] scale: Option<i64>,
) -> Throws<Object> {
    apply(this, BinaryOp::Pow, exponent, scale)
}

#[builtin(name = "BcMath\\Number::divmod")]
fn divide_with_remainder(
    this: &Object,
    #[shown("BcMath\\Number|string|int")] num: &Value,
    #[default(null)] scale: Option<i64>,
) -> Throws<Array> {
    let (left, right, scale) = (own(this)?, argument(num, 1, "num")?, optional_scale(scale, 2)?);
    let quotient = left.quotient(&right, 0).ok_or_else(division_by_zero)?;
    let remainder = left.minus(&quotient.times(&right)).at_scale(scale.unwrap_or(left.scale.max(right.scale)));
    Ok(Array::list([quotient, remainder].map(wrap)))
}

#[builtin(name = "BcMath\\Number::powmod", returns = "BcMath\\Number")]
fn raise_modulo(
    this: &Object,
    #[shown("BcMath\\Number|string|int")] exponent: &Value,
    #[shown("BcMath\\Number|string|int")] modulus: &Value,
    #[default(null)] scale: Option<i64>,
) -> Throws<Object> {
    let (exponent, modulus) = (argument(exponent, 1, "exponent")?, argument(modulus, 2, "modulus")?);
    let scale = optional_scale(scale, 3)?.unwrap_or(0);
    let base = own(this)?.to_integer().ok_or_else(|| value_error("Base number cannot have a fractional part"))?;
    let power = modular_power(base, natural(&exponent, 1)?, whole(&modulus, 2)?);
    Ok(wrap(power.ok_or_else(modulo_by_zero)?.at_scale(scale)))
}

#[builtin(name = "BcMath\\Number::sqrt", returns = "BcMath\\Number")]
fn square_root(this: &Object, #[default(null)] scale: Option<i64>) -> Throws<Object> {
    let number = own(this)?;
    let root = approximate(number, optional_scale(scale, 1)?, |scale| number.square_root(scale));
    root.map(wrap).ok_or_else(|| value_error("Base number must be greater than or equal to 0"))
}

#[builtin(name = "BcMath\\Number::floor", returns = "BcMath\\Number")]
fn floor(this: &Object) -> Throws<Object> {
    Ok(wrap(rounding::round(own(this)?, 0, Mode::NegativeInfinity)))
}

#[builtin(name = "BcMath\\Number::ceil", returns = "BcMath\\Number")]
fn ceil(this: &Object) -> Throws<Object> {
    Ok(wrap(rounding::round(own(this)?, 0, Mode::PositiveInfinity)))
}

#[builtin(name = "BcMath\\Number::round", returns = "BcMath\\Number")]
fn round(
    this: &Object,
    #[default(0)] precision: i64,
    #[php("RoundingMode")]
    #[default(0, "RoundingMode::HalfAwayFromZero")]
    mode: &Value,
) -> Throws<Object> {
    Ok(wrap(rounding::round(own(this)?, checked_precision(precision, 1)?, Mode::of(mode))))
}

#[builtin(name = "BcMath\\Number::compare")]
fn compare(
    this: &Object,
    #[shown("BcMath\\Number|string|int")] num: &Value,
    #[default(null)] scale: Option<i64>,
) -> Throws<i64> {
    let other = argument(num, 1, "num")?;
    Ok(own(this)?.compare(&other, optional_scale(scale, 2)?.unwrap_or(usize::MAX)) as i64)
}

#[builtin(name = "BcMath\\Number::__unserialize")]
fn unserialize(this: &Object, data: &Array) -> Throws<()> {
    let invalid = || throw_new("Exception", format_args!("Invalid serialization data for {CLASS} object"));
    let text = data.get("value").and_then(Value::into_str).filter(|text| !text.is_empty()).ok_or_else(invalid)?;
    check_fresh(this)?;
    initialize(this, Decimal::parse(&text).ok_or_else(invalid)?);
    Ok(())
}
