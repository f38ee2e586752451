//! Keeps compiled late code between runs, in the user's cache folder.
//!
//! A file is named for a digest of the text, the compiler and everything else that the code depends on, and starts with a
//! digest of its own contents. So whatever goes wrong with the folder costs time and nothing else, and errors are dropped.

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use sengi_abi::declaration::{Declarations, FunctionId};
use sengi_abi::literal::Literal;
use sengi_abi::module::digest;
use sengi_abi::program::{decode, encode};
use sengi_core::late::Text;
use serde::{Deserialize, Serialize};

/// A shorter text compiles about as fast as a file is opened and written.
const SHORTEST_TEXT: usize = 1024;
/// Past this size the oldest files go, until a quarter of it is free.
const LARGEST_FOLDER: u64 = 256 << 20;
/// How many changed entries wait for the end of the program.
const MOST_WAITING: usize = 512;

/// What is known of a text's bodies without compiling them.
#[derive(Default, Serialize, Deserialize)]
pub struct Outline {
    /// What it returns, if it does nothing else.
    pub constant: Option<Literal>,
    /// The functions that have a loop, in order.
    pub looping: Vec<FunctionId>,
}

#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// Encoded.
    #[serde(with = "serde_bytes")]
    pub module: Vec<u8>,
    pub is_final: bool,
}

/// All that is kept of one text.
#[derive(Default, Serialize, Deserialize)]
pub struct Entry {
    key: u128,
    /// Its encoded declarations and outline, or nothing.
    #[serde(with = "serde_bytes")]
    heading: Vec<u8>,
    /// By the function that each was compiled for.
    pub code: BTreeMap<FunctionId, Stored>,
}

impl Entry {
    pub fn heading(&self) -> Option<(Declarations, Outline)> {
        (!self.heading.is_empty()).then(|| decode(&self.heading))
    }

    pub fn set_heading(&mut self, heading: &(Declarations, Outline)) {
        self.heading = encode(heading);
    }
}

pub struct Cache {
    folder: LazyCell<Option<PathBuf>>,
    changed: RefCell<BTreeMap<u128, Rc<RefCell<Entry>>>>,
}

impl Default for Cache {
    fn default() -> Cache {
        Cache { folder: LazyCell::new(private_folder), changed: RefCell::default() }
    }
}

/// The folder, unless someone else could put code into it.
fn private_folder() -> Option<PathBuf> {
    let folder = dirs::cache_dir()?.join("sengi/late");
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
    fs::metadata(&folder).is_ok_and(|found| is_private(&found)).then_some(folder)
}

fn is_private(file: &fs::Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw() && file.mode() & 0o077 == 0
}

fn path_of(key: u128, folder: &Path) -> PathBuf {
    folder.join(format!("{key:032x}"))
}

impl Cache {
    /// What there is for a text, which may be nothing yet. `None` if it is not to be cached.
    pub fn entry_for(&self, text: &Text, fingerprint: u128) -> Option<Rc<RefCell<Entry>>> {
        if text.contents.len() < SHORTEST_TEXT {
            return None;
        }
        let Text { path, contents, is_eval, short_open_tag, first_anonymous } = text;
        let key = digest(&encode(&(fingerprint, path, digest(contents), is_eval, short_open_tag, first_anonymous)));
        let entry = read(&path_of(key, self.folder.as_ref()?)).filter(|entry| entry.key == key);
        Some(Rc::new(RefCell::new(entry.unwrap_or(Entry { key, ..Entry::default() }))))
    }

    pub fn note_change(&self, entry: &Rc<RefCell<Entry>>) {
        self.changed.borrow_mut().insert(entry.borrow().key, entry.clone());
        if self.changed.borrow().len() > MOST_WAITING {
            self.flush();
        }
    }

    /// Writes what has changed.
    pub fn flush(&self) {
        let changed = self.changed.take();
        if changed.is_empty() {
            return;
        }
        if let Some(folder) = &*self.folder {
            changed.values().try_for_each(|entry| write(&entry.borrow(), folder)).ok();
            trim(folder).ok();
        }
    }
}

fn read(path: &Path) -> Option<Entry> {
    // The folder may have been swapped since it was checked, so the open file is checked too.
    let mut file = fs::File::open(path).ok().filter(|file| file.metadata().is_ok_and(|found| is_private(&found)))?;
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut file, &mut bytes).ok()?;
    let (checksum, contents) = bytes.split_first_chunk()?;
    (u128::from_le_bytes(*checksum) == digest(contents)).then(|| decode(contents))
}

fn write(entry: &Entry, folder: &Path) -> io::Result<()> {
    let (contents, mut file) = (encode(entry), tempfile::NamedTempFile::new_in(folder)?);
    file.write_all(&digest(&contents).to_le_bytes())?;
    file.write_all(&contents)?;
    file.persist(path_of(entry.key, folder))?;
    Ok(())
}

fn trim(folder: &Path) -> io::Result<()> {
    let describe = |entry: fs::DirEntry| entry.metadata().ok().map(|file| (file.mtime(), file.len(), entry.path()));
    let mut files: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(describe).collect();
    let mut size: u64 = files.iter().map(|&(_, size, _)| size).sum();
    if size <= LARGEST_FOLDER {
        return Ok(());
    }
    files.sort_unstable();
    for (_, length, path) in files {
        if size <= LARGEST_FOLDER / 4 * 3 {
            break;
        }
        fs::remove_file(path)?;
        size -= length;
    }
    Ok(())
}
