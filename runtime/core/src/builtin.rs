//! What `#[builtin]` expands to, and the tables that built-ins, constants and prelude files register in.

mod argument;
mod coerce;
mod outcome;
mod prelude_file;
mod signature;

use std::cell::OnceCell;
use std::marker::PhantomData;

use sengi_abi::behaviour::Behaviour;
use sengi_abi::declaration::{Keywords, Modifiers, Passing, Visibility};
use sengi_abi::manifest::BuiltinFlags;

pub use self::argument::{Argument, ArrayOrString, ArrayReference, FromReceiver, IntOrString, Path};
pub use self::outcome::{OrFalse, Outcome, True, finish};
pub use self::prelude_file::{PRELUDE, PreludeSource, prelude_files};
use crate::call::Function;
pub use crate::call::Receiver;
use crate::{Global, Value};

crate::table! {
    /// A row only points to its built-in, which so lies in the pages of its own crate.
    pub static BUILTINS: &'static Builtin;
}

/// Every built-in of this program, in the order that the linker chose.
pub fn all() -> impl Iterator<Item = &'static Builtin> {
    crate::registry::present(&BUILTINS).copied()
}

/// The function of that name, in any case. It may be hidden.
pub(crate) fn function_named(name: &[u8]) -> Option<&'static Builtin> {
    let sorted = crate::program::present_builtins();
    let order = |builtin: &&Builtin| match builtin.class {
        Some(_) => std::cmp::Ordering::Greater,
        None => builtin.name.bytes().map(|byte| byte.to_ascii_lowercase()).cmp(name.iter().map(u8::to_ascii_lowercase)),
    };
    sorted.binary_search_by(order).ok().map(|position| sorted[position])
}

/// The native methods of a class of the prelude.
pub(crate) fn methods_of(class: &[u8]) -> &'static [&'static Builtin] {
    let sorted = crate::program::present_builtins();
    let rest = &sorted[sorted.partition_point(|builtin| builtin.class.map(str::as_bytes) < Some(class))..];
    &rest[..rest.partition_point(|builtin| builtin.class.map(str::as_bytes) == Some(class))]
}

/// The lent arguments of a direct entry, in two registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Arguments<'a> {
    start: *const Value,
    count: usize,
    lifetime: PhantomData<&'a [Value]>,
}

impl<'a> Arguments<'a> {
    #[inline(always)]
    pub(crate) fn new(values: &'a [Value]) -> Self {
        Arguments { start: values.as_ptr(), count: values.len(), lifetime: PhantomData }
    }

    #[inline(always)]
    pub fn all(self) -> &'a [Value] {
        // SAFETY: the caller lends that many values. With none, the pointer may be anything.
        if self.count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.start, self.count) } }
    }

    #[inline(always)]
    pub(crate) fn into_parts(self) -> (*const Value, usize) {
        (self.start, self.count)
    }

    /// An argument, unless it was left out.
    #[inline(always)]
    pub fn get(self, position: usize) -> Option<&'a Value> {
        self.all().get(position).filter(|value| !value.is_undef())
    }

    #[inline(always)]
    pub fn from(self, position: usize) -> &'a [Value] {
        self.all().get(position..).unwrap_or_default()
    }
}

/// What a Rust type says about a PHP type.
#[derive(Clone, Copy)]
pub struct TypeSpec {
    /// Empty where PHP declares no type.
    pub keywords: Keywords,
    pub special: Special,
}

/// What PHP's type declarations cannot say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    None,
    Resource,
    Path,
    Reference,
}

impl TypeSpec {
    pub const fn of(keywords: Keywords) -> TypeSpec {
        TypeSpec { keywords, special: Special::None }
    }

    pub const fn or(self, keywords: Keywords) -> TypeSpec {
        let is_open = self.keywords.is_empty() || self.keywords.contains(Keywords::MIXED);
        if is_open { self } else { TypeSpec { keywords: self.keywords.union(keywords), ..self } }
    }
}

pub enum DefaultSpec {
    Required,
    /// Optional, with a default that no value stands for.
    Unknown,
    /// The PHP text, and the value.
    Known(&'static str, fn() -> Value),
    Variadic,
}

pub struct ParameterSpec {
    pub name: &'static str,
    pub inferred: TypeSpec,
    /// Declared in place of the inferred type.
    pub written: Option<&'static str>,
    pub checks_written: bool,
    pub default: DefaultSpec,
    pub passing: Passing,
    /// Whether the Rust parameter can take the value as it is.
    pub fits: fn(&Value) -> bool,
}

pub struct Builtin {
    /// Its [key](sengi_abi::manifest::builtin_key).
    pub key: u64,
    pub name: &'static str,
    pub class: Option<&'static str>,
    /// The extension, or else the name of the crate.
    pub origin: &'static str,
    pub parameters: &'static [ParameterSpec],
    pub returns: TypeSpec,
    pub written_returns: Option<&'static str>,
    pub flags: BuiltinFlags,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub behaviour: Behaviour,
    pub deprecated: Option<&'static str>,
    pub takes_named: bool,
    /// Where it is written, which orders the methods of a class.
    pub line: u32,
    pub entry: for<'a> extern "C" fn(Receiver, Arguments<'a>) -> Value,
    pub record: &'static Record,
}

/// The function record of a built-in, made when it is first needed.
pub struct Record(Global<OnceCell<&'static Function>>);

impl Record {
    pub const fn empty() -> Record {
        Record(Global::new(OnceCell::new()))
    }
}

impl Builtin {
    /// The record for calling it. A method's has no scope; the linker makes its own.
    #[inline]
    pub fn function(&'static self) -> &'static Function {
        self.record.0.get_or_init(|| Function::of_builtin(self, None))
    }

    pub fn extension(&self) -> &'static str {
        extension_of(self.origin)
    }
}

/// The PHP extension that a crate belongs to.
pub(crate) fn extension_of(origin: &'static str) -> &'static str {
    match origin.strip_prefix("sengi-") {
        None => origin,
        Some("core") => "Core",
        Some("spl") => "SPL",
        Some("reflection") => "Reflection",
        Some(name @ ("ctype" | "date" | "filter" | "hash" | "json" | "mbstring" | "pcre" | "random" | "tokenizer")) => {
            name
        }
        Some("ext-pdo") => "PDO",
        Some("ext-phar") => "Phar",
        Some("ext-simplexml") => "SimpleXML",
        Some(name) => name.strip_prefix("ext-").unwrap_or("standard"),
    }
}

pub const fn modifiers(is_static: bool, is_final: bool) -> Modifiers {
    let binding = if is_static { Modifiers::STATIC } else { Modifiers::empty() };
    if is_final { binding.union(Modifiers::FINAL) } else { binding }
}
