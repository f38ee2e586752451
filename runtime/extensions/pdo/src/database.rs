//! The class `PDO`.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use sengi_core::error::{argument_error, error, throw_new};
use sengi_core::{Array, Callable, Native, Object, OrFalse, Str, Thrown, Throws, Tracer, Value, builtin, stack};

use crate::attribute::{Attributes, Blame, STATEMENT_CLASS, StatementClass};
use crate::driver::{Connection, Driver};
use crate::failure::Status;
use crate::parameter::PARAM_STR;
use crate::{Outcome, statement};

/// A connection with what PDO knows of it. The objects of a persistent connection share one.
pub struct Handle {
    pub(crate) driver: &'static Driver,
    pub(crate) connection: Rc<dyn Connection>,
    pub(crate) is_persistent: bool,
    pub(crate) attributes: Attributes,
    status: Status,
}

impl Handle {
    pub(crate) fn new(driver: &'static Driver, connection: Rc<dyn Connection>, is_persistent: bool) -> Handle {
        Handle { driver, connection, is_persistent, attributes: Attributes::new(), status: Status::default() }
    }

    /// Runs an operation, and reports its failure as the error mode says. That gives `None`.
    pub fn attempt<T>(&self, operation: impl FnOnce() -> Outcome<T>) -> Throws<Option<T>> {
        self.status.clear();
        let outcome = operation();
        self.status.settle(self.attributes.error_mode.get(), outcome)
    }

    pub fn fetch_mode(&self) -> i64 {
        self.attributes.fetch_mode.get()
    }

    /// The connection, for a method that only one driver has.
    pub fn connection<C: Connection>(&self) -> Throws<Rc<C>> {
        let connection: Rc<dyn Any> = self.connection.clone();
        connection.downcast().map_err(|_| error(format_args!("Call to undefined method {}()", stack::running_name())))
    }
}

#[derive(Default)]
struct State(RefCell<Option<Rc<Handle>>>);

impl Native for State {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(handle) = self.0.borrow().as_ref().filter(|handle| !handle.is_persistent) {
            handle.connection.trace(tracer);
            if let Some(arguments) = &handle.attributes.statement_class.borrow().arguments {
                tracer.array(arguments);
            }
        }
    }
}

impl Drop for State {
    /// Leaves a persistent connection clean for its next user. Closing any other does the same.
    fn drop(&mut self) {
        const THIS_AND_THE_POOL: usize = 2;
        let Some(handle) = self.0.take() else { return };
        if handle.is_persistent && Rc::strong_count(&handle) == THIS_AND_THE_POOL {
            if handle.connection.is_in_transaction() {
                handle.connection.roll_back().ok();
            }
            handle.connection.forget_callbacks();
        }
    }
}

pub(crate) fn attach(this: &Object, handle: Rc<Handle>) {
    this.native_or(State::default).0.replace(Some(handle));
}

pub(crate) fn uninitialized(this: &Object) -> Thrown {
    error(format_args!("{} object is uninitialized", this.class()))
}

/// That of a `PDO` object.
pub fn handle(this: &Object) -> Throws<Rc<Handle>> {
    this.native::<State>().and_then(|state| state.0.borrow().clone()).ok_or_else(|| uninitialized(this))
}

fn check_sql(sql: &[u8]) -> Throws<()> {
    if sql.is_empty() { Err(argument_error(1, "must not be empty")) } else { Ok(()) }
}

#[builtin(name = "PDO::beginTransaction")]
fn begin_transaction(this: &Object) -> Throws<bool> {
    let handle = handle(this)?;
    if handle.connection.is_in_transaction() {
        return Err(throw_new("PDOException", "There is already an active transaction"));
    }
    Ok(handle.attempt(|| handle.connection.begin())?.is_some())
}

fn end_transaction(this: &Object, end: fn(&dyn Connection) -> Outcome<()>) -> Throws<bool> {
    let handle = handle(this)?;
    if !handle.connection.is_in_transaction() {
        return Err(throw_new("PDOException", "There is no active transaction"));
    }
    Ok(handle.attempt(|| end(&*handle.connection))?.is_some())
}

#[builtin(name = "PDO::commit")]
fn commit(this: &Object) -> Throws<bool> {
    end_transaction(this, |connection| connection.commit())
}

#[builtin(name = "PDO::errorCode")]
fn error_code(this: &Object) -> Throws<Option<Str>> {
    Ok(handle(this)?.status.code())
}

#[builtin(name = "PDO::errorInfo")]
fn error_info(this: &Object) -> Throws<Array> {
    Ok(handle(this)?.status.details())
}

#[builtin(name = "PDO::exec")]
fn exec(this: &Object, statement: &Str) -> Throws<OrFalse<i64>> {
    check_sql(statement)?;
    let handle = handle(this)?;
    handle.attempt(|| handle.connection.execute(statement)).map(OrFalse)
}

#[builtin(name = "PDO::getAttribute")]
fn get_attribute(this: &Object, attribute: i64) -> Throws<Value> {
    let handle = handle(this)?;
    Ok(handle.attempt(|| handle.attribute(attribute))?.unwrap_or(Value::FALSE))
}

#[builtin(name = "PDO::inTransaction")]
fn in_transaction(this: &Object) -> Throws<bool> {
    Ok(handle(this)?.connection.is_in_transaction())
}

#[builtin(name = "PDO::lastInsertId")]
fn last_insert_id(this: &Object, #[default(null)] name: Option<&Str>) -> Throws<OrFalse<Str>> {
    let handle = handle(this)?;
    handle.attempt(|| handle.connection.last_insert_id(name)).map(OrFalse)
}

/// A statement's object, before its constructor has run.
fn compile(this: &Object, chosen: &StatementClass, sql: &Str, options: &Array) -> Throws<Option<Object>> {
    let handle = handle(this)?;
    if chosen.arguments.is_some() && chosen.class.method(b"__construct").is_none() {
        return Err(error("User-supplied statement does not accept constructor arguments"));
    }
    let object = chosen.class.instantiate()?;
    let prepared = handle.attempt(|| handle.connection.clone().prepare(sql, options));
    let Ok(Some(prepared)) = prepared else {
        object.abandon();
        return prepared.map(|_| None);
    };
    statement::attach(&object, this, handle, sql, prepared);
    Ok(Some(object))
}

fn constructed(object: Object, chosen: StatementClass) -> Throws<OrFalse<Object>> {
    if let Some(constructor) = chosen.class.method(b"__construct") {
        Callable::of_method(constructor, &object).call_with(chosen.arguments.unwrap_or_default())?;
    }
    Ok(OrFalse::some(object))
}

#[builtin(name = "PDO::prepare", returns = "PDOStatement|false")]
fn prepare(this: &Object, query: &Str, #[default([])] options: &Array) -> Throws<OrFalse<Object>> {
    let usual = handle(this)?.attributes.statement_class.borrow().clone();
    check_sql(query)?;
    let chosen = options.get(STATEMENT_CLASS).map_or(Ok(usual), |value| StatementClass::parse(&value, Blame(None)))?;
    compile(this, &chosen, query, options)?.map_or(Ok(None.into()), |object| constructed(object, chosen))
}

#[builtin(name = "PDO::query", returns = "PDOStatement|false")]
fn query(
    this: &Object,
    query: &Str,
    #[name("fetchMode")]
    #[default(null)]
    mode: Option<i64>,
    #[name("fetchModeArgs")] arguments: &[Value],
) -> Throws<OrFalse<Object>> {
    let handle = handle(this)?;
    check_sql(query)?;
    let chosen = handle.attributes.statement_class.borrow().clone();
    let Some(object) = compile(this, &chosen, query, &Array::new())? else { return Ok(None.into()) };
    let state = statement::state(&object)?;
    if let Some(mode) = mode {
        state.set_mode(mode, 2, arguments)?;
    }
    let has_run = state.attempt(|| state.execute());
    handle.status.copy_from(&state.status);
    if has_run?.is_none() { Ok(None.into()) } else { constructed(object, chosen) }
}

#[builtin(name = "PDO::quote")]
fn quote(this: &Object, string: &Str, #[default(PARAM_STR, "PDO::PARAM_STR")] r#type: i64) -> Throws<OrFalse<Vec<u8>>> {
    let handle = handle(this)?;
    handle.attempt(|| handle.connection.quote(string, r#type)).map(OrFalse)
}

#[builtin(name = "PDO::rollBack")]
fn roll_back(this: &Object) -> Throws<bool> {
    end_transaction(this, |connection| connection.roll_back())
}

#[builtin(name = "PDO::setAttribute")]
fn set_attribute(this: &Object, attribute: i64, value: &Value) -> Throws<bool> {
    let handle = handle(this)?;
    Ok(handle.attempt(|| handle.set_attribute(attribute, value, Blame(Some(2))))?.unwrap_or(false))
}
