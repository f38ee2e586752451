//! Debug types: how a source spells its types. They are kept apart from all that decides on code.

use gimli::write::Expression;
use rustc_hash::FxHashMap;

use crate::low::Type;

/// The id of a debug type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DebugType(pub(super) Option<usize>);

impl DebugType {
    /// No spelling. Where there is an operational type, its default is taken.
    pub const NONE: DebugType = DebugType(None);
}

/// How a debugger reads the bits of a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// As `false` or `true`.
    Boolean,
    /// As a number in two's complement.
    Signed,
    /// As a number without a sign.
    Unsigned,
    /// As a character and a signed number.
    SignedChar,
    /// As a character and an unsigned number.
    UnsignedChar,
    /// As an IEEE 754 number.
    Float,
}

pub enum Spelling {
    Base { name: String, encoding: Encoding, size: u8 },
    Typedef { name: String, target: DebugType },
    Pointer(DebugType),
    Array { element: DebugType, count: u64 },
    Function { result: DebugType, parameters: Vec<DebugType> },
    Enumeration { name: String, size: u8, integer: DebugType, cases: Vec<(String, i64)> },
    Record(Record),
    Span(Span),
}

#[derive(Default)]
pub struct Record {
    pub name: String,
    pub size: u64,
    pub members: Vec<Member>,
    pub choices: Vec<Choice>,
}

pub struct Member {
    /// It may be empty.
    pub name: String,
    pub ty: DebugType,
    pub offset: usize,
}

impl Member {
    pub fn new(name: &str, ty: DebugType, offset: usize) -> Member {
        Member { name: name.to_owned(), ty, offset }
    }
}

/// Members that a record has or lacks according to a tag in it, which is not shown.
pub struct Choice {
    pub tag: Member,
    /// The members for each value of the tag. `None` stands for all other values.
    pub variants: Vec<(Option<u64>, Vec<Member>)>,
}

/// An array that lies elsewhere. The expressions start from the address of what stands for it.
pub struct Span {
    pub element: DebugType,
    pub start: Expression,
    pub count: Expression,
    pub exists: Option<Expression>,
}

#[derive(Default)]
pub struct Spellings {
    pub(super) all: Vec<Spelling>,
    pub defaults: FxHashMap<Type, DebugType>,
}

impl Spellings {
    pub fn add(&mut self, spelling: Spelling) -> DebugType {
        self.all.push(spelling);
        DebugType(Some(self.all.len() - 1))
    }

    /// Completes a record that was added empty, so that it could be pointed to.
    pub fn complete(&mut self, ty: DebugType, record: Record) {
        if let Some(index) = ty.0 {
            self.all[index] = Spelling::Record(record);
        }
    }
}
