//! What an `XMLParser` holds.

use std::cell::{Cell, RefCell};

use sengi_core::error::error;
use sengi_core::{Native, Object, Str, Throws, Tracer, Value};
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::parser::Parser;

use crate::structure::Structure;

#[derive(Clone, Copy)]
pub enum Handler {
    Start,
    End,
    Text,
    Instruction,
    Default,
    UnparsedEntity,
    Notation,
    ExternalEntity,
    NamespaceStart,
    NamespaceEnd,
}

#[derive(Default)]
pub struct State {
    /// Taken out while it parses, since that may run a handler.
    pub parser: RefCell<Option<Parser>>,
    /// Between a namespace and a local name, if it heeds namespaces.
    pub separator: Option<Str>,
    pub target: Cell<Option<Encoding>>,
    pub keeps_case: Cell<bool>,
    pub skips_space: Cell<bool>,
    pub skipped_bytes: Cell<usize>,
    pub is_huge: Cell<bool>,
    /// Closures.
    pub handlers: RefCell<[Value; 10]>,
    /// The names of the handlers that are methods of `object`.
    pub methods: RefCell<[Option<Str>; 10]>,
    pub object: RefCell<Value>,
    pub open: RefCell<Vec<Str>>,
    pub structure: RefCell<Option<Structure>>,
    pub failure: Cell<i64>,
    /// The line, the column and the offset.
    pub position: Cell<(u32, u32, usize)>,
}

impl Native for State {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.value(&self.object.borrow());
        for handler in self.handlers.borrow().iter() {
            tracer.value(handler);
        }
    }
}

pub fn state(object: &Object) -> Throws<&State> {
    object.native().ok_or_else(|| error("XMLParser is not properly initialized"))
}

impl State {
    pub fn encode(&self, text: &Str) -> Str {
        let highest = match self.target.get() {
            Some(Encoding::Latin1) => 0xFF,
            Some(Encoding::Ascii) => 0x7F,
            _ => return text.clone(),
        };
        let narrow = |character: char| u8::try_from(character).ok().filter(|&byte| byte <= highest).unwrap_or(b'?');
        String::from_utf8_lossy(text).chars().map(narrow).collect::<Vec<_>>().into()
    }

    pub fn fold(&self, name: &Str) -> Str {
        if self.keeps_case.get() { self.encode(name) } else { self.encode(name).to_ascii_uppercase().into() }
    }

    pub fn tag_name(&self, name: &Str) -> Str {
        let name = self.fold(name);
        name.slice(self.skipped_bytes.get().min(name.len())..)
    }
}
