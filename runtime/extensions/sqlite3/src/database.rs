//! The class `SQLite3`.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::Rc;

use sengi_core::call::is_result_discarded;
use sengi_core::error::{check_pending, deprecated, error, throw_new, throw_with_code, warning};
use sengi_core::{Array, Callable, Native, Object, OrFalse, Path, Raw, Str, Throws, Tracer, Value, basedir, builtin};
use sengi_files::path;
use sengi_libsqlite::{BUSY, Error, LOCKED, Statement};
use sengi_sqlite_bridge::{self as bridge, Database, Manner, to_value};

use crate::{
    DEFENSIVE, EXTENSION_DIR, SQLITE3_ASSOC, SQLITE3_OPEN_CREATE, SQLITE3_OPEN_READONLY, SQLITE3_OPEN_READWRITE,
    closed, result, statement,
};

static MANNER: Manner = Manner {
    refuse_order: |_| {
        warning(
            "An error occurred while invoking the compare callback (invalid return type).  Collation behaviour is undefined.",
        )
    },
    refuse_verdict: |verdict| match verdict.as_int() {
        Some(number) => warning(format_args!("The authorizer callback returned an invalid value: {number}")),
        None => warning("The authorizer callback returned an invalid type: expected int"),
    },
    final_row_number: |_| 0,
};

#[derive(Default)]
struct State {
    /// It stays after `close`.
    database: RefCell<Option<Rc<Database>>>,
    throws: Cell<bool>,
}

impl Native for State {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(database) = &*self.database.borrow() {
            database.trace(tracer);
        }
    }
}

fn state(this: &Object) -> &State {
    this.native_or(State::default)
}

fn ever_opened(this: &Object) -> Throws<Rc<Database>> {
    let database = state(this).database.borrow().clone();
    database.ok_or_else(|| closed("SQLite3"))
}

fn if_open(this: &Object) -> Option<Rc<Database>> {
    state(this).database.borrow().clone().filter(|database| database.connection.is_open())
}

fn opened(this: &Object) -> Throws<Rc<Database>> {
    if_open(this).ok_or_else(|| closed("SQLite3"))
}

/// Throws or warns, as the program has chosen, unless a callback has thrown. The result is the type's "false".
pub fn complain<T: Default>(this: &Object, code: i32, message: impl Display) -> Throws<T> {
    check_pending()?;
    if state(this).throws.get() {
        return Err(throw_with_code("SQLite3Exception", message, code.into()));
    }
    warning(message).map(|()| T::default())
}

/// "Unable to `action`: …" for a failure.
pub fn attempt<T>(this: &Object, action: &str, outcome: Result<T, Error>) -> Throws<Option<T>> {
    match outcome {
        Ok(result) => check_pending().map(|()| Some(result)),
        Err(Error { code, message }) => complain(this, code, format_args!("Unable to {action}: {}", Raw(&message))),
    }
}

#[builtin(name = "SQLite3::open")]
fn open(
    this: &Object,
    filename: Path,
    #[default(SQLITE3_OPEN_READWRITE | SQLITE3_OPEN_CREATE)] flags: i64,
    #[name("encryptionKey")]
    #[default("")]
    _key: &Str,
) -> Throws<()> {
    let refuse = |message: &dyn Display| throw_new("Exception", message);
    if if_open(this).is_some() {
        return Err(refuse(&"Already initialised DB Object"));
    }
    let mut file = filename.0.to_vec();
    if !bridge::is_transient(&file) {
        file = path::absolute(&file).ok_or_else(|| refuse(&"Unable to expand filepath"))?;
        if !basedir::check(&file)? {
            return Err(refuse(&format_args!("open_basedir prohibits opening {}", Raw(&file))));
        }
    }
    let database = Database::open(&file, flags as i32, &MANNER)
        .map_err(|failure| refuse(&format_args!("Unable to open database: {}", Raw(&failure.message))))?;
    if DEFENSIVE.is_on() {
        database.connection.be_defensive();
    }
    state(this).database.replace(Some(Rc::new(database)));
    Ok(())
}

#[builtin(name = "SQLite3::__construct", returns = "")]
fn construct(
    this: &Object,
    filename: Path,
    #[default(SQLITE3_OPEN_READWRITE | SQLITE3_OPEN_CREATE)] flags: i64,
    #[name("encryptionKey")]
    #[default("")]
    key: &Str,
) -> Throws<()> {
    open(this, filename, flags, key)
}

#[builtin(name = "SQLite3::close")]
fn close(this: &Object) -> Throws<bool> {
    let Some(database) = if_open(this) else { return Ok(true) };
    Ok(attempt(this, "close database", database.connection.close())?.is_some())
}

#[builtin(name = "SQLite3::version")]
fn version() -> Array {
    let (text, number) = (Value::from(sengi_libsqlite::version()), sengi_libsqlite::version_number().into());
    [("versionString", text), ("versionNumber", number)].into_iter().collect()
}

#[builtin(name = "SQLite3::lastInsertRowID")]
fn last_insert_row_id(this: &Object) -> Throws<i64> {
    Ok(opened(this)?.connection.last_insert_id())
}

#[builtin(name = "SQLite3::lastErrorCode")]
fn last_error_code(this: &Object) -> Throws<i64> {
    let connection = &ever_opened(this)?.connection;
    Ok(if connection.is_open() { connection.last_error().code.into() } else { 0 })
}

#[builtin(name = "SQLite3::lastExtendedErrorCode")]
fn last_extended_error_code(this: &Object) -> Throws<i64> {
    let connection = &ever_opened(this)?.connection;
    Ok(if connection.is_open() { connection.last_extended_code().into() } else { 0 })
}

#[builtin(name = "SQLite3::lastErrorMsg")]
fn last_error_message(this: &Object) -> Throws<Vec<u8>> {
    let connection = &ever_opened(this)?.connection;
    Ok(if connection.is_open() { connection.last_error().message } else { Vec::new() })
}

#[builtin(name = "SQLite3::changes")]
fn changes(this: &Object) -> Throws<i64> {
    Ok(opened(this)?.connection.changes())
}

#[builtin(name = "SQLite3::busyTimeout")]
fn busy_timeout(this: &Object, milliseconds: i64) -> Throws<bool> {
    opened(this)?.connection.set_busy_timeout(milliseconds);
    Ok(true)
}

#[builtin(name = "SQLite3::loadExtension")]
fn load_extension(this: &Object, #[name("name")] _name: Path) -> Throws<bool> {
    opened(this)?;
    match EXTENSION_DIR.get() {
        None => complain(this, 0, "SQLite Extensions are disabled"),
        Some(_) => Err(error(format_args!("SQLite3::loadExtension(): {}", bridge::NO_EXTENSIONS))),
    }
}

#[builtin(name = "SQLite3::backup")]
fn backup(
    this: &Object,
    #[php("SQLite3")] destination: &Object,
    #[name("sourceDatabase")]
    #[default("main")]
    source_name: Path,
    #[name("destinationDatabase")]
    #[default("main")]
    destination_name: Path,
) -> Throws<bool> {
    let (source, destination) = (opened(this)?, opened(destination)?);
    match source.connection.back_up(source_name.0, &destination.connection, destination_name.0) {
        Ok(()) => Ok(true),
        Err(Error { code: BUSY, .. }) => complain(this, BUSY, "Backup failed: source database is busy"),
        Err(Error { code: LOCKED, .. }) => complain(this, LOCKED, "Backup failed: source database is locked"),
        Err(Error { code, message }) => complain(this, code, format_args!("Backup failed: {}", Raw(&message))),
    }
}

#[builtin(name = "SQLite3::escapeString")]
fn escape_string(string: &Str) -> Vec<u8> {
    bridge::escaped(&string.up_to_nul())
}

fn compile(this: &Object, query: &[u8]) -> Throws<Option<Statement>> {
    let database = opened(this)?;
    if query.is_empty() {
        return Ok(None);
    }
    attempt(this, "prepare statement", Statement::prepare(&database.connection, query))
}

#[builtin(name = "SQLite3::prepare", returns = "SQLite3Stmt|false")]
fn prepare(this: &Object, query: &Str) -> Throws<OrFalse<Object>> {
    Ok(compile(this, query)?.map(|compiled| statement::new(this, compiled)).into())
}

#[builtin(name = "SQLite3::exec")]
fn exec(this: &Object, query: &Str) -> Throws<bool> {
    match opened(this)?.connection.execute(query) {
        Ok(()) => check_pending().map(|()| true),
        Err(Error { code, message }) => complain(this, code, Raw(&message)),
    }
}

/// php runs all the statements of a query whose result is not used, and only the first of any other.
#[builtin(name = "SQLite3::query", returns = "SQLite3Result|false", sees_discarding)]
fn query(this: &Object, query: &Str) -> Throws<OrFalse<Object>> {
    if is_result_discarded() {
        return exec(this, query).map(|_| None.into());
    }
    let Some(compiled) = compile(this, query)? else { return Ok(None.into()) };
    result::of_running(&statement::new(this, compiled), result::Origin::Query).map(OrFalse)
}

#[builtin(name = "SQLite3::querySingle", sees_discarding)]
fn query_single(
    this: &Object,
    query: &Str,
    #[name("entireRow")]
    #[default(false)]
    entire_row: bool,
) -> Throws<Value> {
    if is_result_discarded() {
        return exec(this, query).map(|_| Value::FALSE);
    }
    let Some(compiled) = compile(this, query)? else { return Ok(Value::FALSE) };
    Ok(match attempt(this, "execute statement", compiled.step())? {
        Some(true) if entire_row => result::row(&compiled, &result::names(&compiled), SQLITE3_ASSOC).into(),
        Some(true) => compiled.read(0, to_value),
        Some(false) if entire_row => Array::new().into(),
        Some(false) => Value::NULL,
        None => Value::FALSE,
    })
}

#[builtin(name = "SQLite3::createFunction")]
fn create_function(
    this: &Object,
    name: &Str,
    callback: &Callable,
    #[name("argCount")]
    #[default(-1)]
    arity: i64,
    #[default(0)] flags: i64,
) -> Throws<bool> {
    Ok(!name.is_empty() && opened(this)?.define_function(name, callback, arity, flags))
}

#[builtin(name = "SQLite3::createAggregate")]
fn create_aggregate(
    this: &Object,
    name: &Str,
    #[name("stepCallback")] step: &Callable,
    #[name("finalCallback")] finish: &Callable,
    #[name("argCount")]
    #[default(-1)]
    arity: i64,
) -> Throws<bool> {
    Ok(!name.is_empty() && opened(this)?.define_aggregate(name, step, finish, arity))
}

#[builtin(name = "SQLite3::createCollation")]
fn create_collation(this: &Object, name: &Str, callback: &Callable) -> Throws<bool> {
    Ok(!name.is_empty() && opened(this)?.define_collation(name, callback))
}

#[builtin(name = "SQLite3::openBlob", returns = "")]
fn open_blob(
    this: &Object,
    table: &Str,
    column: &Str,
    rowid: i64,
    #[default("main")] database: Path,
    #[default(SQLITE3_OPEN_READONLY)] flags: i64,
) -> Throws<Value> {
    let names = [database.0.as_bytes(), table.as_bytes(), column.as_bytes()];
    let stream = opened(this)?.open_blob(names, rowid, flags, "SQLite3");
    Ok(OrFalse(attempt(this, "open blob", stream)?).into())
}

#[builtin(name = "SQLite3::enableExceptions")]
fn enable_exceptions(this: &Object, #[default(false)] enable: bool) -> Throws<bool> {
    if !enable {
        deprecated("Use of warnings for SQLite3 is deprecated")?;
    }
    Ok(state(this).throws.replace(enable))
}

#[builtin(name = "SQLite3::enableExtendedResultCodes")]
fn enable_extended_result_codes(this: &Object, #[default(true)] enable: bool) -> Throws<bool> {
    let connection = &ever_opened(this)?.connection;
    connection.use_extended_codes(enable);
    Ok(connection.is_open())
}

#[builtin(name = "SQLite3::setAuthorizer")]
fn set_authorizer(this: &Object, callback: Option<&Callable>) -> Throws<bool> {
    opened(this)?.set_authorizer(callback);
    Ok(true)
}
