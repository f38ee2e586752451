//! What a program's text says of the prelude and of late code.

use std::collections::BTreeSet;

use sengi_abi::declaration::{ClassDeclaration, DeclaredType, Signature};
use sengi_abi::manifest::BuiltinFlags;
use sengi_dialects::mir::{Body, Callee, Kind};

use super::library::Library;

/// The files of the prelude whose classes are named.
///
/// These are only worth showing to the optimiser, which can then predict and inline their methods, so one that is missed
/// costs nothing but speed.
pub struct NamedPrelude<'a> {
    library: &'a Library,
    /// Positions in the manifest's prelude.
    pub files: BTreeSet<usize>,
}

impl<'a> NamedPrelude<'a> {
    pub fn new(library: &'a Library) -> NamedPrelude<'a> {
        NamedPrelude { library, files: BTreeSet::new() }
    }

    pub fn note_class(&mut self, class: &ClassDeclaration) {
        for name in class.parent.iter().chain(&class.interfaces).chain(&class.traits) {
            self.note_name(name);
        }
        for property in &class.properties {
            self.note_type(&property.declared);
        }
    }

    pub fn note_signature(&mut self, signature: &Signature) {
        for parameter in &signature.parameters {
            self.note_type(&parameter.declared);
        }
        self.note_type(&signature.returns);
    }

    pub fn note_body(&mut self, body: &Body<'_>) {
        for name in body.inventory.classes() {
            self.note_name(name);
        }
    }

    fn note_type(&mut self, declared: &Option<DeclaredType>) {
        for name in declared.iter().flat_map(|declared| &declared.classes).flatten() {
            self.note_name(name);
        }
    }

    fn note_name(&mut self, name: &[u8]) {
        self.files.extend(self.library.prelude_file(&name.to_ascii_lowercase()));
    }
}

/// Whether a body may ask for code at run time. Any `include` may, since its file can have changed by then.
///
/// This only decides whether a program carries the chain. One that does not, and asks after all by some computed name,
/// gets an error that says so.
pub fn may_load_code(body: &Body<'_>, library: &Library) -> bool {
    let includes = |name: &[u8]| {
        let builtin = library.function(&name.to_ascii_lowercase(), false);
        builtin.is_some_and(|id| library[id].flags.contains(BuiltinFlags::INCLUDES))
    };
    let mut may = false;
    body.for_nodes(|node| {
        may |= match &node.kind {
            Kind::Include { .. } | Kind::Eval(_) => true,
            Kind::Call { callee: Callee::Function(name), .. } => includes(name.global()),
            // The executable is about to be run in place of `php`.
            Kind::Constant(name) => *name.global() == *"PHP_BINARY",
            _ => false,
        };
    });
    may
}
