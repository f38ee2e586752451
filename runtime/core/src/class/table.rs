//! Classes by name, and autoloading.

use std::cell::{Cell, RefCell};

use sengi_abi::declaration::ClassId;
use sengi_abi::layout::Address;

use super::{link, watch};
use crate::error::{error, fatal, pending};
use crate::global::leak;
use crate::name_table::NameTable;
use crate::{Callable, Class, Global, Raw, Str, Throws, program};

/// By their lowercase form, and as they were declared, which is how nearly all are asked for.
static NAMES: Global<RefCell<NameTable<&'static Name>>> = Global::new(RefCell::new(NameTable::new()));
/// Those that have a class, in the order that they got it.
static GIVEN: Global<RefCell<Vec<&'static Name>>> = Global::new(RefCell::new(Vec::new()));
pub(crate) static AUTOLOADERS: Global<RefCell<Vec<Callable>>> = Global::new(RefCell::new(Vec::new()));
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
        match Name::known(name) {
            Some(known) => known.class(),
            None => link::declare_builtin(prelude_class(name)?),
        }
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
        let count = GIVEN.borrow().len();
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

/// A name that a class has, or that late code or a [prepared](super::prepared) class expects one to get.
pub(super) struct Name {
    class: Cell<Option<Class>>,
    /// Where compiled code looks for that.
    cell: Cell<Option<ClassCell>>,
    builtin: Option<ClassId>,
    /// In lowercase.
    key: Str,
}

impl Name {
    fn known(spelling: &[u8]) -> Option<&'static Name> {
        let names = NAMES.borrow();
        names.get(spelling).or_else(|| names.get_folded(spelling)).copied()
    }

    pub(super) fn of(spelling: &Str) -> &'static Name {
        let (key, mut names) = (spelling.lowercase(), NAMES.borrow_mut());
        let name = names.get(&key).copied().unwrap_or_else(|| {
            let index = program::overview().class_names.binary_search_by(|other| (**other).cmp(&key));
            let cell = Cell::new(index.ok().map(|index| &program::class_cells()[index]));
            let name = leak(Name { class: Cell::new(None), cell, builtin: prelude_class(&key), key: key.clone() });
            names.add(&key, name);
            name
        });
        names.insert(spelling, name);
        name
    }

    #[inline]
    pub(super) fn class(&self) -> Option<Class> {
        self.class.get().or_else(|| link::declare_builtin(self.builtin?))
    }

    pub(super) fn give(&'static self, class: Class) {
        if let Some(cell) = self.cell.get() {
            cell.set(Some(class));
        }
        if self.class.replace(Some(class)).is_none() {
            GIVEN.borrow_mut().push(self);
        }
    }
}

/// The address of the cell for a lowercase name, for late code. `reserve` gives room for a new one.
pub(crate) fn import_cell(key: &[u8], reserve: impl FnOnce() -> Address) -> Address {
    let name = Name::known(key).unwrap_or_else(|| Name::of(&key.into()));
    let cell = name.cell.get().unwrap_or_else(|| {
        let cell = watch::cell_at(reserve());
        cell.set(name.class.get());
        name.cell.set(Some(cell));
        cell
    });
    cell.as_ptr() as Address
}

pub(crate) fn register(name: &Str, class: Class) {
    Name::of(name).give(class);
}

/// Every class under each of its names, the built-in ones first. An alias is lowercase.
pub fn declared() -> Vec<(Str, Class)> {
    for (name, _) in &program::overview().prelude_classes {
        Class::loaded(name);
    }
    let shown = |name: &&Name| {
        let class = name.class.get().filter(|class| !class.is_hidden())?;
        Some((if class.name().lowercase() == name.key { class.name() } else { &name.key }.clone(), class))
    };
    let mut all: Vec<_> = GIVEN.borrow().iter().filter_map(shown).collect();
    let own: Vec<_> = all.extract_if(.., |(_, class)| !class.is_internal()).collect();
    all.extend(own);
    all
}
