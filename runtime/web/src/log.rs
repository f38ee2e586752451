//! The error log on standard error, and the access log on standard output.
//!
//! A client's text gets into both. So only the server starts a line at the margin, and control characters are spelled out.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::SystemTime;

fn stamped() -> Vec<u8> {
    format!("[{}] ", httpdate::fmt_http_date(SystemTime::now())).into_bytes()
}

pub fn error(message: impl Display) {
    program_error(message.to_string().as_bytes());
}

/// Further lines of the message, such as those of a stack trace, are indented.
pub fn program_error(message: &[u8]) {
    let mut entry = stamped();
    for chunk in message.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' => entry.extend(b"\n    "),
                '\u{2028}' | '\u{2029}' => entry.extend(character.escape_default().to_string().bytes()),
                _ if character.is_control() && character != '\t' => {
                    entry.extend(character.escape_default().to_string().bytes())
                }
                _ => entry.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
        entry.extend(chunk.invalid().escape_ascii());
    }
    entry.push(b'\n');
    // There is nowhere left to report a failure.
    io::stderr().write_all(&entry).ok();
}

pub fn access(client: impl Display, request: &str, status: u16, milliseconds: f64) {
    let mut entry = stamped();
    writeln!(entry, "{client} \"{}\" {status} {milliseconds:.1} ms", request.as_bytes().escape_ascii()).ok();
    io::stdout().write_all(&entry).ok();
}
