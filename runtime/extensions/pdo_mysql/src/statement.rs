//! A statement, with its values written into the SQL or sent apart from it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::{Array, Key, Str, Value, View};
use sengi_ext_pdo::driver::{Column, Move, Statement};
use sengi_ext_pdo::parameter::{PARAM_INT, PARAM_LOB, PARAM_NULL, PARAM_STR, Parameter};
use sengi_ext_pdo::placeholders::{Supply, Template};
use sengi_ext_pdo::{Failure, Outcome};
use sengi_mysql::field::{self, kind};
use sengi_mysql::{Argument, Exchange, Field, Numbers, Prepared, Rows};

use crate::MySql;

/// The server's error for a statement that it cannot prepare.
const NOT_PREPARABLE: i64 = 1295;

pub struct Query {
    mysql: Rc<MySql>,
    sql: Str,
    /// `None` where preparing is emulated.
    prepared: Option<(Template, Prepared)>,
    sent: RefCell<Option<Str>>,
    exchange: Cell<Option<Exchange>>,
    fields: RefCell<Rc<[Field]>>,
    rows: RefCell<Option<Rows>>,
    row: RefCell<Vec<Value>>,
    row_count: Cell<i64>,
}

fn prepare_natively(mysql: &MySql, sql: &Str) -> Outcome<Option<(Template, Prepared)>> {
    let template = Template::parse(sql, mysql.syntax())?;
    let positional = template.rewritten(|_, text| {
        text.push(b'?');
        Ok(())
    })?;
    match Prepared::new(&mysql.client, &positional) {
        Ok(prepared) => Ok(Some((template, prepared))),
        Err(error) if error.code == NOT_PREPARABLE => Ok(None),
        Err(error) => Err(mysql.failure(error)),
    }
}

/// The value's own type decides.
fn argument(parameter: &Parameter) -> Outcome<Argument> {
    Ok(match (parameter.kind(), parameter.value().view()) {
        (PARAM_NULL, _) | (_, View::Null) => Argument::Null,
        (_, View::Bool(flag)) => Argument::Int(flag.into()),
        (_, View::Int(int)) => Argument::Int(int),
        (_, View::Float(float)) => Argument::Float(float),
        (PARAM_LOB, _) => Argument::Blob(parameter.bytes()?),
        _ => Argument::Text(parameter.bytes()?),
    })
}

fn arguments(template: &Template, prepared: &Prepared, parameters: &[Parameter]) -> Outcome<Vec<Argument>> {
    template.check_names(parameters)?;
    let miscounted = || Failure::misuse("HY093", "");
    if parameters.len() != prepared.parameter_count {
        return Err(miscounted());
    }
    // The server also finds placeholders in the comments that it runs.
    let (supply, mut keys) = (Supply::of(parameters), template.placeholders());
    let find = |position| supply.find(keys.next().unwrap_or(&Key::Int(position as i64)), position);
    (0..prepared.parameter_count).map(find).map(|parameter| argument(parameter.ok_or_else(miscounted)?)).collect()
}

impl Query {
    pub fn new(mysql: Rc<MySql>, sql: &Str) -> Outcome<Query> {
        Ok(Query {
            prepared: if mysql.emulates.get() { None } else { prepare_natively(&mysql, sql)? },
            mysql,
            sql: sql.clone(),
            sent: RefCell::default(),
            exchange: Cell::default(),
            fields: RefCell::default(),
            rows: RefCell::default(),
            row: RefCell::default(),
            row_count: Cell::new(0),
        })
    }

    fn take_result(&self) -> Outcome<()> {
        let (mysql, client) = (&self.mysql, &self.mysql.client);
        self.exchange.set(Some(client.exchange()));
        let mut rows = Rows::claim(client);
        if mysql.buffers.get() {
            rows = mysql.check(rows.map(Rows::stored).transpose())?;
        }
        self.fields.replace(rows.as_ref().map(|rows| rows.fields.clone()).unwrap_or_default());
        self.rows.replace(rows);
        self.row_count.set(client.summary.borrow().affected_rows.unwrap_or(0) as i64);
        Ok(())
    }

    fn finish_rows(&self) -> Outcome<()> {
        self.row.take();
        self.mysql.check(self.rows.take().map_or(Ok(()), |mut rows| rows.finish()))
    }
}

impl Statement for Query {
    fn execute(&self, parameters: &[Parameter]) -> Outcome<()> {
        let mysql = &self.mysql;
        self.close_cursor()?;
        match &self.prepared {
            Some((template, prepared)) => mysql.check(prepared.execute(&arguments(template, prepared, parameters)?))?,
            None => {
                let sql = Template::parse(&self.sql, mysql.syntax())?.filled(parameters, &**mysql)?;
                self.sent.replace(Some(sql.clone()));
                mysql.check(mysql.client.query(&sql))?;
            }
        }
        self.take_result()
    }

    fn columns(&self) -> Vec<Column> {
        let column = |field: &Field| Column {
            name: if self.mysql.names_tables.get() {
                Str::concat(&[&field.table, b".", &field.name])
            } else {
                field.name.clone()
            },
            length: field.length.into(),
            precision: field.decimals.into(),
        };
        self.fields.borrow().iter().map(column).collect()
    }

    fn advance(&self, _to: Move) -> Outcome<bool> {
        let numbers = if self.mysql.stringifies.get() { Numbers::AsStrings } else { Numbers::Native };
        let fetched = self.rows.borrow_mut().as_mut().map_or(Ok(None), |rows| rows.fetch(numbers));
        let Some(row) = self.mysql.check(fetched)? else { return Ok(false) };
        self.row.replace(row);
        Ok(true)
    }

    fn value(&self, column: usize) -> Value {
        self.row.borrow().get(column).cloned().unwrap_or_default()
    }

    fn row_count(&self) -> i64 {
        self.row_count.get()
    }

    fn describe(&self, column: usize) -> Outcome<Option<Array>> {
        const FLAGS: [(u16, &str); 5] = [
            (field::NOT_NULL, "not_null"),
            (field::PRIMARY_KEY, "primary_key"),
            (field::MULTIPLE_KEY, "multiple_key"),
            (field::UNIQUE_KEY, "unique_key"),
            (field::BLOB, "blob"),
        ];
        let fields = self.fields.borrow();
        let Some(field) = fields.get(column) else { return Ok(None) };
        let mut described = Array::new();
        if let Some(name) = kind::name(field.kind) {
            described.insert("native_type", name);
        }
        described.insert("pdo_type", if field.is_integer() || field.kind == kind::BIT { PARAM_INT } else { PARAM_STR });
        described
            .insert("flags", Array::list(FLAGS.iter().filter(|(flag, _)| field.has(*flag)).map(|(_, name)| *name)));
        described.insert("table", &field.table);
        Ok(Some(described))
    }

    fn close_cursor(&self) -> Outcome<()> {
        self.finish_rows()?;
        self.mysql.check(self.exchange.take().map_or(Ok(()), |exchange| self.mysql.client.discard_results(exchange)))
    }

    fn next_result(&self) -> Outcome<bool> {
        let client = &self.mysql.client;
        self.finish_rows()?;
        self.fields.take();
        if self.exchange.get() != Some(client.exchange()) || !self.mysql.check(client.next_result())? {
            return Ok(false);
        }
        self.take_result().map(|()| true)
    }

    fn is_emulated(&self) -> bool {
        self.prepared.is_none()
    }

    fn sent_sql(&self) -> Option<Str> {
        self.sent.borrow().clone()
    }

    fn position_of(&self, name: &[u8]) -> Option<usize> {
        let (template, _) = self.prepared.as_ref()?;
        template.placeholders().position(|key| matches!(key, Key::String(own) if own.as_bytes() == name))
    }
}

impl Drop for Query {
    fn drop(&mut self) {
        // Nobody is left to hear of an error.
        self.close_cursor().ok();
    }
}
