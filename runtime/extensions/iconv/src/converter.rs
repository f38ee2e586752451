//! Converts text, whole or in pieces, and says why it cannot.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use sengi_core::error::{notice, warning};
use sengi_core::{OrFalse, Raw, Throws};
use sengi_mbstring::encoding::MALFORMED;

use crate::charset::Charset;

/// PHP refuses a name of this length or more.
pub const NAME_LIMIT: usize = 64;
const BYTE_ORDER_MARK: u32 = 0xFEFF;

pub enum Failure {
    LongName,
    Unknown { from: Vec<u8>, to: Vec<u8> },
    Illegal,
    Incomplete,
    Malformed,
    NoRoom,
}

impl Failure {
    pub fn report(&self) -> Throws<()> {
        match self {
            Failure::LongName => warning(format_args!(
                "Encoding parameter exceeds the maximum allowed length of {NAME_LIMIT} characters"
            )),
            Failure::Unknown { from, to } => warning(format_args!(
                "Wrong encoding, conversion from \"{}\" to \"{}\" is not allowed",
                Raw(from),
                Raw(to)
            )),
            Failure::Illegal => notice("Detected an illegal character in input string"),
            Failure::Incomplete => notice("Detected an incomplete multibyte character in input string"),
            Failure::Malformed => warning("Malformed string"),
            Failure::NoRoom => warning("Buffer length exceeded"),
        }
    }
}

pub fn or_report<T>(result: Result<T, Failure>) -> Throws<OrFalse<T>> {
    match result {
        Ok(value) => Ok(OrFalse::some(value)),
        Err(failure) => failure.report().map(|()| OrFalse::FALSE),
    }
}

#[derive(Clone)]
pub struct Converter {
    from: Charset,
    pub to: Charset,
    approximates: bool,
    ignores: bool,
    /// The end of the last piece, which cannot be converted until more has come.
    held: Vec<u8>,
}

impl Converter {
    pub fn new(from: &[u8], to: &[u8]) -> Result<Converter, Failure> {
        if from.len().max(to.len()) >= NAME_LIMIT {
            return Err(Failure::LongName);
        }
        let has_option =
            |option: &[u8]| to.split(|byte| b"/,".contains(byte)).skip(1).any(|word| word.eq_ignore_ascii_case(option));
        let (approximates, ignores) = (has_option(b"TRANSLIT"), has_option(b"IGNORE"));
        match (Charset::named(from), Charset::named(to)) {
            (Some(from), Some(to)) => Ok(Converter { from, to, approximates, ignores, held: Vec::new() }),
            _ => Err(Failure::Unknown { from: from.to_vec(), to: to.to_vec() }),
        }
    }

    /// The characters of a whole text, as the target can hold them.
    pub fn read(&self, bytes: &[u8]) -> Result<Vec<u32>, Failure> {
        let length = self.from.whole_length(bytes);
        let mut codes = Vec::with_capacity(length);
        for code in self.from.decode(&bytes[..length]) {
            if self.to.has(code) {
                codes.push(code);
            } else if let Some(likeness) = self.approximation(code) {
                codes.extend(likeness.chars().map(u32::from));
            } else if !self.ignores {
                return Err(Failure::Illegal);
            }
        }
        if length < bytes.len() { Err(Failure::Incomplete) } else { Ok(codes) }
    }

    fn approximation(&self, code: u32) -> Option<&'static str> {
        static TABLE: OnceLock<BTreeMap<u32, &str>> = OnceLock::new();
        if !self.approximates || code == MALFORMED {
            return None;
        }
        let table = TABLE.get_or_init(|| {
            let rows = include_str!("../tables/approximations.txt").lines().filter_map(|line| line.split_once('\t'));
            rows.filter_map(|(character, choices)| Some((character.chars().next()?.into(), choices))).collect()
        });
        // A grave accent stands for an opening quote only where an acute one can close it.
        let is_unpaired =
            |choice: &str| choice == "`" && ['‘', '‚'].map(u32::from).contains(&code) && !self.to.has('´'.into());
        table
            .get(&code)?
            .split('\t')
            .find(|choice| !is_unpaired(choice) && choice.chars().all(|it| self.to.has(it.into())))
    }

    pub fn write(&self, codes: &[u32]) -> Vec<u8> {
        if self.to.writes_mark() && !codes.is_empty() {
            return self.to.encode(&[&[BYTE_ORDER_MARK], codes].concat());
        }
        self.to.encode(codes)
    }

    pub fn convert(&self, bytes: &[u8]) -> Result<Vec<u8>, Failure> {
        if self.from.is_utf8() && self.to.is_utf8() && str::from_utf8(bytes).is_ok() {
            return Ok(bytes.to_vec());
        }
        Ok(self.write(&self.read(bytes)?))
    }

    /// Converts as much of a stream as has come. Sets with shift states go a line at a time, since each line ends
    /// in the first state.
    pub fn feed(&mut self, piece: &[u8], is_last: bool) -> Result<Vec<u8>, Failure> {
        let earlier = self.held.len();
        self.held.extend(piece);
        let length = if is_last {
            self.held.len()
        } else if self.from.is_stateful() {
            piece.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| earlier + end + 1)
        } else {
            self.from.whole_length(&self.held)
        };
        let rest = self.held.split_off(length);
        let ready = std::mem::replace(&mut self.held, rest);
        let output = self.convert(&ready)?;
        if !ready.is_empty() {
            self.from = self.from.after(&ready);
        }
        if !output.is_empty() {
            self.to = self.to.after(&output);
        }
        Ok(output)
    }
}
