//! One entry of an open archive, as it was and as it is to be.

use sengi_core::Str;
use sengi_files::os_path;

use crate::fault::{Code, Fallible};
use crate::format::{Encryption, Header, method, time};
use crate::source::Section;

const FILE_MODE: u32 = 0o100_666;
const FOLDER_MODE: u32 = 0o040_777;

pub enum Origin {
    Ready(Section),
    /// Only opened when it is needed, so that any number of files can be added.
    File {
        path: Str,
        start: u64,
        is_to_end: bool,
    },
}

/// New contents.
pub struct Addition {
    pub origin: Origin,
    pub size: u64,
    pub mode: u32,
    pub modified: i64,
}

impl Addition {
    pub fn of_bytes(bytes: &[u8]) -> Addition {
        let origin = Origin::Ready(Section::of_bytes(bytes));
        Addition { origin, size: bytes.len() as u64, mode: FILE_MODE, modified: time::now() }
    }

    pub fn of_folder() -> Addition {
        Addition { mode: FOLDER_MODE, ..Addition::of_bytes(b"") }
    }

    pub fn open(&self) -> Fallible<Section> {
        match &self.origin {
            Origin::Ready(section) => Ok(section.clone()),
            Origin::File { path, start, is_to_end } => {
                let mut file = Section::open(path).map_err(|failure| Code::Open.because(failure))?;
                // The system's own files, as under /proc, claim to be empty.
                if file.length() == 0 && os_path(path).is_file() {
                    file = Section::of_bytes(&std::fs::read(os_path(path))?);
                }
                let length = if *is_to_end { file.length().saturating_sub(*start) } else { self.size };
                Ok(file.part(*start, length).ok_or(Code::Length)?)
            }
        }
    }
}

#[derive(Default)]
pub struct Entry {
    /// `None` if it is new.
    pub original: Option<Header>,
    /// `None` if it is deleted.
    pub current: Option<Header>,
    pub addition: Option<Addition>,
    /// A method, or `None` for the default, and a level.
    pub compression: Option<(Option<u16>, u32)>,
    /// With its own password, if it has one.
    pub encryption: Option<(Encryption, Option<Vec<u8>>)>,
    /// The time to the second, which only lasts until the archive is saved.
    modified: Option<i64>,
}

impl Entry {
    pub fn existing(header: Header) -> Entry {
        Entry { original: Some(header.clone()), current: Some(header), ..Entry::default() }
    }

    pub fn added(name: Vec<u8>, addition: Addition) -> Entry {
        let mut entry =
            Entry { current: Some(Header::new(name, addition.mode, addition.modified)), ..Entry::default() };
        entry.replace(addition);
        entry
    }

    pub fn replace(&mut self, addition: Addition) {
        if let Some(header) = &mut self.current {
            (header.size, header.packed_size, header.checksum) = (addition.size, addition.size, 0);
            (header.method, header.encryption) = (method::STORE, Encryption::None);
            header.extra.clear();
        }
        self.set_modified(addition.modified);
        self.addition = Some(addition);
    }

    pub fn modified(&self) -> Option<i64> {
        self.modified
    }

    pub fn set_modified(&mut self, seconds: i64) {
        self.modified = Some(seconds);
        if let Some(header) = &mut self.current {
            header.dos_time = time::to_dos(seconds);
        }
    }

    /// All but those to the header.
    pub fn forget_changes(&mut self) {
        *self = Entry { original: self.original.take(), current: self.current.take(), ..Entry::default() };
    }

    pub fn needs_packing(&self) -> bool {
        let Some(original) = &self.original else { return true };
        let has_new_method = self.compression.is_some_and(|(method, _)| method != Some(original.method));
        let is_plain = original.encryption == Encryption::None;
        let has_new_cipher = self.encryption.as_ref().is_some_and(|(new, _)| !is_plain || *new != Encryption::None);
        self.addition.is_some() || has_new_method || has_new_cipher
    }

    pub fn is_changed(&self) -> bool {
        self.original != self.current || self.current.is_some() && self.needs_packing()
    }
}
