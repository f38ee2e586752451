//! What a body had in it when it was lowered.
//!
//! A large program's trees do not fit the processor's cache, so each walk over all of them is slow. The analyses that only count,
//! or only collect names, read this instead. Passes do not keep it up to date, so it serves predictions and warnings alone.

use sengi_abi::literal::Bytes;

use super::{Callee, ClassRef, GlobalName, Kind, Node};

/// With a call among so many nodes, the time goes into the callees and not into what types can make faster.
const NODES_PER_CALL: usize = 24;

#[derive(Debug, Default, Hash)]
pub struct Inventory {
    pub nodes: usize,
    /// Of methods, constructors and values. A function that is called by name is most often a built-in.
    pub calls: usize,
    pub has_loop: bool,
    pub declares_constants: bool,
    /// Those that it calls by name.
    pub functions: Vec<GlobalName>,
    /// Those that it instantiates or calls by name.
    pub called_classes: Vec<Bytes>,
    /// Those whose constants or static properties it names.
    pub read_classes: Vec<Bytes>,
    /// The names of the properties that it takes a reference to.
    pub referenced_properties: Vec<Bytes>,
    pub passed_properties: Vec<PassedProperty>,
}

/// A property that is an argument, and so becomes a reference if the function wants one.
#[derive(Debug, Hash)]
pub struct PassedProperty {
    pub name: Bytes,
    pub function: Bytes,
    pub position: usize,
}

fn property_name<'a>(node: &'a Node<'_>) -> Option<&'a Bytes> {
    match &node.kind {
        Kind::Property { name, .. } | Kind::StaticProperty { name, .. } => name.kind.string(),
        _ => None,
    }
}

impl Inventory {
    pub fn of<'a, 'm: 'a>(roots: impl Iterator<Item = &'a Node<'m>>) -> Inventory {
        let mut inventory = Inventory::default();
        for root in roots {
            root.for_descendants(&mut |node| inventory.note(&node.kind));
        }
        inventory.functions.sort_by(|one, other| one.name.cmp(&other.name));
        inventory.functions.dedup_by(|one, other| one.name == other.name && one.fallback == other.fallback);
        for classes in [&mut inventory.called_classes, &mut inventory.read_classes] {
            classes.sort_unstable();
            classes.dedup();
        }
        inventory
    }

    fn note(&mut self, kind: &Kind<'_>) {
        self.nodes += 1;
        match kind {
            Kind::Loop { .. } | Kind::Foreach { .. } => self.has_loop = true,
            Kind::DeclareConstant { .. } => self.declares_constants = true,
            Kind::Reference(place) => self.referenced_properties.extend(property_name(place).cloned()),
            Kind::Call { callee: Callee::Function(function), arguments, .. } => {
                self.functions.push(GlobalName::clone(function));
                for (position, argument) in arguments.iter().enumerate() {
                    if let Some(name) = property_name(argument.value) {
                        let (name, function) = (name.clone(), function.global().clone());
                        self.passed_properties.push(PassedProperty { name, function, position });
                    }
                }
            }
            Kind::Call { callee, .. } => {
                self.calls += 1;
                if let Callee::New { class: ClassRef::Named(name), .. }
                | Callee::Static { class: ClassRef::Named(name), .. } = callee
                {
                    self.called_classes.push(name.clone());
                }
            }
            Kind::ClassConstant { class: ClassRef::Named(name), .. }
            | Kind::StaticProperty { class: ClassRef::Named(name), .. } => self.read_classes.push(name.clone()),
            _ => {}
        }
    }

    /// Those that have to be loaded if all of it runs.
    pub fn classes(&self) -> impl Iterator<Item = &Bytes> {
        self.called_classes.iter().chain(&self.read_classes)
    }

    pub fn is_mostly_calls(&self) -> bool {
        self.calls * NODES_PER_CALL > self.nodes
    }
}
