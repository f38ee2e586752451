//! Replaces the constants whose values are proved, works out operators on literals, and drops the branches
//! that this decides.
//!
//! ```text
//! if (PHP_INT_SIZE < 8) { a(); } else { b(self::LIMIT * 2); }    =>    b(200);
//! ```
//!
//! Nothing that would warn or throw is folded.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use sengi_abi::declaration::ClassId;
use sengi_abi::literal::{Literal, LiteralKey};
use sengi_abi::numeric;
use sengi_abi::operator::{BinaryOp, Comparison};
use sengi_abi::scalar::{Number, arithmetic};
use sengi_abi::tag::Tag;
use sengi_dialects::mir::{ArrayElement, Body, ClassRef, Kind, Node};
use sengi_dialects::site::Sites;

use crate::analysis::world::World;

pub fn const_fold(body: &mut Body<'_>, world: &World) {
    let mut sites = std::mem::take(&mut body.sites);
    let scope = world.declarations.function(body.function).scope();
    for root in body.roots_mut() {
        fold(root, &mut sites, scope, world);
    }
    body.sites = sites;
}

fn fold(node: &mut Node<'_>, sites: &mut Sites, scope: Option<ClassId>, world: &World) {
    node.for_children_mut(|child| fold(child, sites, scope, world));
    let literal = match &mut node.kind {
        Kind::Constant(name) if let Some(literal) = world.constants.get(&name.name) => Some(literal.clone()),
        // The program may yet define a constant in the namespace, and its own constants under computed names.
        Kind::Constant(name) if name.fallback.is_none() => world.library.constant(&name.name).flatten().cloned(),
        // Any other class may still have to be loaded.
        Kind::ClassConstant { class: ClassRef::Own, name } => scope
            .zip(name.kind.string())
            .and_then(|(class, name)| world.classes.class_constant(class, name, scope))
            .cloned(),
        Kind::If { condition, then, otherwise } => {
            let Some(holds) = condition.kind.literal().and_then(Literal::truth) else { return };
            let (taken, dropped) = if holds { (then, otherwise) } else { (otherwise, then) };
            if !has_label(dropped) {
                dropped.retire(sites);
                node.kind = taken.take();
            }
            return;
        }
        Kind::Silence(value) => value.kind.literal().cloned(),
        Kind::And(left, right) => truths(left, right).map(|(left, right)| Literal::Bool(left && right)),
        Kind::Or(left, right) => truths(left, right).map(|(left, right)| Literal::Bool(left || right)),
        kind => literal_of(kind),
    };
    if let Some(literal) = literal {
        node.fold(literal, sites);
    }
}

fn truths(left: &Node<'_>, right: &Node<'_>) -> Option<(bool, bool)> {
    left.kind.literal()?.truth().zip(right.kind.literal()?.truth())
}

fn has_label(node: &Node<'_>) -> bool {
    let mut found = false;
    node.for_descendants(&mut |node| found |= matches!(node.kind, Kind::Label(_)));
    found
}

/// The value of an operator whose operands are literals.
pub fn literal_of(kind: &Kind<'_>) -> Option<Literal> {
    match kind {
        Kind::Binary { op, left, right } => binary(*op, left.kind.literal()?, right.kind.literal()?),
        Kind::Compare { op, left, right, swapped: false } => compare(*op, left.kind.literal()?, right.kind.literal()?),
        Kind::Compare { op, left, right, swapped: true } => compare(*op, right.kind.literal()?, left.kind.literal()?),
        Kind::Concat { parts, .. } => {
            let texts = parts.iter().map(|part| part.kind.literal()?.text()).collect::<Option<Vec<_>>>()?;
            Some(Literal::string(texts.iter().flat_map(|text| text.iter().copied()).collect::<Vec<_>>()))
        }
        Kind::Not(value) => Some(Literal::Bool(!value.kind.literal()?.truth()?)),
        Kind::BitNot(value) => match value.kind.literal()? {
            Literal::Int(int) => Some(Literal::Int(!int)),
            _ => None,
        },
        Kind::Cast { to, value } => cast(*to, value.kind.literal()?),
        Kind::Array { elements, .. } => array(elements),
        _ => None,
    }
}

pub fn cast(to: Tag, literal: &Literal) -> Option<Literal> {
    match to {
        _ if literal.tag() == to => Some(literal.clone()),
        Tag::Bool => literal.truth().map(Literal::Bool),
        Tag::String => literal.text().map(Literal::String),
        Tag::Float => literal.as_number().map(|number| Literal::float(number.to_float())),
        _ => None,
    }
}

fn binary(op: BinaryOp, left: &Literal, right: &Literal) -> Option<Literal> {
    let is_bytewise = matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
        && (left.tag(), right.tag()) == (Tag::String, Tag::String);
    if is_bytewise {
        return None;
    }
    arithmetic(op, operand(left)?, operand(right)?).map(Literal::from)
}

/// The number that arithmetic takes a literal for without a word.
fn operand(literal: &Literal) -> Option<Number> {
    match literal {
        Literal::Null => Some(Number::Int(0)),
        &Literal::Bool(holds) => Some(Number::Int(holds.into())),
        Literal::String(text) => numeric::parse(text),
        _ => literal.as_number(),
    }
}

/// `<=>`, but not of two arrays, nor where a float would be spelled: that depends on a setting.
fn order(left: &Literal, right: &Literal) -> Option<Ordering> {
    Some(match (left, right) {
        (Literal::String(left), Literal::String(right)) => numeric::compare_strings(left, right),
        (Literal::Null, Literal::String(text)) => 0.cmp(&text.len()),
        (Literal::String(text), Literal::Null) => text.len().cmp(&0),
        (Literal::Null | Literal::Bool(_), _) | (_, Literal::Null | Literal::Bool(_)) => {
            left.truth()?.cmp(&right.truth()?)
        }
        (Literal::Array(_), Literal::Array(_)) => return None,
        (Literal::Array(_), _) => Ordering::Greater,
        (_, Literal::Array(_)) => Ordering::Less,
        _ => match operand(left).zip(operand(right)) {
            Some((left, right)) => numeric::compare_numbers(left, right),
            None => left.text()?.cmp(&right.text()?),
        },
    })
}

pub fn compare(op: Comparison, left: &Literal, right: &Literal) -> Option<Literal> {
    let order = match left.tag() {
        tag if op == Comparison::Identical && tag != right.tag() => return Some(Literal::Bool(false)),
        Tag::String if op == Comparison::Identical => return Some(Literal::Bool(left == right)),
        _ => order(left, right)?,
    };
    Some(match op {
        Comparison::Equal | Comparison::Identical => Literal::Bool(order.is_eq()),
        Comparison::Less => Literal::Bool(order.is_lt()),
        Comparison::LessOrEqual => Literal::Bool(order.is_le()),
        Comparison::Spaceship => Literal::Int(order as i64),
    })
}

fn array(elements: &[ArrayElement<'_>]) -> Option<Literal> {
    let mut built: Vec<(LiteralKey, Literal)> = Vec::new();
    let mut positions = FxHashMap::default();
    let is_keyed = elements.iter().any(|element| element.key.is_some());
    let mut next = None;
    for element in elements {
        if element.spread {
            return None;
        }
        let value = element.value.kind.literal()?.clone();
        let key = match &element.key {
            Some(key) => key.kind.literal()?.as_key()?,
            None => LiteralKey::Int(next.unwrap_or(0)),
        };
        if let LiteralKey::Int(int) = key {
            next = next.max(Some(int.checked_add(1)?));
        }
        let position = if is_keyed { *positions.entry(key.clone()).or_insert(built.len()) } else { built.len() };
        match built.get_mut(position) {
            Some(earlier) => earlier.1 = value,
            None => built.push((key, value)),
        }
    }
    Some(Literal::Array(built.into()))
}
