//! The syntax of messages, such as `{n, plural, one {# file} other {# files}}`.

use std::collections::BTreeSet;

use crate::codes::{U_DEFAULT_KEYWORD_MISSING, U_ILLEGAL_ARGUMENT_ERROR, U_PATTERN_SYNTAX_ERROR, U_UNMATCHED_BRACES};

/// Deeper nesting is refused, which bounds the recursion.
const MAX_DEPTH: usize = 100;
const SIMPLE_KINDS: [&str; 6] = ["number", "date", "time", "spellout", "ordinal", "duration"];

pub enum Part {
    Text(String),
    /// `#`, the number of the plural around it.
    Count,
    Argument(String, Use),
}

pub type Cases = Vec<(String, Vec<Part>)>;

pub enum Use {
    Plain,
    Simple {
        kind: String,
        style: String,
    },
    Select(Cases),
    Plural {
        is_ordinal: bool,
        offset: f64,
        cases: Cases,
    },
    /// Each applies from its limit on.
    Choice(Vec<(f64, Vec<Part>)>),
}

pub struct Message {
    pub parts: Vec<Part>,
    /// The arguments that are used as numbers somewhere.
    pub numeric: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Nothing,
    Select,
    Plural,
    Choice,
}

/// A failure is a status code.
type Parsed<T> = Result<T, i64>;

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    numeric: BTreeSet<String>,
}

pub fn parse(pattern: &str) -> Parsed<Message> {
    if pattern.is_empty() {
        return Err(U_ILLEGAL_ARGUMENT_ERROR);
    }
    let mut parser = Parser { rest: pattern, depth: 0, numeric: BTreeSet::new() };
    Ok(Message { parts: parser.parts(Within::Nothing)?, numeric: parser.numeric })
}

impl<'a> Parser<'a> {
    fn take(&mut self, wanted: char) -> bool {
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, wanted: char) -> Parsed<()> {
        if self.rest.is_empty() {
            return Err(U_UNMATCHED_BRACES);
        }
        if self.take(wanted) { Ok(()) } else { Err(U_PATTERN_SYNTAX_ERROR) }
    }

    /// With the space around it.
    fn word(&mut self, also: &str) -> &'a str {
        let text = self.rest.trim_start();
        let is_end = |it: char| it.is_whitespace() || it.is_ascii_punctuation() && it != '_' && !also.contains(it);
        let (word, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
        self.rest = rest.trim_start();
        word
    }

    /// Stops before the brace or the bar that ends them.
    fn parts(&mut self, within: Within) -> Parsed<Vec<Part>> {
        let is_special = |it: char| match it {
            '#' => within == Within::Plural,
            '|' => within == Within::Choice,
            _ => "{}".contains(it),
        };
        let (mut parts, mut text, mut is_quoted) = (Vec::new(), String::new(), false);
        while let Some(character) = self.rest.chars().next() {
            if !is_quoted && within != Within::Nothing && "}|".contains(character) && is_special(character) {
                break;
            }
            self.take(character);
            match character {
                '\'' if self.take('\'') => text.push('\''),
                '\'' if is_quoted || self.rest.starts_with(is_special) => is_quoted = !is_quoted,
                '{' | '#' if !is_quoted && is_special(character) => {
                    parts.push(Part::Text(std::mem::take(&mut text)));
                    parts.push(if character == '#' { Part::Count } else { self.argument()? });
                }
                _ => text.push(character),
            }
        }
        parts.push(Part::Text(text));
        Ok(parts)
    }

    fn argument(&mut self) -> Parsed<Part> {
        self.depth += 1;
        let name = self.word("");
        if name.is_empty() || self.depth > MAX_DEPTH {
            return Err(if self.rest.is_empty() { U_UNMATCHED_BRACES } else { U_PATTERN_SYNTAX_ERROR });
        }
        let kind = if self.take(',') { Some(self.word("").to_ascii_lowercase()) } else { None };
        let has_style = kind.is_some() && self.take(',');
        let usage = match kind.as_deref() {
            None => Use::Plain,
            Some("select") => Use::Select(self.cases(Within::Select)?),
            Some(kind @ ("plural" | "selectordinal")) => {
                let offset = self.offset()?;
                Use::Plural { is_ordinal: kind != "plural", offset, cases: self.cases(Within::Plural)? }
            }
            Some("choice") => Use::Choice(self.choices()?),
            Some(kind) if SIMPLE_KINDS.contains(&kind) => {
                Use::Simple { kind: kind.into(), style: if has_style { self.style() } else { String::new() } }
            }
            Some(_) => return Err(U_ILLEGAL_ARGUMENT_ERROR),
        };
        if !matches!(kind.as_deref(), None | Some("select" | "date" | "time")) {
            self.numeric.insert(name.into());
        }
        self.expect('}')?;
        self.depth -= 1;
        Ok(Part::Argument(name.into(), usage))
    }

    fn style(&mut self) -> String {
        let mut is_quoted = false;
        let end = self.rest.find(|character| {
            is_quoted ^= character == '\'';
            !is_quoted && character == '}'
        });
        let style;
        (style, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        style.trim().into()
    }

    fn offset(&mut self) -> Parsed<f64> {
        let Some(rest) = self.rest.trim_start().strip_prefix("offset:") else { return Ok(0.0) };
        self.rest = rest;
        self.word(".-").parse().map_err(|_| U_PATTERN_SYNTAX_ERROR)
    }

    fn cases(&mut self, within: Within) -> Parsed<Cases> {
        let mut cases = Cases::new();
        loop {
            let selector = self.word(if within == Within::Plural { "=.-" } else { "" });
            if selector.is_empty() {
                break;
            }
            self.expect('{')?;
            cases.push((selector.into(), self.parts(within)?));
            self.expect('}')?;
        }
        if cases.iter().any(|case| case.0 == "other") { Ok(cases) } else { Err(U_DEFAULT_KEYWORD_MISSING) }
    }

    fn choices(&mut self) -> Parsed<Vec<(f64, Vec<Part>)>> {
        let mut choices = Vec::new();
        loop {
            let (limit, rest) = self.rest.split_once(['#', '<', '≤']).ok_or(U_PATTERN_SYNTAX_ERROR)?;
            let is_exclusive = self.rest[limit.len()..].starts_with('<');
            let limit: f64 = limit.trim().replace('∞', "inf").parse().map_err(|_| U_PATTERN_SYNTAX_ERROR)?;
            self.rest = rest;
            choices.push((if is_exclusive { limit.next_up() } else { limit }, self.parts(Within::Choice)?));
            if !self.take('|') {
                return Ok(choices);
            }
        }
    }
}
