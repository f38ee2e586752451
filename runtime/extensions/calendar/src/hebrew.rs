//! A Jewish date in Hebrew letters, encoded in ISO 8859-8.

use sengi_core::constants;

use crate::{Date, jewish};

constants! {
    const CAL_JEWISH_ADD_ALAFIM_GERESH: i64 = 2;
    const CAL_JEWISH_ADD_ALAFIM: i64 = 4;
    const CAL_JEWISH_ADD_GERESHAYIM: i64 = 8;
}

const MONTHS: [&str; 13] =
    ["תשרי", "חשון", "כסלו", "טבת", "שבט", "אדר א'", "אדר ב'", "ניסן", "אייר", "סיון", "תמוז", "אב", "אלול"];
const ONLY_ADAR: &str = "אדר";
const THOUSANDS: &str = " אלפים ";
const UNITS: &str = "אבגדהוזחט";
const TENS: &str = "יכלמנסעפצ";
const HUNDREDS: &str = "קרשת";
/// Where the letters start in ISO 8859-8.
const ALEF: u32 = 0xe0;

/// Nothing for zero.
fn letter(letters: &str, value: i64) -> Option<char> {
    letters.chars().nth(usize::try_from(value - 1).ok()?)
}

fn numeral(number: i64, flags: i64) -> String {
    let mut text: String = letter(UNITS, number / 1000).into_iter().collect();
    for (flag, suffix) in [(CAL_JEWISH_ADD_ALAFIM_GERESH, "'"), (CAL_JEWISH_ADD_ALAFIM, THOUSANDS)] {
        if number >= 1000 && flags & flag != 0 {
            text.push_str(suffix);
        }
    }
    let (hundreds, rest) = (number % 1000 / 100, number % 100);
    let mut letters: Vec<_> = (0..hundreds / 4).filter_map(|_| letter(HUNDREDS, 4)).collect();
    letters.extend(letter(HUNDREDS, hundreds % 4));
    // Fifteen and sixteen are written with a nine, so as not to spell a name of God.
    let last_two = if matches!(rest, 15 | 16) {
        [letter(UNITS, 9), letter(UNITS, rest - 9)]
    } else {
        [letter(TENS, rest / 10), letter(UNITS, rest % 10)]
    };
    letters.extend(last_two.into_iter().flatten());
    match letters.len() {
        _ if flags & CAL_JEWISH_ADD_GERESHAYIM == 0 => {}
        0 => {}
        1 => letters.push('\''),
        length => letters.insert(length - 1, '"'),
    }
    text.extend(letters);
    text
}

/// For a year from 1 to 9999.
pub fn format(Date { year, month, day }: Date, flags: i64) -> Vec<u8> {
    let month = if month == 7 && !jewish::is_leap(year) { ONLY_ADAR } else { MONTHS[month as usize - 1] };
    let text = format!("{} {month} {}", numeral(day, flags), numeral(year, flags));
    text.chars()
        .map(|letter| u32::from(letter).checked_sub('א'.into()).map_or(letter as u8, |index| (ALEF + index) as u8))
        .collect()
}
