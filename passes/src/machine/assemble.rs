//! Joins functions and the data that they bring into one [`Module`].
//!
//! Symbols with one name are one symbol, so equal constants are laid down once. A call of a function that is among
//! them becomes an offset, and whatever else they name stays an import.

use rustc_hash::FxHashMap;
use sengi_abi::layout::IMMORTAL_COUNT;
use sengi_abi::module::{Base, DATA_ALIGNMENT, Field, Module, Relocation, Routine, TEXT_ALIGNMENT};
use sengi_abi::program::{CallSite, Position};
use sengi_dialects::word::{Definition, Symbol};

use super::encode::Code;

pub fn assemble<'a>(functions: impl IntoIterator<Item = &'a Code>) -> Module {
    let mut assembler = Assembler::default();
    let placed: Vec<_> = functions.into_iter().map(|code| (code, assembler.add_text(code))).collect();
    for (code, start) in placed {
        for relocation in &code.relocations {
            let field = if relocation.is_relative { Field::Relative } else { Field::Absolute };
            assembler.refer(field, start + relocation.offset, &relocation.symbol, relocation.addend);
        }
    }
    assembler.module
}

#[derive(Default)]
struct Assembler<'a> {
    module: Module,
    /// By symbol: a base, and an offset from it.
    places: FxHashMap<&'a str, (Base, usize)>,
}

impl<'a> Assembler<'a> {
    /// Gives the offset that the code gets.
    fn add_text(&mut self, code: &'a Code) -> usize {
        let module = &mut self.module;
        let start = append(&mut module.text, &code.bytes, TEXT_ALIGNMENT);
        let range = start..module.text.len();
        module.routines.push(Routine { name: code.name.to_string(), range, entry_of: code.entry_of });
        self.places.insert(&code.name, (Base::Text, start));

        let first = module.positions.len() as u32;
        for &(offset, position) in &code.call_sites {
            module.call_sites.push(CallSite { return_address: start as u32 + offset, position: first + position });
        }
        for &position in &code.positions {
            let caller = if position.caller == Position::OUTERMOST { position.caller } else { first + position.caller };
            module.positions.push(Position { caller, ..position });
        }
        start
    }

    fn refer(&mut self, field: Field, offset: usize, symbol: &'a Symbol, addend: i32) {
        let (base, place) = self.place_of(symbol);
        self.module.relocations.push(Relocation { field, offset: offset as u32, base, addend: place as i32 + addend });
    }

    /// Data is laid down when it is first referred to.
    fn place_of(&mut self, symbol: &'a Symbol) -> (Base, usize) {
        if let Some(&place) = self.places.get(symbol.name()) {
            return place;
        }
        let place = match symbol.definition() {
            Definition::External => panic!("{symbol} is not defined"),
            Definition::Imported(import) => {
                self.module.imports.push(import.clone());
                (Base::Import(self.module.imports.len() as u32 - 1), 0)
            }
            Definition::Zeroed(size) => (Base::Data, append(&mut self.module.data, &vec![0; *size], DATA_ALIGNMENT)),
            Definition::Data { bytes, pointers } => {
                let start = append(&mut self.module.data, bytes, size_of::<usize>());
                if bytes.starts_with(&IMMORTAL_COUNT.to_le_bytes()) {
                    self.module.literals.push(start as u32);
                }
                for (offset, target) in pointers {
                    self.refer(Field::Pointer, start + offset, target, 0);
                }
                (Base::Data, start)
            }
        };
        self.places.insert(symbol.name(), place);
        place
    }
}

/// Gives the offset that the bytes get.
fn append(section: &mut Vec<u8>, bytes: &[u8], alignment: usize) -> usize {
    let start = section.len().next_multiple_of(alignment);
    section.resize(start, 0);
    section.extend_from_slice(bytes);
    start
}
