//! The functions that give a program the headers of a response.

use std::cell::RefCell;

use sengi_core::error::{E_WARNING, report_in_builtin};
use sengi_core::{Array, Global, OrFalse, Path, Resource, Throws, Value, builtin};
use sengi_files::wrapper::{Wrapper, registry};
use sengi_files::{context, decline};

use super::response::split;
use super::{Exchange, Stop};

static LAST: Global<RefCell<Option<Array>>> = Global::new(RefCell::new(None));

pub fn remember(lines: Option<Array>) {
    LAST.replace(lines);
}

#[builtin]
fn http_get_last_response_headers() -> Option<Array> {
    LAST.borrow().clone()
}

#[builtin]
fn http_clear_last_response_headers() {
    remember(None);
}

/// A name that comes more than once has a list of values.
fn by_name(lines: &Array) -> Array {
    let mut headers = Array::new();
    for line in lines.values().filter_map(Value::into_str) {
        let Some((name, value)) = split(&line) else {
            headers.push(line);
            continue;
        };
        let Some(position) = headers.position_of(name) else {
            headers.insert(name, value);
            continue;
        };
        let earlier = headers.replace_at(position, Value::NULL);
        let mut values =
            if earlier.as_array().is_some() { earlier.into_array().unwrap_or_default() } else { Array::of([earlier]) };
        values.push(value);
        headers.replace_at(position, values.into());
    }
    headers
}

#[builtin]
fn get_headers(
    url: Path,
    #[default(false)] associative: bool,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<Array>> {
    let context = context::or_default(context)?;
    if !matches!(registry::locate(url.0)?.0, Wrapper::Protocol(protocol) if protocol.label() == "http") {
        return decline("This function may only be used against URLs");
    }
    let mut exchange = Exchange { ignores_errors: true, ..Exchange::new(Some(&context)) };
    let outcome = exchange.fetch(url.0);
    remember(exchange.lines.clone());
    match outcome {
        Ok(_) => Ok(exchange.lines.map(|lines| if associative { by_name(&lines) } else { lines }).into()),
        Err(Stop::Refused(why)) => {
            report_in_builtin(E_WARNING, url.0, format_args!("Failed to open stream: {why}")).map(|()| OrFalse::FALSE)
        }
        Err(Stop::Thrown(thrown)) => Err(thrown),
    }
}
