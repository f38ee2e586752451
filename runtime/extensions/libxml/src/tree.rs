//! The tree of a document.
//!
//! A node owns its children and attributes, and nothing above it. So a detached subtree lives as long as something
//! refers to its top, and a descendant that outlives the top becomes a top itself. A [`Held`] node also keeps its
//! [`Document`] alive. Nothing here recurses, since a program may nest nodes as deep as it likes.

mod attributes;
mod content;
mod document;
mod editing;
mod held;
mod namespaces;
mod walking;

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use sengi_core::Str;
use sengi_core::object::weak::WeakObject;

pub use self::document::{Document, Settings};
pub use self::held::{Held, NODE_HOLDERS, NodeHolder, node_of_any};
pub use self::namespaces::Namespace;
pub use self::walking::Edge;
use crate::dtd::Declaration;

/// The numbers are DOM's.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Element = 1,
    Attribute = 2,
    Text = 3,
    Cdata = 4,
    EntityReference = 5,
    Instruction = 7,
    Comment = 8,
    Document = 9,
    Doctype = 10,
    Fragment = 11,
    Notation = 12,
    Entity = 17,
    /// Only XPath makes these. The name is the prefix.
    Namespace = 18,
}

#[derive(Default)]
struct Fields {
    /// The local name, where there is a namespace.
    name: Str,
    /// An attribute's is here unless it has children.
    value: Str,
    namespace: Option<Namespace>,
    parent: Weak<Shared>,
    previous: Weak<Shared>,
    next: Option<Node>,
    first: Option<Node>,
    last: Weak<Shared>,
    attributes: Vec<Node>,
    rare: Option<Box<Rare>>,
    document: Weak<Document>,
    /// The document again, while `holders` is not zero.
    kept: Option<Rc<Document>>,
    holders: u32,
    object: Option<WeakObject>,
    line: u32,
    /// The place in document order, as of the last [`Node::number`].
    order: u32,
    /// Counts changes to the list of its children.
    revision: u32,
    is_id: bool,
    is_empty_tag: bool,
}

#[derive(Default, Clone)]
struct Rare {
    namespaces: Vec<Namespace>,
    declaration: Option<Rc<Declaration>>,
    /// The fragment in an HTML `template`.
    template: Option<Node>,
}

struct Shared {
    kind: Kind,
    fields: RefCell<Fields>,
}

#[derive(Clone)]
pub struct Node(Rc<Shared>);

#[derive(Clone, Default)]
pub struct WeakNode(Weak<Shared>);

impl WeakNode {
    pub fn get(&self) -> Option<Node> {
        self.0.upgrade().map(Node)
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Drop for Fields {
    fn drop(&mut self) {
        let mut later = Vec::new();
        later.extend(self.rare.take().and_then(|rare| rare.template));
        let mut next = self.first.take();
        while let Some(node) = next.or_else(|| later.pop()) {
            let mut fields = node.edit();
            next = fields.next.take();
            fields.previous = Weak::new();
            if Rc::strong_count(&node.0) == 1 {
                later.extend(fields.first.take());
                later.extend(fields.rare.take().and_then(|rare| rare.template));
            }
        }
    }
}

impl Node {
    pub fn new(kind: Kind, name: Str, value: Str, document: Option<&Rc<Document>>) -> Node {
        let mut fields = Fields::default();
        fields.name = name;
        fields.value = value;
        fields.document = document.map(Rc::downgrade).unwrap_or_default();
        Node(Rc::new(Shared { kind, fields: RefCell::new(fields) }))
    }

    /// A detached node of the same document.
    pub fn create(&self, kind: Kind, name: Str, value: Str) -> Node {
        Node::new(kind, name, value, self.document().as_ref())
    }

    pub fn create_text(&self, text: Str) -> Node {
        self.create(Kind::Text, Str::default(), text)
    }

    fn fields(&self) -> std::cell::Ref<'_, Fields> {
        self.0.fields.borrow()
    }

    fn edit(&self) -> std::cell::RefMut<'_, Fields> {
        self.0.fields.borrow_mut()
    }

    pub fn downgrade(&self) -> WeakNode {
        WeakNode(Rc::downgrade(&self.0))
    }

    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0) as usize
    }

    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    pub fn is_element(&self) -> bool {
        self.kind() == Kind::Element
    }

    /// Whether it is text or a CDATA section.
    pub fn is_text(&self) -> bool {
        matches!(self.kind(), Kind::Text | Kind::Cdata)
    }

    pub fn name(&self) -> Str {
        self.fields().name.clone()
    }

    pub fn is_named(&self, name: impl AsRef<[u8]>) -> bool {
        self.fields().name[..] == *name.as_ref()
    }

    pub fn set_name(&self, name: Str) {
        self.edit().name = name;
        self.note_change();
    }

    pub fn value(&self) -> Str {
        self.fields().value.clone()
    }

    pub fn set_value(&self, value: Str) {
        self.edit().value = value;
    }

    pub fn append_value(&self, more: &[u8]) {
        self.edit().value.append(more);
    }

    pub fn document(&self) -> Option<Rc<Document>> {
        self.fields().document.upgrade()
    }

    pub fn shares_document_with(&self, other: &Node) -> bool {
        self.fields().document.ptr_eq(&other.fields().document)
    }

    pub fn line(&self) -> u32 {
        self.fields().line
    }

    pub fn set_line(&self, line: u32) {
        self.edit().line = line;
    }

    /// Whether the source wrote it as `<name/>`, or as an attribute of HTML without a value.
    pub fn is_empty_tag(&self) -> bool {
        self.fields().is_empty_tag
    }

    pub fn mark_as_empty_tag(&self) {
        self.edit().is_empty_tag = true;
    }

    /// What a doctype, an entity or a notation declares.
    pub fn declaration(&self) -> Option<Rc<Declaration>> {
        self.fields().rare.as_ref()?.declaration.clone()
    }

    pub fn set_declaration(&self, declaration: Declaration) {
        self.edit().rare.get_or_insert_default().declaration = Some(Rc::new(declaration));
    }

    pub fn template(&self) -> Option<Node> {
        self.fields().rare.as_ref()?.template.clone()
    }

    pub fn ensure_template(&self) -> Node {
        self.template().unwrap_or_else(|| {
            let fragment = self.create(Kind::Fragment, Str::default(), Str::default());
            self.edit().rare.get_or_insert_default().template = Some(fragment.clone());
            fragment
        })
    }
}
