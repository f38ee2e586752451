//! Gives nodes the types and the counts that a [profile](sengi_abi::profile) has for them, and the functions that hardly
//! ran the cold form.
//!
//! Later passes take the types in place of their own predictions, copy and inline at the calls that ran often, and move the
//! branches that never did out of the way. All of that is guarded, so a stale profile costs only speed.

use rustc_hash::FxHashSet;
use sengi_abi::declaration::FunctionId;
use sengi_abi::profile::{Observation, Profile, Sole, Values};
use sengi_abi::tag::Kinds;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Body, Module, Tally};
use sengi_dialects::types::{Keys, Shape, Type};

use crate::analysis::hierarchy::Ancestry;
use crate::analysis::probes::{Subject, for_probes, key_of_calls};
use crate::analysis::world::World;

/// A function with fewer steps has not repeated itself. A real run may be far longer than the one that was profiled.
const FEWEST_HOT_STEPS: u64 = 24;

/// What the profile has for a function that ran.
pub struct Usage {
    pub function: FunctionId,
    pub calls: u64,
    /// The summed counts of its probes, which stand for its time. `None` if it has been edited since.
    pub steps: Option<u64>,
    /// The places that saw values of several kinds or classes, with their lines.
    pub varying: Vec<(u32, Subject, Observation)>,
}

pub fn apply_profile(module: &mut Module<'_>, profile: &Profile, world: &World) -> Vec<Usage> {
    let own = module.bodies.iter_mut().filter(|body| !world.declarations.unit_of(body.function).is_prelude);
    let (mut found, mut fitting) = (Vec::new(), FxHashSet::default());
    for body in own {
        let key = key_of_calls(body, &world.declarations);
        let Some(calls) = profile.0.get(&key) else {
            body.heat = Heat::Tepid;
            continue;
        };
        let usage = apply(body, calls.count, profile, world);
        if usage.steps.is_some() {
            fitting.insert(key);
        }
        found.push((key, body, usage));
    }
    let mut usages = Vec::new();
    for (key, body, usage) in found {
        // It has not changed. The calls were those of a namesake, such as another `autoload.php`.
        if usage.steps.is_none() && fitting.contains(&key) {
            body.heat = Heat::Tepid;
        } else {
            usages.push(usage);
        }
    }
    usages
}

fn apply(body: &mut Body<'_>, calls: u64, profile: &Profile, world: &World) -> Usage {
    let mut usage = Usage { function: body.function, calls, steps: None, varying: Vec::new() };
    for_probes(body, &world.declarations, |probe| {
        let observation = profile.0.get(&probe.key);
        if probe.subject == Subject::Body && observation.is_some() {
            usage.steps = Some(0);
        }
        let Some(steps) = &mut usage.steps else { return };
        let count = observation.map_or(0, |observation| observation.count);
        *steps = steps.saturating_add(count);
        *probe.tally = Tally::Counted(count);
        if let Some(observation) = observation.filter(|it| !it.values.kinds.is_empty()) {
            *probe.ty = type_of(observation, world);
            if observation.values.kinds.single().is_none() || observation.values.class == Sole::Several {
                usage.varying.push((probe.line, probe.subject, observation.clone()));
            }
        }
    });
    if let Some(steps) = usage.steps {
        body.tally = Tally::Counted(usage.calls);
        body.heat = if steps < FEWEST_HOT_STEPS { Heat::Tepid } else { Heat::Hot };
    }
    usage
}

fn type_of(Observation { values, keys, elements, .. }: &Observation, world: &World) -> Type {
    let others = plain_type(values, world).only(!Kinds::ARRAY);
    if !values.kinds.contains(Kinds::ARRAY) {
        return others;
    }
    let keys = match keys {
        Sole::None => Keys::None,
        Sole::One(word) if word == "list" => Keys::List,
        Sole::One(word) if word == "ints" => Keys::Ints,
        Sole::One(_) => Keys::Strings,
        Sole::Several => Keys::Any,
    };
    // Only the first element was looked at, which says little about the others unless they make a list.
    let elements = if keys <= Keys::List { plain_type(elements, world) } else { Type::UNKNOWN };
    others.join(Type::array(keys, elements))
}

fn plain_type(values: &Values, world: &World) -> Type {
    let class =
        if let Sole::One(name) = &values.class { world.classes.likely_class(&name.as_str().into()) } else { None };
    let Some(class) = class else { return Shape::of(values.kinds).into() };
    Shape::of(values.kinds - Kinds::OBJECT).join(Shape::object(class)).into()
}
