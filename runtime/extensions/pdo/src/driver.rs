//! What a driver provides.

use std::any::Any;
use std::rc::Rc;

use sengi_core::{Array, Str, Throws, Tracer, Value, table};

use crate::attribute;
use crate::parameter::Parameter;
use crate::{Failure, Outcome};

table! {
    pub static DRIVERS: Driver;
}

pub struct Driver {
    /// What a data source name starts with.
    pub name: &'static str,
    /// The subclass of `PDO` that `connect` gives.
    pub class: &'static str,
    pub connect: fn(&Source) -> Outcome<Rc<dyn Connection>>,
}

/// What to connect to.
pub struct Source<'a> {
    /// What follows the colon.
    pub text: &'a [u8],
    pub username: Option<&'a Str>,
    pub password: Option<&'a Str>,
    pub options: &'a Array,
}

impl Source<'_> {
    /// The last value of a name in `name=value;name=value`, where `;;` stands for a semicolon.
    pub fn setting(&self, wanted: &str) -> Option<Vec<u8>> {
        let (mut rest, mut found) = (self.text, None);
        while let Some(equals) = memchr::memchr(b'=', rest) {
            let (name, mut value) = (rest[..equals].trim_ascii_start(), Vec::new());
            rest = &rest[equals + 1..];
            while let [byte, later @ ..] = rest {
                rest = later;
                if *byte == b';' {
                    let Some(later) = rest.strip_prefix(b";") else { break };
                    rest = later;
                }
                value.push(*byte);
            }
            if name == wanted.as_bytes() {
                found = Some(value);
            }
        }
        found
    }

    pub fn int_option(&self, attribute: i64) -> Throws<Option<i64>> {
        self.options.get(attribute).map(|value| value.to_int()).transpose()
    }
}

/// Methods take `&self`, because many can run PHP code that uses the same connection.
pub trait Connection: Any {
    fn prepare(self: Rc<Self>, sql: &Str, options: &Array) -> Outcome<Box<dyn Statement>>;

    /// Gives the number of rows that were changed.
    fn execute(&self, sql: &[u8]) -> Outcome<i64>;

    /// `kind` is a `PARAM_` constant with its flags.
    fn quote(&self, text: &[u8], kind: i64) -> Outcome<Vec<u8>>;

    /// The literal for a truth value.
    fn boolean(&self, truth: bool) -> &'static str {
        if truth { "1" } else { "0" }
    }

    fn last_insert_id(&self, sequence: Option<&Str>) -> Outcome<Str>;

    fn begin(&self) -> Outcome<()> {
        self.execute(b"BEGIN").map(drop)
    }

    fn commit(&self) -> Outcome<()> {
        self.execute(b"COMMIT").map(drop)
    }

    fn roll_back(&self) -> Outcome<()> {
        self.execute(b"ROLLBACK").map(drop)
    }

    fn is_in_transaction(&self) -> bool;

    /// `None` for one that the driver does not know.
    fn attribute(&self, attribute: i64) -> Outcome<Option<Value>>;

    /// Says whether it was set.
    fn set_attribute(&self, attribute: i64, value: &Value) -> Outcome<bool>;

    /// Whether a persistent connection can be used again.
    fn is_alive(&self) -> bool {
        true
    }

    /// Shows the collector the program's callbacks.
    fn trace(&self, _tracer: &mut Tracer) {}

    /// Lets go of them, when the last object of a persistent connection goes.
    fn forget_callbacks(&self) {}
}

pub struct Column {
    pub name: Str,
    pub length: i64,
    pub precision: i64,
}

/// The row to go to. Only a scrollable cursor heeds it.
#[derive(Clone, Copy)]
pub struct Move {
    /// A `FETCH_ORI_` constant.
    pub orientation: i64,
    pub offset: i64,
}

impl Move {
    pub const NEXT: Move = Move { orientation: 0, offset: 0 };
}

pub trait Statement {
    fn execute(&self, parameters: &[Parameter]) -> Outcome<()>;

    /// Of the current result.
    fn columns(&self) -> Vec<Column>;

    /// Says whether there is such a row.
    fn advance(&self, to: Move) -> Outcome<bool>;

    /// Of the current row; null where there is none.
    fn value(&self, column: usize) -> Value;

    fn row_count(&self) -> i64;

    /// The driver's part of `getColumnMeta`.
    fn describe(&self, column: usize) -> Outcome<Option<Array>>;

    fn close_cursor(&self) -> Outcome<()>;

    /// Says whether there is another result.
    fn next_result(&self) -> Outcome<bool> {
        Err(Failure::unsupported("driver does not support multiple rowsets"))
    }

    fn attribute(&self, attribute: i64) -> Outcome<Value> {
        match attribute {
            attribute::EMULATE_PREPARES => Ok(self.is_emulated().into()),
            _ => Err(Failure::unsupported("This driver doesn't support getting attributes")),
        }
    }

    fn set_attribute(&self, _attribute: i64, _value: &Value) -> Outcome<bool> {
        Err(Failure::unsupported("This driver doesn't support setting attributes"))
    }

    fn is_emulated(&self) -> bool {
        false
    }

    /// The text that was last sent, where values were written into it.
    fn sent_sql(&self) -> Option<Str> {
        None
    }

    /// The position of a named placeholder, where the driver has numbered them.
    fn position_of(&self, _name: &[u8]) -> Option<usize> {
        None
    }
}
