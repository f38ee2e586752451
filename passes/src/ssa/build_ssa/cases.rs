//! Builds `switch` and `match` as chains of comparisons, which `form-switches` may later turn into tables.

use sengi_abi::entry::Entry;
use sengi_abi::literal::Literal;
use sengi_abi::operator::Comparison;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Arm, Child, Local};
use sengi_dialects::{Block, Value};

use super::places::Reading;
use super::statements::Construct;
use super::{Builder, Join, Operand};

impl Builder<'_> {
    pub(super) fn switch(&mut self, subject: Child<'_>, mut arms: Vec<Arm<'_>>) {
        let ((subject, held), after) = (self.subject(subject, Comparison::Equal, &arms), self.sibling());
        let (blocks, default) = self.dispatch(subject, Comparison::Equal, &mut arms);
        self.jump(default.unwrap_or(after));
        self.abandon();
        for (arm, block) in arms.into_iter().zip(blocks) {
            self.continue_in(block);
            self.inside(arm.body, Construct::Loop { after, next: after, held });
        }
        self.continue_in(after);
        if let Some(subject) = held {
            self.end_lifetime(subject);
        }
    }

    pub(super) fn match_arms(&mut self, subject: Child<'_>, mut arms: Vec<Arm<'_>>) -> Value {
        let line = self.line_of_unhandled(subject, &arms);
        let (subject, held) = self.subject(subject, Comparison::Identical, &arms);
        let mut join = Join::new(self);
        let (blocks, default) = self.dispatch(subject, Comparison::Identical, &mut arms);
        match default {
            Some(default) => self.jump(default),
            None => {
                let unhandled = self.func.add_block(Heat::Cold);
                self.continue_in(unhandled);
                self.at(line);
                let subject = match subject {
                    Operand::Ready(value) => value,
                    Operand::Local(local) => self.read_local(local, Reading::Quiet),
                };
                self.runtime(Entry::UnhandledMatch, &[subject]);
                let nothing = self.unwind();
                join.arrive(self, nothing);
            }
        }
        for (arm, block) in arms.into_iter().zip(blocks) {
            self.block = block;
            let value = self.value(arm.body);
            join.arrive(self, value);
        }
        let result = join.finish(self);
        if let Some(subject) = held {
            self.end_lifetime(subject);
        }
        result
    }

    /// Also gives a temporary subject, which is held until the end.
    fn subject(&mut self, node: Child<'_>, op: Comparison, arms: &[Arm<'_>]) -> (Operand, Option<Value>) {
        match self.operand(node) {
            Operand::Ready(value) => (Operand::Ready(value), Some(value)),
            Operand::Local(local) => (self.variable_subject(local, op, arms), None),
        }
    }

    /// PHP reads a variable anew for each comparison. Literals cannot change it, so against those one read serves,
    /// and only the warnings about an undefined one are repeated.
    fn variable_subject(&mut self, local: Local, op: Comparison, arms: &[Arm<'_>]) -> Operand {
        let conditions = arms.iter().flat_map(|arm| &arm.conditions);
        let literals: Option<Vec<_>> = conditions.map(|it| Some((it.kind.literal()?, it.line))).collect();
        let Some(literals) = literals else { return Operand::Local(local) };
        let is_key = |(literal, _): &(&Literal, u32)| matches!(literal, Literal::Int(_) | Literal::String(_));
        if op == Comparison::Identical && literals.len() > 1 && literals.iter().all(is_key) {
            // Such a `match` is one look-up.
            return Operand::Ready(self.read_local(local, Reading::Loud));
        }
        let compared = literals.iter().position(|(literal, _)| matches_null(literal, op)).map(|last| last + 1);
        let variable = self.raw_local(local);
        let is_undefined = self.is(variable, Kinds::UNDEF);
        self.when(is_undefined, true, Heat::Cold, |this| {
            for &(_, line) in &literals[..compared.unwrap_or(literals.len())] {
                this.at(line);
                this.read_local(local, Reading::Loud);
            }
        });
        Operand::Ready(self.read_local(local, Reading::Quiet))
    }

    /// Tests the conditions in order, and stays on the path where none held. Gives each arm's block, and the default's.
    fn dispatch(&mut self, subject: Operand, op: Comparison, arms: &mut [Arm<'_>]) -> (Vec<Block>, Option<Block>) {
        let blocks: Vec<_> = arms.iter().map(|_| self.sibling()).collect();
        let default = arms.iter().position(|arm| arm.conditions.is_empty()).map(|index| blocks[index]);
        for (arm, &block) in arms.iter_mut().zip(&blocks) {
            for condition in std::mem::take(&mut arm.conditions) {
                let (candidate, subject) = (self.value(condition), self.force(subject));
                let (matches, next) = (self.compare(op, subject, candidate), self.sibling());
                self.branch(matches, block, next);
                self.block = next;
            }
        }
        (blocks, default)
    }
}

fn matches_null(literal: &Literal, op: Comparison) -> bool {
    match literal {
        Literal::Null => true,
        _ if op == Comparison::Identical => false,
        Literal::String(text) => text.is_empty(),
        _ => literal.truth() == Some(false),
    }
}
