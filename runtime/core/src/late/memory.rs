//! Room for late code and its data, at addresses that fit the 32 bits which compiled code has for them.
//!
//! No page is ever both writable and executable.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::ptr;

use libc::{PROT_EXEC, PROT_NONE, PROT_READ, PROT_WRITE};
use range_alloc::RangeAllocator;
use sengi_abi::layout::Address;
use sengi_abi::module::{DATA_ALIGNMENT, TEXT_ALIGNMENT};

use crate::Global;
use crate::error::fatal;
use crate::processor::{LATE_FLAGS, LATE_HINTS, page_size, publish_code};

/// Only address space until it is used.
const SECTION_SIZE: usize = 256 << 20;

pub(super) struct Section {
    free: OnceCell<RefCell<RangeAllocator<Address>>>,
    start: Cell<Address>,
    /// The end of the highest block that there has been.
    end: Cell<Address>,
    alignment: usize,
    /// The rights of the pages that are not in use yet.
    rights: i32,
    /// Where to ask for it.
    hint: Address,
}

pub(super) static TEXT: Global<Section> = Global::new(Section::new(TEXT_ALIGNMENT, PROT_NONE, LATE_HINTS[0]));
pub(super) static DATA: Global<Section> =
    Global::new(Section::new(DATA_ALIGNMENT, PROT_READ | PROT_WRITE, LATE_HINTS[1]));

/// Bytes of a section, which are given back when it is dropped.
pub(super) struct Block {
    section: &'static Section,
    pub range: Range<Address>,
}

impl Section {
    const fn new(alignment: usize, rights: i32, hint: Address) -> Section {
        Section { free: OnceCell::new(), start: Cell::new(0), end: Cell::new(0), alignment, rights, hint }
    }

    fn free(&self) -> &RefCell<RangeAllocator<Address>> {
        self.free.get_or_init(|| {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | LATE_FLAGS;
            // SAFETY: a new mapping aliases nothing.
            let start = unsafe { libc::mmap(self.hint as *mut _, SECTION_SIZE, self.rights, flags, -1, 0) };
            if start == libc::MAP_FAILED {
                refuse();
            }
            self.start.set(start as Address);
            RefCell::new(RangeAllocator::new(start as Address..start as Address + SECTION_SIZE))
        })
    }

    /// Its bytes may be anything.
    pub fn reserve(&'static self, size: usize) -> Block {
        let reserved = self.free().borrow_mut().allocate_range(size.max(1).next_multiple_of(self.alignment));
        let Ok(range) = reserved else {
            fatal(format_args!(
                "The code that was compiled at run time is larger than the limit of {} MiB",
                SECTION_SIZE >> 20
            ))
        };
        self.end.set(self.end.get().max(range.end));
        Block { section: self, range }
    }
}

/// Settles where late code will be, before there is any.
pub(crate) fn reserve_memory() {
    TEXT.free();
    DATA.free();
}

fn refuse() -> ! {
    fatal(format_args!("Cannot load code at run time: {}", std::io::Error::last_os_error()))
}

impl Block {
    pub fn start(&self) -> Address {
        self.range.start
    }

    /// Fills a block of [`DATA`] from its start.
    pub fn write(&self, bytes: &[u8]) {
        assert!(bytes.len() <= self.range.len());
        // SAFETY: the bytes fit the block, which nothing reads yet.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.start() as *mut u8, bytes.len()) };
    }

    /// Fills a block of [`TEXT`]. Its neighbours on the same pages cannot run meanwhile, and nothing calls them.
    pub fn write_code(&self, bytes: &[u8]) {
        let first_page = self.start() / page_size() * page_size();
        let protect = |rights| {
            // SAFETY: the pages are the section's, and end up executable again.
            if unsafe { libc::mprotect(first_page as *mut _, self.range.end - first_page, rights) } != 0 {
                refuse();
            }
        };
        protect(PROT_READ | PROT_WRITE);
        self.write(bytes);
        protect(PROT_READ | PROT_EXEC);
        publish_code(self.range.clone());
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.section.free().borrow_mut().free_range(self.range.clone());
    }
}

/// The pages that late code is on or has been on. Signal handlers ask, so this must not allocate.
pub(crate) fn code_pages() -> Range<Address> {
    TEXT.start.get()..TEXT.end.get().next_multiple_of(page_size())
}

#[inline]
pub(crate) fn holds_code_at(address: Address) -> bool {
    address >= TEXT.start.get() && address <= TEXT.end.get() && address != 0
}
