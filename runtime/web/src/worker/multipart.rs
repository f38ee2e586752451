//! Forms of the type `multipart/form-data`, and the files that they bring.

use std::io::Write;

use memchr::{memchr, memmem};
use sengi_core::value::numeric;
use sengi_core::{Str, Value};
use sengi_files::uploads::{self, *};
use sengi_files::{create_unique, sys_get_temp_dir};
use sengi_url::query::{MOST_VARIABLES, set_variable};

use super::variables::{Form, Refusal, setting};

struct Part<'a> {
    headers: &'a [u8],
    contents: &'a [u8],
    /// Whether a delimiter follows it.
    is_whole: bool,
}

impl<'a> Part<'a> {
    fn header(&self, name: &str) -> Option<&'a [u8]> {
        self.headers.split(|&byte| byte == b'\n').find_map(|line| {
            let (own, value) = line.split_at(memchr(b':', line)?);
            own.eq_ignore_ascii_case(name.as_bytes()).then(|| value[1..].trim_ascii())
        })
    }
}

/// A parameter of a header such as `form-data; name="a"`. In quotes, a backslash hides a quote or another backslash.
fn parameter(header: &[u8], wanted: &str) -> Option<Vec<u8>> {
    let mut rest = header;
    loop {
        let end = rest.iter().position(|byte| b"=;".contains(byte))?;
        let (name, has_value) = (rest[..end].trim_ascii(), rest[end] == b'=');
        rest = rest[end + 1..].trim_ascii_start();
        let mut value = Vec::new();
        match rest {
            _ if !has_value => continue,
            [quote @ (b'"' | b'\''), inside @ ..] => {
                rest = inside;
                while let Some(&byte) = rest.split_off_first().filter(|&byte| byte != quote) {
                    let is_escape = byte == b'\\' && rest.first().is_some_and(|next| next == quote || *next == b'\\');
                    value.push(if is_escape { *rest.split_off_first()? } else { byte });
                }
            }
            _ => {
                let length =
                    rest.iter().position(|&byte| byte == b';' || byte.is_ascii_whitespace()).unwrap_or(rest.len());
                value.extend_from_slice(rest.split_off(..length)?);
            }
        }
        if name.eq_ignore_ascii_case(wanted.as_bytes()) {
            return Some(value);
        }
    }
}

/// Lines may end with or without a carriage return.
fn parts<'a>(body: &'a [u8], boundary: &[u8]) -> impl Iterator<Item = Part<'a>> + use<'a> {
    let delimiter = [b"\n--", boundary].concat();
    let first =
        if body.starts_with(&delimiter[1..]) { Some(0) } else { memmem::find(body, &delimiter).map(|at| at + 1) };
    let mut rest = first.map(|start| &body[start + delimiter.len() - 1..]);
    std::iter::from_fn(move || {
        let text = rest.take().filter(|text| !text.starts_with(b"--"))?;
        let end = memmem::find(text, &delimiter);
        rest = end.map(|end| &text[end + delimiter.len()..]);
        // The line end before the delimiter may also be the one that closes the headers.
        let text = &text[..end.map_or(text.len(), |end| end + 1)];
        let mut line_starts = memchr::memchr_iter(b'\n', text).map(|at| at + 1);
        let blank = line_starts.find(|&start| matches!(text[start..], [b'\n', ..] | [b'\r', b'\n', ..]))?;
        let mut contents = &text[blank + if text[blank] == b'\r' { 2 } else { 1 }..];
        if end.is_some() {
            contents = contents.strip_suffix(b"\r\n").or(contents.strip_suffix(b"\n")).unwrap_or(contents);
        }
        Some(Part { headers: &text[..blank], contents, is_whole: end.is_some() })
    })
}

pub fn parse(content_type: &[u8], body: &[u8]) -> Result<Form, Refusal> {
    let boundary = parameter(content_type, "boundary")
        .ok_or(Refusal::Malformed("Missing boundary in multipart/form-data POST data"))?;
    let (most_fields, most_files) = (MOST_VARIABLES.int(), setting("max_file_uploads").int());
    let most_parts =
        Some(setting("max_multipart_body_parts").int()).filter(|&most| most >= 0).unwrap_or(most_fields + most_files);
    let (mut form, mut fields, mut files, mut form_limit) = (Form::default(), 0, 0, 0);
    for (part, count) in parts(body, &boundary).zip(1..) {
        if count > most_parts {
            return Err(Refusal::PastLimit("max_multipart_body_parts"));
        }
        let Some(disposition) = part.header("Content-Disposition") else { continue };
        let name = parameter(disposition, "name");
        if let Some(path) = parameter(disposition, "filename") {
            files += i64::from(!path.is_empty());
            if files > most_files {
                return Err(Refusal::PastLimit("max_file_uploads"));
            }
            if setting("file_uploads").is_on() {
                add_file(&mut form, &name.unwrap_or_else(|| (files - 1).to_string().into()), &path, &part, form_limit);
            }
        } else if let Some(name) = name {
            fields += 1;
            if fields > most_fields {
                return Err(Refusal::PastLimit("max_input_vars"));
            }
            if name.eq_ignore_ascii_case(b"MAX_FILE_SIZE") {
                form_limit = numeric::leading_int(part.contents);
            }
            set_variable(&mut form.fields, &name, part.contents.into());
        }
    }
    Ok(form)
}

/// Gives the temporary file, or an `UPLOAD_ERR_` number.
fn store(path: &[u8], part: &Part, form_limit: i64) -> Result<Str, i64> {
    let exceeds = |limit: i64| limit > 0 && part.contents.len() as i64 > limit;
    match () {
        _ if path.is_empty() => return Err(UPLOAD_ERR_NO_FILE),
        _ if exceeds(setting("upload_max_filesize").int()) => return Err(UPLOAD_ERR_INI_SIZE),
        _ if exceeds(form_limit) => return Err(UPLOAD_ERR_FORM_SIZE),
        _ if !part.is_whole => return Err(UPLOAD_ERR_PARTIAL),
        _ => {}
    }
    let mut folders =
        setting("upload_tmp_dir").get().into_iter().filter(|folder| !folder.is_empty()).chain([sys_get_temp_dir()]);
    let (mut file, stored) = folders.find_map(|folder| create_unique(&folder, b"php")).ok_or(UPLOAD_ERR_NO_TMP_DIR)?;
    uploads::add(stored.clone());
    file.write_all(part.contents).map_or(Err(UPLOAD_ERR_CANT_WRITE), |()| Ok(stored))
}

/// The facts about `a[b]` go under `a[name][b]`, `a[type][b]` and so on.
fn add_file(form: &mut Form, name: &[u8], path: &[u8], part: &Part, form_limit: i64) {
    let (variable, keys) = name.split_at(memchr(b'[', name).unwrap_or(name.len()));
    // Any other brackets would let the client write over those facts.
    let is_key = |key: &[u8]| key.starts_with(b"[") && key.ends_with(b"]") && !key[1..].contains(&b'[');
    if variable.contains(&b']') || !keys.split_inclusive(|&byte| byte == b']').all(is_key) {
        return;
    }
    let stored = store(path, part, form_limit);
    let kind = if stored.is_ok() { part.header("Content-Type").unwrap_or_default() } else { &[] };
    let facts: [(&str, Value); 6] = [
        ("name", path.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or_default().into()),
        ("full_path", path.into()),
        ("type", kind.split(|&byte| byte == b';').next().unwrap_or_default().into()),
        ("tmp_name", stored.clone().unwrap_or_default().into()),
        ("error", stored.clone().err().unwrap_or(UPLOAD_ERR_OK).into()),
        ("size", if stored.is_ok() { part.contents.len() } else { 0 }.into()),
    ];
    for (fact, value) in facts {
        set_variable(&mut form.files, &[variable, b"[", fact.as_bytes(), b"]", keys].concat(), value);
    }
}
