//! Converts numbers to and from other bases.

use sengi_core::error::{E_DEPRECATED, argument_error, report, value_error};
use sengi_core::{Number, Str, Throws, builtin};

const DIGITS: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// A number that outgrows an int goes on as a float.
fn read(text: &[u8], radix: u32) -> Throws<Number> {
    let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t'..=b'\r');
    let text = &text[text.iter().take_while(is_blank).count()..];
    let text = match (radix, &text[..text.len() - text.iter().rev().take_while(is_blank).count()]) {
        (16, [b'0', b'x' | b'X', digits @ ..])
        | (8, [b'0', b'o' | b'O', digits @ ..])
        | (2, [b'0', b'b' | b'B', digits @ ..])
        | (_, digits) => digits,
    };
    let digits = text.iter().map(|&byte| char::from(byte).to_digit(radix));
    if digits.clone().any(|digit| digit.is_none()) {
        report(E_DEPRECATED, "Invalid characters passed for attempted conversion, these have been ignored")?;
    }
    Ok(digits.flatten().fold(Number::Int(0), |number, digit| match number {
        Number::Int(int)
            if let Some(next) = int.checked_mul(radix.into()).and_then(|int| int.checked_add(digit.into())) =>
        {
            Number::Int(next)
        }
        _ => Number::Float(number.to_float() * f64::from(radix) + f64::from(digit)),
    }))
}

#[builtin]
fn bindec(binary_string: &[u8]) -> Throws<Number> {
    read(binary_string, 2)
}

#[builtin]
fn octdec(octal_string: &[u8]) -> Throws<Number> {
    read(octal_string, 8)
}

#[builtin]
fn hexdec(hex_string: &[u8]) -> Throws<Number> {
    read(hex_string, 16)
}

/// The bits of an int, so many to a digit.
fn spell_bits(int: i64, width: u32) -> Str {
    let (mut digits, length) = ([0; 64], (int as u64 | 1).ilog2() / width + 1);
    for place in 0..length {
        let digit = int as u64 >> (place * width) & ((1 << width) - 1);
        digits[(length - 1 - place) as usize] = DIGITS[digit as usize];
    }
    Str::new(&digits[..length as usize])
}

#[builtin(pure, text = Ascii)]
fn decbin(num: i64) -> Str {
    spell_bits(num, 1)
}

#[builtin(pure, text = Ascii)]
fn decoct(num: i64) -> Str {
    spell_bits(num, 3)
}

#[builtin(pure, text = Ascii)]
fn dechex(num: i64) -> Str {
    spell_bits(num, 4)
}

#[builtin]
fn base_convert(num: &[u8], from_base: i64, to_base: i64) -> Throws<Vec<u8>> {
    if let Some(index) = [from_base, to_base].iter().position(|base| !(2..=36).contains(base)) {
        return Err(argument_error(2 + index, "must be between 2 and 36 (inclusive)"));
    }
    let base = to_base as f64;
    let mut digits: Vec<u8> = match read(num, from_base as u32)? {
        Number::Int(int) => std::iter::successors(Some(int), |&rest| (rest >= to_base).then_some(rest / to_base))
            .map(|rest| DIGITS[(rest % to_base) as usize])
            .collect(),
        Number::Float(f64::INFINITY) => {
            return Err(value_error(format_args!("An infinite value cannot be converted to base {to_base}")));
        }
        Number::Float(float) => {
            std::iter::successors(Some(float), |&rest| (rest >= base).then(|| (rest / base).floor()))
                .map(|rest| DIGITS[(rest % base) as usize])
                .collect()
        }
    };
    digits.reverse();
    Ok(digits)
}
