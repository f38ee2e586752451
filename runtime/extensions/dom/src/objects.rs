//! The objects that stand for nodes. A node has at most one at a time.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::error::{argument_exception, argument_type_error, error};
use sengi_core::{Array, Class, Global, Native, Object, Str, Throws, Tracer, True, Value, builtin, register};
use sengi_ext_libxml::names::XHTML_NAMESPACE;
use sengi_ext_libxml::tree::{Document, Held, Kind, NODE_HOLDERS, Node, NodeHolder, node_of_any};

use crate::faults::Fault;

struct State {
    node: RefCell<Held>,
    /// The element of a namespace node.
    owner: Value,
}

impl Native for State {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        let node = self.node.borrow();
        let copy = if node.kind() == Kind::Namespace { node.clone() } else { crate::creation::clone(&node, true) };
        Some(Box::new(State { node: RefCell::new(copy), owner: self.owner.clone() }))
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.value(&self.owner);
    }

    fn lists_virtual_properties(&self) -> bool {
        false
    }

    fn lists_properties(&self) -> bool {
        true
    }

    fn debug_properties(&self, object: &Object) -> Throws<Option<Array>> {
        let node = self.node.borrow().clone();
        dump(object, |name| crate::properties::read(object, &node, name))
    }
}

register!(NODE_HOLDERS, NodeHolder, NodeHolder(held));

/// The stored properties, and then the computed ones from the nearest class to the farthest.
pub fn dump(object: &Object, read: impl Fn(&[u8]) -> Throws<Value>) -> Throws<Option<Array>> {
    let mut shown = object.mangled_properties();
    let mut classes: Vec<_> = std::iter::successors(Some(object.class()), |class| class.parent()).collect();
    classes.retain(|class| class.is_internal());
    for class in classes {
        for property in class.properties().filter(|property| property.class == class) {
            let value = read(&property.name)?;
            shown.insert(
                &property.name,
                if value.as_object().is_some() { "(object value omitted)".into() } else { value },
            );
        }
    }
    Ok(Some(shown))
}

pub fn held(object: &Object) -> Option<Held> {
    Some(object.native::<State>()?.node.borrow().clone())
}

pub fn unfetchable(object: &Object) -> sengi_core::Thrown {
    error(format_args!("Couldn't fetch {}", object.class()))
}

pub fn node_of(object: &Object) -> Throws<Held> {
    held(object).ok_or_else(|| unfetchable(object))
}

pub fn optional_node(object: Option<&Object>) -> Throws<Option<Held>> {
    object.map(node_of).transpose()
}

pub fn document_of(object: &Object) -> Throws<Rc<Document>> {
    node_of(object)?.document().ok_or_else(|| unfetchable(object))
}

pub fn is_modern(node: &Node) -> bool {
    node.document().is_some_and(|document| document.is_modern.get())
}

/// Whether it belongs to a `Dom\HTMLDocument`.
pub fn is_in_html5(node: &Node) -> bool {
    node.document().is_some_and(|document| document.is_modern.get() && document.is_html.get())
}

pub fn is_html_element(node: &Node) -> bool {
    node.is_element() && node.is_in(XHTML_NAMESPACE.as_bytes())
}

/// Makes the object stand for the node, whatever it stood for.
pub fn attach(object: &Object, node: &Node) {
    let make = || {
        let owner = if node.kind() == Kind::Namespace { node.parent() } else { None };
        State { node: RefCell::new(node.hold()), owner: owner.as_ref().map(wrap).into() }
    };
    let old = object.native_or(make).node.replace(node.hold());
    if *old != *node {
        old.set_object(None);
    }
    node.set_object(Some(object));
    node.expose_value();
}

/// The classes by family and kind, as they have been looked up.
static CLASSES: Global<[Cell<Option<Class>>; 40]> = Global::new([const { Cell::new(None) }; 40]);

fn builtin_class(node: &Node) -> Class {
    let (classic, modern) = match node.kind() {
        Kind::Element if is_html_element(node) && is_modern(node) => return Class::builtin("Dom\\HTMLElement"),
        Kind::Document if is_in_html5(node) => return Class::builtin("Dom\\HTMLDocument"),
        Kind::Element => ("DOMElement", "Dom\\Element"),
        Kind::Attribute => ("DOMAttr", "Dom\\Attr"),
        Kind::Text => ("DOMText", "Dom\\Text"),
        Kind::Cdata => ("DOMCdataSection", "Dom\\CDATASection"),
        Kind::EntityReference => ("DOMEntityReference", "Dom\\EntityReference"),
        Kind::Instruction => ("DOMProcessingInstruction", "Dom\\ProcessingInstruction"),
        Kind::Comment => ("DOMComment", "Dom\\Comment"),
        Kind::Document => ("DOMDocument", "Dom\\XMLDocument"),
        Kind::Doctype => ("DOMDocumentType", "Dom\\DocumentType"),
        Kind::Fragment => ("DOMDocumentFragment", "Dom\\DocumentFragment"),
        Kind::Notation => ("DOMNotation", "Dom\\Notation"),
        Kind::Entity => ("DOMEntity", "Dom\\Entity"),
        Kind::Namespace => ("DOMNameSpaceNode", "DOMNameSpaceNode"),
    };
    let is_modern = is_modern(node);
    let known = &CLASSES[2 * node.kind() as usize + usize::from(is_modern)];
    let class = known.get().unwrap_or_else(|| Class::builtin(if is_modern { modern } else { classic }));
    known.set(Some(class));
    class
}

pub fn wrap(node: &Node) -> Object {
    node.object().unwrap_or_else(|| {
        let class = builtin_class(node);
        let registered =
            |document: Rc<Document>| document.settings.borrow().classes.iter().find(|it| it.0 == class).copied();
        let object = node.document().and_then(registered).map_or(class, |(_, own)| own).instantiate_builtin();
        attach(&object, node);
        object
    })
}

pub fn value_of(node: Option<Node>) -> Value {
    node.as_ref().map(wrap).into()
}

#[builtin(hidden)]
fn dom_claim_copy(copy: &Object) {
    if let Some(node) = held(copy) {
        attach(copy, &node);
    }
}

#[builtin(hidden)]
fn dom_register_node_class(owner: &Object, base: &Str, extended: Option<&Str>) -> Throws<True> {
    let document = document_of(owner)?;
    let root = Class::builtin(if document.is_modern.get() { "Dom\\Node" } else { "DOMNode" });
    let underived = || argument_type_error(1, format_args!("must be a class name derived from {root}, {base} given"));
    let base = Class::find(base)?.filter(|class| class.is_subclass_of(root)).ok_or_else(underived)?;
    let unknown = |name| argument_type_error(2, format_args!("must be a valid class name or null, {name} given"));
    let extended = extended.map(|name| Class::find(name)?.ok_or_else(|| unknown(name))).transpose()?;
    if let Some(class) = extended {
        if !class.is_subclass_of(base) {
            let problem = format_args!("must be a class name derived from {base} or null, {class} given");
            return Err(argument_exception("Error", 2, problem));
        }
        if class.modifiers().contains(sengi_core::abi::declaration::Modifiers::ABSTRACT) {
            return Err(argument_exception("ValueError", 2, "must not be an abstract class"));
        }
        class.initialize()?;
    }
    let classes = &mut document.settings.borrow_mut().classes;
    classes.retain(|pair| pair.0 != base);
    classes.extend(extended.map(|class| (base, class)));
    Ok(True)
}

fn importable(object: &Object) -> Throws<Held> {
    let node = node_of_any(object).filter(|node| matches!(node.kind(), Kind::Element | Kind::Attribute));
    node.ok_or_else(|| argument_type_error(1, "is not a valid node type"))
}

#[builtin(returns = "DOMAttr|DOMElement")]
fn dom_import_simplexml(node: &Object) -> Throws<Object> {
    let node = importable(node)?;
    if is_modern(&node) {
        return Err(argument_type_error(1, "must not be already imported as a Dom\\Node"));
    }
    Ok(wrap(&node))
}

// Built-ins are looked up by their names in lower case.
#[builtin(name = "dom\\import_simplexml", returns = "Dom\\Attr|Dom\\Element")]
fn import_simplexml(node: &Object) -> Throws<Object> {
    let node = importable(node)?;
    let document = node.document().ok_or_else(|| Fault::InvalidState.throw())?;
    if !document.is_modern.get() {
        if document.root.subtree().any(|node| node.object().is_some()) {
            return Err(argument_type_error(1, "must not be already imported as a DOMNode"));
        }
        document.is_modern.set(true);
        for element in document.root.descendants() {
            sengi_ext_libxml::builder::turn_declarations_into_attributes(&element);
        }
    }
    Ok(wrap(&node))
}
