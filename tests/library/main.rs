//! The `sengi` crate as another program uses it, and the debug information that it writes.

mod builder;
mod debugging;
mod dwarf;
mod examples;
mod programs;
mod targets;
mod text;
