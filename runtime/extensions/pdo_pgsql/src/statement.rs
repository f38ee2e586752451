//! A statement: prepared on the server, sent with its values each time, or written out whole.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use sengi_core::value::numeric;
use sengi_core::{Array, Key, Str, Value};
use sengi_ext_pdo::driver::{Column, Move, Statement};
use sengi_ext_pdo::parameter::{PARAM_BOOL, PARAM_INT, PARAM_LOB, PARAM_NULL, PARAM_STR, Parameter};
use sengi_ext_pdo::placeholders::{Supply, Template};
use sengi_ext_pdo::{Failure, Outcome, attribute, stream_of};

use crate::client::Copying;
use crate::diagnostic::general;
use crate::message::{self, Argument, Batch, MOST_ARGUMENTS, Table, oid};
use crate::{ATTR_DISABLE_PREPARES, Pgsql};

const ATTR_RESULT_MEMORY_SIZE: i64 = 1001;

/// SQL with `$1`, `$2` and so on.
struct Numbered {
    template: Template,
    sql: Str,
    /// What each number stands for. A name has one number, however often it occurs.
    keys: Vec<Key>,
}

enum Plan {
    Emulated,
    /// Emulated, as a cursor of this name.
    Scrolling(String),
    Unnamed(Numbered),
    Named(Numbered, String),
}

pub struct Query {
    pgsql: Rc<Pgsql>,
    sql: Str,
    plan: Plan,
    /// Whether the server has the statement or the cursor.
    is_on_server: Cell<bool>,
    sent: RefCell<Option<Str>>,
    table: RefCell<Option<Table>>,
    /// How many of the table's rows have been gone to.
    fetched: Cell<usize>,
    row_count: Cell<i64>,
}

impl Numbered {
    fn new(template: Template) -> Outcome<Numbered> {
        let (mut keys, mut numbers) = (Vec::new(), HashMap::new());
        let sql = template.rewritten(|key, text| {
            let number = *numbers.entry(key.to_str().to_vec()).or_insert_with(|| {
                keys.push(key.clone());
                keys.len()
            });
            text.extend(format!("${number}").bytes());
            Ok(())
        })?;
        if keys.len() > MOST_ARGUMENTS {
            return Err(general(format_args!("number of parameters must be between 0 and {MOST_ARGUMENTS}")).into());
        }
        Ok(Numbered { template, sql, keys })
    }

    /// If some are missing, the server gets to say so.
    fn arguments(&self, parameters: &[Parameter]) -> Outcome<Vec<Argument>> {
        self.template.check_names(parameters)?;
        if parameters.len() > self.keys.len() {
            return Err(Failure::misuse("HY093", "parameter was not defined"));
        }
        let supply = Supply::of(parameters);
        self.keys.iter().enumerate().filter_map(|(position, key)| supply.find(key, position)).map(argument).collect()
    }
}

fn argument(parameter: &Parameter) -> Outcome<Argument> {
    let value = parameter.value();
    Ok(match (parameter.kind(), value.as_bool()) {
        _ if value.is_null() => Argument::Null,
        (PARAM_NULL, _) => Argument::Null,
        (PARAM_LOB, _) => Argument::Binary(parameter.bytes()?),
        (_, Some(truth)) => Argument::Text(if truth { "t" } else { "f" }.into()),
        _ => Argument::Text(parameter.bytes()?),
    })
}

fn typed(text: &[u8], type_oid: u32) -> Value {
    match type_oid {
        oid::BOOL => (text == b"t").into(),
        oid::INT2 | oid::INT4 | oid::INT8 | oid::OID => numeric::leading_int(text).into(),
        // Rust reads the server's "NaN" and "Infinity" too.
        oid::FLOAT4 | oid::FLOAT8 => str::from_utf8(text).ok().and_then(|text| text.parse::<f64>().ok()).into(),
        oid::BYTEA => stream_of(message::from_bytea(text)),
        _ => text.into(),
    }
}

fn direction(Move { orientation, offset }: Move) -> Option<String> {
    const ORIENTATIONS: [&str; 6] = ["NEXT", "BACKWARD", "FIRST", "LAST", "ABSOLUTE", "RELATIVE"];
    match *ORIENTATIONS.get(usize::try_from(orientation).ok()?)? {
        counted @ ("ABSOLUTE" | "RELATIVE") => Some(format!("{counted} {offset}")),
        plain => Some(plain.into()),
    }
}

impl Query {
    pub fn new(pgsql: Rc<Pgsql>, sql: &Str, options: &Array) -> Outcome<Query> {
        let chosen =
            |attribute, usual: &Cell<bool>| options.get(attribute).map_or(usual.get(), |value| value.is_truthy());
        let numbered = || Numbered::new(Template::parse(sql, pgsql.syntax())?);
        let plan =
            if options.get(attribute::CURSOR).and_then(|cursor| cursor.as_int()) == Some(attribute::CURSOR_SCROLL) {
                Plan::Scrolling(pgsql.fresh_name("crsr"))
            } else if chosen(attribute::EMULATE_PREPARES, &pgsql.emulates) {
                Plan::Emulated
            } else if chosen(ATTR_DISABLE_PREPARES, &pgsql.disables_prepares) {
                Plan::Unnamed(numbered()?)
            } else {
                Plan::Named(numbered()?, pgsql.fresh_name("stmt"))
            };
        Ok(Query {
            pgsql,
            sql: sql.clone(),
            plan,
            is_on_server: Cell::new(false),
            sent: RefCell::default(),
            table: RefCell::default(),
            fetched: Cell::new(0),
            row_count: Cell::new(0),
        })
    }

    fn keep(&self, table: Table) {
        self.row_count.set(if table.columns.is_empty() { table.count } else { table.row_count as i64 });
        self.fetched.set(0);
        self.table.replace(Some(table));
    }

    fn filled(&self, parameters: &[Parameter]) -> Outcome<Str> {
        let sql = Template::parse(&self.sql, self.pgsql.syntax())?.filled(parameters, &*self.pgsql)?;
        self.sent.replace(Some(sql.clone()));
        Ok(sql)
    }

    fn run_named(&self, Numbered { sql, keys, .. }: &Numbered, name: &str, arguments: &[Argument]) -> Outcome<Table> {
        let (client, mut batch) = (&self.pgsql.client, Batch::default());
        if !self.is_on_server.get() {
            // A run that failed may have left this one prepared. Closing one that is not there is no error.
            for unused in client.unclosed.take() {
                batch = batch.close(&unused);
            }
            batch = batch.close(name).parse(name, sql, keys.len());
        }
        let table = client.exchange(&batch.run(name, arguments).sync(), sql, Copying::Unexpected)?;
        self.is_on_server.set(true);
        Ok(table)
    }

    fn open_cursor(&self, name: &str, sql: &[u8]) -> Outcome<Table> {
        let client = &self.pgsql.client;
        if self.is_on_server.replace(false) {
            client.query(format!("CLOSE {name}").as_bytes())?;
        }
        client.query(&[format!("DECLARE {name} SCROLL CURSOR WITH HOLD FOR ").as_bytes(), sql].concat())?;
        self.is_on_server.set(true);
        client.query(format!("FETCH FORWARD 0 FROM {name}").as_bytes())
    }
}

impl Statement for Query {
    fn execute(&self, parameters: &[Parameter]) -> Outcome<()> {
        self.table.take();
        let table = match &self.plan {
            Plan::Emulated => self.pgsql.client.query(&self.filled(parameters)?)?,
            Plan::Scrolling(name) => self.open_cursor(name, &self.filled(parameters)?)?,
            Plan::Unnamed(numbered) => self.pgsql.client.query_with(&numbered.sql, &numbered.arguments(parameters)?)?,
            Plan::Named(numbered, name) => self.run_named(numbered, name, &numbered.arguments(parameters)?)?,
        };
        self.keep(table);
        Ok(())
    }

    fn columns(&self) -> Vec<Column> {
        let table = self.table.borrow();
        let fields = table.iter().flat_map(|table| &table.columns);
        fields
            .map(|field| Column {
                name: field.name.clone(),
                length: field.size.into(),
                precision: field.modifier.into(),
            })
            .collect()
    }

    fn advance(&self, to: Move) -> Outcome<bool> {
        if let Plan::Scrolling(name) = &self.plan {
            let Some(direction) = direction(to) else { return Ok(false) };
            self.keep(self.pgsql.client.query(format!("FETCH {direction} FROM {name}").as_bytes())?);
        }
        // As in PHP, a command without columns has an empty row for each that it has changed.
        let has_another = self.table.borrow().is_some() && (self.fetched.get() as i64) < self.row_count.get();
        self.fetched.update(|fetched| fetched + usize::from(has_another));
        Ok(has_another)
    }

    fn value(&self, column: usize) -> Value {
        let value = |table: &Table| {
            Some(typed(table.cell(self.fetched.get().checked_sub(1)?, column)?, table.columns[column].type_oid))
        };
        self.table.borrow().as_ref().and_then(value).unwrap_or_default()
    }

    fn row_count(&self) -> i64 {
        self.row_count.get()
    }

    fn describe(&self, column: usize) -> Outcome<Option<Array>> {
        let oids = |table: &Table| table.columns.get(column).map(|field| (field.type_oid, field.table_oid));
        let Some((type_oid, table_oid)) = self.table.borrow().as_ref().and_then(oids) else { return Ok(None) };
        let look_up = |sql, oid: u32| self.pgsql.ask(sql, &[Argument::Text(Str::from_int(oid.into()))]);
        let mut described: Array = [("pgsql:oid", type_oid), ("pgsql:table_oid", table_oid)].into_iter().collect();
        if table_oid != oid::UNKNOWN
            && let Some(name) = look_up("SELECT relname FROM pg_catalog.pg_class WHERE oid = $1", table_oid)?
        {
            described.insert("table", name);
        }
        if let Some(name) = look_up("SELECT typname FROM pg_catalog.pg_type WHERE oid = $1", type_oid)? {
            described.insert("native_type", name);
        }
        let pdo_type = match type_oid {
            oid::BOOL => PARAM_BOOL,
            oid::INT2 | oid::INT4 | oid::INT8 => PARAM_INT,
            oid::OID | oid::BYTEA => PARAM_LOB,
            _ => PARAM_STR,
        };
        described.insert("pdo_type", pdo_type);
        Ok(Some(described))
    }

    fn close_cursor(&self) -> Outcome<()> {
        Ok(())
    }

    fn attribute(&self, attribute: i64) -> Outcome<Value> {
        match attribute {
            attribute::EMULATE_PREPARES => Ok(self.is_emulated().into()),
            ATTR_RESULT_MEMORY_SIZE => Ok(self.table.borrow().as_ref().map(Table::memory_size).into()),
            _ => Err(Failure::unsupported("driver doesn't support getting that attribute")),
        }
    }

    fn is_emulated(&self) -> bool {
        matches!(self.plan, Plan::Emulated | Plan::Scrolling(_))
    }

    fn sent_sql(&self) -> Option<Str> {
        self.sent.borrow().clone()
    }

    fn position_of(&self, name: &[u8]) -> Option<usize> {
        let (Plan::Unnamed(numbered) | Plan::Named(numbered, _)) = &self.plan else { return None };
        numbered.keys.iter().position(|key| matches!(key, Key::String(own) if own.as_bytes() == name))
    }
}

impl Drop for Query {
    fn drop(&mut self) {
        let client = &self.pgsql.client;
        match &self.plan {
            Plan::Named(_, name) => client.unclosed.borrow_mut().push(name.clone()),
            // Unlike the SQL command, this cannot fail, and so cannot spoil a transaction.
            Plan::Scrolling(name) if self.is_on_server.get() => {
                client
                    .exchange(&Batch::text(b'C', format!("P{name}").as_bytes()).sync(), b"", Copying::Unexpected)
                    .ok();
            }
            _ => {}
        }
    }
}
