//! Lets a program map the runtime from this very file. Copying it would take most of the time of a short `sengi run`.

use std::fs::{self, File};
use std::os::unix::ffi::OsStringExt;

use sengi_abi::program::{Loan, identity_of};

use super::elf::Image;

/// `None` if the program could not open or map the file.
pub(super) fn offer(image: &Image) -> Option<Loan> {
    let lender = std::env::current_exe().ok()?;
    let identity = identity_of(&File::open(&lender).ok()?.metadata().ok()?);
    let (offset, inode) = place_in_file(image.bytes().as_ptr().addr())?;
    // As a shared library, this code is in another file.
    if inode != identity[1] {
        return None;
    }
    Some(Loan { lender: lender.into_os_string().into_vec().into(), identity, segments: image.lend(offset)? })
}

/// The offset and the inode that an address is mapped from.
fn place_in_file(address: usize) -> Option<(usize, u64)> {
    let number = |digits| usize::from_str_radix(digits, 16).ok();
    let mappings = fs::read_to_string("/proc/self/maps").ok()?;
    mappings.lines().find_map(|line| {
        let [range, _, offset, _, inode, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let (start, end) = range.split_once('-')?;
        let inside = address.checked_sub(number(start)?)?;
        (address < number(end)?).then_some((number(offset)? + inside, inode.parse().ok()?))
    })
}
