//! Message digests, checksums and key derivation.

mod algorithm;
mod argon;
mod context;
mod crypt;
mod file;
mod functions;
mod keyed;
mod password;
