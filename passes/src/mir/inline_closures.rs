//! Turns `array_map`, `array_filter` and `array_reduce` over a small closure that is written in place into a loop.
//!
//! ```text
//! array_map(fn ($x) => $x * 2, $a)    =>    $r = []; foreach ($a as $k => $x) $r[$k] = $closure($x);
//! ```
//!
//! The loop calls the closure, which `inline-known-closures` then puts in it. Anything but an array takes the old way,
//! for its messages.

use rustc_hash::FxHashSet;
use sengi_abi::behaviour::Intrinsic;
use sengi_abi::declaration::{FunctionFlags, FunctionId, Role};
use sengi_abi::literal::Literal;
use sengi_dialects::mir::{Body, Callee, Child, Kind, Local, Module, Node};

use super::rewriter::{Rewriter, rewrite};
use crate::analysis::world::World;

/// In nodes.
const LARGEST_CLOSURE: usize = 40;

pub fn inline_closures(module: &mut Module<'_>, world: &World) {
    let is_small = |body: &&Body<'_>| {
        let function = world.declarations.function(body.function);
        function.role == Role::Closure
            && !function.flags.contains(FunctionFlags::GENERATOR)
            && !function.signature.returns_reference
            && function.signature.reference_mask() == 0
            && body.inventory.nodes <= LARGEST_CLOSURE
    };
    let small: FxHashSet<_> = module.bodies.iter().filter(is_small).map(|body| body.function).collect();
    if small.is_empty() {
        return;
    }
    for body in module.bodies.iter_mut().filter(|body| !body.is_cold()) {
        rewrite(body, module.nodes, world, |rewriter, node| _ = unroll(rewriter, node, &small));
    }
}

/// The temporaries of one loop.
struct Loop {
    closure: Local,
    array: Local,
    key: Local,
    result: Local,
}

fn unroll<'m>(rewriter: &mut Rewriter<'_, 'm>, node: &mut Node<'m>, small: &FxHashSet<FunctionId>) -> Option<()> {
    let (intrinsic, arguments) = rewriter.intrinsic_call(node)?;
    let (closure, array) = match (intrinsic, arguments.len()) {
        (Intrinsic::Map, 2) => (0, 1),
        (Intrinsic::Filter, 2) | (Intrinsic::Reduce, 2 | 3) => (1, 0),
        _ => return None,
    };
    if !matches!(arguments[closure].value.kind, Kind::Closure { function, .. } if small.contains(&function)) {
        return None;
    }
    if !rewriter.can_call(&[Intrinsic::IsArray]) {
        return None;
    }
    let builtin = rewriter.world.library.provider(intrinsic)?;
    let (held, stores): (Vec<_>, Vec<_>) = arguments.iter_mut().map(|it| rewriter.evaluate_early(it.value)).unzip();
    let [key, value, result] = [(); 3].map(|()| rewriter.temporary());
    let locals = Loop { closure: held[closure], array: held[array], key, result };

    let callback = |arguments: Vec<Child<'m>>| {
        let call = rewriter.call(Callee::Value(rewriter.read(locals.closure)), arguments);
        rewriter.node(Kind::Within { builtin, call })
    };
    let (initial, body) = match intrinsic {
        Intrinsic::Reduce => {
            let step = callback(vec![rewriter.take(result), rewriter.take(value)]);
            (
                held.get(2).map_or_else(|| rewriter.literal(Literal::Null), |&it| rewriter.read(it)),
                rewriter.assign(rewriter.read(result), step),
            )
        }
        Intrinsic::Map => {
            (rewriter.literal(Literal::empty_array()), map(rewriter, &locals, callback(vec![rewriter.take(value)])))
        }
        _ => {
            (rewriter.literal(Literal::empty_array()), filter(rewriter, &locals, callback(vec![rewriter.take(value)])))
        }
    };
    let key = (intrinsic != Intrinsic::Reduce).then_some(key);
    let each = rewriter.node(Kind::Foreach { subject: rewriter.read(locals.array), key, value, body });
    // The built-in would release its arguments in order, once it has finished.
    let releases = held.iter().map(|&argument| rewriter.take(argument));
    let statements = [rewriter.assign(rewriter.read(result), initial), each].into_iter().chain(releases).collect();
    let unrolled = rewriter.node(Kind::Sequence { statements, value: rewriter.take(result) });
    rewriter.specialize(node, stores, (Intrinsic::IsArray, locals.array), unrolled);
    Some(())
}

fn map<'m>(rewriter: &Rewriter<'_, 'm>, locals: &Loop, mapped: Child<'m>) -> Child<'m> {
    let element = Kind::Element { container: rewriter.read(locals.result), key: Some(rewriter.take(locals.key)) };
    rewriter.assign(rewriter.node(element), mapped)
}

fn filter<'m>(rewriter: &Rewriter<'_, 'm>, locals: &Loop, condition: Child<'m>) -> Child<'m> {
    let [target, key] = [locals.result, locals.key].map(|local| rewriter.take(local));
    let longer = rewriter.node(Kind::CopyElement { target, source: rewriter.read(locals.array), key });
    let then = rewriter.assign(rewriter.read(locals.result), longer);
    rewriter.node(Kind::If { condition, then, otherwise: rewriter.node(Kind::Block(Vec::new())) })
}
