//! `open_basedir`: the folders that a program's file functions are confined to.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use crate::error::warning;
use crate::setting::{self, Setting};
use crate::{Raw, Str, Throws};

crate::settings! {
    FOLDERS = Setting::unset("open_basedir").validated(|folders| Ok(only_narrows(folders)));
}

/// The kernel's limit on the links in one path.
const MOST_LINKS: usize = 40;
const LONGEST_PATH: usize = 4096;

fn split(folders: &[u8]) -> impl Iterator<Item = &[u8]> {
    folders.split(|&byte| byte == b':').filter(|folder| !folder.is_empty())
}

pub fn is_in_effect() -> bool {
    !FOLDERS.text().is_empty()
}

/// A running program can give up folders, but gain none. With `..`, it could gain some by changing directory.
fn only_narrows(folders: &[u8]) -> bool {
    let climbs = |folder: &[u8]| folder.split(|&byte| byte == b'/').any(|part| part == b"..");
    let narrows = || !folders.is_empty() && split(folders).all(|folder| !climbs(folder) && allows(folder));
    setting::is_starting() || !is_in_effect() || narrows()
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
    let is_inside = |path: PathBuf| split(&FOLDERS.text()).filter_map(destination).any(|it| path.starts_with(it));
    !is_in_effect() || destination(path).is_some_and(is_inside)
}

/// Says whether a path is allowed, and warns if not.
pub fn check(path: &[u8]) -> Throws<bool> {
    if allows(path) {
        return Ok(true);
    }
    let (folders, shown): (Str, _) = (FOLDERS.text(), Raw(path));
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
