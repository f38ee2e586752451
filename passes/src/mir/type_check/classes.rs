//! Checks the names of classes and of their members. A member is missing only if every supertype is known.

use sengi_abi::declaration::{ClassDeclaration, ClassId, ClassKind, Modifiers, TraitRule};
use sengi_abi::literal::Bytes;
use sengi_dialects::mir::{ClassRef, Node};
use sengi_dialects::print::Names;

use super::arguments::Target;
use super::{Checker, Fault, suggestion};
use crate::analysis::hierarchy::Ancestry;

/// The methods that a class may have without declaring them.
const IMPLIED_METHODS: [&str; 4] = ["cases", "from", "tryfrom", "__invoke"];

fn supertypes(class: &ClassDeclaration) -> impl Iterator<Item = &Bytes> {
    class.parent.iter().chain(&class.interfaces).chain(&class.traits)
}

impl<'a> Checker<'a> {
    /// A class and all that it takes members from.
    pub(super) fn lineage(&self, class: ClassId) -> Option<Vec<&'a ClassDeclaration>> {
        let (mut ids, mut all) = (vec![class], Vec::new());
        while let Some(&id) = ids.get(all.len()) {
            for name in supertypes(all.push_mut(self.world.declarations.class(id))) {
                ids.extend(Some(self.world.classes.likely_class(name)?).filter(|id| !ids.contains(id)));
            }
        }
        Some(all)
    }

    pub(super) fn supertypes(&mut self, class: &ClassDeclaration) {
        (self.unit, self.line) = (class.unit, class.lines.0);
        if !self.world.declarations.units[class.unit.index()].is_prelude {
            supertypes(class).for_each(|name| self.class_name(name));
        }
    }

    pub(super) fn class(&mut self, class: &ClassRef<'_>) -> Option<ClassId> {
        if let ClassRef::Named(name) = class {
            self.class_name(name);
        }
        self.world.classes.likely_referent(class, self.scope())
    }

    fn class_name(&mut self, name: &Bytes) {
        if self.world.classes.declares(name) || self.world.hints.aliases.contains(&name.lowercase()) {
            return;
        }
        let prelude = self.world.library.manifest.prelude.iter().flat_map(|file| &file.classes);
        let known = self.world.declarations.classes.iter().map(|it| &it.name).chain(prelude);
        let unqualified =
            |name: &Bytes| Bytes::from(name.rsplit(|&byte| byte == b'\\').next().unwrap_or_default()).lowercase();
        // The likeliest mistake is a missing `use`.
        let hint = match known.clone().find(|it| unqualified(it) == unqualified(name)) {
            Some(namesake) => format!("; did you mean \\{namesake}?"),
            None => suggestion(name, "", known),
        };
        self.report(Fault::UnknownClass, name, format!("Class \"{name}\" not found{hint}"));
    }

    pub(super) fn class_constant(&mut self, class: &ClassRef<'_>, name: &Node<'_>) -> Option<()> {
        let (class, name) = self.class(class).zip(name.kind.string())?;
        let constants = self.lineage(class)?.into_iter().flat_map(|it| &it.constants).map(|it| &it.name);
        constants.clone().all(|it| it != name).then(|| {
            let (class, hint) = (Names::class(&*self.world.declarations, class), suggestion(name, "", constants));
            self.report(Fault::UnknownConstant, name, format!("Undefined constant {class}::{name}{hint}"));
        })
    }

    pub(super) fn constructor(&mut self, class: ClassId) -> Option<Target<'a>> {
        let ClassDeclaration { name, kind, modifiers, .. } = self.world.declarations.class(class);
        if *kind != ClassKind::Class || modifiers.contains(Modifiers::ABSTRACT) {
            let what = if *kind == ClassKind::Class { "abstract class".to_owned() } else { kind.to_string() };
            self.report(Fault::NotInstantiable, name, format!("Cannot instantiate {what} {name}"));
        }
        Some(self.declared(self.world.classes.method_of(class, &"__construct".into(), self.scope())?))
    }

    pub(super) fn method(&mut self, class: ClassId, name: &Node<'_>) -> Option<Target<'a>> {
        let name = name.kind.string()?;
        if let Some(function) = self.world.classes.method_of(class, name, self.scope()) {
            return Some(self.declared(function));
        }
        let methods: Vec<_> = self.lineage(class)?.into_iter().flat_map(|it| self.methods_of(it)).collect();
        let has = |name: &[u8]| methods.iter().any(|method| method.eq_ignore_ascii_case(name));
        let is_implied = IMPLIED_METHODS.iter().any(|implied| name.eq_ignore_ascii_case(implied.as_bytes()));
        if !has(name) && !has(b"__call") && !has(b"__callStatic") && !is_implied {
            let (class, hint) =
                (Names::class(&*self.world.declarations, class), suggestion(name, "", methods.into_iter()));
            self.report(Fault::UnknownMember, name, format!("Call to undefined method {class}::{name}(){hint}"));
        }
        None
    }

    fn methods_of(&self, class: &'a ClassDeclaration) -> Vec<&'a Bytes> {
        let (declarations, key) = (&*self.world.declarations, class.name.lowercase());
        let aliases = class.trait_rules.iter().filter_map(|rule| match rule {
            TraitRule::Alias { alias, .. } => alias.as_ref(),
            TraitRule::Prefer { .. } => None,
        });
        let native = self.world.library.methods(&key).map(|method| &method.name);
        class.methods.iter().map(|&it| &declarations.function(it).name).chain(aliases).chain(native).collect()
    }
}
