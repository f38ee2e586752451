//! The `printf` family.

use sengi_core::error::{check_pending, notice, throw_new, value_error};
use sengi_core::value::{decimal, float};
use sengi_core::{Array, Raw, Str, StrBuilder, Throws, Value, View, builtin, bytes, output};

/// How the values were passed, which decides how a missing one is reported.
#[derive(Clone, Copy)]
pub enum Arguments {
    /// One by one, behind so many other arguments.
    Listed {
        after: usize,
    },
    Array,
}

const LIMIT: i64 = i32::MAX as i64;
const MOST_DECIMALS: i64 = 53;

/// What stands between a `%` and its letter.
struct Style {
    padding: u8,
    is_left_aligned: bool,
    shows_plus: bool,
    width: usize,
    precision: Option<i64>,
    /// A point without digits, which only floats take for a precision.
    has_bare_point: bool,
}

struct Formatter<'a> {
    format: &'a [u8],
    values: &'a [Value],
    next_value: usize,
    /// How many values the format asks for.
    needed: usize,
    out: StrBuilder,
}

pub fn format(format: &[u8], values: &[Value], arguments: Arguments) -> Throws<Str> {
    let out = StrBuilder::with_capacity(format.len() + 8 * values.len());
    let mut formatter = Formatter { format, values, next_value: 0, needed: 0, out };
    while let Some(percent) = bytes::find_byte(formatter.format, b'%') {
        formatter.out.append(&formatter.format[..percent]);
        formatter.format = &formatter.format[percent + 1..];
        formatter.conversion()?;
    }
    formatter.out.append(formatter.format);
    let (needed, given) = (formatter.needed, values.len());
    match arguments {
        _ if needed <= given => Ok(formatter.out.finish()),
        Arguments::Array => {
            Err(value_error(format_args!("The arguments array must contain {needed} items, {given} given")))
        }
        Arguments::Listed { after } => Err(throw_new(
            "ArgumentCountError",
            format_args!("{} arguments are required, {} given", needed + after, given + after),
        )),
    }
}

pub fn format_array(template: &[u8], values: &Array) -> Throws<Str> {
    match values.as_stored_values() {
        Some(list) if list.iter().all(|value| value.as_reference().is_none()) => {
            format(template, list, Arguments::Array)
        }
        _ => format(template, &values.values().collect::<Vec<_>>(), Arguments::Array),
    }
}

impl<'a> Formatter<'a> {
    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        self.format.strip_prefix(&[byte]).inspect(|rest| self.format = rest).is_some()
    }

    #[inline(always)]
    fn number(&mut self) -> i64 {
        let mut number = 0;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.format {
            (number, self.format) = (LIMIT.min(number * 10 + i64::from(digit - b'0')), rest);
        }
        number
    }

    /// The `2$` that picks a value.
    #[inline(always)]
    fn position(&mut self) -> Throws<Option<usize>> {
        let start = self.format;
        let number = self.number();
        if !self.eat(b'$') {
            self.format = start;
            return Ok(None);
        }
        match number {
            1..LIMIT => Ok(Some(number as usize - 1)),
            _ => Err(value_error(format_args!(
                "Argument number specifier must be greater than zero and less than {LIMIT}"
            ))),
        }
    }

    /// A missing value is only noted, so that the error can say how many are needed in all.
    fn value(&mut self, position: Option<usize>) -> Option<&'a Value> {
        let index = position.unwrap_or(self.next_value);
        self.next_value += usize::from(position.is_none());
        self.needed = self.needed.max(index + 1);
        self.values.get(index)
    }

    /// A width or a precision: digits, or a `*` for a value that is at least `least`. `None` if that is missing.
    #[inline(always)]
    fn measure(&mut self, name: &str, least: i64) -> Throws<Option<i64>> {
        let (measure, least) = if self.eat(b'*') {
            let position = self.position()?;
            let Some(given) = self.value(position) else { return Ok(None) };
            (given.as_int().ok_or_else(|| value_error(format_args!("{name} must be an integer")))?, least)
        } else {
            (self.number(), 0)
        };
        if (least..LIMIT).contains(&measure) {
            Ok(Some(measure))
        } else {
            Err(value_error(format_args!("{name} must be between {least} and {LIMIT}")))
        }
    }

    /// `None` if a value that it takes is missing.
    #[inline(always)]
    fn style(&mut self) -> Throws<Option<Style>> {
        let mut style = Style {
            padding: b' ',
            is_left_aligned: false,
            shows_plus: false,
            width: 0,
            precision: None,
            has_bare_point: false,
        };
        loop {
            match self.format {
                [padding @ (b' ' | b'0'), ..] => style.padding = *padding,
                [b'-', ..] => style.is_left_aligned = true,
                [b'+', ..] => style.shows_plus = true,
                [b'\'', padding, ..] => (style.padding, self.format) = (*padding, &self.format[1..]),
                [b'\''] => return Err(value_error("Missing padding character")),
                _ => break,
            }
            self.format = &self.format[1..];
        }
        let Some(width) = self.measure("Width", 0)? else { return Ok(None) };
        style.width = width as usize;
        if self.eat(b'.') {
            style.has_bare_point = !matches!(self.format, [b'0'..=b'9' | b'*', ..]);
            let Some(precision) = self.measure("Precision", -1)? else { return Ok(None) };
            style.precision = (!style.has_bare_point).then_some(precision);
        }
        self.eat(b'l');
        Ok(Some(style))
    }

    /// A bare letter, or a small width, needs no style if the value has the type for it.
    #[inline(always)]
    fn conversion(&mut self) -> Throws<()> {
        let out = &mut self.out;
        self.format = match (self.format, self.values.get(self.next_value).map(Value::view)) {
            ([b'%', rest @ ..], _) => {
                out.push(b'%');
                self.format = rest;
                return Ok(());
            }
            ([b's', rest @ ..], Some(View::String(text))) => {
                out.append(text);
                rest
            }
            ([b's' | b'd', rest @ ..], Some(View::Int(int))) => {
                out.push_int(int);
                rest
            }
            ([b'0', width @ b'1'..=b'9', b'd', rest @ ..], Some(View::Int(int @ 0..))) => {
                out.append(&b"00000000"[..usize::from(width - b'0').saturating_sub(decimal::length(int))]);
                out.push_int(int);
                rest
            }
            _ => return self.styled_conversion(),
        };
        self.next_value += 1;
        Ok(())
    }

    #[inline(never)]
    fn styled_conversion(&mut self) -> Throws<()> {
        let position = self.position()?;
        let Some(style) = self.style()? else { return Ok(()) };
        let Some(value) = self.value(position) else { return Ok(()) };
        let letter =
            *self.format.split_off_first().ok_or_else(|| value_error("Missing format specifier at end of string"))?;
        if style.precision == Some(-1) && !b"gGhH".contains(&letter) {
            return Err(value_error("Precision -1 is only supported for %g, %G, %h and %H"));
        }
        let out = &mut self.out;
        match letter {
            b's' => {
                let text = value.to_str()?;
                style.pad(out, b"", &text[..text.len().min(style.precision.unwrap_or(i64::MAX) as usize)]);
            }
            b'd' | b'u' | b'b' | b'o' | b'x' | b'X' => style.write_int(out, value.to_int()?, letter),
            b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'h' | b'H' => {
                style.write_float(out, value.to_float()?, letter)?
            }
            b'c' => out.push(value.to_int()? as u8),
            b'%' => out.push(b'%'),
            0 => return Err(value_error("Unknown format specifier \"")),
            _ => return Err(value_error(format_args!("Unknown format specifier \"{}\"", Raw(&[letter])))),
        }
        Ok(())
    }
}

impl Style {
    /// Zeros go between the sign and the digits.
    #[inline(always)]
    fn pad(&self, out: &mut StrBuilder, sign: &[u8], body: &[u8]) {
        let missing = self.width.saturating_sub(sign.len() + body.len());
        let (before, between, after) = match (self.is_left_aligned, self.padding) {
            (true, _) => (0, 0, missing),
            (false, b'0') => (0, missing, 0),
            (false, _) => (missing, 0, 0),
        };
        let fill = |out: &mut StrBuilder, count| {
            if count > 0 {
                out.push_repeated(self.padding, count);
            }
        };
        fill(out, before);
        for &sign in sign {
            out.push(sign);
        }
        fill(out, between);
        out.append(body);
        fill(out, after);
    }

    fn sign(&self, is_negative: bool) -> &'static [u8] {
        match (is_negative, self.shows_plus) {
            (true, _) => b"-",
            (false, true) => b"+",
            (false, false) => b"",
        }
    }

    fn write_int(mut self, out: &mut StrBuilder, int: i64, letter: u8) {
        let mut buffer = [0; 64];
        let digits = match letter {
            b'd' => digits_of::<10>(int.unsigned_abs(), &mut buffer),
            b'u' => digits_of::<10>(int as u64, &mut buffer),
            _ if self.precision.is_some() => &mut [],
            b'b' => digits_of::<2>(int as u64, &mut buffer),
            b'o' => digits_of::<8>(int as u64, &mut buffer),
            _ => digits_of::<16>(int as u64, &mut buffer),
        };
        match letter {
            b'X' => digits.make_ascii_uppercase(),
            // Zeros on the right would change the number.
            b'd' | b'u' if self.is_left_aligned && self.padding == b'0' => self.padding = b' ',
            _ => {}
        }
        self.pad(out, if letter == b'd' { self.sign(int < 0) } else { b"" }, digits);
    }

    fn write_float(&self, out: &mut StrBuilder, number: f64, letter: u8) -> Throws<()> {
        let mut precision = self.precision.unwrap_or(if self.has_bare_point { 0 } else { 6 });
        if precision > MOST_DECIMALS {
            notice(format_args!(
                "Requested precision of {precision} digits was truncated to PHP maximum of {MOST_DECIMALS} digits"
            ))?;
            precision = MOST_DECIMALS;
        }
        if !number.is_finite() {
            out.append(if number < 0.0 { "-" } else { "" });
            out.append(if number.is_nan() { "NaN" } else { "INF" });
            return Ok(());
        }
        let (size, decimals) = (number.abs(), precision as usize);
        let (mut body, is_negative) = match letter.to_ascii_lowercase() {
            b'f' => (fixed_point(size, decimals), number < 0.0),
            b'e' => (format!("{size:.decimals$e}").replace('e', "e+").replace("+-", "-").into_bytes(), number < 0.0),
            _ => (float::format(size, if precision == 0 { 1 } else { precision }), number.is_sign_negative()),
        };
        if letter.is_ascii_uppercase() {
            body.make_ascii_uppercase()
        } else {
            body.make_ascii_lowercase()
        }
        self.pad(out, self.sign(is_negative), &body);
        Ok(())
    }
}

/// A finite float that is not negative, correctly rounded. Most fit in wide integers, which is much faster.
pub fn fixed_point(size: f64, decimals: usize) -> Vec<u8> {
    let (significand, shift) = (size.to_bits() & ((1 << 52) - 1) | 1 << 52, 1075 - (size.to_bits() >> 52) as i64);
    if !(1..127).contains(&shift) || decimals > 19 || size >= 1e18 / 10_u64.pow(decimals as u32) as f64 {
        return format!("{size:.decimals$}").into_bytes();
    }
    let scaled = u128::from(significand) * u128::from(10_u64.pow(decimals as u32));
    // A tie goes to the even digit.
    let rounded = (scaled + (1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
    let mut buffer = [b'0'; 64];
    let length = digits_of::<10>(rounded as u64, &mut buffer).len().max(decimals + 1);
    let (whole, fraction) = buffer[buffer.len() - length..].split_at(length - decimals);
    [whole, &b"."[..decimals.min(1)], fraction].concat()
}

fn digits_of<const RADIX: u64>(mut number: u64, buffer: &mut [u8; 64]) -> &mut [u8] {
    let mut start = buffer.len();
    loop {
        start -= 1;
        buffer[start] = b"0123456789abcdef"[(number % RADIX) as usize];
        number /= RADIX;
        if number == 0 {
            return &mut buffer[start..];
        }
    }
}

fn print(text: &[u8]) -> Throws<usize> {
    output::write(text);
    check_pending().map(|()| text.len())
}

#[builtin(borrows)]
fn sprintf(format: &[u8], values: &[Value]) -> Throws<Str> {
    self::format(format, values, Arguments::Listed { after: 1 })
}

#[builtin]
fn vsprintf(format: &[u8], values: &Array) -> Throws<Str> {
    format_array(format, values)
}

#[builtin(borrows)]
fn printf(format: &[u8], values: &[Value]) -> Throws<usize> {
    print(&sprintf(format, values)?)
}

#[builtin]
fn vprintf(format: &[u8], values: &Array) -> Throws<usize> {
    print(&format_array(format, values)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_fast_way_rounds_like_the_slow_one() {
        for (numerator, decimals) in (0..20_000).zip((0..22).cycle()) {
            for size in [8.0, 1000.0, 7e-9, 3e11].map(|denominator| f64::from(numerator) / denominator) {
                assert_eq!(super::fixed_point(size, decimals), format!("{size:.decimals$}").into_bytes());
            }
        }
    }
}
