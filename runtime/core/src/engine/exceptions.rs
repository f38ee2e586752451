//! The methods of `Exception`, `Error` and `ErrorException`.

use crate::error::E_ERROR;
use crate::error::exception::{self, CODE, FILE, LINE, MESSAGE, PREVIOUS, TRACE, read};
use crate::stack::trace;
use crate::{Array, Object, Str, Throws, Value, builtin};

fn write(exception: &Object, slot: usize, value: impl Into<Value>) -> Throws<()> {
    let property = exception.class().slot_property(slot);
    exception.set(&property.name, value.into(), Some(property.class))
}

#[builtin(name = "Exception::__clone", alias = "Error::__clone", private)]
fn clone(_this: &Object) {}

#[builtin(name = "Exception::__construct", alias = "Error::__construct")]
fn construct(
    this: &Object,
    #[optional]
    #[default("")]
    message: Option<&Str>,
    #[default(0)] code: i64,
    #[php("?Throwable")]
    #[default(null)]
    previous: Option<&Object>,
) -> Throws<()> {
    message.map_or(Ok(()), |message| write(this, MESSAGE, message))?;
    if code != 0 {
        write(this, CODE, code)?;
    }
    previous.map_or(Ok(()), |previous| write(this, PREVIOUS, previous))
}

#[builtin(name = "Exception::__wakeup", alias = "Error::__wakeup", returns = "")]
fn wake_up(this: &Object) {
    let unset_unless = |slot, fits: fn(&Value) -> bool| {
        if this.slot(slot).peek(|value| !value.is_null() && !fits(value)) {
            this.slot(slot).set(Value::UNSET);
        }
    };
    unset_unless(MESSAGE, |value| value.as_str().is_some());
    unset_unless(CODE, |value| value.as_int().is_some());
}

#[builtin(name = "Exception::getMessage", alias = "Error::getMessage", is_final)]
fn message(this: &Object) -> Throws<Str> {
    read(this, MESSAGE)?.to_str()
}

#[builtin(name = "Exception::getCode", alias = "Error::getCode", is_final, returns = "")]
fn code(this: &Object) -> Throws<Value> {
    read(this, CODE)
}

#[builtin(name = "Exception::getFile", alias = "Error::getFile", is_final)]
fn file(this: &Object) -> Throws<Str> {
    read(this, FILE)?.to_str()
}

#[builtin(name = "Exception::getLine", alias = "Error::getLine", is_final)]
fn line(this: &Object) -> Throws<i64> {
    read(this, LINE)?.to_int()
}

#[builtin(name = "Exception::getTrace", alias = "Error::getTrace", is_final)]
fn calls(this: &Object) -> Throws<Array> {
    read(this, TRACE)?.to_array()
}

#[builtin(name = "Exception::getPrevious", alias = "Error::getPrevious", is_final, returns = "?Throwable")]
fn previous(this: &Object) -> Option<Object> {
    this.slot(PREVIOUS).get().into_object()
}

#[builtin(name = "Exception::getTraceAsString", alias = "Error::getTraceAsString", is_final)]
fn trace_as_string(this: &Object) -> Throws<Str> {
    trace::to_text(&calls(this)?)
}

#[builtin(name = "Exception::__toString", alias = "Error::__toString")]
fn to_string(this: &Object) -> Throws<Str> {
    exception::describe(this)
}

#[builtin(name = "ErrorException::__construct")]
fn construct_from_error(
    this: &Object,
    #[optional]
    #[default("")]
    message: Option<&Str>,
    #[default(0)] code: i64,
    #[default(E_ERROR)] severity: i64,
    #[default(null)] filename: Option<&Str>,
    #[default(null)] line: Option<i64>,
    #[php("?Throwable")]
    #[default(null)]
    previous: Option<&Object>,
) -> Throws<()> {
    construct(this, message, code, previous)?;
    this.set_field("severity", severity);
    filename.map_or(Ok(()), |filename| write(this, FILE, filename))?;
    line.or(filename.map(|_| 0)).map_or(Ok(()), |line| write(this, LINE, line))
}

#[builtin(name = "ErrorException::getSeverity", is_final)]
fn severity(this: &Object) -> Throws<i64> {
    this.field("severity").to_int()
}
