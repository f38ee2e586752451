//! Counts the bytes and the words in a string.

use sengi_core::error::argument_error;
use sengi_core::{Array, Str, Throws, Value, builtin};

use crate::byte_set::ByteSet;

#[builtin(returns = "array|string")]
fn count_chars(string: &[u8], #[default(0)] mode: i64) -> Throws<Value> {
    let mut counts = [0_i64; 256];
    for &byte in string.iter() {
        counts[usize::from(byte)] += 1;
    }
    let listed = (0..=u8::MAX).zip(counts).filter(|&(_, count)| mode == 0 || (count > 0) == (mode % 2 == 1));
    match mode {
        0..=2 => Ok(listed.map(|(byte, count)| (i64::from(byte), count)).collect::<Array>().into()),
        3 | 4 => Ok(listed.map(|(byte, _)| byte).collect::<Vec<_>>().into()),
        _ => Err(argument_error(2, "must be between 0 and 4 (inclusive)")),
    }
}

#[builtin(returns = "array|int")]
fn str_word_count(
    string: &[u8],
    #[default(0)] format: i64,
    #[default(null)] characters: Option<&[u8]>,
) -> Throws<Value> {
    if !(0..=2).contains(&format) {
        return Err(argument_error(2, "must be a valid format value"));
    }
    let extra = ByteSet::with_ranges(if string.is_empty() { &[] } else { characters.unwrap_or_default() })?;
    // A word may have hyphens and apostrophes, but the string's first byte is neither, and its last is no hyphen.
    let is_barred =
        |byte: Option<&u8>, barred: &[u8]| byte.is_some_and(|byte| barred.contains(byte) && !extra.contains(*byte));
    let mut start = usize::from(is_barred(string.first(), b"-'"));
    let end = start.max(string.len() - usize::from(is_barred(string.last(), b"-")));
    let is_separator = |&byte: &u8| !byte.is_ascii_alphabetic() && !b"-'".contains(&byte) && !extra.contains(byte);
    let words = string[start..end].split(is_separator).filter_map(|word| {
        let position = start as i64;
        start += word.len() + 1;
        (!word.is_empty()).then_some((position, word))
    });
    Ok(match format {
        0 => words.count().into(),
        1 => Array::list(words.map(|(_, word)| Str::new(word))).into(),
        _ => words.collect::<Array>().into(),
    })
}
