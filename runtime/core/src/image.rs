//! How an image with no program in it describes itself to the compiler.

use sengi_abi::import::Variable;
use sengi_abi::layout::Address;
use sengi_abi::manifest::{Addresses, BuiltinAddresses, BuiltinDeclaration, BuiltinFlags, Manifest};
use strum::IntoEnumIterator;

use crate::builtin::{BUILTINS, Builtin, PRELUDE};
use crate::constant::CONSTANTS;
use crate::error::pending;
use crate::registry::{Package, rows};
use crate::value::string::BYTE_STRINGS;
use crate::{entry, heap, object, program};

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
    let mut builtins: Vec<_> = rows(&BUILTINS).collect();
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

pub(crate) fn address_of(variable: Variable) -> Address {
    match variable {
        Variable::Pending => pending::FLAG.as_ptr() as Address,
        Variable::Bytes => BYTE_STRINGS.as_ptr() as Address,
        Variable::Arena => heap::arena::address(),
        Variable::Ids => object::ids::address(),
    }
}

pub fn addresses() -> Addresses {
    let locate = |(_, builtin): (Package, &Builtin)| BuiltinAddresses {
        entry: builtin.entry as Address,
        descriptor: std::ptr::from_ref(builtin) as Address,
    };
    Addresses {
        program_pointer: program::HEADER.as_ptr() as Address,
        variables: Variable::iter().map(address_of).collect(),
        entries: entry::addresses(),
        builtins: builtins().into_iter().map(locate).collect(),
    }
}

/// All but [`Manifest::prelude_methods`], which takes a parser.
pub fn manifest() -> Manifest {
    let mut prelude: Vec<_> = rows(&PRELUDE).map(|(package, file)| file.describe(package)).collect();
    prelude.sort_by(|a, b| a.name.cmp(&b.name));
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
