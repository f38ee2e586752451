//! `strptime`, which is the C library's.

use sengi_core::process::system::parse_time;
use sengi_core::{Array, OrFalse, builtin};

#[builtin(deprecated = "since 8.2, use date_parse_from_format() (for locale-independent parsing), \
                        or IntlDateFormatter::parse() (for locale-dependent parsing) instead")]
fn strptime(timestamp: &[u8], format: &[u8]) -> OrFalse<Array> {
    let Some((time, rest)) = parse_time(timestamp, format) else { return OrFalse::FALSE };
    let fields = [
        ("tm_sec", time.tm_sec),
        ("tm_min", time.tm_min),
        ("tm_hour", time.tm_hour),
        ("tm_mday", time.tm_mday),
        ("tm_mon", time.tm_mon),
        ("tm_year", time.tm_year),
        ("tm_wday", time.tm_wday),
        ("tm_yday", time.tm_yday),
    ];
    let mut fields: Array = fields.into_iter().map(|(name, value)| (name, i64::from(value))).collect();
    fields.insert("unparsed", rest);
    OrFalse::some(fields)
}
