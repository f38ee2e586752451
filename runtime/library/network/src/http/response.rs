//! Reading a response's status and headers.

use sengi_core::value::numeric::leading_int;
use sengi_core::{Array, Str};
use sengi_files::Stream;

use super::Stop;

/// Far more than servers send or browsers take, and little enough to hold.
const MOST_HEADER_BYTES: usize = 1 << 20;

pub struct Response {
    /// With its line end.
    pub status_line: Str,
    pub code: i64,
    pub lines: Vec<Vec<u8>>,
    /// Whether the body has chunks that are to be undone.
    pub is_chunked: bool,
}

/// The name and the value.
pub fn split(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = line.iter().position(|&byte| byte == b':')?;
    Some((&line[..colon], line[colon + 1..].trim_ascii_start()))
}

struct Reader<'a> {
    stream: &'a Stream,
    room: usize,
}

impl Reader<'_> {
    fn line(&mut self) -> Result<Option<Str>, Stop> {
        let line = self.stream.read_line(self.room)?;
        self.room -= line.as_ref().map_or(0, |line| line.len());
        if self.room == 0 {
            return Err(Stop::Refused(format!("HTTP response headers are longer than {MOST_HEADER_BYTES} bytes")));
        }
        Ok(line)
    }

    /// The lines up to the empty one, unfolded.
    fn headers(&mut self) -> Result<Vec<Vec<u8>>, Stop> {
        let mut lines: Vec<Vec<u8>> = Vec::new();
        while let Some(line) = self.line()? {
            match (line.as_bytes(), lines.last_mut()) {
                (b"\n" | b"\r\n", _) => break,
                ([b'\r', ..], _) => return Err("HTTP invalid header name (cannot start with CR character)!".into()),
                ([b' ' | b'\t', ..], None) => {
                    return Err("HTTP invalid response format (folding header at the start)!".into());
                }
                ([b' ' | b'\t', ..], _) if line.trim_ascii().is_empty() => {}
                ([b' ' | b'\t', ..], Some(last)) => last.extend([b" ", line.trim_ascii()].concat()),
                _ => lines.push(line.trim_ascii_end().to_vec()),
            }
        }
        Ok(lines)
    }
}

impl Response {
    /// Skips interim responses, and adds the lines that a program gets to see to `shown`.
    pub(super) fn read(stream: &Stream, shown: &mut Array, decodes: bool) -> Result<Response, Stop> {
        let mut reader = Reader { stream, room: MOST_HEADER_BYTES };
        let (status_line, code) = loop {
            let line = reader.line()?.ok_or("HTTP request failed!")?;
            let code = leading_int(line.get(b"HTTP/1.x ".len()..).unwrap_or_default());
            if !matches!(code, 100 | 102..200) {
                break (line, code);
            }
            reader.headers()?;
        };
        shown.push(status_line.trim_ascii_end());
        let mut response = Response { status_line, code, lines: reader.headers()?, is_chunked: false };
        for line in &response.lines {
            let (name, value) = split(line).ok_or("HTTP invalid response format (no colon in header line)!")?;
            if name.iter().any(|byte| b" \t".contains(byte)) {
                return Err("HTTP invalid response format (space in header name)!".into());
            }
            if decodes
                && name.eq_ignore_ascii_case(b"transfer-encoding")
                && value.to_ascii_lowercase().starts_with(b"chunked")
            {
                response.is_chunked = true;
            } else {
                shown.push(&line[..]);
            }
        }
        Ok(response)
    }

    pub fn is_success(&self) -> bool {
        matches!(self.code, 101 | 200..400)
    }

    pub fn field(&self, name: &str) -> Option<&[u8]> {
        let mut fields = self.lines.iter().rev().filter_map(|line| split(line));
        fields.find(|(own, _)| own.eq_ignore_ascii_case(name.as_bytes())).map(|(_, value)| value)
    }
}
