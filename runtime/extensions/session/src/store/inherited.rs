//! `SessionHandler`, through which a program's own handler builds on the files store.

use std::cell::Cell;

use sengi_core::error::error;
use sengi_core::{Global, Object, OrFalse, Str, Throws, builtin, prelude};
use sengi_files::refuse;

use super::Store;
use super::files::Files;
use crate::state::is_active;

prelude!("handlers.php");

static IS_OPEN: Global<Cell<bool>> = Global::new(Cell::new(false));

fn require_session() -> Throws<()> {
    if is_active() { Ok(()) } else { Err(error("Session is not active")) }
}

fn when_open<T: Default>(action: impl FnOnce() -> Throws<T>) -> Throws<T> {
    require_session()?;
    if IS_OPEN.get() { action() } else { refuse("Parent session handler is not open") }
}

#[builtin(name = "SessionHandler::open")]
fn open(_this: &Object, path: &Str, name: &Str) -> Throws<bool> {
    require_session()?;
    IS_OPEN.set(Files.open(path, name)?);
    Ok(IS_OPEN.get())
}

#[builtin(name = "SessionHandler::close")]
fn close(_this: &Object) -> Throws<bool> {
    when_open(|| {
        IS_OPEN.set(false);
        Files.close()
    })
}

#[builtin(name = "SessionHandler::read")]
fn read(_this: &Object, id: &Str) -> Throws<OrFalse<Str>> {
    when_open(|| Files.read(id)).map(OrFalse)
}

#[builtin(name = "SessionHandler::write")]
fn write(_this: &Object, id: &Str, data: &Str) -> Throws<bool> {
    when_open(|| Files.write(id, data))
}

#[builtin(name = "SessionHandler::destroy")]
fn destroy(_this: &Object, id: &Str) -> Throws<bool> {
    when_open(|| Files.destroy(id))
}

#[builtin(name = "SessionHandler::gc")]
fn gc(_this: &Object, max_lifetime: i64) -> Throws<OrFalse<i64>> {
    when_open(|| Files.collect(max_lifetime)).map(OrFalse)
}

#[builtin(name = "SessionHandler::create_sid")]
fn create_sid(_this: &Object) -> Throws<Str> {
    require_session()?;
    Files.create_id()
}
