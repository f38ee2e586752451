//! As much of URIs as finding one document from another takes.

use sengi_core::Str;

pub fn scheme(uri: &[u8]) -> Option<&[u8]> {
    let length = uri.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte))?;
    (uri[length] == b':' && uri[0].is_ascii_alphabetic()).then(|| &uri[..length])
}

pub fn is_valid(uri: &[u8]) -> bool {
    uri.iter().all(|byte| byte.is_ascii_graphic() && !b"\"<>\\^`{|}".contains(byte))
}

pub fn unescape(uri: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(uri.len());
    let mut rest = uri;
    while let [first, tail @ ..] = rest {
        let digit = |index: usize| char::from(*tail.get(index)?).to_digit(16);
        match (first, digit(0), digit(1)) {
            (b'%', Some(high), Some(low)) => {
                plain.push((high * 16 + low) as u8);
                rest = &tail[2..];
            }
            _ => {
                plain.push(*first);
                rest = tail;
            }
        }
    }
    plain
}

/// Everything up to and with the last slash.
pub fn directory(uri: &[u8]) -> &[u8] {
    &uri[..memchr::memrchr(b'/', uri).map_or(0, |slash| slash + 1)]
}

/// What a document that comes from a string takes for its URL.
pub fn working_directory() -> Option<Str> {
    let directory = sengi_files::path::absolute(b".")?;
    Some(Str::concat(&[directory.strip_suffix(b"/").unwrap_or(&directory), b"/"]))
}

/// The URL of the document that a program names by this path.
pub fn of_path(path: &Str) -> Str {
    let local = path.strip_prefix(b"file://localhost").or(path.strip_prefix(b"file://")).unwrap_or(path);
    if scheme(local).is_some() {
        return path.clone();
    }
    let resolved = sengi_files::path::resolve(local);
    resolved.or_else(|| sengi_files::path::absolute(local).map(Str::from)).unwrap_or_else(|| path.clone())
}

pub fn resolve(reference: &Str, base: Option<&Str>) -> Str {
    let (Some(base), None) = (base, scheme(reference)) else { return reference.clone() };
    if reference.is_empty() {
        return base.clone();
    }
    let path_start = match scheme(base).map(|scheme| scheme.len() + 1) {
        Some(end) if reference.starts_with(b"//") => return Str::concat(&[&base[..end], reference]),
        Some(end) if base[end..].starts_with(b"//") => {
            memchr::memchr(b'/', &base[end + 2..]).map_or(base.len(), |slash| end + 2 + slash)
        }
        end => end.unwrap_or(0),
    };
    let (origin, path) = base.split_at(path_start);
    let joined = match directory(path) {
        _ if reference.starts_with(b"/") => reference.to_vec(),
        b"" if !origin.is_empty() => [b"/", &reference[..]].concat(),
        directory => [directory, reference].concat(),
    };
    let mut segments: Vec<&[u8]> = Vec::new();
    for segment in joined.split(|&byte| byte == b'/') {
        match (segment, segments.last()) {
            (b".", _) => {}
            (b"..", Some(last)) if !last.is_empty() && *last != b".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    Str::concat(&[origin, &segments.join(&b'/')])
}
