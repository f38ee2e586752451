//! Orders version numbers.

use std::cmp::Ordering;

use sengi_core::error::argument_error;
use sengi_core::{Throws, Value, builtin};

/// A part of a version, in the order of maturity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Unknown,
    Development,
    Alpha,
    Beta,
    Candidate,
    /// Where the version has ended.
    Absent,
    Number(u64),
    Patch,
}

fn parts(version: &[u8]) -> impl Iterator<Item = Part> {
    let pieces = version.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'#');
    let runs = pieces.flat_map(|piece| piece.chunk_by(|one, two| one.is_ascii_digit() == two.is_ascii_digit()));
    let ends_in_separator = version.last().is_some_and(|byte| b".-_+".contains(byte));
    runs.map(|run| match run {
        [b'0'..=b'9', ..] => Part::Number(String::from_utf8_lossy(run).parse().unwrap_or(u64::MAX)),
        [b'd', b'e', b'v', ..] => Part::Development,
        [b'a', ..] => Part::Alpha,
        [b'b', ..] => Part::Beta,
        [b'R', b'C', ..] | [b'r', b'c', ..] => Part::Candidate,
        [b'#', ..] => Part::Absent,
        [b'p', ..] => Part::Patch,
        _ => Part::Unknown,
    })
    .chain(ends_in_separator.then_some(Part::Unknown))
    .chain([Part::Absent])
}

fn compare(left: &[u8], right: &[u8]) -> Ordering {
    if left.is_empty() || right.is_empty() { left.len().cmp(&right.len()) } else { parts(left).cmp(parts(right)) }
}

#[builtin(returns = "int|bool")]
fn version_compare(version1: &[u8], version2: &[u8], #[default(null)] operator: Option<&[u8]>) -> Throws<Value> {
    let order = compare(version1, version2);
    Ok(match operator {
        None => (order as i64).into(),
        Some(b"<" | b"lt") => order.is_lt().into(),
        Some(b"<=" | b"le") => order.is_le().into(),
        Some(b">" | b"gt") => order.is_gt().into(),
        Some(b">=" | b"ge") => order.is_ge().into(),
        Some(b"==" | b"=" | b"eq") => order.is_eq().into(),
        Some(b"!=" | b"<>" | b"ne") => order.is_ne().into(),
        Some(_) => return Err(argument_error(3, "must be a valid comparison operator")),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn versions_mature() {
        let versions = ["1-dev", "1a2", "1.b", "1RC1", "1", "1.0", "1.9", "1.10", "1pl1"];
        assert!(versions.is_sorted_by(|one, two| super::compare(one.as_bytes(), two.as_bytes()).is_lt()));
    }
}
