//! All that the runtime knows of a processor. Each has a file with the same items.
//!
//! On both, the frame pointer points at the caller's, with the return address above it.

#[cfg_attr(target_arch = "aarch64", path = "processor/aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "processor/x86_64.rs")]
mod own;

pub(crate) use self::own::*;

unsafe extern "C" {
    /// Calls its fifth argument with its first three, in a frame that keeps the first, the fourth and the third where
    /// compiled code keeps its receiver, its function and its arguments.
    pub(crate) fn sengi_enter_builtin();
    /// Where that call returns to.
    pub(crate) safe static sengi_builtin_return: u8;
}

/// The registers of code that a signal has interrupted.
pub(crate) struct Interrupted {
    pub instruction: usize,
    pub stack: usize,
    pub frame: usize,
}

#[inline]
pub(crate) fn page_size() -> usize {
    // SAFETY: it only reads what the kernel has passed.
    unsafe { libc::getauxval(libc::AT_PAGESZ) as usize }
}

/// The same number, of which the optimiser then knows nothing. Unlike `black_box`, this keeps it in a register.
#[inline(always)]
pub(crate) fn opaque(mut number: usize) -> usize {
    // SAFETY: there is no instruction.
    unsafe { std::arch::asm!("/* {} */", inout(reg) number, options(pure, nomem, nostack, preserves_flags)) };
    number
}
