//! The methods that add contents: strings, folders, files, and the files that match a pattern.

use sengi_core::error::{argument_error, type_error, value_error, warning};
use sengi_core::{Array, Object, OrFalse, Path, Str, Throws, Value, builtin};
use sengi_files::device::listing;
use sengi_files::{path, refuse, status};

use super::entries::{Target, set_compression, set_encryption};
use super::{attempt, not_empty, permitted, session, set_fault};
use crate::archive::{Addition, Archive, Flags, Origin};
use crate::call;
use crate::fault::{Code, Fallible, Fault};

/// The flags that `glob` knows.
const GLOB_FLAGS: i64 = 0x4000_10bc;
const LONGEST_PATH: usize = 4096;

fn add_with(this: &Object, action: impl FnOnce(&mut Archive) -> Fallible<usize>) -> Throws<bool> {
    let added = attempt(this, |archive| action(archive).map(|index| (index, archive.count())))?;
    this.set_field("lastId", added.map_or(-1, |(index, _)| index as i64));
    if let Some((_, count)) = added {
        this.set_field("numFiles", count);
        set_fault(this, Fault::default());
    }
    Ok(added.is_some())
}

#[builtin(name = "ZipArchive::addEmptyDir")]
fn add_folder(this: &Object, dirname: &[u8], #[default(0)] flags: i64) -> Throws<bool> {
    if dirname.is_empty() {
        return session(this).map(|_| false);
    }
    let name = [dirname.strip_suffix(b"/").unwrap_or(dirname), b"/"].concat();
    add_with(this, |archive| archive.add(&name, Addition::of_folder(), Flags(flags)))
}

#[builtin(name = "ZipArchive::addFromString")]
fn add_string(
    this: &Object,
    name: &[u8],
    content: &[u8],
    #[default(Flags::OVERWRITE, "ZipArchive::FL_OVERWRITE")] flags: i64,
) -> Throws<bool> {
    add_with(this, |archive| archive.add(name, Addition::of_bytes(content), Flags(flags)))
}

/// Part of a file, or with a length of zero or less all from `start` on. `None` after a warning.
fn file_part(filepath: &[u8], start: i64, length: i64, flags: Flags) -> Throws<Option<Fallible<Addition>>> {
    let Some(path) = permitted(filepath)? else { return Ok(None) };
    let Some(status) = status::of_path(&path, true) else { return refuse("No such file or directory") };
    let available = status.field("size").saturating_sub(start);
    if start < 0 || available < length.max(0) {
        return Ok(Some(Err(Code::Invalid.into())));
    }
    let addition = Addition {
        origin: Origin::File { path, start: start as u64, is_to_end: length <= 0 },
        size: if length > 0 { length } else { available } as u64,
        mode: status.field("mode") as u32,
        modified: status.field("mtime"),
    };
    if !flags.has(Flags::OPEN_NOW) {
        return Ok(Some(Ok(addition)));
    }
    Ok(Some(addition.open().map(|section| Addition { origin: Origin::Ready(section), ..addition })))
}

#[builtin(name = "ZipArchive::addFile")]
fn add_file(
    this: &Object,
    filepath: Path,
    #[default("")] entryname: &[u8],
    #[default(0)] start: i64,
    #[default(0, "ZipArchive::LENGTH_TO_END")] length: i64,
    #[default(Flags::OVERWRITE, "ZipArchive::FL_OVERWRITE")] flags: i64,
) -> Throws<bool> {
    not_empty(&filepath, 1)?;
    session(this)?;
    let Some(addition) = file_part(&filepath, start, length, Flags(flags))? else { return Ok(false) };
    let name = if entryname.is_empty() { filepath.0.as_bytes() } else { entryname };
    add_with(this, |archive| archive.add(name, addition?, Flags(flags)))
}

#[builtin(name = "ZipArchive::replaceFile")]
fn replace_file(
    this: &Object,
    filepath: Path,
    index: i64,
    #[default(0)] start: i64,
    #[default(0, "ZipArchive::LENGTH_TO_END")] length: i64,
    #[default(0)] flags: i64,
) -> Throws<bool> {
    not_empty(&filepath, 1)?;
    let index = usize::try_from(index).map_err(|_| argument_error(2, "must be greater than or equal to 0"))?;
    session(this)?;
    let Some(addition) = file_part(&filepath, start, length, Flags(flags))? else { return Ok(false) };
    let replaced = attempt(this, |archive| {
        archive.entry_mut(index)?.replace(addition?);
        Ok(())
    })?;
    if replaced.is_some() {
        set_fault(this, Fault::default());
    }
    Ok(replaced.is_some())
}

/// The last argument of `addGlob` and `addPattern`.
struct Options {
    removes_all_path: bool,
    /// With a level.
    compression: Option<(i64, i64)>,
    /// With a password.
    encryption: Option<(i64, Option<Str>)>,
    removed_path: Option<Str>,
    added_path: Option<Str>,
    flags: i64,
}

fn mismatch(name: &str, expected: &str, given: &Value) -> String {
    format!("Option \"{name}\" must be of type {expected}, {} given", given.value_name())
}

impl Options {
    fn parse(options: &Array) -> Throws<Options> {
        let lenient = |name: &str, expected: &str| -> Throws<Option<i64>> {
            let Some(given) = options.get(name) else { return Ok(None) };
            if given.type_name() != *expected {
                warning(mismatch(name, expected, &given))?;
            }
            given.to_int().map(Some)
        };
        let text = |name: &str| {
            let as_text =
                |given: Value| given.as_str().cloned().ok_or_else(|| type_error(mismatch(name, "string", &given)));
            options.get(name).map(as_text).transpose()
        };
        let path = |name: &str| match text(name)? {
            Some(path) if path.is_empty() => Err(value_error(format_args!("Option \"{name}\" must not be empty"))),
            Some(path) if path.len() >= LONGEST_PATH => {
                Err(value_error(format_args!("Option \"{name}\" must be less than {} bytes", LONGEST_PATH - 1)))
            }
            path => Ok(path),
        };
        let as_flags = |given: Value| given.as_int().ok_or_else(|| type_error(mismatch("flags", "int", &given)));
        Ok(Options {
            removes_all_path: lenient("remove_all_path", "bool")?.is_some_and(|it| it != 0),
            compression: match lenient("comp_method", "int")? {
                Some(method) => Some((method, lenient("comp_flags", "int")?.unwrap_or(0))),
                None => None,
            },
            encryption: match lenient("enc_method", "int")? {
                Some(method) => Some((method, text("enc_password")?)),
                None => None,
            },
            removed_path: path("remove_path")?,
            added_path: path("add_path")?,
            flags: options.get("flags").map_or(Ok(Flags::OVERWRITE), as_flags)?,
        })
    }

    fn name_for(&self, file: &[u8]) -> Vec<u8> {
        let rest = self.removed_path.as_ref().and_then(|prefix| file.strip_prefix(prefix.as_bytes()));
        let name = match rest {
            _ if self.removes_all_path => path::last_part(file),
            Some([b'/', rest @ ..] | rest @ [_, ..]) => rest,
            _ => file,
        };
        [self.added_path.as_deref().unwrap_or_default(), name].concat()
    }
}

fn add_all(this: &Object, files: Vec<Str>, options: &Options) -> Throws<OrFalse<Array>> {
    for file in &files {
        if !add_file(this, Path(file), &options.name_for(file), 0, 0, options.flags)? {
            return Ok(OrFalse::FALSE);
        }
        let added = Target::Index(this.field("lastId").to_int()?);
        if let Some((method, level)) = options.compression
            && !set_compression(this, added, method, level)?
        {
            return Ok(OrFalse::FALSE);
        }
        if let Some((method, password)) = &options.encryption
            && !set_encryption(this, added, *method, password.as_deref())?
        {
            return Ok(OrFalse::FALSE);
        }
    }
    Ok(OrFalse::some(Array::list(files)))
}

#[builtin(name = "ZipArchive::addGlob")]
fn add_glob(
    this: &Object,
    pattern: Path,
    #[default(0)] flags: i64,
    #[default([])] options: &Array,
) -> Throws<OrFalse<Array>> {
    not_empty(&pattern, 1)?;
    let options = Options::parse(options)?;
    if pattern.len() >= LONGEST_PATH {
        return refuse(format_args!("Pattern exceeds the maximum allowed length of {LONGEST_PATH} characters"))
            .map(OrFalse);
    }
    if flags & !GLOB_FLAGS != 0 {
        return refuse("At least one of the passed flags is invalid or not supported on this platform").map(OrFalse);
    }
    let Some(files) = call("glob", [pattern.0.into(), flags.into()])?.into_array() else { return Ok(OrFalse::FALSE) };
    add_all(this, files.values().filter_map(Value::into_str).collect(), &options)
}

#[builtin(name = "ZipArchive::addPattern")]
fn add_pattern(
    this: &Object,
    pattern: &Str,
    #[default(".")] path: Path,
    #[default([])] options: &Array,
) -> Throws<OrFalse<Array>> {
    not_empty(pattern, 1)?;
    let options = Options::parse(options)?;
    if permitted(&path)?.is_none() {
        return Ok(OrFalse::FALSE);
    }
    let mut names = listing::names_in(&path).unwrap_or_default();
    names.sort_by(|left, right| left.as_bytes().cmp(right));
    let Some(names) = call("preg_grep", [pattern.into(), Array::list(names).into()])?.into_array() else {
        return refuse("Invalid expression").map(OrFalse);
    };
    let files = names.values().filter_map(Value::into_str).map(|name| Str::concat(&[&path, b"/", &name]));
    let files = files.filter(|file| status::of_path(file, true).is_some_and(|status| !status.is_directory()));
    add_all(this, files.collect(), &options)
}
