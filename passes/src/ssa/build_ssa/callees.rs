//! What a function needs to know of the other bodies in its module, once each has gone its own way.

use rustc_hash::FxHashMap;
use sengi_abi::declaration::FunctionId;
use sengi_abi::literal::Bytes;
use sengi_dialects::mir::{Body, BodyId, Module};
use sengi_dialects::types::Shape;

use super::Form;
use super::frame::direct_shapes;
use crate::analysis::world::World;
use crate::mir::infer_effects::Final;

/// A body of a module that has been through all the passes on `mir`.
#[derive(Hash)]
pub struct FinalBody<'m>(pub(super) Body<'m>);

impl<'m> FinalBody<'m> {
    pub fn body(&self) -> &Body<'m> {
        &self.0
    }
}

pub struct Callees {
    /// The symbol of each function that can be called without a function record.
    symbols: FxHashMap<FunctionId, Bytes>,
    /// By body id.
    copies: Vec<Option<DirectEntry>>,
    /// What `narrow-returns` has proven.
    results: FxHashMap<FunctionId, Shape>,
}

pub(super) struct DirectEntry {
    pub function: FunctionId,
    pub symbol: Bytes,
    /// What each argument must be.
    pub shapes: Vec<Shape>,
}

pub fn take_apart<'m>(module: Module<'m, Final>, world: &World, form: Form) -> (Vec<FinalBody<'m>>, Callees) {
    let bodies = module.bodies;
    let entry = |body: &Body<'_>| {
        Some(DirectEntry { function: body.function, symbol: body.symbol.clone(), shapes: direct_shapes(body, world)? })
    };
    // Cold code calls through function records, so that it gets to the faster code that may replace a callee.
    let generic = bodies.iter().filter(|body| body.specialized.is_none() && form != Form::Cold);
    let callees = Callees {
        symbols: generic.map(|body| (body.function, body.symbol.clone())).collect(),
        copies: bodies.iter().map(entry).collect(),
        results: bodies.iter().filter_map(|body| Some((body.function, body.result?))).collect(),
    };
    (bodies.into_iter().map(FinalBody).collect(), callees)
}

impl Callees {
    pub(super) fn symbol(&self, function: FunctionId) -> Option<&Bytes> {
        self.symbols.get(&function)
    }

    pub(super) fn copy(&self, copy: BodyId) -> Option<&DirectEntry> {
        self.copies[copy.index()].as_ref()
    }

    pub(super) fn narrowed_result(&self, function: FunctionId) -> Option<Shape> {
        self.results.get(&function).copied()
    }
}
