//! Where properties are, and what it takes to make an object.

use sengi_abi::declaration::*;
use sengi_abi::layout::slot_offset;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::tag::Kinds;
use sengi_dialects::php::{Class, Slot};
use sengi_dialects::types::Shape;

use super::Hierarchy;
use super::layout::Member;

/// Filling more slots inline costs more code than the runtime's loop costs time.
const MOST_SLOTS: usize = 16;

/// The methods that operators and `foreach` call, besides the magic ones.
const HOOKS: [&[u8]; 4] = [b"offsetget", b"getiterator", b"current", b"count"];

impl Hierarchy {
    fn member(&self, Member { owner, position }: Member) -> (ClassId, &PropertyDeclaration) {
        (owner, &self.declarations.class(owner).properties[position])
    }

    /// The declaration that instances of a class are expected to have for a property, and the class that it is in.
    pub fn likely_property(&self, class: ClassId, name: &Bytes) -> Option<(ClassId, &PropertyDeclaration)> {
        let &(member, _) = self.layout(class)?.properties.get(name)?;
        Some(self.member(member))
    }

    pub(super) fn slot_properties(&self, class: ClassId) -> impl Iterator<Item = (ClassId, &PropertyDeclaration)> {
        self.layout(class).into_iter().flat_map(|layout| &layout.occupants).map(|&member| self.member(member))
    }

    pub(super) fn property_shape(&self, owner: ClassId, property: &PropertyDeclaration) -> Shape {
        self.proved_shape(property.declared.as_ref(), self.declarations.class(owner).unit, Some(owner))
    }

    pub(super) fn plain_slot(&self, object: Shape, name: &Bytes, scope: &Class) -> Option<Slot> {
        let class = object.class()?;
        let layout = self.layout(class)?;
        let &(member, slot) = layout.properties.get(name)?;
        let (owner, property) = self.member(member);
        if self.hooked.contains(name) || self.may_be_shadowed(class, owner, name, scope) {
            return None;
        }
        let is_visible = |visibility| self.is_visible(visibility, owner, class, scope.id());
        if !is_visible(property.visibility) {
            return None;
        }

        // The slot moves if an ancestor is not the likely one, and stops being plain if a subclass hooks it.
        let is_exact = object.exact_class().is_some() || self.instances(class).exact_class().is_some();
        let is_sealed = property.visibility == Visibility::Private || property.modifiers.contains(Modifiers::FINAL);
        let is_placed = is_exact || self.has_proved_lineage(class);
        let stays_plain = is_sealed || (is_exact && (owner == class || !layout.has_traits));
        let is_proved = is_placed && stays_plain;

        let holds = self.property_shape(owner, property);
        let accepts = property.declared.as_ref().map_or(Shape::of(Kinds::MIXED), |ty| self.accepted_shape(ty));
        let is_readonly = property.modifiers.contains(Modifiers::READONLY);
        let setter =
            property.set_visibility.unwrap_or(if is_readonly { Visibility::Private } else { Visibility::Public });
        let initializes = if is_visible(setter) { accepts } else { Shape::NEVER };
        Some(Slot {
            offset: slot_offset(slot?) as u32,
            watch: (!is_proved).then_some(class),
            holds,
            // A subclass must keep the type, and a hook must return it.
            gives: if is_exact || self.extends(class, owner) { holds } else { Shape::of(Kinds::MIXED) },
            overwrites: if is_readonly { Shape::NEVER } else { initializes },
            initializes,
        })
    }

    /// Whether the scope could be an ancestor that has a private property of that name, which it would see instead.
    fn may_be_shadowed(&self, class: ClassId, owner: ClassId, name: &Bytes, scope: &Class) -> bool {
        let hides = |&ancestor: &ClassId| {
            let is_private = |it: &PropertyDeclaration| it.name == *name && it.visibility == Visibility::Private;
            let may_be_scope = matches!(scope, Class::Dynamic(_)) || scope.id() == Some(ancestor);
            ancestor != owner && may_be_scope && self.declarations.class(ancestor).properties.iter().any(is_private)
        };
        self.likely_lineage(class).iter().any(hides)
    }

    /// What each slot of a new instance holds, if making one does nothing else and it has no destructor. `None` in a
    /// slot is `Undef`.
    pub fn plain_defaults(&self, id: ClassId) -> Option<Vec<Option<Literal>>> {
        let layout = self.layout(id)?;
        let needs_no_code = |&id: &ClassId| {
            let class = self.declarations.class(id);
            !self.is_builtin(id)
                && class.constants.iter().all(|it| matches!(it.value, ConstantValue::Plain(Initializer::Literal(_))))
                && class.properties.iter().all(|it| !matches!(it.default, Some(Initializer::Code(_))))
        };
        let is_plain = self.lacks_method(id, b"__destruct")
            && layout.occupants.len() <= MOST_SLOTS
            && !self.declarations.class(id).modifiers.contains(Modifiers::ABSTRACT)
            && layout.lineage.iter().all(needs_no_code)
            && !self.slot_properties(id).any(|(_, property)| self.hooked.contains(&property.name));
        let default = |(_, property): (ClassId, &PropertyDeclaration)| match &property.default {
            Some(Initializer::Literal(literal)) => Some(literal.clone()),
            _ => property.declared.is_none().then_some(Literal::Null),
        };
        is_plain.then(|| self.slot_properties(id).map(default).collect())
    }

    pub(super) fn runs_no_code_of_its_own(&self, id: ClassId) -> bool {
        let Some(layout) = self.layout(id).filter(|layout| !layout.has_traits) else { return false };
        let is_hook = |name: &[u8]| (name.starts_with(b"__") && name != b"__construct") || HOOKS.contains(&name);
        let is_hooked = |&class: &ClassId| {
            self.declarations.class(class).properties.iter().any(|property| self.hooked.contains(&property.name))
        };
        !layout.methods.keys().any(|name| is_hook(name)) && !layout.lineage.iter().any(is_hooked)
    }
}
