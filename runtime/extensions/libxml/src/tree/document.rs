//! What belongs to a document as a whole.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sengi_core::{Class, Str};

use super::{Kind, Node, WeakNode};
use crate::dtd::{Dtd, Entity};
use crate::options::Options;

/// What a program has set on the document's object. It outlasts loading.
#[derive(Clone, Default)]
pub struct Settings {
    pub formats_output: bool,
    /// Whether DOM warns where it would throw.
    pub is_lenient: bool,
    pub parsing: Options,
    /// Built-in classes of nodes, and what stands in for them.
    pub classes: Vec<(Class, Class)>,
}

pub struct Document {
    pub root: Node,
    pub version: RefCell<Option<Str>>,
    pub encoding: RefCell<Option<Str>>,
    pub url: RefCell<Option<Str>>,
    pub standalone: Cell<Option<bool>>,
    pub is_html: Cell<bool>,
    pub has_quirks: Cell<bool>,
    /// Whether it follows the DOM standard, as the classes in `Dom\` do. Its namespace declarations are attributes.
    pub is_modern: Cell<bool>,
    pub settings: RefCell<Settings>,
    /// These count changes, so that what is remembered of the tree can be known to be stale.
    pub(super) element_revision: Cell<u64>,
    pub(super) minor_revision: Cell<u64>,
    /// Whether every node under the root knows its place in document order.
    pub(super) is_numbered: Cell<bool>,
    ids: RefCell<FxHashMap<Str, WeakNode>>,
}

impl Document {
    pub fn new() -> Rc<Document> {
        Rc::new_cyclic(|document| {
            let root = Node::new(Kind::Document, Str::default(), Str::default(), None);
            root.edit().document = document.clone();
            Document {
                root,
                version: RefCell::new(Some("1.0".into())),
                encoding: RefCell::default(),
                url: RefCell::default(),
                standalone: Cell::default(),
                is_html: Cell::default(),
                has_quirks: Cell::default(),
                is_modern: Cell::default(),
                settings: RefCell::default(),
                element_revision: Cell::default(),
                minor_revision: Cell::default(),
                is_numbered: Cell::default(),
                ids: RefCell::default(),
            }
        })
    }

    /// A document like this one, without any nodes.
    pub fn empty_copy(&self) -> Rc<Document> {
        let copy = Document::new();
        copy.version.replace(self.version.borrow().clone());
        copy.encoding.replace(self.encoding.borrow().clone());
        copy.url.replace(self.url.borrow().clone());
        copy.settings.replace(self.settings.borrow().clone());
        copy.standalone.set(self.standalone.get());
        copy.is_html.set(self.is_html.get());
        copy.has_quirks.set(self.has_quirks.get());
        copy.is_modern.set(self.is_modern.get());
        copy
    }

    pub fn copy(&self) -> Rc<Document> {
        let copy = self.empty_copy();
        for child in self.root.children() {
            copy.root.append(&child.copy_tree(Some(&copy)));
        }
        copy
    }

    pub fn element(&self) -> Option<Node> {
        self.root.elements().next()
    }

    pub fn doctype(&self) -> Option<Node> {
        self.root.children().find(|child| child.kind() == Kind::Doctype)
    }

    pub fn dtd(&self) -> Option<Rc<Dtd>> {
        self.doctype()?.declaration()?.dtd.clone()
    }

    pub fn entity(&self, name: &[u8]) -> Option<Rc<Entity>> {
        self.dtd()?.entities.get(name).cloned()
    }

    /// Changes whenever an element comes or goes.
    pub fn revision(&self) -> u64 {
        self.element_revision.get()
    }

    /// The same for any node.
    pub fn full_revision(&self) -> u64 {
        self.element_revision.get() + self.minor_revision.get()
    }

    fn id_attribute(&self, id: &[u8]) -> Option<Node> {
        let attribute = self.ids.borrow().get(id)?.get()?;
        let is_current = attribute.is_id() && attribute.text()[..] == *id && attribute.top() == self.root;
        is_current.then_some(attribute)
    }

    /// Says whether the ID was free.
    pub(super) fn register_id(&self, attribute: &Node) -> bool {
        let id = attribute.text();
        if self.id_attribute(&id).is_some_and(|known| known != *attribute) {
            return false;
        }
        let mut ids = self.ids.borrow_mut();
        if ids.len() == ids.capacity() {
            ids.retain(|id, attribute| attribute.get().is_some_and(|attribute| attribute.text() == *id));
            let live = ids.len();
            ids.reserve(live);
        }
        ids.insert(id, attribute.downgrade());
        true
    }

    pub fn element_by_id(&self, id: &[u8]) -> Option<Node> {
        if let Some(attribute) = self.id_attribute(id) {
            return attribute.parent();
        }
        if !self.ids.borrow().contains_key(id) {
            return None;
        }
        // The element that had the ID has gone, but another may have it too.
        let has_id = |attribute: &Node| attribute.is_id() && attribute.text()[..] == *id;
        self.root.descendants().find(|node| node.find_attribute(has_id).is_some())
    }
}
