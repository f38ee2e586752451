//! Finds the standard's validation errors in a URL's text.
//!
//! The `url` crate decides whether a text is a URL, but does not say where its flaws are. So this walks the text again,
//! only when a program is to see them.

use sengi_core::{Array, Class, Str, Throws};
use url::Url;

use super::host_validation;

/// Each error holds the rest of the text, so a long one would otherwise take memory by the square of its length.
const MOST_SOFT_ERRORS: usize = 100;

struct Finding {
    /// A case of `UrlValidationErrorType`.
    kind: &'static str,
    /// The text from the flaw on.
    context: Str,
    is_failure: bool,
}

/// In the order of the text. At most the last is a failure.
#[derive(Default)]
pub struct Findings(Vec<Finding>);

/// Proof that a failure has been noted, which ends the walk.
pub struct Failed(());

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// HTTP and its like.
    Network,
    File,
    Other,
}

impl Family {
    fn of(scheme: &[u8]) -> Family {
        match scheme {
            b"http" | b"https" | b"ws" | b"wss" | b"ftp" => Family::Network,
            b"file" => Family::File,
            _ => Family::Other,
        }
    }

    fn is_slash(self, byte: u8) -> bool {
        byte == b'/' || (byte == b'\\' && self != Family::Other)
    }

    /// The length of the authority with which a text starts.
    fn authority_length(self, text: &[u8]) -> usize {
        text.iter().position(|&byte| self.is_slash(byte) || b"?#".contains(&byte)).unwrap_or(text.len())
    }
}

/// The scheme with which a text starts, without its colon.
pub fn scheme_in(text: &[u8]) -> Option<&[u8]> {
    let length = text.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte))?;
    (text[0].is_ascii_alphabetic() && text[length] == b':').then(|| &text[..length])
}

/// Where the host ends in a host and port.
fn host_length(text: &[u8]) -> usize {
    let bracketed = if text.starts_with(b"[") { text.iter().take_while(|&&byte| byte != b']').count() } else { 0 };
    bracketed + text[bracketed..].iter().take_while(|&&byte| byte != b':').count()
}

impl Findings {
    pub fn in_url(input: &[u8], base: Option<&Url>) -> Findings {
        let mut findings = Findings::default();
        let start = input.iter().take_while(|&&byte| byte <= b' ').count();
        let padding = input[start..].iter().rev().take_while(|&&byte| byte <= b' ').count();
        let (text, padding) = input[start..].split_at(input.len() - start - padding);
        if start > 0 {
            findings.note("InvalidUrlUnit", input);
        }
        if !padding.is_empty() {
            findings.note("InvalidUrlUnit", padding);
        }
        let is_ignored = |byte: &u8| b"\t\n\r".contains(byte);
        if let Some(first) = text.iter().position(is_ignored) {
            findings.note("InvalidUrlUnit", &text[first..]);
        }
        let text: Vec<_> = text.iter().copied().filter(|byte| !is_ignored(byte)).collect();
        findings.walk(&text, base).ok();
        findings
    }

    /// For a new host of a URL.
    pub fn in_host(text: &[u8], url: &Url) -> Findings {
        let (mut findings, family) = (Findings::default(), Family::of(url.scheme().as_bytes()));
        let length = host_length(&text[..family.authority_length(text)]);
        if length == 0 {
            findings.fail("HostMissing", text).ok();
        } else {
            host_validation::check(&mut findings, text, length, family).ok();
        }
        findings
    }

    pub fn of_large_port() -> Findings {
        let mut findings = Findings::default();
        findings.fail("PortOutOfRange", b"").ok();
        findings
    }

    pub fn note(&mut self, kind: &'static str, context: &[u8]) {
        if self.0.len() < MOST_SOFT_ERRORS {
            self.0.push(Finding { kind, context: Str::new(context).up_to_nul(), is_failure: false });
        }
    }

    pub fn fail(&mut self, kind: &'static str, context: &[u8]) -> Result<(), Failed> {
        self.0.push(Finding { kind, context: Str::new(context).up_to_nul(), is_failure: true });
        Err(Failed(()))
    }

    pub fn failure(&self) -> Option<&'static str> {
        self.0.last().filter(|finding| finding.is_failure).map(|finding| finding.kind)
    }

    /// As `UrlValidationError` objects, the last first.
    pub fn to_array(&self) -> Throws<Array> {
        let mut errors = Array::new();
        for Finding { kind, context, is_failure } in self.0.iter().rev() {
            let kind =
                Class::builtin("Uri\\WhatWg\\UrlValidationErrorType").accessible_constant(&Str::from(*kind), None)?;
            let arguments = Array::of([context.into(), kind.value()?.clone(), (*is_failure).into()]);
            errors.push(Class::builtin("Uri\\WhatWg\\UrlValidationError").construct(arguments)?);
        }
        Ok(errors)
    }

    fn walk(&mut self, text: &[u8], base: Option<&Url>) -> Result<(), Failed> {
        let own_scheme = scheme_in(text);
        let base_scheme =
            base.filter(|base| !base.cannot_be_a_base() || text.starts_with(b"#")).map(|base| base.scheme().as_bytes());
        let Some(scheme) = own_scheme.or(base_scheme).map(<[u8]>::to_ascii_lowercase) else {
            return self.fail("MissingSchemeNonRelativeUrl", text);
        };
        let (family, mut rest) = (Family::of(&scheme), &text[own_scheme.map_or(0, |scheme| scheme.len() + 1)..]);
        let has_two_slashes = rest.starts_with(b"//");
        if own_scheme.is_some() && family != Family::Other && !has_two_slashes {
            self.note("SpecialSchemeMissingFollowingSolidus", rest);
        }
        let slashes = rest.iter().take_while(|&&byte| family.is_slash(byte)).count();
        if family == Family::Network && (slashes >= 2 || base_scheme != Some(&scheme[..])) {
            for surplus in if has_two_slashes { 2 } else { 0 }..slashes {
                self.note("SpecialSchemeMissingFollowingSolidus", &rest[surplus..]);
            }
            rest = self.authority(&rest[slashes..], family)?;
        } else if slashes >= 2 {
            rest = self.authority(&rest[2..], family)?;
        }
        self.units(rest, family);
        Ok(())
    }

    /// Gives what follows the authority.
    fn authority<'a>(&mut self, text: &'a [u8], family: Family) -> Result<&'a [u8], Failed> {
        let end = family.authority_length(text);
        let rest = &text[end..];
        if family == Family::File {
            match text[..end] {
                [] => {}
                [letter, b':' | b'|'] if letter.is_ascii_alphabetic() => {
                    self.note("FileInvalidWindowsDriveLetterHost", text)
                }
                _ => host_validation::check(self, text, end, family)?,
            }
            return Ok(rest);
        }
        let mut start = 0;
        for at in (0..end).filter(|&at| text[at] == b'@') {
            self.note("InvalidCredentials", &text[at..]);
            start = at + 1;
        }
        let length = host_length(&text[start..end]);
        if length == 0 && (end > 0 || family == Family::Network) {
            self.fail("HostMissing", &text[start..])?;
        }
        host_validation::check(self, &text[start..], length, family)?;
        let port = (start + length + 1).min(end);
        if let Some(stray) = (port..end).find(|&at| !text[at].is_ascii_digit()) {
            self.fail("PortInvalid", &text[stray..])?;
        }
        if port < end && String::from_utf8_lossy(&text[port..end]).parse::<u16>().is_err() {
            self.fail("PortOutOfRange", rest)?;
        }
        Ok(rest)
    }

    /// Checks a path, a query and a fragment.
    fn units(&mut self, text: &[u8], family: Family) {
        let path_length = text.iter().take_while(|byte| !b"?#".contains(byte)).count();
        let fragment = text.iter().position(|&byte| byte == b'#');
        for (at, &byte) in text.iter().enumerate() {
            let is_valid = match byte {
                b'\\' if at < path_length && family != Family::Other => {
                    self.note("InvalidReverseSoldius", &text[at..]);
                    continue;
                }
                b'%' => text.get(at + 1..at + 3).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
                b'#' => fragment == Some(at),
                _ => {
                    byte.is_ascii_alphanumeric()
                        || b"!$&'()*+,-./:;=?@_~".contains(&byte)
                        || matches!(byte, 0x80..=0xf4)
                }
            };
            if !is_valid {
                self.note("InvalidUrlUnit", &text[at..]);
            }
        }
    }
}
