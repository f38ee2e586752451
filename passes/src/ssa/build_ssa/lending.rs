//! Lends a function's variables to the code that it includes.
//!
//! That code finds them by name, in a scope. An autoloader is called far more often than it includes, so a small function
//! that names its variables in no other way keeps them as values. They move into a scope for each `include` or `eval`,
//! and back. The scope is made at the first, and keeps what the other code has added until the function ends.

use sengi_abi::declaration::Role;
use sengi_abi::entry::Entry;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Body, Kind, Local};
use sengi_dialects::ssa::{Exchange, Runtime};
use sengi_dialects::types::Shape;

use super::mirrors::Mirroring;
use super::{Builder, proven};
use crate::mir::proofs::names_variables;

/// Variables times includes. Each such move is some thirty bytes of code.
const MOST_MOVES: usize = 24;

impl Builder<'_> {
    pub(super) fn can_lend_variables(&self, body: &Body<'_>) -> bool {
        if self.declaration.role == Role::Script || self.keeps_arguments() || self.mirroring == Mirroring::On {
            return false;
        }
        let (mut includes, mut names_otherwise) = (0, false);
        body.for_nodes(|node| match node.kind {
            Kind::Include { .. } | Kind::Eval(_) => includes += 1,
            _ => names_otherwise |= names_variables(node, self.id, self.world),
        });
        includes > 0 && !names_otherwise && includes * body.locals.len() <= MOST_MOVES
    }

    /// Calls an entry that runs other code. Its operands are `subject`, the scope, and the rest.
    pub(super) fn run_in_scope(&mut self, entry: Entry, subject: Value, rest: &[Value]) -> Value {
        let operands = |scope: Value| [&[subject, scope], rest].concat();
        let Some(kept) = self.context.lending_scope else {
            return self.runtime(entry, &operands(self.context.table.unwrap_or(self.undefined)));
        };
        let earlier = self.get(kept);
        let is_first = self.is(earlier, Kinds::UNDEF);
        let scope = self.choose(
            is_first,
            |this| this.runtime(Entry::NewScope, &[]),
            Heat::Tepid,
            |this| this.narrow(earlier, Tag::Opaque.into()),
        );
        self.set(kept, scope);

        let mut slots = Vec::new();
        for (local, name) in self.named_locals() {
            let name = self.text(name);
            let (base, value) = (self.runtime(Entry::ScopeSlot, &[scope, name]), self.take_local(local));
            self.push(Exchange { base, offset: 0, value, old: Shape::NEVER });
            slots.push((local, base));
        }
        // They come back before anything unwinds.
        let result = self.emit(Runtime { entry, operands: operands(scope) }, proven(Kinds::MIXED));
        for (local, base) in slots {
            self.take_back(local, base);
        }
        self.check_pending();
        result
    }

    fn take_back(&mut self, local: Local, base: Value) {
        let exchange = Exchange { base, offset: 0, value: self.undefined, old: Shape::of(Kinds::VARIABLE) };
        let value = self.emit(exchange, proven(Kinds::VARIABLE));
        self.initialize_local(local, value);
    }
}
