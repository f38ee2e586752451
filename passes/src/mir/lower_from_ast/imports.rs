//! Keeps a file's imports and its declarations from taking one another's names.

use php_ast::{Span, UseDecl, UseKind};
use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::declaration::Severity;
use sengi_abi::literal::Bytes;

use super::Lowerer;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Class,
    Function,
    Constant,
}

impl Symbol {
    /// The names of constants keep their case.
    fn key(self, name: &Bytes) -> (Symbol, Bytes) {
        (self, if self == Symbol::Constant { name.clone() } else { name.lowercase() })
    }
}

/// What the current namespace block has taken so far.
#[derive(Default)]
pub(super) struct TakenNames {
    /// By full name.
    declared: FxHashSet<(Symbol, Bytes)>,
    /// The full name that an import hides, and what it imports.
    imported: FxHashMap<(Symbol, Bytes), Bytes>,
}

impl Lowerer<'_, '_> {
    pub(super) fn check_imports(&mut self, usage: &UseDecl<'_, '_>) {
        for item in usage.uses.iter() {
            let (symbol, word) = match item.kind.unwrap_or(usage.kind) {
                UseKind::Function => (Symbol::Function, " function"),
                UseKind::Const => (Symbol::Constant, " const"),
                _ => (Symbol::Class, ""),
            };
            let (parts, target) = (item.name.parts_slice(), self.source.bytes(&*item.name.join_parts()));
            let alias = item.alias.map_or(parts.last().copied().unwrap_or_default(), |alias| alias.or_error());
            if parts.len() == 1 && item.alias.is_none() && self.resolver.namespace().is_none() {
                let message = format!("The use statement with non-compound name '{alias}' has no effect");
                self.report(Severity::Advice, message, item.span);
            }
            let hidden = symbol.key(&self.qualified(alias));
            if self.taken.declared.contains(&hidden) && !hidden.1.eq_ignore_ascii_case(&target) {
                let message = format!("Cannot use{word} {target} as {alias} because the name is already in use");
                self.report(Severity::Fatal, message, item.span);
            }
            self.taken.imported.insert(hidden, target);
        }
    }

    pub(super) fn is_imported_class(&self, name: &str) -> bool {
        self.taken.imported.contains_key(&Symbol::Class.key(&self.qualified(name)))
    }

    pub(super) fn check_declaration(&mut self, symbol: Symbol, name: &Bytes, span: Span) {
        let key = symbol.key(name);
        if self.taken.imported.get(&key).is_some_and(|target| symbol.key(target) != key) {
            let message = match symbol {
                Symbol::Class => format!("Cannot redeclare class {name} (previously declared as local import)"),
                Symbol::Function => format!("Cannot redeclare function {name}() (previously declared as local import)"),
                Symbol::Constant => format!("Cannot declare const {name} because the name is already in use"),
            };
            self.report(Severity::Fatal, message, span);
        }
        self.taken.declared.insert(key);
    }
}
