//! Ending the program, cloning, and memory.

use std::convert::Infallible;

use crate::collector::{self, ENABLED, STATE};
use crate::setting::{Setting, quantity};
use crate::{Array, Callable, IntOrString, Object, Throws, Value, builtin, heap, include, output, process, stack};

crate::settings! {
    MEMORY_LIMIT = Setting::new("memory_limit", "-1").of_quantity().validated(limit_memory);
    MAX_MEMORY_LIMIT = Setting::new("max_memory_limit", "-1").fixed().of_quantity().validated(|text| {
        // It is where `memory_limit` starts, unless that is lower.
        let (most, given) = (quantity(text), MEMORY_LIMIT.int());
        Ok(most < 0 || (0..=most).contains(&given) || MEMORY_LIMIT.set(text.into())?)
    });
}

fn limit_memory(text: &[u8]) -> Throws<bool> {
    let (wanted, most) = (quantity(text), MAX_MEMORY_LIMIT.int());
    if most >= 0 && !(0..=most).contains(&wanted) {
        if wanted >= 0 {
            let instead = format_args!("Setting to max_memory_limit instead (currently: {most} bytes)");
            crate::error::warn(format_args!("Failed to set memory_limit to {wanted} bytes. {instead}"))?;
        }
        return MEMORY_LIMIT.set(MAX_MEMORY_LIMIT.text()).map(|_| false);
    }
    let limit = usize::try_from(wanted).ok();
    if let Some(limit) = limit.filter(|&limit| limit < reserved(heap::usage())) {
        let usage = reserved(heap::usage());
        crate::error::warn(format_args!(
            "Failed to set memory limit to {limit} bytes (Current memory usage is {usage} bytes)"
        ))?;
        return Ok(false);
    }
    heap::set_limit(limit);
    collector::heed_limit();
    Ok(true)
}

#[builtin(self_contained, alias = "die")]
fn exit(#[default(0)] status: IntOrString) -> Throws<Infallible> {
    Err(match status {
        IntOrString::Int(status) => process::exit(Some(status as i32)),
        IntOrString::String(message) => {
            output::write(message);
            // An output handler may have thrown.
            crate::error::check_pending()?;
            process::exit(None)
        }
    })
}

#[builtin(extension = "standard")]
fn register_shutdown_function(callback: &Callable, args: &[Value]) {
    process::SHUTDOWN_FUNCTIONS.borrow_mut().push_back((callback.clone(), Array::list(args)));
}

#[builtin(reads_caller)]
fn clone(
    object: &Object,
    #[name("withProperties")]
    #[default([])]
    changes: &Array,
) -> Throws<Object> {
    object.duplicate(stack::caller_scope(), changes)
}

#[builtin(alias = "get_required_files")]
fn get_included_files() -> Array {
    Array::list(include::included_files())
}

/// PHP takes memory from the system in these steps.
fn reserved(usage: usize) -> usize {
    usage.max(1).next_multiple_of(2 << 20)
}

#[builtin(self_contained, extension = "standard")]
fn memory_get_usage(#[default(false)] real_usage: bool) -> usize {
    if real_usage { reserved(heap::usage()) } else { heap::usage() }
}

#[builtin(self_contained, extension = "standard")]
fn memory_get_peak_usage(#[default(false)] real_usage: bool) -> usize {
    if real_usage { reserved(heap::peak_usage()) } else { heap::peak_usage() }
}

#[builtin(extension = "standard")]
fn memory_reset_peak_usage() {
    heap::reset_peak_usage();
}

#[builtin(self_contained)]
fn gc_collect_cycles() -> usize {
    collector::collect()
}

#[builtin]
fn gc_mem_caches() -> usize {
    heap::trim()
}

#[builtin]
fn gc_enabled() -> bool {
    ENABLED.is_on()
}

#[builtin]
fn gc_enable() {
    ENABLED.store(Some("1".into()));
}

#[builtin]
fn gc_disable() {
    ENABLED.store(Some("0".into()));
}

/// There is no buffer of roots, and runs are not timed.
#[builtin]
fn gc_status() -> Array {
    let flags = [("running", STATE.is_running.get()), ("protected", false), ("full", false)];
    let counts =
        [("runs", STATE.runs.get()), ("collected", STATE.collected.get()), ("threshold", collector::objects_per_run())];
    let mut status: Array = flags.into_iter().collect();
    for (name, count) in counts.into_iter().chain([("buffer_size", 0), ("roots", 0)]) {
        status.insert(name, count);
    }
    for name in ["application_time", "collector_time", "destructor_time", "free_time"] {
        status.insert(name, 0.0);
    }
    status
}
