//! `#[\Override]`: a member that has it must take another's place.

use sengi_abi::declaration::{ClassKind, Visibility};

use super::{Obligation, Verifier, binding};
use crate::class::attribute;
use crate::class::link::refuse_at;

impl Verifier {
    pub(super) fn check_overrides(&self, obligations: &[Obligation]) {
        let class = self.0;
        if class.kind() == ClassKind::Trait {
            return;
        }
        let is_marked = |annotations| attribute(annotations, "Override").is_some();
        for method in class
            .methods()
            .filter(|it| it.scope() == Some(class) && it.definition().annotations().is_some_and(is_marked))
        {
            let overrides = |obligation: &Obligation| match *obligation {
                Obligation::Method(own, base) | Obligation::TraitMethod(own, base) => {
                    own.name() == method.name() && binding(base).is_some()
                }
                _ => false,
            };
            if !obligations.iter().any(overrides) {
                let name = method.qualified_name();
                refuse_at(
                    self.location_of(method),
                    format_args!("{name}() has #[\\Override] attribute, but no matching parent method exists"),
                );
            }
        }
        for property in class.properties().filter(|it| it.class == class) {
            for hook in [property.get_hook, property.set_hook].into_iter().flatten() {
                // A stored property has both hooks without saying so.
                let overrides = |obligation: &Obligation| match *obligation {
                    Obligation::Hook(own, _) => std::ptr::eq(own, hook),
                    Obligation::Property(own, base) => std::ptr::eq(own, property) && !base.is_virtual(),
                    _ => false,
                };
                let is_own = hook.scope() == Some(class);
                if is_own
                    && hook.definition().annotations().is_some_and(is_marked)
                    && !obligations.iter().any(overrides)
                {
                    let name = hook.qualified_name();
                    refuse_at(
                        self.location_of(hook),
                        format_args!("{name}() has #[\\Override] attribute, but no matching parent method exists"),
                    );
                }
            }
        }
        for property in class.properties().filter(|it| it.class == class && is_marked(&it.declaration.annotations)) {
            let overrides = |obligation: &Obligation| matches!(*obligation, Obligation::Property(own, base) if own.name == property.name && base.visibility() != Visibility::Private);
            if !obligations.iter().any(overrides) {
                self.refuse(format_args!(
                    "{property} has #[\\Override] attribute, but no matching parent property exists"
                ));
            }
        }
    }
}
