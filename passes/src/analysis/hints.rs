//! What the source suggests that the program will define. It may define other things first, so these are only
//! predictions, and hints for `sengi analyze`.

use std::collections::{BTreeMap, BTreeSet};

use sengi_abi::behaviour::Intrinsic;
use sengi_abi::declaration::{FunctionFlags, Passing};
use sengi_abi::literal::{Bytes, Literal};
use sengi_dialects::mir::{Argument, Body, Callee, Declarations, GlobalName, Inventory, Kind, Module, PassedProperty};

use super::library::Library;

#[derive(Default, Hash)]
pub struct Hints {
    /// By name: the value, if there is one definition and it is a literal.
    pub constants: BTreeMap<Bytes, Option<Literal>>,
    /// The lowercase names that `class_alias` is seen to introduce.
    pub aliases: BTreeSet<Bytes>,
    pub aliases_classes: bool,
    pub has_generators: bool,
    /// The names of the properties that come to hold a reference. After `array_pop($this->stack)` one does for good.
    pub referenced_properties: BTreeSet<Bytes>,
}

impl Hints {
    pub fn of(module: &Module<'_>, declarations: &Declarations, library: &Library) -> Hints {
        let has_generators = declarations.functions.iter().any(|it| it.flags.contains(FunctionFlags::GENERATOR));
        let mut hints = Hints { has_generators, ..Hints::default() };
        for body in &module.bodies {
            hints.note_references(&body.inventory, library);
        }
        let declares = |name: &GlobalName| {
            matches!(library.intrinsic_named(name.global()), Some(Intrinsic::Define | Intrinsic::AliasClass))
        };
        let has_any =
            |body: &&Body<'_>| body.inventory.declares_constants || body.inventory.functions.iter().any(declares);
        for body in module.bodies.iter().filter(has_any) {
            body.for_nodes(|node| match &node.kind {
                // One with attributes may be deprecated.
                Kind::DeclareConstant { name, value, annotated } => {
                    hints.define(name, if annotated.is_none() { value.kind.literal() } else { None })
                }
                Kind::Call { callee: Callee::Function(name), arguments, .. } => {
                    hints.note_call(library.intrinsic_named(name.global()), arguments);
                }
                _ => {}
            });
        }
        hints
    }

    /// The value that a constant is expected to have.
    pub fn likely_constant<'a>(&'a self, name: &GlobalName, library: &'a Library) -> Option<&'a Literal> {
        let meant = if self.constants.contains_key(&name.name) { &name.name } else { name.global() };
        library.constant(meant).or_else(|| self.constants.get(meant).map(Option::as_ref))?
    }

    fn define(&mut self, name: &Bytes, value: Option<&Literal>) {
        self.constants.entry(name.clone()).and_modify(|known| *known = None).or_insert(value.cloned());
    }

    fn note_references(&mut self, inventory: &Inventory, library: &Library) {
        self.referenced_properties.extend(inventory.referenced_properties.iter().cloned());
        for PassedProperty { name, function, position } in &inventory.passed_properties {
            let builtin = library.function(&function.lowercase(), true);
            let parameter = builtin.and_then(|id| library[id].signature.parameter_at(*position));
            if parameter.is_some_and(|parameter| parameter.passing != Passing::Value) {
                self.referenced_properties.insert(name.clone());
            }
        }
    }

    fn note_call(&mut self, intrinsic: Option<Intrinsic>, arguments: &[Argument<'_>]) {
        let literal = |index: usize| arguments.get(index).and_then(|argument| argument.value.kind.literal());
        match (intrinsic, literal(0), literal(1)) {
            (Some(Intrinsic::Define), Some(Literal::String(name)), value) => self.define(name, value),
            (Some(Intrinsic::AliasClass), _, alias) => {
                self.aliases_classes = true;
                if let Some(Literal::String(alias)) = alias {
                    self.aliases.insert(alias.strip_prefix(b"\\").unwrap_or(alias).to_ascii_lowercase().into());
                }
            }
            _ => {}
        }
    }
}
