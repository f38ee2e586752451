//! Turns `implode(a, explode(b, s))` into `str_replace(b, a, s)`, which builds no array.
//!
//! Both separators must be written out, and `b` not empty. What is no string takes the old way, for its messages.

use sengi_abi::behaviour::Intrinsic;
use sengi_abi::literal::Literal;
use sengi_dialects::mir::{Body, Node, Nodes};

use super::rewriter::{Rewriter, rewrite};
use crate::analysis::world::World;

pub fn fuse_split_join<'m>(body: &mut Body<'m>, nodes: &'m Nodes<'m>, world: &World) {
    rewrite(body, nodes, world, |rewriter, node| _ = fuse(rewriter, node));
}

fn fuse<'m>(rewriter: &mut Rewriter<'_, 'm>, node: &mut Node<'m>) -> Option<()> {
    let (Intrinsic::Join, arguments) = rewriter.intrinsic_call(node)? else { return None };
    if !rewriter.can_call(&[Intrinsic::Replace, Intrinsic::IsString]) {
        return None;
    }
    let [glue, pieces] = &mut arguments[..] else { return None };
    let glue = glue.value.kind.string()?.clone();
    let (Intrinsic::Split, arguments) = rewriter.intrinsic_call(pieces.value)? else { return None };
    let [separator, text] = &mut arguments[..] else { return None };
    let separator = separator.value.kind.string().filter(|separator| !separator.is_empty())?.clone();

    let (text, store) = rewriter.evaluate_early(text.value);
    let [separator, glue] = [separator, glue].map(|it| rewriter.literal(Literal::String(it)));
    let replacement = rewriter.call_intrinsic(Intrinsic::Replace, [separator, glue, rewriter.take(text)]);
    rewriter.specialize(node, vec![store], (Intrinsic::IsString, text), replacement);
    Some(())
}
