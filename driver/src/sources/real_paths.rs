//! Resolves paths, and remembers the folders. The system would look at each of a file's folders again for every file.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct RealPaths(RefCell<FxHashMap<PathBuf, Option<PathBuf>>>);

impl RealPaths {
    /// `None` unless a plain file is there.
    pub fn of_file(&self, path: &Path) -> Option<PathBuf> {
        let kind = path.symlink_metadata().ok()?.file_type();
        if kind.is_symlink() {
            return path.canonicalize().ok().filter(|real| real.is_file());
        }
        if !kind.is_file() {
            return None;
        }
        let (folder, name) = path.parent().zip(path.file_name())?;
        let mut folders = self.0.borrow_mut();
        let real = folders.entry(folder.to_owned()).or_insert_with(|| Path::new(".").join(folder).canonicalize().ok());
        Some(real.as_ref()?.join(name))
    }
}
