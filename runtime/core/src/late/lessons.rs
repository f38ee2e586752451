//! Lets the late files that a request has included, and the code that they got, outlive it.

use std::cell::Cell;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use sengi_abi::declaration::FunctionId;
use sengi_abi::literal::Bytes;
use sengi_abi::program::{decode, encode};

use super::part::Part;
use super::{Key, Occasion, Text, tiers, with_known};
use crate::process::lessons;
use crate::{Global, Str};

/// Whether the chain has been through a text, and so has built its tables.
static IS_WARM: Global<Cell<bool>> = Global::new(Cell::new(false));

/// The text of an `eval` is the request's own, so only the chain's start-up is kept of it.
pub(super) fn note_eval() {
    if lessons::are_wanted() && !IS_WARM.replace(true) {
        lessons::note(warm_up, &[]);
    }
}

fn warm_up(_: &[u8]) {
    let Some(compiler) = super::COMPILER.get() else { return };
    let contents = "return $a + 1;".into();
    let text = Text { path: "".into(), contents, is_eval: true, short_open_tag: false, first_anonymous: 0 };
    super::compiling(|| drop(compiler.read(text)));
    IS_WARM.set(true);
}

pub(super) fn note_file(path: &Str, was_compiled: bool) {
    if lessons::are_wanted() && path.starts_with(b"/") {
        lessons::note(learn_file, &encode(&(Bytes::from(path.as_bytes()), was_compiled)));
    }
}

/// The file may have changed again. A part is known by its text, so it would then only go unused.
fn learn_file(argument: &[u8]) {
    let (path, was_compiled): (Bytes, bool) = decode(argument);
    if let Ok(contents) = std::fs::read(OsStr::from_bytes(&path)) {
        super::file(&(&path).into(), &contents.into(), was_compiled).ok();
    }
}

pub(super) fn note_function(part: &Part, id: FunctionId, occasion: Occasion) {
    let unit = part.unit();
    if lessons::are_wanted() && !unit.is_eval && unit.path.starts_with(b"/") {
        lessons::note(learn_function, &encode(&(&unit.path, unit.digest, part.local(id), occasion == Occasion::Hot)));
    }
}

fn learn_function(argument: &[u8]) {
    let (path, digest, local, is_hot): (Bytes, u128, FunctionId, bool) = decode(argument);
    let key = Key { file: path[..].into(), line: None, digest, names: 0 };
    if let Some(part) = with_known(|known| known.get(&key).copied()) {
        let occasion = if is_hot { Occasion::Hot } else { Occasion::FirstCall };
        tiers::prepare(part, FunctionId(local.0 + part.shift.functions), occasion);
    }
}
