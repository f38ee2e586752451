//! Joins functions and the data that they bring into one [`Module`].
//!
//! Symbols with one name are one symbol, so equal constants are laid down once. A call of a function that is among
//! them becomes an offset, and whatever else they name stays an import.

use rustc_hash::FxHashMap;
use sengi_abi::layout::IMMORTAL_COUNT;
use sengi_abi::module::{DATA_ALIGNMENT, Module, Routine, TEXT_ALIGNMENT};
use sengi_abi::program::{CallSite, Position};
use sengi_abi::relocation::{Base, Field, Relocation};
use sengi_dialects::word::{Definition, Symbol};

use super::encode::Code;
use crate::target::aarch64::VENEER;

/// A [`Field::Branch`] reaches twice as far, so veneers that come after so much text serve all of it.
const VENEER_INTERVAL: usize = 64 << 20;

pub fn assemble<'a>(functions: impl IntoIterator<Item = &'a Code>) -> Module {
    let mut assembler = Assembler::default();
    let functions = Vec::from_iter(functions);
    assembler.module.text.reserve(functions.iter().map(|code| code.bytes.len() + TEXT_ALIGNMENT).sum());
    let mut placed = Vec::new();
    let mut unserved = 0;
    for code in functions {
        placed.push((code, assembler.add_text(code)));
        if assembler.module.text.len() - placed[unserved].1 > VENEER_INTERVAL {
            assembler.add_veneers(&placed[unserved..]);
            unserved = placed.len();
        }
    }
    assembler.add_veneers(&placed[unserved..]);
    assembler.module.relocations.reserve(placed.iter().map(|(code, _)| code.relocations.len()).sum());
    for (code, start) in placed {
        for relocation in &code.relocations {
            assembler.refer(relocation.field, start + relocation.offset, &relocation.symbol, relocation.addend);
        }
    }
    for (start, symbol) in std::mem::take(&mut assembler.veneers) {
        assembler.refer(Field::Halves, start, symbol, 0);
    }
    assembler.module
}

#[derive(Default)]
struct Assembler<'a> {
    module: Module,
    /// Where each function starts, by name.
    starts: FxHashMap<&'a str, usize>,
    /// A base, and an offset from it.
    places: FxHashMap<&'a Symbol, (Base, usize)>,
    /// Where each is, and what it leads to.
    veneers: Vec<(usize, &'a Symbol)>,
}

impl<'a> Assembler<'a> {
    /// Gives the offset that the code gets.
    fn add_text(&mut self, code: &'a Code) -> usize {
        let module = &mut self.module;
        let start = append(&mut module.text, &code.bytes, TEXT_ALIGNMENT);
        let range = start..module.text.len();
        module.routines.push(Routine { name: code.name.to_string(), range, entry_of: code.entry_of });
        self.starts.insert(&code.name, start);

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

    /// Leads each call that may not reach to a jump that does. Its own relocation comes later, and wins if it can.
    fn add_veneers(&mut self, placed: &[(&'a Code, usize)]) {
        let mut starts = FxHashMap::default();
        for &(code, start) in placed {
            for call in code.relocations.iter().filter(|relocation| relocation.field == Field::Branch) {
                let veneer = *starts.entry(call.symbol.name()).or_insert_with(|| {
                    let veneer = append(&mut self.module.text, VENEER.map(u32::to_le_bytes).as_flattened(), 4);
                    self.veneers.push((veneer, &call.symbol));
                    veneer
                });
                let (offset, addend) = ((start + call.offset) as u32, veneer as i32);
                self.module.relocations.push(Relocation { field: Field::Branch, offset, base: Base::Text, addend });
            }
        }
    }

    fn refer(&mut self, field: Field, offset: usize, symbol: &'a Symbol, addend: i32) {
        let (base, place) = self.place_of(symbol);
        self.module.relocations.push(Relocation { field, offset: offset as u32, base, addend: place as i32 + addend });
    }

    /// Data is laid down when it is first referred to.
    fn place_of(&mut self, symbol: &'a Symbol) -> (Base, usize) {
        if let Some(&place) = self.places.get(symbol) {
            return place;
        }
        let place = match symbol.definition() {
            _ if let Some(&start) = self.starts.get(symbol.name()) => (Base::Text, start),
            Definition::External => panic!("{symbol} is not defined"),
            Definition::Imported(import) => {
                self.module.imports.push(import.clone());
                (Base::Import(self.module.imports.len() as u32 - 1), 0)
            }
            Definition::Zeroed(size) => {
                let start = self.module.zeroed.next_multiple_of(DATA_ALIGNMENT);
                self.module.zeroed = start + size;
                (Base::Zeroed, start)
            }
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
        self.places.insert(symbol, place);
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
