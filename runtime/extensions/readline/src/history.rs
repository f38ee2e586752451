//! The lines that the user can recall.

use std::cell::RefCell;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use sengi_core::{Array, Global, Path, Str, Throws, True, basedir, builtin};
use sengi_files::os_path;
use sengi_system::environment;

static LINES: Global<RefCell<Vec<Str>>> = Global::new(RefCell::new(Vec::new()));

pub fn lines() -> Vec<Str> {
    LINES.borrow().clone()
}

/// The file to use, unless `open_basedir` forbids it.
fn file(given: Option<Path>) -> Throws<Option<Str>> {
    let usual = || environment::get(b"HOME").map(|home| Str::concat(&[&home, b"/.history"]));
    let Some(path) = given.map(|path| path.0.clone()).or_else(usual) else { return Ok(None) };
    Ok(basedir::check(&path)?.then_some(path))
}

#[builtin]
fn readline_add_history(prompt: &Str) -> True {
    LINES.borrow_mut().push(prompt.up_to_nul());
    True
}

#[builtin]
fn readline_clear_history() -> True {
    LINES.take();
    True
}

#[builtin]
fn readline_list_history() -> Array {
    Array::list(lines())
}

#[builtin]
fn readline_read_history(#[default(null)] filename: Option<Path>) -> Throws<bool> {
    let Some(text) = file(filename)?.and_then(|path| fs::read(os_path(&path)).ok()) else { return Ok(false) };
    let lines = text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    LINES.borrow_mut().extend(lines.filter(|line| !line.is_empty()).map(Str::new));
    Ok(true)
}

/// A new file is private, as people type secrets.
#[builtin]
fn readline_write_history(#[default(null)] filename: Option<Path>) -> Throws<bool> {
    let Some(path) = file(filename)? else { return Ok(false) };
    let text: Vec<_> = lines().iter().flat_map(|line| line.iter().copied().chain([b'\n'])).collect();
    let file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(os_path(&path));
    Ok(file.and_then(|mut file| file.write_all(&text)).is_ok())
}
