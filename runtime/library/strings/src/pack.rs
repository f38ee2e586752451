//! Packs values into binary strings, and unpacks them.

use sengi_core::error::{argument_error, value_error, warning};
use sengi_core::value::numeric;
use sengi_core::{Array, OrFalse, Raw, Str, StrBuilder, Throws, Value, builtin};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// How a number is laid out.
#[derive(Clone, Copy)]
struct Layout {
    kind: Kind,
    size: usize,
    is_big_endian: bool,
}

impl Layout {
    fn of(code: u8) -> Option<Layout> {
        let (kind, size) = match code {
            b'c' => (Kind::Signed, 1),
            b's' => (Kind::Signed, 2),
            b'i' | b'l' => (Kind::Signed, 4),
            b'q' => (Kind::Signed, 8),
            b'C' => (Kind::Unsigned, 1),
            b'S' | b'n' | b'v' => (Kind::Unsigned, 2),
            b'I' | b'L' | b'N' | b'V' => (Kind::Unsigned, 4),
            b'Q' | b'J' | b'P' => (Kind::Unsigned, 8),
            b'f' | b'g' | b'G' => (Kind::Float, 4),
            b'd' | b'e' | b'E' => (Kind::Float, 8),
            _ => return None,
        };
        Some(Layout { kind, size, is_big_endian: b"nNJGE".contains(&code) })
    }

    fn write(self, value: &Value, out: &mut StrBuilder) -> Throws<()> {
        let bits = match (self.kind, self.size) {
            (Kind::Float, 4) => (value.to_float()? as f32).to_bits().into(),
            (Kind::Float, _) => value.to_float()?.to_bits(),
            _ => value.to_int()? as u64,
        };
        let (big, little) = (bits.to_be_bytes(), bits.to_le_bytes());
        out.append(if self.is_big_endian { &big[8 - self.size..] } else { &little[..self.size] });
        Ok(())
    }

    fn read(self, bytes: &[u8]) -> Value {
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if self.is_big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) };
        let unused = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (Kind::Float, 4) => f64::from(f32::from_bits(bits as u32)).into(),
            (Kind::Float, _) => f64::from_bits(bits).into(),
            (Kind::Signed, _) => ((bits as i64) << unused >> unused).into(),
            (Kind::Unsigned, _) => (bits as i64).into(),
        }
    }
}

/// The count behind a code, or `None` for `*`.
fn take_count(format: &mut &[u8]) -> Option<usize> {
    if let Some(rest) = format.strip_prefix(b"*") {
        *format = rest;
        return None;
    }
    let digits = format.split_off(..format.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    Some(if digits.is_empty() { 1 } else { numeric::leading_int(digits) as usize })
}

fn warn_of(code: u8, problem: impl std::fmt::Display) -> Throws<()> {
    warning(format_args!("Type {}: {problem}", Raw(&[code])))
}

const LARGEST_COUNT: usize = i32::MAX as usize;

#[builtin]
fn pack(format: &[u8], values: &[Value]) -> Throws<Str> {
    let (mut format, mut values, mut steps) = (format, values, Vec::new());
    while let Some(&code) = format.split_off_first() {
        let count = take_count(&mut format);
        let fail = |problem: &str| value_error(format_args!("Type {}: {problem}", Raw(&[code])));
        let taken = match code {
            _ if count > Some(LARGEST_COUNT) => return Err(fail("integer overflow in format string")),
            b'x' | b'X' | b'@' if count.is_none() => warn_of(code, "'*' ignored").map(|()| &[][..])?,
            b'x' | b'X' | b'@' => &[],
            b'a' | b'A' | b'Z' | b'h' | b'H' => values.split_off(..1).ok_or_else(|| fail("not enough arguments"))?,
            _ if Layout::of(code).is_none() => return Err(fail("unknown format code")),
            _ => values.split_off(..count.unwrap_or(values.len())).ok_or_else(|| fail("too few arguments"))?,
        };
        steps.push((code, count, taken));
    }
    if !values.is_empty() {
        warning(format_args!("{} arguments unused", values.len()))?;
    }
    let mut out = StrBuilder::new();
    for (code, count, taken) in steps {
        let distance = count.unwrap_or(1);
        match code {
            _ if let Some(layout) = Layout::of(code) => {
                taken.iter().try_for_each(|value| layout.write(value, &mut out))?
            }
            b'x' => out.push_repeated(0, distance),
            b'X' => {
                if distance > out.len() {
                    warn_of(code, "outside of string")?;
                }
                out.truncate(out.len().saturating_sub(distance));
            }
            b'@' => {
                out.push_repeated(0, distance.saturating_sub(out.len()));
                out.truncate(distance);
            }
            b'h' | b'H' => pack_digits(code, &taken[0].to_str()?, count, &mut out)?,
            _ => {
                let (text, terminator) = (taken[0].to_str()?, usize::from(code == b'Z'));
                let size = count.unwrap_or(text.len() + terminator);
                let kept = text.len().min(size.saturating_sub(terminator));
                out.append(&text[..kept]);
                out.push_repeated(if code == b'A' { b' ' } else { 0 }, size - kept);
            }
        }
    }
    Ok(out.finish())
}

fn pack_digits(code: u8, digits: &[u8], count: Option<usize>, out: &mut StrBuilder) -> Throws<()> {
    if count > Some(digits.len()) {
        warn_of(code, "not enough characters in string")?;
    }
    for pair in digits[..digits.len().min(count.unwrap_or(usize::MAX))].chunks(2) {
        let mut byte = 0;
        for (&digit, shift) in pair.iter().zip(nibble_shifts(code)) {
            match char::from(digit).to_digit(16) {
                Some(value) => byte |= (value as u8) << shift,
                None => warn_of(code, format_args!("illegal hex digit {}", Raw(&[digit])))?,
            }
        }
        out.push(byte);
    }
    Ok(())
}

fn nibble_shifts(code: u8) -> [u8; 2] {
    if code == b'H' { [4, 0] } else { [0, 4] }
}

#[builtin]
fn unpack(format: &[u8], string: &[u8], #[default(0)] offset: i64) -> Throws<OrFalse<Array>> {
    let data =
        string.get(offset as usize..).ok_or_else(|| argument_error(3, "must be contained in argument #2 ($data)"))?;
    let mut unpacker = Unpacker { data, position: 0, values: Array::new() };
    let mut format = format;
    while let Some(&code) = format.split_off_first() {
        let count = take_count(&mut format);
        let name = format.split_off(..memchr::memchr(b'/', format).unwrap_or(format.len())).unwrap_or_default();
        format.split_off_first();
        if let Err(problem) = unpacker.field(code, count, name)? {
            return warn_of(code, problem).map(|()| OrFalse::FALSE);
        }
    }
    Ok(OrFalse::some(unpacker.values))
}

struct Unpacker<'a> {
    data: &'a [u8],
    position: usize,
    values: Array,
}

impl<'a> Unpacker<'a> {
    fn take(&mut self, size: usize) -> Result<&'a [u8], String> {
        let left = self.data.len() - self.position;
        let bytes = self.data[self.position..].get(..size).ok_or_else(|| {
            let verb = if left == 1 { "was" } else { "were" };
            format!("not enough input values, need {size} values but only {left} {verb} provided")
        })?;
        self.position += size;
        Ok(bytes)
    }

    /// Values are numbered from one, unless a single one has a name.
    fn store(&mut self, name: &[u8], number: Option<usize>, value: Value) {
        match (name, number) {
            ([], _) => self.values.insert(number.unwrap_or(1) as i64, value),
            (_, None) => self.values.insert(name, value),
            (_, Some(number)) => self.values.insert(&[name, number.to_string().as_bytes()].concat()[..], value),
        }
    }

    /// The inner error ends the unpacking.
    fn field(&mut self, code: u8, count: Option<usize>, name: &[u8]) -> Throws<Result<(), String>> {
        if count > Some(LARGEST_COUNT) {
            return Ok(Err("integer overflow".to_owned()));
        }
        if count.is_none() && matches!(code, b'X' | b'@') {
            warn_of(code, "'*' ignored")?;
        }
        let (left, distance) = (self.data.len() - self.position, count.unwrap_or(1));
        Ok(match code {
            _ if let Some(layout) = Layout::of(code) => {
                (1..=count.unwrap_or(left / layout.size)).try_for_each(|number| {
                    let value = layout.read(self.take(layout.size)?);
                    self.store(name, (count != Some(1)).then_some(number), value);
                    Ok(())
                })
            }
            b'x' => (0..count.unwrap_or(left)).try_for_each(|_| self.take(1).map(drop)),
            b'X' => {
                self.position = self.position.saturating_sub(distance);
                Ok(())
            }
            b'@' if distance > self.data.len() => Ok(warn_of(code, "outside of string")?),
            b'@' => {
                self.position = distance;
                Ok(())
            }
            b'h' | b'H' => self.take(count.map_or(left, |count| count.div_ceil(2))).map(|bytes| {
                let nibbles = bytes.iter().flat_map(|byte| nibble_shifts(code).map(|shift| byte >> shift & 15));
                let digits =
                    nibbles.map(|nibble| crate::hex::lowercase_digits(nibble)[1]).take(count.unwrap_or(usize::MAX));
                self.store(name, None, digits.collect::<Vec<_>>().into());
                // With `*`, php does not move past the digits, but one byte back.
                if count.is_none() {
                    self.position = (self.position - bytes.len()).saturating_sub(1);
                }
            }),
            b'a' | b'A' | b'Z' => self.take(count.unwrap_or(left)).map(|bytes| {
                let length = match code {
                    b'A' => bytes.len() - crate::byte_set::ByteSet::of(b"\0 \t\r\n").suffix_length(bytes),
                    b'Z' => memchr::memchr(0, bytes).unwrap_or(bytes.len()),
                    _ => bytes.len(),
                };
                self.store(name, None, bytes[..length].into());
            }),
            _ => return Err(value_error(format_args!("Invalid format type {}", Raw(&[code])))),
        })
    }
}
