//! The time zone that is meant where none is given.

use std::cell::RefCell;

use sengi_core::error::{notice, warning};
use sengi_core::setting::Setting;
use sengi_core::{Global, Raw, Throws, builtin, settings};

use crate::zone::Zone;

settings! {
    CONFIGURED = Setting::new("date.timezone", "UTC").validated(configure);
}

static CURRENT: Global<RefCell<Option<Zone>>> = Global::new(RefCell::new(None));

fn configure(name: &[u8]) -> Throws<bool> {
    let Some(zone) = Zone::region(name) else {
        return warning(format_args!(
            "Invalid date.timezone value '{}', using '{}' instead",
            Raw(name),
            CONFIGURED.text()
        ))
        .map(|()| false);
    };
    CURRENT.replace(Some(zone));
    Ok(true)
}

pub fn default_zone() -> Zone {
    CURRENT.borrow_mut().get_or_insert_with(|| Zone::region(&CONFIGURED.text()).unwrap_or_else(Zone::utc)).clone()
}

#[builtin]
pub fn date_default_timezone_get() -> String {
    default_zone().name()
}

#[builtin]
fn date_default_timezone_set(#[name("timezoneId")] name: &[u8]) -> Throws<bool> {
    let Some(zone) = Zone::region(name) else {
        return notice(format_args!("Timezone ID '{}' is invalid", Raw(name))).map(|()| false);
    };
    CURRENT.replace(Some(zone));
    Ok(true)
}
