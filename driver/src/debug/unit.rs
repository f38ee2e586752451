//! Writes a program as one DWARF 5 unit: its functions, their lines, the calls inlined in them, and their variables.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use gimli::SectionId;
use gimli::constants::*;
use gimli::write::AttributeValue::{self, Exprloc, FileIndex, FlagPresent, Udata, UnitRef};
use gimli::write::{Address, DwarfUnit, Expression, FileId, LineProgram, LineString, Range, RangeList};
use gimli::write::{Sections, UnitEntryId};
use rustc_hash::FxHashMap;
use sengi_abi::program::Position;
use sengi_dialects::function::{Entity, Origin};
use sengi_passes::machine::encode::Code;

use super::registers::Registers;
use super::{Description, Placed, Routine, Section, TEXT_SYMBOL, in_text, terminable};
use crate::Target;

const ENCODING: gimli::Encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 5 };

pub fn sections(description: &Description, placed: &Placed<'_>, target: Target) -> Vec<(SectionId, Section)> {
    let mut writer = UnitWriter::new(description, placed.last().map_or(0, |(start, code)| start + code.bytes.len()));
    writer.write_types(&description.types);
    writer.write_globals();
    for &(start, code) in placed.iter() {
        writer.write_function(start, code, target);
    }

    let (mut sections, mut written) = (Sections::new(Section::default()), Vec::new());
    let result = writer.dwarf.write(&mut sections).and_then(|()| {
        sections.for_each_mut(|id, section| {
            written.extend((!section.bytes.slice().is_empty()).then(|| (id, std::mem::take(section))));
            Ok(())
        })
    });
    result.expect("the entries are well formed");
    written
}

pub(super) struct UnitWriter<'a> {
    description: &'a Description,
    dwarf: DwarfUnit,
    pub root: UnitEntryId,
    /// By debug type.
    pub types: Vec<UnitEntryId>,
    files: Vec<FileId>,
    /// What the inlined copies of a routine have in common, by its `callee`.
    abstracts: FxHashMap<u32, UnitEntryId>,
}

/// One inlined call: its callee, and the index of the position that it was inlined at.
type Inlined = (u32, u32);

impl<'a> UnitWriter<'a> {
    fn new(description: &'a Description, size: usize) -> UnitWriter<'a> {
        let mut dwarf = DwarfUnit::new(ENCODING);
        let mut string = |path: &Path| LineString::new(path.as_os_str().as_bytes(), ENCODING, &mut dwarf.line_strings);
        // Paths stay as they were given, and nothing depends on where the compiler ran.
        let (folder, main) = (string(".".as_ref()), string(&description.files[0]));
        let mut lines = LineProgram::new(ENCODING, gimli::LineEncoding::default(), folder, None, main, None);
        let files = description.files.iter().map(|path| lines.add_file(string(path), lines.default_directory(), None));
        let files = files.collect();
        dwarf.unit.line_program = lines;

        let root = dwarf.unit.root();
        let mut writer =
            UnitWriter { description, dwarf, root, types: Vec::new(), files, abstracts: FxHashMap::default() };
        let text = |bytes: &[u8]| AttributeValue::String(bytes.to_vec());
        let attributes = [
            (DW_AT_producer, text(concat!("sengi ", env!("CARGO_PKG_VERSION")).as_bytes())),
            // No debugger knows PHP, and all of them evaluate C.
            (DW_AT_language, AttributeValue::Language(DW_LANG_C11)),
            (DW_AT_name, text(description.files[0].as_os_str().as_bytes())),
            (DW_AT_comp_dir, text(b".")),
            (DW_AT_low_pc, AttributeValue::Address(in_text(0))),
            (DW_AT_high_pc, Udata(size as u64)),
        ];
        writer.set(root, attributes);
        writer
    }

    pub fn add<const N: usize>(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        all: [(DwAt, AttributeValue); N],
    ) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        self.set(entry, all);
        entry
    }

    pub fn set(&mut self, entry: UnitEntryId, attributes: impl IntoIterator<Item = (DwAt, AttributeValue)>) {
        for (name, value) in attributes {
            self.dwarf.unit.get_mut(entry).set(name, value);
        }
    }

    pub fn set_name(&mut self, entry: UnitEntryId, name: &str) {
        if !name.is_empty() {
            let name = self.dwarf.strings.add(terminable(name));
            self.set(entry, [(DW_AT_name, AttributeValue::StringRef(name))]);
        }
    }

    fn write_globals(&mut self) {
        for (global, symbol) in self.description.globals.iter().zip(TEXT_SYMBOL + 1..) {
            let mut location = Expression::new();
            location.op_addr(Address::Symbol { symbol, addend: 0 });
            let attributes = [(DW_AT_external, FlagPresent), (DW_AT_location, Exprloc(location))];
            let entry = self.add(self.root, DW_TAG_variable, attributes);
            self.set_name(entry, &global.name);
            self.set_type(entry, global.ty);
        }
    }

    fn write_routine(&mut self, routine: &Routine) -> UnitEntryId {
        let declared = [
            (DW_AT_decl_file, FileIndex(Some(self.files[routine.file]))),
            (DW_AT_decl_line, Udata(routine.line.into())),
        ];
        let entry = self.add(self.root, DW_TAG_subprogram, declared);
        self.set(entry, [(DW_AT_external, FlagPresent)]);
        self.set_name(entry, &routine.name);
        self.set_type(entry, routine.result);
        entry
    }

    fn write_function(&mut self, start: usize, code: &Code, target: Target) {
        let Some(routine) = code.positions.first().and_then(|it| self.description.routines.get(&it.callee)) else {
            return;
        };
        let (entry, mut frame_base) = (self.write_routine(routine), Expression::new());
        frame_base.op_breg(Registers::of(target).frame_pointer, 0);
        let attributes = [
            (DW_AT_low_pc, AttributeValue::Address(in_text(start))),
            (DW_AT_high_pc, Udata(code.bytes.len() as u64)),
            (DW_AT_frame_base, Exprloc(frame_base)),
            (DW_AT_prototyped, FlagPresent),
        ];
        self.set(entry, attributes);

        let scope = self.description.scopes.get(&code.name);
        for variable in scope.iter().flat_map(|scope| &scope.variables) {
            let tag = if variable.is_parameter { DW_TAG_formal_parameter } else { DW_TAG_variable };
            let child = self.add(entry, tag, [(DW_AT_location, Exprloc(variable.location.clone()))]);
            self.set_name(child, &variable.name);
            self.set_type(child, variable.ty);
        }
        self.write_lines(start, code, scope.map_or(Origin::new(0), |scope| scope.prologue));
        self.write_inlined_calls(start, code, entry);
    }

    /// The position at an index and those that it was inlined at, innermost first, as far as they are described.
    fn frames<'c>(&self, code: &'c Code, index: u32) -> impl Iterator<Item = (Position, &'a Routine)> + use<'a, 'c> {
        let (routines, at) = (&self.description.routines, |index| code.positions.get(index as usize).copied());
        std::iter::successors(at(index), move |it| at(it.caller)).filter_map(|it| Some((it, routines.get(&it.callee)?)))
    }

    fn write_lines(&mut self, start: usize, code: &Code, prologue: Origin) {
        let body = code.landmarks.iter().find(|landmark| landmark.origin > prologue).map(|landmark| landmark.offset);
        self.dwarf.unit.line_program.begin_sequence(Some(in_text(start)));
        let mut last = None;
        for landmark in &code.landmarks {
            let Some((position, routine)) = self.frames(code, landmark.origin.index() as u32).next() else { continue };
            let (place, starts_body) = ((routine.file, position.line), Some(landmark.offset) == body);
            if last.replace(place) != Some(place) || starts_body || landmark.starts_loop {
                let row = self.dwarf.unit.line_program.row();
                (row.address_offset, row.prologue_end) = (landmark.offset as u64, starts_body);
                (row.file, row.line) = (self.files[routine.file], position.line.into());
                self.dwarf.unit.line_program.generate_row();
            }
        }
        self.dwarf.unit.line_program.end_sequence(code.bytes.len() as u64);
    }

    fn write_inlined_calls(&mut self, start: usize, code: &Code, function: UnitEntryId) {
        let call_of =
            |position: Position| (position.caller != Position::OUTERMOST).then_some((position.caller, position.callee));
        // A position comes after the one that it was inlined at, so outer calls sort first.
        let mut extents = BTreeMap::<Inlined, Vec<[u64; 2]>>::new();
        let ends = code.landmarks.iter().skip(1).map(|next| next.offset).chain([code.bytes.len()]);
        for (landmark, end) in code.landmarks.iter().zip(ends) {
            let [begin, end] = [landmark.offset, end].map(|offset| (start + offset) as u64);
            for call in self.frames(code, landmark.origin.index() as u32).filter_map(|(it, _)| call_of(it)) {
                let pieces = extents.entry(call).or_default();
                let begin = pieces.pop_if(|last| last[1] == begin).map_or(begin, |last| last[0]);
                pieces.push([begin, end]);
            }
        }

        let mut entries = FxHashMap::<Inlined, UnitEntryId>::default();
        for ((caller, callee), pieces) in extents {
            let Some((site, routine)) = self.frames(code, caller).next() else { continue };
            let pieces = pieces.into_iter().map(|[begin, end]| Range::OffsetPair { begin, end });
            let attributes = [
                (DW_AT_abstract_origin, UnitRef(self.abstract_routine(callee))),
                (DW_AT_ranges, AttributeValue::RangeListRef(self.dwarf.unit.ranges.add(RangeList(pieces.collect())))),
                (DW_AT_call_file, FileIndex(Some(self.files[routine.file]))),
                (DW_AT_call_line, Udata(site.line.into())),
            ];
            let parent = call_of(site).map_or(function, |outer| entries[&outer]);
            entries.insert((caller, callee), self.add(parent, DW_TAG_inlined_subroutine, attributes));
        }
    }

    fn abstract_routine(&mut self, callee: u32) -> UnitEntryId {
        if !self.abstracts.contains_key(&callee) {
            let entry = self.write_routine(&self.description.routines[&callee]);
            self.set(entry, [(DW_AT_inline, AttributeValue::Inline(DW_INL_inlined))]);
            self.abstracts.insert(callee, entry);
        }
        self.abstracts[&callee]
    }
}
