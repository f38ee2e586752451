//! `unserialize`.

mod objects;
mod parts;
pub mod sequence;

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use sengi_core::error::{deprecated, type_error, value_error, warning};
use sengi_core::setting::Setting;
use sengi_core::{Array, Global, Key, Object, Reference, Str, Thrown, Throws, Value, View, builtin, settings};
use sengi_strings::recent_keys::RecentKeys;
use sengi_strings::search::{find_all, find_byte};
use sengi_strings::short_float;

settings! {
    MAX_DEPTH = Setting::new("unserialize_max_depth", "4096").of_quantity();
}

enum Failure {
    /// The reader's position is where the text stops making sense.
    Malformed,
    Thrown(Thrown),
}

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Failure {
        Failure::Thrown(thrown)
    }
}

type Reading<T> = Result<T, Failure>;

/// What one call shares with those that `Serializable` objects make inside it.
#[derive(Default)]
struct Session {
    /// What `r:` and `R:` can point at, by number less one: objects, references, and null for all else.
    numbered: Vec<Value>,
    /// The numbers that some `R:` may name. Their values are made references from the start.
    shared: HashSet<usize>,
    /// Objects to wake at the end, each with its data if it has `__unserialize`.
    sleeping: Vec<(Object, Option<Array>)>,
}

#[derive(Clone)]
struct Context {
    session: Rc<RefCell<Session>>,
    /// Lowercase. `None` allows all.
    allowed_classes: Option<Rc<[Str]>>,
    max_depth: usize,
    depth: usize,
}

static OUTER: Global<RefCell<Option<Context>>> = Global::new(RefCell::new(None));

struct Reader<'a> {
    text: &'a [u8],
    position: usize,
    context: Context,
    recent_keys: RecentKeys,
}

impl<'a> Reader<'a> {
    /// Runs `work` and then, unless this call is inside another, wakes the objects.
    fn run<R>(text: &'a [u8], work: impl FnOnce(&mut Reader<'a>) -> Throws<R>) -> Throws<R> {
        let outer = OUTER.take();
        let fresh =
            || Context { session: Rc::default(), allowed_classes: None, max_depth: MAX_DEPTH.int() as usize, depth: 0 };
        let context = outer.clone().unwrap_or_else(fresh);
        let targets = find_all(text, b"R:").filter_map(|start| leading_length(&text[start + 2..], b';'));
        context.session.borrow_mut().shared.extend(targets.map(|(number, _)| number));
        let mut reader = Reader { text, position: 0, context, recent_keys: RecentKeys::default() };
        let mut result = work(&mut reader);
        if outer.is_none() {
            let Session { numbered, sleeping, .. } = reader.context.session.take();
            drop(numbered);
            result = objects::wake(sleeping, result);
        }
        OUTER.replace(outer);
        result
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    #[inline(always)]
    fn expect(&mut self, bytes: &[u8]) -> Reading<()> {
        for byte in bytes {
            if self.text.get(self.position) != Some(byte) {
                return Err(Failure::Malformed);
            }
            self.position += 1;
        }
        Ok(())
    }

    /// A word that `parse` takes, and the byte that ends it. Otherwise the position stays.
    fn word<T>(&mut self, end: u8, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let length = self
            .rest()
            .iter()
            .take_while(|&&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.'))
            .count();
        if self.rest().get(length) != Some(&end) {
            return None;
        }
        let word = str::from_utf8(&self.rest()[..length]).ok()?;
        parse(word).inspect(|_| self.position += length + 1)
    }

    #[inline(always)]
    fn length(&mut self, end: u8) -> Option<usize> {
        let (length, width) = leading_length(self.rest(), end)?;
        self.position += width;
        Some(length)
    }

    /// A length, its colon, and what opens the contents.
    #[inline(always)]
    fn length_before(&mut self, opening: &[u8]) -> Option<usize> {
        let length = self.length(b':')?;
        self.expect(opening).ok()?;
        Some(length)
    }

    /// Reads a string if one is next and is well formed.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a [u8]> {
        let [b's', b':', rest @ ..] = self.rest() else { return None };
        let (length, width) = leading_length(rest, b':')?;
        let [b'"', rest @ ..] = &rest[width..] else { return None };
        let (bytes, [b'"', b';', rest @ ..]) = rest.split_at_checked(length)? else { return None };
        self.position = self.text.len() - rest.len();
        Some(bytes)
    }

    /// Reads an integer if one is next, has no sign and is in range.
    #[inline(always)]
    fn plain_int(&mut self) -> Option<i64> {
        let [b'i', b':', rest @ ..] = self.rest() else { return None };
        let (size, width) = leading_length(rest, b';')?;
        i64::try_from(size).ok().inspect(|_| self.position += 2 + width)
    }

    /// Reads a float if one of a few digits is next.
    #[inline(always)]
    fn plain_float(&mut self) -> Option<f64> {
        let [b'd', b':', rest @ ..] = self.rest() else { return None };
        let length = find_byte(rest, b';')?;
        short_float::parse(&rest[..length]).inspect(|_| self.position += 2 + length + 1)
    }

    /// The count after a class's name, where a sign is allowed and no digits mean zero. `None` if it is negative.
    fn lenient_count(&mut self) -> Option<usize> {
        let is_negative = self.rest().starts_with(b"-");
        self.position += usize::from(is_negative || self.rest().starts_with(b"+"));
        let digits = &self.rest()[..self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count()];
        self.position += digits.len();
        let push = |count: usize, digit: &u8| count.saturating_mul(10).saturating_add((digit - b'0').into());
        Some(digits.iter().fold(0, push)).filter(|&count| count == 0 || !is_negative)
    }

    /// `3:"abc"`, after the letter and its colon.
    fn quoted(&mut self) -> Reading<&'a [u8]> {
        let start = self.position;
        let length = self.length_before(b"\"");
        let Some(bytes) = length.and_then(|length| self.rest().get(..length)) else {
            self.position = if length.is_some() { start } else { start - 2 };
            return Err(Failure::Malformed);
        };
        self.position += bytes.len();
        self.expect(b"\"").map(|()| bytes)
    }

    /// `3:"a\42c"`, where the length is that of the bytes meant.
    fn escaped(&mut self) -> Reading<Vec<u8>> {
        let start = self.position;
        let Some(length) = self.length_before(b"\"") else {
            self.position = start - 2;
            return Err(Failure::Malformed);
        };
        let is_too_long = length > self.rest().len();
        let next = |_| {
            let (byte, width) = match self.rest() {
                [b'\\', b'+', ..] => return None,
                [b'\\', rest @ ..] => (u8::from_str_radix(str::from_utf8(rest.get(..2)?).ok()?, 16).ok()?, 3),
                rest => (*rest.first()?, 1),
            };
            self.position += width;
            Some(byte)
        };
        let Some(bytes) = (0..length).map(next).collect() else {
            self.position = if is_too_long { start } else { start - 2 };
            return Err(Failure::Malformed);
        };
        self.expect(b"\";").map(|()| bytes)
    }

    /// Null, a bool, a number or a string.
    fn scalar(&mut self) -> Reading<Value> {
        let start = self.position;
        if self.rest().starts_with(b"}") {
            warning("Unexpected end of serialized data")?;
            return Err(Failure::Malformed);
        }
        let head = self.rest().first_chunk::<2>().ok_or(Failure::Malformed)?;
        self.position += 2;
        let value = match head {
            b"N;" => Some(Value::NULL),
            b"b:" => self.word(b';', |word| matches!(word, "0" | "1").then(|| (word == "1").into())),
            b"d:" => self.word(b';', parse_float).map(Value::from),
            b"i:" => match self.word(b';', parse_int) {
                Some(Err(limit)) => warning("Numerical result out of range").map(|()| Some(limit.into()))?,
                int => int.and_then(Result::ok).map(Value::from),
            },
            b"s:" => {
                let bytes = self.quoted()?;
                return self.expect(b";").map(|()| bytes.into());
            }
            b"S:" => {
                let bytes = self.escaped()?;
                deprecated("Unserializing the 'S' format is deprecated")?;
                return Ok(bytes.into());
            }
            _ => None,
        };
        value.ok_or_else(|| {
            self.position = start;
            Failure::Malformed
        })
    }

    /// A value as it is to be stored, which may be a reference.
    #[inline(always)]
    fn value(&mut self) -> Reading<Value> {
        // Unless it may have to be a reference, a string or a number only has to be counted.
        if !self.context.session.borrow().shared.is_empty() {
            return self.any_value();
        }
        let value = match self.rest().first() {
            Some(b's') if let Some(bytes) = self.plain_string() => bytes.into(),
            Some(b'i') if let Some(int) = self.plain_int() => int.into(),
            Some(b'd') if let Some(float) = self.plain_float() => float.into(),
            _ => return self.any_value(),
        };
        self.context.session.borrow_mut().numbered.push(Value::NULL);
        Ok(value)
    }

    fn any_value(&mut self) -> Reading<Value> {
        if self.rest().starts_with(b"R:") {
            return self.earlier().and_then(|target| target.as_reference().map(Value::from).ok_or(Failure::Malformed));
        }
        let (number, reference) = {
            let mut session = self.context.session.borrow_mut();
            let number = session.numbered.len() + 1;
            let reference = session.shared.contains(&number).then(Reference::for_cycle);
            session.numbered.push(reference.clone().into());
            (number, reference)
        };
        let value = match self.rest() {
            [b'a', b':', ..] => self.array()?.into(),
            [b'r', b':', ..] => self.earlier()?.dereferenced().into_object().ok_or(Failure::Malformed)?.into(),
            [b'O' | b'C', b':', ..] => {
                // It is recorded before its properties are read.
                let object = self.object(number)?.into();
                if reference.is_none() {
                    return Ok(object);
                }
                object
            }
            [b'E', b':', ..] => self.case()?,
            _ => self.scalar()?,
        };
        if value.as_object().is_some() || reference.is_some() {
            self.record(number, &value)?;
        }
        Ok(reference.map_or(value, Value::from))
    }

    fn record(&self, number: usize, value: &Value) -> Throws<()> {
        let slot = self.context.session.borrow().numbered[number - 1].clone();
        match slot.as_reference() {
            Some(reference) => reference.set(value)?,
            None => self.context.session.borrow_mut().numbered[number - 1] = value.clone(),
        }
        Ok(())
    }

    /// What `r:` or `R:` points at.
    fn earlier(&mut self) -> Reading<Value> {
        self.position += 2;
        let Some(number) = self.length(b';') else {
            self.position -= 2;
            return Err(Failure::Malformed);
        };
        self.context.session.borrow().numbered.get(number.wrapping_sub(1)).cloned().ok_or(Failure::Malformed)
    }

    fn array(&mut self) -> Reading<Array> {
        let start = self.position;
        self.position += 2;
        let Some(count) = self.length_before(b"{") else {
            self.position = start;
            return Err(Failure::Malformed);
        };
        if count > self.rest().len() / 2 {
            return Err(Failure::Malformed);
        }
        self.collect(count)
    }

    fn collect(&mut self, count: usize) -> Reading<Array> {
        let mut array = Array::new();
        self.elements(count, |reader| {
            let key = reader.key()?;
            array.insert(key, reader.value()?);
            Ok(())
        })?;
        Ok(array)
    }

    #[inline(always)]
    fn key(&mut self) -> Reading<Key> {
        if let Some(name) = self.plain_string() {
            return Ok(self.recent_keys.share(name).into());
        }
        self.plain_int().map_or_else(|| self.any_key(), |int| Ok(Key::Int(int)))
    }

    /// What cannot be a key is refused after its head, where PHP stops reading it.
    fn any_key(&mut self) -> Reading<Key> {
        let start = self.position;
        if let [letter @ (b'a' | b'r' | b'R'), b':', ..] = *self.rest() {
            self.position += 2;
            let is_whole = match letter {
                b'a' => self.length(b':').is_some() && self.expect(b"{").is_ok(),
                _ => self.length(b';').is_some(),
            };
            if !is_whole {
                self.position = start;
            }
            return Err(Failure::Malformed);
        }
        Ok(self.scalar()?.plain_key().ok_or(Failure::Malformed)?.into())
    }

    /// Keys and values, and the closing brace.
    fn elements(&mut self, count: usize, mut read_one: impl FnMut(&mut Self) -> Reading<()>) -> Reading<()> {
        let Context { max_depth, depth, .. } = self.context;
        if count > 0 && (1..=depth).contains(&max_depth) {
            warning(format_args!(
                "Maximum depth of {max_depth} exceeded. The depth limit can be changed using the max_depth \
                 unserialize() option or the unserialize_max_depth ini setting"
            ))?;
            return Err(Failure::Malformed);
        }
        self.context.depth += 1;
        for _ in 0..count {
            read_one(self)?;
        }
        self.context.depth = depth;
        self.expect(b"}")
    }

    fn apply_options(&mut self, options: &Array) -> Throws<()> {
        let wrong = |option: &str, demand: &str, given: &Value| {
            type_error(format_args!("unserialize(): Option \"{option}\" must be {demand}, {} given", given.type_name()))
        };
        if let Some(allowed) = options.get("allowed_classes") {
            let name = |name: Value| match name.view() {
                View::String(_) | View::Object(_) => match name.to_str()? {
                    name if objects::has_only_name_bytes(&name) => Ok(name.lowercase()),
                    name => Err(value_error(format_args!(
                        "unserialize(): Option \"allowed_classes\" must be an array of class names, \"{}\" given",
                        name.up_to_nul()
                    ))),
                },
                _ => Err(wrong("allowed_classes", "an array of class names", &name)),
            };
            self.context.allowed_classes = match allowed.view() {
                View::Bool(allows_all) => (!allows_all).then(Rc::default),
                View::Array(names) => Some(names.values().map(name).collect::<Throws<_>>()?),
                _ => return Err(wrong("allowed_classes", "of type array|bool", &allowed)),
            };
        }
        if let Some(limit) = options.get("max_depth") {
            let limit = limit.as_int().ok_or_else(|| wrong("max_depth", "of type int", &limit))?;
            let negative = |_| value_error("unserialize(): Option \"max_depth\" must be greater than or equal to 0");
            (self.context.max_depth, self.context.depth) = (usize::try_from(limit).map_err(negative)?, 0);
        }
        Ok(())
    }
}

/// The number that some digits and an `end` spell, and how many bytes they take.
#[inline(always)]
fn leading_length(text: &[u8], end: u8) -> Option<(usize, usize)> {
    let mut length = 0_usize;
    for (digits, &byte) in text.iter().enumerate() {
        if !byte.is_ascii_digit() {
            return (digits > 0 && byte == end).then_some((length, digits + 1));
        }
        length = length.checked_mul(10)?.checked_add(usize::from(byte - b'0'))?;
    }
    None
}

/// An integer that is out of range gives the nearest as an error.
fn parse_int(word: &str) -> Option<Result<i64, i64>> {
    match word.parse::<i64>().map_err(|failure| *failure.kind()) {
        Ok(int) => Some(Ok(int)),
        Err(std::num::IntErrorKind::PosOverflow) => Some(Err(i64::MAX)),
        Err(std::num::IntErrorKind::NegOverflow) => Some(Err(i64::MIN)),
        Err(_) => None,
    }
}

fn parse_float(word: &str) -> Option<f64> {
    let is_spelled_out = matches!(word, "NAN" | "INF" | "-INF");
    if is_spelled_out || word.bytes().any(|byte| byte.is_ascii_digit()) { word.parse().ok() } else { None }
}

#[builtin]
fn unserialize(data: &[u8], #[default([])] options: &Array) -> Throws<Value> {
    let stored = Reader::run(data, |reader| {
        reader.apply_options(options)?;
        let earlier = reader.context.session.borrow().numbered.len();
        let (value, length) = (reader.value(), data.len());
        if value.is_err() {
            // An outer call must not be able to point at what this one left half made.
            let half_made = reader.context.session.borrow_mut().numbered.split_off(earlier);
            reader.context.session.borrow_mut().numbered.resize(earlier + half_made.len(), Value::NULL);
        }
        match value {
            Err(Failure::Thrown(thrown)) => return Err(thrown),
            _ if data.is_empty() => {}
            Err(_) => warning(format_args!("Error at offset {} of {length} bytes", reader.position))?,
            Ok(_) if reader.rest().is_empty() => {}
            Ok(_) => warning(format_args!("Extra data starting at offset {} of {length} bytes", reader.position))?,
        }
        Ok(value.unwrap_or(Value::FALSE))
    });
    stored.map(Value::into_dereferenced)
}
