//! A safe binding to SQLite, for callers whose callbacks may do anything to the connection that runs them.
//!
//! Statements and blobs keep their [`Connection`] alive. Once that is closed, they pass null pointers, which SQLite
//! answers with [`MISUSE`], since it is built with `SQLITE_ENABLE_API_ARMOR`. Nothing that is running can be closed.

#![allow(unsafe_code, reason = "this is the binding to C")]

mod blob;
mod callbacks;
mod statement;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::{null, null_mut};
use std::rc::Rc;

use libsqlite3_sys as ffi;

pub use crate::blob::Blob;
pub use crate::callbacks::{Aggregate, Answer, Authorizer};
pub use crate::statement::{Datum, Kind, Statement};

pub const OK: i32 = ffi::SQLITE_OK;
pub const BUSY: i32 = ffi::SQLITE_BUSY;
pub const LOCKED: i32 = ffi::SQLITE_LOCKED;
pub const INTERRUPT: i32 = ffi::SQLITE_INTERRUPT;
pub const NOT_FOUND: i32 = ffi::SQLITE_NOTFOUND;
pub const TOO_BIG: i32 = ffi::SQLITE_TOOBIG;
pub const CONSTRAINT: i32 = ffi::SQLITE_CONSTRAINT;
pub const MISUSE: i32 = ffi::SQLITE_MISUSE;
pub const RANGE: i32 = ffi::SQLITE_RANGE;
pub const OPEN_URI: i32 = ffi::SQLITE_OPEN_URI;
pub const ATTACH: i32 = ffi::SQLITE_ATTACH;

pub struct Error {
    pub code: i32,
    pub message: Vec<u8>,
}

impl Error {
    fn of_code(code: i32) -> Error {
        // SAFETY: every code has a static text.
        Error { code, message: unsafe { copied(ffi::sqlite3_errstr(code)) }.unwrap_or_default() }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// # Safety
/// The pointer is null or leads to a C string.
unsafe fn copied(text: *const c_char) -> Option<Vec<u8>> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes().to_vec())
}

/// What comes before the first NUL byte.
fn c_string(text: &[u8]) -> CString {
    CString::new(text.split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default()
}

pub fn version() -> &'static str {
    ffi::SQLITE_VERSION.to_str().unwrap_or_default()
}

pub fn version_number() -> i32 {
    ffi::SQLITE_VERSION_NUMBER
}

pub struct Connection {
    /// Null once it is closed.
    raw: Cell<*mut ffi::sqlite3>,
    statements: RefCell<BTreeSet<*mut ffi::sqlite3_stmt>>,
    /// The open blobs, and the calls under way that can reach a callback.
    users: Cell<usize>,
    authorizer: RefCell<Option<Rc<Authorizer>>>,
}

/// Sets up the tables that all connections share, and says whether that worked. It seeds no random generator.
pub fn initialize() -> bool {
    // SAFETY: the call has no preconditions.
    unsafe { ffi::sqlite3_initialize() == ffi::SQLITE_OK }
}

impl Connection {
    pub fn open(path: &[u8], flags: i32) -> Result<Rc<Connection>> {
        let mut raw = null_mut();
        // SAFETY: the path outlives the call.
        let code = unsafe { ffi::sqlite3_open_v2(c_string(path).as_ptr(), &mut raw, flags, null()) };
        let connection = Connection {
            raw: Cell::new(raw),
            statements: RefCell::default(),
            users: Cell::new(0),
            authorizer: RefCell::default(),
        };
        connection.check(code).map(|()| Rc::new(connection))
    }

    pub fn is_open(&self) -> bool {
        !self.raw.get().is_null()
    }

    /// Finalises the statements too.
    pub fn close(&self) -> Result<()> {
        if self.users.get() > 0 {
            let message = b"unable to close due to unfinalized statements or unfinished backups".to_vec();
            return Err(Error { code: BUSY, message });
        }
        let raw = self.raw.replace(null_mut());
        for statement in self.statements.take() {
            // SAFETY: it is not running, and its owner no longer uses it, now that the connection counts as closed.
            unsafe { ffi::sqlite3_finalize(statement) };
        }
        // SAFETY: nothing else has the pointer.
        unsafe { ffi::sqlite3_close(raw) };
        Ok(())
    }

    /// Keeps the connection open during a call that can reach a callback.
    fn while_in_use<R>(&self, call: impl FnOnce(*mut ffi::sqlite3) -> R) -> R {
        self.users.update(|users| users + 1);
        let result = call(self.raw.get());
        self.users.update(|users| users - 1);
        result
    }

    fn check(&self, code: c_int) -> Result<()> {
        match code {
            OK => Ok(()),
            _ if code == MISUSE || !self.is_open() => Err(Error::of_code(code)),
            _ => Err(self.last_error()),
        }
    }

    pub fn last_error(&self) -> Error {
        let raw = self.raw.get();
        // SAFETY: the connection is open or null, and the message is copied at once.
        unsafe {
            Error { code: ffi::sqlite3_errcode(raw), message: copied(ffi::sqlite3_errmsg(raw)).unwrap_or_default() }
        }
    }

    pub fn last_extended_code(&self) -> i32 {
        // SAFETY: the connection is open or null.
        unsafe { ffi::sqlite3_extended_errcode(self.raw.get()) }
    }

    /// Runs any number of statements.
    pub fn execute(&self, sql: &[u8]) -> Result<()> {
        let sql = c_string(sql);
        // SAFETY: the connection is open or null, and the text outlives the call.
        self.check(
            self.while_in_use(|raw| unsafe { ffi::sqlite3_exec(raw, sql.as_ptr(), None, null_mut(), null_mut()) }),
        )
    }

    pub fn changes(&self) -> i64 {
        // SAFETY: the connection is open or null.
        unsafe { ffi::sqlite3_changes64(self.raw.get()) }
    }

    pub fn last_insert_id(&self) -> i64 {
        // SAFETY: the connection is open or null.
        unsafe { ffi::sqlite3_last_insert_rowid(self.raw.get()) }
    }

    pub fn is_in_transaction(&self) -> bool {
        // SAFETY: the connection is open.
        self.is_open() && unsafe { ffi::sqlite3_get_autocommit(self.raw.get()) } == 0
    }

    pub fn set_busy_timeout(&self, milliseconds: i64) {
        let milliseconds = milliseconds.clamp(0, c_int::MAX.into()) as c_int;
        // SAFETY: the connection is open or null.
        unsafe { ffi::sqlite3_busy_timeout(self.raw.get(), milliseconds) };
    }

    pub fn use_extended_codes(&self, is_on: bool) {
        // SAFETY: the connection is open or null.
        unsafe { ffi::sqlite3_extended_result_codes(self.raw.get(), is_on.into()) };
    }

    /// Refuses the SQL that can corrupt the file.
    pub fn be_defensive(&self) {
        // SAFETY: this option takes an integer and a pointer that may be null.
        unsafe { ffi::sqlite3_db_config(self.raw.get(), ffi::SQLITE_DBCONFIG_DEFENSIVE, 1, null_mut::<c_int>()) };
    }

    /// Replaces a database of `target` with one of this connection.
    pub fn back_up(&self, name: &[u8], target: &Connection, target_name: &[u8]) -> Result<()> {
        let (name, target_name) = (c_string(name), c_string(target_name));
        // SAFETY: the connections are open or null, and the backup ends within this block, which reaches no callback.
        unsafe {
            let backup =
                ffi::sqlite3_backup_init(target.raw.get(), target_name.as_ptr(), self.raw.get(), name.as_ptr());
            if backup.is_null() {
                return Err(target.last_error());
            }
            let (stepped, finished) = (ffi::sqlite3_backup_step(backup, -1), ffi::sqlite3_backup_finish(backup));
            if stepped == ffi::SQLITE_DONE { target.check(finished) } else { Err(Error::of_code(stepped)) }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Every user holds the connection, so there is none.
        self.close().ok();
    }
}
