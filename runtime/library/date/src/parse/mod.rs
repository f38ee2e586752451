//! Reads dates from text.

pub mod free_form;
mod grammar;
pub mod iso;
mod pattern;
pub mod template;
pub mod words;

use crate::calendar::{Civil, is_valid_date};
use crate::moment::Moment;
use crate::shift::Shift;
use crate::zone::Zone;

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub position: usize,
    pub byte: u8,
    pub message: &'static str,
}

#[derive(Clone, Debug, Default)]
pub struct Problems {
    pub warnings: Vec<Problem>,
    pub errors: Vec<Problem>,
}

/// What a text says. The rest comes from the present, or from the moment that it modifies.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub year: Option<i64>,
    pub month: Option<i64>,
    pub day: Option<i64>,
    pub hour: Option<i64>,
    pub minute: Option<i64>,
    pub second: Option<i64>,
    pub microsecond: Option<i64>,
    pub has_date: bool,
    pub has_time: bool,
    /// Also set if the zone is unknown.
    pub has_zone: bool,
    pub zone: Option<Zone>,
    pub shift: Option<Shift>,
    pub problems: Problems,
}

impl Parsed {
    fn clear_clock(&mut self) {
        [self.hour, self.minute, self.second, self.microsecond] = [Some(0); 4];
    }

    fn set_civil(&mut self, civil: Civil) {
        [self.year, self.month, self.day] = [civil.year, civil.month, civil.day].map(Some);
        [self.hour, self.minute, self.second] = [civil.hour, civil.minute, civil.second].map(Some);
    }

    fn shift(&mut self) -> &mut Shift {
        self.shift.get_or_insert_default()
    }

    /// Warns of fields that will carry into others.
    fn check_ranges(&mut self, position: usize) {
        const LEAP_YEAR: i64 = 2000;
        let mut warn = |message| self.problems.warnings.push(Problem { position, byte: 0, message });
        if let (Some(hour), Some(minute), Some(second)) = (self.hour, self.minute, self.second)
            && (hour > 23 || minute > 59 || second > 59)
        {
            warn("The parsed time was invalid");
        }
        if let (Some(month), Some(day)) = (self.month, self.day.or(self.has_date.then_some(0)))
            && let Some(year) = self.year.or(self.has_date.then_some(LEAP_YEAR))
            && !is_valid_date(year, month, day)
        {
            warn("The parsed date was invalid");
        }
    }

    pub fn fields(&self) -> [Option<i64>; 6] {
        [self.year, self.month, self.day, self.hour, self.minute, self.second]
    }

    pub fn over(&self, base: Civil) -> Civil {
        Civil {
            year: self.year.unwrap_or(base.year),
            month: self.month.unwrap_or(base.month),
            day: self.day.unwrap_or(base.day),
            hour: self.hour.unwrap_or(base.hour),
            minute: self.minute.unwrap_or(base.minute),
            second: self.second.unwrap_or(base.second),
        }
    }

    /// The moment that the text names, in the zone of `now` unless it has its own.
    pub fn resolve(&self, now: &Moment) -> Moment {
        let is_absolute = self.fields().iter().any(Option::is_some);
        let microseconds = self.microsecond.unwrap_or(if is_absolute { 0 } else { now.microseconds });
        let today = now.civil();
        let base =
            if self.has_date && !self.has_time { Civil::date(today.year, today.month, today.day) } else { today };
        let zone = self.zone.clone().unwrap_or_else(|| now.zone.clone());
        // Unless the text names its zone, a time that occurs twice has the offset in force when UTC shows it.
        let preferred_offset = |local| self.zone.is_none().then(|| now.zone.offset_at(local));
        self.place(Moment { seconds: now.seconds, microseconds, zone }, base, preferred_offset)
    }

    /// As `DateTime::modify`, which keeps the zone unless it is given a timestamp.
    pub fn modify(&self, base: &Moment) -> Moment {
        let is_timestamp =
            self.fields() == [1970, 1, 1, 0, 0, 0].map(Some) && matches!(self.zone, Some(Zone::Offset(0)));
        let zone = if is_timestamp { Zone::Offset(0) } else { base.zone.clone() };
        let microseconds = self.microsecond.unwrap_or(base.microseconds);
        self.place(Moment { seconds: base.seconds, microseconds, zone }, base.civil(), |_| Some(base.offset()))
    }

    fn place(&self, anchor: Moment, base: Civil, preferred_offset: impl Fn(i64) -> Option<i64>) -> Moment {
        let shift = self.shift.unwrap_or_default();
        let civil = shift.move_clock(self.over(base));
        let stays = self.hour.is_none() && civil == anchor.civil();
        let seconds = if stays {
            anchor.seconds
        } else {
            anchor.zone.resolve(civil.seconds(), preferred_offset(civil.seconds()))
        };
        let microseconds = anchor.microseconds + shift.amounts.microseconds;
        Moment { seconds, ..anchor }.with_microseconds(microseconds)
    }
}
