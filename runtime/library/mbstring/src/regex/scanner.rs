//! The `mb_ereg_search` functions, which share a subject, a pattern and a position.

use std::cell::RefCell;
use std::rc::Rc;

use sengi_core::error::{argument_error, error};
use sengi_core::{Array, Global, OrFalse, Str, Throws, builtin};
use sengi_pcre::pattern::Pattern;
use sengi_pcre::search::Search;

use super::{compile, dialect, encoding, from_utf8, groups, to_utf8};
use crate::convert::transcode;
use crate::encoding::UTF8;

struct Scanner {
    /// In its own encoding, as the position is.
    subject: Option<Str>,
    position: usize,
    pattern: Option<Rc<Pattern>>,
    groups: Option<Array>,
}

static SCANNER: Global<RefCell<Scanner>> =
    Global::new(RefCell::new(Scanner { subject: None, position: 0, pattern: None, groups: None }));

/// Says whether there is no new pattern, or a valid one.
fn choose_pattern(pattern: Option<&Str>, options: Option<&[u8]>) -> Throws<bool> {
    let (dialect, Some(pattern)) = (dialect(options)?, pattern) else { return Ok(true) };
    let compiled = compile(pattern, dialect)?;
    SCANNER.borrow_mut().pattern.clone_from(&compiled);
    Ok(compiled.is_some())
}

#[builtin]
fn mb_ereg_search_init(
    string: &Str,
    #[default(null)] pattern: Option<&Str>,
    #[default(null)] options: Option<&[u8]>,
) -> Throws<bool> {
    if pattern.is_some_and(|pattern| pattern.is_empty()) {
        return Err(argument_error(2, "must not be empty"));
    }
    if !choose_pattern(pattern, options)? {
        return Ok(false);
    }
    let (mut scanner, is_valid) = (SCANNER.borrow_mut(), encoding().is_valid(string));
    (scanner.subject, scanner.groups) = (Some(Str::new(string)), None);
    scanner.position = if is_valid { 0 } else { string.len() };
    Ok(is_valid)
}

/// The offset and the length of the next match.
#[builtin]
fn mb_ereg_search_pos(
    #[default(null)] pattern: Option<&Str>,
    #[default(null)] options: Option<&[u8]>,
) -> Throws<OrFalse<Array>> {
    SCANNER.borrow_mut().groups = None;
    if !choose_pattern(pattern, options)? {
        return Ok(OrFalse::FALSE);
    }
    let mut scanner = SCANNER.borrow_mut();
    let pattern = scanner.pattern.clone().ok_or_else(|| error("No pattern was provided"))?;
    let original = scanner.subject.clone().ok_or_else(|| error("No string was provided"))?;
    let start = std::mem::replace(&mut scanner.position, original.len());
    if start > original.len() {
        return Ok(OrFalse::FALSE);
    }
    let Some(subject) = to_utf8(&original) else { return Ok(OrFalse::FALSE) };
    let mut search = Search::new(&pattern, &subject, transcode(&original.slice(..start), encoding(), UTF8).len());
    let Some(span) = search.advance() else { return Ok(OrFalse::FALSE) };
    let [start, end] = [span.start, span.end].map(|position| from_utf8(&subject.slice(..position)).len());
    (scanner.position, scanner.groups) = (end, Some(groups(&search, |text| OrFalse(text).into())));
    Ok(OrFalse::some(Array::list([start, end - start])))
}

#[builtin]
fn mb_ereg_search(#[default(null)] pattern: Option<&Str>, #[default(null)] options: Option<&[u8]>) -> Throws<bool> {
    Ok(mb_ereg_search_pos(pattern, options)?.0.is_some())
}

#[builtin]
fn mb_ereg_search_regs(
    #[default(null)] pattern: Option<&Str>,
    #[default(null)] options: Option<&[u8]>,
) -> Throws<OrFalse<Array>> {
    mb_ereg_search_pos(pattern, options).map(|_| mb_ereg_search_getregs())
}

#[builtin]
fn mb_ereg_search_getregs() -> OrFalse<Array> {
    SCANNER.borrow().groups.clone().into()
}

#[builtin]
fn mb_ereg_search_getpos() -> usize {
    SCANNER.borrow().position
}

#[builtin]
fn mb_ereg_search_setpos(offset: i64) -> Throws<bool> {
    let size = SCANNER.borrow().subject.as_ref().map(|subject| subject.len() as i64);
    let position = if offset < 0 { offset + size.unwrap_or(0) } else { offset };
    if !(0..=size.unwrap_or(i64::MAX)).contains(&position) {
        return Err(argument_error(1, "is out of range"));
    }
    SCANNER.borrow_mut().position = position as usize;
    Ok(true)
}
