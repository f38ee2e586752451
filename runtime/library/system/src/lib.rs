//! What a program can learn of its process and its machine.

pub mod cookies;
pub mod environment;
pub mod headers;
mod identity;
mod information;
mod options;
mod server;
mod services;
pub mod usage;
