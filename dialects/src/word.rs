//! The vocabulary of `low`: words, floats, memory and symbols.

use std::fmt::{self, Display, Formatter};
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use sengi_abi::import::Import;
use strum::{Display, EnumString};

use crate::function::Values;
use crate::low::*;
use crate::text::Name;
use crate::walk::leaves;
use crate::{Effect, Semantics};

/// The farthest that a load or a store may reach from its address, and the most that a frame may allocate.
pub const FARTHEST_OFFSET: u32 = 1 << 28;

/// The type of a value: 64 bits in one register bank or the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
pub enum Width {
    #[strum(to_string = "i64")]
    Word,
    #[strum(to_string = "f64")]
    Float,
}

/// How much memory a load or a store touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
pub enum Access {
    #[strum(to_string = "b")]
    Byte,
    #[strum(to_string = "h")]
    Quarter,
    #[strum(to_string = "w")]
    Half,
    #[strum(to_string = "l")]
    Word,
    /// A word that is an address.
    #[strum(to_string = "p")]
    Pointer,
    #[strum(to_string = "d")]
    Float,
}

impl Access {
    pub fn width(self) -> Width {
        if self == Access::Float { Width::Float } else { Width::Word }
    }
}

/// Integer arithmetic is signed and wraps. A shift takes its count modulo 64, and a division must not overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Operator {
    Add,
    Sub,
    Mul,
    /// The upper half of the 128-bit product.
    MulHigh,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Sar,
    Shr,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
}

impl Operator {
    pub fn width(self) -> Width {
        use Operator::*;
        if matches!(self, FloatAdd | FloatSub | FloatMul | FloatDiv) { Width::Float } else { Width::Word }
    }

    /// Floats do not count: which `NaN` comes out depends on the order.
    pub fn commutes(self) -> bool {
        use Operator::*;
        matches!(self, Add | Mul | MulHigh | And | Or | Xor)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Conversion {
    IntToFloat,
    /// Truncates. What is out of range gives `i64::MIN`.
    FloatToInt,
    FloatFromBits,
    FloatToBits,
    SquareRoot,
    /// Gives the same word.
    Copy,
}

impl Conversion {
    /// The widths of the operand and of the result.
    pub fn widths(self) -> (Width, Width) {
        match self {
            Conversion::IntToFloat | Conversion::FloatFromBits => (Width::Word, Width::Float),
            Conversion::FloatToInt | Conversion::FloatToBits => (Width::Float, Width::Word),
            Conversion::SquareRoot => (Width::Float, Width::Float),
            Conversion::Copy => (Width::Word, Width::Word),
        }
    }
}

/// A relation between two words or two floats. No float relation holds for `NaN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Below,
    BelowOrEqual,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
}

impl Condition {
    pub fn width(self) -> Width {
        use Condition::*;
        if matches!(self, FloatEqual | FloatLess | FloatLessOrEqual) { Width::Float } else { Width::Word }
    }
}

/// What a symbol stands for.
#[derive(Debug)]
pub enum Definition {
    /// Something that the linker knows by name.
    External,
    /// Something of the runtime's, or of another module.
    Imported(Import),
    /// Writable data, with the symbols whose addresses are added to the words at these offsets.
    Data { bytes: Vec<u8>, pointers: Vec<(usize, Symbol)> },
    /// So many zero bytes.
    Zeroed(usize),
}

/// A name for an address. Symbols with one name are one symbol, so equal constants are merged.
#[derive(Clone, Debug)]
pub struct Symbol(Arc<SymbolData>);

#[derive(Debug)]
struct SymbolData {
    name: Box<str>,
    /// Of the name.
    hash: u64,
    definition: Definition,
}

impl Symbol {
    pub fn new(name: impl Into<Box<str>>, definition: Definition) -> Symbol {
        let name = name.into();
        Symbol(Arc::new(SymbolData { hash: FxBuildHasher.hash_one(&name), name, definition }))
    }

    pub fn external(name: impl Into<Box<str>>) -> Symbol {
        Symbol::new(name, Definition::External)
    }

    /// The name is for reading, and must differ where the import does.
    pub fn imported(name: impl Into<Box<str>>, import: Import) -> Symbol {
        Symbol::new(name, Definition::Imported(import))
    }

    /// Eight bytes of data that hold these bits.
    pub fn holding(bits: i64) -> Symbol {
        Symbol::new(
            format!("bits.{bits:x}"),
            Definition::Data { bytes: bits.to_le_bytes().to_vec(), pointers: Vec::new() },
        )
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn definition(&self) -> &Definition {
        &self.0.definition
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Symbol) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.name() == other.name()
    }
}

impl Eq for Symbol {}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", Name(self.name()))
    }
}

leaves!(Width, Access, Operator, Conversion, Condition, Symbol);

/// Implements [`Semantics`] where it does not depend on the operands.
macro_rules! fixed_semantics {
    (@one [$($generics:tt)*] $ty:ty, $form:ty, $is_terminator:literal, $effect:ident) => {
        impl<$($generics)*> Semantics<$ty> for $form {
            fn is_terminator(&self) -> bool {
                $is_terminator
            }

            fn effect(&self, _: &Values<$ty>) -> Effect {
                Effect::$effect
            }
        }
    };
    ($generics:tt $ty:ty: terminators $($terminator:ty),*; $($effect:ident: $($form:ty),*;)*) => {
        $(fixed_semantics!(@one $generics $ty, $terminator, true, Pure);)*
        $($(fixed_semantics!(@one $generics $ty, $form, false, $effect);)*)*
    };
}
pub(crate) use fixed_semantics;

impl Semantics<Width> for AddressOf {
    fn symbol(&self) -> Option<&Symbol> {
        Some(&self.symbol)
    }
}

fixed_semantics! {
    [] Width: terminators Jump, Branch, Switch, Unreachable, Ret;
    Pure: ExitIf, Bits, Compute, Convert, Holds, Select;
    Reads: Fetch;
    // Two allocs are never the same, however alike.
    Writes: Alloc, Store, Adjust;
    Runs: Invoke;
}
