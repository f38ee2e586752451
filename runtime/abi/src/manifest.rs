//! How the runtime describes itself to the compiler.
//!
//! An image with no program in it is given the file of an image, its own or that for another processor. It writes the
//! [`Manifest`], which is the same for all, that file's [`Addresses`] and the prelude compiled for it to standard output,
//! [encoded](crate::program::encode). The driver's build script embeds that.

use serde::{Deserialize, Serialize};
use strum::EnumCount;
use xxhash_rust::const_xxh32::xxh32;

use crate::behaviour::Behaviour;
use crate::declaration::{Modifiers, Signature, Visibility};
use crate::entry::Entry;
use crate::import::Variable;
use crate::layout::Address;
use crate::literal::{Bytes, Literal};
use crate::package::Package;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// Functions first, by name, and then methods, by class.
    pub builtins: Vec<BuiltinDeclaration>,
    pub constants: Vec<ConstantDeclaration>,
    pub prelude: Vec<PreludeFile>,
    /// The names of the ini settings.
    pub settings: Vec<Bytes>,
    /// The lowercase name of each method that the prelude has in PHP, with the arguments that any takes by reference.
    pub prelude_methods: Vec<(Bytes, u64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConstantDeclaration {
    pub name: Bytes,
    pub package: Package,
    /// `None` if it is only known at run time, as for `STDIN`.
    pub value: Option<Literal>,
}

/// The symbol of an image's [`Directory`].
pub const DIRECTORY_SYMBOL: &str = "SENGI_DIRECTORY";

/// The data from which the [`Addresses`] of an image are read without running it.
#[repr(C)]
pub struct Directory {
    pub program_pointer: *const (),
    pub variables: [*const (); Variable::COUNT],
    pub entries: [*const (); Entry::COUNT],
    pub detours: [*const (); Entry::COUNT],
    /// The size of a row in the table of built-ins, where in one the address of its descriptor is, and where in that the key and the entry are.
    pub row_size: usize,
    pub descriptor_offset: usize,
    pub key_offset: usize,
    pub entry_offset: usize,
}

/// Tells the built-ins apart in an image.
pub const fn builtin_key(class: Option<&str>, name: &str) -> u64 {
    let class = if let Some(class) = class { xxh32(class.as_bytes(), 0) } else { 0 };
    (class as u64) << 32 | xxh32(name.as_bytes(), 0) as u64
}

/// Where things are in the image.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Addresses {
    /// The word to patch with the address of the [`ProgramHeader`](crate::program::ProgramHeader). It lies in a
    /// part of the image that is backed by the file.
    pub program_pointer: Address,
    /// By [`Variable`].
    pub variables: Vec<Address>,
    /// By [`Entry`], as are the next.
    pub entries: Vec<Address>,
    pub detours: Vec<Address>,
    /// By built-in id.
    pub builtins: Vec<BuiltinAddresses>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BuiltinAddresses {
    /// Its [direct entry](crate::entry).
    pub entry: Address,
    /// The runtime's own description of it.
    pub descriptor: Address,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct BuiltinFlags: u16 {
        /// Given the right number of arguments, all of their declared kinds, it runs no PHP code, reports nothing,
        /// throws nothing and changes nothing. It keeps no argument, except as or inside its result.
        const PURE = 1;
        /// It asks for its caller's `$this` or `static`. Every built-in that takes a callable does.
        const READS_CALLER = 1 << 1;
        /// It keeps none of its arguments, though it may warn, print or call their methods.
        const BORROWS = 1 << 2;
        /// It reads the arguments and the objects of the frames that lead to it, unless its first argument says not to.
        const READS_FRAMES = 1 << 3;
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
        /// It includes files whose names it works out.
        const INCLUDES = 1 << 10;
        /// It finds no function, class, constant, setting or stream wrapper by a name that it is given, except for
        /// a callback. A program that calls only such built-ins needs only their packages.
        const SELF_CONTAINED = 1 << 11;
        /// It makes signal handlers run without being asked to.
        const INTERRUPTS = 1 << 12;
        /// A method that asks whether its result is used.
        const SEES_DISCARDING = 1 << 13;
        /// Where PHP is sure of its name and no optional argument is given, it is an operation, which traces do not show.
        const OPERATION = 1 << 14;
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuiltinDeclaration {
    pub name: Bytes,
    /// The prelude class that the linker adds it to as a method.
    pub class: Option<Bytes>,
    pub extension: Bytes,
    pub package: Package,
    /// The compiler trusts its return type.
    pub signature: Signature,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub flags: BuiltinFlags,
    pub behaviour: Behaviour,
}

/// Built-in classes that are written in PHP. They are compiled once, as a module for each package.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PreludeFile {
    pub name: Bytes,
    pub source: Bytes,
    pub classes: Vec<Bytes>,
    pub package: Package,
    /// Whether its classes are [self-contained](BuiltinFlags::SELF_CONTAINED), and take no callbacks.
    pub is_self_contained: bool,
}
