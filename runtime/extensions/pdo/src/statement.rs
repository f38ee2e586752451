//! The class `PDOStatement`: binding, running and describing. Its rows are left to [`fetching`](crate::fetching).

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::error::argument_error;
use sengi_core::object::weak::WeakObject;
use sengi_core::{
    Array, IntOrString, Key, Native, Object, OrFalse, Reference, Str, Throws, Tracer, True, Value, builtin, output,
};

use crate::database::{Handle, uninitialized};
use crate::driver::{Column, Statement};
use crate::failure::Status;
use crate::mode::Mode;
use crate::parameter::{Bindings, PARAM_STR, Parameter, key_of, with_colon};
use crate::{Failure, Outcome};

pub struct State {
    pub prepared: Box<dyn Statement>,
    pub handle: Rc<Handle>,
    pub sql: Str,
    pub status: Status,
    pub has_run: Cell<bool>,
    /// With their names in the case that was asked for.
    columns: RefCell<Rc<[Column]>>,
    parameters: RefCell<Bindings>,
    pub outputs: RefCell<Bindings>,
    pub mode: RefCell<Mode>,
    pub lazy_row: RefCell<Option<WeakObject>>,
    /// Last, so that it outlives the driver's statement.
    database: Object,
}

impl Native for State {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.object(&self.database);
        self.parameters.borrow().trace(tracer);
        self.outputs.borrow().trace(tracer);
        self.mode.borrow().trace(tracer);
    }
}

pub fn attach(this: &Object, database: &Object, handle: Rc<Handle>, sql: &Str, prepared: Box<dyn Statement>) {
    this.set_field("queryString", sql);
    this.native_or(|| State {
        prepared,
        mode: Mode::plain(handle.attributes.fetch_mode.get()).into(),
        handle,
        sql: sql.clone(),
        status: Status::default(),
        has_run: Cell::new(false),
        columns: RefCell::default(),
        parameters: RefCell::default(),
        outputs: RefCell::default(),
        lazy_row: RefCell::default(),
        database: database.clone(),
    });
}

pub fn state(this: &Object) -> Throws<&State> {
    this.native().ok_or_else(|| uninitialized(this))
}

impl State {
    /// Runs an operation, and reports its failure as the error mode says. That gives `None`.
    pub fn attempt<T>(&self, operation: impl FnOnce() -> Outcome<T>) -> Throws<Option<T>> {
        self.status.clear();
        let outcome = operation();
        self.status.settle(self.handle.attributes.error_mode.get(), outcome)
    }

    pub fn columns(&self) -> Rc<[Column]> {
        self.columns.borrow().clone()
    }

    fn learn_columns(&self) {
        let folded = |column: Column| Column { name: self.handle.attributes.folded(column.name), ..column };
        self.columns.replace(self.prepared.columns().into_iter().map(folded).collect());
    }

    pub fn execute(&self) -> Outcome<()> {
        // Converting a value can run code that binds another.
        let parameters = self.parameters.borrow().list.clone();
        self.prepared.execute(&parameters)?;
        self.learn_columns();
        self.has_run.set(true);
        Ok(())
    }

    pub fn set_mode(&self, mode: i64, argument: usize, arguments: &[Value]) -> Throws<()> {
        self.mode.replace(Mode::plain(self.handle.attributes.fetch_mode.get()));
        self.mode.replace(Mode::lasting(mode, self.handle.attributes.fetch_mode.get(), argument, arguments)?);
        Ok(())
    }

    fn bind(&self, key: Key, stored: Value, flagged_kind: i64, max_length: i64) -> Throws<bool> {
        let parameter = Parameter { key: with_colon(key), stored, flagged_kind }.converted(max_length)?;
        let _replaced = self.parameters.borrow_mut().insert(parameter);
        Ok(true)
    }
}

#[builtin(name = "PDOStatement::__check", hidden)]
fn check(this: &Object) -> Throws<()> {
    state(this).map(drop)
}

#[builtin(name = "PDOStatement::bindColumn")]
fn bind_column(
    this: &Object,
    column: IntOrString,
    #[shown("mixed")] var: &Reference,
    #[default(PARAM_STR, "PDO::PARAM_STR")] r#type: i64,
    #[name("maxLength")]
    #[default(0)]
    max_length: i64,
    #[name("driverOptions")]
    #[default(null)]
    _options: &Value,
) -> Throws<bool> {
    let (state, key) = (state(this)?, key_of(column)?);
    let output = Parameter { key, stored: var.into(), flagged_kind: r#type }.converted(max_length)?;
    if let Key::String(name) = &output.key
        && state.has_run.get()
        && state.columns().iter().all(|column| column.name != *name)
    {
        let detail = format_args!("Did not find column name '{name}' in the defined columns; it will not be bound");
        state.attempt(|| Err::<(), _>(Failure::general(detail)))?;
    }
    let _replaced = state.outputs.borrow_mut().insert(output);
    Ok(true)
}

#[builtin(name = "PDOStatement::bindParam")]
fn bind_param(
    this: &Object,
    param: IntOrString,
    #[shown("mixed")] var: &Reference,
    #[default(PARAM_STR, "PDO::PARAM_STR")] r#type: i64,
    #[name("maxLength")]
    #[default(0)]
    max_length: i64,
    #[name("driverOptions")]
    #[default(null)]
    _options: &Value,
) -> Throws<bool> {
    state(this)?.bind(key_of(param)?, var.into(), r#type, max_length)
}

#[builtin(name = "PDOStatement::bindValue")]
fn bind_value(
    this: &Object,
    param: IntOrString,
    value: &Value,
    #[default(PARAM_STR, "PDO::PARAM_STR")] r#type: i64,
) -> Throws<bool> {
    state(this)?.bind(key_of(param)?, value.clone(), r#type, 0)
}

#[builtin(name = "PDOStatement::closeCursor")]
fn close_cursor(this: &Object) -> Throws<bool> {
    let state = state(this)?;
    state.has_run.set(false);
    Ok(state.attempt(|| state.prepared.close_cursor())?.is_some())
}

#[builtin(name = "PDOStatement::columnCount")]
fn column_count(this: &Object) -> Throws<usize> {
    Ok(state(this)?.columns().len())
}

#[builtin(name = "PDOStatement::debugDumpParams")]
fn debug_dump_params(this: &Object) -> Throws<Option<bool>> {
    let state = state(this)?;
    let mut text = format!("SQL: [{}] {}\n", state.sql.len(), state.sql);
    if let Some(sent) = state.prepared.sent_sql().filter(|sent| *sent != state.sql) {
        text += &format!("Sent SQL: [{}] {sent}\n", sent.len());
    }
    let parameters = state.parameters.borrow().list.clone();
    text += &format!("Params:  {}\n", parameters.len());
    for Parameter { key, flagged_kind, .. } in parameters {
        let (heading, position, name) = match key {
            Key::Int(position) => (format!("Position #{position}:"), position, Str::default()),
            Key::String(name) => {
                let position = state.prepared.position_of(&name).map_or(-1, |position| position as i64);
                (format!("Name: [{}] {name}", name.len()), position, name)
            }
        };
        text += &format!("Key: {heading}\nparamno={position}\nname=[{}] \"{name}\"\n", name.len());
        text += &format!("is_param=1\nparam_type={}\n", flagged_kind as i32);
    }
    output::print(text);
    Ok(None)
}

#[builtin(name = "PDOStatement::errorCode")]
fn error_code(this: &Object) -> Throws<Option<Str>> {
    Ok(state(this)?.status.code())
}

#[builtin(name = "PDOStatement::errorInfo")]
fn error_info(this: &Object) -> Throws<Array> {
    Ok(state(this)?.status.details())
}

#[builtin(name = "PDOStatement::execute")]
fn execute(this: &Object, #[default(null)] params: Option<&Array>) -> Throws<bool> {
    let state = state(this)?;
    if let Some(params) = params {
        state.parameters.take();
        for (key, value) in params.iter() {
            state.bind(key, value, PARAM_STR, 0)?;
        }
    }
    Ok(state.attempt(|| state.execute())?.is_some())
}

#[builtin(name = "PDOStatement::getAttribute")]
fn get_attribute(this: &Object, name: i64) -> Throws<Value> {
    let state = state(this)?;
    Ok(state.attempt(|| state.prepared.attribute(name))?.unwrap_or(Value::FALSE))
}

#[builtin(name = "PDOStatement::getColumnMeta")]
fn get_column_meta(this: &Object, column: i64) -> Throws<OrFalse<Array>> {
    let state = state(this)?;
    let index = usize::try_from(column).map_err(|_| argument_error(1, "must be greater than or equal to 0"))?;
    let (described, columns) = (state.attempt(|| state.prepared.describe(index))?.flatten(), state.columns());
    let (Some(mut described), Some(column)) = (described, columns.get(index)) else { return Ok(None.into()) };
    described.insert("name", &column.name);
    described.insert("len", column.length);
    described.insert("precision", column.precision);
    Ok(OrFalse::some(described))
}

#[builtin(name = "PDOStatement::nextRowset")]
fn next_rowset(this: &Object) -> Throws<bool> {
    let state = state(this)?;
    let has_another = state.attempt(|| state.prepared.next_result())?;
    if has_another.is_some() {
        state.learn_columns();
    }
    Ok(has_another.unwrap_or(false))
}

#[builtin(name = "PDOStatement::rowCount")]
fn row_count(this: &Object) -> Throws<i64> {
    Ok(state(this)?.prepared.row_count())
}

#[builtin(name = "PDOStatement::setAttribute")]
fn set_attribute(this: &Object, attribute: i64, value: &Value) -> Throws<bool> {
    let state = state(this)?;
    Ok(state.attempt(|| state.prepared.set_attribute(attribute, value))?.unwrap_or(false))
}

#[builtin(name = "PDOStatement::setFetchMode")]
fn set_fetch_mode(this: &Object, mode: i64, args: &[Value]) -> Throws<True> {
    state(this)?.set_mode(mode, 1, args).map(|()| True)
}
