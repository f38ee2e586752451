//! How an image with no program in it describes itself to the compiler.

use sengi_abi::import::Variable;
use sengi_abi::layout::Address;
use sengi_abi::manifest::{Addresses, BuiltinAddresses, Manifest};
use strum::IntoEnumIterator;

use crate::builtin::{self, Builtin, PreludeSource};
use crate::constant::{self, BuiltinConstant};
use crate::error::pending;
use crate::value::string::BYTE_STRINGS;
use crate::{entry, heap, object, program};

/// By id.
fn builtins() -> Vec<&'static Builtin> {
    let mut builtins: Vec<_> = builtin::all().collect();
    builtins.sort_by_key(|builtin| (builtin.class, builtin.name));
    builtins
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
    let locate = |builtin: &Builtin| BuiltinAddresses {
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
    let mut prelude: Vec<_> = builtin::prelude_files().map(PreludeSource::describe).collect();
    prelude.sort_by(|a, b| a.name.cmp(&b.name));
    Manifest {
        builtins: builtins().into_iter().map(Builtin::describe).collect(),
        constants: constant::builtins().map(BuiltinConstant::describe).collect(),
        prelude,
        settings: crate::setting::all().map(|setting| setting.name.into()).collect(),
        prelude_methods: Vec::new(),
    }
}
