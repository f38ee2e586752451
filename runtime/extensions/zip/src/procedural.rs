//! The deprecated `zip_` functions, which go through an archive entry by entry.

use std::cell::{Cell, RefCell};
use std::io::Read;
use std::rc::Rc;

use sengi_core::error::type_error;
use sengi_core::{OrFalse, Path, Resource, ResourceState, Str, Throws, Value, builtin, stack};

use crate::archive::{Archive, Flags};
use crate::class::{not_empty, permitted};
use crate::format::{Contents, Header};

const DIRECTORY: &str = "Zip Directory";
const ENTRY: &str = "Zip Entry";
const DEFAULT_LENGTH: i64 = 1024;

struct Cursor {
    archive: Archive,
    next: Cell<usize>,
}

impl ResourceState for Cursor {
    fn type_name(&self) -> &'static str {
        DIRECTORY
    }
}

struct OpenEntry {
    header: Header,
    contents: RefCell<Contents>,
}

impl ResourceState for OpenEntry {
    fn type_name(&self) -> &'static str {
        ENTRY
    }
}

fn supplied<T: ResourceState>(resource: &Resource, kind: &str) -> Throws<Rc<T>> {
    let invalid =
        || type_error(format_args!("{}(): supplied resource is not a valid {kind} resource", stack::running_name()));
    resource.state().ok_or_else(invalid)
}

fn entry(resource: &Resource) -> Throws<Rc<OpenEntry>> {
    supplied(resource, ENTRY)
}

#[builtin(deprecated = "since 8.0, use ZipArchive::open() instead", returns = "", returns_resource)]
fn zip_open(filename: Path) -> Throws<Value> {
    not_empty(&filename, 1)?;
    let Some(path) = permitted(&filename)? else { return Ok(Value::FALSE) };
    Ok(match Archive::open(path, 0) {
        Ok(archive) => Resource::new(Cursor { archive, next: 0.into() }).into(),
        Err(fault) => (fault.code as i64).into(),
    })
}

#[builtin(deprecated = "since 8.0, use ZipArchive::close() instead")]
fn zip_close(zip: &Resource) -> Throws<()> {
    supplied::<Cursor>(zip, DIRECTORY).map(|_| zip.close())
}

#[builtin(deprecated = "since 8.0, use ZipArchive::statIndex() instead", returns = "", returns_resource)]
fn zip_read(zip: &Resource) -> Throws<OrFalse<Resource>> {
    let cursor = supplied::<Cursor>(zip, DIRECTORY)?;
    let (archive, index, flags) = (&cursor.archive, cursor.next.get(), Flags::default());
    let (Ok(header), Ok(contents)) = (archive.header(index, flags), archive.contents(index, flags)) else {
        return Ok(OrFalse::FALSE);
    };
    cursor.next.set(index + 1);
    Ok(OrFalse::some(Resource::new(OpenEntry { header: header.clone(), contents: contents.into() })))
}

/// An entry is open from when it is read.
#[builtin(deprecated = "since 8.0")]
fn zip_entry_open(zip_dp: &Resource, zip_entry: &Resource, #[default("rb")] _mode: &[u8]) -> Throws<bool> {
    entry(zip_entry)?;
    supplied::<Cursor>(zip_dp, DIRECTORY).map(|_| true)
}

#[builtin(deprecated = "since 8.0")]
fn zip_entry_close(zip_entry: &Resource) -> Throws<bool> {
    entry(zip_entry)?;
    zip_entry.close();
    Ok(true)
}

#[builtin(deprecated = "since 8.0, use ZipArchive::getFromIndex() instead")]
fn zip_entry_read(zip_entry: &Resource, #[default(1024)] len: i64) -> Throws<OrFalse<Vec<u8>>> {
    let (length, mut bytes) = (if len > 0 { len } else { DEFAULT_LENGTH }, Vec::new());
    // As in PHP, damaged data gives the bytes before the damage.
    entry(zip_entry)?.contents.borrow_mut().by_ref().take(length as u64).read_to_end(&mut bytes).ok();
    Ok(OrFalse::some(bytes))
}

#[builtin(deprecated = "since 8.0, use ZipArchive::statIndex() instead")]
fn zip_entry_name(zip_entry: &Resource) -> Throws<OrFalse<Str>> {
    Ok(OrFalse::some(Flags::default().decode(&entry(zip_entry)?.header.name, false)))
}

#[builtin(deprecated = "since 8.0, use ZipArchive::statIndex() instead")]
fn zip_entry_compressedsize(zip_entry: &Resource) -> Throws<OrFalse<i64>> {
    Ok(OrFalse::some(entry(zip_entry)?.header.packed_size as i64))
}

#[builtin(deprecated = "since 8.0, use ZipArchive::statIndex() instead")]
fn zip_entry_filesize(zip_entry: &Resource) -> Throws<OrFalse<i64>> {
    Ok(OrFalse::some(entry(zip_entry)?.header.size as i64))
}

#[builtin(deprecated = "since 8.0, use ZipArchive::statIndex() instead")]
fn zip_entry_compressionmethod(zip_entry: &Resource) -> Throws<OrFalse<&'static str>> {
    let name = match entry(zip_entry)?.header.method {
        0 => "stored",
        1 => "shrunk",
        2..=5 => "reduced",
        6 => "imploded",
        7 => "tokenized",
        8 => "deflated",
        9 => "deflatedX",
        10 => "implodedX",
        _ => return Ok(OrFalse::FALSE),
    };
    Ok(OrFalse::some(name))
}
