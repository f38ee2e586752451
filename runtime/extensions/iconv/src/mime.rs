//! Mail headers with the encoded words of RFC 2047, such as `=?UTF-8?Q?caf=C3=A9?=`.

use sengi_core::{Array, OrFalse, Str, Throws, Value, builtin, constants};
use sengi_strings::base64::{base64_decode, base64_encode};

use crate::converter::{Converter, Failure, or_report};
use crate::settings::or_internal;

constants! {
    const ICONV_MIME_DECODE_STRICT: i64 = 1;
    const ICONV_MIME_DECODE_CONTINUE_ON_ERROR: i64 = 2;
}

/// The bytes that PHP keeps free in a Base64 word for a return to the first shift state.
const SHIFT_RESERVE: usize = 4;
const SHIFT_TO_ASCII: &[u8] = b"\x1B(B";

struct Encoder {
    converter: Converter,
    charset: Str,
    is_quoted: bool,
    line_length: usize,
    line_break: Str,
}

impl Encoder {
    /// The text of a word, if it takes no more than `room` bytes.
    fn word(&self, codes: &[u32], room: usize) -> Option<Vec<u8>> {
        let bytes = self.converter.write(codes);
        if self.is_quoted {
            return Some(quote(&bytes)).filter(|text| text.len() <= room);
        }
        let unshifted = bytes.strip_suffix(SHIFT_TO_ASCII).unwrap_or(&bytes);
        (unshifted.len() + SHIFT_RESERVE <= room / 4 * 3).then(|| base64_encode(&bytes))
    }

    /// How many of the characters fit in a word.
    fn fitting(&self, codes: &[u32], room: usize) -> usize {
        let (mut fits, mut limit) = (0, codes.len().min(room));
        while fits < limit {
            let middle = (fits + limit).div_ceil(2);
            if self.word(&codes[..middle], room).is_some() { fits = middle } else { limit = middle - 1 }
        }
        fits
    }

    fn field(&self, name: &[u8], value: &[u8]) -> Result<Vec<u8>, Failure> {
        let opening =
            [b"=?".as_slice(), self.charset.as_bytes(), if self.is_quoted { b"?Q?" } else { b"?B?" }].concat();
        let frame = opening.len() + "?=".len();
        if (name.len() + 2).max(frame + 5) >= self.line_length {
            return Err(Failure::NoRoom);
        }
        let codes = self.converter.read(value)?;
        let mut rest = codes.as_slice();
        let mut field = [if name.is_ascii() { name } else { b"" }, b": "].concat();
        let shortest_word = frame + if self.is_quoted { 3 } else { 4 };
        let mut free = self.line_length - field.len();
        loop {
            if free <= shortest_word + self.line_break.len() {
                field.extend([self.line_break.as_bytes(), b" "].concat());
                free = self.line_length - 1;
            }
            let room = free.saturating_sub(frame);
            let count = self.fitting(rest, room);
            if count == 0 && !rest.is_empty() {
                return Err(Failure::NoRoom);
            }
            let text = self.word(&rest[..count], room).unwrap_or_default();
            field.extend([&opening, &text, b"?=".as_slice()].concat());
            rest = &rest[count..];
            if rest.is_empty() {
                return Ok(field);
            }
            free = 0;
        }
    }
}

fn quote(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        if byte.is_ascii_graphic() && !b"=?_".contains(&byte) {
            text.push(byte);
        } else {
            text.extend(format!("={byte:02X}").bytes());
        }
    }
    text
}

fn unquote(mut text: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(text.len());
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    loop {
        let (byte, rest) = match text {
            [] | [b'='] => return Some(bytes),
            [b'=', high, low, rest @ ..] => ((digit(high)? * 16 + digit(low)?) as u8, rest),
            [b'=', ..] => return None,
            [b'_', rest @ ..] => (b' ', rest),
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        text = rest;
    }
}

#[builtin]
fn iconv_mime_encode(
    field_name: &[u8],
    field_value: &[u8],
    #[default([])] options: &Array,
) -> Throws<OrFalse<Vec<u8>>> {
    let text = |name: &str| options.get(name).and_then(Value::into_str).filter(|text| !text.is_empty());
    let (from, charset) = (or_internal(text("input-charset").as_ref()), or_internal(text("output-charset").as_ref()));
    let is_quoted = text("scheme").is_some_and(|scheme| scheme[0].eq_ignore_ascii_case(&b'Q'));
    let line_length = options.get("line-length").map_or(Ok(76), |length| length.to_int())?;
    let line_length = line_length as u32 as usize;
    let line_break = options.get("line-break-chars").map_or(Ok("\r\n".into()), |text| text.to_str())?;
    or_report(Converter::new(&from, &charset).and_then(|converter| {
        Encoder { converter, charset, is_quoted, line_length, line_break }.field(field_name, field_value)
    }))
}

struct Decoder {
    target: Str,
    /// For the text between encoded words.
    plain: Converter,
    is_strict: bool,
    carries_on: bool,
}

/// The parts of an encoded word.
struct Word<'a> {
    charset: &'a [u8],
    is_quoted: bool,
    text: &'a [u8],
    length: usize,
}

impl Word<'_> {
    /// `input` starts with `=?`.
    fn at(input: &[u8]) -> Option<Word<'_>> {
        let mut parts = input[2..].splitn(4, |&byte| byte == b'?');
        let (charset, scheme, text, rest) = (parts.next()?, parts.next()?, parts.next()?, parts.next()?);
        let is_quoted = scheme.eq_ignore_ascii_case(b"Q");
        if !rest.starts_with(b"=") || !is_quoted && !scheme.eq_ignore_ascii_case(b"B") {
            return None;
        }
        // A language may follow an asterisk.
        let charset = charset.split(|&byte| byte == b'*').next()?;
        Some(Word { charset, is_quoted, text, length: input.len() - rest.len() + 1 })
    }
}

fn is_blank(byte: &u8) -> bool {
    b" \t".contains(byte)
}

/// Takes a field off the input, with its folded lines joined by a space.
fn take_field(input: &mut &[u8]) -> Vec<u8> {
    let mut field = Vec::new();
    loop {
        let length = input.iter().position(|&byte| byte == b'\n').map_or(input.len(), |end| end + 1);
        let line;
        (line, *input) = input.split_at(length);
        let line = line.strip_suffix(b"\n").map_or(line, |line| line.strip_suffix(b"\r").unwrap_or(line));
        field.extend(line);
        let indent = input.iter().take_while(|byte| is_blank(byte)).count();
        if indent == 0 {
            return field;
        }
        field.truncate(field.trim_ascii_end().len());
        field.push(b' ');
        *input = &input[indent..];
    }
}

impl Decoder {
    fn new(mode: i64, encoding: Option<&Str>) -> Result<Decoder, Failure> {
        let target = or_internal(encoding);
        let plain = Converter::new(b"ASCII", &target).map_err(without_source)?;
        let (is_strict, carries_on) = (mode & ICONV_MIME_DECODE_STRICT, mode & ICONV_MIME_DECODE_CONTINUE_ON_ERROR);
        Ok(Decoder { target, plain, is_strict: is_strict != 0, carries_on: carries_on != 0 })
    }

    fn word(&self, word: &Word) -> Result<Vec<u32>, Failure> {
        let converter = Converter::new(word.charset, &self.target).map_err(without_source)?;
        let bytes = if word.is_quoted { unquote(word.text) } else { base64_decode(word.text, false).0 };
        converter.read(&bytes.ok_or(Failure::Malformed)?)
    }

    /// Decodes the first field, and takes it off the input.
    fn field(&self, input: &mut &[u8]) -> Result<Vec<u8>, Failure> {
        let ends_line = input.contains(&b'\n');
        let field = take_field(input);
        let mut codes = Vec::with_capacity(field.len());
        let mut at = 0;
        // Where the output ended after the last encoded word, while only blanks have followed it.
        let mut after_word = None;
        while let Some(byte) = field.get(at) {
            if field[at..].starts_with(b"=?") && (!self.is_strict || at == 0 || is_blank(&field[at - 1])) {
                let outcome = match Word::at(&field[at..]) {
                    Some(word) if self.is_strict && !field.get(at + word.length).is_none_or(is_blank) => None,
                    Some(word) => Some(self.word(&word).map(|decoded| (decoded, word.length))),
                    None if ends_line && !field[at + 2..].contains(&b'?') => None,
                    None => Some(Err(Failure::Malformed)),
                };
                match outcome {
                    Some(Ok((decoded, length))) => {
                        codes.truncate(after_word.unwrap_or(codes.len()));
                        codes.extend(decoded);
                        after_word = Some(codes.len());
                        at += length;
                        continue;
                    }
                    Some(Err(failure)) if !self.carries_on => return Err(failure),
                    _ => {}
                }
            }
            if byte.is_ascii() {
                codes.push(u32::from(*byte));
            } else if !self.carries_on {
                return Err(Failure::Illegal);
            }
            if !is_blank(byte) {
                after_word = None;
            }
            at += 1;
        }
        codes.truncate(after_word.unwrap_or(codes.len()));
        Ok(self.plain.write(&codes))
    }

    fn headers(&self, mut input: &[u8]) -> Result<Array, Failure> {
        let mut headers = Array::new();
        loop {
            let field = self.field(&mut input)?;
            if field.is_empty() {
                return Ok(headers);
            }
            let Some(colon) = field.iter().position(|&byte| byte == b':') else { continue };
            let (name, value) = (Str::new(&field[..colon]), Value::from(field[colon + 1..].trim_ascii_start()));
            let Some(position) = headers.position_of(&name) else {
                headers.insert(&name, value);
                continue;
            };
            let earlier = headers.stored_mut(position);
            match earlier.as_array_mut() {
                Some(values) => values.push(value),
                None => *earlier = Array::of([earlier.clone(), value]).into(),
            }
        }
    }
}

/// PHP does not repeat a name that came from a message.
fn without_source(failure: Failure) -> Failure {
    match failure {
        Failure::Unknown { to, .. } => Failure::Unknown { from: b"???".to_vec(), to },
        other => other,
    }
}

#[builtin]
fn iconv_mime_decode(
    string: &[u8],
    #[default(0)] mode: i64,
    #[default(null)] encoding: Option<&Str>,
) -> Throws<OrFalse<Vec<u8>>> {
    or_report(Decoder::new(mode, encoding).and_then(|decoder| decoder.field(&mut &*string)))
}

#[builtin]
fn iconv_mime_decode_headers(
    headers: &[u8],
    #[default(0)] mode: i64,
    #[default(null)] encoding: Option<&Str>,
) -> Throws<OrFalse<Array>> {
    or_report(Decoder::new(mode, encoding).and_then(|decoder| decoder.headers(headers)))
}
