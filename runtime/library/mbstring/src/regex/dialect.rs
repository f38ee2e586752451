//! Compiles the patterns of `mb_ereg`, which are in Ruby's syntax, by respelling them for PCRE2.

use sengi_core::error::value_error;
use sengi_core::{Raw, Throws};
use sengi_pcre2::{Options, Regex};

/// The option letters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Dialect {
    ignores_case: bool,
    is_extended: bool,
    dot_matches_newline: bool,
    /// Whether `$` only matches at the end of the text.
    is_single_line: bool,
    finds_longest: bool,
    skips_empty: bool,
    syntax: u8,
}

impl Dialect {
    const PLAIN: Dialect = Dialect {
        ignores_case: false,
        is_extended: false,
        dot_matches_newline: false,
        is_single_line: false,
        finds_longest: false,
        skips_empty: false,
        syntax: b'r',
    };
    pub const DEFAULT: Dialect = Dialect { dot_matches_newline: true, is_single_line: true, ..Dialect::PLAIN };

    pub fn parse(letters: &[u8]) -> Throws<Dialect> {
        let mut dialect = Dialect::PLAIN;
        for &letter in letters {
            match letter {
                b'i' => dialect.ignores_case = true,
                b'x' => dialect.is_extended = true,
                b'm' => dialect.dot_matches_newline = true,
                b's' => dialect.is_single_line = true,
                b'p' => (dialect.dot_matches_newline, dialect.is_single_line) = (true, true),
                b'l' => dialect.finds_longest = true,
                b'n' => dialect.skips_empty = true,
                b'j' | b'u' | b'g' | b'c' | b'r' | b'z' | b'b' | b'd' => dialect.syntax = letter,
                _ => return Err(value_error(format_args!("Option \"{}\" is not supported", Raw(&[letter])))),
            }
        }
        Ok(dialect)
    }

    pub fn caseless(self) -> Dialect {
        Dialect { ignores_case: true, ..self }
    }

    pub fn letters(self) -> Vec<u8> {
        let (dot, line) = (self.dot_matches_newline, self.is_single_line);
        let flags = [
            self.ignores_case,
            self.is_extended,
            dot && line,
            dot && !line,
            line && !dot,
            self.finds_longest,
            self.skips_empty,
        ];
        b"ixpmsln"
            .iter()
            .zip(flags)
            .filter(|(_, is_set)| *is_set)
            .map(|(letter, _)| *letter)
            .chain([self.syntax])
            .collect()
    }

    pub fn compile(self, pattern: &str) -> Result<Regex, String> {
        if self.finds_longest || b"bcg".contains(&self.syntax) {
            return Err("the options l, b, c and g are not implemented".to_owned());
        }
        let source = format!("{}{}", if self.skips_empty { "(*NOTEMPTY)" } else { "" }, self.respell(pattern));
        let mut options = Options::UNICODE | Options::MULTILINE | Options::DUPLICATE_NAMES;
        options.set(Options::CASELESS, self.ignores_case);
        options.set(Options::EXTENDED, self.is_extended);
        options.set(Options::DOT_ALL, self.dot_matches_newline);
        let compile = |options| Regex::compile(source.as_bytes(), options, false).map_err(|error| error.message);
        // Once one group has a name, those without do not capture.
        let regex = compile(options)?;
        if regex.names().next().is_some() { compile(options | Options::NO_AUTO_CAPTURE) } else { Ok(regex) }
    }

    fn respell(self, mut pattern: &str) -> String {
        let (mut out, mut is_in_class) = (String::new(), false);
        while let Some(first) = pattern.chars().next() {
            let (text, length) = match pattern.as_bytes() {
                [b'\\', b'h', ..] => (r"\p{ASCII_Hex_Digit}".to_owned(), 2),
                [b'\\', b'H', ..] => (r"\P{ASCII_Hex_Digit}".to_owned(), 2),
                [b'\\', b'u', ..] if let Some(digits) = pattern.get(2..6) => (format!(r"\x{{{digits}}}"), 6),
                [b'\\', escaped, ..] if escaped.is_ascii() => (pattern[..2].to_owned(), 2),
                _ if is_in_class && pattern.starts_with("[:xdigit:]") => ("0-9A-Fa-f".to_owned(), "[:xdigit:]".len()),
                [b'[', b':', ..] if is_in_class && let Some(end) = pattern.find(":]") => {
                    (pattern[..end + 2].to_owned(), end + 2)
                }
                [b'[', b']', ..] | [b'[', b'^', b']', ..] if !is_in_class => {
                    is_in_class = true;
                    let length = 2 + usize::from(pattern.starts_with("[^"));
                    (pattern[..length].to_owned(), length)
                }
                [bracket @ (b'[' | b']'), ..] => {
                    is_in_class = *bracket == b'[';
                    (first.into(), 1)
                }
                [b'$', ..] if self.is_single_line && !is_in_class => (r"(?:\Z)".to_owned(), 1),
                [b'^', ..] if self.is_single_line && !is_in_class => (r"(?:\A)".to_owned(), 1),
                [b'(', b'?', flags @ ..] if self.syntax == b'r' && !is_in_class => {
                    let length = 2 + flags.iter().take_while(|flag| b"imx-".contains(flag)).count();
                    (pattern[..length].replace('m', "s"), length)
                }
                _ => (first.into(), first.len_utf8()),
            };
            out.push_str(&text);
            pattern = &pattern[length..];
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::Dialect;

    #[test]
    fn only_what_ruby_spells_differently_changes() {
        assert_eq!(Dialect::DEFAULT.respell(r"(?mi:\u00E9[]$[:alpha:]$]\$)$"), r"(?si:\x{00E9}[]$[:alpha:]$]\$)(?:\Z)");
    }
}
