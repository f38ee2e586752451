//! What the process itself can tell: that the stack has run out, and which memory is still reachable.

use std::{mem, ptr};

use crate::error::fatal;
use crate::heap::check;
use crate::object::lifetime;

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
extern "C" fn on_fault(_: i32, info: &libc::siginfo_t, context: &libc::ucontext_t) {
    // SAFETY: a segmentation fault has an address.
    let address = unsafe { info.si_addr() } as usize;
    if address.abs_diff(context.uc_mcontext.gregs[libc::REG_RSP as usize] as usize) < LARGEST_FRAME {
        fatal("Maximum call stack size reached. Infinite recursion?");
    }
    if check::is_on() {
        check::fail("use after free");
    }
}

/// The writable segments of the executable, the runtime's and the program's alike.
fn writable_segments() -> Vec<&'static [usize]> {
    // SAFETY: the kernel passes the program headers of this executable, whose segments are mapped where they say.
    unsafe {
        let headers = libc::getauxval(libc::AT_PHDR) as *const libc::Elf64_Phdr;
        let headers = std::slice::from_raw_parts(headers, libc::getauxval(libc::AT_PHNUM) as usize);
        let writable =
            headers.iter().filter(|header| header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W != 0);
        writable
            .map(|it| std::slice::from_raw_parts((it.p_vaddr & !7) as *const usize, it.p_memsz as usize / 8))
            .collect()
    }
}

pub fn check_for_leaks() {
    crate::collector::collect();
    // The table of objects points at leaked ones too.
    check::verify(&writable_segments(), lifetime::table_address());
}
