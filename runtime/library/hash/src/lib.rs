//! Message digests, checksums and key derivation.

mod algorithm;
mod context;
mod file;
mod functions;
mod keyed;
mod password;
