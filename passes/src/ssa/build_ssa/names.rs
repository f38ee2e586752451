//! Builds the uses of functions and constants by name.
//!
//! What such a name means can be settled as late as its first use: the program may declare it by then, in its namespace or
//! at all. The runtime notes in a [`Binding`](sengi_abi::layout::Binding) whether it turned out as predicted.

use sengi_abi::entry::Entry;
use sengi_abi::import::{Cell, Import, Mention, NameKind};
use sengi_abi::layout::A_BUILTIN;
use sengi_abi::operator::Comparison;
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Argument, Callee, GlobalName};
use sengi_dialects::types::Shape;

use super::Builder;
use super::bets::Bet;
use super::calls::{CallSite, Record};
use super::expressions::is_temporary;
use crate::analysis::functions::Resolved;

impl Builder<'_> {
    /// The name and the fallback, as the runtime's lookups take them.
    pub(super) fn lookup_names(&mut self, name: &GlobalName) -> [Value; 2] {
        [self.text(name.name.clone()), self.text(name.fallback.clone().unwrap_or_default())]
    }

    fn binding(&self, name: &GlobalName, kind: NameKind) -> Cell {
        let offset = name.fallback.is_some().then_some(name.offset);
        Cell::Binding(Mention { unit: self.declaration.unit, kind, name: name.name.clone(), offset })
    }

    pub(super) fn named_constant(&mut self, name: &GlobalName, expected: Shape) -> Value {
        let is_worth_a_guess = self.heat() == Heat::Hot || name.fallback.is_some();
        let likely = if is_worth_a_guess { self.world.hints.likely_constant(name, &self.world.library) } else { None };
        let Some(literal) = likely else {
            let operands = self.lookup_names(name);
            let value = self.runtime(Entry::Constant, &operands);
            return self.expect(value, expected);
        };
        let (cell, predicted) = (self.binding(name, NameKind::Constant), self.constant(literal.clone()));
        let is_predicted = self.watch(cell.clone(), None);
        let bind = |this: &mut Self| {
            let [name, fallback] = this.lookup_names(name);
            let operands = [predicted, name, fallback, this.linked(Import::Cell(cell))];
            let value = this.runtime(Entry::BindConstant, &operands);
            this.expect(value, expected)
        };
        self.choose(is_predicted, |_| predicted, Heat::Cold, bind)
    }

    pub(super) fn call_function(
        &mut self,
        name: Box<GlobalName>,
        arguments: Vec<Argument<'_>>,
        site: CallSite,
    ) -> Value {
        let is_proved = self.world.functions.proved(&name, self.id).is_some();
        let likely = self.world.functions.likely(&name, self.id).and_then(|callee| match callee {
            // A built-in may need its caller's variables, which only a direct call gives it.
            Resolved::Builtin(id) => Some((callee, self.mask_if_direct(id, &arguments, site)?)),
            Resolved::User(_) if !is_proved && !self.is_worth_a_bet(site) => None,
            Resolved::User(id) => Some((callee, self.mask_if_callable(id, &arguments, site)?)),
        });
        let Some((callee, mask)) = likely else { return self.find_and_call(Callee::Function(name), arguments, site) };

        let other = if is_proved { self.null_pointer } else { self.bind_function(&name, callee) };
        let bet = Bet {
            is_won: (!is_proved).then(|| self.compare(Comparison::Identical, other, self.null_pointer)),
            function: if let Resolved::User(id) = callee { Some(id) } else { None },
            mask,
            reads_variables_last: matches!(callee, Resolved::Builtin(id) if self.is_frameless(id, arguments.len())),
            find: &|this| Record::new(other, this.null_pointer),
        };
        let are_temporary: Vec<_> = arguments.iter().map(|argument| is_temporary(argument.value)).collect();
        self.call_betting(&bet, arguments, site, |this, values| match callee {
            // Unlike a function, a built-in only borrows its arguments.
            Resolved::Builtin(id) => {
                let result = this.call_builtin(id, values.clone(), site);
                for (value, is_temporary) in values.into_iter().zip(are_temporary) {
                    this.end_operand(value, is_temporary);
                }
                result
            }
            Resolved::User(id) => this.call_known(id, this.null_pointer, values, site),
        })
    }

    /// Gives null if the name means the likely function, and otherwise the record of what it does mean.
    fn bind_function(&mut self, name: &GlobalName, likely: Resolved) -> Value {
        let cell = self.binding(name, NameKind::Function);
        let is_predicted = self.watch(cell.clone(), None);
        let bind = |this: &mut Self| {
            let [name, fallback] = this.lookup_names(name);
            let predicted = match likely {
                Resolved::Builtin(_) => this.int(A_BUILTIN),
                Resolved::User(id) => this.linked(Import::Function(id)),
            };
            let operands = [name, fallback, this.linked(Import::Cell(cell)), predicted];
            this.runtime(Entry::BindFunction, &operands)
        };
        self.choose(is_predicted, |this| this.null_pointer, Heat::Cold, bind)
    }
}
