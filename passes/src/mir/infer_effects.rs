//! Notes what each node may do to memory, and the union of that for its function.
//!
//! Effects are sound for any operands, so they rest on no prediction: whatever can warn can run a handler that throws.
//! Where the arguments of a call have none, `build-ssa`
//! settles what the callee is only once, after them.

use sengi_abi::declaration::FunctionId;
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::operator::{Action, Comparison};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::mir::{Body, Callee, Effects, Kind, Module, Node, Storage, Variable};

use super::reflect_analysis::Reflected;
use crate::analysis::functions::Resolved;
use crate::analysis::world::World;
use crate::threads::Threads;

/// The state of a module whose nodes all have their effects. No pass may change it any more, and `build-ssa` takes it.
pub struct Final {
    reflected: Reflected,
}

impl Final {
    pub fn reflected(&self) -> &Reflected {
        &self.reflected
    }
}

pub fn infer_effects<'m>(module: Module<'m, Reflected>, world: &World, threads: Threads) -> Module<'m, Final> {
    module.advance(|module, reflected| {
        threads.map(module.bodies.iter_mut().collect(), |_, body| annotate_body(body, world));
        Final { reflected }
    })
}

fn annotate_body(body: &mut Body<'_>, world: &World) {
    let locals = std::mem::take(&mut body.locals);
    let rules = Rules { function: body.function, locals: &locals, world };
    body.effects = Some(body.roots_mut().fold(Effects::empty(), |all, root| all | rules.annotate(root)));
    body.locals = locals;
}

struct Rules<'a> {
    function: FunctionId,
    locals: &'a [Variable],
    world: &'a World,
}

const STORES: Effects = Effects::STORE_HEAP.union(Effects::ESCAPE);
const CALLS: Effects = Effects::THROW.union(Effects::CALL_UNKNOWN);

impl Rules<'_> {
    /// Gives the effects of the whole tree.
    fn annotate(&self, node: &mut Node<'_>) -> Effects {
        node.effects = self.own(&node.kind);
        let mut all = node.effects;
        node.for_children_mut(|child| all |= self.annotate(child));
        all
    }

    fn own(&self, kind: &Kind<'_>) -> Effects {
        use Kind::*;
        match kind {
            Literal(_) | This | Take(_) | Quietly(_) | Isset(_) | Coalesce(..) | ShortCircuit(_) | NullSafe(_) => {
                Effects::empty()
            }
            Silence(_) | InstanceOf { .. } | Compare { op: Comparison::Identical, .. } => Effects::empty(),
            Block(_) | Sequence { .. } | Break(_) | Continue(_) | Label(_) | Goto(_) | Try { .. } => Effects::empty(),
            Return(None) | Within { .. } | ByteOf(_) => Effects::empty(),
            Return(Some(_)) => Effects::ESCAPE | Effects::THROW,
            Throw(_) | Yield { .. } | YieldFrom(_) => Effects::ESCAPE | Effects::THROW,
            Closure { .. } | CopyElement { .. } | Globals | Reference(_) => Effects::ALLOC,
            Concat { .. } | Array { .. } | Cast { to: Tag::String | Tag::Array | Tag::Object, .. } | Callable(_) => {
                Effects::ALLOC | Effects::THROW
            }
            Clone { .. } => Effects::ALLOC | CALLS,
            Store { place, action, .. } => self.store(place, *action),
            CoalesceStore { place, .. } => self.store(place, Action::Assign),
            Static { .. } | DeclareConstant { .. } => STORES | Effects::THROW,
            Call { callee, .. } => self.call(callee),
            Include { .. } | Eval(_) | ParentHook { .. } | Tick(_) => CALLS,
            _ => Effects::THROW,
        }
    }

    fn store(&self, place: &Node<'_>, action: Action) -> Effects {
        match place.kind {
            Kind::Local(local) if self.locals[local.0].storage == Storage::Private => Effects::THROW,
            _ if action == Action::Unset => Effects::STORE_HEAP | Effects::THROW,
            _ => STORES | Effects::THROW,
        }
    }

    fn call(&self, callee: &Callee<'_>) -> Effects {
        let function = self.world.declarations.function(self.function);
        match callee {
            Callee::Function(name) => match self.world.functions.proved(name, self.function) {
                Some(Resolved::Builtin(id)) => {
                    let mut effects = Effects::THROW;
                    effects.set(Effects::ALLOC, self.world.library.result_of(id).may_be(Kinds::COUNTED));
                    effects
                        .set(Effects::CALL_UNKNOWN, self.world.library[id].flags.contains(BuiltinFlags::READS_CALLER));
                    effects
                }
                Some(Resolved::User(_)) => Effects::THROW,
                None => CALLS,
            },
            Callee::New { class, .. } | Callee::Static { class, .. } => {
                let mut effects =
                    if self.world.classes.proved_referent(class, function).is_some() { Effects::THROW } else { CALLS };
                effects.set(Effects::ALLOC, matches!(callee, Callee::New { .. }));
                effects
            }
            Callee::Method { .. } | Callee::Value(_) => CALLS,
        }
    }
}
