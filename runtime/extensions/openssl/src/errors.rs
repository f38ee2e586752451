//! The queue that `openssl_error_string` reads.

use std::cell::RefCell;
use std::collections::VecDeque;

use openssl::error::ErrorStack;
use sengi_core::{Global, OrFalse, builtin};
use sengi_libcrypto::names;

const MOST_KEPT: usize = 15;

static QUEUE: Global<RefCell<VecDeque<u64>>> = Global::new(RefCell::new(VecDeque::new()));

pub fn record(code: u64) {
    let mut queue = QUEUE.borrow_mut();
    if queue.len() == MOST_KEPT {
        queue.pop_front();
    }
    // PHP keeps a code in an `int`.
    queue.push_back(code as i32 as u64);
}

pub trait Recorded<T> {
    /// The value, or `None` with the errors in the queue.
    fn recorded(self) -> Option<T>;
}

impl<T> Recorded<T> for Result<T, ErrorStack> {
    fn recorded(self) -> Option<T> {
        for error in self.as_ref().err().map_or(&[][..], ErrorStack::errors) {
            record(error.code());
        }
        self.ok()
    }
}

#[builtin]
fn openssl_error_string() -> OrFalse<String> {
    openssl::init();
    QUEUE.borrow_mut().pop_front().map(names::error).into()
}
