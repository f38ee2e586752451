//! XInclude.

use std::rc::Rc;

use sengi_core::{Object, Str, Throws, Value, builtin};
use sengi_ext_libxml::builder::{self, Wording};
use sengi_ext_libxml::diagnostics::Diagnostic;
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::options::Options;
use sengi_ext_libxml::tree::{Document, Namespace, Node};
use sengi_ext_libxml::xpath::{self, Environment};
use sengi_ext_libxml::{resources, uri};

use crate::objects::document_of;

const MAX_DEPTH: usize = 40;

/// How many nodes one call may copy, so that inclusions of inclusions cannot fill memory.
const MAX_COPIED_NODES: usize = 5_000_000;

struct Inclusion {
    options: Options,
    /// What is being included, outermost first.
    open: Vec<Str>,
    count: i64,
    copied: usize,
    has_failed: bool,
}

/// The bindings of a pointer's `xmlns()` parts.
struct Pointer<'a>(&'a str);

impl Environment for Pointer<'_> {
    fn namespace(&self, prefix: &[u8]) -> Option<Str> {
        Some(self.0.split_once(&format!("xmlns({}=", Str::from(prefix)))?.1.split(')').next()?.into())
    }
}

fn is_directive(node: &Node, name: &str) -> bool {
    let namespaces = ["http://www.w3.org/2001/XInclude", "http://www.w3.org/2003/XInclude"];
    node.is_element() && node.is_named(name) && namespaces.iter().any(|uri| node.is_in(uri.as_bytes()))
}

/// The reference and the pointer, which an early draft had as the fragment.
fn target(directive: &Node) -> (Str, Option<Str>) {
    let href = directive.attribute("href").unwrap_or_default();
    match memchr::memchr(b'#', &href) {
        Some(hash) => (href.slice(..hash), Some(href.slice(hash + 1..))),
        None => (href, directive.attribute("xpointer")),
    }
}

fn select(document: &Document, pointer: &str) -> Throws<Vec<Node>> {
    let part = |scheme: &str| pointer.split_once(scheme).and_then(|(_, rest)| rest.trim_end().strip_suffix(')'));
    if let Some(expression) = part("xpointer(") {
        let found = xpath::evaluate(expression.as_bytes(), &document.root, &Pointer(pointer))?;
        return Ok(if let Ok(xpath::Object::Nodes(nodes)) = found { nodes } else { Vec::new() });
    }
    let mut steps = part("element(").unwrap_or(pointer).split('/');
    let start = steps
        .next()
        .filter(|id| !id.is_empty())
        .map_or(Some(document.root.clone()), |id| document.element_by_id(id.as_bytes()));
    let descend = |node: Option<Node>, step: &str| node?.elements().nth(step.parse::<usize>().ok()?.checked_sub(1)?);
    Ok(steps.fold(start, descend).into_iter().collect())
}

impl Inclusion {
    fn fail(&mut self, directive: &Node, code: i64, message: String) -> Throws<()> {
        self.has_failed = true;
        Diagnostic::about(directive, code, message).report()
    }

    fn expand(&mut self, top: &Node) -> Throws<()> {
        let directives: Vec<_> = top.descendants().filter(|node| is_directive(node, "include")).collect();
        for directive in directives.iter().filter(|directive| top.contains(directive)) {
            let (href, pointer) = target(directive);
            let url = uri::resolve(&href, directive.base_uri().as_ref());
            let key = Str::concat(&[&url, b"#", &pointer.unwrap_or_default()]);
            if self.open.contains(&key) || self.open.len() > MAX_DEPTH || self.copied > MAX_COPIED_NODES {
                return self.fail(directive, 1600, "inclusion loop detected".into());
            }
            self.open.push(key);
            let fetched = self.fetch(directive, &url);
            self.open.pop();
            let fallback =
                || Some(directive.elements().find(|child| is_directive(child, "fallback"))?.children().collect());
            let (Some(nodes), Some(parent)) = (fetched?.or_else(fallback), directive.parent()) else {
                self.fail(directive, 1604, format!("could not load {url}, and no fallback was found"))?;
                continue;
            };
            for node in &nodes {
                parent.insert(node, Some(directive));
            }
            directive.detach();
            self.count += i64::from(self.open.is_empty());
        }
        Ok(())
    }

    fn fetch(&mut self, directive: &Node, url: &Str) -> Throws<Option<Vec<Node>>> {
        let load = || resources::load(url, resources::Request { options: self.options, ..Default::default() });
        if directive.attribute("parse").is_some_and(|mode| mode == *"text") {
            let encoding =
                directive.attribute("encoding").and_then(|name| Encoding::named(&name)).unwrap_or(Encoding::Utf8);
            return Ok(load()?.map(|bytes| vec![directive.create_text((&*encoding.decode_leniently(&bytes)).into())]));
        }
        let (href, pointer) = target(directive);
        let source: Option<Rc<Document>> = match href.is_empty() {
            true => directive.document(),
            false => load()?
                .map(|bytes| builder::parse(&bytes, Some(url.clone()), self.options, Wording::WithExcerpt))
                .transpose()?
                .flatten(),
        };
        let Some(source) = source else { return Ok(None) };
        if !href.is_empty() {
            self.expand(&source.root)?;
        }
        let originals = match pointer {
            Some(pointer) => select(&source, &pointer.to_string())?,
            None => source.root.children().filter(|node| Some(node) != source.doctype().as_ref()).collect(),
        };
        let mut copies = Vec::new();
        for original in
            originals.iter().filter(|node| node.parent().is_some_and(|it| it.attributes().all(|it| it != **node)))
        {
            let copy = original.copy_tree(directive.document().as_ref());
            copy.declare_missing();
            if copy.is_element() && href.contains(&b'/') {
                copy.set_attribute(Some(Namespace::xml()), &"base".into(), href.clone());
            }
            self.copied += copy.subtree().count();
            copies.push(copy);
        }
        Ok(Some(copies).filter(|copies| !copies.is_empty()))
    }
}

#[builtin(hidden)]
fn dom_xinclude(owner: &Object, options: i64) -> Throws<Value> {
    let document = document_of(owner)?;
    let mut inclusion =
        Inclusion { options: Options(options), open: Vec::new(), count: 0, copied: 0, has_failed: false };
    inclusion.expand(&document.root)?;
    Ok(match inclusion.count {
        _ if inclusion.has_failed => (-1).into(),
        0 if !document.is_modern.get() => Value::FALSE,
        count => count.into(),
    })
}
