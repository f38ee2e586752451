//! Reads and writes records of comma-separated values.

use memchr::memchr;
use sengi_core::error::{argument_error, deprecated};
use sengi_core::{Array, StrBuilder, Throws, Value, builtin};

use crate::byte_set::is_space;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    pub enclosure: u8,
    /// Keeps the next byte from closing a field. It stays in the field itself.
    pub escape: Option<u8>,
}

pub fn deprecate_default_escape() -> Throws<()> {
    deprecated("the $escape parameter must be provided as its default value will change")
}

fn without_line_end(line: &[u8]) -> &[u8] {
    match line {
        [text @ .., b'\r', b'\n'] | [text @ .., b'\r' | b'\n'] | text => text,
    }
}

impl Dialect {
    pub const DEFAULT: Dialect = Dialect { separator: b',', enclosure: b'"', escape: Some(b'\\') };

    /// Checks three arguments of a built-in, of which the separator has the number `first`.
    pub fn from_arguments(separator: &[u8], enclosure: &[u8], escape: Option<&[u8]>, first: usize) -> Throws<Dialect> {
        let single = |text: &[u8], number: usize| match text {
            [byte] => Ok(*byte),
            _ => Err(argument_error(number, "must be a single character")),
        };
        let (separator, enclosure) = (single(separator, first)?, single(enclosure, first + 1)?);
        let escape = match escape {
            None => deprecate_default_escape().map(|()| Dialect::DEFAULT.escape)?,
            Some(bytes @ ([] | [_])) => bytes.first().copied(),
            Some(_) => return Err(argument_error(first + 2, "must be empty or a single character")),
        };
        Ok(Dialect { separator, enclosure, escape })
    }

    /// The record that starts with `line`. An enclosed field may go on in further lines, which keep their ends.
    pub fn read<L: AsRef<[u8]>>(self, line: &[u8], mut next_line: impl FnMut() -> Throws<Option<L>>) -> Throws<Array> {
        if without_line_end(line).is_empty() {
            return Ok(Array::list([Value::NULL]));
        }
        let (mut fields, mut field) = (Array::new(), Vec::new());
        let mut later_line;
        let mut rest = line;
        loop {
            let blanks = rest.iter().take_while(|&&byte| byte != self.separator && is_space(byte)).count();
            let is_enclosed = without_line_end(rest).get(blanks) == Some(&self.enclosure);
            if is_enclosed {
                rest = &rest[blanks + 1..];
                while !self.read_enclosed(&mut rest, &mut field) {
                    later_line = next_line()?;
                    rest = later_line.as_ref().map_or(&[], AsRef::as_ref);
                    if later_line.is_none() {
                        break;
                    }
                }
            }
            let text = without_line_end(rest);
            let end = memchr(self.separator, text);
            let plain = &text[..end.unwrap_or(text.len())];
            field.extend_from_slice(if is_enclosed { plain } else { without_line_end(plain) });
            fields.push(&field[..]);
            field.clear();
            match end {
                Some(end) => rest = &rest[end + 1..],
                None => return Ok(fields),
            }
        }
    }

    /// Moves text to `field`, and says whether the enclosure was closed before the text ran out.
    fn read_enclosed(self, text: &mut &[u8], field: &mut Vec<u8>) -> bool {
        while let Some(&byte) = text.split_off_first() {
            if byte == self.enclosure && text.first() != Some(&byte) {
                return true;
            }
            if byte == self.enclosure {
                text.split_off_first();
            } else if Some(byte) == self.escape {
                field.push(byte);
                field.extend(text.split_off_first());
                continue;
            }
            field.push(byte);
        }
        false
    }

    /// A record, without the end of its line.
    pub fn write(self, fields: &Array) -> Throws<StrBuilder> {
        let mut out = StrBuilder::new();
        for (index, field) in fields.values().enumerate() {
            if index > 0 {
                out.push(self.separator);
            }
            let field = field.to_str()?;
            let is_special = |byte: u8| [self.separator, self.enclosure, b'\n', b'\r', b'\t', b' '].contains(&byte);
            if !field.iter().any(|&byte| is_special(byte) || Some(byte) == self.escape) {
                out.append(field);
                continue;
            }
            out.push(self.enclosure);
            let mut is_escaped = false;
            for &byte in field.iter() {
                if byte == self.enclosure && !is_escaped && Some(byte) != self.escape {
                    out.push(byte);
                }
                is_escaped = Some(byte) == self.escape;
                out.push(byte);
            }
            out.push(self.enclosure);
        }
        Ok(out)
    }
}

#[builtin]
fn str_getcsv(
    string: &[u8],
    #[default(",")] separator: &[u8],
    #[default("\"")] enclosure: &[u8],
    #[optional] escape: Option<&[u8]>,
) -> Throws<Array> {
    Dialect::from_arguments(separator, enclosure, escape, 2)?.read(string, || Ok(None::<&[u8]>))
}
