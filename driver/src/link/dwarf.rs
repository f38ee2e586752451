//! Gives an executable its debug sections. What they need in memory goes last, where it moves nothing else.

use gimli::write::RelocationTarget;
use sengi_abi::declaration::{ClassId, ClassKind};
use sengi_abi::layout::Address;
use sengi_dialects::print::Names;
use sengi_passes::analysis::world::World;
use sengi_passes::low::symbols::{class_cell, string};
use sengi_passes::machine::encode::Code;

use super::Linker;
use crate::debug::php::Mirrors;
use crate::debug::{call_frames, php, unit};

/// Each section's name and contents. `text` is the address of the code.
pub(super) fn sections(
    linker: &mut Linker,
    text: Address,
    placed: &[(Address, &Code)],
    world: &World<'_>,
    mirrors: &[Mirrors],
) -> Vec<(&'static str, Vec<u8>)> {
    let class_names = if mirrors.is_empty() { 0 } else { class_names(linker, world) };
    let placed: Vec<_> = placed.iter().map(|&(address, code)| (address - text, code)).collect();
    let mut sections = unit::sections(&php::describe(world, mirrors, class_names), &placed);
    sections.push(call_frames::debug_frame(&placed));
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
fn class_names(linker: &mut Linker, world: &World<'_>) -> Address {
    let mut rows = Vec::new();
    for (class, id) in world.declarations.classes.iter().zip((0..).map(ClassId)) {
        let name = (class.kind != ClassKind::Enum).then(|| string(&Names::class(world.declarations, id).into()));
        rows.extend([linker.resolve(&class_cell(&class.name)), name.map_or(0, |name| linker.resolve(&name))]);
    }
    rows.extend([0, linker.resolve(&string(&"object".into()))]);
    linker.data.words(&rows, 2).start
}
