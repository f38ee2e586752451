//! A statement of SQLite's, which takes PDO's placeholders as they are.

use std::cell::Cell;

use sengi_core::error::{type_error, value_error};
use sengi_core::{Array, Key, Value};
use sengi_ext_pdo::driver::{Column, Move, Statement};
use sengi_ext_pdo::parameter::{PARAM_BOOL, PARAM_INT, PARAM_LOB, PARAM_NULL, PARAM_STMT, PARAM_STR, Parameter};
use sengi_ext_pdo::{Failure, Outcome, attribute};
use sengi_libsqlite::{self as sqlite, Datum, Kind};
use sengi_sqlite_bridge::to_value;

use crate::failure;

const ATTR_READONLY_STATEMENT: i64 = 1001;
const ATTR_BUSY_STATEMENT: i64 = 1003;
const ATTR_EXPLAIN_STATEMENT: i64 = 1004;
const EXPLAIN_MODE_EXPLAIN_QUERY_PLAN: i64 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// Running it has reached a row that the program has not fetched yet.
    AtFirstRow,
    Fetching,
    Done,
}

pub struct Prepared {
    compiled: sqlite::Statement,
    progress: Cell<Progress>,
    changes: Cell<i64>,
    has_run: Cell<bool>,
}

impl Prepared {
    pub fn new(compiled: sqlite::Statement) -> Prepared {
        Prepared { compiled, progress: Cell::new(Progress::Done), changes: Cell::new(0), has_run: Cell::new(false) }
    }

    fn bind(&self, parameter: &Parameter) -> Outcome<()> {
        let number = match &parameter.key {
            Key::Int(position) => (*position as usize).wrapping_add(1),
            Key::String(name) => self.compiled.parameter_number(name),
        };
        let value = parameter.value();
        let bound = match parameter.kind() {
            PARAM_STMT => return Err(Failure::Quiet),
            PARAM_NULL => self.compiled.bind(number, Datum::Null),
            _ if value.is_null() => self.compiled.bind(number, Datum::Null),
            PARAM_INT | PARAM_BOOL => {
                let integer = value.to_int()?;
                parameter.write_back(integer)?;
                self.compiled.bind(number, Datum::Integer(integer))
            }
            kind => {
                let bytes = parameter.bytes()?;
                parameter.write_back(&bytes)?;
                self.compiled.bind(number, if kind == PARAM_LOB { Datum::Blob(&bytes) } else { Datum::Text(&bytes) })
            }
        };
        bound.map_err(failure)
    }

    fn step(&self, at_a_row: Progress) -> Outcome<bool> {
        let stepped = self.compiled.step();
        if matches!(stepped, Ok(true)) {
            self.progress.set(at_a_row);
        } else {
            self.finish();
        }
        stepped.map_err(failure)
    }

    /// Lets go of the statement's locks.
    fn finish(&self) {
        self.progress.set(Progress::Done);
        // A failure here is that of the last step.
        self.compiled.reset().ok();
    }
}

impl Statement for Prepared {
    fn execute(&self, parameters: &[Parameter]) -> Outcome<()> {
        if self.compiled.is_empty() {
            return Err(Failure::Quiet);
        }
        self.finish();
        self.has_run.set(true);
        for parameter in parameters {
            self.bind(parameter)?;
        }
        if !self.step(Progress::AtFirstRow)? {
            self.changes.set(self.compiled.connection().changes());
        }
        Ok(())
    }

    fn columns(&self) -> Vec<Column> {
        let name = |column| self.compiled.column_name(column).unwrap_or_default().into();
        (0..self.compiled.column_count())
            .map(|column| Column { name: name(column), length: -1, precision: 0 })
            .collect()
    }

    fn advance(&self, _to: Move) -> Outcome<bool> {
        match self.progress.get() {
            Progress::AtFirstRow => {
                self.progress.set(Progress::Fetching);
                Ok(true)
            }
            Progress::Fetching => self.step(Progress::Fetching),
            Progress::Done => Ok(false),
        }
    }

    fn value(&self, column: usize) -> Value {
        self.compiled.read(column, to_value)
    }

    fn row_count(&self) -> i64 {
        self.changes.get()
    }

    fn describe(&self, column: usize) -> Outcome<Option<Array>> {
        if column >= self.compiled.column_count() {
            let last = self.compiled.connection().last_error();
            return if last.code == sqlite::OK { Ok(None) } else { Err(failure(last)) };
        }
        let kind = self.compiled.kind(column);
        let (name, pdo_type) = match kind {
            Kind::Null => ("null", PARAM_NULL),
            Kind::Integer => ("integer", PARAM_INT),
            Kind::Float => ("double", PARAM_STR),
            Kind::Text | Kind::Blob => ("string", PARAM_STR),
        };
        let mut described = Array::new();
        described.insert("native_type", name);
        described.insert("pdo_type", pdo_type);
        if let Some(declared) = self.compiled.declared_type(column) {
            described.insert("sqlite:decl_type", declared);
        }
        if let Some(table) = self.compiled.table_name(column) {
            described.insert("table", table);
        }
        described.insert("flags", Array::list((kind == Kind::Blob).then_some("blob")));
        Ok(Some(described))
    }

    fn close_cursor(&self) -> Outcome<()> {
        self.finish();
        Ok(())
    }

    fn attribute(&self, attribute: i64) -> Outcome<Value> {
        match attribute {
            attribute::EMULATE_PREPARES => Ok(Value::FALSE),
            ATTR_READONLY_STATEMENT => Ok(self.compiled.is_read_only().into()),
            ATTR_BUSY_STATEMENT => Ok(self.compiled.is_busy().into()),
            ATTR_EXPLAIN_STATEMENT => Ok(self.compiled.explain_mode().into()),
            _ => Err(Failure::unsupported("driver doesn't support getting that attribute")),
        }
    }

    fn position_of(&self, name: &[u8]) -> Option<usize> {
        if self.has_run.get() { self.compiled.parameter_number(name).checked_sub(1) } else { None }
    }

    fn set_attribute(&self, attribute: i64, value: &Value) -> Outcome<bool> {
        match value.as_int() {
            _ if attribute != ATTR_EXPLAIN_STATEMENT => Ok(false),
            Some(mode @ 0..=EXPLAIN_MODE_EXPLAIN_QUERY_PLAN) => Ok(self.compiled.set_explain_mode(mode as i32)),
            Some(_) => Err(value_error(r"explain mode must be one of the Pdo\Sqlite::EXPLAIN_MODE_* constants").into()),
            None => {
                Err(type_error(format_args!("explain mode must be of type int, {} given", value.value_name())).into())
            }
        }
    }
}
