//! PHP's curl extension.

mod constants;
mod events;
mod form;
mod handle;
mod information;
mod multi;
mod options;
mod share;

sengi_core::prelude!("curl.php");
