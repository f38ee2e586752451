//! Validity against a DTD.

use rustc_hash::FxHashSet;
use sengi_core::Str;

use super::pattern::{Pattern, UNBOUNDED};
use crate::diagnostics::Diagnostic;
use crate::dtd::{AttributeType, Content, Dtd, Model, Term};
use crate::names;
use crate::tree::{Document, Edge, Kind, Node};

fn pattern(model: &Model) -> Pattern<Str> {
    let once = match &model.term {
        Term::Name(name) => Pattern::Leaf(name.clone()),
        Term::Sequence(parts) => Pattern::sequence(parts.iter().map(pattern).collect()),
        Term::Choice(parts) => Pattern::choice(parts.iter().map(pattern)),
    };
    let least = u32::from(matches!(model.repetition, "" | "+"));
    once.repeat(least, if matches!(model.repetition, "" | "?") { 1 } else { UNBOUNDED })
}

fn content_fault(element: &Node, name: &Str, dtd: &Dtd) -> Option<(i64, String)> {
    match dtd.elements.get(name) {
        None => Some((534, format!("No declaration for element {name}"))),
        Some(Content::Any) => None,
        Some(Content::Empty) => {
            element.first_child().map(|_| (528, format!("Element {name} was declared EMPTY this one has content")))
        }
        Some(Content::Mixed(allowed)) => {
            let stray = element.elements().map(|child| child.qualified_name()).find(|it| !allowed.contains(it))?;
            Some(match allowed.len() {
                1 => (529, format!("Element {name} was declared #PCDATA but contains non text nodes")),
                _ => (515, format!("Element {stray} is not declared in {name} list of possible children")),
            })
        }
        Some(Content::Children(model)) => {
            let label = |child: Node| match child.kind() {
                Kind::Element => Some(child.qualified_name()),
                Kind::Text | Kind::Cdata if !names::is_blank(&child.value()) => Some("CDATA".into()),
                _ => None,
            };
            let found: Vec<Str> = element.children().filter_map(label).collect();
            if found.iter().fold(pattern(model), |left, name| left.after(&mut |leaf| leaf == name)).may_end() {
                return None;
            }
            let expected = if let Term::Name(only) = &model.term {
                format!("({only}){}", model.repetition)
            } else {
                model.to_string()
            };
            let found = found.iter().map(Str::to_string).collect::<Vec<_>>().join(" ");
            let found = if element.first_child().is_some() { format!("({found})") } else { found };
            Some((504, format!("Element {name} content does not follow the DTD, expecting {expected}, got {found}")))
        }
    }
}

pub fn validate(document: &Document, dtd: &Dtd) -> Vec<Diagnostic> {
    check(document, dtd, document.root.descendants())
}

/// The same, with the faults in the order of the end tags.
pub fn validate_as_parsed(document: &Document, dtd: &Dtd) -> Vec<Diagnostic> {
    check(
        document,
        dtd,
        document.root.edges().filter_map(|edge| if let Edge::Close(node) = edge { Some(node) } else { None }),
    )
}

fn check(document: &Document, dtd: &Dtd, nodes: impl Iterator<Item = Node>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    let mut ids = FxHashSet::default();
    let mut references = Vec::new();
    if let Some((root, doctype)) = document.element().zip(document.doctype())
        && !root.has_qualified_name(&doctype.name())
    {
        let message = format!("root and DTD name do not match '{}' and '{}'", root.name(), doctype.name());
        faults.push(Diagnostic::about(&root, 531, message));
    }
    for element in nodes.filter(Node::is_element) {
        let mut fault = |code, message: String| faults.push(Diagnostic::about(&element, code, message));
        let owner = element.qualified_name();
        if let Some((code, message)) = content_fault(&element, &owner, dtd) {
            fault(code, message);
        }
        let mut given: Vec<_> = element.attributes().map(|it| (it.qualified_name(), it.text())).collect();
        given.extend(element.declarations().iter().map(|binding| (binding.attribute_name(), binding.uri.clone())));
        for rule in dtd.attributes_of(&owner) {
            if rule.is_required && given.iter().all(|(name, _)| *name != rule.name) {
                fault(518, format!("Element {owner} does not carry attribute {}", rule.name));
            }
        }
        for (name, value) in given {
            let Some(rule) = dtd.attribute(&owner, &name) else {
                fault(533, format!("No declaration for attribute {name} of element {owner}"));
                continue;
            };
            let is_well_formed = match rule.kind {
                AttributeType::Text | AttributeType::OneOf(_) => true,
                AttributeType::Token => names::is_token(&value),
                AttributeType::Tokens => value.split(|&byte| byte == b' ').all(names::is_token),
                AttributeType::Names | AttributeType::References => {
                    value.split(|&byte| byte == b' ').all(names::is_name)
                }
                _ => names::is_name(&value),
            };
            if !is_well_formed {
                fault(502, format!("Syntax of value for attribute {name} of {owner} is not valid"));
            }
            if let Some(fixed) = rule.default.as_ref().filter(|fixed| rule.is_fixed && **fixed != value) {
                fault(500, format!("Value for attribute {name} of {owner} is different from default \"{fixed}\""));
                fault(502, format!("Value for attribute {name} of {owner} must be \"{fixed}\""));
            }
            match &rule.kind {
                AttributeType::OneOf(values) if !values.contains(&value) => {
                    fault(
                        502,
                        format!("Value \"{value}\" for attribute {name} of {owner} is not among the enumerated set"),
                    );
                }
                AttributeType::Id if !ids.insert(value.clone()) => fault(513, format!("ID {value} already defined")),
                AttributeType::Reference | AttributeType::References => references.push((element.clone(), name, value)),
                _ => {}
            }
        }
    }
    for (element, name, value) in references {
        for id in names::words(&value).filter(|id| !ids.contains(*id)).map(Str::from) {
            faults.push(Diagnostic::about(
                &element,
                536,
                format!("IDREF attribute {name} references an unknown ID \"{id}\""),
            ));
        }
    }
    faults
}
