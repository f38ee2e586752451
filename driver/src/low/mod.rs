//! The lower half of the chain, for a front end that is not PHP: from `low` to a System V object file.
//!
//! ```
//! use sengi::low::{DebugType, IntWidth, Module, Operator, Pass};
//!
//! let mut module = Module::new("double.tiny".as_ref(), &sengi::Options::default());
//! let long = module.types().int(IntWidth::Bits64);
//! let signature = module.types().function(&[long], long);
//!
//! let mut builder = module.function("twice", signature, DebugType::NONE, 1)?;
//! let argument = builder.arguments()[0];
//! let sum = builder.compute(Operator::Add, argument, argument);
//! builder.ret(&[sum]);
//! builder.finish()?;
//!
//! module.run(Pass::DeadCode)?;
//! assert!(module.to_string().contains("compute add, v0, v0"));
//! assert!(module.object()?.starts_with(b"\x7fELF"));
//! # Ok::<(), sengi::Error>(())
//! ```
//!
//! A [`Type`] or a [`DebugType`] belongs to the module that made it, and a [`Value`] or a [`Block`] to its function.
//! Using one elsewhere is a fault in the caller, and may panic.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use rustc_hash::FxHashSet;
use sengi_dialects::target::{AArch64, X86_64};
pub use sengi_dialects::word::Width;
use sengi_dialects::word::{Definition, FARTHEST_OFFSET, Symbol};
pub use sengi_dialects::{Block, Value};
use sengi_dialects::{Function, Low, low, text};
use sengi_passes::chain::to_object_code;

pub use self::builder::Builder;
pub use self::debug_types::DebugTypes;
pub use self::operators::{Condition, Conversion, Operator};
pub use self::pass::Pass;
pub use self::types::{FloatWidth, IntWidth, Type, Types};
pub use crate::debug::spelling::{DebugType, Encoding};
use crate::debug::{Description, Global, Routine};
use crate::{Diagnostic, Error, Options, Target, link};

mod builder;
mod chain;
mod debug_types;
mod operators;
mod pass;
mod types;

/// Functions and data on their way to one object file. It displays as the text form, which has no debug information.
pub struct Module {
    contents: text::Module,
    names: FxHashSet<String>,
    types: Types,
    options: Options,
    /// Only under [`Options::debug`].
    description: Option<Description>,
}

impl Module {
    /// An empty module, whose lines are those of the file `source`.
    pub fn new(source: &Path, options: &Options) -> Module {
        Module {
            contents: text::Module::default(),
            names: FxHashSet::default(),
            types: Types::new(),
            options: options.clone(),
            description: options.debug.then(|| Description::of([source.to_owned()])),
        }
    }

    /// Reads and verifies the text form. Its own lines are the ones that a debugger shows.
    pub fn parse(source: &Path, text: &str, options: &Options) -> Result<Module, Error> {
        let malformed = |mistake| Error::Malformed(Box::new(Diagnostic::of_mistake(mistake, source, text)));
        let (parsed, mut module) = (text::parse(text).map_err(malformed)?, Module::new(source, options));
        parsed.functions.into_iter().try_for_each(|func| module.add_function(func, DebugType::NONE))?;
        parsed.data.into_iter().try_for_each(|symbol| module.add_data(symbol))?;
        Ok(module)
    }

    /// The operational types.
    pub fn types(&mut self) -> &mut Types {
        &mut self.types
    }

    /// The debug types. Without [`Options::debug`] nothing is built, and each is [`DebugType::NONE`].
    pub fn debug_types(&mut self) -> DebugTypes<'_> {
        DebugTypes { types: &self.types, spellings: self.description.as_mut().map(|it| &mut it.types) }
    }

    /// Starts a function that is declared at `line`. `result` spells the result of its signature.
    pub fn function(
        &mut self,
        name: &str,
        signature: Type,
        result: DebugType,
        line: u32,
    ) -> Result<Builder<'_>, Error> {
        Builder::new(self, name, signature, result, line)
    }

    /// Defines a writable variable that starts with these bytes, and is zero after them.
    pub fn global(&mut self, name: &str, ty: Type, spelled: DebugType, bytes: &[u8]) -> Result<(), Error> {
        let size = self.types.size(ty) as usize;
        if size > FARTHEST_OFFSET as usize || bytes.len() > size {
            return Err(invalid(name, format!("{} bytes were given for {size}, of at most 256 MiB", bytes.len())));
        }
        let definition = match bytes {
            [] => Definition::Zeroed(size),
            _ => Definition::Data { bytes: [bytes, &vec![0; size - bytes.len()]].concat(), pointers: Vec::new() },
        };
        self.add_data(Symbol::new(name, definition))?;
        let ty = self.debug_types().or_default(spelled, ty);
        if let Some(description) = &mut self.description {
            description.globals.push(Global { name: name.to_owned(), ty });
        }
        Ok(())
    }

    /// Runs one pass on every function.
    pub fn run(&mut self, pass: Pass) -> Result<(), Error> {
        self.contents.functions =
            chain::run(self.copy_functions(), &self.options, |func| func.then(pass.name(), pass.work()))?;
        Ok(())
    }

    /// The bytes of a position-independent ELF object file for the target of the options. A name with a dot in it is local to the file.
    pub fn object(&self) -> Result<Vec<u8>, Error> {
        let (functions, target) = (self.copy_functions(), self.options.target);
        let code = match target {
            Target::X86_64 => chain::run(functions, &self.options, to_object_code::<X86_64>)?,
            Target::AArch64 => chain::run(functions, &self.options, to_object_code::<AArch64>)?,
        };
        Ok(link::object::write(&code, &self.contents.data, self.description.as_ref(), target))
    }

    /// Passes use their functions up, and an error must leave the module whole.
    fn copy_functions(&self) -> Vec<Function<Low>> {
        self.contents.functions.iter().map(Function::deep_clone).collect()
    }

    fn claim(&mut self, name: &str) -> Result<(), Error> {
        match self.names.insert(name.to_owned()) {
            _ if name.is_empty() => Err(invalid(name, "a name may not be empty")),
            true => Ok(()),
            false => Err(invalid(name, "it is defined twice")),
        }
    }

    fn add_data(&mut self, symbol: Symbol) -> Result<(), Error> {
        self.claim(symbol.name())?;
        self.contents.data.push(symbol);
        Ok(())
    }

    /// The function has been verified.
    fn add_function(&mut self, mut func: Function<Low>, result: DebugType) -> Result<(), Error> {
        let allocated: u64 =
            func.insts().filter_map(|inst| inst.get::<low::Alloc>()).map(|it| u64::from(it.size)).sum();
        if allocated > FARTHEST_OFFSET.into() {
            return Err(invalid(&func.name, "its frame is past the limit of 256 MiB"));
        }
        self.claim(&func.name)?;
        let callee = self.contents.functions.len() as u32;
        for (_, position) in &mut func.origins {
            position.callee = callee;
        }
        if let Some((description, (_, start))) = self.description.as_mut().zip(func.origins.iter().next()) {
            let routine = Routine { name: func.name.to_string(), file: 0, line: start.line, result };
            description.routines.insert(callee, routine);
        }
        self.contents.functions.push(func);
        Ok(())
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.contents.fmt(f)
    }
}

fn invalid(name: &str, problem: impl Display) -> Error {
    Error::Invalid { name: name.to_owned(), problem: problem.to_string() }
}
