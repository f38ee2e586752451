//! `extractTo`, which never writes outside its folder and never makes a link.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use sengi_core::error::throw_new;
use sengi_core::{ArrayOrString, Object, Path, Raw, Str, Throws, builtin};
use sengi_ext_zip::extraction::{self, Destination, confined, folder_of};
use sengi_files::{reason, status};

use super::{phar_error, shared, view};
use crate::Fallible;
use crate::archive::{Archive, Entry, Kind, is_magic};

/// A link becomes a copy of its file, or an empty file if it leads to none.
fn selected(archive: &Archive, is_wanted: impl Fn(&[u8]) -> bool) -> Vec<(Str, Entry)> {
    let entries = archive.in_order().into_iter().filter(|(name, _)| is_wanted(name) && !is_magic(name));
    entries.map(|(name, entry)| (name.into(), archive.file(name).unwrap_or(entry).clone())).collect()
}

/// A name that ends with a slash stands for all that is below it.
fn named(this: &Object, name: &Str) -> Throws<Vec<(Str, Entry)>> {
    let wanted = confined(name);
    let prefix = [&wanted[..], b"/"].concat();
    let entries = view(this, |archive| match archive.get(&wanted) {
        _ if name.ends_with(b"/") => selected(archive, |own| own == wanted || own.starts_with(&prefix)),
        Some(entry) => vec![(Str::new(&wanted), archive.file(&wanted).unwrap_or(entry).clone())],
        None => Vec::new(),
    })?;
    if entries.is_empty() {
        let path = shared(this)?.path();
        return Err(phar_error(format_args!(
            "phar error: attempted to extract non-existent file or directory \"{name}\" from phar \"{path}\""
        )));
    }
    Ok(entries)
}

fn extract(name: &[u8], entry: &Entry, destination: &Destination, overwrites: bool) -> Throws<Fallible<()>> {
    let Some(path) = destination.path_of(name) else {
        return Ok(Err(format!("Cannot extract \"{}\", as it would leave the destination", Raw(name))));
    };
    let failed = |why: &str| Ok(Err(format!("Cannot extract \"{}\" to \"{path}\", {why}", Raw(name))));
    if !overwrites
        && status::uncached(&path, status::STREAM_URL_STAT_QUIET)?
            .is_some_and(|it| entry.kind != Kind::Folder || !it.is_directory())
    {
        return failed("path already exists");
    }
    if let Err(failure) = extraction::make_folder(if entry.kind == Kind::Folder { &path } else { folder_of(&path) })? {
        return failed(&format!("could not create directory: {}", reason(&failure)));
    }
    if entry.kind == Kind::Folder {
        return Ok(Ok(()));
    }
    let Some(file) = sengi_files::open(&path, b"w+b", false, None)? else {
        return failed("could not open for writing");
    };
    let permitted =
        file.stream.device.file().map(|file| file.set_permissions(Permissions::from_mode(entry.permissions)));
    if matches!(permitted, Some(Err(_))) {
        return failed("setting file permissions failed");
    }
    match entry
        .contents()
        .map_or_else(|failure| Ok(Err(failure)), |mut contents| extraction::pour(&mut contents, &file.stream))?
    {
        Ok(()) => Ok(Ok(())),
        Err(failure) => failed(&format!("copying contents failed: {}", reason(&failure))),
    }
}

#[builtin(name = "Phar::extractTo", alias = "PharData::extractTo")]
fn extract_to(
    this: &Object,
    directory: Path,
    #[default(null)] files: Option<ArrayOrString>,
    #[default(false)] overwrite: bool,
) -> Throws<bool> {
    let (Path(directory), path) = (directory, shared(this)?.path());
    let invalid = |why: &str| throw_new("InvalidArgumentException", format_args!("Invalid argument, {why}"));
    if directory.is_empty() {
        return Err(invalid("extraction path must be non-zero length"));
    }
    let unusable = |message: String| throw_new("RuntimeException", message);
    if status::quietly(directory)?.is_some_and(|status| !status.is_directory()) {
        return Err(unusable(format!(
            "Unable to use path \"{directory}\" for extraction, it is a file, must be a directory"
        )));
    }
    let destination = Destination::prepare(directory)?
        .map_err(|_| unusable(format!("Unable to create path \"{directory}\" for extraction")))?;
    let mut entries = Vec::new();
    match files {
        None => entries = view(this, |archive| selected(archive, |_| true))?,
        Some(ArrayOrString::String(name)) => entries = named(this, name)?,
        Some(ArrayOrString::Array(names)) if names.is_empty() => return Ok(false),
        Some(ArrayOrString::Array(names)) => {
            for name in names.values() {
                let name = name
                    .into_str()
                    .ok_or_else(|| invalid("array of filenames to extract contains non-string value"))?;
                entries.extend(named(this, &name)?);
            }
        }
    }
    for (name, entry) in entries {
        let failed = |why| phar_error(format_args!("Extraction from phar \"{path}\" failed: {why}"));
        extract(&name, &entry, &destination, overwrite)?.map_err(failed)?;
    }
    Ok(true)
}
