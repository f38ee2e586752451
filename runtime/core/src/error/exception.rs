//! What every `Throwable` has, and what happens to one that nothing catches.

use std::cell::RefCell;

use super::handler::{self, Report};
use super::pending::{self, Pending};
use super::{E_COMPILE_ERROR, E_ERROR, E_PARSE, catch};
use crate::stack::{self, Location, trace};
use crate::{Callable, Global, Object, Str, Throws, Value};

// The slots that `Exception` and `Error` both start with.
pub const MESSAGE: usize = 0;
pub const STRING: usize = 1;
pub const CODE: usize = 2;
pub const FILE: usize = 3;
pub const LINE: usize = 4;
pub const TRACE: usize = 5;
pub const PREVIOUS: usize = 6;

pub static HANDLER: Global<RefCell<Option<Callable>>> = Global::new(RefCell::new(None));

pub static EARLIER_HANDLERS: Global<RefCell<Vec<Option<Callable>>>> = Global::new(RefCell::new(Vec::new()));

/// Records where a new exception was made.
pub fn locate(exception: &Object) {
    let nowhere = || Location { file: "[no active file]".into(), line: 0 };
    place(exception, stack::frames().find_map(|frame| frame.location()).unwrap_or_else(nowhere));
    exception.slot(TRACE).set(trace::capture(trace::Options::default()).into());
}

pub fn place(exception: &Object, location: Location) {
    exception.slot(FILE).set(location.file.into());
    exception.slot(LINE).set(location.line.into());
}

/// The exception and those before it, without going round a cycle.
fn lineage(exception: &Object) -> Vec<Object> {
    let mut seen = std::collections::BTreeSet::new();
    let all = std::iter::successors(Some(exception.clone()), |later| later.slot(PREVIOUS).get().into_object());
    all.take_while(|exception| seen.insert(exception.id())).collect()
}

/// Puts `earlier` at the end of an exception's previous ones, unless that would make a cycle.
pub fn chain(exception: &Object, earlier: Object) {
    let (own, others) = (lineage(exception), lineage(&earlier));
    if !own.iter().any(|link| others.contains(link))
        && let Some(last) = own.last()
    {
        last.slot(PREVIOUS).set(earlier.into());
    }
}

/// A property as the methods of `Exception` read it, which is through `__get` if it was unset.
pub fn read(exception: &Object, slot: usize) -> Throws<Value> {
    let property = exception.class().slot_property(slot);
    exception.slot(slot).get().defined().map_or_else(|| exception.get(&property.name, Some(property.class)), Ok)
}

fn location_of(exception: &Object) -> Location {
    let file = exception.slot(FILE).get().into_str().filter(|file| !file.is_empty());
    Location { file: file.unwrap_or_else(|| "Unknown".into()), line: exception.slot(LINE).get().as_int().unwrap_or(0) }
}

/// `__toString`.
pub fn describe(exception: &Object) -> Throws<Str> {
    let mut text = Str::default();
    for link in lineage(exception) {
        let class = link.class().name();
        let mut message = read(&link, MESSAGE)?.to_str()?;
        if (*class == *"TypeError" || *class == *"ArgumentCountError")
            && message.windows(12).any(|part| part == b", called in ")
        {
            message.append(b" and defined");
        }
        let (file, line) = (read(&link, FILE)?.to_str()?, read(&link, LINE)?.to_int()?);
        let frames = trace::to_text(&read(&link, TRACE)?.into_array().unwrap_or_default())?;
        let (colon, next) =
            (if message.is_empty() { "" } else { ": " }, if text.is_empty() { "" } else { "\n\nNext " });

        text = Str::formatted(format_args!(
            "{class}{colon}{message} in {file}:{line}\nStack trace:\n{frames}{next}{text}"
        ));
    }
    exception.slot(STRING).set(text.clone().into());
    Ok(text)
}

/// Deals with whatever has unwound to the top. Says whether it was an exception that no handler took.
pub fn handle_uncaught() -> bool {
    while let Some(Pending::Exception(exception)) = pending::take() {
        let Some(handler) = HANDLER.take() else {
            report_uncaught(&exception, E_ERROR);
            drop(exception);
            drop(pending::take());
            return true;
        };
        // While it runs, it is as if it had set none.
        EARLIER_HANDLERS.borrow_mut().push(Some(handler.clone()));
        if handler.call([exception.into()]).is_ok() && HANDLER.borrow().is_none() {
            let earlier = EARLIER_HANDLERS.borrow_mut().pop();
            HANDLER.replace(earlier.flatten());
        }
    }
    false
}

pub(crate) fn report_uncaught(exception: &Object, level: i64) {
    let location = location_of(exception);
    let name = exception.class().name();
    let (level, message) = if *name == *"ParseError" || *name == *"CompileError" {
        let level = if *name == *"ParseError" { E_PARSE } else { E_COMPILE_ERROR };
        (level, exception.slot(MESSAGE).get().into_str().unwrap_or_default())
    } else {
        match exception.to_str().map_err(catch) {
            Ok(text) => (level, Str::formatted(format_args!("Uncaught {text}\n  thrown"))),
            Err(Ok(inner)) => return report_uncaught(&inner, level),
            Err(Err(_)) => return drop(pending::take()),
        }
    };
    handler::show(&Report { level, message, location });
}
