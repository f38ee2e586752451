//! `max_execution_time`, at no cost to a running program.
//!
//! A timer on processor time sends a signal, which may find the runtime halfway through changing its heap. So the
//! handler only takes from compiled code the right to execute. The next instruction of compiled code faults, at
//! once or when the runtime returns to it, and there the fatal error is raised.
//!
//! The timer then repeats every `hard_timeout` seconds. That bounds shutdown functions, and a built-in that does
//! not return.

use std::cell::Cell;
use std::ops::Range;
use std::{mem, ptr};

use libc::{PROT_EXEC, PROT_READ, SIGPROF, SIGSEGV};

use super::connection;
use crate::error::fatal;
use crate::setting::Setting;
use crate::value::numeric;
use crate::{Global, Str, Throws, builtin, output, processor, program};

crate::settings! {
    LIMIT = Setting::new("max_execution_time", "0").validated(|seconds| {
        start(numeric::leading_int(seconds));
        Ok(true)
    });
    GRACE = Setting::new("hard_timeout", "2").fixed();
}

/// The exit code when a built-in does not return in time.
const TERMINATED: i32 = 124;

static SECONDS: Global<Cell<i64>> = Global::new(Cell::new(0));
/// While compiled code is barred, the action that faults otherwise have.
static FAULT_ACTION: Global<Cell<Option<libc::sigaction>>> = Global::new(Cell::new(None));

type SignalHandler = extern "C" fn(i32, &libc::siginfo_t, &mut libc::ucontext_t);

#[builtin(extension = "standard")]
fn set_time_limit(seconds: i64) -> Throws<bool> {
    LIMIT.set(Str::from_int(seconds))
}

pub(super) fn start_configured() {
    start(numeric::leading_int(&LIMIT.text()));
}

/// Starts counting anew. Zero, or more than the timer takes, is no limit.
fn start(seconds: i64) {
    cancel();
    if (1..1_000_000_000).contains(&seconds) {
        SECONDS.set(seconds);
        handle(SIGPROF, on_timer);
        set_timer(seconds, GRACE.int().max(1));
    }
}

pub(super) fn cancel() {
    if SECONDS.take() != 0 {
        set_timer(0, 0);
        admit_compiled_code();
    }
}

fn set_timer(first: i64, interval: i64) {
    let [it_value, it_interval] = [first, interval].map(|tv_sec| libc::timeval { tv_sec, tv_usec: 0 });
    // SAFETY: the call only reads the record.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &libc::itimerval { it_value, it_interval }, ptr::null_mut()) };
}

/// Gives the action that the signal had.
fn handle(signal: i32, handler: SignalHandler) -> libc::sigaction {
    // SAFETY: zeroes make a valid action, and the handler has the signature that its flags say.
    unsafe {
        let [mut action, mut earlier]: [libc::sigaction; 2] = mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigaction(signal, &action, &mut earlier);
        earlier
    }
}

/// The pages that hold compiled code and nothing else. Signal handlers ask, so this must not allocate.
fn compiled_code() -> impl Iterator<Item = Range<usize>> {
    let text = program::text().as_ptr_range();
    [text.start as usize..text.end as usize, crate::late::code_pages()].into_iter()
}

fn protect_compiled_code(rights: i32) {
    for pages in compiled_code() {
        // SAFETY: the pages stay readable, and `on_fault` answers any attempt to execute them.
        unsafe { libc::mprotect(pages.start as *mut _, pages.len(), rights) };
    }
}

fn admit_compiled_code() {
    if let Some(action) = FAULT_ACTION.take() {
        protect_compiled_code(PROT_READ | PROT_EXEC);
        // SAFETY: the system gave this action.
        unsafe { libc::sigaction(SIGSEGV, &action, ptr::null_mut()) };
    }
}

extern "C" fn on_timer(_: i32, _: &libc::siginfo_t, _: &mut libc::ucontext_t) {
    if FAULT_ACTION.get().is_some() {
        output::write_error(b"\nFatal error: Maximum execution time exceeded (terminated) in Unknown on line 0\n");
        // SAFETY: nothing runs after it.
        unsafe { libc::_exit(TERMINATED) };
    }
    FAULT_ACTION.set(Some(handle(SIGSEGV, on_fault)));
    protect_compiled_code(PROT_READ);
}

/// Makes the barred instruction a call of [`expire`]. Any other fault happens again, under its usual action.
extern "C" fn on_fault(_: i32, _: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    admit_compiled_code();
    let address = processor::interrupted(context).instruction;
    if compiled_code().any(|pages| pages.contains(&address)) {
        processor::divert(context, expire, nearest_call_site(address));
    }
}

/// Only calls know their lines, so the closest one speaks for an address.
fn nearest_call_site(address: usize) -> usize {
    if crate::late::holds_code_at(address) {
        return crate::late::nearest_call_site(address);
    }
    let sites = program::call_sites();
    let next = sites.partition_point(|site| (site.return_address as usize) < address);
    let around = sites.iter().skip(next.saturating_sub(1)).take(2).map(|site| site.return_address as usize);
    around.min_by_key(|site| site.abs_diff(address)).unwrap_or(0)
}

extern "C" fn expire() -> ! {
    connection::note_timeout();
    let seconds = SECONDS.get();
    let plural = if seconds == 1 { "" } else { "s" };
    fatal(format_args!("Maximum execution time of {seconds} second{plural} exceeded"))
}
