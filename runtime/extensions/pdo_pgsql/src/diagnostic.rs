//! The server's errors and notices as text.

use std::fmt::{Display, Write};

use sengi_core::value::numeric;
use sengi_core::{Raw, Str};
use sengi_ext_pdo::Fault;
use sengi_link::Reader;

/// What PDO gives as the driver's code of every error: libpq's status of a failed result.
const FATAL_ERROR: i64 = 7;
/// The most characters that are shown of a line of the query, and the fewest after the position.
const SHOWN: usize = 60;
const SHOWN_AFTER: usize = 10;

pub fn fault(state: &str, message: impl Display) -> Fault {
    Fault { state: state.into(), code: FATAL_ERROR, message: Str::formatted(message) }
}

pub fn general(message: impl Display) -> Fault {
    fault("HY000", message)
}

/// The line that has the character at `position`, counted from one, with a caret below that.
fn excerpt(sql: &[u8], position: &[u8]) -> Option<String> {
    let characters: Vec<_> = String::from_utf8_lossy(sql).replace('\t', " ").chars().collect();
    let at = usize::try_from(numeric::leading_int(position) - 1).ok()?;
    let (before, after) = characters.split_at_checked(at)?;
    let is_break = |character: &char| matches!(character, '\n' | '\r');
    let line_start = before.iter().rposition(is_break).map_or(0, |index| index + 1);
    let line_end = at + after.iter().position(is_break).unwrap_or(after.len());
    let end = line_end.min((line_start + SHOWN).max(at + SHOWN_AFTER));
    let start = line_start.max(end.saturating_sub(SHOWN));

    let dots = |is_cut| if is_cut { "..." } else { "" };
    let number = 1 + before.iter().filter(|&&character| character == '\n').count();
    let prefix = format!("LINE {number}: {}", dots(start > line_start));
    let shown: String = characters[start..end].iter().collect();
    Some(format!("{prefix}{shown}{}\n{}^\n", dots(end < line_end), " ".repeat(prefix.len() + at - start)))
}

/// The fields of a message, each after a letter that says what it is.
#[derive(Clone, Copy)]
pub struct Diagnostic<'a>(pub &'a [u8]);

impl<'a> Diagnostic<'a> {
    fn field(self, letter: u8) -> Option<&'a [u8]> {
        let mut reader = Reader(self.0);
        std::iter::from_fn(|| reader.terminated()).find_map(|field| field.strip_prefix(&[letter]))
    }

    /// Each line ends with a newline. `sql` is what was sent.
    pub fn text(self, sql: &[u8]) -> String {
        let shown = |letter| Raw(self.field(letter).unwrap_or_default());
        let mut text = format!("{}:  {}\n", shown(b'S'), shown(b'M'));
        let own = self.field(b'P').map(|position| (sql, position));
        text.extend(own.or(self.field(b'q').zip(self.field(b'p'))).and_then(|(sql, position)| excerpt(sql, position)));
        for (letter, label) in [(b'D', "DETAIL"), (b'H', "HINT"), (b'q', "QUERY"), (b'W', "CONTEXT")] {
            let is_wanted = letter != b'W' || matches!(self.field(b'V'), Some(b"ERROR" | b"FATAL" | b"PANIC") | None);
            if self.field(letter).is_some() && is_wanted {
                writeln!(text, "{label}:  {}", shown(letter)).ok();
            }
        }
        text
    }

    pub fn fault(self, sql: &[u8]) -> Fault {
        let message = Str::formatted(self.text(sql).trim_end_matches('\n'));
        Fault { state: self.field(b'C').unwrap_or(b"HY000").into(), code: FATAL_ERROR, message }
    }
}
