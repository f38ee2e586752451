//! The ini settings that `-d` gives, and what the compiler itself makes of them.

use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Arc;

use sengi_abi::ini::{self, Names};
use sengi_abi::literal::Literal;
use sengi_abi::package::Package;
use sengi_passes::analysis::library::Library;

use crate::Options;
use crate::runtime::DESCRIPTION;
use crate::runtime::selection::{Selection, is_optional};

/// What PHP knows when it reads its settings, which is before its extensions start.
struct AtStartup;

impl Names for AtStartup {
    fn constant(&self, name: &[u8]) -> Option<Vec<u8>> {
        let is_early = [&b"E_"[..], b"PHP_", b"PEAR_", b"DEFAULT_"].iter().any(|prefix| name.starts_with(prefix));
        match DESCRIPTION.library.constant(name).flatten() {
            Some(Literal::Int(value)) if is_early => Some(value.to_string().into_bytes()),
            Some(Literal::String(text)) if is_early => Some(text.to_vec()),
            // Being deprecated, it has no value that the compiler may use.
            _ => (name == b"E_STRICT").then(|| b"2048".to_vec()),
        }
    }

    fn variable(&self, name: &[u8]) -> Option<Vec<u8>> {
        std::env::var_os(str::from_utf8(name).ok()?).map(OsStringExt::into_vec)
    }
}

/// Reads `NAME=VALUE` as `php -d` does, for [`Options::settings`]: with constants, operators and `${VARIABLE}`.
pub fn parse_setting(definition: &str) -> Result<(String, String), String> {
    let (name, value) = ini::parse_definition(definition.as_bytes(), &AtStartup)?;
    let value = String::from_utf8(value).map_err(|_| "the value is not UTF-8")?;
    Ok((String::from_utf8_lossy(name).into_owned(), value))
}

/// Whether programs have an extension, by its name in any case.
pub fn has_extension(name: &str) -> bool {
    let manifest = &DESCRIPTION.library.manifest;
    manifest.builtins.iter().any(|builtin| builtin.extension.eq_ignore_ascii_case(name.as_bytes())) || is_optional(name)
}

impl Options {
    /// The names among the settings that no part of the runtime reads.
    pub fn unknown_settings(&self) -> impl Iterator<Item = &str> {
        let names = self.settings.iter().map(|(name, _)| name.as_str());
        names.filter(|name| !DESCRIPTION.library.manifest.settings.iter().any(|known| *known == **name))
    }

    pub(crate) fn setting(&self, wanted: &str) -> Option<&str> {
        self.settings.iter().rfind(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }

    pub(crate) fn has_short_open_tag(&self) -> bool {
        self.setting("short_open_tag").is_none_or(|value| ini::is_on(value.as_bytes()))
    }

    /// Whether the settings name files to run around the script.
    pub(crate) fn adds_scripts(&self) -> bool {
        ["auto_prepend_file", "auto_append_file"]
            .into_iter()
            .any(|name| self.setting(name).is_some_and(|path| !path.is_empty()))
    }

    pub(crate) fn include_path(&self) -> Vec<PathBuf> {
        self.setting("include_path").unwrap_or(".").split(':').map(PathBuf::from).collect()
    }

    /// The built-ins, less those of `disable_functions` and of other extensions, so that no call is bound to one or folded.
    pub(crate) fn library(&self, allowed: &Selection) -> Arc<Library> {
        let mut library = DESCRIPTION.library.clone();
        if !allowed.is_usual() {
            // A server has the command line's package only while it runs a script, so that must be looked up.
            let is_certain = |package| allowed.has(package) && (package != Package::CLI || self.site.is_none());
            library = Arc::new(crate::runtime::library_of(is_certain));
        }
        for name in ini::disabled_functions(self.setting("disable_functions").unwrap_or_default().as_bytes()) {
            Arc::make_mut(&mut library).hide(name);
        }
        library
    }
}
