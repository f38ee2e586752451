//! What the whole program says about making and using the instances of a class.

use sengi_abi::declaration::*;
use sengi_abi::literal::Literal;
use sengi_abi::tag::Kinds;
use sengi_dialects::types::Shape;

use super::World;

/// Objects with more slots are left to the runtime.
const MOST_SLOTS: usize = 16;

/// The methods that operators and `foreach` call, besides the magic ones.
const HOOKS: [&[u8]; 4] = [b"offsetget", b"getiterator", b"current", b"count"];

impl<'a> World<'a> {
    /// Whether a class is declared before any of the program's code runs.
    pub fn is_declared_at_start(&self, id: ClassId) -> bool {
        let class = self.declarations.class(id);
        let stands_alone =
            class.parent.is_none() && class.interfaces.is_empty() && self.lacks_method(id, b"__tostring");
        stands_alone && class.unit == UnitId(0) && self.declarations.units[0].classes.binary_search(&id).is_ok()
    }

    fn slot_properties(&self, id: ClassId) -> impl Iterator<Item = &'a PropertyDeclaration> {
        let occupants = self.layouts[id.index()].iter().flat_map(|layout| &layout.occupants);
        occupants.map(|&(owner, index)| &self.declarations.class(owner).properties[index])
    }

    /// What each slot holds once it is initialised, unless that is a reference.
    pub fn slot_shapes(&self, id: ClassId) -> impl Iterator<Item = Shape> {
        self.slot_properties(id).map(|property| self.shape_of(property.declared.as_ref()))
    }

    pub fn is_flat(&self, id: ClassId) -> bool {
        self.slot_shapes(id).all(|shape| !shape.may_be(Kinds::COUNTED))
    }

    /// What each slot of a new instance holds, if making one does nothing else. `None` in a slot is `Undef`.
    pub fn plain_defaults(&self, id: ClassId) -> Option<Vec<Option<Literal>>> {
        let layout = self.layouts[id.index()].as_ref()?;
        let needs_no_code = |class: ClassId| {
            let class = self.declarations.class(class);
            !self.declarations.units[class.unit.index()].is_prelude
                && class.constants.iter().all(|it| matches!(it.value, ConstantValue::Plain(Initializer::Literal(_))))
                && class.properties.iter().all(|it| !matches!(it.default, Some(Initializer::Code(_))))
        };
        let is_plain = !layout.has_traits
            && layout.occupants.len() <= MOST_SLOTS
            && !self.usage.has_destructors
            && !self.declarations.class(id).modifiers.contains(Modifiers::ABSTRACT)
            && std::iter::successors(Some(id), |&class| self.parent(class)).all(needs_no_code)
            && !self.slot_properties(id).any(|property| self.hooked.contains(&property.name));
        let default = |property: &PropertyDeclaration| match &property.default {
            Some(Initializer::Literal(literal)) => Some(literal.clone()),
            _ => property.declared.is_none().then_some(Literal::Null),
        };
        is_plain.then(|| self.slot_properties(id).map(default).collect())
    }

    /// Whether no operation on an instance of a plain class runs its code, short of calling a method by name.
    pub fn is_inert(&self, id: ClassId) -> bool {
        let is_hook = |name: &[u8]| (name.starts_with(b"__") && name != b"__construct") || HOOKS.contains(&name);
        let is_hooked = |class: ClassId| {
            self.declarations.class(class).properties.iter().any(|property| self.hooked.contains(&property.name))
        };
        self.layouts[id.index()].as_ref().is_some_and(|layout| !layout.methods.keys().any(|name| is_hook(name)))
            && !std::iter::successors(Some(id), |&class| self.parent(class)).any(is_hooked)
    }
}
