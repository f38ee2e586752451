//! The bytes of instructions and jumps.

use iced_x86::{Instruction, MemoryOperand, Register as X};
use sengi_abi::relocation;
use sengi_dialects::target::X86_64;
use sengi_dialects::target::x86_64::{Encodable, Field, Flag, Register};

use super::operands::{SYMBOL_BIAS, named};
use crate::machine::encode::{Encoder, Reach, Relocation};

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

pub struct Iced {
    encoder: iced_x86::Encoder,
    length: usize,
}

impl Default for Iced {
    fn default() -> Iced {
        Iced { encoder: iced_x86::Encoder::new(64), length: 0 }
    }
}

impl Encoder<X86_64> for Iced {
    fn length(&self) -> usize {
        self.length
    }

    fn instruction(&mut self, encodable: &Encodable) -> Option<Relocation> {
        let Encodable { instruction, symbol } = encodable;
        let length = self.encoder.encode(instruction, 0).unwrap_or_else(|error| panic!("{encodable}: {error}"));
        let start = self.length;
        self.length += length;

        let (field, symbol) = symbol.clone()?;
        let (within, addend) = match field {
            Field::Branch => (length - 4, 0),
            Field::Immediate => (length - 4, instruction.immediate32() as i32 - SYMBOL_BIAS),
            Field::Displacement => {
                let displacement = instruction.memory_displacement32() as i32;
                (self.encoder.get_constant_offsets().displacement_offset(), displacement - SYMBOL_BIAS)
            }
        };
        let offset = start + within;
        if field != Field::Branch && !instruction.is_ip_rel_memory_operand() {
            return Some(Relocation { offset, symbol, addend, field: relocation::Field::Absolute });
        }
        // The processor counts from the end of the instruction, not of the field.
        let addend = addend - (length - within - 4) as i32;
        Some(Relocation { offset, symbol, addend, field: relocation::Field::Relative })
    }

    fn table_jump(&mut self, scratch: Register) {
        use iced_x86::Code::*;
        const LENGTH: usize = 16;
        let table = named(scratch);
        let instructions = [
            Instruction::with2(Lea_r64_m, table, MemoryOperand::with_base_displ(X::RIP, LENGTH as i64)),
            Instruction::with2(Movsxd_r64_rm32, X::RAX, MemoryOperand::with_base_index_scale(table, X::RAX, 4)),
            Instruction::with2(Add_r64_rm64, X::RAX, table),
            Instruction::with1(Jmp_rm64, X::RAX),
        ];
        let lengths = instructions.map(|it| it.and_then(|it| self.encoder.encode(&it, 0)).expect("the operands fit"));
        assert_eq!(lengths.iter().sum::<usize>(), LENGTH);
        self.length += LENGTH;
    }

    fn into_bytes(mut self) -> Vec<u8> {
        self.encoder.take_buffer()
    }

    fn jump_size(flag: Option<Flag>, reach: Reach) -> usize {
        if reach == Reach::Short { 2 } else { 5 + usize::from(flag.is_some()) }
    }

    fn is_short(_: Option<Flag>, distance: i32) -> bool {
        i8::try_from(distance).is_ok()
    }

    fn write_jump(bytes: &mut Vec<u8>, flag: Option<Flag>, reach: Reach, distance: i32) {
        match (flag, reach) {
            (None, Reach::Short) => bytes.push(0xEB),
            (None, Reach::Long) => bytes.push(0xE9),
            (Some(flag), Reach::Short) => bytes.push(0x70 | flag as u8),
            (Some(flag), Reach::Long) => bytes.extend([0x0F, 0x80 | flag as u8]),
        }
        bytes.extend(&distance.to_le_bytes()[..if reach == Reach::Long { 4 } else { 1 }]);
    }

    fn pad(bytes: &mut Vec<u8>, end: usize) {
        while bytes.len() < end {
            bytes.extend(NO_OPS[(end - bytes.len()).min(8)]);
        }
    }
}
