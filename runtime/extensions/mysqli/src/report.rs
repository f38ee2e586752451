//! Errors and warnings, and how `mysqli_report` has a program hear of them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::error::{check_pending, new_exception, throw, warning};
use sengi_core::{Array, Class, Global, Object, Raw, Throws, Value, builtin};
use sengi_mysql::{Client, Error, Numbers, Rows, status};

use crate::constants::{MYSQLI_REPORT_ERROR, MYSQLI_REPORT_INDEX, MYSQLI_REPORT_STRICT};

const NO_ERROR: &str = "00000";

static MODE: Global<Cell<i64>> = Global::new(Cell::new(MYSQLI_REPORT_ERROR | MYSQLI_REPORT_STRICT));

#[builtin]
fn mysqli_report(flags: i64) -> bool {
    MODE.set(flags);
    true
}

#[builtin(name = "mysqli_driver::__reportMode", hidden)]
fn report_mode() -> i64 {
    MODE.get()
}

/// Throws or warns.
pub fn raise(Error { code, state, message }: &Error) -> Throws<()> {
    if MODE.get() & MYSQLI_REPORT_STRICT == 0 {
        return warning(format_args!("({state}/{code}): {message}"));
    }
    let exception = new_exception("mysqli_sql_exception", message, *code);
    exception.set_field("sqlstate", state);
    Err(throw(exception))
}

/// The last error of a connection or a statement.
#[derive(Default)]
pub struct LastError(pub RefCell<Option<Error>>);

impl LastError {
    /// Keeps the outcome, and reports a failure if that is asked for. It gives `None`.
    pub fn settle<T>(&self, outcome: sengi_mysql::Result<T>) -> Throws<Option<T>> {
        self.0.replace(outcome.as_ref().err().cloned());
        check_pending()?;
        match outcome {
            Err(failure) if MODE.get() & MYSQLI_REPORT_ERROR != 0 => raise(&failure).map(|()| None),
            outcome => Ok(outcome.ok()),
        }
    }

    /// One of the properties that tell of it.
    pub fn property(&self, name: &[u8]) -> Value {
        let last = self.0.borrow();
        let listed = |Error { code, state, message }: &Error| -> Array {
            [("errno", Value::from(*code)), ("sqlstate", state.into()), ("error", message.into())].into_iter().collect()
        };
        match name {
            b"errno" => last.as_ref().map_or(0, |last| last.code).into(),
            b"error" => last.as_ref().map(|last| last.message.clone()).unwrap_or_default().into(),
            b"sqlstate" => last.as_ref().map_or(NO_ERROR.into(), |last| last.state.clone()).into(),
            _ => Array::list(last.as_ref().map(listed)).into(),
        }
    }
}

pub fn check_index_use(client: &Client, sql: &[u8]) -> Throws<()> {
    let verdict = match MODE.get() & MYSQLI_REPORT_INDEX {
        0 => return Ok(()),
        _ if client.has_status(status::NO_GOOD_INDEX) => "Bad index",
        _ if client.has_status(status::NO_INDEX) => "No index",
        _ => return Ok(()),
    };
    let complaint = Error::new(0, format_args!("{verdict} used in query/prepared statement {}", Raw(sql)));
    raise(&Error { state: NO_ERROR.into(), ..complaint })
}

/// The warnings of the last statement, as a `mysqli_warning`.
pub fn warnings(client: &Rc<Client>) -> Throws<Option<Object>> {
    if client.summary.borrow().warnings == 0 || client.query(b"SHOW WARNINGS").is_err() {
        return Ok(None);
    }
    let (Some(mut rows), mut listed) = (Rows::claim(client), Vec::new()) else { return Ok(None) };
    while let Ok(Some([_level, code, message])) = rows.fetch(Numbers::AsStrings).as_ref().map(Option::as_deref) {
        listed.push(Array::of([message.to_str()?.into(), code.to_int()?.into()]));
    }
    let warning = Class::builtin("mysqli_warning").instantiate_builtin();
    warning.set_field("sqlstate", "HY000");
    warning.set_field("__later", Array::list(listed.into_iter().rev()));
    Ok(warning.call_method("next", [])?.is_truthy().then_some(warning))
}
