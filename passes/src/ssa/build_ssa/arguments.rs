//! Evaluates arguments. The callee decides whether each goes by reference, so where it is not known, both ways are built.

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::layout::FunctionPrefix;
use sengi_abi::literal::Literal;
use sengi_abi::operator::{Action, BinaryOp};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::Value;
use sengi_dialects::function::{Heat, Origin};
use sengi_dialects::mir::{Argument, Child, Kind};
use sengi_dialects::ssa::Runtime;
use sengi_dialects::types::Shape;

use super::places::{Place, Reading};
use super::{Builder, proven};
use crate::analysis::functions::References;

/// The bit of a reference mask that stands for a position.
pub fn mask_bit(position: usize) -> u64 {
    1 << position.min(63)
}

pub fn is_positional(arguments: &[Argument<'_>]) -> bool {
    arguments.iter().all(|argument| argument.name.is_none() && !argument.spread)
}

/// An argument that has been evaluated as far as that does not depend on how it is passed.
pub(super) struct Evaluated {
    source: Source,
    origin: Origin,
    expected: Shape,
}

enum Source {
    Place(Place),
    /// What a call gave, which may be a reference.
    Result(Value),
    This(Value),
    Temporary(Value),
}

impl Builder<'_> {
    pub(super) fn evaluate_argument(&mut self, node: Child<'_>) -> Evaluated {
        let (expected, call) = (node.ty().shape(), self.origin);
        let source = match node.kind {
            _ if node.kind.is_place() => Source::Place(self.prepare(node, Reading::Loud)),
            Kind::Call { .. } => Source::Result(self.value_or_reference(node)),
            Kind::Sequence { ref value, .. } if matches!(value.kind, Kind::Reference(_)) => {
                Source::Result(self.value_or_reference(node))
            }
            Kind::This => Source::This(self.value(node)),
            _ => Source::Temporary(self.value(node)),
        };
        // A variable is read on its own line, and a temporary is refused on that of the call.
        Evaluated { origin: if matches!(source, Source::Place(_)) { self.origin } else { call }, source, expected }
    }

    /// For a callee that is known. Only a place goes by reference.
    pub(super) fn pass(&mut self, argument: &Evaluated, by_reference: bool) -> Value {
        match &argument.source {
            Source::Place(place) => {
                self.origin = argument.origin;
                if by_reference {
                    return self.write_place(place, Action::MakeReference, None, true);
                }
                let value = self.read_place(place, Reading::Loud);
                self.end_place(place);
                value
            }
            &Source::Result(value) => self.dereferenced(value, argument.expected),
            &Source::This(value) | &Source::Temporary(value) => value,
        }
    }

    /// For a function record.
    pub(super) fn pass_to(
        &mut self,
        function: Value,
        references: References,
        position: usize,
        argument: &Evaluated,
    ) -> Value {
        let bit = mask_bit(position);
        if references.possible & bit == 0 {
            return self.pass(argument, false);
        }
        if self.is_frugal()
            && let Source::Result(value) | Source::Temporary(value) = argument.source
        {
            self.origin = argument.origin;
            let is_result = matches!(argument.source, Source::Result(_));
            let operands = [value, function, self.int(position), self.int(is_result)];
            return self.runtime(Entry::PassTemporary, &operands);
        }
        let mask = self.load_word(function, offset_of!(FunctionPrefix, by_reference));
        let wanted = self.constant(Literal::Int(bit as i64));
        let masked = self.binary(BinaryOp::BitAnd, mask, wanted);
        let (by_reference, key) = (self.cast(Tag::Bool, masked), self.int(position));
        self.either_way(argument, by_reference, references.likely & bit != 0, key, function)
    }

    pub(super) fn pass_by_name(
        &mut self,
        function: Value,
        references: References,
        name: Value,
        argument: &Evaluated,
    ) -> Value {
        if references.possible == 0 {
            return self.pass(argument, false);
        }
        let by_reference = self.runtime(Entry::TakesNamedReference, &[function, name]);
        self.either_way(argument, by_reference, references.likely != 0, name, function)
    }

    pub(super) fn positional_arguments<'m>(
        &mut self,
        arguments: impl Iterator<Item = Argument<'m>>,
        function: Value,
        references: References,
    ) -> Vec<Value> {
        let mut values = Vec::new();
        for (position, argument) in arguments.enumerate() {
            let argument = self.evaluate_argument(argument.value);
            values.push(self.pass_to(function, references, position, &argument));
        }
        values
    }

    fn either_way(
        &mut self,
        argument: &Evaluated,
        by_reference: Value,
        is_likely: bool,
        key: Value,
        function: Value,
    ) -> Value {
        let complain = |this: &mut Self, value: Value, is_result: bool| {
            this.origin = argument.origin;
            let operands = [value, key, function, this.int(is_result)];
            this.runtime(Entry::ReferenceToTemporary, &operands)
        };
        // Only a built-in puts up with a temporary, and no built-in arrives late.
        if let (Source::Temporary(value), false) = (&argument.source, is_likely) {
            self.when(by_reference, true, Heat::Cold, |this| {
                complain(this, *value, false);
                this.unwind();
            });
            return *value;
        }
        let share = |this: &mut Self| match argument.source {
            Source::Place(_) => this.pass(argument, true),
            Source::This(value) => this.new_reference(value),
            Source::Temporary(value) => complain(this, value, false),
            Source::Result(value) => {
                let is_reference = this.is(value, Kinds::REF);
                this.choose(
                    is_reference,
                    |this| this.new_reference(value),
                    Heat::Cold,
                    |this| complain(this, value, true),
                )
            }
        };
        let heat = if is_likely && matches!(argument.source, Source::Place(_)) { Heat::Tepid } else { Heat::Cold };
        let by_value = self.not(by_reference);
        self.choose(by_value, |this| this.pass(argument, false), heat, share)
    }

    /// Collects arguments into an array, where their number or their names are not plain.
    pub(super) fn argument_array(
        &mut self,
        mut arguments: Vec<Argument<'_>>,
        function: Value,
        references: References,
    ) -> Value {
        let count = arguments.iter().take_while(|argument| argument.name.is_none() && !argument.spread).count();
        let operands = self.positional_arguments(arguments.drain(..count), function, references);
        let mut array = self.op(Runtime { entry: Entry::NewList, operands }, proven(Kinds::ARRAY));
        for Argument { name, value, .. } in arguments {
            array = match name {
                Some(name) => {
                    let (name, argument) = (self.text(name), self.evaluate_argument(value));
                    let value = self.pass_by_name(function, references, name, &argument);
                    self.runtime(Entry::AddNamedArgument, &[array, value, function, name])
                }
                None => {
                    let source = self.spread_source(value, function, references);
                    self.runtime(Entry::SpreadArguments, &[array, source, function])
                }
            };
        }
        array
    }

    fn spread_source(&mut self, node: Child<'_>, function: Value, references: References) -> Value {
        let Kind::Local(local) = node.kind else { return self.value(node) };
        let value = self.read_local(local, Reading::Loud);
        if references.possible == 0 {
            return value;
        }
        let mask = self.load_word(function, offset_of!(FunctionPrefix, by_reference));
        let any = self.cast(Tag::Bool, mask);
        let none = self.not(any);
        let heat = if references.likely == 0 { Heat::Cold } else { Heat::Tepid };
        self.choose(none, |_| value, heat, |this| this.reference(node, None))
    }
}
