//! Fibers. Each runs on a stack of its own, which the frame pointers chain to whoever resumed it.

mod reflection;

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::call::take_named_arguments;
use crate::error::handler::{ERROR_REPORTING, REPORTING};
use crate::error::pending::{self, Pending};
use crate::error::{E_ALL, check_pending, error, throw, throw_new};
use crate::heap::arena::FiberArena;
use crate::setting::Setting;
use crate::value::operator::add_missing;
use crate::{Array, Callable, Class, Global, Native, Object, Thrown, Throws, Tracer, Value, builtin, stack};

crate::settings! {
    STACK_SIZE = Setting::unset("fiber.stack_size").validated(|size| {
        let is_negative = size.trim_ascii_start().starts_with(b"-");
        if is_negative {
            crate::error::warn("fiber.stack_size must be a positive number")?;
        }
        Ok(!is_negative)
    });
}

/// PHP's calls take no room on a fiber's own stack, so `fiber.stack_size` does not limit them, and a fiber gets as much
/// as the program does. Only the pages that it touches cost memory. The smaller sizes are for a limited address space.
const STACK_SIZES: [usize; 3] = [256 << 20, 16 << 20, 2 << 20];

const SMALLEST_SETTING: usize = 8192;

/// The stack of the fiber that ended last, which saves the next one mapping its own.
static SPARE_STACK: Global<Cell<Option<DefaultStack>>> = Global::new(Cell::new(None));

fn new_stack() -> Throws<DefaultStack> {
    let (least, mut failure) = (usize::try_from(STACK_SIZE.int()).unwrap_or(0), String::new());
    if (1..SMALLEST_SETTING).contains(&least) {
        let problem = format_args!("Fiber stack size is too small, it needs to be at least {SMALLEST_SETTING} bytes");
        return Err(throw_new("Exception", problem));
    }
    if let Some(spare) = SPARE_STACK.take()
        && least == 0
    {
        return Ok(spare);
    }
    for size in STACK_SIZES {
        match DefaultStack::new(size.max(least)) {
            Ok(stack) => {
                let length = stack.base().get() - stack.limit().get();
                // SAFETY: it is only advice. With huge pages, each fiber would start at 2 MiB.
                unsafe { libc::madvise(stack.limit().get() as *mut _, length, libc::MADV_NOHUGEPAGE) };
                return Ok(stack);
            }
            Err(error) => failure = error.to_string(),
        }
    }
    Err(throw_new("Exception", format_args!("Fiber stack allocate failed: {failure}")))
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    #[default]
    Unstarted,
    Running,
    Suspended,
    Returned,
    Threw,
    /// A fatal error has ended it.
    Aborted,
}

/// An exception crosses a switch by staying pending.
type Context = Coroutine<Value, Value, Throws<Value>>;

#[derive(Default)]
struct Fiber {
    /// It stays here while the fiber runs, where the collector can see it.
    callback: Rc<RefCell<Option<Callable>>>,
    /// A stack with frames on it cannot be dropped.
    context: Cell<Option<ManuallyDrop<Context>>>,
    yielder: Rc<Cell<Option<*const Yielder<Value, Value>>>>,
    /// The pointers of the first frame on its stack, and of the last while it is suspended.
    outermost: Rc<Cell<usize>>,
    innermost: Cell<usize>,
    status: Cell<Status>,
    is_closing: Cell<bool>,
    /// While it runs: how many running fibers lie below it.
    depth: Cell<usize>,
    result: RefCell<Value>,
    arena: FiberArena,
}

static CURRENT: Global<RefCell<Option<Object>>> = Global::new(RefCell::new(None));

impl Native for Fiber {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(callback) = &*self.callback.borrow() {
            tracer.callable(callback);
        }
        tracer.value(&self.result.borrow());
        if self.status.get() == Status::Suspended {
            // SAFETY: `suspend` and `launch` have noted both, and the stack has not run since.
            unsafe { stack::trace_suspended(self.innermost.get(), self.outermost.get(), tracer) };
        }
    }
}

fn fiber(object: &Object) -> &Fiber {
    object.native_or(Fiber::default)
}

fn fiber_error(message: &str) -> Thrown {
    throw_new("FiberError", message)
}

/// Runs a fiber until it suspends or ends.
fn switch_to(object: &Object, sent: Value, reporting: i64) -> Throws<Value> {
    let fiber = fiber(object);
    let Some(mut context) = fiber.context.take() else { return check_pending().map(|()| Value::NULL) };
    let (outer, outer_reporting) = (CURRENT.replace(Some(object.clone())), REPORTING.replace(reporting));
    fiber.depth.set(outer.as_ref().map_or(0, |outer| self::fiber(outer).depth.get() + 1));
    fiber.status.set(Status::Running);
    let outcome = fiber.arena.during(|| context.resume(sent));
    CURRENT.replace(outer);
    REPORTING.set(outer_reporting);
    match outcome {
        CoroutineResult::Yield(value) => {
            fiber.context.set(Some(context));
            fiber.status.set(Status::Suspended);
            Ok(value)
        }
        CoroutineResult::Return(result) => {
            SPARE_STACK.set(Some(ManuallyDrop::into_inner(context).into_stack()));
            fiber.status.set(if result.is_ok() { Status::Returned } else { Status::Threw });
            drop(fiber.callback.take());
            fiber.result.replace(result?);
            Ok(Value::NULL)
        }
    }
}

/// Unwinds a suspended fiber, which runs its `finally` blocks.
pub fn destroy(object: &Object) {
    if object.native::<Fiber>().is_some_and(|fiber| fiber.status.get() == Status::Suspended) {
        fiber(object).is_closing.set(true);
        pending::suspended(|| {
            pending::raise(Pending::Destruction);
            let is_unwound = switch_to(object, Value::NULL, REPORTING.get()).is_err();
            if is_unwound && pending::inspect(|pending| matches!(pending, Some(Pending::Destruction))) {
                pending::take();
            }
        });
    }
}

#[builtin(name = "Fiber::__construct")]
fn construct(this: &Object, callback: &Callable) -> Throws<()> {
    if fiber(this).status.get() != Status::Unstarted || fiber(this).callback.borrow().is_some() {
        return Err(fiber_error("Cannot call constructor twice"));
    }
    fiber(this).callback.replace(Some(callback.clone()));
    Ok(())
}

#[builtin(name = "Fiber::start", named_variadic)]
fn start(this: &Object, args: &[Value]) -> Throws<Value> {
    let mut arguments = Array::list(args);
    add_missing(&mut arguments, &take_named_arguments());
    permit_switch()?;
    if is_started(this) || fiber(this).callback.borrow().is_none() {
        return Err(fiber_error("Cannot start a fiber that has already been started"));
    }
    let callback = fiber(this).callback.clone();
    launch(this, move || {
        let result = callback.borrow().as_ref().map_or(Ok(Value::NULL), |callback| callback.call_with(arguments));
        drop(callback.take());
        result
    })
}

/// After a fatal error, what still runs is in no fiber.
pub(crate) fn abort() {
    if let Some(object) = CURRENT.take() {
        fiber(&object).status.set(Status::Aborted);
    }
}

pub(crate) fn is_inside() -> bool {
    CURRENT.borrow().is_some()
}

/// Runs `work` in a new fiber, which is left to whoever has kept it if it suspends.
pub(crate) fn run_detached(work: impl FnOnce() + 'static) -> Throws<()> {
    let body = || {
        work();
        Ok(Value::NULL)
    };
    launch(&Class::builtin("Fiber").instantiate_builtin(), body).map(drop)
}

fn launch(this: &Object, work: impl FnOnce() -> Throws<Value> + 'static) -> Throws<Value> {
    let (stack, shared, outermost) = (new_stack()?, fiber(this).yielder.clone(), fiber(this).outermost.clone());
    let body = move |yielder: &Yielder<Value, Value>, _| {
        shared.set(Some(yielder));
        outermost.set(stack::frame_pointer());
        let result = work();
        check_pending().and(result)
    };
    fiber(this).context.set(Some(ManuallyDrop::new(Coroutine::with_stack(stack, body))));
    // `@` around the start does not reach into the fiber.
    switch_to(this, Value::NULL, ERROR_REPORTING.get().map_or(E_ALL, |_| ERROR_REPORTING.int()))
}

fn permit_switch() -> Throws<()> {
    if super::ticks::are_running() {
        return Err(fiber_error("Cannot switch fibers in current execution context"));
    }
    Ok(())
}

fn require_suspended(this: &Object) -> Throws<()> {
    permit_switch()?;
    if is_suspended(this) { Ok(()) } else { Err(fiber_error("Cannot resume a fiber that is not suspended")) }
}

#[builtin(name = "Fiber::resume")]
fn resume(this: &Object, #[default(null)] value: &Value) -> Throws<Value> {
    require_suspended(this)?;
    switch_to(this, value.clone(), REPORTING.get())
}

#[builtin(name = "Fiber::getReturn")]
fn result(this: &Object) -> Throws<Value> {
    let reason = match fiber(this).status.get() {
        Status::Returned => return Ok(fiber(this).result.borrow().clone()),
        Status::Threw => "The fiber threw an exception",
        Status::Aborted => "The fiber exited with a fatal error",
        Status::Unstarted => "The fiber has not been started",
        Status::Running | Status::Suspended => "The fiber has not returned",
    };
    Err(fiber_error(&format!("Cannot get fiber return value: {reason}")))
}

#[builtin(name = "Fiber::throw")]
fn throw_into(this: &Object, #[php("Throwable")] exception: &Object) -> Throws<Value> {
    require_suspended(this)?;
    throw(exception.clone());
    switch_to(this, Value::NULL, REPORTING.get())
}

#[builtin(name = "Fiber::isStarted")]
fn is_started(this: &Object) -> bool {
    fiber(this).status.get() != Status::Unstarted
}

#[builtin(name = "Fiber::isSuspended")]
fn is_suspended(this: &Object) -> bool {
    fiber(this).status.get() == Status::Suspended
}

#[builtin(name = "Fiber::isRunning")]
fn is_running(this: &Object) -> bool {
    fiber(this).status.get() == Status::Running
}

#[builtin(name = "Fiber::isTerminated")]
fn is_terminated(this: &Object) -> bool {
    matches!(fiber(this).status.get(), Status::Returned | Status::Threw | Status::Aborted)
}

#[builtin(name = "Fiber::suspend", reads_frames)]
fn suspend(#[default(null)] value: &Value) -> Throws<Value> {
    let frame = stack::frame_pointer();
    let state = |object: Object| {
        fiber(&object).innermost.set(frame);
        Some((fiber(&object).yielder.get()?, fiber(&object).is_closing.get()))
    };
    let (yielder, is_closing) =
        current().and_then(state).ok_or_else(|| fiber_error("Cannot suspend outside of a fiber"))?;
    if is_closing {
        return Err(fiber_error("Cannot suspend in a force-closed fiber"));
    }
    permit_switch()?;
    let reporting = REPORTING.get();
    // SAFETY: the yielder is at the base of the current fiber's stack, on which this runs.
    let pause = |value| unsafe { (*yielder).suspend(value) };
    let mut sent = pause(value.clone());
    while let Some(trace) = reflection::requested_trace() {
        sent = pause(trace.into());
    }
    REPORTING.set(reporting);
    check_pending().map(|()| sent)
}

#[builtin(name = "Fiber::getCurrent", returns = "?Fiber")]
fn current() -> Option<Object> {
    CURRENT.borrow().clone()
}

#[builtin(name = "FiberError::__construct")]
fn construct_error(_this: &Object) -> Throws<()> {
    Err(error("The \"FiberError\" class is reserved for internal use and cannot be manually instantiated"))
}
