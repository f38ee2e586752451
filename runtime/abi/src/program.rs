//! How a compiled program describes itself to the runtime inside it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::declaration::{BuiltinId, FunctionId, UnitDeclaration};
use crate::layout::Address;
use crate::literal::Bytes;

/// An array in the executable.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Table {
    pub start: Address,
    pub length: usize,
}

/// The root of the description. The compiler patches its address into the runtime's image.
#[repr(C)]
pub struct ProgramHeader {
    /// The bytes of the [encoded](encode) [`Overview`].
    pub overview: Table,
    /// A [`FunctionRecord`] for each [`FunctionId`].
    pub functions: Table,
    /// For each class id, a [`Table`] of the bytes of its encoded declaration.
    pub classes: Table,
    /// An [`Address`] for each of [`Overview::class_names`], all null at first. When a class gets one of those
    /// names, by declaration or by alias, the runtime stores it here.
    pub class_cells: Table,
    /// [`CallSite`]s, by ascending address.
    pub call_sites: Table,
    /// [`Position`]s.
    pub positions: Table,
}

#[repr(C)]
pub struct FunctionRecord {
    /// The generic entry, or null if there is no body.
    pub entry: Address,
    /// The bytes of its encoded declaration, which is decoded when it is first needed.
    pub declaration: Table,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Overview {
    /// By unit id. The program starts in the first.
    pub units: Vec<UnitDeclaration>,
    /// The first unit's path as it was given to the compiler.
    pub script_name: Bytes,
    /// Lowercase and sorted.
    pub class_names: Vec<Bytes>,
    /// The class names, lowercase and sorted, that the compiler took to mean their one declaration. Aliasing
    /// another class to one of them is refused.
    pub assumed_classes: Vec<Bytes>,
    /// The lowercase names of the prelude's classes that were compiled in, sorted, with their class ids.
    pub prelude_classes: Vec<(Bytes, u32)>,
    /// Defaults of ini settings.
    pub settings: Vec<(Bytes, Bytes)>,
    pub files: Vec<EmbeddedFile>,
    /// The symbolic links through which files were found, each by its real location, with the real path behind it.
    pub links: Vec<(Bytes, Bytes)>,
    pub check_heap: bool,
}

/// Data that lies in the executable as it is, so that it costs nothing until it is read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EmbeddedFile {
    pub path: Bytes,
    /// How many of the file's first bytes are left out, being the code before `__halt_compiler()`.
    pub withheld: usize,
    pub start: Address,
    pub length: usize,
}

/// Every call in compiled code that may ask for a line or a stack trace has one. Frame pointers chain through
/// compiled code and the runtime alike, so a walk finds the return addresses.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CallSite {
    pub return_address: u32,
    pub position: u32,
}

/// A line in one PHP frame. A machine frame holds several where calls were inlined, and a direct call to a
/// built-in counts as inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Position {
    /// A [`Callee`]'s code.
    pub callee: u32,
    pub line: u32,
    /// The position that this frame was inlined at, or [`Position::OUTERMOST`].
    pub caller: u32,
}

impl Position {
    pub const OUTERMOST: u32 = u32::MAX;
}

/// Whose frame a [`Position`] is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    Builtin(BuiltinId),
}

impl Callee {
    const BUILTIN: u32 = 1 << 31;

    pub fn code(self) -> u32 {
        match self {
            Callee::Function(function) => function.0,
            Callee::Builtin(builtin) => builtin.0 | Callee::BUILTIN,
        }
    }

    pub fn from_code(code: u32) -> Callee {
        match code & Callee::BUILTIN {
            0 => Callee::Function(FunctionId(code)),
            _ => Callee::Builtin(BuiltinId(code & !Callee::BUILTIN)),
        }
    }
}

/// The bytes that carry a record between compiler and runtime. Both ends come from one build.
pub fn encode(record: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(record).expect("records hold only sized data")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("the record comes from the same build")
}
