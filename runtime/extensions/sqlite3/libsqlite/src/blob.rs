//! One value of a table, read and written in place.

use std::ffi::c_int;
use std::ptr::null_mut;
use std::rc::Rc;

use libsqlite3_sys as ffi;

use crate::{Connection, Result, c_string};

pub struct Blob {
    connection: Rc<Connection>,
    raw: *mut ffi::sqlite3_blob,
}

fn span(offset: usize, bytes: &[u8]) -> Option<(c_int, c_int)> {
    Some((offset.try_into().ok()?, bytes.len().try_into().ok()?))
}

impl Blob {
    /// The names are of the database, the table and the column.
    pub fn open(connection: &Rc<Connection>, names: [&[u8]; 3], row: i64, is_writable: bool) -> Result<Blob> {
        let [database, table, column] = names.map(c_string);
        let mut raw = null_mut();
        // SAFETY: the connection is open or null, and the names outlive the call.
        connection.check(connection.while_in_use(|handle| unsafe {
            ffi::sqlite3_blob_open(
                handle,
                database.as_ptr(),
                table.as_ptr(),
                column.as_ptr(),
                row,
                is_writable.into(),
                &mut raw,
            )
        }))?;
        connection.users.update(|users| users + 1);
        Ok(Blob { connection: connection.clone(), raw })
    }

    pub fn size(&self) -> usize {
        // SAFETY: the blob is open, and keeps its connection so.
        unsafe { ffi::sqlite3_blob_bytes(self.raw) as usize }
    }

    /// Says whether it worked.
    pub fn read(&self, offset: usize, into: &mut [u8]) -> bool {
        let Some((offset, length)) = span(offset, into) else { return false };
        // SAFETY: the blob is open, and the length is the buffer's.
        unsafe { ffi::sqlite3_blob_read(self.raw, into.as_mut_ptr().cast(), length, offset) == ffi::SQLITE_OK }
    }

    /// Says whether it worked.
    pub fn write(&self, offset: usize, bytes: &[u8]) -> bool {
        let Some((offset, length)) = span(offset, bytes) else { return false };
        // SAFETY: the blob is open, and the length is the buffer's.
        unsafe { ffi::sqlite3_blob_write(self.raw, bytes.as_ptr().cast(), length, offset) == ffi::SQLITE_OK }
    }
}

impl Drop for Blob {
    fn drop(&mut self) {
        // SAFETY: nothing else has the pointer.
        unsafe { ffi::sqlite3_blob_close(self.raw) };
        self.connection.users.update(|users| users - 1);
    }
}
