//! Between Julian days and Unix times.

use std::time::{SystemTime, UNIX_EPOCH};

use jiff::Timestamp;
use sengi_core::error::{argument_error, value_error};
use sengi_core::{OrFalse, Throws, builtin};
use sengi_zone::system_zone;

use crate::calendar::Calendar;

const EPOCH_DAY: i64 = 2_440_588;
const SECONDS_IN_DAY: i64 = 86400;
/// The Gregorian calendar repeats after 400 years, and with it a zone's rules for the future.
const SECONDS_IN_CYCLE: i64 = 146_097 * SECONDS_IN_DAY;

/// The system zone's distance from UTC at a time.
fn offset_at(seconds: i64) -> i64 {
    let within_reach =
        if seconds < 2 * SECONDS_IN_CYCLE { seconds } else { SECONDS_IN_CYCLE + seconds % SECONDS_IN_CYCLE };
    Timestamp::from_second(within_reach).map_or(0, |instant| system_zone().to_offset(instant).seconds().into())
}

/// When a day begins in the system's zone.
pub fn local_midnight(julian_day: i64) -> i64 {
    let in_utc = (julian_day - EPOCH_DAY) * SECONDS_IN_DAY;
    in_utc - offset_at(in_utc - offset_at(in_utc))
}

#[builtin]
fn jdtounix(julian_day: i64) -> Throws<i64> {
    const LAST_DAY: i64 = EPOCH_DAY + i64::MAX / SECONDS_IN_DAY;
    if !(EPOCH_DAY..=LAST_DAY).contains(&julian_day) {
        return Err(value_error(format_args!("jday must be between {EPOCH_DAY} and {LAST_DAY}")));
    }
    Ok((julian_day - EPOCH_DAY) * SECONDS_IN_DAY)
}

#[builtin]
pub fn unixtojd(#[default(null)] timestamp: Option<i64>) -> Throws<OrFalse<i64>> {
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64);
    let seconds = timestamp.unwrap_or_else(now);
    if seconds < 0 {
        return Err(argument_error(1, "must be greater than or equal to 0"));
    }
    let day = EPOCH_DAY + seconds.saturating_add(offset_at(seconds)).div_euclid(SECONDS_IN_DAY);
    Ok((Calendar::Gregorian.to_date(day).year != 0).then_some(day).into())
}
