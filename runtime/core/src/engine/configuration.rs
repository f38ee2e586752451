//! Reading and changing ini settings.

use crate::error::argument_type_error;
use crate::include::INCLUDE_PATH;
use crate::setting::{SETTINGS, Setting};
use crate::{Array, OrFalse, Path, Str, Throws, Value, builtin};

crate::constants! {
    const INI_USER: i64 = 1;
    const INI_PERDIR: i64 = 2;
    const INI_SYSTEM: i64 = 4;
    const INI_ALL: i64 = 7;
}

// These change nothing in a compiled program, but programs read and set them.
crate::settings! {
    DISPLAY_STARTUP_ERRORS = Setting::new("display_startup_errors", "1");
    FATAL_ERROR_BACKTRACES = Setting::new("fatal_error_backtraces", "0");
    IGNORE_USER_ABORT = Setting::new("ignore_user_abort", "0");
    IMPLICIT_FLUSH = Setting::new("implicit_flush", "1");
    MAX_EXECUTION_TIME = Setting::new("max_execution_time", "0");
    DISABLE_FUNCTIONS = Setting::new("disable_functions", "").fixed();
    OPEN_BASEDIR = Setting::unset("open_basedir").fixed();
    SHORT_OPEN_TAG = Setting::new("short_open_tag", "1").fixed();
    VARIABLES_ORDER = Setting::new("variables_order", "EGPCS").fixed();
}

#[builtin(extension = "standard")]
fn ini_get(option: &Str) -> OrFalse<Str> {
    Setting::named(option).map(Setting::text).into()
}

fn change(setting: &Setting, value: Str) -> Throws<OrFalse<Str>> {
    let old = setting.text();
    Ok((setting.is_changeable && setting.set(value)?).then_some(old).into())
}

#[builtin(extension = "standard", alias = "ini_alter")]
fn ini_set(option: &Str, #[shown("string|int|float|bool|null")] value: &Value) -> Throws<OrFalse<Str>> {
    if !value.is_among(sengi_abi::tag::Kinds::SCALAR) {
        return Err(argument_type_error(2, "must be of type string|int|float|bool|null"));
    }
    Setting::named(option).map_or(Ok(OrFalse::FALSE), |setting| change(setting, value.to_str()?))
}

#[builtin(extension = "standard")]
fn ini_restore(option: &Str) -> Throws<()> {
    Setting::named(option).map_or(Ok(()), Setting::restore)
}

#[builtin(extension = "standard")]
fn ini_get_all(#[default(null)] extension: Option<&Str>, #[default(true)] details: bool) -> Throws<OrFalse<Array>> {
    let prefix = extension.filter(|name| !name.eq_ignore_ascii_case(b"core") && **name != *"standard");
    let prefix = prefix.map(|name| format!("{name}.")).unwrap_or_default();
    let mut settings: Vec<_> = SETTINGS.iter().filter(|setting| setting.name.starts_with(&prefix)).collect();
    let exists = |name: &Str| {
        crate::builtin::BUILTINS.iter().any(|it| it.extension().to_lowercase().as_bytes() == name.as_bytes())
    };
    if let Some(name) = extension.filter(|name| !exists(name)) {
        return crate::error::warning(format_args!("Extension \"{name}\" cannot be found")).map(|()| OrFalse::FALSE);
    }
    settings.sort_by_key(|setting| setting.name);
    let describe = |setting: &Setting| {
        let access = if setting.is_changeable { INI_ALL } else { INI_SYSTEM };
        let fields: [Value; 3] = [setting.initial().into(), setting.get().into(), access.into()];
        Value::from(["global_value", "local_value", "access"].into_iter().zip(fields).collect::<Array>())
    };
    Ok(OrFalse::some(
        settings.iter().map(|it| (it.name, if details { describe(it) } else { it.get().into() })).collect(),
    ))
}

#[builtin(extension = "standard")]
fn get_include_path() -> OrFalse<Str> {
    INCLUDE_PATH.get().into()
}

#[builtin(extension = "standard")]
fn set_include_path(include_path: Path) -> Throws<OrFalse<Str>> {
    change(&INCLUDE_PATH, include_path.0.clone())
}
