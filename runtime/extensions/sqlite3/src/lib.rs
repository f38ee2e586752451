//! `SQLite3`, with its statements and results.

mod database;
mod result;
mod statement;

use std::fmt::Display;

use sengi_core::error::error;
use sengi_core::setting::Setting;
use sengi_core::{Thrown, constants, prelude, settings};
use sengi_sqlite_bridge as bridge;

prelude!("sqlite3.php");

constants! {
    const SQLITE3_ASSOC: i64 = 1;
    const SQLITE3_NUM: i64 = 2;
    const SQLITE3_BOTH: i64 = 3;
    const SQLITE3_INTEGER: i64 = 1;
    const SQLITE3_FLOAT: i64 = 2;
    const SQLITE3_TEXT: i64 = 3;
    const SQLITE3_BLOB: i64 = 4;
    const SQLITE3_NULL: i64 = 5;
    const SQLITE3_OPEN_READONLY: i64 = bridge::OPEN_READONLY;
    const SQLITE3_OPEN_READWRITE: i64 = bridge::OPEN_READWRITE;
    const SQLITE3_OPEN_CREATE: i64 = bridge::OPEN_CREATE;
    const SQLITE3_DETERMINISTIC: i64 = bridge::DETERMINISTIC;
}

settings! {
    EXTENSION_DIR = Setting::unset("sqlite3.extension_dir").fixed();
    DEFENSIVE = Setting::new("sqlite3.defensive", "1");
}

fn closed(class: impl Display) -> Thrown {
    error(format_args!("The {class} object has not been correctly initialised or is already closed"))
}
