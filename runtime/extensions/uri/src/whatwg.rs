//! `Uri\WhatWg\Url`, on the `url` crate.

mod host_validation;
mod validation;

use std::fmt::Write;

use sengi_core::error::throw;
use sengi_core::{Array, Class, Object, Reference, Str, Thrown, Throws, builtin, prelude};
use url::{Position, Url, quirks};

use self::validation::Findings;
use crate::immutable::{self, initialize, value_of, wrap};

prelude!("whatwg.php");

fn url_of(this: &Object) -> Throws<&Url> {
    value_of(this)
}

/// The text, with escapes for the bytes that are not UTF-8.
fn as_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            // Writing to a string cannot fail.
            write!(text, "%{byte:02X}").ok();
        }
    }
    text
}

fn text_or_empty(bytes: Option<&[u8]>) -> String {
    as_text(bytes.unwrap_or_default())
}

/// The standard has come to escape a caret in a path, and the crate has yet to follow.
fn with_escaped_carets(mut url: Url) -> Url {
    if !url.cannot_be_a_base() && url.path().contains('^') {
        url.set_path(&url.path().replace('^', "%5E"));
    }
    url
}

fn read(text: &[u8], base: Option<&Url>) -> Option<Url> {
    Url::options().base_url(base).parse(&as_text(text)).ok().map(with_escaped_carets)
}

fn malformed(component: &str, findings: &Findings) -> Thrown {
    let cause = findings.failure().map(|kind| format!(" ({kind})")).unwrap_or_default();
    let message = format!("The specified {component} is malformed{cause}");
    let class = Class::builtin("Uri\\WhatWg\\InvalidUrlException");
    let exception = findings.to_array().and_then(|errors| class.construct(Array::of([message.into(), errors.into()])));
    exception.map_or_else(|thrown| thrown, throw)
}

/// Reads a URL or throws, and tells of the flaws that it has all the same.
fn require(text: &[u8], base: Option<&Url>, soft_errors: Option<&Reference>) -> Throws<Url> {
    let url = read(text, base).ok_or_else(|| malformed("URI", &Findings::in_url(text, base)))?;
    if let Some(soft_errors) = soft_errors {
        soft_errors.set(Findings::in_url(text, base).to_array()?)?;
    }
    Ok(url)
}

/// A copy with a change. Where a URL cannot have a component, the standard says to ignore the change.
fn changed<R>(this: &Object, change: impl FnOnce(&mut Url) -> R) -> Throws<Object> {
    let mut url = url_of(this)?.clone();
    change(&mut url);
    Ok(wrap(this.class(), with_escaped_carets(url)))
}

fn filled(text: &str) -> Option<Str> {
    (!text.is_empty()).then(|| text.into())
}

fn ascii_host(url: &Url) -> Option<&str> {
    url.has_authority().then(|| quirks::hostname(url))
}

fn unicode_host(url: &Url) -> Option<String> {
    let ascii = ascii_host(url)?;
    let unicode = if url.is_special() { url.domain().map(quirks::domain_to_unicode) } else { None };
    Some(unicode.filter(|host| !host.is_empty()).unwrap_or_else(|| ascii.to_ascii_lowercase()))
}

#[builtin(name = "Uri\\WhatWg\\Url::parse", returns = "?static")]
fn parse(
    this: Class,
    uri: &[u8],
    #[name("baseUrl")]
    #[php("?Uri\\WhatWg\\Url")]
    #[default(null)]
    base: Option<&Object>,
    #[optional] errors: Option<&Reference>,
) -> Throws<Option<Object>> {
    let base = base.map(url_of).transpose()?;
    if let Some(errors) = errors {
        errors.set(Findings::in_url(uri, base).to_array()?)?;
    }
    Ok(read(uri, base).map(|url| wrap(this, url)))
}

#[builtin(name = "Uri\\WhatWg\\Url::__construct", returns = "")]
fn construct(
    this: &Object,
    uri: &[u8],
    #[name("baseUrl")]
    #[php("?Uri\\WhatWg\\Url")]
    #[default(null)]
    base: Option<&Object>,
    #[name("softErrors")]
    #[optional]
    soft_errors: Option<&Reference>,
) -> Throws<()> {
    initialize(this, require(uri, base.map(url_of).transpose()?, soft_errors)?)
}

#[builtin(name = "Uri\\WhatWg\\Url::getScheme")]
fn get_scheme(this: &Object) -> Throws<Str> {
    Ok(url_of(this)?.scheme().into())
}

#[builtin(name = "Uri\\WhatWg\\Url::withScheme", returns = "static")]
fn with_scheme(this: &Object, scheme: &[u8]) -> Throws<Object> {
    let mut text = as_text(scheme).replace(['\t', '\n', '\r'], "");
    text.push(':');
    if validation::scheme_in(text.as_bytes()).is_none() {
        return Err(malformed("scheme", &Findings::default()));
    }
    changed(this, |url| quirks::set_protocol(url, &text))
}

#[builtin(name = "Uri\\WhatWg\\Url::getUsername")]
fn get_username(this: &Object) -> Throws<Option<Str>> {
    Ok(filled(url_of(this)?.username()))
}

#[builtin(name = "Uri\\WhatWg\\Url::withUsername", returns = "static")]
fn with_username(this: &Object, username: Option<&[u8]>) -> Throws<Object> {
    changed(this, |url| quirks::set_username(url, &text_or_empty(username)))
}

#[builtin(name = "Uri\\WhatWg\\Url::getPassword")]
fn get_password(this: &Object) -> Throws<Option<Str>> {
    Ok(url_of(this)?.password().and_then(filled))
}

#[builtin(name = "Uri\\WhatWg\\Url::withPassword", returns = "static")]
fn with_password(this: &Object, password: Option<&[u8]>) -> Throws<Object> {
    changed(this, |url| quirks::set_password(url, &text_or_empty(password)))
}

#[builtin(name = "Uri\\WhatWg\\Url::getAsciiHost")]
fn get_ascii_host(this: &Object) -> Throws<Option<Str>> {
    Ok(ascii_host(url_of(this)?).map(Str::from))
}

#[builtin(name = "Uri\\WhatWg\\Url::getUnicodeHost")]
fn get_unicode_host(this: &Object) -> Throws<Option<String>> {
    Ok(unicode_host(url_of(this)?))
}

#[builtin(name = "Uri\\WhatWg\\Url::withHost", returns = "static")]
fn with_host(this: &Object, host: Option<&[u8]>) -> Throws<Object> {
    let mut url = url_of(this)?.clone();
    if !url.cannot_be_a_base() && quirks::set_hostname(&mut url, &text_or_empty(host)).is_err() {
        return Err(malformed("host", &Findings::in_host(host.unwrap_or_default(), &url)));
    }
    Ok(wrap(this.class(), url))
}

#[builtin(name = "Uri\\WhatWg\\Url::getPort")]
fn get_port(this: &Object) -> Throws<Option<i64>> {
    Ok(url_of(this)?.port().map(i64::from))
}

#[builtin(name = "Uri\\WhatWg\\Url::withPort", returns = "static")]
fn with_port(this: &Object, port: Option<i64>) -> Throws<Object> {
    match port.map(u16::try_from).transpose() {
        Ok(port) => changed(this, |url| quirks::set_port(url, &port.map(|port| port.to_string()).unwrap_or_default())),
        Err(_) if port < Some(0) => Err(malformed("port", &Findings::default())),
        Err(_) => Err(malformed("port", &Findings::of_large_port())),
    }
}

#[builtin(name = "Uri\\WhatWg\\Url::getPath")]
fn get_path(this: &Object) -> Throws<Str> {
    Ok(url_of(this)?.path().into())
}

#[builtin(name = "Uri\\WhatWg\\Url::withPath", returns = "static")]
fn with_path(this: &Object, path: &[u8]) -> Throws<Object> {
    changed(this, |url| quirks::set_pathname(url, &as_text(path)))
}

#[builtin(name = "Uri\\WhatWg\\Url::getQuery")]
fn get_query(this: &Object) -> Throws<Option<Str>> {
    Ok(url_of(this)?.query().map(Str::from))
}

#[builtin(name = "Uri\\WhatWg\\Url::withQuery", returns = "static")]
fn with_query(this: &Object, query: Option<&[u8]>) -> Throws<Object> {
    changed(this, |url| quirks::set_search(url, &text_or_empty(query)))
}

#[builtin(name = "Uri\\WhatWg\\Url::getFragment")]
fn get_fragment(this: &Object) -> Throws<Option<Str>> {
    Ok(url_of(this)?.fragment().map(Str::from))
}

#[builtin(name = "Uri\\WhatWg\\Url::withFragment", returns = "static")]
fn with_fragment(this: &Object, fragment: Option<&[u8]>) -> Throws<Object> {
    changed(this, |url| quirks::set_hash(url, &text_or_empty(fragment)))
}

#[builtin(name = "Uri\\WhatWg\\Url::toAsciiString")]
fn to_ascii_string(this: &Object) -> Throws<Str> {
    Ok(url_of(this)?.as_str().into())
}

#[builtin(name = "Uri\\WhatWg\\Url::toUnicodeString")]
fn to_unicode_string(this: &Object) -> Throws<String> {
    let url = url_of(this)?;
    let Some(host) = unicode_host(url) else { return Ok(url.as_str().to_owned()) };
    Ok([&url[..Position::BeforeHost], &host, &url[Position::AfterHost..]].concat())
}

#[builtin(name = "Uri\\WhatWg\\Url::resolve", returns = "static")]
fn resolve(
    this: &Object,
    uri: &[u8],
    #[name("softErrors")]
    #[optional]
    soft_errors: Option<&Reference>,
) -> Throws<Object> {
    Ok(wrap(this.class(), require(uri, Some(url_of(this)?), soft_errors)?))
}

#[builtin(name = "Uri\\WhatWg\\Url::__serialize")]
fn serialize(this: &Object) -> Throws<Array> {
    Ok(immutable::serialized(url_of(this)?.as_str()))
}

#[builtin(name = "Uri\\WhatWg\\Url::__unserialize")]
fn unserialize(this: &Object, data: &Array) -> Throws<()> {
    immutable::unserialize(this, data, |text| read(text, None))
}

#[builtin(name = "Uri\\WhatWg\\Url::__debugInfo")]
fn debug_info(this: &Object) -> Throws<Array> {
    Ok(immutable::labelled([
        get_scheme(this)?.into(),
        get_username(this)?.into(),
        get_password(this)?.into(),
        get_ascii_host(this)?.into(),
        get_port(this)?.into(),
        get_path(this)?.into(),
        get_query(this)?.into(),
        get_fragment(this)?.into(),
    ]))
}
