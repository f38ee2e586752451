//! Queries as text: one or several, awaited at once or later.

use std::rc::Rc;
use std::time::Duration;

use sengi_core::error::{argument_error, argument_type_error, value_error, warning};
use sengi_core::{Array, Object, OrFalse, Reference, Str, Throws, Value, builtin};
use sengi_mysql::{Client, Phase, Rows};

use crate::constants::{MYSQLI_ASYNC, MYSQLI_STORE_RESULT, MYSQLI_USE_RESULT};
use crate::link::{attempt, client, state, succeeds};
use crate::{argument, not_empty, report, result};

pub fn check_result_mode(mode: i64, number: usize) -> Throws<()> {
    match mode {
        MYSQLI_STORE_RESULT | MYSQLI_USE_RESULT => Ok(()),
        _ => Err(argument_error(number, "must be either MYSQLI_USE_RESULT or MYSQLI_STORE_RESULT")),
    }
}

/// The current rows. The outer `None` is a failure.
pub fn claim(this: &Object, mode: i64) -> Throws<Option<Option<Rows>>> {
    match Rows::claim(&client(this)?) {
        Some(rows) if mode == MYSQLI_STORE_RESULT => Ok(attempt(this, |_| rows.stored())?.map(Some)),
        rows => Ok(Some(rows)),
    }
}

fn result_or_false(this: &Object, mode: i64) -> Throws<OrFalse<Object>> {
    Ok(claim(this, mode)?.flatten().map(|rows| result::new(&state(this).shared, rows)).into())
}

fn result_or_verdict(this: &Object, mode: i64) -> Throws<Value> {
    let Some(rows) = claim(this, mode)? else { return Ok(Value::FALSE) };
    Ok(rows.map_or(Value::TRUE, |rows| result::new(&state(this).shared, rows).into()))
}

/// Only `multi_query` takes more than one statement.
fn send_one(client: &Client, sql: &[u8]) -> sengi_mysql::Result<()> {
    client.allow_multiple_statements(false).and_then(|()| client.send_query(sql))
}

fn run(this: &Object, sql: &[u8], mode: i64) -> Throws<Value> {
    not_empty(sql, 1)?;
    if !matches!(mode & !MYSQLI_ASYNC, MYSQLI_STORE_RESULT | MYSQLI_USE_RESULT) {
        let problem =
            "must be either MYSQLI_USE_RESULT or MYSQLI_STORE_RESULT with MYSQLI_ASYNC as an optional bitmask";
        return Err(argument_error(argument(2), problem));
    }
    if mode & MYSQLI_ASYNC != 0 {
        return succeeds(this, |client| send_one(client, sql)).map(Value::from);
    }
    if !succeeds(this, |client| send_one(client, sql).and_then(|()| client.await_result()))? {
        return Ok(Value::FALSE);
    }
    let result = result_or_verdict(this, mode)?;
    report::check_index_use(&*client(this)?, sql).map(|()| result)
}

both_forms! {
    "mysqli" as "mysql";

    #[forms("mysqli_query", "mysqli::query", returns = "mysqli_result|bool")]
    fn query(this: &Object, query: &Str, #[default(MYSQLI_STORE_RESULT)] result_mode: i64) -> Throws<Value> {
        run(this, query, result_mode)
    }

    #[forms("mysqli_real_query", "mysqli::real_query")]
    fn real_query(this: &Object, query: &Str) -> Throws<bool> {
        succeeds(this, |client| send_one(client, query).and_then(|()| client.await_result()))
    }

    #[forms("mysqli_multi_query", "mysqli::multi_query")]
    fn multi_query(this: &Object, query: &Str) -> Throws<bool> {
        succeeds(this, |client| client.allow_multiple_statements(true).and_then(|()| client.query(query)))
    }

    #[forms("mysqli_more_results", "mysqli::more_results")]
    fn more_results(this: &Object) -> Throws<bool> {
        Ok(client(this)?.has_more_results())
    }

    #[forms("mysqli_next_result", "mysqli::next_result")]
    fn next_result(this: &Object) -> Throws<bool> {
        Ok(attempt(this, |client| client.next_result())? == Some(true))
    }

    #[forms("mysqli_store_result", "mysqli::store_result", returns = "mysqli_result|false")]
    fn store_result(this: &Object, #[name("mode")] #[default(0)] _mode: i64) -> Throws<OrFalse<Object>> {
        result_or_false(this, MYSQLI_STORE_RESULT)
    }

    #[forms("mysqli_use_result", "mysqli::use_result", returns = "mysqli_result|false")]
    fn use_result(this: &Object) -> Throws<OrFalse<Object>> {
        result_or_false(this, MYSQLI_USE_RESULT)
    }

    #[forms("mysqli_reap_async_query", "mysqli::reap_async_query", returns = "mysqli_result|bool")]
    fn reap_async_query(this: &Object) -> Throws<Value> {
        if !succeeds(this, |client| client.await_result())? {
            return Ok(Value::FALSE);
        }
        result_or_verdict(this, MYSQLI_STORE_RESULT)
    }
}

/// The links in an argument of `poll`.
fn links(list: &Value, number: usize) -> Throws<Vec<(Object, Rc<Client>)>> {
    let link = |item: Value| {
        let unfit = || {
            argument_type_error(
                number,
                format_args!("must only contain objects of type mysqli, {} given", item.value_name()),
            )
        };
        let object = item.as_object().filter(|object| object.is_a("mysqli")).ok_or_else(unfit)?;
        Ok((object.clone(), client(object)?))
    };
    list.as_array().cloned().unwrap_or_default().values().map(link).collect()
}

#[builtin(alias = "mysqli::poll")]
fn mysqli_poll(
    #[shown("?array")] read: &Reference,
    #[shown("?array")] error: &Reference,
    #[shown("array")] reject: &Reference,
    seconds: i64,
    #[default(0)] microseconds: i64,
) -> Throws<OrFalse<usize>> {
    let whole = |count: i64, number| {
        u64::try_from(count).map_err(|_| argument_error(number, "must be greater than or equal to 0"))
    };
    let timeout =
        Duration::from_secs(whole(seconds, 4)?).saturating_add(Duration::from_micros(whole(microseconds, 5)?));
    if read.get().is_null() && error.get().is_null() {
        return Err(value_error("No stream arrays were passed"));
    }
    let (waiting, idle): (Vec<_>, Vec<_>) =
        links(&read.get(), 1)?.into_iter().partition(|(_, client)| client.phase() == Phase::Awaiting);
    reject.set(Array::list(idle.into_iter().map(|(object, _)| object)))?;
    if waiting.is_empty() {
        return warning("All arrays passed are clear").map(|()| None.into());
    }
    let watched: Vec<_> = waiting.iter().map(|(_, client)| client.link()).collect();
    let readiness = match sengi_link::wait(&watched, timeout) {
        Ok(readiness) => readiness,
        Err(failure) => {
            return warning(format_args!("Unable to poll: {}", sengi_link::reason(&failure))).map(|()| None.into());
        }
    };
    let ready =
        Array::list(waiting.iter().zip(readiness).filter(|(_, is_ready)| *is_ready).map(|((object, _), _)| object));
    read.set(&ready)?;
    // A broken connection counts as readable, and fails when it is reaped.
    if !error.get().is_null() {
        error.set(Array::new())?;
    }
    Ok(OrFalse::some(ready.len()))
}
