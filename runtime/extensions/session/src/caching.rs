//! The headers that say who may cache a page with a session.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sengi_core::process::client::Input;
use sengi_core::{Throws, scope};
use sengi_system::headers::{self, Earlier};

use crate::settings::{CACHE_EXPIRE, CACHE_LIMITER};
use crate::state::is_before_output;

const EXPIRED: &str = "Expires: Thu, 19 Nov 1981 08:52:00 GMT";
/// The last second of the year 9999, past which HTTP has no dates.
const LATEST: i64 = 253_402_300_799;

/// The time so many seconds from now, as HTTP writes it.
pub fn date_after(seconds: i64) -> String {
    date_at(
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs()
            .cast_signed()
            .saturating_add(seconds),
    )
}

fn date_at(timestamp: i64) -> String {
    httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs(timestamp.clamp(0, LATEST).cast_unsigned()))
}

fn last_modified() -> Option<String> {
    let script = scope::input(Input::Server).get("SCRIPT_FILENAME")?.into_str()?;
    let status = sengi_files::status::of_path(&script, true)?;
    Some(format!("Last-Modified: {}", date_at(status.field("mtime"))))
}

/// Adds the headers of `session.cache_limiter`, and says whether it was not too late for that.
pub fn limit() -> Throws<bool> {
    let limiter = CACHE_LIMITER.text().up_to_nul().lowercase();
    if limiter.is_empty() {
        return Ok(true);
    }
    if !is_before_output("Session cache limiter cannot be sent")? {
        return Ok(false);
    }
    let age = CACHE_EXPIRE.int().saturating_mul(60);
    let control = |audience: &str| Some(format!("Cache-Control: {audience}, max-age={age}"));
    let lines = match limiter.as_bytes() {
        b"public" => [Some(format!("Expires: {}", date_after(age))), control("public"), last_modified()],
        b"private" => [Some(EXPIRED.to_owned()), control("private"), last_modified()],
        b"private_no_expire" => [None, control("private"), last_modified()],
        b"nocache" => [EXPIRED, "Cache-Control: no-store, no-cache, must-revalidate", "Pragma: no-cache"]
            .map(|line| Some(line.to_owned())),
        _ => return Ok(true),
    };
    for line in lines.into_iter().flatten() {
        headers::add(line.as_bytes(), Earlier::Replace)?;
    }
    Ok(true)
}
