//! A function's [`Code`] as bytes. Its symbols, which point to each other, become a table.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use sengi_abi::declaration::FunctionId;
use sengi_abi::import::Import;
use sengi_abi::program::{self, Position};
use sengi_abi::relocation::Field;
use sengi_dialects::word::{Definition, Symbol};
use sengi_passes::machine::encode::{Code, Relocation};
use serde::{Deserialize, Serialize};

/// A position in [`StoredCode::symbols`].
type Number = usize;

#[derive(Serialize, Deserialize)]
struct StoredCode<'a> {
    name: &'a str,
    entry_of: Option<FunctionId>,
    #[serde(with = "serde_bytes")]
    bytes: &'a [u8],
    /// Each comes after those that it points to.
    symbols: Vec<(&'a str, StoredDefinition<'a>)>,
    /// The offset, the symbol, the addend and the field.
    relocations: Vec<(usize, Number, i32, Field)>,
    call_sites: Cow<'a, [(u32, u32)]>,
    positions: Cow<'a, [Position]>,
}

#[derive(Serialize, Deserialize)]
enum StoredDefinition<'a> {
    External,
    Imported(Import),
    Data {
        #[serde(with = "serde_bytes")]
        bytes: &'a [u8],
        pointers: Vec<(usize, Number)>,
    },
    Zeroed(usize),
}

#[derive(Default)]
struct Table<'a> {
    symbols: Vec<(&'a str, StoredDefinition<'a>)>,
    numbers: FxHashMap<&'a Symbol, Number>,
}

impl<'a> Table<'a> {
    fn number(&mut self, symbol: &'a Symbol) -> Number {
        if let Some(&number) = self.numbers.get(symbol) {
            return number;
        }
        let definition = match symbol.definition() {
            Definition::External => StoredDefinition::External,
            Definition::Imported(import) => StoredDefinition::Imported(import.clone()),
            Definition::Data { bytes, pointers } => {
                let pointers = pointers.iter().map(|(offset, target)| (*offset, self.number(target))).collect();
                StoredDefinition::Data { bytes, pointers }
            }
            Definition::Zeroed(size) => StoredDefinition::Zeroed(*size),
        };
        self.numbers.insert(symbol, self.symbols.len());
        self.symbols.push((symbol.name(), definition));
        self.symbols.len() - 1
    }
}

/// Landmarks are not kept, since a build with debug information uses no cache.
pub fn encode(Code { name, entry_of, bytes, relocations, call_sites, positions, landmarks: _ }: &Code) -> Vec<u8> {
    let mut table = Table::default();
    let relocations = relocations.iter().map(|it| (it.offset, table.number(&it.symbol), it.addend, it.field)).collect();
    let (call_sites, positions) = (call_sites.into(), positions.into());
    let symbols = table.symbols;
    program::encode(&StoredCode { name, entry_of: *entry_of, bytes, symbols, relocations, call_sites, positions })
}

/// The symbols that have been decoded, by name. Most are named by many functions.
pub type Shared = Mutex<FxHashMap<Box<str>, Symbol>>;

pub fn decode(encoded: &[u8], shared: &Shared) -> Code {
    let stored: StoredCode<'_> = program::decode(encoded);
    let symbols = symbols_of(stored.symbols, &mut shared.lock().unwrap_or_else(PoisonError::into_inner));
    let relocation = |(offset, number, addend, field): (_, Number, _, _)| Relocation {
        offset,
        symbol: symbols[number].clone(),
        addend,
        field,
    };
    Code {
        name: stored.name.into(),
        entry_of: stored.entry_of,
        bytes: stored.bytes.to_vec(),
        relocations: stored.relocations.into_iter().map(relocation).collect(),
        call_sites: stored.call_sites.into_owned(),
        positions: stored.positions.into_owned(),
        landmarks: Vec::new(),
    }
}

fn symbols_of(stored: Vec<(&str, StoredDefinition<'_>)>, shared: &mut FxHashMap<Box<str>, Symbol>) -> Vec<Symbol> {
    let mut symbols: Vec<Symbol> = Vec::with_capacity(stored.len());
    for (name, definition) in stored {
        if let Some(known) = shared.get(name) {
            symbols.push(known.clone());
            continue;
        }
        let definition = match definition {
            StoredDefinition::External => Definition::External,
            StoredDefinition::Imported(import) => Definition::Imported(import),
            StoredDefinition::Data { bytes, pointers } => {
                let pointers = pointers.into_iter().map(|(offset, target)| (offset, symbols[target].clone())).collect();
                Definition::Data { bytes: bytes.to_vec(), pointers }
            }
            StoredDefinition::Zeroed(size) => Definition::Zeroed(size),
        };
        let symbol = Symbol::new(name, definition);
        shared.insert(name.into(), symbol.clone());
        symbols.push(symbol);
    }
    symbols
}
