//! `->` names children, and `[]` names attributes or counts members.

use sengi_core::error::{error, type_error, value_error, warning};
use sengi_core::object::{Access, Overloads};
use sengi_core::{Object, Str, Tag, Throws, Value};
use sengi_ext_libxml::tree::{Kind, Node};

use crate::view::{Selection, View};

enum Target {
    Child(Str),
    Attribute(Str),
    Index(i64),
    Next,
}

pub fn add_element(parent: &Node, name: Str) -> Node {
    let child = parent.create(Kind::Element, name, Str::default());
    child.set_namespace(parent.namespace());
    parent.append(&child);
    child
}

fn is_empty(node: &Node) -> bool {
    let is_nothing = |text: Str| text.is_empty() || text == *"0";
    match node.first_child() {
        Some(only) => only.kind() == Kind::Text && only.next_sibling().is_none() && is_nothing(only.value()),
        None => is_nothing(node.value()),
    }
}

impl View {
    fn target(&self, access: Access) -> Throws<Target> {
        Ok(match access {
            Access::Property(name) if self.is_attributes() => Target::Attribute(name.clone()),
            Access::Property(name) => Target::Child(name.clone()),
            Access::Element(key) if let Some(index) = key.as_int() => Target::Index(index),
            Access::Element(key) => Target::Attribute(key.to_str()?),
            Access::NextElement if self.is_attributes() => return Err(error("Cannot append to an attribute list")),
            Access::NextElement => Target::Next,
        })
    }

    fn attribute_owner(&self) -> Option<Node> {
        if self.selection == Selection::Children { self.first() } else { self.owner() }
    }

    fn children_named(&self, name: &Str) -> impl Iterator<Item = Node> {
        self.owner()
            .into_iter()
            .flat_map(|owner| owner.elements())
            .filter(move |it| it.is_named(name) && self.filter.admits(it))
    }

    fn find(&self, target: &Target) -> Option<Node> {
        match target {
            Target::Child(name) => self.children_named(name).next(),
            Target::Attribute(name) => {
                self.attribute_owner()?.find_attribute(|it| it.is_named(name) && self.filter.admits(it))
            }
            Target::Index(index) => self.at(*index),
            Target::Next => None,
        }
    }

    /// The element that is written into, which is made if the list is empty.
    fn ensure_owner(&self) -> Option<Node> {
        match (self.owner(), &self.selection) {
            (None, Selection::Named(name)) => Some(add_element(&self.base(), name.clone())),
            (owner, _) => owner.filter(Node::is_element),
        }
    }

    fn create(&self, target: &Target) -> Throws<Option<Node>> {
        let base = self.base();
        let (name, parent, count) = match (target, &self.selection) {
            (Target::Child(name), _) if name.is_empty() => {
                return Err(value_error("Cannot create element with an empty name"));
            }
            (Target::Attribute(name), _) if name.is_empty() => {
                return Err(value_error("Cannot create attribute with an empty name"));
            }
            (Target::Child(name), _) => return Ok(self.ensure_owner().map(|owner| add_element(&owner, name.clone()))),
            (Target::Attribute(name), _) => {
                let owner = self.attribute_owner().filter(Node::is_element).or_else(|| self.ensure_owner());
                return Ok(owner.map(|owner| owner.set_attribute(None, name, Str::default())));
            }
            (Target::Index(index), Selection::Attributes(_)) => {
                let count = self.count();
                return warning(format_args!(
                    "Cannot change attribute number {index} when only {count} attributes exist"
                ))
                .map(|()| None);
            }
            (Target::Next, Selection::Itself) if base.parent().is_none_or(|parent| !parent.is_element()) => {
                return Err(value_error("Cannot append to an attribute list"));
            }
            (_, Selection::Itself) => (base.name(), None, 0),
            (Target::Next, Selection::Named(name)) => (name.clone(), Some(base.clone()), 0),
            (_, Selection::Named(name)) => (name.clone(), Some(base.clone()), self.count()),
            _ => (self.first().unwrap_or_else(|| base.clone()).name(), Some(base.clone()), self.count()),
        };
        if let Target::Index(index) = target
            && *index > count as i64
        {
            warning(format_args!("Cannot add element {name} number {index} when only {count} such elements exist"))?;
        }
        Ok(Some(parent.map_or(base, |parent| add_element(&parent, name))))
    }

    fn single(&self, object: &Object, node: Option<Node>) -> Value {
        node.map(|node| self.derive(object, &node, Selection::Itself)).into()
    }
}

impl Overloads for View {
    fn has_properties(&self) -> bool {
        true
    }

    fn read(&self, object: &Object, access: Access) -> Throws<Value> {
        Ok(match self.target(access)? {
            Target::Child(name) => self.owner().map(|owner| self.derive(object, &owner, Selection::Named(name))).into(),
            target @ Target::Index(1..) if self.selection == Selection::Itself => {
                self.single(object, self.create(&target)?)
            }
            target => self.single(object, self.find(&target)),
        })
    }

    fn isset(&self, _object: &Object, access: Access) -> Throws<bool> {
        Ok(self.find(&self.target(access)?).is_some())
    }

    fn read_quietly(&self, object: &Object, access: Access) -> Throws<Value> {
        let Some(node) = self.find(&self.target(access)?) else { return Ok(Value::NULL) };
        let value = self.read(object, access)?;
        if let Some(view) = value.as_object().and_then(Object::native::<View>) {
            view.seems_empty.set(is_empty(&node));
        }
        Ok(value)
    }

    fn descend(&self, object: &Object, access: Access) -> Throws<Value> {
        match self.target(access)? {
            Target::Child(name) if self.children_named(&name).next().is_some() => self.read(object, access),
            target @ Target::Attribute(_) => Ok(self.single(object, self.find(&target))),
            target => {
                Ok(self.single(object, self.find(&target).map_or_else(|| self.create(&target), |it| Ok(Some(it)))?))
            }
        }
    }

    fn write(&self, _object: &Object, access: Access, value: &Value) -> Throws<()> {
        let target = self.target(access)?;
        let is_element = value.as_object().is_some_and(|object| object.native::<View>().is_some());
        if matches!(value.tag(), Tag::Array | Tag::Object | Tag::Resource) && !is_element {
            let what = if matches!(target, Target::Attribute(_)) { "attributes" } else { "properties" };
            return Err(type_error(format_args!(
                "It's not possible to assign a complex type to {what}, {} given",
                value.value_name()
            )));
        }
        let text = value.to_str()?;
        if matches!(&target, Target::Child(name) if self.children_named(name).nth(1).is_some()) {
            return warning("Cannot assign to an array of nodes (duplicate subnodes or attr detected)");
        }
        if let Some(node) = self.find(&target).map_or_else(|| self.create(&target), |it| Ok(Some(it)))? {
            node.set_text(text);
        }
        Ok(())
    }

    fn unset(&self, _object: &Object, access: Access) -> Throws<()> {
        let doomed: Vec<_> = match self.target(access)? {
            Target::Child(name) => self.children_named(&name).collect(),
            target => self.find(&target).into_iter().collect(),
        };
        for node in doomed {
            node.detach();
        }
        Ok(())
    }
}
