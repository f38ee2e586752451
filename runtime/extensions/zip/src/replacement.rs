//! Writing a file so that it is either whole and new, or as it was.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sengi_core::include::note_write;
use sengi_files::{os_path, status};
use tempfile::{Builder, NamedTempFile};

/// A file beside the target, which is removed unless it is [committed](Replacement::commit).
pub struct Replacement {
    draft: NamedTempFile,
    target: PathBuf,
}

impl Replacement {
    pub fn begin(path: &[u8]) -> io::Result<Replacement> {
        let target = os_path(path).to_owned();
        let folder = target.parent().unwrap_or(Path::new("."));
        // Opened here, since the builder's own errors hide the system's number.
        let draft = Builder::new()
            .make_in(folder, |path| File::options().read(true).write(true).create_new(true).open(path))?;
        if let Ok(old) = fs::metadata(&target) {
            draft.as_file().set_permissions(Permissions::from_mode(old.permissions().mode() & 0o777))?;
        }
        note_write();
        Ok(Replacement { draft, target })
    }

    pub fn file(&self) -> &File {
        self.draft.as_file()
    }

    pub fn commit(self) -> io::Result<()> {
        status::forget_cached();
        self.draft.persist(&self.target).map(drop).map_err(|failure| failure.error)
    }
}
