//! Converts between calendars by way of Julian day numbers. A day of zero stands for an invalid date.

mod calendar;
mod easter;
mod french;
mod functions;
mod hebrew;
mod jewish;
mod solar;
mod unix;

use std::fmt;

/// The default, all zeros, stands for a day outside the calendar.
#[derive(Clone, Copy, Default)]
struct Date {
    year: i64,
    month: i64,
    day: i64,
}

impl fmt::Display for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}/{}", self.month, self.day, self.year)
    }
}
