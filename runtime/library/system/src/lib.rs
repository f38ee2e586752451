//! What a program can learn of its process and its machine.

mod cookies;
pub mod environment;
mod identity;
mod information;
mod options;
mod server;
mod services;
mod usage;
