//! Finds `?` and `:name` in SQL, and puts the server's own placeholders or quoted values in their place.
//!
//! A value written inside a string or a comment could end it, so the text is split exactly as the server will split
//! it, and what is left open runs to the end.

use std::collections::HashMap;
use std::ops::Range;

use memchr::{memchr, memmem};
use sengi_core::{Array, Key, Str, Value};

use crate::driver::Connection;
use crate::parameter::{PARAM_BOOL, PARAM_INT, PARAM_NULL, Parameter};
use crate::{Failure, Outcome};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    MySql,
    PostgreSql,
}

/// How the server reads SQL at present.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub dialect: Dialect,
    /// Whether a backslash escapes in an ordinary string.
    pub has_backslash_escapes: bool,
    /// The length of the character that a text starts with, where its later bytes can look like ASCII.
    pub character_length: fn(&[u8]) -> usize,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_word_byte(byte: u8) -> bool {
    is_name_byte(byte) || !byte.is_ascii()
}

fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| belongs(byte)).count()
}

/// Each method gives the length of what the text starts with.
impl Syntax {
    fn quoted(self, text: &[u8], has_escapes: bool) -> usize {
        let mut length = 1;
        while let Some(&byte) = text.get(length) {
            length += match byte {
                b'\\' if has_escapes => 2,
                _ if byte != text[0] => (self.character_length)(&text[length..]),
                _ if text.get(length + 1) == Some(&byte) => 2,
                _ => return length + 1,
            };
        }
        text.len()
    }

    fn block_comment(self, text: &[u8]) -> usize {
        let (mut length, mut depth) = (2, 1);
        while depth > 0 {
            match &text[length..] {
                [] => break,
                [b'*', b'/', ..] => (length, depth) = (length + 2, depth - 1),
                [b'/', b'*', ..] if self.dialect == Dialect::PostgreSql => (length, depth) = (length + 2, depth + 1),
                _ => length += 1,
            }
        }
        length
    }

    /// `$tag$ … $tag$`, or else the dollar sign alone.
    fn dollar_quoted(text: &[u8]) -> usize {
        let tag_length = run_length(&text[1..], is_word_byte) + 2;
        if text.get(tag_length - 1) != Some(&b'$') || text[1].is_ascii_digit() {
            return 1;
        }
        memmem::find(&text[tag_length..], &text[..tag_length]).map_or(text.len(), |body| body + 2 * tag_length)
    }

    fn word(self, text: &[u8]) -> usize {
        let mut length = 0;
        while text.get(length).is_some_and(|&byte| is_word_byte(byte) || byte == b'$') {
            length += (self.character_length)(&text[length..]);
        }
        length
    }

    /// Anything but a placeholder.
    fn token(self, text: &[u8]) -> usize {
        let line = || memchr(b'\n', text).unwrap_or(text.len());
        match (self.dialect, text) {
            (_, [b'\'', ..]) | (Dialect::MySql, [b'"', ..]) => self.quoted(text, self.has_backslash_escapes),
            (Dialect::MySql, [b'`', ..]) | (Dialect::PostgreSql, [b'"', ..]) => self.quoted(text, false),
            (Dialect::PostgreSql, [b'e' | b'E', b'\'', ..]) => 1 + self.quoted(&text[1..], true),
            (Dialect::PostgreSql, [b'$', ..]) => Syntax::dollar_quoted(text),
            (_, [b'/', b'*', ..]) => self.block_comment(text),
            (Dialect::MySql, [b'#', ..] | [b'-', b'-', ..=b' ' | 0x7f, ..]) => line(),
            (Dialect::PostgreSql, [b'-', b'-', ..]) => line(),
            (_, [repeated @ (b':' | b'?'), ..]) => run_length(text, |byte| byte == *repeated),
            _ => self.word(text).max(1),
        }
    }
}

enum Mark {
    /// With its position among all, or its name and colon.
    Placeholder(Key),
    /// `??`, for an operator that has a question mark.
    Escape,
}

/// SQL with the places that PDO changes.
pub struct Template {
    sql: Str,
    marks: Vec<(Range<usize>, Mark)>,
}

fn invalid(detail: &str) -> Failure {
    Failure::misuse("HY093", detail)
}

/// Finds parameters by their keys.
pub struct Supply<'a> {
    named: HashMap<&'a [u8], &'a Parameter>,
    positional: HashMap<i64, &'a Parameter>,
}

impl<'a> Supply<'a> {
    pub fn of(parameters: &'a [Parameter]) -> Supply<'a> {
        let mut supply = Supply { named: HashMap::new(), positional: HashMap::new() };
        for parameter in parameters {
            match &parameter.key {
                Key::Int(position) => supply.positional.insert(*position, parameter),
                Key::String(name) => supply.named.insert(name.as_bytes(), parameter),
            };
        }
        supply
    }

    fn get(&self, key: &Key) -> Option<&'a Parameter> {
        match key {
            Key::Int(position) => self.positional.get(position).copied(),
            Key::String(name) => self.named.get(name.as_bytes()).copied(),
        }
    }

    /// Where the server does the binding, a named placeholder can be bound by its position too.
    pub fn find(&self, key: &Key, position: usize) -> Option<&'a Parameter> {
        self.get(key).or_else(|| self.get(&Key::Int(position as i64)))
    }
}

impl Template {
    pub fn parse(sql: &Str, syntax: Syntax) -> Outcome<Template> {
        let (mut marks, mut start, mut positions, mut has_names) = (Vec::new(), 0, 0, false);
        while start < sql.len() {
            let follows_word = start > 0 && sql[start - 1].is_ascii_alphanumeric();
            let (length, mark) = match &sql[start..] {
                [b'?', b'?', ..] if syntax.dialect == Dialect::PostgreSql => (2, Some(Mark::Escape)),
                [b'?', rest @ ..] if rest.first() != Some(&b'?') => {
                    positions += 1;
                    (1, Some(Mark::Placeholder(Key::Int(positions - 1))))
                }
                [b':', name @ ..] if !follows_word && name.first().copied().is_some_and(is_name_byte) => {
                    let length = 1 + run_length(name, is_name_byte);
                    has_names = true;
                    (length, Some(Mark::Placeholder(Key::String(sql.slice(start..start + length)))))
                }
                rest => (syntax.token(rest), None),
            };
            marks.extend(mark.map(|mark| (start..start + length, mark)));
            start += length;
        }
        if has_names && positions > 0 {
            return Err(invalid("mixed named and positional parameters"));
        }
        Ok(Template { sql: sql.clone(), marks })
    }

    /// In order, with repetitions.
    pub fn placeholders(&self) -> impl Iterator<Item = &Key> {
        self.marks.iter().filter_map(|(_, mark)| if let Mark::Placeholder(key) = mark { Some(key) } else { None })
    }

    /// The text with each placeholder as `spell` writes it.
    pub fn rewritten(&self, mut spell: impl FnMut(&Key, &mut Vec<u8>) -> Outcome<()>) -> Outcome<Str> {
        if self.marks.is_empty() {
            return Ok(self.sql.clone());
        }
        let (mut text, mut done) = (Vec::with_capacity(self.sql.len()), 0);
        for (span, mark) in &self.marks {
            text.extend_from_slice(&self.sql[done..span.start]);
            match mark {
                Mark::Placeholder(key) => spell(key, &mut text)?,
                Mark::Escape => text.push(b'?'),
            }
            done = span.end;
        }
        text.extend_from_slice(&self.sql[done..]);
        Ok(text.into())
    }

    /// Refuses a name that is bound and not in the text.
    pub fn check_names(&self, parameters: &[Parameter]) -> Outcome<()> {
        let known: Array = self.placeholders().map(|key| (key, true)).collect();
        let is_stray =
            |parameter: &Parameter| matches!(parameter.key, Key::String(_)) && !known.contains(&parameter.key);
        if parameters.iter().any(is_stray) { Err(invalid("parameter was not defined")) } else { Ok(()) }
    }

    /// The text with the values in it, as literals.
    pub fn filled(&self, parameters: &[Parameter], connection: &dyn Connection) -> Outcome<Str> {
        let count = self.placeholders().count();
        let repeats_names = parameters.len() < count && self.placeholders().any(|key| matches!(key, Key::String(_)));
        if !parameters.is_empty() && parameters.len() != count && !repeats_names {
            return Err(invalid("number of bound variables does not match number of tokens"));
        }
        let supply = Supply::of(parameters);
        self.rewritten(|key, text| {
            if parameters.is_empty() {
                // The server gets to complain of it.
                text.extend_from_slice(if let Key::String(name) = key { name } else { b"?" });
                return Ok(());
            }
            let parameter = supply.get(key).ok_or_else(|| invalid("parameter was not defined"))?;
            let literal = literal(parameter, connection)?;
            // Two minus signs would start a comment.
            if text.ends_with(b"-") && literal.starts_with(b"-") {
                text.push(b' ');
            }
            text.extend(literal);
            Ok(())
        })
    }
}

fn literal(parameter: &Parameter, connection: &dyn Connection) -> Outcome<Vec<u8>> {
    let value: Value = parameter.value();
    match parameter.kind() {
        _ if value.is_null() => Ok(b"NULL".to_vec()),
        PARAM_NULL => Ok(b"NULL".to_vec()),
        PARAM_BOOL => Ok(connection.boolean(value.is_truthy()).into()),
        PARAM_INT => Ok(value.to_int()?.to_string().into()),
        _ => connection.quote(&parameter.bytes()?, parameter.flagged_kind),
    }
}
