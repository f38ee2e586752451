//! Frees the parts that declare nothing, once nothing refers to them.
//!
//! Such a part is in use while its top level runs, while a closure of its own is alive, and while a value is one of its
//! literals. None of that is tracked as it happens. A sweep looks, whenever enough new parts have come.

use std::cell::Cell;

use rustc_hash::FxHashSet;
use sengi_abi::declaration::UnitId;

use super::loader::Loaded;
use super::part::Part;
use super::with_known;
use crate::Global;
use crate::object::ids;

/// The fewest new parts between two sweeps. They take about a megabyte.
const LEAST_BATCH: usize = 256;
/// A sweep visits every object, so a large heap waits for one more part for each so many bytes of the table of ids.
const TABLE_BYTES_PER_PART: usize = 4096;

static ERA: Global<Cell<usize>> = Global::new(Cell::new(0));
static NEXT_SWEEP: Global<Cell<usize>> = Global::new(Cell::new(LEAST_BATCH));

/// Changes whenever definitions may have been freed. Whatever is remembered by the address of one must be keyed by this too.
#[inline]
pub fn era() -> usize {
    ERA.get()
}

pub(super) fn sweep_if_due() {
    if with_known(|known| known.len()) < NEXT_SWEEP.get() {
        return;
    }
    let with_closures = units_with_closures();
    let is_unused = |part: &Part| {
        part.is_transient
            && !part.is_recent.replace(false)
            && part.depth.get() == 0
            && !with_closures.contains(&part.unit_id())
            && !part.modules.borrow().iter().any(Loaded::lends_literals)
    };
    let unused: Vec<*const Part> =
        with_known(|known| known.extract_if(|_, part| is_unused(part)).map(|(_, part)| &raw const *part).collect());
    for part in unused {
        // SAFETY: that was all which can refer to such a part.
        unsafe { Part::unload(part) };
    }
    ERA.set(ERA.get() + 1);
    let kept = with_known(|known| known.len());
    NEXT_SWEEP.set(kept + kept / 4 + LEAST_BATCH + ids::table_size() / TABLE_BYTES_PER_PART);
}

fn units_with_closures() -> FxHashSet<UnitId> {
    ids::all().filter_map(|object| Some(object.as_closure()?.function().definition().declaration()?.unit)).collect()
}
