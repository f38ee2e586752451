//! What the kernel says of this process's memory.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use crate::processor::page_size;

pub struct Mapping {
    pub range: Range<usize>,
    /// The `PROT_` flags.
    pub rights: i32,
    pub is_private: bool,
    pub has_file: bool,
    pub is_main_stack: bool,
}

pub fn mappings() -> io::Result<Vec<Mapping>> {
    let parse = |line: &str| {
        let [range, flags, _, _, inode, ref name @ ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let (start, end) = range.split_once('-')?;
        let rights = [('r', libc::PROT_READ), ('w', libc::PROT_WRITE), ('x', libc::PROT_EXEC)];
        Some(Mapping {
            range: usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?,
            rights: rights.iter().filter(|(letter, _)| flags.contains(*letter)).map(|(_, right)| right).sum(),
            is_private: flags.contains('p'),
            has_file: inode != "0",
            is_main_stack: name == ["[stack]"],
        })
    };
    Ok(String::from_utf8_lossy(&fs::read("/proc/self/maps")?).lines().filter_map(parse).collect())
}

/// The parts of `range` that lie in none of the `others`, which are in order.
pub fn outside(range: Range<usize>, others: impl IntoIterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), range.start);
    for other in others.into_iter().filter(|other| other.start < range.end) {
        if other.start > start {
            parts.push(start..other.start);
        }
        start = start.max(other.end);
    }
    if start < range.end {
        parts.push(start..range.end);
    }
    parts
}

/// While it stays the same, no page has been written for the first time and no mapping has come or gone.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Activity {
    faults: u64,
    mapped_bytes: u64,
}

/// Nothing here allocates, since that would write to the pages that are being asked about.
pub struct Kernel {
    status: File,
    pages: File,
}

impl Kernel {
    pub fn new() -> io::Result<Kernel> {
        Ok(Kernel { status: File::open("/proc/self/stat")?, pages: File::open("/proc/self/pagemap")? })
    }

    pub fn activity(&self) -> io::Result<Activity> {
        let mut line = [0; 1024];
        let length = self.status.read_at(&mut line, 0)?;
        // The second field is the command's name in parentheses, which may hold anything.
        let from_third = line[..length].rsplit(|&byte| byte == b')').next().unwrap_or_default().trim_ascii_start();
        let field = |number: usize| {
            let digits = from_third.split(|&byte| byte == b' ').nth(number - 3);
            digits.and_then(|digits| str::from_utf8(digits).ok()?.parse::<u64>().ok()).ok_or(io::ErrorKind::InvalidData)
        };
        Ok(Activity { faults: field(10)? + field(12)?, mapped_bytes: field(23)? })
    }

    /// Calls `visit` with each page that the process has a copy of its own of, in order.
    pub fn for_private_pages(&self, range: Range<usize>, mut visit: impl FnMut(usize)) -> io::Result<()> {
        const PRESENT: u64 = 1 << 63;
        const SWAPPED: u64 = 1 << 62;
        const OF_FILE: u64 = 1 << 61;
        const BATCH: usize = 4096;
        let mut entries = [[0; 8]; BATCH];
        for start in range.clone().step_by(BATCH * page_size()) {
            let entries = &mut entries[..BATCH.min((range.end - start) / page_size())];
            self.pages.read_exact_at(entries.as_flattened_mut(), (start / page_size() * 8) as u64)?;
            for (index, entry) in entries.iter().map(|&entry| u64::from_ne_bytes(entry)).enumerate() {
                if entry & (PRESENT | SWAPPED) != 0 && entry & OF_FILE == 0 {
                    visit(start + index * page_size());
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_others_cover_is_cut_out() {
        assert_eq!(super::outside(10..50, [0..12, 20..30, 30..35, 60..70]), [12..20, 35..50]);
        assert!(super::outside(10..50, [0..20, 20..50]).is_empty());
    }
}
