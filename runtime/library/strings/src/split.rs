//! Cuts strings into lists, and joins lists into strings.

use std::cell::Cell;

use sengi_core::error::{argument_error, argument_type_error, type_error, warning};
use sengi_core::{Array, ArrayOrString, Global, OrFalse, Str, StrBuilder, Throws, Value, View, builtin};

use crate::byte_set::ByteSet;
use crate::search::{find, find_all};

/// The room that a list of parts starts with. Few lines have more fields.
const TYPICAL_PARTS: usize = 8;

#[builtin(intrinsic = Split, predicts = ListOfStrings)]
fn explode(separator: &[u8], string: &Str, #[default(i64::MAX, "PHP_INT_MAX")] limit: i64) -> Throws<Array> {
    if separator.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let cuts = match limit {
        0.. => limit.max(1) as usize - 1,
        _ => (find_all(string, separator).count() + 1).saturating_sub(limit.unsigned_abs() as usize),
    };
    let (mut parts, mut start) = (Array::with_capacity(TYPICAL_PARTS.min(cuts + 1)), 0);
    for _ in 0..cuts {
        let Some(length) = find(&string[start..], separator) else { break };
        parts.push(Str::new(&string[start..start + length]));
        start += length + separator.len();
    }
    if limit >= 0 {
        parts.push(string.slice(start..));
    }
    Ok(parts)
}

#[builtin(frameless, alias = "join", intrinsic = Join, borrows)]
fn implode(separator: ArrayOrString, #[default(null)] array: Option<&Array>) -> Throws<Str> {
    let (separator, pieces): (&[u8], _) = match (separator, array) {
        (ArrayOrString::String(separator), Some(pieces)) => (separator, pieces),
        (ArrayOrString::Array(pieces), None) => (b"", pieces),
        (ArrayOrString::Array(_), Some(_)) => {
            return Err(argument_type_error(1, "must be of type string, array given"));
        }
        (ArrayOrString::String(_), None) => {
            return Err(type_error(format_args!(
                "{}(): If argument #1 ($separator) is of type string, argument #2 ($array) must be of type \
                 array, null given",
                sengi_core::stack::running_name()
            )));
        }
    };
    if let Some(joined) = pieces.as_stored_values().and_then(|pieces| join_strings(separator, pieces)) {
        return Ok(joined);
    }
    const TYPICAL_PIECE: usize = 8;
    let mut out = StrBuilder::with_capacity(pieces.len() * (separator.len() + TYPICAL_PIECE));
    for (index, (_, piece)) in pieces.lent_iter().enumerate() {
        if index > 0 {
            out.append(separator);
        }
        match piece.view() {
            View::String(text) => out.append(text),
            View::Int(int) => out.push_int(int),
            _ => out.append(piece.dereferenced().to_str()?),
        }
    }
    Ok(out.finish())
}

/// Joins in one allocation, if there are pieces and all are strings.
fn join_strings(separator: &[u8], pieces: &[Value]) -> Option<Str> {
    let length: usize = pieces.iter().map(|piece| Some(piece.as_str()?.len() + separator.len())).sum::<Option<_>>()?;
    let (first, rest) = pieces.split_first()?;
    let mut out = StrBuilder::with_capacity(length);
    out.append(first.as_str()?);
    for piece in rest {
        match separator {
            [] => {}
            [byte] => out.push(*byte),
            _ => out.append(separator),
        }
        out.append(piece.as_str()?);
    }
    Some(out.finish())
}

pub fn chunk_length(length: i64) -> Throws<usize> {
    if length > 0 { Ok(length as usize) } else { Err(argument_error(2, "must be greater than 0")) }
}

#[builtin(predicts = ListOfStrings)]
fn str_split(string: &[u8], #[default(1)] length: i64) -> Throws<Array> {
    Ok(Array::list(string.chunks(chunk_length(length)?).map(Str::new)))
}

/// What `strtok` has yet to go through, and where it is in that.
type Unread = (Vec<u8>, usize);

static UNREAD: Global<Cell<Option<Unread>>> = Global::new(Cell::new(None));

#[builtin]
fn strtok(string: &[u8], #[default(null)] token: Option<&[u8]>) -> Throws<OrFalse<Str>> {
    let Some((text, position)) = (if token.is_some() { Some((string.to_vec(), 0)) } else { UNREAD.take() }) else {
        return warning("Both arguments must be provided when starting tokenization").map(|()| OrFalse::FALSE);
    };
    let separators = ByteSet::of(token.unwrap_or(string));
    let start = position + separators.prefix_length(&text[position..]);
    let end = start + separators.complement().prefix_length(&text[start..]);
    let (found, next) = ((start < end).then(|| Str::new(&text[start..end])), text.len().min(end + 1));
    // The text is forgotten if only separators were left.
    UNREAD.set((found.is_some() || start == position).then_some((text, next)));
    Ok(found.into())
}
