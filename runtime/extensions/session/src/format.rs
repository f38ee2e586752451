//! The ways of turning a session's variables into text and back.

use sengi_core::error::warning;
use sengi_core::{Array, Key, Str, Throws, Value};
use sengi_files::refuse;
use sengi_variables::{Sequence, serialize_labelled};

use crate::settings::SERIALIZE_HANDLER;
use crate::state::{bind_variables, modify_variables, variables};

const DELIMITER: u8 = b'|';
/// The top bit of a length is ignored.
const LONGEST_COUNTED: u8 = 0x7f;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// Each name, a bar, and its value.
    Delimited,
    /// Each name after a byte with its length, and its value.
    Counted,
    /// One serialized array.
    Whole,
}

fn warn_of_numeric(key: &Key) -> Throws<()> {
    warning(format_args!("Skipping numeric key {key}"))
}

impl Format {
    pub fn named(name: &[u8]) -> Option<Format> {
        match &name.to_ascii_lowercase()[..] {
            b"php" => Some(Format::Delimited),
            b"php_binary" => Some(Format::Counted),
            b"php_serialize" => Some(Format::Whole),
            _ => None,
        }
    }

    pub fn chosen() -> Format {
        Format::named(&SERIALIZE_HANDLER.text()).unwrap_or(Format::Delimited)
    }

    /// Gives `None` if there is nothing to write, or a name cannot be written.
    pub fn encode(self, variables: Array) -> Throws<Option<Str>> {
        if self == Format::Whole {
            return serialize_labelled([(Str::default(), variables.into())]).map(Some);
        }
        let mut parts = Vec::with_capacity(variables.len());
        for (key, value) in variables.stored_iter() {
            let Key::String(name) = key else {
                warn_of_numeric(&key)?;
                continue;
            };
            let label = match self {
                Format::Counted if name.len() > LONGEST_COUNTED.into() => continue,
                Format::Counted => Str::concat(&[&[name.len() as u8], &name]),
                _ if name.contains(&DELIMITER) => {
                    return refuse(format_args!("Failed to write session data. Data contains invalid key \"{name}\""));
                }
                _ => Str::concat(&[&name, &[DELIMITER]]),
            };
            parts.push((label, value));
        }
        Ok(Some(serialize_labelled(parts)?).filter(|text| !text.is_empty()))
    }

    /// Puts what the text holds in `$_SESSION`, and says whether it was well formed.
    pub fn decode(self, text: &[u8]) -> Throws<bool> {
        if self == Format::Whole {
            let value = Sequence::read(text, |mut sequence| sequence.value())?.map(Value::into_dereferenced);
            let is_well_formed = value.is_some() || text.is_empty();
            bind_variables(value.filter(|value| !value.is_null()).unwrap_or_else(|| Array::new().into()));
            return Ok(is_well_formed);
        }
        Sequence::read(text, |mut sequence| {
            let mut found = Vec::new();
            let is_well_formed = loop {
                if sequence.rest().is_empty() {
                    break true;
                }
                let Some(name) = self.take_name(&mut sequence) else { break false };
                let Some(value) = sequence.value()? else { break false };
                found.push((Str::new(name), value));
            };
            for key in variables().unwrap_or_default().keys().filter(|key| matches!(key, Key::Int(_))) {
                warn_of_numeric(&key)?;
            }
            modify_variables(|variables| {
                for (name, value) in found {
                    variables.insert(name, value);
                }
            })?;
            Ok(is_well_formed)
        })
    }

    fn take_name<'a>(self, sequence: &mut Sequence<'_, 'a>) -> Option<&'a [u8]> {
        if self == Format::Counted {
            let length = sequence.take(1)?[0] & LONGEST_COUNTED;
            return sequence.take(length.into());
        }
        let length = sequence.rest().iter().position(|&byte| byte == DELIMITER)?;
        sequence.take(length + 1).map(|label| &label[..length])
    }
}
