//! Debug information. A front end gives a [`Description`], and DWARF is written from that and from finished code, so
//! nothing here can change a byte of the code.

use std::path::PathBuf;
use std::sync::Arc;

use gimli::write::{Address, EndianVec, Expression, RelocateWriter, Relocation};
use rustc_hash::FxHashMap;
use sengi_dialects::function::Origin;
use sengi_passes::machine::encode::Code;

use self::spelling::{DebugType, Spellings};

pub mod call_frames;
pub mod php;
pub mod registers;
pub mod spelling;
pub mod unit;

mod type_entries;

/// What a debugger is told about a program's source.
#[derive(Default)]
pub struct Description {
    /// The first names the whole.
    pub files: Vec<PathBuf>,
    pub types: Spellings,
    /// By a position's `callee`. Code of any other is shown as part of its caller, or not at all.
    pub routines: FxHashMap<u32, Routine>,
    /// By symbol.
    pub scopes: FxHashMap<Arc<str>, Scope>,
    pub globals: Vec<Global>,
}

impl Description {
    pub fn of(files: impl IntoIterator<Item = PathBuf>) -> Description {
        Description { files: files.into_iter().collect(), ..Description::default() }
    }
}

/// A function in the source. It may have been compiled several times, and inlined.
pub struct Routine {
    pub name: String,
    /// A position in [`Description::files`].
    pub file: usize,
    pub line: u32,
    pub result: DebugType,
}

/// The variables of one compiled function.
pub struct Scope {
    /// The last origin of the code that sets them up.
    pub prologue: Origin,
    pub variables: Vec<Variable>,
}

pub struct Variable {
    pub name: String,
    pub ty: DebugType,
    /// Its frame base is the frame pointer.
    pub location: Expression,
    pub is_parameter: bool,
}

pub struct Global {
    /// Its symbol, too.
    pub name: String,
    pub ty: DebugType,
}

/// Each function with its offset from the start of the code.
pub type Placed<'a> = [(usize, &'a Code)];

/// The symbol that a relocation in a [`Section`] has for the start of the code. The globals follow in order.
pub const TEXT_SYMBOL: usize = 0;

fn in_text(offset: usize) -> Address {
    Address::Symbol { symbol: TEXT_SYMBOL, addend: offset as i64 }
}

/// A DWARF section, with its addresses and its offsets into other sections still to be filled in.
#[derive(Clone)]
pub struct Section {
    pub bytes: EndianVec<gimli::LittleEndian>,
    pub relocations: Vec<Relocation>,
}

impl Default for Section {
    fn default() -> Section {
        Section { bytes: EndianVec::new(gimli::LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Section {
    type Writer = EndianVec<gimli::LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

/// A name as ELF and DWARF can hold it. Theirs end at a NUL byte.
pub fn terminable(name: &str) -> Vec<u8> {
    name.replace('\0', "\\0").into_bytes()
}
