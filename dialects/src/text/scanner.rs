//! Reads words, names and punctuation. Line breaks are only space, and a comment runs from `;` to the end of its line.

use std::str::FromStr;

use derive_more::{Display, Error};

use super::Name;

/// Why a text is not a module, and where. Lines and columns count from 1, and columns are characters.
#[derive(Debug, Display, Error, PartialEq, Eq)]
#[display("{line}:{column}: {message}")]
pub struct Mistake {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

pub type Parsed<T> = Result<T, Mistake>;

/// A place in the text, always at the start of a token. A copy remembers it.
#[derive(Clone, Copy)]
pub struct Scanner<'t> {
    text: &'t str,
    offset: usize,
    pub line: u32,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Scanner<'t> {
        let mut scanner = Scanner { text: text.strip_prefix('\u{feff}').unwrap_or(text), offset: 0, line: 1 };
        scanner.advance(0);
        scanner
    }

    fn rest(&self) -> &'t str {
        &self.text[self.offset..]
    }

    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    /// Passes a token of so many bytes, and the space after it.
    fn advance(&mut self, length: usize) {
        let mut rest = self.rest()[length..].trim_start();
        while rest.starts_with(';') {
            rest = rest.trim_start_matches(|it| it != '\n').trim_start();
        }
        let end = self.text.len() - rest.len();
        self.line += self.text[self.offset..end].matches('\n').count() as u32;
        self.offset = end;
    }

    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        let column = self.text[..self.offset].chars().rev().take_while(|&it| it != '\n').count() as u32 + 1;
        Mistake { line: self.line, column, message: message.into() }
    }

    pub fn expected(&self, what: &str) -> Mistake {
        self.mistake(match (self.peek_word(), self.rest().chars().next()) {
            (_, None) => format!("expected {what}, found the end of the file"),
            ("", Some(character)) => format!("expected {what}, found `{}`", character.escape_debug()),
            (word, _) => format!("expected {what}, found `{word:.40}`"),
        })
    }

    fn peek_while(&self, belongs: impl Fn(char) -> bool) -> &'t str {
        self.rest().split(|character| !belongs(character)).next().unwrap_or_default()
    }

    pub fn peek_word(&self) -> &'t str {
        self.peek_while(|it| it.is_ascii_alphanumeric() || it == '_' || it == '-')
    }

    /// Takes the next word if it has a meaning.
    pub fn take_if<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        meaning(word).inspect(|_| self.advance(word.len()))
    }

    pub fn take_keyword(&mut self, keyword: &str) -> bool {
        self.take_if(|word| (word == keyword).then_some(())).is_some()
    }

    pub fn word<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        self.take_if(|word| word.parse().ok()).ok_or_else(|| self.expected(what))
    }

    pub fn is_at(&self, mark: char) -> bool {
        self.rest().starts_with(mark)
    }

    pub fn take(&mut self, mark: char) -> bool {
        self.is_at(mark).then(|| self.advance(mark.len_utf8())).is_some()
    }

    pub fn expect(&mut self, mark: char) -> Parsed<()> {
        if self.take(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    pub fn name(&mut self) -> Parsed<String> {
        if self.is_at('"') {
            let start = *self;
            let name = String::from_utf8(self.quoted()?).ok().filter(|name| !name.is_empty());
            return name.ok_or_else(|| start.mistake("a name must be UTF-8, and not empty"));
        }
        match self.peek_while(Name::may_be_bare) {
            "" => Err(self.expected("a name")),
            name => {
                self.advance(name.len());
                Ok(name.to_owned())
            }
        }
    }

    pub fn quoted(&mut self) -> Parsed<Vec<u8>> {
        let mut rest = self.rest().strip_prefix('"').ok_or_else(|| self.expected("text in quotes"))?.as_bytes();
        let mut bytes = Vec::new();
        loop {
            let offset = self.text.len() - rest.len();
            let (byte, length) = match *rest {
                [b'"', ..] => {
                    self.advance(offset + 1 - self.offset);
                    return Ok(bytes);
                }
                [] | [b'\n', ..] => return Err(self.mistake("the quotes are not closed on their line")),
                [b'\\', ..] => escape(rest).ok_or_else(|| Scanner { offset, ..*self }.mistake("unknown escape"))?,
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }
}

/// The byte that an escape stands for, and the escape's length.
fn escape(text: &[u8]) -> Option<(u8, usize)> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    Some(match text[1..] {
        [b'x', high, low, ..] => ((digit(high)? * 16 + digit(low)?) as u8, 4),
        [b'n', ..] => (b'\n', 2),
        [b'r', ..] => (b'\r', 2),
        [b't', ..] => (b'\t', 2),
        [byte @ (b'\\' | b'"' | b'\''), ..] => (byte, 2),
        _ => return None,
    })
}
