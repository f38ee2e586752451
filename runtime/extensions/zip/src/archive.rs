//! An open archive with the changes that it has not saved yet. An entry keeps its index, even once it is deleted.

mod entry;
mod saving;

use std::collections::HashMap;
use std::io;

use sengi_core::Str;
use sengi_files::status;

pub use self::entry::{Addition, Entry, Origin};
use crate::fault::{Code, Fallible};
use crate::format::{self, Contents, Directory, Header, Verified, text};
use crate::source::Section;

/// `ZipArchive`'s constants for `open`.
pub mod mode {
    pub const CREATE: i64 = 1;
    pub const EXCLUSIVE: i64 = 2;
    pub const CHECK: i64 = 4;
    pub const OVERWRITE: i64 = 8;
    pub const READ_ONLY: i64 = 16;
}

/// `ZipArchive`'s `FL_` constants.
#[derive(Clone, Copy, Default)]
pub struct Flags(pub i64);

impl Flags {
    pub const NO_CASE: i64 = 1;
    pub const NO_FOLDER: i64 = 2;
    pub const COMPRESSED: i64 = 4;
    pub const UNCHANGED: i64 = 8;
    pub const ENCRYPTED: i64 = 32;
    pub const RAW: i64 = 64;
    pub const STRICT: i64 = 128;
    pub const UTF_8: i64 = 2048;
    pub const CP437: i64 = 4096;
    pub const OVERWRITE: i64 = 8192;
    pub const OPEN_NOW: i64 = 1 << 30;

    pub fn has(self, any: i64) -> bool {
        self.0 & any != 0
    }

    /// A name or a comment in the encoding that is asked for.
    pub fn decode(self, bytes: &[u8], is_utf8: bool) -> Str {
        match self {
            _ if self.has(Flags::RAW) || is_utf8 => bytes.into(),
            _ if self.has(Flags::STRICT) => text::from_cp437(bytes).into(),
            _ => Str::new(&text::guessed(bytes)),
        }
    }
}

pub struct Archive {
    pub path: Str,
    file: Section,
    entries: Vec<Entry>,
    /// The first entry of each name, in UTF-8.
    indices: HashMap<Vec<u8>, usize>,
    pub comment: Vec<u8>,
    pub original_comment: Vec<u8>,
    pub password: Option<Vec<u8>>,
    pub is_read_only: bool,
    pub was_opened_read_only: bool,
    /// Whether the file is in the TorrentZip form, and whether it is to be.
    pub is_torrent: bool,
    pub wants_torrent: bool,
    /// Otherwise an archive without entries is removed.
    pub keeps_empty_file: bool,
    is_overwritten: bool,
}

impl Archive {
    pub fn open(path: Str, mode: i64) -> Fallible<Archive> {
        let (is_overwritten, is_read_only) = (mode & mode::OVERWRITE != 0, mode & mode::READ_ONLY != 0);
        if is_overwritten && is_read_only {
            return Err(Code::ReadOnly.into());
        }
        let (file, directory) = match Section::open(&path) {
            Err(failure) if failure.kind() != io::ErrorKind::NotFound => return Err(Code::Open.because(failure)),
            Err(_) if mode & mode::CREATE == 0 => return Err(Code::Missing.into()),
            Err(_) => (Section::of_bytes(b""), Directory::default()),
            Ok(_) if mode & mode::EXCLUSIVE != 0 => return Err(Code::Exists.into()),
            Ok(_) if status::of_path(&path, true).is_some_and(|it| it.is_directory()) => {
                return Err(Code::Unsupported.into());
            }
            Ok(file) if is_overwritten => (file, Directory::default()),
            Ok(file) => (file.clone(), Directory::read(&file)?),
        };
        let mut archive = Archive {
            path,
            file,
            entries: directory.headers.into_iter().map(Entry::existing).collect(),
            indices: HashMap::new(),
            comment: directory.comment.clone(),
            original_comment: directory.comment,
            password: None,
            is_read_only,
            was_opened_read_only: is_read_only,
            is_torrent: directory.is_torrent,
            wants_torrent: false,
            keeps_empty_file: false,
            is_overwritten,
        };
        archive.index_names();
        if mode & mode::CHECK != 0 {
            archive.check()?;
        }
        Ok(archive)
    }

    fn index_names(&mut self) {
        self.indices.clear();
        for (index, entry) in self.entries.iter().enumerate() {
            if let Some(header) = &entry.current {
                self.indices.entry(text::guessed(&header.name).into_owned()).or_insert(index);
            }
        }
    }

    fn check(&self) -> Fallible<()> {
        if self.indices.len() < self.entries.len() {
            return Err(Code::Exists.into());
        }
        for header in self.entries.iter().filter_map(|entry| entry.original.as_ref()) {
            header.data_in(&self.file)?;
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn entry(&self, index: usize) -> Fallible<&Entry> {
        Ok(self.entries.get(index).ok_or(Code::Invalid)?)
    }

    pub fn header(&self, index: usize, flags: Flags) -> Fallible<&Header> {
        let entry = self.entry(index)?;
        match flags.has(Flags::UNCHANGED) {
            true => Ok(entry.original.as_ref().ok_or(Code::Invalid)?),
            false => Ok(entry.current.as_ref().ok_or(if entry.original.is_some() {
                Code::Deleted
            } else {
                Code::Invalid
            })?),
        }
    }

    pub fn name(&self, index: usize, flags: Flags) -> Fallible<Str> {
        self.header(index, flags).map(|header| flags.decode(&header.name, header.says_utf8()))
    }

    pub fn locate(&self, name: &[u8], flags: Flags) -> Fallible<usize> {
        let wanted = match flags {
            _ if flags.has(Flags::RAW) => name.into(),
            _ if flags.has(Flags::CP437) => text::from_cp437(name).into(),
            _ => text::guessed(name),
        };
        if !flags.has(Flags::NO_CASE | Flags::NO_FOLDER | Flags::UNCHANGED | Flags::RAW | Flags::STRICT) {
            return Ok(*self.indices.get(&*wanted).ok_or(Code::Missing)?);
        }
        let is_wanted = |name: Str| {
            let name = if flags.has(Flags::NO_FOLDER) {
                name.rsplit(|&byte| byte == b'/').next().unwrap_or(&name)
            } else {
                &name
            };
            if flags.has(Flags::NO_CASE) { name.eq_ignore_ascii_case(&wanted) } else { *name == *wanted }
        };
        Ok((0..self.count()).find(|&index| self.name(index, flags).is_ok_and(is_wanted)).ok_or(Code::Missing)?)
    }

    pub fn contents(&self, index: usize, flags: Flags) -> Fallible<Contents> {
        self.header(index, flags)?;
        let entry = self.entry(index)?;
        if let Some(addition) = entry.addition.as_ref()
            && !flags.has(Flags::UNCHANGED)
        {
            return Ok(Box::new(addition.open()?));
        }
        let header = entry.original.as_ref().ok_or(Code::Invalid)?;
        if flags.has(Flags::ENCRYPTED) {
            return Ok(Box::new(header.data_in(&self.file)?));
        }
        let data = format::compressed(&self.file, header, self.password.as_deref())?;
        if flags.has(Flags::COMPRESSED) {
            return Ok(data);
        }
        let checksum = header.has_checksum.then_some(header.checksum);
        Ok(Box::new(Verified::new(format::expanded(data, header.method)?, header.size, checksum)))
    }

    pub fn check_writable(&self) -> Fallible<()> {
        if self.is_read_only { Err(Code::ReadOnly.into()) } else { Ok(()) }
    }

    /// An entry that may be changed.
    pub fn entry_mut(&mut self, index: usize) -> Fallible<&mut Entry> {
        self.header(index, Flags::default())?;
        self.check_writable()?;
        Ok(&mut self.entries[index])
    }

    pub fn header_mut(&mut self, index: usize) -> Fallible<&mut Header> {
        Ok(self.entry_mut(index)?.current.as_mut().ok_or(Code::Deleted)?)
    }

    /// Gives the entry's index.
    pub fn add(&mut self, name: &[u8], addition: Addition, flags: Flags) -> Fallible<usize> {
        self.check_writable()?;
        if flags.has(Flags::UTF_8) {
            check_utf8(name)?;
        }
        // Bytes that are valid as UTF-8 would be taken for that when they are read.
        let (name, is_ambiguous) = (checked_name(name)?, flags.has(Flags::CP437) && text::needs_flag(name));
        let name = if is_ambiguous { text::from_cp437(name) } else { name.to_vec() };
        match self.locate(&name, Flags::default()) {
            Ok(index) if flags.has(Flags::OVERWRITE) => {
                self.entry_mut(index).map(|entry| entry.replace(addition)).map(|()| index)
            }
            Ok(_) => Err(Code::Exists.into()),
            Err(_) => {
                self.indices.insert(text::guessed(&name).into_owned(), self.count());
                self.entries.push(Entry::added(name, addition));
                Ok(self.count() - 1)
            }
        }
    }

    pub fn rename(&mut self, index: usize, name: &[u8]) -> Fallible<()> {
        let header = self.header_mut(index)?.clone();
        if header.name.ends_with(b"/") != checked_name(name)?.ends_with(b"/") {
            return Err(Code::Invalid.into());
        }
        self.set_header(index, Some(Header { name: name.to_vec(), ..header }))
    }

    pub fn delete(&mut self, index: usize) -> Fallible<()> {
        self.entry_mut(index)?.forget_changes();
        self.set_header(index, None)
    }

    pub fn revert(&mut self, index: usize) -> Fallible<()> {
        self.set_header(index, self.entry(index)?.original.clone())?;
        self.entries[index].forget_changes();
        Ok(())
    }

    pub fn revert_all(&mut self) {
        for entry in &mut self.entries {
            entry.current = entry.original.clone();
            entry.forget_changes();
        }
        self.index_names();
        self.revert_own();
    }

    /// Reverts what belongs to no entry.
    pub fn revert_own(&mut self) {
        self.comment = self.original_comment.clone();
        self.keeps_empty_file = false;
        self.wants_torrent = false;
    }

    /// Keeps the names unique and their index right.
    fn set_header(&mut self, index: usize, header: Option<Header>) -> Fallible<()> {
        let key = |header: &Header| text::guessed(&header.name).into_owned();
        let (old, new) = (self.entries[index].current.as_ref().map(key), header.as_ref().map(key));
        if old != new {
            if new.as_ref().is_some_and(|new| self.indices.contains_key(new)) {
                return Err(Code::Exists.into());
            }
            if let Some(old) = old.filter(|old| self.indices.get(old) == Some(&index)) {
                self.indices.remove(&old);
            }
            self.indices.extend(new.map(|new| (new, index)));
        }
        self.entries[index].current = header;
        Ok(())
    }
}

pub fn check_utf8(text: &[u8]) -> Fallible<()> {
    str::from_utf8(text).map(drop).map_err(|_| Code::Invalid.into())
}

/// A name ends at a NUL, as it does for libzip.
fn checked_name(name: &[u8]) -> Fallible<&[u8]> {
    let name = name.split(|&byte| byte == 0).next().unwrap_or(name);
    if name.len() > u16::MAX.into() { Err(Code::Invalid.into()) } else { Ok(name) }
}
