//! Writes an archive with its changes. The old file stays until the new one is whole.

use std::{fs, io};

use sengi_files::{os_path, status};

use super::{Archive, Entry, Flags};
use crate::fault::{Code, Fallible};
use crate::format::{Header, Packing, Writer, method, torrent_comment};
use crate::replacement::Replacement;

impl Archive {
    pub fn is_changed(&self) -> bool {
        self.comment != self.original_comment
            || self.wants_torrent && !self.is_torrent
            || self.entries.iter().any(Entry::is_changed)
    }

    /// `goes_on` hears which share of the work is done, and can cancel the rest.
    pub fn save(&self, mut goes_on: impl FnMut(f64) -> bool) -> Fallible<()> {
        let is_changed = self.is_changed();
        let kept = self.entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.current.as_ref()?)));
        let mut kept: Vec<_> = kept.collect();
        if self.wants_torrent {
            kept.retain(|(_, header)| !header.name.ends_with(b"/"));
            kept.sort_by_cached_key(|(_, header)| header.name.to_ascii_lowercase());
        }
        if kept.is_empty() && !self.keeps_empty_file {
            return if is_changed || self.is_overwritten { self.remove() } else { Ok(()) };
        }
        if !is_changed && !kept.is_empty() {
            return Ok(());
        }
        let replacement = Replacement::begin(&self.path).map_err(|failure| Code::Temporary.because(failure))?;
        let mut writer = Writer::new(replacement.file());
        for (done, &(index, header)) in kept.iter().enumerate() {
            if !goes_on(done as f64 / kept.len() as f64) {
                return Err(Code::Cancelled.into());
            }
            self.write_entry(&mut writer, index, header.clone())?;
        }
        let comment =
            if self.wants_torrent { torrent_comment(writer.directory_so_far()?) } else { self.comment.clone() };
        writer.finish(&comment)?;
        replacement.commit().map_err(|failure| Code::Rename.because(failure))?;
        goes_on(1.0);
        Ok(())
    }

    fn remove(&self) -> Fallible<()> {
        status::forget_cached();
        match fs::remove_file(os_path(&self.path)) {
            Err(failure) if failure.kind() != io::ErrorKind::NotFound => Err(Code::Remove.because(failure)),
            _ => Ok(()),
        }
    }

    fn write_entry(&self, writer: &mut Writer, index: usize, header: Header) -> Fallible<()> {
        if self.wants_torrent {
            return writer.add(header.for_torrent(), &mut self.contents(index, Flags::default())?, Packing::TORRENT);
        }
        let entry = &self.entries[index];
        if !entry.needs_packing() {
            let data = header.data_in(&self.file)?;
            return writer.copy(header, data);
        }
        let kept_method = entry.addition.is_none().then_some(header.method);
        let (method, level) = entry.compression.unwrap_or((kept_method, 0));
        let (encryption, password) = entry.encryption.clone().unwrap_or((header.encryption, None));
        let packing = Packing {
            method: if header.name.ends_with(b"/") { Some(method::STORE) } else { method },
            level,
            encryption,
            password: password.as_deref().or(self.password.as_deref()),
            ..Packing::USUAL
        };
        writer.add(header, &mut self.contents(index, Flags::default())?, packing)
    }
}
