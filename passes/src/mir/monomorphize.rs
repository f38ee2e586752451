//! Copies a function for each shape of arguments that its hot callers are predicted to pass, as `f$mono$p0_vec_int`.
//!
//! ```text
//! first([1]);          first$mono$p0_vec_int([1]);
//! first([0.5]);   =>   first$mono$p0_vec_float([0.5]);
//! ```
//!
//! A copy has a direct entry: its arguments arrive in registers, unboxed where their kind is fixed, and it can be
//! inlined. The call tests its arguments and falls back to the generic entry, so a wrong prediction costs only time.

use rustc_hash::FxHashMap;
use sengi_abi::declaration::{FunctionFlags, FunctionId, Passing, Role};
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Argument, Body, BodyId, Callee, ClassRef, Kind, Module, Node, Tally};
use sengi_dialects::print::Show;
use sengi_dialects::types::Type;

use super::infer_types::{Summaries, Typed, infer_body, likely_callee, settle};
use super::proofs::inspects_arguments;
use crate::analysis::bulk::is_large;
use crate::analysis::world::World;

/// In nodes. A larger function spends little of its time on being called.
const LARGEST_COPY: usize = 1500;
/// The same, in a large program, for one that mostly calls others, whose copy would save little but its own call.
const LARGEST_CALLING_COPY: usize = 120;
/// A call that a profile has counted so often is taken to be hot.
const FEWEST_HOT_CALLS: u64 = 50;
/// Each further copy serves fewer calls, and costs as much.
const MOST_COPIES_OF_ONE: usize = 4;
/// All copies together may have this many nodes, and a quarter as many as the program.
const BASE_BUDGET: usize = 8000;

/// The state of a module that has all the bodies that it will get, and whose calls name the copies to try.
pub struct Copied(());

impl Copied {
    /// No copies: every call goes to a generic entry.
    pub fn none(module: Module<'_, Typed>) -> Module<'_, Copied> {
        module.advance(|_, _| Copied(()))
    }
}

pub fn monomorphize<'m>(module: Module<'m, Typed>, world: &World) -> Module<'m, Copied> {
    module.advance(|module, Typed(summaries)| {
        add_copies(module, summaries, world);
        Copied(())
    })
}

fn add_copies(module: &mut Module<'_>, mut summaries: Summaries, world: &World) {
    let (count, is_large) = (module.bodies.len(), is_large(module, world));
    let hot = module.bodies.iter().enumerate().filter(|(_, body)| !body.is_cold());
    let originals = hot.map(|(index, body)| (body.function, survey(index, body, is_large, world))).collect();
    let budget = BASE_BUDGET + module.bodies.iter().map(|body| body.inventory.nodes).sum::<usize>() / 4;
    let mut planner = Planner { world, originals, budget, planned: Vec::new(), first_id: count };

    // Copies are appended, and so get their turn.
    let mut index = 0;
    while let Some(body) = module.bodies.get_mut(index) {
        // The prelude's generic entries are compiled already.
        let is_precompiled = body.specialized.is_none() && world.declarations.unit_of(body.function).is_prelude;
        if !is_precompiled && !body.is_cold() {
            planner.visit(body.code, body.function, body.specialized.is_some());
        }
        while let Some((function, arguments)) = planner.planned.get(module.bodies.len() - count) {
            let Original { body, copies, .. } = &planner.originals[function];
            let (original, earlier) =
                (&module.bodies[*body], copies.partition_point(|&copy| count + copy < module.bodies.len()));
            let mut copy = original.deep_clone(symbol(original, arguments, earlier, world).into(), module.nodes);
            for local in &mut copy.locals {
                local.ty = Type::NEVER;
            }
            (copy.returns, copy.specialized) = (Type::NEVER, Some(arguments.clone()));
            infer_body(&mut copy, module.bodies.len(), &mut summaries, world);
            module.bodies.push(copy);
        }
        index += 1;
    }
    if module.bodies.len() > count {
        settle(module, &mut summaries, world);
    }
}

/// What decides whether a function is worth copying.
struct Original {
    body: usize,
    size: usize,
    /// Whether a copy can gain enough for its size.
    is_promising: bool,
    /// Whether it loops or recurses, so that even one call may spend long in it.
    repeats: bool,
    /// Whether it needs its arguments as the generic entry gets them.
    inspects_arguments: bool,
    /// Positions in [`Planner::planned`].
    copies: Vec<usize>,
}

fn is_loop(node: &Node<'_>) -> bool {
    matches!(node.kind, Kind::Loop { .. } | Kind::Foreach { .. })
}

fn survey(index: usize, body: &Body<'_>, is_in_large_program: bool, world: &World) -> Original {
    let mut repeats = false;
    body.for_nodes(|node| {
        let recurses = |callee| likely_callee(callee, body.function, world) == Some(body.function);
        repeats |= is_loop(node) || matches!(&node.kind, Kind::Call { callee, .. } if recurses(callee));
    });
    let inventory = &body.inventory;
    let largest = if is_in_large_program && inventory.is_mostly_calls() { LARGEST_CALLING_COPY } else { LARGEST_COPY };
    Original {
        body: index,
        size: inventory.nodes,
        is_promising: inventory.nodes <= largest,
        repeats,
        inspects_arguments: inspects_arguments(body, world),
        copies: Vec::new(),
    }
}

/// `number` counts the copies of this function alone, so that a copy of another renames none.
fn symbol(original: &Body<'_>, arguments: &[Type], number: usize, world: &World) -> String {
    let describe = |(position, ty): (usize, &Type)| {
        let text = ty.show(&*world.declarations);
        let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
        format!("p{position}_{}", words.collect::<Vec<_>>().join("_"))
    };
    let symbol = original.symbol.to_string();
    let name = symbol.rsplit_once('#').map_or(&*symbol, |(name, _)| name);
    let shapes = arguments.iter().enumerate().map(describe).collect::<Vec<_>>().join("$");
    format!("{name}$mono${shapes}#{}.{number}", original.function)
}

struct Planner<'a> {
    world: &'a World,
    originals: FxHashMap<FunctionId, Original>,
    budget: usize,
    planned: Vec<(FunctionId, Vec<Type>)>,
    /// The body id of the first planned copy.
    first_id: usize,
}

impl Planner<'_> {
    fn visit(&mut self, node: &mut Node<'_>, caller: FunctionId, is_hot: bool) {
        if let Kind::Throw(_) = node.kind {
            return;
        }
        let is_hot = is_hot || is_loop(node);
        node.for_children_mut(|child| self.visit(child, caller, is_hot));
        let is_hot = if let Tally::Counted(count) = node.tally() { count >= FEWEST_HOT_CALLS } else { is_hot };
        if let Kind::Call { callee, arguments, copy } = &mut node.kind {
            let function = likely_callee(callee, caller, self.world);
            // Only once its constructor is inlined can an object be promoted.
            let is_hot = is_hot || (matches!(callee, Callee::New { class, .. } if self.may_promote(class, caller)));
            *copy = function.and_then(|function| self.copy_for(function, arguments, is_hot));
        }
    }

    /// A guarded `new` is only promoted in a fast copy, which code that is not hot is not worth.
    fn may_promote(&self, class: &ClassRef<'_>, caller: FunctionId) -> bool {
        let (classes, caller) = (&self.world.classes, self.world.declarations.function(caller));
        let is_plain = |class| classes.has_proved_lineage(class) && classes.plain_defaults(class).is_some();
        caller.role != Role::Script && classes.proved_referent(class, caller).is_some_and(is_plain)
    }

    fn copy_for(&mut self, function: FunctionId, arguments: &[Argument<'_>], is_hot: bool) -> Option<BodyId> {
        let shapes = self.shapes(function, arguments)?;
        let original = self.originals.get_mut(&function).filter(|original| !original.inspects_arguments)?;
        if let Some(&made) = original.copies.iter().find(|&&copy| self.planned[copy].1 == shapes) {
            return Some(BodyId((self.first_id + made) as u32));
        }
        let is_worthwhile = (is_hot || original.repeats) && original.is_promising;
        if !is_worthwhile || original.copies.len() == MOST_COPIES_OF_ONE {
            return None;
        }
        self.budget = self.budget.checked_sub(original.size)?;
        original.copies.push(self.planned.len());
        self.planned.push((function, shapes));
        Some(BodyId((self.first_id + self.planned.len() - 1) as u32))
    }

    /// The types to copy a function for, if a direct entry can serve this call.
    fn shapes(&self, id: FunctionId, arguments: &[Argument<'_>]) -> Option<Vec<Type>> {
        let function = self.world.declarations.function(id);
        let signature = &function.signature;
        let is_plain = !function.flags.intersects(FunctionFlags::GENERATOR | FunctionFlags::DYNAMIC_SCOPE)
            && signature.variadic().is_none()
            && (signature.required()..=signature.parameters.len()).contains(&arguments.len())
            && arguments.iter().all(|argument| argument.name.is_none() && !argument.spread);
        let shape = |(argument, parameter): (&Argument<'_>, &sengi_abi::declaration::Parameter)| {
            let declared = self.world.classes.likely_shape(parameter.declared.as_ref());
            match argument.value.ty() {
                ty if parameter.passing != Passing::Value => ty,
                ty if ty.kinds().single().is_some() && (declared.may_be(ty.kinds()) || ty.kinds() == Kinds::INT) => ty,
                _ => declared.into(),
            }
        };
        is_plain.then(|| arguments.iter().zip(&signature.parameters).map(shape).collect())
    }
}
