//! Text against simple types.

use sengi_core::Str;

use super::{Schema, Type, child, declared_name, resolve, shown};
use crate::names;
use crate::tree::Node;
use crate::validation::datatypes::{compare, normalize};

/// How long a chain of derivations or references may be. A longer one is taken for a circle.
pub const MAX_CHAIN: usize = 64;

/// The `restriction`, `extension`, `list` or `union` in a type.
pub fn derivation(definition: &Node) -> Option<Node> {
    let holder = child(definition, &["simpleContent", "complexContent"]).unwrap_or_else(|| definition.clone());
    child(&holder, &["restriction", "extension", "list", "union"])
}

impl Schema {
    /// The type and those that it is derived from.
    pub(super) fn ancestry(&self, start: &Type) -> Vec<Type> {
        let base = |of: &Type| match of {
            Type::Defined(definition) => Some(self.type_in(&derivation(definition)?, "base")),
            Type::BuiltIn(_) => None,
        };
        let is_variety = |of: &Type| matches!(of, Type::Defined(it) if child(it, &["list", "union"]).is_some());
        let restricted = |of: &Type| if is_variety(of) { None } else { base(of) };
        std::iter::successors(Some(start.clone()), restricted).take(MAX_CHAIN).collect()
    }

    /// The built-in type at the root of a derivation, or `list`, or `union`.
    pub(super) fn primitive(&self, of: &Type) -> Str {
        match self.ancestry(of).pop() {
            Some(Type::BuiltIn(name)) => name,
            Some(Type::Defined(root)) => derivation(&root).map_or_else(|| "anyType".into(), |it| it.name()),
            None => Str::default(),
        }
    }

    pub(super) fn value_faults(&self, of: &Type, raw: &Str, depth: usize) -> Vec<(i64, String)> {
        let (ancestry, primitive) = (self.ancestry(of), self.primitive(of));
        let steps: Vec<_> =
            ancestry.iter().filter_map(|it| if let Type::Defined(it) = it { derivation(it) } else { None }).collect();
        let collapses = steps
            .iter()
            .filter_map(|step| child(step, &["whiteSpace"])?.attribute("value"))
            .any(|it| it == *"collapse");
        let value = if collapses { names::collapse(raw) } else { normalize(&primitive, raw) };
        let suits = |of: &Type, value: &Str| depth < MAX_CHAIN && self.value_faults(of, value, depth + 1).is_empty();
        let (is_valid, code, variety) = match (&primitive[..], steps.last()) {
            (b"list", Some(list)) => {
                let item = self.type_in(list, "itemType");
                (names::words(&value).all(|word| suits(&item, &word.into())), 1825, "list")
            }
            (b"union", Some(union)) => {
                let listed = union.attribute("memberTypes").unwrap_or_default();
                let named = names::words(&listed).filter_map(|name| self.type_named(&resolve(union, name), union));
                (named.chain(union.elements().map(Type::Defined)).any(|member| suits(&member, raw)), 1826, "union")
            }
            _ => (self.datatypes.admits(&primitive, &value) == Some(true), 1824, "atomic"),
        };
        if !is_valid {
            let label = match of {
                Type::BuiltIn(name) => format!("{variety} type 'xs:{name}'"),
                Type::Defined(it) if it.attribute("name").is_some() => {
                    format!("{variety} type '{}'", shown(&declared_name(it)))
                }
                Type::Defined(_) => format!("local {variety} type"),
            };
            return vec![(code, format!("'{raw}' is not a valid value of the {label}."))];
        }
        let mut faults = Vec::new();
        for step in &steps {
            let limits = |name: &'static str| {
                step.elements().filter(move |it| it.is_named(name)).filter_map(|it| it.attribute("value"))
            };
            let fault = |facet: &[u8], limit: &Str| self.datatypes.facet_fault(facet, limit, &primitive, &value);
            let bounds = step.elements().filter(|facet| !facet.is_named("pattern"));
            faults.extend(bounds.filter_map(|facet| fault(&facet.name(), &facet.attribute("value")?)));
            let members: Vec<_> = limits("enumeration").collect();
            if !members.is_empty() && members.iter().all(|member| compare(&primitive, member, &value).is_ne()) {
                let set = members.iter().map(|member| format!("'{member}'")).collect::<Vec<_>>().join(", ");
                faults.push((
                    1840,
                    format!("[facet 'enumeration'] The value '{value}' is not an element of the set {{{set}}}."),
                ));
            }
            let broken: Option<Vec<_>> = limits("pattern").map(|pattern| fault(b"pattern", &pattern)).collect();
            faults.extend(broken.and_then(|mut all| all.pop()));
        }
        faults
    }
}
