//! What `ReflectionFiber` may know.
//!
//! A stack walk starts where the program is. So a suspended fiber is woken, only to walk its own stack, and the part
//! of the trace that is a fiber's lies between two of the calls that switch.

use std::cell::Cell;

use super::{CURRENT, Status, fiber, switch_to};
use crate::error::handler::REPORTING;
use crate::stack::trace::{self, Options};
use crate::{Array, Global, Object, Throws, Value, builtin};

static REQUEST: Global<Cell<Option<Options>>> = Global::new(Cell::new(None));

/// The trace from here, if that is all that the current fiber has been woken for.
pub(super) fn requested_trace() -> Option<Array> {
    REQUEST.take().map(trace::capture)
}

fn field_is(call: &Value, field: &str, names: &[&str]) -> bool {
    let name = call.as_array().and_then(|call| call.get(field)?.into_str());
    name.is_some_and(|name| names.iter().any(|known| name == **known))
}

fn is_switch(call: &Value) -> bool {
    field_is(call, "class", &["Fiber"]) && field_is(call, "function", &["start", "resume", "throw"])
}

/// Null if the fiber has not started, or has ended.
#[builtin(hidden, extension = "Reflection")]
fn __fiber_trace(#[php("Fiber")] object: &Object, with_objects: bool, with_arguments: bool) -> Throws<Option<Array>> {
    let options = Options { with_objects, with_arguments, ..Options::default() };
    let calls = match fiber(object).status.get() {
        Status::Suspended => {
            REQUEST.set(Some(options));
            let whole = switch_to(object, Value::NULL, REPORTING.get())?.into_array().unwrap_or_default();
            let own_depth = trace::capture(options).len();
            Array::list(whole.values().take(whole.len().saturating_sub(own_depth)))
        }
        Status::Running => {
            let innermost = CURRENT.borrow().as_ref().map_or(0, |current| fiber(current).depth.get());
            let calls: Vec<_> = trace::capture(options).values().collect();
            let mut by_fiber = calls.chunk_by(|_, next| !is_switch(next));
            Array::list(by_fiber.nth(innermost - fiber(object).depth.get()).unwrap_or_default())
        }
        Status::Unstarted | Status::Returned | Status::Threw | Status::Aborted => return Ok(None),
    };
    Ok(Some(calls))
}

/// Null once the fiber has ended.
#[builtin(hidden, extension = "Reflection")]
fn __fiber_callback(#[php("Fiber")] object: &Object) -> Value {
    fiber(object).callback.borrow().as_ref().map(|callback| callback.to_value()).into()
}
