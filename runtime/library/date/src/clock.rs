//! Reads the system's clocks, and waits.

use std::time::Duration;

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
fn time() -> i64 {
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

fn wait(duration: Duration) {
    std::thread::sleep(duration);
}

fn amount(number: i64, argument: usize) -> Throws<u64> {
    number.try_into().map_err(|_| argument_error(argument, "must be greater than or equal to 0"))
}

/// Gives the seconds that are left, which are none, as no signal interrupts it.
#[builtin(extension = "standard")]
fn sleep(seconds: i64) -> Throws<i64> {
    wait(Duration::from_secs(amount(seconds, 1)?));
    Ok(0)
}

#[builtin(self_contained, extension = "standard")]
fn usleep(microseconds: i64) -> Throws<()> {
    amount(microseconds, 1).map(Duration::from_micros).map(wait)
}

#[builtin(returns = "array|bool", extension = "standard")]
fn time_nanosleep(seconds: i64, nanoseconds: i64) -> Throws<bool> {
    let (seconds, nanoseconds @ ..1_000_000_000) = (amount(seconds, 1)?, amount(nanoseconds, 2)?) else {
        return Err(value_error("Nanoseconds was not in the range 0 to 999 999 999 or seconds was negative"));
    };
    wait(Duration::new(seconds, nanoseconds as u32));
    Ok(true)
}

#[builtin(extension = "standard")]
fn time_sleep_until(timestamp: f64) -> Throws<bool> {
    match Duration::try_from_secs_f64(timestamp - as_float(&now())) {
        Ok(duration) => wait(duration),
        Err(_) => {
            return warning("Argument #1 ($timestamp) must be greater than or equal to the current time")
                .map(|()| false);
        }
    }
    Ok(true)
}
