//! Plants each fault in a process of its own, since finding one ends the process.

use std::process::Command;
use std::{env, mem, ptr, thread};

use crate::{Array, Str, Value};

/// Runs the calling test again, to plant its fault with the check on. Gives the report and the exit code.
fn outcome(plant: fn()) -> (String, Option<i32>) {
    const PLANTS: &str = "SENGI_PLANT_FAULT";
    if env::var_os(PLANTS).is_some() {
        crate::process::fault::catch_stack_overflow();
        super::turn_on();
        plant();
        super::verify(&[], 0);
        std::process::exit(0);
    }
    let test = thread::current().name().expect("a test's thread has its name").to_owned();
    let output =
        Command::new(env::current_exe().unwrap()).args(["--exact", "--nocapture", &test]).env(PLANTS, "1").output();
    let output = output.unwrap();
    (String::from_utf8_lossy(&output.stderr).into_owned(), output.status.code())
}

fn report(problem: &str) -> (String, Option<i32>) {
    (format!("heap check: {problem}\n"), Some(70))
}

fn list() -> Array {
    Array::of([Value::from("an element")])
}

/// A handle on a value that has been freed.
fn dangling<T>(value: T) -> T {
    // SAFETY: it is not; this is the fault. The memory stays mapped while the check is on.
    unsafe { ptr::read(&value) }
}

#[test]
fn sound_code_passes() {
    assert_eq!(outcome(|| drop([list(), list()])), (String::new(), Some(0)));
}

#[test]
fn a_leak_is_reported() {
    assert_eq!(outcome(|| mem::forget(list())), report("leak of 2 value(s), the first of type string"));
}

#[test]
fn a_double_free_is_reported() {
    let plant = || {
        let block = crate::heap::allocate(24);
        for _ in 0..2 {
            // SAFETY: it is not; this is the fault.
            unsafe { crate::heap::free(block, 24) };
        }
    };
    assert_eq!(outcome(plant), report("double free"));
}

#[test]
fn a_second_release_is_reported() {
    assert_eq!(outcome(|| drop(dangling(list()))), report("release after free"));
}

#[test]
fn a_write_after_free_is_reported() {
    assert_eq!(
        outcome(|| mem::forget(Str::clone(&mem::ManuallyDrop::new(dangling(Str::from("text")))))),
        report("write after free")
    );
}

#[test]
fn following_a_freed_pointer_is_reported() {
    let plant = || {
        let freed = mem::ManuallyDrop::new(dangling(list()));
        let layout = freed.address() as *const sengi_abi::layout::ArrayLayout;
        // SAFETY: it is not; this is the fault.
        unsafe { ((&raw const (*layout).data).read_volatile() as *const u8).read_volatile() };
    };
    assert_eq!(outcome(plant), report("use after free"));
}
