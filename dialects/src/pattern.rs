//! The operands of `selected`, which are the same for every target.

use sengi_macros::Walk;

use crate::function::{Value, Values};
use crate::print::{Names, Show};
use crate::selected::*;
use crate::walk::leaves;
use crate::word::{Access, Condition, Symbol, Width, fixed_semantics};
use crate::{Effect, Semantics};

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

    /// Whether it can be made without reading a value or memory.
    pub fn is_constant(&self) -> bool {
        match self {
            Source::Integer(_) | Source::Float(_) => true,
            Source::Address(address) => address.index.is_none() && !matches!(address.base, Base::Value(_)),
            Source::Value(_) | Source::Memory(..) => false,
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

leaves!(Relation);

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
    [] Width: terminators Goto, Fork, Leave;
    Reads: ExitWhen, SetWhen, MoveWhen, Move, Alu, Unary;
    Writes: Write, Bump;
    Runs: Transfer, Detour;
}
