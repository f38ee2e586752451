//! A line that is put together byte by byte: from a pipe or a file, or from keys that the program waits for itself.

use std::io::{self, ErrorKind, Write};

use sengi_core::error::check_pending;
use sengi_core::process::signals;
use sengi_core::{Str, Throws};
use sengi_unix::terminal;

use crate::variables;

pub const INPUT: i32 = 0;
const END_OF_INPUT: u8 = 0x04;
const BACKSPACE: u8 = 0x08;
const DELETE: u8 = 0x7f;

/// Writes past the program's output buffers.
pub fn show(bytes: &[u8]) {
    let mut output = io::stdout();
    // A line can be read even if nobody sees the prompt.
    output.write_all(bytes).and_then(|()| output.flush()).ok();
}

/// A prompt without the bytes that mark its invisible parts.
pub fn visible(prompt: &[u8]) -> Vec<u8> {
    prompt.iter().copied().filter(|byte| !matches!(byte, 1 | 2)).collect()
}

pub enum Step {
    Unfinished,
    /// `None` at the end of the input.
    Finished(Option<Str>),
}

/// Takes one byte into the line, and shows it.
pub fn advance(line: &mut Vec<u8>) -> Throws<Step> {
    let byte = match terminal::read_byte(INPUT) {
        Err(failure) if failure.kind() == ErrorKind::Interrupted => {
            signals::poll();
            return check_pending().map(|()| Step::Unfinished);
        }
        outcome => outcome.unwrap_or_default(),
    };
    match byte {
        None | Some(END_OF_INPUT) if line.is_empty() => return Ok(Step::Finished(None)),
        None | Some(b'\n' | b'\r') => {
            show(b"\n");
            variables::set_line(line, line.len());
            return Ok(Step::Finished(Some(std::mem::take(line).into())));
        }
        Some(BACKSPACE | DELETE) => {
            let is_continuation = |byte: &u8| byte & 0xc0 == 0x80;
            if let Some(start) = line.iter().rposition(|byte| !is_continuation(byte)) {
                line.truncate(start);
                show(b"\x08 \x08");
            }
        }
        Some(END_OF_INPUT) => {}
        Some(byte) => {
            line.push(byte);
            show(&[byte]);
        }
    }
    Ok(Step::Unfinished)
}

pub fn read(prompt: &[u8]) -> Throws<Option<Str>> {
    show(&visible(prompt));
    let mut line = Vec::new();
    loop {
        if let Step::Finished(line) = advance(&mut line)? {
            return Ok(line);
        }
    }
}
