//! The times of MS-DOS: local, in steps of two seconds, from 1980 on. They follow the system's zone and not PHP's.

use std::time::{SystemTime, UNIX_EPOCH};

use jiff::Timestamp;
use jiff::civil::DateTime;
use sengi_zone::system_zone;

const FIRST_YEAR: i16 = 1980;
const LAST_YEAR: i16 = 2107;
/// The first of January 1980.
const EARLIEST: u32 = 0x0021_0000;

pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}

pub fn to_dos(seconds: i64) -> u32 {
    let Ok(local) = Timestamp::from_second(seconds).map(|instant| system_zone().to_datetime(instant)) else {
        return EARLIEST;
    };
    if local.year() < FIRST_YEAR {
        return EARLIEST;
    }
    let date =
        ((local.year().min(LAST_YEAR) - FIRST_YEAR) as u32) << 9 | (local.month() as u32) << 5 | local.day() as u32;
    date << 16 | (local.hour() as u32) << 11 | (local.minute() as u32) << 5 | (local.second() as u32 / 2)
}

/// Fields that are out of range carry over, as in `mktime`.
pub fn from_dos(time: u32) -> i64 {
    let field = |shift: u32, bits: u32| i64::from(time >> shift & ((1 << bits) - 1));
    let months = field(25, 7) * 12 + field(21, 4) - 1;
    let (year, month) = (FIRST_YEAR + months.div_euclid(12) as i16, months.rem_euclid(12) as i8 + 1);
    let seconds = (field(16, 5) - 1) * 86_400 + field(11, 5) * 3600 + field(5, 6) * 60 + field(0, 5) * 2;
    let local = DateTime::constant(year, month, 1, 0, 0, 0, 0).saturating_add(jiff::SignedDuration::from_secs(seconds));
    system_zone().to_timestamp(local).map_or(0, Timestamp::as_second)
}
