//! When the sun rises and sets, from the mean elements of the earth's orbit. It is good to a minute or two.

use sengi_core::{Array, Throws, Value, builtin, error};

use crate::calendar::{Civil, DAY};
use crate::default_zone::default_zone;
use crate::moment::Moment;

/// The sun on one day, as seen from one longitude. Angles are in radians.
struct Sun {
    /// Hours after midnight UTC.
    noon: f64,
    declination: f64,
    /// In astronomical units.
    distance: f64,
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
            distance: 1.0 - eccentricity * anomaly.cos(),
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
        ("sunrise", "sunset", -35.0 / 60.0 - 0.2666 / sun.distance),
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
