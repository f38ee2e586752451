//! A PHP program as typed trees, for running single passes and for analyses of one's own.
//!
//! ```
//! use sengi::tree::{Form, Node};
//!
//! fn operators(node: Node<'_, '_>) -> usize {
//!     usize::from(node.form() == Form::Operator) + node.children().into_iter().map(operators).sum::<usize>()
//! }
//!
//! let script = sengi::Script::new("sum.php".as_ref(), "<?php const N = 2; echo 1 + N;");
//! let left = script.with_trees(&sengi::Options::default(), |program| {
//!     program.run(&["const-fold"])?;
//!     Ok(program.bodies().map(|body| operators(body.code())).sum::<usize>())
//! })?;
//! assert_eq!(left, 0);
//! # Ok::<(), sengi::Error>(())
//! ```

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use sengi_abi::declaration::UnitDeclaration;
use sengi_dialects::mir::{self, Callee, Kind, Module, Nodes};
use sengi_passes::analysis::world::World;
use sengi_passes::chain::{self, Run};

use crate::deep_stack::on_deep_stack;
use crate::{Error, Options, Script, sources};

/// The code of one function, method, closure or file.
#[derive(Clone, Copy)]
pub struct Body<'a, 'm>(&'a mir::Body<'m>);

impl<'a, 'm> Body<'a, 'm> {
    /// The root of its tree.
    pub fn code(self) -> Node<'a, 'm> {
        Node(self.0.code)
    }
}

/// A statement or an expression.
#[derive(Clone, Copy)]
pub struct Node<'a, 'm>(&'a mir::Node<'m>);

/// What a node is. A later release may tell apart more of those that are `Other`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// A constant value, arrays included.
    Literal,
    /// Arithmetic, a comparison or a concatenation.
    Operator,
    /// Any write to a variable, an element or a property.
    Store,
    /// A call of the function with this name, as it is resolved in its namespace.
    FunctionCall(String),
    /// Any other call, or `new`.
    Call,
    /// `while`, `do` or `for`.
    Loop,
    /// Its children are the subject and then the body.
    Foreach,
    /// Anything else.
    Other,
}

impl<'a, 'm> Node<'a, 'm> {
    /// What it is.
    pub fn form(self) -> Form {
        match &self.0.kind {
            Kind::Literal(_) => Form::Literal,
            Kind::Binary { .. } | Kind::Compare { .. } | Kind::Concat { .. } => Form::Operator,
            Kind::Store { .. } | Kind::CoalesceStore { .. } => Form::Store,
            Kind::Call { callee: Callee::Function(name), .. } => Form::FunctionCall(name.to_string()),
            Kind::Call { .. } => Form::Call,
            Kind::Loop { .. } => Form::Loop,
            Kind::Foreach { .. } => Form::Foreach,
            _ => Form::Other,
        }
    }

    /// Its line in the source, from 1.
    pub fn line(self) -> u32 {
        self.0.line
    }

    /// The nodes right below it, as the generated visitor finds them.
    pub fn children(self) -> Vec<Node<'a, 'm>> {
        let mut children = Vec::new();
        self.0.for_children(|child| children.push(Node(child)));
        children
    }
}

/// Every file of a program, fresh from `lower-from-ast`.
pub struct Program<'p, 'm> {
    module: Module<'m>,
    world: &'p World,
    options: &'p Options,
}

impl<'p, 'm> Program<'p, 'm> {
    /// Runs these passes on `mir` and no others, in the order of the chain. One that builds on another, as
    /// `monomorphize` does on `infer-types`, finds nothing to do unless both are named.
    pub fn run(&mut self, passes: &[&str]) -> Result<(), Error> {
        let is_typed = passes.contains(&"infer-types");
        let chosen: Vec<_> = passes.iter().copied().filter(|&pass| is_typed || pass != "monomorphize").collect();
        let plan = self.options.plan();
        let run = Run::new(&plan, self.world).restricted_to(&chosen);
        self.module.bodies = chain::finish_mir(run.start(self.take_module(), Duration::ZERO))?.bodies;
        let done = run.report().passes;
        match chosen.iter().find(|&name| done.iter().all(|(pass, ..)| pass != name)) {
            Some(name) => Err(Error::UnknownStage { what: "pass on `mir`", name: name.to_string() }),
            None => Ok(()),
        }
    }

    /// What is known of the program as a whole, which most [passes](crate::passes) ask for.
    pub fn world(&self) -> &'p World {
        self.world
    }

    /// Takes the code out, to run any of the [passes](crate::passes) or a stretch of the [chain] on it.
    pub fn take_module(&mut self) -> Module<'m> {
        let empty = Module::new(self.module.nodes);
        std::mem::replace(&mut self.module, empty)
    }

    /// The code of each function, method, closure and file, without the built-in classes.
    pub fn bodies(&self) -> impl Iterator<Item = Body<'_, 'm>> {
        self.module.bodies.iter().map(Body).filter(|&body| !self.unit(body).is_prelude)
    }

    /// The file that a body is written in.
    pub fn path(&self, body: Body<'_, '_>) -> &Path {
        Path::new(OsStr::from_bytes(&self.unit(body).path))
    }

    /// A body as `sengi dump-mir` shows it.
    pub fn print(&self, body: Body<'_, 'm>) -> String {
        mir::print(body.0, &self.module.bodies, &self.world.declarations, mir::Detail::Plain)
    }

    fn unit(&self, body: Body<'_, '_>) -> &UnitDeclaration {
        self.world.declarations.unit_of(body.0.function)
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
            let nodes = Nodes::new();
            let mut module = Module::new(&nodes);
            let (world, loaded) = sources::load(self, options, &mut module)?;
            if let Some(error) = loaded.diagnostics.into_iter().find(|diagnostic| diagnostic.is_error) {
                return Err(Error::Malformed(Box::new(error)));
            }
            work(&mut Program { module, world: &world, options })
        })
    }
}
