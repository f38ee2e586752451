//! A store that the program has written, as an object or as separate callbacks.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::error::{argument_count_error, argument_mismatch, argument_type_error, deprecated, error, type_error};
use sengi_core::process::SHUTDOWN_FUNCTIONS;
use sengi_core::{Array, Callable, Global, Object, Str, Throws, Value, View, builtin, call};
use sengi_files::refuse;

use super::{Saving, Store, install};
use crate::id;
use crate::settings::SAVE_PATH;
use crate::state::may_change;

/// In the order of the arguments of `session_set_save_handler`.
#[derive(Clone, Copy)]
enum Operation {
    Open,
    Close,
    Read,
    Write,
    Destroy,
    Collect,
    CreateId,
    Validate,
    Touch,
}

/// By [`Operation`].
const METHODS: [&str; 9] =
    ["open", "close", "read", "write", "destroy", "gc", "create_sid", "validateid", "updatetimestamp"];
/// The operations before this one cannot be left out.
const REQUIRED: usize = Operation::CreateId as usize;

static IS_RUNNING: Global<Cell<bool>> = Global::new(Cell::new(false));

pub fn is_running() -> bool {
    IS_RUNNING.get()
}

struct Handler {
    /// By [`Operation`].
    callbacks: Vec<Option<Callable>>,
    /// For complaints. As in PHP, they stop naming it once a session has been destroyed.
    class: RefCell<Option<Str>>,
    is_open: Cell<bool>,
}

impl Handler {
    fn offers(&self, operation: Operation) -> bool {
        self.callbacks[operation as usize].is_some()
    }

    /// Gives `None` if the call could not be made.
    fn call<const N: usize>(&self, operation: Operation, arguments: [Value; N]) -> Throws<Option<Value>> {
        let Some(callback) = &self.callbacks[operation as usize] else { return Ok(None) };
        if IS_RUNNING.replace(true) {
            IS_RUNNING.set(false);
            return refuse("Cannot call session save handler in a recursive manner");
        }
        let result = callback.call(arguments);
        IS_RUNNING.set(false);
        result.map(Some)
    }

    /// Calls for a yes or a no, which old handlers give as 0 or -1.
    fn ask<const N: usize>(&self, operation: Operation, arguments: [Value; N]) -> Throws<bool> {
        let Some(answer) = self.call(operation, arguments)? else { return Ok(false) };
        let complaint =
            || format!("Session callback must have a return value of type bool, {} returned", answer.value_name());
        match answer.view() {
            View::Bool(answer) => Ok(answer),
            View::Int(status @ (0 | -1)) => deprecated(complaint()).map(|()| status == 0),
            _ => Err(type_error(complaint())),
        }
    }
}

impl Store for Handler {
    fn name(&self) -> &'static str {
        "user"
    }

    fn open(&self, path: &Str, session_name: &Str) -> Throws<bool> {
        self.is_open.set(true);
        self.ask(Operation::Open, [path.into(), session_name.into()])
    }

    fn close(&self) -> Throws<bool> {
        Ok(!self.is_open.take() || self.ask(Operation::Close, [])?)
    }

    fn read(&self, id: &Str) -> Throws<Option<Str>> {
        Ok(self.call(Operation::Read, [id.into()])?.and_then(Value::into_str))
    }

    fn write(&self, id: &Str, text: &Str) -> Throws<bool> {
        self.ask(Operation::Write, [id.into(), text.into()])
    }

    fn touch(&self, id: &Str, text: &Str) -> Throws<bool> {
        let operation = if self.offers(Operation::Touch) { Operation::Touch } else { Operation::Write };
        self.ask(operation, [id.into(), text.into()])
    }

    fn destroy(&self, id: &Str) -> Throws<bool> {
        self.class.take();
        self.ask(Operation::Destroy, [id.into()])
    }

    fn collect(&self, lifetime: i64) -> Throws<Option<i64>> {
        Ok(match self.call(Operation::Collect, [lifetime.into()])?.unwrap_or_default().view() {
            View::Int(count @ 0..) => Some(count),
            View::Bool(true) => Some(1),
            _ => None,
        })
    }

    fn create_id(&self) -> Throws<Str> {
        if !self.offers(Operation::CreateId) {
            return id::random();
        }
        let id = self.call(Operation::CreateId, [])?.ok_or_else(|| error("No session id returned by function"))?;
        id.into_str().ok_or_else(|| error("Session id must be a string"))
    }

    fn has(&self, id: &Str) -> Throws<Option<bool>> {
        self.offers(Operation::Validate).then(|| self.ask(Operation::Validate, [id.into()])).transpose()
    }

    fn save_complaint(&self, saving: Saving) -> String {
        let handler = match (&*self.class.borrow(), saving) {
            (Some(class), Saving::Write) => format!("{class}::write"),
            (Some(class), Saving::Touch) => format!("{class}::updateTimestamp"),
            (None, Saving::Write) => "write".to_owned(),
            (None, Saving::Touch) => "update_timestamp".to_owned(),
        };
        let details = format_args!("(session.save_path: {}, handler: {handler})", SAVE_PATH.text());
        format!("Failed to write session data using user defined save handler. {details}")
    }
}

fn builtin_callable(name: &str) -> Option<Callable> {
    call::table::find(name.as_bytes()).map(Callable::of_function)
}

/// Arranges, or cancels, that the session is saved after the other shutdown functions, while objects still work.
fn plan_shutdown(is_wanted: bool) {
    let Some(planner) = builtin_callable("session_register_shutdown") else { return };
    let mut functions = SHUTDOWN_FUNCTIONS.borrow_mut();
    functions.retain(|(function, _)| !function.is_same(&planner));
    if is_wanted {
        functions.push_back((planner, Array::new()));
    }
}

#[builtin]
fn session_register_shutdown() {
    if let Some(saver) = builtin_callable("session_write_close") {
        SHUTDOWN_FUNCTIONS.borrow_mut().push_back((saver, Array::new()));
    }
}

fn methods_of(object: &Object) -> Vec<Option<Callable>> {
    METHODS.iter().map(|name| Some(Callable::of_method(object.class().method(name.as_bytes())?, object))).collect()
}

fn resolve_all(arguments: &[Option<&Value>]) -> Throws<Vec<Option<Callable>>> {
    deprecated(
        "Providing individual callbacks instead of an object implementing SessionHandlerInterface is deprecated",
    )?;
    let given = arguments[..REQUIRED].iter().flatten().count();
    if given < REQUIRED {
        return Err(argument_count_error(given, REQUIRED, METHODS.len()));
    }
    let resolve = |(index, argument): (usize, &Option<&Value>)| {
        let Some(value) = argument.filter(|value| index < REQUIRED || !value.is_null()) else { return Ok(None) };
        let or_null = if index < REQUIRED { "" } else { " or null" };
        let refusal = |why| argument_type_error(index + 1, format_args!("must be a valid callback{or_null}, {why}"));
        Callable::resolve(value)?.map(Some).map_err(refusal)
    };
    arguments.iter().enumerate().map(resolve).collect()
}

#[builtin]
#[expect(clippy::too_many_arguments, reason = "PHP's signature")]
fn session_set_save_handler(
    #[shown("")] open: &Value,
    #[shown("")]
    #[optional]
    close: Option<&Value>,
    #[shown("callable")]
    #[optional]
    read: Option<&Value>,
    #[shown("callable")]
    #[optional]
    write: Option<&Value>,
    #[shown("callable")]
    #[optional]
    destroy: Option<&Value>,
    #[shown("callable")]
    #[optional]
    gc: Option<&Value>,
    #[shown("?callable")]
    #[default(null)]
    create_sid: &Value,
    #[shown("?callable")]
    #[default(null)]
    validate_sid: &Value,
    #[shown("?callable")]
    #[default(null)]
    update_timestamp: &Value,
) -> Throws<bool> {
    let (callbacks, class, saves_at_shutdown) = if read.is_some() {
        let all =
            [Some(open), close, read, write, destroy, gc, Some(create_sid), Some(validate_sid), Some(update_timestamp)];
        (resolve_all(&all)?, None, false)
    } else {
        let object = open.as_object().filter(|object| object.is_a("SessionHandlerInterface"));
        let object = object.ok_or_else(|| argument_mismatch(1, "SessionHandlerInterface", open))?;
        if let Some(flag) =
            close.filter(|flag| matches!(flag.view(), View::Array(_) | View::Object(_) | View::Resource(_)))
        {
            return Err(argument_mismatch(2, "bool", flag));
        }
        (methods_of(object), Some(object.class().name().up_to_nul()), close.is_none_or(Value::is_truthy))
    };
    if !may_change("save handler")? {
        return Ok(false);
    }
    plan_shutdown(saves_at_shutdown);
    install(Rc::new(Handler { callbacks, class: class.into(), is_open: Cell::new(false) }))
}
