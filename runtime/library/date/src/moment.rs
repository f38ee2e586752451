//! A point in time, seen from a time zone.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::calendar::{Civil, DAY, days_in_month};
use crate::shift::{Amounts, Shift};
use crate::zone::Zone;

pub const MICROSECONDS: i64 = 1_000_000;

#[derive(Clone, Debug)]
pub struct Moment {
    /// Since 1970.
    pub seconds: i64,
    /// Less than a second.
    pub microseconds: i64,
    pub zone: Zone,
}

/// How far apart two moments are.
#[derive(Debug, PartialEq)]
pub struct Difference {
    pub amounts: Amounts,
    pub is_backwards: bool,
    pub whole_days: i64,
}

impl Moment {
    pub fn at(seconds: i64, zone: Zone) -> Moment {
        Moment { seconds, microseconds: 0, zone }
    }

    pub fn now(zone: Zone) -> Moment {
        let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Moment { seconds: elapsed.as_secs() as i64, microseconds: elapsed.subsec_micros().into(), zone }
    }

    pub fn instant(&self) -> (i64, i64) {
        (self.seconds, self.microseconds)
    }

    pub fn offset(&self) -> i64 {
        self.zone.offset_at(self.seconds)
    }

    pub fn civil(&self) -> Civil {
        Civil::from_seconds(self.seconds.wrapping_add(self.offset()))
    }

    /// Of a time that occurs twice, the one with this moment's offset.
    pub fn with_civil(&self, civil: Civil) -> Moment {
        Moment { seconds: self.zone.resolve(civil.seconds(), Some(self.offset())), ..self.clone() }
    }

    pub fn with_microseconds(&self, microseconds: i64) -> Moment {
        let seconds = self.seconds + microseconds.div_euclid(MICROSECONDS);
        Moment { seconds, microseconds: microseconds.rem_euclid(MICROSECONDS), zone: self.zone.clone() }
    }

    /// Moves the calendar and the clock on the wall, so an hour may last none or two.
    pub fn shifted(&self, shift: &Shift) -> Moment {
        self.with_civil(shift.move_clock(self.civil()))
            .with_microseconds(self.microseconds + shift.amounts.microseconds)
    }

    /// Days and larger units move the calendar; hours and smaller ones then pass as real time.
    pub fn advanced(&self, amounts: Amounts) -> Moment {
        let moved = self.with_civil(Shift::from(amounts).move_date(self.civil()));
        Moment { seconds: moved.seconds + amounts.clock_seconds(), ..moved }
            .with_microseconds(self.microseconds + amounts.microseconds)
    }

    pub fn until(&self, other: &Moment) -> Difference {
        let is_backwards = self.instant() > other.instant();
        let (earlier, later) = if is_backwards { (other, self) } else { (self, other) };
        let (earlier_offset, later_offset) = (earlier.offset(), later.offset());
        let (start, end) = (earlier.seconds.wrapping_add(earlier_offset), later.seconds.wrapping_add(later_offset));
        let (from, to) = (Civil::from_seconds(start), Civil::from_seconds(end));
        let calendar_days = end.div_euclid(DAY) - start.div_euclid(DAY);
        let clock_change = later_offset - earlier_offset;
        let shares_clock =
            matches!((&self.zone, &other.zone), (Zone::Region(one), Zone::Region(two)) if one.name == two.name);

        let mut microseconds =
            (end.rem_euclid(DAY) - start.rem_euclid(DAY)) * MICROSECONDS + later.microseconds - earlier.microseconds;
        // Within one region, a day of the calendar is a day however long it lasts.
        if !shares_clock {
            microseconds -= clock_change * MICROSECONDS;
        }
        let carried_days = microseconds.div_euclid(DAY * MICROSECONDS).max(-calendar_days);
        microseconds -= carried_days * DAY * MICROSECONDS;
        let whole_days = calendar_days + carried_days;
        if shares_clock && whole_days == 0 {
            microseconds -= clock_change * MICROSECONDS;
        } else if shares_clock && clock_change > 0 {
            let last_day = start + whole_days * DAY;
            let resolved = earlier.zone.resolve(last_day, None);
            // Where the same time of day was skipped, PHP reads it one way after a single day and the other after more.
            let offset = if whole_days == 1 { earlier.zone.offset_at(resolved - 1) } else { last_day - resolved };
            microseconds -= (later_offset - offset) * MICROSECONDS;
        }

        let mut months = (to.year - from.year) * 12 + to.month - from.month;
        let mut days = to.day - from.day + carried_days;
        // Missing days come from the months next to the end that the interval leads to.
        for borrowed in 0.. {
            if days >= 0 {
                break;
            }
            months -= 1;
            days += match is_backwards {
                false => days_in_month(to.year, to.month - 1 - borrowed),
                true => days_in_month(from.year, from.month + borrowed),
            };
        }
        let seconds = microseconds / MICROSECONDS;
        let mut amounts = Amounts {
            years: months.div_euclid(12),
            months: months.rem_euclid(12),
            days,
            hours: seconds / 3600,
            minutes: seconds / 60 % 60,
            seconds: seconds % 60,
            microseconds: microseconds % MICROSECONDS,
        };
        // In an hour that is about to be repeated, PHP shows the last day as hours.
        let will_repeat = later.zone.offset_at(later.seconds.saturating_add(3600)) < later_offset;
        if shares_clock && will_repeat && clock_change == 0 && whole_days > 0 {
            (amounts.days, amounts.hours) = (amounts.days - 1, 24);
        }
        Difference { amounts, is_backwards, whole_days }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_paris(month: i64, day: i64, hour: i64) -> Moment {
        Moment::at(0, Zone::region(b"Europe/Paris").unwrap())
            .with_civil(Civil { hour, ..Civil::date(2021, month, day) })
    }

    #[test]
    fn a_short_day_is_a_day_but_its_hours_are_counted() {
        let whole = in_paris(3, 27, 12).until(&in_paris(3, 28, 12));
        assert_eq!((whole.amounts.days, whole.amounts.hours), (1, 0));
        assert_eq!(in_paris(3, 28, 0).until(&in_paris(3, 28, 12)).amounts.hours, 11);
    }
}
