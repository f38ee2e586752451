//! The status and the headers of the response. The command line keeps them too, but has nobody to send them to.

use std::cell::RefCell;

use sengi_core::error::{E_WARNING, report, warning};
use sengi_core::process::client::client;
use sengi_core::setting::Setting;
use sengi_core::{Array, Callable, Global, OrFalse, Reference, Str, Throws, Value, builtin, output, settings};

settings! {
    DEFAULT_MIMETYPE = Setting::new("default_mimetype", "text/html")
        .validated(|name| Ok(!name.iter().any(|byte| b"\0\r\n".contains(byte))));
}

#[derive(Clone, Default)]
pub struct Head {
    pub status: Option<i64>,
    /// What follows the number in a status line that the program has written out.
    pub reason: Option<Str>,
    pub lines: Vec<Str>,
    /// Whether the program has set or removed `Content-Type`.
    has_chosen_type: bool,
}

static HEAD: Global<RefCell<Head>> =
    Global::new(RefCell::new(Head { status: None, reason: None, lines: Vec::new(), has_chosen_type: false }));

#[derive(Clone, Copy, PartialEq)]
pub enum Earlier {
    Replace,
    Keep,
}

fn name_of(line: &[u8]) -> Option<&[u8]> {
    line.iter().position(|&byte| byte == b':').map(|colon| &line[..colon])
}

/// The line for a type, which says the default character set if it is one of text and has none.
fn with_charset(kind: &[u8], separator: &str) -> Option<Str> {
    let charset = Setting::named(b"default_charset")?.text();
    let is_wanting = kind.starts_with(b"text/") && !kind.windows(8).any(|part| part == b"charset=");
    (is_wanting && !charset.is_empty())
        .then(|| Str::concat(&[b"Content-type: ", kind, separator.as_bytes(), b"charset=", &charset]))
}

impl Head {
    fn set_status(&mut self, status: i64) {
        if self.status.replace(status) != Some(status) {
            self.reason = None;
        }
    }

    fn set_status_line(&mut self, line: &[u8]) {
        let mut words = line
            .splitn(2, |&byte| byte == b' ')
            .nth(1)
            .unwrap_or_default()
            .trim_ascii_start()
            .splitn(2, |&byte| byte == b' ');
        let number = words.next().filter(|digits| !digits.is_empty());
        self.status = Some(number.map_or(200, sengi_core::value::numeric::leading_int));
        self.reason = words.next().map(Str::new);
    }

    fn remove(&mut self, name: &[u8]) {
        self.lines.retain(|line| !name_of(line).is_some_and(|own| own.eq_ignore_ascii_case(name)));
    }

    fn add(&mut self, line: &[u8], earlier: Earlier) {
        let (name, mut kept) = (name_of(line), Str::new(line));
        match name.map(<[u8]>::to_ascii_lowercase).as_deref() {
            Some(known @ b"content-type") => {
                kept = with_charset(line[known.len() + 1..].trim_ascii_start(), ";").unwrap_or(kept);
                self.has_chosen_type = true;
            }
            Some(b"location") if !matches!(self.status, Some(201 | 300..400)) => self.set_status(302),
            Some(b"www-authenticate") => self.set_status(401),
            _ => {}
        }
        if let Some(name) = name
            && earlier == Earlier::Replace
        {
            self.remove(name);
        }
        self.lines.push(kept);
    }
}

/// Adds a line, or warns that it is too late or that the line is not one.
pub fn add(line: &[u8], earlier: Earlier) -> Throws<bool> {
    let line = line.trim_ascii_end();
    if !may_change()? || line.is_empty() {
        return Ok(false);
    }
    let complaint = match line.iter().find(|byte| b"\0\r\n".contains(byte)) {
        Some(0) => "Header may not contain NUL bytes",
        Some(_) => "Header may not contain more than a single header, new line detected",
        None if line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"HTTP/")) => {
            HEAD.borrow_mut().set_status_line(line);
            return Ok(true);
        }
        None => {
            HEAD.borrow_mut().add(line, earlier);
            return Ok(true);
        }
    };
    report(E_WARNING, complaint).map(|()| false)
}

/// Drops the lines that start so.
pub fn remove_starting_with(prefix: &[u8]) {
    HEAD.borrow_mut().lines.retain(|line| !line.starts_with(prefix));
}

pub fn status() -> Option<i64> {
    HEAD.borrow().status
}

pub fn set_status(status: i64) {
    HEAD.borrow_mut().set_status(status);
}

/// The head as it is to be sent, with the default type unless the program has chosen one.
pub fn settle() -> Head {
    let (mut head, kind) = (HEAD.borrow_mut(), DEFAULT_MIMETYPE.text());
    head.has_chosen_type |= head.status == Some(304) && !output::has_started();
    if !std::mem::replace(&mut head.has_chosen_type, true) && !kind.is_empty() {
        head.lines.push(with_charset(&kind, "; ").unwrap_or_else(|| Str::concat(&[b"Content-type: ", &kind])));
    }
    head.clone()
}

/// Warns if it is too late for headers.
fn may_change() -> Throws<bool> {
    let Some(start) = output::start() else { return Ok(true) };
    let origin = format_args!("(output started at {}:{})", start.file, start.line);
    report(E_WARNING, format_args!("Cannot modify header information - headers already sent by {origin}"))
        .map(|()| false)
}

#[builtin]
fn header(header: &[u8], #[default(true)] replace: bool, #[default(0)] response_code: i64) -> Throws<()> {
    if add(header, if replace { Earlier::Replace } else { Earlier::Keep })? && response_code != 0 {
        set_status(response_code);
    }
    Ok(())
}

#[builtin]
fn header_remove(#[default(null)] name: Option<&[u8]>) -> Throws<()> {
    if !may_change()? {
        return Ok(());
    }
    match name.map(<[u8]>::trim_ascii_end) {
        None => HEAD.borrow_mut().lines.clear(),
        Some(name) if name.contains(&b':') => report(E_WARNING, "Header to delete may not contain colon.")?,
        Some(name) => {
            let mut head = HEAD.borrow_mut();
            head.has_chosen_type |= name.eq_ignore_ascii_case(b"content-type");
            head.remove(name);
        }
    }
    Ok(())
}

#[builtin]
fn header_register_callback(callback: &Callable) -> bool {
    if !output::has_started() {
        output::call_before_start(callback.clone());
    }
    true
}

#[builtin]
pub fn headers_list() -> Array {
    if client().is_some() { Array::list(HEAD.borrow().lines.iter().cloned()) } else { Array::new() }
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
    let earlier = status();
    match output::start() {
        _ if response_code == 0 => Ok(OrFalse(earlier).into()),
        None => {
            set_status(response_code);
            Ok(earlier.map_or(Value::TRUE, Value::from))
        }
        Some(start) => {
            let origin = format_args!("(output started at {}:{})", start.file, start.line);
            warning(format_args!("Cannot set response code - headers already sent {origin}")).map(|()| Value::FALSE)
        }
    }
}
