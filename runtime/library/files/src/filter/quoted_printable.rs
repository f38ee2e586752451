//! `convert.quoted-printable-encode` and `convert.quoted-printable-decode`, as in RFC 2045.

use sengi_core::Str;

use super::built_in::{Converter, Lines, Malformed};

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub struct Encoder {
    lines: Option<Lines>,
    /// Whether blanks and line ends are data like any other.
    pub is_binary: bool,
    pub encodes_first: bool,
    /// What may turn out to be the start of a line end.
    held: Vec<u8>,
    column: usize,
    /// How many more bytes are encoded even if they are blanks.
    owed_escapes: usize,
}

impl Encoder {
    pub fn new(lines: Option<Lines>) -> Encoder {
        Encoder { lines, is_binary: false, encodes_first: false, held: Vec::new(), column: 0, owed_escapes: 0 }
    }

    /// The line end that the input is searched for.
    fn line_end(&self) -> Option<Str> {
        let lines = self.lines.as_ref().filter(|lines| !self.is_binary && !lines.end.is_empty())?;
        Some(lines.end.clone())
    }

    /// Breaks the line unless it has room for so many bytes and the `=` of a break.
    fn make_room(&mut self, width: usize, output: &mut Vec<u8>) {
        if let Some(lines) = self.lines.as_ref().filter(|lines| self.column + width >= lines.length) {
            output.push(b'=');
            output.extend(lines.end.iter());
            self.column = 0;
        }
    }

    fn put(&mut self, byte: u8, is_literal: bool, output: &mut Vec<u8>) {
        let width = if is_literal { 1 } else { 3 };
        self.make_room(width, output);
        self.column += width;
        if is_literal {
            output.push(byte);
        } else {
            output.extend(format!("={byte:02X}").bytes());
            self.owed_escapes = self.owed_escapes.saturating_sub(1);
        }
    }

    fn encode(&mut self, mut rest: &[u8], is_last: bool, output: &mut Vec<u8>) {
        let line_end = self.line_end();
        // How many more blanks are known to have something after them on their line.
        let mut inner_blanks = 0;
        while let [byte, after @ ..] = rest {
            if let Some(end) = &line_end {
                if let Some(next_line) = rest.strip_prefix(end.as_bytes()) {
                    output.extend(end.iter());
                    self.column = 0;
                    rest = next_line;
                    continue;
                }
                if !is_last && end.starts_with(rest) {
                    break;
                }
                if is_blank(byte) && self.owed_escapes == 0 && inner_blanks == 0 {
                    let blanks = rest.iter().take_while(|byte| is_blank(byte)).count();
                    if rest[blanks..].iter().zip(end.iter()).all(|(byte, wanted)| byte == wanted) {
                        // Blanks that end a line would be lost in transit. PHP goes on to encode one more.
                        self.owed_escapes = blanks + 1;
                    } else {
                        inner_blanks = blanks;
                    }
                }
            }
            let is_literal = if is_blank(byte) {
                inner_blanks = usize::saturating_sub(inner_blanks, 1);
                !self.is_binary && self.owed_escapes == 0
            } else {
                byte.is_ascii_graphic() && *byte != b'=' && !(self.encodes_first && self.column == 0)
            };
            self.put(*byte, is_literal, output);
            rest = after;
        }
        self.held = rest.to_vec();
    }
}

impl Converter for Encoder {
    fn convert(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Malformed> {
        self.encode(&[&self.held, input].concat(), false, output);
        Ok(())
    }

    fn finish(&mut self, output: &mut Vec<u8>) {
        let held = std::mem::take(&mut self.held);
        self.encode(&held, true, output);
    }
}

pub struct Decoder {
    /// What follows the `=` of a soft break. Without it, any line end does, but no blanks before one.
    line_end: Option<Str>,
    /// What has followed an `=` so far, without leading blanks.
    escape: Option<Vec<u8>>,
    /// Whether the last byte was a carriage return that ended a soft break.
    awaits_line_feed: bool,
}

impl Decoder {
    pub fn new(line_end: Option<Str>) -> Decoder {
        Decoder { line_end, escape: None, awaits_line_feed: false }
    }
}

impl Converter for Decoder {
    fn convert(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Malformed> {
        let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
        for &byte in input {
            if std::mem::take(&mut self.awaits_line_feed) && byte == b'\n' {
                continue;
            }
            let Some(escape) = &mut self.escape else {
                match byte {
                    b'=' => self.escape = Some(Vec::new()),
                    _ => output.push(byte),
                }
                continue;
            };
            if escape.is_empty() && is_blank(&byte) && self.line_end.is_some() {
                continue;
            }
            escape.push(byte);
            if let [high, low] = escape[..]
                && let Some((high, value)) = digit(high).zip(digit(low))
            {
                // PHP lets the case of a second digit in lower case through, as one more bit.
                output.push(high << 4 | value | if low.is_ascii_lowercase() { 0x20 } else { 0 });
                self.escape = None;
            } else if self
                .line_end
                .as_ref()
                .map_or(matches!(escape[..], [b'\r' | b'\n']), |end| end.as_bytes() == &escape[..])
            {
                self.awaits_line_feed = self.line_end.is_none() && byte == b'\r';
                self.escape = None;
            } else {
                let is_half_byte = escape.len() == 1 && digit(byte).is_some();
                if !is_half_byte && !self.line_end.as_ref().is_some_and(|end| end.starts_with(escape)) {
                    return Err(Malformed);
                }
            }
        }
        Ok(())
    }
}
