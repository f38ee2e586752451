//! A copy of the process's writable memory, and the way back to it.
//!
//! The copy is a file in memory, and each region is mapped from it privately. The kernel then tells which pages have been
//! written: those that the process has its own copy of. They keep that copy when they are put back, so after a few
//! requests the set stops growing, and a rewind is one look at the fault count and a copy of each such page.
//!
//! A checkpoint holds no memory of the heap, which it would rewind under itself.

use std::fs::{self, File};
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::{io, ptr, slice};

use arrayvec::ArrayVec;

use super::mappings::{Activity, Kernel, mappings, outside};
use crate::heap;
use crate::processor::page_size;

/// Past this many written pages they go back to the system, or one large request would slow all later ones down.
const MOST_WRITTEN: usize = 8192;
const MOST_MAPPINGS: usize = 2048;
const MOST_DESCRIPTORS: usize = 64;

struct Region {
    range: Range<usize>,
    rights: i32,
    /// How many bytes from its start are in the copy. The rest was never touched, and so is zero.
    copied: usize,
    /// Where they are in the copy.
    offset: usize,
}

/// A page that has been written, and what to put there.
struct Written {
    page: usize,
    /// An offset in the copy, or `None` for zeroes.
    source: Option<usize>,
}

pub struct Checkpoint {
    kernel: Kernel,
    /// The stack that requests run on, whose contents are of no use afterwards.
    stack: Range<usize>,
    /// The addresses at which the copy can be read.
    copy: Range<usize>,
    regions: ArrayVec<Region, MOST_MAPPINGS>,
    /// Every mapping, writable or not, in order.
    mapped: ArrayVec<Range<usize>, MOST_MAPPINGS>,
    heap_end: usize,
    /// In order.
    descriptors: ArrayVec<RawFd, MOST_DESCRIPTORS>,
    written: ArrayVec<Written, MOST_WRITTEN>,
    /// From before `written` was last worked out.
    activity: Activity,
}

fn checked(result: i64) -> io::Result<i64> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

fn too_many<T>(_: T) -> io::Error {
    io::Error::other("the process has too many mappings or descriptors")
}

impl Checkpoint {
    /// The descriptors that are open now stay so. It must be [taken](Checkpoint::take) before it is used.
    pub fn new(stack: Range<usize>) -> io::Result<Checkpoint> {
        // Pages that the kernel joins into huge ones could be written without a fault.
        // SAFETY: the call only sets a flag.
        checked(unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, 1, 0, 0, 0) }.into())?;
        let kernel = Kernel::new()?;
        let listed = fs::read_dir("/proc/self/fd")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let mut open: Vec<RawFd> = listed.collect();
        // SAFETY: the call only asks. It finds the listing's own descriptor closed again.
        open.retain(|&descriptor| unsafe { libc::fcntl(descriptor, libc::F_GETFD) } != -1);
        open.sort_unstable();
        Ok(Checkpoint {
            kernel,
            stack,
            copy: 0..0,
            regions: ArrayVec::new(),
            mapped: ArrayVec::new(),
            heap_end: 0,
            descriptors: open[..].try_into().map_err(too_many)?,
            written: ArrayVec::new(),
            activity: Activity::default(),
        })
    }

    pub fn take(&mut self) -> io::Result<()> {
        heap::leave_room();
        // SAFETY: nothing reads the old copy any more. The descriptor is new.
        let file = unsafe {
            libc::munmap(self.copy.start as *mut _, self.copy.len());
            File::from_raw_fd(checked(libc::memfd_create(c"checkpoint".as_ptr(), libc::MFD_CLOEXEC).into())? as RawFd)
        };
        self.survey()?;
        // From here on nothing may allocate, since what it wrote could be lost.
        let mut size = 0;
        for region in &mut self.regions {
            if region.copied == 0 {
                let start = region.range.start;
                self.kernel
                    .for_private_pages(region.range.clone(), |page| region.copied = page + page_size() - start)?;
            }
            region.offset = size;
            size += region.copied;
        }
        for region in self.regions.iter().filter(|region| region.copied > 0) {
            let (start, flags) = (region.range.start as *mut u8, libc::MAP_PRIVATE | libc::MAP_FIXED);
            // SAFETY: the region is readable, and is replaced by the same bytes.
            unsafe {
                file.write_all_at(slice::from_raw_parts(start, region.copied), region.offset as u64)?;
                checked(libc::mmap(
                    start.cast(),
                    region.copied,
                    region.rights,
                    flags,
                    file.as_raw_fd(),
                    region.offset as i64,
                ) as i64)?;
            }
        }
        // SAFETY: a new mapping aliases nothing, and asking for the end of the heap does not move it.
        unsafe {
            let copy = checked(
                libc::mmap(ptr::null_mut(), size, libc::PROT_READ, libc::MAP_SHARED, file.as_raw_fd(), 0) as i64,
            )?;
            self.copy = copy as usize..copy as usize + size;
            self.heap_end = libc::syscall(libc::SYS_brk, 0) as usize;
        }
        let place = self.mapped.partition_point(|range| range.start < self.copy.start);
        self.mapped.try_insert(place, self.copy.clone()).map_err(too_many)?;
        self.written.clear();
        self.activity = Activity::default();
        Ok(())
    }

    fn survey(&mut self) -> io::Result<()> {
        self.regions.clear();
        self.mapped.clear();
        for mapping in mappings()? {
            self.mapped.try_push(mapping.range.clone()).map_err(too_many)?;
            if !mapping.is_private || mapping.is_main_stack || mapping.rights & libc::PROT_WRITE == 0 {
                continue;
            }
            for range in outside(mapping.range, [self.stack.clone()]) {
                let copied = if mapping.has_file { range.len() } else { 0 };
                self.regions.try_push(Region { range, rights: mapping.rights, copied, offset: 0 }).map_err(too_many)?;
            }
        }
        Ok(())
    }

    /// Goes back, but leaves the descriptor `kept` open. With `releases`, the written pages go back to the system.
    ///
    /// # Safety
    /// Nothing on the stack refers to memory or descriptors that are younger than the checkpoint.
    pub unsafe fn rewind(&mut self, kept: Option<RawFd>, mut releases: bool) -> io::Result<()> {
        self.close_descriptors(kept)?;
        if self.kernel.activity()? != self.activity {
            let strays = self.stray_mappings()?;
            // SAFETY: the caller's promise. The heap is not used again before it has been put back.
            unsafe {
                libc::syscall(libc::SYS_brk, self.heap_end);
                for stray in strays {
                    libc::munmap(stray.start as *mut _, stray.len());
                }
            }
            self.activity = self.kernel.activity()?;
            releases |= !self.find_written()?;
        }
        if releases {
            self.written.clear();
            self.activity = Activity::default();
            for region in &self.regions {
                // SAFETY: the caller's promise. The pages read as the copy again, or as zeroes.
                let outcome =
                    unsafe { libc::madvise(region.range.start as *mut _, region.range.len(), libc::MADV_DONTNEED) };
                checked(outcome.into())?;
            }
        }
        for &Written { page, source } in &self.written {
            // SAFETY: the caller's promise. The page is mapped and writable, and the copy has all of it.
            unsafe {
                match source {
                    Some(offset) => {
                        ptr::copy_nonoverlapping((self.copy.start + offset) as *const u8, page as *mut u8, page_size())
                    }
                    None => ptr::write_bytes(page as *mut u8, 0, page_size()),
                }
            }
        }
        Ok(())
    }

    fn close_descriptors(&self, kept: Option<RawFd>) -> io::Result<()> {
        let mut open: ArrayVec<RawFd, { MOST_DESCRIPTORS + 2 }> =
            self.descriptors.iter().copied().chain(kept).collect();
        open.sort_unstable();
        open.push(RawFd::MAX);
        let mut first = 0;
        for descriptor in open {
            if first < descriptor {
                // SAFETY: whatever owns those descriptors is about to be rewound.
                checked(unsafe { libc::syscall(libc::SYS_close_range, first, descriptor - 1, 0) })?;
            }
            first = descriptor.saturating_add(1);
        }
        Ok(())
    }

    /// What has been mapped since the checkpoint. It is an error if something has been unmapped.
    fn stray_mappings(&self) -> io::Result<ArrayVec<Range<usize>, MOST_MAPPINGS>> {
        let now = mappings()?;
        let is_whole =
            |range: &Range<usize>| outside(range.clone(), now.iter().map(|mapping| mapping.range.clone())).is_empty();
        if !self.regions.iter().all(|region| is_whole(&(region.range.start..region.range.start + region.copied))) {
            return Err(io::Error::other("memory of the checkpoint has been unmapped"));
        }
        let mut strays = ArrayVec::new();
        for mapping in now.iter().filter(|mapping| !mapping.is_main_stack) {
            for stray in outside(mapping.range.clone(), self.mapped.iter().cloned()) {
                strays.try_push(stray).map_err(too_many)?;
            }
        }
        Ok(strays)
    }

    /// Says whether they were few enough to be listed.
    fn find_written(&mut self) -> io::Result<bool> {
        let mut fit = true;
        self.written.clear();
        for region in &self.regions {
            self.kernel.for_private_pages(region.range.clone(), |page| {
                let inside = page - region.range.start;
                let source = (inside < region.copied).then_some(region.offset + inside);
                fit &= self.written.try_push(Written { page, source }).is_ok();
            })?;
        }
        Ok(fit)
    }
}
