//! The store that keeps each session in a file, which stays locked while the session is active.

use std::cell::RefCell;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::fs::OFlags;
use rustix::process::{geteuid, getuid};
use sengi_core::error::{E_WARNING, notice, report};
use sengi_core::value::numeric::leading_int;
use sengi_core::{Global, Raw, Str, Throws, basedir};
use sengi_files::{os_path, reason, refuse, sys_get_temp_dir};

use super::Store;
use crate::id::{self, ALPHABET_RULE};

const PREFIX: &[u8] = b"sess_";
const LONGEST_PATH: usize = 4096;
const PRIVATE: u32 = 0o600;

/// What `session.save_path` says, as `FOLDER`, `DEPTH;FOLDER` or `DEPTH;MODE;FOLDER`.
#[derive(Clone)]
struct Layout {
    folder: Str,
    /// So many of an id's first characters each name a subfolder.
    depth: usize,
    mode: u32,
}

struct Locked {
    id: Str,
    file: Rc<File>,
}

static LAYOUT: Global<RefCell<Option<Layout>>> = Global::new(RefCell::new(None));
static HELD: Global<RefCell<Option<Locked>>> = Global::new(RefCell::new(None));

fn fields(save_path: &[u8]) -> Vec<&[u8]> {
    save_path.splitn(3, |&byte| byte == b';').collect()
}

pub fn folder_in(save_path: &[u8]) -> &[u8] {
    fields(save_path).pop().unwrap_or_default()
}

impl Layout {
    /// Gives `None` if the mode is none that a file can have.
    fn parse(save_path: &[u8]) -> Option<Layout> {
        let (depth, mode) = match fields(save_path)[..] {
            [depth, mode, _] => (leading_int(depth), parse_mode(mode)?),
            [depth, _] => (leading_int(depth), PRIVATE),
            _ => (0, PRIVATE),
        };
        Some(Layout { folder: folder_in(save_path).into(), depth: depth.try_into().unwrap_or(usize::MAX), mode })
    }

    /// Only a well-formed id has a path, so none leads out of the folder.
    fn path_of(&self, id: &[u8]) -> Option<Vec<u8>> {
        if !id::is_well_formed(id) || id.len() <= self.depth {
            return None;
        }
        let subfolders: Vec<_> = id[..self.depth].iter().flat_map(|&letter| [letter, b'/']).collect();
        Some([&self.folder[..], b"/", &subfolders, PREFIX, id].concat()).filter(|path| path.len() < LONGEST_PATH)
    }
}

fn parse_mode(text: &[u8]) -> Option<u32> {
    let mut digits = text.iter().map_while(|&byte| char::from(byte).to_digit(8));
    let mode = digits.try_fold(0, |mode, digit| Some(mode * 8 + digit).filter(|&mode| mode <= 0o7777));
    if text.starts_with(b"-") { None } else { mode }
}

fn layout() -> Option<Layout> {
    LAYOUT.borrow().clone()
}

fn explain(failure: &io::Error) -> String {
    format!("{} ({})", reason(failure), failure.raw_os_error().unwrap_or_default())
}

/// In a shared folder, another user could have put a file there for this one to trust.
fn is_trusted(file: &File) -> bool {
    let owners = [0, getuid().as_raw(), geteuid().as_raw()];
    getuid().is_root() || file.metadata().is_ok_and(|status| owners.contains(&status.uid()))
}

/// A session's file, which is created if need be, and locked.
fn hold(id: &Str) -> Throws<Option<Rc<File>>> {
    if let Some(held) = HELD.borrow().as_ref().filter(|held| held.id == *id) {
        return Ok(Some(held.file.clone()));
    }
    release();
    let Some(layout) = layout() else { return Ok(None) };
    if !id::is_well_formed(id) {
        return refuse(format_args!("Session ID is too long or contains illegal characters. {ALPHABET_RULE}"));
    }
    let Some(path) = layout.path_of(id) else {
        return refuse(format_args!(
            "Failed to create session data file path. Too short session ID, invalid save_path or path length exceeds \
             {LONGEST_PATH} characters"
        ));
    };
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true).mode(layout.mode).custom_flags(OFlags::NOFOLLOW.bits().cast_signed());
    let file = match options.open(os_path(&path)) {
        Ok(file) if is_trusted(&file) => Rc::new(file),
        Ok(_) => return refuse("Session data file is not created by your uid"),
        Err(failure) => return refuse(format_args!("open({}, O_RDWR) failed: {}", Raw(&path), explain(&failure))),
    };
    // Where the file system has no locks, sessions work without them.
    while file.lock().is_err_and(|failure| failure.kind() == ErrorKind::Interrupted) {}
    HELD.replace(Some(Locked { id: id.clone(), file: file.clone() }));
    Ok(Some(file))
}

/// Lets other requests have the session.
pub fn release() {
    HELD.take();
}

pub struct Files;

impl Store for Files {
    fn name(&self) -> &'static str {
        "files"
    }

    fn open(&self, path: &Str, _session_name: &Str) -> Throws<bool> {
        let path = if path.is_empty() { sys_get_temp_dir() } else { path.clone() };
        let Some(layout) = Layout::parse(&path) else {
            return report(E_WARNING, "The second parameter in session.save_path is invalid").map(|()| false);
        };
        // A path from the program's own settings was checked when it was set, and one from outside is trusted.
        if path != crate::settings::SAVE_PATH.text() && !basedir::check(&layout.folder)? {
            return Ok(false);
        }
        release();
        LAYOUT.replace(Some(layout));
        Ok(true)
    }

    fn close(&self) -> Throws<bool> {
        release();
        LAYOUT.take();
        Ok(true)
    }

    fn read(&self, id: &Str) -> Throws<Option<Str>> {
        let Some(file) = hold(id)? else { return Ok(None) };
        let (mut file, mut text) = (&*file, Vec::new());
        match file.rewind().and_then(|()| file.read_to_end(&mut text)) {
            Ok(_) => Ok(Some(text.into())),
            Err(failure) => refuse(format_args!("Read failed: {}", explain(&failure))),
        }
    }

    fn write(&self, id: &Str, text: &Str) -> Throws<bool> {
        let Some(file) = hold(id)? else { return Ok(false) };
        match file.write_all_at(text, 0).and_then(|()| file.set_len(text.len() as u64)) {
            Ok(()) => Ok(true),
            Err(failure) => refuse(format_args!("Write failed: {}", explain(&failure))),
        }
    }

    fn touch(&self, id: &Str, text: &Str) -> Throws<bool> {
        let Some(file) = hold(id)? else { return Ok(false) };
        Ok(file.set_modified(SystemTime::now()).is_ok() || self.write(id, text)?)
    }

    fn destroy(&self, id: &Str) -> Throws<bool> {
        let Some(path) = layout().and_then(|layout| layout.path_of(id)) else { return Ok(false) };
        // The file goes while it is locked, so that no request that starts later finds it.
        let outcome = fs::remove_file(os_path(&path));
        release();
        Ok(outcome.err().is_none_or(|failure| failure.kind() == ErrorKind::NotFound))
    }

    /// Subfolders are left for the machine's administrator to clear.
    fn collect(&self, lifetime: i64) -> Throws<Option<i64>> {
        let Some(Layout { folder, depth: 0, .. }) = layout() else { return Ok(None) };
        let entries = match fs::read_dir(os_path(&folder)) {
            Ok(entries) => entries,
            Err(failure) => {
                notice(format_args!("ps_files_cleanup_dir: opendir({folder}) failed: {}", explain(&failure)))?;
                return Ok(None);
            }
        };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().cast_signed();
        let mut count = 0;
        for entry in entries.flatten().filter(|entry| entry.file_name().as_bytes().starts_with(PREFIX)) {
            let has_expired = entry.metadata().is_ok_and(|status| now.saturating_sub(status.mtime()) > lifetime);
            if has_expired && fs::remove_file(entry.path()).is_ok() {
                count += 1;
            }
        }
        Ok(Some(count))
    }

    /// An id has at least 88 random bits, so it is taken to be new.
    fn create_id(&self) -> Throws<Str> {
        id::random()
    }

    fn has(&self, id: &Str) -> Throws<Option<bool>> {
        Ok(Some(layout().and_then(|layout| layout.path_of(id)).is_some_and(|path| os_path(&path).exists())))
    }
}
