//! The elementary functions, and their constants.

use std::f64::consts;

use sengi_core::error::argument_error;
use sengi_core::{Throws, builtin, constants};

constants! {
    const M_E: f64 = consts::E;
    const M_LOG2E: f64 = consts::LOG2_E;
    const M_LOG10E: f64 = consts::LOG10_E;
    const M_LN2: f64 = consts::LN_2;
    const M_LN10: f64 = consts::LN_10;
    const M_PI: f64 = consts::PI;
    const M_PI_2: f64 = consts::FRAC_PI_2;
    const M_PI_4: f64 = consts::FRAC_PI_4;
    const M_1_PI: f64 = consts::FRAC_1_PI;
    const M_2_PI: f64 = consts::FRAC_2_PI;
    const M_SQRTPI: f64 = 1.772453850905516;
    const M_2_SQRTPI: f64 = consts::FRAC_2_SQRT_PI;
    const M_LNPI: f64 = 1.1447298858494002;
    const M_EULER: f64 = consts::EULER_GAMMA;
    const M_SQRT2: f64 = consts::SQRT_2;
    const M_SQRT1_2: f64 = consts::FRAC_1_SQRT_2;
    const M_SQRT3: f64 = 1.7320508075688772;
    const INF: f64 = f64::INFINITY;
    const NAN: f64 = f64::NAN;
}

macro_rules! functions {
    ($($name:ident($($parameter:ident),*) -> $result:ty = $body:expr;)*) => {$(
        #[builtin(pure)]
        fn $name($($parameter: f64),*) -> $result {
            $body
        }
    )*};
}

#[builtin(pure, intrinsic = Sqrt)]
fn sqrt(num: f64) -> f64 {
    num.sqrt()
}

functions! {
    pi() -> f64 = M_PI;
    sin(num) -> f64 = num.sin();
    cos(num) -> f64 = num.cos();
    tan(num) -> f64 = num.tan();
    asin(num) -> f64 = num.asin();
    acos(num) -> f64 = num.acos();
    atan(num) -> f64 = num.atan();
    atan2(y, x) -> f64 = y.atan2(x);
    sinh(num) -> f64 = num.sinh();
    cosh(num) -> f64 = num.cosh();
    tanh(num) -> f64 = num.tanh();

    asinh(num) -> f64 = inverse_sinh(num.abs()).copysign(num);
    acosh(num) -> f64 = inverse_cosh(num);
    atanh(num) -> f64 = inverse_tanh(num.abs()).copysign(num);
    exp(num) -> f64 = num.exp();
    expm1(num) -> f64 = num.exp_m1();
    log10(num) -> f64 = num.log10();
    log1p(num) -> f64 = num.ln_1p();
    hypot(x, y) -> f64 = x.hypot(y);
    deg2rad(num) -> f64 = num / 180.0 * M_PI;
    rad2deg(num) -> f64 = num / M_PI * 180.0;
    fmod(num1, num2) -> f64 = num1 % num2;
    fdiv(num1, num2) -> f64 = num1 / num2;
    fpow(num, exponent) -> f64 = num.powf(exponent);
    is_nan(num) -> bool = num.is_nan();
    is_finite(num) -> bool = num.is_finite();
    is_infinite(num) -> bool = num.is_infinite();
}

// The standard library has one formula for each inverse. PHP has C's results, which take one for each range.

/// Past this, one is nothing beside a square.
const LARGE: f64 = (1 << 28) as f64;

fn inverse_sinh(x: f64) -> f64 {
    match x {
        ..=2.0 => (x + x * x / (1.0 + (1.0 + x * x).sqrt())).ln_1p(),
        2.0..=LARGE => (2.0 * x + 1.0 / (x + (x * x + 1.0).sqrt())).ln(),
        _ => x.ln() + M_LN2,
    }
}

fn inverse_cosh(x: f64) -> f64 {
    let excess = x - 1.0;
    match x {
        LARGE.. => x.ln() + M_LN2,
        1.0..=2.0 => (excess + (2.0 * excess + excess * excess).sqrt()).ln_1p(),
        2.0.. => (2.0 * x - 1.0 / (x + (x * x - 1.0).sqrt())).ln(),
        _ => NAN,
    }
}

fn inverse_tanh(x: f64) -> f64 {
    0.5 * if x < 0.5 { 2.0 * x + 2.0 * x * x / (1.0 - x) } else { 2.0 * x / (1.0 - x) }.ln_1p()
}

#[builtin]
fn log(num: f64, #[default(M_E)] base: f64) -> Throws<f64> {
    Ok(match base {
        M_E => num.ln(),
        2.0 => num.log2(),
        10.0 => num.log10(),
        1.0 => NAN,
        ..=0.0 => return Err(argument_error(2, "must be greater than 0")),
        _ => num.ln() / base.ln(),
    })
}
