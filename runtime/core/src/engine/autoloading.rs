//! Autoloaders and class aliases.

use std::cell::RefCell;

use sengi_abi::operator::IncludeKind;

use crate::call::{Code, Receiver};
use crate::class::link;
use crate::class::table::{self, AUTOLOADERS};
use crate::error::{argument_error, deprecated, fatal, notice, warn};
use crate::scope::Scope;
use crate::value::opaque::Opaque;
use crate::{Array, Callable, Class, Global, Str, Throws, Value, builtin, include};

static EXTENSIONS: Global<RefCell<Option<Str>>> = Global::new(RefCell::new(None));

fn is_builtin(callable: &Callable, name: &str) -> bool {
    matches!(callable.function().definition().code, Code::Builtin(builtin) if builtin.name == name)
}

#[builtin(extension = "SPL", includes, intrinsic = RegisterAutoloader)]
fn spl_autoload_register(
    #[default(null)] callback: Option<&Callable>,
    #[default(true)] throw: bool,
    #[default(false)] prepend: bool,
) -> Throws<bool> {
    if !throw {
        notice("Argument #2 ($do_throw) has been ignored, spl_autoload_register() will always throw")?;
    }
    let Some(loader) =
        callback.cloned().or_else(|| crate::call::table::find(b"spl_autoload").map(Callable::of_function))
    else {
        return Ok(false);
    };
    if is_builtin(&loader, "spl_autoload_call") {
        return Err(argument_error(1, "must not be the spl_autoload_call() function"));
    }
    let mut loaders = AUTOLOADERS.borrow_mut();
    if !loaders.iter().any(|other| other.is_same(&loader)) {
        let position = if prepend { 0 } else { loaders.len() };
        loaders.insert(position, loader);
    }
    Ok(true)
}

#[builtin(extension = "SPL")]
fn spl_autoload_unregister(callback: &Callable) -> Throws<bool> {
    if is_builtin(callback, "spl_autoload_call") {
        deprecated(
            "Using spl_autoload_call() as a callback for spl_autoload_unregister() is deprecated, to remove all \
             registered autoloaders, call spl_autoload_unregister() for all values returned from spl_autoload_functions()",
        )?;
        AUTOLOADERS.take();
        return Ok(true);
    }
    let position = AUTOLOADERS.borrow().iter().position(|other| other.is_same(callback));
    Ok(position.map(|position| AUTOLOADERS.borrow_mut().remove(position)).is_some())
}

#[builtin(extension = "SPL")]
fn spl_autoload_functions() -> Array {
    let describe = |loader: &Callable| match (loader.to_value(), loader.called_class()) {
        (given, _) if given.as_object().is_some() => given,
        (_, Some(class)) => Array::list([
            loader.this().map_or_else(|| class.name().into(), Value::from),
            loader.function().name().into(),
        ])
        .into(),
        (_, None) => loader.function().name().into(),
    };
    AUTOLOADERS.borrow().iter().map(describe).collect()
}

#[builtin(extension = "SPL")]
fn spl_autoload_call(class: &Str) -> Throws<()> {
    table::autoload(class).map(drop)
}

#[builtin(extension = "SPL", returns = "")]
fn spl_autoload_extensions(#[default(null)] file_extensions: Option<&Str>) -> Option<Str> {
    match file_extensions {
        Some(extensions) => EXTENSIONS.replace(Some(extensions.clone())).and(None),
        None => Some(EXTENSIONS.borrow().clone().unwrap_or_else(|| ".inc,.php".into())),
    }
}

#[builtin(extension = "SPL", includes)]
fn spl_autoload(class: &Str, #[default(null)] file_extensions: Option<&Str>) -> Throws<()> {
    let extensions = file_extensions.cloned().or_else(|| spl_autoload_extensions(None)).unwrap_or_default();
    let stem: Vec<u8> = class.lowercase().iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    for extension in extensions.split(|&byte| byte == b',') {
        let path = Str::concat(&[&stem, extension]);
        if Class::loaded(class).is_none() && include::exists(&path) {
            include::include(
                &path.into(),
                &Opaque::wrap(Scope::default()),
                IncludeKind::IncludeOnce,
                None,
                Receiver::NONE,
            )?;
        }
    }
    Ok(())
}

const RESERVED: &str =
    "bool false float int null parent self static string true void never iterable object mixed array callable";

#[builtin(intrinsic = AliasClass)]
fn class_alias(class: &Str, alias: &Str, #[default(true)] autoload: bool) -> Throws<bool> {
    let Some(original) = (if autoload { Class::find(class)? } else { Class::loaded(class) }) else {
        return warn(format_args!("Class \"{class}\" not found")).map(|()| false);
    };
    let alias = alias.slice(usize::from(alias.starts_with(b"\\"))..);
    let key = alias.lowercase();
    let last_part = key.rsplit(|&byte| byte == b'\\').next().unwrap_or_default();
    if RESERVED.split(' ').any(|word| last_part == word.as_bytes()) {
        fatal(format_args!("Cannot use \"{key}\" as a class alias as it is reserved"));
    }
    if last_part == b"_" {
        crate::error::deprecate("Using \"_\" as a class alias is deprecated since 8.4")?;
    }
    if let Some(earlier) = Class::loaded(&alias) {
        return warn(link::redeclaration(if earlier.is_internal() { earlier } else { original }, &alias))
            .map(|()| false);
    }
    table::register(&alias, original);
    Ok(true)
}
