//! Turns instructions into bytes. Jumps start short and grow until all of them reach, and hot loops are aligned.

use std::sync::Arc;

use iced_x86::{Encoder, Instruction, MemoryOperand, Register as X};
use sengi_abi::declaration::FunctionId;
use sengi_abi::module::TEXT_ALIGNMENT;
use sengi_abi::program::Position;
use sengi_dialects::function::{Convention, Entity, Heat, Origin};
use sengi_dialects::machine::{JumpAmong, JumpIf, JumpTo, Op, X86};
use sengi_dialects::word::Symbol;
use sengi_dialects::x86::{Field, Flag};
use sengi_dialects::{Block, Function, Machine};

use super::landmarks::{Landmark, Surveyor};
use super::lay_out_frames::{SYMBOL_BIAS, named};

/// The recommended no-ops, by length.
const NO_OPS: [&[u8]; 9] = [
    &[],
    &[0x90],
    &[0x66, 0x90],
    &[0x0F, 0x1F, 0],
    &[0x0F, 0x1F, 0x40, 0],
    &[0x0F, 0x1F, 0x44, 0, 0],
    &[0x66, 0x0F, 0x1F, 0x44, 0, 0],
    &[0x0F, 0x1F, 0x80, 0, 0, 0, 0],
    &[0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
];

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

/// Four bytes that are to hold a symbol's address plus `addend`, less their own end's address if `is_relative`.
pub struct Relocation {
    pub offset: usize,
    pub symbol: Symbol,
    pub addend: i32,
    pub is_relative: bool,
}

/// What comes between two runs of fixed bytes.
enum Gap {
    Label {
        block: Block,
        is_aligned: bool,
    },
    Jump {
        flag: Option<Flag>,
        target: Block,
        is_long: bool,
    },
    /// The distance to each target from the table's own start.
    Table(Vec<Block>),
}

impl Gap {
    fn size(&self, address: usize) -> usize {
        match self {
            Gap::Label { is_aligned, .. } => {
                if *is_aligned {
                    address.next_multiple_of(TEXT_ALIGNMENT) - address
                } else {
                    0
                }
            }
            Gap::Table(targets) => 4 * targets.len(),
            Gap::Jump { is_long: false, .. } => 2,
            Gap::Jump { flag, .. } => 5 + usize::from(flag.is_some()),
        }
    }
}

pub fn encode(func: Function<Machine>) -> Code {
    let Fixed { bytes: fixed, mut gaps, mut relocations, calls, landmarks } = encode_fixed(&func);
    let mut labels = func.per_block(0);
    // How far each gap has pushed the bytes after it.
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
            if let Gap::Jump { target, is_long: is_long @ false, .. } = gap {
                *is_long = i8::try_from(labels[*target] as isize - (*offset + shift) as isize).is_err();
                grew |= *is_long;
            }
        }
    }

    let (mut bytes, mut copied) = (Vec::with_capacity(fixed.len() + shifts.last().unwrap_or(&0)), 0);
    for (offset, gap) in &gaps {
        bytes.extend_from_slice(&fixed[std::mem::replace(&mut copied, *offset)..*offset]);
        let end = bytes.len() + gap.size(bytes.len());
        match *gap {
            Gap::Label { .. } => {
                while bytes.len() < end {
                    bytes.extend(NO_OPS[(end - bytes.len()).min(8)]);
                }
            }
            Gap::Table(ref targets) => {
                let start = bytes.len() as i32;
                bytes.extend(targets.iter().flat_map(|&target| (labels[target] as i32 - start).to_le_bytes()));
            }
            Gap::Jump { flag, target, is_long } => {
                write_jump(&mut bytes, flag, is_long, labels[target] as i32 - end as i32)
            }
        }
    }
    bytes.extend_from_slice(&fixed[copied..]);

    let moved = |offset: usize| {
        offset + gaps.partition_point(|gap| gap.0 <= offset).checked_sub(1).map_or(0, |gap| shifts[gap])
    };
    relocations.iter_mut().for_each(|relocation| relocation.offset = moved(relocation.offset));
    let call_sites =
        calls.into_iter().map(|(end, origin)| (moved(end - 1) as u32 + 1, origin.index() as u32)).collect();
    let placed = |(it, gaps): (Landmark, usize)| Landmark { offset: it.offset + shifts[gaps - 1], ..it };
    let entry_of = func.declaration().filter(|_| func.convention == Convention::Generic);
    Code {
        entry_of,
        landmarks: landmarks.into_iter().map(placed).collect(),
        name: func.name,
        bytes,
        relocations,
        call_sites,
        positions: func.origins.into_iter().map(|(_, it)| it).collect(),
    }
}

fn write_jump(bytes: &mut Vec<u8>, flag: Option<Flag>, is_long: bool, distance: i32) {
    match (flag, is_long) {
        (None, false) => bytes.push(0xEB),
        (None, true) => bytes.push(0xE9),
        (Some(flag), false) => bytes.push(0x70 | flag as u8),
        (Some(flag), true) => bytes.extend([0x0F, 0x80 | flag as u8]),
    }
    bytes.extend(&distance.to_le_bytes()[..if is_long { 4 } else { 1 }]);
}

/// Jumps through the table that follows at once, and gives the number of bytes before that.
fn encode_table_jump(encoder: &mut Encoder, table: X) -> usize {
    use iced_x86::Code::*;
    const LENGTH: i64 = 16;
    let instructions = [
        Instruction::with2(Lea_r64_m, table, MemoryOperand::with_base_displ(X::RIP, LENGTH)),
        Instruction::with2(Movsxd_r64_rm32, X::RAX, MemoryOperand::with_base_index_scale(table, X::RAX, 4)),
        Instruction::with2(Add_r64_rm64, X::RAX, table),
        Instruction::with1(Jmp_rm64, X::RAX),
    ];
    let lengths = instructions.map(|it| it.and_then(|it| encoder.encode(&it, 0)).expect("the operands fit"));
    assert_eq!(lengths.iter().sum::<usize>(), LENGTH as usize);
    LENGTH as usize
}

/// Everything but the jumps, with offsets as if those took no room.
#[derive(Default)]
struct Fixed {
    bytes: Vec<u8>,
    gaps: Vec<(usize, Gap)>,
    relocations: Vec<Relocation>,
    calls: Vec<(usize, Origin)>,
    landmarks: Vec<(Landmark, usize)>,
}

fn encode_fixed(func: &Function<Machine>) -> Fixed {
    let mut starts_loop = func.per_block(false);
    for (block, data) in func.blocks.iter().filter(|(_, data)| data.heat == Heat::Hot) {
        data.insts.iter().for_each(|inst| inst.for_successors(|target| starts_loop[target] |= target <= block));
    }
    let (mut fixed, mut encoder, mut offset) = (Fixed::default(), Encoder::new(64), 0);
    let mut surveyor = Surveyor::new(func);
    for (block, data) in &func.blocks {
        surveyor.enter(block, starts_loop[block]);
        fixed.gaps.push((offset, Gap::Label { block, is_aligned: starts_loop[block] }));
        for inst in &data.insts {
            surveyor.pass(inst, offset, fixed.gaps.len());
            let (flag, target) = match &inst.op {
                Op::JumpTo(JumpTo { target }) => (None, *target),
                Op::JumpIf(JumpIf { flag }) => (Some(*flag), inst.exit.expect("the verifier gives it an exit")),
                Op::JumpAmong(JumpAmong { targets, scratch }) => {
                    offset += encode_table_jump(&mut encoder, named(*scratch));
                    fixed.gaps.push((offset, Gap::Table(targets.clone())));
                    continue;
                }
                Op::X86(X86 { instruction }) => {
                    let length = encoder
                        .encode(&instruction.instruction, 0)
                        .unwrap_or_else(|error| panic!("{instruction}: {error}"));
                    if let Some((field, symbol)) = instruction.symbol.clone() {
                        let (within, addend) = match field {
                            Field::Branch => (length - 4, 0),
                            Field::Immediate => {
                                (length - 4, instruction.instruction.immediate32() as i32 - SYMBOL_BIAS)
                            }
                            Field::Displacement => {
                                let displacement = instruction.instruction.memory_displacement32() as i32;
                                (encoder.get_constant_offsets().displacement_offset(), displacement - SYMBOL_BIAS)
                            }
                        };
                        // The processor counts from the end of the instruction, not of the field.
                        let is_relative = field == Field::Branch || instruction.instruction.is_ip_rel_memory_operand();
                        let addend = addend - if is_relative { (length - within - 4) as i32 } else { 0 };
                        fixed.relocations.push(Relocation { offset: offset + within, symbol, addend, is_relative });
                    }
                    offset += length;
                    fixed.calls.extend(instruction.is_call().then_some((offset, inst.origin)));
                    continue;
                }
            };
            fixed.gaps.push((offset, Gap::Jump { flag, target, is_long: false }));
        }
    }
    Fixed { bytes: encoder.take_buffer(), landmarks: surveyor.landmarks, ..fixed }
}
