//! Notes where in a function's code the source position changes, or the way back to the caller.
//!
//! The frame is read off the instructions themselves, so it is right wherever a prologue or an epilogue was put.

use sengi_dialects::function::{Entity, Origin, Table};
use sengi_dialects::machine::Execute;
use sengi_dialects::{Block, Function, Inst, Machine};

use crate::target::{Backend, Control};

/// No target has more callee-saved registers.
const MOST_SAVED: usize = 10;

/// What holds from an offset until the next landmark.
#[derive(Clone, Copy, Debug)]
pub struct Landmark {
    pub offset: usize,
    pub origin: Origin,
    pub frame: Frame,
    /// A debugger should stop here on each round, even in the middle of a line.
    pub starts_loop: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub link: Link,
    /// Where the caller's values of the target's callee-saved registers are, from the frame pointer.
    pub saved: [Option<i32>; MOST_SAVED],
    /// How far the stack pointer lies below that, on a target that saves registers by it.
    pub depth: i32,
}

/// How far the frame is linked into the chain of frame pointers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Link {
    /// The return address is where the call has left it.
    #[default]
    Absent,
    /// That and the caller's frame pointer are on top of the stack.
    Pushed,
    /// The frame pointer points at the caller's.
    Complete,
}

impl Frame {
    /// Takes the position of a register among the callee-saved. One is saved before it is used, so its first store counts.
    pub(crate) fn note_store(&mut self, register: Option<usize>, offset: i32) {
        if let Some(position) = register {
            self.saved[position].get_or_insert(offset);
        }
    }

    fn step<T: Backend>(&mut self, inst: &Inst<Machine<T>>) {
        if let Some(Execute { instruction }) = inst.get::<Execute<T>>() {
            T::follow(self, instruction);
        }
    }
}

/// Follows the encoder through a function. Landmarks come with the number of jumps and labels before them, since the
/// sizes of those are not known yet.
pub(super) struct Surveyor {
    on_entry: Table<Block, Option<Frame>>,
    frame: Frame,
    starts_loop: bool,
    pub landmarks: Vec<(Landmark, usize)>,
}

impl Surveyor {
    pub fn new<T: Backend>(func: &Function<Machine<T>>) -> Surveyor {
        let (mut on_entry, mut pending) = (func.per_block(None), vec![(func.entry, Frame::default())]);
        while let Some((block, mut frame)) = pending.pop() {
            if on_entry.get(block) != Some(&None) {
                continue;
            }
            on_entry[block] = Some(frame);
            for inst in &func[block].insts {
                frame.step(inst);
                inst.for_successors(|successor| pending.push((successor, frame)));
            }
            if func[block].insts.last().is_none_or(runs_on) {
                pending.push((Block::new(block.index() + 1), frame));
            }
        }
        Surveyor { on_entry, frame: Frame::default(), starts_loop: false, landmarks: Vec::new() }
    }

    pub fn enter(&mut self, block: Block, starts_loop: bool) {
        self.starts_loop |= starts_loop;
        self.frame = self.on_entry[block].unwrap_or(self.frame);
    }

    pub fn pass<T: Backend>(&mut self, inst: &Inst<Machine<T>>, offset: usize, gaps: usize) {
        let (origin, frame, starts_loop) = (inst.origin, self.frame, std::mem::take(&mut self.starts_loop));
        if starts_loop || self.landmarks.last().is_none_or(|(last, _)| (last.origin, last.frame) != (origin, frame)) {
            self.landmarks.push((Landmark { offset, origin, frame, starts_loop }, gaps));
        }
        self.frame.step(inst);
    }
}

fn runs_on<T: Backend>(inst: &Inst<Machine<T>>) -> bool {
    let stops = |it: &Execute<T>| T::control(&it.instruction) == Control::Stops;
    !inst.is_terminator() && !inst.get().is_some_and(stops)
}
