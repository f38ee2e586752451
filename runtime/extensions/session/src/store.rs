//! Where sessions are kept.

pub mod files;
mod inherited;
pub mod user;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::error::argument_error;
use sengi_core::{Global, OrFalse, Raw, Str, Throws, builtin};
use sengi_files::refuse;

use self::files::Files;
use crate::settings::{SAVE_HANDLER, SAVE_PATH};
use crate::state::may_change;

/// A result of `false` or `None` is a failure, which the caller reports.
pub trait Store {
    /// As `session.save_handler` has it.
    fn name(&self) -> &'static str;

    fn open(&self, path: &Str, session_name: &Str) -> Throws<bool>;

    fn close(&self) -> Throws<bool>;

    /// A session that is not there yet is empty.
    fn read(&self, id: &Str) -> Throws<Option<Str>>;

    fn write(&self, id: &Str, text: &Str) -> Throws<bool>;

    /// Keeps a session whose text has not changed from expiring.
    fn touch(&self, id: &Str, text: &Str) -> Throws<bool>;

    fn destroy(&self, id: &Str) -> Throws<bool>;

    /// Destroys the sessions that have gone unused for so many seconds, and gives their number.
    fn collect(&self, lifetime: i64) -> Throws<Option<i64>>;

    fn create_id(&self) -> Throws<Str>;

    /// Whether there is such a session, or `None` if the store cannot tell.
    fn has(&self, id: &Str) -> Throws<Option<bool>>;

    /// The warning for a failure to save.
    fn save_complaint(&self, _saving: Saving) -> String {
        let advice = "Please verify that the current setting of session.save_path is correct";
        format!("Failed to write session data ({}). {advice} ({})", self.name(), SAVE_PATH.text())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    Write,
    Touch,
}

/// `None` is [`Files`].
static CHOSEN: Global<RefCell<Option<Rc<dyn Store>>>> = Global::new(RefCell::new(None));
static IS_INSTALLING: Global<Cell<bool>> = Global::new(Cell::new(false));

pub fn current() -> Rc<dyn Store> {
    CHOSEN.borrow().clone().unwrap_or_else(|| Rc::new(Files))
}

/// The store and its path, as complaints name them.
pub fn describe() -> String {
    format!("{} (path: {})", current().name(), SAVE_PATH.text())
}

fn install(store: Rc<dyn Store>) -> Throws<bool> {
    IS_INSTALLING.set(true);
    let outcome = SAVE_HANDLER.set(store.name().into());
    IS_INSTALLING.set(false);
    CHOSEN.replace(Some(store));
    outcome
}

/// Acts on a new value of `session.save_handler`.
pub fn accept_setting(name: &[u8]) -> Throws<bool> {
    match &name.to_ascii_lowercase()[..] {
        _ if IS_INSTALLING.get() => Ok(true),
        b"files" => {
            CHOSEN.take();
            Ok(true)
        }
        b"user" => refuse("Session save handler \"user\" cannot be set by ini_set()"),
        _ => refuse(format_args!("Session save handler \"{}\" cannot be found", Raw(name))),
    }
}

#[builtin]
fn session_module_name(#[default(null)] module: Option<&Str>) -> Throws<OrFalse<Str>> {
    let earlier = OrFalse::some(current().name().into());
    let Some(module) = module else { return Ok(earlier) };
    if !may_change("save handler module")? {
        return Ok(OrFalse::FALSE);
    }
    match module.lowercase().as_bytes() {
        b"user" => Err(argument_error(1, "cannot be \"user\"")),
        b"files" => SAVE_HANDLER.set(module.clone()).map(|_| earlier),
        _ => refuse::<Option<Str>>(format_args!("Session handler module \"{module}\" cannot be found")).map(OrFalse),
    }
}
