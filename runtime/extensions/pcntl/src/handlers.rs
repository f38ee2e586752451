//! The program's signal handlers. [`signals`] says when they run.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use sengi_core::error::{argument_error, argument_mismatch, fatal};
use sengi_core::process::rewind::retire;
use sengi_core::process::signals;
use sengi_core::{Array, Callable, Global, Throws, Value, builtin};
use sengi_unix::signal::{self, Action, Details, HIGHEST, Set};

use crate::constants::{SIG_DFL, SIG_IGN, SIGRTMIN};

#[derive(Clone)]
struct Handler {
    /// As the program gave it.
    given: Value,
    callback: Option<Callable>,
}

static HANDLERS: Global<RefCell<BTreeMap<i64, Handler>>> = Global::new(RefCell::new(BTreeMap::new()));
static IS_DISPATCHING: Global<Cell<bool>> = Global::new(Cell::new(false));

/// The details that a signal of this kind has.
pub fn describe(details: &Details) -> Array {
    let Details { signal, errno, code, process, user, status, user_time, system_time, address } = *details;
    let mut info = Array::from_iter([("signo", signal), ("errno", errno), ("code", code)]);
    let sender = [("pid", process), ("uid", user)];
    let further = match signal as i32 {
        libc::SIGCHLD => [&[("status", status), ("utime", user_time), ("stime", system_time)], &sender[..]].concat(),
        libc::SIGUSR1 | libc::SIGUSR2 => sender.to_vec(),
        // The descriptor lies where a child's status would.
        libc::SIGPOLL => vec![("band", address), ("fd", status)],
        libc::SIGILL | libc::SIGFPE | libc::SIGSEGV | libc::SIGBUS => {
            info.insert("addr", address as f64);
            Vec::new()
        }
        _ if signal >= SIGRTMIN => sender.to_vec(),
        _ => Vec::new(),
    };
    for (name, number) in further {
        info.insert(name, number);
    }
    info
}

fn call_handlers() -> Throws<()> {
    while let Some(details) = signal::take_caught() {
        let callback = HANDLERS.borrow().get(&details.signal).and_then(|handler| handler.callback.clone());
        if let Some(callback) = callback {
            callback.call([details.signal.into(), describe(&details).into()])?;
        }
    }
    Ok(())
}

/// No signal interrupts a handler, but for those by which the runtime keeps its limits on time and on the stack.
fn dispatch() -> Throws<()> {
    if !signal::has_caught() || IS_DISPATCHING.replace(true) {
        return Ok(());
    }
    let earlier = Set::all().without(libc::SIGSEGV).without(libc::SIGPROF).apply(libc::SIG_BLOCK);
    let outcome = call_handlers();
    IS_DISPATCHING.set(false);
    // Neither call can fail, as their modes are valid.
    earlier.and_then(|earlier| earlier.apply(libc::SIG_SETMASK)).ok();
    if signal::has_caught() {
        signals::announce();
    }
    outcome
}

#[builtin]
fn pcntl_signal_dispatch() -> Throws<bool> {
    dispatch().map(|()| true)
}

#[builtin]
fn pcntl_signal(
    signal: i64,
    #[shown("")] handler: &Value,
    #[optional]
    #[default(true)]
    restart_syscalls: Option<bool>,
) -> Throws<bool> {
    if signal < 1 {
        return Err(argument_error(1, "must be greater than or equal to 1"));
    }
    if signal > HIGHEST.into() {
        return Err(argument_error(1, format_args!("must be less than {}", HIGHEST + 1)));
    }
    let (action, callback) = match handler.as_int() {
        Some(SIG_DFL) => (Action::Default, None),
        Some(SIG_IGN) => (Action::Ignore, None),
        Some(_) => return Err(argument_error(2, "must be either SIG_DFL or SIG_IGN when an integer value is given")),
        None => {
            let callback = Callable::resolve(handler)?.map_err(|_| argument_mismatch(2, "callable|int", handler))?;
            // An alarm is mostly meant to end a wait.
            let restarts_calls = restart_syscalls.unwrap_or(signal != libc::SIGALRM.into());
            (Action::Catch { announce: signals::announce, restarts_calls }, Some(callback))
        }
    };
    retire();
    signals::dispatch_by(dispatch);
    if signal::set_action(signal as i32, action).is_err() {
        fatal(format_args!("Error installing signal handler for {signal}"));
    }
    // Its destructor may run, so it outlives the borrow.
    let _earlier = HANDLERS.borrow_mut().insert(signal, Handler { given: handler.clone(), callback });
    Ok(true)
}

#[builtin(returns = "")]
fn pcntl_signal_get_handler(signal: i64) -> Throws<Value> {
    if !(1..=HIGHEST.into()).contains(&signal) {
        return Err(argument_error(1, format_args!("must be between 1 and {HIGHEST}")));
    }
    Ok(HANDLERS.borrow().get(&signal).map_or(SIG_DFL.into(), |handler| handler.given.clone()))
}

#[builtin(interrupts)]
fn pcntl_async_signals(#[default(null)] enable: Option<bool>) -> bool {
    let earlier = signals::is_asynchronous();
    signals::set_asynchronous(enable.unwrap_or(earlier));
    earlier
}

#[builtin]
fn pcntl_alarm(seconds: i64) -> i64 {
    retire();
    signal::alarm(seconds as u32).into()
}
