//! The command line as PHP's "server": it has no client, and sends no headers.

use std::cell::Cell;

use sengi_core::error::{E_WARNING, report, warning};
use sengi_core::{Array, Callable, Global, OrFalse, Reference, Str, Throws, Value, builtin, constant, output};

static RESPONSE_CODE: Global<Cell<Option<i64>>> = Global::new(Cell::new(None));

fn text_of_constant(name: &str) -> Option<Str> {
    constant::find(name.as_bytes())?.value.as_str().cloned()
}

#[builtin]
fn php_sapi_name() -> OrFalse<Str> {
    text_of_constant("PHP_SAPI").into()
}

#[builtin]
fn php_ini_loaded_file() -> OrFalse<Str> {
    OrFalse::FALSE
}

#[builtin]
fn php_ini_scanned_files() -> OrFalse<Str> {
    OrFalse::FALSE
}

/// What `-d` gave the compiler.
#[builtin(returns = "array|string|false")]
fn get_cfg_var(option: &[u8]) -> Value {
    let settings = &sengi_core::process::invocation::invocation().settings;
    OrFalse(settings.iter().rfind(|(name, _)| **name == *option).map(|(_, value)| value)).into()
}

/// Warns if it is too late for headers.
pub fn may_change_headers() -> Throws<bool> {
    let Some(start) = output::start() else { return Ok(true) };
    let origin = format_args!("(output started at {}:{})", start.file, start.line);
    report(E_WARNING, format_args!("Cannot modify header information - headers already sent by {origin}"))
        .map(|()| false)
}

#[builtin]
fn header(header: &[u8], #[default(true)] _replace: bool, #[default(0)] response_code: i64) -> Throws<()> {
    let line = header.trim_ascii_end().to_ascii_lowercase();
    if !may_change_headers()? {
        return Ok(());
    }
    match line.iter().find(|byte| b"\0\r\n".contains(byte)) {
        Some(0) => return report(E_WARNING, "Header may not contain NUL bytes"),
        Some(_) => return report(E_WARNING, "Header may not contain more than a single header, new line detected"),
        None => {}
    }
    let status = || String::from_utf8_lossy(line.strip_prefix(b"http/")?).split(' ').nth(1)?.parse().ok();
    let redirects = line.starts_with(b"location:") && !matches!(RESPONSE_CODE.get(), Some(201 | 300..400));
    let code = Some(response_code).filter(|&code| code != 0).or_else(status).or(redirects.then_some(302));
    RESPONSE_CODE.set(code.or(RESPONSE_CODE.get()));
    Ok(())
}

#[builtin]
fn header_remove(#[default(null)] _name: Option<&Str>) -> Throws<()> {
    may_change_headers().map(drop)
}

#[builtin]
fn header_register_callback(callback: &Callable) -> bool {
    if !output::has_started() {
        output::call_before_start(callback.clone());
    }
    true
}

#[builtin]
fn headers_list() -> Array {
    Array::new()
}

#[builtin]
fn headers_sent(#[optional] filename: Option<&Reference>, #[optional] line: Option<&Reference>) -> Throws<bool> {
    let (file, number) = output::start().map(|start| (start.file, start.line)).unwrap_or_default();
    filename.map_or(Ok(()), |filename| filename.set(file))?;
    line.map_or(Ok(()), |line| line.set(number))?;
    Ok(output::has_started())
}

#[builtin(returns = "int|bool")]
fn http_response_code(#[default(0)] response_code: i64) -> Throws<Value> {
    match output::start() {
        _ if response_code == 0 => Ok(OrFalse(RESPONSE_CODE.get()).into()),
        None => Ok(RESPONSE_CODE.replace(Some(response_code)).map_or(Value::TRUE, Value::from)),
        Some(start) => {
            let origin = format_args!("(output started at {}:{})", start.file, start.line);
            warning(format_args!("Cannot set response code - headers already sent {origin}")).map(|()| Value::FALSE)
        }
    }
}
