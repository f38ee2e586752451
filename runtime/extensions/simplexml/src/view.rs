//! What a `SimpleXMLElement` stands for: one node, or some of the children or attributes of one.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use sengi_core::error::error;
use sengi_core::object::Overloads;
use sengi_core::{Array, Class, Native, Number, Object, Str, Tag, Throws, Tracer, Value, register};
use sengi_ext_libxml::tree::{Held, Kind, NODE_HOLDERS, Node, NodeHolder, WeakNode};

#[derive(Clone, PartialEq)]
pub enum Selection {
    Itself,
    Named(Str),
    Children,
    /// All, or the one of this name.
    Attributes(Option<Str>),
}

/// Which namespace the children and attributes are taken from.
#[derive(Clone, Default, PartialEq)]
pub enum Filter {
    #[default]
    Unprefixed,
    Prefix(Str),
    Uri(Str),
}

impl Filter {
    pub fn new(name: Option<&Str>, is_prefix: bool) -> Filter {
        match name.filter(|name| !name.is_empty()).cloned() {
            None => Filter::Unprefixed,
            Some(prefix) if is_prefix => Filter::Prefix(prefix),
            Some(uri) => Filter::Uri(uri),
        }
    }

    pub fn admits(&self, node: &Node) -> bool {
        match self {
            Filter::Unprefixed => node.prefix().is_empty() && node.as_binding().is_none(),
            Filter::Prefix(prefix) => node.prefix() == *prefix,
            Filter::Uri(uri) => node.is_in(uri),
        }
    }
}

pub struct View {
    pub node: RefCell<Held>,
    pub selection: Selection,
    pub filter: Filter,
    /// The object at which a loop stands.
    pub current: RefCell<Value>,
    pub xpath_namespaces: RefCell<Array>,
    /// Set on what `empty` is to take for empty, though it exists.
    pub seems_empty: Cell<bool>,
}

/// The last member that was asked for by its index, so that the next takes one step.
struct Cursor {
    base: WeakNode,
    revision: u64,
    selection: Selection,
    filter: Filter,
    length: Option<usize>,
    at: Option<(usize, WeakNode)>,
}

/// `$list->item[$index]` makes a new view each time, so the cursors outlive views. A few serve nested loops.
const MAX_CURSORS: usize = 8;

/// A list that ends before this index is walked quicker than it is remembered.
const SHORT_LIST: usize = 16;

static CURSORS: sengi_core::Global<RefCell<Vec<Cursor>>> = sengi_core::Global::new(RefCell::new(Vec::new()));

register!(NODE_HOLDERS, NodeHolder, NodeHolder(|object| Some(object.native::<View>()?.first()?.hold())));

pub fn view(object: &Object) -> Throws<&View> {
    // Recovering from errors can leave a document without an element.
    object
        .native::<View>()
        .filter(|view| view.node.borrow().kind() != Kind::Document)
        .ok_or_else(|| error("SimpleXMLElement is not properly initialized"))
}

impl View {
    pub fn new(node: &Node, selection: Selection, filter: Filter) -> View {
        let (current, xpath_namespaces, seems_empty) = Default::default();
        View { node: RefCell::new(node.hold()), selection, filter, current, xpath_namespaces, seems_empty }
    }

    pub fn into_object(self, class: Class) -> Object {
        let object = class.instantiate_builtin();
        object.native_or(|| self);
        object
    }

    pub fn derive(&self, owner: &Object, node: &Node, selection: Selection) -> Object {
        View::new(node, selection, self.filter.clone()).into_object(owner.class())
    }

    pub fn base(&self) -> Node {
        Node::clone(&self.node.borrow())
    }

    pub fn is_attributes(&self) -> bool {
        matches!(self.selection, Selection::Attributes(_))
    }

    fn admits(&self, node: &Node) -> bool {
        let has_name = match &self.selection {
            Selection::Named(name) | Selection::Attributes(Some(name)) => node.is_named(name),
            _ => true,
        };
        has_name && matches!(node.kind(), Kind::Element | Kind::Attribute) && self.filter.admits(node)
    }

    pub fn after(&self, node: &Node) -> Option<Node> {
        match node.kind() {
            Kind::Attribute => {
                node.parent()?.attributes().skip_while(|it| it != node).skip(1).find(|it| self.admits(it))
            }
            _ => node.following_siblings().find(|it| self.admits(it)),
        }
    }

    /// What a loop visits, which for one element is its children.
    pub fn members(&self) -> impl Iterator<Item = Node> {
        let base = self.base();
        let first = if self.is_attributes() {
            base.find_attribute(|it| self.admits(it))
        } else {
            base.children().find(|it| self.admits(it))
        };
        let mut previous = None;
        std::iter::from_fn(move || {
            previous = previous.as_ref().map_or_else(|| first.clone(), |node| self.after(node));
            previous.clone()
        })
        .fuse()
    }

    pub fn first(&self) -> Option<Node> {
        if self.selection == Selection::Itself { Some(self.base()) } else { self.members().next() }
    }

    /// The element whose children and attributes `->` and `[]` name.
    pub fn owner(&self) -> Option<Node> {
        if matches!(self.selection, Selection::Named(_)) { self.first() } else { Some(self.base()) }
    }

    fn with_cursor<R>(&self, work: impl FnOnce(&mut Cursor) -> R) -> R {
        let base = self.base();
        let revision = base.revision();
        let mut cursors = CURSORS.borrow_mut();
        let is_own = |it: &Cursor| {
            it.base.get().as_ref() == Some(&base)
                && (it.revision, &it.selection, &it.filter) == (revision, &self.selection, &self.filter)
        };
        let mut cursor = cursors.iter().position(is_own).map(|index| cursors.remove(index)).unwrap_or_else(|| {
            let (selection, filter) = (self.selection.clone(), self.filter.clone());
            Cursor { base: base.downgrade(), revision, selection, filter, length: None, at: None }
        });
        let result = work(&mut cursor);
        cursors.truncate(MAX_CURSORS - 1);
        cursors.insert(0, cursor);
        result
    }

    pub fn count(&self) -> usize {
        match self.members().take(SHORT_LIST).count() {
            SHORT_LIST if self.is_attributes() => self.members().count(),
            SHORT_LIST => self.with_cursor(|cursor| *cursor.length.get_or_insert_with(|| self.members().count())),
            length => length,
        }
    }

    pub fn at(&self, index: i64) -> Option<Node> {
        let index = usize::try_from(index).ok()?;
        match self.selection {
            Selection::Itself => (index == 0).then(|| self.base()),
            _ if index < SHORT_LIST || self.is_attributes() => self.members().nth(index),
            _ => self.with_cursor(|cursor| {
                let found = match &cursor.at {
                    Some((at, node)) if *at <= index => {
                        std::iter::successors(node.get(), |it| self.after(it)).nth(index - at)
                    }
                    Some((at, node)) => {
                        node.get()?.preceding_siblings().filter(|it| self.admits(it)).nth(at - index - 1)
                    }
                    None => self.members().nth(index),
                }?;
                cursor.at = Some((index, found.downgrade()));
                Some(found)
            }),
        }
    }

    pub fn text(&self) -> Str {
        let has_text =
            |node: &Node| matches!(node.kind(), Kind::Element | Kind::Attribute | Kind::Comment | Kind::Instruction);
        self.first().filter(has_text).map(|node| node.own_text()).unwrap_or_default()
    }
}

impl Native for View {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        let base = self.base();
        let document = base.document()?;
        let whole = (document.element().as_ref() == Some(&base)).then(|| document.copy());
        let copy = whole.as_ref().and_then(|whole| whole.element()).unwrap_or_else(|| base.copy_tree(Some(&document)));
        copy.declare_missing();
        Some(Box::new(View::new(&copy, self.selection.clone(), self.filter.clone())))
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.value(&self.current.borrow());
    }

    fn properties(&self, object: &Object) -> Throws<Option<Array>> {
        Ok(Some(self.listing(object, self.selection != Selection::Children)))
    }

    fn lists_properties(&self) -> bool {
        true
    }

    fn overloads(&self) -> Option<&dyn Overloads> {
        Some(self)
    }

    fn compare(&self, _left: &Object, right: &Object) -> Throws<Option<Ordering>> {
        let is_same = right.native::<View>().is_some_and(|other| other.base() == self.base());
        Ok(Some(if is_same { Ordering::Equal } else { Ordering::Greater }))
    }

    /// Even an empty list is more than null.
    fn compare_values(&self, left: &Value, right: &Value) -> Throws<Option<Ordering>> {
        Ok((left.is_null() || right.is_null()).then(|| right.is_null().cmp(&left.is_null())))
    }

    fn to_number(&self, wanted: Option<Tag>) -> Throws<Option<Number>> {
        let text = Value::from(self.text());
        let float = text.to_float()?;
        let is_float = wanted == Some(Tag::Float)
            || (wanted.is_none() && (self.text().contains(&b'.') || float != text.to_int()? as f64));
        Ok(Some(if is_float { Number::Float(float) } else { Number::Int(text.to_int()?) }))
    }

    fn is_truthy(&self) -> bool {
        !self.seems_empty.get()
            && if self.selection == Selection::Itself { self.has_content() } else { self.first().is_some() }
    }
}
