//! The `session.*` settings, and the functions that stand for one of them.

use std::ops::RangeInclusive;

use sengi_core::error::{deprecated, warning};
use sengi_core::setting::{Setting, is_on, quantity};
use sengi_core::value::numeric::leading_int;
use sengi_core::{OrFalse, Path, Raw, Str, Throws, basedir, builtin, settings};
use sengi_files::refuse;

use crate::format::Format;
use crate::state::{is_idle, may_change};
use crate::store::{self, files};

/// A setting that takes any value, until a session is active or output has begun.
const fn plain(name: &'static str, default: &'static str) -> Setting {
    Setting::new(name, default).validated(|_| is_in_time())
}

fn is_in_time() -> Throws<bool> {
    may_change("ini settings")
}

settings! {
    pub SAVE_PATH = Setting::new("session.save_path", "").validated(|path| {
        let folder = files::folder_in(path);
        Ok(is_in_time()? && !path.contains(&0) && (folder.is_empty() || basedir::check(folder)?))
    });
    pub NAME = Setting::new("session.name", "PHPSESSID").validated(|name| Ok(is_in_time()? && accept_name(name)?));
    pub SAVE_HANDLER = Setting::new("session.save_handler", "files")
        .validated(|name| Ok(is_in_time()? && store::accept_setting(name)?));
    pub AUTO_START = Setting::new("session.auto_start", "0").only_per_directory();
    pub GC_PROBABILITY = Setting::new("session.gc_probability", "1").of_quantity().validated(|text| {
        require(quantity(text) >= 0, "session.gc_probability must be greater than or equal to 0")
    });
    pub GC_DIVISOR = Setting::new("session.gc_divisor", "100")
        .of_quantity()
        .validated(|text| require(quantity(text) > 0, "session.gc_divisor must be greater than 0"));
    pub GC_MAXLIFETIME = plain("session.gc_maxlifetime", "1440").of_quantity();
    pub SERIALIZE_HANDLER = Setting::new("session.serialize_handler", "php").validated(|name| {
        require(Format::named(name).is_some(), format_args!("Serialization handler \"{}\" cannot be found", Raw(name)))
    });
    pub COOKIE_LIFETIME = Setting::new("session.cookie_lifetime", "0")
        .of_quantity()
        .validated(|text| require(leading_int(text) >= 0, "CookieLifetime cannot be negative"));
    pub COOKIE_PATH = plain("session.cookie_path", "/");
    pub COOKIE_DOMAIN = plain("session.cookie_domain", "");
    pub COOKIE_SECURE = plain("session.cookie_secure", "0");
    pub COOKIE_PARTITIONED = plain("session.cookie_partitioned", "0");
    pub COOKIE_HTTPONLY = plain("session.cookie_httponly", "0");
    pub COOKIE_SAMESITE = plain("session.cookie_samesite", "");
    pub USE_COOKIES = plain("session.use_cookies", "1");
    pub USE_ONLY_COOKIES = Setting::new("session.use_only_cookies", "1")
        .validated(|text| discourage(!is_on(text), "Disabling session.use_only_cookies"));
    pub USE_STRICT_MODE = plain("session.use_strict_mode", "0");
    pub REFERER_CHECK = Setting::new("session.referer_check", "")
        .validated(|text| discourage(!text.is_empty(), "Usage of session.referer_check"));
    pub CACHE_LIMITER = plain("session.cache_limiter", "nocache");
    pub CACHE_EXPIRE = plain("session.cache_expire", "180").of_quantity();
    USE_TRANS_SID = Setting::new("session.use_trans_sid", "0").validated(|text| {
        Ok(discourage(is_on(text), "Enabling session.use_trans_sid")?
            && require(!is_on(text), "session.use_trans_sid is not implemented")?)
    });
    pub SID_LENGTH = Setting::new("session.sid_length", "32")
        .validated(|text| accept_id_shape("session.sid_length", text, 32, 22..=256));
    pub SID_BITS = Setting::new("session.sid_bits_per_character", "4")
        .validated(|text| accept_id_shape("session.sid_bits_per_character", text, 4, 4..=6));
    pub LAZY_WRITE = plain("session.lazy_write", "1");
}

// A program only starts once its uploads are complete, so there is no progress to tell.
settings! {
    PROGRESS_ENABLED = Setting::new("session.upload_progress.enabled", "1").only_per_directory();
    PROGRESS_CLEANUP = Setting::new("session.upload_progress.cleanup", "1").only_per_directory();
    PROGRESS_PREFIX = Setting::new("session.upload_progress.prefix", "upload_progress_").only_per_directory();
    PROGRESS_NAME = Setting::new("session.upload_progress.name", "PHP_SESSION_UPLOAD_PROGRESS").only_per_directory();
    PROGRESS_FREQUENCY = Setting::new("session.upload_progress.freq", "1%").only_per_directory();
    PROGRESS_INTERVAL = Setting::new("session.upload_progress.min_freq", "1").only_per_directory();
}

fn require(is_valid: bool, complaint: impl std::fmt::Display) -> Throws<bool> {
    if !is_in_time()? {
        return Ok(false);
    }
    if is_valid { Ok(true) } else { refuse(complaint) }
}

fn discourage(is_outdated: bool, subject: &str) -> Throws<bool> {
    if !is_in_time()? {
        return Ok(false);
    }
    if is_outdated {
        deprecated(format_args!("{subject} INI setting is deprecated"))?;
    }
    Ok(true)
}

fn accept_id_shape(name: &str, text: &[u8], usual: i64, allowed: RangeInclusive<i64>) -> Throws<bool> {
    let number = str::from_utf8(text).ok().and_then(|text| text.trim_start().parse().ok());
    let (least, most) = (allowed.start(), allowed.end());
    Ok(discourage(leading_int(text) != usual, name)?
        && require(
            number.is_some_and(|number| allowed.contains(&number)),
            format_args!("session.configuration \"{name}\" must be between {least} and {most}"),
        )?)
}

/// A name must come back unchanged as a key of `$_COOKIE`.
fn accept_name(name: &[u8]) -> Throws<bool> {
    let is_numeric =
        name.iter().any(u8::is_ascii_digit) && str::from_utf8(name).is_ok_and(|it| it.parse::<f64>().is_ok());
    if !name.is_empty() && !is_numeric && !name.iter().any(|byte| b"\0=,;.[ \t\r\n\x0b\x0c".contains(byte)) {
        return Ok(true);
    }
    let rule =
        r#"must not be numeric, empty, contain null bytes or any of the following characters "=,;.[ \t\r\n\013\014""#;
    warning(format_args!("session.name \"{}\" {rule}", Str::new(name).up_to_nul())).map(|()| false)
}

/// Gives a setting's value, and then changes it.
fn exchange(setting: &Setting, subject: &str, value: Option<&Str>) -> Throws<OrFalse<Str>> {
    let earlier = setting.text();
    if let Some(value) = value {
        if !may_change(subject)? {
            return Ok(OrFalse::FALSE);
        }
        setting.set(value.clone())?;
    }
    Ok(OrFalse::some(earlier))
}

#[builtin]
fn session_name(#[default(null)] name: Option<Path>) -> Throws<OrFalse<Str>> {
    exchange(&NAME, "name", name.map(|name| name.0))
}

#[builtin]
fn session_save_path(#[default(null)] path: Option<Path>) -> Throws<OrFalse<Str>> {
    exchange(&SAVE_PATH, "save path", path.map(|path| path.0))
}

#[builtin]
fn session_cache_limiter(#[default(null)] value: Option<&Str>) -> Throws<OrFalse<Str>> {
    exchange(&CACHE_LIMITER, "cache limiter", value)
}

#[builtin]
fn session_cache_expire(#[default(null)] value: Option<i64>) -> Throws<OrFalse<i64>> {
    let earlier = CACHE_EXPIRE.int();
    match value {
        Some(minutes) if is_idle("cache expiration")? => {
            let outcome = exchange(&CACHE_EXPIRE, "cache expiration", Some(&Str::from_int(minutes)))?;
            Ok(outcome.0.map(|_| earlier).into())
        }
        _ => Ok(OrFalse::some(earlier)),
    }
}
