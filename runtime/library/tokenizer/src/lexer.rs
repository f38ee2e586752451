//! Cuts PHP source into tokens. Any bytes are accepted, and the tokens' texts add up to the source.

use memchr::{memchr_iter, memmem};

use crate::spelling::{self, is_label_byte, is_label_start, label_length, run_length, starts_with_word};
use crate::token::*;

pub struct Lexeme<'a> {
    pub id: Id,
    pub text: &'a [u8],
    pub line: usize,
    pub offset: usize,
}

/// What may come next. Modes nest, as strings and the code in them do.
#[derive(Clone, Copy, PartialEq)]
enum Mode<'a> {
    Html,
    Code,
    /// After `->`, where keywords are names.
    Property,
    /// After `${`.
    VariableName,
    /// In the brackets of `"$a[…]"`.
    Offset,
    /// In a string that this byte closes.
    Quoted(u8),
    Heredoc {
        label: &'a [u8],
        interpolates: bool,
    },
}

pub struct Lexer<'a> {
    source: &'a [u8],
    offset: usize,
    line: usize,
    mode: Mode<'a>,
    suspended: Vec<Mode<'a>>,
    /// After `__halt_compiler`, how many more tokens count before the rest is data.
    until_halt: Option<u8>,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Lexeme<'a>;

    fn next(&mut self) -> Option<Lexeme<'a>> {
        let rest = Some(&self.source[self.offset..]).filter(|rest| !rest.is_empty())?;
        let (id, length) = if self.until_halt == Some(0) { (T_INLINE_HTML, rest.len()) } else { self.scan(rest) };
        self.until_halt = match self.until_halt {
            None => (id == T_HALT_COMPILER).then_some(3),
            Some(count) => Some(count.saturating_sub(u8::from(!is_ignorable(id)))),
        };
        let lexeme = Lexeme { id, text: &rest[..length], line: self.line, offset: self.offset };
        self.offset += length;
        self.line += line_breaks(lexeme.text);
        Some(lexeme)
    }
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Lexer { source, offset: 0, line: 1, mode: Mode::Html, suspended: Vec::new(), until_halt: None }
    }

    fn enter(&mut self, mode: Mode<'a>) {
        self.suspended.push(std::mem::replace(&mut self.mode, mode));
    }

    fn leave(&mut self) {
        self.mode = self.suspended.pop().unwrap_or(self.mode);
    }

    fn scan(&mut self, rest: &'a [u8]) -> (Id, usize) {
        match self.mode {
            Mode::Html => self.scan_html(rest),
            Mode::Code => self.scan_code(rest),
            Mode::Property => self.scan_property(rest),
            Mode::VariableName => {
                self.mode = Mode::Code;
                match label_length(rest) {
                    length @ 1.. if matches!(rest.get(length), Some(b'[' | b'}')) => (T_STRING_VARNAME, length),
                    _ => self.scan_code(rest),
                }
            }
            Mode::Offset => self.scan_offset(rest),
            Mode::Quoted(quote) if rest[0] == quote => {
                self.mode = Mode::Code;
                (quote.into(), 1)
            }
            Mode::Quoted(quote) => self
                .scan_interpolation(rest)
                .unwrap_or_else(|| (T_ENCAPSED_AND_WHITESPACE, literal_length(rest, quote))),
            Mode::Heredoc { label, interpolates } => self.scan_heredoc(rest, label, interpolates),
        }
    }

    fn scan_html(&mut self, rest: &[u8]) -> (Id, usize) {
        if !rest.starts_with(b"<?") {
            return (T_INLINE_HTML, memmem::find(rest, b"<?").unwrap_or(rest.len()));
        }
        self.mode = Mode::Code;
        let after_word = if starts_with_word(rest, b"<?php") { rest.get(5..) } else { None };
        match after_word {
            Some([]) => (T_OPEN_TAG, 5),
            Some([b'\r', b'\n', ..]) => (T_OPEN_TAG, 7),
            Some([b' ' | b'\t' | b'\r' | b'\n', ..]) => (T_OPEN_TAG, 6),
            _ if rest.starts_with(b"<?=") => (T_OPEN_TAG_WITH_ECHO, 3),
            _ => (T_OPEN_TAG, 2),
        }
    }

    fn scan_code(&mut self, rest: &'a [u8]) -> (Id, usize) {
        if let Some(blank) = spelling::blank(rest) {
            return blank;
        }
        // A `b` in front of a string is part of its first token.
        let prefix = usize::from(matches!(rest[0], b'b' | b'B'));
        match &rest[prefix..] {
            [b'\'', body @ ..] => {
                return match single_quoted_length(body) {
                    Some(length) => (T_CONSTANT_ENCAPSED_STRING, prefix + length + 2),
                    None => (T_ENCAPSED_AND_WHITESPACE, rest.len()),
                };
            }
            [b'"', body @ ..] => {
                let length = literal_length(body, b'"');
                if body.get(length) == Some(&b'"') {
                    return (T_CONSTANT_ENCAPSED_STRING, prefix + length + 2);
                }
                self.mode = Mode::Quoted(b'"');
                return (b'"'.into(), prefix + 1);
            }
            [b'<', b'<', b'<', header @ ..] if let Some((mode, length)) = heredoc_header(header) => {
                self.mode = mode;
                return (T_START_HEREDOC, prefix + 3 + length);
            }
            _ => {}
        }
        match rest {
            [b'?', b'>', after @ ..] => {
                self.mode = Mode::Html;
                return (T_CLOSE_TAG, 2 + newline_length(after));
            }
            [b'`', ..] => self.mode = Mode::Quoted(b'`'),
            [b'{', ..] => self.enter(Mode::Code),
            [b'}', ..] => self.leave(),
            [b'-', b'>', ..] | [b'?', b'-', b'>', ..] => self.enter(Mode::Property),
            _ => {}
        }
        spelling::code_token(rest)
    }

    fn scan_property(&mut self, rest: &'a [u8]) -> (Id, usize) {
        if let Some(blank) = spelling::blank(rest) {
            return blank;
        }
        if rest.starts_with(b"->") || rest.starts_with(b"?->") {
            return spelling::code_token(rest);
        }
        self.leave();
        match label_length(rest) {
            0 => self.scan(rest),
            length => (T_STRING, length),
        }
    }

    fn scan_offset(&mut self, rest: &[u8]) -> (Id, usize) {
        match rest {
            [b'0'..=b'9', ..] => (T_NUM_STRING, spelling::integer(rest).length),
            [b'$', next, ..] if is_label_start(*next) => (T_VARIABLE, 1 + label_length(&rest[1..])),
            [first, ..] if is_label_start(*first) => (T_STRING, label_length(rest)),
            [b']', ..] => {
                self.leave();
                (b']'.into(), 1)
            }
            [b' ' | b'\n' | b'\r' | b'\t' | b'\\' | b'\'' | b'#', ..] => {
                self.leave();
                (T_ENCAPSED_AND_WHITESPACE, 0)
            }
            [first, ..] if first.is_ascii_punctuation() => ((*first).into(), 1),
            _ => (T_BAD_CHARACTER, 1),
        }
    }

    fn scan_interpolation(&mut self, rest: &[u8]) -> Option<(Id, usize)> {
        match rest {
            [b'$', b'{', ..] => {
                self.enter(Mode::VariableName);
                Some((T_DOLLAR_OPEN_CURLY_BRACES, 2))
            }
            [b'{', b'$', ..] => {
                self.enter(Mode::Code);
                Some((T_CURLY_OPEN, 1))
            }
            [b'$', next, ..] if is_label_start(*next) => {
                let length = 1 + label_length(&rest[1..]);
                match rest[length..] {
                    [b'[', ..] => self.enter(Mode::Offset),
                    [b'-', b'>', next, ..] | [b'?', b'-', b'>', next, ..] if is_label_start(next) => {
                        self.enter(Mode::Property);
                    }
                    _ => {}
                }
                Some((T_VARIABLE, length))
            }
            _ => None,
        }
    }

    fn scan_heredoc(&mut self, rest: &[u8], label: &[u8], interpolates: bool) -> (Id, usize) {
        if matches!(self.source[self.offset - 1], b'\n' | b'\r')
            && let Some(length) = closing_label_length(rest, label)
        {
            self.mode = Mode::Code;
            return (T_END_HEREDOC, length);
        }
        if interpolates && let Some(token) = self.scan_interpolation(rest) {
            return token;
        }
        let mut length = 0;
        loop {
            length += match &rest[length..] {
                [] => break,
                [b'\n' | b'\r', line @ ..] if closing_label_length(line, label).is_some() => {
                    length += 1;
                    break;
                }
                text if interpolates && starts_interpolation(text) => break,
                [b'\\', next, ..] if interpolates && !matches!(next, b'\n' | b'\r') => 2,
                _ => 1,
            };
        }
        (T_ENCAPSED_AND_WHITESPACE, length)
    }
}

fn line_breaks(text: &[u8]) -> usize {
    let lone_returns = memchr_iter(b'\r', text).filter(|position| text.get(position + 1) != Some(&b'\n'));
    memchr_iter(b'\n', text).count() + lone_returns.count()
}

fn newline_length(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

fn indentation_length(text: &[u8]) -> usize {
    run_length(text, |byte| matches!(byte, b' ' | b'\t'))
}

fn starts_interpolation(text: &[u8]) -> bool {
    matches!(text, [b'{', b'$', ..] | [b'$', b'{', ..]) || matches!(text, [b'$', next, ..] if is_label_start(*next))
}

/// The text up to the closing quote or the next interpolation.
fn literal_length(text: &[u8], quote: u8) -> usize {
    let mut length = 0;
    while length < text.len() && text[length] != quote && !starts_interpolation(&text[length..]) {
        length += if text[length] == b'\\' { 2 } else { 1 };
    }
    length.min(text.len())
}

fn single_quoted_length(body: &[u8]) -> Option<usize> {
    let mut length = 0;
    loop {
        length += match body.get(length)? {
            b'\'' => return Some(length),
            b'\\' => 2,
            _ => 1,
        };
    }
}

/// What follows `<<<`, up to the end of the line.
fn heredoc_header(text: &[u8]) -> Option<(Mode<'_>, usize)> {
    let quoted = &text[indentation_length(text)..];
    let (quote, unquoted) = quoted.split_at(usize::from(matches!(quoted, [b'"' | b'\'', ..])));
    let (label, after) = unquoted.split_at(label_length(unquoted));
    let after = after.strip_prefix(quote)?;
    let newline = newline_length(after);
    let mode = Mode::Heredoc { label, interpolates: quote != b"'" };
    (!label.is_empty() && newline > 0).then_some((mode, text.len() - after.len() + newline))
}

/// Something must follow the label, if only a line break.
fn closing_label_length(line: &[u8], label: &[u8]) -> Option<usize> {
    let indentation = indentation_length(line);
    let next = line[indentation..].strip_prefix(label)?.first()?;
    (!is_label_byte(*next)).then_some(indentation + label.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(source: &str) -> String {
        Lexer::new(source.as_bytes()).map(|lexeme| String::from_utf8_lossy(lexeme.text)).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn strings_nest_code() {
        assert_eq!(texts(r#"<?="a$b[0]{$c->d("$e")}";"#), r#"<?=|"|a|$b|[|0|]|{|$c|->|d|(|"|$e|"|)|}|"|;"#);
    }

    #[test]
    fn a_heredoc_ends_at_its_indented_label() {
        assert_eq!(texts("<?=<<<A\n AB $c\n A;"), "<?=|<<<A\n| AB |$c|\n| A|;");
    }

    #[test]
    fn every_prefix_of_a_source_is_covered() {
        let source =
            b"a<?php b'\\'' \"\\\"${a[1]} $a[ $b?->c\" <<<'X'\r\nX; /* */ (int) 0x_ 1e+ `$` __halt_compiler();x";
        for end in 0..source.len() {
            assert_eq!(Lexer::new(&source[..end]).map(|lexeme| lexeme.text.len()).sum::<usize>(), end);
        }
    }
}
