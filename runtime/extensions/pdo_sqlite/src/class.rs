//! `Pdo\Sqlite`, and the older names of its methods on `PDO`.

use std::convert::Infallible;
use std::rc::Rc;

use sengi_core::error::{E_WARNING, report, throw_new};
use sengi_core::{Callable, Object, Path, Raw, Str, Throws, Value, builtin};
use sengi_ext_pdo::handle;
use sengi_sqlite_bridge::{NO_EXTENSIONS, OPEN_READONLY};

use crate::Sqlite;

fn sqlite(this: &Object) -> Throws<Rc<Sqlite>> {
    handle(this)?.connection()
}

#[builtin(name = "Pdo\\Sqlite::createAggregate")]
fn create_aggregate(
    this: &Object,
    name: &Str,
    step: &Callable,
    finalize: &Callable,
    #[name("numArgs")]
    #[default(-1)]
    arity: i64,
) -> Throws<bool> {
    Ok(sqlite(this)?.database.define_aggregate(name, step, finalize, arity))
}

#[builtin(name = "Pdo\\Sqlite::createCollation")]
fn create_collation(this: &Object, name: &Str, callback: &Callable) -> Throws<bool> {
    Ok(sqlite(this)?.database.define_collation(name, callback))
}

#[builtin(name = "Pdo\\Sqlite::createFunction")]
fn create_function(
    this: &Object,
    function_name: &Str,
    callback: &Callable,
    #[default(-1)] num_args: i64,
    #[default(0)] flags: i64,
) -> Throws<bool> {
    Ok(sqlite(this)?.database.define_function(function_name, callback, num_args, flags))
}

#[builtin(name = "Pdo\\Sqlite::loadExtension", returns = "void")]
fn load_extension(_this: &Object, name: Path) -> Throws<Infallible> {
    Err(throw_new("PDOException", format_args!("Unable to load extension \"{}\": {NO_EXTENSIONS}", name.0)))
}

#[builtin(name = "Pdo\\Sqlite::openBlob", returns = "")]
fn open_blob(
    this: &Object,
    table: Path,
    column: Path,
    rowid: i64,
    #[default("main")] dbname: Option<&Str>,
    #[default(OPEN_READONLY, "Pdo\\Sqlite::OPEN_READONLY")] flags: i64,
) -> Throws<Value> {
    let names = [dbname.map_or(b"main".as_slice(), Str::as_bytes), table.0.as_bytes(), column.0.as_bytes()];
    match sqlite(this)?.database.open_blob(names, rowid, flags, "PDOSQLite") {
        Ok(stream) => Ok(stream.into()),
        Err(failure) => {
            report(E_WARNING, format_args!("Unable to open blob: {}", Raw(&failure.message))).map(|()| Value::FALSE)
        }
    }
}

#[builtin(name = "Pdo\\Sqlite::setAuthorizer")]
fn set_authorizer(this: &Object, callback: Option<&Callable>) -> Throws<()> {
    sqlite(this).map(|sqlite| sqlite.database.set_authorizer(callback))
}

#[builtin(name = "PDO::sqliteCreateAggregate", deprecated = "since 8.5, use Pdo\\Sqlite::createAggregate() instead")]
fn old_create_aggregate(
    this: &Object,
    name: &Str,
    step: &Callable,
    finalize: &Callable,
    #[name("numArgs")]
    #[default(-1)]
    arity: i64,
) -> Throws<bool> {
    create_aggregate(this, name, step, finalize, arity)
}

#[builtin(name = "PDO::sqliteCreateCollation", deprecated = "since 8.5, use Pdo\\Sqlite::createCollation() instead")]
fn old_create_collation(this: &Object, name: &Str, callback: &Callable) -> Throws<bool> {
    create_collation(this, name, callback)
}

#[builtin(name = "PDO::sqliteCreateFunction", deprecated = "since 8.5, use Pdo\\Sqlite::createFunction() instead")]
fn old_create_function(
    this: &Object,
    name: &Str,
    callback: &Callable,
    #[name("numArgs")]
    #[default(-1)]
    arity: i64,
    #[default(0)] flags: i64,
) -> Throws<bool> {
    create_function(this, name, callback, arity, flags)
}
