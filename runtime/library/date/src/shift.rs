//! A relative time, such as "+1 month", "next monday" or "last day of".

use crate::calendar::Civil;

/// The amounts of each unit, which need not be in range or share a sign.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amounts {
    pub years: i64,
    pub months: i64,
    pub days: i64,
    pub hours: i64,
    pub minutes: i64,
    pub seconds: i64,
    pub microseconds: i64,
}

impl Amounts {
    pub fn negated(self) -> Amounts {
        Amounts {
            years: -self.years,
            months: -self.months,
            days: -self.days,
            hours: -self.hours,
            minutes: -self.minutes,
            seconds: -self.seconds,
            microseconds: -self.microseconds,
        }
    }

    /// The part that is elapsed time rather than a change of date.
    pub fn clock_seconds(self) -> i64 {
        (self.hours * 60 + self.minutes) * 60 + self.seconds
    }
}

/// Which day a weekday's name picks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Search {
    #[default]
    AfterToday,
    FromToday,
    /// In the week from Monday to Sunday.
    WithinWeek,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MonthEdge {
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Special {
    /// So many days from Monday to Friday.
    Workdays(i64),
    /// Weekdays are counted from this end of the month.
    WeekdayOfMonth(MonthEdge),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shift {
    pub amounts: Amounts,
    /// Sunday is 0. A negative one is looked for in the week before.
    pub weekday: Option<i64>,
    pub search: Search,
    pub month_edge: Option<MonthEdge>,
    pub special: Option<Special>,
}

impl From<Amounts> for Shift {
    fn from(amounts: Amounts) -> Shift {
        Shift { amounts, ..Shift::default() }
    }
}

impl Shift {
    /// Applies everything but microseconds.
    pub fn move_clock(&self, civil: Civil) -> Civil {
        let date = self.move_date(civil);
        Civil { second: date.second + self.amounts.clock_seconds(), ..date }
    }

    /// Applies everything but hours and smaller units.
    pub fn move_date(&self, mut civil: Civil) -> Civil {
        let Amounts { years, mut months, days, .. } = self.amounts;
        if let Some(Special::WeekdayOfMonth(edge)) = self.special {
            civil.month += std::mem::take(&mut months) + i64::from(edge == MonthEdge::Last);
            civil.day = 1;
        }
        civil = self.at_month_edge(civil);
        if let Some(weekday) = self.weekday {
            civil.day += self.days_to_weekday(civil, weekday);
            civil = civil.normalized();
        }
        civil = Civil { year: civil.year + years, month: civil.month + months, day: civil.day + days, ..civil };
        civil = self.at_month_edge(civil);
        if let Some(Special::Workdays(count)) = self.special {
            civil.day += days_for_workdays(civil.iso_weekday(), count);
        }
        civil
    }

    fn at_month_edge(&self, civil: Civil) -> Civil {
        match self.month_edge {
            None => civil,
            Some(MonthEdge::First) => Civil { day: 1, ..civil },
            Some(MonthEdge::Last) => Civil { month: civil.month + 1, day: 0, ..civil },
        }
        .normalized()
    }

    fn days_to_weekday(&self, from: Civil, weekday: i64) -> i64 {
        let ahead = weekday - from.weekday();
        match self.search {
            Search::WithinWeek => (if weekday == 0 { 7 } else { weekday }) - from.iso_weekday(),
            _ if weekday < 0 => -weekday - from.weekday() - 7,
            Search::AfterToday if ahead == 0 && self.amounts.days >= 0 => 7,
            _ => ahead.rem_euclid(7),
        }
    }
}

fn days_for_workdays(iso_weekday: i64, count: i64) -> i64 {
    let today = iso_weekday - 1;
    // A weekend counts as the Friday before when going forwards, and otherwise as the Monday after.
    let target = count + today.min(if count > 0 { 4 } else { 5 });
    target.div_euclid(5) * 7 + target.rem_euclid(5) - today
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workdays_skip_weekends() {
        assert_eq!([1, 5, 0, -1].map(|count| days_for_workdays(6, count)), [2, 6, 2, -1]);
        assert_eq!([1, -5].map(|count| days_for_workdays(5, count)), [3, -7]);
    }

    #[test]
    fn the_last_day_does_not_overflow_into_another_month() {
        let next_month = Shift::from(Amounts { months: 1, ..Amounts::default() });
        let last_day = Shift { month_edge: Some(MonthEdge::Last), ..next_month };
        assert_eq!(next_month.move_date(Civil::date(2021, 1, 31)), Civil::date(2021, 3, 3));
        assert_eq!(last_day.move_date(Civil::date(2021, 1, 31)), Civil::date(2021, 2, 28));
    }
}
