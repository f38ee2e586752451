//! Variables by name: the globals, and the locals of a function that names them at run time.

use std::cell::{Cell, LazyCell, RefCell};
use std::os::unix::ffi::OsStringExt;
use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::name_table::NameTable;
use crate::place::{Change, Place};
use crate::process::client::{Input, client};
use crate::process::invocation::invocation;
use crate::value::opaque::{Opaque, OpaqueState};
use crate::value::slot::Slot;
use crate::{Array, Global, Reference, Str, Throws, Tracer, Value};

/// A variable never moves; unsetting it makes it `Undef`.
#[derive(Default)]
pub struct Scope {
    variables: RefCell<NameTable<Rc<Variable>>>,
    /// Variables whose names were forgotten. A write that has called a handler may still point at one.
    spare: RefCell<Vec<Rc<Variable>>>,
    /// How many variables were left when names were last forgotten.
    kept: Cell<usize>,
}

struct Variable {
    slot: Slot,
    /// Whether compiled code may have its address at hand.
    is_pinned: Cell<bool>,
}

/// Forgetting undefined names waits until there are twice as many as it last left, and so many more.
const LEAST_FORGOTTEN: usize = 256;

static GLOBALS: Global<LazyCell<Value>> = Global::new(LazyCell::new(|| {
    let scope = Scope::default();
    for (name, which) in
        [("_GET", Input::Get), ("_POST", Input::Post), ("_COOKIE", Input::Cookie), ("_FILES", Input::Files)]
    {
        scope.slot(&name.into()).set(input(which).into());
    }
    if client().is_none() {
        scope.slot(&"argv".into()).set(arguments().into());
        scope.slot(&"argc".into()).set(arguments().len().into());
    }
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
    fn existing(&self, name: &Str) -> Option<&Variable> {
        // SAFETY: a variable lives as long as the scope.
        self.variables.borrow().get(name).map(|variable| unsafe { &*Rc::as_ptr(variable) })
    }

    fn add(&self, name: &Str) -> &Variable {
        let fresh = || Rc::new(Variable { slot: Slot::new(Value::UNDEF), is_pinned: Cell::new(false) });
        let variable = self.spare.borrow_mut().pop_if(|spare| spare.slot.is_undef()).unwrap_or_else(fresh);
        let address = Rc::as_ptr(&variable);
        self.variables.borrow_mut().add(name, variable);
        // SAFETY: a variable lives as long as the scope.
        unsafe { &*address }
    }

    /// A variable that keeps its name for good.
    pub(crate) fn slot(&self, name: &Str) -> &Slot {
        let variable = self.existing(name).unwrap_or_else(|| self.add(name));
        variable.is_pinned.set(true);
        &variable.slot
    }

    /// A variable for one access.
    pub(crate) fn passing_slot(&self, name: &Str) -> &Slot {
        if let Some(variable) = self.existing(name) {
            return &variable.slot;
        }
        if self.variables.borrow().items().len() > 2 * self.kept.get() + LEAST_FORGOTTEN {
            self.forget_undefined();
        }
        &self.add(name).slot
    }

    fn forget_undefined(&self) {
        for (name, variable) in self.variables.take().iter() {
            if variable.slot.is_undef() && !variable.is_pinned.get() {
                self.spare.borrow_mut().push(variable.clone());
            } else {
                self.variables.borrow_mut().add(&name, variable.clone());
            }
        }
        self.kept.set(self.variables.borrow().items().len());
    }

    pub(crate) fn names(&self) -> Vec<Str> {
        self.variables.borrow().iter().map(|(name, _)| name).collect()
    }

    pub fn get(&self, name: &Str) -> Option<Value> {
        self.existing(name)?.slot.get().defined()
    }

    pub fn set(&self, name: &Str, value: Value) -> Throws<()> {
        Place::variable(self.passing_slot(name)).modify(Change::assign(value)).map(drop)
    }

    pub fn bind(&self, name: &Str, reference: Reference) {
        self.passing_slot(name).set(reference.into());
    }

    /// The defined variables. A reference that something else shares stays one.
    pub fn to_array(&self) -> Array {
        self.variables
            .borrow()
            .iter()
            .filter_map(|(name, variable)| Some((name, variable.slot.peek(Value::copied_element).defined()?)))
            .collect()
    }
}

impl OpaqueState for Scope {
    fn trace(&self, tracer: &mut Tracer) {
        for variable in self.variables.borrow().items() {
            tracer.slot(&variable.slot);
        }
    }
}

/// A superglobal, filled if this is its first use.
pub fn read_superglobal(name: &str) -> Value {
    superglobal(&name.into()).get()
}

pub(crate) fn superglobal(name: &Str) -> &'static Slot {
    let globals = Scope::global();
    let is_new = globals.existing(name).is_none();
    let slot = globals.slot(name);
    if is_new {
        match name.as_bytes() {
            b"_SERVER" => slot.set(input(Input::Server).into()),
            b"_ENV" if is_filled(b'E') => slot.set(environment().into()),
            b"_REQUEST" => slot.set(request().into()),
            b"_ENV" => slot.set(Array::new().into()),
            _ => {}
        }
    }
    slot
}

fn arguments() -> Array {
    Array::list(invocation().arguments.iter().map(Value::from))
}

crate::settings! {
    VARIABLES_ORDER = crate::setting::Setting::new("variables_order", "EGPCS").per_directory();
    REQUEST_ORDER = crate::setting::Setting::unset("request_order").per_directory();
}

/// One of a request's arrays, as it is before the program changes it.
pub fn input(which: Input) -> Array {
    let letter = match which {
        Input::Get => b'G',
        Input::Post | Input::Files => b'P',
        Input::Cookie => b'C',
        Input::Server => b'S',
    };
    match client() {
        _ if !is_filled(letter) => Array::new(),
        Some(client) => client.input(which),
        None if which == Input::Server => command_line(),
        None => Array::new(),
    }
}

fn request() -> Array {
    fn merge(into: &mut Array, later: &Array) {
        for (key, value) in later.iter() {
            match (into.get(&key).and_then(Value::into_array), value.as_array()) {
                (Some(mut inner), Some(deeper)) => {
                    merge(&mut inner, deeper);
                    into.insert(key, inner);
                }
                _ => into.insert(key, value),
            }
        }
    }
    let mut request = Array::new();
    for letter in REQUEST_ORDER.get().unwrap_or_else(|| VARIABLES_ORDER.text()).to_ascii_uppercase() {
        match letter {
            b'G' => merge(&mut request, &input(Input::Get)),
            b'P' => merge(&mut request, &input(Input::Post)),
            b'C' => merge(&mut request, &input(Input::Cookie)),
            _ => {}
        }
    }
    request
}

fn is_filled(letter: u8) -> bool {
    VARIABLES_ORDER.text().to_ascii_uppercase().contains(&letter)
}

fn environment() -> Array {
    std::env::vars_os().map(|(name, value)| (Str::from(name.into_vec()), value.into_vec())).collect()
}

/// What `$_SERVER` holds where there is no server.
fn command_line() -> Array {
    let mut server = environment();
    for name in ["PHP_SELF", "SCRIPT_NAME", "SCRIPT_FILENAME", "PATH_TRANSLATED"] {
        server.insert(name, &invocation().arguments[0]);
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
