//! The functions that work on plain timestamps.

use sengi_core::error::warning;
use sengi_core::{Array, OrFalse, Throws, Value, builtin, computed_constant, constants};

use crate::calendar::{Civil, is_valid_date};
use crate::default_zone::default_zone;
use crate::format;
use crate::moment::Moment;
use crate::parse::{free_form, words};
use crate::zone::{Observance, Zone};

constants! {
    const DATE_ATOM: &str = r"Y-m-d\TH:i:sP";
    const DATE_COOKIE: &str = "l, d-M-Y H:i:s T";
    const DATE_ISO8601: &str = r"Y-m-d\TH:i:sO";
    const DATE_ISO8601_EXPANDED: &str = r"X-m-d\TH:i:sP";
    const DATE_RFC822: &str = "D, d M y H:i:s O";
    const DATE_RFC850: &str = "l, d-M-y H:i:s T";
    const DATE_RFC1036: &str = DATE_RFC822;
    const DATE_RFC1123: &str = "D, d M Y H:i:s O";
    const DATE_RFC2822: &str = DATE_RFC1123;
    const DATE_RFC3339: &str = DATE_ATOM;
    const DATE_RFC3339_EXTENDED: &str = r"Y-m-d\TH:i:s.vP";
    const DATE_RSS: &str = DATE_RFC1123;
    const DATE_W3C: &str = DATE_ATOM;
}

computed_constant!(
    "DATE_RFC7231",
    || r"D, d M Y H:i:s \G\M\T".into(),
    deprecated = "since 8.5, as this format ignores the associated timezone and always uses GMT"
);

/// The present, unless there is a timestamp.
fn moment(timestamp: Option<i64>, zone: Zone) -> Moment {
    Moment::at(timestamp.unwrap_or_else(|| Moment::now(zone.clone()).seconds), zone)
}

fn greenwich() -> Zone {
    Zone::Abbreviation(Observance { offset: 0, is_summer: false, abbreviation: "GMT".into() })
}

#[builtin]
fn date(format: &[u8], #[default(null)] timestamp: Option<i64>) -> Vec<u8> {
    format::date(format, &moment(timestamp, default_zone()))
}

#[builtin]
fn gmdate(format: &[u8], #[default(null)] timestamp: Option<i64>) -> Vec<u8> {
    format::greenwich_date(format, &moment(timestamp, Zone::utc()))
}

#[builtin]
fn idate(format: &[u8], #[default(null)] timestamp: Option<i64>) -> Throws<OrFalse<i64>> {
    let problem = match format {
        [letter] if let Some(number) = format::number(*letter, &moment(timestamp, default_zone())) => {
            return Ok(OrFalse::some((number as i32).into()));
        }
        [_] => "Unrecognized date format token",
        _ => "idate format is one char",
    };
    warning(problem).map(|()| OrFalse::FALSE)
}

#[builtin(deprecated = "since 8.1, use IntlDateFormatter::format() instead")]
fn strftime(format: &[u8], #[default(null)] timestamp: Option<i64>) -> OrFalse<Vec<u8>> {
    (!format.is_empty()).then(|| format::posix(format, &moment(timestamp, default_zone()))).into()
}

#[builtin(deprecated = "since 8.1, use IntlDateFormatter::format() instead")]
fn gmstrftime(format: &[u8], #[default(null)] timestamp: Option<i64>) -> OrFalse<Vec<u8>> {
    (!format.is_empty()).then(|| format::posix(format, &moment(timestamp, greenwich()))).into()
}

#[builtin]
fn strtotime(
    datetime: &[u8],
    #[name("baseTimestamp")]
    #[default(null)]
    base: Option<i64>,
) -> OrFalse<i64> {
    let parsed = free_form::parse(datetime);
    parsed.problems.errors.is_empty().then(|| parsed.resolve(&moment(base, default_zone())).seconds).into()
}

macro_rules! makers {
    ($($name:ident: $zone:expr;)*) => {$(
        #[builtin]
        fn $name(
            hour: i64,
            #[default(null)] minute: Option<i64>,
            #[default(null)] second: Option<i64>,
            #[default(null)] month: Option<i64>,
            #[default(null)] day: Option<i64>,
            #[default(null)] year: Option<i64>,
        ) -> Throws<OrFalse<i64>> {
            make($zone, hour, [minute, second, month, day, year])
        }
    )*};
}

makers! {
    mktime: default_zone();
    gmmktime: greenwich();
}

fn make(zone: Zone, hour: i64, [minute, second, month, day, year]: [Option<i64>; 5]) -> Throws<OrFalse<i64>> {
    let now = Moment::now(zone);
    let today = now.civil();
    let civil = Civil {
        year: year.map_or(today.year, |year| if year == 100 { 2000 } else { words::full_year(year) }),
        month: month.unwrap_or(today.month),
        day: day.unwrap_or(today.day),
        hour,
        minute: minute.unwrap_or(today.minute),
        second: second.unwrap_or(today.second),
    };
    if civil.checked_seconds().is_none() {
        return warning("Epoch doesn't fit in a PHP integer").map(|()| OrFalse::FALSE);
    }
    Ok(OrFalse::some(now.with_civil(civil).seconds))
}

#[builtin(pure)]
fn checkdate(month: i64, day: i64, year: i64) -> bool {
    (1..=i16::MAX.into()).contains(&year) && is_valid_date(year, month, day)
}

#[builtin]
fn getdate(#[default(null)] timestamp: Option<i64>) -> Array {
    let moment = moment(timestamp, default_zone());
    let civil = moment.civil();
    let fields: [(&str, Value); 11] = [
        ("seconds", civil.second.into()),
        ("minutes", civil.minute.into()),
        ("hours", civil.hour.into()),
        ("mday", civil.day.into()),
        ("wday", civil.weekday().into()),
        ("mon", civil.month.into()),
        ("year", civil.year.into()),
        ("yday", civil.day_of_year().into()),
        ("weekday", civil.weekday_name().into()),
        ("month", civil.month_name().into()),
        ("0", moment.seconds.into()),
    ];
    Array::from_iter(fields)
}

#[builtin]
fn localtime(#[default(null)] timestamp: Option<i64>, #[default(false)] associative: bool) -> Array {
    let moment = moment(timestamp, default_zone());
    let civil = moment.civil();
    let fields = [
        ("tm_sec", civil.second),
        ("tm_min", civil.minute),
        ("tm_hour", civil.hour),
        ("tm_mday", civil.day),
        ("tm_mon", civil.month - 1),
        ("tm_year", civil.year - 1900),
        ("tm_wday", civil.weekday()),
        ("tm_yday", civil.day_of_year()),
        ("tm_isdst", moment.zone.observance_at(moment.seconds).is_summer.into()),
    ];
    if associative { Array::from_iter(fields) } else { Array::list(fields.map(|(_, value)| value)) }
}
