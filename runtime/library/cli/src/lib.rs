//! What PHP has only on the command line. A server withdraws this package, since programs tell the two apart by it.

use std::cell::RefCell;

use sengi_core::{Global, Str, builtin, computed_constant};
use sengi_files::wrapper::standard_stream;

computed_constant!("STDIN", || standard_stream(0, "php://stdin", "rb"));
computed_constant!("STDOUT", || standard_stream(1, "php://stdout", "wb"));
computed_constant!("STDERR", || standard_stream(2, "php://stderr", "wb"));

static TITLE: Global<RefCell<Option<Str>>> = Global::new(RefCell::new(None));

#[builtin]
fn cli_set_process_title(title: &Str) -> bool {
    TITLE.replace(Some(title.clone()));
    // The kernel keeps the first fifteen bytes.
    std::fs::write("/proc/self/comm", title.as_bytes()).is_ok()
}

#[builtin]
fn cli_get_process_title() -> Option<Str> {
    Some(TITLE.borrow().clone().unwrap_or_default())
}
