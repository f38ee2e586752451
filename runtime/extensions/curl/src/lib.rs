//! PHP's curl extension.

mod constants;
mod events;
mod form;
mod handle;
mod information;
mod multi;
mod options;
mod share;

use sengi_core::{Number, Tag};

sengi_core::prelude!("curl.php");

/// Handles used to be resources, so `(int)` still gives a number to tell them apart by: the object's id.
fn as_number(id: i64, wanted: Option<Tag>) -> Option<Number> {
    (wanted == Some(Tag::Int)).then_some(Number::Int(id))
}
