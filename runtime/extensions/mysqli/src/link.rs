//! The state of a `mysqli` object, and its properties.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::{Array, Global, Native, Object, Str, Throws, Value, builtin};
use sengi_link::Tls;
use sengi_mysql::{Client, Error, Numbers, Options, unsigned};

use crate::report::LastError;
use crate::{closed, incomplete, shown, too_early};

/// That of the last attempt to connect.
pub static CONNECT_ERROR: Global<RefCell<Option<Error>>> = Global::new(RefCell::new(None));

#[derive(Clone, Default)]
pub enum Stage {
    #[default]
    Closed,
    Initialized,
    Connected(Rc<Client>),
}

/// What results share with their connection.
#[derive(Default)]
pub struct Shared {
    pub error: LastError,
    pub numbers: Cell<Numbers>,
}

#[derive(Default)]
pub struct State {
    pub stage: RefCell<Stage>,
    pub options: RefCell<Options>,
    pub tls: RefCell<Tls>,
    pub shared: Rc<Shared>,
}

impl Native for State {
    fn properties(&self, this: &Object) -> Throws<Option<Array>> {
        Ok(Some(this.mangled_properties()))
    }

    fn debug_properties(&self, this: &Object) -> Throws<Option<Array>> {
        shown(this, read)
    }
}

impl Drop for State {
    /// Statements and results do not keep the connection, or its transaction, open.
    fn drop(&mut self) {
        self.close();
    }
}

impl State {
    pub fn close(&self) {
        if let Stage::Connected(client) = self.stage.take() {
            client.link().close();
        }
    }
}

pub fn state(this: &Object) -> &State {
    this.native_or(State::default)
}

/// Of an object that need not be connected yet.
pub fn initialized(this: &Object) -> Throws<&State> {
    let state = state(this);
    let is_closed = matches!(*state.stage.borrow(), Stage::Closed);
    if is_closed { Err(closed(this)) } else { Ok(state) }
}

pub fn client(this: &Object) -> Throws<Rc<Client>> {
    let stage = state(this).stage.borrow().clone();
    match stage {
        Stage::Closed => Err(closed(this)),
        Stage::Initialized => Err(incomplete(this)),
        Stage::Connected(client) => Ok(client),
    }
}

/// Runs a command, and reports its failure. That gives `None`.
pub fn attempt<T>(this: &Object, command: impl FnOnce(&Rc<Client>) -> sengi_mysql::Result<T>) -> Throws<Option<T>> {
    state(this).shared.error.settle(command(&client(this)?))
}

pub fn succeeds(this: &Object, command: impl FnOnce(&Rc<Client>) -> sengi_mysql::Result<()>) -> Throws<bool> {
    Ok(attempt(this, command)?.is_some())
}

pub fn affected_rows(count: Option<u64>) -> Value {
    count.map_or((-1).into(), unsigned)
}

#[builtin]
fn mysqli_connect_errno() -> i64 {
    CONNECT_ERROR.borrow().as_ref().map_or(0, |failure| failure.code)
}

#[builtin]
fn mysqli_connect_error() -> Option<Str> {
    CONNECT_ERROR.borrow().as_ref().map(|failure| failure.message.clone())
}

#[builtin(name = "mysqli::__read", hidden)]
fn read(this: &Object, name: &[u8]) -> Throws<Value> {
    match name {
        b"client_info" => return Ok(sengi_mysql::client_name().into()),
        b"client_version" => return Ok(sengi_mysql::client_version().into()),
        b"connect_errno" => return Ok(mysqli_connect_errno().into()),
        b"connect_error" => return Ok(mysqli_connect_error().into()),
        b"errno" | b"error" => return Ok(initialized(this)?.shared.error.property(name)),
        _ => {}
    }
    let state = initialized(this)?;
    let Stage::Connected(client) = state.stage.borrow().clone() else { return Err(too_early()) };
    let summary = client.summary.borrow();
    Ok(match name {
        b"affected_rows" => affected_rows(summary.affected_rows),
        b"field_count" => summary.field_count.into(),
        b"host_info" => client.host_info().into(),
        b"info" => summary.info.clone().into(),
        b"insert_id" => unsigned(summary.insert_id),
        b"server_info" => client.server_name().into(),
        b"server_version" => client.server_version().into(),
        b"protocol_version" => client.protocol_version().into(),
        b"thread_id" => client.thread_id().into(),
        b"warning_count" => i64::from(summary.warnings).into(),
        _ => state.shared.error.property(name),
    })
}

/// A function complains of an object that is not connected as the methods do.
fn read_for_function(this: &Object, name: &[u8]) -> Throws<Value> {
    if !matches!(name, b"errno" | b"error") {
        client(this)?;
    }
    read(this, name)
}

property_functions! {
    "mysqli" as "mysql", read_for_function;
    "mysqli_affected_rows": "affected_rows" -> "string|int";
    "mysqli_errno": "errno" -> "int";
    "mysqli_error": "error" -> "string";
    "mysqli_error_list": "error_list" -> "array";
    "mysqli_field_count": "field_count" -> "int";
    "mysqli_get_host_info": "host_info" -> "string";
    "mysqli_get_proto_info": "protocol_version" -> "int";
    "mysqli_get_server_version": "server_version" -> "int";
    "mysqli_info": "info" -> "?string";
    "mysqli_insert_id": "insert_id" -> "string|int";
    "mysqli_sqlstate": "sqlstate" -> "string";
    "mysqli_thread_id": "thread_id" -> "int";
    "mysqli_warning_count": "warning_count" -> "int";
}
