//! How much of what a body has, for the passes that weigh its size against what they can gain.

use sengi_dialects::mir::{Body, Callee, Kind, Module};

use super::world::World;

/// With a call among so many nodes, the time goes into the callees and not into what types can make faster.
const NODES_PER_CALL: usize = 24;

/// In nodes. A smaller program is optimised whole in about a second.
const SMALLEST_LARGE_PROGRAM: usize = 20_000;

/// Whether a program has so much code that it is worth some speed to compile less of it.
pub fn is_large<State>(module: &Module<'_, State>, world: &World) -> bool {
    let is_own = |body: &&Body<'_>| body.specialized.is_none() && !world.declarations.unit_of(body.function).is_prelude;
    let mut nodes = 0;
    module.bodies.iter().filter(is_own).any(|body| {
        nodes += body.size();
        nodes >= SMALLEST_LARGE_PROGRAM
    })
}

#[derive(Clone, Copy, Default)]
pub struct Census {
    pub nodes: usize,
    /// Of methods, constructors and values. A function that is called by name is most often a built-in.
    pub calls: usize,
}

impl Census {
    pub fn of(body: &Body<'_>) -> Census {
        let mut census = Census::default();
        body.for_nodes(|node| {
            census.nodes += 1;
            if let Kind::Call { callee, .. } = &node.kind {
                census.calls += usize::from(!matches!(callee, Callee::Function(_)));
            }
        });
        census
    }

    pub fn is_mostly_calls(self) -> bool {
        self.calls * NODES_PER_CALL > self.nodes
    }
}
