//! Thin bindings to the system calls that the library needs and that have no safe form elsewhere.

use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::{io, mem, ptr};

use crate::Global;

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// The text as C would read it, which is up to its first NUL.
pub fn c_string(text: &[u8]) -> CString {
    CString::new(text.split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default()
}

fn pointers(texts: &[CString]) -> Vec<*mut libc::c_char> {
    texts.iter().map(|text| text.as_ptr().cast_mut()).chain([ptr::null_mut()]).collect()
}

/// Descriptor 0, 1 or 2 itself, for the first that asks. Dropping it closes that descriptor.
pub fn take_standard(number: usize) -> Option<OwnedFd> {
    static IS_TAKEN: Global<[Cell<bool>; 3]> = Global::new([const { Cell::new(false) }; 3]);
    // SAFETY: Rust opens all three before `main`, and nothing else owns them.
    (!IS_TAKEN[number].replace(true)).then(|| unsafe { OwnedFd::from_raw_fd(number as RawFd) })
}

/// Another descriptor for whatever is open under a number, with the same position and access.
pub fn duplicate(number: RawFd) -> io::Result<OwnedFd> {
    // SAFETY: the system checks the number, and the result is new.
    unsafe { checked(libc::dup(number)).map(|copy| OwnedFd::from_raw_fd(copy)) }
}

/// Starts `sh -c LINE` with `end` as its descriptor `number`, and gives the child's id.
///
/// Unlike `std::process`, it leaves the dispositions of signals and the order of the environment as they are.
pub fn spawn_shell(line: &[u8], environment: &[CString], end: BorrowedFd, number: RawFd) -> io::Result<i32> {
    let words = [c"sh".into(), c"-c".into(), c"--".into(), c_string(line)];
    let (words, environment) = (pointers(&words), pointers(environment));
    let mut id = 0;
    // SAFETY: the actions are initialised before their use, and both lists are of live strings and end in null.
    let failure = unsafe {
        let mut actions = mem::zeroed();
        libc::posix_spawn_file_actions_init(&mut actions);
        libc::posix_spawn_file_actions_adddup2(&mut actions, end.as_raw_fd(), number);
        let shell = c"/bin/sh".as_ptr();
        let failure = libc::posix_spawn(&mut id, shell, &actions, ptr::null(), words.as_ptr(), environment.as_ptr());
        libc::posix_spawn_file_actions_destroy(&mut actions);
        failure
    };
    if failure == 0 { Ok(id) } else { Err(io::Error::from_raw_os_error(failure)) }
}

/// Runs `work` in a copy of this process, which then ends with the exit code that it gives. Gives the copy's id.
pub fn fork(work: impl FnOnce(&Forked) -> i32) -> io::Result<i32> {
    // SAFETY: the program has one thread, and the copy never returns to code that both would run.
    unsafe {
        match checked(libc::fork())? {
            0 => libc::_exit(work(&Forked(()))),
            child => Ok(child),
        }
    }
}

/// Proof of running in a copy that is about to end, where it no longer matters who owns a descriptor.
pub struct Forked(());

impl Forked {
    /// Makes `end` the descriptor `number`, which it must not be already.
    pub fn install(&self, end: BorrowedFd, number: RawFd) -> io::Result<()> {
        // SAFETY: the system checks the number.
        checked(unsafe { libc::dup2(end.as_raw_fd(), number) }).map(drop)
    }

    /// Becomes `program`, which is looked for along the `PATH` of its own environment, or says why it cannot.
    pub fn execute(&self, program: &CStr, words: &[CString], environment: &[CString]) -> io::Error {
        unsafe extern "C" {
            static mut environ: *const *mut libc::c_char;
        }
        let (words, environment) = (pointers(words), pointers(environment));
        // SAFETY: there is no other thread to read the environment, and it is put back while the list still lives.
        // Both lists are of live strings and end in null.
        unsafe {
            let own = (&raw mut environ).replace(environment.as_ptr());
            libc::execvp(program.as_ptr(), words.as_ptr().cast());
            environ = own;
        }
        io::Error::last_os_error()
    }
}

/// Sends any signal, or with 0 only asks whether it could.
pub fn signal(process: i32, number: i32) -> io::Result<()> {
    // SAFETY: no memory is involved.
    checked(unsafe { libc::kill(process, number) }).map(drop)
}

/// What this process has used, or the children that it has waited for.
pub fn resource_usage(of_children: bool) -> libc::rusage {
    // SAFETY: zeroes make a valid record, which the call fills.
    unsafe {
        let mut usage = mem::zeroed();
        libc::getrusage(if of_children { libc::RUSAGE_CHILDREN } else { libc::RUSAGE_SELF }, &mut usage);
        usage
    }
}

/// Keeps `SIGTERM` and `SIGINT` from ending this process. Unlike ignoring them, that does not pass to programs that it starts.
pub fn withstand_termination() {
    extern "C" fn do_nothing(_: i32) {}
    for signal in [libc::SIGTERM, libc::SIGINT] {
        // SAFETY: the handler touches nothing.
        unsafe { libc::signal(signal, do_nothing as *const () as usize) };
    }
}

/// Random bits from the system. Any that the process kept would be the same after a fork or a rewind.
pub fn noise() -> u128 {
    let mut bytes = [0; 16];
    // SAFETY: the pointer and the length come from an array. So short a read is never cut off.
    unsafe { libc::getrandom(bytes.as_mut_ptr().cast(), bytes.len(), 0) };
    u128::from_ne_bytes(bytes)
}
