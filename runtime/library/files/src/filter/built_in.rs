//! The filters that every program has.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::{Str, Throws, Value};
use sengi_strings::base64::{base64_decode, base64_encode};

use super::Filter;
use crate::refuse;

pub const NAMES: [&str; 5] =
    ["string.rot13", "string.toupper", "string.tolower", "convert.base64-encode", "convert.base64-decode"];

pub fn create(name: &[u8], params: Option<&Value>) -> Throws<Option<Rc<dyn Filter>>> {
    Ok(Some(match name {
        b"string.rot13" => Rc::new(Bytewise(rotate)),
        b"string.toupper" => Rc::new(Bytewise(u8::to_ascii_uppercase)),
        b"string.tolower" => Rc::new(Bytewise(u8::to_ascii_lowercase)),
        b"convert.base64-encode" => {
            let option = |name: &str| params.and_then(Value::as_array).and_then(|options| options.get(name));
            let line_length = option("line-length").map_or(Ok(0), |length| length.to_int())?.max(0) as usize;
            let line_break = option("line-break-chars").map_or(Ok("\r\n".into()), |text| text.to_str())?;
            Rc::new(Base64Encoder { line_length, line_break, ..Base64Encoder::default() })
        }
        b"convert.base64-decode" => Rc::new(Base64Decoder::default()),
        _ => return Ok(None),
    }))
}

struct Bytewise(fn(&u8) -> u8);

fn rotate(byte: &u8) -> u8 {
    match byte.to_ascii_lowercase() {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => *byte,
    }
}

impl Filter for Bytewise {
    fn pass(&self, input: Vec<u8>, _is_last: bool) -> Throws<Option<Vec<u8>>> {
        Ok(Some(input.iter().map(self.0).collect()))
    }
}

/// What was held and the input, in whole groups. The rest is held, unless nothing will follow.
fn whole_groups(held: &RefCell<Vec<u8>>, input: &[u8], size: usize, is_last: bool) -> Vec<u8> {
    let mut bytes = [&held.take(), input].concat();
    if !is_last {
        held.replace(bytes.split_off(bytes.len() / size * size));
    }
    bytes
}

#[derive(Default)]
struct Base64Encoder {
    held: RefCell<Vec<u8>>,
    /// Less than one group means no breaks.
    line_length: usize,
    line_break: Str,
    column: Cell<usize>,
}

impl Filter for Base64Encoder {
    fn pass(&self, input: Vec<u8>, is_last: bool) -> Throws<Option<Vec<u8>>> {
        let mut output = Vec::new();
        for group in base64_encode(&whole_groups(&self.held, &input, 3, is_last)).chunks(4) {
            if (4..self.column.get() + 4).contains(&self.line_length) {
                output.extend(self.line_break.iter());
                self.column.set(0);
            }
            output.extend(group);
            self.column.set(self.column.get() + 4);
        }
        Ok(Some(output))
    }
}

#[derive(Default)]
struct Base64Decoder {
    held: RefCell<Vec<u8>>,
}

impl Filter for Base64Decoder {
    fn pass(&self, mut input: Vec<u8>, is_last: bool) -> Throws<Option<Vec<u8>>> {
        input.retain(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte));
        match base64_decode(&whole_groups(&self.held, &input, 4, is_last), true).0 {
            None => refuse("Stream filter (convert.base64-decode): invalid byte sequence"),
            decoded => Ok(decoded),
        }
    }
}
