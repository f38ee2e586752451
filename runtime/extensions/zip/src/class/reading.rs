//! The methods that give an entry's contents: as a string, as a stream, or as a file.

use std::io::{ErrorKind, Read};
use std::time::{Duration, UNIX_EPOCH};

use sengi_core::{ArrayOrString, Object, OrFalse, Path, Raw, Resource, Str, Throws, Value, builtin};
use sengi_files::{Stream, reason, refuse};

use super::entries::{Target, modified, named, with_entry};
use super::{Session, session, set_fault};
use crate::archive::Flags;
use crate::extraction::{self, Destination};
use crate::fault::{Code, Fallible};
use crate::format::Contents;
use crate::stream::{EntryDevice, Owner};

/// A header can claim any size, so no more room than this is made before the bytes come.
const LARGEST_ADVANCE: u64 = 16 << 20;

impl Session {
    pub fn contents(&self, index: usize, flags: Flags) -> Fallible<Contents> {
        self.check_open()?;
        self.archive.borrow().contents(index, flags)
    }

    pub fn check_open(&self) -> Fallible<()> {
        if self.is_closed.get() { Err(Code::Closed.into()) } else { Ok(()) }
    }
}

fn read(this: &Object, target: Target, length: i64, flags: Flags) -> Throws<OrFalse<Vec<u8>>> {
    let bytes = with_entry(this, target, |archive, index| {
        let size = archive.header(index, flags)?.size;
        let (length, mut bytes) = (if length > 0 { length as u64 } else { size }, Vec::new());
        if size > 0 {
            bytes.reserve(length.min(size).min(LARGEST_ADVANCE) as usize);
            // As in PHP, damaged data gives the bytes before the damage.
            archive.contents(index, flags)?.take(length).read_to_end(&mut bytes).ok();
        }
        Ok(bytes)
    });
    bytes.map(OrFalse)
}

#[builtin(name = "ZipArchive::getFromName")]
fn read_name(this: &Object, name: Path, #[default(0)] len: i64, #[default(0)] flags: i64) -> Throws<OrFalse<Vec<u8>>> {
    read(this, named(&name, flags)?, len, Flags(flags))
}

#[builtin(name = "ZipArchive::getFromIndex")]
fn read_index(this: &Object, index: i64, #[default(0)] len: i64, #[default(0)] flags: i64) -> Throws<OrFalse<Vec<u8>>> {
    read(this, Target::Index(index), len, Flags(flags))
}

fn stream(this: &Object, target: Target, flags: Flags) -> Throws<OrFalse<Resource>> {
    let session = session(this)?;
    let stream = with_entry(this, target, |archive, index| {
        let stream = Stream::new(EntryDevice::new(archive, index, flags, Owner::Object(session))?, "rb");
        stream.url.replace(Some(archive.name(index, flags)?));
        Ok(stream)
    });
    Ok(stream?.map(Resource::new).into())
}

#[builtin(name = "ZipArchive::getStreamIndex", returns = "", returns_resource)]
fn stream_index(this: &Object, index: i64, #[default(0)] flags: i64) -> Throws<OrFalse<Resource>> {
    stream(this, Target::Index(index), Flags(flags))
}

#[builtin(name = "ZipArchive::getStreamName", returns = "", returns_resource)]
fn stream_name(this: &Object, name: Path, #[default(0)] flags: i64) -> Throws<OrFalse<Resource>> {
    stream(this, Target::Name(&name, Flags(flags)), Flags(flags))
}

#[builtin(name = "ZipArchive::getStream", returns = "", returns_resource)]
fn plain_stream(this: &Object, name: Path) -> Throws<OrFalse<Resource>> {
    stream_name(this, name, 0)
}

fn make_folder(path: &[u8]) -> Throws<bool> {
    extraction::make_folder(path)?.map_or_else(|failure| refuse(reason(&failure)), |()| Ok(true))
}

fn extract(this: &Object, target: Target, destination: &Destination) -> Throws<bool> {
    let flags = Flags::default();
    let found = with_entry(this, target, |archive, index| {
        Ok((index, archive.name(index, flags)?, modified(archive, index, flags)?))
    });
    let Some((index, name, modified)) = found? else { return Ok(false) };
    let Some(path) = destination.path_of(&name) else {
        return refuse(format_args!("Cannot extract \"{}\", as it would leave the destination", Raw(&name)));
    };
    if name.ends_with(b"/") {
        return make_folder(&path);
    }
    if extraction::confined(&name).is_empty() || !make_folder(extraction::folder_of(&path))? {
        return Ok(false);
    }
    let opened = with_entry(this, Target::Index(index as i64), |archive, index| archive.contents(index, flags));
    let Some(mut contents) = opened? else { return Ok(false) };
    let Some(file) = sengi_files::open(&path, b"w+b", false, None)? else { return Ok(false) };
    if let Err(failure) = extraction::pour(&mut contents, &file.stream)? {
        set_fault(this, Code::Write.because(failure));
        return Ok(false);
    }
    if let Some(file) = file.stream.device.file() {
        // Only a file's owner may set its time, and the contents are what counts.
        file.set_modified(UNIX_EPOCH + Duration::from_secs(modified.max(0) as u64)).ok();
    }
    Ok(true)
}

#[builtin(name = "ZipArchive::extractTo")]
fn extract_to(this: &Object, pathto: Path, #[default(null)] files: Option<ArrayOrString>) -> Throws<bool> {
    let count = session(this)?.archive.borrow().count();
    if pathto.is_empty() {
        return Ok(false);
    }
    let destination = match Destination::prepare(pathto.0)? {
        Ok(destination) => destination,
        Err(failure) if failure.kind() == ErrorKind::AlreadyExists => return Ok(false),
        Err(failure) => return refuse(reason(&failure)),
    };
    let names: Vec<Str> = match files {
        Some(ArrayOrString::String(name)) => vec![name.clone()],
        Some(ArrayOrString::Array(names)) if names.is_empty() => return Ok(false),
        Some(ArrayOrString::Array(names)) => names.values().filter_map(Value::into_str).collect(),
        None => {
            let session = session(this)?;
            let archive = session.archive.borrow();
            (0..count).filter_map(|index| archive.name(index, Flags::default()).ok()).collect()
        }
    };
    for name in names {
        if !extract(this, Target::Name(&name, Flags::default()), &destination)? {
            return Ok(false);
        }
    }
    Ok(true)
}
