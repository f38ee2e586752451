//! The forms of date and time that `strtotime` reads.

use std::rc::Rc;

use super::pattern::{Pattern, Symbols};

/// What the text of a symbol says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// One of up to three digits may stand for a year from 1970 to 2069.
    ShortYear,
    Year,
    Month,
    Day,
    DayOfYear,
    IsoWeek,
    IsoWeekday,
    Hour,
    Minute,
    Second,
    Fraction,
    Meridian,
    Zone,
    /// A number with any number of signs, or a word like "third" or "next".
    Amount,
    Unit,
}

/// What a form does with its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Nothing,
    /// Midnight, so many days from today.
    DayStart(i64),
    Noon,
    Timestamp,
    FirstDayOf,
    LastDayOf,
    /// So many minutes from the hour.
    AroundHour(i64),
    WeekdayOfMonth,
    Time,
    /// Four digits: a time, or the year if the time is known.
    TimeOrYear,
    Date,
    /// A date without a day.
    MonthStart,
    DateAndTime,
    /// Fields that may be added to a date that is known.
    Loose,
    Ago,
    Weekday,
    Week,
    WordedShift,
    NumberedShift,
}

const SYMBOLS: &[(&str, &str, Option<Field>)] = &[
    ("space", "[ \t]+|(\u{A0}|\u{202F})+", None),
    ("gap", "[ .\t-]*", None),
    ("h", "[01]?[0-9]|2[0-4]", Some(Field::Hour)),
    ("hh", "[01][0-9]|2[0-4]", Some(Field::Hour)),
    ("h12", "1[0-2]|0?[1-9]", Some(Field::Hour)),
    ("i", "[0-5]?[0-9]", Some(Field::Minute)),
    ("ii", "[0-5][0-9]", Some(Field::Minute)),
    ("s", "60|[0-5]?[0-9]", Some(Field::Second)),
    ("ss", "60|[0-5][0-9]", Some(Field::Second)),
    ("fraction", "[0-9]+", Some(Field::Fraction)),
    ("microseconds", "[0-9]{0,6}", Some(Field::Fraction)),
    ("meridian", "<space>?(a|p).?m.?[\0\t ]", Some(Field::Meridian)),
    ("y", "[0-9]{1,4}", Some(Field::ShortYear)),
    ("yy", "[0-9]{2,2}", Some(Field::ShortYear)),
    ("yyyy", "[0-9]{4,4}", Some(Field::Year)),
    ("signed year", "[+-]?[0-9]{4,4}|[+-][0-9]{5,19}", Some(Field::Year)),
    ("m", "1[0-2]|0?[0-9]", Some(Field::Month)),
    ("mm", "1[0-2]|0[0-9]", Some(Field::Month)),
    ("mon", "jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec", Some(Field::Month)),
    (
        "full month",
        "january|february|march|april|june|july|august|september|october|november|december",
        Some(Field::Month),
    ),
    ("roman month", "I{1,3}|IV|VI{0,3}|IX|XI{0,2}", Some(Field::Month)),
    ("month", "<full month>|<mon>|<roman month>", None),
    ("d", "(3[01]|[0-2]?[0-9])([s][t]|[nr][d]|[t][h])?", Some(Field::Day)),
    ("dd", "3[01]|[0-2][0-9]", Some(Field::Day)),
    ("ddd", "00[1-9]|0[1-9][0-9]|[12][0-9][0-9]|3[0-5][0-9]|36[0-6]", Some(Field::DayOfYear)),
    ("week", "0[1-9]|[1-4][0-9]|5[0-3]", Some(Field::IsoWeek)),
    ("day of week", "[0-7]", Some(Field::IsoWeekday)),
    ("month and day", "<month><gap><d>([,.stndrh\t ]+|\0)", None),
    ("any hour", "[01]?[0-9]|2[0-4]", None),
    ("sixty", "[0-5][0-9]", None),
    (
        "offset",
        "(GMT)?[+-](<any hour>(:?[0-5]?[0-9])?|([01][0-9]|2[0-4])(<sixty><sixty>|:<sixty>:<sixty>))",
        Some(Field::Zone),
    ),
    ("zone name", "[(]?[A-Za-z]{1,6}[)]?|[A-Z][a-z]+[_/-][A-Za-z][A-Za-z_/-]*", Some(Field::Zone)),
    ("zone", "<offset>|<zone name>", None),
    (
        "day name",
        "(sun|mon|tues|wednes|thurs|fri|satur)days?|sun|mon|tues?|wed|wednes|thu|thurs?|fri|sat",
        Some(Field::Unit),
    ),
    ("workday", "weekdays?", Some(Field::Unit)),
    ("one week", "week", Some(Field::Unit)),
    (
        "measure",
        "ms|µs|((m|µ|u)?sec|(milli|micro)?second|min|minute|hour|day|forth?night|month|year)s?|weeks",
        Some(Field::Unit),
    ),
    ("unit", "<measure>|<day name>|<workday>", None),
    ("number", "[+-]*[ \t]*[0-9]{1,13}", Some(Field::Amount)),
    ("epoch seconds", "-?[0-9]+", Some(Field::Amount)),
    ("direction", "next|last|previous|this", Some(Field::Amount)),
    (
        "ordinal",
        "first|second|third|fourth|fifth|sixth|seventh|eighth?|ninth|tenth|eleventh|twelfth",
        Some(Field::Amount),
    ),
];

/// The longest match wins, and then the earliest form.
const FORMS: &[(&str, Form)] = &[
    ("yesterday", Form::DayStart(-1)),
    ("now", Form::Nothing),
    ("noon", Form::Noon),
    ("midnight|today", Form::DayStart(0)),
    ("tomorrow", Form::DayStart(1)),
    ("@<epoch seconds>(.<microseconds>)?", Form::Timestamp),
    ("first day of", Form::FirstDayOf),
    ("last day of", Form::LastDayOf),
    ("back of <h><meridian>?", Form::AroundHour(15)),
    ("front of <h><meridian>?", Form::AroundHour(-15)),
    ("(<ordinal>|<direction>)<space><day name><space>of", Form::WeekdayOfMonth),
    ("<h12>([:.]<ii>|[:.]<i>[:.]<ss>|:<ii>:<ss>[:.]<fraction>)?<meridian>", Form::Time),
    ("t<h>|t?<h>[:.]<i>([:.]<s>(.<fraction>)?)?", Form::Time),
    ("t?<hh><ii>", Form::TimeOrYear),
    ("t?<hh><ii><ss>", Form::Time),
    ("<m>/<d>(/<y>)?|<yyyy>/<mm>/<dd>/|<yyyy>/<m>/<d>|<signed year>-<mm>-<dd>", Form::Date),
    ("<yyyy>-<m>", Form::MonthStart),
    ("<y>-<m>-<d>|<d><gap><month>[ .-]*<y>|<d>[.\t-]<m>[.-]<yyyy>|<d>[.\t]<m>.<yy>", Form::Date),
    ("<month><gap><yyyy>|<yyyy><gap><month>", Form::MonthStart),
    ("<month><gap><d>[,.stndrh\t ]+<y>|<month and day>|<d><gap><month>|<yyyy><mm><dd>", Form::Date),
    ("<yyyy><mm><dd>(T<h>:<ii>:<ss>|t<h><ii><ss>)", Form::DateAndTime),
    ("<yyyy>-<mm>-<dd>T<hh>:<ii>:<ss>.<fraction><offset>?", Form::DateAndTime),
    ("<yyyy>-<m>-<d>T<h>:<i>:<s>|<yyyy>:<mm>:<dd> <hh>:<ii>:<ss>", Form::DateAndTime),
    ("<yyyy>[.-]?<ddd>|<yyyy>-?W<week>(-?<day of week>)?|<mon>-<dd>-<y>|<y>-<mon>-<dd>", Form::Date),
    ("<d>/<mon>/<yyyy>:<hh>:<ii>:<ss><space><offset>", Form::DateAndTime),
    ("<yyyy>", Form::Loose),
    ("ago", Form::Ago),
    ("<day name>|<workday>", Form::Weekday),
    ("<direction><space><one week>", Form::Week),
    ("(<ordinal>|<direction>)<space><unit>", Form::WordedShift),
    ("<full month>|<mon>", Form::Date),
    ("<zone>", Form::Loose),
    ("<month and day><h12>([:.]<ii>|[:.]<i>[:.]<ss>)<meridian>", Form::DateAndTime),
    ("<month and day>t?<h>[:.]<i>([:.]<s>|[:.]<ss><space>?<zone>)?", Form::DateAndTime),
    ("<number><space>?(<unit>|<one week>)", Form::NumberedShift),
    ("[\0\n .,\t]|\u{A0}|\u{202F}", Form::Nothing),
];

pub fn compile() -> Vec<(Pattern<Field>, Form)> {
    let mut symbols = Symbols::new();
    for (name, source, field) in SYMBOLS {
        symbols.insert(name.as_bytes(), (Rc::new(Pattern::compile(source, &symbols)), *field));
    }
    FORMS.iter().map(|(source, form)| (Pattern::compile(source, &symbols), *form)).collect()
}
