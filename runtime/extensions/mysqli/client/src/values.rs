//! From a row's bytes to PHP's values. `None` means that the row is malformed.

use sengi_core::value::numeric;
use sengi_core::{Str, Value};
use sengi_link::Reader;

use crate::field::{UNSIGNED, ZEROFILL, kind};
use crate::packet::{NULL, OK, string};
use crate::{Field, unsigned};

/// What numbers become where the server sends them as text.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Numbers {
    #[default]
    AsStrings,
    Native,
}

/// A field's `decimals` from this on say that it has no fixed number of them.
const FLOATING_DECIMALS: u8 = 31;
/// No type of integer is displayed wider.
const WIDEST_INTEGER: u32 = 255;

fn bits(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn nullable<'a>(reader: &mut Reader<'a>) -> Option<Option<&'a [u8]>> {
    if reader.0.first() == Some(&NULL) { reader.byte().map(|_| None) } else { string(reader).map(Some) }
}

fn from_text(text: &[u8], field: &Field, numbers: Numbers) -> Value {
    match (field.kind, numbers) {
        (kind::BIT, Numbers::AsStrings) => bits(text).to_string().into(),
        (kind::BIT, Numbers::Native) => unsigned(bits(text)),
        (kind::FLOAT | kind::DOUBLE, Numbers::Native) => numeric::leading_float(text).into(),
        (_, Numbers::Native) if field.is_integer() && !field.has(ZEROFILL) => {
            let int = str::from_utf8(text).ok().and_then(|digits| digits.parse::<i64>().ok());
            int.map_or_else(|| text.into(), Value::from)
        }
        _ => text.into(),
    }
}

pub fn text_row(payload: &[u8], fields: &[Field], numbers: Numbers) -> Option<Vec<Value>> {
    let (mut reader, mut row) = (Reader(payload), Vec::with_capacity(fields.len()));
    for field in fields {
        row.push(nullable(&mut reader)?.map_or(Value::NULL, |text| from_text(text, field, numbers)));
    }
    Some(row)
}

pub fn text_lengths(payload: &[u8], count: usize) -> Option<Vec<usize>> {
    let mut reader = Reader(payload);
    (0..count).map(|_| Some(nullable(&mut reader)?.map_or(0, <[u8]>::len))).collect()
}

fn integer(reader: &mut Reader, field: &Field, width: usize) -> Option<Value> {
    let (raw, unused_bits) = (reader.little_endian(width)?, 64 - 8 * width);
    Some(match field.length.min(WIDEST_INTEGER) as usize {
        digits if field.has(ZEROFILL) => format!("{raw:0digits$}").into(),
        _ if field.has(UNSIGNED) => unsigned(raw),
        _ => (((raw << unused_bits) as i64) >> unused_bits).into(),
    })
}

/// With the digits that the server would print, so that 1.1 does not become 1.100000023841858.
fn widened(float: f32, decimals: u8) -> f64 {
    let printed = match usize::from(decimals) {
        places if decimals < FLOATING_DECIMALS => format!("{float:.places$}"),
        _ => format!("{float:.5e}"),
    };
    printed.parse().unwrap_or(float.into())
}

fn fraction(reader: &mut Reader, decimals: u8) -> String {
    let microseconds = format!(".{:06}", reader.little_endian(4).unwrap_or(0));
    if (1..=6).contains(&decimals) { microseconds[..=usize::from(decimals)].into() } else { String::new() }
}

/// The server leaves out the trailing parts that are zero.
fn date(mut parts: Reader, field: &Field) -> String {
    let mut part = |width| parts.little_endian(width).unwrap_or(0);
    let day = format!("{:04}-{:02}-{:02}", part(2), part(1), part(1));
    if field.kind == kind::DATE {
        return day;
    }
    let time = format!("{:02}:{:02}:{:02}", part(1), part(1), part(1));
    format!("{day} {time}{}", fraction(&mut parts, field.decimals))
}

fn time(mut parts: Reader, field: &Field) -> String {
    let mut part = |width| parts.little_endian(width).unwrap_or(0);
    let sign = if part(1) == 0 { "" } else { "-" };
    let time = format!("{:02}:{:02}:{:02}", part(4) * 24 + part(1), part(1), part(1));
    format!("{sign}{time}{}", fraction(&mut parts, field.decimals))
}

fn from_binary(reader: &mut Reader, field: &Field) -> Option<Value> {
    Some(match field.kind {
        kind::NULL => Value::NULL,
        kind::TINY => integer(reader, field, 1)?,
        kind::SHORT | kind::YEAR => integer(reader, field, 2)?,
        kind::LONG | kind::INT24 => integer(reader, field, 4)?,
        kind::LONGLONG => integer(reader, field, 8)?,
        kind::FLOAT => widened(f32::from_le_bytes(reader.array()?), field.decimals).into(),
        kind::DOUBLE => f64::from_le_bytes(reader.array()?).into(),
        kind::DATE | kind::DATETIME | kind::TIMESTAMP => date(Reader(string(reader)?), field).into(),
        kind::TIME => time(Reader(string(reader)?), field).into(),
        kind::BIT => unsigned(bits(string(reader)?)),
        _ => Str::from(string(reader)?).into(),
    })
}

pub fn binary_row(payload: &[u8], fields: &[Field]) -> Option<Vec<Value>> {
    /// The bits before the first field's in the map of nulls.
    const RESERVED: usize = 2;
    let (mut reader, mut row) = (Reader(payload.strip_prefix(&[OK])?), Vec::with_capacity(fields.len()));
    let nulls = reader.bytes((RESERVED + fields.len()).div_ceil(8))?;
    for (bit, field) in (RESERVED..).zip(fields) {
        row.push(if nulls[bit / 8] & 1 << (bit % 8) != 0 { Value::NULL } else { from_binary(&mut reader, field)? });
    }
    Some(row)
}
