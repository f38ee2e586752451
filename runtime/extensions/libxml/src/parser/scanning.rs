//! Looking at the input, and complaining about it.

use std::fmt::Display;

use sengi_core::Str;

use super::{Parsed, Parser, Stop};
use crate::diagnostics::{Diagnostic, Excerpt, Level, MAX_COMPLAINTS};
use crate::names;

/// How many different names are shared. Past that, a stream of ever new names must not fill memory.
const MAX_SHARED_NAMES: usize = 10_000;

impl Parser {
    pub(super) fn rest(&self) -> &[u8] {
        &self.input.text[self.input.at..]
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    pub(super) fn sees(&self, text: &str) -> bool {
        self.rest().starts_with(text.as_bytes())
    }

    pub(super) fn accept(&mut self, text: &str) -> bool {
        let is_here = self.sees(text);
        if is_here {
            self.input.at += text.len();
        }
        is_here
    }

    pub(super) fn take(&mut self, length: usize) -> Str {
        let taken = self.rest()[..length].into();
        self.input.at += length;
        taken
    }

    pub(super) fn skip_spaces(&mut self) -> bool {
        let count = self.rest().iter().take_while(|&&byte| names::is_space(byte)).count();
        self.input.at += count;
        count > 0
    }

    pub(super) fn share(&mut self, name: &[u8]) -> Str {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let name = Str::from(name);
            if self.names.len() < MAX_SHARED_NAMES {
                self.names.insert(name.clone());
            }
            name
        })
    }

    pub(super) fn name(&mut self) -> Option<Str> {
        let length = Some(names::name_length(self.rest())).filter(|&length| length > 0)?;
        let text = std::mem::take(&mut self.input.text);
        let name = self.share(&text[self.input.at..][..length]);
        self.input.text = text;
        self.input.at += length;
        Some(name)
    }

    /// Text in quotes, as it stands.
    pub(super) fn literal(&mut self) -> Option<Str> {
        let quote = self.peek().filter(|quote| b"\"'".contains(quote))?;
        let length = memchr::memchr(quote, &self.rest()[1..])?;
        self.input.at += 1;
        let literal = self.take(length);
        self.input.at += 1;
        Some(literal)
    }

    pub(super) fn may_grow(&self) -> bool {
        !self.is_complete && self.outer_inputs.is_empty()
    }

    /// Waits for more input, if more can come.
    pub(super) fn starve(&mut self) -> Parsed<()> {
        if !self.may_grow() {
            return Ok(());
        }
        self.check_length(self.rest().len())?;
        Err(Stop::Starved)
    }

    pub(super) fn check_length(&mut self, length: usize) -> Parsed<()> {
        if length > self.options.length_limit() {
            return Err(self.fail(114, "Resource limit exceeded: Buffer size limit exceeded, try XML_PARSE_HUGE"));
        }
        Ok(())
    }

    /// Waits until this text lies ahead.
    pub(super) fn await_text(&mut self, end: &str) -> Parsed<()> {
        let start = std::mem::take(&mut self.searched);
        if self.may_grow() && memchr::memmem::find(&self.rest()[start..], end.as_bytes()).is_none() {
            self.searched = self.rest().len().saturating_sub(end.len());
            return self.starve();
        }
        Ok(())
    }

    /// Waits until all of a tag or a doctype lies ahead.
    pub(super) fn await_markup(&mut self) -> Parsed<()> {
        let start = std::mem::take(&mut self.searched);
        if !self.may_grow() {
            return Ok(());
        }
        let has_new_end = memchr::memchr(b'>', &self.rest()[start..]).is_some();
        if has_new_end && markup_length(self.rest()).is_some() {
            return Ok(());
        }
        self.searched = self.rest().len();
        self.starve()
    }

    pub fn complain(&mut self, level: Level, code: i64, message: impl Display) {
        let hides_bad_bytes = self.has_bad_bytes && self.unread() == 0 && level == Level::Fatal;
        let (code, message) = match hides_bad_bytes {
            true => (81, "Invalid bytes in character encoding".into()),
            false => (code, Str::formatted(message)),
        };
        if level == Level::Fatal {
            self.failure.get_or_insert(code);
        }
        self.complaint_count += 1;
        if self.complaint_count > MAX_COMPLAINTS {
            return;
        }
        let (line, column) = self.position();
        let diagnostic = Diagnostic { level, code, message, file: self.url.clone(), line, column };
        self.complaints.push((diagnostic, Excerpt::around(&self.document().text, self.document().at)));
    }

    /// An error after which parsing goes on, to find others or to recover.
    pub(super) fn flaw(&mut self, code: i64, message: impl Display) {
        self.complain(Level::Fatal, code, message);
    }

    /// An error that ends parsing.
    pub(super) fn fail(&mut self, code: i64, message: impl Display) -> Stop {
        self.flaw(code, message);
        Stop::Malformed
    }
}

/// The length of the tag or declaration that the text starts with.
pub(super) fn markup_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    let mut is_in_subset = false;
    loop {
        let end: &[u8] = match &text[at..] {
            [] => return None,
            [b'>', ..] if !is_in_subset => return Some(at + 1),
            [b'"', ..] => b"\"",
            [b'\'', ..] => b"'",
            [b'<', b'!', b'-', b'-', ..] if is_in_subset => b"-->",
            [b'<', b'?', ..] if is_in_subset => b"?>",
            [byte, ..] => {
                is_in_subset = (is_in_subset || *byte == b'[') && *byte != b']';
                at += 1;
                continue;
            }
        };
        at += 1 + memchr::memmem::find(&text[at + 1..], end)? + end.len();
    }
}

/// Where the first character is that XML forbids, in valid UTF-8.
pub(super) fn forbidden_character(text: &[u8]) -> Option<usize> {
    (0..text.len()).find(|&index| match text[index] {
        byte @ ..b' ' => !names::is_space(byte),
        0xEF => matches!(text[index + 1..], [0xBF, 0xBE | 0xBF, ..]),
        _ => false,
    })
}
