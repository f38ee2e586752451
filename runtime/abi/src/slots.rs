//! Which slot of an object holds which property. The linker and the compiler both ask here.

use crate::declaration::{Modifiers, PropertyDeclaration, Visibility};
use crate::literal::Bytes;

/// The slots of one class, by position.
///
/// Start from a copy of the parent's, then [`declare`](Slots::declare) the class's own properties in order, and
/// then those of its traits that it does not declare itself. An enum has `name` and, if backed, `value`.
#[derive(Clone, Debug, Default)]
pub struct Slots {
    /// The name under which a subclass can take each slot over; a private property has none.
    inheritable: Vec<Option<Bytes>>,
}

impl Slots {
    /// Gives a property its slot: the one that it inherits, or a new one. A static property has none, and neither
    /// has a virtual one unless it inherits it.
    pub fn declare(&mut self, property: &PropertyDeclaration) -> Option<usize> {
        if property.modifiers.contains(Modifiers::STATIC) {
            return None;
        }
        let inherited = self.inheritable.iter().position(|name| name.as_ref() == Some(&property.name));
        if inherited.is_some() || property.modifiers.contains(Modifiers::VIRTUAL) {
            return inherited;
        }
        self.inheritable.push((property.visibility != Visibility::Private).then(|| property.name.clone()));
        Some(self.count() - 1)
    }

    pub fn count(&self) -> usize {
        self.inheritable.len()
    }
}
