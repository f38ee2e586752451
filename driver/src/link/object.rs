//! Writes functions and data as a relocatable ELF file, for a system linker.

use gimli::SectionId as DwarfSection;
use gimli::write::RelocationTarget;
use object::elf::{R_X86_64_32, R_X86_64_64, R_X86_64_PC32, R_X86_64_PLT32};
use object::write::{self, Object, Relocation, SectionId, StandardSection, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolFlags, SymbolKind, SymbolScope,
};
use rustc_hash::FxHashMap;
use sengi_abi::module::TEXT_ALIGNMENT;
use sengi_dialects::word::{Definition, Symbol};
use sengi_passes::machine::encode::Code;

use crate::debug::{self, Description, Section};

const DATA_ALIGNMENT: u64 = 16;

pub fn write(code: &[Code], data: &[Symbol], description: Option<&Description>) -> Vec<u8> {
    let file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let mut writer =
        Writer { file, named: FxHashMap::default(), constants: FxHashMap::default(), pointers: Vec::new() };
    // Without this note, a linker makes the stack executable.
    writer.file.add_section(Vec::new(), b".note.GNU-stack".to_vec(), SectionKind::Other);
    let text = writer.file.section_id(StandardSection::Text);
    let mut placed = Vec::new();
    for code in code {
        let id = writer.declare(&code.name, SymbolKind::Text);
        placed.push((writer.file.add_symbol_data(id, text, &code.bytes, TEXT_ALIGNMENT as u64) as usize, code));
        writer.named.insert(code.name.to_string(), id);
    }
    for symbol in data {
        let id = writer.define(symbol);
        writer.named.insert(symbol.name().to_owned(), id);
    }

    for (start, code) in &placed {
        for relocation in &code.relocations {
            // `indirect_symbols` leaves only calls to name what is defined elsewhere.
            let is_call = matches!(relocation.symbol.definition(), Definition::External);
            let (target, addend) = (writer.resolve(&relocation.symbol), i64::from(relocation.addend) - 4);
            let kind = if is_call { R_X86_64_PLT32 } else { R_X86_64_PC32 };
            writer.relocate(text, start + relocation.offset, kind, target, addend);
        }
    }
    while let Some((offset, target, addend)) = writer.pointers.pop() {
        let (section, target) = (writer.file.section_id(StandardSection::Data), writer.resolve(&target));
        writer.relocate(section, offset, R_X86_64_64, target, addend);
    }

    let mut sections = vec![debug::call_frames::eh_frame(&placed)];
    let mut symbols = vec![writer.file.section_symbol(text)];
    if let Some(description) = description {
        sections.extend(debug::unit::sections(description, &placed));
        symbols.extend(description.globals.iter().map(|global| writer.named[&global.name]));
    }
    writer.add_dwarf(sections, &symbols);
    writer.file.write().expect("the sections and symbols are well formed")
}

struct Writer {
    file: Object<'static>,
    named: FxHashMap<String, SymbolId>,
    /// The data that passes brought along. Its names cannot clash with the module's.
    constants: FxHashMap<Symbol, SymbolId>,
    /// The words of data that are still to be relocated: offset, target and addend.
    pointers: Vec<(usize, Symbol, i64)>,
}

impl Writer {
    fn declare(&mut self, name: &str, kind: SymbolKind) -> SymbolId {
        let is_local = kind != SymbolKind::Unknown && name.contains('.');
        self.file.add_symbol(write::Symbol {
            name: debug::terminable(name),
            value: 0,
            size: 0,
            kind,
            scope: if is_local { SymbolScope::Compilation } else { SymbolScope::Dynamic },
            weak: false,
            section: SymbolSection::Undefined,
            flags: SymbolFlags::None,
        })
    }

    fn define(&mut self, symbol: &Symbol) -> SymbolId {
        match symbol.definition() {
            Definition::External | Definition::Imported(_) => self.declare(symbol.name(), SymbolKind::Unknown),
            Definition::Zeroed(size) => {
                let id = self.declare(symbol.name(), SymbolKind::Data);
                let section = self.file.section_id(StandardSection::UninitializedData);
                self.file.add_symbol_bss(id, section, *size as u64, DATA_ALIGNMENT);
                id
            }
            Definition::Data { bytes, pointers } => {
                let id = self.declare(symbol.name(), SymbolKind::Data);
                let section = self.file.section_id(StandardSection::Data);
                let start = self.file.add_symbol_data(id, section, bytes, DATA_ALIGNMENT) as usize;
                let addend = |offset: usize| bytes[offset..].first_chunk().map_or(0, |&word| i64::from_le_bytes(word));
                self.pointers.extend(pointers.iter().map(|(at, target)| (start + at, target.clone(), addend(*at))));
                id
            }
        }
    }

    fn resolve(&mut self, symbol: &Symbol) -> SymbolId {
        let is_external = matches!(symbol.definition(), Definition::External);
        if let Some(&id) = if is_external { self.named.get(symbol.name()) } else { self.constants.get(symbol) } {
            return id;
        }
        let id = self.define(symbol);
        if is_external {
            self.named.insert(symbol.name().to_owned(), id)
        } else {
            self.constants.insert(symbol.clone(), id)
        };
        id
    }

    fn relocate(&mut self, section: SectionId, offset: usize, r_type: u32, symbol: SymbolId, addend: i64) {
        let relocation = Relocation { offset: offset as u64, symbol, addend, flags: RelocationFlags::Elf { r_type } };
        self.file.add_relocation(section, relocation).expect("ELF has room for any addend");
    }

    fn add_dwarf(&mut self, sections: Vec<(DwarfSection, Section)>, symbols: &[SymbolId]) {
        let mut ids = FxHashMap::default();
        for (name, section) in &sections {
            let (kind, alignment) =
                if *name == DwarfSection::EhFrame { (SectionKind::ReadOnlyData, 8) } else { (SectionKind::Debug, 1) };
            let id = self.file.add_section(Vec::new(), name.name().into(), kind);
            self.file.append_section_data(id, section.bytes.slice(), alignment);
            ids.insert(*name, id);
        }
        for (name, section) in &sections {
            for relocation in &section.relocations {
                let target = match relocation.target {
                    RelocationTarget::Symbol(index) => symbols[index],
                    RelocationTarget::Section(other) => self.file.section_symbol(ids[&other]),
                };
                let kind = match relocation.size {
                    _ if relocation.eh_pe.is_some() => R_X86_64_PC32,
                    4 => R_X86_64_32,
                    _ => R_X86_64_64,
                };
                self.relocate(ids[name], relocation.offset, kind, target, relocation.addend);
            }
        }
    }
}
