//! Canonical XML 1.0, inclusive and exclusive.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use sengi_core::error::{argument_error, argument_type_error, error, notice};
use sengi_core::{Array, Object, OrFalse, Str, Throws, Value, builtin};
use sengi_ext_libxml::names::XML_NAMESPACE;
use sengi_ext_libxml::serialize::escape;
use sengi_ext_libxml::tree::{Edge, Kind, Node};
use sengi_ext_libxml::{resources, xpath};

use crate::documents::require_path;
use crate::objects::node_of;

/// URIs by prefix.
type Scope = BTreeMap<Vec<u8>, Str>;

struct Canonical {
    out: Vec<u8>,
    is_exclusive: bool,
    has_comments: bool,
    inclusive_prefixes: Vec<Str>,
    top: Node,
    /// The nodes that a query has chosen, and the elements with the prefixes of its namespace nodes.
    chosen: Option<FxHashSet<(usize, Option<Str>)>>,
    /// What has been declared in the output, for each open element.
    rendered: Vec<Scope>,
}

struct Prefixes(Array);

impl xpath::Environment for Prefixes {
    fn namespace(&self, prefix: &[u8]) -> Option<Str> {
        self.0.get(prefix)?.into_str()
    }
}

impl Canonical {
    fn shows(&self, node: &Node) -> bool {
        self.chosen.as_ref().is_none_or(|chosen| chosen.contains(&(node.address(), None)))
    }

    fn put(&mut self, parts: &[&[u8]]) {
        self.out.extend(parts.iter().copied().flatten());
    }

    fn attribute(&mut self, name: &[u8], value: &[u8]) {
        self.put(&[b" ", name, b"=\""]);
        escape(&mut self.out, value, |byte| match byte {
            b'"' => Some("&quot;"),
            b'\t' => Some("&#x9;"),
            b'\n' => Some("&#xA;"),
            b'>' => None,
            _ => in_text(byte),
        });
        self.out.push(b'"');
    }

    fn start_tag(&mut self, element: &Node) {
        let mut attributes: Vec<_> =
            element.attributes().filter(|it| self.shows(it) && it.as_binding().is_none()).collect();
        let is_orphan = *element == self.top || element.parent().is_some_and(|parent| !self.shows(&parent));
        if is_orphan && !self.is_exclusive {
            for inherited in
                element.lineage().skip(1).flat_map(|it| it.attributes()).filter(|it| it.is_in(XML_NAMESPACE.as_bytes()))
            {
                if attributes.iter().all(|own| own.qualified_name() != inherited.qualified_name()) {
                    attributes.push(inherited);
                }
            }
        }
        attributes.sort_by_cached_key(|attribute| (attribute.uri().to_vec(), attribute.name().to_vec()));
        let mut wanted = Scope::new();
        for binding in element.bindings_in_scope() {
            let is_listed = self
                .inclusive_prefixes
                .iter()
                .any(|it| *it == binding.prefix || (*it == *"#default" && binding.prefix.is_empty()));
            if !self.is_exclusive || is_listed {
                wanted.insert(binding.prefix.to_vec(), binding.uri.clone());
            }
        }
        for user in attributes.iter().filter(|it| it.namespace().is_some()).chain([element]) {
            if user.namespace().is_some() || self.is_exclusive {
                wanted.insert(user.prefix().to_vec(), user.uri());
            }
        }
        self.put(&[b"<", &element.qualified_name()]);
        let mut scope = self.rendered.last().cloned().unwrap_or_default();
        for (prefix, uri) in wanted {
            let is_chosen =
                self.chosen.as_ref().is_none_or(|it| it.contains(&(element.address(), Some(prefix[..].into()))));
            if prefix != b"xml"
                && (is_chosen || self.is_exclusive)
                && scope.get(&prefix).cloned().unwrap_or_default() != uri
            {
                self.attribute(&[&b"xmlns"[..], if prefix.is_empty() { b"" } else { b":" }, &prefix].concat(), &uri);
                scope.insert(prefix, uri);
            }
        }
        self.rendered.push(scope);
        for attribute in attributes {
            self.attribute(&attribute.qualified_name(), &attribute.text());
        }
        self.out.push(b'>');
    }

    /// Outside the document's element, each stands on a line of its own.
    fn aside(&mut self, node: &Node, parts: &[&[u8]]) {
        let is_outside = node.parent().is_some_and(|parent| parent.kind() == Kind::Document);
        let is_after = is_outside && node.preceding_siblings().any(|it| it.is_element());
        self.put(&[
            if is_after { b"\n" } else { b"" },
            &parts.concat(),
            if is_outside && !is_after { b"\n" } else { b"" },
        ]);
    }

    fn write(&mut self) {
        if self.top.kind() == Kind::Attribute {
            return self.attribute(&self.top.qualified_name(), &self.top.text());
        }
        for edge in self.top.edges() {
            match edge {
                Edge::Open(node) if self.shows(&node) => match node.kind() {
                    Kind::Element => self.start_tag(&node),
                    Kind::Text | Kind::Cdata | Kind::EntityReference => escape(&mut self.out, &node.text(), in_text),
                    Kind::Comment if self.has_comments => self.aside(&node, &[b"<!--", &node.value(), b"-->"]),
                    Kind::Instruction if node.value().is_empty() => self.aside(&node, &[b"<?", &node.name(), b"?>"]),
                    Kind::Instruction => self.aside(&node, &[b"<?", &node.name(), b" ", &node.value(), b"?>"]),
                    _ => {}
                },
                Edge::Close(node) if node.is_element() && self.shows(&node) => {
                    self.rendered.pop();
                    self.put(&[b"</", &node.qualified_name(), b">"]);
                }
                _ => {}
            }
        }
    }
}

fn in_text(byte: u8) -> Option<&'static str> {
    if byte == b'\r' { Some("&#xD;") } else { sengi_ext_libxml::serialize::in_text(byte) }
}

fn query(node: &Node, options: &Array) -> Throws<FxHashSet<(usize, Option<Str>)>> {
    let query = options.get("query").ok_or_else(|| argument_error(3, "must have a \"query\" key"))?;
    let mistyped =
        || argument_type_error(3, format_args!("\"query\" option must be a string, {} given", query.value_name()));
    let prefixes = Prefixes(options.get("namespaces").and_then(Value::into_array).unwrap_or_default());
    let Ok(xpath::Object::Nodes(nodes)) = xpath::evaluate(query.as_str().ok_or_else(mistyped)?, node, &prefixes)?
    else {
        return Err(error("XPath query did not return a nodeset"));
    };
    let key = |node: &Node| match node.parent() {
        Some(element) if node.kind() == Kind::Namespace => (element.address(), Some(node.name())),
        _ => (node.address(), None),
    };
    Ok(nodes.iter().map(key).collect())
}

#[builtin(hidden)]
fn dom_c14n(
    node: &Object,
    is_exclusive: bool,
    has_comments: bool,
    xpath: Option<&Array>,
    prefixes: Option<&Array>,
) -> Throws<Vec<u8>> {
    let node = node_of(node)?;
    let document = node.document().ok_or_else(|| error("Node must be associated with a document"))?;
    let chosen = xpath.map(|options| query(&node, options)).transpose()?;
    if prefixes.is_some() && !is_exclusive {
        notice("Inclusive namespace prefixes only allowed in exclusive mode.")?;
    }
    let inclusive_prefixes = prefixes.iter().flat_map(|all| all.iter()).filter_map(|(_, it)| it.into_str()).collect();
    let top = if chosen.is_some() { document.root.clone() } else { Node::clone(&node) };
    let mut canonical = Canonical {
        out: Vec::new(),
        is_exclusive,
        has_comments,
        inclusive_prefixes,
        top,
        chosen,
        rendered: Vec::new(),
    };
    if document.root.contains(&node) {
        canonical.write();
    }
    Ok(canonical.out)
}

#[builtin(hidden)]
fn dom_c14n_file(
    node: &Object,
    path: &[u8],
    is_exclusive: bool,
    has_comments: bool,
    xpath: Option<&Array>,
    prefixes: Option<&Array>,
) -> Throws<OrFalse<usize>> {
    require_path(path)?;
    resources::write(path, &dom_c14n(node, is_exclusive, has_comments, xpath, prefixes)?).map(OrFalse)
}
