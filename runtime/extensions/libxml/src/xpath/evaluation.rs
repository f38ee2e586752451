//! Evaluates expressions.

use rustc_hash::FxHashSet;

use super::axes::Axis;
use super::syntax::{Expression, Step};
use super::{Environment, Failure, Object, Outcome, invalid};
use crate::tree::Node;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub node: &'a Node,
    pub position: usize,
    pub size: usize,
    pub environment: &'a dyn Environment,
}

impl Object {
    pub(super) fn into_nodes(self) -> Outcome<Vec<Node>> {
        if let Object::Nodes(nodes) = self { Ok(nodes) } else { invalid(1211, "Invalid type") }
    }
}

/// Puts nodes in document order, each once.
pub fn sort(nodes: &mut Vec<Node>) {
    let mut seen = FxHashSet::default();
    nodes.retain(|node| seen.insert(node.address()));
    if nodes.len() > 1 {
        Node::number(nodes);
        nodes.sort_by_cached_key(Node::order);
    }
}

impl Context<'_> {
    pub fn evaluate(&self, expression: &Expression) -> Outcome<Object> {
        Ok(match expression {
            Expression::Constant(constant) => constant.clone(),
            Expression::Root => {
                Object::Nodes(vec![self.node.document().map_or_else(|| self.node.top(), |it| it.root.clone())])
            }
            Expression::Here => Object::Nodes(vec![self.node.clone()]),
            Expression::Negation(inner) => Object::Number(-self.evaluate(inner)?.number()),
            Expression::Chain(first, rest) => rest
                .iter()
                .try_fold(self.evaluate(first)?, |left, (operator, right)| self.apply(left, operator, right))?,
            Expression::Union(parts) => {
                let mut nodes = Vec::new();
                for part in parts {
                    nodes.extend(self.evaluate(part)?.into_nodes()?);
                }
                sort(&mut nodes);
                Object::Nodes(nodes)
            }
            Expression::Call(uri, name, arguments) => {
                let arguments = arguments.iter().map(|argument| self.evaluate(argument)).collect::<Outcome<_>>()?;
                let result = match uri {
                    Some(uri) => self.environment.call(uri, name, arguments).map_err(Failure::Thrown)?,
                    None => self.call(name, arguments)?,
                };
                result.map_or_else(|| invalid(1209, format_args!("Unregistered function: {name}")), Ok)?
            }
            Expression::Filter(inner, predicates) => {
                Object::Nodes(self.filter(self.evaluate(inner)?.into_nodes()?, predicates)?)
            }
            Expression::Path(start, steps) => Object::Nodes(self.follow(self.evaluate(start)?.into_nodes()?, steps)?),
        })
    }

    fn apply(&self, left: Object, operator: &str, right: &Expression) -> Outcome<Object> {
        let arithmetic: fn(f64, f64) -> f64 = match operator {
            "or" => return Ok(Object::Boolean(left.boolean() || self.evaluate(right)?.boolean())),
            "and" => return Ok(Object::Boolean(left.boolean() && self.evaluate(right)?.boolean())),
            "+" => |left, right| left + right,
            "-" => |left, right| left - right,
            "*" => |left, right| left * right,
            "div" => |left, right| left / right,
            "mod" => |left, right| left % right,
            _ => return Ok(Object::Boolean(compare(&left, operator, &self.evaluate(right)?))),
        };
        Ok(Object::Number(arithmetic(left.number(), self.evaluate(right)?.number())))
    }

    fn filter(&self, mut nodes: Vec<Node>, predicates: &[Expression]) -> Outcome<Vec<Node>> {
        for predicate in predicates {
            let size = nodes.len();
            for (position, node) in (1..).zip(std::mem::take(&mut nodes)) {
                let holds = match (Context { node: &node, position, size, ..*self }).evaluate(predicate)? {
                    Object::Number(number) => number == position as f64,
                    other => other.boolean(),
                };
                if holds {
                    nodes.push(node);
                }
            }
        }
        Ok(nodes)
    }

    fn follow(&self, mut nodes: Vec<Node>, steps: &[Step]) -> Outcome<Vec<Node>> {
        // Where no node lies under another, going down from each in turn keeps document order.
        let mut is_flat = true;
        for (index, step) in steps.iter().enumerate() {
            is_flat = nodes.len() == 1 || (is_flat && index > 0);
            let keeps_order = match step.axis {
                Axis::Attribute | Axis::Namespace | Axis::Itself => true,
                Axis::Child | Axis::Descendant | Axis::DescendantOrSelf => is_flat,
                _ => nodes.len() == 1,
            };
            let wanted = match step.predicates.first() {
                Some(Expression::Constant(Object::Number(position))) => *position as usize,
                _ => usize::MAX,
            };
            let mut seen = FxHashSet::default();
            for node in std::mem::take(&mut nodes) {
                let candidates = step.axis.walk(&node).filter(|it| step.axis.admits(&step.test, it)).take(wanted);
                let mut found = self.filter(candidates.collect(), &step.predicates)?;
                if step.axis.is_reverse() {
                    found.reverse();
                }
                nodes.extend(found.into_iter().filter(|node| keeps_order || seen.insert(node.address())));
            }
            if !keeps_order {
                sort(&mut nodes);
            }
            is_flat &= matches!(step.axis, Axis::Child | Axis::Attribute | Axis::Itself);
        }
        Ok(nodes)
    }
}

fn compare(left: &Object, operator: &str, right: &Object) -> bool {
    let text = |node: &Node| Object::Text(node.text());
    let is_equality = matches!(operator, "=" | "!=");
    match (left, right) {
        (Object::Nodes(_), Object::Boolean(_)) | (Object::Boolean(_), Object::Nodes(_)) => {
            compare(&Object::Boolean(left.boolean()), operator, &Object::Boolean(right.boolean()))
        }
        (Object::Nodes(left), Object::Nodes(right)) if operator == "=" => {
            let texts: FxHashSet<_> = left.iter().map(Node::text).collect();
            right.iter().any(|node| texts.contains(&node.text()))
        }
        (Object::Nodes(nodes), _) => nodes.iter().any(|node| compare(&text(node), operator, right)),
        (_, Object::Nodes(nodes)) => nodes.iter().any(|node| compare(left, operator, &text(node))),
        (Object::Boolean(_), _) | (_, Object::Boolean(_)) if is_equality => {
            (left.boolean() == right.boolean()) == (operator == "=")
        }
        (Object::Text(left), Object::Text(right)) if is_equality => (left == right) == (operator == "="),
        _ => {
            let (left, right) = (left.number(), right.number());
            match operator {
                "=" => left == right,
                "!=" => left != right,
                "<" => left < right,
                "<=" => left <= right,
                ">" => left > right,
                _ => left >= right,
            }
        }
    }
}
