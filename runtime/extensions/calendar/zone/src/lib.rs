//! The time zone of the C library's `mktime` and `localtime`, which `TZ` chooses and `date.timezone` does not.

use std::cell::RefCell;
use std::fs;
use std::path::Path;

use jiff::tz::TimeZone;
use sengi_core::{Global, Str};
use sengi_system::environment;

const ZONE_FOLDER: &str = "/usr/share/zoneinfo";
const DEFAULT_ZONE: &str = "/etc/localtime";

/// A zone with the value of `TZ` that it is for.
type Known = (Option<Str>, TimeZone);

static LATEST: Global<RefCell<Option<Known>>> = Global::new(RefCell::new(None));

fn load(name: &str) -> Option<TimeZone> {
    let name = name.trim_start_matches(':');
    let from_file = fs::read(Path::new(ZONE_FOLDER).join(name)).ok().and_then(|data| TimeZone::tzif(name, &data).ok());
    from_file.or_else(|| TimeZone::posix(name).ok())
}

pub fn system_zone() -> TimeZone {
    let (name, mut latest) = (environment::get(b"TZ"), LATEST.borrow_mut());
    if let Some((_, zone)) = latest.as_ref().filter(|(known, _)| *known == name) {
        return zone.clone();
    }
    let zone = name.as_ref().map_or(Some(DEFAULT_ZONE), Str::as_utf8).and_then(load).unwrap_or(TimeZone::UTC);
    *latest = Some((name, zone.clone()));
    zone
}
