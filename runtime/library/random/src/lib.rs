//! Random numbers: the seedable generator that the program shares, and the system's.

mod engine;
mod pcg;
mod randomizer;
mod secure;
mod seeded;
mod shared;
mod twister;
mod xoshiro;

pub use crate::secure::fill_securely;
pub use crate::shared::{range, shuffle};

sengi_core::self_contained!();
