//! Both allocation policies and their verifier, on functions built in `selected`.

mod builder;
mod copies;
mod limits;
mod mutations;
mod random;
mod regions;
