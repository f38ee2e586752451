//! How much of what a body has, for the passes that weigh its size against what they can gain.

use sengi_dialects::mir::{Body, Callee, Kind};

/// With a call among so many nodes, the time goes into the callees and not into what types can make faster.
const NODES_PER_CALL: usize = 24;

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
