//! Reads the numbers that a formatter writes.

use sengi_core::Number;

use super::pattern::Affixes;
use super::{NumberFormatter, Symbol};
use crate::character::digit_value;

fn is_direction_mark(character: char) -> bool {
    matches!(character, '\u{200E}' | '\u{200F}' | '\u{61C}')
}

/// Takes a symbol or an affix off the text. Any space stands for any other, and so does any minus sign.
fn strip<'a>(mut text: &'a str, wanted: &str) -> Option<&'a str> {
    for expected in wanted.chars().filter(|&it| !is_direction_mark(it)) {
        let is_alike = |it: char| {
            it == expected
                || it.is_whitespace() && expected.is_whitespace()
                || [it, expected].iter().all(|&it| "-−".contains(it))
        };
        text = text.trim_start_matches(is_direction_mark).strip_prefix(is_alike)?;
    }
    Some(text)
}

fn take_digits(text: &mut &str) -> String {
    let mut digits = String::new();
    while let Some(character) = text.chars().next()
        && let Some(value) = digit_value(character.into())
    {
        digits.extend(char::from_digit(value, 10));
        *text = &text[character.len_utf8()..];
    }
    digits
}

impl NumberFormatter {
    fn are_groups_regular(&self, groups: &[String]) -> bool {
        let size = self.pattern.grouping as usize;
        let later_size =
            if self.pattern.secondary_grouping > 0 { self.pattern.secondary_grouping as usize } else { size };
        match groups {
            [first, middle @ .., last] if !self.is_lenient => {
                (1..=later_size).contains(&first.len())
                    && middle.iter().all(|it| it.len() == later_size)
                    && last.len() == size
            }
            _ => true,
        }
    }

    /// The number without a sign, in Rust's notation.
    fn take_numeral(&self, text: &mut &str) -> Option<String> {
        if let Some(rest) = strip(text, self.symbol(Symbol::Infinity)).filter(|rest| rest.len() < text.len()) {
            *text = rest;
            return Some("inf".into());
        }
        let (point, separator) = self.separators();
        let before_digit = |rest: &&str| rest.starts_with(|it: char| digit_value(it.into()).is_some());
        let mut groups = vec![take_digits(text)];
        while self.pattern.is_grouped
            && let Some(rest) = strip(text, separator).filter(before_digit)
        {
            *text = rest;
            groups.push(take_digits(text));
        }
        let mut numeral = groups.concat();
        if !self.parses_integers
            && let Some(rest) = strip(text, point)
        {
            *text = rest;
            numeral += &format!(".{}", take_digits(text));
        }
        if let Some(rest) = strip(text, self.symbol(Symbol::Exponent)).or_else(|| text.strip_prefix('e')) {
            let negative = strip(rest, self.symbol(Symbol::Minus));
            if let Some(rest) = Some(negative.or_else(|| rest.strip_prefix('+')).unwrap_or(rest)).filter(before_digit) {
                *text = rest;
                numeral += &format!("e{}{}", if negative.is_some() { "-" } else { "" }, take_digits(text));
            }
        }
        self.are_groups_regular(&groups).then_some(numeral)
    }

    fn parse_between<'a>(&self, text: &'a str, affixes: &Affixes, sign: &str) -> Option<(Number, &'a str)> {
        let (prefix, suffix) = (self.expand(&affixes.prefix), self.expand(&affixes.suffix));
        let may_omit = self.is_lenient && sign.is_empty();
        let mut rest = strip(text, &prefix).or(may_omit.then_some(text))?;
        if self.is_lenient || affixes.prefix.ends_with('¤') {
            rest = rest.trim_start();
        }
        let numeral = sign.to_owned() + &self.take_numeral(&mut rest)?;
        rest = strip(rest, &suffix).or(may_omit.then_some(rest))?;
        let divisor = 10f64.powi(self.pattern.scale().into()) * self.multiplier as f64;
        let number = match numeral.parse() {
            Ok(int) if divisor == 1.0 && numeral != "-0" => Number::Int(int),
            _ => Number::Float(numeral.parse::<f64>().ok()? / divisor),
        };
        Some((number, rest))
    }

    /// The number that a text starts with, and what follows it.
    pub(super) fn parse<'a>(&self, text: &'a str) -> Option<(Number, &'a str)> {
        let readings = [(&self.pattern.positive, ""), (&self.pattern.negative, "-")];
        readings
            .into_iter()
            .filter_map(|(affixes, sign)| self.parse_between(text, affixes, sign))
            .min_by_key(|it| it.1.len())
    }
}
