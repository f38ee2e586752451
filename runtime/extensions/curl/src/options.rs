//! `curl_setopt`. libcurl knows the type of most options; the rest are PHP's own.

use std::ffi::CString;

use sengi_core::error::{argument_error, argument_type_error, error, notice, type_error, value_error};
use sengi_core::process::system::c_string;
use sengi_core::{Array, Callable, Key, Object, Resource, Str, Throws, Value, basedir, builtin, stack};
use sengi_files::{Stream, refuse};
use sengi_libcurl::OptionType;

use crate::constants::*;
use crate::form;
use crate::handle::{Handle, Sink};
use crate::share::Shared;

/// Those that null turns off. The others take it for an empty text.
const NULLABLE: [i64; 14] = [
    CURLOPT_CUSTOMREQUEST,
    CURLOPT_FTPPORT,
    CURLOPT_RANGE,
    CURLOPT_FTP_ACCOUNT,
    CURLOPT_RTSP_SESSION_ID,
    CURLOPT_ACCEPT_ENCODING,
    CURLOPT_XOAUTH2_BEARER,
    CURLOPT_UNIX_SOCKET_PATH,
    CURLOPT_ABSTRACT_UNIX_SOCKET,
    CURLOPT_DOH_URL,
    CURLOPT_KRBLEVEL,
    CURLOPT_USERPWD,
    CURLOPT_USERNAME,
    CURLOPT_PASSWORD,
];
/// Those to which `open_basedir` applies.
const PATHS: [i64; 10] = [
    CURLOPT_COOKIEFILE,
    CURLOPT_COOKIEJAR,
    CURLOPT_SSLCERT,
    CURLOPT_SSLKEY,
    CURLOPT_CRLFILE,
    CURLOPT_ISSUERCERT,
    CURLOPT_NETRC_FILE,
    CURLOPT_ALTSVC,
    CURLOPT_HSTS,
    CURLOPT_RANDOM_FILE,
];
const FILE_IS_BARRED: &str = "CURLPROTO_FILE cannot be activated when an open_basedir is set";

/// The name of an option, for a message.
fn name_of(option: i64) -> &'static str {
    let is_it = |constant: &&sengi_core::constant::BuiltinConstant| {
        constant.name.starts_with("CURLOPT_") && (constant.value)().as_int() == Some(option)
    };
    sengi_core::constant::builtins().find(is_it).map_or("", |constant| constant.name)
}

fn in_function(message: impl std::fmt::Display) -> String {
    format!("{}(): {message}", stack::running_name())
}

pub fn set_text(handle: &Handle, option: i64, value: &Value) -> Throws<bool> {
    if value.is_null() && NULLABLE.contains(&option) {
        return Ok(handle.note(handle.easy.set_text(option, None)));
    }
    let text = value.to_str()?;
    let own = CString::new(text.as_bytes())
        .map_err(|_| value_error(in_function("cURL option must not contain any null bytes")))?;
    if PATHS.contains(&option) && !text.is_empty() && !basedir::check(&text)? {
        return Ok(false);
    }
    let is_file = |name: &[u8]| [&b"file"[..], b"all"].iter().any(|word| name.trim_ascii().eq_ignore_ascii_case(word));
    if matches!(option, CURLOPT_PROTOCOLS_STR | CURLOPT_REDIR_PROTOCOLS_STR)
        && basedir::is_in_effect()
        && text.split(|&byte| byte == b',').any(is_file)
    {
        return refuse("The FILE protocol cannot be activated when an open_basedir is set");
    }
    Ok(handle.note(handle.easy.set_text(option, Some(&own))))
}

fn set_integer(handle: &Handle, option: i64, mut value: i64) -> Throws<bool> {
    match option {
        CURLOPT_SSL_VERIFYHOST if value == 1 => {
            notice("CURLOPT_SSL_VERIFYHOST no longer accepts the value 1, value 2 will be used instead")?;
            value = 2;
        }
        CURLOPT_PROTOCOLS | CURLOPT_REDIR_PROTOCOLS if value & CURLPROTO_FILE != 0 && basedir::is_in_effect() => {
            return refuse(FILE_IS_BARRED);
        }
        _ => {}
    }
    Ok(handle.note(handle.easy.set_integer(option, value)))
}

fn set_list(handle: &Handle, option: i64, value: &Value) -> Throws<bool> {
    let wrong = || type_error(in_function(format_args!("The {} option must have an array value", name_of(option))));
    let texts: Throws<Vec<_>> =
        value.as_array().ok_or_else(wrong)?.values().map(|text| Ok(c_string(&text.to_str()?))).collect();
    Ok(handle.note(handle.easy.set_list(option, &texts?)))
}

fn stream_in(value: &Value, option: i64) -> Throws<Option<Resource>> {
    if value.is_null() {
        return Ok(None);
    }
    let noun = if value.as_resource().is_some() { "resource" } else { "argument" };
    let wrong = || type_error(in_function(format_args!("supplied {noun} is not a valid File-Handle resource")));
    let stream = value.as_resource().and_then(Resource::state::<Stream>).ok_or_else(wrong)?;
    if option != CURLOPT_INFILE && stream.mode.starts_with(b"r") && !stream.mode.contains(&b'+') {
        return Err(value_error(in_function("The provided file handle must be writable")));
    }
    Ok(value.as_resource().cloned())
}

pub fn set_stream(handle: &Handle, option: i64, stream: Option<Resource>) {
    let mut choices = handle.choices.borrow_mut();
    let sink = if stream.is_some() { Sink::Stream } else { Sink::Default };
    match option {
        CURLOPT_FILE => choices.body = sink,
        CURLOPT_WRITEHEADER => choices.headers = sink,
        _ => {}
    }
    let _old = match stream {
        Some(stream) => choices.streams.insert(option, stream),
        None => choices.streams.remove(&option),
    };
    // Dropping the old one can run PHP code.
    drop(choices);
}

fn set_callback(handle: &Handle, option: i64, value: &Value, argument: usize) -> Throws<()> {
    let wrong = |why: &dyn std::fmt::Display| {
        argument_type_error(argument, format_args!("must be a valid callback for option {}, {why}", name_of(option)))
    };
    let callback = if value.is_null() { None } else { Some(Callable::resolve(value)?.map_err(|why| wrong(&why))?) };
    let mut choices = handle.choices.borrow_mut();
    let sink = if callback.is_some() { Sink::Callback } else { Sink::Default };
    match option {
        CURLOPT_WRITEFUNCTION => choices.body = sink,
        CURLOPT_HEADERFUNCTION => choices.headers = sink,
        _ => {}
    }
    let _old = match callback {
        Some(callback) => choices.callbacks.insert(option, callback),
        None => choices.callbacks.remove(&option),
    };
    drop(choices);
    Ok(())
}

fn set_body(handle: &Handle, value: &Value) -> Throws<bool> {
    let fields = if value.as_object().is_some() { Some(value.to_array()?) } else { value.as_array().cloned() };
    let text = if fields.is_some() { Str::default() } else { value.to_str()? };
    let fields = fields.filter(|fields| !fields.is_empty());
    let _old = std::mem::replace(&mut handle.choices.borrow_mut().form, fields.clone());
    match fields {
        Some(fields) => form::set(handle, &fields),
        None => Ok(handle.note(handle.easy.set_body(&text))),
    }
}

/// `None` for an unknown option. `argument` is the number of the one that has the value.
fn set(handle: &Handle, option: i64, value: &Value, argument: usize) -> Throws<Option<bool>> {
    match option {
        CURLOPT_RETURNTRANSFER => {
            let sink = if value.to_int()? != 0 { Sink::Result } else { Sink::Default };
            handle.choices.borrow_mut().body = sink;
        }
        CURLOPT_SAFE_UPLOAD if !value.is_truthy() => {
            return Err(value_error(in_function("Disabling safe uploads is no longer supported")));
        }
        CURLOPT_SAFE_UPLOAD | BINARY_TRANSFER | CURLOPT_DNS_USE_GLOBAL_CACHE => {}
        CURLOPT_PRIVATE => {
            let _old = handle.choices.borrow_mut().private.replace(value.clone());
        }
        CURLOPT_FILE | CURLOPT_INFILE | CURLOPT_STDERR | CURLOPT_WRITEHEADER => {
            set_stream(handle, option, stream_in(value, option)?)
        }
        CURLOPT_WRITEFUNCTION
        | CURLOPT_HEADERFUNCTION
        | CURLOPT_READFUNCTION
        | CURLOPT_PROGRESSFUNCTION
        | CURLOPT_XFERINFOFUNCTION
        | CURLOPT_DEBUGFUNCTION
        | CURLOPT_PREREQFUNCTION => {
            set_callback(handle, option, value, argument)?;
        }
        CURLOPT_FNMATCH_FUNCTION | CURLOPT_SSH_HOSTKEYFUNCTION => {
            return Err(error(in_function(format_args!("{} is not implemented", name_of(option)))));
        }
        CURLINFO_HEADER_OUT => {
            if handle.choices.borrow().callbacks.contains_key(&CURLOPT_DEBUGFUNCTION) {
                return Err(value_error(
                    "CURLINFO_HEADER_OUT option must not be set when the CURLOPT_DEBUGFUNCTION option is set",
                ));
            }
            let is_on = value.to_int()? == 1;
            handle.choices.borrow_mut().tracks_request = is_on;
            handle.easy.set_integer(CURLOPT_VERBOSE, is_on.into());
        }
        CURLOPT_POSTFIELDS => return set_body(handle, value).map(Some),
        CURLOPT_SHARE => {
            if let Some(shared) = value.as_object().and_then(Object::native::<Shared>) {
                return Ok(Some(handle.note(handle.easy.set_share(shared.share.clone()))));
            }
        }
        _ => {
            let by_type = |kind| match kind {
                OptionType::Integer => set_integer(handle, option, value.to_int()?),
                OptionType::Text => set_text(handle, option, value),
                OptionType::List => set_list(handle, option, value),
                OptionType::Blob => Ok(handle.note(handle.easy.set_blob(option, &value.to_str()?))),
            };
            // An option of a protocol that is not built in fails, but is no mistake.
            let is_known = |&is_set: &bool| is_set || !name_of(option).is_empty();
            return Ok(OptionType::of(option).map(by_type).transpose()?.filter(is_known));
        }
    }
    Ok(Some(handle.note(CURLE_OK)))
}

#[builtin(reads_caller)]
fn curl_setopt(#[php("CurlHandle")] handle: &Object, option: i64, value: &Value) -> Throws<bool> {
    set(Handle::of(handle), option, value, 3)?.ok_or_else(|| argument_error(2, "is not a valid cURL option"))
}

#[builtin(reads_caller)]
fn curl_setopt_array(#[php("CurlHandle")] handle: &Object, options: &Array) -> Throws<bool> {
    for (option, value) in options.iter() {
        let Key::Int(option) = option else { return Err(argument_error(2, "contains an invalid cURL option")) };
        if !set(Handle::of(handle), option, &value, 2)?
            .ok_or_else(|| argument_error(2, "must contain only valid cURL options"))?
        {
            return Ok(false);
        }
    }
    Ok(true)
}
