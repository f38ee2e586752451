//! Lets signal handlers run in the loops that may be waiting for one.
//!
//! ```text
//! while (!Flag::$stop) {}      →      while (!Flag::$stop) { poll }
//! ```
//!
//! Handlers also run whenever a built-in that is not pure returns, so this only matters to a loop that calls none. A poll
//! may run any code, which keeps loads from leaving the loop. So only a program that turns asynchronous signals on gets
//! polls, and a loop that compares numbers to end is left to end first.

use sengi_abi::entry::NO_TICKS;
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::operator::Comparison;
use sengi_dialects::mir::{Kind, Module, Node, Nodes};

/// Whether a program names the built-in that makes handlers run unasked.
pub fn awaits_signals(module: &Module<'_>) -> bool {
    module.bodies.iter().any(|body| body.called_builtins.contains(BuiltinFlags::INTERRUPTS))
}

pub fn poll_signals(module: &mut Module<'_>) {
    let nodes = module.nodes;
    for body in &mut module.bodies {
        add_polls(body.code, nodes);
    }
}

fn add_polls<'m>(node: &mut Node<'m>, nodes: &'m Nodes<'m>) {
    node.for_children_mut(|child| add_polls(child, nodes));
    if let Kind::Loop { condition, step, .. } = &mut node.kind
        && !compares_numbers(condition)
    {
        let parts = [step.take(), Kind::Tick(NO_TICKS)].map(|kind| nodes.alloc(Node::new(kind, step.line)));
        step.kind = Kind::Block(parts.into());
    }
}

fn compares_numbers(condition: &Node<'_>) -> bool {
    match &condition.kind {
        Kind::Compare { op, .. } => matches!(op, Comparison::Less | Comparison::LessOrEqual),
        Kind::And(left, right) => compares_numbers(left) || compares_numbers(right),
        Kind::Sequence { value, .. } => compares_numbers(value),
        _ => false,
    }
}
