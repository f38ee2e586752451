//! Follows a path through the file system in such a way that the kernel reports whatever would change the outcome.
//!
//! Each folder is watched before a name is looked up in it, so no change can fall between the two.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

/// The file systems that report every change. One on a network does not hear of those made elsewhere.
const LOCAL: [rustix::fs::FsWord; 6] = [
    libc::BTRFS_SUPER_MAGIC,
    libc::EXT4_SUPER_MAGIC,
    libc::F2FS_SUPER_MAGIC,
    libc::OVERLAYFS_SUPER_MAGIC,
    libc::TMPFS_MAGIC,
    libc::XFS_SUPER_MAGIC,
];
/// As many as the kernel follows.
const MOST_LINKS: usize = 40;

/// A watch, and a name in its folder. The name is empty for the contents of a file.
pub type Step = (i32, Vec<u8>);

pub struct Vigil {
    reports: OwnedFd,
    relied_on: FxHashSet<Step>,
    /// Those that have changed before, and are not relied on again.
    pub restless: FxHashSet<Step>,
}

pub enum News {
    Nothing,
    Changed(Step),
    /// Reports have been lost.
    Unknown,
}

impl Vigil {
    pub fn new() -> io::Result<Vigil> {
        let reports = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        Ok(Vigil { reports, relied_on: FxHashSet::default(), restless: FxHashSet::default() })
    }

    pub fn rely_on_nothing(&mut self) {
        self.relied_on.clear();
    }

    fn rely_on(&mut self, watched: &Path, name: &[u8], events: WatchFlags) -> io::Result<()> {
        if !LOCAL.contains(&rustix::fs::statfs(watched)?.f_type) {
            return Err(ErrorKind::Unsupported.into());
        }
        let step = (inotify::add_watch(&self.reports, watched, events | WatchFlags::ATTRIB)?, name.to_vec());
        if self.restless.contains(&step) {
            return Err(ErrorKind::ResourceBusy.into());
        }
        self.relied_on.insert(step);
        Ok(())
    }

    /// The real path and the type of what an absolute path leads to, if anything.
    pub fn follow(&mut self, path: &Path) -> io::Result<Option<(PathBuf, FileType)>> {
        let changes = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVED_FROM | WatchFlags::MOVED_TO;
        let steps = |path: &Path| path.iter().rev().map(OsString::from).collect::<Vec<_>>();
        let (mut real, mut ahead, mut links) = (PathBuf::from("/"), steps(path), 0);
        while let Some(name) = ahead.pop() {
            if name == ".." {
                // The kernel refuses this step after a file.
                fs::metadata(real.join(&name))?;
                real.pop();
                continue;
            }
            if name == "/" || name == "." {
                real = real.join(name).components().collect();
                continue;
            }
            self.rely_on(&real, name.as_bytes(), changes | WatchFlags::ONLYDIR)?;
            real.push(name);
            match fs::symlink_metadata(&real) {
                Err(failure) if failure.kind() == ErrorKind::NotFound => return Ok(None),
                Err(failure) => return Err(failure),
                Ok(found) if !found.is_symlink() => {}
                Ok(_) if links == MOST_LINKS => return Err(Errno::LOOP.into()),
                Ok(_) => {
                    links += 1;
                    ahead.extend(steps(&fs::read_link(&real)?));
                    real.pop();
                }
            }
        }
        let kind = fs::metadata(&real)?.file_type();
        Ok(Some((real, kind)))
    }

    /// The file itself is watched, since it may be written under another of its names.
    pub fn read(&mut self, file: &Path) -> io::Result<Vec<u8>> {
        self.rely_on(file, b"", WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE)?;
        fs::read(file)
    }

    /// Reads the reports that have come, up to the first that matters.
    pub fn news(&self) -> News {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reports = inotify::Reader::new(&self.reports, &mut buffer);
        loop {
            let report = match reports.next() {
                Err(Errno::AGAIN) => return News::Nothing,
                Ok(report) if !report.events().intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT) => report,
                _ => return News::Unknown,
            };
            let step = (report.wd(), report.file_name().map_or(Vec::new(), |name| name.to_bytes().to_vec()));
            if self.relied_on.contains(&step) {
                return News::Changed(step);
            }
        }
    }
}
