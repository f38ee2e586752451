//! The state of a `mysqli_stmt`: preparing, running and closing.

mod binding;
mod results;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::error::argument_error;
use sengi_core::{Array, Class, Native, Object, OrFalse, Str, Throws, Tracer, True, Value, builtin};
use sengi_mysql::{Client, Exchange, Prepared, Rows, Summary, unsigned};

use self::binding::Input;
use crate::constants::{
    MYSQLI_CURSOR_TYPE_NO_CURSOR, MYSQLI_CURSOR_TYPE_READ_ONLY, MYSQLI_STMT_ATTR_CURSOR_TYPE,
    MYSQLI_STMT_ATTR_UPDATE_MAX_LENGTH,
};
use crate::link::{self, Shared};
use crate::report::{self, LastError};
use crate::{argument, closed, incomplete, shown, too_early};

struct Statement {
    client: Rc<Client>,
    link: Rc<Shared>,
    error: LastError,
    prepared: RefCell<Option<(Rc<Prepared>, Str)>>,
    inputs: RefCell<Vec<Input>>,
    /// References.
    outputs: RefCell<Vec<Value>>,
    exchange: Cell<Option<Exchange>>,
    summary: RefCell<Summary>,
    rows: RefCell<Option<Rows>>,
    /// A cursor lets other queries run between fetches, and storing the rows does the same.
    cursor_type: Cell<i64>,
    updates_max_length: Cell<i64>,
}

#[derive(Default)]
struct State(RefCell<Option<Rc<Statement>>>);

impl Native for State {
    fn trace(&self, tracer: &mut Tracer) {
        let Some(statement) = &*self.0.borrow() else { return };
        for variable in statement.inputs.borrow().iter().map(|input| &input.stored).chain(&*statement.outputs.borrow())
        {
            tracer.value(variable);
        }
    }

    fn properties(&self, this: &Object) -> Throws<Option<Array>> {
        Ok(Some(this.mangled_properties()))
    }

    fn debug_properties(&self, this: &Object) -> Throws<Option<Array>> {
        shown(this, read)
    }
}

fn initialized(this: &Object) -> Throws<Rc<Statement>> {
    this.native::<State>().and_then(|state| state.0.borrow().clone()).ok_or_else(|| closed(this))
}

fn ready(this: &Object) -> Throws<(Rc<Statement>, Rc<Prepared>)> {
    let statement = initialized(this)?;
    let prepared = statement.prepared.borrow().clone();
    Ok((statement, prepared.ok_or_else(|| incomplete(this))?.0))
}

impl Statement {
    fn new(mysql: &Object) -> Throws<Statement> {
        Ok(Statement {
            client: link::client(mysql)?,
            link: link::state(mysql).shared.clone(),
            error: LastError::default(),
            prepared: RefCell::default(),
            inputs: RefCell::default(),
            outputs: RefCell::default(),
            exchange: Cell::default(),
            summary: RefCell::new(Summary { affected_rows: Some(0), ..Summary::default() }),
            rows: RefCell::default(),
            cursor_type: Cell::new(MYSQLI_CURSOR_TYPE_NO_CURSOR),
            updates_max_length: Cell::new(0),
        })
    }

    fn attach(self, this: &Object) {
        this.native_or(State::default).0.replace(Some(Rc::new(self)));
    }

    fn into_object(self) -> Object {
        let object = Class::builtin("mysqli_stmt").instantiate_builtin();
        self.attach(&object);
        object
    }

    /// Keeps the outcome here and on the connection.
    fn settle<T>(&self, outcome: sengi_mysql::Result<T>) -> Throws<Option<T>> {
        self.link.error.0.replace(outcome.as_ref().err().cloned());
        self.error.settle(outcome)
    }

    fn succeeds(&self, outcome: sengi_mysql::Result<()>) -> Throws<bool> {
        Ok(self.settle(outcome)?.is_some())
    }

    /// Skips what is left of the last run.
    fn finish(&self) -> sengi_mysql::Result<()> {
        self.rows.take();
        self.exchange.take().map_or(Ok(()), |exchange| self.client.discard_results(exchange))
    }

    fn prepare(&self, sql: &Str) -> Throws<bool> {
        let prepared = self.finish().and_then(|()| Prepared::new(&self.client, sql));
        let Some(prepared) = self.settle(prepared)? else { return Ok(false) };
        self.summary.borrow_mut().field_count = prepared.fields.len();
        self.prepared.replace(Some((Rc::new(prepared), sql.clone())));
        drop((self.inputs.take(), self.outputs.take()));
        Ok(true)
    }

    fn take_result(&self) -> sengi_mysql::Result<()> {
        self.exchange.set(Some(self.client.exchange()));
        self.summary.replace(self.client.summary.borrow().clone());
        let mut rows = Rows::claim(&self.client);
        if self.cursor_type.get() != MYSQLI_CURSOR_TYPE_NO_CURSOR {
            rows = rows.map(Rows::stored).transpose()?;
        }
        self.rows.replace(rows);
        Ok(())
    }

    fn execute(&self, prepared: &Prepared) -> Throws<bool> {
        let arguments = self.arguments()?;
        self.summary.borrow_mut().affected_rows = None;
        if !self
            .succeeds(self.finish().and_then(|()| prepared.execute(&arguments)).and_then(|()| self.take_result()))?
        {
            return Ok(false);
        }
        let sql = self.prepared.borrow().as_ref().map(|(_, sql)| sql.clone()).unwrap_or_default();
        report::check_index_use(&self.client, &sql).map(|()| true)
    }
}

impl Drop for Statement {
    fn drop(&mut self) {
        // Nobody is left to hear of an error.
        self.finish().ok();
    }
}

#[builtin(name = "mysqli_stmt::__construct", returns = "")]
fn construct(this: &Object, #[php("mysqli")] mysql: &Object, #[default(null)] query: Option<&Str>) -> Throws<()> {
    let statement = Statement::new(mysql)?;
    if query.map_or(Ok(true), |sql| statement.prepare(sql))? {
        statement.attach(this);
    }
    Ok(())
}

#[builtin(name = "mysqli_stmt::__read", hidden)]
fn read(this: &Object, name: &[u8]) -> Throws<Value> {
    let statement = initialized(this)?;
    if matches!(name, b"errno" | b"error" | b"error_list" | b"sqlstate") {
        return Ok(statement.error.property(name));
    }
    let (prepared, _) = statement.prepared.borrow().clone().ok_or_else(too_early)?;
    let summary = statement.summary.borrow();
    Ok(match name {
        b"affected_rows" => link::affected_rows(summary.affected_rows),
        b"insert_id" => unsigned(summary.insert_id),
        b"num_rows" => statement.rows.borrow().as_ref().map_or(0, Rows::count).into(),
        b"param_count" => prepared.parameter_count.into(),
        b"field_count" => summary.field_count.into(),
        _ => prepared.id.into(),
    })
}

property_functions! {
    "mysqli_stmt" as "statement", read;
    "mysqli_stmt_affected_rows": "affected_rows" -> "string|int";
    "mysqli_stmt_errno": "errno" -> "int";
    "mysqli_stmt_error": "error" -> "string";
    "mysqli_stmt_error_list": "error_list" -> "array";
    "mysqli_stmt_field_count": "field_count" -> "int";
    "mysqli_stmt_insert_id": "insert_id" -> "string|int";
    "mysqli_stmt_param_count": "param_count" -> "int";
    "mysqli_stmt_sqlstate": "sqlstate" -> "string";
}

fn run_once(mysql: &Object, sql: &Str, values: Option<&Array>) -> Throws<Value> {
    let statement = Statement::new(mysql)?;
    statement.prepare(sql)?;
    let Some((prepared, _)) = statement.prepared.borrow().clone() else { return Ok(Value::FALSE) };
    if let Some(values) = values {
        statement.bind_values(&prepared, values, argument(2))?;
    }
    if !statement.execute(&prepared)? {
        return Ok(Value::FALSE);
    }
    let has_rows = statement.rows.borrow().is_some();
    if has_rows { Ok(OrFalse(statement.result()?).into()) } else { Ok(Value::TRUE) }
}

both_forms! {
    "mysqli" as "mysql";

    #[forms("mysqli_stmt_init", "mysqli::stmt_init", returns = "mysqli_stmt|false")]
    fn stmt_init(this: &Object) -> Throws<Object> {
        Ok(Statement::new(this)?.into_object())
    }

    #[forms("mysqli_prepare", "mysqli::prepare", returns = "mysqli_stmt|false")]
    fn prepare_new(this: &Object, query: &Str) -> Throws<OrFalse<Object>> {
        let statement = Statement::new(this)?;
        Ok(statement.prepare(query)?.then(|| statement.into_object()).into())
    }

    #[forms("mysqli_execute_query", "mysqli::execute_query", returns = "mysqli_result|bool")]
    fn execute_query(this: &Object, query: &Str, #[default(null)] params: Option<&Array>) -> Throws<Value> {
        run_once(this, query, params)
    }
}

fn attribute_of(statement: &Statement, attribute: i64) -> Throws<&Cell<i64>> {
    match attribute {
        MYSQLI_STMT_ATTR_UPDATE_MAX_LENGTH => Ok(&statement.updates_max_length),
        MYSQLI_STMT_ATTR_CURSOR_TYPE => Ok(&statement.cursor_type),
        _ => Err(argument_error(
            argument(1),
            "must be either MYSQLI_STMT_ATTR_UPDATE_MAX_LENGTH or MYSQLI_STMT_ATTR_CURSOR_TYPE",
        )),
    }
}

fn set_attribute(statement: &Statement, attribute: i64, value: i64) -> Throws<()> {
    let cell = attribute_of(statement, attribute)?;
    let problem = match attribute {
        MYSQLI_STMT_ATTR_CURSOR_TYPE
            if !(MYSQLI_CURSOR_TYPE_NO_CURSOR..=MYSQLI_CURSOR_TYPE_READ_ONLY).contains(&value) =>
        {
            "must be one of the MYSQLI_CURSOR_TYPE_* constants for attribute MYSQLI_STMT_ATTR_CURSOR_TYPE"
        }
        _ if !(0..=1).contains(&value) => "must be 0 or 1 for attribute MYSQLI_STMT_ATTR_UPDATE_MAX_LENGTH",
        _ => {
            cell.set(value);
            return Ok(());
        }
    };
    Err(argument_error(argument(2), problem))
}

both_forms! {
    "mysqli_stmt" as "statement";

    #[forms("mysqli_stmt_prepare", "mysqli_stmt::prepare")]
    fn prepare(this: &Object, query: &Str) -> Throws<bool> {
        initialized(this)?.prepare(query)
    }

    #[forms("mysqli_stmt_execute", "mysqli_stmt::execute")]
    fn execute(this: &Object, #[default(null)] params: Option<&Array>) -> Throws<bool> {
        let (statement, prepared) = ready(this)?;
        if let Some(values) = params {
            statement.bind_values(&prepared, values, argument(1))?;
        }
        statement.execute(&prepared)
    }

    #[forms("mysqli_stmt_reset", "mysqli_stmt::reset")]
    fn reset(this: &Object) -> Throws<bool> {
        let (statement, prepared) = ready(this)?;
        statement.forget_long_data();
        let is_stored = statement.rows.borrow().as_ref().is_some_and(Rows::is_stored);
        let finished = if is_stored { Ok(()) } else { statement.finish() };
        statement.succeeds(finished.and_then(|()| prepared.reset()))
    }

    #[forms("mysqli_stmt_close", "mysqli_stmt::close")]
    fn close(this: &Object) -> Throws<True> {
        initialized(this)?;
        this.native_or(State::default).0.take();
        Ok(True)
    }

    #[forms("mysqli_stmt_get_warnings", "mysqli_stmt::get_warnings", returns = "mysqli_warning|false")]
    fn get_warnings(this: &Object) -> Throws<OrFalse<Object>> {
        report::warnings(&ready(this)?.0.client).map(OrFalse)
    }

    #[forms("mysqli_stmt_attr_get", "mysqli_stmt::attr_get")]
    fn attr_get(this: &Object, attribute: i64) -> Throws<i64> {
        attribute_of(&ready(this)?.0, attribute).map(Cell::get)
    }

    #[forms("mysqli_stmt_attr_set", "mysqli_stmt::attr_set")]
    fn attr_set(this: &Object, attribute: i64, value: i64) -> Throws<bool> {
        set_attribute(&ready(this)?.0, attribute, value).map(|()| true)
    }
}

#[builtin(deprecated = "since 8.5, use mysqli_stmt_execute() instead")]
fn mysqli_execute(#[php("mysqli_stmt")] statement: &Object, #[default(null)] params: Option<&Array>) -> Throws<bool> {
    execute(statement, params)
}
