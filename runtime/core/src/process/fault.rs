//! What the process itself can tell: that the stack has run out, and which memory is still reachable.

use std::ops::Range;
use std::{mem, ptr};

use crate::error::fatal;
use crate::heap::{self, check, chunks};
use crate::object::ids;
use crate::{processor, stack};

/// The handler runs shutdown functions, so it needs a real stack. Untouched pages cost nothing.
const HANDLER_STACK: usize = 4 << 20;
/// How far from the stack pointer a fault counts as an overflow.
const LARGEST_FRAME: usize = 1 << 20;

pub fn catch_stack_overflow() {
    // SAFETY: the mapping is new, zeroes make a valid action, and the handler has the signature that its flags say.
    unsafe {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let memory = libc::mmap(ptr::null_mut(), HANDLER_STACK, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0);
        if memory != libc::MAP_FAILED {
            libc::sigaltstack(&libc::stack_t { ss_sp: memory, ss_flags: 0, ss_size: HANDLER_STACK }, ptr::null_mut());
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_fault as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
            libc::sigaction(libc::SIGSEGV, &action, ptr::null_mut());
        }
    }
}

/// Any other fault happens again on return, and is then the system's to report.
extern "C" fn on_fault(signal: i32, info: &libc::siginfo_t, context: &libc::ucontext_t) {
    // One that a process has sent would not happen again.
    if info.si_code <= 0 {
        // SAFETY: no memory is involved, and the action is the default by now.
        unsafe { libc::raise(signal) };
        return;
    }
    // SAFETY: a segmentation fault has an address.
    let address = unsafe { info.si_addr() } as usize;
    let registers = processor::interrupted(context);
    if address.abs_diff(registers.stack) < LARGEST_FRAME {
        match innermost_frame(registers.frame, address.max(registers.stack)) {
            // SAFETY: this is where the handler saved the frame pointer, and it never returns.
            Some(frame) => unsafe { (stack::frame_pointer() as *mut usize).write_volatile(frame) },
            None => stack::start_here(),
        }
        fatal("Maximum call stack size reached. Infinite recursion?");
    }
    if check::is_on() {
        check::fail("use after free");
    }
}

/// The frame at which a walk of the stack that has overflowed at `top` can start. The C library uses the frame
/// pointer's register for other things, and then the frame has to be found by its looks.
fn innermost_frame(register: usize, top: usize) -> Option<usize> {
    /// How many frames in a row must look right.
    const LINKS: usize = 16;
    // The page of the fault is the guard.
    let bottom = (top + 1).next_multiple_of(processor::page_size());
    let is_code = |address: usize| {
        crate::late::holds_code_at(address) || segments(libc::PF_X).any(|segment| segment.contains(&address))
    };
    let caller = |&frame: &usize| {
        if frame % 16 != 0 || !(bottom..bottom + LARGEST_FRAME).contains(&frame) {
            return None;
        }
        // SAFETY: every stack is larger than that.
        let [caller, return_address] = unsafe { *(frame as *const [usize; 2]) };
        (caller > frame && is_code(return_address)).then_some(caller)
    };
    let mut candidates = std::iter::once(register).chain((bottom..bottom + LARGEST_FRAME).step_by(16));
    candidates.find(|&frame| std::iter::successors(Some(frame), caller).nth(LINKS).is_some())
}

/// The segments of the executable that have a permission, the runtime's and the program's alike.
fn segments(permission: u32) -> impl Iterator<Item = Range<usize>> {
    // SAFETY: the kernel passes the program headers of this executable.
    let headers = unsafe {
        let first = libc::getauxval(libc::AT_PHDR) as *const libc::Elf64_Phdr;
        std::slice::from_raw_parts(first, libc::getauxval(libc::AT_PHNUM) as usize)
    };
    let loaded = headers.iter().filter(move |it| it.p_type == libc::PT_LOAD && it.p_flags & permission != 0);
    loaded.map(|header| header.p_vaddr as usize..(header.p_vaddr + header.p_memsz) as usize)
}

/// The executable's writable segments, and the two heaps that have what was allocated before the check began.
fn roots() -> Vec<&'static [usize]> {
    // SAFETY: all these are mapped.
    let words = |segment: Range<usize>| unsafe {
        std::slice::from_raw_parts((segment.start & !7) as *const usize, segment.len() / 8)
    };
    segments(libc::PF_W).chain([heap::system_piece()]).chain(chunks::ranges()).map(words).collect()
}

pub fn check_for_leaks() {
    // The check's own memory is not the program's.
    heap::set_limit(None);
    crate::collector::collect();
    // The table of objects points at leaked ones too.
    check::verify(&roots(), ids::table_address());
}
