//! Gives an executable its debug sections. What they need in memory goes last, where it moves nothing else.

use gimli::write::RelocationTarget;
use sengi_abi::declaration::{ClassKind, Declarations};
use sengi_abi::import::Cell;
use sengi_abi::layout::Address;
use sengi_dialects::print::Names;
use sengi_dialects::word::Definition;
use sengi_passes::low::symbols::string;

use super::imports::Imports;
use super::{Placed, Program, Segment};
use crate::debug::php::Mirrors;
use crate::debug::{call_frames, php, unit};

/// Each section's name and contents, for the program's own module.
pub(super) fn sections(
    program: &Program<'_>,
    own: &Placed,
    imports: &Imports<'_>,
    mirrors: &[Mirrors],
    tables: &mut Segment,
) -> Vec<(&'static str, Vec<u8>)> {
    let class_names = if mirrors.is_empty() { 0 } else { class_names(&program.world.declarations, imports, tables) };
    let (text, starts) = (own.at.text, own.module.routines.iter().map(|routine| routine.range.start));
    let placed: Vec<_> = starts.zip(program.code).collect();
    let mut sections = unit::sections(
        &php::describe(program.world, program.code, mirrors, class_names),
        &placed,
        program.options.target,
    );
    sections.push(call_frames::debug_frame(&placed, program.options.target));
    let relocated = sections.into_iter().map(|(name, section)| {
        let mut bytes = section.bytes.into_vec();
        for relocation in section.relocations {
            let base = if let RelocationTarget::Symbol(_) = relocation.target { text as i64 } else { 0 };
            let size = usize::from(relocation.size);
            bytes[relocation.offset..][..size].copy_from_slice(&(base + relocation.addend).to_le_bytes()[..size]);
        }
        (name.name(), bytes)
    });
    relocated.collect()
}

/// Lays down the table in which a debugger looks an object's class up.
fn class_names(declarations: &Declarations, imports: &Imports<'_>, tables: &mut Segment) -> Address {
    let mut lay_down = |name: String| match string(&name.into()).definition() {
        Definition::Data { bytes, .. } => tables.append(bytes, size_of::<Address>()),
        _ => unreachable!("a string is data"),
    };
    let mut rows = Vec::new();
    for (id, class) in declarations.class_ids() {
        let name = if class.kind == ClassKind::Enum { 0 } else { lay_down(Names::class(declarations, id)) };
        rows.extend([imports.cells[&Cell::named(&class.name)], name]);
    }
    rows.extend([0, lay_down("object".to_owned())]);
    tables.words(&rows, 2).start
}
