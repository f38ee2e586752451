//! Dates, times, time zones and clocks.
//!
//! [`calendar`], [`zone`], [`moment`] and [`shift`] are the model, and [`parse`] and [`format`] its text. They know
//! nothing of PHP's values, which the other modules connect them to.

mod calendar;
mod class;
mod clock;
mod default_zone;
mod format;
mod moment;
mod parse;
mod report;
mod scan;
mod shift;
mod sun;
mod timestamp;
mod zone;

pub use crate::clock::time;
pub use crate::default_zone::date_default_timezone_get;
