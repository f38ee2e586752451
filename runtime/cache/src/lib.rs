//! A folder in the user's cache that holds code. So nobody else may write there, and a file appears whole or not at all.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::PathBuf;

use sengi_abi::module::{digest, digest_of_parts};

/// Turns every cache off, whatever its value.
const SWITCH: &str = "SENGI_NO_CACHE";
/// A file may come in thousands of small parts.
const BUFFER_SIZE: usize = 256 << 10;

pub struct Folder {
    path: PathBuf,
    /// Past this size the oldest files go, until a quarter of it is free.
    largest: u64,
}

/// What holds all the folders.
pub fn root() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("sengi"))
}

fn is_private(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw() && file.mode() & 0o077 == 0
}

impl Folder {
    /// `None` if it cannot be had, or someone else could put files into it.
    pub fn named(name: &str, largest: u64) -> Option<Folder> {
        if std::env::var_os(SWITCH).is_some() {
            return None;
        }
        let path = root()?.join(name);
        DirBuilder::new().recursive(true).mode(0o700).create(&path).ok()?;
        fs::metadata(&path).is_ok_and(|found| is_private(&found)).then_some(Folder { path, largest })
    }

    fn path_of(&self, key: u128) -> PathBuf {
        self.path.join(format!("{key:032x}"))
    }

    /// A file and what was written to it, if that is whole.
    pub fn read(&self, key: u128) -> Option<(File, Vec<u8>)> {
        // The folder may have been swapped since it was checked, so the open file is checked too.
        let mut file =
            File::open(self.path_of(key)).ok().filter(|file| file.metadata().is_ok_and(|found| is_private(&found)))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (contents, checksum) = bytes.split_last_chunk()?;
        let is_whole = digest(contents) == u128::from_le_bytes(*checksum);
        bytes.truncate(contents.len());
        is_whole.then_some((file, bytes))
    }

    /// The checksum comes last, since the file may be executed.
    pub fn write(&self, key: u128, parts: &[&[u8]]) -> io::Result<()> {
        let file = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o700)).tempfile_in(&self.path)?;
        let mut writer = BufWriter::with_capacity(BUFFER_SIZE, file.as_file());
        for part in parts {
            writer.write_all(part)?;
        }
        writer.write_all(&digest_of_parts(parts).to_le_bytes())?;
        writer.into_inner()?;
        file.persist(self.path_of(key))?;
        Ok(())
    }

    pub fn trim(&self) -> io::Result<()> {
        let describe = |entry: fs::DirEntry| entry.metadata().ok().map(|file| (file.mtime(), file.len(), entry.path()));
        let mut files: Vec<_> = fs::read_dir(&self.path)?.flatten().filter_map(describe).collect();
        let mut size: u64 = files.iter().map(|&(_, size, _)| size).sum();
        if size <= self.largest {
            return Ok(());
        }
        files.sort_unstable();
        for (_, length, path) in files {
            if size <= self.largest / 4 * 3 {
                break;
            }
            fs::remove_file(path)?;
            size -= length;
        }
        Ok(())
    }
}
