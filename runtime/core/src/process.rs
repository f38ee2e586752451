//! How a program starts and ends.

pub mod client;
pub mod connection;
pub(crate) mod fault;
pub(crate) mod foresight;
pub mod invocation;
pub mod lessons;
mod loan;
pub mod rewind;
pub mod signals;
pub mod system;
pub mod time_limit;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::time::SystemTime;

use corosensei::stack::DefaultStack;
use sengi_abi::operator::IncludeKind;

use self::client::{Client, client};
use crate::call::Receiver;
use crate::error::pending::{self, Pending};
use crate::error::{exception, is_pending};
use crate::object::ids;
use crate::object::lifetime;
use crate::output::{self, buffers};
use crate::scope::Scope;
use crate::setting::{self, Setting};
use crate::{Array, Callable, Global, Resource, Tag, Thrown, Throws, heap, include, late, program, stack};

const STACK_SIZES: [usize; 3] = [256 << 20, 32 << 20, 4 << 20];

crate::settings! {
    PREPENDED = Setting::unset("auto_prepend_file").per_directory();
    APPENDED = Setting::unset("auto_append_file").per_directory();
}

/// The steps of ending. A fatal error in one goes on with the next.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    Running,
    ShutdownFunctions,
    Destructors,
    Output,
    Resources,
}

static STAGE: Global<Cell<Stage>> = Global::new(Cell::new(Stage::Running));
static STATUS: Global<Cell<i32>> = Global::new(Cell::new(0));

pub(crate) static STARTED: Global<OnceCell<SystemTime>> = Global::new(OnceCell::new());
/// Each with its arguments.
pub static SHUTDOWN_FUNCTIONS: Global<RefCell<VecDeque<(Callable, Array)>>> =
    Global::new(RefCell::new(VecDeque::new()));

/// What the server does in place of running the program once.
pub type Serve = fn() -> !;

crate::table! {
    pub static SERVERS: Serve;
}

/// Acts on a setting that asks for something to be done before the program's first line.
pub type Prologue = fn() -> Throws<()>;

crate::table! {
    pub static PROLOGUES: Prologue;
}

pub type Epilogue = fn();

static AT_END: Global<RefCell<Vec<Epilogue>>> = Global::new(RefCell::new(Vec::new()));

/// Has `work` done once the program's output has ended, while its resources are still open.
pub fn at_end(work: Epilogue) {
    AT_END.borrow_mut().push(work);
}

/// Does what all requests share, and what a server needs before it can read one.
pub fn prepare_to_serve() {
    crate::processor::detect_features();
    late::install();
    include::prepare();
    crate::constant::prepare();
    crate::call::table::prepare();
    crate::call::table::prepare_records();
    setting::apply_configured();
    time_limit::cancel();
}

/// Runs the program for a client, in a round of [`rewind::repeat`].
pub fn respond(to: &'static dyn Client) {
    foresight::set_out();
    client::CLIENT.set(Some(to));
    run();
}

/// Runs the program in the image, which must [have one](program::is_present).
pub fn main() -> ! {
    loan::take_up();
    heap::prepare_system();
    if program::document_root().is_some() && !invocation::is_as_php() {
        let (_, serve) = crate::registry::rows(&SERVERS).next().expect("a site has the server");
        serve();
    }
    late::install();
    fault::catch_stack_overflow();
    match STACK_SIZES.into_iter().find_map(|size| DefaultStack::new(size).ok()) {
        Some(stack) => corosensei::on_stack(stack, run),
        None => run(),
    }
    std::process::exit(STATUS.get())
}

#[inline(never)]
fn run() {
    stack::start_here();
    heap::arena::open();
    crate::object::ids::open();
    STARTED.get_or_init(SystemTime::now);
    if program::overview().check_heap {
        heap::check::turn_on();
    }
    if client().is_some() {
        time_limit::start_configured()
    } else {
        setting::apply_configured()
    }
    // What is thrown stays pending.
    run_scripts().ok();
    settle();
    finish();
    if heap::check::is_on() {
        fault::check_for_leaks();
    }
    stack::end_here();
}

fn run_scripts() -> Throws<()> {
    let globals = Scope::global_value();
    let require = |setting: &Setting| match setting.text() {
        path if path.is_empty() => Ok(()),
        path => include::include(&path.into(), &globals, IncludeKind::Require, None, Receiver::NONE).map(drop),
    };
    buffers::start_configured()?;
    for prologue in crate::registry::present(&PROLOGUES) {
        prologue()?;
    }
    require(&PREPENDED)?;
    include::run_main(&globals)?;
    require(&APPENDED)
}

/// `exit`: unwinds without running `catch` or `finally` blocks.
pub fn exit(status: Option<i32>) -> Thrown {
    if let Some(status) = status {
        STATUS.set(status);
    }
    pending::raise(Pending::Exit)
}

/// Ends the program on top of the live stack, after a fatal error.
pub(crate) fn abort() -> ! {
    lifetime::disable_destructors();
    abandon()
}

/// Ends the program on top of the live stack. Objects still get their destructors.
fn abandon() -> ! {
    STATUS.set(255);
    rewind::retire();
    std::mem::forget(pending::take());
    crate::engine::fiber::abort();
    buffers::abandon_handler();
    stack::start_here();
    finish();
    std::process::exit(STATUS.get())
}

/// Deals with whatever has unwound to the top, and says whether to go on with the stage.
fn settle() -> bool {
    let is_exit = pending::is_exit();
    if is_pending() && exception::handle_uncaught() {
        STATUS.set(255);
        return false;
    }
    !is_exit
}

fn enter(stage: Stage) -> bool {
    STAGE.get() < stage && STAGE.replace(stage) < stage
}

#[inline(never)]
fn finish() {
    if enter(Stage::ShutdownFunctions) {
        while let Some((function, arguments)) = { SHUTDOWN_FUNCTIONS.borrow_mut().pop_front() } {
            drop(function.call_with(arguments));
            // What it holds is destructed with everything else.
            KEPT.borrow_mut().push(function);
            if !settle() {
                break;
            }
        }
    }
    if enter(Stage::Destructors) {
        destruct_all();
    }
    lifetime::disable_destructors();
    if enter(Stage::Output) {
        while buffers::level() > 0 {
            buffers::end_and_flush();
            settle();
        }
        output::announce_start();
        settle();
    }
    while let Some(work) = { AT_END.borrow_mut().pop() } {
        work();
        settle();
    }
    if enter(Stage::Resources) {
        time_limit::cancel();
        for resource in Resource::all().iter().rev() {
            resource.close();
            settle();
        }
        late::finish();
    }
    if let Some(client) = client() {
        client.finish();
    }
}

/// Whether the program has ended, and what it left open is being closed.
pub fn is_closing_resources() -> bool {
    STAGE.get() == Stage::Resources
}

static KEPT: Global<RefCell<Vec<Callable>>> = Global::new(RefCell::new(Vec::new()));

/// First the objects that only a global holds, latest first and until no more go; then the rest, by id.
fn destruct_all() {
    let globals = Scope::global();
    let mut has_freed = ids::all().any(|object| object.awaits_destruction());
    while std::mem::take(&mut has_freed) {
        for slot in globals.names().iter().rev().map(|name| globals.slot(name)) {
            if slot.peek(|value| value.tag() == Tag::Object && value.head().is_some_and(|head| head.is_unique())) {
                has_freed = true;
                drop(slot.take());
                if !settle() {
                    return;
                }
            }
        }
    }
    for object in ids::all() {
        object.destruct();
        if !settle() {
            return;
        }
    }
}
