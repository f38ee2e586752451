//! Reads the system's clocks, and waits.

use std::time::Duration;

use rustix::thread::{NanosleepRelativeResult, Timespec, nanosleep};
use sengi_core::error::{argument_error, value_error, warning};
use sengi_core::{Array, Throws, Value, builtin};

use crate::default_zone::default_zone;
use crate::moment::Moment;
use crate::zone::Zone;

fn now() -> Moment {
    Moment::now(Zone::Offset(0))
}

fn as_float(moment: &Moment) -> f64 {
    moment.seconds as f64 + moment.microseconds as f64 / 1e6
}

#[builtin(self_contained)]
pub fn time() -> i64 {
    now().seconds
}

#[builtin(self_contained, returns = "string|float", extension = "standard")]
fn microtime(#[default(false)] as_float: bool) -> Value {
    let now = now();
    if as_float { self::as_float(&now).into() } else { format!("0.{:06}00 {}", now.microseconds, now.seconds).into() }
}

#[builtin(returns = "array|float", extension = "standard")]
fn gettimeofday(#[default(false)] as_float: bool) -> Value {
    let now = now();
    if as_float {
        return self::as_float(&now).into();
    }
    let local = default_zone().observance_at(now.seconds);
    let fields = [
        ("sec", now.seconds),
        ("usec", now.microseconds),
        ("minuteswest", -local.offset / 60),
        ("dsttime", local.is_summer.into()),
    ];
    Array::from_iter(fields).into()
}

#[builtin(self_contained, returns = "array|int|float|false", extension = "standard")]
fn hrtime(#[default(false)] as_number: bool) -> Value {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    if as_number {
        (time.tv_sec * 1_000_000_000 + time.tv_nsec).into()
    } else {
        Array::list([time.tv_sec, time.tv_nsec]).into()
    }
}

/// Gives the time that is left, if a signal cuts the wait short.
fn wait(duration: Duration) -> Option<Timespec> {
    let seconds = duration.as_secs().try_into().unwrap_or(i64::MAX);
    match nanosleep(&Timespec { tv_sec: seconds, tv_nsec: duration.subsec_nanos().into() }) {
        NanosleepRelativeResult::Interrupted(left) => Some(left),
        _ => None,
    }
}

fn amount(number: i64, argument: usize) -> Throws<u64> {
    number.try_into().map_err(|_| argument_error(argument, "must be greater than or equal to 0"))
}

/// Gives the whole seconds that are left.
#[builtin(extension = "standard")]
fn sleep(seconds: i64) -> Throws<i64> {
    Ok(wait(Duration::from_secs(amount(seconds, 1)?)).map_or(0, |left| left.tv_sec))
}

#[builtin(self_contained, extension = "standard")]
fn usleep(microseconds: i64) -> Throws<()> {
    wait(Duration::from_micros(amount(microseconds, 1)?));
    Ok(())
}

#[builtin(returns = "array|bool", extension = "standard")]
fn time_nanosleep(seconds: i64, nanoseconds: i64) -> Throws<Value> {
    let (seconds, nanoseconds @ ..1_000_000_000) = (amount(seconds, 1)?, amount(nanoseconds, 2)?) else {
        return Err(value_error("Nanoseconds was not in the range 0 to 999 999 999 or seconds was negative"));
    };
    let describe = |left: Timespec| Array::from_iter([("seconds", left.tv_sec), ("nanoseconds", left.tv_nsec)]).into();
    Ok(wait(Duration::new(seconds, nanoseconds as u32)).map_or(Value::TRUE, describe))
}

#[builtin(extension = "standard")]
fn time_sleep_until(timestamp: f64) -> Throws<bool> {
    match Duration::try_from_secs_f64(timestamp - as_float(&now())) {
        // No signal cuts this one short.
        Ok(duration) => std::thread::sleep(duration),
        Err(_) => {
            return warning("Argument #1 ($timestamp) must be greater than or equal to the current time")
                .map(|()| false);
        }
    }
    Ok(true)
}
