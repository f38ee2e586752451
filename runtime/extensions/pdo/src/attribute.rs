//! The `ATTR_` constants, and the attributes that PDO keeps for every driver.

use std::cell::{Cell, RefCell};
use std::fmt::Display;

use sengi_core::abi::declaration::Visibility;
use sengi_core::error::{argument_label, throw_new, type_error};
use sengi_core::value::numeric;
use sengi_core::{Array, Class, Number, Str, Thrown, Throws, Value, View};

use crate::database::Handle;
use crate::failure::{ERRMODE_EXCEPTION, ERRMODE_SILENT};
use crate::mode::{FETCH_BOTH, FETCH_CLASS, FETCH_DEFAULT, FETCH_INTO};
use crate::{Failure, Outcome};

pub const AUTOCOMMIT: i64 = 0;
pub const PREFETCH: i64 = 1;
pub const TIMEOUT: i64 = 2;
pub const ERRMODE: i64 = 3;
pub const SERVER_VERSION: i64 = 4;
pub const CLIENT_VERSION: i64 = 5;
pub const SERVER_INFO: i64 = 6;
pub const CONNECTION_STATUS: i64 = 7;
pub const CASE: i64 = 8;
pub const CURSOR: i64 = 10;
pub const ORACLE_NULLS: i64 = 11;
pub const PERSISTENT: i64 = 12;
pub const STATEMENT_CLASS: i64 = 13;
pub const FETCH_TABLE_NAMES: i64 = 14;
pub const DRIVER_NAME: i64 = 16;
pub const STRINGIFY_FETCHES: i64 = 17;
pub const DEFAULT_FETCH_MODE: i64 = 19;
pub const EMULATE_PREPARES: i64 = 20;
pub const DEFAULT_STR_PARAM: i64 = 21;

pub const CURSOR_SCROLL: i64 = 1;
pub(crate) const CASE_UPPER: i64 = 1;
pub(crate) const CASE_LOWER: i64 = 2;
pub(crate) const NULL_EMPTY_STRING: i64 = 1;
pub(crate) const NULL_TO_STRING: i64 = 2;

fn mismatch(expected: &str, value: &Value) -> Thrown {
    let given = value.value_name();
    type_error(format_args!("Attribute value must be of type {expected} for selected attribute, {given} given"))
}

pub fn int(value: &Value) -> Throws<i64> {
    match value.view() {
        View::Int(int) => Ok(int),
        View::Bool(flag) => Ok(flag.into()),
        View::String(text) if let Some(Number::Int(int)) = numeric::parse(text) => Ok(int),
        _ => Err(mismatch("int", value)),
    }
}

pub fn flag(value: &Value) -> Throws<bool> {
    match value.view() {
        View::Int(_) | View::Bool(_) => Ok(value.is_truthy()),
        _ => Err(mismatch("bool", value)),
    }
}

/// The number of the argument that a complaint names, if any.
#[derive(Clone, Copy)]
pub(crate) struct Blame(pub Option<usize>);

impl Blame {
    fn throw(self, class: &str, problem: impl Display) -> Thrown {
        match self.0 {
            Some(number) => throw_new(class, format_args!("{} {problem}", argument_label(number))),
            None => throw_new(class, problem),
        }
    }
}

#[derive(Clone)]
pub(crate) struct StatementClass {
    pub class: Class,
    pub arguments: Option<Array>,
}

impl StatementClass {
    pub fn parse(value: &Value, blame: Blame) -> Throws<StatementClass> {
        let refuse = |class, problem: &str| blame.throw(class, format_args!("PDO::ATTR_STATEMENT_CLASS {problem}"));
        let Some(parts) = value.as_array() else {
            return Err(refuse("TypeError", &format!("value must be of type array, {} given", value.value_name())));
        };
        let Some(name) = parts.get(0) else {
            return Err(refuse(
                "ValueError",
                "value must be an array with the format array(classname, constructor_args)",
            ));
        };
        let class = name.as_str().map_or(Ok(None), |name| Class::find(name))?;
        let class = class.ok_or_else(|| refuse("TypeError", "class must be a valid class"))?;
        if !class.is_subclass_of(Class::builtin("PDOStatement")) {
            return Err(refuse("TypeError", "class must be derived from PDOStatement"));
        }
        if class.method(b"__construct").is_some_and(|constructor| constructor.visibility() == Visibility::Public) {
            return Err(blame.throw("TypeError", "User-supplied statement class cannot have a public constructor"));
        }
        let unfit = || refuse("TypeError", "constructor_args must be of type ?array, array given");
        let arguments = parts.get(1).map(|arguments| arguments.into_array().ok_or_else(unfit)).transpose()?;
        Ok(StatementClass { class, arguments })
    }
}

pub(crate) struct Attributes {
    pub error_mode: Cell<i64>,
    pub case: Cell<i64>,
    pub nulls: Cell<i64>,
    pub stringifies: Cell<bool>,
    pub fetch_mode: Cell<i64>,
    pub statement_class: RefCell<StatementClass>,
}

impl Attributes {
    pub fn new() -> Attributes {
        Attributes {
            error_mode: ERRMODE_EXCEPTION.into(),
            case: 0.into(),
            nulls: 0.into(),
            stringifies: false.into(),
            fetch_mode: FETCH_BOTH.into(),
            statement_class: StatementClass { class: Class::builtin("PDOStatement"), arguments: None }.into(),
        }
    }

    pub fn folded(&self, name: Str) -> Str {
        match self.case.get() {
            CASE_UPPER => name.to_ascii_uppercase().into(),
            CASE_LOWER => name.lowercase(),
            _ => name,
        }
    }
}

fn default_fetch_mode(value: &Value, blame: Blame) -> Throws<i64> {
    let mode = match value.as_array() {
        Some(parts) if matches!(parts.get(0).and_then(|mode| mode.as_int()), Some(FETCH_INTO | FETCH_CLASS)) => {
            let problem = "PDO::FETCH_INTO and PDO::FETCH_CLASS cannot be set as the default fetch mode";
            return Err(blame.throw("ValueError", problem));
        }
        Some(_) => value.to_int()?,
        None => int(value)?,
    };
    if mode == FETCH_DEFAULT {
        return Err(blame.throw("ValueError", "Fetch mode must be a bitmask of PDO::FETCH_* constants"));
    }
    Ok(mode)
}

impl Handle {
    pub(crate) fn attribute(&self, attribute: i64) -> Outcome<Value> {
        let own = &self.attributes;
        Ok(match attribute {
            ERRMODE => own.error_mode.get().into(),
            CASE => own.case.get().into(),
            ORACLE_NULLS => own.nulls.get().into(),
            STRINGIFY_FETCHES => own.stringifies.get().into(),
            DEFAULT_FETCH_MODE => own.fetch_mode.get().into(),
            PERSISTENT => self.is_persistent.into(),
            DRIVER_NAME => self.driver.name.into(),
            STATEMENT_CLASS => {
                let StatementClass { class, arguments } = own.statement_class.borrow().clone();
                Array::list([class.name().into()].into_iter().chain(arguments.map(Value::from))).into()
            }
            _ => {
                let value = self.connection.attribute(attribute)?;
                value.ok_or_else(|| Failure::unsupported("driver does not support that attribute"))?
            }
        })
    }

    pub(crate) fn set_attribute(&self, attribute: i64, value: &Value, blame: Blame) -> Outcome<bool> {
        let own = &self.attributes;
        match attribute {
            ERRMODE => match int(value)? {
                mode @ ERRMODE_SILENT..=ERRMODE_EXCEPTION => own.error_mode.set(mode),
                _ => Err(blame.throw("ValueError", "Error mode must be one of the PDO::ERRMODE_* constants"))?,
            },
            CASE => match int(value)? {
                case @ 0..=CASE_LOWER => own.case.set(case),
                _ => Err(blame.throw("ValueError", "Case folding mode must be one of the PDO::CASE_* constants"))?,
            },
            ORACLE_NULLS => own.nulls.set(int(value)?),
            STRINGIFY_FETCHES => {
                own.stringifies.set(flag(value)?);
                self.connection.set_attribute(attribute, value)?;
            }
            DEFAULT_FETCH_MODE => own.fetch_mode.set(default_fetch_mode(value, blame)?),
            STATEMENT_CLASS if self.is_persistent => {
                return Err(Failure::general("PDO::ATTR_STATEMENT_CLASS cannot be used with persistent PDO instances"));
            }
            STATEMENT_CLASS => drop(own.statement_class.replace(StatementClass::parse(value, blame)?)),
            _ => return self.connection.set_attribute(attribute, value),
        }
        Ok(true)
    }
}
