//! The cycle collector: when it runs, and how it disposes of the garbage that [`trial`] finds.
//!
//! Every cycle goes through an object or through a [reference that is in an array](references), so a search that
//! starts from those needs no buffer of roots, and releasing a value costs compiled code nothing extra.
//!
//! Most garbage is young. A *minor* run starts only from what was made since the last run, so it costs nothing for
//! the old heap. A *full* run starts from everything. Both are paced by the bytes in use.

pub(crate) mod references;
mod trial;

use std::cell::Cell;

use self::trial::Garbage;
pub use self::trial::Tracer;
use crate::error::check_pending;
use crate::object::ids;
use crate::setting::Setting;
use crate::{Global, Throws, heap};

crate::settings! {
    pub(crate) ENABLED = Setting::new("zend.enable_gc", "1");
}

/// The least growth between two runs. Garbage of this size is still in the processor's cache when it is freed.
const LEAST_STEP: usize = 1 << 20;
pub(crate) const FIRST_WATERMARK: usize = 3 * LEAST_STEP;

/// How many bytes of growth pay for looking at one live value, which keeps the total work linear.
const BYTES_PER_VISIT: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Minor,
    Full,
}

pub(crate) struct State {
    /// The usage at which the next run starts. Places where no PHP code may run go by the [watermark](heap::watermark),
    /// which is higher, so that the others come first.
    threshold: Cell<usize>,
    /// The usage from which that run is a full one.
    full_threshold: Cell<usize>,
    step: Cell<usize>,
    pub is_running: Cell<bool>,
    pub runs: Cell<usize>,
    pub collected: Cell<usize>,
}

pub(crate) static STATE: Global<State> = Global::new(State {
    threshold: Cell::new(2 * LEAST_STEP),
    full_threshold: Cell::new(8 * LEAST_STEP),
    step: Cell::new(LEAST_STEP),
    is_running: Cell::new(false),
    runs: Cell::new(0),
    collected: Cell::new(0),
});

/// Frees what only cycles keep alive, and says how many arrays and objects that was.
pub fn collect() -> usize {
    if STATE.is_running.replace(true) {
        return 0;
    }
    let count = dispose(trial::find_garbage(Extent::Full), Extent::Full);
    STATE.is_running.set(false);
    count
}

fn dispose(mut garbage: Garbage, extent: Extent) -> usize {
    let (before, visits) = (heap::usage(), garbage.live_visits);
    // A destructor can make any of it reachable again, or leave new garbage for a later run.
    for _ in 0..2 {
        if garbage.awaits_destruction {
            garbage.destruct();
            garbage = trial::find_garbage(extent);
        }
    }
    if garbage.awaits_destruction {
        garbage = Garbage::default();
    } else {
        ids::age_all();
        references::age_all();
    }
    let count = garbage.count;
    garbage.free();
    references::prune();
    STATE.runs.set(STATE.runs.get() + 1);
    STATE.collected.set(STATE.collected.get() + count);
    reschedule(extent, before.saturating_sub(heap::usage()), visits);
    count
}

/// Runs that free little are spaced further apart, so a program without cycles hardly pays for them.
fn reschedule(extent: Extent, freed: usize, visits: usize) {
    let usage = heap::usage();
    let step = match extent {
        Extent::Minor if freed < STATE.step.get() / 8 => (2 * STATE.step.get()).min(usage / 2),
        Extent::Minor => visits * BYTES_PER_VISIT,
        Extent::Full => {
            let growth = if freed < usage / 8 { 2 * usage } else { usage / 2 };
            STATE.full_threshold.set(usage + within_limit(growth.max(8 * LEAST_STEP), 2));
            STATE.step.get()
        }
    };
    // Finding the young objects reads the table of all objects.
    STATE.step.set(step.max(ids::table_size()).max(LEAST_STEP));
    postpone();
}

/// No more growth than a share of what `memory_limit` leaves, so that garbage alone does not reach the limit.
fn within_limit(growth: usize, share: usize) -> usize {
    growth.min((heap::headroom() / share).max(LEAST_STEP / 8))
}

fn postpone() {
    let step = within_limit(STATE.step.get(), 4);
    STATE.threshold.set(heap::usage() + step);
    heap::set_watermark(heap::usage() + 2 * step);
}

/// How many small objects there is room for between two runs, which is the unit that `gc_status` has.
pub(crate) fn objects_per_run() -> usize {
    const SMALL_OBJECT: usize = 64;
    STATE.step.get() / SMALL_OBJECT
}

/// Brings the next runs forward if a new `memory_limit` needs that.
pub(crate) fn heed_limit() {
    let latest = heap::usage().saturating_add(heap::headroom() / 2);
    for threshold in [&STATE.threshold, &STATE.full_threshold] {
        threshold.set(threshold.get().min(latest));
    }
    heap::set_watermark(heap::watermark().min(latest));
}

/// For a place where destructors may run.
#[inline(always)]
pub(crate) fn collect_if_due() -> Throws<()> {
    if heap::usage() < STATE.threshold.get() {
        return Ok(());
    }
    run_when_due(true);
    check_pending()
}

/// For a place where no PHP code may run. Garbage that has destructors waits for the next of the other places.
#[inline(always)]
pub(crate) fn collect_quietly_if_due() {
    if heap::has_reached_watermark() {
        run_when_due(false);
    }
}

#[cold]
#[inline(never)]
fn run_when_due(may_destruct: bool) {
    if !ENABLED.is_on() || STATE.is_running.replace(true) {
        return postpone();
    }
    let extent = if heap::usage() < STATE.full_threshold.get() { Extent::Minor } else { Extent::Full };
    let garbage = trial::find_garbage(extent);
    if garbage.awaits_destruction && !may_destruct {
        STATE.step.set(2 * STATE.step.get());
        postpone();
        STATE.threshold.set(0);
    } else {
        dispose(garbage, extent);
    }
    STATE.is_running.set(false);
}
