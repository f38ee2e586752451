//! Late code: what `eval` and `include` bring at run time, compiled by the chain that an open program carries.
//!
//! Each text becomes a [`Part`], with ids that follow those of the compiled program. Its functions are compiled when
//! they are first called, and again if they prove hot. A part that declares nothing is unloaded once nothing refers to it.
//!
//! The core does not depend on the chain. Its package adds a [`Compiler`] to [`COMPILERS`].

mod clock;
mod lessons;
mod loader;
mod memory;
mod part;
mod positions;
mod symbols;
mod tiers;
mod unloading;

use std::cell::{Cell, OnceCell, RefCell};

use corosensei::stack::DefaultStack;
use rustc_hash::FxHashMap;
use sengi_abi::declaration::{Declarations, FunctionId, UnitId};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::module::{Module, digest};

pub use self::clock::running_time;
pub(crate) use self::memory::{code_pages, holds_code_at, reserve_memory};
use self::part::Part;
pub(crate) use self::part::{Running, part_of_class, part_of_function, part_of_unit};
pub(crate) use self::positions::{nearest_call_site, position, position_at};
pub use self::unloading::era;
use crate::engine::configuration::SHORT_OPEN_TAG;
use crate::error::{error, fatal};
use crate::stack::Location;
use crate::{Global, Str, Throws, call, constant, heap};

/// PHP code as it arrives.
pub struct Text {
    pub path: Bytes,
    pub contents: Bytes,
    pub is_eval: bool,
    pub short_open_tag: bool,
    /// The number in the name of its first anonymous class.
    pub first_anonymous: usize,
}

pub trait Compiler {
    /// Gives what a text declares, as one unit with ids from zero. A text with an error has that among its notices.
    fn read(&self, text: Text) -> (Declarations, Box<dyn Unit>);

    /// The program is about to end.
    fn finish(&self);
}

/// The functions of one text, by the ids that they were read with.
pub trait Unit {
    /// What the text returns, if it does nothing else. It then needs no code.
    fn constant(&self) -> Option<&Literal>;

    fn has_loop(&self, function: FunctionId) -> bool;

    /// Code that has the generic entry of this function, and maybe of others. A generator's is given only once, since
    /// its frames fit no other code. An error is the compiler's own fault.
    fn compile(&mut self, function: FunctionId, occasion: Occasion) -> Result<Compiled, String>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    FirstCall,
    /// The code must be optimised.
    Hot,
}

pub struct Compiled {
    pub module: Module,
    /// Whether there is no better code to be had.
    pub is_final: bool,
}

static COMPILER: Global<OnceCell<Box<dyn Compiler>>> = Global::new(OnceCell::new());

pub type MakeCompiler = fn() -> Box<dyn Compiler>;

crate::table! {
    pub static COMPILERS: MakeCompiler;
}

/// Takes up the chain, if the program carries it.
pub(crate) fn install() {
    let Some(make) = crate::registry::present(&COMPILERS).next() else { return };
    COMPILER.get_or_init(make);
    clock::start();
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if IS_COMPILING.replace(false) {
            fatal(format_args!("Internal compiler error: {}", panic.payload_as_str().unwrap_or("it panicked")));
        }
        report(panic);
    }));
}

pub(crate) fn finish() {
    if let Some(compiler) = COMPILER.get() {
        heap::without_limit(|| compiler.finish());
    }
}

static IS_COMPILING: Global<Cell<bool>> = Global::new(Cell::new(false));

/// Passes recurse over trees, and the program may be deep in its own stack or on a fiber's.
fn compiling<R>(work: impl FnOnce() -> R) -> R {
    const STACK_SIZE: usize = 256 << 20;
    static STACK: Global<Cell<Option<DefaultStack>>> = Global::new(Cell::new(None));
    let mut stack = STACK.take().unwrap_or_else(|| {
        DefaultStack::new(STACK_SIZE).unwrap_or_else(|cause| fatal(format_args!("Cannot compile: {cause}")))
    });
    IS_COMPILING.set(true);
    let work = || heap::off_the_books(|| heap::check::trusting(|| corosensei::on_stack(&mut stack, work)));
    let result = clock::paused(work);
    IS_COMPILING.set(false);
    // A worker would copy a stack that it kept into its checkpoints.
    if crate::program::document_root().is_none() {
        STACK.set(Some(stack));
    }
    result
}

/// All that a part's code depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    file: Box<[u8]>,
    /// That of the `eval`.
    line: Option<i64>,
    digest: u128,
    /// For text that has namespaces, how many functions and constants there were. A name there that falls back to the global
    /// one is settled anew each time that PHP compiles it.
    names: usize,
}

/// The parts that can be run again.
static KNOWN: Global<RefCell<Option<FxHashMap<Key, &'static Part>>>> = Global::new(RefCell::new(None));

fn with_known<R>(access: impl FnOnce(&mut FxHashMap<Key, &'static Part>) -> R) -> R {
    access(KNOWN.borrow_mut().get_or_insert_default())
}

/// The unit for a file. `was_compiled` says that the program has another version of it.
pub(crate) fn file(path: &Str, contents: &Str, was_compiled: bool) -> Throws<UnitId> {
    let key = Key { file: path.as_bytes().into(), line: None, digest: digest(contents), names: 0 };
    find_or_read(key, || {
        let subject = if was_compiled { "it has changed since it was compiled" } else { "it was not compiled in" };
        let compiler = compiler(format_args!("include {path}: {subject}, and"))?;
        // A file's classes keep their names from one run to the next, so that its code can be cached.
        let is_new = !was_compiled && !crate::include::is_included(path);
        lessons::note_file(path, was_compiled);
        Ok(read(compiler, path.as_bytes().into(), contents, false, if is_new { 0 } else { part::class_count() }))
    })
}

/// The unit for the argument of an `eval` at some place.
pub(crate) fn evaluated(code: &Str, place: Location) -> Throws<UnitId> {
    let has_namespace = code.windows("namespace".len()).any(|word| word.eq_ignore_ascii_case(b"namespace"));
    let names = if has_namespace { call::table::count() + constant::count() } else { 0 };
    let key = Key { file: place.file.as_bytes().into(), line: Some(place.line), digest: digest(code), names };
    find_or_read(key, || {
        let path = [place.file.as_bytes(), format!("({}) : eval()'d code", place.line).as_bytes()].concat();
        lessons::note_eval();
        Ok(read(compiler(format_args!("use eval():"))?, path.into(), code, true, part::class_count()))
    })
}

/// The unit for the argument of `-r`.
pub(crate) fn command(code: &Str) -> Throws<UnitId> {
    Ok(read(compiler(format_args!("run code from the command line:"))?, "Command line code".into(), code, true, 0)
        .unit_id())
}

fn compiler(action: std::fmt::Arguments<'_>) -> Throws<&'static dyn Compiler> {
    match COMPILER.get() {
        Some(compiler) => Ok(&**compiler),
        None => Err(error(format_args!(
            "Cannot {action} the program has no compiler in it. It was compiled with --closed, or was not seen to need one"
        ))),
    }
}

fn find_or_read(key: Key, read: impl FnOnce() -> Throws<&'static Part>) -> Throws<UnitId> {
    if let Some(part) = with_known(|known| known.get(&key).copied()) {
        return Ok(part.unit_id());
    }
    heap::off_the_books(unloading::sweep_if_due);
    let part = read()?;
    // Each `eval` has classes and static variables of its own.
    if part.is_transient || key.line.is_none() {
        with_known(|known| known.insert(key, part));
    }
    Ok(part.unit_id())
}

fn read(compiler: &dyn Compiler, path: Bytes, contents: &Str, is_eval: bool, first_anonymous: usize) -> &'static Part {
    let contents = contents.as_bytes().into();
    let text = Text { path, contents, is_eval, short_open_tag: SHORT_OPEN_TAG.is_on(), first_anonymous };
    let (declarations, unit) = compiling(|| compiler.read(text));
    Part::new(declarations, unit)
}
