//! The Julian and the Gregorian calendar, both carried back before their time. Neither has a year zero.
//!
//! Years are counted from March here, which puts the leap day last.

use crate::Date;

/// Years are counted from 4801 BC, so that none is negative.
const YEAR_OFFSET: i64 = 4800;
const LAST_YEAR: i64 = i32::MAX as i64 - YEAR_OFFSET;
const DAYS_IN_4_YEARS: i64 = 1461;
const DAYS_IN_400_YEARS: i64 = 146_097;
/// The lengths of the months repeat after five.
const DAYS_IN_5_MONTHS: i64 = 153;

#[derive(Clone, Copy, PartialEq)]
pub enum Solar {
    Julian,
    Gregorian,
}

impl Solar {
    /// How many days lie between the start of the first year and day zero.
    fn offset(self) -> i64 {
        if self == Solar::Julian { 32082 } else { 32044 }
    }

    /// PHP's arithmetic overflows after this day.
    fn last_day(self) -> i64 {
        if self == Solar::Julian { 784_368_370_349 } else { 784_350_656_097 }
    }

    pub fn to_day(self, Date { year, month, day }: Date) -> Option<i64> {
        if year == 0
            || !(1 - YEAR_OFFSET..=LAST_YEAR).contains(&year)
            || !(1..=12).contains(&month)
            || !(1..=31).contains(&day)
        {
            return None;
        }
        let year = year + YEAR_OFFSET + i64::from(year < 0) - i64::from(month < 3);
        let skipped_leap_days = if self == Solar::Julian { 0 } else { year / 100 - year / 400 };
        let before_month = ((month + 9) % 12 * DAYS_IN_5_MONTHS + 2) / 5;
        Some(year * DAYS_IN_4_YEARS / 4 - skipped_leap_days + before_month + day - 1 - self.offset())
            .filter(|&day| day > 0)
    }

    pub fn to_date(self, julian_day: i64) -> Option<Date> {
        if !(1..=self.last_day()).contains(&julian_day) {
            return None;
        }
        let mut days = julian_day + self.offset();
        let centuries = if self == Solar::Julian { 0 } else { (4 * days + 3) / DAYS_IN_400_YEARS };
        days -= centuries * DAYS_IN_400_YEARS / 4;
        let years = (4 * days + 3) / DAYS_IN_4_YEARS;
        days -= years * DAYS_IN_4_YEARS / 4;
        let months = (5 * days + 2) / DAYS_IN_5_MONTHS;
        let year = 100 * centuries + years + months / 10 - YEAR_OFFSET;
        let day = days - (months * DAYS_IN_5_MONTHS + 2) / 5 + 1;
        Some(Date { year: year - i64::from(year <= 0), month: (months + 2) % 12 + 1, day })
    }
}
