//! The part of a frame that others find from the frame pointer: the saved context, and below it the mirrors.

use sengi_abi::layout::{RawValue, SAVED_ARGUMENTS_OFFSET, SAVED_FUNCTION_OFFSET};
use sengi_dialects::low::Alloc;
use sengi_dialects::resumable::{Mirror, SaveArguments};
use sengi_dialects::word::Width;
use sengi_dialects::{Function, Resumable, Value};

use super::Expander;

/// Where a mirror's [`RawValue`] is, from the frame pointer.
pub fn mirror_offset(slot: u32) -> isize {
    // The lowest saved word, rounded down to a whole value.
    (SAVED_ARGUMENTS_OFFSET & -16) - (slot as isize + 1) * size_of::<RawValue>() as isize
}

pub(super) struct Pinned {
    /// The offset of its start from the frame pointer.
    start: isize,
    alloc: Option<Value>,
}

impl Pinned {
    pub fn of(func: &Function<Resumable>) -> Pinned {
        let last = func.insts().filter_map(|inst| Some(inst.get::<Mirror>()?.slot)).max();
        let saves_arguments = func.insts().any(|inst| inst.get::<SaveArguments>().is_some());
        let context = if saves_arguments { SAVED_ARGUMENTS_OFFSET & -16 } else { SAVED_FUNCTION_OFFSET };
        Pinned { start: last.map_or(context, mirror_offset), alloc: None }
    }
}

impl Expander<'_> {
    /// A base and an offset for the place at this offset from the frame pointer.
    pub(super) fn pinned(&mut self, offset: isize) -> (Value, usize) {
        let Pinned { start, alloc } = &mut self.pinned;
        let size = start.unsigned_abs() as u32;
        let base = *alloc.get_or_insert_with(|| self.emitter.define_early(Alloc { size, pinned: true }, Width::Word));
        (base, offset.abs_diff(*start))
    }
}
