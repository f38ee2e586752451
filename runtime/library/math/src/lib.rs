//! PHP's functions on numbers.

mod arithmetic;
mod decimal;
mod elementary;
mod radix;
pub mod rounding;

sengi_core::self_contained!();
