//! AArch64.

use std::arch::aarch64::*;
use std::arch::{asm, global_asm};
use std::ops::Range;

use super::Interrupted;

/// How to ask for the two sections of late code: code holds addresses in 32 bits. The C library's heap starts far below.
pub const LATE_FLAGS: i32 = libc::MAP_FIXED_NOREPLACE;
pub const LATE_HINTS: [usize; 2] = [0xD000_0000, 0xE000_0000];

global_asm!(
    ".globl sengi_enter_builtin, sengi_builtin_return",
    ".balign 4",
    "sengi_enter_builtin:",
    ".cfi_startproc",
    "stp x29, x30, [sp, #-16]!",
    "mov x29, sp",
    ".cfi_def_cfa x29, 16",
    ".cfi_offset x29, -16",
    ".cfi_offset x30, -8",
    "stp x3, x0, [sp, #-16]!",
    "stp x2, x2, [sp, #-16]!",
    "blr x4",
    "sengi_builtin_return:",
    "mov sp, x29",
    "ldp x29, x30, [sp], #16",
    "ret",
    ".cfi_endproc",
);

/// Defines `DETOURS`. Code for this processor takes none.
macro_rules! detours {
    ($($name:ident: $arguments:expr, $results:expr;)*) => {
        pub(crate) const DETOURS: [*const (); Entry::COUNT] = [std::ptr::null(); Entry::COUNT];
    };
}
pub(crate) use detours;

#[inline(always)]
pub fn frame_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe { asm!("mov {}, x29", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// Asks for memory that will soon be read. Any address is safe, but one that is not mapped, such as null, costs a walk of the
/// page tables each time.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    // SAFETY: a prefetch never faults.
    unsafe { asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags)) };
}

/// Makes the instruction cache see code that has just been written.
pub fn publish_code(code: Range<usize>) {
    unsafe extern "C" {
        fn __clear_cache(start: *mut u8, end: *mut u8);
    }
    // SAFETY: the range is mapped, and its contents do not change.
    unsafe { __clear_cache(code.start as *mut u8, code.end as *mut u8) }
}

pub fn interrupted(context: &libc::ucontext_t) -> Interrupted {
    let registers = &context.uc_mcontext;
    Interrupted { instruction: registers.pc as usize, stack: registers.sp as usize, frame: registers.regs[29] as usize }
}

/// Has the interrupted code go on as if it had called a function, from just before `return_address`.
pub fn divert(context: &mut libc::ucontext_t, function: extern "C" fn() -> !, return_address: usize) {
    context.uc_mcontext.regs[30] = return_address as u64;
    context.uc_mcontext.pc = function as usize as u64;
}

/// Has the standard library find out what the processor can do.
pub fn detect_features() {
    std::hint::black_box(std::arch::is_aarch64_feature_detected!("sha2"));
}

/// Sixteen bytes. A test gives a bit for each.
#[derive(Clone, Copy)]
pub struct Vector(uint8x16_t);

impl Vector {
    #[inline(always)]
    pub fn of(bytes: [u8; 16]) -> Vector {
        // SAFETY: any sixteen bytes make a vector.
        Vector(unsafe { std::mem::transmute::<[u8; 16], uint8x16_t>(bytes) })
    }

    #[inline(always)]
    pub fn of_words(low: i64, high: i64) -> Vector {
        // SAFETY: as above.
        Vector(unsafe { std::mem::transmute::<[i64; 2], uint8x16_t>([low, high]) })
    }

    #[inline(always)]
    pub fn equal_to(self, byte: u8) -> u32 {
        // SAFETY: every AArch64 processor that runs Linux has NEON.
        bits(unsafe { vceqq_u8(self.0, vdupq_n_u8(byte)) })
    }

    #[inline(always)]
    pub fn less_than(self, bound: i8) -> u32 {
        // SAFETY: as above.
        bits(unsafe { vcltq_s8(vreinterpretq_s8_u8(self.0), vdupq_n_s8(bound)) })
    }
}

/// Each lane is all ones or all zeroes. It keeps its own bit, and each half is summed.
#[inline(always)]
fn bits(lanes: uint8x16_t) -> u32 {
    let weights = Vector::of([1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128]).0;
    // SAFETY: every AArch64 processor that runs Linux has NEON.
    unsafe {
        let weighted = vandq_u8(lanes, weights);
        u32::from(vaddv_u8(vget_low_u8(weighted))) | u32::from(vaddv_u8(vget_high_u8(weighted))) << 8
    }
}
