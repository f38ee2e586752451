//! Turns instructions into bytes. Jumps start short and grow until all of them reach, and hot loops are aligned.

use std::sync::Arc;

use sengi_abi::declaration::FunctionId;
use sengi_abi::program::Position;
use sengi_abi::relocation::Field;
use sengi_dialects::function::{Convention, Entity, Heat, Origin, Table};
use sengi_dialects::machine::{Execute, JumpAmong, JumpIf, JumpTo, Op};
use sengi_dialects::target::Target;
use sengi_dialects::word::Symbol;
use sengi_dialects::{Block, Function, Machine};

use super::landmarks::{Landmark, Surveyor};
use crate::target::{Backend, Control};

/// A function's machine code.
pub struct Code {
    pub name: Arc<str>,
    /// The PHP function that it is the generic entry of.
    pub entry_of: Option<FunctionId>,
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// The offset that each call returns to, and its place in `positions`.
    pub call_sites: Vec<(u32, u32)>,
    pub positions: Vec<Position>,
    pub landmarks: Vec<Landmark>,
}

/// A field that is to hold a symbol's address plus `addend`.
pub struct Relocation {
    pub offset: usize,
    pub symbol: Symbol,
    pub addend: i32,
    pub field: Field,
}

/// Whether [`Code::landmarks`] are wanted. The bytes are the same either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Survey {
    Landmarks,
    None,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Short,
    Long,
}

/// Collects a target's instructions as bytes. A jump's distance counts from its end, and one without a flag is always taken.
pub trait Encoder<T: Target>: Default {
    /// How many bytes there are so far.
    fn length(&self) -> usize;
    fn instruction(&mut self, instruction: &T::Instruction) -> Option<Relocation>;
    /// Jumps through the table that follows at once.
    fn table_jump(&mut self, scratch: T::Register);
    fn into_bytes(self) -> Vec<u8>;

    fn jump_size(flag: Option<T::Flag>, reach: Reach) -> usize;
    fn is_short(flag: Option<T::Flag>, distance: i32) -> bool;
    fn write_jump(bytes: &mut Vec<u8>, flag: Option<T::Flag>, reach: Reach, distance: i32);
    /// Adds instructions that do nothing.
    fn pad(bytes: &mut Vec<u8>, end: usize);
}

/// What comes between two runs of fixed bytes.
enum Gap<'f, T: Backend> {
    Label {
        block: Block,
        is_aligned: bool,
    },
    Jump {
        flag: Option<T::Flag>,
        target: Block,
        reach: Reach,
    },
    /// The distance to each target from the table's own start.
    Table(&'f [Block]),
}

impl<T: Backend> Gap<'_, T> {
    fn size(&self, address: usize) -> usize {
        match *self {
            Gap::Label { is_aligned: true, .. } => address.next_multiple_of(T::LOOP_ALIGNMENT) - address,
            Gap::Label { .. } => 0,
            Gap::Table(targets) => 4 * targets.len(),
            Gap::Jump { flag, reach, .. } => T::Encoder::jump_size(flag, reach),
        }
    }
}

pub fn encode<T: Backend>(func: Function<Machine<T>>, survey: Survey) -> Code {
    let Fixed { bytes: fixed, mut gaps, relocations, calls, landmarks } = encode_fixed(&func, survey);
    let mut labels = func.per_block(0);
    let shifts = settle(&mut gaps, &mut labels);
    let bytes = fill(&fixed, &gaps, &labels);

    // Each of these comes with the number of gaps before it.
    let shift = |gaps: usize| shifts[gaps - 1];
    let relocations = relocations.into_iter().map(|(it, gaps)| Relocation { offset: it.offset + shift(gaps), ..it });
    let call_sites = calls.into_iter().map(|(end, origin, gaps)| ((end + shift(gaps)) as u32, origin.index() as u32));
    let landmarks = landmarks.into_iter().map(|(it, gaps)| Landmark { offset: it.offset + shift(gaps), ..it });
    Code {
        entry_of: if func.convention == Convention::Generic { func.declaration() } else { None },
        bytes,
        relocations: relocations.collect(),
        call_sites: call_sites.collect(),
        landmarks: landmarks.collect(),
        name: func.name,
        positions: func.origins.into_iter().map(|(_, it)| it).collect(),
    }
}

/// Lengthens the jumps that do not reach, and places the labels. Gives how far each gap has pushed the bytes after it.
fn settle<T: Backend>(gaps: &mut [(usize, Gap<'_, T>)], labels: &mut Table<Block, usize>) -> Vec<usize> {
    let mut shifts = vec![0; gaps.len()];
    let mut grew = true;
    while std::mem::take(&mut grew) {
        let mut shift = 0;
        for ((offset, gap), shift_after) in gaps.iter().zip(&mut shifts) {
            shift += gap.size(offset + shift);
            *shift_after = shift;
            if let Gap::Label { block, .. } = gap {
                labels[*block] = offset + shift;
            }
        }
        for ((offset, gap), shift) in gaps.iter_mut().zip(&shifts) {
            if let Gap::Jump { flag, target, reach: reach @ Reach::Short } = gap
                && !T::Encoder::is_short(*flag, labels[*target] as i32 - (*offset + shift) as i32)
            {
                *reach = Reach::Long;
                grew = true;
            }
        }
    }
    shifts
}

fn fill<T: Backend>(fixed: &[u8], gaps: &[(usize, Gap<'_, T>)], labels: &Table<Block, usize>) -> Vec<u8> {
    let (mut bytes, mut copied) = (Vec::with_capacity(fixed.len() + 4 * gaps.len()), 0);
    for (offset, gap) in gaps {
        bytes.extend_from_slice(&fixed[std::mem::replace(&mut copied, *offset)..*offset]);
        let (start, end) = (bytes.len(), bytes.len() + gap.size(bytes.len()));
        match *gap {
            Gap::Label { .. } => T::Encoder::pad(&mut bytes, end),
            Gap::Table(targets) => {
                bytes.extend(targets.iter().flat_map(|&target| (labels[target] as i32 - start as i32).to_le_bytes()));
            }
            Gap::Jump { flag, target, reach } => {
                T::Encoder::write_jump(&mut bytes, flag, reach, labels[target] as i32 - end as i32);
            }
        }
    }
    bytes.extend_from_slice(&fixed[copied..]);
    bytes
}

/// Everything but the jumps, with offsets as if those took no room.
struct Fixed<'f, T: Backend> {
    bytes: Vec<u8>,
    gaps: Vec<(usize, Gap<'f, T>)>,
    relocations: Vec<(Relocation, usize)>,
    calls: Vec<(usize, Origin, usize)>,
    landmarks: Vec<(Landmark, usize)>,
}

fn encode_fixed<T: Backend>(func: &Function<Machine<T>>, survey: Survey) -> Fixed<'_, T> {
    let mut starts_loop = func.per_block(false);
    for (block, data) in func.blocks.iter().filter(|(_, data)| data.heat == Heat::Hot) {
        for inst in &data.insts {
            inst.for_successors(|target| starts_loop[target] |= target <= block);
        }
    }
    let (mut encoder, mut surveyor) =
        (T::Encoder::default(), (survey == Survey::Landmarks).then(|| Surveyor::new(func)));
    let (mut gaps, mut relocations, mut calls) = (Vec::new(), Vec::new(), Vec::new());
    for (block, data) in &func.blocks {
        if let Some(surveyor) = &mut surveyor {
            surveyor.enter(block, starts_loop[block]);
        }
        gaps.push((encoder.length(), Gap::Label { block, is_aligned: starts_loop[block] }));
        for inst in &data.insts {
            if let Some(surveyor) = &mut surveyor {
                surveyor.pass(inst, encoder.length(), gaps.len());
            }
            let gap = match inst.op {
                Op::JumpTo(JumpTo { target }) => Gap::Jump { flag: None, target, reach: Reach::Short },
                Op::JumpIf(JumpIf { flag }) => {
                    let target = inst.exit.expect("the verifier gives it an exit");
                    Gap::Jump { flag: Some(flag), target, reach: Reach::Short }
                }
                Op::JumpAmong(JumpAmong { ref targets, scratch }) => {
                    encoder.table_jump(scratch);
                    Gap::Table(targets)
                }
                Op::Execute(Execute { ref instruction }) => {
                    relocations.extend(encoder.instruction(instruction).map(|it| (it, gaps.len())));
                    if T::control(instruction) == Control::Calls {
                        calls.push((encoder.length(), inst.origin, gaps.len()));
                    }
                    continue;
                }
            };
            gaps.push((encoder.length(), gap));
        }
    }
    let landmarks = surveyor.map_or_else(Vec::new, |surveyor| surveyor.landmarks);
    Fixed { bytes: encoder.into_bytes(), gaps, relocations, calls, landmarks }
}
