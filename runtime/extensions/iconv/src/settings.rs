//! The character sets that apply where a call names none.

use sengi_core::error::deprecated;
use sengi_core::setting::Setting;
use sengi_core::{Array, Str, Throws, Value, builtin, constants, settings};

use crate::converter::{Failure, NAME_LIMIT};

constants! {
    const ICONV_IMPL: &str = "glibc";
    const ICONV_VERSION: &str = "1.18";
}

settings! {
    INPUT = Setting::new("iconv.input_encoding", "").validated(|name| accept("input", name));
    pub OUTPUT = Setting::new("iconv.output_encoding", "").validated(|name| accept("output", name));
    pub INTERNAL = Setting::new("iconv.internal_encoding", "").validated(|name| accept("internal", name));
}

static ALL: [&Setting; 3] = [&INPUT, &OUTPUT, &INTERNAL];

fn accept(kind: &str, name: &[u8]) -> Throws<bool> {
    if name.len() >= NAME_LIMIT {
        return Ok(false);
    }
    if !sengi_core::setting::is_starting() {
        deprecated(format_args!("Use of iconv.{kind}_encoding is deprecated"))?;
    }
    Ok(true)
}

/// The name of the general setting that stands behind one of iconv's.
fn general_name(setting: &Setting) -> &'static str {
    setting.name.trim_start_matches("iconv.")
}

pub fn current(setting: &Setting) -> Str {
    let names = [setting.name, general_name(setting), "default_charset"];
    let mut values = names.into_iter().filter_map(|name| Setting::named(name.as_bytes())).map(Setting::text);
    values.find(|value| !value.is_empty()).unwrap_or_else(|| "UTF-8".into())
}

pub fn or_internal(name: Option<&Str>) -> Str {
    name.cloned().unwrap_or_else(|| current(&INTERNAL))
}

fn setting_for(kind: &[u8]) -> Option<&'static Setting> {
    ALL.into_iter().find(|setting| kind.eq_ignore_ascii_case(general_name(setting).as_bytes()))
}

#[builtin]
fn iconv_set_encoding(r#type: &[u8], encoding: &Str) -> Throws<bool> {
    if encoding.len() >= NAME_LIMIT {
        return Failure::LongName.report().map(|()| false);
    }
    setting_for(r#type).map_or(Ok(false), |setting| setting.set(encoding.clone()))
}

#[builtin(returns = "array|string|false")]
fn iconv_get_encoding(#[default("all")] r#type: &[u8]) -> Value {
    if r#type.eq_ignore_ascii_case(b"all") {
        return ALL.into_iter().map(|setting| (general_name(setting), current(setting))).collect::<Array>().into();
    }
    setting_for(r#type).map_or(Value::FALSE, |setting| current(setting).into())
}
