//! Numbers in English words.

use fixed_decimal::{Decimal, Sign};

const SMALL: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const POWERS: [(u32, &str); 6] =
    [(15, "quadrillion"), (12, "trillion"), (9, "billion"), (6, "million"), (3, "thousand"), (2, "hundred")];
const ORDINAL_ENDINGS: [(&str, &str); 9] = [
    ("one", "first"),
    ("two", "second"),
    ("three", "third"),
    ("five", "fifth"),
    ("eight", "eighth"),
    ("nine", "ninth"),
    ("twelve", "twelfth"),
    ("y", "ieth"),
    ("", "th"),
];

fn cardinal(number: u64) -> String {
    let (head, joint, rest) = match POWERS.iter().find(|power| number >= 10u64.pow(power.0)) {
        Some(&(power, name)) => {
            (format!("{} {name}", cardinal(number / 10u64.pow(power))), ' ', number % 10u64.pow(power))
        }
        None if number >= 20 => (TENS[number as usize / 10 - 2].into(), '-', number % 10),
        None => return SMALL[number as usize].into(),
    };
    if rest == 0 { head } else { format!("{head}{joint}{}", cardinal(rest)) }
}

/// `None` from a quintillion on.
pub fn spell(decimal: &Decimal, is_ordinal: bool) -> Option<String> {
    let (lowest, highest) = decimal.magnitude_range().into_inner();
    if highest >= 18 {
        return None;
    }
    let mut words = cardinal((0..=highest).rev().fold(0, |whole, at| whole * 10 + u64::from(decimal.digit_at(at))));
    if lowest < 0 {
        words += " point";
        words.extend((lowest..0).rev().flat_map(|at| [" ", SMALL[usize::from(decimal.digit_at(at))]]));
    } else if is_ordinal {
        words = ORDINAL_ENDINGS.iter().find_map(|(old, new)| Some(format!("{}{new}", words.strip_suffix(old)?)))?;
    }
    Some(if decimal.sign == Sign::Negative && !decimal.is_zero() { format!("minus {words}") } else { words })
}
