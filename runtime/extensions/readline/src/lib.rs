//! Reading lines from a user, with editing, history and completion.

mod callback;
mod editor;
mod history;
mod line;
mod variables;

sengi_core::constants! {
    const READLINE_LIB: &str = "readline";
}
