//! `unique`, `key` and `keyref`.

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_core::Str;

use super::{child, name_of, schema_attribute, shown};
use crate::diagnostics::Diagnostic;
use crate::names;
use crate::tree::Node;
use crate::xpath::{self, Environment, Object};

/// The values that each constraint has selected so far, by its name.
pub type Keys = FxHashMap<Str, FxHashSet<Vec<Str>>>;

struct Scope<'a>(&'a Node);

impl Environment for Scope<'_> {
    fn namespace(&self, prefix: &[u8]) -> Option<Str> {
        self.0.binding_of_prefix(prefix).map(|binding| binding.uri.clone())
    }
}

fn select(path: &Node, from: &Node) -> Vec<Node> {
    match xpath::evaluate(&path.attribute("xpath").unwrap_or_default(), from, &Scope(path)) {
        Ok(Ok(Object::Nodes(nodes))) => nodes,
        _ => Vec::new(),
    }
}

pub fn check(declaration: &Node, element: &Node, keys: &mut Keys, faults: &mut Vec<Diagnostic>) {
    let mut constraints: Vec<_> =
        declaration.elements().filter_map(|it| Some((child(&it, &["selector"])?, it))).collect();
    constraints.sort_by_key(|(_, constraint)| constraint.is_named("keyref"));
    for (selector, constraint) in constraints {
        let name = constraint.attribute("name").unwrap_or_default();
        let label = shown(&(schema_attribute(&constraint, "targetNamespace"), name.clone()));
        let (kind, mut seen) = (constraint.name(), FxHashSet::default());
        for target in select(&selector, element) {
            let fields = constraint.elements().filter(|field| field.is_named("field"));
            let key: Option<Vec<_>> = fields.map(|field| select(&field, &target).first().map(Node::text)).collect();
            let listed = |key: &[Str]| key.iter().map(|part| format!("'{part}'")).collect::<Vec<_>>().join(", ");
            let words = match (key, constraint.attribute("refer")) {
                (None, _) if kind == *"key" => {
                    format!("Not all fields of key identity-constraint '{label}' evaluate to a node.")
                }
                (Some(key), Some(refer))
                    if keys.get(names::split(&refer).1).is_none_or(|known| !known.contains(&key)) =>
                {
                    format!("No match found for key-sequence [{}] of keyref '{label}'.", listed(&key))
                }
                (Some(key), None) if !seen.insert(key.clone()) => {
                    format!("Duplicate key-sequence [{}] in {kind} identity-constraint '{label}'.", listed(&key))
                }
                _ => continue,
            };
            faults.push(Diagnostic::about(&target, 1877, format!("Element '{}': {words}", shown(&name_of(&target)))));
        }
        keys.entry(name).or_default().extend(seen);
    }
}
