//! Turns `implode(a, explode(b, s))` into `str_replace(b, a, s)`, which builds no array.
//!
//! Both separators must be written out, and `b` not empty. What is no string takes the old way, for its messages.

use sengi_abi::literal::Literal;
use sengi_dialects::mir::{Body, Node, Nodes};

use super::rewriter::{Rewriter, rewrite};
use crate::analysis::world::World;

pub fn fuse_split_join<'m>(body: &mut Body<'m>, nodes: &'m Nodes<'m>, world: &World<'_>) {
    rewrite(body, nodes, |rewriter, node| _ = fuse(rewriter, node, world));
}

fn fuse<'m>(rewriter: &mut Rewriter<'_, 'm>, node: &mut Node<'m>, world: &World<'_>) -> Option<()> {
    let (b"implode" | b"join", arguments) = rewriter.builtin_call(node, world)? else { return None };
    let [glue, pieces] = &mut arguments[..] else { return None };
    let glue = glue.value.kind.string()?.clone();
    let (b"explode", arguments) = rewriter.builtin_call(pieces.value, world)? else { return None };
    let [separator, text] = &mut arguments[..] else { return None };
    let separator = separator.value.kind.string().filter(|separator| !separator.is_empty())?.clone();

    let (text, store) = rewriter.evaluate_early(text.value);
    let [separator, glue] = [separator, glue].map(|it| rewriter.literal(Literal::String(it)));
    let replacement = rewriter.call_builtin("str_replace", [separator, glue, rewriter.take(text)]);
    rewriter.specialize(node, vec![store], ("is_string", text), replacement);
    Some(())
}
