//! Maps the pages that `sengi run` has left out of a program, to save copying them. Only the core may run until then.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;

use sengi_abi::program::{LentSegment, Loan, decode, identity_of};

use crate::{output, program};

pub(super) fn take_up() {
    if program::loan_bytes().is_empty() {
        return;
    }
    let loan: Loan = decode(program::loan_bytes());
    if let Err(cause) = map(&loan) {
        output::write_error(format!("Cannot start without {}: {cause}\n", loan.lender).as_bytes());
        std::process::exit(255);
    }
}

fn map(loan: &Loan) -> io::Result<()> {
    let lender = File::open(OsStr::from_bytes(&loan.lender))?;
    if identity_of(&lender.metadata()?) != loan.identity {
        return Err(io::Error::other("it has changed since it compiled this program"));
    }
    for LentSegment { addresses, offset, is_code } in &loan.segments {
        let rights = if *is_code { libc::PROT_READ | libc::PROT_EXEC } else { libc::PROT_READ };
        let (start, flags) = (addresses.start as *mut _, libc::MAP_PRIVATE | libc::MAP_FIXED);
        // SAFETY: the addresses are the image's own, and what is mapped there already is replaced by the same bytes.
        let mapped = unsafe { libc::mmap(start, addresses.len(), rights, flags, lender.as_raw_fd(), *offset as i64) };
        if mapped == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}
