//! Both allocation policies and their verifier, on functions built in `selected`.

mod assembler;
mod builder;
mod copies;
mod limits;
mod mutations;
mod random;
mod regions;
mod x86_64;
