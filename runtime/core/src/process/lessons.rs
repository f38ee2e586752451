//! What a worker keeps of a request, though it [rewinds](super::rewind) everything.
//!
//! Much of a request's work has the same outcome every time: compiling a pattern, decoding a declaration, linking a
//! class. Whoever does such work notes a *lesson*, which is a function and its argument. Between requests the worker goes
//! back to its checkpoint, learns the lessons by calling them, and takes a new checkpoint.
//!
//! So a lesson may only fill a cache. It runs no PHP code, reports nothing, and leaves no object, resource, descriptor or
//! random state behind. It may be noted many times, or be dropped.

use std::cell::Cell;
use std::ptr::NonNull;

use crate::Global;

pub type Learn = fn(&[u8]);

const WORD: usize = size_of::<usize>();
/// A first request to a large application notes about a third of this.
const JOURNAL_SIZE: usize = 1 << 20;

/// Each entry is a function, the length of its argument, and the argument. It must lie in memory that is not rewound.
pub(super) struct Journal {
    length: usize,
    bytes: [u8; JOURNAL_SIZE],
}

static OPEN: Global<Cell<Option<NonNull<Journal>>>> = Global::new(Cell::new(None));

/// Whether noting a lesson is of any use.
#[inline]
pub fn are_wanted() -> bool {
    OPEN.get().is_some()
}

pub fn note(learn: Learn, argument: &[u8]) {
    // SAFETY: `Journal::during` has lent it, and nothing else uses it meanwhile.
    let Some(journal) = OPEN.get().map(|mut journal| unsafe { journal.as_mut() }) else { return };
    let Some(room) = journal.bytes.get_mut(journal.length..journal.length + 2 * WORD + argument.len()) else { return };
    room[..WORD].copy_from_slice(&(learn as usize).to_ne_bytes());
    room[WORD..2 * WORD].copy_from_slice(&argument.len().to_ne_bytes());
    room[2 * WORD..].copy_from_slice(argument);
    journal.length += room.len();
}

/// The number that a lesson was given as its argument, by `to_ne_bytes`.
pub fn number(argument: &[u8]) -> u32 {
    u32::from_ne_bytes(*argument.first_chunk().expect("the argument starts with a number"))
}

impl Journal {
    pub const fn new() -> Journal {
        Journal { length: 0, bytes: [0; _] }
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Takes the lessons that `work` notes.
    pub fn during<R>(&mut self, work: impl FnOnce() -> R) -> R {
        self.length = 0;
        OPEN.set(Some(self.into()));
        let result = work();
        OPEN.set(None);
        result
    }

    pub fn learn(&mut self) {
        let mut rest = &self.bytes[..std::mem::take(&mut self.length)];
        while let Some((learn, after)) = rest.split_first_chunk::<WORD>()
            && let Some((length, after)) = after.split_first_chunk::<WORD>()
        {
            // SAFETY: `note` wrote such a function there.
            let learn = unsafe { std::mem::transmute::<usize, Learn>(usize::from_ne_bytes(*learn)) };
            let argument;
            (argument, rest) = after.split_at(usize::from_ne_bytes(*length));
            learn(argument);
        }
    }
}
