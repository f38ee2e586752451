//! The filters that every program has.

use std::cell::RefCell;
use std::rc::Rc;

use sengi_core::error::warning;
use sengi_core::{Array, Str, Throws, Value};

use super::dechunk::Dechunker;
use super::{Filter, Flush, Verdict, base64, quoted_printable};
use crate::refuse;

pub const NAMES: [&str; 5] = ["string.rot13", "string.toupper", "string.tolower", "convert.*", "dechunk"];

/// The input breaks the rules of its encoding.
pub struct Malformed;

/// Changes bytes that arrive in pieces, without running PHP code.
pub trait Converter: 'static {
    fn convert(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Malformed>;

    /// Gives up what was held back.
    fn finish(&mut self, _output: &mut Vec<u8>) {}
}

/// How an encoder breaks its lines.
pub struct Lines {
    pub length: usize,
    pub end: Str,
}

impl Lines {
    /// A length too short for one encoded unit means no breaks.
    fn from_options(options: &Array) -> Throws<Option<Lines>> {
        let length = options.get("line-length").map_or(Ok(0), |length| length.to_int())?;
        let end = options.get("line-break-chars").map_or(Ok("\r\n".into()), |text| text.to_str())?;
        Ok((length >= 4).then_some(Lines { length: length as usize, end }))
    }
}

pub fn claims(name: &Str) -> bool {
    name.starts_with(b"convert.") && super::user::class_named(name).is_none() || NAMES.iter().any(|it| name == *it)
}

pub fn create(name: &Str, params: Option<&Value>) -> Throws<Option<Rc<dyn Filter>>> {
    let options = match params.map(Value::as_array) {
        Some(None) if name.starts_with(b"convert.") => {
            return refuse(format_args!("Stream filter ({name}): invalid filter parameter"));
        }
        options => options.flatten().cloned().unwrap_or_default(),
    };
    let is_on = |option: &str| options.get(option).is_some_and(|value| value.is_truthy());
    let converter: Box<dyn Converter> = match name.lowercase().as_bytes() {
        b"string.rot13" => Box::new(Bytewise(rotate)),
        b"string.toupper" => Box::new(Bytewise(u8::to_ascii_uppercase)),
        b"string.tolower" => Box::new(Bytewise(u8::to_ascii_lowercase)),
        b"dechunk" => Box::new(Dechunker::default()),
        b"convert.base64-encode" => Box::new(base64::Encoder::new(Lines::from_options(&options)?)),
        b"convert.base64-decode" => Box::new(base64::Decoder::default()),
        b"convert.quoted-printable-encode" => {
            let mut encoder = quoted_printable::Encoder::new(Lines::from_options(&options)?);
            encoder.is_binary = is_on("binary");
            encoder.encodes_first = is_on("force-encode-first");
            Box::new(encoder)
        }
        b"convert.quoted-printable-decode" => {
            let line_end = options.get("line-break-chars").map(|text| text.to_str()).transpose()?;
            Box::new(quoted_printable::Decoder::new(line_end))
        }
        _ => return Ok(None),
    };
    Ok(Some(Rc::new(Converting { name: name.clone(), converter: converter.into() })))
}

struct Converting {
    name: Str,
    converter: RefCell<Box<dyn Converter>>,
}

impl Filter for Converting {
    fn pass(&self, buckets: Vec<Str>, flush: Flush) -> Throws<(Verdict, usize)> {
        let mut output = Vec::new();
        for bucket in &buckets {
            let outcome = self.converter.borrow_mut().convert(bucket, &mut output);
            if outcome.is_err() {
                warning(format_args!("Stream filter ({}): invalid byte sequence", self.name))?;
                return Ok((Verdict::Fatal, 0));
            }
        }
        if flush == Flush::Final {
            self.converter.borrow_mut().finish(&mut output);
        }
        let output = if output.is_empty() { Vec::new() } else { vec![output.into()] };
        Ok((Verdict::PassOn(output), buckets.iter().map(|bucket| bucket.len()).sum()))
    }
}

struct Bytewise(fn(&u8) -> u8);

fn rotate(byte: &u8) -> u8 {
    match byte.to_ascii_lowercase() {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => *byte,
    }
}

impl Converter for Bytewise {
    fn convert(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Malformed> {
        output.extend(input.iter().map(self.0));
        Ok(())
    }
}
