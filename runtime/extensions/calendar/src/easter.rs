//! The date of Easter: the Sunday after the first full moon of the church's spring.

use sengi_core::error::argument_error;
use sengi_core::{Throws, builtin, constants};

use crate::calendar::Calendar;
use crate::unix::{local_midnight, unixtojd};

constants! {
    const CAL_EASTER_DEFAULT: i64 = 0;
    const CAL_EASTER_ROMAN: i64 = 1;
    const CAL_EASTER_ALWAYS_GREGORIAN: i64 = 2;
    const CAL_EASTER_ALWAYS_JULIAN: i64 = 3;
}

/// A year and a quarter of it still fit an integer.
const LAST_YEAR: i64 = i64::MAX / 5 * 4;
const LAST_JULIAN_YEAR_IN_ROME: i64 = 1582;
const LAST_JULIAN_YEAR_IN_BRITAIN: i64 = 1752;

fn checked_year(year: Option<i64>) -> Throws<i64> {
    let today = unixtojd(None)?.0.unwrap_or(0);
    match year.unwrap_or_else(|| Calendar::Gregorian.to_date(today).year) {
        year @ 1..=LAST_YEAR => Ok(year),
        _ => Err(argument_error(1, format_args!("must be between 1 and {LAST_YEAR}"))),
    }
}

fn days_after_march_21(year: i64, mode: i64) -> i64 {
    let is_julian = match mode {
        CAL_EASTER_ALWAYS_JULIAN => true,
        CAL_EASTER_ALWAYS_GREGORIAN => false,
        CAL_EASTER_ROMAN => year <= LAST_JULIAN_YEAR_IN_ROME,
        _ => year <= LAST_JULIAN_YEAR_IN_BRITAIN,
    };
    let (place_in_cycle, century) = (year % 19, year / 100);
    // The Gregorian calendar skips leap days, and moves the moon by eight days in 2,500 years.
    let skipped_days = if is_julian { 0 } else { century - century / 4 - 2 };
    let moon_shift =
        if is_julian { 0 } else { 7 + (year - 1600) / 100 - (year - 1600) / 400 - (year - 1400) / 100 * 8 / 25 };
    let mut full_moon = (19 * place_in_cycle + 15 + moon_shift).rem_euclid(30);
    if full_moon == 29 || full_moon == 28 && place_in_cycle > 10 {
        full_moon -= 1;
    }
    let weekday = (year + year / 4 - skipped_days).rem_euclid(7) + full_moon;
    full_moon + 7 - weekday % 7
}

#[builtin]
fn easter_days(#[default(null)] year: Option<i64>, #[default(CAL_EASTER_DEFAULT)] mode: i64) -> Throws<i64> {
    Ok(days_after_march_21(checked_year(year)?, mode))
}

#[builtin]
fn easter_date(#[default(null)] year: Option<i64>, #[default(CAL_EASTER_DEFAULT)] mode: i64) -> Throws<i64> {
    match checked_year(year)? {
        ..1970 => Err(argument_error(1, "must be a year after 1970 (inclusive)")),
        2_000_000_001.. => Err(argument_error(1, "must be a year before 2.000.000.000 (inclusive)")),
        year => {
            Ok(local_midnight(Calendar::Gregorian.to_day(3, 21, year).unwrap_or(0) + days_after_march_21(year, mode)))
        }
    }
}
