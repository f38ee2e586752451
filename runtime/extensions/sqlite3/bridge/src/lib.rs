//! What `SQLite3` and PDO's driver share: opening within `open_basedir`, callbacks in PHP, and blobs as streams.

mod blob;
mod callbacks;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::process::lessons;
use sengi_core::{Callable, Global, Resource, ResourceState, Throws, Tracer, Value, basedir};
use sengi_libsqlite::{Connection, Datum, Result};

pub use crate::callbacks::Manner;

pub const OPEN_READONLY: i64 = 1;
pub const OPEN_READWRITE: i64 = 2;
pub const OPEN_CREATE: i64 = 4;
pub const DETERMINISTIC: i64 = 2048;

pub const NO_EXTENSIONS: &str = "a static executable cannot load SQLite extensions";

static IS_PREPARED: Global<Cell<bool>> = Global::new(Cell::new(false));

pub fn to_value(datum: Datum) -> Value {
    match datum {
        Datum::Null => Value::NULL,
        Datum::Integer(integer) => integer.into(),
        Datum::Float(float) => float.into(),
        Datum::Text(bytes) | Datum::Blob(bytes) => bytes.into(),
    }
}

/// The text between quotes that stands for these bytes.
pub fn escaped(text: &[u8]) -> Vec<u8> {
    text.split(|&byte| byte == b'\'').collect::<Vec<_>>().join(b"''".as_slice())
}

/// Whether the name is that of a database without a file.
pub fn is_transient(name: &[u8]) -> bool {
    name.is_empty() || name == b":memory:"
}

pub fn is_uri(name: &[u8]) -> bool {
    name.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case(b"file:"))
}

/// Whether `open_basedir` lets SQL attach the database. A URI can spell a path in too many ways to be checked.
fn may_attach(name: Option<&[u8]>) -> Throws<bool> {
    match name {
        _ if !basedir::is_in_effect() => Ok(true),
        Some(name) if is_transient(name) => Ok(true),
        Some(name) if !is_uri(name) => basedir::check(name),
        _ => Ok(false),
    }
}

/// Closes a database that the program leaves open, which removes its journal. It is a resource, since those are closed
/// when the program ends and objects are not freed then.
struct Guard(Rc<Connection>);

impl ResourceState for Guard {
    fn type_name(&self) -> &'static str {
        "SQLite Database"
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // It refuses while a blob is open, and then closes after that.
        self.0.close().ok();
    }
}

/// A connection with the program's callbacks. SQLite holds those weakly, so that the collector can follow them.
pub struct Database {
    pub connection: Rc<Connection>,
    manner: &'static Manner,
    _guard: Resource,
    callbacks: RefCell<Vec<Rc<Callable>>>,
    authorizer: RefCell<Option<Rc<Callable>>>,
}

impl Database {
    pub fn open(path: &[u8], flags: i32, manner: &'static Manner) -> Result<Database> {
        if !IS_PREPARED.replace(true) {
            lessons::note(|_| IS_PREPARED.set(sengi_libsqlite::initialize()), &[]);
        }
        let connection = Connection::open(path, flags)?;
        // A negative id leaves the program's own resources theirs.
        let id = -(Rc::as_ptr(&connection).addr() as i64);
        let guard = Resource::with_id(id, Rc::new(Guard(connection.clone())));
        let database = Database {
            connection,
            manner,
            _guard: guard,
            callbacks: RefCell::default(),
            authorizer: RefCell::default(),
        };
        database.set_authorizer(None);
        Ok(database)
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        for callback in self.callbacks.borrow().iter().chain(&*self.authorizer.borrow()) {
            tracer.callable(callback);
        }
    }

    /// Lets go of the program's callbacks. Calling one of them is an error from now on.
    pub fn forget_callbacks(&self) {
        self.callbacks.take();
        self.set_authorizer(None);
    }
}
