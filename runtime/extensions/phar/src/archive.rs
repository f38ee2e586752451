//! What an archive holds, whatever its format.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::Bound;
use std::rc::Rc;

use sengi_core::{Raw, Str};
use sengi_ext_zip::extraction::{confined, folder_of};
use sengi_ext_zip::fault::{Code, Fault};
use sengi_ext_zip::format::{Contents, Verified, compressing, expanded, method, time};
use sengi_ext_zip::source::Section;
use sengi_libz::{Tuning, window};

use crate::signature::Signature;
use crate::spool::Spool;
use crate::{Fallible, READ_ONLY};

pub const PERMISSION_BITS: u32 = 0o777;
/// Links can form a ring.
const MOST_LINKS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Phar = 1,
    Tar = 2,
    Zip = 3,
}

impl Format {
    pub fn numbered(number: i64) -> Option<Format> {
        [Format::Phar, Format::Tar, Format::Zip].into_iter().find(|&format| format as i64 == number)
    }

    pub fn name(self) -> &'static str {
        match self {
            Format::Phar => "phar",
            Format::Tar => "tar",
            Format::Zip => "zip",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    None = 0,
    Gzip = 0x1000,
    Bzip2 = 0x2000,
}

impl Compression {
    pub const ALL: [Compression; 3] = [Compression::None, Compression::Gzip, Compression::Bzip2];

    pub fn numbered(number: i64) -> Option<Compression> {
        Compression::ALL.into_iter().find(|&compression| compression as i64 == number)
    }

    pub fn zip_method(self) -> u16 {
        match self {
            Compression::None => method::STORE,
            Compression::Gzip => method::DEFLATE,
            Compression::Bzip2 => method::BZIP2,
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    File,
    Folder,
    /// Only tar files have links.
    Link {
        target: Vec<u8>,
        is_symbolic: bool,
    },
}

#[derive(Clone)]
pub struct Entry {
    pub kind: Kind,
    pub data: Section,
    pub compression: Compression,
    pub size: u64,
    /// Tar files have none.
    pub checksum: Option<u32>,
    pub permissions: u32,
    pub modified: i64,
    /// Serialized.
    pub metadata: Option<Str>,
    /// Its place in the file.
    pub order: usize,
}

impl Entry {
    pub fn file(data: Section) -> Entry {
        Entry {
            kind: Kind::File,
            size: data.length(),
            data,
            compression: Compression::None,
            checksum: None,
            permissions: 0o644,
            modified: time::now(),
            metadata: None,
            order: 0,
        }
    }

    pub fn of_bytes(bytes: &[u8]) -> Entry {
        Entry::file(Section::of_bytes(bytes))
    }

    pub fn folder() -> Entry {
        Entry { kind: Kind::Folder, permissions: PERMISSION_BITS, ..Entry::of_bytes(b"") }
    }

    pub fn contents(&self) -> io::Result<Contents> {
        let contents =
            expanded(Box::new(self.data.clone()), self.compression.zip_method()).map_err(io::Error::other)?;
        Ok(Box::new(Verified::new(contents, self.size, self.checksum)))
    }

    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.contents()?.read_to_end(&mut bytes).map(|_| bytes)
    }

    pub fn computed_checksum(&self) -> io::Result<u32> {
        let compute = || compressing(&mut self.contents()?, &mut io::sink(), method::STORE, tuning(window::RAW));
        self.checksum.map_or_else(|| compute().map(|(_, checksum)| checksum), Ok)
    }

    pub fn recompress(&mut self, compression: Compression, spool: &Spool) -> io::Result<()> {
        if self.compression != compression && self.kind == Kind::File {
            let mut contents = self.contents()?;
            let (data, (_, checksum)) =
                spool.keep(|sink| compressing(&mut contents, sink, compression.zip_method(), tuning(window::RAW)))?;
            (self.data, self.compression, self.checksum) = (data, compression, Some(checksum));
        }
        Ok(())
    }
}

pub fn tuning(window: i32) -> Tuning {
    Tuning::new(-1, window)
}

/// Whether a name lies in the folder that holds an archive's own stub, alias and signature.
pub fn is_magic(name: &[u8]) -> bool {
    name == b".phar" || name.starts_with(b".phar/")
}

#[derive(Clone)]
pub struct Archive {
    pub path: Str,
    pub format: Format,
    /// Of the whole file.
    pub compression: Compression,
    /// Whether it is a plain tar or zip file, which cannot be run.
    pub is_data: bool,
    pub stub: Option<Str>,
    pub alias: Option<Str>,
    /// Serialized.
    pub metadata: Option<Str>,
    pub signature: Option<Signature>,
    pub version: String,
    /// Names in the archive that stand for files or folders outside it.
    pub mounts: Vec<(Vec<u8>, Str)>,
    pub spool: Rc<Spool>,
    entries: BTreeMap<Vec<u8>, Entry>,
    next_order: usize,
}

impl Archive {
    pub fn new(path: Str, format: Format, is_data: bool) -> Archive {
        Archive {
            path,
            format,
            compression: Compression::None,
            is_data,
            stub: None,
            alias: None,
            metadata: None,
            signature: None,
            version: crate::format::API_VERSION.to_owned(),
            mounts: Vec::new(),
            spool: Rc::default(),
            entries: BTreeMap::new(),
            next_order: 0,
        }
    }

    pub fn is_writable(&self) -> bool {
        self.is_data || !READ_ONLY.is_on()
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, name: &[u8]) -> Option<&Entry> {
        self.entries.get(name)
    }

    pub fn get_mut(&mut self, name: &[u8]) -> Option<&mut Entry> {
        self.entries.get_mut(name)
    }

    pub fn entries_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.entries.values_mut()
    }

    pub fn in_order(&self) -> Vec<(&[u8], &Entry)> {
        let mut entries: Vec<_> = self.entries.iter().map(|(name, entry)| (&name[..], entry)).collect();
        entries.sort_by_key(|(_, entry)| entry.order);
        entries
    }

    /// The name is confined to the archive. An entry that replaces another takes its place.
    pub fn insert(&mut self, name: &[u8], entry: Entry) {
        let name = confined(name);
        if !name.is_empty() {
            let order = self.get(&name).map_or(self.next_order, |old| old.order);
            self.next_order += 1;
            self.entries.insert(name, Entry { order, ..entry });
        }
    }

    /// Gives a file new contents. It keeps its permissions and its metadata.
    pub fn write(&mut self, name: &[u8], mut entry: Entry) {
        if let Some(old) = self.get(name).filter(|old| old.kind == Kind::File) {
            (entry.permissions, entry.metadata) = (old.permissions, old.metadata.clone());
        }
        self.insert(name, entry);
    }

    pub fn remove(&mut self, name: &[u8]) -> Option<Entry> {
        self.entries.remove(name)
    }

    /// The names at any depth in a folder, sorted.
    pub fn below(&self, folder: &[u8]) -> impl Iterator<Item = &[u8]> + use<'_> {
        let prefix = if folder.is_empty() { Vec::new() } else { [folder, b"/"].concat() };
        let names = self.entries.range::<[u8], _>((Bound::Included(&prefix[..]), Bound::Unbounded));
        names.map(|(name, _)| &name[..]).take_while(move |name| name.starts_with(&prefix))
    }

    /// A folder needs no entry of its own.
    pub fn has_folder(&self, name: &[u8]) -> bool {
        name.is_empty()
            || self.get(name).map_or_else(|| self.below(name).next().is_some(), |entry| entry.kind == Kind::Folder)
    }

    pub fn names_in(&self, folder: &[u8]) -> Vec<Str> {
        let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
        let mut names: Vec<_> =
            self.below(folder).filter_map(|name| name[start..].split(|&byte| byte == b'/').next()).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().filter(|name| start > 0 || !is_magic(name)).map(Str::new).collect()
    }

    /// The file of that name, at the end of any links. They never lead out of the archive.
    pub fn file(&self, name: &[u8]) -> Option<&Entry> {
        let mut name = name.to_vec();
        for _ in 0..MOST_LINKS {
            let entry = self.get(&name)?;
            name = match &entry.kind {
                Kind::File => return Some(entry),
                Kind::Folder => return None,
                Kind::Link { target, is_symbolic: true } if !target.starts_with(b"/") => {
                    confined(&[folder_of(&name), target].join(&b'/'))
                }
                Kind::Link { target, .. } => confined(target),
            };
        }
        None
    }

    /// The path outside that a name stands for.
    pub fn mounted(&self, name: &[u8]) -> Option<Str> {
        self.mounts.iter().find_map(|(point, path)| match name.strip_prefix(&point[..])? {
            rest @ ([] | [b'/', ..]) => Some(Str::concat(&[path, rest])),
            _ => None,
        })
    }

    /// Why the contents of an entry could not be read.
    pub fn damage(&self, name: &[u8], failure: io::Error) -> String {
        let what = if Fault::from(failure).code == Code::Checksum { "crc32" } else { "actual filesize" };
        format!("phar error: internal corruption of phar \"{}\" ({what} mismatch on file \"{}\")", self.path, Raw(name))
    }
}

/// A name that a program gives to a new entry, as it is stored.
pub fn checked_name(name: &[u8]) -> Fallible<Vec<u8>> {
    let relative = name.strip_prefix(b"/").unwrap_or(name);
    let problem = if memchr::memmem::find(relative, b"//").is_some() {
        "double slash"
    } else if relative.contains(&b'\\') {
        "back-slash"
    } else if relative.contains(&b'*') {
        "star"
    } else if relative.iter().any(|&byte| byte < b' ') || str::from_utf8(relative).is_err() {
        "illegal character"
    } else if confined(relative).is_empty() {
        "empty directory"
    } else {
        return Ok(confined(relative));
    };
    Err(format!("phar error: invalid path \"{}\" contains {problem}", Raw(name)))
}
