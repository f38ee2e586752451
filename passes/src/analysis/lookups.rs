//! Which packages of the runtime a program can come to use.
//!
//! A program reaches a built-in function, class or constant by its name. If every name that it can look up is written in
//! its text, it needs only the packages of those. So anything that may look up a computed name makes the answer "all": a
//! call of a value, a computed class, a `callable` type, late code, and every built-in or class of the prelude that does
//! not declare itself self-contained.

use std::collections::BTreeSet;

use sengi_abi::declaration::{BuiltinId, Declarations, DeclaredType, Keywords, Role, Signature};
use sengi_abi::literal::Bytes;
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::package::Package;
use sengi_dialects::mir::{Argument, Callee, ClassRef, Kind, Module};

use super::library::Library;

/// `None` if it may be any.
pub fn named_packages(
    module: &Module<'_>,
    declarations: &Declarations,
    library: &Library,
) -> Option<BTreeSet<Package>> {
    let mut lookups = Lookups { library, packages: BTreeSet::new() };
    lookups.note_declarations(declarations)?;
    for body in &module.bodies {
        let mut outcome = Some(());
        body.for_nodes(|node| outcome = outcome.and_then(|()| lookups.note(&node.kind)));
        outcome?;
    }
    Some(lookups.packages)
}

/// Each method gives `None` for what may look up a computed name.
struct Lookups<'a> {
    library: &'a Library,
    packages: BTreeSet<Package>,
}

fn is_callable(declared: &Option<DeclaredType>) -> bool {
    declared.as_ref().is_some_and(|declared| declared.keywords.contains(Keywords::CALLABLE))
}

fn takes_callable(signature: &Signature) -> bool {
    signature.parameters.iter().any(|parameter| is_callable(&parameter.declared))
}

impl Lookups<'_> {
    /// A declaration has to find the built-in whose name it takes, in order to fail.
    fn note_declarations(&mut self, declarations: &Declarations) -> Option<()> {
        for function in &declarations.functions {
            if takes_callable(&function.signature) || is_callable(&function.signature.returns) {
                return None;
            }
            if function.role == Role::Function
                && let Some(id) = self.library.function(&function.name.lowercase(), false)
            {
                self.packages.insert(self.library[id].package);
            }
        }
        for class in &declarations.classes {
            for name in [&class.name].into_iter().chain(&class.parent).chain(&class.interfaces).chain(&class.traits) {
                self.note_class_name(name)?;
            }
            // Checking a method against its parent's loads the classes in their types.
            if class.parent.is_some() || !class.interfaces.is_empty() {
                for &method in &class.methods {
                    self.note_types(&declarations.function(method).signature);
                }
            }
        }
        Some(())
    }

    fn note_types(&mut self, signature: &Signature) {
        let types = signature.parameters.iter().map(|parameter| &parameter.declared).chain([&signature.returns]);
        for name in types.flatten().flat_map(|declared| &declared.classes).flatten() {
            let file = self.library.prelude_file(&name.lowercase());
            self.packages.extend(file.map(|file| self.library.manifest.prelude[file].package));
        }
    }

    fn note(&mut self, kind: &Kind<'_>) -> Option<()> {
        match kind {
            Kind::Include { .. } | Kind::Eval(_) => None,
            Kind::Constant(name) => self.note_constant(name.global()),
            Kind::DeclareConstant { name, .. } => self.note_constant(name),
            Kind::ClassConstant { class, .. } | Kind::StaticProperty { class, .. } => self.note_class(class),
            Kind::Call { callee, arguments, .. } => self.note_call(callee, Some(arguments)),
            Kind::Callable(callee) => self.note_call(callee, None),
            _ => Some(()),
        }
    }

    fn note_constant(&mut self, name: &Bytes) -> Option<()> {
        self.packages.extend(self.library.package_of_constant(name));
        Some(())
    }

    /// `arguments` is `None` where they are not known yet.
    fn note_call(&mut self, callee: &Callee<'_>, arguments: Option<&[Argument<'_>]>) -> Option<()> {
        match callee {
            Callee::Function(name) => {
                let builtins = [&name.name, name.global()].map(|name| self.library.function(&name.lowercase(), false));
                builtins.into_iter().flatten().try_for_each(|id| self.note_builtin(id, arguments))
            }
            Callee::Value(value) => matches!(value.kind, Kind::Closure { .. }).then_some(()),
            Callee::Method { name, .. } => self.note_method(name.kind.string()?),
            Callee::Static { class, name } => self.note_class(class).and(self.note_method(name.kind.string()?)),
            Callee::New { class, .. } => self.note_class(class),
        }
    }

    fn note_builtin(&mut self, id: BuiltinId, arguments: Option<&[Argument<'_>]>) -> Option<()> {
        let builtin = &self.library[id];
        if !builtin.flags.intersects(BuiltinFlags::PURE | BuiltinFlags::SELF_CONTAINED) {
            return None;
        }
        // Some take a callback where their signature does not say so.
        if builtin.flags.contains(BuiltinFlags::READS_CALLER) && !takes_callable(&builtin.signature) {
            return None;
        }
        if takes_callable(&builtin.signature) {
            for (position, argument) in arguments?.iter().enumerate() {
                let is_callback = builtin.signature.parameter_at(position).is_some_and(|it| is_callable(&it.declared));
                let is_closure = matches!(argument.value.kind, Kind::Closure { .. } | Kind::Callable(_));
                if argument.name.is_some() || argument.spread || is_callback && !is_closure {
                    return None;
                }
            }
        }
        self.packages.insert(builtin.package);
        Some(())
    }

    /// Any object may be a closure, and one method of those takes a name.
    fn note_method(&self, name: &Bytes) -> Option<()> {
        let method = self.library.method(b"closure", name);
        method.is_none_or(|id| !takes_callable(&self.library[id].signature)).then_some(())
    }

    fn note_class(&mut self, class: &ClassRef<'_>) -> Option<()> {
        match class {
            ClassRef::Named(name) => self.note_class_name(name),
            ClassRef::Dynamic(_) => None,
            _ => Some(()),
        }
    }

    fn note_class_name(&mut self, name: &Bytes) -> Option<()> {
        let Some(file) = self.library.prelude_file(&name.lowercase()) else { return Some(()) };
        let file = &self.library.manifest.prelude[file];
        self.packages.insert(file.package);
        file.is_self_contained.then_some(())
    }
}
