//! The archives that are open, by path and by alias, and where a URL leads in them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use sengi_core::{Global, Raw, Str, basedir};
use sengi_ext_zip::extraction::{confined, folder_of};
use sengi_ext_zip::source::Section;
use sengi_files::{path, status};

use crate::archive::{Archive, Format};
use crate::{Fallible, READ_ONLY, format};

const SCHEME: &[u8] = b"phar://";
/// Each archive holds a file open, so beyond this many those that nothing uses are forgotten.
const MOST_IDLE: usize = 32;

/// What tells one version of a file from another.
type Stamp = Option<[i64; 3]>;

pub struct Shared {
    pub archive: RefCell<Archive>,
    /// Changes wait for `stopBuffering`.
    pub is_buffering: Cell<bool>,
    pub is_modified: Cell<bool>,
    stamp: Cell<Stamp>,
}

type Table = Global<RefCell<BTreeMap<Vec<u8>, Rc<Shared>>>>;

static BY_PATH: Table = Global::new(RefCell::new(BTreeMap::new()));
static BY_ALIAS: Table = Global::new(RefCell::new(BTreeMap::new()));

fn stamp_of(path: &[u8]) -> Stamp {
    let status = status::of_path(path, true).filter(|status| !status.is_directory())?;
    Some(["ino", "size", "mtime"].map(|field| status.field(field)))
}

impl Shared {
    pub fn path(&self) -> Str {
        self.archive.borrow().path.clone()
    }

    pub fn url_of(&self, name: &[u8]) -> Str {
        Str::concat(&[SCHEME, &self.path(), b"/", name])
    }

    /// Makes a change and writes the archive, unless that is to wait.
    pub fn edit(&self, change: impl FnOnce(&mut Archive)) -> Fallible<()> {
        change(&mut self.archive.borrow_mut());
        status::forget_cached();
        self.is_modified.set(true);
        if self.is_buffering.get() { Ok(()) } else { self.save() }
    }

    /// Writes a copy, since signing can warn and so run PHP code.
    pub fn save(&self) -> Fallible<()> {
        let mut copy = self.archive.borrow().clone();
        format::write(&mut copy)?;
        self.stamp.set(stamp_of(&copy.path));
        self.is_modified.set(false);
        self.archive.replace(copy);
        Ok(())
    }
}

pub fn is_valid_alias(alias: &[u8]) -> bool {
    !alias.iter().any(|byte| b"/\\:;\n\r".contains(byte))
}

pub fn with_alias(alias: &[u8]) -> Option<Rc<Shared>> {
    BY_ALIAS.borrow().get(alias).cloned()
}

pub fn alias_of(shared: &Rc<Shared>) -> Option<Str> {
    BY_ALIAS.borrow().iter().find(|(_, own)| Rc::ptr_eq(own, shared)).map(|(alias, _)| Str::new(alias))
}

/// Whether more than the catalog and the caller hold the archive.
pub fn is_in_use(shared: &Rc<Shared>) -> bool {
    Rc::strong_count(shared) > 2 + usize::from(alias_of(shared).is_some())
}

/// An alias goes to the new archive if nothing uses the one that has it.
pub fn set_alias(shared: &Rc<Shared>, alias: &[u8]) -> Fallible<()> {
    if let Some(holder) = with_alias(alias).filter(|holder| holder.path() != shared.path() && is_in_use(holder)) {
        let (alias, holder, path) = (Raw(alias), holder.path(), shared.path());
        return Err(format!(
            "alias \"{alias}\" is already used for archive \"{holder}\" cannot be overloaded with \"{path}\""
        ));
    }
    let mut aliases = BY_ALIAS.borrow_mut();
    aliases.retain(|_, own| !Rc::ptr_eq(own, shared));
    aliases.insert(alias.to_vec(), shared.clone());
    Ok(())
}

pub fn forget(shared: &Rc<Shared>) {
    for table in [&BY_PATH, &BY_ALIAS] {
        table.borrow_mut().retain(|_, own| !Rc::ptr_eq(own, shared));
    }
}

pub fn register(archive: Archive) -> Rc<Shared> {
    let (path, mut open) = (archive.path.to_vec(), BY_PATH.borrow_mut());
    if open.len() >= MOST_IDLE {
        open.retain(|_, own| {
            Rc::strong_count(own) > 1 || own.is_modified.get() || !own.archive.borrow().mounts.is_empty()
        });
    }
    let stamp = stamp_of(&path).into();
    let shared =
        Rc::new(Shared { archive: archive.into(), is_buffering: false.into(), is_modified: false.into(), stamp });
    open.insert(path, shared.clone());
    shared
}

pub fn full_path(filename: &[u8]) -> Str {
    path::absolute(filename).map_or_else(|| filename.into(), Str::from)
}

/// The open archive, unless its file has changed while nothing used it.
fn current(path: &[u8]) -> Option<Rc<Shared>> {
    let shared = BY_PATH.borrow().get(path).cloned()?;
    if Rc::strong_count(&shared) > 2 || shared.stamp.get() == stamp_of(path) {
        return Some(shared);
    }
    forget(&shared);
    None
}

/// `None` if there is no such file, or it is empty.
pub fn open(filename: &[u8]) -> Fallible<Option<Rc<Shared>>> {
    let path = full_path(filename);
    let unreadable = || format!("unable to open phar for reading \"{}\"", Raw(filename));
    if !basedir::allows(&path) {
        return Err(format!("open_basedir restriction in effect, {}", unreadable()));
    }
    if let Some(shared) = current(&path) {
        return Ok(Some(shared));
    }
    if stamp_of(&path).is_none_or(|[_, size, _]| size == 0) {
        return Ok(None);
    }
    let archive = format::read(&path, Section::open(&path).map_err(|_| unreadable())?)?;
    let (alias, shared) = (archive.alias.clone(), register(archive));
    if let Some(alias) = alias {
        set_alias(&shared, &alias).inspect_err(|_| forget(&shared))?;
    }
    Ok(Some(shared))
}

fn extensions(filename: &[u8]) -> impl Iterator<Item = &[u8]> {
    path::last_part(filename).split(|&byte| byte == b'.').skip(1)
}

/// Only an archive that can be run has `.phar` among its extensions.
pub fn is_fit_name(filename: &[u8], is_data: bool) -> bool {
    let has_folder = status::of_path(folder_of(&full_path(filename)), true).is_some_and(|status| status.is_directory());
    let has_extension = extensions(filename).any(|extension| !extension.is_empty());
    has_folder
        && has_extension
        && !filename.contains(&0)
        && extensions(filename).any(|extension| extension == b"phar") != is_data
}

/// An archive that has no file until it is first changed.
pub fn create(filename: &[u8], is_data: bool, format: Option<Format>) -> Fallible<Rc<Shared>> {
    if !is_data && READ_ONLY.is_on() {
        return Err(format!("creating archive \"{}\" disabled by the php.ini setting phar.readonly", Raw(filename)));
    }
    let named = [Format::Zip, Format::Tar]
        .into_iter()
        .find(|format| extensions(filename).any(|it| it == format.name().as_bytes()));
    let format = format.or(named).unwrap_or(if is_data { Format::Tar } else { Format::Phar });
    Ok(register(Archive::new(full_path(filename), format, is_data)))
}

/// Where a URL leads.
pub struct Place {
    pub shared: Rc<Shared>,
    /// As the URL has it.
    pub filename: Str,
    pub name: Vec<u8>,
}

pub fn without_scheme(url: &[u8]) -> Option<&[u8]> {
    url.split_at_checked(SCHEME.len()).filter(|(scheme, _)| scheme.eq_ignore_ascii_case(SCHEME)).map(|(_, rest)| rest)
}

/// Each way to split a URL into an archive's file and a name in it.
pub fn splits(url: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let rest = without_scheme(url).unwrap_or_default();
    (1..=rest.len()).filter(|&end| matches!(rest.get(end), None | Some(b'/'))).map(|end| rest.split_at(end))
}

impl Place {
    pub fn new(shared: Rc<Shared>, filename: &[u8], name: &[u8]) -> Place {
        Place { shared, filename: filename.into(), name: confined(name) }
    }

    /// `None` if no archive is there.
    pub fn of(url: &[u8]) -> Fallible<Option<Place>> {
        for (filename, name) in splits(url) {
            let is_candidate = extensions(filename).next().is_some() || BY_PATH.borrow().contains_key(filename);
            let found = match with_alias(filename) {
                None if is_candidate && !filename.contains(&0) && !is_foreign_folder(filename) => open(filename)?,
                aliased => aliased,
            };
            if let Some(shared) = found {
                return Ok(Some(Place::new(shared, filename, name)));
            }
        }
        Ok(None)
    }
}

/// A folder on the way to an archive may lie outside `open_basedir`.
fn is_foreign_folder(path: &[u8]) -> bool {
    basedir::is_in_effect() && stamp_of(path).is_none() && !basedir::allows(path)
}
