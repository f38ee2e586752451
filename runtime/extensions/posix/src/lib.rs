//! POSIX's calls about processes, users, limits and files.
//!
//! A server cannot rewind a change of its ids or limits, so those [`retire`](sengi_core::process::rewind::retire) it.

mod accounts;
mod constants;
mod failure;
mod files;
mod identity;
mod limits;
