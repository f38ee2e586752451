//! Static files, from the disk or else from the executable, with conditions and ranges.

use std::fs::File;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hyper::header::*;
use hyper::{Method, Request, StatusCode};

use super::Response;
use super::body::Body;
use crate::site::Site;

enum Source {
    Disk(File),
    Embedded(&'static [u8]),
}

/// What tells one version of a file from another.
struct Version {
    size: u64,
    /// In whole seconds, as HTTP has it.
    modified: SystemTime,
    tag: String,
}

fn open(path: &Path, site: &Site) -> std::io::Result<(Source, Version)> {
    let (source, size, modified) = match File::open(path) {
        Ok(file) => {
            let status = file.metadata()?;
            (Source::Disk(file), status.len(), status.modified()?)
        }
        Err(cause) => {
            let contents = site.embedded(path).ok_or(cause)?;
            (Source::Embedded(contents), contents.len() as u64, std::fs::metadata("/proc/self/exe")?.modified()?)
        }
    };
    let age = modified.min(SystemTime::now()).duration_since(UNIX_EPOCH).unwrap_or_default();
    let tag = format!("\"{:x}-{size:x}\"", modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos());
    Ok((source, Version { size, modified: UNIX_EPOCH + Duration::from_secs(age.as_secs()), tag }))
}

fn content_type(path: &Path) -> String {
    match mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream") {
        "text/javascript" => "application/javascript".into(),
        "text/xml" => "application/xml".into(),
        text if text.starts_with("text/") => format!("{text}; charset=UTF-8"),
        other => other.into(),
    }
}

/// The part that a `Range` header asks for, which is empty if there is none such. Several parts get the whole.
fn wanted_range(header: &str, size: u64) -> Option<Range<u64>> {
    Some(match header.strip_prefix("bytes=")?.trim().split_once('-')? {
        ("", length) => size.saturating_sub(length.parse().ok()?)..size,
        (first, "") => first.parse().ok()?..size,
        (first, last) => {
            let (first, last): (u64, u64) = (first.parse().ok()?, last.parse().ok()?);
            (first <= last).then(|| first..size.min(last.saturating_add(1)))?
        }
    })
}

pub fn serve<B>(request: &Request<B>, path: &Path, site: &Site, max_age: Option<u32>) -> Result<Response, StatusCode> {
    if ![Method::GET, Method::HEAD, Method::POST].contains(request.method()) {
        return Err(StatusCode::METHOD_NOT_ALLOWED);
    }
    let refusal = |cause: std::io::Error| match cause.kind() {
        ErrorKind::NotFound => StatusCode::NOT_FOUND,
        ErrorKind::PermissionDenied => StatusCode::FORBIDDEN,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    };
    let (source, version) = open(path, site).map_err(refusal)?;
    let header = |name: HeaderName| request.headers().get(name).and_then(|value| value.to_str().ok());
    let date = |name| httpdate::parse_http_date(header(name)?).ok();
    let lists_tag =
        |tags: &str| tags.split(',').any(|tag| ["*", &version.tag].contains(&tag.trim().trim_start_matches("W/")));

    let has_changed = header(IF_MATCH)
        .map(|tags| !lists_tag(tags))
        .or(date(IF_UNMODIFIED_SINCE).map(|since| version.modified > since));
    if has_changed == Some(true) {
        return Err(StatusCode::PRECONDITION_FAILED);
    }
    let is_known =
        header(IF_NONE_MATCH).map(lists_tag).or(date(IF_MODIFIED_SINCE).map(|since| version.modified <= since));
    let is_same = header(IF_RANGE).is_none_or(|known| known == version.tag || date(IF_RANGE) == Some(version.modified));
    let range = if is_same { header(RANGE).and_then(|range| wanted_range(range, version.size)) } else { None };

    let mut response = hyper::Response::builder();
    // A plain response has the headers of `php -S`, unless clients are meant to keep it.
    if max_age.is_some() || is_known.is_some() || header(RANGE).is_some() {
        response = response.header(ETAG, &version.tag).header(LAST_MODIFIED, httpdate::fmt_http_date(version.modified));
        response = response.header(ACCEPT_RANGES, "bytes");
    }
    if let Some(seconds) = max_age {
        response = response.header(CACHE_CONTROL, format!("max-age={seconds}"));
    }
    let (response, part) = match range {
        _ if is_known == Some(true) => (response.status(StatusCode::NOT_MODIFIED), 0..0),
        Some(range) if range.is_empty() => (
            response
                .status(StatusCode::RANGE_NOT_SATISFIABLE)
                .header(CONTENT_RANGE, format!("bytes */{}", version.size)),
            0..0,
        ),
        Some(range) => {
            let position = format!("bytes {}-{}/{}", range.start, range.end - 1, version.size);
            (
                response
                    .status(StatusCode::PARTIAL_CONTENT)
                    .header(CONTENT_RANGE, position)
                    .header(CONTENT_TYPE, content_type(path)),
                range,
            )
        }
        None => (response.header(CONTENT_TYPE, content_type(path)), 0..version.size),
    };
    let body = match source {
        Source::Disk(file) => Body::File(file, part),
        Source::Embedded(contents) => Body::whole(&contents[part.start as usize..part.end as usize]),
    };
    response.body(body).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
