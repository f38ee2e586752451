//! `convert.base64-encode` and `convert.base64-decode`.

use sengi_strings::base64::base64_encode;

use super::built_in::{Converter, Lines, Malformed};

pub struct Encoder {
    lines: Option<Lines>,
    /// Less than one group of three.
    held: Vec<u8>,
    column: usize,
}

impl Encoder {
    pub fn new(lines: Option<Lines>) -> Encoder {
        Encoder { lines, held: Vec::new(), column: 0 }
    }

    fn encode(&mut self, bytes: &[u8], output: &mut Vec<u8>) {
        for group in base64_encode(bytes).chunks(4) {
            if let Some(lines) = self.lines.as_ref().filter(|lines| self.column + 4 > lines.length) {
                output.extend(lines.end.iter());
                self.column = 0;
            }
            output.extend(group);
            self.column += 4;
        }
    }
}

impl Converter for Encoder {
    fn convert(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Malformed> {
        let mut bytes = [&self.held, input].concat();
        self.held = bytes.split_off(bytes.len() / 3 * 3);
        self.encode(&bytes, output);
        Ok(())
    }

    fn finish(&mut self, output: &mut Vec<u8>) {
        let held = std::mem::take(&mut self.held);
        self.encode(&held, output);
    }
}

/// Gives each byte as soon as its bits are there, and passes over what is not in the alphabet.
#[derive(Default)]
pub struct Decoder {
    bits: u32,
    /// How many of the low `bits` are yet to be given.
    count: u32,
    is_padded: bool,
}

impl Converter for Decoder {
    fn convert(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Malformed> {
        for &byte in input {
            let digit = match byte {
                b'A'..=b'Z' => byte - b'A',
                b'a'..=b'z' => byte - b'a' + 26,
                b'0'..=b'9' => byte - b'0' + 52,
                b'+' => 62,
                b'/' => 63,
                // Padding follows two or three digits of a group.
                b'=' if !matches!(self.count, 2 | 4) => return Err(Malformed),
                _ => {
                    self.is_padded |= byte == b'=';
                    continue;
                }
            };
            if self.is_padded {
                return Err(Malformed);
            }
            self.bits = self.bits << 6 | u32::from(digit);
            self.count += 6;
            if self.count >= 8 {
                self.count -= 8;
                output.push((self.bits >> self.count) as u8);
            }
        }
        Ok(())
    }
}
