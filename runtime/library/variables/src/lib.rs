//! Telling what a value is, showing it, and turning it into text and back.

mod dump;
mod export;
mod hooks;
mod incomplete;
mod members;
mod readable;
mod refcounts;
mod restore;
mod serialize;
mod types;
mod unserialize;

pub use crate::serialize::serialize_labelled;
pub use crate::unserialize::sequence::Sequence;
