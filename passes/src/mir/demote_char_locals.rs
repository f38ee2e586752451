//! Keeps a byte instead of a string in a variable that only holds `$s[$i]`, and is only compared with literals of one
//! byte or given to `ord`.
//!
//! ```text
//! $c = $s[$i];           $c = the byte of $s[$i];
//! if ($c === ',')   =>   if ($c === 44)
//! ```
//!
//! A string of any other length becomes -1, which equals no byte. Reading past the end gives the empty string, so that
//! is what -1 stands for in `ord`. Loose comparison is the same as strict only between strings that are not numeric.

use sengi_abi::behaviour::Intrinsic;
use sengi_abi::literal::Literal;
use sengi_abi::operator::{Action, Comparison};
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Arm, Body, Child, Kind, Local, Module, Node, Nodes, Storage};
use sengi_dialects::types::Type;

use super::monomorphize::Copied;
use super::proofs::Proofs;
use super::rewriter::{Rewriter, rewrite};
use crate::analysis::world::World;

/// What a node does with a variable.
enum Mention<'n, 'm> {
    Store(&'n mut Child<'m>),
    Compare(Vec<&'n mut Node<'m>>),
    Ord,
}

/// What has been seen of a variable.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// How many more times it is named than in a way that suits.
    other_uses: i32,
    is_stored: bool,
    may_be_no_string: bool,
}

/// It goes by the predicted types, and so comes after the last pass that works them out.
pub fn demote_char_locals(module: &mut Module<'_, Copied>, world: &World) {
    if world.library.provider(Intrinsic::IsInt).is_none() {
        return;
    }
    for body in module.bodies.iter_mut().filter(|body| !body.is_cold()) {
        demote_in(body, module.nodes, world);
    }
}

fn demote_in<'m>(body: &mut Body<'m>, nodes: &'m Nodes<'m>, world: &World) {
    let (function, proofs) = (world.declarations.function(body.function), Proofs::of(body, world));
    let mut tallies = vec![Tally::default(); body.locals.len()];
    let mut statements = Vec::new();
    body.for_nodes(|node| match &node.kind {
        Kind::Local(local) | Kind::Static { local, .. } => tallies[local.0].other_uses += 1,
        Kind::Block(inside) => statements.extend(inside.iter().map(|it| std::ptr::from_ref::<Node<'_>>(it))),
        _ => {}
    });
    statements.sort_unstable();
    rewrite(body, nodes, world, |rewriter, node| {
        let is_statement = statements.binary_search(&std::ptr::from_ref(node)).is_ok();
        let Some((local, mention)) = mention(rewriter, node) else { return };
        let tally = &mut tallies[local.0];
        match mention {
            Mention::Store(value) if is_statement && value.ty().kinds() == Kinds::STRING => {
                tally.is_stored = true;
                tally.may_be_no_string |= proofs.shape(value).kinds != Kinds::STRING;
            }
            Mention::Store(_) => return,
            Mention::Compare(_) | Mention::Ord => {}
        }
        tally.other_uses -= 1;
    });

    let mut demoted = vec![false; body.locals.len()];
    for (position, (local, tally)) in body.locals.iter_mut().zip(tallies).enumerate() {
        let is_own = position >= function.signature.parameters.len()
            && local.storage == Storage::Private
            && local.name.as_ref().is_some_and(|name| !function.captures.contains(name));
        // The variable would have kept an element that is no string alive.
        if is_own && !tally.may_be_no_string && tally.is_stored && tally.other_uses == 0 {
            (demoted[position], local.ty) = (true, Type::of(Kinds::INT));
        }
    }
    if demoted.contains(&true) {
        rewrite(body, nodes, world, |rewriter, node| demote(rewriter, node, &demoted));
    }
}

fn byte(node: &Node<'_>) -> Option<u8> {
    if let [byte] = node.kind.string()?[..] { Some(byte) } else { None }
}

fn mention<'n, 'm>(rewriter: &Rewriter<'_, 'm>, node: &'n mut Node<'m>) -> Option<(Local, Mention<'n, 'm>)> {
    let local = |node: &Node<'_>| if let Kind::Local(local) = node.kind { Some(local) } else { None };
    if let Some((Intrinsic::Ord, arguments)) = rewriter.intrinsic_call(node) {
        return if let [only] = &arguments[..] { Some((local(only.value)?, Mention::Ord)) } else { None };
    }
    let conditions =
        |arms: &'n mut Vec<Arm<'m>>| arms.iter_mut().flat_map(|arm| &mut arm.conditions).map(|it| &mut **it).collect();
    let (subject, op, literals): (_, _, Vec<&mut Node<'m>>) = match &mut node.kind {
        Kind::Store { place, action: Action::Assign, value: Some(value) }
            if matches!(value.kind, Kind::Element { .. }) =>
        {
            return Some((local(place)?, Mention::Store(value)));
        }
        Kind::Compare { op: op @ (Comparison::Equal | Comparison::Identical), left, right, .. } => {
            let (variable, literal) = if local(left).is_some() { (left, right) } else { (right, left) };
            (local(variable)?, *op, vec![&mut **literal])
        }
        Kind::Switch { subject, arms } => (local(subject)?, Comparison::Equal, conditions(arms)),
        // Without a default, the error would show the subject.
        Kind::Match { subject, arms } if arms.iter().any(|arm| arm.conditions.is_empty()) => {
            (local(subject)?, Comparison::Identical, conditions(arms))
        }
        _ => return None,
    };
    // Byte 0 is left alone: as a number, it would equal the null of an unset variable.
    let suits = |byte: u8| op == Comparison::Identical || !(byte.is_ascii_digit() || byte == 0);
    literals.iter().all(|it| byte(it).is_some_and(suits)).then_some((subject, Mention::Compare(literals)))
}

fn demote<'m>(rewriter: &Rewriter<'_, 'm>, node: &mut Node<'m>, demoted: &[bool]) {
    let int = |kind| {
        let node = rewriter.node(kind);
        node.predict().ty = Type::of(Kinds::INT);
        node
    };
    match mention(rewriter, node).filter(|(local, _)| demoted[local.0]) {
        Some((_, Mention::Store(value))) => {
            let character = std::mem::replace(value, rewriter.literal(Literal::Null));
            *value = int(Kind::ByteOf(character));
        }
        Some((_, Mention::Compare(literals))) => {
            for literal in literals {
                literal.kind = Kind::Literal(Literal::Int(byte(literal).map_or(-1, i64::from)));
                literal.predict().ty = Type::of(Kinds::INT);
            }
        }
        Some((local, Mention::Ord)) => {
            // An unset variable, too, goes to the built-in, with its one warning.
            let (held, none) =
                (|| rewriter.node(Kind::Quietly(rewriter.read(local))), rewriter.literal(Literal::Int(-1)));
            let condition =
                rewriter.node(Kind::Compare { op: Comparison::Identical, left: held(), right: none, swapped: false });
            let [empty, unset] = [rewriter.literal(Literal::string("")), rewriter.read(local)]
                .map(|it| rewriter.call_intrinsic(Intrinsic::Ord, [it]));
            let is_set = rewriter.call_intrinsic(Intrinsic::IsInt, [held()]);
            let otherwise =
                int(Kind::Ternary { condition: is_set, then: Some(int(Kind::Local(local))), otherwise: unset });
            node.kind = Kind::Ternary { condition, then: Some(empty), otherwise };
        }
        None => {}
    }
}
