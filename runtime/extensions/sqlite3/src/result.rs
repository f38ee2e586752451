//! The class `SQLite3Result`.

use std::cell::RefCell;
use std::rc::Rc;

use sengi_core::{Array, Class, Native, Object, OrFalse, Str, Throws, Tracer, True, builtin};
use sengi_libsqlite::Statement;
use sengi_sqlite_bridge::to_value;

use crate::database::attempt;
use crate::{SQLITE3_ASSOC, SQLITE3_BOTH, SQLITE3_NUM, closed, statement};

pub enum Origin {
    /// The statement is the result's own.
    Query,
    Prepared,
}

struct State {
    statement: Object,
    origin: Origin,
    /// Of the columns, once a row has been fetched.
    names: RefCell<Vec<Str>>,
}

impl Native for State {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.object(&self.statement);
    }
}

impl Drop for State {
    /// Lets go of the locks that an unfinished statement holds.
    fn drop(&mut self) {
        if let Some(compiled) = self.statement.native().and_then(statement::State::compiled) {
            compiled.reset().ok();
        }
    }
}

/// Runs a statement up to its first row. As in PHP, fetching starts it anew.
pub fn of_running(statement: &Object, origin: Origin) -> Throws<Option<Object>> {
    let (state, compiled) = statement::opened(statement)?;
    let (stepped, reset) = (compiled.step(), compiled.reset());
    if attempt(&state.database, "execute statement", stepped.and(reset))?.is_none() {
        return Ok(None);
    }
    let result = Class::builtin("SQLite3Result").instantiate_builtin();
    result.native_or(|| State { statement: statement.clone(), origin, names: RefCell::default() });
    Ok(Some(result))
}

pub fn names(compiled: &Statement) -> Vec<Str> {
    (0..compiled.column_count()).map(|column| compiled.column_name(column).unwrap_or_default().into()).collect()
}

pub fn row(compiled: &Statement, names: &[Str], mode: i64) -> Array {
    let mut row = Array::new();
    for (column, name) in names.iter().enumerate() {
        let value = compiled.read(column, to_value);
        if mode & SQLITE3_NUM != 0 {
            row.insert(column, &value);
        }
        if mode & SQLITE3_ASSOC != 0 {
            row.insert(name, value);
        }
    }
    row
}

struct Rows<'a> {
    state: &'a State,
    owner: &'a statement::State,
    compiled: Rc<Statement>,
}

impl Rows<'_> {
    fn of(this: &Object) -> Throws<Rows<'_>> {
        let rows = this.native::<State>().and_then(|state| {
            let owner = state.statement.native::<statement::State>()?;
            Some(Rows { state, owner, compiled: owner.compiled()? })
        });
        rows.ok_or_else(|| closed("SQLite3Result"))
    }

    /// Whether there is another row, or `None` after a failure.
    fn advance(&self) -> Throws<Option<bool>> {
        attempt(&self.owner.database, "execute statement", self.compiled.step())
    }

    fn current(&self, mode: i64) -> Array {
        let mut known = self.state.names.borrow_mut();
        if known.len() != self.compiled.column_count() {
            *known = names(&self.compiled);
        }
        row(&self.compiled, &known, mode)
    }
}

#[builtin(name = "SQLite3Result::numColumns")]
fn num_columns(this: &Object) -> Throws<usize> {
    Ok(Rows::of(this)?.compiled.column_count())
}

#[builtin(name = "SQLite3Result::columnName")]
fn column_name(this: &Object, column: i64) -> Throws<OrFalse<Vec<u8>>> {
    Ok(Rows::of(this)?.compiled.column_name(column as usize).into())
}

#[builtin(name = "SQLite3Result::columnType")]
fn column_type(this: &Object, column: i64) -> Throws<OrFalse<i64>> {
    let compiled = Rows::of(this)?.compiled;
    Ok(compiled.has_row().then(|| compiled.kind(column as usize) as i64).into())
}

#[builtin(name = "SQLite3Result::fetchArray")]
fn fetch_array(this: &Object, #[default(SQLITE3_BOTH)] mode: i64) -> Throws<OrFalse<Array>> {
    let rows = Rows::of(this)?;
    Ok((rows.advance()? == Some(true)).then(|| rows.current(mode)).into())
}

#[builtin(name = "SQLite3Result::fetchAll")]
fn fetch_all(this: &Object, #[default(SQLITE3_BOTH)] mode: i64) -> Throws<OrFalse<Array>> {
    let (rows, mut all) = (Rows::of(this)?, Array::new());
    loop {
        match rows.advance()? {
            Some(true) => all.push(rows.current(mode)),
            Some(false) => return Ok(OrFalse::some(all)),
            None => return Ok(None.into()),
        }
    }
}

#[builtin(name = "SQLite3Result::reset")]
fn reset(this: &Object) -> Throws<bool> {
    let rows = Rows::of(this)?;
    rows.state.names.take();
    Ok(rows.compiled.reset().is_ok())
}

#[builtin(name = "SQLite3Result::finalize")]
fn finalize(this: &Object) -> Throws<True> {
    let rows = Rows::of(this)?;
    match rows.state.origin {
        Origin::Query => rows.owner.close(),
        Origin::Prepared => drop(rows.compiled.reset()),
    }
    Ok(True)
}
