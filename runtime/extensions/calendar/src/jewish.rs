//! The Jewish calendar. Months count from Tishri; the sixth, Adar I, has no days unless it is a leap year.

use crate::Date;

/// The first of Tishri in the year one.
const EPOCH: i64 = 347_998;
/// PHP's arithmetic overflows after this day.
const LAST_DAY: i64 = 324_542_846;
const PARTS_IN_DAY: i64 = 25920;
const PARTS_IN_MONTH: i64 = 29 * PARTS_IN_DAY + 13753;
/// The first new moon, six hours late, so that one at noon or later counts for the next day.
const FIRST_NEW_MOON: i64 = 12084;

pub fn is_leap(year: i64) -> bool {
    (7 * year + 1).rem_euclid(19) < 7
}

/// The days from the epoch to the year's new moon, and one more if that falls on a Sunday, Wednesday or Friday.
fn days_before(year: i64) -> i64 {
    let months = (235 * year - 234).div_euclid(19);
    let days = (FIRST_NEW_MOON + months * PARTS_IN_MONTH).div_euclid(PARTS_IN_DAY);
    days + i64::from(matches!(days.rem_euclid(7), 2 | 4 | 6))
}

/// Put off further where this year would be too long, or the last too short.
fn new_year(year: i64) -> i64 {
    let [last, this, next] = [year - 1, year, year + 1].map(days_before);
    EPOCH + this + if next - this == 356 { 2 } else { i64::from(this - last == 382) }
}

fn month_lengths(year: i64) -> [i64; 13] {
    let last_digit = (new_year(year + 1) - new_year(year)) % 10;
    let (heshvan, kislev) = (29 + i64::from(last_digit == 5), 30 - i64::from(last_digit == 3));
    [30, heshvan, kislev, 29, 30, if is_leap(year) { 30 } else { 0 }, 29, 30, 29, 30, 29, 30, 29]
}

pub fn to_day(Date { year, month, day }: Date) -> Option<i64> {
    let is_valid = (1..i64::from(i32::MAX) - 1).contains(&year) && (1..=13).contains(&month) && (1..=30).contains(&day);
    is_valid.then(|| new_year(year) + month_lengths(year)[..month as usize - 1].iter().sum::<i64>() + day - 1)
}

pub fn to_date(julian_day: i64) -> Option<Date> {
    if !(EPOCH..=LAST_DAY).contains(&julian_day) {
        return None;
    }
    let estimate = (julian_day - EPOCH) * PARTS_IN_DAY / PARTS_IN_MONTH * 19 / 235;
    let year = (estimate..).find(|&year| new_year(year + 1) > julian_day)?;
    let mut day = julian_day - new_year(year) + 1;
    for (month, length) in (1..).zip(month_lengths(year)) {
        if day <= length {
            return Some(Date { year, month, day });
        }
        day -= length;
    }
    None
}
