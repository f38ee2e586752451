//! Keeps what `sengi run` has compiled, so that the next run of the same program starts at once.
//!
//! An entry is the executable, followed by the list of its files with a digest of each, and that list's length. It is named
//! for the compiler, the script, the options and the folder that relative paths start from. A file that the program would
//! gain by now is missing from it, and is then compiled when it is included. Whatever goes wrong costs only time.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use sengi::{Executable, Options, Output};
use sengi_abi::literal::Bytes;
use sengi_abi::module::digest;
use sengi_abi::program::{decode, encode, identity_of};
use sengi_cache::Folder;

/// What compiles faster than this is not worth the room of its executable.
const WORTH_KEEPING: Duration = Duration::from_millis(500);
const LARGEST_FOLDER: u64 = 1 << 30;
/// A file's time may lag so far behind the clock.
const STAMP_LAG: Duration = Duration::from_millis(10);

type Sources = Vec<(Bytes, u128)>;

pub struct Entry {
    folder: Folder,
    key: u128,
    started: SystemTime,
}

fn digest_of(path: &[u8]) -> Option<u128> {
    fs::read(std::ffi::OsStr::from_bytes(path)).ok().map(|contents| digest(&contents))
}

impl Entry {
    /// `None` where there is no cache, or where the files alone do not say what the program would be.
    pub fn of(script: &Path, options: &Options) -> Option<Entry> {
        if options.closed || options.profile.is_some() || !options.embed.is_empty() || !script.is_file() {
            return None;
        }
        let compiler = std::env::current_exe().ok()?;
        let (real, here) = (script.canonicalize().ok()?, std::env::current_dir().ok()?);
        let identity =
            format!("{:?}", (identity_of(&fs::metadata(&compiler).ok()?), compiler, script, real, here, options));
        Some(Entry {
            folder: Folder::named("run", LARGEST_FOLDER)?,
            key: digest(identity.as_bytes()),
            started: SystemTime::now(),
        })
    }

    /// The executable, if it is whole and none of its files has changed.
    pub fn find(&self) -> Option<File> {
        let (file, bytes) = self.folder.read(self.key)?;
        let (contents, length) = bytes.split_last_chunk()?;
        let sources: Sources = decode(&contents[contents.len() - usize::from_le_bytes(*length)..]);
        sources.iter().all(|(path, known)| digest_of(path) == Some(*known)).then_some(file)
    }

    pub fn keep(&self, compiled: &Output, executable: &Executable) -> Option<()> {
        if self.started.elapsed().ok()? < WORTH_KEEPING {
            return None;
        }
        let mut sources = Sources::new();
        for path in &compiled.sources {
            let known = digest_of(path.as_os_str().as_bytes())?;
            // One that was saved while the compiler ran may not be what that read.
            if fs::metadata(path).ok()?.modified().ok()? + STAMP_LAG > self.started {
                return None;
            }
            sources.push((path.as_os_str().as_bytes().into(), known));
        }
        let list = encode(&sources);
        let length = list.len().to_le_bytes();
        let parts: Vec<_> = executable.pieces().chain([&list[..], &length]).collect();
        self.folder.write(self.key, &parts).ok()?;
        self.folder.trim().ok()
    }
}
