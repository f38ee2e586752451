//! `open_basedir`: the folders that a program's file functions are confined to.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use crate::error::warning;
use crate::setting::{self, Setting};
use crate::{Global, Raw, Str, Throws};

crate::settings! {
    SETTING = Setting::unset("open_basedir").validated(|folders| Ok(confine_to(folders)));
}

/// The folders in effect, with colons between them.
static FOLDERS: Global<RefCell<Vec<u8>>> = Global::new(RefCell::new(Vec::new()));

/// The kernel's limit on the links in one path.
const MOST_LINKS: usize = 40;
const LONGEST_PATH: usize = 4096;

fn split(folders: &[u8]) -> impl Iterator<Item = &[u8]> {
    folders.split(|&byte| byte == b':').filter(|folder| !folder.is_empty())
}

pub fn is_in_effect() -> bool {
    !FOLDERS.borrow().is_empty()
}

/// A running program can give up folders, but gain none. So they are resolved now, before it changes directory.
fn confine_to(folders: &[u8]) -> bool {
    if setting::is_starting() || !is_in_effect() {
        FOLDERS.replace(folders.to_vec());
        return true;
    }
    let resolve = |folder| destination(folder).map(|real| real.into_os_string().into_vec());
    let resolved: Option<Vec<_>> = split(folders).map(resolve).collect();
    let is_within = |folder: &Vec<u8>| !folder.contains(&b':') && allows(folder);
    let Some(resolved) = resolved.filter(|all| !all.is_empty() && all.iter().all(is_within)) else { return false };
    FOLDERS.replace(resolved.join(&b':'));
    true
}

/// Where a path leads from the root, through links as far as it exists and by its names from there on.
pub fn destination(path: &[u8]) -> Option<PathBuf> {
    let mut reached = if path.starts_with(b"/") { PathBuf::new() } else { env::current_dir().ok()? };
    follow(Path::new(OsStr::from_bytes(path)), &mut reached, &mut 0)?;
    Some(reached)
}

fn follow(path: &Path, reached: &mut PathBuf, links: &mut usize) -> Option<()> {
    for part in path.components() {
        match part {
            Component::CurDir => continue,
            Component::ParentDir => _ = reached.pop(),
            _ => reached.push(part),
        }
        // The system would no longer say whether a longer one is a link.
        if reached.as_os_str().len() >= LONGEST_PATH {
            return None;
        }
        if let Ok(target) = fs::read_link(&reached) {
            *links += 1;
            if *links > MOST_LINKS {
                return None;
            }
            reached.pop();
            follow(&target, reached, links)?;
        }
    }
    Some(())
}

pub fn allows(path: &[u8]) -> bool {
    let is_inside = |path: PathBuf| split(&FOLDERS.borrow()).filter_map(destination).any(|it| path.starts_with(it));
    !is_in_effect() || destination(path).is_some_and(is_inside)
}

/// Says whether a path is allowed, and warns if not.
pub fn check(path: &[u8]) -> Throws<bool> {
    if allows(path) {
        return Ok(true);
    }
    let (folders, shown) = (Str::new(&FOLDERS.borrow()), Raw(path));
    if path.len() >= LONGEST_PATH {
        let limit = "the maximum allowed path length on this platform";
        warning(format_args!("File name is longer than {limit} ({LONGEST_PATH}): {shown}"))?;
    } else {
        let rule = "open_basedir restriction in effect";
        warning(format_args!("{rule}. File({shown}) is not within the allowed path(s): ({folders})"))?;
    }
    Ok(false)
}

/// The same, for the functions whose warning shows the path from the root.
pub fn check_resolved(path: &[u8]) -> Throws<bool> {
    if allows(path) {
        return Ok(true);
    }
    check(destination(path).as_ref().map_or(path, |resolved| resolved.as_os_str().as_bytes()))
}
