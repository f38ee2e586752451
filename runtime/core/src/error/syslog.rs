//! The system's log.

use std::cell::RefCell;
use std::ffi::CString;

use crate::process::system::c_string;
use crate::setting::Setting;
use crate::{Global, True, builtin};

crate::constants! {
    const LOG_EMERG: i64 = 0;
    const LOG_ALERT: i64 = 1;
    const LOG_CRIT: i64 = 2;
    pub const LOG_ERR: i64 = 3;
    pub const LOG_WARNING: i64 = 4;
    pub const LOG_NOTICE: i64 = 5;
    pub const LOG_INFO: i64 = 6;
    const LOG_DEBUG: i64 = 7;
    const LOG_KERN: i64 = 0;
    const LOG_USER: i64 = 8;
    const LOG_MAIL: i64 = 16;
    const LOG_DAEMON: i64 = 24;
    const LOG_AUTH: i64 = 32;
    const LOG_SYSLOG: i64 = 40;
    const LOG_LPR: i64 = 48;
    const LOG_NEWS: i64 = 56;
    const LOG_UUCP: i64 = 64;
    const LOG_CRON: i64 = 72;
    const LOG_AUTHPRIV: i64 = 80;
    const LOG_LOCAL0: i64 = 128;
    const LOG_LOCAL1: i64 = 136;
    const LOG_LOCAL2: i64 = 144;
    const LOG_LOCAL3: i64 = 152;
    const LOG_LOCAL4: i64 = 160;
    const LOG_LOCAL5: i64 = 168;
    const LOG_LOCAL6: i64 = 176;
    const LOG_LOCAL7: i64 = 184;
    const LOG_PID: i64 = 1;
    const LOG_CONS: i64 = 2;
    const LOG_ODELAY: i64 = 4;
    const LOG_NDELAY: i64 = 8;
    const LOG_NOWAIT: i64 = 16;
    const LOG_PERROR: i64 = 32;
}

crate::settings! {
    FACILITY = Setting::new("syslog.facility", "LOG_USER").fixed();
    IDENTITY = Setting::new("syslog.ident", "php").fixed();
    FILTER = Setting::new("syslog.filter", "no-ctrl")
        .validated(|name| Ok(matches!(name, b"all" | b"no-ctrl" | b"ascii" | b"raw")));
}

/// The C library keeps a pointer to the prefix for as long as the log is open.
static PREFIX: Global<RefCell<Option<CString>>> = Global::new(RefCell::new(None));

#[builtin(extension = "standard")]
fn openlog(prefix: &[u8], flags: i64, facility: i64) -> True {
    let prefix = c_string(prefix);
    // SAFETY: the prefix is kept until it is replaced or the log is closed.
    unsafe { libc::openlog(prefix.as_ptr(), flags as i32, facility as i32) };
    PREFIX.replace(Some(prefix));
    True
}

#[builtin(extension = "standard")]
fn closelog() -> True {
    // SAFETY: no memory is involved.
    unsafe { libc::closelog() };
    PREFIX.take();
    True
}

/// The setting names a constant, as `LOG_LOCAL0` or `local0`.
fn configured_facility() -> i64 {
    let name = FACILITY.text().to_ascii_uppercase();
    let name = [b"LOG_", name.strip_prefix(b"LOG_").unwrap_or(&name)].concat();
    crate::constant::find(&name).and_then(|constant| constant.value.as_int()).unwrap_or(LOG_USER)
}

/// One entry for each line, with the bytes that the filter does not let through spelled out.
fn entries(message: &[u8], filter: &[u8]) -> Vec<Vec<u8>> {
    if filter == b"raw" {
        return vec![message.to_vec()];
    }
    let spell = |&byte: &u8| match byte {
        b' '..=b'~' => vec![byte],
        0x80.. if filter != b"ascii" => vec![byte],
        1..0x20 if filter == b"all" => vec![byte],
        _ => format!("\\x{byte:02x}").into_bytes(),
    };
    message.split(|&byte| byte == b'\n').map(|line| line.iter().flat_map(spell).collect()).collect()
}

#[builtin(extension = "standard")]
pub fn syslog(priority: i64, message: &[u8]) -> True {
    if PREFIX.borrow().is_none() {
        openlog(&IDENTITY.text(), 0, configured_facility());
    }
    for entry in entries(message, &FILTER.text()) {
        // SAFETY: the format takes one string.
        unsafe { libc::syslog(priority as i32, c"%s".as_ptr(), c_string(&entry).as_ptr()) };
    }
    True
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_cannot_forge_an_entry_or_drive_a_terminal() {
        let entries = |filter: &str| super::entries(b"a\x1b\xff\nb", filter.as_bytes());
        assert_eq!(entries("no-ctrl"), [&b"a\\x1b\xff"[..], b"b"]);
        assert_eq!(entries("ascii"), [&b"a\\x1b\\xff"[..], b"b"]);
        assert_eq!(entries("all"), [&b"a\x1b\xff"[..], b"b"]);
    }
}
