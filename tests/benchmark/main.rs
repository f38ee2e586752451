//! Measures the figures of `docs/performance.md` for speed, compiling and late code, beside the php that `PHP` names.
//!
//! `cargo bench -- WORD` takes only the parts or programs with that word in their name.

mod compiling;
mod late_code;
mod measurement;
mod speed;
mod workbench;

use workbench::Workbench;

fn main() {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    speed::report(&word);
    if "compiling".contains(&word) {
        compiling::report(&Workbench::new());
    }
    if "late_code".contains(&word) {
        late_code::report(&Workbench::new());
    }
}
