//! Decides which classes reflection can reach. The others lose their doc comments, which nothing else can read.
//!
//! A reflector that is made for a name written in place reaches that class and its ancestors. Any other way to a
//! reflector, or from one to an unrelated class, may reach all of them.

use std::collections::BTreeSet;

use sengi_abi::declaration::{ClassId, UnitId};
use sengi_abi::literal::{Bytes, Literal};
use sengi_dialects::mir::{Argument, Callee, ClassRef, Kind, Module, Node};

use crate::analysis::world::World;

/// The reflectors whose first argument is the class.
const OF_A_CLASS: [&[u8]; 5] =
    [b"reflectionclass", b"reflectionclassconstant", b"reflectionenum", b"reflectionmethod", b"reflectionproperty"];
/// The one method that leads from those to a reflector of an unrelated class.
const LEAP: &[u8] = b"getClass";

pub fn reflect_analysis(module: &mut Module<'_>, world: &World<'_>) {
    let declarations = world.declarations;
    let is_own = |unit: UnitId| !declarations.units[unit.index()].is_prelude;
    if !declarations.classes.iter().any(|class| !is_own(class.unit) && is_reflector(&class.name)) {
        module.reflected = Some(BTreeSet::new());
        return;
    }
    let mut names = Vec::new();
    let mut is_open =
        declarations.classes.iter().any(|it| is_own(it.unit) && it.parent.as_ref().is_some_and(is_reflector));
    for body in module.bodies.iter().filter(|body| is_own(declarations.function(body.function).unit)) {
        body.for_nodes(|node| is_open |= !is_understood(node, &mut names));
    }
    module.reflected = ancestry(names, world).filter(|_| !is_open && !world.usage.computes_calls);
}

fn is_reflector(name: &Bytes) -> bool {
    let name = name.lowercase();
    name.strip_prefix(b"\\").unwrap_or(&name).starts_with(b"reflection")
}

/// Notes the class that a node reflects, and says whether that is all it can do about reflection.
fn is_understood(node: &Node<'_>, names: &mut Vec<Bytes>) -> bool {
    let (callee, arguments) = match &node.kind {
        Kind::Literal(Literal::String(text)) => return !is_reflector(text),
        Kind::Call { callee, arguments, .. } => (callee, &arguments[..]),
        Kind::Callable(callee) => (callee, &[][..]),
        _ => return true,
    };
    match (callee, arguments) {
        (Callee::New { class: ClassRef::Named(class), .. }, [Argument { name: None, spread: false, value }, ..])
            if OF_A_CLASS.contains(&&*class.lowercase()) =>
        {
            value.kind.string().map(|name| names.push(name.clone())).is_some()
        }
        (Callee::New { class, .. } | Callee::Static { class, .. }, _) => match class {
            ClassRef::Named(name) => !is_reflector(name),
            class => !matches!(class, ClassRef::Dynamic(_)),
        },
        (Callee::Method { name, .. }, _) => name.kind.string().is_some_and(|name| !name.eq_ignore_ascii_case(LEAP)),
        _ => true,
    }
}

/// The classes of these names and all that they inherit from. `None` if a name has no one meaning.
fn ancestry(mut names: Vec<Bytes>, world: &World<'_>) -> Option<BTreeSet<ClassId>> {
    let mut classes = BTreeSet::new();
    while let Some(name) = names.pop() {
        let id = world.class_named(&name).filter(|_| !is_reflector(&name))?;
        if classes.insert(id) {
            let class = world.declarations.class(id);
            names.extend(class.parent.iter().chain(&class.interfaces).chain(&class.traits).cloned());
        }
    }
    Some(classes)
}
