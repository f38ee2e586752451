//! Reading lines without blocking, for programs with an event loop.

use std::cell::{Cell, RefCell};

use sengi_core::{Callable, Global, Str, Throws, True, builtin, process};
use sengi_unix::terminal::{self, Mode};

use crate::line::{self, INPUT, Step, show, visible};
use crate::variables;

static HANDLER: Global<RefCell<Option<Callable>>> = Global::new(RefCell::new(None));
static LINE: Global<RefCell<Vec<u8>>> = Global::new(RefCell::new(Vec::new()));
/// The terminal's own mode, while it is changed.
static USUAL_MODE: Global<Cell<Option<Mode>>> = Global::new(Cell::new(None));
/// Whether the program has moved the cursor away from the prompt.
static HAS_LEFT_PROMPT: Global<Cell<bool>> = Global::new(Cell::new(false));

fn restore_terminal() {
    if let Some(mode) = USUAL_MODE.take() {
        // It only fails once the terminal is gone.
        mode.apply(INPUT).ok();
    }
}

fn begin_line() {
    static IS_END_PLANNED: Global<Cell<bool>> = Global::new(Cell::new(false));
    if USUAL_MODE.get().is_none() {
        USUAL_MODE.set(Mode::of(INPUT).ok().filter(|mode| mode.by_key().apply(INPUT).is_ok()));
    }
    if !IS_END_PLANNED.replace(true) {
        process::at_end(restore_terminal);
    }
    LINE.take();
    variables::set_line(b"", 0);
    show(&visible(&variables::text("prompt")));
}

#[builtin]
fn readline_callback_handler_install(prompt: &Str, callback: &Callable) -> True {
    HANDLER.replace(Some(callback.clone()));
    variables::set("prompt", prompt.up_to_nul());
    begin_line();
    True
}

#[builtin]
fn readline_callback_handler_remove() -> bool {
    restore_terminal();
    HANDLER.take().is_some()
}

/// Takes what has been typed, up to the end of one line.
#[builtin]
fn readline_callback_read_char() -> Throws<()> {
    let Some(handler) = HANDLER.borrow().clone() else { return Ok(()) };
    let mut typed = LINE.take();
    let finished = loop {
        match line::advance(&mut typed)? {
            Step::Finished(finished) => break finished,
            Step::Unfinished if terminal::is_readable(INPUT) => {}
            Step::Unfinished => {
                variables::set_line(&typed, typed.len());
                LINE.replace(typed);
                return Ok(());
            }
        }
    };
    restore_terminal();
    handler.call([finished.into()])?;
    // A handler that has installed another has begun the next line already.
    if USUAL_MODE.get().is_none() && HANDLER.borrow().as_ref().is_some_and(|next| next.is_same(&handler)) {
        begin_line();
    }
    Ok(())
}

#[builtin]
fn readline_on_new_line() {
    HAS_LEFT_PROMPT.set(true);
}

#[builtin]
fn readline_redisplay() {
    if HAS_LEFT_PROMPT.take() {
        show(&[visible(&variables::text("prompt")), LINE.borrow().clone()].concat());
    }
}
