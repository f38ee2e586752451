//! The four calendars behind one interface, with their names.

use sengi_core::error::argument_error;
use sengi_core::{Throws, constants};

use crate::solar::Solar;
use crate::{Date, french, jewish};

constants! {
    const CAL_GREGORIAN: i64 = Calendar::Gregorian as i64;
    const CAL_JULIAN: i64 = Calendar::Julian as i64;
    const CAL_JEWISH: i64 = Calendar::Jewish as i64;
    const CAL_FRENCH: i64 = Calendar::French as i64;
    const CAL_NUM_CALS: i64 = Calendar::ALL.len() as i64;
}

const MONTHS: [&str; 12] = [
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
const JEWISH_MONTHS: [&str; 13] = [
    "Tishri", "Heshvan", "Kislev", "Tevet", "Shevat", "Adar I", "Adar II", "Nisan", "Iyyar", "Sivan", "Tammuz", "Av",
    "Elul",
];
const FRENCH_MONTHS: [&str; 13] = [
    "Vendemiaire",
    "Brumaire",
    "Frimaire",
    "Nivose",
    "Pluviose",
    "Ventose",
    "Germinal",
    "Floreal",
    "Prairial",
    "Messidor",
    "Thermidor",
    "Fructidor",
    "Extra",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Calendar {
    Gregorian,
    Julian,
    Jewish,
    French,
}

impl Calendar {
    pub const ALL: [Calendar; 4] = [Calendar::Gregorian, Calendar::Julian, Calendar::Jewish, Calendar::French];

    pub fn numbered(number: i64, argument: usize) -> Throws<Calendar> {
        let known = Calendar::ALL.into_iter().find(|&calendar| calendar as i64 == number);
        known.ok_or_else(|| argument_error(argument, "must be a valid calendar ID"))
    }

    pub fn is_solar(self) -> bool {
        matches!(self, Calendar::Gregorian | Calendar::Julian)
    }

    /// PHP keeps only 32 bits of each part.
    pub fn to_day(self, month: i64, day: i64, year: i64) -> Option<i64> {
        let [year, month, day] = [year, month, day].map(|part| i64::from(part as i32));
        let date = Date { year, month, day };
        match self {
            Calendar::Gregorian => Solar::Gregorian.to_day(date),
            Calendar::Julian => Solar::Julian.to_day(date),
            Calendar::Jewish => jewish::to_day(date),
            Calendar::French => french::to_day(date),
        }
    }

    pub fn to_date(self, julian_day: i64) -> Date {
        let date = match self {
            Calendar::Gregorian => Solar::Gregorian.to_date(julian_day),
            Calendar::Julian => Solar::Julian.to_date(julian_day),
            Calendar::Jewish => jewish::to_date(julian_day),
            Calendar::French => french::to_date(julian_day),
        };
        date.unwrap_or_default()
    }

    pub fn months(self) -> &'static [&'static str] {
        match self {
            Calendar::Gregorian | Calendar::Julian => &MONTHS,
            Calendar::Jewish => &JEWISH_MONTHS,
            Calendar::French => &FRENCH_MONTHS,
        }
    }

    pub fn month_name(self, date: Date) -> &'static str {
        match date.month {
            0 => "",
            7 if self == Calendar::Jewish && !jewish::is_leap(date.year) => "Adar",
            month => self.months()[month as usize - 1],
        }
    }

    pub fn abbreviate(self, month: &str) -> &str {
        if self.is_solar() { month.get(..3).unwrap_or(month) } else { month }
    }
}
