//! Work on many functions at once.

use rayon::prelude::*;

/// How many threads a compilation may use. Its result is the same either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// Only the calling one, as inside a running program, whose heap serves no other.
    One,
    /// Those of the current pool.
    Many,
}

impl Threads {
    /// `work` gets each item with its position.
    pub fn map<T: Send, U: Send>(self, items: Vec<T>, work: impl Fn(usize, T) -> U + Sync) -> Vec<U> {
        let work = |(index, item)| work(index, item);
        match self {
            Threads::One => items.into_iter().enumerate().map(work).collect(),
            Threads::Many => items.into_par_iter().with_max_len(1).enumerate().map(work).collect(),
        }
    }
}
