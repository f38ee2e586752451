//! Asks for the memory that a request is about to read.
//!
//! A request to a large application reads some 50,000 lines of code and tables, most of them once, and by the next
//! request the processor's caches have lost them. Each then costs a wait for main memory, and the waits come one after
//! another. Asked for together, the same lines take a twentieth of that time.
//!
//! Requests go much the same way, and the files that they include mark it. So now and then a worker *surveys* one: it
//! [notes](note) the lines that are read after each first `include`, which is a *stop*. Later requests ask for those
//! lines when they reach that stop. Only addresses are kept, so a wrong one costs a little time and nothing else.

use std::cell::Cell;
use std::{io, ptr};

use sengi_abi::declaration::UnitId;

use super::rewind;
use crate::processor::prefetch;
use crate::{Global, program};

const LINE: usize = 64;
/// A survey slows its request by about half. A prime, so that requests which take turns are all surveyed.
const SURVEY_INTERVAL: u32 = 101;
/// So many requests are surveyed after a checkpoint, whose lessons have moved things.
const FIRST_SURVEYS: u32 = 6;
/// Many more would push each other out of the cache before they are read.
const MOST_LINES: usize = 2047;
/// About as many as the cache holds. A line that is still among them has been asked for at an earlier stop.
const RECENT_LINES: usize = 16_381;
/// The files of late code share so many stops.
const LATE_STOPS: usize = 256;

/// An address, divided by [`LINE`].
type Line = usize;

pub(crate) struct Stop {
    length: Cell<usize>,
    lines: [Cell<Line>; MOST_LINES],
}

#[derive(Clone, Copy)]
pub(super) struct Route {
    /// The start of a request, and then one for each unit.
    stops: &'static [Stop],
    recent: &'static [Cell<Line>],
}

static ROUTE: Global<Cell<Option<Route>>> = Global::new(Cell::new(None));
/// The stop that is being surveyed.
pub(crate) static SURVEYED: Global<Cell<Option<&'static Stop>>> = Global::new(Cell::new(None));

impl Route {
    pub fn new() -> io::Result<Route> {
        let stops = 1 + program::overview().units.len() + LATE_STOPS;
        // SAFETY: both are plain numbers.
        unsafe { Ok(Route { stops: rewind::lasting(stops)?, recent: rewind::lasting(RECENT_LINES)? }) }
    }

    /// Gets ready for the request that has this number since the last checkpoint.
    pub fn prepare(self, request: u32) {
        ROUTE.set(Some(self));
        if request < FIRST_SURVEYS || request.is_multiple_of(SURVEY_INTERVAL) {
            for line in self.recent {
                line.set(0);
            }
            SURVEYED.set(self.stops.first());
        }
    }
}

/// Says that a request has come.
pub(super) fn set_out() {
    if let Some(route) = ROUTE.get() {
        arrive(&route.stops[0]);
    }
}

/// Says that a file is being included for the first time.
pub(crate) fn reach(unit: UnitId) {
    let Some(Route { stops: [_, stops @ ..], .. }) = ROUTE.get() else { return };
    let compiled = stops.len() - LATE_STOPS;
    arrive(&stops[unit.index().checked_sub(compiled).map_or(unit.index(), |late| compiled + late % LATE_STOPS)]);
}

fn arrive(stop: &'static Stop) {
    for line in &stop.lines[..stop.length.get()] {
        prefetch(ptr::without_provenance(line.get() * LINE));
    }
    if is_surveying() {
        stop.length.set(0);
        SURVEYED.set(Some(stop));
    }
}

#[inline(always)]
pub(crate) fn is_surveying() -> bool {
    SURVEYED.get().is_some()
}

/// Says that something which outlives requests is being read, and gives it back.
#[inline(always)]
pub(crate) fn note<T: ?Sized>(thing: &T) -> &T {
    if is_surveying() {
        note_bytes(ptr::from_ref(thing).addr(), size_of_val(thing));
    }
    thing
}

#[cold]
#[inline(never)]
fn note_bytes(start: usize, size: usize) {
    let (Some(route), Some(stop)) = (ROUTE.get(), SURVEYED.get()) else { return };
    for line in start / LINE..(start + size).div_ceil(LINE) {
        if route.recent[line % RECENT_LINES].replace(line) != line
            && let Some(place) = stop.lines.get(stop.length.get())
        {
            place.set(line);
            stop.length.set(stop.length.get() + 1);
        }
    }
}

/// Notes the code around a call of a detour, and those of its arguments that are addresses. They are the caches, the
/// constants and the records that the call is about.
///
/// # Safety
/// `words` are the return address and then so many arguments.
#[cfg(target_arch = "x86_64")]
pub(crate) unsafe extern "C" fn note_detour(words: *const usize, arguments: usize) {
    const ADDRESSES: std::ops::Range<usize> = 1 << 20..1 << 47;
    // SAFETY: the caller's promise.
    let (return_address, arguments) = unsafe { (*words, std::slice::from_raw_parts(words.add(1), arguments)) };
    note_bytes(return_address - LINE, 2 * LINE);
    for &argument in arguments {
        if ADDRESSES.contains(&argument) {
            note_bytes(argument, size_of::<sengi_abi::layout::Cache>());
        }
    }
}
