//! Writes a command's output file so that nothing is lost: no source, and no earlier output.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{FallocateFlags, fallocate};

/// The permissions of a new file, before the umask.
#[derive(Clone, Copy)]
pub enum Mode {
    Executable = 0o777,
    Data = 0o666,
}

pub fn write(path: &Path, pieces: &[&[u8]], mode: Mode, sources: &[PathBuf]) -> Result<(), String> {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    if identity(path).is_some_and(|output| sources.iter().any(|source| identity(source) == Some(output))) {
        return Err(format!("the output {} is one of the program's own files", path.display()));
    }
    if is_php_source(path) {
        return Err(format!("the output {} is a PHP source; remove it first if it is to be replaced", path.display()));
    }
    // A device or a pipe is to be written to, and a link to be written through.
    let is_special = fs::metadata(path).is_ok_and(|file| !file.is_file());
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let written = if is_special {
        File::create(path).and_then(|file| write_all(file, pieces))
    } else {
        replace(&target, pieces, mode)
    };
    written.map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// Whether there is a file that has PHP's name or its opening tag, and is no earlier output.
fn is_php_source(path: &Path) -> bool {
    const EXAMINED: u64 = 1 << 16;
    let mut start = Vec::new();
    if !path.is_file() || File::open(path).and_then(|file| file.take(EXAMINED).read_to_end(&mut start)).is_err() {
        return false;
    }
    let has_name = path.extension().is_some_and(|it| it == "php" || it == "phtml" || it == "inc");
    !start.starts_with(b"\x7fELF") && (has_name || start.windows(2).any(|pair| pair == b"<?"))
}

/// Writes beside the file and renames, so that it is never seen in part.
fn replace(path: &Path, pieces: &[&[u8]], mode: Mode) -> io::Result<()> {
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref());
    let permissions = Permissions::from_mode(mode as u32);
    let mut file = tempfile::Builder::new().prefix(".sengi-").permissions(permissions).tempfile_in(folder)?;
    // Otherwise ext4 writes the whole file out before it renames it. Not every file system can do this, or needs it.
    fallocate(&file, FallocateFlags::empty(), 0, pieces.iter().map(|piece| piece.len() as u64).sum()).ok();
    write_all(&mut file, pieces)?;
    file.persist(path)?;
    Ok(())
}

fn write_all(mut file: impl Write, pieces: &[&[u8]]) -> io::Result<()> {
    pieces.iter().try_for_each(|piece| file.write_all(piece))
}
