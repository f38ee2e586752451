//! The vocabulary of the x86-64 dialects: `selected`, `physical` and `machine`.

use std::fmt::{self, Display, Formatter};

use iced_x86::{Code, Formatter as _, Instruction, IntelFormatter};
use sengi_macros::Walk;

use crate::chain::machine::{JumpAmong, JumpIf, JumpTo, X86};
use crate::function::{Value, Values};
use crate::physical::{Dispatch, Edge, Epilogue};
use crate::print::{Names, Show};
use crate::selected::*;
use crate::walk::leaves;
use crate::word::{Access, Condition, Symbol, Width, fixed_semantics};
use crate::{Effect, Semantics};

/// The general registers in the order of their encodings, then the XMM registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
#[rustfmt::skip]
pub enum Register {
    Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15,
    Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7, Xmm8, Xmm9, Xmm10, Xmm11, Xmm12, Xmm13, Xmm14, Xmm15,
}

use Register::*;

impl Register {
    pub const COUNT: usize = 32;
    pub const CALLEE_SAVED: [Register; 5] = [Rbx, R12, R13, R14, R15];
    /// Holds a computed callee. No value lives there.
    pub const CALLEE: Register = Rax;

    #[inline]
    pub fn width(self) -> Width {
        if self < Xmm0 { Width::Word } else { Width::Float }
    }

    #[inline]
    pub fn survives_calls(self) -> bool {
        Registers::CALLEE_SAVED.contains(self)
    }
}

/// A set of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Registers(u32);

impl Registers {
    pub const CALLEE_SAVED: Registers = Registers::of(&Register::CALLEE_SAVED);

    pub const fn of(members: &[Register]) -> Registers {
        match members {
            [] => Registers(0),
            [first, rest @ ..] => Registers(1 << *first as u32 | Registers::of(rest).0),
        }
    }

    #[inline]
    pub fn contains(self, register: Register) -> bool {
        self.0 >> register as u32 & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, register: Register) {
        self.0 |= 1 << register as u32;
    }

    #[inline]
    pub fn remove(&mut self, register: Register) {
        self.0 &= !(1 << register as u32);
    }

    #[inline]
    pub fn within(self, other: Registers) -> Registers {
        Registers(self.0 & other.0)
    }

    #[inline]
    pub fn without(self, other: Registers) -> Registers {
        Registers(self.0 & !other.0)
    }

    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || Register::from_repr(self.0.trailing_zeros() as u8).inspect(|&it| self.remove(it)))
    }
}

/// Where a value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Display)]
pub enum Location {
    Register(Register),
    #[display("slot{_0}")]
    Slot(u32),
    /// A word of the arguments that the caller put on the stack.
    #[display("in{_0}")]
    Incoming(u32),
    /// A word of the stack arguments of the next call.
    #[display("out{_0}")]
    Outgoing(u32),
    /// Where the caller's value of a callee-saved register waits for the return.
    #[display("kept{_0}")]
    Kept(u32),
}

impl Location {
    /// A small number that no other location has, for tables.
    #[inline]
    pub fn index(self) -> usize {
        let (kind, word) = match self {
            Location::Register(register) => return register as usize,
            Location::Slot(word) => (0, word),
            Location::Incoming(word) => (1, word),
            Location::Outgoing(word) => (2, word),
            Location::Kept(word) => (3, word),
        };
        Register::COUNT + 4 * word as usize + kind
    }

    #[inline]
    pub fn register(self) -> Option<Register> {
        if let Location::Register(register) = self { Some(register) } else { None }
    }
}

/// Where System V puts arguments of these widths. `stack` names the words that registers cannot take.
pub fn argument_locations(
    widths: impl IntoIterator<Item = Width>,
    stack: fn(u32) -> Location,
) -> impl Iterator<Item = Location> {
    assign(widths, &[Rdi, Rsi, Rdx, Rcx, R8, R9], &[Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7], stack)
}

/// Where it puts results. There are at most two of each width.
pub fn result_locations(widths: impl IntoIterator<Item = Width>) -> impl Iterator<Item = Location> {
    assign(widths, &[Rax, Rdx], &[Xmm0, Xmm1], Location::Outgoing)
}

fn assign(
    widths: impl IntoIterator<Item = Width>,
    words: &'static [Register],
    floats: &'static [Register],
    stack: fn(u32) -> Location,
) -> impl Iterator<Item = Location> {
    let (mut words, mut floats, mut spilled) = (words.iter(), floats.iter(), (0..).map(stack));
    widths.into_iter().filter_map(move |width| {
        let register = if width == Width::Word { words.next() } else { floats.next() };
        register.copied().map(Location::Register).or_else(|| spilled.next())
    })
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Walk)]
pub enum Base {
    Value(Value),
    Symbol(Symbol),
    /// The frame's allocs, which end at the frame pointer.
    Frame,
}

/// `base + index * scale + displacement`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Walk)]
pub struct Address {
    pub base: Base,
    pub index: Option<Value>,
    pub scale: u8,
    pub displacement: i32,
}

impl Address {
    pub fn at(base: Base, displacement: i32) -> Address {
        Address { base, index: None, scale: 1, displacement }
    }
}

/// An operand. Those of edges, calls and returns need no register to be worked out, unless they are a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Walk)]
pub enum Source {
    Value(Value),
    Integer(i64),
    /// A float with these bits.
    Float(i64),
    Address(Address),
    Memory(Access, Address),
}

impl Source {
    #[inline]
    pub fn value(&self) -> Option<Value> {
        if let Source::Value(value) = self { Some(*value) } else { None }
    }

    /// The symbol that it is the address of. Only such a callee is called directly.
    pub fn symbol(&self) -> Option<&Symbol> {
        match self {
            Source::Address(Address { base: Base::Symbol(symbol), index: None, displacement: 0, .. }) => Some(symbol),
            _ => None,
        }
    }

    pub fn width(&self, of_value: impl Fn(Value) -> Width) -> Width {
        match self {
            Source::Value(value) => of_value(*value),
            Source::Integer(_) | Source::Address(_) => Width::Word,
            Source::Float(_) => Width::Float,
            Source::Memory(access, _) => access.width(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Display)]
pub enum Relation {
    Compare(Condition),
    /// Some bit is set in both words.
    #[display("overlap")]
    Overlap,
    /// The left word has the bit that the right one numbers, modulo 64.
    #[display("has_bit")]
    HasBit,
}

/// A comparison, fused into whatever uses it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Walk)]
pub struct Test {
    pub relation: Relation,
    pub left: Source,
    pub right: Source,
    pub negated: bool,
}

/// One step of a [`Schedule`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Copy {
        to: Location,
        from: Location,
    },
    /// Breaks a cycle: the scratch register holds the value until one later copy takes it.
    Park {
        scratch: Register,
        from: Location,
    },
    /// The source is a constant or a constant address.
    Materialize {
        to: Location,
        source: Source,
    },
}

/// Moves in an order in which none destroys what a later one reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Schedule(pub Vec<Step>);

impl Display for Schedule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let step = |step: &Step| match step {
            Step::Copy { to, from } => format!("{to} <- {from}"),
            Step::Park { scratch, from } => format!("park {scratch} <- {from}"),
            Step::Materialize { to, source } => format!("{to} <- {}", source.show(&crate::print::Unnamed)),
        };
        write!(f, "{{{}}}", self.0.iter().map(step).collect::<Vec<_>>().join("; "))
    }
}

/// Which part of an instruction a symbol's address goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Displacement,
    Immediate,
    /// The target of a call, relative to its end.
    Branch,
}

/// An instruction, complete but for the address of a symbol.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Encodable {
    pub instruction: Instruction,
    pub symbol: Option<(Field, Symbol)>,
}

impl Encodable {
    pub fn is_call(&self) -> bool {
        matches!(self.instruction.code(), Code::Call_rel32_64 | Code::Call_rm64)
    }
}

impl Display for Encodable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut formatter = IntelFormatter::new();
        formatter.options_mut().set_number_base(iced_x86::NumberBase::Decimal);
        formatter.options_mut().set_space_after_operand_separator(true);
        let mut text = String::new();
        formatter.format(&self.instruction, &mut text);
        match &self.symbol {
            Some((Field::Branch, symbol)) => write!(f, "call {symbol}"),
            Some((_, symbol)) => write!(f, "{text}  ; + {symbol}"),
            None => f.write_str(&text),
        }
    }
}

/// A condition on the processor's flags, by the four bits that stand for it in an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
#[rustfmt::skip]
pub enum Flag {
    Overflow, NoOverflow, Below, AboveOrEqual, Equal, NotEqual, BelowOrEqual, Above,
    Sign, NoSign, Parity, NoParity, Less, GreaterOrEqual, LessOrEqual, Greater,
}

impl Flag {
    pub fn negated(self) -> Flag {
        Flag::from_repr(self as u8 ^ 1).expect("conditions come in pairs")
    }
}

leaves!(Register, Relation, Location, Schedule, Encodable, Flag);

impl Show for Address {
    fn show(&self, names: &dyn Names) -> String {
        let base = match &self.base {
            Base::Value(value) => value.show(names),
            Base::Symbol(symbol) => symbol.to_string(),
            Base::Frame => "frame".to_owned(),
        };
        let index = self.index.map(|index| format!("+{}*{}", index.show(names), self.scale));
        let displacement = (self.displacement != 0).then(|| format!("{:+}", self.displacement));
        format!("[{base}{}{}]", index.unwrap_or_default(), displacement.unwrap_or_default())
    }
}

impl Show for Source {
    fn show(&self, names: &dyn Names) -> String {
        match self {
            Source::Value(value) => value.show(names),
            Source::Integer(int) => int.to_string(),
            Source::Float(bits) => format!("{:?}", f64::from_bits(*bits as u64)),
            Source::Address(address) => format!("&{}", address.show(names)),
            Source::Memory(access, address) => format!("{access}{}", address.show(names)),
        }
    }
}

impl Show for Test {
    fn show(&self, names: &dyn Names) -> String {
        let not = if self.negated { "not " } else { "" };
        format!("{not}{}({}, {})", self.relation, self.left.show(names), self.right.show(names))
    }
}

// Any operand may be in memory, so nothing here counts as pure.
fixed_semantics! {
    Width: terminators Goto, Fork, Leave;
    Reads: ExitWhen, SetWhen, MoveWhen, Move, Alu, Unary;
    Writes: Write, Bump;
    Runs: Transfer;
}

fixed_semantics! {
    Location: terminators Edge, Fork, Epilogue, Switch, Unreachable, JumpTo, JumpAmong;
    Reads: ExitWhen, SetWhen, MoveWhen, Move, Alu, Unary, JumpIf;
    Writes: Write, Bump;
    Runs: Dispatch, X86;
}
