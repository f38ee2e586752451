//! The DWARF expressions by which a debugger finds its way through PHP values. Each leaves an address or a number on
//! top of the stack.

use std::mem::offset_of;

use gimli::constants::*;
use gimli::write::Expression;
use sengi_abi::layout::{Address, RawValue, ReceiverPrefix, ReferenceLayout, slot_offset};
use sengi_abi::tag::Tag;

pub const PAYLOAD: usize = offset_of!(RawValue, payload);

/// The steps that the expressions are made of.
pub trait Steps: Sized {
    fn then(self, op: DwOp) -> Self;
    fn push(self, number: usize) -> Self;
    /// Takes the top of the stack as a condition, and goes one way or the other.
    fn either(self, yes: impl FnOnce(Self) -> Self, no: impl FnOnce(Self) -> Self) -> Self;

    fn plus(self, offset: usize) -> Self {
        self.push(offset).then(DW_OP_plus)
    }

    /// Replaces an address by the word at an offset from it.
    fn word_at(self, offset: usize) -> Self {
        self.plus(offset).then(DW_OP_deref)
    }

    fn at_most(self, limit: usize) -> Self {
        self.then(DW_OP_dup).push(limit).then(DW_OP_gt).either(|it| it.then(DW_OP_drop).push(limit), |it| it)
    }

    /// Adds whether the value at the address on top has this tag.
    fn has_tag(self, tag: Tag) -> Self {
        self.then(DW_OP_dup).word_at(offset_of!(RawValue, tag)).push(tag as usize).then(DW_OP_eq)
    }
}

impl Steps for Expression {
    fn then(mut self, op: DwOp) -> Expression {
        self.op(op);
        self
    }

    fn push(mut self, number: usize) -> Expression {
        self.op_constu(number as u64);
        self
    }

    fn either(mut self, yes: impl FnOnce(Self) -> Self, no: impl FnOnce(Self) -> Self) -> Expression {
        let to_yes = self.op_bra();
        let mut expression = no(self);
        let to_end = expression.op_skip();
        expression.set_target(to_yes, expression.next_index());
        let mut expression = yes(expression);
        expression.set_target(to_end, expression.next_index());
        expression
    }
}

/// The address of what is being shown.
pub fn itself() -> Expression {
    Expression::new().then(DW_OP_push_object_address)
}

/// The address of a variable, from that of its mirror.
pub fn variable(offset: isize, indirect: bool) -> Expression {
    let mut mirror = Expression::new();
    mirror.op_fbreg(offset as i64);
    if indirect { mirror.word_at(PAYLOAD) } else { mirror }
}

pub fn through_reference(value: Expression) -> Expression {
    value.has_tag(Tag::Ref).either(|it| it.word_at(PAYLOAD).plus(offset_of!(ReferenceLayout, value)), |it| it)
}

/// The place of a value's payload while it has this tag. Otherwise it is nowhere, and shows as optimised out.
pub fn payload_if(value: Expression, tag: Tag) -> Expression {
    let mut location = value.has_tag(tag).either(|it| it.plus(PAYLOAD), |it| it.then(DW_OP_drop));
    location.op_piece(if tag == Tag::Bool { 1 } else { 8 });
    location
}

/// The string that names an enum case.
pub fn name_of_case(object: Expression) -> Expression {
    object.word_at(slot_offset(0) + PAYLOAD)
}

/// The string that names an object's class, or its case. Classes are made at run time, so it searches a table.
///
/// A row is the address of a class's cell, and its name or else zero for an enum. The last row has no cell.
pub fn name_of_object(object: Expression, table: Address) -> Expression {
    const WORD: usize = size_of::<Address>();
    let mut search = object.push(table - 2 * WORD);
    let next_row = search.next_index();
    let differs = |mut cell: Expression| {
        cell.op_deref();
        cell.op_pick(2);
        cell.word_at(offset_of!(ReceiverPrefix, class)).then(DW_OP_ne)
    };
    search = search.plus(2 * WORD).then(DW_OP_dup).word_at(0).then(DW_OP_dup).either(differs, |no_cell| no_cell);
    let again = search.op_bra();
    search.set_target(again, next_row);
    search.word_at(WORD).then(DW_OP_dup).either(|name| name, |no_name| name_of_case(no_name.then(DW_OP_drop)))
}
