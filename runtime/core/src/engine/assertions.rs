//! `assert` and its options.

use std::cell::RefCell;

use crate::error::{self, argument_error, deprecate, exception, pending};
use crate::setting::Setting;
use crate::value::numeric::leading_int;
use crate::{Callable, Global, Str, Throws, Value, builtin, process, stack};

crate::computed_constant!("ASSERT_ACTIVE", || 1.into(), deprecated = "since 8.3, as assert_options() is deprecated");
crate::computed_constant!("ASSERT_CALLBACK", || 2.into(), deprecated = "since 8.3, as assert_options() is deprecated");
crate::computed_constant!("ASSERT_BAIL", || 3.into(), deprecated = "since 8.3, as assert_options() is deprecated");
crate::computed_constant!("ASSERT_WARNING", || 4.into(), deprecated = "since 8.3, as assert_options() is deprecated");
crate::computed_constant!("ASSERT_EXCEPTION", || 5.into(), deprecated = "since 8.3, as assert_options() is deprecated");

crate::settings! {
    ASSERTIONS = Setting::new("zend.assertions", "1").validated(may_switch);
    ACTIVE = Setting::new("assert.active", "1").validated(|value| report_unusual("active", value, true));
    BAIL = Setting::new("assert.bail", "0").validated(|value| report_unusual("bail", value, false));
    WARNING = Setting::new("assert.warning", "1").validated(|value| report_unusual("warning", value, true));
    EXCEPTION = Setting::new("assert.exception", "1").validated(|value| report_unusual("exception", value, true));
    CALLBACK_NAME = Setting::unset("assert.callback").validated(|name| {
        CALLBACK.replace((!name.is_empty()).then(|| name.into()));
        report_unusual("callback", if name.is_empty() { b"0" } else { b"1" }, false)
    });
}

static CALLBACK: Global<RefCell<Option<Value>>> = Global::new(RefCell::new(None));

fn is_running() -> bool {
    stack::caller().is_some()
}

fn may_switch(value: &[u8]) -> Throws<bool> {
    if is_running() && (leading_int(value) < 0) != (ASSERTIONS.int() < 0) {
        return error::warn("zend.assertions may be completely enabled or disabled only in php.ini").map(|()| false);
    }
    Ok(true)
}

fn report_unusual(option: &str, value: &[u8], usual: bool) -> Throws<bool> {
    if crate::setting::is_on(value) != usual {
        deprecate(format_args!(
            "{}assert.{option} INI setting is deprecated",
            if is_running() { "ini_set(): " } else { "" }
        ))?;
    }
    Ok(true)
}

#[builtin(extension = "standard", reads_caller)]
fn assert(
    assertion: &Value,
    #[php("Throwable|string|null")]
    #[default(null)]
    description: &Value,
) -> Throws<bool> {
    if ASSERTIONS.int() < 1 || !ACTIVE.is_on() || assertion.is_truthy() {
        return Ok(true);
    }
    if let Some(exception) = description.as_object() {
        return Err(error::throw(exception.clone()));
    }
    // The failure is reported even if the callback throws.
    let called = call_callback(description.as_str());
    let reported = pending::suspended(|| report_failure(description.as_str()));
    let outcome = called.and(reported);
    if !BAIL.is_on() {
        return outcome.map(|()| false);
    }
    let Err(thrown) = outcome else { return Err(process::exit(None)) };
    let is_fatal = EXCEPTION.is_on();
    exception::report_uncaught(&error::catch(thrown)?, if is_fatal { error::E_ERROR } else { error::E_WARNING });
    Err(process::exit(is_fatal.then_some(255)))
}

fn call_callback(description: Option<&Str>) -> Throws<()> {
    let Some(callback) = CALLBACK.borrow().clone() else { return Ok(()) };
    let stack::Location { file, line } = stack::location();
    let mut arguments = vec![file.into(), line.into(), Value::NULL];
    arguments.extend(description.map(Value::from));
    let name = Callable::name_of(&callback)?;
    let callback =
        Callable::resolve(&callback)?.map_err(|why| error::error(format_args!("Invalid callback {name}, {why}")))?;
    callback.call_list(arguments).map(drop)
}

fn report_failure(description: Option<&Str>) -> Throws<()> {
    match description {
        text if EXCEPTION.is_on() => {
            Err(error::throw_with_code("AssertionError", text.cloned().unwrap_or_else(|| "assert(false)".into()), 1))
        }
        Some(text) if WARNING.is_on() => error::warning(format_args!("{text} failed")),
        None if WARNING.is_on() => error::warning("Assertion failed"),
        _ => Ok(()),
    }
}

#[builtin(extension = "standard", deprecated = "since 8.3")]
fn assert_options(option: i64, #[optional] value: Option<&Value>) -> Throws<Value> {
    let setting = match option {
        1 => &ACTIVE,
        2 => {
            let old = CALLBACK.borrow().clone();
            value.map(|value| CALLBACK.replace(Some(value.clone()).filter(|value| !value.is_null())));
            return Ok(old.into());
        }
        3 => &BAIL,
        4 => &WARNING,
        5 => &EXCEPTION,
        _ => return Err(argument_error(1, "must be an ASSERT_* constant")),
    };
    let old = i64::from(setting.is_on());
    if let Some(value) = value {
        setting.store(Some(value.to_str()?));
    }
    Ok(old.into())
}
