//! Fixes the frame, and has the target spell each pattern out as instructions.
//!
//! The frame pointer points at the caller's, with the return address above it. From there down lie the allocs, the saved
//! registers and the slots; outgoing arguments lie at the stack pointer.

use sengi_dialects::function::{Results, Table, Values};
use sengi_dialects::location::{Location, Step};
use sengi_dialects::machine::JumpIf;
use sengi_dialects::physical::Dispatch;
use sengi_dialects::word::Width;
use sengi_dialects::{Block, Function, Machine, Physical, Value};

use crate::generic::editor::Cursor;
use crate::physical::allocation::{Allocation, Lanes, lanes_by_block};
use crate::physical::policy::Policy;
use crate::physical::verify_allocation::Verified;
use crate::target::Backend;

/// No kernel has smaller pages. Touching each in turn keeps a large frame from stepping over the stack's guard.
pub const PROBE_INTERVAL: u32 = 4096;
/// The caller's frame pointer and the return address.
pub const LINKAGE: i32 = 16;

pub fn lay_out_frames<T: Backend>(verified: Verified<T>) -> Function<Machine<T>> {
    let allocation = verified.into_allocation();
    let policy = allocation.applied_policy();
    let Allocation { func: mut physical, widths, regions, preserved, slots, .. } = allocation;
    let (allocs, kept) = (physical.frame_size, preserved.len() as u32);
    physical.frame_size = (allocs + 8 * (kept + slots + outgoing_words(&physical))).next_multiple_of(16);

    let (lanes, mut is_used) = (lanes_by_block(&physical, &regions), physical.per_value(false));
    for inst in physical.insts() {
        inst.for_operands(|value| is_used[value] = true);
    }
    let homes = std::mem::take(&mut physical.values);
    let (func, mut bodies) = physical.reopen(Values::new());
    let mut writer = Writer {
        cursor: Cursor::new(func),
        homes,
        widths,
        is_used,
        lanes: Lanes(Vec::new()),
        policy,
        allocs,
        kept,
        results: Results::new(),
        exit: None,
    };
    T::prologue(&mut writer);
    for block in writer.cursor.func.block_ids() {
        writer.cursor.block = block;
        writer.cursor.func[block].parameters.clear();
        writer.lanes.clone_from(lanes[block]);
        for inst in std::mem::take(&mut bodies[block]) {
            (writer.results, writer.exit, writer.cursor.origin) = (inst.results, inst.exit, inst.origin);
            T::spell(&mut writer, inst.op);
        }
        // This is where a function is largest.
        writer.cursor.func[block].insts.shrink_to_fit();
    }
    writer.cursor.func
}

fn outgoing_words<T: Backend>(func: &Function<Physical<T>>) -> u32 {
    let steps = func.insts().filter_map(|inst| inst.get::<Dispatch<T>>()).flat_map(|call| &call.before.0);
    let end = |step: &Step<T>| match *step {
        Step::Copy { to: Location::Outgoing(word), .. } | Step::Materialize { to: Location::Outgoing(word), .. } => {
            word + 1
        }
        _ => 0,
    };
    steps.map(end).max().unwrap_or(0)
}

/// What a target spells instructions with.
pub struct Writer<T: Backend> {
    pub(crate) cursor: Cursor<Machine<T>>,
    homes: Values<Location<T>>,
    pub(crate) widths: Values<Width>,
    pub(crate) is_used: Table<Value, bool>,
    /// Of the block that is being lowered.
    lanes: Lanes<T>,
    pub(crate) policy: Policy,
    /// The bytes that the allocs take.
    allocs: u32,
    /// How many callee-saved registers the entry's moves keep.
    kept: u32,
    /// Of the instruction that is being lowered.
    pub(crate) results: Results,
    pub(crate) exit: Option<Block>,
}

impl<T: Backend> Writer<T> {
    pub(crate) fn location(&self, value: Value) -> Location<T> {
        self.lanes.place(self.homes[value], self.widths[value])
    }

    pub(crate) fn frame_size(&self) -> u32 {
        self.cursor.func.frame_size
    }

    /// Where a location that is no register lies, from the frame pointer.
    pub(crate) fn offset_of(&self, location: Location<T>) -> i32 {
        let below_allocs = |word: u32| -((self.allocs + 8 * (word + 1)) as i32);
        match location {
            Location::Kept(word) => below_allocs(word),
            Location::Slot(word) => below_allocs(self.kept + word),
            Location::Incoming(word) => LINKAGE + 8 * word as i32,
            Location::Outgoing(word) => 8 * word as i32 - self.frame_size() as i32,
            Location::Register(register) => unreachable!("{register} is not in the frame"),
        }
    }

    pub(crate) fn jump_if(&mut self, flag: T::Flag, target: Block) {
        self.cursor.emit_all(JumpIf { flag }, [], Some(target));
    }

    /// Takes the instruction's exit, if it has one.
    pub(crate) fn exit_if(&mut self, flag: T::Flag) {
        if let Some(exit) = self.exit {
            self.jump_if(flag, exit);
        }
    }
}
