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
    /// `#` is one without a value, and equal to any.
    Number(Option<i64>),
    Patch,
}

impl Part {
    fn of(text: &[u8]) -> Part {
        match text {
            [b'0'..=b'9', ..] => {
                let digits = text.iter().map_while(|&byte| char::from(byte).to_digit(10));
                Part::Number(Some(
                    digits.fold(0, |sum: i64, digit| sum.saturating_mul(10).saturating_add(digit.into())),
                ))
            }
            [b'd', b'e', b'v', ..] => Part::Development,
            [b'a', ..] => Part::Alpha,
            [b'b', ..] => Part::Beta,
            [b'R', b'C', ..] | [b'r', b'c', ..] => Part::Candidate,
            [b'#', ..] => Part::Number(None),
            [b'p', ..] => Part::Patch,
            _ => Part::Unknown,
        }
    }

    /// A version that has ended is less than one that goes on with a number, and otherwise stands where numbers do.
    fn compare(left: Option<Part>, right: Option<Part>) -> Ordering {
        const ANY_NUMBER: Part = Part::Number(None);
        match (left, right) {
            (Some(ANY_NUMBER), Some(Part::Number(_))) | (Some(Part::Number(_)), Some(ANY_NUMBER)) => Ordering::Equal,
            _ => left.unwrap_or(ANY_NUMBER).cmp(&right.unwrap_or(ANY_NUMBER)),
        }
    }
}

/// The version with one dot between its parts. The first byte stays whatever it is.
fn dotted(version: &[u8]) -> Vec<u8> {
    if version.starts_with(b"#") {
        return version.to_vec();
    }
    let mut dotted = version[..1].to_vec();
    for (&previous, &byte) in version.iter().zip(&version[1..]) {
        let changes_kind = previous != b'.' && previous.is_ascii_digit() != byte.is_ascii_digit();
        let is_separator = b".-_+".contains(&byte) || !(changes_kind || byte.is_ascii_alphanumeric());
        if (is_separator || changes_kind) && dotted.last() != Some(&b'.') {
            dotted.push(b'.');
        }
        if !is_separator {
            dotted.push(byte);
        }
    }
    dotted.pop_if(|last| *last == b'.');
    dotted
}

fn compare(left: &[u8], right: &[u8]) -> Ordering {
    if left.is_empty() || right.is_empty() {
        return left.len().cmp(&right.len());
    }
    let versions = [left, right].map(dotted);
    let [mut left, mut right] = versions.each_ref().map(|version| version.split(|&byte| byte == b'.').map(Part::of));
    loop {
        let (left, right) = (left.next(), right.next());
        let order = Part::compare(left, right);
        if order.is_ne() || left.or(right).is_none() {
            return order;
        }
    }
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
