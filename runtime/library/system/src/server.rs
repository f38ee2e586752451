//! What kind of "server" runs the program, and how it was configured.

use sengi_core::{OrFalse, Str, Value, builtin, constant};

fn text_of_constant(name: &str) -> Option<Str> {
    constant::find(name.as_bytes())?.value.as_str().cloned()
}

#[builtin]
fn php_sapi_name() -> OrFalse<Str> {
    text_of_constant("PHP_SAPI").into()
}

#[builtin]
fn php_ini_loaded_file() -> OrFalse<Str> {
    OrFalse::FALSE
}

#[builtin]
fn php_ini_scanned_files() -> OrFalse<Str> {
    OrFalse::FALSE
}

/// What `-d` gave the compiler.
#[builtin(returns = "array|string|false")]
fn get_cfg_var(option: &[u8]) -> Value {
    let settings = &sengi_core::process::invocation::invocation().settings;
    OrFalse(settings.iter().rfind(|(name, _)| **name == *option).map(|(_, value)| value)).into()
}
