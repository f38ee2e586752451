//! Collects the [profile](sengi_abi::profile) of an instrumented program, and adds it to its file at the end.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use sengi_abi::profile::{Profile, VARIABLE, Values};
use sengi_abi::tag::Kinds;

use crate::{Global, Key, Value, heap, output, process};

static SEEN: Global<RefCell<Option<Profile>>> = Global::new(RefCell::new(None));

pub fn observe(key: u64, value: &Value) {
    heap::off_the_books(|| {
        let mut seen = SEEN.borrow_mut();
        let observation = seen.get_or_insert_with(start).0.entry(key).or_default();
        observation.count += 1;
        note(&mut observation.values, value);
        if let Some(array) = value.as_array()
            && let Some(first) = array.positions().next()
        {
            observation.keys.add(match array.key_at(first) {
                _ if array.is_packed() => "list",
                Key::Int(_) => "ints",
                Key::String(_) => "strings",
            });
            note(&mut observation.elements, &array.lend(first).dereferenced());
        }
    });
}

fn note(values: &mut Values, value: &Value) {
    values.kinds |= Kinds::of(value.tag()) & Kinds::MIXED;
    if let Some(object) = value.as_object() {
        values.class.add(&String::from_utf8_lossy(object.class().name()));
    }
}

/// The program may yet change its folder or its environment.
fn start() -> Profile {
    FILE.replace(std::env::var_os(VARIABLE).and_then(|name| std::path::absolute(name).ok()));
    process::at_end(finish);
    Profile::default()
}

static FILE: Global<RefCell<Option<PathBuf>>> = Global::new(RefCell::new(None));

fn finish() {
    heap::off_the_books(|| {
        let (seen, file) = (SEEN.take().unwrap_or_default(), FILE.take());
        let complaint = match file {
            Some(file) => add_to(&file, seen).err().map(|error| format!("cannot add to {}: {error}", file.display())),
            None => Some(format!("set {VARIABLE} to the name of a file")),
        };
        if let Some(complaint) = complaint {
            output::write_error(format!("warning: this run's profile is lost: {complaint}\n").as_bytes());
        }
    });
}

/// Other processes may be doing the same. A file that is not a whole profile is left as it is.
fn add_to(path: &Path, mut profile: Profile) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    let mut earlier = Vec::new();
    if file.read_to_end(&mut earlier)? > 0 {
        profile.merge(&Profile::parse(&earlier).map_err(io::Error::other)?);
    }
    let text = profile.to_string();
    file.write_all_at(text.as_bytes(), 0)?;
    file.set_len(text.len() as u64)
}
