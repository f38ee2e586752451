//! The proleptic Gregorian calendar, for every year that a 64-bit timestamp reaches.

pub const DAY: i64 = 86_400;
/// The calendar, weekdays included, repeats after this many days, which are 400 years.
pub const DAYS_IN_CYCLE: i64 = 146_097;
const DAYS_IN_FOUR_YEARS: i64 = 1461;

pub const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAY_NAMES: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// What a calendar and a clock on the wall show. A field may be out of range, and then carries into the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
}

pub fn is_leap(year: i64) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

/// The month may be out of range.
pub fn days_in_month(year: i64, month: i64) -> i64 {
    days_before(year, month + 1) - days_before(year, month)
}

pub fn is_valid_date(year: i64, month: i64, day: i64) -> bool {
    (1..=12).contains(&month) && (1..=days_in_month(year, month)).contains(&day)
}

/// From the first of March of the year 0. The arithmetic starts its years in March, which puts the leap day last.
const DAYS_TO_1970: i64 = 719_468;

/// The days from the first of March to the first of a month, where March is 0. Five months have 153 days.
fn days_from_march(month: i64) -> i64 {
    (153 * month + 2) / 5
}

/// The days from 1970 to the first of a month.
fn days_before(year: i64, month: i64) -> i64 {
    let months = month.wrapping_sub(3);
    let (year, month) = (year.wrapping_add(months.div_euclid(12)), months.rem_euclid(12));
    let centuries = year.div_euclid(100);
    let leap_days = year.div_euclid(4) - centuries + centuries.div_euclid(4);
    year.wrapping_mul(365).wrapping_add(leap_days + days_from_march(month) - DAYS_TO_1970)
}

impl Civil {
    pub fn date(year: i64, month: i64, day: i64) -> Civil {
        Civil { year, month, day, ..Civil::default() }
    }

    pub fn from_seconds(seconds: i64) -> Civil {
        let (days, time) = (seconds.div_euclid(DAY), seconds.rem_euclid(DAY));
        // A century has a quarter of a cycle's days, and a year a quarter of four years'. Counting quarters of a day
        // leaves the odd day to the last of the four.
        let quarters = 4 * (days + DAYS_TO_1970) + 3;
        let (century, quarters) = (quarters.div_euclid(DAYS_IN_CYCLE), quarters.rem_euclid(DAYS_IN_CYCLE) | 3);
        let (year, day) = (100 * century + quarters / DAYS_IN_FOUR_YEARS, quarters % DAYS_IN_FOUR_YEARS / 4);
        let month = (5 * day + 2) / 153;
        Civil {
            year: year + i64::from(month >= 10),
            month: (month + 2) % 12 + 1,
            day: day - days_from_march(month) + 1,
            hour: time / 3600,
            minute: time / 60 % 60,
            second: time % 60,
        }
    }

    /// The seconds since 1970 on the same clock, if they fit.
    pub fn checked_seconds(self) -> Option<i64> {
        self.wide_seconds().try_into().ok()
    }

    pub fn seconds(self) -> i64 {
        self.wide_seconds() as i64
    }

    fn wide_seconds(self) -> i128 {
        let days = i128::from(days_before(self.year, self.month)) + i128::from(self.day) - 1;
        ((days * 24 + i128::from(self.hour)) * 60 + i128::from(self.minute)) * 60 + i128::from(self.second)
    }

    pub fn normalized(self) -> Civil {
        Civil::from_seconds(self.seconds())
    }

    pub fn days(self) -> i64 {
        self.seconds().div_euclid(DAY)
    }

    /// Sunday is 0.
    pub fn weekday(self) -> i64 {
        (self.days() + 4).rem_euclid(7)
    }

    /// Monday is 1 and Sunday is 7.
    pub fn iso_weekday(self) -> i64 {
        (self.weekday() + 6) % 7 + 1
    }

    /// From 0.
    pub fn day_of_year(self) -> i64 {
        self.days() - days_before(self.year, 1)
    }

    /// The ISO 8601 year and week, which are those of the week's Thursday.
    pub fn iso_week(self) -> (i64, i64) {
        let days_in = |year| days_before(year + 1, 1) - days_before(year, 1);
        let days = days_before(self.year, self.month) + self.day - 1;
        let thursday = days - days_before(self.year, 1) + 3 - (days + 3).rem_euclid(7);
        match thursday {
            ..0 => (self.year - 1, (thursday + days_in(self.year - 1)) / 7 + 1),
            _ if thursday >= days_in(self.year) => (self.year + 1, 1),
            _ => (self.year, thursday / 7 + 1),
        }
    }

    pub fn month_name(self) -> &'static str {
        MONTH_NAMES[self.month as usize - 1]
    }

    pub fn weekday_name(self) -> &'static str {
        WEEKDAY_NAMES[self.weekday() as usize]
    }

    pub fn hour_of_twelve(self) -> i64 {
        (self.hour + 11) % 12 + 1
    }
}

/// The days from the first of January to a day of an ISO 8601 week.
pub fn days_to_iso_date(year: i64, week: i64, weekday: i64) -> i64 {
    let first_monday = 4 - Civil::date(year, 1, 4).iso_weekday();
    first_monday + (week - 1) * 7 + weekday - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_of_a_cycle_round_trips() {
        for days in -DAYS_IN_CYCLE / 2..DAYS_IN_CYCLE / 2 {
            let civil = Civil::from_seconds(days * DAY);
            assert!(is_valid_date(civil.year, civil.month, civil.day), "{civil:?}");
            assert_eq!(civil.days(), days);
        }
    }

    #[test]
    fn the_ends_of_time_have_dates() {
        assert_eq!(Civil::from_seconds(i64::MAX).year, 292_277_026_596);
        assert_eq!(Civil::from_seconds(i64::MIN).seconds(), i64::MIN);
    }

    #[test]
    fn iso_weeks_cross_years() {
        assert_eq!(Civil::date(2021, 1, 3).iso_week(), (2020, 53));
        assert_eq!(days_to_iso_date(2020, 10, 1), 61);
    }
}
