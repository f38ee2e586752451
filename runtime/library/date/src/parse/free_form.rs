//! Reads a date in any of the [forms](super::grammar) of `strtotime`.

use std::ops::Range;
use std::rc::Rc;
use std::thread::LocalKey;

use sengi_core::abi::layout::hash_bytes;
use sengi_core::memo::Memo;

use super::grammar::{self, Field, Form};
use super::pattern::Pattern;
use super::{Parsed, Problem, iso, words};
use crate::calendar::{Civil, days_to_iso_date};
use crate::shift::{Amounts, MonthEdge, Search, Special};
use crate::zone::Zone;

thread_local! {
    static FORMS: Vec<(Pattern<Field>, Form)> = grammar::compile();
    static FOUND: Memo<Box<[u8]>, Longest, 256> = const { Memo::empty() };
    static READ: Memo<Box<[u8]>, Parsed, 64> = const { Memo::empty() };
}

type Step = Result<(), &'static str>;

pub fn parse(text: &[u8]) -> Parsed {
    let mut parsed = Parsed::default();
    match text {
        b"" => parsed.problems.errors.push(Problem { position: 0, byte: 0, message: "Empty string" }),
        b"now" => {}
        _ => return machine_written(text).unwrap_or_else(|| remembered(&READ, text, by_grammar)),
    }
    parsed
}

/// Reads the form in which databases and other programs write, which is the commonest by far, without the grammar.
fn machine_written(text: &[u8]) -> Option<Parsed> {
    let mut parsed = Parsed { has_date: true, ..Parsed::default() };
    if let Some(date) = iso::fields(text, b"####-##-##") {
        [parsed.year, parsed.month, parsed.day] = [date.year, date.month, date.day].map(Some);
    } else {
        let (start, mut rest) = text.split_first_chunk::<19>()?;
        parsed.set_civil(
            iso::fields(start, b"####-##-## ##:##:##").or_else(|| iso::fields(start, b"####-##-##T##:##:##"))?,
        );
        (parsed.has_time, parsed.microsecond) = (true, Some(0));
        if let [b'.', fraction @ ..] = rest
            && let digits @ 1..=9 = words::digit_count(fraction)
        {
            (parsed.microsecond, rest) = (Some(words::microseconds(&fraction[..digits])), &fraction[digits..]);
        }
        parsed.zone = match rest {
            [] => None,
            [b'Z'] | [b'+' | b'-', b'0' | b'1', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9'] => words::zone(rest).0,
            _ => return None,
        };
        parsed.has_zone = parsed.zone.is_some();
    }
    parsed.check_ranges(text.len() + 1);
    Some(parsed)
}

/// Programs shift dates by the same few phrases over and over.
fn remembered<T: Clone, const LINES: usize>(
    memo: &'static LocalKey<Memo<Box<[u8]>, T, LINES>>,
    text: &[u8],
    read: fn(&[u8]) -> T,
) -> T {
    const LONGEST_KEPT: usize = 64;
    if text.len() > LONGEST_KEPT {
        return read(text);
    }
    let hash = hash_bytes(text).into();
    memo.with(|memo| memo.get(hash, |known| **known == *text)).unwrap_or_else(|| {
        let meaning = read(text);
        memo.with(|memo| memo.put(hash, text.into(), meaning.clone()));
        meaning
    })
}

fn by_grammar(text: &[u8]) -> Parsed {
    let mut reader = Reader::default();
    // Some forms must be followed by a space or the end, which the NUL stands for.
    let text = [text.trim_ascii(), b"\0"].concat();
    let mut position = 0;
    while position < text.len() {
        let rest = &text[position..];
        let problem = |message| Problem { position, byte: rest[0], message };
        let (length, step) = match remembered(&FOUND, rest, longest_form) {
            Some((length, form, captures)) => (length, reader.apply(form, &Phrase { text: rest, captures })),
            None => (1, Err("Unexpected character")),
        };
        match step {
            Ok(()) => {}
            Err(DOUBLE_ZONE) if reader.zones == 2 => reader.parsed.problems.warnings.push(problem(DOUBLE_ZONE)),
            Err(message) => reader.parsed.problems.errors.push(problem(message)),
        }
        position += length;
    }
    reader.parsed.check_ranges(position);
    reader.parsed
}

/// The length of a form at the start of a text, and its fields.
type Longest = Option<(usize, Form, Rc<[(Field, Range<usize>)]>)>;

fn longest_form(text: &[u8]) -> Longest {
    FORMS.with(|forms| {
        let matches = forms.iter().filter_map(|(pattern, form)| Some((pattern.longest_match(text)?, *form)));
        matches
            .rev()
            .max_by_key(|((length, _), _)| *length)
            .map(|((length, captures), form)| (length, form, captures.into()))
    })
}

/// The text that one form matched.
struct Phrase<'a> {
    text: &'a [u8],
    captures: Rc<[(Field, Range<usize>)]>,
}

impl Phrase<'_> {
    fn fields(&self) -> impl Iterator<Item = (Field, &[u8])> {
        self.captures.iter().map(|(field, span)| (*field, &self.text[span.clone()]))
    }

    fn get(&self, wanted: Field) -> &[u8] {
        self.fields().find(|(field, _)| *field == wanted).map_or(&[], |(_, text)| text)
    }

    fn amount(&self) -> Result<i64, &'static str> {
        words::amount(self.get(Field::Amount)).ok_or("Number out of range")
    }
}

const DOUBLE_ZONE: &str = "Double timezone specification";

#[derive(Default)]
struct Reader {
    parsed: Parsed,
    /// How many of each have been read.
    times: u8,
    zones: usize,
}

impl Reader {
    fn apply(&mut self, form: Form, phrase: &Phrase) -> Step {
        match form {
            Form::Nothing | Form::Loose => {}
            Form::DayStart(days) => {
                self.forget_time();
                if days != 0 {
                    self.parsed.shift().amounts.days = days;
                }
            }
            Form::Noon => {
                self.forget_time();
                self.begin_time()?;
                self.parsed.hour = Some(12);
            }
            Form::Timestamp => return self.timestamp(phrase),
            Form::FirstDayOf => self.parsed.shift().month_edge = Some(MonthEdge::First),
            Form::LastDayOf => self.parsed.shift().month_edge = Some(MonthEdge::Last),
            Form::AroundHour(minutes) => {
                self.forget_time();
                self.begin_time()?;
                self.store(phrase)?;
                self.parsed.hour = self.parsed.hour.map(|hour| hour + minutes.div_euclid(60));
                self.parsed.minute = Some(minutes.rem_euclid(60));
                return Ok(());
            }
            Form::TimeOrYear if self.times == 1 => {
                self.times += 1;
                self.parsed.year = words::number(&[phrase.get(Field::Hour), phrase.get(Field::Minute)].concat());
                return Ok(());
            }
            Form::TimeOrYear => {
                let microsecond = self.parsed.microsecond;
                self.begin_time()?;
                self.parsed.microsecond = microsecond;
            }
            Form::Time => self.begin_time()?,
            Form::Date => self.begin_date()?,
            Form::MonthStart => {
                self.begin_date()?;
                self.parsed.day = Some(1);
            }
            Form::DateAndTime => {
                self.begin_time()?;
                self.begin_date()?;
            }
            Form::Ago => self.reverse(),
            Form::Weekday => {
                self.forget_time();
                let shift = self.parsed.shift();
                shift.weekday = words::weekday(phrase.get(Field::Unit)).or(Some(1));
                if shift.search != Search::WithinWeek {
                    shift.search = Search::FromToday;
                }
            }
            Form::Week => {
                let shift = self.parsed.shift();
                shift.amounts.days += 7 * phrase.amount()?;
                shift.search = Search::WithinWeek;
                shift.weekday.get_or_insert(1);
            }
            Form::WeekdayOfMonth | Form::WordedShift | Form::NumberedShift => self.add_shift(form, phrase)?,
        }
        self.store(phrase)
    }

    fn forget_time(&mut self) {
        self.times = 0;
        self.parsed.has_time = false;
        self.parsed.clear_clock();
    }

    fn begin_time(&mut self) -> Step {
        if self.times > 0 {
            return Err("Double time specification");
        }
        self.times = 1;
        self.parsed.has_time = true;
        self.parsed.clear_clock();
        Ok(())
    }

    fn begin_date(&mut self) -> Step {
        if std::mem::replace(&mut self.parsed.has_date, true) { Err("Double date specification") } else { Ok(()) }
    }

    fn set_zone(&mut self, zone: Option<Zone>) -> Step {
        self.zones += 1;
        if self.zones > 1 {
            return Err(DOUBLE_ZONE);
        }
        self.parsed.has_zone = true;
        self.parsed.zone = Some(zone.ok_or("The timezone could not be found in the database")?);
        Ok(())
    }

    fn store(&mut self, phrase: &Phrase) -> Step {
        for (field, text) in phrase.fields() {
            let (parsed, number) = (&mut self.parsed, words::number(text));
            match field {
                Field::ShortYear if text.len() < 4 => parsed.year = number.map(words::full_year),
                Field::ShortYear | Field::Year => parsed.year = Some(number.ok_or("Number out of range")?),
                Field::Month => parsed.month = number.or_else(|| words::month(text)),
                Field::Day => parsed.day = number,
                Field::DayOfYear => (parsed.month, parsed.day) = (Some(1), number),
                Field::IsoWeek => {
                    let weekday = words::number(phrase.get(Field::IsoWeekday)).unwrap_or(1);
                    (parsed.month, parsed.day) = (Some(1), Some(1));
                    parsed.shift().amounts.days =
                        days_to_iso_date(parsed.year.unwrap_or(0), number.unwrap_or(1), weekday);
                }
                Field::Hour => parsed.hour = number,
                Field::Minute => parsed.minute = number,
                Field::Second => parsed.second = number,
                Field::Fraction => parsed.microsecond = Some(words::microseconds(text)),
                Field::Meridian => {
                    let is_afternoon = text.iter().any(|byte| byte.eq_ignore_ascii_case(&b'p'));
                    parsed.hour = parsed.hour.map(|hour| words::hour_of_day(hour, is_afternoon));
                }
                Field::Zone => self.set_zone(words::zone(text).0)?,
                Field::IsoWeekday | Field::Amount | Field::Unit => {}
            }
        }
        Ok(())
    }

    fn timestamp(&mut self, phrase: &Phrase) -> Step {
        self.forget_time();
        self.parsed.has_date = false;
        self.set_zone(Some(Zone::Offset(0)))?;
        self.parsed.set_civil(Civil::date(1970, 1, 1));
        let sign = if phrase.get(Field::Amount).starts_with(b"-") { -1 } else { 1 };
        let amounts = &mut self.parsed.shift().amounts;
        amounts.seconds += phrase.amount()?;
        amounts.microseconds += sign * words::microseconds(phrase.get(Field::Fraction));
        Ok(())
    }

    fn add_shift(&mut self, form: Form, phrase: &Phrase) -> Step {
        let (amount, unit) = (phrase.amount()?, phrase.get(Field::Unit).to_ascii_lowercase());
        let weekday = words::weekday(&unit);
        if form != Form::NumberedShift && (weekday.is_some() || unit.starts_with(b"weekday")) {
            self.forget_time();
        }
        let shift = self.parsed.shift();
        let amounts = &mut shift.amounts;
        if weekday.is_some() {
            amounts.days += 7 * (amount - i64::from(amount > 0));
            shift.weekday = weekday;
            let counts_today = form != Form::WordedShift || amount == 0;
            shift.search = if counts_today { Search::FromToday } else { Search::AfterToday };
            if form == Form::WeekdayOfMonth {
                shift.special =
                    Some(Special::WeekdayOfMonth(if amount > 0 { MonthEdge::First } else { MonthEdge::Last }));
            }
            return Ok(());
        }
        match str::from_utf8(unit.strip_suffix(b"s").unwrap_or(&unit)).unwrap_or_default() {
            "weekday" => shift.special = Some(Special::Workdays(amount)),
            "year" => amounts.years += amount,
            "month" => amounts.months += amount,
            "fortnight" | "forthnight" => amounts.days += 14 * amount,
            "week" => amounts.days += 7 * amount,
            "day" => amounts.days += amount,
            "hour" => amounts.hours += amount,
            "min" | "minute" => amounts.minutes += amount,
            "sec" | "second" => amounts.seconds += amount,
            "m" | "msec" | "millisecond" => amounts.microseconds += 1000 * amount,
            _ => amounts.microseconds += amount,
        }
        Ok(())
    }

    fn reverse(&mut self) {
        let Some(shift) = &mut self.parsed.shift else { return };
        shift.amounts = Amounts { microseconds: shift.amounts.microseconds, ..shift.amounts.negated() };
        shift.weekday = shift.weekday.map(|weekday| if weekday == 0 { -7 } else { -weekday });
        if let Some(Special::Workdays(count)) = &mut shift.special {
            *count = -*count;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format;
    use crate::moment::Moment;

    #[test]
    fn texts_resolve_against_the_present() {
        let wednesday = Moment::at(Civil { hour: 13, ..Civil::date(2021, 6, 16) }.seconds(), Zone::utc());
        for (text, expected) in [
            ("May 18 5:01pm", "2021-05-18T17:01:00+00:00"),
            ("last friday of next month noon", "2021-07-30T12:00:00+00:00"),
            ("2020W101 4pm EDT", "2020-03-02T16:00:00-04:00"),
            ("3 weekdays ago", "2021-06-11T13:00:00+00:00"),
        ] {
            assert_eq!(format::date(b"c", &parse(text.as_bytes()).resolve(&wednesday)), expected.as_bytes(), "{text}");
        }
    }

    #[test]
    fn errors_have_positions() {
        let expected = Problem { position: 6, byte: b'1', message: "Double time specification" };
        assert_eq!(parse(b"11:00 12:00").problems.errors, [expected]);
    }
}
