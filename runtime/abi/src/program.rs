//! How a compiled program describes itself to the runtime inside it.

use std::fs::Metadata;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::declaration::{BuiltinId, ClassId, FunctionId, UnitDeclaration};
use crate::import::ClassFact;
use crate::layout::Address;
use crate::literal::Bytes;
use crate::package::Package;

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
    /// A [`ClassRecord`] for each [`ClassId`].
    pub classes: Table,
    /// An [`Address`] for each of [`Overview::class_names`], all null at first. When a class gets one of those
    /// names, by declaration or by alias, the runtime stores it here.
    pub class_cells: Table,
    /// [`CallSite`]s, by ascending address.
    pub call_sites: Table,
    /// [`Position`]s.
    pub positions: Table,
    /// For each [`BuiltinId`], the address of the runtime's own description of it.
    pub builtins: Table,
    /// The same addresses in the same order, for only the built-ins that the program has.
    pub present_builtins: Table,
    /// The bytes of compiled code.
    pub text: Table,
    /// For a site, the bytes of its document root's path from the [`Root`], after a slash.
    pub document_root: Table,
    /// The bytes of the encoded [`Briefing`], in a program that carries the chain.
    pub briefing: Table,
    /// The bytes of the encoded [`Loan`], in a program that has one.
    pub loan: Table,
}

#[repr(C)]
pub struct ClassRecord {
    /// The bytes of its encoded declaration.
    pub declaration: Table,
    /// The bytes of the encoded list of its [`Watch`]es.
    pub watches: Table,
}

/// A [`Cell::Class`](crate::import::Cell::Class), and where it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Watch {
    pub lineage: Arc<[ClassId]>,
    pub fact: ClassFact,
    pub address: Address,
}

/// The runtime's code and constants, for a program that has only those of the core in its own file. It maps them from the compiler's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loan {
    pub lender: Bytes,
    /// Of the lender, by [`identity_of`].
    pub identity: [u64; 5],
    pub segments: Vec<LentSegment>,
}

/// It starts at a page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LentSegment {
    pub addresses: Range<Address>,
    /// In the lender.
    pub offset: usize,
    pub is_code: bool,
}

/// Changes when a file is replaced or written to.
pub fn identity_of(file: &Metadata) -> [u64; 5] {
    [file.dev(), file.ino(), file.size(), file.mtime() as u64, file.mtime_nsec() as u64]
}

/// What the chain inside a program is told by the compiler that put it there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Briefing {
    /// Stands for the compiler and for all else here, so that cached code is only used where it fits.
    pub fingerprint: u128,
    pub optimize: bool,
    pub verify: bool,
    /// Whether the program may turn asynchronous signals on.
    pub awaits_signals: bool,
    /// The encoded [`Manifest`](crate::manifest::Manifest), which is only needed once there is something to compile.
    #[serde(with = "serde_bytes")]
    pub manifest: Vec<u8>,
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
    /// The lowercase names of the prelude's classes, sorted, with their class ids.
    pub prelude_classes: Vec<(Bytes, u32)>,
    /// Defaults of ini settings.
    pub settings: Vec<(Bytes, Bytes)>,
    pub files: Vec<EmbeddedFile>,
    /// The symbolic links through which files were found, each by its real location, with the real path behind it.
    pub links: Vec<(Bytes, Bytes)>,
    pub check_heap: bool,
    pub root: Root,
    /// The crates of the runtime whose pages the executable does not have, sorted.
    pub left_out: Vec<Package>,
}

/// What the relative paths of a program lie under.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Root {
    /// It has none.
    #[default]
    Fixed,
    /// The executable's own path.
    Executable,
    /// The folder that [`ROOT_VARIABLE`] names, or else this one.
    Folder(Bytes),
}

pub const ROOT_VARIABLE: &str = "SENGI_ROOT";

/// The constant through which a movable program's `__FILE__` and `__DIR__` get its root. PHP code cannot spell it.
pub const ROOT_CONSTANT: &str = "\0root";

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
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[repr(C)]
pub struct CallSite {
    pub return_address: u32,
    pub position: u32,
}

/// A line in one PHP frame. A machine frame holds several where calls were inlined, and a direct call to a
/// built-in counts as inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// A built-in for which PHP has [no frame](crate::manifest::BuiltinFlags::OPERATION) here.
    Operation(BuiltinId),
}

impl Callee {
    const BUILTIN: u32 = 1 << 31;
    const OPERATION: u32 = 1 << 30;

    pub fn code(self) -> u32 {
        match self {
            Callee::Function(function) => function.0,
            Callee::Builtin(builtin) => builtin.0 | Callee::BUILTIN,
            Callee::Operation(builtin) => builtin.0 | Callee::OPERATION,
        }
    }

    pub fn function(self) -> Option<FunctionId> {
        if let Callee::Function(function) = self { Some(function) } else { None }
    }

    pub fn from_code(code: u32) -> Callee {
        match code & (Callee::BUILTIN | Callee::OPERATION) {
            0 => Callee::Function(FunctionId(code)),
            Callee::OPERATION => Callee::Operation(BuiltinId(code & !Callee::OPERATION)),
            _ => Callee::Builtin(BuiltinId(code & !Callee::BUILTIN)),
        }
    }
}

/// The bytes that carry a record between compiler and runtime. Both ends come from one build.
pub fn encode(record: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(record).expect("records hold only sized data")
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> T {
    postcard::from_bytes(bytes).expect("the record comes from the same build")
}
