//! Prepared statements, and the values that go into them and come out.

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr::null_mut;
use std::rc::Rc;

use libsqlite3_sys as ffi;

use crate::{Connection, Error, MISUSE, Result, TOO_BIG, c_string, copied};

pub(crate) const UTF8: u8 = ffi::SQLITE_UTF8 as u8;

#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Null,
    Integer(i64),
    Float(f64),
    Text(&'a [u8]),
    Blob(&'a [u8]),
}

/// Numbered as SQLite does.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Integer = 1,
    Float,
    Text,
    Blob,
    Null,
}

impl Datum<'_> {
    /// # Safety
    /// The value is valid, and stays as it is while the result lives.
    pub(crate) unsafe fn of<'a>(value: *mut ffi::sqlite3_value) -> Datum<'a> {
        // SAFETY: the caller's promise. The length is asked for after the bytes, as SQLite demands.
        unsafe {
            let bytes = |start: *const u8| sliced(start, ffi::sqlite3_value_bytes(value));
            match ffi::sqlite3_value_type(value) {
                ffi::SQLITE_INTEGER => Datum::Integer(ffi::sqlite3_value_int64(value)),
                ffi::SQLITE_FLOAT => Datum::Float(ffi::sqlite3_value_double(value)),
                ffi::SQLITE_TEXT => Datum::Text(bytes(ffi::sqlite3_value_text(value))),
                ffi::SQLITE_BLOB => Datum::Blob(bytes(ffi::sqlite3_value_blob(value).cast())),
                _ => Datum::Null,
            }
        }
    }
}

/// # Safety
/// The pointer is null or leads to that many bytes, which outlive the result.
pub(crate) unsafe fn sliced<'a>(start: *const u8, length: c_int) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, length as usize) } }
}

fn index(number: usize) -> c_int {
    number.try_into().unwrap_or(-1)
}

pub struct Statement {
    connection: Rc<Connection>,
    /// Null for SQL that has no statement in it.
    raw: *mut ffi::sqlite3_stmt,
    is_in_use: Cell<bool>,
}

impl Statement {
    /// Compiles the first statement of the text.
    pub fn prepare(connection: &Rc<Connection>, sql: &[u8]) -> Result<Statement> {
        let length = sql.len().try_into().map_err(|_| Error::of_code(TOO_BIG))?;
        let mut raw = null_mut();
        // SAFETY: the connection is open or null, and the length is the text's.
        connection.check(connection.while_in_use(|database| unsafe {
            ffi::sqlite3_prepare_v2(database, sql.as_ptr().cast(), length, &mut raw, null_mut())
        }))?;
        connection.statements.borrow_mut().insert(raw);
        Ok(Statement { connection: connection.clone(), raw, is_in_use: Cell::new(false) })
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    pub fn is_empty(&self) -> bool {
        self.raw.is_null()
    }

    /// Null where the statement is finalised, or is asked for by a callback of its own. SQLite takes that anywhere.
    fn raw(&self) -> *mut ffi::sqlite3_stmt {
        if self.connection.is_open() && !self.is_in_use.get() { self.raw } else { null_mut() }
    }

    fn while_in_use<R>(&self, call: impl FnOnce(*mut ffi::sqlite3_stmt) -> R) -> R {
        let raw = self.raw();
        let was_in_use = self.is_in_use.replace(true);
        let result = self.connection.while_in_use(|_| call(raw));
        self.is_in_use.set(was_in_use);
        result
    }

    /// Whether there is another row.
    pub fn step(&self) -> Result<bool> {
        // SAFETY: see `raw`.
        match self.while_in_use(|raw| unsafe { ffi::sqlite3_step(raw) }) {
            ffi::SQLITE_ROW => Ok(true),
            ffi::SQLITE_DONE => Ok(false),
            code => self.connection.check(code).map(|()| false),
        }
    }

    pub fn reset(&self) -> Result<()> {
        // SAFETY: see `raw`.
        self.connection.check(self.while_in_use(|raw| unsafe { ffi::sqlite3_reset(raw) }))
    }

    pub fn clear_bindings(&self) {
        // SAFETY: see `raw`.
        unsafe { ffi::sqlite3_clear_bindings(self.raw()) };
    }

    pub fn parameter_count(&self) -> usize {
        // SAFETY: see `raw`.
        unsafe { ffi::sqlite3_bind_parameter_count(self.raw()) as usize }
    }

    /// Parameters count from one, and zero is none.
    pub fn parameter_number(&self, name: &[u8]) -> usize {
        // SAFETY: see `raw`; the name outlives the call.
        unsafe { ffi::sqlite3_bind_parameter_index(self.raw(), c_string(name).as_ptr()) as usize }
    }

    pub fn bind(&self, number: usize, datum: Datum) -> Result<()> {
        let (raw, number, copy) = (self.raw(), index(number), ffi::SQLITE_TRANSIENT());
        // SAFETY: see `raw`; SQLite copies the bytes.
        self.connection.check(unsafe {
            match datum {
                Datum::Null => ffi::sqlite3_bind_null(raw, number),
                Datum::Integer(integer) => ffi::sqlite3_bind_int64(raw, number, integer),
                Datum::Float(float) => ffi::sqlite3_bind_double(raw, number, float),
                Datum::Text(text) => {
                    ffi::sqlite3_bind_text64(raw, number, text.as_ptr().cast(), text.len() as u64, copy, UTF8)
                }
                Datum::Blob(blob) => {
                    ffi::sqlite3_bind_blob64(raw, number, blob.as_ptr().cast(), blob.len() as u64, copy)
                }
            }
        })
    }

    pub fn column_count(&self) -> usize {
        // SAFETY: see `raw`.
        unsafe { ffi::sqlite3_column_count(self.raw()) as usize }
    }

    pub fn has_row(&self) -> bool {
        // SAFETY: see `raw`.
        unsafe { ffi::sqlite3_data_count(self.raw()) > 0 }
    }

    pub fn column_name(&self, column: usize) -> Option<Vec<u8>> {
        // SAFETY: see `raw`; the text is copied at once.
        unsafe { copied(ffi::sqlite3_column_name(self.raw(), index(column))) }
    }

    pub fn declared_type(&self, column: usize) -> Option<Vec<u8>> {
        // SAFETY: see `raw`; the text is copied at once.
        unsafe { copied(ffi::sqlite3_column_decltype(self.raw(), index(column))) }
    }

    pub fn table_name(&self, column: usize) -> Option<Vec<u8>> {
        // SAFETY: see `raw`; the text is copied at once.
        unsafe { copied(ffi::sqlite3_column_table_name(self.raw(), index(column))) }
    }

    /// Lends a value of the current row.
    pub fn read<R>(&self, column: usize, look: impl FnOnce(Datum) -> R) -> R {
        // SAFETY: SQLite always gives a value, and the statement cannot move on while it is in use.
        self.while_in_use(|raw| look(unsafe { Datum::of(ffi::sqlite3_column_value(raw, index(column))) }))
    }

    pub fn kind(&self, column: usize) -> Kind {
        self.read(column, |datum| match datum {
            Datum::Null => Kind::Null,
            Datum::Integer(_) => Kind::Integer,
            Datum::Float(_) => Kind::Float,
            Datum::Text(_) => Kind::Text,
            Datum::Blob(_) => Kind::Blob,
        })
    }

    pub fn sql(&self) -> Option<Vec<u8>> {
        // SAFETY: see `raw`; the text is copied at once.
        unsafe { copied(ffi::sqlite3_sql(self.raw())) }
    }

    /// The text with the bound values in it.
    pub fn expanded_sql(&self) -> Option<Vec<u8>> {
        // SAFETY: see `raw`; the text is ours to free.
        unsafe {
            let text = ffi::sqlite3_expanded_sql(self.raw());
            let copy = copied(text);
            ffi::sqlite3_free(text.cast());
            copy
        }
    }

    pub fn is_read_only(&self) -> bool {
        // SAFETY: see `raw`.
        unsafe { ffi::sqlite3_stmt_readonly(self.raw()) != 0 }
    }

    pub fn is_busy(&self) -> bool {
        // SAFETY: see `raw`.
        self.is_in_use.get() || unsafe { ffi::sqlite3_stmt_busy(self.raw()) != 0 }
    }

    pub fn explain_mode(&self) -> i32 {
        // SAFETY: see `raw`.
        unsafe { ffi::sqlite3_stmt_isexplain(self.raw()) }
    }

    pub fn set_explain_mode(&self, mode: i32) -> bool {
        // SAFETY: the statement is not null.
        let change = |raw: *mut ffi::sqlite3_stmt| {
            if raw.is_null() { MISUSE } else { unsafe { ffi::sqlite3_stmt_explain(raw, mode) } }
        };
        self.while_in_use(change) == ffi::SQLITE_OK
    }
}

impl Drop for Statement {
    fn drop(&mut self) {
        self.connection.statements.borrow_mut().remove(&self.raw);
        // SAFETY: see `raw`; nothing else has the pointer.
        self.while_in_use(|raw| unsafe { ffi::sqlite3_finalize(raw) });
    }
}
