//! x86-64.

use std::arch::x86_64::*;
use std::arch::{asm, global_asm};
use std::ops::Range;

use libc::{REG_RBP, REG_RIP, REG_RSP};

use super::Interrupted;

/// How to ask for the two sections of late code: code holds addresses as signed 32-bit numbers. They go at the top
/// of that range, since the C library's heap starts anywhere in the gibibyte after the executable and cannot grow past them.
pub const LATE_FLAGS: i32 = libc::MAP_32BIT;
pub const LATE_HINTS: [usize; 2] = [0x6000_0000, 0x7000_0000];

global_asm!(
    ".globl sengi_enter_builtin, sengi_builtin_return",
    "sengi_enter_builtin:",
    ".cfi_startproc",
    "push rbp",
    ".cfi_def_cfa_offset 16",
    ".cfi_offset rbp, -16",
    "mov rbp, rsp",
    ".cfi_def_cfa_register rbp",
    "push rdi",
    "push rcx",
    "push rdx",
    "push rdx",
    "call r8",
    "sengi_builtin_return:",
    "leave",
    "ret",
    ".cfi_endproc",
);

/// Defines `DETOURS`, given each entry's name and the words of its arguments and of its result.
macro_rules! detours {
    ($($name:ident: $arguments:expr, $results:expr;)*) => {
        mod detour {
            use super::*;

            $(
                #[unsafe(naked)]
                pub extern "C" fn $name() {
                    std::arch::naked_asm!(
                        include_str!("processor/detour.s"),
                        entry = sym raw::$name,
                        pending = sym crate::error::pending::FLAG,
                        surveyed = sym crate::process::foresight::SURVEYED,
                        note = sym crate::process::foresight::note_detour,
                        arguments = const $arguments,
                        results = const $results,
                        releases = const (matches!(stringify!($name).as_bytes(), b"release") as u8),
                        counted = const crate::Tag::FIRST_COUNTED as u8,
                    )
                }
            )*
        }

        /// By [`Entry`].
        pub(crate) const DETOURS: [*const (); Entry::COUNT] = [$(detour::$name as *const ()),*];
    };
}
pub(crate) use detours;

#[inline(always)]
pub fn frame_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe { asm!("mov {}, rbp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// Asks for memory that will soon be read. Any address is safe, but one that is not mapped, such as null, costs a walk of the
/// page tables each time.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    // SAFETY: a prefetch never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

/// Has the standard library ask the processor what it can do, which in a virtual machine takes long.
pub fn detect_features() {
    std::hint::black_box(is_x86_feature_detected!("avx2"));
}

/// The processor notices by itself that code has been written.
pub fn publish_code(_: Range<usize>) {}

pub fn interrupted(context: &libc::ucontext_t) -> Interrupted {
    let register = |name: i32| context.uc_mcontext.gregs[name as usize] as usize;
    Interrupted { instruction: register(REG_RIP), stack: register(REG_RSP), frame: register(REG_RBP) }
}

/// Has the interrupted code go on as if it had called a function, from just before `return_address`.
pub fn divert(context: &mut libc::ucontext_t, function: extern "C" fn() -> !, return_address: usize) {
    /// The bytes below the stack pointer that a function may use without moving it.
    const RED_ZONE: i64 = 128;
    let registers = &mut context.uc_mcontext.gregs;
    let top = ((registers[REG_RSP as usize] - RED_ZONE) & !15) - 8;
    // SAFETY: the word is on the interrupted stack, below all that is in use.
    unsafe { (top as *mut usize).write(return_address) };
    registers[REG_RSP as usize] = top;
    registers[REG_RIP as usize] = function as usize as i64;
}

/// Sixteen bytes. A test gives a bit for each.
#[derive(Clone, Copy)]
pub struct Vector(__m128i);

impl Vector {
    #[inline(always)]
    pub fn of(bytes: [u8; 16]) -> Vector {
        // SAFETY: any sixteen bytes make a vector.
        Vector(unsafe { std::mem::transmute::<[u8; 16], __m128i>(bytes) })
    }

    #[inline(always)]
    pub fn of_words(low: i64, high: i64) -> Vector {
        // SAFETY: every x86-64 processor has SSE2.
        Vector(unsafe { _mm_set_epi64x(high, low) })
    }

    #[inline(always)]
    pub fn equal_to(self, byte: u8) -> u32 {
        // SAFETY: as above.
        unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(self.0, _mm_set1_epi8(byte as i8))) as u32 }
    }

    #[inline(always)]
    pub fn less_than(self, bound: i8) -> u32 {
        // SAFETY: as above.
        unsafe { _mm_movemask_epi8(_mm_cmplt_epi8(self.0, _mm_set1_epi8(bound))) as u32 }
    }
}
