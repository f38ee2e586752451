//! The calendar of the French Republic, for the fourteen years that it was in use.

use crate::Date;

/// The day before a year zero would have begun.
const EPOCH: i64 = 2_375_474;
const DAYS_IN_4_YEARS: i64 = 1461;
const DAYS_IN_MONTH: i64 = 30;
const FIRST_DAY: i64 = 2_375_840;
pub const LAST_DAY: i64 = 2_380_952;

pub fn to_day(Date { year, month, day }: Date) -> Option<i64> {
    let is_valid = (1..=14).contains(&year) && (1..=13).contains(&month) && (1..=DAYS_IN_MONTH).contains(&day);
    is_valid.then(|| EPOCH + year * DAYS_IN_4_YEARS / 4 + (month - 1) * DAYS_IN_MONTH + day)
}

pub fn to_date(julian_day: i64) -> Option<Date> {
    if !(FIRST_DAY..=LAST_DAY).contains(&julian_day) {
        return None;
    }
    let quarters = 4 * (julian_day - EPOCH) - 1;
    let days = quarters % DAYS_IN_4_YEARS / 4;
    Some(Date { year: quarters / DAYS_IN_4_YEARS, month: days / DAYS_IN_MONTH + 1, day: days % DAYS_IN_MONTH + 1 })
}
