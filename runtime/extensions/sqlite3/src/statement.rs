//! The class `SQLite3Stmt`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use sengi_core::error::{argument_error, check_pending};
use sengi_core::{Class, IntOrString, Native, Object, OrFalse, Reference, Throws, Tracer, True, Value, View, builtin};
use sengi_files::Stream;
use sengi_libsqlite::{Datum, RANGE, Statement};

use crate::database::{attempt, complain};
use crate::{SQLITE3_BLOB, SQLITE3_FLOAT, SQLITE3_INTEGER, SQLITE3_NULL, SQLITE3_TEXT, closed, result};

const EXPLAIN_MODE_EXPLAIN_QUERY_PLAN: i64 = 2;

#[derive(Clone)]
struct Binding {
    /// A reference, if it is from `bindParam`.
    stored: Value,
    kind: i64,
}

pub struct State {
    compiled: RefCell<Option<Rc<Statement>>>,
    /// By the parameters' numbers.
    bindings: RefCell<BTreeMap<usize, Binding>>,
    pub database: Object,
}

impl Native for State {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.object(&self.database);
        for binding in self.bindings.borrow().values() {
            tracer.value(&binding.stored);
        }
    }
}

impl State {
    pub fn compiled(&self) -> Option<Rc<Statement>> {
        self.compiled.borrow().clone().filter(|compiled| compiled.connection().is_open())
    }

    pub fn close(&self) {
        self.compiled.take();
    }

    /// Hands the bound values to SQLite, and says whether that worked.
    fn supply(&self, compiled: &Statement) -> Throws<bool> {
        let mut has_worked = true;
        let bindings = self.bindings.borrow().clone();
        for (number, Binding { stored, kind }) in bindings {
            let value = stored.dereferenced();
            let bound = match (kind, value.view()) {
                (SQLITE3_NULL, _) | (_, View::Null) => compiled.bind(number, Datum::Null),
                (SQLITE3_INTEGER, _) => compiled.bind(number, Datum::Integer(value.to_int()?)),
                (SQLITE3_FLOAT, _) => compiled.bind(number, Datum::Float(value.to_float()?)),
                (SQLITE3_TEXT, _) => compiled.bind(number, Datum::Text(&value.to_str()?)),
                (SQLITE3_BLOB, View::Resource(resource)) => {
                    compiled.bind(number, Datum::Blob(&Stream::supplied(resource)?.read_all(usize::MAX)?))
                }
                (SQLITE3_BLOB, _) => compiled.bind(number, Datum::Blob(&value.to_str()?)),
                _ => {
                    let message = format_args!("Unknown parameter type: {kind} for parameter {number}");
                    has_worked = complain(&self.database, 0, message)?;
                    continue;
                }
            };
            if let Err(failure) = bound {
                complain::<()>(&self.database, failure.code, format_args!("Unable to bind parameter number {number}"))?;
                has_worked &= failure.code == RANGE;
            }
        }
        Ok(has_worked)
    }
}

pub fn new(database: &Object, compiled: Statement) -> Object {
    let object = Class::builtin("SQLite3Stmt").instantiate_builtin();
    let compiled = RefCell::new(Some(Rc::new(compiled)));
    object.native_or(|| State { compiled, bindings: RefCell::default(), database: database.clone() });
    object
}

/// With a statement that may be empty.
pub fn opened(this: &Object) -> Throws<(&State, Rc<Statement>)> {
    this.native::<State>().and_then(|state| Some((state, state.compiled()?))).ok_or_else(|| closed("SQLite3"))
}

fn usable(this: &Object) -> Throws<(&State, Rc<Statement>)> {
    let (state, compiled) = opened(this)?;
    if compiled.is_empty() { Err(closed("SQLite3Stmt")) } else { Ok((state, compiled)) }
}

/// Without a type, the value's own decides.
fn bind(this: &Object, parameter: IntOrString, stored: Value, kind: Option<i64>) -> Throws<bool> {
    let (state, compiled) = usable(this)?;
    let number = match parameter {
        IntOrString::Int(number) => number.try_into().unwrap_or(0),
        IntOrString::String(name) if matches!(name.first(), Some(b':' | b'@')) => compiled.parameter_number(name),
        IntOrString::String(name) => compiled.parameter_number(&[b":", name.as_bytes()].concat()),
    };
    if number == 0 {
        return Ok(false);
    }
    let kind = kind.unwrap_or_else(|| match stored.dereferenced().view() {
        View::Int(_) | View::Bool(_) => SQLITE3_INTEGER,
        View::Float(_) => SQLITE3_FLOAT,
        View::Null => SQLITE3_NULL,
        _ => SQLITE3_TEXT,
    });
    let _replaced = state.bindings.borrow_mut().insert(number, Binding { stored, kind });
    Ok(true)
}

#[builtin(name = "SQLite3Stmt::bindParam")]
fn bind_param(
    this: &Object,
    param: IntOrString,
    #[shown("mixed")] var: &Reference,
    #[optional]
    #[default(SQLITE3_TEXT)]
    r#type: Option<i64>,
) -> Throws<bool> {
    bind(this, param, var.into(), r#type)
}

#[builtin(name = "SQLite3Stmt::bindValue")]
fn bind_value(
    this: &Object,
    param: IntOrString,
    value: &Value,
    #[optional]
    #[default(SQLITE3_TEXT)]
    r#type: Option<i64>,
) -> Throws<bool> {
    bind(this, param, value.clone(), r#type)
}

#[builtin(name = "SQLite3Stmt::clear")]
fn clear(this: &Object) -> Throws<bool> {
    let (state, compiled) = usable(this)?;
    compiled.clear_bindings();
    state.bindings.take();
    Ok(true)
}

#[builtin(name = "SQLite3Stmt::close")]
fn close(this: &Object) -> Throws<True> {
    opened(this)?.0.close();
    Ok(True)
}

#[builtin(name = "SQLite3Stmt::execute", returns = "SQLite3Result|false")]
fn execute(this: &Object) -> Throws<OrFalse<Object>> {
    let (state, compiled) = opened(this)?;
    // A failure here is that of the previous run, which has been reported.
    compiled.reset().ok();
    if !state.supply(&compiled)? {
        return Ok(None.into());
    }
    result::of_running(this, result::Origin::Prepared).map(OrFalse)
}

#[builtin(name = "SQLite3Stmt::getSQL")]
fn get_sql(this: &Object, #[default(false)] expand: bool) -> Throws<OrFalse<Vec<u8>>> {
    let (state, compiled) = usable(this)?;
    if !state.supply(&compiled)? {
        return Ok(None.into());
    }
    Ok(if expand { compiled.expanded_sql() } else { compiled.sql() }.into())
}

#[builtin(name = "SQLite3Stmt::paramCount")]
fn param_count(this: &Object) -> Throws<usize> {
    Ok(usable(this)?.1.parameter_count())
}

#[builtin(name = "SQLite3Stmt::readOnly")]
fn read_only(this: &Object) -> Throws<bool> {
    Ok(usable(this)?.1.is_read_only())
}

#[builtin(name = "SQLite3Stmt::reset")]
fn reset(this: &Object) -> Throws<bool> {
    let (state, compiled) = usable(this)?;
    Ok(attempt(&state.database, "reset statement", compiled.reset())?.is_some())
}

#[builtin(name = "SQLite3Stmt::busy")]
fn busy(this: &Object) -> Throws<bool> {
    Ok(usable(this)?.1.is_busy())
}

#[builtin(name = "SQLite3Stmt::explain")]
fn explain(this: &Object) -> Throws<i64> {
    Ok(usable(this)?.1.explain_mode().into())
}

#[builtin(name = "SQLite3Stmt::setExplain")]
fn set_explain(this: &Object, mode: i64) -> Throws<bool> {
    if !(0..=EXPLAIN_MODE_EXPLAIN_QUERY_PLAN).contains(&mode) {
        return Err(argument_error(1, "must be one of the SQLite3Stmt::EXPLAIN_MODE_* constants"));
    }
    let is_set = usable(this)?.1.set_explain_mode(mode as i32);
    check_pending().map(|()| is_set)
}
