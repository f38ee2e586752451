//! Making, moving and removing the entries of directories.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};

use sengi_core::error::notice;
use sengi_core::setting::Setting;
use sengi_core::{OrFalse, Path, Resource, Str, Throws, basedir, builtin, constants, settings};

use crate::device::descriptor::Descriptor;
use crate::status::{self, STREAM_URL_STAT_QUIET, Status};
use crate::wrapper::{self, STREAM_REPORT_ERRORS, Wrapper, registry};
use crate::{Stream, context, embedded, or_warn, os_path, path, refuse};

constants! {
    const STREAM_MKDIR_RECURSIVE: i64 = 1;
}

settings! {
    TEMPORARY_DIRECTORY = Setting::unset("sys_temp_dir").fixed();
}

pub(crate) fn changed(result: io::Result<()>, subject: &[u8]) -> Throws<bool> {
    status::forget_cached();
    sengi_core::include::note_write();
    Ok(or_warn(result, subject)?.is_some())
}

/// Removes an entry, along with what stands for it in the executable.
fn remove(path: &[u8], remove: impl FnOnce(&std::path::Path) -> io::Result<()>) -> Throws<bool> {
    let is_removed = basedir::check(path)? && changed(remove(os_path(path)), path)?;
    if is_removed {
        embedded::note_removal(path);
    }
    Ok(is_removed)
}

#[builtin]
fn unlink(filename: Path, #[default(null)] context: Option<&Resource>) -> Throws<bool> {
    let (wrapper, path) = registry::locate(&filename)?;
    status::forget_cached();
    if let Wrapper::Protocol(protocol) = wrapper {
        return protocol.unlink(&filename);
    }
    match wrapper.handler(Some(&context::or_default(context)?))? {
        Some(handler) => handler.confirms("unlink", [filename.0.into()]),
        None if wrapper == Wrapper::Plain => remove(path, |path| fs::remove_file(path)),
        None if matches!(wrapper, Wrapper::User { .. }) => Ok(false),
        None => refuse(format_args!("{} does not allow unlinking", wrapper.label())),
    }
}

#[builtin]
fn mkdir(
    directory: Path,
    #[default(0o777, "0777")] permissions: i64,
    #[default(false)] recursive: bool,
    #[default(null)] context: Option<&Resource>,
) -> Throws<bool> {
    let (wrapper, path) = registry::locate(&directory)?;
    if let Wrapper::Protocol(protocol) = wrapper {
        return protocol.make_directory(&directory);
    }
    let options = STREAM_REPORT_ERRORS | if recursive { STREAM_MKDIR_RECURSIVE } else { 0 };
    match wrapper.handler(Some(&context::or_default(context)?))? {
        Some(handler) => handler.confirms("mkdir", [directory.0.into(), permissions.into(), options.into()]),
        None if wrapper != Wrapper::Plain || !basedir::check(path)? => Ok(false),
        None if !recursive => changed(DirBuilder::new().mode(permissions as u32).create(os_path(path)), b""),
        None => {
            let Some(path) = path::absolute(path) else { return refuse("Invalid path") };
            // Dropping `..` by name may have led elsewhere.
            if !basedir::check(&path)? {
                return Ok(false);
            }
            // Only a plain attempt complains of a directory that is there already.
            let is_missing = !os_path(&path).exists();
            changed(DirBuilder::new().mode(permissions as u32).recursive(is_missing).create(os_path(&path)), b"")
        }
    }
}

#[builtin]
fn rmdir(directory: Path, #[default(null)] context: Option<&Resource>) -> Throws<bool> {
    let (wrapper, path) = registry::locate(&directory)?;
    status::forget_cached();
    if let Wrapper::Protocol(protocol) = wrapper {
        return protocol.remove_directory(&directory);
    }
    match wrapper.handler(Some(&context::or_default(context)?))? {
        Some(handler) => handler.confirms("rmdir", [directory.0.into(), STREAM_REPORT_ERRORS.into()]),
        None => Ok(wrapper == Wrapper::Plain && remove(path, |path| fs::remove_dir(path))?),
    }
}

fn move_file(from: &std::path::Path, to: &std::path::Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(failure) if failure.kind() == ErrorKind::CrossesDevices && from.is_file() => {
            let original = fs::metadata(from)?;
            fs::copy(from, to)?;
            // Only root can give a file away, and the move holds without that.
            _ = std::os::unix::fs::chown(to, Some(original.uid()), Some(original.gid()));
            fs::remove_file(from)
        }
        result => result,
    }
}

#[builtin]
fn rename(from: Path, to: Path, #[default(null)] context: Option<&Resource>) -> Throws<bool> {
    let ((wrapper, source), (target_wrapper, target)) = (registry::locate(&from)?, registry::locate(&to)?);
    if !matches!(wrapper, Wrapper::Plain | Wrapper::User { .. } | Wrapper::Protocol(_)) {
        return refuse(format_args!("{} wrapper does not support renaming", wrapper.label()));
    }
    if wrapper != target_wrapper {
        return refuse("Cannot rename a file across wrapper types");
    }
    status::forget_cached();
    if let Wrapper::Protocol(protocol) = wrapper {
        return protocol.rename(&from, &to);
    }
    match wrapper.handler(Some(&context::or_default(context)?))? {
        Some(handler) => handler.confirms("rename", [from.0.into(), to.0.into()]),
        None if wrapper != Wrapper::Plain || !basedir::check(source)? || !basedir::check(target)? => Ok(false),
        None => {
            let has_moved = changed(move_file(os_path(source), os_path(target)), &[source, target].join(&b','))?;
            if has_moved {
                embedded::note_removal(source);
            }
            Ok(has_moved)
        }
    }
}

#[builtin]
fn copy(from: Path, to: Path, #[default(null)] context: Option<&Resource>) -> Throws<bool> {
    status::forget_cached();
    if registry::scheme_of(&from).is_none() && !from.is_empty() && !basedir::check(&from)? {
        return Ok(false);
    }
    let source = status::uncached(&from, 0)?;
    let ends = [source, if source.is_some() { status::uncached(&to, STREAM_URL_STAT_QUIET)? } else { None }];
    for (end, ordinal) in ends.into_iter().zip(["first", "second"]) {
        if end.is_some_and(Status::is_directory) {
            return refuse(format_args!("The {ordinal} argument to copy() function cannot be a directory"));
        }
    }
    let [source, target] = ends.map(|end| end.map(|end| (end.field("dev"), end.field("ino"))).filter(|id| id.1 != 0));
    if source.is_some() && source == target {
        return Ok(false);
    }
    let Some(source) = wrapper::open(&from, b"rb", false, context)? else { return Ok(false) };
    let Some(target) = wrapper::open(&to, b"wb", false, context)? else { return Ok(false) };
    let copied = source.stream.copy_to(&target.stream, usize::MAX)?;
    drop(source);
    Ok(copied.is_some())
}

#[builtin]
fn link(target: Path, link: Path) -> Throws<bool> {
    let is_allowed = basedir::check_resolved(&target)? && basedir::check_resolved(&link)?;
    Ok(is_allowed && changed(fs::hard_link(target.as_std(), link.as_std()), b"")?)
}

#[builtin]
fn symlink(target: Path, link: Path) -> Throws<bool> {
    // A relative target starts from the link's folder.
    let destination = link.as_std().with_file_name("").join(target.as_std());
    let is_allowed =
        basedir::check_resolved(&destination.into_os_string().into_vec())? && basedir::check_resolved(&link)?;
    Ok(is_allowed && changed(std::os::unix::fs::symlink(target.as_std(), link.as_std()), b"")?)
}

#[builtin]
fn readlink(path: Path) -> Throws<OrFalse<Vec<u8>>> {
    if !basedir::check(&path)? {
        return Ok(OrFalse::FALSE);
    }
    Ok(or_warn(fs::read_link(path.as_std()), b"")?.map(|target| target.into_os_string().into_vec()).into())
}

#[builtin]
pub fn sys_get_temp_dir() -> Str {
    let choices = [TEMPORARY_DIRECTORY.get(), sengi_system::environment::get(b"TMPDIR")];
    let chosen = choices.into_iter().flatten().find(|directory| directory.len() > 1).unwrap_or_else(|| "/tmp".into());
    chosen.strip_suffix(b"/").unwrap_or(&chosen).into()
}

/// A new file that only its owner may use, with its path.
pub fn create_unique(directory: &[u8], prefix: &[u8]) -> Option<(File, Str)> {
    let directory = path::resolve(directory)?;
    loop {
        let noise = sengi_core::process::system::noise();
        let letter = |index| b"0123456789abcdefghijklmnopqrstuv"[(noise >> (5 * index)) as usize % 32];
        let separator: &[u8] = if directory.ends_with(b"/") { b"" } else { b"/" };
        let path = Str::concat(&[&directory, separator, prefix, &std::array::from_fn::<_, 19, _>(letter)]);
        match File::options().read(true).write(true).create_new(true).mode(0o600).open(os_path(&path)) {
            Err(failure) if failure.kind() == ErrorKind::AlreadyExists => {}
            result => return result.ok().map(|file| (file, path)),
        }
    }
}

#[builtin]
fn tempnam(directory: Path, prefix: Path) -> Throws<OrFalse<Str>> {
    let prefix = path::last_part(&prefix);
    let prefix = &prefix[..prefix.len().min(63)];
    if !directory.is_empty() && !basedir::check(&directory)? {
        return Ok(OrFalse::FALSE);
    }
    let mut created = create_unique(&directory, prefix);
    if created.is_none() && basedir::check(&sys_get_temp_dir())? {
        if !directory.is_empty() {
            notice("file created in the system's temporary directory")?;
        }
        created = create_unique(&sys_get_temp_dir(), prefix);
    }
    Ok(created.map(|(_, path)| path).into())
}

/// A new file that is removed when it is closed, with its path.
pub fn temporary_file() -> Option<(Descriptor, Str)> {
    let (file, path) = create_unique(&sys_get_temp_dir(), b"php")?;
    Some((Descriptor::temporary(file, os_path(&path).into()), path))
}

#[builtin]
fn tmpfile() -> OrFalse<Resource> {
    let Some((file, path)) = temporary_file() else { return OrFalse::FALSE };
    let mut stream = Stream::new(file, "r+b");
    stream.wrapper = Some(Wrapper::Plain.label());
    stream.url.replace(Some(path));
    OrFalse::some(Resource::new(stream))
}
