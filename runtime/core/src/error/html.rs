//! What `html_errors` does to a message.

use std::fmt::Display;

use crate::Str;
use crate::setting::Setting;

crate::settings! {
    pub(super) HTML_ERRORS = Setting::new("html_errors", "0");
    MANUAL = Setting::new("docref_root", "");
    PAGE_EXTENSION = Setting::new("docref_ext", "");
}

pub(super) fn escaped(text: impl Display) -> Str {
    let mut escaped = Str::default();
    for &byte in Str::formatted(text).iter() {
        match byte {
            b'&' => escaped.append(b"&amp;"),
            b'<' => escaped.append(b"&lt;"),
            b'>' => escaped.append(b"&gt;"),
            b'"' => escaped.append(b"&quot;"),
            _ => escaped.append(&[byte]),
        }
    }
    escaped
}

/// A link to a built-in's page, if a manual is configured.
pub(super) fn link_to(builtin: &Str) -> String {
    let manual = MANUAL.text();
    if manual.is_empty() {
        return String::new();
    }
    let name = builtin.to_string().to_ascii_lowercase();
    let (class, function) = name.split_once("::").unwrap_or(("function", &name));
    let page = format!("{class}.{}", function.trim_start_matches('_')).replace('_', "-");
    let extension = PAGE_EXTENSION.text();
    format!(" [<a href='{manual}{page}{extension}'>{page}{extension}</a>]")
}
