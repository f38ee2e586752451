//! `error_log`.

use sengi_core::error::{log, value_error};
use sengi_core::{Path, Str, Throws, builtin, output};

use crate::mail::Mail;
use crate::wrapper::{self, Request};

#[builtin]
fn error_log(
    message: &Str,
    #[default(0)] message_type: i64,
    #[default(null)] destination: Option<Path>,
    #[default(null)] additional_headers: Option<&Str>,
) -> Throws<bool> {
    match message_type {
        1 => {
            let to = destination.map(|address| address.0.clone()).unwrap_or_default();
            let headers = additional_headers.cloned().unwrap_or_default();
            return Mail { to: &to, subject: b"PHP error_log message", headers: &headers, body: message }.send(None);
        }
        2 => return Err(value_error("TCP/IP option is not available for error logging")),
        3 => {
            let path = destination.map(|path| path.0.clone()).unwrap_or_default();
            let file = wrapper::open_as(&path, Request { mode: b"a", options: 0, context: None })?;
            return file.map_or(Ok(false), |file| Ok(file.stream.write(message)? == Some(message.len())));
        }
        4 => output::write_error(&Str::concat(&[message, b"\n"])),
        _ => log(message),
    }
    Ok(true)
}
