//! `DateTime` and `DateTimeImmutable`.

use std::cmp::Ordering;

use sengi_core::error::{argument_exception, throw_new};
use sengi_core::value::{float, numeric};
use sengi_core::{Array, Class, Number, Object, OrFalse, Path, Throws, builtin};

use super::interval::Interval;
use super::{Content, fail, persistence};
use crate::calendar::{Civil, days_to_iso_date};
use crate::default_zone::default_zone;
use crate::format;
use crate::moment::{MICROSECONDS, Moment};
use crate::parse::{Parsed, free_form, template};
use crate::report::{locate, remember};
use crate::zone::Zone;

impl Content for Moment {
    const FIELDS: &[&str] = &["date", "timezone_type", "timezone"];

    fn fields(&self, object: &Object) -> Throws<Array> {
        let date = ("date".into(), format::date(b"x-m-d H:i:s.u", self).into());
        Ok([date]
            .into_iter()
            .chain(self.zone.fields(object)?.iter().map(|(key, value)| (key.to_str(), value)))
            .collect())
    }

    fn from_fields(fields: &Array) -> Throws<Option<Moment>> {
        let parsed = fields.get("date").and_then(|date| Some(free_form::parse(date.as_str()?)));
        let parsed = parsed.filter(|parsed| parsed.problems.errors.is_empty());
        Ok(parsed.zip(Zone::from_fields(fields)?).map(|(parsed, zone)| parsed.resolve(&Moment::now(zone))))
    }

    fn compare(&self, other: &Object) -> Throws<Option<Ordering>> {
        match Moment::find(other) {
            None if other.is_a("DateTimeInterface") => Err(throw_new(
                "DateObjectError",
                "Trying to compare an incomplete DateTime or DateTimeImmutable object",
            )),
            other => Ok(other.map(|other| self.instant().cmp(&other.instant()))),
        }
    }
}

persistence!(
    Moment, "DateTime":
    "DateTime::__serialize", "DateTime::__unserialize", "DateTime::__wakeup", "DateTime::__set_state"
);
persistence!(
    Moment, "DateTimeImmutable":
    "DateTimeImmutable::__serialize", "DateTimeImmutable::__unserialize", "DateTimeImmutable::__wakeup",
    "DateTimeImmutable::__set_state"
);

/// `None` if the text had an error.
fn resolve(parsed: &Parsed, timezone: Option<&Object>) -> Throws<Option<Moment>> {
    if remember(parsed).is_some() {
        return Ok(None);
    }
    let zone = match (timezone, &parsed.zone) {
        (Some(given), _) => Zone::of(given)?,
        (None, Some(region @ Zone::Region(_))) => region.clone(),
        (None, _) => default_zone(),
    };
    Ok(Some(parsed.resolve(&Moment::now(zone))))
}

fn parse_or_now(text: &[u8]) -> Parsed {
    free_form::parse(if text.is_empty() { b"now" } else { text })
}

fn parse_failure(text: &[u8], parsed: &Parsed) -> String {
    parsed
        .problems
        .errors
        .iter()
        .take(1)
        .map(|problem| format!("Failed to parse time string {}", locate(text, problem)))
        .collect()
}

fn create(class: Class, parsed: &Parsed, timezone: Option<&Object>) -> Throws<OrFalse<Object>> {
    resolve(parsed, timezone)?.map(|moment| moment.into_object(class)).transpose().map(OrFalse)
}

#[builtin(name = "DateTime::__construct", alias = "DateTimeImmutable::__construct")]
fn construct(
    this: &Object,
    #[default("now")] datetime: &[u8],
    #[php("?DateTimeZone")]
    #[default(null)]
    timezone: Option<&Object>,
) -> Throws<()> {
    let parsed = parse_or_now(datetime);
    let failure = || throw_new("DateMalformedStringException", parse_failure(datetime, &parsed));
    resolve(&parsed, timezone)?.map(|moment| moment.store(this)).ok_or_else(failure)
}

/// Declares the ways to make an object of one of the two classes.
macro_rules! factories {
    (
        $class:literal, $or_false:literal:
        $create:ident, $from_format:ident, $format_method:literal, $interface_method:literal
    ) => {
        #[builtin(returns = $or_false)]
        fn $create(
            #[default("now")] datetime: &[u8],
            #[php("?DateTimeZone")]
            #[default(null)]
            timezone: Option<&Object>,
        ) -> Throws<OrFalse<Object>> {
            create(Class::builtin($class), &parse_or_now(datetime), timezone)
        }

        #[builtin(returns = $or_false)]
        fn $from_format(
            format: &[u8],
            datetime: Path,
            #[php("?DateTimeZone")]
            #[default(null)]
            timezone: Option<&Object>,
        ) -> Throws<OrFalse<Object>> {
            create(Class::builtin($class), &template::parse(format, &datetime), timezone)
        }

        const _: () = {
            #[builtin(name = $format_method, returns = $or_false)]
            fn from_format(
                this: Class,
                format: &[u8],
                datetime: Path,
                #[php("?DateTimeZone")]
                #[default(null)]
                timezone: Option<&Object>,
            ) -> Throws<OrFalse<Object>> {
                create(this, &template::parse(format, &datetime), timezone)
            }

            #[builtin(name = $interface_method, returns = $class)]
            fn from_interface(this: Class, #[php("DateTimeInterface")] object: &Object) -> Throws<Object> {
                Moment::of(object)?.into_object(this)
            }
        };
    };
}

factories!(
    "DateTime", "DateTime|false":
    date_create, date_create_from_format, "DateTime::createFromFormat", "DateTime::createFromInterface"
);
factories!(
    "DateTimeImmutable", "DateTimeImmutable|false":
    date_create_immutable, date_create_immutable_from_format, "DateTimeImmutable::createFromFormat",
    "DateTimeImmutable::createFromInterface"
);

#[builtin(name = "DateTime::createFromImmutable", returns = "static")]
fn from_immutable(this: Class, #[php("DateTimeImmutable")] object: &Object) -> Throws<Object> {
    Moment::of(object)?.into_object(this)
}

#[builtin(name = "DateTimeImmutable::createFromMutable", returns = "static")]
fn from_mutable(this: Class, #[php("DateTime")] object: &Object) -> Throws<Object> {
    Moment::of(object)?.into_object(this)
}

#[builtin(name = "DateTime::createFromTimestamp", alias = "DateTimeImmutable::createFromTimestamp", returns = "static")]
fn from_timestamp(this: Class, timestamp: Number) -> Throws<Object> {
    let (seconds, microseconds) = match timestamp {
        Number::Int(seconds) => (seconds, 0),
        Number::Float(time) if numeric::fits_int(time) => (time as i64, (time.fract() * 1e6).round() as i64),
        Number::Float(time) => {
            let (least, most, given) = (i64::MIN, i64::MAX, float::format(time, 6).to_ascii_lowercase());
            let given = if time.is_finite() { given } else { given.to_ascii_uppercase() };
            let problem =
                format!("must be a finite number between {least} and {most}.999999, {} given", given.escape_ascii());
            return Err(argument_exception("DateRangeError", 1, problem));
        }
    };
    Moment::at(seconds, Zone::Offset(0)).with_microseconds(microseconds).into_object(this)
}

/// Declares what can be asked of a moment, as a function and as a method of both classes.
macro_rules! queries {
    ($(
        $function:ident, $mutable:literal, $immutable:literal $(, returns = $returns:literal)?:
        |$moment:ident $(, $parameter:ident: $type:ty)*| -> $result:ty = $body:expr;
    )*) => {$(
        #[builtin($(returns = $returns)?)]
        fn $function(#[php("DateTimeInterface")] object: &Object $(, $parameter: $type)*) -> Throws<$result> {
            let $moment = Moment::of(object)?;
            Ok($body)
        }

        const _: () = {
            #[builtin(name = $mutable, alias = $immutable $(, returns = $returns)?)]
            fn method(this: &Object $(, $parameter: $type)*) -> Throws<$result> {
                $function(this $(, $parameter)*)
            }
        };
    )*};
}

queries! {
    date_format, "DateTime::format", "DateTimeImmutable::format":
    |moment, format: &[u8]| -> Vec<u8> = format::date(format, &moment);

    date_offset_get, "DateTime::getOffset", "DateTimeImmutable::getOffset":
    |moment| -> i64 = moment.offset();

    date_timestamp_get, "DateTime::getTimestamp", "DateTimeImmutable::getTimestamp":
    |moment| -> i64 = moment.seconds;

    date_timezone_get, "DateTime::getTimezone", "DateTimeImmutable::getTimezone", returns = "DateTimeZone|false":
    |moment| -> Object = moment.zone.into_object(Class::builtin("DateTimeZone"))?;
}

#[builtin(name = "DateTime::getMicrosecond", alias = "DateTimeImmutable::getMicrosecond")]
fn microsecond(this: &Object) -> Throws<i64> {
    Ok(Moment::of(this)?.microseconds)
}

#[builtin(returns = "DateInterval")]
fn date_diff(
    #[php("DateTimeInterface")]
    #[name("baseObject")]
    base: &Object,
    #[php("DateTimeInterface")]
    #[name("targetObject")]
    target: &Object,
    #[default(false)] absolute: bool,
) -> Throws<Object> {
    let mut difference = Moment::of(base)?.until(&Moment::of(target)?);
    difference.is_backwards &= !absolute;
    Interval::from(difference).into_object(Class::builtin("DateInterval"))
}

#[builtin(name = "DateTime::diff", alias = "DateTimeImmutable::diff", returns = "DateInterval")]
fn diff(
    this: &Object,
    #[php("DateTimeInterface")]
    #[name("targetObject")]
    target: &Object,
    #[default(false)] absolute: bool,
) -> Throws<Object> {
    date_diff(this, target, absolute)
}

/// Changes a `DateTime`, or else a copy, on which `__clone` is not called.
fn change(object: &Object, compute: impl FnOnce(Moment) -> Throws<Moment>) -> Throws<Object> {
    let moment = compute(Moment::of(object)?)?;
    if object.is_a("DateTime") {
        moment.store(object);
        return Ok(object.clone());
    }
    let copy = moment.into_object(object.class())?;
    for member in object.members() {
        match (member.property, member.value) {
            (Some(property), Some(value)) => copy.set_raw(property, value)?,
            (None, Some(value)) => copy.insert_dynamic_property(&member.name, value),
            (_, None) => {}
        }
    }
    Ok(copy)
}

/// Declares changes of a moment, as a function and as a method of both classes.
macro_rules! changes {
    ($(
        $function:ident, $mutable:literal, $immutable:literal:
        |$moment:ident $(, $(#[$($attribute:tt)*])* $parameter:ident: $type:ty)*| $body:expr;
    )*) => {$(
        #[builtin(returns = "DateTime")]
        fn $function(
            #[php("DateTime")] object: &Object $(, $(#[$($attribute)*])* $parameter: $type)*
        ) -> Throws<Object> {
            change(object, |$moment| Ok($body))
        }

        const _: () = {
            #[builtin(name = $mutable, returns = "DateTime")]
            fn mutable(this: &Object $(, $(#[$($attribute)*])* $parameter: $type)*) -> Throws<Object> {
                $function(this $(, $parameter)*)
            }

            #[builtin(name = $immutable, returns = "DateTimeImmutable", gives_copy)]
            fn immutable(this: &Object $(, $(#[$($attribute)*])* $parameter: $type)*) -> Throws<Object> {
                $function(this $(, $parameter)*)
            }
        };
    )*};
}

changes! {
    date_add, "DateTime::add", "DateTimeImmutable::add":
    |moment, #[php("DateInterval")] interval: &Object| Interval::of(interval)?.add_to(&moment);

    date_sub, "DateTime::sub", "DateTimeImmutable::sub":
    |moment, #[php("DateInterval")] interval: &Object|
        match Interval::of(interval)?.reversed() {
            Some(reversed) => reversed.add_to(&moment),
            None => {
                let problem = "Only non-special relative time specifications are supported for subtraction";
                fail("DateInvalidOperationException", problem).map(|()| moment)?
            }
        };

    date_timezone_set, "DateTime::setTimezone", "DateTimeImmutable::setTimezone":
    |moment, #[php("DateTimeZone")] timezone: &Object| Moment { zone: Zone::of(timezone)?, ..moment };

    date_time_set, "DateTime::setTime", "DateTimeImmutable::setTime":
    |moment, hour: i64, minute: i64, #[default(0)] second: i64, #[default(0)] microsecond: i64|
        moment.with_civil(Civil { hour, minute, second, ..moment.civil() }).with_microseconds(microsecond);

    date_date_set, "DateTime::setDate", "DateTimeImmutable::setDate":
    |moment, year: i64, month: i64, day: i64| moment.with_civil(Civil { year, month, day, ..moment.civil() });

    date_isodate_set, "DateTime::setISODate", "DateTimeImmutable::setISODate":
    |moment, year: i64, week: i64, #[name("dayOfWeek")] #[default(1)] weekday: i64|
        moment.with_civil(Civil { year, month: 1, day: 1 + days_to_iso_date(year, week, weekday), ..moment.civil() });

    date_timestamp_set, "DateTime::setTimestamp", "DateTimeImmutable::setTimestamp":
    |moment, timestamp: i64| Moment::at(timestamp, moment.zone);
}

#[builtin(name = "DateTime::setMicrosecond", alias = "DateTimeImmutable::setMicrosecond", returns = "static")]
fn set_microsecond(this: &Object, microsecond: i64) -> Throws<Object> {
    if !(0..MICROSECONDS).contains(&microsecond) {
        return Err(argument_exception(
            "DateRangeError",
            1,
            format_args!("must be between 0 and 999999, {microsecond} given"),
        ));
    }
    change(this, |moment| Ok(moment.with_microseconds(microsecond)))
}

#[builtin(returns = "DateTime|false")]
fn date_modify(#[php("DateTime")] object: &Object, modifier: &[u8]) -> Throws<OrFalse<Object>> {
    let (moment, parsed) = (Moment::of(object)?, free_form::parse(modifier));
    match remember(&parsed) {
        Some(_) => fail("DateMalformedStringException", parse_failure(modifier, &parsed)).map(|()| OrFalse::FALSE),
        None => change(object, |_| Ok(parsed.modify(&moment))).map(OrFalse::some),
    }
}

#[builtin(name = "DateTime::modify", returns = "DateTime")]
fn modify(this: &Object, modifier: &[u8]) -> Throws<OrFalse<Object>> {
    date_modify(this, modifier)
}

#[builtin(name = "DateTimeImmutable::modify", returns = "DateTimeImmutable", gives_copy)]
fn modify_immutable(this: &Object, modifier: &[u8]) -> Throws<OrFalse<Object>> {
    date_modify(this, modifier)
}
