//! Elements and attributes against their declarations.

use std::fmt::Display;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_core::Str;

use super::values::{MAX_CHAIN, derivation};
use super::{Name, Schema, Type, child, declared_name, identity, is_set, name_of, resolve, schema_attribute, shown};
use crate::diagnostics::{Diagnostic, Level};
use crate::names;
use crate::tree::{Kind, Namespace, Node};
use crate::validation::MAX_DEPTH;
use crate::validation::datatypes::compare;
use crate::validation::pattern::{Pattern, UNBOUNDED};

const INSTANCE_NAMESPACE: &[u8] = b"http://www.w3.org/2001/XMLSchema-instance";
const PARTICLES: [&str; 4] = ["sequence", "choice", "all", "group"];

/// An element's declaration with its name, or a wildcard.
type Particle = (Option<Name>, Node);

/// What a complex type allows, with all that it inherits.
struct Shape {
    content: Pattern<Particle>,
    is_mixed: bool,
    is_simple: bool,
    /// The name, the use and the declaration.
    attributes: Vec<(Name, Node, Node)>,
    wildcards: Vec<Node>,
}

struct Validator<'a> {
    schema: &'a Schema,
    adds_defaults: bool,
    shapes: FxHashMap<usize, Rc<Shape>>,
    ids: FxHashSet<Str>,
    keys: identity::Keys,
    faults: Vec<Diagnostic>,
}

fn wildcard_admits(wildcard: &Node, uri: &Str) -> bool {
    let target = schema_attribute(wildcard, "targetNamespace");
    names::words(&wildcard.attribute("namespace").unwrap_or_else(|| "##any".into())).any(|word| match word {
        b"##any" => true,
        b"##other" => !uri.is_empty() && *uri != target,
        b"##local" => uri.is_empty(),
        b"##targetNamespace" => *uri == target,
        _ => word == &uri[..],
    })
}

fn expectation(content: &Pattern<Particle>) -> String {
    let label = |(name, wildcard): &Particle| match (name, wildcard.attribute("namespace").as_deref()) {
        (Some(name), _) => shown(name),
        (_, Some(b"##other")) => format!("##other{{{}}}*", schema_attribute(wildcard, "targetNamespace")),
        _ => "{*}*".into(),
    };
    match content.expected().iter().take(10).map(label).collect::<Vec<_>>() {
        // libxml2 names nothing for an `all` group that is complete.
        labels if labels.is_empty() || (matches!(content, Pattern::Interleave(_)) && content.may_end()) => {
            String::new()
        }
        labels => format!(" Expected is {}( {} ).", if labels.len() > 1 { "one of " } else { "" }, labels.join(", ")),
    }
}

impl Schema {
    /// `adds_defaults` has missing attributes created.
    pub fn validate(&self, root: Option<Node>, adds_defaults: bool) -> Vec<Diagnostic> {
        let Some(root) = root else {
            return vec![Diagnostic::new(Level::Error, 1872, "The document has no document element.")];
        };
        let (shapes, ids, keys, faults) = Default::default();
        let mut validator = Validator { schema: self, adds_defaults, shapes, ids, keys, faults };
        match self.global("element", &root) {
            Some(declaration) => validator.element(&root, &declaration, 0),
            None => validator.fault(&root, 1845, "No matching global declaration available for the validation root."),
        }
        validator.faults
    }

    fn global(&self, kind: &str, node: &Node) -> Option<Node> {
        self.component(kind.into(), &name_of(node), node)
    }

    fn head_of(&self, declaration: &Node) -> Option<Node> {
        self.component(
            "element".into(),
            &resolve(declaration, &declaration.attribute("substitutionGroup")?),
            declaration,
        )
    }

    fn heads(&self, declaration: &Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(declaration.clone()), |it| self.head_of(it)).take(MAX_CHAIN)
    }

    /// `within` holds the groups around it, so that one that contains itself matches nothing.
    fn particle(&self, node: &Node, within: &mut Vec<Node>) -> Pattern<Particle> {
        let Some(term) = self.referent(node).filter(|term| !within.contains(term)) else { return Pattern::Impossible };
        within.push(term.clone());
        let mut parts = || term.elements().map(|part| self.particle(&part, within)).collect::<Vec<_>>();
        let once = match &term.name()[..] {
            b"element" => Pattern::Leaf((Some(declared_name(&term)), term.clone())),
            b"any" => Pattern::Leaf((None, term.clone())),
            b"choice" => Pattern::choice(parts()),
            b"all" => Pattern::interleave(parts()),
            _ => Pattern::sequence(parts()),
        };
        within.pop();
        let bound =
            |name| node.attribute(name).map_or(1, |bound| bound.to_string().trim().parse().unwrap_or(UNBOUNDED));
        once.repeat(bound("minOccurs"), bound("maxOccurs"))
    }

    fn gather_attributes(&self, holder: &Node, shape: &mut Shape, seen: &mut Vec<Node>) {
        for (declaration, usage) in holder.elements().filter_map(|usage| Some((self.referent(&usage)?, usage))) {
            match &usage.name()[..] {
                b"anyAttribute" => shape.wildcards.push(usage),
                b"attributeGroup" if !seen.contains(&declaration) => {
                    seen.push(declaration.clone());
                    self.gather_attributes(&declaration, shape, seen);
                }
                b"attribute" => {
                    let name = declared_name(&declaration);
                    shape.attributes.retain(|inherited| inherited.0 != name);
                    if usage.attribute("use").is_none_or(|it| it != *"prohibited") {
                        shape.attributes.push((name, usage, declaration));
                    }
                }
                _ => {}
            }
        }
    }

    fn shape(&self, of: &Type) -> Shape {
        let mut shape = Shape {
            content: Pattern::Empty,
            is_mixed: false,
            is_simple: true,
            attributes: Vec::new(),
            wildcards: Vec::new(),
        };
        for ancestor in self.ancestry(of).iter().rev() {
            let Type::Defined(definition) = ancestor else { continue };
            if definition.is_named("simpleType") {
                continue;
            }
            let body = derivation(definition).unwrap_or_else(|| definition.clone());
            let own =
                child(&body, &PARTICLES).map_or(Pattern::Empty, |particle| self.particle(&particle, &mut Vec::new()));
            if !body.is_named("extension") {
                (shape.content, shape.is_mixed, shape.wildcards) = (Pattern::Empty, false, Vec::new());
            }
            shape.content = Pattern::sequence(vec![shape.content, own]);
            shape.is_mixed |= is_set(definition, "mixed") || definition.elements().any(|it| is_set(&it, "mixed"));
            shape.is_simple = child(definition, &["simpleContent"]).is_some();
            self.gather_attributes(&body, &mut shape, &mut Vec::new());
        }
        shape
    }
}

impl Validator<'_> {
    fn fault(&mut self, node: &Node, code: i64, words: impl Display) {
        let element = node.lineage().find(Node::is_element).unwrap_or_else(|| node.clone());
        let attribute = if node.kind() == Kind::Attribute {
            format!(", attribute '{}'", shown(&name_of(node)))
        } else {
            String::new()
        };
        self.faults.push(Diagnostic::about(
            &element,
            code,
            format_args!("Element '{}'{attribute}: {words}", shown(&name_of(&element))),
        ));
    }

    fn value(&mut self, node: &Node, value: &Str, of: &Type, fixed: Option<Str>) {
        for (code, words) in self.schema.value_faults(of, value, 0) {
            self.fault(node, code, words);
        }
        let primitive = self.schema.primitive(of);
        if let Some(fixed) = fixed.filter(|fixed| compare(&primitive, fixed, value).is_ne()) {
            self.fault(
                node,
                1874,
                format_args!("The value '{value}' does not match the fixed value constraint '{fixed}'."),
            );
        }
        if primitive == *"ID" && node.kind() == Kind::Attribute {
            node.set_id(true);
            if !self.ids.insert(names::collapse(value)) {
                self.fault(node, 1824, format_args!("'{value}' is not a valid value of the atomic type 'xs:ID'."));
            }
        }
    }

    fn type_of(&mut self, element: &Node, declaration: &Node) -> Option<Type> {
        let has_type =
            |it: &Node| it.attribute("type").is_some() || child(it, &["simpleType", "complexType"]).is_some();
        let typed = self.schema.heads(declaration).find(has_type).unwrap_or_else(|| declaration.clone());
        let declared = self.schema.type_in(&typed, "type");
        let Some(asked) = element.attribute_in(INSTANCE_NAMESPACE, b"type") else { return Some(declared) };
        let name = resolve(element, &asked.text());
        let is_declared = |ancestor: &Type| match (ancestor, &declared) {
            (Type::Defined(ancestor), Type::Defined(declared)) => ancestor == declared,
            (_, declared) => matches!(declared, Type::BuiltIn(_)),
        };
        let found =
            self.schema.type_named(&name, element).filter(|it| self.schema.ancestry(it).iter().any(is_declared));
        if found.is_none() {
            self.fault(
                &asked,
                1850,
                format_args!(
                    "The QName value '{}' of the xsi:type attribute does not resolve to a type definition.",
                    shown(&name)
                ),
            );
        }
        found
    }

    fn element(&mut self, element: &Node, declaration: &Node, depth: usize) {
        if depth > MAX_DEPTH {
            return self.fault(element, 1818, "The document is nested too deeply to be validated.");
        }
        if is_set(declaration, "abstract") {
            return self.fault(element, 1846, "The element declaration is abstract.");
        }
        let Some(of) = self.type_of(element, declaration) else { return };
        let key = match &of {
            Type::BuiltIn(name) if *name == *"anyType" => return self.lax_children(element, depth),
            Type::BuiltIn(_) => 0,
            Type::Defined(it) if is_set(it, "abstract") => {
                return self.fault(element, 1876, "The type definition is abstract.");
            }
            Type::Defined(definition) => definition.address(),
        };
        let shape = self.shapes.entry(key).or_insert_with(|| Rc::new(self.schema.shape(&of))).clone();
        self.attributes(element, &shape);
        let is_nil =
            element.attribute_in(INSTANCE_NAMESPACE, b"nil").is_some_and(|it| matches!(&it.text()[..], b"true" | b"1"));
        if is_nil && !is_set(declaration, "nillable") {
            self.fault(element, 1847, "The element is not 'nillable'.");
        } else if is_nil {
            if element.children().any(|child| child.is_element() || child.is_text()) {
                self.fault(
                    element,
                    1848,
                    "Neither character nor element content is allowed, because the element was 'nilled'.",
                );
            }
        } else if shape.is_simple {
            if element.elements().next().is_some() {
                self.fault(element, 1828, "Element content is not allowed, because the type definition is simple.");
            }
            let fixed = declaration.attribute("fixed");
            let given = Some(element.own_text()).filter(|text| !text.is_empty());
            let value = given.or_else(|| declaration.attribute("default")).or(fixed.clone()).unwrap_or_default();
            self.value(element, &value, &of, fixed);
        } else {
            self.children(element, &shape, depth);
        }
        identity::check(declaration, element, &mut self.keys, &mut self.faults);
    }

    fn lax_children(&mut self, element: &Node, depth: usize) {
        for child in element.elements() {
            match self.schema.global("element", &child) {
                Some(declaration) => self.element(&child, &declaration, depth + 1),
                None if depth < MAX_DEPTH => self.lax_children(&child, depth + 1),
                None => {}
            }
        }
    }

    fn attributes(&mut self, element: &Node, shape: &Shape) {
        let mut strays = Vec::new();
        for attribute in element.attributes().filter(|it| !it.is_in(INSTANCE_NAMESPACE) && it.as_binding().is_none()) {
            let name = name_of(&attribute);
            let wildcard = shape.wildcards.iter().find(|wildcard| wildcard_admits(wildcard, &name.0));
            let (fixed, declaration) = match (shape.attributes.iter().find(|it| it.0 == name), wildcard) {
                (Some((_, usage, declaration)), _) => (usage.attribute("fixed"), declaration.clone()),
                (_, Some(wildcard)) => match self.declaration_through(wildcard, "attribute", &attribute) {
                    Some(declaration) => (None, declaration),
                    None => continue,
                },
                _ => {
                    strays.push(attribute);
                    continue;
                }
            };
            let of = self.schema.type_in(&declaration, "type");
            self.value(&attribute, &attribute.text(), &of, fixed.or(declaration.attribute("fixed")));
        }
        for stray in strays {
            self.fault(&stray, 1866, format_args!("The attribute '{}' is not allowed.", shown(&name_of(&stray))));
        }
        for (name, usage, declaration) in
            shape.attributes.iter().filter(|it| element.attribute_in(&it.0.0, &it.0.1).is_none())
        {
            let default =
                || [usage, declaration].iter().find_map(|it| it.attribute("default").or(it.attribute("fixed")));
            if usage.attribute("use").is_some_and(|it| it == *"required") {
                self.fault(element, 1868, format_args!("The attribute '{}' is required but missing.", shown(name)));
            } else if self.adds_defaults
                && let Some(value) = default()
            {
                let bound = || {
                    element
                        .binding_of_uri(&name.0, Kind::Attribute)
                        .unwrap_or_else(|| element.declare_afresh(&Namespace::new("p", &name.0)))
                };
                element.set_attribute((!name.0.is_empty()).then(bound), &name.1, value);
            }
        }
    }

    /// What to validate a node against that a wildcard has matched.
    fn declaration_through(&mut self, wildcard: &Node, kind: &str, node: &Node) -> Option<Node> {
        let mode = wildcard.attribute("processContents").unwrap_or_else(|| "strict".into());
        let declaration = if mode != *"skip" { self.schema.global(kind, node) } else { None };
        if declaration.is_none() && mode == *"strict" {
            self.fault(
                node,
                1845,
                format_args!("No matching global {kind} declaration available, but demanded by the strict wildcard."),
            );
        }
        declaration
    }

    fn children(&mut self, element: &Node, shape: &Shape, depth: usize) {
        let mut content = shape.content.clone();
        let is_empty = content == Pattern::Empty;
        for child in element.children() {
            if child.is_text() && !shape.is_mixed && is_empty {
                self.fault(element, 1841, "Character content is not allowed, because the content type is empty.");
            } else if child.is_text() && !shape.is_mixed && !names::is_blank(&child.value()) {
                self.fault(element, 1843, "Character content other than whitespace is not allowed because the content type is 'element-only'.");
            }
            if !child.is_element() {
                continue;
            }
            if is_empty && !shape.is_mixed {
                return self.fault(element, 1841, "Element content is not allowed, because the content type is empty.");
            }
            let (name, global) = (name_of(&child), self.schema.global("element", &child));
            let heads: Vec<_> = global.iter().flat_map(|global| self.schema.heads(global)).collect();
            let mut matched = None;
            let rest = content.after(&mut |(declared, node)| {
                let found = match declared {
                    Some(declared) if *declared == name => Some(node.clone()),
                    Some(_) => {
                        if heads.contains(node) {
                            global.clone()
                        } else {
                            None
                        }
                    }
                    None => wildcard_admits(node, &name.0).then(|| node.clone()),
                };
                matched = matched.take().or(found.clone());
                found.is_some()
            });
            let Some(matched) = matched else {
                return self.fault(
                    &child,
                    1871,
                    format_args!("This element is not expected.{}", expectation(&content)),
                );
            };
            let declaration = if matched.is_named("any") {
                self.declaration_through(&matched, "element", &child)
            } else {
                Some(matched)
            };
            if let Some(declaration) = declaration {
                self.element(&child, &declaration, depth + 1);
            }
            content = rest;
        }
        if !content.may_end() {
            self.fault(element, 1871, format_args!("Missing child element(s).{}", expectation(&content)));
        }
    }
}
