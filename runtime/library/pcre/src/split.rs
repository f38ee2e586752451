//! Splits a string at the matches of a pattern.

use std::ops::Range;

use sengi_core::{Array, OrFalse, Str, Throws, builtin, constants};

use crate::groups::Presentation;
use crate::pattern::Pattern;
use crate::search::Search;

constants! {
    const PREG_SPLIT_NO_EMPTY: i64 = 1;
    const PREG_SPLIT_DELIM_CAPTURE: i64 = 2;
    const PREG_SPLIT_OFFSET_CAPTURE: i64 = 4;
}

#[builtin]
fn preg_split(
    pattern: &Str,
    subject: &Str,
    #[default(-1)] limit: i64,
    #[default(0)] flags: i64,
) -> Throws<OrFalse<Array>> {
    let Some(pattern) = Pattern::get(pattern)? else { return Ok(OrFalse::FALSE) };
    let presentation = Presentation { with_offsets: flags & PREG_SPLIT_OFFSET_CAPTURE != 0, unmatched_as_null: false };
    let mut pieces = Array::new();
    let mut add = |span: Option<Range<usize>>| {
        let is_kept = flags & PREG_SPLIT_NO_EMPTY == 0 || span.as_ref().is_some_and(|span| !span.is_empty());
        if is_kept {
            pieces.push(presentation.part(subject, span));
        }
        is_kept
    };
    let (mut search, mut start) = (Search::new(&pattern, subject, 0), 0);
    let mut room = if matches!(limit, -1 | 0) { i64::MAX } else { limit };
    while room > 1
        && let Some(span) = search.advance()
    {
        room -= i64::from(add(Some(start..span.start)));
        if flags & PREG_SPLIT_DELIM_CAPTURE != 0 {
            for index in 1..search.used_groups() {
                add(search.group(index));
            }
        }
        start = span.end;
    }
    add(Some(start..subject.len()));
    Ok(search.unless_failed(pieces).into())
}
