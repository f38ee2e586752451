//! Adds a program's segments, sections and symbols to a copy of the runtime's ELF image.
//!
//! The table of program headers cannot grow where it is, and moving it upsets `strip`. So the two new segments take
//! the entries of two that a static executable which never unwinds does not need.

use object::elf::*;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian as Le, U16, U32, U64, bytes_of, bytes_of_slice};
use sengi_abi::layout::Address;

use super::Segment;

pub const PAGE: usize = 4096;
const SPARE_SEGMENTS: [u32; 3] = [PT_NOTE, PT_GNU_EH_FRAME, PT_GNU_PROPERTY];

pub struct Image<'a> {
    bytes: &'a [u8],
    header: FileHeader64<Le>,
    segments: Vec<ProgramHeader64<Le>>,
    sections: Vec<SectionHeader64<Le>>,
}

fn u64_of(value: usize) -> U64<Le> {
    U64::new(Le, value as u64)
}

/// Appends a name to a string table, and gives its offset.
fn intern(table: &mut Vec<u8>, name: &str) -> U32<Le> {
    let offset = U32::new(Le, table.len() as u32);
    table.extend(name.bytes().chain([0]));
    offset
}

/// The header of a section that is not loaded.
fn section(sh_name: U32<Le>, offset: usize, size: usize) -> SectionHeader64<Le> {
    SectionHeader64 {
        sh_name,
        sh_type: U32::new(Le, SHT_PROGBITS),
        sh_flags: u64_of(0),
        sh_addr: u64_of(0),
        sh_offset: u64_of(offset),
        sh_size: u64_of(size),
        sh_link: U32::new(Le, 0),
        sh_info: U32::new(Le, 0),
        sh_addralign: u64_of(1),
        sh_entsize: u64_of(0),
    }
}

impl<'a> Image<'a> {
    pub fn parse(bytes: &'a [u8]) -> Image<'a> {
        let parse = || {
            let header = *FileHeader64::<Le>::parse(bytes)?;
            let (segments, sections) =
                (header.program_headers(Le, bytes)?.to_vec(), header.section_headers(Le, bytes)?.to_vec());
            Ok::<_, object::Error>(Image { bytes, header, segments, sections })
        };
        parse().expect("the runtime is an ELF executable")
    }

    fn loads(&self) -> impl Iterator<Item = &ProgramHeader64<Le>> {
        self.segments.iter().filter(|segment| segment.p_type(Le) == PT_LOAD)
    }

    /// The first address that the runtime does not use.
    pub fn end(&self) -> Address {
        self.loads().map(|segment| segment.p_vaddr(Le) + segment.p_memsz(Le)).max().unwrap_or(0) as Address
    }

    fn file_offset(&self, address: Address) -> usize {
        let holds = |segment: &&ProgramHeader64<Le>| {
            (segment.p_vaddr(Le)..segment.p_vaddr(Le) + segment.p_filesz(Le)).contains(&(address as u64))
        };
        let segment = self.loads().find(holds).expect("the address is backed by the file");
        address - segment.p_vaddr(Le) as usize + segment.p_offset(Le) as usize
    }

    fn contents(&self, section: usize) -> Vec<u8> {
        self.sections[section].data(Le, self.bytes).unwrap_or_default().to_vec()
    }

    /// `functions` has each one's name, address and size; `unloaded` has sections that stay in the file; `patch` is a
    /// word of the image and its new value.
    pub fn extend(
        mut self,
        text: &Segment,
        data: &Segment,
        functions: &[(&str, Address, usize)],
        unloaded: &[(&str, Vec<u8>)],
        patch: (Address, Address),
    ) -> Vec<u8> {
        let symbol_table =
            self.sections.iter().position(|it| it.sh_type(Le) == SHT_SYMTAB).expect("the runtime has symbols");
        let tables = [
            symbol_table,
            self.sections[symbol_table].sh_link(Le) as usize,
            usize::from(self.header.e_shstrndx.get(Le)),
        ];
        let [mut symbols, mut names, mut section_names] = tables.map(|section| self.contents(section));
        let kept = self
            .sections
            .iter()
            .enumerate()
            .filter(|(index, it)| !tables.contains(index) && it.sh_type(Le) != SHT_NOBITS);
        let kept = kept.map(|(_, it)| (it.sh_offset(Le) + it.sh_size(Le)) as usize).max().unwrap_or(0);
        let mut file = Vec::with_capacity(self.bytes.len() + text.bytes.len() + data.bytes.len() + (1 << 20));
        file.extend_from_slice(&self.bytes[..kept]);
        file[self.file_offset(patch.0)..][..8].copy_from_slice(&patch.1.to_le_bytes());

        // Profilers find symbols by offset in the file, so the program must start past what the runtime's zeros would take.
        let zeros = self.loads().map(|segment| (segment.p_offset(Le) + segment.p_memsz(Le)) as usize).max();
        file.resize(file.len().max(zeros.unwrap_or(0)), 0);
        // Tools look for the program in `.text`.
        for section in &mut self.sections {
            if section_names[section.sh_name(Le) as usize..].starts_with(b".text\0") {
                section.sh_name = intern(&mut section_names, ".text.runtime");
            }
        }
        let text_section = U16::new(Le, self.sections.len() as u16);
        self.add(&mut file, text, intern(&mut section_names, ".text"), PF_X, SHF_EXECINSTR);
        self.add(&mut file, data, intern(&mut section_names, ".data.program"), PF_W, SHF_WRITE);
        for (name, contents) in unloaded {
            self.sections.push(section(intern(&mut section_names, name), file.len(), contents.len()));
            file.extend_from_slice(contents);
        }
        for &(name, address, size) in functions {
            let (st_name, st_info) = (intern(&mut names, name), STB_GLOBAL << 4 | STT_FUNC);
            let symbol = Sym64 {
                st_name,
                st_info,
                st_other: 0,
                st_shndx: text_section,
                st_value: u64_of(address),
                st_size: u64_of(size),
            };
            symbols.extend_from_slice(bytes_of(&symbol));
        }
        for (section, contents) in tables.into_iter().zip([symbols, names, section_names]) {
            file.resize(file.len().next_multiple_of(8), 0);
            (self.sections[section].sh_offset, self.sections[section].sh_size) =
                (u64_of(file.len()), u64_of(contents.len()));
            file.extend(contents);
        }

        file.resize(file.len().next_multiple_of(8), 0);
        (self.header.e_shoff, self.header.e_shnum) = (u64_of(file.len()), U16::new(Le, self.sections.len() as u16));
        file.extend_from_slice(bytes_of_slice(&self.sections));
        let (header, segments) = (bytes_of(&self.header), bytes_of_slice(&self.segments));
        file[..header.len()].copy_from_slice(header);
        file[self.header.e_phoff(Le) as usize..][..segments.len()].copy_from_slice(segments);
        file
    }

    fn add(&mut self, file: &mut Vec<u8>, segment: &Segment, sh_name: U32<Le>, permission: u32, flag: u32) {
        file.resize(file.len().next_multiple_of(PAGE), 0);
        let (header, address) = (section(sh_name, file.len(), segment.bytes.len()), u64_of(segment.address));
        file.extend_from_slice(&segment.bytes);

        let spare = self.segments.iter().rposition(|it| SPARE_SEGMENTS.contains(&it.p_type(Le)));
        self.segments.remove(spare.expect("the runtime has spare program headers"));
        let after_loads = self.segments.iter().rposition(|it| it.p_type(Le) == PT_LOAD).map_or(0, |last| last + 1);
        let load = ProgramHeader64 {
            p_type: U32::new(Le, PT_LOAD),
            p_flags: U32::new(Le, PF_R | permission),
            p_offset: header.sh_offset,
            p_vaddr: address,
            p_paddr: address,
            p_filesz: header.sh_size,
            p_memsz: header.sh_size,
            p_align: u64_of(PAGE),
        };
        self.segments.insert(after_loads, load);
        let sh_flags = U64::new(Le, (SHF_ALLOC | flag).into());
        self.sections.push(SectionHeader64 { sh_flags, sh_addr: address, sh_addralign: u64_of(32), ..header });
    }
}
