//! Where a profile looks, and the keys that those places have in it.
//!
//! A function's calls are counted under its name. The probes inside it go by its name, the shape of its tree and their
//! order. Lines and ids play no part, so an edit elsewhere changes no key.

use sengi_abi::declaration::{Declarations, Role};
use sengi_abi::module::digest;
use sengi_dialects::mir::{Body, Callee, Kind, Node, Prediction, Tally};
use sengi_dialects::types::Type;

/// What a probe looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// Only that the body runs. Its key changes with the body's shape.
    Body,
    Parameter(usize),
    /// An arm of an `if`, or the body of a loop.
    Branch,
    Result,
    Property,
    Element,
}

pub struct Probe<'a> {
    pub key: u64,
    pub subject: Subject,
    pub line: u32,
    pub tally: &'a mut Tally,
    pub ty: &'a mut Type,
}

/// The key under which a function's calls are counted.
pub fn key_of_calls(body: &Body<'_>, declarations: &Declarations) -> u64 {
    let function = declarations.function(body.function);
    let class = function.class.map_or(&[][..], |class| &declarations.class(class).name);
    // The rest of an anonymous class's name has a path and a line, as has that of a closure.
    let class = class.split(|&byte| byte == 0).next().unwrap_or_default();
    let file = declarations.unit(function.unit).path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let name = match function.role {
        Role::Function | Role::Method => &function.name[..],
        Role::Script => file,
        Role::Closure | Role::Initializer => &shape_of(body).to_le_bytes(),
    };
    digest(&[class, b"::", name].concat()) as u64
}

fn shape_of(body: &Body<'_>) -> u64 {
    let mut spelled = Vec::new();
    body.for_nodes(|node| {
        spelled.extend_from_slice(<&str>::from(&node.kind).as_bytes());
        match &node.kind {
            Kind::Local(local) => spelled.extend((local.0 as u32).to_le_bytes()),
            Kind::Call { callee: Callee::Function(name), .. } => spelled.extend_from_slice(&name.name),
            Kind::Call { callee: Callee::Method { name, .. }, .. } | Kind::Property { name, .. } => {
                spelled.extend(name.kind.string().into_iter().flat_map(|name| name.iter()));
            }
            _ => {}
        }
    });
    digest(&spelled) as u64
}

pub fn for_probes(body: &mut Body<'_>, declarations: &Declarations, mut visit: impl FnMut(Probe<'_>)) {
    let first = key_of_calls(body, declarations).rotate_left(32) ^ shape_of(body);
    let mut keys = (0..).map(|number| first.wrapping_add(number));
    let mut probe = |subject, line, tally: &mut Tally, ty: &mut Type| {
        visit(Probe { key: keys.next().unwrap_or_default(), subject, line, tally, ty });
    };
    let function = declarations.function(body.function);
    let Prediction { tally, ty } = body.code.predict();
    probe(Subject::Body, function.lines.0, tally, ty);
    for (position, local) in body.locals[..function.signature.parameters.len()].iter_mut().enumerate() {
        probe(Subject::Parameter(position), function.lines.0, &mut local.tally, &mut local.ty);
    }
    below(body.code, &mut probe);
}

fn below(node: &mut Node<'_>, probe: &mut impl FnMut(Subject, u32, &mut Tally, &mut Type)) {
    let mut branch = |arm: &mut Node<'_>| {
        if subject_of(arm).is_none() {
            let (line, Prediction { tally, ty }) = (arm.line, arm.predict());
            probe(Subject::Branch, line, tally, ty);
        }
    };
    match &mut node.kind {
        Kind::If { then, otherwise, .. } => {
            for arm in [then, otherwise] {
                branch(arm);
            }
        }
        Kind::Loop { body, .. } | Kind::Foreach { body, .. } => branch(body),
        _ => {}
    }
    node.for_children_mut(|child| {
        if let Some(subject) = subject_of(child) {
            let (line, Prediction { tally, ty }) = (child.line, child.predict());
            probe(subject, line, tally, ty);
        }
        below(child, probe);
    });
}

/// The nodes whose types do not follow from those of their operands.
fn subject_of(node: &Node<'_>) -> Option<Subject> {
    match node.kind {
        Kind::Call { .. } => Some(Subject::Result),
        Kind::Property { .. } | Kind::StaticProperty { .. } => Some(Subject::Property),
        Kind::Element { .. } | Kind::ListElement { .. } => Some(Subject::Element),
        _ => None,
    }
}
