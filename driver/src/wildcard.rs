//! Paths with wildcards, as Composer's rules have them: `*` is part of one name, and `**` spans folders.

use std::path::{Path, PathBuf};

use glob::Pattern;

/// What is there under a pattern that starts from `base`.
pub fn expand(base: &Path, pattern: &str) -> Vec<PathBuf> {
    let escape = |text: &str| text.split('*').map(Pattern::escape).collect::<Vec<_>>().join("*");
    // The crate only takes `**` as a whole name, and at the end only for folders.
    let spell = |name: &str| match name.rsplit_once("**") {
        None => escape(name),
        Some(("", "")) => "**".to_owned(),
        Some(("", end)) => format!("**/*{}", escape(end)),
        Some(_) => escape(&name.replace("**", "*")),
    };
    let pattern = pattern.trim_end_matches('/');
    let names: Vec<_> = pattern.strip_suffix("/**").unwrap_or(pattern).split('/').map(spell).collect();
    if !pattern.contains('*') {
        return Vec::from_iter(Some(base.join(pattern)).filter(|path| path.exists()));
    }
    let whole = Path::new(&Pattern::escape(&base.to_string_lossy())).join(names.join("/"));
    glob::glob(&whole.to_string_lossy()).into_iter().flatten().flatten().collect()
}
