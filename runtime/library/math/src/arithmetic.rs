//! Arithmetic that tells ints from floats.

use sengi_core::abi::operator::BinaryOp;
use sengi_core::error::throw_new;
use sengi_core::value::operator;
use sengi_core::{Number, Throws, Value, builtin};

#[builtin(pure, intrinsic = Abs, predicts = LikeNumber)]
fn abs(num: Number) -> Number {
    match num {
        Number::Int(int) if let Some(size) = int.checked_abs() => Number::Int(size),
        _ => Number::Float(num.to_float().abs()),
    }
}

#[builtin(pure)]
fn ceil(num: Number) -> f64 {
    num.to_float().ceil()
}

#[builtin(pure)]
fn floor(num: Number) -> f64 {
    num.to_float().floor()
}

#[builtin(intrinsic = IntDiv)]
fn intdiv(num1: i64, num2: i64) -> Throws<i64> {
    num1.checked_div(num2).ok_or_else(|| match num2 {
        0 => throw_new("DivisionByZeroError", "Division by zero"),
        _ => throw_new("ArithmeticError", "Division of PHP_INT_MIN by -1 is not an integer"),
    })
}

/// PHP also declares `object`, which only its GMP and BCMath numbers give.
#[builtin(returns = "int|float")]
fn pow(num: &Value, exponent: &Value) -> Throws<Value> {
    operator::binary(BinaryOp::Pow, num, exponent)
}
