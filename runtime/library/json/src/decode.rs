//! Turns JSON text into values.

use sengi_core::error::argument_error;
use sengi_core::value::numeric::{self, leading_digits};
use sengi_core::{Array, Class, Object, Str, StrBuilder, Throws, Value, builtin, bytes, constants};
use sengi_strings::recent_keys::RecentKeys;
use sengi_strings::short_float;

use crate::problem::{JSON_INVALID_UTF8_IGNORE, JSON_INVALID_UTF8_SUBSTITUTE, Problem, conclude};

constants! {
    const JSON_OBJECT_AS_ARRAY: i64 = 1;
    const JSON_BIGINT_AS_STRING: i64 = 2;
}

type Parsed<T> = Result<T, Problem>;

struct Parser<'a> {
    rest: &'a [u8],
    flags: i64,
    /// How many levels are left, of which a scalar takes one too.
    depth: i64,
    recent_keys: RecentKeys,
}

fn parse(text: &[u8], depth: i64, flags: i64) -> Parsed<Value> {
    let mut parser = Parser { rest: text, flags, depth, recent_keys: RecentKeys::default() };
    let value = parser.value()?;
    if parser.peek().is_none() { Ok(value) } else { Err(parser.unexpected()) }
}

fn plain_object() -> Object {
    Class::standard().instantiate_builtin()
}

/// Splits off the ASCII characters that stand for themselves in a string.
#[inline(always)]
fn split_plain(text: &[u8]) -> (&[u8], &[u8]) {
    let end = bytes::position(text, |lanes| lanes.below_or_high(b' ') | lanes.equal_to(b'"') | lanes.equal_to(b'\\'));
    text.split_at(end.unwrap_or(text.len()))
}

impl<'a> Parser<'a> {
    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        while let [b' ' | b'\t' | b'\r' | b'\n', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest.first().copied()
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && self.rest.split_off_first().is_some()
    }

    /// A token that is malformed in itself says more than that it is out of place.
    #[cold]
    fn unexpected(&mut self) -> Problem {
        match self.peek() {
            Some(b'"') => self.string().err().unwrap_or(Problem::Syntax),
            Some(..b' ') => Problem::ControlCharacter,
            Some(_) if self.rest.utf8_chunks().next().is_some_and(|chunk| chunk.valid().is_empty()) => Problem::Utf8,
            _ => Problem::Syntax,
        }
    }

    fn value(&mut self) -> Parsed<Value> {
        match self.peek() {
            Some(b'"') => self.string().map(Value::from),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b'[') => {
                let mut list = Array::new();
                self.members(b']', |parser| parser.value().map(|value| list.push(value)))?;
                Ok(list.into())
            }
            Some(b'{') => self.object(),
            _ => {
                let (value, length) = match self.rest {
                    [b't', b'r', b'u', b'e', ..] => (Value::TRUE, 4),
                    [b'f', b'a', b'l', b's', b'e', ..] => (Value::FALSE, 5),
                    [b'n', b'u', b'l', b'l', ..] => (Value::NULL, 4),
                    _ => return Err(self.unexpected()),
                };
                self.rest = &self.rest[length..];
                Ok(value)
            }
        }
    }

    /// Reads from an opening bracket to the closing one.
    #[inline]
    fn members(&mut self, closing: u8, mut member: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.depth == 1 {
            return Err(Problem::Depth);
        }
        (self.depth, self.rest) = (self.depth - 1, &self.rest[1..]);
        let mut has_more = !matches!(self.peek(), Some(b']' | b'}'));
        while has_more {
            member(self)?;
            has_more = self.eat(b',');
        }
        self.depth += 1;
        match self.peek() {
            _ if self.eat(closing) => Ok(()),
            Some(b']' | b'}') => Err(Problem::StateMismatch),
            _ => Err(self.unexpected()),
        }
    }

    fn object(&mut self) -> Parsed<Value> {
        let is_array = self.flags & JSON_OBJECT_AS_ARRAY != 0;
        let (mut members, mut object) = (Array::new(), None);
        self.members(b'}', |parser| {
            let key = parser.key()?;
            let value = parser.value()?;
            if !is_array && key.first() == Some(&0) {
                return Err(Problem::PropertyName);
            }
            // An object gets its id once its first member has been read.
            if !is_array && object.is_none() {
                object = Some(plain_object());
            }
            match members.position_of(&key) {
                Some(position) => drop(members.replace_at(position, value)),
                None => members.add(&key, value),
            }
            Ok(())
        })?;
        if is_array {
            return Ok(members.into());
        }
        let object = object.unwrap_or_else(plain_object);
        object.set_dynamic_properties(members);
        Ok(object.into())
    }

    /// A member's name, and the colon behind it.
    #[inline(always)]
    fn key(&mut self) -> Parsed<Str> {
        if self.peek() != Some(b'"') {
            return Err(self.unexpected());
        }
        let key = match self.plain_string() {
            Some(name) => self.recent_keys.share(name),
            None => self.escaped_string()?,
        };
        if self.eat(b':') { Ok(key) } else { Err(self.unexpected()) }
    }

    fn number(&mut self) -> Parsed<Value> {
        let text = self.rest;
        let digits_from = |start: usize| start + leading_digits(&text[start..]);
        let sign = usize::from(text[0] == b'-');
        let whole = match text.get(sign) {
            Some(b'0') => sign + 1,
            Some(b'1'..=b'9') => digits_from(sign),
            _ => return Err(Problem::Syntax),
        };
        let mut end = whole;
        if let [b'.', b'0'..=b'9', ..] = text[end..] {
            end = digits_from(end + 1);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text[end..] {
            end = digits_from(end + 2);
        }
        self.rest = &text[end..];
        if let Some(size) = numeric::parse_short(&text[sign..end]).filter(|&size| size != 0 || sign == 0) {
            return Ok(if sign == 0 { size } else { -size }.into());
        }
        if end > whole
            && let Some(float) = short_float::parse(&text[..end])
        {
            return Ok(float.into());
        }
        let spelling = str::from_utf8(&text[..end]).map_err(|_| Problem::Syntax)?;
        if end == whole {
            match spelling.parse::<i64>() {
                Ok(int) => return Ok(int.into()),
                Err(_) if self.flags & JSON_BIGINT_AS_STRING != 0 => return Ok(spelling.into()),
                Err(_) => {}
            }
        }
        spelling.parse::<f64>().map(Value::from).map_err(|_| Problem::Syntax)
    }

    #[inline(always)]
    fn string(&mut self) -> Parsed<Str> {
        self.plain_string().map_or_else(|| self.escaped_string(), |text| Ok(Str::new(text)))
    }

    /// Reads a string if it is ASCII and has no escapes.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a [u8]> {
        let (text, rest) = split_plain(&self.rest[1..]);
        self.rest = rest.strip_prefix(b"\"")?;
        Some(text)
    }

    #[inline(never)]
    fn escaped_string(&mut self) -> Parsed<Str> {
        let mut text = StrBuilder::new();
        self.rest = &self.rest[1..];
        loop {
            let (plain, rest) = split_plain(self.rest);
            text.append(plain);
            self.rest = rest;
            match rest {
                [b'"', rest @ ..] => {
                    self.rest = rest;
                    return Ok(text.finish());
                }
                [b'\\', rest @ ..] => {
                    self.rest = rest;
                    text.append(self.escape()?.encode_utf8(&mut [0; 4]));
                }
                [0x80..=0xFF, ..] => self.wide_characters(&mut text)?,
                _ => return Err(Problem::ControlCharacter),
            }
        }
    }

    /// Reads up to the next ASCII byte.
    fn wide_characters(&mut self, text: &mut StrBuilder) -> Parsed<()> {
        let (run, rest) = self.rest.split_at(self.rest.iter().take_while(|byte| !byte.is_ascii()).count());
        self.rest = rest;
        for chunk in run.utf8_chunks() {
            text.append(chunk.valid());
            if self.flags & JSON_INVALID_UTF8_SUBSTITUTE != 0 {
                for _ in chunk.invalid() {
                    text.append("\u{FFFD}");
                }
            } else if self.flags & JSON_INVALID_UTF8_IGNORE == 0 && !chunk.invalid().is_empty() {
                return Err(Problem::Utf8);
            }
        }
        Ok(())
    }

    fn escape(&mut self) -> Parsed<char> {
        Ok(match self.rest.split_off_first() {
            Some(&literal @ (b'"' | b'\\' | b'/')) => literal.into(),
            Some(b'b') => '\x08',
            Some(b'f') => '\x0C',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'u') => {
                let first = self.code_unit().ok_or(Problem::Syntax)?;
                let second = std::iter::from_fn(|| (self.rest.split_off(..2)? == br"\u").then(|| self.code_unit())?);
                char::decode_utf16([first].into_iter().chain(second))
                    .next()
                    .and_then(Result::ok)
                    .ok_or(Problem::Utf16)?
            }
            _ => return Err(Problem::Syntax),
        })
    }

    fn code_unit(&mut self) -> Option<u16> {
        self.rest
            .split_off(..4)?
            .iter()
            .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    }
}

/// An empty text is a syntax error whatever the depth.
fn check_depth(json: &[u8], depth: i64, argument: usize) -> Throws<()> {
    match depth {
        _ if json.is_empty() => Ok(()),
        ..=0 => Err(argument_error(argument, "must be greater than 0")),
        _ if depth > i32::MAX.into() => Err(argument_error(argument, format_args!("must be less than {}", i32::MAX))),
        _ => Ok(()),
    }
}

#[builtin]
fn json_decode(
    json: &[u8],
    #[default(null)] associative: Option<bool>,
    #[default(512)] depth: i64,
    #[default(0)] flags: i64,
) -> Throws<Value> {
    check_depth(json, depth, 3)?;
    let flags = associative.map_or(flags, |associative| flags & !JSON_OBJECT_AS_ARRAY | i64::from(associative));
    let result = parse(json, depth, flags);
    conclude(result.as_ref().err().copied(), flags)?;
    Ok(result.unwrap_or(Value::NULL))
}

#[builtin]
fn json_validate(json: &[u8], #[default(512)] depth: i64, #[default(0)] flags: i64) -> Throws<bool> {
    if flags & !JSON_INVALID_UTF8_IGNORE != 0 {
        return Err(argument_error(3, "must be a valid flag (allowed flags: JSON_INVALID_UTF8_IGNORE)"));
    }
    check_depth(json, depth, 2)?;
    let problem = parse(json, depth, flags | JSON_OBJECT_AS_ARRAY).err();
    conclude(problem, flags).map(|()| problem.is_none())
}
