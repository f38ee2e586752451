//! Starting, saving and ending a session.

use std::cell::Cell;

use sengi_core::error::{argument_error, catch, error, notice, throw, type_error, warning};
use sengi_core::process::system::noise;
use sengi_core::process::{self, PROLOGUES, Prologue};
use sengi_core::setting::Setting;
use sengi_core::{Array, Global, Key, OrFalse, Str, Throws, Value, View, builtin, register, stack};
use sengi_files::refuse;

use crate::format::Format;
use crate::settings::{
    AUTO_START, GC_DIVISOR, GC_MAXLIFETIME, GC_PROBABILITY, LAZY_WRITE, NAME, SAVE_PATH, USE_COOKIES, USE_STRICT_MODE,
};
use crate::state::{
    Origin, SESSION, bind_variables, current_id, describe_origin, is_active, is_before_output, modify_variables,
    variables,
};
use crate::store::{self, Saving, files};
use crate::{caching, id};

register!(PROLOGUES, Prologue, || if AUTO_START.is_on() { start(Origin::Automatic).map(drop) } else { Ok(()) });

/// Ends the session without a word to the store, as when that has thrown.
fn deactivate() {
    SESSION.origin.take();
    SESSION.stored.take();
    files::release();
}

/// Runs a step that leaves no session active if it throws.
fn or_deactivate<T>(step: impl FnOnce() -> Throws<T>) -> Throws<T> {
    step().inspect_err(|_| deactivate())
}

/// Ends the session without saving it.
fn close() -> Throws<()> {
    let outcome = store::current().close();
    deactivate();
    outcome.map(drop)
}

fn give_up(complaint: &str) -> Throws<bool> {
    close()?;
    refuse(format_args!("{complaint}: {}", store::describe()))
}

fn open_store() -> Throws<bool> {
    store::current().open(&SAVE_PATH.text(), &NAME.text())
}

fn start(origin: Origin) -> Throws<bool> {
    static IS_END_PLANNED: Global<Cell<bool>> = Global::new(Cell::new(false));
    if !IS_END_PLANNED.replace(true) {
        // What it throws stays pending.
        process::at_end(|| _ = session_write_close());
    }
    id::adopt_from_request();
    SESSION.origin.replace(Some(origin));
    let outcome = or_deactivate(|| {
        if load()? && !caching::limit()? {
            close()?;
        }
        Ok(is_active())
    });
    if !is_active() {
        SESSION.id.take();
    }
    outcome
}

/// Opens the store, settles on an id, and reads the variables.
fn load() -> Throws<bool> {
    let store = store::current();
    if !open_store()? {
        return give_up("Failed to initialize storage module");
    }
    if current_id().is_empty() || (USE_STRICT_MODE.is_on() && store.has(&current_id())? == Some(false)) {
        renew_id()?;
    }
    if !id::announce()? {
        return close().map(|()| false);
    }
    bind_variables(Array::new().into());
    let Some(text) = store.read(&current_id())? else { return give_up("Failed to read session data") };
    // Only after the read, which may have kept this session from expiring.
    if noise() % (GC_DIVISOR.int() as u128) < GC_PROBABILITY.int() as u128 {
        store.collect(GC_MAXLIFETIME.int())?;
    }
    SESSION.stored.replace(LAZY_WRITE.is_on().then(|| text.clone()));
    decode(&text)
}

fn renew_id() -> Throws<()> {
    SESSION.id.take();
    let id = store::current().create_id()?;
    SESSION.id.replace(Some(id));
    SESSION.owes_cookie.set(true);
    Ok(())
}

/// A session that cannot be read is destroyed, or it would fail in every request.
fn decode(text: &[u8]) -> Throws<bool> {
    let exception = match Format::chosen().decode(text) {
        Ok(true) => return Ok(true),
        Ok(false) => None,
        Err(thrown) => Some(catch(thrown)?),
    };
    session_destroy()?;
    bind_variables(Array::new().into());
    warning("Failed to decode session object. Session has been destroyed")?;
    exception.map_or(Ok(false), |exception| Err(throw(exception)))
}

fn save() -> Throws<()> {
    let Some(variables) = variables() else { return Ok(()) };
    let (store, text) = (store::current(), Format::chosen().encode(variables)?);
    let saving = if text.is_some() && text == *SESSION.stored.borrow() { Saving::Touch } else { Saving::Write };
    let text = text.unwrap_or_default();
    let is_saved = match saving {
        Saving::Touch => store.touch(&current_id(), &text)?,
        Saving::Write => store.write(&current_id(), &text)?,
    };
    if is_saved { Ok(()) } else { warning(store.save_complaint(saving)) }
}

/// Applies the options that are settings, and says whether the session is only to be read.
fn apply_options(options: &Array) -> Throws<bool> {
    let mut only_reads = false;
    for (key, value) in options.iter() {
        let Key::String(name) = key else { return Err(argument_error(1, "must be of type array with keys as string")) };
        if !matches!(value.view(), View::String(_) | View::Int(_) | View::Bool(_)) {
            let demand = format_args!("must be of type string|int|bool, {} given", value.value_name());
            return Err(type_error(format_args!("session_start(): Option \"{name}\" {demand}")));
        }
        if name == *"read_and_close" {
            only_reads = is_nonzero(&value)?;
            continue;
        }
        let setting = Setting::named(&[b"session.", name.as_bytes()].concat()).filter(|it| it.is_changeable());
        if !setting.map_or(Ok(false), |setting| setting.set(value.to_str()?))? {
            warning(format_args!("Setting option \"{name}\" failed"))?;
        }
    }
    Ok(only_reads)
}

fn is_nonzero(option: &Value) -> Throws<bool> {
    let Some(text) = option.as_str() else { return Ok(option.is_truthy()) };
    let number = text.as_utf8().and_then(|text| text.trim().parse::<i64>().ok());
    let demand = format_args!("value must be of type compatible with int, \"{text}\" given");
    number
        .map(|number| number != 0)
        .ok_or_else(|| type_error(format_args!("session_start(): Option \"read_and_close\" {demand}")))
}

#[builtin]
fn session_start(#[default([])] options: &Array) -> Throws<bool> {
    if is_active() {
        notice(format_args!("Ignoring session_start() because a session is already active {}", describe_origin()))?;
        return Ok(true);
    }
    if USE_COOKIES.is_on() && !is_before_output("Session cannot be started")? {
        return Ok(false);
    }
    let only_reads = apply_options(options)?;
    if !start(Origin::Program(stack::location()))? {
        return modify_variables(std::mem::take).map(|()| false);
    }
    if only_reads {
        close()?;
    }
    Ok(true)
}

#[builtin(alias = "session_commit")]
fn session_write_close() -> Throws<bool> {
    if !is_active() {
        return Ok(false);
    }
    or_deactivate(save)?;
    close().map(|()| true)
}

#[builtin]
fn session_abort() -> Throws<bool> {
    if is_active() { close().map(|()| true) } else { Ok(false) }
}

#[builtin]
fn session_reset() -> Throws<bool> {
    if is_active() { or_deactivate(load).map(|_| true) } else { Ok(false) }
}

#[builtin]
fn session_destroy() -> Throws<bool> {
    if !is_active() {
        return refuse("Trying to destroy uninitialized session");
    }
    let outcome = or_deactivate(|| {
        let is_destroyed = store::current().destroy(&current_id())?;
        if !is_destroyed {
            warning("Session object destruction failed")?;
        }
        close().map(|()| is_destroyed)
    });
    SESSION.id.take();
    SESSION.variables.take();
    outcome
}

#[builtin]
fn session_regenerate_id(#[default(false)] delete_old_session: bool) -> Throws<bool> {
    if !is_active() {
        return refuse("Session ID cannot be regenerated when there is no active session");
    }
    if !is_before_output("Session ID cannot be regenerated")? {
        return Ok(false);
    }
    or_deactivate(|| {
        let store = store::current();
        if delete_old_session && !store.destroy(&current_id())? {
            return give_up("Session object destruction failed. ID");
        }
        if !delete_old_session && !store.write(&current_id(), &session_encode()?.0.unwrap_or_default())? {
            return give_up("Session write failed. ID");
        }
        store.close()?;
        reopen_under_new_id()
    })
}

fn reopen_under_new_id() -> Throws<bool> {
    let store = store::current();
    SESSION.stored.take();
    SESSION.id.take();
    if !open_store()? {
        return Err(error(format_args!("Failed to open session: {}", store::describe())));
    }
    renew_id()?;
    for _ in 0..id::ATTEMPTS {
        if !USE_STRICT_MODE.is_on() || store.has(&current_id())? != Some(true) {
            break;
        }
        renew_id()?;
    }
    // Reading is what makes a store create and lock the session.
    if store.read(&current_id())?.is_none() {
        close()?;
        return Err(error(format_args!("Failed to create(read) session ID: {}", store::describe())));
    }
    id::announce()
}

#[builtin]
fn session_gc() -> Throws<OrFalse<i64>> {
    if !is_active() {
        return refuse::<Option<i64>>("Session cannot be garbage collected when there is no active session")
            .map(OrFalse);
    }
    store::current().collect(GC_MAXLIFETIME.int()).map(OrFalse)
}

#[builtin]
fn session_encode() -> Throws<OrFalse<Str>> {
    let encode = |variables| Format::chosen().encode(variables);
    variables().map_or_else(|| refuse("Cannot encode non-existent session"), encode).map(OrFalse)
}

#[builtin]
fn session_decode(data: &[u8]) -> Throws<bool> {
    if is_active() { decode(data) } else { refuse("Session data cannot be decoded when there is no active session") }
}
