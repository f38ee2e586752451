//! `mail`, which hands a message to the program that `sendmail_path` names.

use sengi_core::error::{log, type_error, value_error};
use sengi_core::setting::Setting;
use sengi_core::{Array, ArrayOrString, Key, Path, Raw, Str, Throws, Value, builtin, stack};

use crate::child::{Child, Direction};
use crate::wrapper::{self, Request};
use crate::{Stream, path, refuse, shell};

/// The exit code of a sendmail that has queued the message for later.
const TEMPORARY_FAILURE: i64 = 75;
const SINGLE_HEADERS: [&str; 9] =
    ["orig-date", "from", "sender", "reply-to", "cc", "bcc", "message-id", "references", "in-reply-to"];

fn setting(name: &str) -> Str {
    Setting::named(name.as_bytes()).map(Setting::text).unwrap_or_default()
}

fn is_on(name: &str) -> bool {
    Setting::named(name.as_bytes()).is_some_and(Setting::is_on)
}

pub fn line_end() -> &'static [u8] {
    let is_bare = match setting("mail.cr_lf_mode").as_bytes() {
        b"lf" | b"os" | b"mixed" => true,
        _ => is_on("mail.mixed_lf_and_crlf"),
    };
    if is_bare { b"\n" } else { b"\r\n" }
}

/// Turns control characters into spaces, except for folds, so that the text cannot start another header.
pub fn one_line(text: &[u8]) -> Vec<u8> {
    let (mut rest, mut line) = (text.trim_ascii_end(), Vec::new());
    while let [first, others @ ..] = rest {
        if let [b'\r', b'\n', b' ' | b'\t', after @ ..] = rest {
            line.extend_from_slice(&rest[..3]);
            rest = after;
        } else {
            line.push(if first.is_ascii_control() { b' ' } else { *first });
            rest = others;
        }
    }
    line
}

fn header_line(name: &Str, value: &Str) -> Throws<Str> {
    if name.iter().any(|&byte| !byte.is_ascii_graphic() || byte == b':') {
        return Err(value_error(format_args!("Header name \"{name}\" contains invalid characters")));
    }
    let mut rest = value.as_bytes();
    let problem = loop {
        rest = match rest {
            [] => return Ok(Str::concat(&[name, b": ", value])),
            [b'\r', b'\n', b' ' | b'\t', after @ ..] | [b'\n', b' ' | b'\t', after @ ..] => after,
            [b'\r', b'\n', ..] => break "CRLF characters that are used as a line separator and are",
            [b'\r', ..] => break "CR character that is",
            [b'\n', ..] => break "LF character that is",
            [0, ..] => break "NULL character that is",
            [_, after @ ..] => after,
        };
    };
    Err(value_error(format_args!("Header \"{name}\" contains {problem} not allowed in the header")))
}

fn header_lines(name: &Str, value: &Value, lines: &mut Vec<Str>) -> Throws<()> {
    let wrong = |problem: String| Err(type_error(format_args!("Header \"{name}\" must {problem}")));
    let lowercase = name.lowercase();
    if let Some(own) = ["To", "Subject"].iter().find(|own| name.eq_ignore_ascii_case(own.as_bytes())) {
        return Err(value_error(format_args!("The additional headers cannot contain the \"{own}\" header")));
    }
    if let Some(text) = value.as_str() {
        lines.push(header_line(name, text)?);
        return Ok(());
    }
    let Some(list) = value.as_array() else {
        return wrong(format!("be of type array|string, {} given", value.value_name()));
    };
    if SINGLE_HEADERS.iter().any(|single| lowercase == **single) {
        return Err(type_error(format_args!("Header \"{lowercase}\" must be of type string, array given")));
    }
    for (key, element) in list.iter() {
        match (key, element.as_str()) {
            (Key::String(key), _) => return wrong(format!("only contain numeric keys, \"{key}\" found")),
            (_, None) => return wrong(format!("only contain values of type string, {} found", element.value_name())),
            (_, Some(text)) => lines.push(header_line(name, text)?),
        }
    }
    Ok(())
}

fn join_headers(headers: &Array) -> Throws<Vec<u8>> {
    let mut lines = Vec::new();
    for (name, value) in headers.iter() {
        match name {
            Key::Int(number) => return Err(type_error(format_args!("Header name cannot be numeric, {number} given"))),
            Key::String(name) => header_lines(&name, &value, &mut lines)?,
        }
    }
    Ok(lines.iter().map(Str::as_bytes).collect::<Vec<_>>().join(line_end()))
}

/// The fourth argument of `mail`, as text.
pub fn header_text(headers: ArrayOrString) -> Throws<Vec<u8>> {
    match headers {
        ArrayOrString::Array(headers) => join_headers(headers),
        ArrayOrString::String(text) if text.contains(&0) => {
            Err(sengi_core::error::argument_error(4, "must not contain any null bytes"))
        }
        ArrayOrString::String(text) => Ok(text.trim_ascii_end().to_vec()),
    }
}

/// Whether the headers would end early, so that the rest became the body.
fn has_empty_line(headers: &[u8]) -> bool {
    let starts_badly = headers.first().is_some_and(|&first| !first.is_ascii_graphic() || first == b':');
    let has_gap = headers.windows(2).any(|pair| matches!(pair, b"\n\n" | b"\n\r" | b"\r\r"));
    starts_badly || has_gap || matches!(headers.last(), Some(b'\r' | b'\n'))
}

pub struct Mail<'a> {
    pub to: &'a [u8],
    pub subject: &'a [u8],
    pub headers: &'a [u8],
    pub body: &'a [u8],
}

impl Mail<'_> {
    fn record(&self, destination: &Str) -> Throws<()> {
        let place = stack::location();
        let (to, headers, subject) = (Raw(self.to), Raw(self.headers), Raw(self.subject));
        let entry = format_args!(
            "mail() on [{}:{}]: To: {to} -- Headers: {headers} -- Subject: {subject}",
            place.file, place.line
        );
        let entry: Vec<u8> =
            Str::formatted(entry).iter().map(|&byte| if b"\r\n".contains(&byte) { b' ' } else { byte }).collect();
        if *destination == *"syslog" {
            log(&entry);
        } else if let Some(file) = wrapper::open_as(destination, Request { mode: b"a", options: 0, context: None })? {
            file.stream.write(&Str::concat(&[&entry, b"\n"]))?;
        }
        Ok(())
    }

    /// `parameters` are added to the command, with the shell's special characters escaped.
    pub fn send(&self, parameters: Option<&Str>) -> Throws<bool> {
        let destination = setting("mail.log");
        if !destination.is_empty() {
            self.record(&destination)?;
        }
        if has_empty_line(self.headers) {
            return refuse("Multiple or malformed newlines found in additional_header");
        }
        let end = line_end();
        let mut text = [b"To: ", self.to, end, b"Subject: ", self.subject, end].concat();
        if is_on("mail.add_x_header") {
            let script = stack::location().file;
            let owner = crate::status::of_path(&script, true).map_or(0, |status| status.field("uid"));
            text.extend(
                [format!("X-PHP-Originating-Script: {owner}:").as_bytes(), path::last_part(&script), end].concat(),
            );
        }
        if !self.headers.is_empty() {
            text.extend([self.headers, end].concat());
        }
        text.extend([end, self.body, end].concat());

        let mut command = setting("sendmail_path");
        let forced = setting("mail.force_extra_parameters");
        if let Some(parameters) = if forced.is_empty() { parameters } else { Some(&forced) } {
            command.append(format!(" {}", shell::escapeshellcmd(Path(parameters))?).as_bytes());
        }
        let Ok(pipe) = Child::shell(&command, Direction::ToChild) else {
            return refuse(format_args!("Could not execute mail delivery program '{command}'"));
        };
        let child = pipe.child();
        // A program that fails does not read the message, and its exit code says so.
        if let Some(mut file) = Stream::new(pipe, "w").device.file() {
            std::io::Write::write_all(&mut file, &text).ok();
        }
        Ok(child.is_some_and(|child| matches!(child.wait(), 0 | TEMPORARY_FAILURE)))
    }
}

#[builtin]
fn mail(
    to: Path,
    subject: Path,
    message: Path,
    #[default([])] additional_headers: ArrayOrString,
    #[default("")] additional_params: Path,
) -> Throws<bool> {
    let headers = header_text(additional_headers)?;
    let mail = Mail { to: &one_line(to.0), subject: &one_line(subject.0), headers: &headers, body: message.0 };
    mail.send(Some(additional_params.0).filter(|parameters| !parameters.is_empty()))
}
