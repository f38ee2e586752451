//! How an image with no program in it describes itself to the compiler.

use std::mem::offset_of;

use sengi_abi::manifest::{BuiltinDeclaration, BuiltinFlags, Directory, Manifest};

use crate::builtin::{BUILTINS, Builtin, PRELUDE};
use crate::constant::CONSTANTS;
use crate::error::pending;
use crate::registry::{Package, Row, rows};
use crate::value::string::BYTE_STRINGS;
use crate::{Global, entry, heap, object, program};

crate::table! {
    pub static SELF_CONTAINED: SelfContained;
}

/// Says that every built-in function of a crate is [self-contained](BuiltinFlags::SELF_CONTAINED).
pub struct SelfContained;

/// Registers [`SelfContained`] for the crate.
#[macro_export]
macro_rules! self_contained {
    () => {
        $crate::register!($crate::image::SELF_CONTAINED, $crate::image::SelfContained, $crate::image::SelfContained);
    };
}

/// By id.
fn builtins() -> Vec<(Package, &'static Builtin)> {
    let mut builtins: Vec<_> = rows(&BUILTINS).map(|(package, &builtin)| (package, builtin)).collect();
    builtins.sort_by_cached_key(|(_, builtin)| (builtin.class, builtin.name.to_ascii_lowercase()));
    builtins
}

fn describe_builtin((package, builtin): (Package, &'static Builtin)) -> BuiltinDeclaration {
    let mut declaration = builtin.describe(package);
    if rows(&SELF_CONTAINED).any(|(other, _)| other == package) {
        declaration.flags |= BuiltinFlags::SELF_CONTAINED;
    }
    declaration
}

#[unsafe(export_name = "SENGI_DIRECTORY")]
pub(crate) static DIRECTORY: Global<Directory> = Global::new(Directory {
    program_pointer: (&raw const program::HEADER).cast(),
    // In the order of `Variable`.
    variables: [
        (&raw const pending::FLAG).cast(),
        (&raw const BYTE_STRINGS).cast(),
        (&raw const heap::arena::CURRENT).cast(),
        (&raw const object::ids::TABLE).cast(),
        (&raw const heap::HEAP).cast(),
    ],
    entries: entry::ADDRESSES,
    detours: entry::DETOURS,
    row_size: size_of::<Row<&Builtin>>(),
    descriptor_offset: Row::<&Builtin>::ITEM_OFFSET,
    key_offset: offset_of!(Builtin, key),
    entry_offset: offset_of!(Builtin, entry),
});

/// All but [`Manifest::prelude_methods`], which takes a parser.
pub fn manifest() -> Manifest {
    let mut prelude: Vec<_> = rows(&PRELUDE).map(|(package, file)| file.describe(package)).collect();
    prelude.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Manifest {
        builtins: builtins().into_iter().map(describe_builtin).collect(),
        constants: rows(&CONSTANTS)
            .flat_map(|(package, group)| group.iter().map(move |constant| constant.describe(package)))
            .collect(),
        prelude,
        settings: crate::setting::all().map(|setting| setting.name.into()).collect(),
        prelude_methods: Vec::new(),
    }
}
