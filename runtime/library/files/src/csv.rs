//! Comma-separated values in streams.

use sengi_core::error::argument_error;
use sengi_core::{Array, OrFalse, Resource, Throws, builtin};
use sengi_strings::csv::Dialect;

use crate::Stream;

fn finish_record(stream: &Stream, first_line: &[u8], dialect: Dialect) -> Throws<Array> {
    dialect.read(first_line, || stream.read_line(usize::MAX))
}

#[builtin]
fn fgetcsv(
    stream: &Resource,
    #[default(null)] length: Option<i64>,
    #[default(",")] separator: &[u8],
    #[default("\"")] enclosure: &[u8],
    #[optional] escape: Option<&[u8]>,
) -> Throws<OrFalse<Array>> {
    let (stream, dialect) = (Stream::of(stream, 1)?, Dialect::from_arguments(separator, enclosure, escape, 3)?);
    let limit = match length {
        None | Some(0) => usize::MAX,
        Some(length @ 1..) if length < i64::MAX => length as usize,
        _ => return Err(argument_error(2, format_args!("must be between 0 and {}", i64::MAX - 1))),
    };
    stream.read_line(limit)?.map(|line| finish_record(&stream, &line, dialect)).transpose().map(OrFalse)
}

/// The record that starts with a line which `SplFileObject` has read.
#[builtin(hidden)]
fn __finish_csv_record(
    stream: &Resource,
    line: &[u8],
    separator: &[u8],
    enclosure: &[u8],
    escape: &[u8],
) -> Throws<Array> {
    finish_record(&*Stream::of(stream, 1)?, line, Dialect::from_arguments(separator, enclosure, Some(escape), 3)?)
}

#[builtin]
fn fputcsv(
    stream: &Resource,
    fields: &Array,
    #[default(",")] separator: &[u8],
    #[default("\"")] enclosure: &[u8],
    #[optional]
    #[default("\\")]
    escape: Option<&[u8]>,
    #[optional]
    #[default("\n")]
    eol: Option<&[u8]>,
) -> Throws<OrFalse<usize>> {
    // Skipping it with a named argument counts as giving it.
    let escape = escape.or(eol.map(|_| &b"\\"[..]));
    let (stream, dialect) = (Stream::of(stream, 1)?, Dialect::from_arguments(separator, enclosure, escape, 3)?);
    let mut line = dialect.write(fields)?;
    line.append(eol.unwrap_or(b"\n"));
    stream.write(&line).map(OrFalse)
}
