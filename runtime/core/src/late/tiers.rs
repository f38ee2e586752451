//! Compiles a late function when it is first called, and again when it proves hot.
//!
//! Until it has its final code, its records lead to [`enter`], which counts. A call that is under way stays in the code
//! that it started in.

use std::cell::Cell;
use std::time::{Duration, Instant};

use sengi_abi::declaration::{FunctionFlags, FunctionId};
use sengi_abi::layout::{Address, RawValue};
use sengi_abi::numbering::Renumber;

use super::loader::Loaded;
use super::part::{Part, part_of_function};
use super::{Compiled, Occasion, compiling, running_time};
use crate::call::{Code, GenericEntry, Receiver};
use crate::error::fatal;
use crate::{Function, Global, Value, heap};

/// A function must first run for about as long as optimising it takes: this, and more for each byte of its cold code.
const LEAST_PRICE: Duration = Duration::from_millis(3);
const PRICE_PER_BYTE: Duration = Duration::from_micros(4);
/// That price is a guess, and the time of a call counts for its callers too. So all optimising together may take only this
/// long, and half as long as the program has run.
const ADVANCE: Duration = Duration::from_millis(100);
/// What a call without a loop is taken to lose by being cold. Timing it would cost about as much.
const CALL: Duration = Duration::from_nanos(300);

static TIME_OPTIMIZING: Global<Cell<Duration>> = Global::new(Cell::new(Duration::ZERO));

#[derive(Default)]
pub(super) struct Progress {
    entry: Cell<Option<GenericEntry>>,
    is_final: Cell<bool>,
    has_loop: Cell<bool>,
    spent: Cell<Duration>,
    price: Cell<Duration>,
}

/// The generic entry that every late function starts with.
pub(super) fn first_entry() -> Address {
    enter as *const () as Address
}

unsafe extern "C" fn enter(function: &Function, receiver: Receiver, arguments: *mut Value, count: usize) -> RawValue {
    let Code::Compiled(id, _) = function.definition().code else { unreachable!("only late code has this entry") };
    let part = part_of_function(id);
    let progress = part.progress(id);
    if progress.entry.get().is_none() {
        compile(part, id, Occasion::FirstCall);
    } else if !progress.is_final.get() && progress.spent.get() > progress.price.get() {
        progress.spent.set(Duration::ZERO);
        optimize_if_affordable(part, id);
    }
    let entry = progress.entry.get().expect("the compiler gives the entry that it was asked for");
    // SAFETY: the call is passed on as it came.
    let call = || unsafe { entry(function, receiver, arguments, count) };
    if progress.is_final.get() {
        function.redirect(entry);
        return call();
    }
    progress.spent.set(progress.spent.get() + CALL);
    if !progress.has_loop.get() {
        return call();
    }
    let started = running_time();
    let result = call();
    progress.spent.set(progress.spent.get() + running_time().saturating_sub(started));
    result
}

fn optimize_if_affordable(part: &'static Part, id: FunctionId) {
    if TIME_OPTIMIZING.get() <= ADVANCE + running_time() / 2 {
        let started = Instant::now();
        compile(part, id, Occasion::Hot);
        TIME_OPTIMIZING.set(TIME_OPTIMIZING.get() + started.elapsed());
    }
}

/// Gives a function the code that the occasion calls for, unless it has that.
pub(super) fn prepare(part: &'static Part, id: FunctionId, occasion: Occasion) {
    let progress = part.progress(id);
    if progress.entry.get().is_none() {
        compile(part, id, Occasion::FirstCall);
    }
    if occasion == Occasion::Hot && !progress.is_final.get() {
        compile(part, id, occasion);
    }
}

#[cold]
#[inline(never)]
fn compile(part: &'static Part, id: FunctionId, occasion: Occasion) {
    super::lessons::note_function(part, id, occasion);
    // It is only in use already if it has failed, and a shutdown function is now running on top of it.
    let Ok(mut compiler) = part.compiler.try_borrow_mut() else { fatal(format_args!("Cannot compile {}", part.path)) };
    let compiled = compiling(|| compiler.compile(part.local(id), occasion));
    let Compiled { mut module, is_final } = compiled.unwrap_or_else(|fault| fatal(fault));
    heap::off_the_books(|| module.renumber(&part.shift));
    let loaded = heap::off_the_books(|| Loaded::new(&mut module, &mut part.cells.borrow_mut()));
    for routine in &module.routines {
        let Some(id) = routine.entry_of.filter(|&id| !part.progress(id).is_final.get()) else { continue };
        // SAFETY: the routine is a generic entry.
        let entry = unsafe { std::mem::transmute::<Address, GenericEntry>(loaded.text.start() + routine.range.start) };
        let (progress, definition) = (part.progress(id), part.definition(id));
        let is_generator = definition.declaration().is_some_and(|it| it.flags.contains(FunctionFlags::GENERATOR));
        progress.entry.set(Some(entry));
        progress.price.set(LEAST_PRICE + PRICE_PER_BYTE * routine.range.len() as u32);
        progress.has_loop.set(compiler.has_loop(part.local(id)));
        // A generator is resumed through its definition, with no record to tell `enter` which it is.
        if is_final || is_generator {
            progress.is_final.set(true);
            definition.redirect(entry);
        }
    }
    part.modules.borrow_mut().push(loaded);
    heap::off_the_books(|| drop(module));
}
