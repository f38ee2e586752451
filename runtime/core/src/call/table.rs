//! Functions by name.

use std::cell::{Cell, RefCell};

use sengi_abi::declaration::{FunctionId, UnitId};
use sengi_abi::manifest::BuiltinFlags;

use crate::builtin::{self, Builtin};
use crate::error::E_COMPILE_ERROR;
use crate::error::handler::fatal_at;
use crate::global::leak;
use crate::memo::Memo;
use crate::name_table::NameTable;
use crate::process::lessons;
use crate::stack::Location;
use crate::{Function, Global, Str, program};

static DECLARED: Global<RefCell<NameTable<&'static Function>>> = Global::new(RefCell::new(NameTable::new()));
/// The lowercase names that some namespace has a function of.
static HIDDEN_SOMEWHERE: Global<RefCell<NameTable<()>>> = Global::new(RefCell::new(NameTable::new()));
/// The built-ins that have been looked up.
static FOUND: Global<RefCell<NameTable<&'static Builtin>>> = Global::new(RefCell::new(NameTable::new()));

/// The built-in functions that programs can call.
pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    builtin::all().filter(|builtin| builtin.class.is_none() && is_visible(builtin))
}

fn is_visible(builtin: &Builtin) -> bool {
    !builtin.flags.contains(BuiltinFlags::HIDDEN)
        && !crate::registry::is_withdrawn(builtin.origin)
        && !crate::engine::configuration::is_disabled(builtin.name)
}

static SEARCHES: Global<Cell<usize>> = Global::new(Cell::new(0));
static IS_COMPLETE: Global<Cell<bool>> = Global::new(Cell::new(false));
/// So many searches take about as long as putting every built-in into [`FOUND`].
const MOST_SEARCHES: usize = 1000;

pub(crate) fn prepare() {
    IS_COMPLETE.set(true);
    for builtin in builtins() {
        FOUND.borrow_mut().insert(builtin.name.to_ascii_lowercase().as_bytes(), builtin);
    }
}

/// Does for a server what each request would do for the built-ins that it calls.
pub(crate) fn prepare_records() {
    for builtin in builtins() {
        builtin.function();
    }
}

fn find_builtin(name: &[u8]) -> Option<&'static Builtin> {
    let known = FOUND.borrow().get_folded(name).copied();
    if known.is_some() || IS_COMPLETE.get() {
        return known;
    }
    if SEARCHES.replace(SEARCHES.get().saturating_add(1)) >= MOST_SEARCHES {
        prepare();
        return FOUND.borrow().get_folded(name).copied();
    }
    let builtin = builtin::function_named(name).filter(|builtin| is_visible(builtin))?;
    FOUND.borrow_mut().insert(&name.to_ascii_lowercase()[..], builtin);
    Some(builtin)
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
    declared.or_else(|| find_builtin(name).map(|builtin| builtin.function()))
}

/// The same for a name that a program holds, and is likely to come with again. A name never loses its function.
pub fn find_again(name: &Str) -> Option<&'static Function> {
    static KNOWN: Memo<Str, &'static Function, 1024> = Memo::empty();
    let hash = name.key_hash().into();
    KNOWN.get(hash, |known| known == name).or_else(|| {
        let found = find(name)?;
        KNOWN.put(hash, name.lasting(), found);
        Some(found)
    })
}

pub(crate) fn hidden(name: &[u8]) -> Option<&'static Builtin> {
    builtin::function_named(name).filter(|builtin| builtin.flags.contains(BuiltinFlags::HIDDEN))
}

impl Function {
    /// Where it starts, unless it is internal.
    pub fn location(&self) -> Option<Location> {
        let declaration = self.definition.user_declaration()?;
        Some(Location { file: program::unit_path(declaration.unit), line: declaration.lines.0.into() })
    }
}

/// What is the same each time that a function is declared.
struct Registration {
    function: Function,
    key: Str,
    is_builtins_name: bool,
    /// The rest of its key, if that has a namespace.
    hides: Option<Str>,
}

impl Registration {
    fn of(id: FunctionId) -> Registration {
        let function = program::function(id, None);
        let key = function.name().lowercase();
        let hides = key.iter().rposition(|&byte| byte == b'\\').map(|end| Str::new(&key[end + 1..]));
        Registration { is_builtins_name: find_builtin(&key).is_some(), function, key, hides }
    }

    fn complete(&'static self) {
        let Registration { function, key, is_builtins_name, hides } = self;
        let earlier = DECLARED.borrow().get(key).copied();
        if earlier.is_some() || *is_builtins_name {
            let place = earlier
                .and_then(Function::location)
                .map(|at| format!(" (previously declared in {}:{})", at.file, at.line));
            let message = format_args!("Cannot redeclare function {}(){}", function.name(), place.unwrap_or_default());
            fatal_at(E_COMPILE_ERROR, &message, function.location().unwrap_or_else(crate::stack::location));
        }
        DECLARED.borrow_mut().add(key, function);
        if let Some(name) = hides {
            HIDDEN_SOMEWHERE.borrow_mut().insert(name, ());
        }
    }
}

pub(crate) fn declare(id: FunctionId) {
    leak(Registration::of(id)).complete();
}

/// In a server, by unit: the registrations of its top-level functions.
static PREPARED: Global<RefCell<Vec<Option<&'static [Registration]>>>> = Global::new(RefCell::new(Vec::new()));

/// Declares the top-level functions of a file.
pub(crate) fn declare_all(id: UnitId) {
    let prepared = PREPARED.borrow().get(id.index()).copied().flatten();
    if let Some(registrations) = prepared {
        for registration in registrations {
            registration.complete();
        }
        return;
    }
    let functions = &program::unit(id).functions;
    for &function in functions {
        declare(function);
    }
    if !functions.is_empty() && id.index() < program::overview().units.len() {
        lessons::note(prepare_unit, &id.0.to_ne_bytes());
    }
}

fn prepare_unit(id: &[u8]) {
    let id = UnitId(lessons::number(id));
    let registrations = Vec::from_iter(program::unit(id).functions.iter().copied().map(Registration::of));
    let mut prepared = PREPARED.borrow_mut();
    prepared.resize(program::overview().units.len(), None);
    prepared[id.index()] = Some(registrations.leak());
}

/// The built-in that a name means in every namespace, as long as none has a function of that name. It must be lowercase.
pub(crate) fn unhidden_builtin(name: &Str) -> Option<&'static Builtin> {
    if HIDDEN_SOMEWHERE.borrow().get(name).is_some() { None } else { FOUND.borrow().get(name).copied() }
}
