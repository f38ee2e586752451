//! The paths that a program knows its files by.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use sengi_abi::literal::Bytes;

/// The folder that a movable program's root stands for, if it is one.
pub struct Root(Option<PathBuf>);

impl Root {
    pub const FIXED: Root = Root(None);

    pub fn at(folder: &Path) -> Root {
        Root(Some(folder.to_owned()))
    }

    /// The nearest folder that holds the project and its files. A file that shares no folder with the project is the
    /// system's, and keeps its path.
    pub fn around<'a>(project: &Path, files: impl Iterator<Item = &'a Path>) -> Root {
        let mut root = project;
        for file in files {
            let shared = root.ancestors().find(|folder| file.starts_with(folder));
            root = shared.filter(|folder| folder.parent().is_some()).unwrap_or(root);
        }
        Root(Some(root.to_owned()))
    }

    /// Where the file is that the program knows by this name.
    pub fn source_of(&self, name: &[u8]) -> PathBuf {
        self.0.clone().unwrap_or_default().join(OsStr::from_bytes(name))
    }

    /// Relative for a file under the root, and otherwise as it is.
    pub fn name_of(&self, file: &Path) -> Bytes {
        let relative = self.0.as_ref().and_then(|root| file.strip_prefix(root).ok());
        relative.unwrap_or(file).as_os_str().as_bytes().into()
    }
}
