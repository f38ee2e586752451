//! The `IntlDateFormatter` class.

use jiff::Timestamp;

use sengi_core::{Array, Number, Object, OrFalse, Reference, Throws, Value, View, builtin};

use super::parsing::Fields;
use super::zone::Zone;
use super::{DateFormatter, GREGORIAN, MEDIUM, moment_of};
use crate::codes::U_PARSE_ERROR;
use crate::locale::{Tag, ULOC_ACTUAL_LOCALE};
use crate::state::{Service, procedural, read_at};
use crate::status::{Attempt, attempt, failure, illegal, unsupported, utf8};

const TRADITIONAL: i64 = 0;
/// Their traditional calendars are not the Gregorian.
const OTHER_CALENDARS: [&str; 3] = ["fa", "ps", "th"];

impl Service for DateFormatter {
    const CLASS: &'static str = "IntlDateFormatter";
}

impl DateFormatter {
    fn open(
        locale: Option<&[u8]>,
        styles: (i64, i64),
        zone: &Value,
        calendar: Option<i64>,
        pattern: Option<&[u8]>,
    ) -> Attempt<DateFormatter> {
        let tag = Tag::validated(locale.unwrap_or_default())?;
        let mut formatter =
            DateFormatter::new(&tag, styles.0, styles.1, utf8(pattern.unwrap_or_default(), "pattern")?)?;
        formatter.use_calendar(calendar)?;
        Ok(DateFormatter { zone: Zone::given(zone)?, ..formatter })
    }

    fn use_calendar(&mut self, calendar: Option<i64>) -> Attempt<()> {
        self.calendar = calendar.unwrap_or(GREGORIAN);
        match self.calendar {
            TRADITIONAL if OTHER_CALENDARS.contains(&self.data.language()) => {
                Err(unsupported("calendars other than the Gregorian").into())
            }
            TRADITIONAL | GREGORIAN => Ok(()),
            _ => Err(illegal(
                "Invalid value for calendar type; it must be one of IntlDateFormatter::TRADITIONAL (locale's default \
                 calendar) or IntlDateFormatter::GREGORIAN. Alternatively, it can be an IntlCalendar object",
            )),
        }
    }

    /// From what `localtime` gives.
    fn moment_of_fields(&self, fields: &Array) -> Attempt<Timestamp> {
        let field = |name: &str| fields.get(name).and_then(|value| value.as_int()).unwrap_or(0);
        let fields = Fields {
            year: field("tm_year").saturating_add(1900),
            month: field("tm_mon").saturating_add(1),
            day: field("tm_mday"),
            hour: field("tm_hour"),
            minute: field("tm_min"),
            second: field("tm_sec"),
            offset: None,
        };
        self.moment(&fields).ok_or_else(|| illegal("Date formatting failed"))
    }

    fn read(&self, string: &[u8], offset: Option<&Reference>) -> Attempt<Timestamp> {
        let moment = read_at(utf8(string, "timestamp")?, offset, |text| self.parse(text))?;
        moment.ok_or_else(|| failure(U_PARSE_ERROR, "Date parsing failed"))
    }
}

#[builtin(name = "IntlDateFormatter::__construct", returns = "")]
fn construct(
    this: &Object,
    locale: Option<&[u8]>,
    #[default(0, "IntlDateFormatter::FULL")]
    #[name("dateType")]
    date_style: i64,
    #[default(0, "IntlDateFormatter::FULL")]
    #[name("timeType")]
    time_style: i64,
    #[shown("IntlTimeZone|DateTimeZone|string|null")]
    #[default(null)]
    timezone: &Value,
    #[default(null)] calendar: Option<i64>,
    #[default(null)] pattern: Option<&[u8]>,
) -> Throws<()> {
    DateFormatter::construct(this, DateFormatter::open(locale, (date_style, time_style), timezone, calendar, pattern))
}

#[builtin(name = "IntlDateFormatter::create", alias = "datefmt_create", returns = "?IntlDateFormatter")]
fn create(
    locale: Option<&[u8]>,
    #[default(0, "IntlDateFormatter::FULL")]
    #[name("dateType")]
    date_style: i64,
    #[default(0, "IntlDateFormatter::FULL")]
    #[name("timeType")]
    time_style: i64,
    #[shown("IntlTimeZone|DateTimeZone|string|null")]
    #[default(null)]
    timezone: &Value,
    #[default(null)] calendar: Option<i64>,
    #[default(null)] pattern: Option<&[u8]>,
) -> Throws<Option<Object>> {
    DateFormatter::create(DateFormatter::open(locale, (date_style, time_style), timezone, calendar, pattern))
}

#[builtin(name = "IntlDateFormatter::getDateType")]
fn get_date_type(this: &Object) -> Throws<OrFalse<i64>> {
    DateFormatter::ask(this, |formatter| Ok(formatter.date_style))
}

#[builtin(name = "IntlDateFormatter::getTimeType")]
fn get_time_type(this: &Object) -> Throws<OrFalse<i64>> {
    DateFormatter::ask(this, |formatter| Ok(formatter.time_style))
}

#[builtin(name = "IntlDateFormatter::getCalendar")]
fn get_calendar(this: &Object) -> Throws<OrFalse<i64>> {
    DateFormatter::ask(this, |formatter| Ok(formatter.calendar))
}

#[builtin(name = "IntlDateFormatter::getTimeZoneId")]
fn get_time_zone_id(this: &Object) -> Throws<OrFalse<String>> {
    DateFormatter::ask(this, |formatter| Ok(formatter.zone.id.clone()))
}

#[builtin(name = "IntlDateFormatter::getPattern")]
fn get_pattern(this: &Object) -> Throws<OrFalse<String>> {
    DateFormatter::ask(this, |formatter| Ok(formatter.pattern.clone()))
}

#[builtin(name = "IntlDateFormatter::setCalendar")]
fn set_calendar(this: &Object, calendar: Option<i64>) -> Throws<bool> {
    DateFormatter::change(this, |formatter| formatter.use_calendar(calendar))
}

#[builtin(name = "IntlDateFormatter::setTimeZone")]
fn set_time_zone(this: &Object, #[shown("")] timezone: &Value) -> Throws<bool> {
    DateFormatter::change(this, |formatter| Zone::given(timezone).map(|zone| formatter.zone = zone))
}

#[builtin(name = "IntlDateFormatter::setPattern")]
fn set_pattern(this: &Object, pattern: &[u8]) -> Throws<bool> {
    DateFormatter::change(this, |formatter| utf8(pattern, "pattern").map(|pattern| formatter.pattern = pattern.into()))
}

#[builtin(name = "IntlDateFormatter::getLocale")]
fn get_locale(this: &Object, #[default(ULOC_ACTUAL_LOCALE)] r#type: i64) -> Throws<OrFalse<&'static str>> {
    DateFormatter::ask(this, |formatter| formatter.data.name_by_type(r#type))
}

#[builtin(name = "IntlDateFormatter::setLenient")]
fn set_lenient(this: &Object, lenient: bool) -> Throws<()> {
    DateFormatter { is_lenient: lenient, ..DateFormatter::clone(&*DateFormatter::of(this)?) }.install(this);
    Ok(())
}

#[builtin(name = "IntlDateFormatter::isLenient")]
fn is_lenient(this: &Object) -> Throws<bool> {
    Ok(DateFormatter::of(this)?.is_lenient)
}

#[builtin(name = "IntlDateFormatter::format")]
fn format(this: &Object, #[shown("")] datetime: &Value) -> Throws<OrFalse<String>> {
    DateFormatter::ask(this, |formatter| {
        let moment =
            datetime.as_array().map_or_else(|| moment_of(datetime), |fields| formatter.moment_of_fields(fields))?;
        Ok(formatter.format(moment)?)
    })
}

#[builtin(name = "IntlDateFormatter::formatObject", alias = "datefmt_format_object")]
fn format_object(
    datetime: &Object,
    #[shown("")]
    #[default(null)]
    format: &Value,
    #[default(null)] locale: Option<&[u8]>,
) -> Throws<OrFalse<String>> {
    attempt(|| {
        let moment = moment_of(&datetime.clone().into())?;
        let tag = Tag::given(locale.unwrap_or_default())?;
        let formatter = match format.view() {
            View::Null => DateFormatter::new(&tag, MEDIUM, MEDIUM, "")?,
            View::Int(style) => DateFormatter::new(&tag, style, style, "")?,
            View::Array(styles) => match styles.values().map(|style| style.as_int()).collect::<Vec<_>>()[..] {
                [Some(date), Some(time)] => DateFormatter::new(&tag, date, time, "")?,
                _ => return Err(illegal("bad format; if array, it must have two elements")),
            },
            _ => DateFormatter::new(&tag, MEDIUM, MEDIUM, utf8(&format.to_str()?, "pattern")?)?,
        };
        let zone = Zone::given(&datetime.call_method("format", ["e".into()])?)?;
        Ok(DateFormatter { zone, ..formatter }.format(moment)?)
    })
}

#[builtin(name = "IntlDateFormatter::parse")]
fn parse(this: &Object, string: &[u8], #[optional] offset: Option<&Reference>) -> Throws<OrFalse<Number>> {
    DateFormatter::ask(this, |formatter| Ok(Number::Int(formatter.read(string, offset)?.as_second())))
}

#[builtin(name = "IntlDateFormatter::localtime")]
fn localtime(this: &Object, string: &[u8], #[optional] offset: Option<&Reference>) -> Throws<OrFalse<Array>> {
    DateFormatter::ask(this, |formatter| {
        let moment = formatter.read(string, offset)?;
        let time = formatter.zone.rules.to_datetime(moment);
        let fields: [(&str, i64); 9] = [
            ("tm_sec", time.second().into()),
            ("tm_min", time.minute().into()),
            ("tm_hour", time.hour().into()),
            ("tm_year", i64::from(time.year()) - 1900),
            ("tm_mday", time.day().into()),
            ("tm_wday", time.weekday().to_sunday_zero_offset().into()),
            ("tm_yday", time.day_of_year().into()),
            ("tm_mon", i64::from(time.month()) - 1),
            ("tm_isdst", formatter.zone.rules.to_offset_info(moment).dst().is_dst().into()),
        ];
        Ok(fields.into_iter().collect())
    })
}

#[builtin(name = "IntlDateFormatter::getErrorCode")]
fn get_error_code(this: &Object) -> Throws<i64> {
    Ok(DateFormatter::status(this)?.code())
}

#[builtin(name = "IntlDateFormatter::getErrorMessage")]
fn get_error_message(this: &Object) -> Throws<String> {
    Ok(DateFormatter::status(this)?.message())
}

procedural! {
    "IntlDateFormatter" as formatter;
    datefmt_get_error_code = get_error_code() -> Throws<i64>;
    datefmt_get_error_message = get_error_message() -> Throws<String>;
    datefmt_get_datetype = get_date_type() -> Throws<OrFalse<i64>>;
    datefmt_get_timetype = get_time_type() -> Throws<OrFalse<i64>>;
    datefmt_get_calendar = get_calendar() -> Throws<OrFalse<i64>>;
    datefmt_set_calendar = set_calendar(calendar: Option<i64>) -> Throws<bool>;
    datefmt_get_timezone_id = get_time_zone_id() -> Throws<OrFalse<String>>;
    datefmt_set_timezone = set_time_zone(#[shown("")] timezone: &Value) -> Throws<bool>;
    datefmt_get_pattern = get_pattern() -> Throws<OrFalse<String>>;
    datefmt_set_pattern = set_pattern(pattern: &[u8]) -> Throws<bool>;
    datefmt_get_locale = get_locale(#[default(ULOC_ACTUAL_LOCALE)] r#type: i64) -> Throws<OrFalse<&'static str>>;
    datefmt_set_lenient = set_lenient(lenient: bool) -> Throws<()>;
    datefmt_is_lenient = is_lenient() -> Throws<bool>;
    datefmt_format = format(#[shown("")] datetime: &Value) -> Throws<OrFalse<String>>;
    datefmt_parse = parse(string: &[u8], #[optional] offset: Option<&Reference>) -> Throws<OrFalse<Number>>;
    datefmt_localtime = localtime(string: &[u8], #[optional] offset: Option<&Reference>) -> Throws<OrFalse<Array>>;
}
