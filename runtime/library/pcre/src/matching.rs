//! Finds matches.

use sengi_core::error::argument_error;
use sengi_core::{Array, OrFalse, Reference, Str, Throws, builtin, constants};

use crate::groups::Presentation;
use crate::pattern::Pattern;
use crate::search::Search;

constants! {
    const PREG_PATTERN_ORDER: i64 = 1;
    const PREG_SET_ORDER: i64 = 2;
    const PREG_GREP_INVERT: i64 = 1;
}

/// The flags that choose an order.
const ORDER: i64 = 0xFF;

fn start(subject: &Str, offset: i64) -> Throws<usize> {
    match offset {
        i64::MIN => Err(argument_error(5, format_args!("must be greater than {offset}"))),
        _ if offset < 0 => Ok(subject.len().saturating_sub(-offset as usize)),
        _ => Ok(offset as usize),
    }
}

fn check_order(flags: i64, highest: i64) -> Throws<()> {
    if flags & ORDER <= highest { Ok(()) } else { Err(argument_error(4, "must be a PREG_* constant")) }
}

#[builtin(frameless)]
fn preg_match(
    pattern: &Str,
    subject: &Str,
    #[optional] matches: Option<&Reference>,
    #[default(0)] flags: i64,
    #[default(0)] offset: i64,
) -> Throws<OrFalse<i64>> {
    let Some(pattern) = Pattern::get(pattern)? else { return Ok(OrFalse::FALSE) };
    let mut search = Search::new(&pattern, subject, start(subject, offset)?);
    check_order(flags, 0)?;
    let is_found = search.advance().is_some();
    if let Some(matches) = matches {
        matches.set(if is_found { Presentation::of(flags).groups(&search) } else { Array::new() })?;
    }
    Ok(search.unless_failed(is_found.into()).into())
}

#[builtin]
fn preg_match_all(
    pattern: &Str,
    subject: &Str,
    #[optional] matches: Option<&Reference>,
    #[default(0)] flags: i64,
    #[default(0)] offset: i64,
) -> Throws<OrFalse<usize>> {
    let Some(pattern) = Pattern::get(pattern)? else { return Ok(OrFalse::FALSE) };
    let offset = start(subject, offset)?;
    let mut search = Search::new(&pattern, subject, offset);
    check_order(flags, PREG_SET_ORDER)?;
    let Some(matches) = matches else {
        let count = std::iter::from_fn(|| search.advance()).count();
        return Ok(search.unless_failed(count).into());
    };
    let presentation = Presentation::of(flags);
    let (count, found) = if flags & ORDER == PREG_SET_ORDER || offset > subject.len() {
        let sets = Array::list(std::iter::from_fn(|| search.advance().map(|_| presentation.groups(&search))));
        (sets.len(), sets)
    } else {
        by_group(&mut search, presentation)
    };
    matches.set(found)?;
    Ok(search.unless_failed(count).into())
}

/// The number of matches, and a list for each group.
fn by_group(search: &mut Search, presentation: Presentation) -> (usize, Array) {
    let (mut columns, mut marks) = (vec![Array::new(); search.pattern.regex.group_count()], Array::new());
    let mut count = 0;
    while search.advance().is_some() {
        for (index, column) in columns.iter_mut().enumerate() {
            column.push(presentation.part(search.text, search.group(index)));
        }
        if let Some(mark) = search.mark() {
            marks.insert(count as i64, mark);
        }
        count += 1;
    }
    let mut table = Array::new();
    for (index, column) in columns.into_iter().enumerate() {
        if let Some(Some(name)) = search.pattern.names.get(index) {
            table.insert(name, column.clone());
        }
        table.push(column);
    }
    if !marks.is_empty() {
        table.insert("MARK", marks);
    }
    (count, table)
}

#[builtin]
fn preg_grep(pattern: &Str, array: &Array, #[default(0)] flags: i64) -> Throws<OrFalse<Array>> {
    let Some(pattern) = Pattern::get(pattern)? else { return Ok(OrFalse::FALSE) };
    let mut kept = Array::new();
    for (key, value) in array.stored_iter() {
        let text = value.dereferenced().to_str()?;
        let mut search = Search::new(&pattern, &text, 0);
        let is_found = search.advance().is_some();
        match search.unless_failed(is_found != (flags & PREG_GREP_INVERT != 0)) {
            Some(true) => kept.insert(key, value),
            Some(false) => {}
            None => break,
        }
    }
    Ok(OrFalse::some(kept))
}
