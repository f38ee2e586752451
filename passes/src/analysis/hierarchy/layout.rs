//! Links classes as the runtime will, if their ancestors turn out to be the likely ones.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sengi_abi::declaration::*;
use sengi_abi::literal::Bytes;
use sengi_abi::slots::Slots;

use super::{Ancestry, Hierarchy};

/// What a class has once it is linked.
#[derive(Clone, Default)]
pub struct Layout {
    /// The class, and then its ancestors.
    pub lineage: Arc<[ClassId]>,
    /// How many of those are proved.
    pub proved: usize,
    slots: Slots,
    /// By slot.
    pub occupants: Vec<Member>,
    /// By name, each with its slot.
    pub properties: FxHashMap<Bytes, (Member, Option<usize>)>,
    /// By lowercase name. `None` for one that is native.
    pub methods: FxHashMap<Bytes, Option<FunctionId>>,
    /// Whether traits may have added members that are not listed.
    pub has_traits: bool,
}

/// A property, by the class that declares it last and its position there.
#[derive(Clone, Copy)]
pub struct Member {
    pub owner: ClassId,
    pub position: usize,
}

impl Hierarchy {
    pub(super) fn layout(&self, class: ClassId) -> Option<&Layout> {
        self.layouts[class.index()].as_ref()
    }

    /// Works down from the classes without a parent, so a class in a cycle or below an unknown one gets no layout.
    pub(super) fn lay_out_classes(&mut self) {
        let roots = self.declarations.class_ids().filter(|(_, class)| class.parent.is_none());
        let mut pending: Vec<_> = roots.map(|(id, _)| (id, Layout::default())).collect();
        self.layouts = vec![None; self.declarations.classes.len()];
        while let Some((id, inherited)) = pending.pop() {
            let class = self.declarations.class(id);
            if class.kind != ClassKind::Class {
                continue;
            }
            let layout = self.extended(inherited, id);
            // The slots of a trait's properties come before those of any subclass.
            if !layout.has_traits && self.likely_class(&class.name) == Some(id) {
                let children = self.children.get(&class.name.lowercase()).into_iter().flatten();
                pending.extend(children.map(|&child| (child, layout.clone())));
            }
            self.layouts[id.index()] = Some(layout);
        }
    }

    /// The layout of a class, from that of its parent.
    fn extended(&self, mut layout: Layout, id: ClassId) -> Layout {
        let class = self.declarations.class(id);
        let parent = class.parent.as_ref().and_then(|name| self.proved_class(name, class.unit, None));
        layout.proved = if parent.is_some() { layout.proved + 1 } else { 1 };
        layout.lineage = std::iter::once(id).chain(layout.lineage.iter().copied()).collect();

        for (position, property) in class.properties.iter().enumerate() {
            let (member, slot) = (Member { owner: id, position }, layout.slots.declare(property));
            if let Some(slot) = slot {
                layout.occupants.resize(layout.slots.count(), member);
                layout.occupants[slot] = member;
            }
            layout.properties.insert(property.name.clone(), (member, slot));
        }

        layout.has_traits = !class.traits.is_empty();
        if layout.has_traits {
            // A trait's method wins over an inherited one.
            layout.methods.clear();
        }
        if self.is_builtin(id) {
            let native = self.library.methods(&class.name.lowercase());
            layout.methods.extend(native.map(|method| (method.name.lowercase(), None)));
        }
        for &method in &class.methods {
            layout.methods.insert(self.declarations.function(method).name.lowercase(), Some(method));
        }
        layout
    }
}
