//! Notes where in a function's code the source position changes, or the way back to the caller.
//!
//! The frame is read off the instructions themselves, so it is right wherever a prologue or an epilogue was put.

use iced_x86::{Code, Register as X};
use sengi_dialects::function::{Entity, Origin, Table};
use sengi_dialects::machine::X86;
use sengi_dialects::x86::Register;
use sengi_dialects::{Block, Function, Inst, Machine};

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
    /// Where the caller's values of [`Register::CALLEE_SAVED`] are, from the frame pointer.
    pub saved: [Option<i32>; Register::CALLEE_SAVED.len()],
}

/// How far the frame is linked into the chain of frame pointers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Link {
    /// The return address is on top of the stack.
    #[default]
    Absent,
    /// The caller's frame pointer is on top of that.
    Pushed,
    /// The frame pointer points at the caller's.
    Complete,
}

impl Frame {
    fn step(&mut self, inst: &Inst<Machine>) {
        let Some(instruction) = inst.get::<X86>().map(|it| &it.instruction.instruction) else { return };
        match instruction.code() {
            Code::Push_r64 if instruction.op0_register() == X::RBP => self.link = Link::Pushed,
            Code::Mov_r64_rm64 if instruction.op0_register() == X::RBP => self.link = Link::Complete,
            Code::Leaveq => *self = Frame::default(),
            // A register is saved before it is used, so the first store of it is the one.
            Code::Mov_rm64_r64 if instruction.memory_base() == X::RBP => {
                let is_stored = |&register: &Register| X::RAX + register as u32 == instruction.op1_register();
                if let Some(index) = Register::CALLEE_SAVED.iter().position(is_stored) {
                    self.saved[index].get_or_insert(instruction.memory_displacement32() as i32);
                }
            }
            _ => {}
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
    pub fn new(func: &Function<Machine>) -> Surveyor {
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

    pub fn pass(&mut self, inst: &Inst<Machine>, offset: usize, gaps: usize) {
        let (origin, frame, starts_loop) = (inst.origin, self.frame, std::mem::take(&mut self.starts_loop));
        if starts_loop || self.landmarks.last().is_none_or(|(last, _)| (last.origin, last.frame) != (origin, frame)) {
            self.landmarks.push((Landmark { offset, origin, frame, starts_loop }, gaps));
        }
        self.frame.step(inst);
    }
}

fn runs_on(inst: &Inst<Machine>) -> bool {
    let stops = |it: &X86| matches!(it.instruction.instruction.code(), Code::Retnq | Code::Ud2);
    !inst.is_terminator() && !inst.get().is_some_and(stops)
}
