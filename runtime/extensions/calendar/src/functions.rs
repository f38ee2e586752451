//! The functions that convert dates and describe calendars.

use sengi_core::error::{argument_error, value_error};
use sengi_core::{Array, Throws, Value, builtin, constants};

use crate::calendar::Calendar;
use crate::{french, hebrew};

constants! {
    const CAL_DOW_DAYNO: i64 = 0;
    const CAL_DOW_SHORT: i64 = 2;
    const CAL_DOW_LONG: i64 = 1;
    const CAL_MONTH_GREGORIAN_SHORT: i64 = 0;
    const CAL_MONTH_GREGORIAN_LONG: i64 = 1;
    const CAL_MONTH_JULIAN_SHORT: i64 = 2;
    const CAL_MONTH_JULIAN_LONG: i64 = 3;
    const CAL_MONTH_JEWISH: i64 = 4;
    const CAL_MONTH_FRENCH: i64 = 5;
}

const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const LARGEST_PART: i64 = i32::MAX as i64 - 1;

fn check_month(month: i64) -> Throws<()> {
    if (1..=LARGEST_PART).contains(&month) {
        Ok(())
    } else {
        Err(argument_error(2, format_args!("must be between 1 and {LARGEST_PART}")))
    }
}

fn check_year(year: i64, argument: usize) -> Throws<()> {
    if year <= LARGEST_PART {
        Ok(())
    } else {
        Err(argument_error(argument, format_args!("must be less than {LARGEST_PART}")))
    }
}

fn check_32_bits(part: i64, argument: usize) -> Throws<()> {
    let problem = || argument_error(argument, format_args!("must be between {} and {}", i32::MIN, i32::MAX));
    i32::try_from(part).map(drop).map_err(|_| problem())
}

#[builtin]
fn cal_days_in_month(calendar: i64, month: i64, year: i64) -> Throws<i64> {
    let calendar = Calendar::numbered(calendar, 1)?;
    check_month(month)?;
    check_year(year, 3)?;
    let start = calendar.to_day(month, 1, year).ok_or_else(|| value_error("Invalid date"))?;
    let next_year = || calendar.to_day(1, 1, if year == -1 { 1 } else { year + 1 });
    let end = calendar.to_day(month + 1, 1, year).or_else(next_year);
    Ok(end.unwrap_or(if calendar == Calendar::French { french::LAST_DAY + 1 } else { 0 }) - start)
}

#[builtin]
fn cal_from_jd(julian_day: i64, calendar: i64) -> Throws<Array> {
    let calendar = Calendar::numbered(calendar, 2)?;
    let date = calendar.to_date(julian_day);
    let has_weekday = calendar != Calendar::Jewish || date.year > 0;
    let weekday = |mode: i64, absent: Value| if has_weekday { jddayofweek(julian_day, mode) } else { absent };
    let fields: [(_, Value); 9] = [
        ("date", date.to_string().into()),
        ("month", date.month.into()),
        ("day", date.day.into()),
        ("year", date.year.into()),
        ("dow", weekday(CAL_DOW_DAYNO, Value::NULL)),
        ("abbrevdayname", weekday(CAL_DOW_SHORT, "".into())),
        ("dayname", weekday(CAL_DOW_LONG, "".into())),
        ("abbrevmonth", calendar.abbreviate(calendar.month_name(date)).into()),
        ("monthname", calendar.month_name(date).into()),
    ];
    Ok(fields.into_iter().collect())
}

fn describe(calendar: Calendar) -> Array {
    let (name, months) = (format!("{calendar:?}"), (1_i64..).zip(calendar.months()));
    let fields: [(_, Value); 5] = [
        ("months", months.clone().map(|(number, &month)| (number, month)).collect::<Array>().into()),
        ("abbrevmonths", months.map(|(number, month)| (number, calendar.abbreviate(month))).collect::<Array>().into()),
        ("maxdaysinmonth", if calendar.is_solar() { 31 } else { 30 }.into()),
        ("calname", name.as_str().into()),
        ("calsymbol", format!("CAL_{}", name.to_ascii_uppercase()).into()),
    ];
    fields.into_iter().collect()
}

#[builtin]
fn cal_info(#[default(-1)] calendar: i64) -> Throws<Array> {
    if calendar == -1 {
        Ok(Array::list(Calendar::ALL.map(describe)))
    } else {
        Calendar::numbered(calendar, 1).map(describe)
    }
}

#[builtin]
fn cal_to_jd(calendar: i64, month: i64, day: i64, year: i64) -> Throws<i64> {
    let calendar = Calendar::numbered(calendar, 1)?;
    check_month(month)?;
    check_32_bits(day, 3)?;
    check_year(year, 4)?;
    Ok(calendar.to_day(month, day, year).unwrap_or(0))
}

#[builtin(pure)]
fn frenchtojd(month: i64, day: i64, year: i64) -> i64 {
    Calendar::French.to_day(month, day, year).unwrap_or(0)
}

#[builtin(pure)]
fn jdtofrench(julian_day: i64) -> String {
    Calendar::French.to_date(julian_day).to_string()
}

#[builtin(pure)]
fn gregoriantojd(month: i64, day: i64, year: i64) -> i64 {
    Calendar::Gregorian.to_day(month, day, year).unwrap_or(0)
}

#[builtin(pure)]
fn jdtogregorian(julian_day: i64) -> String {
    Calendar::Gregorian.to_date(julian_day).to_string()
}

#[builtin(pure)]
fn juliantojd(month: i64, day: i64, year: i64) -> i64 {
    Calendar::Julian.to_day(month, day, year).unwrap_or(0)
}

#[builtin(pure)]
fn jdtojulian(julian_day: i64) -> String {
    Calendar::Julian.to_date(julian_day).to_string()
}

#[builtin]
fn jewishtojd(month: i64, day: i64, year: i64) -> Throws<i64> {
    check_32_bits(year, 3).map(|()| Calendar::Jewish.to_day(month, day, year).unwrap_or(0))
}

#[builtin]
fn jdtojewish(julian_day: i64, #[default(false)] hebrew: bool, #[default(0)] flags: i64) -> Throws<Vec<u8>> {
    let date = Calendar::Jewish.to_date(julian_day);
    match date.year {
        _ if !hebrew => Ok(date.to_string().into_bytes()),
        1..=9999 => Ok(hebrew::format(date, flags)),
        _ => Err(value_error("Year out of range (0-9999)")),
    }
}

#[builtin(pure, returns = "string|int")]
fn jddayofweek(julian_day: i64, #[default(CAL_DOW_DAYNO)] mode: i64) -> Value {
    let weekday = (julian_day.rem_euclid(7) as usize + 1) % 7;
    match mode {
        CAL_DOW_LONG => WEEKDAYS[weekday].into(),
        CAL_DOW_SHORT => WEEKDAYS[weekday][..3].into(),
        _ => weekday.into(),
    }
}

#[builtin(pure)]
fn jdmonthname(julian_day: i64, mode: i64) -> &'static str {
    let calendar = match mode {
        CAL_MONTH_JULIAN_SHORT | CAL_MONTH_JULIAN_LONG => Calendar::Julian,
        CAL_MONTH_JEWISH => Calendar::Jewish,
        CAL_MONTH_FRENCH => Calendar::French,
        _ => Calendar::Gregorian,
    };
    let name = calendar.month_name(calendar.to_date(julian_day));
    if matches!(mode, CAL_MONTH_GREGORIAN_LONG | CAL_MONTH_JULIAN_LONG) { name } else { calendar.abbreviate(name) }
}
