//! The core's constants, and the functions on constants.

use crate::entry::relative_name;
use crate::error::{argument_error, warning};
use crate::{Array, Class, Str, Throws, Value, builtin, constant as table, stack};

crate::constants! {
    const TRUE: bool = true;
    const FALSE: bool = false;
    const NULL: Option<bool> = None;
    const PHP_VERSION: &str = "8.5.9";
    const PHP_MAJOR_VERSION: i64 = 8;
    const PHP_MINOR_VERSION: i64 = 5;
    const PHP_RELEASE_VERSION: i64 = 9;
    const PHP_EXTRA_VERSION: &str = "";
    const PHP_VERSION_ID: i64 = 80509;
    const PHP_ZTS: bool = false;
    const PHP_DEBUG: bool = false;
    const ZEND_THREAD_SAFE: bool = false;
    const ZEND_DEBUG_BUILD: bool = false;
    const PHP_OS: &str = "Linux";
    const PHP_OS_FAMILY: &str = "Linux";
    const DEFAULT_INCLUDE_PATH: &str = ".:";
    const PHP_PREFIX: &str = "/usr";
    const PHP_BINDIR: &str = "/usr/bin";
    const PHP_SBINDIR: &str = "/usr/sbin";
    const PHP_MANDIR: &str = "/usr/share/man";
    const PHP_LIBDIR: &str = "/usr/lib/php";
    const PHP_DATADIR: &str = "/usr/share/php";
    const PHP_SYSCONFDIR: &str = "/etc";
    const PHP_LOCALSTATEDIR: &str = "/var";
    const PHP_CONFIG_FILE_PATH: &str = "/etc/php";
    const PHP_CONFIG_FILE_SCAN_DIR: &str = "";
    const PHP_EXTENSION_DIR: &str = "/usr/lib/php";
    const PEAR_EXTENSION_DIR: &str = "/usr/lib/php";
    const PEAR_INSTALL_DIR: &str = "";
    const PHP_SHLIB_SUFFIX: &str = "so";
    const PHP_EOL: &str = "\n";
    const PHP_MAXPATHLEN: i64 = 4096;
    const PHP_FD_SETSIZE: i64 = 1024;
    const PHP_INT_MAX: i64 = i64::MAX;
    const PHP_INT_MIN: i64 = i64::MIN;
    const PHP_INT_SIZE: i64 = 8;
    const PHP_FLOAT_DIG: i64 = 15;
    const PHP_FLOAT_EPSILON: f64 = f64::EPSILON;
    const PHP_FLOAT_MAX: f64 = f64::MAX;
    const PHP_FLOAT_MIN: f64 = f64::MIN_POSITIVE;
}

crate::computed_constant!("PHP_BINARY", || crate::process::invocation::php_binary().into());

fn split_member(name: &[u8]) -> Option<(&[u8], Str)> {
    let colons = name.windows(2).rposition(|pair| pair == b"::")?;
    Some((&name[..colons], name[colons + 2..].into()))
}

#[builtin(intrinsic = Define)]
fn define(constant_name: &Str, value: &Value, #[default(false)] case_insensitive: bool) -> Throws<bool> {
    if split_member(constant_name).is_some() {
        return Err(argument_error(1, "cannot be a class constant"));
    }
    if case_insensitive {
        warning(
            "Argument #3 ($case_insensitive) is ignored since declaration of case-insensitive constants is no longer supported",
        )?;
    }
    table::define(constant_name, without_references(value)?, None)
}

fn without_references(value: &Value) -> Throws<Value> {
    let Some(array) = value.as_array().filter(|array| array.may_hold_counted()) else { return Ok(value.clone()) };
    let copy = || array.iter().map(|(key, value)| Ok((key, without_references(&value)?))).collect::<Throws<Array>>();
    array
        .guard_recursion(copy)
        .unwrap_or_else(|| Err(argument_error(2, "cannot be a recursive array")))
        .map(Value::from)
}

/// The one constant that each file has for itself.
fn halt_offset(name: &Str) -> Option<i64> {
    if *name != *"__COMPILER_HALT_OFFSET__" {
        return None;
    }
    crate::program::unit(stack::user_caller()?.definition().declaration()?.unit).halt_offset
}

#[builtin(reads_caller)]
fn defined(constant_name: &Str) -> Throws<bool> {
    let Some((class, name)) = split_member(constant_name) else {
        return Ok(table::find(constant_name).is_some() || halt_offset(constant_name).is_some());
    };
    let class = relative_name(class).map_or_else(|| Class::find(class), |class| class.map(Some))?;
    Ok(class
        .filter(|class| class.kind() != sengi_abi::declaration::ClassKind::Trait)
        .and_then(|class| class.constant(&name))
        .is_some_and(|constant| constant.is_visible_from(stack::caller_scope())))
}

#[builtin(extension = "standard", reads_caller)]
fn constant(name: &Str) -> Throws<Value> {
    let Some((class, member)) = split_member(name.strip_prefix(b"\\").unwrap_or(name)) else {
        if let Some(offset) = halt_offset(name) {
            return Ok(offset.into());
        }
        return table::find(name).ok_or_else(|| table::undefined(name))?.read();
    };
    let class = relative_name(class).unwrap_or_else(|| Class::named(class))?;
    class.accessible_constant(&member, stack::caller_scope())?.value().cloned()
}

#[builtin]
fn get_defined_constants(#[default(false)] categorize: bool) -> Array {
    let builtins =
        table::builtins().filter_map(|builtin| Some((builtin.extension(), table::find(builtin.name.as_bytes())?)));
    let all = builtins.chain(table::user_constants().into_iter().map(|constant| ("user", constant)));
    if !categorize {
        return all.map(|(_, constant)| (&constant.name, &constant.value)).collect();
    }
    let mut groups = Array::new();
    for (extension, constant) in all {
        let mut group = groups.get(extension).and_then(Value::into_array).unwrap_or_default();
        groups.insert(extension, Value::NULL);
        group.insert(&constant.name, &constant.value);
        groups.insert(extension, group);
    }
    groups
}

#[builtin(pure)]
fn zend_version() -> &'static str {
    "4.5.9"
}

crate::computed_constant!("PHP_SAPI", || crate::process::client::client().map_or("cli", |it| it.interface()).into());
