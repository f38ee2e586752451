//! The states of a function in `ssa`, for the passes whose order matters.
//!
//! | State | Given by | Relied on because |
//! |---|---|---|
//! | [`Built`] | `build-ssa` | Only such a function can be copied into another: it returns its result whole, and has no fast copy |
//! | [`Inlined`] | `inline-small` | The calls that are left are the ones that will be made |
//! | [`Split`] | `split-results` | Callers and callees agree on how results are returned |
//! | [`Specialized`] | `specialize` | Hot blocks are a copy that rare cases leave for good, so `promote` can build a value on the way out |
//!
//! The clean-ups, such as `dead-code`, keep whichever state they find.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use sengi_dialects::{Function, Ssa};

pub enum Built {}
pub enum Inlined {}
pub enum Split {}
pub enum Specialized {}

/// A function that has reached a state. Only the pass that gives the state can make one.
pub struct Staged<State>(Function<Ssa>, PhantomData<fn() -> State>);

impl<State> Staged<State> {
    pub(super) fn new(func: Function<Ssa>) -> Staged<State> {
        Staged(func, PhantomData)
    }

    pub fn func(&self) -> &Function<Ssa> {
        &self.0
    }

    /// Runs a pass that does not depend on the state, and does not undo it.
    pub fn edit(self, pass: impl FnOnce(Function<Ssa>) -> Function<Ssa>) -> Staged<State> {
        Staged::new(pass(self.0))
    }

    /// For one that is about to wait for all the others.
    pub fn compacted(mut self) -> Staged<State> {
        self.0.shrink_to_fit();
        self
    }

    /// Leaves the optimising passes. What follows them takes any function.
    pub fn finish(self) -> Function<Ssa> {
        self.0
    }
}

impl<State> Hash for Staged<State> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Staged<Built> {
    /// Decides that every call is to be made.
    pub fn without_inlining(self) -> Staged<Inlined> {
        Staged::new(self.0)
    }
}
