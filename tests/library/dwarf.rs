//! Reads an executable's DWARF back, as text that a test can compare.

#![allow(non_upper_case_globals, reason = "DWARF's own names")]

use gimli::constants::*;
use gimli::{AttributeValue, EndianSlice, LittleEndian, UnitOffset, UnitRef};
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection};

pub type Slice<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a> = UnitRef<'a, Slice<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<Slice<'a>>;

/// The address and the contents of a section, which are empty if there is none.
pub fn section<'a>(file: &'a [u8], name: &str) -> (u64, &'a [u8]) {
    let file: ElfFile64<'_> = ElfFile64::parse(file).unwrap();
    file.section_by_name(name).map_or((0, &[]), |section| (section.address(), section.data().unwrap()))
}

fn with_unit<T>(file: &[u8], read: impl FnOnce(Unit<'_>) -> T) -> T {
    let load = |id: gimli::SectionId| Ok::<_, ()>(Slice::new(section(file, id.name()).1, LittleEndian));
    let dwarf = gimli::Dwarf::load(load).unwrap();
    let unit = dwarf.unit(dwarf.units().next().unwrap().expect("there is a unit")).unwrap();
    read(unit.unit_ref(&dwarf))
}

fn name<'a>(unit: Unit<'a>, entry: &Entry<'a>) -> String {
    match (entry.attr_value(DW_AT_name), entry.attr_value(DW_AT_abstract_origin)) {
        (Some(name), _) => unit.attr_string(name).unwrap().to_string_lossy().into_owned(),
        (_, Some(AttributeValue::UnitRef(origin))) => self::name(unit, &unit.entry(origin).unwrap()),
        _ => String::new(),
    }
}

fn number(entry: &Entry<'_>, attribute: DwAt) -> i64 {
    let value = entry.attr_value(attribute);
    value.and_then(|it| it.udata_value().map(|it| it as i64).or(it.sdata_value())).unwrap_or_default()
}

fn children<'a>(unit: Unit<'a>, offset: UnitOffset) -> Vec<Entry<'a>> {
    let (mut tree, mut all) = (unit.entries_tree(Some(offset)).unwrap(), Vec::new());
    let mut children = tree.root().unwrap().children();
    while let Some(child) = children.next().unwrap() {
        all.push(child.entry().clone());
    }
    all
}

/// The type of an entry. Records are spelled out only so many levels deep.
fn type_of<'a>(unit: Unit<'a>, entry: &Entry<'a>, depth: u32) -> String {
    let Some(AttributeValue::UnitRef(offset)) = entry.attr_value(DW_AT_type) else { return "void".to_owned() };
    let (ty, parts) = (unit.entry(offset).unwrap(), children(unit, offset));
    let (name, inner) = (name(unit, &ty), || type_of(unit, &ty, depth));
    let list = |show: &dyn Fn(&Entry<'a>) -> String| parts.iter().map(show).collect::<Vec<_>>().join(", ");
    match (ty.tag(), ty.attr_value(DW_AT_encoding)) {
        (_, Some(AttributeValue::Encoding(encoding))) => {
            format!("{name} ({encoding}, {})", number(&ty, DW_AT_byte_size))
        }
        (DW_TAG_typedef, _) => format!("{name} = {}", inner()),
        (DW_TAG_pointer_type, _) => format!("*{}", inner()),
        (DW_TAG_array_type, _) if ty.has_attr(DW_AT_data_location) => format!("[] {}", inner()),
        (DW_TAG_array_type, _) => format!("[{}] {}", number(&parts[0], DW_AT_count), inner()),
        (DW_TAG_subroutine_type, _) => format!("fn({}) {}", list(&|it| type_of(unit, it, depth)), inner()),
        (DW_TAG_enumeration_type, _) => {
            let cases = list(&|it| format!("{} = {}", self::name(unit, it), number(it, DW_AT_const_value)));
            format!("enum {name} {{{cases}}} of {}", inner())
        }
        _ if depth == 0 => format!("struct {name}"),
        _ => format!("struct {name} {{{}}}", members(unit, offset, depth - 1).join(", ")),
    }
}

/// Those of all variants.
fn members<'a>(unit: Unit<'a>, parent: UnitOffset, depth: u32) -> Vec<String> {
    let of = |entry: Entry<'a>| match name(unit, &entry) {
        name if name.is_empty() => members(unit, entry.offset(), depth),
        name => {
            vec![format!("{name} @{}: {}", number(&entry, DW_AT_data_member_location), type_of(unit, &entry, depth))]
        }
    };
    children(unit, parent).into_iter().flat_map(of).collect()
}

/// The globals and the compiled functions, with their variables and inlined calls.
pub fn outline(file: &[u8], depth: u32) -> String {
    with_unit(file, |unit| {
        let (mut entries, mut text) = (unit.entries(), String::new());
        while let Some(entry) = entries.next_dfs().unwrap() {
            let (name, ty) = (name(unit, entry), type_of(unit, entry, depth));
            let line = match entry.tag() {
                DW_TAG_subprogram if entry.has_attr(DW_AT_low_pc) => {
                    format!("fn {name} at {}: {ty}", number(entry, DW_AT_decl_line))
                }
                DW_TAG_inlined_subroutine => format!("inlined {name} at {}", number(entry, DW_AT_call_line)),
                DW_TAG_formal_parameter if entry.has_attr(DW_AT_location) => format!("parameter {name}: {ty}"),
                DW_TAG_variable => format!("variable {name}: {ty}"),
                _ => continue,
            };
            text += &format!("{}{line}\n", "  ".repeat(entry.depth() as usize - 1));
        }
        text
    })
}

/// Each row's file and line, and whether it ends a prologue.
pub fn lines(file: &[u8]) -> Vec<(String, u64, bool)> {
    with_unit(file, |unit| {
        let (mut rows, mut all) = (unit.line_program.clone().unwrap().rows(), Vec::new());
        while let Some((header, row)) = rows.next_row().unwrap() {
            let path = unit.attr_string(row.file(header).unwrap().path_name()).unwrap().to_string_lossy().into_owned();
            all.push((path, row.line().map_or(0, u64::from), row.prologue_end()));
        }
        all
    })
}
