//! The functions that run between statements under `declare(ticks=…)`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::abi::entry::NO_TICKS;
use crate::error::{check_pending, error};
use crate::process::signals;
use crate::{Array, Callable, Global, Throws, Value, builtin};

struct TickFunction {
    callback: Callable,
    arguments: Array,
    is_running: Cell<bool>,
}

static FUNCTIONS: Global<RefCell<Vec<Rc<TickFunction>>>> = Global::new(RefCell::new(Vec::new()));
static STATEMENTS: Global<Cell<usize>> = Global::new(Cell::new(0));

pub fn are_running() -> bool {
    FUNCTIONS.borrow().iter().any(|function| function.is_running.get())
}

pub fn count(period: usize) -> Throws<()> {
    if period == NO_TICKS as usize {
        signals::poll();
        return check_pending();
    }
    STATEMENTS.set(STATEMENTS.get() + 1);
    if STATEMENTS.get() < period {
        return Ok(());
    }
    STATEMENTS.set(0);
    signals::deliver();
    check_pending()?;
    let mut next = 0;
    while let Some(function) = { FUNCTIONS.borrow().get(next).cloned() } {
        // A tick function has ticks of its own.
        if !function.is_running.replace(true) {
            let result = function.callback.call_with(function.arguments.clone());
            function.is_running.set(false);
            result?;
        }
        // It may have removed some of those before it.
        next = FUNCTIONS.borrow().iter().position(|other| Rc::ptr_eq(other, &function)).unwrap_or(next) + 1;
    }
    Ok(())
}

#[builtin(extension = "standard")]
fn register_tick_function(callback: &Callable, args: &[Value]) -> bool {
    let (callback, arguments) = (callback.clone(), Array::list(args));
    FUNCTIONS.borrow_mut().push(Rc::new(TickFunction { callback, arguments, is_running: Cell::new(false) }));
    true
}

#[builtin(extension = "standard")]
fn unregister_tick_function(callback: &Callable) -> Throws<()> {
    let position = FUNCTIONS.borrow().iter().position(|function| function.callback.is_same(callback));
    let Some(position) = position else { return Ok(()) };
    if FUNCTIONS.borrow()[position].is_running.get() {
        return Err(error("Registered tick function cannot be unregistered while it is being executed"));
    }
    let removed = FUNCTIONS.borrow_mut().remove(position);
    drop(removed);
    Ok(())
}
