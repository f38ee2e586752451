//! Which of PHP's extensions the runtime has.

use std::sync::LazyLock;

use sengi_core::call::table;
use sengi_core::process::lessons;
use sengi_core::{Array, OrFalse, Str, builtin, constant};

/// An extension is there if something of it is linked in.
static LOADED: LazyLock<Vec<&'static str>> = LazyLock::new(|| {
    lessons::note(|_| _ = LazyLock::force(&LOADED), &[]);
    let of_classes = sengi_core::builtin::prelude_files().map(|file| file.extension());
    let mut names: Vec<_> = table::builtins().map(|builtin| builtin.extension()).chain(of_classes).collect();
    names.sort_unstable();
    names.dedup();
    names
});

#[builtin(extension = "Core")]
fn extension_loaded(extension: &[u8]) -> bool {
    LOADED.iter().any(|name| extension.eq_ignore_ascii_case(name.as_bytes()))
}

/// The extensions all have PHP's own version.
#[builtin]
fn phpversion(#[default(null)] extension: Option<&[u8]>) -> OrFalse<Str> {
    let version = constant::find(b"PHP_VERSION").and_then(|version| version.value.as_str().cloned());
    if extension.is_none_or(extension_loaded) { version.into() } else { OrFalse::FALSE }
}

#[builtin(extension = "Core")]
fn get_loaded_extensions(#[default(false)] zend_extensions: bool) -> Array {
    if zend_extensions { Array::new() } else { Array::list(LOADED.iter().copied()) }
}

#[builtin(extension = "Core")]
fn get_extension_funcs(extension: &[u8]) -> OrFalse<Array> {
    let wanted: &[u8] = if extension.eq_ignore_ascii_case(b"zend") { b"core" } else { extension };
    let functions = table::builtins().filter(|builtin| wanted.eq_ignore_ascii_case(builtin.extension().as_bytes()));
    Some(Array::list(functions.map(|builtin| builtin.name))).filter(|names| !names.is_empty()).into()
}
