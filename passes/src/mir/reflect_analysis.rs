//! Decides which classes reflection can reach. The others lose their doc comments, which nothing else can read.
//!
//! A reflector that is made for a name written in place reaches that class and its ancestors. Any other way to a
//! reflector, or from one to an unrelated class, may reach all of them. So may late code, and any class or callable
//! whose name is computed.

use std::collections::BTreeSet;

use sengi_abi::declaration::{ClassId, Keywords, Parameter, Signature};
use sengi_abi::literal::Bytes;
use sengi_dialects::mir::{Argument, Callee, ClassRef, Kind, Module, Node};

use super::monomorphize::Copied;
use crate::analysis::hierarchy::Ancestry;
use crate::analysis::world::{Reach, World};

/// The reflectors whose first argument is the class.
const OF_A_CLASS: [&[u8]; 5] =
    [b"reflectionclass", b"reflectionclassconstant", b"reflectionenum", b"reflectionmethod", b"reflectionproperty"];
/// The one method that leads from those to a reflector of an unrelated class.
const LEAP: &[u8] = b"getClass";

/// The state of a module of which it is known what reflection can reach.
pub struct Reflected {
    /// `None` for all.
    classes: Option<BTreeSet<ClassId>>,
}

impl Reflected {
    /// The answer that is always safe.
    pub fn everything<'m>(module: Module<'m, Copied>) -> Module<'m, Reflected> {
        module.advance(|_, _| Reflected { classes: None })
    }

    /// The only classes that reflection can reach, if that is known. It then reaches no function.
    pub fn classes(&self) -> Option<&BTreeSet<ClassId>> {
        self.classes.as_ref()
    }
}

pub fn reflect_analysis<'m>(module: Module<'m, Copied>, world: &World) -> Module<'m, Reflected> {
    module.advance(|module, _| Reflected { classes: reachable_classes(module, world) })
}

fn reachable_classes(module: &Module<'_>, world: &World) -> Option<BTreeSet<ClassId>> {
    let declarations = &world.declarations;
    let mut own_classes = declarations.classes.iter().filter(|class| !declarations.unit(class.unit).is_prelude);
    if world.reach == Reach::Open
        || own_classes.any(|class| class.parent.as_ref().is_some_and(|it| !is_harmless(it, world)))
    {
        return None;
    }
    let (mut names, mut is_complete) = (Vec::new(), true);
    for body in module.bodies.iter().filter(|body| !declarations.unit_of(body.function).is_prelude) {
        body.for_nodes(|node| is_complete &= is_understood(node, &mut names, world));
    }
    if is_complete { ancestry(names, world) } else { None }
}

/// Whether a name is that of one of the program's classes, or of a built-in one that neither reflects nor calls back.
fn is_harmless(name: &Bytes, world: &World) -> bool {
    let Some(id) = world.classes.likely_class(name) else { return false };
    let class = world.declarations.class(id);
    if !world.declarations.unit(class.unit).is_prelude {
        return !world.hints.aliases_classes;
    }
    let mut native = world.library.methods(&name.lowercase()).map(|method| &method.signature);
    let mut written = class.methods.iter().map(|&method| &world.declarations.function(method).signature);
    let calls_back = |signature: &Signature| signature.parameters.iter().any(is_callable);
    !is_reflector(name) && !native.any(calls_back) && !written.any(calls_back)
}

fn is_callable(parameter: &Parameter) -> bool {
    parameter.declared.as_ref().is_some_and(|declared| declared.keywords.contains(Keywords::CALLABLE))
}

fn is_reflector(name: &Bytes) -> bool {
    let name = name.lowercase();
    name.strip_prefix(b"\\").unwrap_or(&name).starts_with(b"reflection")
}

/// Notes the class that a node reflects, and says whether that is all it can do about reflection.
fn is_understood(node: &Node<'_>, names: &mut Vec<Bytes>, world: &World) -> bool {
    let (callee, arguments) = match &node.kind {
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
            ClassRef::Named(name) => is_harmless(name, world),
            class => !matches!(class, ClassRef::Dynamic(_)),
        },
        (Callee::Method { name, .. }, _) => name.kind.string().is_some_and(|name| !name.eq_ignore_ascii_case(LEAP)),
        (Callee::Value(value), _) => matches!(value.kind, Kind::Closure { .. }),
        (Callee::Function(name), _) => world.library.function(&name.global().lowercase(), false).is_none_or(|id| {
            let is_in_sight = |(position, parameter): (usize, &Parameter)| {
                let is_closure = |argument: &Argument<'_>| matches!(argument.value.kind, Kind::Closure { .. });
                !is_callable(parameter) || arguments.get(position).is_some_and(is_closure)
            };
            world.library[id].signature.parameters.iter().enumerate().all(is_in_sight)
        }),
    }
}

/// The classes of these names and all that they inherit from. `None` if a name has no one meaning.
fn ancestry(mut names: Vec<Bytes>, world: &World) -> Option<BTreeSet<ClassId>> {
    let mut classes = BTreeSet::new();
    while let Some(name) = names.pop() {
        if is_reflector(&name) {
            return None;
        }
        let id = world.classes.likely_class(&name)?;
        if classes.insert(id) {
            let class = world.declarations.class(id);
            names.extend(class.parent.iter().chain(&class.interfaces).chain(&class.traits).cloned());
        }
    }
    Some(classes)
}
