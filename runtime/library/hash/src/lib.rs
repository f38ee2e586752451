//! Message digests, checksums and key derivation.

mod algorithm;
mod context;
mod functions;
mod keyed;
