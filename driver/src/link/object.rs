//! Writes functions and data as a relocatable ELF file, for a system linker.

use gimli::SectionId as DwarfSection;
use gimli::write::RelocationTarget;
use object::elf::*;
use object::write::{self, Object, Relocation, SectionId, StandardSection, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolFlags, SymbolKind, SymbolScope,
};
use rustc_hash::FxHashMap;
use sengi_abi::module::TEXT_ALIGNMENT;
use sengi_abi::relocation::Field;
use sengi_dialects::word::{Definition, Symbol};
use sengi_passes::machine::encode::{self, Code};

use crate::Target;
use crate::debug::{self, Description, Section};

const DATA_ALIGNMENT: u64 = 16;

pub fn write(code: &[Code], data: &[Symbol], description: Option<&Description>, target: Target) -> Vec<u8> {
    let Words { architecture, whole, .. } = Words::of(target);
    let file = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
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
            let (kind, addend) = in_text(relocation);
            let symbol = writer.resolve(&relocation.symbol);
            writer.relocate(text, start + relocation.offset, kind, symbol, addend);
        }
    }
    while let Some((offset, target, addend)) = writer.pointers.pop() {
        let (section, target) = (writer.file.section_id(StandardSection::Data), writer.resolve(&target));
        writer.relocate(section, offset, whole, target, addend);
    }

    let mut sections = vec![debug::call_frames::eh_frame(&placed, target)];
    let mut symbols = vec![writer.file.section_symbol(text)];
    if let Some(description) = description {
        sections.extend(debug::unit::sections(description, &placed, target));
        symbols.extend(description.globals.iter().map(|global| writer.named[&global.name]));
    }
    writer.add_dwarf(sections, &symbols, &Words::of(target));
    writer.file.write().expect("the sections and symbols are well formed")
}

/// ELF's names for a target, and for its relocations of data.
struct Words {
    architecture: Architecture,
    whole: u32,
    half: u32,
    relative: u32,
}

impl Words {
    fn of(target: Target) -> Words {
        let (architecture, [whole, half, relative]) = match target {
            Target::X86_64 => (Architecture::X86_64, [R_X86_64_64, R_X86_64_32, R_X86_64_PC32]),
            Target::AArch64 => (Architecture::Aarch64, [R_AARCH64_ABS64, R_AARCH64_ABS32, R_AARCH64_PREL32]),
        };
        Words { architecture, whole, half, relative }
    }
}

/// ELF's kind and addend for a relocation of code.
fn in_text(relocation: &encode::Relocation) -> (u32, i64) {
    const IN_PAGE: [u32; 4] = [
        R_AARCH64_LDST8_ABS_LO12_NC,
        R_AARCH64_LDST16_ABS_LO12_NC,
        R_AARCH64_LDST32_ABS_LO12_NC,
        R_AARCH64_LDST64_ABS_LO12_NC,
    ];
    // `indirect_symbols` leaves only calls to name what is defined elsewhere.
    let (is_call, addend) = (matches!(relocation.symbol.definition(), Definition::External), relocation.addend.into());
    match relocation.field {
        Field::Relative => (if is_call { R_X86_64_PLT32 } else { R_X86_64_PC32 }, addend - 4),
        Field::Branch => (R_AARCH64_CALL26, addend),
        Field::Page => (R_AARCH64_ADR_PREL_PG_HI21, addend),
        Field::InPage { shift } => (IN_PAGE[usize::from(shift)], addend),
        Field::Pointer | Field::Absolute | Field::Halves => unreachable!("`make-relocatable` leaves no fixed address"),
    }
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

    fn add_dwarf(&mut self, sections: Vec<(DwarfSection, Section)>, symbols: &[SymbolId], words: &Words) {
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
                    _ if relocation.eh_pe.is_some() => words.relative,
                    4 => words.half,
                    _ => words.whole,
                };
                self.relocate(ids[name], relocation.offset, kind, target, relocation.addend);
            }
        }
    }
}
