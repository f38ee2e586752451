//! Classes by name, and autoloading.

use std::cell::{Cell, RefCell};

use sengi_abi::declaration::ClassId;
use sengi_abi::layout::Address;

use super::{link, watch};
use crate::error::{error, fatal, pending};
use crate::name_table::NameTable;
use crate::{Callable, Class, Global, Raw, Str, Throws, program};

/// By lowercase name, aliases included.
static CLASSES: Global<RefCell<NameTable<Class>>> = Global::new(RefCell::new(NameTable::new()));
/// The same by the names as they were declared, which is how nearly all are asked for.
static SPELLED: Global<RefCell<NameTable<Class>>> = Global::new(RefCell::new(NameTable::new()));
pub(crate) static AUTOLOADERS: Global<RefCell<Vec<Callable>>> = Global::new(RefCell::new(Vec::new()));
/// The cells for the lowercase names that only late code has.
static LATE_CELLS: Global<RefCell<NameTable<ClassCell>>> = Global::new(RefCell::new(NameTable::new()));
/// The lowercase names that are being autoloaded.
static LOADING: Global<RefCell<Vec<Str>>> = Global::new(RefCell::new(Vec::new()));

fn prelude_class(name: &[u8]) -> Option<ClassId> {
    let classes = &program::overview().prelude_classes;
    let order = |other: &[u8]| other.iter().copied().cmp(name.iter().map(u8::to_ascii_lowercase));
    classes.binary_search_by(|(other, _)| order(other)).ok().map(|index| ClassId(classes[index].1))
}

impl Class {
    /// A class that needs no autoloading. The name may have any case and a leading backslash.
    pub fn loaded(name: &[u8]) -> Option<Class> {
        let name = name.strip_prefix(b"\\").unwrap_or(name);
        let declared = SPELLED.borrow().get(name).copied().or_else(|| CLASSES.borrow().get_folded(name).copied());
        declared.or_else(|| link::declare_builtin(prelude_class(name)?))
    }

    /// A class of the prelude.
    pub fn builtin(name: &str) -> Class {
        Class::loaded(name.as_bytes())
            .unwrap_or_else(|| fatal(format_args!("The built-in class {name} does not exist")))
    }

    /// A class, with autoloading.
    pub fn find(name: &[u8]) -> Throws<Option<Class>> {
        if let Some(class) = Class::loaded(name) {
            return Ok(Some(class));
        }
        let name = Str::from(name.strip_prefix(b"\\").unwrap_or(name));
        let is_valid = name.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..));
        let key = name.lowercase();
        if !is_valid || name.is_empty() || LOADING.borrow().contains(&key) {
            return Ok(None);
        }
        LOADING.borrow_mut().push(key.clone());
        let class = pending::suspended(|| autoload(&name));
        LOADING.borrow_mut().retain(|other| *other != key);
        class
    }

    /// The same, or PHP's `Error`.
    pub fn named(name: &[u8]) -> Throws<Class> {
        Class::find(name)?.ok_or_else(|| error(format_args!("Class \"{}\" not found", Raw(name))))
    }
}

/// Calls the autoloaders until one declares the class. They may add and remove others meanwhile.
pub(crate) fn autoload(name: &Str) -> Throws<Option<Class>> {
    // `spl_autoload_call` also asks for a class that is there, and then the first loader is the last.
    let (mut next, mut known) = (0, None);
    while let Some(loader) = { AUTOLOADERS.borrow().get(next).cloned() } {
        loader.call([name.into()])?;
        // Where each package has a loader of its own, most calls declare nothing and move no loader.
        let count = CLASSES.borrow().items().len();
        if known.replace(count) != Some(count)
            && let Some(class) = Class::loaded(name)
        {
            return Ok(Some(class));
        }
        let loaders = AUTOLOADERS.borrow();
        let is_it = |other: &Callable| other.is_same(&loader);
        let position = if loaders.get(next).is_some_and(is_it) { Some(next) } else { loaders.iter().position(is_it) };
        next = position.map_or(next, |position| position + 1);
    }
    Ok(None)
}

type ClassCell = &'static Cell<Option<Class>>;

/// The cell that the program's code has for a lowercase name.
fn compiled_cell(key: &[u8]) -> Option<ClassCell> {
    let index = program::overview().class_names.binary_search_by(|other| (**other).cmp(key));
    index.ok().map(|index| &program::class_cells()[index])
}

/// The address of that cell, for late code. `reserve` gives room for a new one.
pub(crate) fn import_cell(key: &[u8], reserve: impl FnOnce() -> Address) -> Address {
    let cell = compiled_cell(key).or_else(|| LATE_CELLS.borrow().get(key).copied()).unwrap_or_else(|| {
        let cell = watch::cell_at(reserve());
        cell.set(CLASSES.borrow().get(key).copied());
        LATE_CELLS.borrow_mut().insert(key, cell);
        cell
    });
    cell.as_ptr() as Address
}

/// What is the same each time that a class gets a name.
pub(super) struct Registration {
    name: Str,
    key: Str,
    cell: Option<ClassCell>,
}

impl Registration {
    pub(super) fn of(name: &Str) -> Registration {
        let key = name.lowercase();
        Registration { name: name.clone(), cell: compiled_cell(&key), key }
    }

    pub(super) fn complete(&self, class: Class) {
        if let Some(cell) = self.cell.or_else(|| LATE_CELLS.borrow().get(&self.key).copied()) {
            cell.set(Some(class));
        }
        CLASSES.borrow_mut().insert(&self.key, class);
        SPELLED.borrow_mut().insert(&self.name, class);
    }
}

pub(crate) fn register(name: &Str, class: Class) {
    Registration::of(name).complete(class);
}

/// Every class under each of its names, the built-in ones first. An alias is lowercase.
pub fn declared() -> Vec<(Str, Class)> {
    for (name, _) in &program::overview().prelude_classes {
        Class::loaded(name);
    }
    let shown = |(key, &class): (Str, &Class)| {
        (if class.name().lowercase() == key { class.name().clone() } else { key }, class)
    };
    let mut all: Vec<_> = CLASSES.borrow().iter().map(shown).filter(|(_, class)| !class.is_hidden()).collect();
    all.sort_by_key(|(_, class)| !class.is_internal());
    all
}
