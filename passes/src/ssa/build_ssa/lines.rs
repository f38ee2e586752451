//! Which line an operation has when its expression spans several.
//!
//! PHP gives most operations the line of the last thing that they evaluate, not that of their own operator:
//!
//! ```text
//! return format(      // the call is here
//!     $pattern,
//!     $value,         // and the check of the result's type is here
//! );
//! ```
//!
//! Calls and plain assignments keep their own line, which the node has.

use sengi_abi::literal::Literal;
use sengi_abi::operator::Action;
use sengi_dialects::mir::{Arm, Kind, Node};

use super::Builder;

impl Builder<'_> {
    /// The line of whatever comes right after an expression.
    pub(super) fn line_after(&self, node: &Node<'_>) -> u32 {
        match node.kind {
            Kind::Closure { function, .. } => return self.world.declarations.function(function).lines.1,
            Kind::Store { action: Action::Assign, .. } => return node.line,
            _ => {}
        }
        let (mut remaining, mut line) = (0, node.line);
        node.for_children(|_| remaining += 1);
        node.for_children(|child| {
            remaining -= 1;
            if remaining == 0 {
                line = self.line_after(child);
            }
        });
        line
    }

    /// A `match` fails after its last condition, unless it looks its subject up in a table of ints and strings.
    pub(super) fn line_of_unhandled(&self, subject: &Node<'_>, arms: &[Arm<'_>]) -> u32 {
        let conditions: Vec<_> = arms.iter().flat_map(|arm| &arm.conditions).collect();
        let is_key = |node: &Node<'_>| matches!(node.kind, Kind::Literal(Literal::Int(_) | Literal::String(_)));
        let has_table = conditions.len() > 1 && conditions.iter().all(|condition| is_key(condition));
        match conditions.last() {
            Some(last) if !has_table => self.line_after(last),
            _ => self.line_after(subject),
        }
    }
}
