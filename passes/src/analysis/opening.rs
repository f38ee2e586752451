//! What a closed program's script declares before it runs anything else.
//!
//! Until then there is no handler, autoloader or alias, and no function has been called. So these declarations either take
//! effect or end the program, and all other code can rely on them.

use std::collections::{BTreeMap, BTreeSet};

use sengi_abi::declaration::ClassId;
use sengi_abi::literal::{Bytes, Literal};
use sengi_dialects::mir::{Declarations, Kind, Module, Node};

use super::library::Library;

#[derive(Default)]
pub struct Opening {
    pub classes: BTreeSet<ClassId>,
    pub constants: BTreeMap<Bytes, Literal>,
}

impl Opening {
    pub fn of(module: &Module<'_>, declarations: &Declarations, library: &Library) -> Opening {
        let (mut opening, script) = (Opening::default(), declarations.units.first().and_then(|unit| unit.script));
        if let Some(body) = module.bodies.iter().find(|body| Some(body.function) == script) {
            opening.take(body.code, library);
        }
        opening
    }

    /// Says whether the statement only declares.
    fn take(&mut self, statement: &Node<'_>, library: &Library) -> bool {
        match &statement.kind {
            Kind::Block(statements) => statements.iter().all(|statement| self.take(statement, library)),
            Kind::DeclareClass(class) => {
                self.classes.insert(*class);
                true
            }
            Kind::DeclareConstant { name, value, annotated: None } => {
                let Some(literal) = value.kind.literal() else { return false };
                // A second definition only warns, and the case of a namespace does not make a name another.
                let is_taken = library.constant(name).is_some()
                    || (name.contains(&b'\\')
                        && self.constants.keys().any(|earlier| earlier.eq_ignore_ascii_case(name)));
                if !is_taken {
                    self.constants.entry(name.clone()).or_insert_with(|| literal.clone());
                }
                true
            }
            _ => false,
        }
    }
}
