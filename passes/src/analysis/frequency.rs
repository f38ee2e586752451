//! Guesses how often each function's nodes run, to rank the functions by.
//!
//! Every function is taken to be called once from outside, since real programs call much by computed names. A call adds its caller's
//! count to its callee's: more inside a loop, less under a condition, and in shares where a method's name has several bearers. Only
//! short chains of calls count, or the most tangled recursion would outweigh all else.
//!
//! On WordPress, the best 30% of the code by this guess takes two thirds of the time.

use sengi_abi::declaration::FunctionId;
use sengi_dialects::mir::{Body, Callee, Kind, Node};

use super::world::World;
use crate::mir::infer_types::likely_callee;

const LONGEST_CHAIN: usize = 3;
const ROUNDS_OF_A_LOOP: f32 = 6.0;
/// What two loops make of a count. Deeper ones seldom make more.
const MOST_ROUNDS: f32 = ROUNDS_OF_A_LOOP * ROUNDS_OF_A_LOOP;
const SHARE_OF_A_BRANCH: f32 = 0.6;
/// What three conditions leave of one.
const LEAST_SHARE: f32 = SHARE_OF_A_BRANCH * SHARE_OF_A_BRANCH * SHARE_OF_A_BRANCH;

/// For each of the bodies, in their order. Calls of any other count for nothing.
pub fn frequencies(bodies: &[&Body<'_>], world: &World) -> Vec<f32> {
    let mut positions = vec![None; world.declarations.functions.len()];
    for (position, body) in bodies.iter().enumerate() {
        positions[body.function.index()] = Some(position);
    }
    let survey = |body: &&Body<'_>| {
        let mut survey =
            Survey { function: body.function, world, positions: &positions, calls: Vec::new(), steps: 0.0 };
        survey.visit(body.code, 1.0, 1.0);
        survey
    };
    let surveys: Vec<_> = bodies.iter().map(survey).collect();

    let mut counts = vec![1.0; bodies.len()];
    for _ in 0..LONGEST_CHAIN {
        let mut next = vec![1.0; bodies.len()];
        for (survey, count) in surveys.iter().zip(counts) {
            for &(callee, times) in &survey.calls {
                next[callee] += count * times;
            }
        }
        counts = next;
    }
    let per_node = |(position, body): (usize, &&Body<'_>)| {
        counts[position] * surveys[position].steps / body.inventory.nodes as f32
    };
    bodies.iter().enumerate().map(per_node).collect()
}

/// What one call of a function does.
struct Survey<'a> {
    function: FunctionId,
    world: &'a World,
    /// By function id: where it is among the bodies.
    positions: &'a [Option<usize>],
    /// Each callee's position, and how often it is called.
    calls: Vec<(usize, f32)>,
    /// Its nodes, of which one in a loop counts several times.
    steps: f32,
}

impl Survey<'_> {
    fn visit(&mut self, node: &Node<'_>, rounds: f32, share: f32) {
        self.steps += rounds.min(ROUNDS_OF_A_LOOP);
        let (more_rounds, less) =
            ((rounds * ROUNDS_OF_A_LOOP).min(MOST_ROUNDS), (share * SHARE_OF_A_BRANCH).max(LEAST_SHARE));
        match &node.kind {
            Kind::Throw(_) => {}
            Kind::If { condition, then, otherwise } => {
                self.visit(condition, rounds, share);
                self.visit(then, rounds, less);
                self.visit(otherwise, rounds, less);
            }
            Kind::Foreach { subject, body, .. } => {
                self.visit(subject, rounds, share);
                self.visit(body, more_rounds, share);
            }
            Kind::Loop { .. } => node.for_children(|child| self.visit(child, more_rounds, share)),
            Kind::Switch { .. } | Kind::Match { .. } => {
                node.for_children(|child| self.visit(child, rounds, LEAST_SHARE))
            }
            kind => {
                self.note_callees(kind, rounds * share);
                node.for_children(|child| self.visit(child, rounds, share));
            }
        }
    }

    fn note_callees(&mut self, kind: &Kind<'_>, times: f32) {
        let world = self.world;
        match kind {
            Kind::Closure { function, .. } => self.share_among(&[*function], times),
            Kind::Call { callee, .. } if let Some(only) = likely_callee(callee, self.function, world) => {
                self.share_among(&[only], times)
            }
            Kind::Call { callee: Callee::Method { name, .. } | Callee::Static { name, .. }, .. } => {
                self.share_among(name.kind.string().map_or(&[], |name| world.functions.likely_methods(name)), times)
            }
            _ => {}
        }
    }

    fn share_among(&mut self, callees: &[FunctionId], times: f32) {
        /// Each of more would get next to nothing, and listing them all would take time with the square of the program.
        const MOST_BEARERS: usize = 64;
        if callees.len() > MOST_BEARERS {
            return;
        }
        let others = callees.iter().filter(|&&callee| callee != self.function);
        let present = others.filter_map(|callee| self.positions[callee.index()]);
        let share = times / present.clone().count() as f32;
        self.calls.extend(present.map(|position| (position, share)));
    }
}
