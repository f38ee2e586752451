//! The text form of `low`, which is a stored format: every later release must read what this one prints.
//!
//! Functions are printed as in any dialect. `docs/library.md` has the grammar.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashSet;

use crate::print::{self, Unnamed};
use crate::word::{Definition, Symbol};
use crate::{Function, Low};

mod parser;
mod scanner;

pub use parser::parse;
pub use scanner::Mistake;

/// The newest version of the format.
pub const VERSION: u32 = 1;

/// Functions and data that refer to each other, and to the outside, by name.
#[derive(Debug, Default)]
pub struct Module {
    pub functions: Vec<Function<Low>>,
    pub data: Vec<Symbol>,
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&document(self.functions.iter().map(|func| print::function(func, &Unnamed)), &self.data))
    }
}

/// A whole file: the version, the printed functions, and the data that some symbols define or lead to.
pub fn document(functions: impl IntoIterator<Item = String>, symbols: &[Symbol]) -> String {
    let (mut data, mut seen) = (String::new(), FxHashSet::default());
    let mut pending: Vec<_> = symbols.iter().rev().collect();
    while let Some(symbol) = pending.pop() {
        match symbol.definition() {
            Definition::Zeroed(size) if seen.insert(symbol) => data += &format!("zeroed {symbol} {size}\n"),
            Definition::Data { bytes, pointers } if seen.insert(symbol) => {
                let listed: Vec<_> = pointers.iter().map(|(offset, target)| format!("{offset} {target}")).collect();
                data += &format!("data {symbol} \"{}\" ({})\n", bytes.escape_ascii(), listed.join(", "));
                pending.extend(pointers.iter().rev().map(|(_, target)| target));
            }
            _ => {}
        }
    }
    let paragraphs = [format!("low-version {VERSION}\n")].into_iter().chain(functions).chain([data]);
    paragraphs.filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Displays the name of a function or a symbol, in quotes if it could not be read back without.
pub struct Name<'a>(pub &'a str);

impl Name<'_> {
    fn may_be_bare(character: char) -> bool {
        character.is_ascii_graphic() && !"\",();".contains(character)
    }
}

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0.chars().all(Name::may_be_bare) {
            true => f.write_str(self.0),
            false => write!(f, "\"{}\"", self.0.as_bytes().escape_ascii()),
        }
    }
}
