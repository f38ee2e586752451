//! Notes what each node may do to memory, and the union of that for its function.
//!
//! Effects are sound for any operands, so they rest on no prediction: whatever can warn can run a handler that throws.

use sengi_abi::declaration::FunctionId;
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::operator::{Action, Comparison};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::mir::{Body, Callee, Effects, Kind, Node, Storage, Variable};

use crate::analysis::world::{Resolved, World};

pub fn infer_effects(body: &mut Body<'_>, world: &World<'_>) {
    let locals = std::mem::take(&mut body.locals);
    let rules = Rules { function: body.function, locals: &locals, world };
    body.effects = Some(body.roots_mut().fold(Effects::empty(), |all, root| all | rules.annotate(root)));
    body.locals = locals;
}

struct Rules<'a> {
    function: FunctionId,
    locals: &'a [Variable],
    world: &'a World<'a>,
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
            Include { .. } | ParentHook { .. } | Tick(_) => CALLS,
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
        let scope = self.world.scope(self.function);
        match callee {
            Callee::Function(name) => match self.world.function_named(name, self.function) {
                Resolved::Builtin(id) => {
                    let mut effects = Effects::THROW;
                    effects.set(Effects::ALLOC, self.world.result_of_builtin(id).may_be(Kinds::COUNTED));
                    effects
                        .set(Effects::CALL_UNKNOWN, self.world.library[id].flags.contains(BuiltinFlags::READS_CALLER));
                    effects
                }
                Resolved::User { .. } => Effects::THROW,
                Resolved::Unknown => CALLS,
            },
            Callee::New { class, .. } | Callee::Static { class, .. } => {
                let mut effects = if self.world.resolve(class, scope).is_some() { Effects::THROW } else { CALLS };
                effects.set(Effects::ALLOC, matches!(callee, Callee::New { .. }));
                effects
            }
            Callee::Method { .. } | Callee::Value(_) => CALLS,
        }
    }
}
