//! PHP's guesses at what kind of thing a file holds.

mod binary;
mod encoding;
mod functions;
mod json;
mod kind;
mod text;
