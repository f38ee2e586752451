//! The rows that come out of a statement.

use sengi_core::error::throw_new;
use sengi_core::{Object, OrFalse, Throws, Value};
use sengi_mysql::{Error, Numbers, Rows};

use super::{Statement, read, ready};
use crate::{not_negative, result};

impl Statement {
    /// The rows, all read. There are none for a statement without fields.
    fn stored_rows(&self) -> sengi_mysql::Result<Option<Rows>> {
        let rows = match self.rows.take() {
            None if self.summary.borrow().field_count == 0 => return Ok(None),
            None => return Err(Error::out_of_sync()),
            Some(rows) if rows.is_stored() => rows,
            Some(rows) => rows.stored()?,
        };
        self.summary.borrow_mut().affected_rows = Some(rows.count() as u64);
        Ok(Some(rows))
    }

    pub(super) fn result(&self) -> Throws<Option<Object>> {
        Ok(self.settle(self.stored_rows())?.flatten().map(|rows| result::new(&self.link, rows)))
    }

    fn fetch(&self) -> Throws<Option<bool>> {
        let fetched = self.rows.borrow_mut().as_mut().map(|rows| rows.fetch(Numbers::Native));
        let Some(row) = self.settle(fetched.unwrap_or_else(|| Err(Error::out_of_sync())))? else {
            return Ok(Some(false));
        };
        let (Some(row), outputs) = (row, self.outputs.borrow().clone()) else { return Ok(None) };
        for (output, value) in outputs.iter().filter_map(Value::as_reference).zip(row) {
            output.set(value)?;
        }
        Ok(Some(true))
    }

    fn next_result(&self) -> sengi_mysql::Result<bool> {
        self.rows.take();
        if self.exchange.get() != Some(self.client.exchange()) || !self.client.next_result()? {
            return Ok(false);
        }
        self.take_result().map(|()| true)
    }
}

both_forms! {
    "mysqli_stmt" as "statement";

    #[forms("mysqli_stmt_bind_result", "mysqli_stmt::bind_result")]
    fn bind_result(this: &Object, #[by_reference] vars: &[Value]) -> Throws<bool> {
        let (statement, _) = ready(this)?;
        if vars.len() != statement.summary.borrow().field_count {
            let message = "Number of bind variables doesn't match number of fields in prepared statement";
            return Err(throw_new("ArgumentCountError", message));
        }
        statement.outputs.replace(vars.to_vec());
        Ok(true)
    }

    #[forms("mysqli_stmt_fetch", "mysqli_stmt::fetch")]
    fn fetch(this: &Object) -> Throws<Option<bool>> {
        ready(this)?.0.fetch()
    }

    #[forms("mysqli_stmt_store_result", "mysqli_stmt::store_result")]
    fn store_result(this: &Object) -> Throws<bool> {
        let (statement, _) = ready(this)?;
        statement.succeeds(statement.stored_rows().map(|rows| drop(statement.rows.replace(rows))))
    }

    #[forms("mysqli_stmt_get_result", "mysqli_stmt::get_result", returns = "mysqli_result|false")]
    fn get_result(this: &Object) -> Throws<OrFalse<Object>> {
        ready(this)?.0.result().map(OrFalse)
    }

    #[forms("mysqli_stmt_result_metadata", "mysqli_stmt::result_metadata", returns = "mysqli_result|false")]
    fn result_metadata(this: &Object) -> Throws<OrFalse<Object>> {
        let (statement, prepared) = ready(this)?;
        let fields = statement.rows.borrow().as_ref().map_or(&prepared.fields, |rows| &rows.fields).clone();
        Ok((!fields.is_empty()).then(|| result::new(&statement.link, Rows::empty(&statement.client, fields))).into())
    }

    #[forms("mysqli_stmt_free_result", "mysqli_stmt::free_result")]
    fn free_result(this: &Object) -> Throws<()> {
        ready(this).map(|(statement, _)| drop(statement.rows.take()))
    }

    #[forms("mysqli_stmt_data_seek", "mysqli_stmt::data_seek")]
    fn data_seek(this: &Object, offset: i64) -> Throws<()> {
        let (position, (statement, _)) = (not_negative(offset, 1)?, ready(this)?);
        if let Some(rows) = &mut *statement.rows.borrow_mut() {
            rows.seek(position);
        }
        Ok(())
    }

    #[forms("mysqli_stmt_num_rows", "mysqli_stmt::num_rows", returns = "string|int")]
    fn num_rows(this: &Object) -> Throws<Value> {
        ready(this).and_then(|_| read(this, b"num_rows"))
    }

    #[forms("mysqli_stmt_more_results", "mysqli_stmt::more_results")]
    fn more_results(this: &Object) -> Throws<bool> {
        Ok(ready(this)?.0.client.has_more_results())
    }

    #[forms("mysqli_stmt_next_result", "mysqli_stmt::next_result")]
    fn next_result(this: &Object) -> Throws<bool> {
        let (statement, _) = ready(this)?;
        Ok(statement.settle(statement.next_result())? == Some(true))
    }
}
