//! Turns values into JSON text.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Deref;

use sengi_core::abi::declaration::Visibility;
use sengi_core::array::KeyRef;
use sengi_core::bytes::Lanes;
use sengi_core::value::{float, numeric};
use sengi_core::{
    Global, Number, Object, OrFalse, Str, StrBuilder, Thrown, Throws, Value, View, builtin, bytes, constants,
};
use sengi_strings::short_float;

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

const HEX_FLAGS: i64 = JSON_HEX_TAG | JSON_HEX_AMP | JSON_HEX_APOS;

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

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    List,
    Map,
    /// A map without the names that are not public.
    Properties,
}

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
                let step = array.guard_recursion(|| {
                    self.members(array.lent_iter(), if is_list { Shape::List } else { Shape::Map })
                });
                step.unwrap_or_else(|| self.fail(Problem::Recursion, "null"))?;
            }
            View::Object(object) if OPEN_OBJECTS.borrow().contains(&object.id()) => {
                self.fail(Problem::Recursion, "null")?
            }
            View::Object(object) => {
                OPEN_OBJECTS.borrow_mut().push(object.id());
                let step = self.object(object);
                // Another fiber may have opened more meanwhile.
                let mut open = OPEN_OBJECTS.borrow_mut();
                open.iter().rposition(|&id| id == object.id()).map(|position| open.swap_remove(position));
                step?;
            }
            View::Reference(reference) => self.value(&reference.get())?,
            View::Resource(_) => self.fail(Problem::UnsupportedType, "null")?,
        }
        Ok(())
    }

    fn float(&mut self, number: f64) {
        let start = self.out.len();
        if !short_float::try_push(&mut self.out, number) {
            self.out.append(float::to_serialized(number).lowercase());
        }
        if self.has(JSON_PRESERVE_ZERO_FRACTION) && !self.out[start..].contains(&b'.') {
            self.out.append(".0");
        }
    }

    fn object(&mut self, object: &Object) -> Step {
        if let Some(method) = object.class().magic.json_serialize {
            let replacement = method.call_on(object, [])?;
            if replacement.as_object() != Some(object) {
                return self.value(&replacement);
            }
        } else if object.class().is_enum() {
            let backing = object.case_value();
            return if backing.is_null() { self.fail(Problem::UnbackedEnum, "0") } else { self.value(&backing) };
        }
        let properties = match object.overridden_properties()? {
            Some(shown) => shown,
            None if has_only_slots(object) => return self.members(public_slots(object), Shape::Map),
            None => object.visible_properties(None)?,
        };
        self.members(properties.lent_iter(), Shape::Properties)
    }

    fn members<'a>(
        &mut self,
        members: impl Iterator<Item = (KeyRef<'a>, impl Deref<Target = Value>)>,
        shape: Shape,
    ) -> Step {
        let [opening, closing] = if shape == Shape::List { *b"[]" } else { *b"{}" };
        self.out.push(opening);
        self.depth += 1;
        let mut is_first = true;
        for (key, value) in members {
            if shape == Shape::Properties && matches!(key, KeyRef::String(name) if name.first() == Some(&0)) {
                continue;
            }
            if !std::mem::take(&mut is_first) {
                self.out.push(b',');
            }
            self.new_line();
            if shape != Shape::List {
                self.key(key)?;
            }
            match value.view() {
                View::Int(int) => self.out.push_int(int),
                View::String(text) if !self.has(JSON_NUMERIC_CHECK) => self.string(text, "null")?,
                _ => self.value(&value)?,
            }
        }
        if self.depth as i64 > self.deepest {
            self.fail(Problem::Depth, "")?;
        }
        self.depth -= 1;
        if !is_first {
            self.new_line();
        }
        self.out.push(closing);
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self, key: KeyRef) -> Step {
        match key {
            KeyRef::String(name) => self.string(name, "\"\"")?,
            KeyRef::Bytes(name) => self.string(name, "\"\"")?,
            KeyRef::Int(int) => self.string(&Str::from_int(int), "")?,
        }
        self.out.push(b':');
        if self.has(JSON_PRETTY_PRINT) {
            self.out.push(b' ');
        }
        Ok(())
    }

    #[inline(always)]
    fn new_line(&mut self) {
        if self.has(JSON_PRETTY_PRINT) {
            self.out.push(b'\n');
            self.out.push_repeated(b' ', 4 * self.depth);
        }
    }

    /// How many bytes at the start need no escape.
    #[inline(always)]
    fn plain_length(&self, text: &[u8]) -> usize {
        let special = |lanes: Lanes| {
            let any_of = |marks: [u8; 3]| marks.into_iter().fold(0, |found, mark| found | lanes.equal_to(mark));
            let markup = if self.has(HEX_FLAGS) { any_of(*b"<>&") | lanes.equal_to(b'\'') } else { 0 };
            lanes.below_or_high(b' ') | any_of(*br#""\/"#) | markup
        };
        bytes::position(text, special).unwrap_or(text.len())
    }

    #[inline(always)]
    fn string(&mut self, text: &[u8], placeholder: &str) -> Step {
        if self.plain_length(text) < text.len() {
            return self.escaped_string(text, placeholder);
        }
        self.out.push(b'"');
        self.out.append(text);
        self.out.push(b'"');
        Ok(())
    }

    #[inline(never)]
    fn escaped_string(&mut self, mut text: &[u8], placeholder: &str) -> Step {
        let start = self.out.len();
        self.out.push(b'"');
        loop {
            let (plain, rest) = text.split_at(self.plain_length(text));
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

    #[inline(never)]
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

/// Whether all its properties are declared, and reading them runs no code.
fn has_only_slots(object: &Object) -> bool {
    let is_lazy = object.lazy_plan().is_some() || object.proxied().is_some();
    let has_hooks = object.class().instance_properties().iter().any(|property| property.get_hook.is_some());
    !is_lazy && !has_hooks && object.dynamic_properties().is_empty()
}

fn public_slots(object: &Object) -> impl Iterator<Item = (KeyRef<'static>, Cow<'static, Value>)> {
    let properties = object.class().instance_properties().iter().copied();
    let public = properties.filter(|property| property.visibility() == Visibility::Public && !property.is_hidden());
    public
        .filter_map(|property| Some((KeyRef::String(&property.name), Cow::Owned(object.listed_value(property).ok()??))))
}

#[inline]
fn first_character(text: &[u8]) -> (Option<char>, usize) {
    use sengi_strings::html::charset::{Charset, Unit};
    if let [byte @ 0..0x80, ..] = *text {
        return (Some(byte.into()), 1);
    }
    match Charset::Utf8.first_unit(text) {
        Unit::Character(length, character) => (character, length),
        Unit::Malformed(length) => (None, length),
    }
}

#[builtin]
fn json_encode(value: &Value, #[default(0)] flags: i64, #[default(512)] depth: i64) -> Throws<OrFalse<Str>> {
    let mut encoder =
        Encoder { out: StrBuilder::with_capacity(200), flags, depth: 0, deepest: (depth as i32).into(), problem: None };
    if let Err(Stop::Threw(thrown)) = encoder.value(value) {
        return Err(thrown);
    }
    let is_partial = encoder.has(JSON_PARTIAL_OUTPUT_ON_ERROR);
    conclude(encoder.problem, if is_partial { flags & !JSON_THROW_ON_ERROR } else { flags })?;
    Ok((is_partial || encoder.problem.is_none()).then(|| encoder.out.finish()).into())
}
