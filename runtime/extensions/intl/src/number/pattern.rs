//! Number patterns, such as `¤#,##0.00;(¤#,##0.00)`.

use std::fmt::{self, Display};

use sengi_core::Throws;

use crate::status::unsupported;

/// ICU's limit on any count of digits.
pub const MAX_DIGITS: i16 = 999;

/// As the pattern has them, with quotes.
#[derive(Clone, Default, PartialEq)]
pub struct Affixes {
    pub prefix: String,
    pub suffix: String,
}

#[derive(Clone, Default)]
pub struct Pattern {
    pub positive: Affixes,
    pub negative: Affixes,
    pub min_integer: i16,
    pub max_integer: i16,
    pub min_fraction: i16,
    pub max_fraction: i16,
    /// The fewest and the most significant digits, which then count instead.
    pub significant: Option<(i16, i16)>,
    pub is_grouped: bool,
    pub grouping: i16,
    /// 0 if all groups have the same size.
    pub secondary_grouping: i16,
    pub shows_point: bool,
    /// The fewest digits of the exponent, and whether it has a plus sign.
    pub exponent: Option<(usize, bool)>,
}

/// The first of some characters that is not between quotes.
fn find_unquoted(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<usize> {
    let mut is_quoted = false;
    text.find(|character| {
        is_quoted ^= character == '\'';
        !is_quoted && is_wanted(character)
    })
}

fn is_numeric(character: char) -> bool {
    character.is_ascii_digit() || "#@,.".contains(character)
}

/// The affixes, the digits, and what follows an `E`.
fn split(text: &str) -> (Affixes, &str, Option<&str>) {
    let (prefix, rest) = text.split_at(find_unquoted(text, is_numeric).unwrap_or(text.len()));
    let (digits, mut suffix) = rest.split_at(rest.find(|it| !is_numeric(it)).unwrap_or(rest.len()));
    let exponent = suffix.strip_prefix('E').map(|rest| {
        suffix = rest.trim_start_matches(['+', '0']);
        &rest[..rest.len() - suffix.len()]
    });
    (Affixes { prefix: prefix.into(), suffix: suffix.into() }, digits, exponent)
}

impl Affixes {
    fn negated(&self) -> Affixes {
        Affixes { prefix: format!("-{}", self.prefix), suffix: self.suffix.clone() }
    }
}

impl Pattern {
    /// `None` if it is malformed.
    pub fn parse(text: &str) -> Throws<Option<Pattern>> {
        let (first, second) = text.split_at(find_unquoted(text, |it| it == ';').unwrap_or(text.len()));
        let (positive, digits, exponent) = split(first);
        if find_unquoted(text, |it| matches!(it, '*' | '1'..='9')).is_some() {
            return Err(unsupported("padding or a rounding increment in a number pattern"));
        }
        let (integer, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if fraction.contains(['.', ','])
            || integer.contains("0#")
            || fraction.contains("#0")
            || digits.len() > MAX_DIGITS as usize
        {
            return Ok(None);
        }
        let count = |text: &str, wanted: &[char]| text.matches(wanted).count() as i16;
        let groups: Vec<i16> = integer.split(',').skip(1).map(|group| group.len() as i16).collect();
        let (secondary_grouping, grouping) = match groups[..] {
            [.., secondary, primary] if secondary != primary => (secondary, primary),
            [.., primary] => (0, primary),
            [] => (0, 0),
        };
        let has_zero = digits.contains('0');
        Ok(Some(Pattern {
            negative: if second.len() > 1 { split(&second[1..]).0 } else { positive.negated() },
            positive,
            min_integer: if has_zero || exponent.is_some() { count(integer, &['0']) } else { 1 },
            max_integer: if exponent.is_some() { count(integer, &['0', '#']) } else { MAX_DIGITS },
            min_fraction: count(fraction, &['0']),
            max_fraction: fraction.len() as i16,
            significant: digits.find('@').map(|at| (count(digits, &['@']), count(&digits[at..], &['@', '#']))),
            is_grouped: grouping > 0,
            grouping,
            secondary_grouping,
            shows_point: digits.ends_with('.'),
            exponent: exponent.map(|it| (it.matches('0').count().min(MAX_DIGITS as usize), it.starts_with('+'))),
        }))
    }

    fn has(&self, symbol: char) -> bool {
        [&self.positive.prefix, &self.positive.suffix]
            .iter()
            .any(|affix| find_unquoted(affix, |it| it == symbol).is_some())
    }

    pub fn is_monetary(&self) -> bool {
        self.has('¤')
    }

    /// The power of ten by which a number is multiplied.
    pub fn scale(&self) -> i16 {
        [('%', 2), ('‰', 3)].into_iter().find(|it| self.has(it.0)).map_or(0, |it| it.1)
    }

    fn digits(&self) -> String {
        let run = |symbol: &str, count: i16| symbol.repeat(count.max(0) as usize);
        let required = match self.significant {
            Some((least, most)) => run("@", least) + &run("#", most - least),
            None => run("0", self.min_integer),
        };
        let groups = if self.is_grouped { [self.grouping, self.secondary_grouping] } else { [0, 0] };
        let width = if self.exponent.is_some() { self.max_integer } else { groups[0] + groups[1] + 1 };
        let mut digits = run("#", width - required.len() as i16) + &required;
        let mut at = digits.len();
        for size in groups.into_iter().take_while(|&size| size > 0) {
            at = at.saturating_sub(size as usize);
            digits.insert(at, ',');
        }
        if self.significant.is_none() && self.max_fraction > 0 || self.shows_point {
            digits += &format!(".{}{}", run("0", self.min_fraction), run("#", self.max_fraction - self.min_fraction));
        }
        if let Some((width, shows_plus)) = self.exponent {
            digits += &format!("E{}{}", if shows_plus { "+" } else { "" }, "0".repeat(width));
        }
        digits
    }
}

impl Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let digits = self.digits();
        write!(out, "{}{digits}{}", self.positive.prefix, self.positive.suffix)?;
        if self.negative != self.positive.negated() {
            write!(out, ";{}{digits}{}", self.negative.prefix, self.negative.suffix)?;
        }
        Ok(())
    }
}
