//! The error log: a file, the system's log, or standard error.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;

use super::pending;
use super::syslog::{LOG_NOTICE, syslog};
use crate::builtin::{self, Receiver};
use crate::setting::{self, Setting};
use crate::{Path, Str, Value, basedir, output};

crate::settings! {
    DESTINATION = Setting::unset("error_log")
        .validated(|path| Ok(setting::is_starting() || matches!(path, b"" | b"syslog") || basedir::check(path)?));
    MODE = Setting::new("error_log_mode", "0644").of_quantity();
}

/// Writes one entry.
pub fn log(message: &[u8]) {
    log_with_priority(LOG_NOTICE, message);
}

pub(super) fn log_with_priority(priority: i64, message: &[u8]) {
    let destination = DESTINATION.text();
    if destination == *"syslog" {
        syslog(priority, message);
    } else if destination.is_empty() || append(&destination, message).is_err() {
        match crate::process::client::client() {
            Some(client) => client.log(message),
            None => output::write_error(&[message, b"\n"].concat()),
        }
    }
}

fn append(path: &Str, message: &[u8]) -> io::Result<()> {
    let mode = u32::try_from(MODE.int()).ok().filter(|mode| (1..=0o777).contains(mode)).unwrap_or(0o644);
    let mut file = File::options().append(true).create(true).mode(mode).open(Path(path).as_std())?;
    file.write_all(&[b"[", &timestamp()[..], b"] ", message, b"\n"].concat())
}

/// The time is in the program's default zone, which only the date extension knows.
fn timestamp() -> Str {
    let date = builtin::function_named(b"date");
    let now = || date?.function().call_stored(Receiver::NONE, [Value::from("d-M-Y H:i:s e")]).ok()?.into_str();
    pending::suspended(now).unwrap_or_default()
}
