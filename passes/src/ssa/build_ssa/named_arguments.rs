//! Builds the calls that name some of their arguments, and spread none.
//!
//! Where the callee is likely, the names are resolved here. For `function f($a, $b = 2, $c = 3)`:
//!
//! ```text
//! f(c: x, a: y)    ⇒    call f, (y, undef, x)
//! ```
//!
//! Otherwise the runtime checks each name before the next argument is evaluated, as PHP does, and sorts them at the call.

use sengi_abi::declaration::Signature;
use sengi_abi::entry::Entry;
use sengi_abi::literal::{Bytes, Literal, LiteralKey};
use sengi_dialects::Value;
use sengi_dialects::mir::Argument;

use super::Builder;
use super::arguments::Evaluated;
use crate::analysis::functions::References;

/// The names of a call's last arguments.
pub(super) struct Names {
    /// How many come before those.
    positional: usize,
    names: Vec<Bytes>,
}

impl Names {
    /// `None` if an argument is spread, or a name is given twice.
    pub fn of(arguments: &[Argument<'_>]) -> Option<Names> {
        let positional = arguments.iter().take_while(|argument| argument.name.is_none() && !argument.spread).count();
        let names: Vec<_> =
            arguments[positional..].iter().map(|argument| argument.name.clone()).collect::<Option<_>>()?;
        let are_distinct = names.iter().collect::<rustc_hash::FxHashSet<_>>().len() == names.len();
        are_distinct.then_some(Names { positional, names })
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn at(&self, index: usize) -> Option<&Bytes> {
        self.names.get(index.checked_sub(self.positional)?)
    }

    /// For each parameter up to the last that gets an argument, which argument that is. `None` unless binding them is
    /// sure to succeed, with nothing left over for a variadic parameter.
    pub fn sources(&self, signature: &Signature) -> Option<Vec<Option<usize>>> {
        let mut sources: Vec<_> = (0..self.positional).map(Some).collect();
        for (index, name) in (self.positional..).zip(&self.names) {
            let position = signature.parameters.iter().position(|it| it.name == *name && !it.variadic)?;
            sources.resize(sources.len().max(position + 1), None);
            if sources[position].replace(index).is_some() {
                return None;
            }
        }
        let required = signature.required();
        let has_default = |position: usize| {
            let default = signature.parameters[position].default.as_ref();
            position >= required && default.is_some_and(|default| default.value.is_some())
        };
        (0..sources.len()).all(|position| sources[position].is_some() || has_default(position)).then_some(sources)
    }

    pub fn to_list(&self) -> Literal {
        let elements = (0..).zip(&self.names).map(|(key, name)| (LiteralKey::Int(key), Literal::String(name.clone())));
        Literal::Array(elements.collect())
    }
}

impl Builder<'_> {
    /// Passes the argument at an index to a function record, by its position or by its name.
    pub(super) fn pass_among(
        &mut self,
        names: &Names,
        function: Value,
        references: References,
        index: usize,
        argument: &Evaluated,
    ) -> Value {
        let Some(name) = names.at(index) else { return self.pass_to(function, references, index, argument) };
        let name = self.text(name.clone());
        let value = self.pass_by_name(function, references, name, argument);
        let operands = [function, name, self.int(names.positional)];
        self.runtime(Entry::CheckNamedArgument, &operands);
        value
    }

    /// Puts the arguments' values in the order of the parameters.
    pub(super) fn arranged(&self, values: Vec<Value>, names: &Names, signature: Option<&Signature>) -> Vec<Value> {
        if names.is_empty() {
            return values;
        }
        let sources = signature.and_then(|signature| names.sources(signature)).expect("the names suit the callee");
        sources.into_iter().map(|source| source.map_or(self.undefined, |index| values[index])).collect()
    }
}
