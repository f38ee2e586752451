//! Shortcuts past the methods of the built-in containers.
//!
//! `$object[$key]`, `count` and `foreach` mean calls of methods, which a program may override. Where it has not, the
//! runtime first asks the class's [`Container`]. That answers the cases which neither warn, throw nor run PHP code, and
//! declines the rest with `None`, having changed nothing. So the methods alone define the behaviour.

use crate::{Class, Object, Reference, Throws, Value, registry};

crate::table! {
    pub static CONTAINERS: &'static dyn Container;
}

pub trait Container: Sync {
    /// The class, whose subclasses have the shortcuts too.
    fn class(&self) -> &'static str;

    /// The lowercase name of a method that all the shortcuts rely on.
    fn relies_on(&self) -> Option<&'static str> {
        None
    }

    fn get(&self, _object: &Object, _key: &Value) -> Option<Value> {
        None
    }

    /// An element that is about to be modified.
    fn reference(&self, _object: &Object, _key: &Value) -> Option<Reference> {
        None
    }

    /// What `isset` says.
    fn has(&self, _object: &Object, _key: &Value) -> Option<bool> {
        None
    }

    /// Gives what is to be released.
    fn set(&self, _object: &Object, _key: &Value, _value: &Value) -> Option<Value> {
        None
    }

    /// Whether [`Container::set`] takes a reference, and so serves `$object[$key] = &$variable`.
    fn holds_references(&self) -> bool {
        false
    }

    fn append(&self, _object: &Object, _value: &Value) -> Option<()> {
        None
    }

    /// Gives what is to be released.
    fn remove(&self, _object: &Object, _key: &Value) -> Option<Value> {
        None
    }

    fn count(&self, _object: &Object) -> Option<usize> {
        None
    }

    /// For a loop that takes values and no references.
    fn cursor(&self, _object: &Object) -> Option<Box<dyn Cursor>> {
        None
    }

    /// Whether the properties that the object lacks stand for its elements.
    fn has_elements_as_properties(&self, _object: &Object) -> bool {
        false
    }
}

/// One loop over a container. The loop keeps the container, so a cursor holds no value of the program's.
pub trait Cursor {
    fn rewind(&self, object: &Object) -> Throws<()>;

    fn valid(&self, object: &Object) -> Throws<bool>;

    fn current(&self, object: &Object) -> Throws<Value>;

    fn key(&self, object: &Object) -> Throws<Value>;

    fn advance(&self, object: &Object) -> Throws<()>;
}

type Shortcut = Option<&'static dyn Container>;

/// A class's container, for each operation whose methods are still the built-in ones.
#[derive(Default)]
pub(crate) struct Shortcuts {
    /// Whatever is overridden.
    pub container: Shortcut,
    pub get: Shortcut,
    pub has: Shortcut,
    pub set: Shortcut,
    pub remove: Shortcut,
    pub count: Shortcut,
    pub cursor: Shortcut,
}

impl Shortcuts {
    /// `is_overridden` is asked about lowercase names.
    pub fn find(class: Class, is_overridden: impl Fn(&str) -> bool) -> Shortcuts {
        let own = || {
            let mut containers = class.is_internal().then(|| registry::present(&CONTAINERS))?;
            containers.find(|container| *class.name() == *container.class()).copied()
        };
        let container = class.parent().and_then(|parent| parent.magic.shortcuts.container).or_else(own);
        let usable = container.filter(|container| !container.relies_on().is_some_and(&is_overridden));
        let unless_overridden = |methods: &[&str]| {
            let usable = usable?;
            (!methods.iter().any(|name| is_overridden(name))).then_some(usable)
        };
        Shortcuts {
            container,
            get: unless_overridden(&["offsetget"]),
            has: unless_overridden(&["offsetexists"]),
            set: unless_overridden(&["offsetset"]),
            remove: unless_overridden(&["offsetunset"]),
            count: unless_overridden(&["count"]),
            cursor: unless_overridden(&["rewind", "valid", "current", "key", "next", "getiterator"]),
        }
    }
}

impl Object {
    /// What `count` gives for a `Countable`.
    #[inline]
    pub fn count(&self) -> Throws<i64> {
        let magic = &self.class().data().magic;
        match magic.shortcuts.count.and_then(|container| container.count(self)) {
            Some(count) => Ok(count as i64),
            None => magic.count.map_or(Ok(0), |count| count.call_on(self, [])?.to_int()),
        }
    }
}
