//! Keeps compiled late code between runs, in the user's cache folder.
//!
//! A file is named for a digest of the text, the compiler and everything else that the code depends on.
//! Whatever goes wrong with the folder costs time and nothing else, and errors are dropped.

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use sengi_abi::declaration::{Declarations, FunctionId};
use sengi_abi::literal::Literal;
use sengi_abi::module::digest;
use sengi_abi::program::{decode, encode};
use sengi_cache::Folder;
use sengi_core::late::Text;
use serde::{Deserialize, Serialize};

/// A shorter text compiles about as fast as a file is opened and written.
const SHORTEST_TEXT: usize = 1024;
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
    folder: LazyCell<Option<Folder>>,
    changed: RefCell<BTreeMap<u128, Rc<RefCell<Entry>>>>,
}

impl Default for Cache {
    fn default() -> Cache {
        Cache { folder: LazyCell::new(|| Folder::named("late", LARGEST_FOLDER)), changed: RefCell::default() }
    }
}

impl Cache {
    /// What there is for a text, which may be nothing yet. `None` if it is not to be cached.
    pub fn entry_for(&self, text: &Text, fingerprint: u128) -> Option<Rc<RefCell<Entry>>> {
        if text.contents.len() < SHORTEST_TEXT {
            return None;
        }
        let Text { path, contents, is_eval, short_open_tag, first_anonymous } = text;
        let key = digest(&encode(&(fingerprint, path, digest(contents), is_eval, short_open_tag, first_anonymous)));
        let entry = read(self.folder.as_ref()?, key).filter(|entry| entry.key == key);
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
            folder.trim().ok();
        }
    }
}

fn read(folder: &Folder, key: u128) -> Option<Entry> {
    Some(decode(&folder.read(key)?.1))
}

fn write(entry: &Entry, folder: &Folder) -> std::io::Result<()> {
    folder.write(entry.key, &[&encode(entry)])
}
