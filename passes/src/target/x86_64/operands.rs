//! Turns sources and locations into x86-64 operands, and moves data between them. No copy or load touches the flags.

use iced_x86::{Code, Instruction, OpKind, Register as X};
use sengi_dialects::Value;
use sengi_dialects::location::Location;
use sengi_dialects::machine::Execute;
use sengi_dialects::pattern::{Address, Base, Source};
use sengi_dialects::target::x86_64::{Encodable, Field, Register};
use sengi_dialects::word::{Access, Symbol};

use crate::machine::lay_out_frames::Writer;
use sengi_dialects::target::X86_64;

/// Stands in for a symbol's address until it is known, so that the field is encoded at full width.
pub const SYMBOL_BIAS: i32 = 0x4000_0000;

#[derive(Clone, PartialEq)]
pub struct Place {
    base: X,
    index: X,
    scale: u32,
    displacement: i32,
    symbol: Option<Symbol>,
}

impl Place {
    pub fn at(base: X, displacement: i32) -> Place {
        Place { base, index: X::None, scale: 1, displacement, symbol: None }
    }

    pub fn framed(displacement: i32) -> Place {
        Place::at(X::RBP, displacement)
    }

    pub fn sum(base: X, index: X, scale: u32) -> Place {
        Place { index, scale, ..Place::at(base, 0) }
    }
}

#[derive(Clone, PartialEq)]
pub enum Operand {
    Register(X),
    Memory(Place),
    Immediate(i64),
    /// A symbol's address, plus an offset.
    Symbol(Symbol, i32),
}

impl From<X> for Operand {
    fn from(register: X) -> Operand {
        Operand::Register(register)
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Operand {
        named(register).into()
    }
}

impl Operand {
    pub fn uses(&self, register: X) -> bool {
        match self {
            Operand::Register(own) => *own == register,
            Operand::Memory(place) => place.base == register || place.index == register,
            _ => false,
        }
    }
}

/// The encoder's name for a register.
pub fn named(register: Register) -> X {
    let number = register as u32;
    if number < 16 { X::RAX + number } else { X::XMM0 + (number - 16) }
}

pub fn small_integer(source: &Source) -> Option<i32> {
    if let Source::Integer(int) = source { i32::try_from(*int).ok() } else { None }
}

fn pooled(bits: i64) -> Operand {
    Operand::Memory(Place { symbol: Some(Symbol::holding(bits)), ..Place::at(X::None, 0) })
}

pub fn is_float(register: X) -> bool {
    register >= X::XMM0
}

pub fn low_half(register: X) -> X {
    X::EAX + (register as u32 - X::RAX as u32)
}

fn low_quarter(register: X) -> X {
    X::AX + (register as u32 - X::RAX as u32)
}

/// The four high-byte registers come between those of `rbx` and `rsp`.
pub fn low_byte(register: X) -> X {
    let number = register as u32 - X::RAX as u32;
    X::AL + (if number < 4 { number } else { number + 4 })
}

/// How an opcode holds its immediate.
fn immediate_kind(code: Code) -> OpKind {
    use Code::*;
    match code {
        Mov_r64_imm64 => OpKind::Immediate64,
        Mov_r32_imm32 | Mov_rm32_imm32 | Add_rm32_imm32 | Cmp_rm32_imm32 => OpKind::Immediate32,
        Mov_rm16_imm16 => OpKind::Immediate16,
        Add_rm32_imm8 | Cmp_rm32_imm8 => OpKind::Immediate8to32,
        Mov_rm8_imm8 | Cmp_rm8_imm8 | Shl_rm64_imm8 | Sar_rm64_imm8 | Shr_rm64_imm8 => OpKind::Immediate8,
        Add_rm64_imm8 | Sub_rm64_imm8 | And_rm64_imm8 | Or_rm64_imm8 | Xor_rm64_imm8 | Cmp_rm64_imm8
        | Imul_r64_rm64_imm8 | Pushq_imm8 => OpKind::Immediate8to64,
        _ => OpKind::Immediate32to64,
    }
}

impl Writer<X86_64> {
    pub(super) fn emit(&mut self, code: Code, operands: &[Operand]) {
        let (mut instruction, mut symbol) = (Instruction::default(), None);
        instruction.set_code(code);
        for (operand, position) in operands.iter().zip(0..) {
            match operand {
                Operand::Register(register) => instruction.set_op_register(position, *register),
                Operand::Memory(place) => {
                    let displacement = place.displacement + if place.symbol.is_some() { SYMBOL_BIAS } else { 0 };
                    instruction.set_op_kind(position, OpKind::Memory);
                    instruction.set_memory_base(place.base);
                    instruction.set_memory_index(place.index);
                    instruction.set_memory_index_scale(place.scale);
                    instruction.set_memory_displacement64(i64::from(displacement) as u64);
                    instruction.set_memory_displ_size(if place.base == X::None {
                        8
                    } else {
                        u32::from(displacement != 0)
                    });
                    symbol = symbol.or(place.symbol.clone().map(|symbol| (Field::Displacement, symbol)));
                }
                Operand::Immediate(value) => {
                    instruction.set_op_kind(position, immediate_kind(code));
                    instruction.set_immediate_i64(position, *value);
                }
                Operand::Symbol(name, offset) => {
                    instruction.set_op_kind(position, immediate_kind(code));
                    instruction.set_immediate_i32(position, SYMBOL_BIAS + offset);
                    symbol = Some((Field::Immediate, name.clone()));
                }
            }
        }
        self.cursor.push(Execute { instruction: Encodable { instruction, symbol } });
    }

    /// Uses the first opcode if the immediate fits a byte.
    pub(super) fn with_immediate(&mut self, [short, long]: [Code; 2], target: Operand, immediate: i32) {
        self.emit(
            if i8::try_from(immediate).is_ok() { short } else { long },
            &[target, Operand::Immediate(immediate.into())],
        );
    }

    pub(super) fn spare(&self) -> X {
        named(super::spare(self.policy))
    }

    pub(super) fn result(&self) -> Operand {
        self.home(self.results[0])
    }

    pub(super) fn at(&self, location: Location<X86_64>) -> Operand {
        match location {
            Location::Register(register) => register.into(),
            Location::Outgoing(index) => Operand::Memory(Place::at(X::RSP, 8 * index as i32)),
            _ => Operand::Memory(Place::framed(self.offset_of(location))),
        }
    }

    pub(super) fn home(&self, value: Value) -> Operand {
        self.at(self.location(value))
    }

    pub(super) fn own_register(&self, source: &Source) -> Option<X> {
        if let Operand::Register(register) = self.home(source.value()?) { Some(register) } else { None }
    }

    /// Uses the spare register if the base or the index is in a slot.
    pub(super) fn place(&mut self, address: &Address) -> Place {
        let mut place = Place { scale: address.scale.into(), ..Place::at(X::None, address.displacement) };
        if let Some(index) = address.index {
            place.index = self.in_register(&Source::Value(index), self.spare());
        }
        match &address.base {
            Base::Frame => place.base = X::RBP,
            Base::Symbol(symbol) if place.scale == 1 => {
                place = Place { symbol: Some(symbol.clone()), ..Place::at(place.index, place.displacement) };
            }
            Base::Symbol(symbol) => place.symbol = Some(symbol.clone()),
            Base::Value(base)
                if let Operand::Memory(slot) = self.home(*base)
                    && place.index == self.spare() =>
            {
                let scaled = Place { displacement: 0, ..place.clone() };
                self.emit(Code::Lea_r64_m, &[self.spare().into(), Operand::Memory(scaled)]);
                self.emit(Code::Add_r64_rm64, &[self.spare().into(), Operand::Memory(slot)]);
                place = Place::at(self.spare(), address.displacement);
            }
            Base::Value(base) => place.base = self.in_register(&Source::Value(*base), self.spare()),
        }
        place
    }

    /// Moves 64 bits between registers of either bank and memory.
    pub(super) fn copy(&mut self, to: Operand, from: Operand) {
        let bank = |operand: &Operand| {
            if let Operand::Register(register) = operand { Some(is_float(*register)) } else { None }
        };
        let code = match (bank(&to), bank(&from)) {
            _ if to == from => return,
            (Some(false), Some(false) | None) => Code::Mov_r64_rm64,
            (None, Some(false)) => Code::Mov_rm64_r64,
            (Some(true), Some(true)) => Code::Movaps_xmm_xmmm128,
            (Some(true), None) => Code::Movsd_xmm_xmmm64,
            (None, Some(true)) => Code::Movsd_xmmm64_xmm,
            (Some(true), Some(false)) => Code::Movq_xmm_rm64,
            (Some(false), Some(true)) => Code::Movq_rm64_xmm,
            (None, None) => {
                self.copy(X::XMM14.into(), from);
                return self.copy(to, X::XMM14.into());
            }
        };
        self.emit(code, &[to, from]);
    }

    pub(super) fn load(&mut self, register: X, source: &Source) {
        match *source {
            Source::Value(value) => self.copy(register.into(), self.home(value)),
            Source::Float(0) if is_float(register) => {
                self.emit(Code::Xorps_xmm_xmmm128, &[register.into(), register.into()])
            }
            Source::Float(bits) if is_float(register) => self.copy(register.into(), pooled(bits)),
            Source::Integer(int) | Source::Float(int) => match (u32::try_from(int), i32::try_from(int)) {
                (Ok(_), _) => self.emit(Code::Mov_r32_imm32, &[low_half(register).into(), Operand::Immediate(int)]),
                (_, Ok(_)) => self.emit(Code::Mov_rm64_imm32, &[register.into(), Operand::Immediate(int)]),
                _ => self.emit(Code::Mov_r64_imm64, &[register.into(), Operand::Immediate(int)]),
            },
            Source::Address(Address { base: Base::Symbol(ref symbol), index: None, displacement, .. }) => {
                self.emit(
                    Code::Mov_r32_imm32,
                    &[low_half(register).into(), Operand::Symbol(symbol.clone(), displacement)],
                );
            }
            Source::Address(ref address) => {
                let place = self.place(address);
                self.emit(Code::Lea_r64_m, &[register.into(), Operand::Memory(place)]);
            }
            Source::Memory(access, ref address) => {
                let memory = Operand::Memory(self.place(address));
                match access {
                    Access::Byte => self.emit(Code::Movzx_r32_rm8, &[low_half(register).into(), memory]),
                    Access::Quarter => self.emit(Code::Movzx_r32_rm16, &[low_half(register).into(), memory]),
                    Access::Half => self.emit(Code::Mov_r32_rm32, &[low_half(register).into(), memory]),
                    Access::Word | Access::Pointer | Access::Float => self.copy(register.into(), memory),
                }
            }
        }
    }

    /// The register that holds a source already, or else `scratch`, loaded with it.
    pub(super) fn in_register(&mut self, source: &Source, scratch: X) -> X {
        self.own_register(source).unwrap_or_else(|| {
            self.load(scratch, source);
            scratch
        })
    }

    /// The source as a full-width operand, loaded into `scratch` if it is none.
    pub(super) fn register_or_memory(&mut self, source: &Source, scratch: X) -> Operand {
        match source {
            Source::Value(value) => self.home(*value),
            Source::Memory(Access::Word | Access::Pointer | Access::Float, address) => {
                Operand::Memory(self.place(address))
            }
            _ => self.in_register(source, scratch).into(),
        }
    }

    /// Puts a constant in a register or in the frame. Any general register may be taken, so it uses none.
    pub(super) fn materialize(&mut self, target: Operand, source: &Source) {
        match (&target, source) {
            (&Operand::Register(register), Source::Integer(0)) => {
                self.emit(Code::Xor_r32_rm32, &[low_half(register).into(), low_half(register).into()]);
            }
            (&Operand::Register(register), _) => self.load(register, source),
            (_, &Source::Address(Address { base: Base::Frame, displacement, .. })) => {
                self.copy(target.clone(), X::RBP.into());
                self.with_immediate([Code::Add_rm64_imm8, Code::Add_rm64_imm32], target, displacement);
            }
            (_, &(Source::Integer(bits) | Source::Float(bits))) if i32::try_from(bits).is_err() => {
                self.copy(target, pooled(bits));
            }
            _ => self.store(target, Access::Word, source),
        }
    }

    /// Writes a source to memory, through `rax` if it is neither in a register nor an immediate.
    pub(super) fn store(&mut self, target: Operand, access: Access, source: &Source) {
        let (immediate, from_register) = match access {
            Access::Byte => (Code::Mov_rm8_imm8, Code::Mov_rm8_r8),
            Access::Quarter => (Code::Mov_rm16_imm16, Code::Mov_rm16_r16),
            Access::Half => (Code::Mov_rm32_imm32, Code::Mov_rm32_r32),
            Access::Word | Access::Pointer | Access::Float => (Code::Mov_rm64_imm32, Code::Mov_rm64_r64),
        };
        match (&target, source) {
            (
                Operand::Memory(Place { symbol: None, .. }),
                Source::Address(Address { base: Base::Symbol(symbol), index: None, displacement, .. }),
            ) if matches!(access, Access::Word | Access::Pointer) => {
                self.emit(immediate, &[target, Operand::Symbol(symbol.clone(), *displacement)])
            }
            (_, &(Source::Integer(int) | Source::Float(int))) if i32::try_from(int).is_ok() => {
                self.emit(immediate, &[target, Operand::Immediate(int)]);
            }
            _ => match (self.in_register(source, X::RAX), access) {
                (register, Access::Byte) => self.emit(from_register, &[target, low_byte(register).into()]),
                (register, Access::Quarter) => self.emit(from_register, &[target, low_quarter(register).into()]),
                (register, Access::Half) => self.emit(from_register, &[target, low_half(register).into()]),
                (register, _) => self.copy(target, register.into()),
            },
        }
    }

    /// The result's own register, unless it has none or `operand` still needs it.
    pub(super) fn work_register(&self, scratch: X, operand: &Operand) -> X {
        match self.result() {
            Operand::Register(register) if !operand.uses(register) => register,
            _ => scratch,
        }
    }

    /// Has `compute` put the result in its register, or in `scratch` on the way to its slot.
    pub(super) fn define(&mut self, scratch: X, compute: impl FnOnce(&mut Self, X)) {
        let work = self.work_register(scratch, &Operand::Immediate(0));
        compute(self, work);
        self.copy(self.result(), work.into());
    }
}
