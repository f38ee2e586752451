//! Lists and maps of nodes.
//!
//! A live list remembers its length and the last node asked for, until the document changes. So walking it by index,
//! forwards or backwards, takes one step an item.

use std::cell::{Cell, RefCell};

use sengi_core::error::{argument_error, value_error};
use sengi_core::object::{Access, Overloads};
use sengi_core::{Array, Class, Native, Object, Str, Throws, Tracer, Value, builtin};
use sengi_ext_libxml::names;
use sengi_ext_libxml::tree::{Held, Kind, Node, WeakNode};

use crate::objects::{dump, is_html_element, is_in_html5, is_modern, node_of, value_of};
use crate::properties::{neighbour, referenced_entity};

pub enum Source {
    Children,
    Elements,
    Attributes,
    Declared(Kind),
    /// The namespace and the local name, either of which may be `*`.
    Named(Str, Str),
    Qualified(Str),
    Classes(Str),
}

struct Live {
    base: Held,
    /// The base's object, which a list keeps alive.
    owner: Value,
    source: Source,
    /// Whose count of changes the length and the cursor hold for, and that count.
    revision: Cell<Option<(usize, u64)>>,
    length: Cell<Option<usize>>,
    cursor: RefCell<Option<(usize, WeakNode)>>,
}

enum List {
    Live(Live),
    Fixed(Array),
}

pub fn live(owner: &Object, base: &Node, source: Source) -> Object {
    let class = match (&source, is_modern(base)) {
        (Source::Attributes | Source::Declared(_), false) => "DOMNamedNodeMap",
        (_, false) => "DOMNodeList",
        (Source::Attributes, _) => "Dom\\NamedNodeMap",
        (Source::Declared(_), _) => "Dom\\DtdNamedNodeMap",
        (Source::Children, _) => "Dom\\NodeList",
        _ => "Dom\\HTMLCollection",
    };
    let (revision, length, cursor) = Default::default();
    let list = Class::builtin(class).instantiate_builtin();
    list.native_or(|| List::Live(Live { base: base.hold(), owner: owner.into(), source, revision, length, cursor }));
    list
}

pub fn fixed(nodes: &[Node], base: &Node) -> Object {
    let items = objects(nodes);
    let list = Class::builtin(if is_modern(base) { "Dom\\NodeList" } else { "DOMNodeList" }).instantiate_builtin();
    list.native_or(|| List::Fixed(items));
    list
}

pub fn objects(nodes: &[Node]) -> Array {
    let mut items = Array::with_capacity(nodes.len());
    for node in nodes {
        items.push(crate::wrap(node));
    }
    items
}

impl Live {
    fn admits(&self, node: &Node) -> bool {
        match &self.source {
            Source::Children => true,
            _ if !node.is_element() => false,
            Source::Named(uri, name) => (*name == *"*" || node.is_named(name)) && (*uri == *"*" || node.is_in(uri)),
            Source::Qualified(name) if is_html_element(node) && is_in_html5(node) => {
                node.has_qualified_name(&name.lowercase())
            }
            Source::Qualified(name) => node.has_qualified_name(name),
            Source::Classes(wanted) => {
                let own = node.attribute("class").unwrap_or_default();
                !names::is_blank(wanted) && names::words(wanted).all(|class| names::words(&own).any(|it| it == class))
            }
            _ => true,
        }
    }

    fn is_shallow(&self) -> bool {
        matches!(self.source, Source::Children | Source::Elements)
    }

    /// The members from this node on, or back.
    fn members_from(&self, start: Option<Node>, is_forward: bool) -> impl Iterator<Item = Node> {
        let step = move |node: &Node| match (self.is_shallow(), is_forward) {
            (true, true) => node.next_sibling(),
            (true, false) => node.previous_sibling(),
            (false, true) => node.next_within(&self.base),
            (false, false) => node.previous_within(&self.base),
        };
        std::iter::successors(start, step).filter(|node| self.admits(node))
    }

    fn members(&self) -> Box<dyn Iterator<Item = Node> + '_> {
        match self.source {
            Source::Attributes => Box::new(self.base.attributes()),
            Source::Declared(kind) => {
                let listed = self.base.declaration().and_then(|it| Some(it.dtd.as_ref()?.listed.clone()));
                Box::new(listed.into_iter().flatten().filter(move |node| node.kind() == kind))
            }
            _ => Box::new(self.members_from(self.base.first_child().or_else(|| referenced_entity(&self.base)), true)),
        }
    }

    fn forget_if_stale(&self) {
        let revision = match self.source {
            _ if self.is_shallow() => Some((0, self.base.revision())),
            Source::Named(..) | Source::Qualified(_) => {
                self.base.document().map(|it| (it.root.address(), it.revision()))
            }
            _ => self.base.document().map(|it| (it.root.address(), it.full_revision())),
        };
        if self.revision.replace(revision) != revision || revision.is_none() || self.base.kind() == Kind::Attribute {
            self.length.take();
            self.cursor.take();
        }
    }

    fn item(&self, index: usize) -> Option<Node> {
        match self.source {
            Source::Attributes => return self.base.attribute_at(index),
            Source::Declared(_) => return self.members().nth(index),
            _ => self.forget_if_stale(),
        }
        let cursor = self.cursor.borrow().clone();
        let found = match cursor {
            Some((at, node)) if index >= at => self.members_from(node.get(), true).nth(index - at),
            Some((at, node)) if at - index < index => self.members_from(node.get(), false).nth(at - index),
            _ => self.members().nth(index),
        }?;
        self.cursor.replace(Some((index, found.downgrade())));
        Some(found)
    }
}

impl List {
    fn length(&self) -> usize {
        match self {
            List::Fixed(items) => items.len(),
            List::Live(Live { base, source: Source::Attributes, .. }) => base.attribute_count(),
            List::Live(live) => {
                live.forget_if_stale();
                let length = live.length.get().unwrap_or_else(|| live.members().count());
                live.length.set(Some(length));
                length
            }
        }
    }

    fn item(&self, index: i64) -> Value {
        match self {
            List::Fixed(items) => items.get(index).unwrap_or_default(),
            List::Live(live) => value_of(usize::try_from(index).ok().and_then(|index| live.item(index))),
        }
    }

    fn is_map(&self) -> bool {
        matches!(self, List::Live(Live { source: Source::Attributes | Source::Declared(_), .. }))
    }

    fn named(&self, name: &Str) -> Value {
        let List::Live(live) = self else { return Value::NULL };
        value_of(match (&live.source, is_modern(&live.base)) {
            (Source::Attributes, true) => crate::attributes::named(&live.base, name),
            (Source::Attributes | Source::Declared(_), _) => live.members().find(|node| node.is_named(name)),
            (Source::Children, _) | (_, false) => None,
            _ => {
                live.members().find(|node| ["id", "name"].iter().any(|key| node.attribute(key).as_ref() == Some(name)))
            }
        })
    }
}

impl Native for List {
    fn trace(&self, tracer: &mut Tracer) {
        match self {
            List::Live(live) => tracer.value(&live.owner),
            List::Fixed(items) => tracer.array(items),
        }
    }

    fn lists_virtual_properties(&self) -> bool {
        false
    }

    fn debug_properties(&self, object: &Object) -> Throws<Option<Array>> {
        dump(object, |_| Ok(self.length().into()))
    }

    fn overloads(&self) -> Option<&dyn Overloads> {
        Some(self)
    }
}

impl Overloads for List {
    fn read(&self, object: &Object, access: Access) -> Throws<Value> {
        let Access::Element(key) = access else {
            return Err(sengi_core::error::error(format_args!("Cannot access {} without offset", object.class())));
        };
        if let Some(name) =
            key.as_str().filter(|name| !name.to_string().trim().parse::<f64>().is_ok_and(f64::is_finite))
        {
            return Ok(self.named(name));
        }
        match key.to_int()? {
            index if self.is_map() && u32::try_from(index).is_err() => {
                Err(value_error("must be between 0 and 2147483647"))
            }
            index => Ok(self.item(index)),
        }
    }

    fn isset(&self, object: &Object, access: Access) -> Throws<bool> {
        let is_negative = matches!(access, Access::Element(key) if key.as_int().is_some_and(i64::is_negative));
        Ok(!is_negative && !self.read(object, access)?.is_null())
    }
}

#[builtin(hidden)]
fn dom_list_count(list: &Object) -> usize {
    list.native().map_or(0, List::length)
}

#[builtin(hidden)]
fn dom_list_item(list: &Object, index: i64) -> Throws<Value> {
    match list.native::<List>() {
        Some(list) if list.is_map() && !(0..=i32::MAX.into()).contains(&index) => {
            Err(argument_error(1, "must be between 0 and 2147483647"))
        }
        list => Ok(list.map(|list| list.item(index)).unwrap_or_default()),
    }
}

#[builtin(hidden, alias = "dom_list_named_item")]
fn dom_list_get_named_item(list: &Object, name: &Str) -> Value {
    list.native::<List>().map(|list| list.named(name)).unwrap_or_default()
}

#[builtin(hidden)]
fn dom_list_get_named_item_ns(list: &Object, uri: Option<&[u8]>, name: &Str) -> Value {
    match list.native::<List>() {
        Some(List::Live(Live { base, source: Source::Attributes, .. })) => {
            value_of(base.attribute_in(uri.unwrap_or_default(), name))
        }
        _ => dom_list_get_named_item(list, name),
    }
}

#[builtin(hidden)]
fn dom_get_elements_by_tag_name(owner: &Object, name: &Str) -> Throws<Object> {
    let base = node_of(owner)?;
    let is_qualified = is_modern(&base) && *name != *"*";
    Ok(live(
        owner,
        &base,
        if is_qualified { Source::Qualified(name.clone()) } else { Source::Named("*".into(), name.clone()) },
    ))
}

#[builtin(hidden)]
fn dom_get_elements_by_tag_name_ns(owner: &Object, uri: Option<&Str>, name: &Str) -> Throws<Object> {
    Ok(live(owner, &*node_of(owner)?, Source::Named(uri.cloned().unwrap_or_default(), name.clone())))
}

#[builtin(hidden)]
fn dom_get_elements_by_class_name(owner: &Object, classes: &Str) -> Throws<Object> {
    Ok(live(owner, &*node_of(owner)?, Source::Classes(classes.clone())))
}

/// The item of a loop after this one. Children and attributes go on from wherever that now is.
#[builtin(hidden)]
fn dom_list_after(list: &Object, item: &Object, index: i64) -> Throws<Value> {
    match list.native::<List>() {
        Some(List::Live(Live { source: Source::Children | Source::Attributes, .. })) => {
            Ok(value_of(neighbour(&*node_of(item)?, 1)))
        }
        _ => dom_list_item(list, index + 1),
    }
}
