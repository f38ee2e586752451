//! Writes a command's output file so that nothing is lost: no source, and no earlier output.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, OFlags};

/// The permissions of a new file, before the umask.
#[derive(Clone, Copy)]
pub enum Mode {
    Executable = 0o777,
    Data = 0o666,
}

pub fn write(path: &Path, bytes: &[u8], mode: Mode, sources: &[PathBuf]) -> Result<(), String> {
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
    let written = if is_special { fs::write(path, bytes) } else { replace(&target, bytes, mode) };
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
fn replace(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<()> {
    let partial = path.with_file_name(format!(".sengi-{}.partial", std::process::id()));
    let named = || File::options().write(true).create_new(true).mode(mode as u32).open(&partial)?.write_all(bytes);
    let written = write_and_then_name(&partial, bytes, mode).or_else(|_| named());
    written.and_then(|()| fs::rename(&partial, path)).inspect_err(|_| _ = fs::remove_file(&partial))
}

/// An interruption leaves nothing behind, but not every file system can do this.
fn write_and_then_name(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<()> {
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref());
    let unnamed = OFlags::TMPFILE.bits() as i32;
    let mut file = File::options().write(true).custom_flags(unnamed).mode(mode as u32).open(folder)?;
    file.write_all(bytes)?;
    Ok(rustix::fs::linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}
