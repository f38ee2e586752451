//! Writes an executable: the sections of the runtime's image that a program needs, and then the program's own.
//!
//! Everything keeps its address. Where enough is left out of a segment, the segment is split around the hole.

mod symbols;

use std::borrow::Cow;
use std::ops::Range;

use object::elf::*;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian as Le, U16, U32, U64, bytes_of, bytes_of_slice};
use sengi_abi::layout::Address;
use sengi_abi::program::LentSegment;

use self::symbols::{Strings, Symbols};
use super::Segment;
use super::executable::Executable;

/// Each hole costs a mapping at start-up, which a smaller one is not worth.
const SMALLEST_HOLE: usize = 32 << 10;
/// The program headers must fit the page that is added for them.
const MOST_HOLES: usize = 56;

pub struct Image {
    bytes: &'static [u8],
    /// The size of the largest page that it may run on.
    page: usize,
    header: FileHeader64<Le>,
    segments: &'static [ProgramHeader64<Le>],
    sections: &'static [SectionHeader64<Le>],
}

/// What a program adds to the image.
pub struct Additions<'a> {
    /// How far the image's last segment is extended with zeroes.
    pub zeroed_end: Address,
    pub text: Segment,
    pub data: Segment,
    pub tables: Segment,
    /// Each one's name, address and size.
    pub functions: &'a [(&'a str, Address, usize)],
    /// Sections that stay in the file. With any, the runtime keeps its symbols.
    pub debug: &'a [(&'a str, Vec<u8>)],
    /// A word of the image, and its new value.
    pub patch: (Address, Address),
}

/// The executable so far.
struct Writer {
    file: Executable,
    page: usize,
    loads: Vec<ProgramHeader64<Le>>,
}

fn u64_of(value: usize) -> U64<Le> {
    U64::new(Le, value as u64)
}

fn addresses_of(section: &SectionHeader64<Le>) -> Range<Address> {
    section.sh_addr(Le) as Address..(section.sh_addr(Le) + section.sh_size(Le)) as Address
}

fn is_loaded(section: &SectionHeader64<Le>) -> bool {
    section.sh_flags(Le) & u64::from(SHF_ALLOC) != 0
}

/// The header of a section that is not loaded.
fn section(sh_name: U32<Le>, kind: u32, offset: usize, size: usize) -> SectionHeader64<Le> {
    SectionHeader64 {
        sh_name,
        sh_type: U32::new(Le, kind),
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

impl Image {
    pub fn parse(bytes: &'static [u8], page: usize) -> Image {
        let parse = || {
            let header = *FileHeader64::<Le>::parse(bytes)?;
            let (segments, sections) = (header.program_headers(Le, bytes)?, header.section_headers(Le, bytes)?);
            Ok::<_, object::Error>(Image { bytes, page, header, segments, sections })
        };
        parse().expect("the runtime is an ELF executable")
    }

    fn loads(&self) -> impl Iterator<Item = &ProgramHeader64<Le>> {
        self.segments.iter().filter(|segment| segment.p_type(Le) == PT_LOAD)
    }

    pub fn bytes(&self) -> &'static [u8] {
        self.bytes
    }

    /// The segments that are never written, for an image that lies at an offset in some file. That must be at a page.
    pub fn lend(&self, offset: usize) -> Option<Vec<LentSegment>> {
        let lend = |segment: &ProgramHeader64<Le>| {
            let (start, before) = (segment.p_vaddr(Le) as Address, segment.p_vaddr(Le) as Address % self.page);
            LentSegment {
                addresses: start - before..start + segment.p_filesz(Le) as usize,
                offset: offset + segment.p_offset(Le) as usize - before,
                is_code: segment.p_flags(Le) & PF_X != 0,
            }
        };
        let constant = self.loads().filter(|segment| segment.p_flags(Le) & PF_W == 0);
        offset.is_multiple_of(self.page).then(|| constant.map(lend).collect())
    }

    /// The first address that the runtime does not use.
    pub fn end(&self) -> Address {
        self.loads().map(|segment| segment.p_vaddr(Le) + segment.p_memsz(Le)).max().unwrap_or(0) as Address
    }

    fn contents(&self, section: usize) -> &'static [u8] {
        self.sections[section].data(Le, self.bytes).unwrap_or_default()
    }

    fn name_of(&self, section: &SectionHeader64<Le>) -> &'static str {
        symbols::string_at(self.contents(self.header.e_shstrndx(Le).into()), section.sh_name(Le))
    }

    /// The stretches of addresses to leave out, in order.
    fn holes(&self, is_needed: &impl Fn(&str) -> bool) -> Vec<Range<Address>> {
        const PERMISSIONS: u64 = (SHF_WRITE | SHF_EXECINSTR) as u64;
        let (mut holes, mut is_open, mut flags) = (Vec::<Range<Address>>::new(), false, 0);
        for section in self.sections.iter().filter(|section| is_loaded(section) && section.sh_size(Le) > 0) {
            let is_unneeded = !is_needed(self.name_of(section));
            // Each segment has other permissions, and a hole stays inside one.
            is_open &= std::mem::replace(&mut flags, section.sh_flags(Le) & PERMISSIONS) == flags;
            match holes.last_mut() {
                Some(hole) if is_unneeded && is_open => hole.end = addresses_of(section).end,
                _ if is_unneeded => holes.push(addresses_of(section)),
                _ => {}
            }
            is_open = is_unneeded;
        }
        holes.retain(|hole| hole.len() >= SMALLEST_HOLE.max(2 * self.page));
        holes.sort_by_key(|hole| std::cmp::Reverse(hole.len()));
        holes.truncate(MOST_HOLES);
        holes.sort_by_key(|hole| hole.start);
        holes
    }

    /// `is_needed` is asked about each section, by name.
    pub fn write(&self, is_needed: impl Fn(&str) -> bool, mut additions: Additions<'_>) -> Executable {
        let holes = self.holes(&is_needed);
        let mut writer = Writer { file: Executable::default(), loads: Vec::new(), page: self.page };
        writer.file.push(vec![0; self.page]);
        for segment in self.loads() {
            writer.copy(segment, segment.data(Le, self.bytes).unwrap_or_default(), &holes);
        }
        writer.extend_last(additions.zeroed_end);
        writer.make_room_for_headers();
        let (word, value) = additions.patch;
        writer.file.patch(writer.offset_of(word), &value.to_le_bytes());
        for (segment, permission) in
            [(&mut additions.text, PF_X), (&mut additions.data, PF_W), (&mut additions.tables, 0)]
        {
            writer.load(segment.address, std::mem::take(&mut segment.bytes), PF_R | permission);
        }

        let sections = self.describe_sections(&mut writer, &holes, &additions);
        let segments = self.describe_segments(&writer);
        let section_headers = writer.append(bytes_of_slice(&sections), 8);
        let header = FileHeader64 {
            e_phnum: U16::new(Le, segments.len() as u16),
            e_shoff: u64_of(section_headers),
            e_shnum: U16::new(Le, sections.len() as u16),
            e_shstrndx: U16::new(Le, sections.len() as u16 - 1),
            ..self.header
        };
        let headers = [bytes_of(&header), bytes_of_slice(&segments)].concat();
        writer.file.patch(0, &headers);
        writer.file
    }

    fn describe_segments(&self, writer: &Writer) -> Vec<ProgramHeader64<Le>> {
        let mut segments = writer.loads.clone();
        for segment in self.segments {
            match segment.p_type(Le) {
                PT_LOAD | PT_PHDR | PT_GNU_EH_FRAME => {}
                PT_GNU_STACK => segments.push(*segment),
                _ => {
                    let p_offset = u64_of(writer.offset_of(segment.p_vaddr(Le) as Address));
                    segments.push(ProgramHeader64 { p_offset, ..*segment });
                }
            }
        }
        segments
    }

    /// Also writes those that are not loaded. The last holds the names.
    fn describe_sections(
        &self,
        writer: &mut Writer,
        holes: &[Range<Address>],
        additions: &Additions<'_>,
    ) -> Vec<SectionHeader64<Le>> {
        let mut names = Strings::default();
        let mut sections = vec![self.sections[0]];
        let mut new_numbers = vec![None; self.sections.len()];
        for (number, old) in self.sections.iter().enumerate() {
            let start = old.sh_addr(Le) as Address;
            if !is_loaded(old) || old.sh_size(Le) == 0 || holes.iter().any(|hole| hole.contains(&start)) {
                continue;
            }
            // Tools look for the program in `.text`.
            let name = if self.name_of(old) == ".text" { ".text.runtime" } else { self.name_of(old) };
            // perf goes by offsets in the file, where zeroed variables would seem to lie in the program's code.
            if old.sh_type(Le) != SHT_NOBITS {
                new_numbers[number] = Some(sections.len() as u16);
            }
            let (sh_name, sh_offset) = (names.add(name), u64_of(writer.offset_of(start)));
            sections.push(SectionHeader64 {
                sh_name,
                sh_offset,
                sh_link: U32::new(Le, 0),
                sh_info: U32::new(Le, 0),
                ..*old
            });
        }

        let zeroed = section(
            names.add(".bss.program"),
            SHT_NOBITS,
            writer.offset_of(self.end() - 1),
            additions.zeroed_end - self.end(),
        );
        sections.push(SectionHeader64 {
            sh_flags: U64::new(Le, (SHF_ALLOC | SHF_WRITE).into()),
            sh_addr: u64_of(self.end()),
            ..zeroed
        });

        let mut symbols = Symbols::default();
        if !additions.debug.is_empty() {
            let table =
                self.sections.iter().position(|it| it.sh_type(Le) == SHT_SYMTAB).expect("the runtime has symbols");
            symbols.adopt(self.contents(table), self.contents(self.sections[table].sh_link(Le) as usize), &new_numbers);
        }
        let first_global = symbols.count();
        for &(name, address, size) in additions.functions {
            symbols.add_function(name, sections.len() as u16, address, size);
        }

        // The program's own segments are the last.
        let own = [(".text", SHF_EXECINSTR), (".data.program", SHF_WRITE), (".rodata.program", 0)];
        let segments = &writer.loads[writer.loads.len() - own.len()..];
        for ((name, flag), segment) in own.into_iter().zip(segments) {
            let header =
                section(names.add(name), SHT_PROGBITS, segment.p_offset(Le) as usize, segment.p_filesz(Le) as usize);
            let (sh_flags, sh_addr) = (U64::new(Le, (SHF_ALLOC | flag).into()), segment.p_vaddr);
            sections.push(SectionHeader64 { sh_flags, sh_addr, sh_addralign: u64_of(32), ..header });
        }
        let mut unloaded =
            |name, kind, contents: &[u8]| section(name, kind, writer.append(contents, 8), contents.len());
        for (name, contents) in additions.debug {
            sections.push(unloaded(names.add(name), SHT_PROGBITS, contents));
        }
        sections.push(SectionHeader64 {
            sh_link: U32::new(Le, sections.len() as u32 + 1),
            sh_info: U32::new(Le, first_global as u32),
            sh_addralign: u64_of(8),
            sh_entsize: u64_of(size_of::<Sym64<Le>>()),
            ..unloaded(names.add(".symtab"), SHT_SYMTAB, symbols.table())
        });
        sections.push(unloaded(names.add(".strtab"), SHT_STRTAB, symbols.names()));
        sections.push(unloaded(names.add(".shstrtab"), SHT_STRTAB, names.bytes()));
        sections
    }
}

impl Writer {
    /// Gives the offset that the bytes get.
    fn append(&mut self, bytes: &[u8], alignment: usize) -> usize {
        let offset = self.file.size().next_multiple_of(alignment);
        self.file.push(vec![0; offset - self.file.size()]);
        self.file.push(bytes.to_vec());
        offset
    }

    /// Adds a segment. Its offset and its address must lie equally far into their pages.
    fn load(&mut self, address: Address, bytes: impl Into<Cow<'static, [u8]>>, permissions: u32) {
        self.file.push(vec![0; address.wrapping_sub(self.file.size()) % self.page]);
        let offset = self.file.size();
        self.file.push(bytes);
        let size = self.file.size() - offset;
        self.loads.push(ProgramHeader64 {
            p_type: U32::new(Le, PT_LOAD),
            p_flags: U32::new(Le, permissions),
            p_offset: u64_of(offset),
            p_vaddr: u64_of(address),
            p_paddr: u64_of(address),
            p_filesz: u64_of(size),
            p_memsz: u64_of(size),
            p_align: u64_of(self.page),
        });
    }

    /// Adds what is left of one of the image's segments.
    fn copy(&mut self, segment: &ProgramHeader64<Le>, bytes: &'static [u8], holes: &[Range<Address>]) {
        let (base, permissions) = (segment.p_vaddr(Le) as Address, segment.p_flags(Le));
        let mut start = base;
        for hole in holes.iter().filter(|hole| (base..base + bytes.len()).contains(&hole.start)) {
            self.load(start, &bytes[start - base..hole.start - base], permissions);
            start = hole.end;
        }
        if start == base + segment.p_memsz(Le) as usize {
            return;
        }
        self.load(start, &bytes[start - base..], permissions);
        let last = self.loads.last_mut().expect("one was just added");
        last.p_memsz = u64_of(segment.p_memsz(Le) as usize - (start - base));
    }

    fn extend_last(&mut self, end: Address) {
        let last = self.loads.last_mut().expect("the image has segments");
        last.p_memsz = u64_of(end - last.p_vaddr(Le) as Address);
    }

    /// Makes the first segment start a page earlier, at the start of the file.
    fn make_room_for_headers(&mut self) {
        let first = &mut self.loads[0];
        let added = first.p_offset(Le) as usize;
        let (address, size) = (u64_of(first.p_vaddr(Le) as usize - added), u64_of(first.p_filesz(Le) as usize + added));
        *first = ProgramHeader64 {
            p_offset: u64_of(0),
            p_vaddr: address,
            p_paddr: address,
            p_filesz: size,
            p_memsz: size,
            ..*first
        };
    }

    fn offset_of(&self, address: Address) -> usize {
        let segment = self.loads.iter().rfind(|segment| segment.p_vaddr(Le) as Address <= address);
        let segment = segment.expect("the address is in a segment");
        let inside = (address - segment.p_vaddr(Le) as usize).min(segment.p_filesz(Le) as usize);
        segment.p_offset(Le) as usize + inside
    }
}
