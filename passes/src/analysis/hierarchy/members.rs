//! Which method a call runs, and what a class constant is. Unless it says otherwise, an answer holds for a class
//! whose lineage is as predicted.

use sengi_abi::declaration::*;
use sengi_abi::literal::{Bytes, Literal};

use super::{Hierarchy, Layouts};

/// Past so many subclasses, one of them is taken to override any method.
const MOST_DESCENDANTS: usize = 64;

impl Hierarchy {
    /// Whether `scope` may use a member that `class` has from `owner`.
    pub(super) fn is_visible(
        &self,
        visibility: Visibility,
        owner: ClassId,
        class: ClassId,
        scope: Option<ClassId>,
    ) -> bool {
        match (visibility, scope) {
            (Visibility::Public, _) => true,
            (_, None) => false,
            (Visibility::Private, Some(scope)) => scope == owner,
            // Whoever relies on the answer has confirmed the lineage of `class`, and no other.
            (Visibility::Protected, Some(scope)) => {
                self.extends(scope, owner) || (self.likely_extends(class, scope) && self.likely_extends(scope, owner))
            }
        }
    }

    /// The method that `class` itself has, if it has code and `scope` may call it.
    pub fn method_of(&self, class: ClassId, name: &Bytes, scope: Option<ClassId>) -> Option<FunctionId> {
        let id = self.declared_method(class, name)?;
        let method = self.declarations.function(id);
        let has_code = !method.modifiers.contains(Modifiers::ABSTRACT);
        (has_code && self.is_visible(method.visibility, method.class?, class, scope)).then_some(id)
    }

    fn declared_method(&self, class: ClassId, name: &Bytes) -> Option<FunctionId> {
        *self.layout(class)?.methods.get(&name.lowercase())?
    }

    /// The method that a class has whatever its unproved ancestors are. An override must take the same arguments by
    /// reference.
    pub fn proved_method(&self, class: ClassId, name: &Bytes) -> Option<FunctionId> {
        let is_named = |&id: &FunctionId| self.declarations.function(id).name.eq_ignore_ascii_case(name);
        let own = self.declarations.class(class).methods.iter().copied().find(is_named);
        let is_proved =
            |&id: &FunctionId| self.declarations.function(id).class.is_some_and(|it| self.extends(class, it));
        own.or_else(|| self.declared_method(class, name).filter(is_proved))
    }

    /// The method that `$this->name()` runs in `scope`, whatever class `$this` has. Proved.
    pub fn sealed_method(&self, scope: ClassId, name: &Bytes) -> Option<FunctionId> {
        let id = self.proved_method(scope, name)?;
        let method = self.declarations.function(id);
        let is_sealed = match method.visibility {
            Visibility::Private => method.class == Some(scope),
            _ => method.modifiers.contains(Modifiers::FINAL) || self.is_final(scope),
        };
        is_sealed.then_some(id)
    }

    /// The public native method of a class that has no subclass.
    pub fn likely_native_method(&self, class: ClassId, name: &Bytes) -> Option<BuiltinId> {
        let layout = self.layout(class).filter(|layout| !layout.has_traits && self.is_likely_leaf(class))?;
        layout.methods.get(&name.lowercase()).filter(|written| written.is_none())?;
        let native = |&class: &ClassId| self.library.method(&self.declarations.class(class).name.lowercase(), name);
        let id = layout.lineage.iter().find_map(native)?;
        let method = &self.library[id];
        (method.visibility == Visibility::Public && !method.modifiers.contains(Modifiers::STATIC)).then_some(id)
    }

    /// Whether a class has no method of this lowercase name, from a trait or under an alias either.
    pub fn lacks_method(&self, class: ClassId, name: &[u8]) -> bool {
        self.layout(class).is_some_and(|layout| !layout.has_traits && !layout.methods.contains_key(name))
    }

    /// The method that a call from `scope` runs on an instance of `class`, if no subclass is seen to override it.
    pub fn likely_dispatch(&self, class: ClassId, name: &Bytes, scope: Option<ClassId>) -> Option<FunctionId> {
        let id = self.method_of(class, name, scope)?;
        let is_private = |id: FunctionId| self.declarations.function(id).visibility == Visibility::Private;
        // On an instance of itself, the scope's own private method wins over any other of that name.
        let own = scope.and_then(|scope| self.proved_method(scope, name));
        if own.is_some_and(|own| is_private(own) && own != id) {
            return None;
        }
        (is_private(id) || !self.is_likely_overridden(class, name)).then_some(id)
    }

    fn is_likely_overridden(&self, class: ClassId, name: &Bytes) -> bool {
        let children =
            |class| self.children.get(&self.declarations.class(class).name.lowercase()).into_iter().flatten();
        let mut pending: Vec<_> = children(class).copied().collect();
        for _ in 0..MOST_DESCENDANTS {
            let Some(next) = pending.pop() else { return false };
            let declaration = self.declarations.class(next);
            let is_named = |&id: &FunctionId| self.declarations.function(id).name.eq_ignore_ascii_case(name);
            if self.is_builtin(next) || !declaration.traits.is_empty() || declaration.methods.iter().any(is_named) {
                return true;
            }
            pending.extend(children(next));
        }
        true
    }

    /// The value of a constant that a class declares itself, if it is a literal that `scope` may read. Proved.
    pub fn class_constant(&self, class: ClassId, name: &Bytes, scope: Option<ClassId>) -> Option<&Literal> {
        let declaration = self.declarations.class(class);
        let constant = declaration.constants.iter().find(|constant| constant.name == *name)?;
        let is_plain = declaration.kind != ClassKind::Trait && constant.annotations.attributes.is_empty();
        let is_visible = self.is_visible(constant.visibility, class, class, scope);
        match &constant.value {
            ConstantValue::Plain(Initializer::Literal(literal)) if is_plain && is_visible => Some(literal),
            _ => None,
        }
    }

    pub fn is_case(&self, class: ClassId, name: &Bytes) -> bool {
        let mut constants = self.declarations.class(class).constants.iter();
        constants.any(|constant| constant.name == *name && matches!(constant.value, ConstantValue::Case(_)))
    }
}
