//! URLs, query strings and network addresses.

mod address;
pub mod components;
pub mod percent;
pub mod query;

use sengi_core::error::argument_error;
use sengi_core::{Array, Throws, Value, builtin, constants};

use crate::components::Components;

constants! {
    const PHP_URL_SCHEME: i64 = 0;
    const PHP_URL_HOST: i64 = 1;
    const PHP_URL_PORT: i64 = 2;
    const PHP_URL_USER: i64 = 3;
    const PHP_URL_PASS: i64 = 4;
    const PHP_URL_PATH: i64 = 5;
    const PHP_URL_QUERY: i64 = 6;
    const PHP_URL_FRAGMENT: i64 = 7;
}

#[builtin(returns = "array|string|int|false|null")]
fn parse_url(url: &[u8], #[default(-1)] component: i64) -> Throws<Value> {
    let Some(url) = Components::parse(url) else { return Ok(Value::FALSE) };
    let printable = |&byte: &u8| if byte.is_ascii_control() { b'_' } else { byte };
    let text = |part: Option<&[u8]>| Value::from(part.map(|part| part.iter().map(printable).collect::<Vec<_>>()));
    let parts = [
        ("scheme", text(url.scheme)),
        ("host", text(url.host)),
        ("port", url.port.map(i64::from).into()),
        ("user", text(url.user)),
        ("pass", text(url.password)),
        ("path", text(url.path)),
        ("query", text(url.query)),
        ("fragment", text(url.fragment)),
    ];
    match component {
        ..0 => Ok(parts.into_iter().filter(|(_, part)| !part.is_null()).collect::<Array>().into()),
        PHP_URL_SCHEME..=PHP_URL_FRAGMENT => Ok(parts[component as usize].1.clone()),
        _ => Err(argument_error(2, format_args!("must be a valid URL component identifier, {component} given"))),
    }
}

sengi_core::self_contained!();
