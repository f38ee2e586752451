//! When the sun rises and sets, from the mean elements of the earth's orbit. It is good to a minute or two.

use sengi_core::setting::Setting;
use sengi_core::value::numeric;
use sengi_core::{Array, Throws, Value, builtin, computed_constant, error, settings};

use crate::calendar::{Civil, DAY};
use crate::default_zone::default_zone;
use crate::moment::Moment;

const AS_TIMESTAMP: i64 = 0;
const AS_STRING: i64 = 1;
const AS_HOURS: i64 = 2;

computed_constant!(
    "SUNFUNCS_RET_TIMESTAMP",
    || AS_TIMESTAMP.into(),
    deprecated = "since 8.4, as date_sunrise() and date_sunset() were deprecated in 8.1"
);
computed_constant!(
    "SUNFUNCS_RET_STRING",
    || AS_STRING.into(),
    deprecated = "since 8.4, as date_sunrise() and date_sunset() were deprecated in 8.1"
);
computed_constant!(
    "SUNFUNCS_RET_DOUBLE",
    || AS_HOURS.into(),
    deprecated = "since 8.4, as date_sunrise() and date_sunset() were deprecated in 8.1"
);

settings! {
LATITUDE = Setting::new("date.default_latitude", "31.7667");
LONGITUDE = Setting::new("date.default_longitude", "35.2333");
SUNRISE_ZENITH = Setting::new("date.sunrise_zenith", "90.833333");
SUNSET_ZENITH = Setting::new("date.sunset_zenith", "90.833333");
}

/// The sun on one day, as seen from one longitude. Angles are in radians.
struct Sun {
    /// Hours after midnight UTC.
    noon: f64,
    declination: f64,
    /// Its apparent radius, in degrees.
    radius: f64,
}

impl Sun {
    fn on(date: Civil, longitude: f64) -> Sun {
        // The elements count days from the last day of 1999; this is local noon.
        let day = (date.days() - Civil::date(1999, 12, 30).days()) as f64 - 0.5 - longitude / 360.0;
        let mean_anomaly = (356.0470 + 0.985_600_258_5 * day).to_radians();
        let perihelion = (282.9404 + 4.70935e-5 * day).to_radians();
        let eccentricity = 0.016709 - 1.151e-9 * day;
        let tilt = (23.4393 - 3.563e-7 * day).to_radians();

        let anomaly = mean_anomaly + eccentricity * mean_anomaly.sin() * (1.0 + eccentricity * mean_anomaly.cos());
        let ecliptic =
            perihelion + ((1.0 - eccentricity.powi(2)).sqrt() * anomaly.sin()).atan2(anomaly.cos() - eccentricity);
        let right_ascension = (ecliptic.sin() * tilt.cos()).atan2(ecliptic.cos());
        let hour_angle = (mean_anomaly + perihelion - right_ascension).to_degrees() + longitude;
        Sun {
            noon: 12.0 - ((hour_angle + 180.0).rem_euclid(360.0) - 180.0) / 15.0,
            radius: 0.2666 / (1.0 - eccentricity * anomaly.cos()),
            declination: (ecliptic.sin() * tilt.sin()).asin(),
        }
    }

    /// The hours from noon until it sinks to an altitude in degrees, or else whether it stays above that all day.
    fn half_day(&self, latitude: f64, altitude: f64) -> Result<f64, bool> {
        let latitude = latitude.to_radians();
        match (altitude.to_radians().sin() - latitude.sin() * self.declination.sin())
            / (latitude.cos() * self.declination.cos())
        {
            1.0.. => Err(false),
            ..=-1.0 => Err(true),
            cosine => Ok(cosine.acos().to_degrees() / 15.0),
        }
    }
}

#[builtin]
fn date_sun_info(timestamp: i64, latitude: f64, longitude: f64) -> Throws<Array> {
    if let Some(index) = [latitude, longitude].iter().position(|angle| !angle.is_finite()) {
        return Err(error::argument_error(2 + index, "must be finite"));
    }
    let date = Moment::at(timestamp, default_zone()).civil();
    let (sun, mut info) = (Sun::on(date, longitude), Array::new());
    let at = |hours: f64| Value::from(((sun.noon + hours) * 3600.0 + (date.days() * DAY) as f64) as i64);
    // The sun rises when its upper edge, lifted by the air, is on the horizon.
    let events = [
        ("sunrise", "sunset", -35.0 / 60.0 - sun.radius),
        ("civil_twilight_begin", "civil_twilight_end", -6.0),
        ("nautical_twilight_begin", "nautical_twilight_end", -12.0),
        ("astronomical_twilight_begin", "astronomical_twilight_end", -18.0),
    ];
    for (begin, end, altitude) in events {
        for (name, direction) in [(begin, -1.0), (end, 1.0)] {
            info.insert(name, sun.half_day(latitude, altitude).map_or_else(Value::from, |hours| at(direction * hours)));
        }
        info.insert("transit", at(0.0));
    }
    Ok(info)
}

macro_rules! crossings {
    ($($name:ident: $direction:literal, $zenith:ident;)*) => {$(
        #[builtin(returns = "string|int|float|false", deprecated = "since 8.1, use date_sun_info() instead")]
        fn $name(
            timestamp: i64,
            #[name("returnFormat")] #[default(AS_STRING, "SUNFUNCS_RET_STRING")] format: i64,
            #[default(null)] latitude: Option<f64>,
            #[default(null)] longitude: Option<f64>,
            #[default(null)] zenith: Option<f64>,
            #[name("utcOffset")] #[default(null)] offset: Option<f64>,
        ) -> Throws<Value> {
            let angles = [(latitude, &LATITUDE), (longitude, &LONGITUDE), (zenith, &$zenith)];
            let configured = |setting: &Setting| numeric::leading_float(&setting.text());
            let angles = angles.map(|(given, default)| given.unwrap_or_else(|| configured(default)));
            crossing(timestamp, $direction, angles, format, offset)
        }
    )*};
}

crossings! {
    date_sunrise: -1.0, SUNRISE_ZENITH;
    date_sunset: 1.0, SUNSET_ZENITH;
}

/// When the sun's upper edge passes an angle from the zenith, before noon or after it.
fn crossing(
    timestamp: i64,
    direction: f64,
    [latitude, longitude, zenith]: [f64; 3],
    format: i64,
    offset: Option<f64>,
) -> Throws<Value> {
    if !(AS_TIMESTAMP..=AS_HOURS).contains(&format) {
        return Err(error::argument_error(
            2,
            "must be one of SUNFUNCS_RET_TIMESTAMP, SUNFUNCS_RET_STRING, or SUNFUNCS_RET_DOUBLE",
        ));
    }
    let date = Moment::at(timestamp, default_zone()).civil();
    let sun = Sun::on(date, longitude);
    let Ok(half_day) = sun.half_day(latitude, 90.0 - zenith - sun.radius) else { return Ok(Value::FALSE) };
    let hours = sun.noon + direction * half_day;
    let local = hours + offset.unwrap_or_else(|| default_zone().offset_at(timestamp) as f64 / 3600.0);
    let local = local - (local / 24.0).floor() * 24.0;
    Ok(match format {
        _ if !(0.0..=24.0).contains(&local) => Value::FALSE,
        AS_TIMESTAMP => ((hours * 3600.0 + (date.days() * DAY) as f64) as i64).into(),
        AS_STRING => format!("{:02}:{:02}", local as i64, (local.fract() * 60.0) as i64).into(),
        _ => local.into(),
    })
}
