//! The words of instructions and jumps.

use sengi_abi::relocation::Field;
use sengi_dialects::target::AArch64;
use sengi_dialects::target::aarch64::*;

use crate::machine::encode::{Encoder, Reach, Relocation};

const MOVZ: u32 = 0xD280_0000;
/// `movk` of the second sixteen bits.
const MOVK_HIGH: u32 = 0xF2A0_0000;
const BR: u32 = 0xD61F_0000;
const B: u32 = 0x1400_0000;
const NOP: u32 = 0xD503_201F;
/// The most that a conditional jump goes either way.
const CONDITIONAL_REACH: i32 = 1 << 20;

/// Jumps through `x16` to the address that is filled in as [`Field::Halves`].
pub const VENEER: [u32; 3] = [MOVZ | 16, MOVK_HIGH | 16, BR | 16 << 5];

#[derive(Default)]
pub struct Words(Vec<u8>);

/// The fields that nearly all instructions have for their registers, from the lowest.
fn registers(to: Register, left: Register, right: Option<Register>) -> u32 {
    to.code() | left.code() << 5 | right.map_or(0, Register::code) << 16
}

/// A signed number in a field of so many bits.
fn signed(number: i32, bits: u32) -> u32 {
    number as u32 & ((1 << bits) - 1)
}

/// The two bits that tell the operations of one family apart, and whether that is the logical one.
fn variant(op: Arithmetic) -> (u32, bool) {
    ((op as u32 % 4) << 29, op as u32 >= Arithmetic::And as u32)
}

fn with_immediate(op: Arithmetic, operand: u64) -> u32 {
    match variant(op) {
        (variant, true) => 0x9200_0000 | variant | mask_fields(operand).expect("the operand is a mask") << 10,
        (variant, false) if operand < 1 << 12 => 0x9100_0000 | variant | (operand as u32) << 10,
        (variant, false) => 0x9140_0000 | variant | (operand as u32 >> 12) << 10,
    }
}

fn computation(op: Computation) -> u32 {
    match op {
        Computation::Mul => 0x9B00_7C00,
        Computation::Smulh => 0x9B40_7C00,
        Computation::Sdiv => 0x9AC0_0C00,
        Computation::Lsl => 0x9AC0_2000,
        Computation::Lsr => 0x9AC0_2400,
        Computation::Asr => 0x9AC0_2800,
        Computation::Fmul => 0x1E60_0800,
        Computation::Fdiv => 0x1E60_1800,
        Computation::Fadd => 0x1E60_2800,
        Computation::Fsub => 0x1E60_3800,
    }
}

/// A shift by a constant is a move of a bit field, which is given by a rotation and its highest bit.
fn shift_by(shift: Shift, by: u32) -> u32 {
    let (opcode, rotation, highest) = match shift {
        Shift::Lsl => (0xD340_0000, (64 - by) % 64, 63 - by),
        Shift::Lsr => (0xD340_0000, by, 63),
        Shift::Asr => (0x9340_0000, by, 63),
    };
    opcode | rotation << 16 | highest << 10
}

fn copy(to: Register, from: Register) -> u32 {
    match (to.is_float(), from.is_float()) {
        (false, false) => 0xAA00_0000 | registers(to, Register::Xzr, Some(from)),
        (true, true) => 0x1E60_4000 | registers(to, from, None),
        (true, false) => 0x9E67_0000 | registers(to, from, None),
        (false, true) => 0x9E66_0000 | registers(to, from, None),
    }
}

/// The bits that loads and stores of one register and of two have in common.
fn transfer(direction: Direction, register: Register) -> u32 {
    u32::from(register.is_float()) << 26 | u32::from(direction == Direction::Load) << 22
}

fn access(shift: u8, register: Register, place: &Place) -> u32 {
    let form = match *place {
        Place::Offset { base, offset } if is_scalable(offset, shift) => {
            0x3900_0000 | ((offset >> shift) as u32) << 10 | registers(register, base, None)
        }
        Place::Offset { base, offset } => 0x3800_0000 | signed(offset, 9) << 12 | registers(register, base, None),
        Place::Indexed { base, index, is_scaled } => {
            0x3820_6800 | u32::from(is_scaled) << 12 | registers(register, base, Some(index))
        }
        Place::InPage { base, .. } => 0x3900_0000 | registers(register, base, None),
    };
    u32::from(shift) << 30 | form
}

/// Its first word, with the field of a symbol left empty.
fn word(instruction: &Instruction) -> u32 {
    use Instruction::*;
    match *instruction {
        Immediate { op, to, left, right } => with_immediate(op, right) | registers(to, left, None),
        Shifted { op, to, left, right, shift, by } => {
            let (variant, is_logical) = variant(op);
            let family = if is_logical { 0x8A00_0000 } else { 0x8B00_0000 };
            family | variant | (shift as u32) << 22 | u32::from(by) << 10 | registers(to, left, Some(right))
        }
        Count { counter, by } => {
            let op = if by < 0 { Arithmetic::Subs } else { Arithmetic::Adds };
            // Without its top bit, an operation is on 32 bits.
            with_immediate(op, by.unsigned_abs().into()) & !(1 << 31) | registers(counter, counter, None)
        }
        Compute { op, to, left, right } => computation(op) | registers(to, left, Some(right)),
        MultiplySubtract { to, left, right, from } => {
            0x9B00_8000 | from.code() << 10 | registers(to, left, Some(right))
        }
        ShiftBy { shift, to, from, by } => shift_by(shift, by.into()) | registers(to, from, None),
        MoveWide { op, to, bits, position } => {
            let opcode = match op {
                Wide::Movn => 0x9280_0000,
                Wide::Movz => MOVZ,
                Wide::Movk => 0xF280_0000,
            };
            opcode | u32::from(position / 16) << 21 | u32::from(bits) << 5 | to.code()
        }
        Move { to, from } => copy(to, from),
        Convert { op: Conversion::Scvtf, to, from } => 0x9E62_0000 | registers(to, from, None),
        Convert { op: Conversion::Fcvtzs, to, from } => 0x9E78_0000 | registers(to, from, None),
        Convert { op: Conversion::Fsqrt, to, from } => 0x1E61_C000 | registers(to, from, None),
        CompareFloats { left, right } => 0x1E60_2000 | registers(Register::X0, left, Some(right)),
        Select { to, yes, no, when } => 0x9A80_0000 | (when as u32) << 12 | registers(to, yes, Some(no)),
        Set { to, when } => 0x9A9F_07E0 | (!when as u32) << 12 | to.code(),
        Access { direction, shift, register, ref place } => {
            transfer(direction, register) | access(shift, register, place)
        }
        Pair { direction, first, second, base, offset } => {
            let opcode = if first.is_float() { 0x6900_0000 } else { 0xA900_0000 };
            let operands = signed(offset / 8, 7) << 15 | second.code() << 10 | registers(first, base, None);
            opcode | transfer(direction, first) | operands
        }
        AddressOf { to, .. } => MOVZ | to.code(),
        PageOf { to, .. } => 0x9000_0000 | to.code(),
        PushLink => 0xA9BF_7BFD,
        PopLink => 0xA8C1_7BFD,
        Call(_) => 0x9400_0000,
        CallRegister(register) => 0xD63F_0000 | register.code() << 5,
        Return => 0xD65F_03C0,
        Trap => 0,
    }
}

/// The distance counts from the jump's start.
fn jump(flag: Option<Flag>, distance: i32) -> u32 {
    let near = signed(distance / 4, 19) << 5;
    match flag {
        None => B | signed(distance / 4, 26),
        Some(Flag::When(when)) => 0x5400_0000 | near | when as u32,
        Some(Flag::Zero(register)) => 0xB400_0000 | near | register.code(),
        Some(Flag::NotZero(register)) => 0xB500_0000 | near | register.code(),
    }
}

impl Encoder<AArch64> for Words {
    fn length(&self) -> usize {
        self.0.len()
    }

    fn instruction(&mut self, instruction: &Instruction) -> Option<Relocation> {
        let offset = self.0.len();
        self.0.extend(word(instruction).to_le_bytes());
        let (field, symbol, addend) = match *instruction {
            Instruction::AddressOf { to, ref symbol, addend } => {
                self.0.extend((MOVK_HIGH | to.code()).to_le_bytes());
                (Field::Halves, symbol, addend)
            }
            Instruction::PageOf { ref symbol, addend, .. } => (Field::Page, symbol, addend),
            Instruction::Access { shift, place: Place::InPage { ref symbol, addend, .. }, .. } => {
                (Field::InPage { shift }, symbol, addend)
            }
            Instruction::Call(ref symbol) => (Field::Branch, symbol, 0),
            _ => return None,
        };
        Some(Relocation { offset, symbol: symbol.clone(), addend, field })
    }

    fn table_jump(&mut self, table: Register) {
        const ADR_PAST_FOUR: u32 = 0x1000_0080;
        const LDRSW_SCALED: u32 = 0xB8A0_7800;
        let index = Register::X16;
        let sum = Instruction::Shifted {
            op: Arithmetic::Add,
            to: index,
            left: table,
            right: index,
            shift: Shift::Lsl,
            by: 0,
        };
        let words = [
            ADR_PAST_FOUR | table.code(),
            LDRSW_SCALED | registers(index, table, Some(index)),
            word(&sum),
            BR | index.code() << 5,
        ];
        self.0.extend(words.into_iter().flat_map(u32::to_le_bytes));
    }

    fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    /// A long one is the opposite test, which skips a jump.
    fn jump_size(_: Option<Flag>, reach: Reach) -> usize {
        if reach == Reach::Short { 4 } else { 8 }
    }

    fn is_short(flag: Option<Flag>, distance: i32) -> bool {
        flag.is_none() || (-CONDITIONAL_REACH..CONDITIONAL_REACH).contains(&(distance + 4))
    }

    fn write_jump(bytes: &mut Vec<u8>, mut flag: Option<Flag>, reach: Reach, distance: i32) {
        assert!(distance.unsigned_abs() < 1 << 27, "a function is larger than 128 MiB");
        if reach == Reach::Long {
            bytes.extend(jump(flag.take().map(|flag| !flag), 8).to_le_bytes());
        }
        bytes.extend(jump(flag, distance + 4).to_le_bytes());
    }

    fn pad(bytes: &mut Vec<u8>, end: usize) {
        while bytes.len() < end {
            bytes.extend(NOP.to_le_bytes());
        }
    }
}
