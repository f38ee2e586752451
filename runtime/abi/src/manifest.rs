//! How the runtime describes itself to the compiler.
//!
//! An image with no program in it writes its [encoded](crate::program::encode) manifest to standard output and
//! exits. The driver's build script embeds both.

use serde::{Deserialize, Serialize};

use crate::declaration::{Modifiers, Signature, Visibility};
use crate::layout::Address;
use crate::literal::{Bytes, Literal};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// The word to patch with the address of the [`ProgramHeader`](crate::program::ProgramHeader). It lies in a
    /// part of the image that is backed by the file.
    pub program_pointer: Address,
    /// A byte that is non-zero while an exception, an `exit` or a destruction unwinds.
    pub pending_flag: Address,
    /// The one-byte strings, [`BYTE_STRING_STRIDE`](crate::layout::BYTE_STRING_STRIDE) apart.
    pub byte_strings: Address,
    /// The [`Arena`](crate::layout::Arena).
    pub arena: Address,
    /// By [`Entry`](crate::entry::Entry).
    pub entries: Vec<Address>,
    pub builtins: Vec<BuiltinDeclaration>,
    /// The built-in constants. One whose value is only known at run time, like `STDIN`, has `None`.
    pub constants: Vec<(Bytes, Option<Literal>)>,
    pub prelude: Vec<PreludeFile>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct BuiltinFlags: u16 {
        /// Given the right number of arguments, all of their declared kinds, it runs no PHP code, reports nothing,
        /// throws nothing and changes nothing. It keeps no argument, except as or inside its result.
        const PURE = 1;
        /// It asks for its caller's `$this` or `static`. Every built-in that takes a callable does.
        const READS_CALLER = 1 << 1;
        /// A program that uses it can tell when an object or a resource dies, even without a destructor.
        const OBSERVES_LIFETIMES = 1 << 2;
        /// It looks up classes by computed names, so it may need any part of the prelude.
        const NAMES_CLASSES = 1 << 3;
        /// Its receiver is its caller's scope, as for `compact`. It is null in a dynamic call.
        const TAKES_SCOPE = 1 << 4;
        /// Its receiver is an array of its caller's arguments, as for `func_get_args`. It is null in a dynamic
        /// call and outside a function.
        const TAKES_ARGUMENTS = 1 << 5;
        /// It may return a resource, whatever its declared type.
        const RETURNS_RESOURCE = 1 << 6;
        /// Only the prelude may call it; to a program it does not exist.
        const HIDDEN = 1 << 7;
        /// PHP calls it without a frame if it has few arguments, and then reads those that are variables last.
        const FRAMELESS = 1 << 8;
        /// A method that gives a changed copy of its object, and so is `#[\NoDiscard]`.
        const GIVES_COPY = 1 << 9;
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuiltinDeclaration {
    pub name: Bytes,
    /// The prelude class that the linker adds it to as a method.
    pub class: Option<Bytes>,
    pub extension: Bytes,
    /// The compiler trusts its return type.
    pub signature: Signature,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub flags: BuiltinFlags,
    /// The prelude classes that it needs besides those in its signature.
    pub uses: Vec<Bytes>,
    /// The [direct entry](crate::entry).
    pub entry: Address,
}

/// Built-in classes that are written in PHP. A file is compiled into a program that can reach one of its classes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PreludeFile {
    pub name: Bytes,
    pub source: Bytes,
    pub classes: Vec<Bytes>,
    /// Whether the runtime's core needs it in every program.
    pub always: bool,
}
