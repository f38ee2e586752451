//! Regular expressions, on PCRE2.

mod groups;
mod matching;
pub mod pattern;
mod quote;
mod replace;
pub mod search;
mod split;
mod status;

sengi_core::self_contained!();
