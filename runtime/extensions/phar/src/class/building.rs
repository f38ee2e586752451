//! Filling an archive from a folder or an iterator.

use sengi_core::{Array, Class, Object, Path, Str, Throws, Value, View, builtin};
use sengi_ext_zip::extraction::confined;
use sengi_files::wrapper::registry;
use sengi_files::{Stream, path, status};

use super::entries::{entry_from, open_quietly};
use super::{bad_call, check_writable, edit, unexpected};
use crate::archive::{Entry, checked_name, is_magic};
use crate::catalog::full_path;

/// `FilesystemIterator::SKIP_DOTS | FilesystemIterator::UNIX_PATHS`.
const FOLDER_FLAGS: i64 = 0x3000;

/// A file that is to be added.
struct Found {
    name: Str,
    /// What the result says that it came from.
    origin: Str,
    entry: Entry,
}

fn located(file: &Str) -> Str {
    if registry::scheme_of(file).is_some() { file.clone() } else { full_path(file) }
}

/// What an iterator's current item stands for. `None` for a folder.
fn current(this: &Object, iterator: &Object, base: Option<&Str>) -> Throws<Option<Found>> {
    let class = iterator.class();
    let invalid = |what: &str| unexpected(format_args!("Iterator {class} returned {what}"));
    let key =
        || iterator.call_method("key", [])?.into_str().ok_or_else(|| invalid("an invalid key (must return a string)"));
    let value = iterator.call_method("current", [])?;
    let file = match value.view() {
        View::String(file) => file.clone(),
        View::Resource(stream) => {
            let stream = stream.state::<Stream>().ok_or_else(|| invalid("an invalid stream handle"))?;
            return Ok(Some(Found { name: key()?, origin: "[stream]".into(), entry: entry_from(this, &stream)? }));
        }
        View::Object(info) if info.is_a("SplFileInfo") => {
            if base.is_none() {
                let problem = "returns an SplFileInfo object, so base directory must be specified";
                return Err(bad_call(format_args!("Iterator {class} {problem}")));
            }
            let file = info.call_method("getPathname", [])?.to_str()?;
            if status::is_dir(&file)? {
                return Ok(None);
            }
            file
        }
        _ => return Err(invalid("an invalid value (must return a string, a stream, or an SplFileInfo object)")),
    };
    let name = match base.map(located) {
        None => key()?,
        Some(base) => match located(&file).strip_prefix(base.strip_suffix(b"/").unwrap_or(&base)) {
            Some([]) => return Ok(None),
            Some([b'/', name @ ..]) => name.into(),
            _ => return Err(invalid(&format!("a path \"{file}\" that is not in the base directory \"{base}\""))),
        },
    };
    let opened = open_quietly(&file)?.ok_or_else(|| invalid(&format!("a file that could not be opened \"{file}\"")))?;
    let origin = path::resolve(&file).unwrap_or(file);
    Ok(Some(Found { name, origin, entry: entry_from(this, &opened.stream)? }))
}

/// Nothing is added unless everything is.
fn build(this: &Object, mut iterator: Object, base: Option<&Str>) -> Throws<Array> {
    while iterator.is_a("IteratorAggregate") {
        iterator = iterator.call_method("getIterator", [])?.to_object()?;
    }
    let (mut origins, mut entries) = (Array::new(), Vec::new());
    iterator.call_method("rewind", [])?;
    while iterator.call_method("valid", [])?.is_truthy() {
        if let Some(Found { name, origin, entry }) = current(this, &iterator, base)?
            && !is_magic(&confined(&name))
        {
            let failed = |why| bad_call(format_args!("Entry {name} cannot be created: {why}"));
            entries.push((checked_name(&name).map_err(failed)?, entry));
            origins.insert(&name, origin);
        }
        iterator.call_method("next", [])?;
    }
    edit(this, |archive| {
        for (name, entry) in entries {
            archive.insert(&name, entry);
        }
    })?;
    Ok(origins)
}

fn construct<const N: usize>(class: &str, arguments: [Value; N]) -> Throws<Object> {
    Class::builtin(class).construct(Array::of(arguments))
}

#[builtin(name = "Phar::buildFromDirectory", alias = "PharData::buildFromDirectory")]
fn from_directory(this: &Object, directory: Path, #[default("")] pattern: &Str) -> Throws<Array> {
    check_writable(this, unexpected, "Cannot write to archive - write operations restricted by INI setting")?;
    let folder = construct("RecursiveDirectoryIterator", [directory.0.into(), FOLDER_FLAGS.into()])?;
    let mut files = construct("RecursiveIteratorIterator", [folder.into()])?;
    if !pattern.is_empty() {
        files = construct("RegexIterator", [files.into(), pattern.into()])?;
    }
    build(this, files, Some(directory.0))
}

#[builtin(name = "Phar::buildFromIterator", alias = "PharData::buildFromIterator")]
fn from_iterator(
    this: &Object,
    #[php("Traversable")] iterator: &Object,
    #[default(null)]
    #[name("baseDirectory")]
    base: Option<&Str>,
) -> Throws<Array> {
    check_writable(this, unexpected, "Cannot write out phar archive, phar is read-only")?;
    build(this, iterator.clone(), base.filter(|base| !base.is_empty()))
}
