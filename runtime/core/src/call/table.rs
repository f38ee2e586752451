//! Functions by name.

use std::cell::{LazyCell, RefCell};

use sengi_abi::declaration::FunctionId;
use sengi_abi::manifest::BuiltinFlags;

use crate::builtin::{self, Builtin};
use crate::error::E_COMPILE_ERROR;
use crate::error::handler::fatal_at;
use crate::global::leak;
use crate::name_table::NameTable;
use crate::stack::Location;
use crate::{Function, Global, program};

static DECLARED: Global<RefCell<NameTable<&'static Function>>> = Global::new(RefCell::new(NameTable::new()));
static BUILTIN: Global<LazyCell<NameTable<&'static Builtin>>> = Global::new(LazyCell::new(|| {
    let mut table = NameTable::new();
    builtins().for_each(|builtin| table.insert(builtin.name, builtin));
    table
}));

/// The built-in functions that programs can call.
pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    builtin::all()
        .filter(|builtin| builtin.class.is_none() && !builtin.flags.contains(BuiltinFlags::HIDDEN))
        .filter(|builtin| !crate::engine::configuration::is_disabled(builtin.name))
}

/// The functions that the program has declared, in order.
pub fn user_functions() -> Vec<&'static Function> {
    DECLARED.borrow().items().to_vec()
}

pub(crate) fn count() -> usize {
    DECLARED.borrow().items().len()
}

/// The name may have any case and a leading backslash.
pub fn find(name: &[u8]) -> Option<&'static Function> {
    let name = name.strip_prefix(b"\\").unwrap_or(name);
    let declared = DECLARED.borrow().get_folded(name).copied();
    declared.or_else(|| BUILTIN.get_folded(name).map(|builtin| builtin.function()))
}

pub(crate) fn hidden(name: &[u8]) -> Option<&'static Builtin> {
    builtin::all()
        .find(|it| it.class.is_none() && it.flags.contains(BuiltinFlags::HIDDEN) && it.name.as_bytes() == name)
}

impl Function {
    /// Where it starts, unless it is internal.
    pub fn location(&self) -> Option<Location> {
        let declaration = self.definition.declaration().filter(|_| !self.definition.is_internal())?;
        Some(Location { file: program::unit_path(declaration.unit), line: declaration.lines.0.into() })
    }
}

pub(crate) fn declare(id: FunctionId) {
    let function = leak(program::function(id, None));
    let key = function.name().lowercase();
    let earlier = DECLARED.borrow().get(&key).copied();
    // Scanning is cheaper than building the table, for the few functions that most programs declare.
    if earlier.is_some() || (!key.contains(&b'\\') && builtins().any(|builtin| key == *builtin.name)) {
        let place =
            earlier.and_then(Function::location).map(|at| format!(" (previously declared in {}:{})", at.file, at.line));
        let message = format_args!("Cannot redeclare function {}(){}", function.name(), place.unwrap_or_default());
        fatal_at(E_COMPILE_ERROR, &message, function.location().unwrap_or_else(crate::stack::location));
    }
    DECLARED.borrow_mut().insert(key, function);
}
