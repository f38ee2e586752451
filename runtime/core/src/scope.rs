//! Variables by name: the globals, and the locals of a function that names them at run time.

use std::cell::{LazyCell, RefCell};
use std::os::unix::ffi::OsStringExt;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::name_table::NameTable;
use crate::place::{Change, Place};
use crate::value::opaque::{Opaque, OpaqueState};
use crate::value::slot::Slot;
use crate::{Array, Global, Reference, Str, Throws, Tracer, Value, program};

/// A variable never moves or leaves; unsetting it makes it `Undef`.
#[derive(Default)]
pub struct Scope(RefCell<NameTable<Box<Slot>>>);

static GLOBALS: Global<LazyCell<Value>> = Global::new(LazyCell::new(|| {
    let scope = Scope::default();
    ["_GET", "_POST", "_COOKIE", "_FILES"]
        .into_iter()
        .for_each(|name| scope.slot(&name.into()).set(Array::new().into()));
    scope.slot(&"argv".into()).set(arguments().into());
    scope.slot(&"argc".into()).set(arguments().len().into());
    Opaque::wrap(scope)
}));

impl Scope {
    pub fn global() -> &'static Scope {
        // SAFETY: the value wraps a scope.
        unsafe { Opaque::state_of(&GLOBALS) }
    }

    pub(crate) fn global_value() -> Value {
        Value::clone(&GLOBALS)
    }

    #[inline]
    fn existing(&self, name: &Str) -> Option<&Slot> {
        // SAFETY: the box lives as long as the scope.
        self.0.borrow().get(name).map(|slot| unsafe { &*std::ptr::from_ref::<Slot>(slot) })
    }

    pub(crate) fn slot(&self, name: &Str) -> &Slot {
        self.existing(name).unwrap_or_else(|| {
            let mut table = self.0.borrow_mut();
            table.add(name, Box::new(Slot::new(Value::UNDEF)));
            // SAFETY: the box lives as long as the scope.
            unsafe { &*std::ptr::from_ref::<Slot>(table.items().last().expect("it was just added")) }
        })
    }

    pub(crate) fn names(&self) -> Vec<Str> {
        self.0.borrow().iter().map(|(name, _)| name).collect()
    }

    pub fn get(&self, name: &Str) -> Option<Value> {
        self.existing(name)?.get().defined()
    }

    pub fn set(&self, name: &Str, value: Value) -> Throws<()> {
        Place::variable(self.slot(name)).modify(Change::assign(value)).map(drop)
    }

    pub fn bind(&self, name: &Str, reference: Reference) {
        self.slot(name).set(reference.into());
    }

    /// The defined variables. A reference that something else shares stays one.
    pub fn to_array(&self) -> Array {
        self.0
            .borrow()
            .iter()
            .filter_map(|(name, slot)| Some((name, slot.peek(Value::copied_element).defined()?)))
            .collect()
    }
}

impl OpaqueState for Scope {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.borrow().items().iter().for_each(|slot| tracer.slot(slot));
    }
}

/// A superglobal, filled if this is its first use.
pub fn read_superglobal(name: &str) -> Value {
    superglobal(&name.into()).get()
}

pub(crate) fn superglobal(name: &Str) -> &'static Slot {
    let globals = Scope::global();
    globals.existing(name).unwrap_or_else(|| {
        let slot = globals.slot(name);
        match name.as_bytes() {
            b"_SERVER" => slot.set(server().into()),
            b"_ENV" if is_filled(b'E') => slot.set(environment().into()),
            b"_ENV" | b"_REQUEST" => slot.set(Array::new().into()),
            _ => {}
        }
        slot
    })
}

fn arguments() -> Array {
    let rest = std::env::args_os().skip(1).map(|argument| Value::from(argument.into_vec()));
    Array::list(std::iter::once(Value::from(&program::overview().script_name)).chain(rest))
}

crate::settings! {
    VARIABLES_ORDER = crate::setting::Setting::new("variables_order", "EGPCS").per_directory();
}

fn is_filled(letter: u8) -> bool {
    VARIABLES_ORDER.text().to_ascii_uppercase().contains(&letter)
}

fn environment() -> Array {
    std::env::vars_os().map(|(name, value)| (Str::from(name.into_vec()), value.into_vec())).collect()
}

/// `$_SERVER` as it is before the program changes it.
pub fn server() -> Array {
    if !is_filled(b'S') {
        return Array::new();
    }
    let mut server = environment();
    for name in ["PHP_SELF", "SCRIPT_NAME", "SCRIPT_FILENAME", "PATH_TRANSLATED"] {
        server.insert(name, &program::overview().script_name);
    }
    let now = crate::process::STARTED
        .get()
        .copied()
        .unwrap_or_else(SystemTime::now)
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    server.insert("DOCUMENT_ROOT", "");
    server.insert("REQUEST_TIME", now.as_secs() as i64);
    server.insert("REQUEST_TIME_FLOAT", now.as_micros() as f64 / 1e6);
    server.insert("argv", arguments());
    server.insert("argc", arguments().len());
    server
}
