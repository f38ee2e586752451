//! Evaluates arguments. The callee decides whether each goes by reference, so where it is not known, both ways are built.

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::layout::FunctionPrefix;
use sengi_abi::literal::Literal;
use sengi_abi::operator::{Action, BinaryOp};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Argument, Child, Kind};
use sengi_dialects::ssa::Runtime;
use sengi_dialects::types::Shape;

use super::places::Reading;
use super::{Builder, proven};

/// The bit of a reference mask that stands for a position.
pub fn mask_bit(position: usize) -> u64 {
    1 << position.min(63)
}

pub fn is_positional(arguments: &[Argument<'_>]) -> bool {
    arguments.iter().all(|argument| argument.name.is_none() && !argument.spread)
}

impl Builder<'_> {
    /// For a callee whose reference mask is known.
    pub(super) fn known_arguments(&mut self, arguments: Vec<Argument<'_>>, mask: u64) -> Vec<Value> {
        let evaluate =
            |(position, Argument { value, .. })| match mask & mask_bit(position) != 0 && value.kind.is_place() {
                true => self.reference(value, None),
                false => self.value(value),
            };
        arguments.into_iter().enumerate().map(evaluate).collect()
    }

    /// For a function record whose reference mask is at most `mask`.
    pub(super) fn positional_arguments<'m>(
        &mut self,
        arguments: impl Iterator<Item = Argument<'m>>,
        function: Value,
        mask: u64,
    ) -> Vec<Value> {
        let evaluate = |(position, Argument { value, .. })| {
            if mask & mask_bit(position) == 0 {
                return self.value(value);
            }
            let mask = self.load_word(function, offset_of!(FunctionPrefix, by_reference));
            let bit = self.constant(Literal::Int(mask_bit(position) as i64));
            let masked = self.binary(BinaryOp::BitAnd, mask, bit);
            let (by_reference, key) = (self.cast(Tag::Bool, masked), self.int(position));
            self.either_way(value, by_reference, key, function)
        };
        arguments.enumerate().map(evaluate).collect()
    }

    fn either_way(&mut self, node: Child<'_>, by_reference: Value, key: Value, function: Value) -> Value {
        let by_value = self.not(by_reference);
        if node.kind.is_place() {
            let place = self.prepare(node, Reading::Loud);
            let share = |this: &mut Self| this.write_place(&place, Action::MakeReference, None, true);
            return self.choose(by_value, |this| this.read_place(&place, Reading::Loud), Heat::Tepid, share);
        }
        let is_result = matches!(node.kind, Kind::Call { .. });
        let (is_this, origin) = (matches!(node.kind, Kind::This), self.origin);
        let value = self.value_or_reference(node);
        self.choose(
            by_value,
            |this| this.look_through(value, None, Shape::NEVER),
            Heat::Cold,
            |this| {
                let is_reference = this.is(value, if is_this { Kinds::OBJECT } else { Kinds::REF });
                this.choose(
                    is_reference,
                    |this| this.new_reference(value),
                    Heat::Cold,
                    |this| {
                        this.origin = origin;
                        let operands = [value, key, function, this.int(is_result)];
                        this.runtime(Entry::ReferenceToTemporary, &operands)
                    },
                )
            },
        )
    }

    /// Collects arguments with names or spreads among them into an array.
    pub(super) fn argument_array(&mut self, mut arguments: Vec<Argument<'_>>, function: Value, mask: u64) -> Value {
        let count = arguments.iter().take_while(|argument| argument.name.is_none() && !argument.spread).count();
        let operands = self.positional_arguments(arguments.drain(..count), function, mask);
        let mut array = self.op(Runtime { entry: Entry::NewList, operands }, proven(Kinds::ARRAY));
        for Argument { name, value, .. } in arguments {
            array = match name {
                Some(name) => {
                    let name = self.text(name);
                    let value = if mask == 0 {
                        self.value(value)
                    } else {
                        let by_reference = self.runtime(Entry::TakesNamedReference, &[function, name]);
                        self.either_way(value, by_reference, name, function)
                    };
                    self.runtime(Entry::AddNamedArgument, &[array, value, function, name])
                }
                None => {
                    let source = self.spread_source(value, function, mask);
                    self.runtime(Entry::SpreadArguments, &[array, source, function])
                }
            };
        }
        array
    }

    fn spread_source(&mut self, node: Child<'_>, function: Value, mask: u64) -> Value {
        let Kind::Local(local) = node.kind else { return self.value(node) };
        let value = self.read_local(local, Reading::Loud);
        if mask == 0 {
            return value;
        }
        let mask = self.load_word(function, offset_of!(FunctionPrefix, by_reference));
        let any = self.cast(Tag::Bool, mask);
        let none = self.not(any);
        self.choose(none, |_| value, Heat::Tepid, |this| this.reference(node, None))
    }
}
