//! Rounds numbers to decimal places, and writes them for people.

use sengi_core::error::argument_error;
use sengi_core::{Number, Str, StrBuilder, Throws, Value, builtin, constants, prelude};
use sengi_strings::printf::fixed_point;

use crate::rounding::{self, Mode};

prelude!("rounding_mode.php");

constants! {
    const PHP_ROUND_HALF_UP: i64 = Mode::HalfAwayFromZero as i64;
    const PHP_ROUND_HALF_DOWN: i64 = Mode::HalfTowardsZero as i64;
    const PHP_ROUND_HALF_EVEN: i64 = Mode::HalfEven as i64;
    const PHP_ROUND_HALF_ODD: i64 = Mode::HalfOdd as i64;
}

fn clamped(places: i64) -> i32 {
    places.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

#[builtin]
fn round(
    num: Number,
    #[default(0)] precision: i64,
    #[php("RoundingMode|int")]
    #[default(PHP_ROUND_HALF_UP, "RoundingMode::HalfAwayFromZero")]
    mode: &Value,
) -> Throws<f64> {
    let mode = match mode.as_object() {
        Some(case) => case.case_name().and_then(|name| str::from_utf8(&name).ok()?.parse().ok()),
        None => mode.as_int().and_then(|number| Mode::from_repr(number as usize)),
    };
    let mode = mode.ok_or_else(|| argument_error(3, "must be a valid rounding mode (RoundingMode::*)"))?;
    Ok(match num {
        Number::Int(int) if precision >= 0 => int as f64,
        _ => rounding::round(num.to_float(), clamped(precision), mode),
    })
}

#[builtin(pure)]
fn number_format(
    #[shown("float")] num: Number,
    #[default(0)] decimals: i64,
    #[default(".")] decimal_separator: Option<&[u8]>,
    #[default(",")] thousands_separator: Option<&[u8]>,
) -> Str {
    /// PHP works out no more decimals than this, and fills up with zeros.
    const MOST_DECIMALS: usize = 318;
    let shown = clamped(decimals).max(0) as usize;
    let (is_negative, digits) = match num {
        Number::Float(float) if float.is_nan() => return Str::new(b"nan"),
        Number::Float(float) if float.is_infinite() => return Str::new(b"inf"),
        Number::Float(float) if !is_large_int(float) => {
            let rounded = rounding::round(float, clamped(decimals), Mode::HalfAwayFromZero);
            (rounded < 0.0, fixed_point(rounded.abs(), shown.min(MOST_DECIMALS)))
        }
        Number::Float(float) => round_int(float as i64, decimals),
        Number::Int(int) => round_int(int, decimals),
    };
    let mut parts = digits.split(|&byte| byte == b'.');
    let (whole, fraction) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let mut out = StrBuilder::with_capacity(2 * digits.len());
    out.append(if is_negative { "-" } else { "" });
    for (index, group) in whole.rchunks(3).rev().enumerate() {
        out.append(if index == 0 { b"" } else { thousands_separator.unwrap_or(b",") });
        out.append(group);
    }
    if shown > 0 {
        out.append(decimal_separator.unwrap_or(b"."));
        out.append(fraction);
        out.push_repeated(b'0', shown - fraction.len());
    }
    out.finish()
}

/// Whether a float is too large to have a fraction, and is rounded more exactly as an int.
fn is_large_int(float: f64) -> bool {
    float.abs() >= (1_u64 << 52) as f64 && sengi_core::value::numeric::fits_int(float)
}

/// The sign and the digits.
fn round_int(int: i64, decimals: i64) -> (bool, Vec<u8>) {
    let unit = 10_u128.pow(decimals.clamp(-30, 0).unsigned_abs() as u32);
    let size = (u128::from(int.unsigned_abs()) + unit / 2) / unit * unit;
    (int < 0 && size > 0, size.to_string().into_bytes())
}
