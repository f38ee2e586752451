//! PDO's driver for MySQL and MariaDB.

mod connecting;
mod statement;

use std::cell::Cell;
use std::rc::Rc;

use sengi_core::setting::Setting;
use sengi_core::{Array, Object, Str, Throws, Value, builtin, prelude, register, settings};
use sengi_ext_pdo::driver::{Connection, DRIVERS, Driver, Statement};
use sengi_ext_pdo::parameter::{PARAM_LOB, PARAM_STR_CHAR, PARAM_STR_NATL};
use sengi_ext_pdo::placeholders::{Dialect, Syntax};
use sengi_ext_pdo::{Failure, Fault, Outcome, attribute, handle};
use sengi_mysql::{Client, Error, Phase, Rows, status};

prelude!("mysql.php");
register!(DRIVERS, Driver, Driver { name: "mysql", class: "Pdo\\Mysql", connect: connecting::connect });

settings! {
    DEFAULT_SOCKET = Setting::unset("pdo_mysql.default_socket").fixed();
}

const ATTR_USE_BUFFERED_QUERY: i64 = 1000;
const ATTR_LOCAL_INFILE: i64 = 1001;
const ATTR_DIRECT_QUERY: i64 = 1004;
const ATTR_LOCAL_INFILE_DIRECTORY: i64 = 1015;

const PENDING_RESULTS: &str = "Cannot execute queries while there are pending result sets. \
    Consider unsetting the previous PDOStatement or calling PDOStatement::closeCursor()";
const PENDING_ROWS: &str = "Cannot execute queries while other unbuffered queries are active.  \
    Consider using PDOStatement::fetchAll().  Alternatively, if your code is only ever going to run against mysql, \
    you may enable query buffering by setting the Pdo\\Mysql::ATTR_USE_BUFFERED_QUERY attribute.";

fn fault(Error { code, state, message }: Error) -> Fault {
    Fault { state, code, message }
}

struct MySql {
    client: Rc<Client>,
    emulates: Cell<bool>,
    buffers: Cell<bool>,
    autocommits: Cell<bool>,
    stringifies: Cell<bool>,
    names_tables: Cell<bool>,
    /// Whether a string is in the national character set unless it says otherwise.
    is_national: Cell<bool>,
}

impl MySql {
    fn failure(&self, error: Error) -> Failure {
        let advice = match (error.code, self.client.phase()) {
            (Error::OUT_OF_SYNC, Phase::NextResult) => PENDING_RESULTS.into(),
            (Error::OUT_OF_SYNC, _) => PENDING_ROWS.into(),
            _ => error.message,
        };
        fault(Error { message: advice, ..error }).into()
    }

    fn check<T>(&self, result: sengi_mysql::Result<T>) -> Outcome<T> {
        result.map_err(|error| self.failure(error))
    }

    fn syntax(&self) -> Syntax {
        Syntax {
            dialect: Dialect::MySql,
            has_backslash_escapes: self.client.has_backslash_escapes(),
            character_length: self.client.sql_charset().measure(),
        }
    }
}

impl Connection for MySql {
    fn prepare(self: Rc<Self>, sql: &Str, _options: &Array) -> Outcome<Box<dyn Statement>> {
        Ok(Box::new(statement::Query::new(self, sql)?))
    }

    fn execute(&self, sql: &[u8]) -> Outcome<i64> {
        self.check(self.client.query(sql))?;
        let affected_rows = self.client.summary.borrow().affected_rows;
        if let Some(mut rows) = Rows::claim(&self.client) {
            self.check(rows.finish())?;
        }
        self.check(self.client.discard_results(self.client.exchange()))?;
        Ok(affected_rows.unwrap_or(0) as i64)
    }

    fn quote(&self, text: &[u8], kind: i64) -> Outcome<Vec<u8>> {
        let is_national = kind & PARAM_STR_CHAR == 0 && (kind & PARAM_STR_NATL != 0 || self.is_national.get());
        let opening: &[u8] = match kind {
            PARAM_LOB => b"_binary'",
            _ if is_national => b"N'",
            _ => b"'",
        };
        Ok([opening, &self.client.escape(text), b"'"].concat())
    }

    fn last_insert_id(&self, _sequence: Option<&Str>) -> Outcome<Str> {
        Ok(self.client.summary.borrow().insert_id.to_string().into())
    }

    fn begin(&self) -> Outcome<()> {
        self.execute(b"START TRANSACTION").map(drop)
    }

    fn is_in_transaction(&self) -> bool {
        self.client.has_status(status::IN_TRANSACTION)
    }

    fn attribute(&self, attribute: i64) -> Outcome<Option<Value>> {
        Ok(Some(match attribute {
            attribute::CLIENT_VERSION => sengi_mysql::client_name().into(),
            attribute::SERVER_VERSION => self.client.server_name().into(),
            attribute::CONNECTION_STATUS => self.client.host_info().into(),
            attribute::SERVER_INFO => self.check(self.client.statistics())?.into(),
            attribute::AUTOCOMMIT => self.autocommits.get().into(),
            attribute::EMULATE_PREPARES | ATTR_DIRECT_QUERY => self.emulates.get().into(),
            attribute::FETCH_TABLE_NAMES => self.names_tables.get().into(),
            attribute::DEFAULT_STR_PARAM => if self.is_national.get() { PARAM_STR_NATL } else { PARAM_STR_CHAR }.into(),
            ATTR_USE_BUFFERED_QUERY => self.buffers.get().into(),
            ATTR_LOCAL_INFILE => self.client.local_files.borrow().allows_any.into(),
            ATTR_LOCAL_INFILE_DIRECTORY => self.client.local_files.borrow().folder.clone().into(),
            _ => return Ok(None),
        }))
    }

    fn set_attribute(&self, attribute: i64, value: &Value) -> Outcome<bool> {
        match attribute {
            attribute::AUTOCOMMIT => {
                let is_on = attribute::flag(value)?;
                if is_on != self.autocommits.get() {
                    self.check(self.client.set_autocommit(is_on))?;
                    self.autocommits.set(is_on);
                }
            }
            attribute::EMULATE_PREPARES | ATTR_DIRECT_QUERY => self.emulates.set(attribute::flag(value)?),
            attribute::FETCH_TABLE_NAMES => self.names_tables.set(attribute::flag(value)?),
            attribute::STRINGIFY_FETCHES => self.stringifies.set(attribute::flag(value)?),
            attribute::DEFAULT_STR_PARAM => self.is_national.set(attribute::int(value)? == PARAM_STR_NATL),
            ATTR_USE_BUFFERED_QUERY => self.buffers.set(attribute::flag(value)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn is_alive(&self) -> bool {
        self.client.ping().is_ok()
    }
}

#[builtin(name = "Pdo\\Mysql::getWarningCount")]
fn get_warning_count(this: &Object) -> Throws<i64> {
    let mysql = handle(this)?.connection::<MySql>()?;
    let warnings = mysql.client.summary.borrow().warnings;
    Ok(warnings.into())
}
