//! Start tags and end tags, with their namespaces.

use rustc_hash::FxHashSet;
use sengi_core::Str;

use super::{Attribute, Event, Name, OpenElement, Parsed, Parser, Stage, Stop, Tag};
use crate::diagnostics::Level;
use crate::dtd::AttributeType;
use crate::names::{self, XML_NAMESPACE};
use crate::options::LIBXML_NSCLEAN;
use crate::tree::Namespace;
use crate::uri;

/// Up to so many attributes are compared with each other, which is quicker than hashing them.
const FEW_ATTRIBUTES: usize = 12;

impl Parser {
    pub(super) fn start_tag(&mut self) -> Parsed<Option<Event>> {
        self.await_markup()?;
        let (line, _) = self.position();
        let limit = self.options.depth_limit();
        if self.open.len() > limit {
            return Err(self.fail(114, format_args!("Excessive depth in document: {limit}, use XML_PARSE_HUGE option")));
        }
        self.accept("<");
        let Some(name) = self.name() else {
            self.flaw(68, "StartTag: invalid element name");
            return if self.stage == Stage::Content { Ok(None) } else { Err(Stop::Malformed) };
        };
        let mut attributes = self.attributes()?;
        self.apply_rules(&name, &mut attributes);
        for default in attributes.iter().filter(|attribute| attribute.is_default) {
            self.count_expansion(default.value.len())?;
        }
        let declarations = self.bind(&mut attributes);
        for attribute in &mut attributes {
            attribute.name = self.resolve(&attribute.name.qualified, Some(&name));
        }
        self.drop_duplicates(&mut attributes);
        let resolved = self.resolve(&name, None);
        let prefixes = declarations.iter().map(|binding| binding.prefix.clone()).collect();
        let is_empty = self.accept("/>");
        let is_unfinished = !is_empty && !self.accept(">");
        if is_unfinished {
            self.flaw(73, format_args!("Couldn't find end of Start Tag {name} line {line}"));
        }
        self.open.push(OpenElement { name, line, prefixes });
        let is_top = self.stage == Stage::Prolog;
        self.is_document |= is_top;
        self.stage = Stage::Content;
        if is_empty || is_unfinished {
            self.close();
            self.queued.push_back(Event::End);
        }
        if is_unfinished && is_top {
            self.stage = Stage::Over;
        }
        Ok(Some(Event::Start(Tag { name: resolved, declarations, attributes, is_empty })))
    }

    fn attributes(&mut self) -> Parsed<Vec<Attribute>> {
        let mut attributes = Vec::new();
        loop {
            let has_space = self.skip_spaces();
            if self.peek().is_none() || self.sees(">") || self.sees("/>") {
                return Ok(attributes);
            }
            if !has_space && !attributes.is_empty() {
                break;
            }
            let Some(name) = self.name() else {
                self.flaw(68, "error parsing attribute name");
                return Ok(attributes);
            };
            self.skip_spaces();
            if !self.accept("=") {
                self.flaw(41, format_args!("Specification mandates value for attribute {name}"));
                continue;
            }
            self.skip_spaces();
            let (start, expanded) = (self.input.at + 1, self.expanded);
            let Some(value) = self.attribute_value()? else { break };
            let markup = (self.expanded > expanded).then(|| self.input.text[start..self.input.at - 1].into());
            attributes.push(Attribute { markup, ..plain_attribute(name, value) });
        }
        self.flaw(65, "attributes construct error");
        Ok(attributes)
    }

    /// Normalises values and adds defaults, as the DTD says.
    fn apply_rules(&mut self, element: &Str, attributes: &mut Vec<Attribute>) {
        for rule in self.dtd.attributes_of(element) {
            match (attributes.iter_mut().find(|attribute| attribute.name.qualified == rule.name), &rule.default) {
                (Some(attribute), _) if rule.kind != AttributeType::Text => {
                    attribute.value = names::collapse(&attribute.value);
                    attribute.is_id = rule.kind == AttributeType::Id;
                }
                (None, Some(value)) => {
                    attributes
                        .push(Attribute { is_default: true, ..plain_attribute(rule.name.clone(), value.clone()) });
                }
                _ => {}
            }
        }
    }

    fn binding(&self, prefix: &[u8]) -> Option<&Namespace> {
        self.bindings.get(prefix)?.last()
    }

    /// Takes the declarations out of the attributes, and puts them in scope.
    fn bind(&mut self, attributes: &mut Vec<Attribute>) -> Vec<Namespace> {
        let mut declarations = Vec::new();
        if self.ignores_namespaces {
            return declarations;
        }
        let declares = |it: &mut Attribute| it.name.qualified == *"xmlns" || it.name.qualified.starts_with(b"xmlns:");
        let mut declaring: Vec<_> = attributes.extract_if(.., declares).collect();
        self.drop_duplicates(&mut declaring);
        for Attribute { name: Name { qualified: name, .. }, value, .. } in declaring {
            let binding = Namespace::new(name.get("xmlns:".len()..).unwrap_or_default(), &value);
            let is_default = binding.prefix.is_empty();
            if binding.prefix == *"xml" {
                if value != *XML_NAMESPACE {
                    self.complain(Level::Error, 200, "xml namespace prefix mapped to wrong URI");
                }
                continue;
            }
            if value.is_empty() && !is_default {
                self.complain(Level::Error, 200, format_args!("{name}: Empty XML namespace is not allowed"));
                continue;
            }
            if !uri::is_valid(&value) {
                self.complain(Level::Error, 99, format_args!("{name}: '{value}' is not a valid URI"));
            } else if is_default && !value.is_empty() && uri::scheme(&value).is_none() {
                self.complain(Level::Warning, 100, format_args!("xmlns: URI {value} is not absolute"));
            }
            if !self.options.has(LIBXML_NSCLEAN) || self.binding(&binding.prefix) != Some(&binding) {
                self.bindings.entry(binding.prefix.clone()).or_default().push(binding.clone());
                declarations.push(binding);
            }
        }
        declarations
    }

    /// The name of an element, or of an attribute of `owner`.
    fn resolve(&mut self, name: &Str, owner: Option<&Str>) -> Name {
        let plain = |namespace| Name { qualified: name.clone(), local: name.clone(), namespace };
        let (prefix, local) = names::split(name);
        let namespace = match prefix {
            _ if self.ignores_namespaces => return plain(None),
            None if owner.is_some() => return plain(None),
            None => return plain(self.binding(b"").filter(|binding| !binding.uri.is_empty()).cloned()),
            Some(b"xml") => Some(Namespace::xml()),
            Some(prefix) => self.binding(prefix).cloned(),
        };
        let local = self.share(local);
        if namespace.is_some() {
            return Name { qualified: name.clone(), local, namespace };
        }
        let prefix = Str::from(prefix.unwrap_or_default());
        let place = match owner {
            Some(owner) => format!("for {local} on {}", Str::from(names::split(owner).1)),
            None => format!("on {local}"),
        };
        self.complain(Level::Error, 201, format_args!("Namespace prefix {prefix} {place} is not defined"));
        plain(None)
    }

    fn drop_duplicates(&mut self, attributes: &mut Vec<Attribute>) {
        let key = |it: &Attribute| (it.name.local.clone(), it.name.namespace.as_ref().map(|it| it.uri.clone()));
        let repeats = |index: usize| attributes[..index].iter().any(|it| it.name.local == attributes[index].name.local);
        if attributes.len() <= FEW_ATTRIBUTES && !(1..attributes.len()).any(repeats) {
            return;
        }
        let mut seen = FxHashSet::default();
        for repeated in attributes.extract_if(.., |attribute| !seen.insert(key(attribute))) {
            self.flaw(42, format_args!("Attribute {} redefined", repeated.name.qualified));
        }
    }

    pub(super) fn end_tag(&mut self) -> Parsed<Event> {
        self.await_text(">")?;
        let Some(open) = self.open.get(self.input.depth..).and_then(<[_]>::last) else {
            return Err(self.fail(85, "chunk is not well balanced"));
        };
        let (expected, line) = (open.name.clone(), open.line);
        self.accept("</");
        let name = self.name().unwrap_or_else(|| "unparsable".into());
        self.skip_spaces();
        if !self.accept(">") {
            self.flaw(73, "expected '>'");
        }
        if name != expected {
            self.flaw(76, format_args!("Opening and ending tag mismatch: {expected} line {line} and {name}"));
        }
        self.close();
        Ok(Event::End)
    }

    fn close(&mut self) {
        for prefix in self.open.pop().map(|open| open.prefixes).unwrap_or_default() {
            self.bindings.get_mut(&prefix).and_then(Vec::pop);
        }
        if self.open.is_empty() && self.is_document {
            self.stage = Stage::Epilog;
        }
    }
}

fn plain_attribute(name: Str, value: Str) -> Attribute {
    let is_id = name == *"xml:id";
    Attribute {
        name: Name { qualified: name.clone(), local: name, namespace: None },
        value,
        markup: None,
        is_default: false,
        is_id,
    }
}
