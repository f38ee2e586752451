//! Finds the syntax errors that show in the tokens alone.

use memchr::memchr;

use crate::lexer::Lexeme;
use crate::token::*;

/// The first error's message and line.
pub fn check(lexemes: &[Lexeme]) -> Result<(), (String, usize)> {
    let unclosed = |(bracket, opened): (u8, usize), line: usize| {
        let place = if opened == line { String::new() } else { format!(" on line {opened}") };
        format!("Unclosed '{}'{place}", char::from(bracket))
    };
    let (mut open, mut is_nowdoc) = (Vec::new(), false);
    for &Lexeme { id, text, line, .. } in lexemes {
        let fail = |message: &str| Err((message.to_owned(), line));
        match (id, text) {
            (T_ATTRIBUTE | T_CURLY_OPEN | T_DOLLAR_OPEN_CURLY_BRACES | ..256, [.., bracket @ (b'(' | b'[' | b'{')]) => {
                open.push((*bracket, line));
            }
            (..256, &[closing @ (b')' | b']' | b'}')]) => match open.pop() {
                None => return fail(&format!("Unmatched '{}'", char::from(closing))),
                Some((opening, _)) if matches!(&[opening, closing], b"()" | b"[]" | b"{}") => {}
                Some(other) => {
                    return fail(&format!("{} does not match '{}'", unclosed(other, line), char::from(closing)));
                }
            },
            (T_LNUMBER, [b'0', b'0'..=b'9' | b'_', ..]) if text.iter().any(|digit| b"89".contains(digit)) => {
                return fail("Invalid numeric literal");
            }
            (T_COMMENT | T_DOC_COMMENT, [b'/', b'*', rest @ ..]) if !rest.ends_with(b"*/") => {
                return fail(&format!("Unterminated comment starting line {line}"));
            }
            (T_START_HEREDOC | T_END_HEREDOC, _) => is_nowdoc = text.contains(&b'\''),
            (T_CONSTANT_ENCAPSED_STRING, [.., b'"']) | (T_ENCAPSED_AND_WHITESPACE, _) if !is_nowdoc => {
                check_escapes(text).or_else(fail)?;
            }
            _ => {}
        }
    }
    let last_line = lexemes.last().map_or(1, |last| last.line + memchr::memchr_iter(b'\n', last.text).count());
    open.pop().map_or(Ok(()), |bracket| Err((unclosed(bracket, last_line), last_line)))
}

fn check_escapes(mut text: &[u8]) -> Result<(), &'static str> {
    while let Some(backslash) = memchr(b'\\', text) {
        if let Some(rest) = text[backslash..].strip_prefix(br"\u{") {
            let digits = &rest[..memchr(b'}', rest).unwrap_or(0)];
            if digits.is_empty() || !digits.iter().all(u8::is_ascii_hexdigit) {
                return Err("Invalid UTF-8 codepoint escape sequence");
            }
            if !u32::from_str_radix(&String::from_utf8_lossy(digits), 16).is_ok_and(|code| code <= char::MAX.into()) {
                return Err("Invalid UTF-8 codepoint escape sequence: Codepoint too large");
            }
        }
        text = text.get(backslash + 2..).unwrap_or_default();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::lexer::Lexer;

    #[test]
    fn brackets_must_pair_up() {
        let check = |source: &str| super::check(&Lexer::new(source.as_bytes()).collect::<Vec<_>>());
        assert_eq!(check("<?php #[A] f(\"{$a[0]}\\\\u{\");"), Ok(()));
        assert_eq!(check("<?php (\n]"), Err(("Unclosed '(' on line 1 does not match ']'".to_owned(), 2)));
    }
}
