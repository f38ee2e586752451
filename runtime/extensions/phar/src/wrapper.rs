//! The `phar://` wrapper.

use sengi_core::{Raw, Resource, Str, Throws, register};
use sengi_files::device::listing::Listing;
use sengi_files::status::{self, Status};
use sengi_files::wrapper::protocol::{PROTOCOLS, Protocol};
use sengi_files::wrapper::{FOR_INCLUDE, Opening, Request, plain};
use sengi_files::{Stream, reason, refuse};

use crate::Fallible;
use crate::archive::{Entry, checked_name, is_magic};
use crate::catalog::{self, Place};
use crate::device::{Reader, Writer, status_of};

const READ_ONLY: &str = "phar error: write operations disabled by the php.ini setting phar.readonly";

struct Phar;

register!(PROTOCOLS, &dyn Protocol, &Phar);

fn missing(url: &Str) -> String {
    format!("phar error: invalid url or non-existent phar \"{url}\"")
}

fn existing(url: &Str) -> Fallible<Place> {
    Place::of(url)?.ok_or_else(|| missing(url))
}

/// Makes the archive if the URL names one that can be run.
fn writable(url: &Str) -> Fallible<Place> {
    let place =
        match (Place::of(url)?, catalog::splits(url).find(|(filename, _)| catalog::is_fit_name(filename, false))) {
            (Some(place), _) => place,
            (None, Some((filename, name))) => {
                Place::new(catalog::create(filename, false, None).map_err(|_| READ_ONLY)?, filename, name)
            }
            (None, None) => return Err(missing(url)),
        };
    if !place.shared.archive.borrow().is_writable() {
        return Err(READ_ONLY.to_owned());
    }
    if is_magic(&place.name) {
        return Err("phar error: cannot directly access magic \".phar\" directory or files within it".to_owned());
    }
    Ok(place)
}

fn not_a_file(place: &Place) -> String {
    format!("phar error: \"{}\" is not a file in phar \"{}\"", Raw(&place.name), place.filename)
}

fn open_to_read(url: &Str, request: Request) -> Opening {
    let place = existing(url)?;
    let archive = place.shared.archive.borrow();
    if let Some(outside) = archive.mounted(&place.name) {
        return plain::open(&outside, request.mode);
    }
    // Including the archive itself runs its stub.
    let is_stub = place.name == b".phar/stub.php" || place.name.is_empty() && request.options & FOR_INCLUDE != 0;
    let stub = if is_stub { archive.stub.as_ref().map(|stub| Entry::of_bytes(stub)) } else { None };
    let entry = stub.as_ref().or_else(|| archive.file(&place.name)).ok_or_else(|| not_a_file(&place))?;
    let reader = Reader::new(place.shared.clone(), entry).map_err(|failure| archive.damage(&place.name, failure))?;
    Ok(Stream::new(reader, request.mode))
}

fn open_to_write(url: &Str, mode: &[u8]) -> Opening {
    let place = writable(url)?;
    let (archive, name) = (place.shared.archive.borrow(), checked_name(&place.name)?);
    let contents = match (mode.first(), archive.file(&name)) {
        _ if archive.has_folder(&name) => return Err(format!("phar error: path \"{}\" is a directory", Raw(&name))),
        (Some(b'x'), Some(_)) => return Err("File exists".to_owned()),
        (Some(b'r'), None) => return Err(not_a_file(&place)),
        (Some(b'r' | b'c'), Some(entry)) => entry.bytes().map_err(|failure| archive.damage(&name, failure))?,
        _ => Vec::new(),
    };
    Ok(Stream::new(Writer::new(place.shared.clone(), name, contents), mode))
}

fn or_warn(change: impl FnOnce() -> Fallible<()>) -> Throws<bool> {
    change().map_or_else(refuse, |()| Ok(true))
}

impl Protocol for Phar {
    fn scheme(&self) -> &'static str {
        "phar"
    }

    fn label(&self) -> &'static str {
        "phar"
    }

    fn open(&self, url: &Str, request: Request) -> Throws<Opening> {
        Ok(match request.mode {
            [b'a', ..] => Err("phar error: open mode append not supported".to_owned()),
            [b'r', rest @ ..] if !rest.contains(&b'+') => open_to_read(url, request),
            mode => open_to_write(url, mode),
        })
    }

    fn canonical(&self, url: &Str) -> Option<Str> {
        existing(url).ok().map(|place| place.shared.url_of(&place.name))
    }

    fn open_directory(&self, url: &Str, _context: &Resource) -> Throws<Opening> {
        let listing = existing(url).and_then(|Place { shared, name, .. }| {
            let archive = shared.archive.borrow();
            match archive.mounted(&name) {
                Some(outside) => Listing::of_directory(&outside).map_err(|failure| reason(&failure)),
                None if archive.has_folder(&name) => Ok(Listing::of_names("phar dir", archive.names_in(&name))),
                None => Err("operation failed".to_owned()),
            }
        });
        Ok(listing.map(|listing| Stream::new(listing, "r")))
    }

    fn status(&self, url: &Str) -> Throws<Option<Status>> {
        let Ok(Place { shared, name, .. }) = existing(url) else { return Ok(None) };
        let archive = shared.archive.borrow();
        if let Some(outside) = archive.mounted(&name) {
            return Ok(status::of_path(&outside, true));
        }
        let implied = || {
            let modified = status::of_path(&archive.path, true).map_or(0, |status| status.field("mtime"));
            archive.has_folder(&name).then(|| status_of(&Entry { modified, ..Entry::folder() }))
        };
        let status = archive.file(&name).or_else(|| archive.get(&name)).map(status_of).or_else(implied);
        let forbidden = if archive.is_writable() { 0 } else { 0o222 };
        Ok(status.map(|status| status.with("mode", status.field("mode") & !forbidden)))
    }

    fn unlink(&self, url: &Str) -> Throws<bool> {
        or_warn(|| {
            let Place { shared, name, .. } = writable(url)?;
            if shared.archive.borrow().get(&name).is_none() || shared.archive.borrow().has_folder(&name) {
                return Err(format!("unlink of \"{url}\" failed, file does not exist"));
            }
            shared.edit(|archive| drop(archive.remove(&name)))
        })
    }

    fn rename(&self, from: &Str, to: &Str) -> Throws<bool> {
        or_warn(|| {
            let failed = |why: &str| format!("phar error: cannot rename \"{from}\" to \"{to}\"{why}");
            let (source, target) = (writable(from)?, writable(to)?);
            if source.shared.path() != target.shared.path() {
                return Err(failed(", not within the same phar archive"));
            }
            let new_name = checked_name(&target.name)?;
            let names: Vec<_> = {
                let archive = source.shared.archive.borrow();
                let own = archive.get(&source.name).map(|_| &source.name[..]);
                own.into_iter().chain(archive.below(&source.name)).map(<[u8]>::to_vec).collect()
            };
            if names.is_empty() || source.name.is_empty() {
                return Err(failed(" from extracted phar archive, source does not exist"));
            }
            source.shared.edit(|archive| {
                let entries: Vec<_> = names.iter().filter_map(|name| Some((name, archive.remove(name)?))).collect();
                for (name, entry) in entries {
                    archive.insert(&[&new_name, &name[source.name.len()..]].concat(), entry);
                }
            })
        })
    }

    fn make_directory(&self, url: &Str) -> Throws<bool> {
        or_warn(|| {
            let Place { shared, filename, name } = writable(url)?;
            let failed = |what| {
                format!(
                    "phar error: cannot create directory \"{}\" in phar \"{filename}\", {what} already exists",
                    Raw(&name)
                )
            };
            if shared.archive.borrow().has_folder(&name) {
                return Err(failed("directory"));
            }
            if shared.archive.borrow().get(&name).is_some() {
                return Err(failed("file"));
            }
            let name = checked_name(&name)?;
            shared.edit(|archive| archive.insert(&name, Entry::folder()))
        })
    }

    fn remove_directory(&self, url: &Str) -> Throws<bool> {
        or_warn(|| {
            let Place { shared, filename, name } = writable(url)?;
            if !shared.archive.borrow().has_folder(&name) {
                let name = Raw(&name);
                return Err(format!(
                    "phar error: cannot remove directory \"{name}\" in phar \"{filename}\", directory does not exist"
                ));
            }
            if shared.archive.borrow().below(&name).next().is_some() {
                return Err("phar error: Directory not empty".to_owned());
            }
            shared.edit(|archive| drop(archive.remove(&name)))
        })
    }
}
