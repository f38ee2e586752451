//! Which wrapper each URL scheme has.

use std::cell::{LazyCell, RefCell};

use sengi_core::error::{argument_type_error, notice, warning};
use sengi_core::{Array, Class, Global, Raw, Str, Throws, builtin, constants, registry};

use super::protocol::PROTOCOLS;
use super::{ALLOW_URL_FOPEN, Wrapper};
use crate::refuse;

constants! {
    const STREAM_IS_URL: i64 = 1;
}

fn built_in() -> impl Iterator<Item = (&'static str, Wrapper)> {
    let own = [("php", Wrapper::Php), ("file", Wrapper::Plain), ("glob", Wrapper::Glob), ("data", Wrapper::Data)];
    let others = registry::present(&PROTOCOLS).map(|&protocol| (protocol.scheme(), Wrapper::Protocol(protocol)));
    own.into_iter().chain(others)
}

type Registry = RefCell<Vec<(Str, Wrapper)>>;

static WRAPPERS: Global<LazyCell<Registry>> =
    Global::new(LazyCell::new(|| RefCell::new(built_in().map(|(scheme, wrapper)| (scheme.into(), wrapper)).collect())));

fn registered(scheme: &[u8]) -> Option<Wrapper> {
    WRAPPERS.borrow().iter().find(|(name, _)| name.as_bytes() == scheme).map(|&(_, wrapper)| wrapper)
}

/// Whether paths still mean files.
pub fn has_plain_files() -> bool {
    registered(b"file") == Some(Wrapper::Plain)
}

fn is_scheme_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+-.".contains(byte)
}

pub fn scheme_of(url: &[u8]) -> Option<&[u8]> {
    let (scheme, rest) = url.split_at(url.iter().take_while(|byte| is_scheme_byte(byte)).count());
    (scheme.len() > 1 && rest.starts_with(b"://") || url.starts_with(b"data:")).then_some(scheme)
}

/// The wrapper for a URL, and the URL as that wrapper takes it.
pub fn locate(url: &[u8]) -> Throws<(Wrapper, &[u8])> {
    let for_files = registered(b"file").unwrap_or(Wrapper::Disabled);
    let Some(scheme) = scheme_of(url) else { return Ok((for_files, url)) };
    match registered(scheme).or_else(|| registered(&scheme.to_ascii_lowercase())) {
        Some(Wrapper::Plain) => {
            let rest = &url[b"file://".len()..];
            let path = rest.strip_prefix(b"localhost").filter(|path| path.starts_with(b"/")).unwrap_or(rest);
            let is_local = matches!(path, [] | [b'/', ..]);
            let path = if path.is_empty() { b"/" } else { path };
            Ok(if is_local { (Wrapper::Plain, path) } else { (Wrapper::RemoteFile, url) })
        }
        Some(wrapper) if wrapper.is_remote() && !ALLOW_URL_FOPEN.is_on() => Ok((Wrapper::Forbidden, url)),
        Some(wrapper) => Ok((wrapper, url)),
        None => {
            let scheme = Raw(scheme);
            warning(format_args!(
                "Unable to find the wrapper \"{scheme}\" - did you forget to enable it when you configured PHP?"
            ))?;
            Ok((for_files, url))
        }
    }
}

#[builtin(alias = "stream_register_wrapper")]
fn stream_wrapper_register(protocol: &Str, class: &Str, #[default(0)] flags: i64) -> Throws<bool> {
    let not_a_class = || argument_type_error(2, format_args!("must be a valid class name, {class} given"));
    let class = Class::find(class)?.ok_or_else(not_a_class)?;
    if registered(protocol).is_some() {
        return refuse(format_args!("Protocol {protocol}:// is already defined."));
    }
    if !protocol.iter().all(is_scheme_byte) {
        let name = class.name();
        return refuse(format_args!(
            "Invalid protocol scheme specified. Unable to register wrapper class {name} to {protocol}://"
        ));
    }
    WRAPPERS.borrow_mut().push((protocol.clone(), Wrapper::User { class, is_remote: flags & STREAM_IS_URL != 0 }));
    Ok(true)
}

#[builtin]
fn stream_wrapper_unregister(protocol: &Str) -> Throws<bool> {
    if registered(protocol).is_none() {
        return refuse(format_args!("Unable to unregister protocol {protocol}://"));
    }
    WRAPPERS.borrow_mut().retain(|(name, _)| name != protocol);
    Ok(true)
}

#[builtin]
fn stream_wrapper_restore(protocol: &Str) -> Throws<bool> {
    let Some((_, original)) = built_in().find(|(name, _)| protocol == *name) else {
        return refuse(format_args!("{protocol}:// never existed, nothing to restore"));
    };
    if registered(protocol) == Some(original) {
        return notice(format_args!("{protocol}:// was never changed, nothing to restore")).map(|()| true);
    }
    let mut wrappers = WRAPPERS.borrow_mut();
    wrappers.retain(|(name, _)| name != protocol);
    wrappers.push((protocol.clone(), original));
    Ok(true)
}

#[builtin]
fn stream_get_wrappers() -> Array {
    Array::list(WRAPPERS.borrow().iter().map(|(scheme, _)| scheme.clone()))
}
