//! Hashes declarations by what the code of other functions can depend on.
//!
//! Lines, comments and the digest of a file's text are left out, so an edit inside a body changes no hash here. That lets
//! a build keep the code of all other bodies.

use std::hash::{Hash, Hasher};

use super::*;

impl Hash for Declarations {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Declarations { units, functions, classes } = self;
        (units, functions, classes).hash(state);
    }
}

impl Hash for UnitDeclaration {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let UnitDeclaration {
            path,
            is_prelude,
            is_eval,
            digest: _,
            declares_names,
            strict_types,
            halt_offset,
            script,
            sequels,
            notices: _,
            functions,
            classes,
        } = self;
        (path, is_prelude, is_eval, declares_names, strict_types, halt_offset).hash(state);
        (script, sequels, functions, classes).hash(state);
    }
}

impl Hash for FunctionDeclaration {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let FunctionDeclaration {
            name,
            role,
            unit,
            class,
            signature,
            visibility,
            modifiers,
            flags,
            captures,
            statics,
            lines: _,
            annotations,
        } = self;
        (role, unit, class, signature, visibility, modifiers, flags, captures, statics, annotations).hash(state);
        // A closure is named after its line, and no other code can use that name.
        if *role != Role::Closure {
            name.hash(state);
        }
    }
}

impl Hash for ClassDeclaration {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let ClassDeclaration {
            name,
            kind,
            unit,
            modifiers,
            parent,
            interfaces,
            traits,
            trait_rules,
            backing,
            constants,
            properties,
            methods,
            lines: _,
            annotations,
        } = self;
        (name, kind, unit, modifiers, parent, interfaces, traits, trait_rules).hash(state);
        (backing, constants, properties, methods, annotations).hash(state);
    }
}

impl Hash for Annotations {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Annotations { doc_comment: _, attributes } = self;
        attributes.hash(state);
    }
}

impl Hash for Attribute {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Attribute { name, arguments, line: _ } = self;
        (name, arguments).hash(state);
    }
}
