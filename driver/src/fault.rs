//! Turns a panic, which is always the compiler's fault, into an error that says where it was.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Error;

/// `function` names what `pass` is working on.
pub fn contained<T>(pass: &'static str, function: &str, work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Error::Internal { pass, function: function.to_owned(), problem: message.unwrap_or("it panicked").to_owned() }
    })
}

#[cfg(test)]
mod tests {
    use super::contained;

    #[test]
    fn a_panic_names_the_pass_and_the_function() {
        let error = contained("hoist", "f#1", || panic!("no block {}", 7)).map(|()| ()).unwrap_err();
        assert_eq!(error.to_string(), "internal compiler error in hoist, compiling f#1: no block 7");
    }
}
