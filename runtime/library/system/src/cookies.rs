//! `setcookie` and `setrawcookie`.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sengi_core::error::{argument_error, throw_new, value_error};
use sengi_core::{Array, Key, Str, Throws, Value, builtin, stack};

use crate::headers::{self, Earlier};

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
pub struct Attributes {
    /// Zero for a cookie that lasts as long as the browser runs.
    pub expires: i64,
    pub path: Str,
    pub domain: Str,
    pub same_site: Str,
    pub is_secure: bool,
    pub is_http_only: bool,
    pub is_partitioned: bool,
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
                b"httponly" => attributes.is_http_only = value.is_truthy(),
                b"samesite" => attributes.same_site = value.to_str()?,
                _ => return refuse(format_args!("option \"{name}\" is invalid")).map(|_| attributes),
            }
        }
        Ok(attributes)
    }

    /// The header for a name and a value that are encoded already. An empty value deletes the cookie.
    pub fn line(&self, name: &[u8], value: &[u8]) -> Vec<u8> {
        let mut line = [b"Set-Cookie: ", name, b"=", value].concat();
        if value.is_empty() {
            line.extend(b"deleted; expires=Thu, 01 Jan 1970 00:00:01 GMT; Max-Age=0");
        } else if self.expires > 0 {
            let expiry = UNIX_EPOCH + Duration::from_secs(self.expires.min(TOO_LATE - 1) as u64);
            let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64;
            line.extend(
                format!("; expires={}; Max-Age={}", httpdate::fmt_http_date(expiry), (self.expires - now).max(0))
                    .bytes(),
            );
        }
        let attributes: [(bool, &str, &[u8]); 6] = [
            (!self.path.is_empty(), "; path=", &self.path),
            (!self.domain.is_empty(), "; domain=", &self.domain),
            (self.is_secure, "; secure", b""),
            (self.is_http_only, "; HttpOnly", b""),
            (!self.same_site.is_empty(), "; SameSite=", &self.same_site),
            (self.is_partitioned, "; Partitioned", b""),
        ];
        for (_, label, text) in attributes.into_iter().filter(|&(is_given, ..)| is_given) {
            line.extend(label.as_bytes());
            line.extend(text);
        }
        line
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
                is_secure: flags[0] == Some(true),
                is_http_only: flags[1] == Some(true),
                ..Attributes::default()
            }),
        }
    }
}

fn set(name: &[u8], value: &[u8], attributes: &Attributes) -> Throws<bool> {
    if name.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    if name.contains(&b'=') || has_separator(name) {
        return Err(argument_error(1, format_args!("cannot contain \"=\", {SEPARATORS}")));
    }
    if has_separator(value) {
        return Err(argument_error(2, format_args!("cannot contain {SEPARATORS}")));
    }
    for (option, text) in [("path", &attributes.path), ("domain", &attributes.domain)] {
        if has_separator(text) {
            return refuse(format_args!("\"{option}\" option cannot contain {SEPARATORS}"));
        }
    }
    if attributes.expires >= TOO_LATE && !value.is_empty() {
        return refuse("\"expires\" option cannot have a year greater than 9999");
    }
    if attributes.is_partitioned && !attributes.is_secure {
        return refuse("\"partitioned\" option cannot be used without \"secure\" option");
    }
    headers::add(&attributes.line(name, value), Earlier::Keep)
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
    set(
        name,
        &sengi_url::percent::rawurlencode(value),
        &Attributes::from_arguments(expires_or_options, path, domain, [secure, httponly])?,
    )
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
    set(name, value, &Attributes::from_arguments(expires_or_options, path, domain, [secure, httponly])?)
}
