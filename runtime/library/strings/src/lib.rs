//! PHP's functions on strings of bytes. Letters and their case are those of ASCII, in every locale.

pub mod base64;
pub mod byte_set;
mod case;
mod census;
mod compare;
pub mod csv;
mod ctype;
mod hebrew;
pub mod hex;
pub mod html;
mod latin1;
pub mod layout;
mod locale;
mod mail_encoding;
pub mod natural;
mod pack;
pub mod part;
mod phonetic;
pub mod printf;
pub mod recent_keys;
mod replace;
pub mod scanf;
pub mod search;
pub mod short_float;
mod similarity;
pub mod slashes;
mod split;
mod version;

sengi_core::self_contained!();
