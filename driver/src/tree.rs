//! A PHP program as typed trees, for running single passes and for analyses of one's own.
//!
//! ```
//! use sengi::tree::Kind;
//!
//! let script = sengi::Script::new("sum.php".as_ref(), "<?php echo 1 + 2;");
//! let sums = script.with_trees(&sengi::Options::default(), |program| {
//!     program.run(&["const-fold"])?;
//!     let mut sums = 0;
//!     program.bodies().for_each(|body| body.for_nodes(|node| sums += matches!(node.kind, Kind::Binary { .. }) as u32));
//!     Ok(sums)
//! })?;
//! assert_eq!(sums, 0);
//! # Ok::<(), sengi::Error>(())
//! ```
//!
//! The nodes are the compiler's own. Their kinds and fields follow it from release to release, so match with `..`
//! and `_`, and leave the rest of the traversal to [`Walk`].

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Instant;

use sengi_abi::declaration::UnitDeclaration;
use sengi_dialects::mir::{self, Declarations, Module, Nodes};
pub use sengi_dialects::mir::{Body, Callee, Kind, Node};
pub use sengi_dialects::walk::Walk;
use sengi_passes::analysis::world::World;

use crate::flow::{Run, on_deep_stack};
use crate::{Error, LIBRARY, Options, Output, Script, chain, sources};

/// Every file of a program, fresh from `lower-from-ast`.
pub struct Program<'p, 'm> {
    module: Module<'m>,
    world: &'p World<'p>,
    options: &'p Options,
}

impl<'m> Program<'_, 'm> {
    /// Runs these passes on `mir` and no others, in the order of the chain. One that builds on another, as
    /// `monomorphize` does on `infer-types`, finds nothing to do unless both are named.
    pub fn run(&mut self, passes: &[&str]) -> Result<(), Error> {
        let run = Run::new(self.options, self.world, None).restricted_to(passes);
        let module = Module { bodies: std::mem::take(&mut self.module.bodies), ..Module::new(self.module.nodes) };
        self.module = chain::whole_program(run.start("lower-from-ast", module, Instant::now()), self.world)?;
        let done = run.finish(Output::default())?.passes;
        match passes.iter().find(|&name| done.iter().all(|(pass, ..)| pass != name)) {
            Some(name) => Err(Error::UnknownStage { what: "pass on `mir`", name: name.to_string() }),
            None => Ok(()),
        }
    }

    /// The code of each function, method, closure and file, without the built-in classes.
    pub fn bodies(&self) -> impl Iterator<Item = &Body<'m>> {
        self.module.bodies.iter().filter(|body| !self.unit(body).is_prelude)
    }

    /// The file that a body is written in.
    pub fn path(&self, body: &Body<'_>) -> &Path {
        Path::new(OsStr::from_bytes(&self.unit(body).path))
    }

    /// A body as `sengi dump-mir` shows it.
    pub fn print(&self, body: &Body<'m>) -> String {
        mir::print(body, &self.module, self.world.declarations, mir::Detail::Plain)
    }

    fn unit(&self, body: &Body<'_>) -> &UnitDeclaration {
        let declarations = self.world.declarations;
        &declarations.units[declarations.function(body.function).unit.index()]
    }
}

impl Script {
    /// Loads the program and hands it to `work`, on a thread whose stack suffices for recursing over any tree.
    pub fn with_trees<T: Send>(
        &self,
        options: &Options,
        work: impl FnOnce(&mut Program<'_, '_>) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        on_deep_stack(|| {
            let (nodes, mut declarations) = (Nodes::new(), Declarations::default());
            let mut module = Module::new(&nodes);
            let loaded = sources::load(self, options, &mut declarations, &mut module)?;
            if let Some(error) = loaded.diagnostics.into_iter().find(|diagnostic| diagnostic.is_error) {
                return Err(Error::Malformed(Box::new(error)));
            }
            let world = World::new(&module, &declarations, &LIBRARY);
            work(&mut Program { module, world: &world, options })
        })
    }
}
