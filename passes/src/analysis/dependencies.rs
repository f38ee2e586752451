//! The parts of the prelude that code may reach.
//!
//! A prelude class is reached by its name in code, in a declaration, in a string literal or in the declaration of a
//! built-in that is used. Code that computes class names reaches all of them.

use std::collections::BTreeSet;

use sengi_abi::declaration::{ClassDeclaration, DeclaredType, FunctionDeclaration, Initializer, Signature};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::manifest::{BuiltinDeclaration, BuiltinFlags};
use sengi_dialects::mir::{Argument, Body, Callee, ClassRef, Kind};

use super::library::Library;

#[derive(Default)]
pub struct Dependencies {
    /// Positions in the manifest's prelude.
    pub prelude: BTreeSet<usize>,
}

pub struct Scanner<'a> {
    pub library: &'a Library,
    pub in_prelude: bool,
    pub found: Dependencies,
}

impl Scanner<'_> {
    pub fn class(&mut self, class: &ClassDeclaration) {
        class.parent.iter().chain(&class.interfaces).chain(&class.traits).for_each(|name| self.class_name(name));
        class.annotations.attributes.iter().for_each(|attribute| self.class_name(&attribute.name));
        for property in &class.properties {
            self.declared_type(&property.declared);
            if let Some(Initializer::Literal(literal)) = &property.default {
                self.literal(literal);
            }
        }
        if self.in_prelude {
            self.library.methods(&class.name.lowercase()).for_each(|method| self.builtin(method, &[]));
        }
    }

    pub fn function(&mut self, function: &FunctionDeclaration) {
        self.signature(&function.signature);
        function.annotations.attributes.iter().for_each(|attribute| self.class_name(&attribute.name));
    }

    pub fn body(&mut self, body: &Body<'_>) {
        body.for_nodes(|node| match &node.kind {
            Kind::Literal(literal) => self.literal(literal),
            Kind::ClassConstant { class, .. } | Kind::StaticProperty { class, .. } => self.class_ref(class),
            Kind::Call { callee, arguments, .. } => self.callee(callee, arguments),
            Kind::Callable(callee) => self.callee(callee, &[]),
            _ => {}
        });
    }

    fn callee(&mut self, callee: &Callee<'_>, arguments: &[Argument<'_>]) {
        match callee {
            Callee::Function(name) => self.function_name(name.fallback.as_ref().unwrap_or(&name.name), arguments),
            Callee::Static { class, .. } | Callee::New { class, .. } => self.class_ref(class),
            Callee::Value(_) | Callee::Method { .. } => {}
        }
    }

    fn class_ref(&mut self, class: &ClassRef<'_>) {
        match class {
            ClassRef::Named(name) => self.class_name(name),
            ClassRef::Dynamic(_) => self.any_class(),
            _ => {}
        }
    }

    /// The prelude only computes names that the program gave it, and the program's text has been scanned for those.
    fn any_class(&mut self) {
        if !self.in_prelude {
            self.found.prelude.extend(0..self.library.manifest.prelude.len());
        }
    }

    fn class_name(&mut self, name: &[u8]) {
        let name = name.strip_prefix(b"\\").unwrap_or(name);
        self.found.prelude.extend(self.library.prelude_file(&name.to_ascii_lowercase()));
    }

    fn function_name(&mut self, name: &Bytes, arguments: &[Argument<'_>]) {
        if let Some(id) = self.library.function(&name.lowercase(), self.in_prelude) {
            self.builtin(&self.library[id], arguments);
        }
    }

    fn builtin(&mut self, builtin: &BuiltinDeclaration, arguments: &[Argument<'_>]) {
        self.signature(&builtin.signature);
        builtin.uses.iter().for_each(|name| self.class_name(name));
        let names_one = matches!(arguments, [first, ..] if first.value.kind.string().is_some_and(|it| is_name(it)));
        if builtin.flags.contains(BuiltinFlags::NAMES_CLASSES) && !names_one {
            self.any_class();
        }
    }

    fn literal(&mut self, literal: &Literal) {
        match literal {
            Literal::String(text) if text.len() < 80 => {
                self.class_name(text.split(|&byte| byte == b':').next().unwrap_or(text));
                self.function_name(text, &[]);
            }
            Literal::Array(elements) => elements.iter().for_each(|(_, value)| self.literal(value)),
            _ => {}
        }
    }

    fn signature(&mut self, signature: &Signature) {
        signature.parameters.iter().for_each(|parameter| self.declared_type(&parameter.declared));
        self.declared_type(&signature.returns);
    }

    fn declared_type(&mut self, declared: &Option<DeclaredType>) {
        declared.iter().flat_map(|ty| &ty.classes).flatten().for_each(|name| self.class_name(name));
    }
}

fn is_name(text: &[u8]) -> bool {
    text.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"_\\".contains(&byte))
}
