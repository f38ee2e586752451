//! Tells `perf` what late code is called, when `SENGI_PERF_MAP` is set.

use std::cell::LazyCell;
use std::fs::File;
use std::io::Write;

use sengi_abi::layout::Address;
use sengi_abi::module::Routine;

use crate::Global;

/// `perf` looks nowhere else. The file must be new, so that nobody can make it lead to another.
static MAP: Global<LazyCell<Option<File>>> = Global::new(LazyCell::new(|| {
    std::env::var_os("SENGI_PERF_MAP")?;
    File::create_new(format!("/tmp/perf-{}.map", std::process::id())).ok()
}));

pub(super) fn announce(routines: &[Routine], text: Address) {
    let Some(mut map) = MAP.as_ref() else { return };
    for Routine { name, range, .. } in routines {
        // A profile without names is no reason to stop the program.
        writeln!(map, "{:x} {:x} {name}", text + range.start, range.len()).ok();
    }
}
