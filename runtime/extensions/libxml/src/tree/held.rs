//! Nodes that a program can reach.

use std::ops::Deref;

use sengi_core::Object;
use sengi_core::object::weak::WeakObject;

use super::Node;

/// A node that keeps alive whichever document it belongs to.
pub struct Held(Node);

impl Held {
    pub fn new(node: Node) -> Held {
        let mut fields = node.edit();
        fields.holders += 1;
        fields.kept = fields.document.upgrade();
        drop(fields);
        Held(node)
    }
}

impl Clone for Held {
    fn clone(&self) -> Held {
        Held::new(self.0.clone())
    }
}

impl Deref for Held {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut fields = self.0.edit();
        fields.holders -= 1;
        let released = if fields.holders == 0 { fields.kept.take() } else { None };
        // Freeing the document visits this node.
        drop(fields);
        drop(released);
    }
}

impl Node {
    pub fn hold(&self) -> Held {
        Held::new(self.clone())
    }

    /// The one DOM object that stands for it, if that is alive.
    pub fn object(&self) -> Option<Object> {
        self.fields().object.as_ref()?.get()
    }

    pub fn set_object(&self, object: Option<&Object>) {
        self.edit().object = object.map(|object| WeakObject::new(object, None));
    }
}

/// How an extension lets the others at the node behind its objects.
pub struct NodeHolder(pub fn(&Object) -> Option<Held>);

sengi_core::table! {
    pub static NODE_HOLDERS: NodeHolder;
}

pub fn node_of_any(object: &Object) -> Option<Held> {
    sengi_core::registry::present(&NODE_HOLDERS).find_map(|holder| holder.0(object))
}
