//! `stat`, and the functions that each tell one thing of it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;

use rustix::fs::{Access, StatVfs};
use sengi_core::error::{argument_error, warning};
use sengi_core::include::sightings::{Sighting, sighting};
use sengi_core::{Array, Global, OrFalse, Path, Str, Throws, Value, basedir, builtin, constants};

use crate::embedded::{self, Embedded};
use crate::wrapper::{Wrapper, registry};
use crate::{or_warn, os_path, reason, refuse};

constants! {
    const STREAM_URL_STAT_LINK: i64 = 1;
    pub const STREAM_URL_STAT_QUIET: i64 = 2;
}

/// A flag that a program's wrapper gets from the `stat` functions, and has no constant for.
const IS_WITHIN_BASEDIR: i64 = 4;

const FIELDS: [&str; 13] =
    ["dev", "ino", "mode", "nlink", "uid", "gid", "rdev", "size", "atime", "mtime", "ctime", "blksize", "blocks"];

/// The values of the [`FIELDS`].
#[derive(Clone, Copy)]
pub struct Status([i64; 13]);

impl From<Metadata> for Status {
    fn from(it: Metadata) -> Status {
        let (mode, owner, group) = (it.mode().into(), it.uid().into(), it.gid().into());
        let [accessed, modified, changed] = [it.atime(), it.mtime(), it.ctime()].map(|time| time as u64);
        let fields = [it.dev(), it.ino(), mode, it.nlink(), owner, group, it.rdev(), it.size()];
        let mut fields = fields.into_iter().chain([accessed, modified, changed, it.blksize(), it.blocks()]);
        Status(std::array::from_fn(|_| fields.next().unwrap_or(0) as i64))
    }
}

impl Status {
    pub const FILE: i64 = 0o100_000;
    pub const DIRECTORY: i64 = 0o040_000;
    const LINK: i64 = 0o120_000;

    pub fn in_memory(mode: i64, size: usize) -> Status {
        Status([12, 0, mode, 1, 0, 0, -1, size as i64, 0, 0, 0, -1, -1])
    }

    pub fn from_array(fields: &Array) -> Throws<Status> {
        let mut status = Status([0; 13]);
        for (field, name) in status.0.iter_mut().zip(FIELDS) {
            *field = fields.get(name).map_or(Ok(0), |value| value.to_int())?;
        }
        Ok(status)
    }

    pub fn to_array(self) -> Array {
        let mut array = Array::list(self.0);
        for (name, value) in FIELDS.into_iter().zip(self.0) {
            array.insert(name, value);
        }
        array
    }

    pub fn field(self, name: &str) -> i64 {
        FIELDS.into_iter().zip(self.0).find_map(|(field, value)| (field == name).then_some(value)).unwrap_or(0)
    }

    pub fn with(mut self, name: &str, value: i64) -> Status {
        self.0[FIELDS.iter().position(|field| *field == name).expect("`stat` has the field")] = value;
        self
    }

    pub fn is_directory(self) -> bool {
        self.kind() == Status::DIRECTORY
    }

    pub fn kind(self) -> i64 {
        self.field("mode") & 0o170_000
    }
}

/// The latest answer with links followed, and the latest without. PHP reuses them until something changes a file.
type Cache = [Option<(Str, Status)>; 2];

static CACHE: Global<RefCell<Cache>> = Global::new(RefCell::new([None, None]));

pub fn forget_cached() {
    CACHE.take();
}

pub fn of_path(path: &[u8], follows_links: bool) -> Option<Status> {
    let on_disk = if follows_links { fs::metadata(os_path(path)) } else { fs::symlink_metadata(os_path(path)) };
    on_disk.ok().map(Status::from).or_else(|| {
        let mut status = match embedded::find(path)? {
            Embedded::Code => Status::in_memory(Status::FILE | 0o444, 0),
            Embedded::Data(data) => Status::in_memory(Status::FILE | 0o444, data.withheld + data.contents.len()),
            Embedded::Directory => Status::in_memory(Status::DIRECTORY | 0o555, 0),
        };
        // What is inside the executable has its owner and its age.
        if let Ok(Status(executable)) = fs::metadata("/proc/self/exe").map(Status::from) {
            for (index, name) in FIELDS.into_iter().enumerate() {
                if matches!(name, "uid" | "gid" | "atime" | "mtime" | "ctime") {
                    status.0[index] = executable[index];
                }
            }
        }
        Some(status)
    })
}

/// PHP takes a URL that no wrapper has for a path, and resolves its `..` even though the folders are not there.
fn as_file(path: &[u8]) -> Cow<'_, [u8]> {
    let resolved = registry::scheme_of(path).and_then(|_| basedir::destination(path));
    resolved.map_or(path.into(), |resolved| resolved.into_os_string().into_vec().into())
}

fn ask(wrapper: Wrapper, url: &Str, path: &[u8], flags: i64) -> Throws<Option<Status>> {
    if let Wrapper::Protocol(protocol) = wrapper {
        return protocol.status(url);
    }
    match wrapper.handler(None)? {
        Some(handler) => handler.status("url_stat", [url.into(), flags.into()]),
        None if wrapper == Wrapper::Plain => Ok(of_path(&as_file(path), flags & STREAM_URL_STAT_LINK == 0)),
        None => Ok(None),
    }
}

/// Asks the wrapper, with the `flags` of `url_stat`, and never warns of what is not there.
pub fn uncached(url: &Str, flags: i64) -> Throws<Option<Status>> {
    let (wrapper, path) = registry::locate(url)?;
    if wrapper == Wrapper::Plain && !basedir::allows(path) {
        return Ok(None);
    }
    ask(wrapper, url, path, flags)
}

/// `flags` are those that `url_stat` gets.
fn of_url(url: &Str, flags: i64) -> Throws<Option<Status>> {
    let (is_quiet, follows_links) = (flags & STREAM_URL_STAT_QUIET != 0, flags & STREAM_URL_STAT_LINK == 0);
    if url.is_empty() || url.contains(&0) {
        return if is_quiet || url.is_empty() { Ok(None) } else { refuse("Filename contains null byte") };
    }
    if let Some((_, status)) = CACHE.borrow()[usize::from(follows_links)].as_ref().filter(|(cached, _)| cached == url) {
        return Ok(Some(*status));
    }
    let (wrapper, path) = registry::locate(url)?;
    if wrapper == Wrapper::Plain && !basedir::check(path)? {
        return Ok(None);
    }
    let status = ask(wrapper, url, path, flags | IS_WITHIN_BASEDIR)?;
    match status {
        Some(status) => {
            let mut cache = CACHE.borrow_mut();
            cache[usize::from(follows_links)] = Some((url.clone(), status));
            if status.kind() != Status::LINK {
                cache[1] = Some((url.clone(), status));
            }
        }
        None if is_quiet => {}
        None => return refuse(format_args!("{} failed for {url}", if follows_links { "stat" } else { "Lstat" })),
    }
    Ok(status)
}

pub fn quietly(url: &Str) -> Throws<Option<Status>> {
    of_url(url, STREAM_URL_STAT_QUIET)
}

#[builtin]
fn clearstatcache(#[default(false)] _clear_realpath_cache: bool, #[default("")] _filename: Path) {
    forget_cached();
}

#[builtin]
fn stat(filename: &Str) -> Throws<OrFalse<Array>> {
    Ok(of_url(filename, 0)?.map(Status::to_array).into())
}

#[builtin]
fn lstat(filename: &Str) -> Throws<OrFalse<Array>> {
    Ok(of_url(filename, STREAM_URL_STAT_LINK)?.map(Status::to_array).into())
}

macro_rules! single_fields {
    ($($name:ident: $field:literal,)*) => {$(
        #[builtin]
        fn $name(filename: &Str) -> Throws<OrFalse<i64>> {
            Ok(of_url(filename, 0)?.map(|status| status.field($field)).into())
        }
    )*};
}

single_fields! {
    fileatime: "atime",
    filectime: "ctime",
    filegroup: "gid",
    fileinode: "ino",
    filemtime: "mtime",
    fileowner: "uid",
    fileperms: "mode",
    filesize: "size",
}

#[builtin]
fn filetype(filename: &Str) -> Throws<OrFalse<&'static str>> {
    let name = |status: Status| match status.kind() {
        Status::FILE => "file",
        Status::DIRECTORY => "dir",
        Status::LINK => "link",
        0o010_000 => "fifo",
        0o020_000 => "char",
        0o060_000 => "block",
        0o140_000 => "socket",
        _ => "unknown",
    };
    Ok(of_url(filename, STREAM_URL_STAT_LINK)?.map(name).into())
}

#[builtin]
fn is_file(filename: &Str) -> Throws<bool> {
    Ok(quietly(filename)?.map(Status::kind) == Some(Status::FILE))
}

#[builtin]
pub fn is_dir(filename: &Str) -> Throws<bool> {
    Ok(quietly(filename)?.map(Status::kind) == Some(Status::DIRECTORY))
}

#[builtin]
fn is_link(filename: &Str) -> Throws<bool> {
    Ok(of_url(filename, STREAM_URL_STAT_LINK | STREAM_URL_STAT_QUIET)?.map(Status::kind) == Some(Status::LINK))
}

/// The system answers for files, without the cache. For other URLs the mode does.
fn permits(url: &Str, access: Access) -> Throws<bool> {
    if let (Wrapper::Plain, path) = registry::locate(url)? {
        if url.is_empty() || url.contains(&0) || !basedir::check(path)? {
            return Ok(false);
        }
        let is_embedded = || (access == Access::EXISTS || access == Access::READ_OK) && embedded::find(path).is_some();
        let path = as_file(path);
        let is_on_disk = match sighting(&path) {
            Some(Sighting::Absent) => false,
            Some(Sighting::File(_)) if access == Access::EXISTS => true,
            _ => rustix::fs::access(os_path(&path), access).is_ok(),
        };
        return Ok(is_on_disk || is_embedded());
    }
    Ok(quietly(url)?.is_some_and(|status| {
        let is_owner = status.field("uid") == i64::from(rustix::process::getuid().as_raw());
        let is_member = status.field("gid") == i64::from(rustix::process::getgid().as_raw());
        let bits = i64::from(access.bits()) << if is_owner { 6 } else { 3 * i64::from(is_member) };
        status.field("mode") & bits == bits
    }))
}

#[builtin]
fn file_exists(filename: &Str) -> Throws<bool> {
    permits(filename, Access::EXISTS)
}

#[builtin]
fn is_readable(filename: &Str) -> Throws<bool> {
    permits(filename, Access::READ_OK)
}

#[builtin(alias = "is_writeable")]
fn is_writable(filename: &Str) -> Throws<bool> {
    permits(filename, Access::WRITE_OK)
}

#[builtin]
fn is_executable(filename: &Str) -> Throws<bool> {
    permits(filename, Access::EXEC_OK)
}

#[builtin(returns = "int|false")]
fn linkinfo(path: Path) -> Throws<Value> {
    if !basedir::check(&path)? {
        return Ok(Value::FALSE);
    }
    Ok(or_warn(fs::symlink_metadata(path.as_std()), b"")?.map_or(-1, |link| link.dev() as i64).into())
}

#[builtin]
fn ftok(filename: Path, project_id: &[u8]) -> Throws<i64> {
    if filename.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let &[project] = project_id else { return Err(argument_error(2, "must be a single character")) };
    if !basedir::check(&filename)? {
        return Ok(-1);
    }
    match fs::metadata(filename.as_std()) {
        Ok(file) => {
            Ok(i32::from_be_bytes([project, file.dev() as u8, (file.ino() >> 8) as u8, file.ino() as u8]).into())
        }
        Err(failure) => warning(format_args!("ftok() failed - {}", reason(&failure))).map(|()| -1),
    }
}

fn disk_of(directory: Path) -> Throws<Option<StatVfs>> {
    if basedir::check_resolved(&directory)? { or_warn(rustix::fs::statvfs(directory.as_std()), b"") } else { Ok(None) }
}

#[builtin(alias = "diskfreespace")]
fn disk_free_space(directory: Path) -> Throws<OrFalse<f64>> {
    let disk = disk_of(directory)?;
    Ok(disk.map(|disk| disk.f_bavail as f64 * disk.f_frsize as f64).into())
}

#[builtin]
fn disk_total_space(directory: Path) -> Throws<OrFalse<f64>> {
    let disk = disk_of(directory)?;
    Ok(disk.map(|disk| disk.f_blocks as f64 * disk.f_frsize as f64).into())
}
