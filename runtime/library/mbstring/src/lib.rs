//! PHP's functions on text in any encoding.

mod case;
mod convert;
mod detect;
pub mod encoding;
mod entity;
mod kana;
mod language;
mod mail;
mod mime;
mod part;
mod regex;
mod search;
mod state;
mod text;
mod width;
