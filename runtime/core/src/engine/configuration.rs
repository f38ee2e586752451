//! Reading and changing ini settings.

use std::cell::LazyCell;

use crate::error::{E_WARNING, argument_type_error, deprecated, report, warning};
use crate::include::INCLUDE_PATH;
use crate::setting::{self, Quantity, Setting, is_on};
use crate::{Array, Global, OrFalse, Path, Str, Throws, Value, builtin};

// The compiler acts on these.
crate::settings! {
    DISABLE_FUNCTIONS = Setting::new("disable_functions", "").fixed();
    pub(crate) SHORT_OPEN_TAG = Setting::new("short_open_tag", "1").per_directory();
}

// These are about requests, mail, sockets, and PHP's own machinery. Programs read and set them all the same.
crate::settings! {
    AUTO_GLOBALS_JIT = Setting::new("auto_globals_jit", "1").per_directory();
    BROWSCAP = Setting::unset("browscap").fixed();
    DEFAULT_SOCKET_TIMEOUT = Setting::new("default_socket_timeout", "60").of_quantity();
    DISPLAY_STARTUP_ERRORS = Setting::new("display_startup_errors", "1");
    DOC_ROOT = Setting::unset("doc_root").fixed();
    ENABLE_DL = Setting::new("enable_dl", "1").fixed();
    ENABLE_POST_DATA_READING = Setting::new("enable_post_data_reading", "1").per_directory();
    EXPOSE_PHP = Setting::new("expose_php", "1").fixed();
    EXTENSION_DIR = Setting::new("extension_dir", "/usr/lib/php").fixed();
    FATAL_ERROR_BACKTRACES = Setting::new("fatal_error_backtraces", "0");
    FILE_UPLOADS = Setting::new("file_uploads", "1").fixed();
    FROM = Setting::unset("from");
    IMPLICIT_FLUSH = Setting::new("implicit_flush", "1");
    MAIL_ADD_X_HEADER = Setting::new("mail.add_x_header", "0").per_directory();
    MAIL_CR_LF_MODE = Setting::new("mail.cr_lf_mode", "crlf").per_directory();
    MAIL_EXTRA_PARAMETERS = Setting::unset("mail.force_extra_parameters").per_directory();
    MAIL_LOG = Setting::unset("mail.log").per_directory();
    MAIL_MIXED_LINE_ENDS = Setting::new("mail.mixed_lf_and_crlf", "0").per_directory();
    MAX_FILE_UPLOADS = Setting::new("max_file_uploads", "20").per_directory();
    MAX_INPUT_TIME = Setting::new("max_input_time", "-1").per_directory();
    MAX_MULTIPART_BODY_PARTS = Setting::new("max_multipart_body_parts", "-1").per_directory();
    POST_MAX_SIZE = Setting::new("post_max_size", "8M").per_directory();
    REGISTER_ARGC_ARGV = Setting::new("register_argc_argv", "0").per_directory();
    REPORT_MEMLEAKS = Setting::new("report_memleaks", "1").validated(|value| {
        if !is_on(value) {
            deprecated("Directive 'report_memleaks' is deprecated")?;
        }
        Ok(true)
    });
    REPORT_ZEND_DEBUG = Setting::new("report_zend_debug", "0");
    SENDMAIL_FROM = Setting::unset("sendmail_from");
    SENDMAIL_PATH = Setting::new("sendmail_path", "/usr/sbin/sendmail -t -i").fixed();
    SESSION_HOSTS = Setting::new("session.trans_sid_hosts", "");
    SESSION_TAGS = Setting::new("session.trans_sid_tags", "a=href,area=href,frame=src,form=");
    SMTP = Setting::new("SMTP", "localhost");
    SMTP_PORT = Setting::new("smtp_port", "25");
    UPLOAD_MAX_FILESIZE = Setting::new("upload_max_filesize", "2M").per_directory();
    UPLOAD_TMP_DIR = Setting::unset("upload_tmp_dir").fixed();
    USER_AGENT = Setting::unset("user_agent");
    USER_DIR = Setting::unset("user_dir").fixed();
    USER_INI_CACHE_TTL = Setting::new("user_ini.cache_ttl", "300").fixed();
    USER_INI_FILENAME = Setting::new("user_ini.filename", ".user.ini").fixed();
    DETECT_UNICODE = Setting::new("zend.detect_unicode", "1");
    MAX_ALLOWED_STACK_SIZE = Setting::new("zend.max_allowed_stack_size", "0").fixed();
    MULTIBYTE = Setting::new("zend.multibyte", "0").only_per_directory().validated(|value| {
        if is_on(value) {
            report(E_WARNING, "zend.multibyte is not implemented")?;
        }
        Ok(!is_on(value))
    });
    RESERVED_STACK_SIZE = Setting::new("zend.reserved_stack_size", "0").fixed();
    SCRIPT_ENCODING = Setting::unset("zend.script_encoding").validated(|_| Ok(false));
    SIGNAL_CHECK = Setting::new("zend.signal_check", "0").fixed();
}

/// Whether `disable_functions` names a built-in function.
pub(crate) fn is_disabled(function: &str) -> bool {
    static NAMES: Global<LazyCell<Str>> =
        Global::new(LazyCell::new(|| DISABLE_FUNCTIONS.initial().unwrap_or_default()));
    !NAMES.is_empty() && sengi_abi::ini::disabled_functions(&NAMES).any(|name| name == function.as_bytes())
}

/// The extension that PHP lists a setting under, in lower case.
fn extension_of(setting: &Setting) -> &'static str {
    const STANDARD: [&str; 7] = [
        "assert",
        "auto_detect_line_endings",
        "default_socket_timeout",
        "from",
        "unserialize_max_depth",
        "url_rewriter",
        "user_agent",
    ];
    let prefix = setting.name.split('.').next().unwrap_or_default();
    if STANDARD.contains(&prefix) || setting.name.starts_with("session.trans_sid_") { "standard" } else { prefix }
}

#[builtin(extension = "standard")]
fn ini_get(option: &Str) -> OrFalse<Str> {
    Setting::named(option).map(Setting::text).into()
}

fn change(setting: &Setting, value: Str) -> Throws<OrFalse<Str>> {
    let old = setting.text();
    Ok((setting.is_changeable() && setting.set(value)?).then_some(old).into())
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
    let exists = |name: &Str| crate::builtin::all().any(|it| *name == *it.extension().to_lowercase());
    if let Some(name) = extension.filter(|name| !exists(name)) {
        return warning(format_args!("Extension \"{name}\" cannot be found")).map(|()| OrFalse::FALSE);
    }
    // The core's list is that of every setting.
    let is_wanted =
        |setting: &Setting| extension.is_none_or(|name| *name == *"core" || *name == *extension_of(setting));
    let mut settings: Vec<_> = setting::all().filter(|setting| is_wanted(setting)).collect();
    settings.sort_by_cached_key(|setting| setting.name.to_ascii_lowercase());
    let describe = |setting: &Setting| {
        let fields: [Value; 3] = [setting.initial().into(), setting.get().into(), setting.access.into()];
        Value::from(["global_value", "local_value", "access"].into_iter().zip(fields).collect::<Array>())
    };
    Ok(OrFalse::some(
        settings.iter().map(|it| (it.name, if details { describe(it) } else { it.get().into() })).collect(),
    ))
}

#[builtin(extension = "standard")]
fn ini_parse_quantity(shorthand: &[u8]) -> Throws<i64> {
    let Quantity { value, complaint } = Quantity::parse(shorthand);
    if let Some(complaint) = complaint {
        report(E_WARNING, complaint)?;
    }
    Ok(value)
}

#[builtin(extension = "standard")]
fn get_include_path() -> OrFalse<Str> {
    INCLUDE_PATH.get().into()
}

#[builtin(extension = "standard")]
fn set_include_path(include_path: Path) -> Throws<OrFalse<Str>> {
    change(&INCLUDE_PATH, include_path.0.clone())
}
