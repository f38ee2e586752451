//! Expands allocations on the heap, in the frame and in the arena, and the operations that move values between them.

use std::mem::offset_of;

use sengi_abi::declaration::ClassId;
use sengi_abi::entry::Entry;
use sengi_abi::import::{Cell, Import, Variable};
use sengi_abi::layout::*;
use sengi_abi::literal::{Literal, LiteralKey, is_list};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::php::{Allocation, AllocationKind};
use sengi_dialects::resumable::Dismantle;
use sengi_dialects::word::{Access, Operator};
use sengi_dialects::{Block, Value};

use super::Expander;
use super::arrays::element_access;
use super::boxed::Boxed;
use crate::low::symbols::{next_key, string};

/// A flat array, as it is laid out in one block.
struct Flat<'a> {
    storage: Storage,
    keys: &'a [(LiteralKey, Literal)],
    elements: Vec<Boxed>,
}

impl<'a> Flat<'a> {
    fn new(what: &'a Allocation, elements: Vec<Boxed>) -> Flat<'a> {
        let tag = elements.iter().fold(Kinds::empty(), |kinds, element| kinds | element.kinds).single();
        match what {
            Allocation::Shaped(Literal::Array(keys)) if !is_list(keys) => {
                Flat { storage: Storage::Hash, keys, elements }
            }
            _ => Flat { storage: tag.map_or(Storage::Values, Storage::packing), keys: &[], elements },
        }
    }

    fn capacity(&self) -> usize {
        if self.storage == Storage::Hash { self.elements.len().next_power_of_two() } else { self.elements.len() }
    }

    fn size(&self) -> usize {
        (size_of::<ArrayLayout>() + self.capacity() * self.storage.element_size()).next_multiple_of(size_of::<u64>())
    }
}

impl Expander<'_> {
    pub(super) fn allocate(&mut self, what: &Allocation, operands: &[Value], kind: AllocationKind) -> Boxed {
        let (entry, words) = match (what, kind) {
            (Allocation::String, AllocationKind::NoRefcount) => {
                (Entry::ConcatInFrame, [&self.list(operands)[..], &[self.frame_room(FRAME_STRING_SIZE)]].concat())
            }
            (Allocation::String, AllocationKind::Arena) => (Entry::ConcatInArena, self.list(operands).to_vec()),
            (Allocation::String, _) => (Entry::Concat, self.list(operands).to_vec()),
            (Allocation::List | Allocation::Shaped(_), _) => return self.array(what, operands, kind),
            (&Allocation::Instance(class), _) => return self.instance(class, operands[0], &operands[1..], kind),
            (Allocation::Object, _) => (Entry::Instantiate, vec![self.word(operands[0])]),
            (&Allocation::Closure(function), _) => {
                let (captures, context) = operands.split_at(operands.len() - 2);
                let rest = [self.import(Import::Function(function)), self.word(context[0]), self.word(context[1])];
                (Entry::NewClosure, [&self.list(captures)[..], &rest].concat())
            }
            (Allocation::Reference, _) => {
                let content = self.get(operands[0]);
                return self.reference_to(content);
            }
        };
        self.call_entry(entry, &words)
    }

    /// A variable that is passed by reference in a loop is one already from the second round on.
    fn reference_to(&mut self, content: Boxed) -> Boxed {
        let mut paths = self.paths(Kinds::REF);
        if content.kinds.contains(Kinds::REF) {
            paths.attempt(self, |this, next| this.require(content, Kinds::REF, next));
        }
        paths.or_else(self, |this| {
            let words = this.pair(content);
            this.call_entry(Entry::NewReference, &words)
        })
    }

    fn store_constant(&mut self, access: Access, block: Value, offset: usize, bits: i64) {
        let word = self.bits(bits);
        self.store(access, block, offset, word);
    }

    fn store_header(&mut self, block: Value, Header { count, kind, shape, flags }: Header) {
        let bytes = [&count.to_le_bytes()[..], &[kind, shape], &flags.to_le_bytes()].concat();
        self.store_constant(
            Access::Word,
            block,
            0,
            bytes.iter().rev().fold(0, |word, &byte| word << 8 | i64::from(byte)),
        );
    }

    /// Takes a block from the [heap](HeapPrefix)'s free list for a small size. It exits if there is none, or the collector is due.
    fn recycle(&mut self, size: usize, exit: Block) -> Value {
        const USED: usize = offset_of!(HeapPrefix, used);
        let (heap, list) =
            (self.variable(Variable::Heap), offset_of!(HeapPrefix, free) + size / GRANULE * size_of::<Address>());
        let [used, watermark, block] =
            [USED, offset_of!(HeapPrefix, watermark), list].map(|offset| self.fetch(Access::Word, heap, offset));
        self.require_below(used, watermark, exit);
        self.exit_unless(block, exit);
        let (next, used) = (self.fetch(Access::Word, block, 0), self.compute_with(Operator::Add, used, size as i64));
        self.store(Access::Word, heap, list, next);
        self.store(Access::Word, heap, USED, used);
        block
    }

    /// Writes all of an object but its slots.
    fn start_object(&mut self, block: Value, size: usize, class: Value, id: Value) -> Boxed {
        self.store_header(block, Header { count: 1, kind: Tag::Object as u8, shape: 0, flags: 0 });
        self.store(Access::Word, block, offset_of!(ReceiverPrefix, class), class);
        let id_and_size = self.compute_with(Operator::Or, id, (size as i64) << u32::BITS);
        self.store(Access::Word, block, offset_of!(ObjectLayout, id), id_and_size);
        self.store_constant(Access::Word, block, offset_of!(ObjectLayout, extra), 0);
        self.list_object(id, block);
        self.boxed(Tag::Object, block)
    }

    fn instance(&mut self, class: ClassId, id: Value, slots: &[Value], kind: AllocationKind) -> Boxed {
        let (class, id) = (self.read_cell(Cell::declared(class)), self.get(id).payload);
        let object = if kind == AllocationKind::NoRefcount {
            let block = self.frame_room(slot_offset(slots.len()));
            self.start_object(block, 0, class, id).payload
        } else {
            let (size, mut paths) = (slot_offset(slots.len()), self.paths(Kinds::OBJECT));
            paths.attempt(self, |this, next| {
                let block = this.recycle(size, next);
                this.start_object(block, size, class, id)
            });
            let count = self.bits(slots.len() as i64);
            paths.otherwise(self, |this| this.call_entry(Entry::NewInstance, &[class, count, id])).payload
        };
        for (slot, value) in self.all(slots).into_iter().enumerate() {
            self.store_boxed(object, slot_offset(slot), value);
            // What the block held before could be the payload that marks a property as unset.
            if value.kinds == Kinds::UNDEF {
                self.store_constant(Access::Word, object, slot_offset(slot) + offset_of!(RawValue, payload), 0);
            }
        }
        self.boxed(Tag::Object, object)
    }

    fn array(&mut self, what: &Allocation, elements: &[Value], kind: AllocationKind) -> Boxed {
        let (flat, mut paths) = (Flat::new(what, self.all(elements)), self.paths(Kinds::ARRAY));
        match kind {
            AllocationKind::NoRefcount => {
                let block = self.frame_room(flat.size());
                return self.lay_out(block, &flat);
            }
            AllocationKind::Arena => paths.always_attempt(self, |this, full| {
                let arena = this.variable(Variable::Arena);
                let [block, limit] =
                    [offset_of!(Arena, top), offset_of!(Arena, limit)].map(|it| this.fetch(Access::Word, arena, it));
                let end = this.compute_with(Operator::Add, block, flat.size() as i64);
                this.require_below(end, limit, full);
                this.store(Access::Word, arena, offset_of!(Arena, top), end);
                this.lay_out(block, &flat)
            }),
            _ => {}
        }
        paths.otherwise(self, |this| {
            let list = this.list(elements);
            let Allocation::Shaped(template) = what else { return this.call_entry(Entry::NewList, &list) };
            let template = this.literal(template);
            this.call_entry(Entry::NewShaped, &[list, [template.tag, template.payload]].concat())
        })
    }

    /// Builds a transient array in a block of its size.
    fn lay_out(&mut self, block: Value, flat: &Flat<'_>) -> Boxed {
        let (storage, start, length) = (flat.storage, size_of::<ArrayLayout>(), flat.elements.len() as i64);
        self.store_header(
            block,
            Header { count: IMMORTAL_COUNT, kind: Tag::Array as u8, shape: storage as u8, flags: TRANSIENT },
        );
        let data = self.compute_with(Operator::Add, block, start as i64);
        self.store(Access::Word, block, offset_of!(ArrayLayout, data), data);
        // The cursor, which is zero, shares the capacity's word.
        for (offset, bits) in [
            (offset_of!(ArrayLayout, length), length),
            (offset_of!(ArrayLayout, capacity), flat.capacity() as i64),
            (offset_of!(ArrayLayout, used), if storage == Storage::Hash { length } else { 0 }),
            (offset_of!(ArrayLayout, next_key), next_key(flat.keys)),
        ] {
            self.store_constant(Access::Word, block, offset, bits);
        }
        for (position, &element) in flat.elements.iter().enumerate() {
            let offset = start + position * storage.element_size();
            match storage {
                Storage::Values | Storage::Hash => self.store_boxed(block, offset, element),
                _ => self.store(element_access(storage).1, block, offset, element.payload),
            }
            if let Some((key, _)) = flat.keys.get(position) {
                let (pointer, hash) = match key {
                    LiteralKey::Int(int) => (self.bits(0), *int),
                    LiteralKey::String(text) => (self.address_of(string(text)), hash_bytes(text).into()),
                };
                self.store(Access::Word, block, offset + offset_of!(HashEntry, key), pointer);
                self.store_constant(Access::Word, block, offset + offset_of!(HashEntry, hash), hash);
            }
        }
        self.boxed(Tag::Array, block)
    }

    pub(super) fn evacuate(&mut self, value: Boxed) -> Boxed {
        let mut paths = self.paths(value.kinds);
        paths.case(self, value, !Kinds::COUNTED, |_, scalar| scalar);
        paths.attempt(self, |this, next| {
            let counted = this.require(value, Kinds::COUNTED, next);
            let flags = this.fetch(Access::Byte, counted.payload, offset_of!(Header, flags) + 1);
            let is_transient = this.compute_with(Operator::And, flags, (TRANSIENT >> 8).into());
            this.exit_if(is_transient, next);
            counted
        });
        paths.otherwise(self, |this| {
            let words = this.pair(value);
            this.call_entry(Entry::Evacuate, &words)
        })
    }

    pub(super) fn cow(&mut self, array: Boxed) -> Boxed {
        let mut paths = self.paths(Kinds::ARRAY);
        paths.always_attempt(self, |this, next| {
            this.require_unique(array.payload, next);
            this.hand_view_on(array);
            array
        });
        paths.otherwise(self, |this| {
            let words = this.pair(array);
            let copy = this.call_entry(Entry::Cow, &words);
            this.renew_view(copy)
        })
    }

    pub(super) fn dismantle(&mut self, Dismantle { value, what }: Dismantle) {
        let (whole, count, exit) = (self.get(value), self.results.len(), self.guard_exit());
        let template =
            if let Allocation::Shaped(template) = &what { self.literal(template) } else { self.absent(Tag::Undef) };
        let parts = self.scratch(count);
        let words = [&self.pair(whole)[..], &self.pair(template), &[parts, self.bits(count as i64)]].concat();
        let is_done = self.call_entry(Entry::Dismantle, &words).payload;
        self.exit_unless(is_done, exit);
        for index in 0..count {
            let kinds = self.result_kinds(index);
            let part = self.load_boxed(parts, index * size_of::<RawValue>(), kinds);
            self.define_nth(index, part);
        }
    }
}
