//! `setcookie` and `setrawcookie`. The command line sends no headers, so all that shows is what they refuse.

use sengi_core::error::{argument_error, throw_new, value_error};
use sengi_core::{Array, Key, Str, Throws, Value, builtin, stack};

use crate::server::may_change_headers;

/// The first second of the year 10000.
const TOO_LATE: i64 = 253_402_300_800;
const SEPARATORS: &str = r#"",", ";", " ", "\t", "\r", "\n", "\013", or "\014""#;

fn has_separator(text: &[u8]) -> bool {
    text.iter().any(|byte| b",; \t\r\n\x0b\x0c".contains(byte))
}

fn refuse(problem: impl std::fmt::Display) -> Throws<bool> {
    Err(value_error(format_args!("{}(): {problem}", stack::running_name())))
}

#[derive(Default)]
struct Attributes {
    expires: i64,
    path: Str,
    domain: Str,
    is_secure: bool,
    is_partitioned: bool,
}

impl Attributes {
    fn from_options(options: &Array) -> Throws<Attributes> {
        let mut attributes = Attributes::default();
        for (key, value) in options.iter() {
            let Key::String(name) = key else {
                return refuse("option array cannot have numeric keys").map(|_| attributes);
            };
            match name.lowercase().as_bytes() {
                b"expires" => attributes.expires = value.to_int()?,
                b"path" => attributes.path = value.to_str()?,
                b"domain" => attributes.domain = value.to_str()?,
                b"secure" => attributes.is_secure = value.is_truthy(),
                b"partitioned" => attributes.is_partitioned = value.is_truthy(),
                b"httponly" | b"samesite" => {}
                _ => return refuse(format_args!("option \"{name}\" is invalid")).map(|_| attributes),
            }
        }
        Ok(attributes)
    }

    /// From the third argument on.
    fn from_arguments(
        third: &Value,
        path: Option<&Str>,
        domain: Option<&Str>,
        flags: [Option<bool>; 2],
    ) -> Throws<Self> {
        match third.as_array() {
            Some(_) if path.is_some() || domain.is_some() || flags != [None, None] => {
                let rule = "Expects exactly 3 arguments when argument #3 ($expires_or_options) is an array";
                Err(throw_new("ArgumentCountError", format_args!("{}(): {rule}", stack::running_name())))
            }
            Some(options) => Attributes::from_options(options),
            None => Ok(Attributes {
                expires: third.to_int()?,
                path: path.cloned().unwrap_or_default(),
                domain: domain.cloned().unwrap_or_default(),
                ..Attributes::default()
            }),
        }
    }
}

/// `raw_value` is empty where the value gets encoded.
fn set(name: &[u8], raw_value: &[u8], is_deletion: bool, attributes: &Attributes) -> Throws<bool> {
    if name.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    if name.contains(&b'=') || has_separator(name) {
        return Err(argument_error(1, format_args!("cannot contain \"=\", {SEPARATORS}")));
    }
    if has_separator(raw_value) {
        return Err(argument_error(2, format_args!("cannot contain {SEPARATORS}")));
    }
    for (option, text) in [("path", &attributes.path), ("domain", &attributes.domain)] {
        if has_separator(text) {
            return refuse(format_args!("\"{option}\" option cannot contain {SEPARATORS}"));
        }
    }
    if attributes.expires >= TOO_LATE && !is_deletion {
        return refuse("\"expires\" option cannot have a year greater than 9999");
    }
    if attributes.is_partitioned && !attributes.is_secure {
        return refuse("\"partitioned\" option cannot be used without \"secure\" option");
    }
    may_change_headers()
}

#[builtin]
fn setcookie(
    name: &[u8],
    #[default("")] value: &[u8],
    #[php("array|int")]
    #[default(0)]
    expires_or_options: &Value,
    #[optional]
    #[default("")]
    path: Option<&Str>,
    #[optional]
    #[default("")]
    domain: Option<&Str>,
    #[optional]
    #[default(false)]
    secure: Option<bool>,
    #[optional]
    #[default(false)]
    httponly: Option<bool>,
) -> Throws<bool> {
    set(name, b"", value.is_empty(), &Attributes::from_arguments(expires_or_options, path, domain, [secure, httponly])?)
}

#[builtin]
fn setrawcookie(
    name: &[u8],
    #[default("")] value: &[u8],
    #[php("array|int")]
    #[default(0)]
    expires_or_options: &Value,
    #[optional]
    #[default("")]
    path: Option<&Str>,
    #[optional]
    #[default("")]
    domain: Option<&Str>,
    #[optional]
    #[default(false)]
    secure: Option<bool>,
    #[optional]
    #[default(false)]
    httponly: Option<bool>,
) -> Throws<bool> {
    set(
        name,
        value,
        value.is_empty(),
        &Attributes::from_arguments(expires_or_options, path, domain, [secure, httponly])?,
    )
}
