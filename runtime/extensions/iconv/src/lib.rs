//! PHP's conversions between character sets.

mod charset;
mod converter;
mod filter;
mod mime;
mod settings;
mod text;
