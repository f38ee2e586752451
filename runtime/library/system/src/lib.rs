//! What a program can learn of its process and its machine.

pub mod environment;
mod identity;
mod options;
mod server;
mod services;
