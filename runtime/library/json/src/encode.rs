//! Turns values into JSON text.

use std::cell::RefCell;

use sengi_core::value::{float, numeric};
use sengi_core::{
    Array, Global, Key, Number, Object, OrFalse, Str, StrBuilder, Thrown, Throws, Value, View, builtin, constants,
};

use crate::problem::{JSON_INVALID_UTF8_IGNORE, JSON_INVALID_UTF8_SUBSTITUTE, JSON_THROW_ON_ERROR, Problem, conclude};

constants! {
    const JSON_HEX_TAG: i64 = 1;
    const JSON_HEX_AMP: i64 = 1 << 1;
    const JSON_HEX_APOS: i64 = 1 << 2;
    const JSON_HEX_QUOT: i64 = 1 << 3;
    const JSON_FORCE_OBJECT: i64 = 1 << 4;
    const JSON_NUMERIC_CHECK: i64 = 1 << 5;
    const JSON_UNESCAPED_SLASHES: i64 = 1 << 6;
    const JSON_PRETTY_PRINT: i64 = 1 << 7;
    const JSON_UNESCAPED_UNICODE: i64 = 1 << 8;
    const JSON_PARTIAL_OUTPUT_ON_ERROR: i64 = 1 << 9;
    const JSON_PRESERVE_ZERO_FRACTION: i64 = 1 << 10;
    const JSON_UNESCAPED_LINE_TERMINATORS: i64 = 1 << 11;
}

/// The ids of the objects that are being encoded, also by an outer call. `jsonSerialize` may well dump or compare
/// its object, so the mark that those walks share would not do.
static OPEN_OBJECTS: Global<RefCell<Vec<i64>>> = Global::new(RefCell::new(Vec::new()));

/// The bytes that no flag escapes.
const IS_PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], b' ');
    while byte.is_ascii() {
        table[byte as usize] = !matches!(byte, b'"' | b'\\' | b'/' | b'<' | b'>' | b'&' | b'\'');
        byte += 1;
    }
    table
};

enum Stop {
    Failed,
    Threw(Thrown),
}

impl From<Thrown> for Stop {
    fn from(thrown: Thrown) -> Stop {
        Stop::Threw(thrown)
    }
}

type Step = Result<(), Stop>;

struct Encoder {
    out: StrBuilder,
    flags: i64,
    depth: usize,
    deepest: i64,
    problem: Option<Problem>,
}

impl Encoder {
    fn has(&self, flag: i64) -> bool {
        self.flags & flag != 0
    }

    /// Goes on with a placeholder if partial output is wanted.
    fn fail(&mut self, problem: Problem, placeholder: &str) -> Step {
        self.problem = Some(problem);
        self.out.append(placeholder);
        if self.has(JSON_PARTIAL_OUTPUT_ON_ERROR) { Ok(()) } else { Err(Stop::Failed) }
    }

    fn value(&mut self, value: &Value) -> Step {
        match value.view() {
            View::Null => self.out.append("null"),
            View::Bool(truth) => self.out.append(if truth { "true" } else { "false" }),
            View::Int(int) => self.out.push_int(int),
            View::Float(number) if number.is_finite() => self.float(number),
            // The rest is still encoded, so a later problem replaces this one.
            View::Float(_) => _ = self.fail(Problem::NotFinite, "0"),
            View::String(text) => match self.has(JSON_NUMERIC_CHECK).then(|| numeric::parse(text)).flatten() {
                Some(Number::Int(int)) => self.out.push_int(int),
                Some(Number::Float(number)) if number.is_finite() => self.float(number),
                _ => self.string(text, "null")?,
            },
            View::Array(array) => {
                let is_list = !self.has(JSON_FORCE_OBJECT) && array.is_list();
                let step = array.guard_recursion(|| self.members(array, is_list));
                step.unwrap_or_else(|| self.fail(Problem::Recursion, "null"))?;
            }
            View::Object(object) if OPEN_OBJECTS.borrow().contains(&object.id()) => {
                self.fail(Problem::Recursion, "null")?
            }
            View::Object(object) => {
                OPEN_OBJECTS.borrow_mut().push(object.id());
                let step = self.object(object);
                OPEN_OBJECTS.borrow_mut().retain(|&id| id != object.id());
                step?;
            }
            View::Resource(_) | View::Reference(_) => self.fail(Problem::UnsupportedType, "null")?,
        }
        Ok(())
    }

    fn float(&mut self, number: f64) {
        let text = float::to_serialized(number).lowercase();
        self.out.append(&text);
        if self.has(JSON_PRESERVE_ZERO_FRACTION) && !text.contains(&b'.') {
            self.out.append(".0");
        }
    }

    fn object(&mut self, object: &Object) -> Step {
        if object.is_a("JsonSerializable") {
            let replacement = object.call_method("jsonSerialize", [])?;
            if replacement.as_object() != Some(object) {
                return self.value(&replacement);
            }
        } else if object.class().is_enum() {
            let backing = object.field("value");
            return if backing.is_null() { self.fail(Problem::UnbackedEnum, "0") } else { self.value(&backing) };
        }
        let properties = object.overridden_properties()?.map_or_else(|| object.visible_properties(None), Ok)?;
        let is_public = |key: &Key| !matches!(key, Key::String(name) if name.starts_with(b"\0"));
        if properties.keys().all(|key| is_public(&key)) {
            return self.members(&properties, false);
        }
        self.members(&properties.iter().filter(|(key, _)| is_public(key)).collect(), false)
    }

    fn members(&mut self, members: &Array, is_list: bool) -> Step {
        let [opening, closing] = if is_list { *b"[]" } else { *b"{}" };
        self.out.push(opening);
        self.depth += 1;
        for (index, (key, value)) in members.iter().enumerate() {
            if index > 0 {
                self.out.push(b',');
            }
            self.new_line();
            if !is_list {
                self.string(&key.to_str(), "\"\"")?;
                self.out.append(if self.has(JSON_PRETTY_PRINT) { ": " } else { ":" });
            }
            self.value(&value)?;
        }
        if self.depth as i64 > self.deepest {
            self.fail(Problem::Depth, "")?;
        }
        self.depth -= 1;
        if !members.is_empty() {
            self.new_line();
        }
        self.out.push(closing);
        Ok(())
    }

    #[inline]
    fn new_line(&mut self) {
        if self.has(JSON_PRETTY_PRINT) {
            self.out.push(b'\n');
            self.out.push_repeated(b' ', 4 * self.depth);
        }
    }

    fn string(&mut self, mut text: &[u8], placeholder: &str) -> Step {
        let start = self.out.len();
        self.out.push(b'"');
        loop {
            let (plain, rest) = text.split_at(text.iter().take_while(|&&byte| IS_PLAIN[usize::from(byte)]).count());
            self.out.append(plain);
            if rest.is_empty() {
                self.out.push(b'"');
                return Ok(());
            }
            let (character, length) = first_character(rest);
            match character {
                Some(character) => self.character(character),
                None if self.has(JSON_INVALID_UTF8_IGNORE) => {}
                None if self.has(JSON_INVALID_UTF8_SUBSTITUTE) => self.character(char::REPLACEMENT_CHARACTER),
                None => {
                    self.out.truncate(start);
                    return self.fail(Problem::Utf8, placeholder);
                }
            }
            text = &rest[length..];
        }
    }

    fn character(&mut self, character: char) {
        let mut buffer = [0; 4];
        self.out.append(match character {
            '"' if self.has(JSON_HEX_QUOT) => r"\u0022",
            '"' => r#"\""#,
            '\\' => r"\\",
            '/' if !self.has(JSON_UNESCAPED_SLASHES) => r"\/",
            '<' if self.has(JSON_HEX_TAG) => r"\u003C",
            '>' if self.has(JSON_HEX_TAG) => r"\u003E",
            '&' if self.has(JSON_HEX_AMP) => r"\u0026",
            '\'' if self.has(JSON_HEX_APOS) => r"\u0027",
            '\x08' => r"\b",
            '\x0C' => r"\f",
            '\n' => r"\n",
            '\r' => r"\r",
            '\t' => r"\t",
            '\u{2028}' | '\u{2029}' if !self.has(JSON_UNESCAPED_LINE_TERMINATORS) => return self.code_units(character),
            ' '..='\x7F' => character.encode_utf8(&mut buffer),
            '\u{80}'.. if self.has(JSON_UNESCAPED_UNICODE) => character.encode_utf8(&mut buffer),
            _ => return self.code_units(character),
        });
    }

    fn code_units(&mut self, character: char) {
        for unit in character.encode_utf16(&mut [0; 2]) {
            self.out.append(r"\u");
            self.out.append(unit.to_be_bytes().map(sengi_strings::hex::lowercase_digits).as_flattened());
        }
    }
}

fn first_character(text: &[u8]) -> (Option<char>, usize) {
    use sengi_strings::html::charset::{Charset, Unit};
    match Charset::Utf8.first_unit(text) {
        Unit::Character(length, character) => (character, length),
        Unit::Malformed(length) => (None, length),
    }
}

#[builtin(uses = "JsonException")]
fn json_encode(value: &Value, #[default(0)] flags: i64, #[default(512)] depth: i64) -> Throws<OrFalse<Str>> {
    let mut encoder =
        Encoder { out: StrBuilder::new(), flags, depth: 0, deepest: (depth as i32).into(), problem: None };
    if let Err(Stop::Threw(thrown)) = encoder.value(value) {
        return Err(thrown);
    }
    let is_partial = encoder.has(JSON_PARTIAL_OUTPUT_ON_ERROR);
    conclude(encoder.problem, if is_partial { flags & !JSON_THROW_ON_ERROR } else { flags })?;
    Ok((is_partial || encoder.problem.is_none()).then(|| encoder.out.finish()).into())
}
