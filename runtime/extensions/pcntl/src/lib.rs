//! Process control: children, signals and scheduling.
//!
//! A server cannot rewind what these functions change in its process, so they [`retire`](sengi_core::process::rewind::retire) it.

mod children;
mod constants;
mod failure;
mod handlers;
mod masks;
mod scheduling;
