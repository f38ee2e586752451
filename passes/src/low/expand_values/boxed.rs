//! A PHP value as words: how it is represented, tested, loaded, stored and counted.

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::layout::RawValue;
use sengi_abi::literal::Literal;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::Heat;
use sengi_dialects::low::Adjust;
use sengi_dialects::word::{Access, Condition, Conversion, Operator, Width};
use sengi_dialects::{Block, Value};
use smallvec::{SmallVec, smallvec};

use super::Expander;
use super::emitter::Emitter;
use super::views::View;
use crate::low::symbols::{Payload, payload};

/// The tag is a constant if there is one kind. The payload is a float exactly if that kind is float.
#[derive(Clone, Copy)]
pub struct Boxed {
    pub kinds: Kinds,
    pub likely: Kinds,
    pub tag: Value,
    pub payload: Value,
    pub view: Option<View>,
}

/// The words that carry a value of these kinds across an edge or a direct call.
pub fn widths(kinds: Kinds) -> &'static [Width] {
    match kinds.single() {
        Some(Tag::Undef | Tag::Null) => &[],
        Some(Tag::Float) => &[Width::Float],
        Some(_) => &[Width::Word],
        None if kinds.is_empty() => &[],
        None => &[Width::Word, Width::Word],
    }
}

impl Emitter {
    pub fn boxed(&mut self, tag: Tag, payload: Value) -> Boxed {
        Boxed { kinds: Kinds::of(tag), likely: Kinds::of(tag), tag: self.bits(tag as i64), payload, view: None }
    }

    pub fn absent(&mut self, tag: Tag) -> Boxed {
        let zero = self.bits(0);
        self.boxed(tag, zero)
    }

    pub fn truth(&mut self, holds: bool) -> Boxed {
        let word = self.bits(holds.into());
        self.boxed(Tag::Bool, word)
    }

    pub fn literal(&mut self, literal: &Literal) -> Boxed {
        let word = match payload(literal) {
            Payload::Bits(bits) if literal.tag() == Tag::Float => self.constant(Width::Float, bits),
            Payload::Bits(bits) => self.bits(bits),
            Payload::Address(symbol) => self.address_of(symbol),
        };
        self.boxed(literal.tag(), word)
    }

    /// The value that [`widths`] many words carry.
    pub fn assemble(&mut self, kinds: Kinds, words: &[Value]) -> Boxed {
        let tag = kinds.single().unwrap_or(Tag::Undef);
        match *words {
            [tag, payload] => Boxed { kinds, likely: kinds, tag, payload, view: None },
            [payload] => self.boxed(tag, payload),
            _ => Boxed { kinds, ..self.absent(tag) },
        }
    }

    pub fn add_boxed_parameter(&mut self, block: Block, kinds: Kinds) -> Boxed {
        let words: SmallVec<[_; 2]> =
            widths(kinds).iter().map(|&width| self.func.add_parameter(block, width)).collect();
        self.assemble(kinds, &words)
    }

    fn payload_as(&mut self, boxed: Boxed, width: Width) -> Value {
        match (self.func.values[boxed.payload], width) {
            (Width::Word, Width::Float) => self.conversion(Conversion::FloatFromBits, boxed.payload),
            (Width::Float, Width::Word) => self.conversion(Conversion::FloatToBits, boxed.payload),
            _ => boxed.payload,
        }
    }

    /// The words of a value that is known to have one of these kinds.
    pub fn flatten(&mut self, boxed: Boxed, kinds: Kinds) -> SmallVec<[Value; 2]> {
        match *widths(kinds) {
            [] => smallvec![],
            [width] => smallvec![self.payload_as(boxed, width)],
            _ => smallvec![boxed.tag, self.payload_as(boxed, Width::Word)],
        }
    }

    pub fn pair(&mut self, boxed: Boxed) -> SmallVec<[Value; 2]> {
        self.flatten(boxed, Kinds::VARIABLE)
    }

    /// The same value, now known to have one of these kinds.
    pub fn convert(&mut self, boxed: Boxed, kinds: Kinds) -> Boxed {
        let words = self.flatten(boxed, kinds);
        Boxed {
            likely: if boxed.likely.intersects(kinds) { boxed.likely & kinds } else { kinds },
            view: boxed.view,
            ..self.assemble(kinds, &words)
        }
    }

    /// Whether the value has one of these kinds, by the cheapest test that tells them from its other kinds.
    pub fn is(&mut self, boxed: Boxed, kinds: Kinds) -> Value {
        let (yes, no) = (boxed.kinds & kinds, boxed.kinds - kinds);
        let lowest = |kinds: Kinds| i64::from(kinds.bits().trailing_zeros());
        let highest = |kinds: Kinds| i64::from(kinds.bits().ilog2());
        match (yes.single(), no.single()) {
            _ if yes.is_empty() || no.is_empty() => self.bits(no.is_empty().into()),
            (Some(tag), _) => self.holds_for(Condition::Equal, boxed.tag, tag as i64),
            (_, Some(tag)) => self.holds_for(Condition::NotEqual, boxed.tag, tag as i64),
            _ if highest(yes) < lowest(no) => self.holds_for(Condition::Below, boxed.tag, lowest(no)),
            _ if highest(no) < lowest(yes) => {
                let least = self.bits(lowest(yes));
                self.holds(Condition::BelowOrEqual, least, boxed.tag)
            }
            _ if !no.tags().any(|tag| (lowest(yes)..highest(yes)).contains(&(tag as i64))) => {
                let distance = self.compute_with(Operator::Sub, boxed.tag, lowest(yes));
                self.holds_for(Condition::BelowOrEqual, distance, highest(yes) - lowest(yes))
            }
            _ => {
                let mask = self.bits(yes.bits().into());
                let shifted = self.compute(Operator::Shr, mask, boxed.tag);
                self.compute_with(Operator::And, shifted, 1)
            }
        }
    }

    /// Exits unless the value has one of these kinds.
    pub fn require(&mut self, boxed: Boxed, kinds: Kinds, exit: Block) -> Boxed {
        let differs = self.is(boxed, !kinds);
        self.exit_if(differs, exit);
        self.convert(boxed, if boxed.kinds.intersects(kinds) { boxed.kinds & kinds } else { kinds })
    }

    pub fn load_boxed(&mut self, base: Value, offset: usize, kinds: Kinds) -> Boxed {
        let parts = [offset_of!(RawValue, tag), offset_of!(RawValue, payload)];
        let wanted = parts[2 - widths(kinds).len()..].iter().zip(widths(kinds));
        let words: SmallVec<[_; 2]> =
            wanted.map(|(part, &width)| self.fetch(access(width), base, offset + part)).collect();
        self.assemble(kinds, &words)
    }

    /// Stores a value where one of the kinds `old` was.
    pub fn store_over(&mut self, base: Value, offset: usize, boxed: Boxed, old: Kinds) {
        if old != boxed.kinds || old.single().is_none() {
            self.store(Access::Word, base, offset + offset_of!(RawValue, tag), boxed.tag);
        }
        if !widths(boxed.kinds).is_empty() {
            let access = access(self.func.values[boxed.payload]);
            self.store(access, base, offset + offset_of!(RawValue, payload), boxed.payload);
        }
    }

    pub fn store_boxed(&mut self, base: Value, offset: usize, boxed: Boxed) {
        self.store_over(base, offset, boxed, Kinds::empty());
    }

    /// Puts values in the scratch memory, and gives its address.
    pub fn spill(&mut self, values: &[Boxed]) -> Value {
        let scratch = self.scratch(values.len());
        for (index, &boxed) in values.iter().enumerate() {
            self.store_boxed(scratch, index * size_of::<RawValue>(), boxed);
        }
        scratch
    }

    /// Goes on in a block that only counted values reach, and gives the block where all meet again.
    fn enter_if_counted(&mut self, boxed: Boxed) -> Option<Block> {
        (!Kinds::COUNTED.contains(boxed.kinds)).then(|| {
            let (is_counted, counted, after) = (self.is(boxed, Kinds::COUNTED), self.sibling(), self.sibling());
            self.branch(is_counted, counted, after);
            self.block = counted;
            after
        })
    }

    pub fn retain(&mut self, boxed: Boxed) -> Boxed {
        if boxed.kinds.intersects(Kinds::COUNTED) {
            let after = self.enter_if_counted(boxed);
            self.push(Adjust { address: boxed.payload, by: 1 });
            if let Some(after) = after {
                self.continue_in(after);
            }
        }
        boxed
    }
}

impl Expander<'_> {
    pub(super) fn release(&mut self, boxed: Boxed) {
        if !boxed.kinds.contains(Kinds::ID) {
            return self.release_counted(boxed);
        }
        if boxed.kinds == Kinds::ID {
            return self.return_id(boxed.payload);
        }
        let (is_id, id, other, after) = (self.is(boxed, Kinds::ID), self.sibling(), self.sibling(), self.sibling());
        self.branch(is_id, id, other);
        self.block = id;
        self.return_id(boxed.payload);
        self.jump(after);
        self.block = other;
        self.release_counted(Boxed { kinds: boxed.kinds - Kinds::ID, ..boxed });
        self.continue_in(after);
    }

    fn release_counted(&mut self, boxed: Boxed) {
        if !boxed.kinds.intersects(Kinds::COUNTED) {
            return;
        }
        if !self.inlines() {
            let words = self.pair(boxed);
            self.call_entry(Entry::Release, &words);
            return;
        }
        let after = self.enter_if_counted(boxed).unwrap_or_else(|| self.sibling());
        let free = self.func.add_block(Heat::Cold);
        self.emit_all(Adjust { address: boxed.payload, by: -1 }, [], Some(free));
        self.jump(after);
        self.block = free;
        self.call_entry(Entry::Free, &[boxed.payload]);
        self.continue_in(after);
    }
}

fn access(width: Width) -> Access {
    if width == Width::Float { Access::Float } else { Access::Word }
}
