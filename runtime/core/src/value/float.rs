//! Floats as text.

use std::io::Write;

use crate::Str;
use crate::setting::Setting;

crate::settings! {
    pub PRECISION = Setting::new("precision", "14").validated(is_precision);
    pub SERIALIZE_PRECISION = Setting::new("serialize_precision", "-1").validated(is_precision);
}

fn is_precision(text: &[u8]) -> crate::Throws<bool> {
    Ok(super::numeric::leading_int(text) >= -1)
}

/// As `echo` prints it.
pub fn to_str(float: f64) -> Str {
    if float.fract() == 0.0 && (1.0..1e14).contains(&float.abs()) && PRECISION.int() >= 14 {
        return Str::from_int(float as i64);
    }
    format(float, PRECISION.int()).into()
}

/// As `var_dump` and `serialize` print it.
pub fn to_serialized(float: f64) -> Str {
    format(float, SERIALIZE_PRECISION.int()).into()
}

/// The shortest text that reads back as the same float, as messages print it.
pub fn shortest(float: f64) -> Str {
    format(float, -1).into()
}

/// With that many significant digits at most, or as many as it takes for -1. Large and small ones read `1.0E+25`.
pub fn format(float: f64, precision: i64) -> Vec<u8> {
    let mut text = Vec::with_capacity(24);
    if float.is_sign_negative() && !float.is_nan() {
        text.push(b'-');
    }
    if !float.is_finite() {
        text.extend(if float.is_nan() { b"NAN" } else { b"INF" });
        return text;
    }
    let count = usize::try_from(precision).ok().map(|count| count.clamp(1, 500));
    let (digits, exponent) = digits(float.abs(), count);
    let point = exponent + 1;
    if exponent < -4 || point > count.unwrap_or(17) as i32 {
        text.extend([digits[0], b'.']);
        text.extend(if digits.len() > 1 { &digits[1..] } else { b"0" });
        // Writing to memory cannot fail.
        let _ = write!(text, "E{exponent:+}");
    } else if point <= 0 {
        text.extend(b"0.");
        text.resize(text.len() + point.unsigned_abs() as usize, b'0');
        text.extend(digits);
    } else if let Some((whole, fraction @ [_, ..])) = digits.split_at_checked(point as usize) {
        for part in [whole, b".", fraction] {
            text.extend_from_slice(part);
        }
    } else {
        text.extend(&digits);
        text.resize(text.len() + point as usize - digits.len(), b'0');
    }
    text
}

/// The significant digits of a finite, positive float, without trailing zeros, and the power of ten of the first.
pub fn digits(float: f64, count: Option<usize>) -> (Vec<u8>, i32) {
    let shortest = significant(zmij::Buffer::new().format_finite(float));
    match count {
        // Only here can rounding the shortest digits differ from rounding the float: no tie lies between the two,
        // or it would be shorter still.
        Some(count) if shortest.0.len() == count + 1 || count > 15 || !float.is_normal() => {
            significant(&format!("{float:.*e}", count - 1))
        }
        Some(count) if shortest.0.len() > count => rounded(shortest, count),
        _ => shortest,
    }
}

/// The same for the text of a number, with or without an exponent.
fn significant(text: &str) -> (Vec<u8>, i32) {
    let (mantissa, exponent) = text.split_at(text.bytes().position(|byte| byte == b'e').unwrap_or(text.len()));
    let mut digits = Vec::with_capacity(mantissa.len());
    let (mut whole, mut zeros) = (mantissa.len(), 0);
    for (position, byte) in mantissa.bytes().enumerate() {
        match byte {
            b'.' => whole = position,
            b'0' if digits.is_empty() => zeros += 1,
            digit => digits.push(digit),
        }
    }
    let Some(last) = digits.iter().rposition(|&digit| digit != b'0') else { return (vec![b'0'], 0) };
    digits.truncate(last + 1);
    (digits, exponent.get(1..).and_then(|exponent| exponent.parse().ok()).unwrap_or(0) + whole as i32 - zeros - 1)
}

fn rounded((mut digits, exponent): (Vec<u8>, i32), count: usize) -> (Vec<u8>, i32) {
    let is_up = digits[count] >= b'5';
    let vanishing = if is_up { b'9' } else { b'0' };
    let Some(last) = digits[..count].iter().rposition(|&digit| digit != vanishing) else {
        return (vec![b'1'], exponent + 1);
    };
    digits.truncate(last + 1);
    digits[last] += u8::from(is_up);
    (digits, exponent)
}

#[cfg(test)]
mod tests {
    #[test]
    fn floats_print_as_in_php() {
        for (float, precision, text) in [
            (0.1 + 0.2, 14, "0.3"),
            (0.1 + 0.2, -1, "0.30000000000000004"),
            (0.9999999999999999, 14, "1"),
            (2.0 / 3.0, 14, "0.66666666666667"),
            (1e14, 14, "1.0E+14"),
            (1e17, -1, "1.0E+17"),
            (0.0001, 14, "0.0001"),
            (0.000015, 14, "1.5E-5"),
            (-0.0, 14, "-0"),
            (1200.0, 14, "1200"),
            (0.1, 17, "0.10000000000000001"),
        ] {
            assert_eq!(super::format(float, precision), text.as_bytes(), "{text}");
        }
    }
}
