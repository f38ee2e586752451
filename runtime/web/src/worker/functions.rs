//! The built-ins that only a server has.

use sengi_core::output::{self, buffers};
use sengi_core::{Array, Str, builtin};

use super::exchange;

#[builtin(alias = "apache_request_headers", extension = "cgi-fcgi")]
fn getallheaders() -> Array {
    let mut headers = Array::new();
    for (name, value) in exchange::current().into_iter().flat_map(|exchange| exchange.message.params()) {
        let is_of_body = matches!(name, b"CONTENT_TYPE" | b"CONTENT_LENGTH") && !value.is_empty();
        let Some(name) = name.strip_prefix(b"HTTP_").or(is_of_body.then_some(name)) else { continue };
        let capitalized = |word: &[u8]| {
            [&word[..word.len().min(1)], &word.get(1..).unwrap_or_default().to_ascii_lowercase()].concat()
        };
        let words: Vec<_> = name.split(|&byte| byte == b'_').map(capitalized).collect();
        headers.insert(Str::from(words.join(&b'-')), value);
    }
    headers
}

#[builtin(extension = "cgi-fcgi")]
fn fastcgi_finish_request() -> bool {
    let Some(exchange) = exchange::current() else { return false };
    while buffers::level() > 0 {
        buffers::end_and_flush();
    }
    output::begin();
    exchange.finish_early()
}
