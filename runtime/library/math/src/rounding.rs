//! Rounds floats to decimal places.
//!
//! A float counts as a tie when it is the nearest float to one, so `0.285` rounds up although it lies just below.

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::FromRepr)]
pub enum Mode {
    HalfAwayFromZero = 1,
    HalfTowardsZero,
    HalfEven,
    HalfOdd,
    PositiveInfinity,
    NegativeInfinity,
    TowardsZero,
    AwayFromZero,
}

/// The largest power of ten that a float holds exactly.
const EXACT_POWERS: u32 = 22;

pub fn round(value: f64, places: i32, mode: Mode) -> f64 {
    if !value.is_finite() || value == 0.0 {
        return value;
    }
    let digits = places.unsigned_abs();
    let power = if digits <= EXACT_POWERS { 10_f64.powi(digits as i32) } else { 10_f64.powf(digits.into()) };
    let unscale = |scaled: f64| if places > 0 { scaled / power } else { scaled * power };

    let magnitude = value.abs();
    let mut whole = if places > 0 { magnitude * power } else { magnitude / power }.floor();
    // Scaling may have lost just enough to fall below an exact result.
    if unscale(whole + 1.0) == magnitude {
        whole += 1.0;
    }
    if whole >= 1e16 {
        return value;
    }
    let (tie, is_odd, is_inexact) = (unscale(whole + 0.5), whole as i64 % 2 == 1, magnitude > unscale(whole));
    let goes_outwards = match mode {
        Mode::HalfAwayFromZero => magnitude >= tie,
        Mode::HalfTowardsZero => magnitude > tie,
        Mode::HalfEven => magnitude > tie || magnitude == tie && is_odd,
        Mode::HalfOdd => magnitude > tie || magnitude == tie && !is_odd,
        Mode::PositiveInfinity => is_inexact && value > 0.0,
        Mode::NegativeInfinity => is_inexact && value < 0.0,
        Mode::TowardsZero => false,
        Mode::AwayFromZero => is_inexact,
    };
    let rounded = (whole + f64::from(goes_outwards)).copysign(value);
    if digits <= EXACT_POWERS {
        return unscale(rounded);
    }
    format!("{rounded}e{}", -i64::from(places)).parse().ok().filter(|result: &f64| result.is_finite()).unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_ties_are_ties() {
        assert_eq!(round(0.285, 2, Mode::HalfAwayFromZero), 0.29);
        assert_eq!(round(-1.955, 2, Mode::HalfTowardsZero), -1.95);
        assert_eq!(round(2.5, 0, Mode::HalfEven), 2.0);
        assert_eq!(round(0.49999999999999994, 0, Mode::HalfAwayFromZero), 0.0);
    }

    #[test]
    fn places_may_be_extreme() {
        assert_eq!(round(1.26e25, -24, Mode::HalfAwayFromZero), 1.3e25);
        assert_eq!(round(1.5, i32::MAX, Mode::HalfAwayFromZero), 1.5);
        assert_eq!(round(1.5, i32::MIN, Mode::HalfAwayFromZero), 0.0);
    }
}
