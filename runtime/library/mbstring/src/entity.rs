//! Writes chosen ranges of characters as numeric entities, and reads them back.

use sengi_core::error::argument_error;
use sengi_core::value::numeric;
use sengi_core::{Array, Throws, View, builtin};

use crate::state::{chosen, encode};

/// The first and the last code point, an offset and a mask.
type Rule = [u32; 4];

fn rules(map: &Array) -> Throws<Vec<Rule>> {
    if !map.len().is_multiple_of(4) {
        return Err(argument_error(2, "must have a multiple of 4 elements"));
    }
    let numbers = map.values().map(|value| match value.view() {
        View::Null | View::Bool(_) | View::Int(_) | View::Float(_) => Ok(value.to_int()? as u32),
        View::String(text) if numeric::prefix(text).is_some() => Ok(value.to_int()? as u32),
        _ => Err(argument_error(2, "must only be composed of values of type int")),
    });
    Ok(numbers.collect::<Throws<Vec<_>>>()?.as_chunks().0.to_vec())
}

#[builtin]
fn mb_encode_numericentity(
    string: &[u8],
    map: &Array,
    #[default(null)] encoding: Option<&[u8]>,
    #[default(false)] hex: bool,
) -> Throws<Vec<u8>> {
    let (encoding, rules, mut codes) = (chosen(encoding, 3)?, rules(map)?, Vec::new());
    for code in encoding.decode(string) {
        match rules.iter().find(|[first, last, ..]| (*first..=*last).contains(&code)) {
            Some([_, _, offset, mask]) => {
                let number = code.wrapping_add(*offset) & mask;
                codes.extend(
                    if hex { format!("&#x{number:X};") } else { format!("&#{number};") }.bytes().map(u32::from),
                );
            }
            None => codes.push(code),
        }
    }
    Ok(encode(encoding, &codes))
}

/// The number of the entity at the start, and what follows. The semicolon is optional.
fn entity(codes: &[u32]) -> Option<(u32, &[u32])> {
    fn after(codes: &[u32], mark: char) -> Option<&[u32]> {
        codes.strip_prefix(&[mark.into()])
    }
    let body = after(after(codes, '&')?, '#')?;
    let (body, radix, most) = after(body, 'x').map_or((body, 10, 10), |digits| (digits, 16, 8));
    let digits = body.iter().map_while(|&code| char::from_u32(code)?.to_digit(radix));
    let rest = &body[Some(digits.clone().count()).filter(|count| (1..=most).contains(count))?..];
    let number = digits.map(u64::from).fold(0, |number, digit| number * u64::from(radix) + digit).try_into().ok()?;
    Some((number, after(rest, ';').unwrap_or(rest)))
}

#[builtin]
fn mb_decode_numericentity(string: &[u8], map: &Array, #[default(null)] encoding: Option<&[u8]>) -> Throws<Vec<u8>> {
    let (encoding, rules) = (chosen(encoding, 3)?, rules(map)?);
    let mapped = |number: u32| {
        rules.iter().find_map(|[first, last, offset, _]| {
            Some(number.wrapping_sub(*offset)).filter(|code| (first..=last).contains(&code))
        })
    };
    let (source, mut codes) = (encoding.decode(string), Vec::new());
    let mut rest = &source[..];
    while let [first, after @ ..] = rest {
        let (code, after) =
            entity(rest).and_then(|(number, after)| Some((mapped(number)?, after))).unwrap_or((*first, after));
        codes.push(code);
        rest = after;
    }
    Ok(encode(encoding, &codes))
}
