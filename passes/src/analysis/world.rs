//! What is known about a program beyond the function at hand.
//!
//! Any program may declare more while it runs: by an alias or a `define` whose name it computes, or, if it is open, in
//! code that the compiler never saw. So every answer here is one of three kinds, and its name says which:
//!
//! | Kind | Named | Code that uses it |
//! |---|---|---|
//! | Proved | plainly, or `proved` | Relies on it. Nothing that is declared later can change it |
//! | Guarded | `likely` | Tests a value, and has a generic path |
//! | Watched | with a [`Cell`](sengi_abi::import::Cell) | Tests the cell, which the runtime keeps true, and has a generic path |
//!
//! The passes on `mir` and `build-ssa` resolve names, and take the whole. Later ones take only
//! [`Ancestry`](super::hierarchy::Ancestry) or [`Layouts`](super::hierarchy::Layouts).

use std::collections::BTreeMap;
use std::sync::Arc;

use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::module::digest_of;
use sengi_dialects::mir::{Declarations, Module};

use super::functions::Functions;
use super::hierarchy::Hierarchy;
use super::hints::Hints;
use super::library::Library;
use super::opening::Opening;

/// Whether code can arrive at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// It can, and may declare anything.
    Open,
    /// Every function and method that will ever run is at hand, and the first unit runs first.
    Closed,
}

pub struct World {
    pub declarations: Arc<Declarations>,
    pub library: Arc<Library>,
    pub reach: Reach,
    pub classes: Hierarchy,
    pub functions: Functions,
    /// Those of the program's own whose values are proved.
    pub constants: BTreeMap<Bytes, Literal>,
    pub hints: Hints,
}

impl World {
    pub fn new(module: &Module<'_>, declarations: Declarations, library: Arc<Library>, reach: Reach) -> World {
        let opening =
            if reach == Reach::Closed { Opening::of(module, &declarations, &library) } else { Opening::default() };
        let declarations = Arc::new(declarations);
        World {
            classes: Hierarchy::new(declarations.clone(), library.clone(), opening.classes),
            constants: opening.constants,
            functions: Functions::new(declarations.clone(), library.clone(), reach),
            hints: Hints::of(module, &declarations, &library),
            declarations,
            library,
            reach,
        }
    }

    /// Changes with whatever one body can learn of the rest of the program, given the library.
    pub fn digest(&self) -> u128 {
        // The indices of classes and functions follow from the rest.
        let World { declarations, library: _, reach, classes, functions: _, constants, hints } = self;
        digest_of(&(declarations, reach, classes.opening(), constants, hints))
    }
}
