//! XML Schema 1.0. A schema's components are the elements of its documents, which are read as they are needed.

mod elements;
mod identity;
mod values;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use sengi_core::{Str, Throws};

use super::Source;
use super::datatypes::Datatypes;
use crate::diagnostics::{Diagnostic, Level};
use crate::tree::{Document, Node};
use crate::{names, uri};

const SCHEMA_NAMESPACE: &str = "http://www.w3.org/2001/XMLSchema";

/// A namespace and a local name.
type Name = (Str, Str);

#[derive(Clone)]
enum Type {
    BuiltIn(Str),
    Defined(Node),
}

#[derive(Default)]
pub struct Schema {
    documents: Vec<Rc<Document>>,
    /// By their kind, which is `type` for both sorts of type. A redefinition comes after what it redefines.
    components: FxHashMap<(Str, Name), Vec<Node>>,
    datatypes: Datatypes,
}

fn shown((uri, local): &Name) -> String {
    if uri.is_empty() { local.to_string() } else { format!("{{{uri}}}{local}") }
}

fn name_of(node: &Node) -> Name {
    (node.uri(), node.name())
}

fn child(node: &Node, names: &[&str]) -> Option<Node> {
    node.elements().find(|child| names.iter().any(|name| child.is_named(name)))
}

fn is_set(node: &Node, attribute: &str) -> bool {
    node.attribute(attribute).is_some_and(|value| matches!(value.trim_ascii(), b"true" | b"1"))
}

fn schema_attribute(node: &Node, name: &str) -> Str {
    node.top().elements().next().and_then(|schema| schema.attribute(name)).unwrap_or_default()
}

fn resolve(node: &Node, name: &[u8]) -> Name {
    let (prefix, local) = names::split(name.trim_ascii());
    (node.binding_of_prefix(prefix.unwrap_or_default()).map(|it| it.uri.clone()).unwrap_or_default(), local.into())
}

/// The name that a declaration or a definition gives.
fn declared_name(node: &Node) -> Name {
    let is_global = node.parent().is_some_and(|parent| parent.is_named("schema") || parent.is_named("redefine"));
    let form = node.attribute("form").unwrap_or_else(|| schema_attribute(node, &format!("{}FormDefault", node.name())));
    let uri =
        if is_global || form == *"qualified" { schema_attribute(node, "targetNamespace") } else { Str::default() };
    (uri, node.attribute("name").unwrap_or_default())
}

impl Schema {
    /// Reports what is wrong with a schema that it cannot give.
    pub fn load(source: Source) -> Throws<Option<Schema>> {
        let mut schema = Schema::default();
        let fault = |code, message: String| Diagnostic::new(Level::Error, code, message).report().map(|()| None);
        let Some(text) = source.fetch()? else {
            return fault(1757, format!("Failed to locate the main schema resource at '{}'.", source.name()));
        };
        if !schema.add(source, &text, None)? {
            return Ok(None);
        }
        let faults = schema.dangling_references();
        faults.iter().try_for_each(Diagnostic::report)?;
        Ok(faults.is_empty().then_some(schema))
    }

    /// A document without a namespace takes on that of the one that includes it.
    fn add(&mut self, source: Source, text: &[u8], including: Option<Str>) -> Throws<bool> {
        let fault = |code, message: String| Diagnostic::new(Level::Error, code, message).report().map(|()| false);
        let Some(document) = source.parse(text)? else {
            return fault(3067, format!("Failed to parse the XML resource '{}'.", source.name()));
        };
        let Some(root) = document.element().filter(|root| name_of(root) == (SCHEMA_NAMESPACE.into(), "schema".into()))
        else {
            return fault(1772, format!("The XML document '{}' is not a schema document.", source.name()));
        };
        if let Some(namespace) = including
            && root.attribute("targetNamespace").is_none()
        {
            root.declare(&crate::tree::Namespace::new("", &namespace));
            root.set_attribute(None, &"targetNamespace".into(), namespace);
        }
        for annotation in root.descendants().filter(|node| node.is_named("annotation")).collect::<Vec<_>>() {
            annotation.detach();
        }
        self.documents.push(document);
        for node in root.elements() {
            if let Some(location) = node.attribute("schemaLocation")
                && !self.add_referenced(&node, &location)?
            {
                return Ok(false);
            }
            let redefined = node.is_named("redefine").then(|| node.elements());
            for component in std::iter::once(node.clone()).chain(redefined.into_iter().flatten()) {
                let kind = if component.name().ends_with(b"Type") { "type".into() } else { component.name() };
                self.components.entry((kind, declared_name(&component))).or_default().push(component);
            }
        }
        Ok(true)
    }

    fn add_referenced(&mut self, reference: &Node, location: &Str) -> Throws<bool> {
        let url = uri::resolve(location, reference.base_uri().as_ref());
        let known_as = Some(uri::of_path(&url));
        if self.documents.iter().any(|document| *document.url.borrow() == known_as) {
            return Ok(true);
        }
        let is_import = reference.is_named("import");
        if let Some(text) = Source::File(&url).fetch()? {
            return self.add(
                Source::File(&url),
                &text,
                (!is_import).then(|| schema_attribute(reference, "targetNamespace")),
            );
        }
        let (level, code, words) = match is_import {
            true => {
                (Level::Warning, 3084, format!("Failed to locate a schema at location '{url}'. Skipping the import."))
            }
            false => (Level::Error, 3050, format!("Failed to load the document '{url}' for inclusion.")),
        };
        let message = format!("Element '{}': {words}", shown(&name_of(reference)));
        Diagnostic { level, ..Diagnostic::about(reference, code, message) }.report().map(|()| is_import)
    }

    fn dangling_references(&self) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        for node in self.documents.iter().flat_map(|document| document.root.descendants()) {
            for attribute in ["type", "base", "itemType", "ref"] {
                let Some(name) = node.attribute(attribute).map(|name| resolve(&node, &name)) else { continue };
                let (is_known, what) = match attribute {
                    "ref" => (self.referent(&node).is_some(), format!("{} declaration", node.name())),
                    _ => (self.type_named(&name, &node).is_some(), "type definition".into()),
                };
                if !is_known {
                    let (owner, name) = (shown(&name_of(&node)), shown(&name));
                    let words = format!("The QName value '{name}' does not resolve to a(n) {what}.");
                    faults.push(Diagnostic::about(
                        &node,
                        3004,
                        format!("Element '{owner}', attribute '{attribute}': {words}"),
                    ));
                }
            }
        }
        faults
    }

    /// Within a redefinition, its own name means what it redefines.
    fn component(&self, kind: Str, name: &Name, user: &Node) -> Option<Node> {
        let versions = self.components.get(&(kind, name.clone()))?;
        let own =
            versions.iter().position(|it| it.parent().is_some_and(|it| it.is_named("redefine")) && it.contains(user));
        versions[..own.unwrap_or(versions.len())].last().cloned()
    }

    /// What its `ref` names, or else the node itself.
    fn referent(&self, node: &Node) -> Option<Node> {
        node.attribute("ref")
            .map_or(Some(node.clone()), |name| self.component(node.name(), &resolve(node, &name), node))
    }

    fn type_named(&self, name: &Name, user: &Node) -> Option<Type> {
        if name.0 == *SCHEMA_NAMESPACE && self.datatypes.admits(&name.1, b"").is_some() {
            return Some(Type::BuiltIn(name.1.clone()));
        }
        self.component("type".into(), name, user).map(Type::Defined)
    }

    /// The type that a node names in that attribute, or holds.
    fn type_in(&self, node: &Node, attribute: &str) -> Type {
        let named = node.attribute(attribute).and_then(|name| self.type_named(&resolve(node, &name), node));
        let own = || child(node, &["simpleType", "complexType"]).map(Type::Defined);
        named.or_else(own).unwrap_or_else(|| Type::BuiltIn("anyType".into()))
    }
}
