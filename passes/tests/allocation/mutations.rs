//! Every part of an allocation is changed and the whole sealed again, and the verifier must say what is wrong.

use sengi_dialects::pattern::Source;
use sengi_dialects::physical::{Epilogue, Op};
use sengi_dialects::target::x86_64::Register;
use sengi_dialects::word::Width::{Float, Word};
use sengi_dialects::{Function, Has, Value};
use sengi_passes::physical::allocation::Totals;
use sengi_passes::physical::policy::{Excess, Limit, Policy};
use sengi_passes::physical::seal::Evidence;
use sengi_passes::physical::verify_allocation::verify_allocation;

use crate::builder::{POLICIES, allocated, sources};
use crate::random::random_function;
use crate::x86_64::{Allocation, Builder, Dispatch, Edge, Location, Region, Selected, Step};

type Mutation = (&'static str, fn(&mut Allocation));

/// A loop with a cycle, an immediate and spills, and then one with words and a float that live across a call.
fn sample() -> Function<Selected> {
    let mut builder = Builder::new();
    builder.parameters(builder.0.func.entry, &[Word]);
    builder.repeat(&[Word; 16], |builder, state| {
        builder.store(&state[..2]);
        [sources(&[state[1], state[0]]), vec![Source::Integer(7)], sources(&state[3..])].concat()
    });
    builder.repeat(&[Word, Float], |builder, state| {
        builder.store(&state.repeat(2));
        builder.call(sources(state), &[]);
        sources(state)
    });
    builder.finish()
}

fn complaint(mut allocation: Allocation) -> String {
    allocation.seal = Evidence::of(&allocation).digest();
    verify_allocation(allocation).map_or_else(|violation| violation.0, |_| "accepted".to_owned())
}

fn check(policies: &[Policy], mutations: &[Mutation]) {
    for &policy in policies {
        for (index, (expected, mutate)) in mutations.iter().enumerate() {
            let mut allocation = allocated(sample(), policy);
            mutate(&mut allocation);
            let complaint = complaint(allocation);
            assert!(complaint.contains(expected), "{policy}, mutation {index}: {complaint}");
        }
    }
}

fn schedules(allocation: &mut Allocation) -> impl Iterator<Item = &mut Vec<Step>> {
    allocation.func.insts_mut().flat_map(|inst| match &mut inst.op {
        Op::Edge(Edge { moves, .. }) | Op::Epilogue(Epilogue { moves, .. }) => vec![&mut moves.0],
        Op::Dispatch(Dispatch { before, after, .. }) => vec![&mut before.0, &mut after.0],
        _ => Vec::new(),
    })
}

/// A park, two copies and an immediate.
fn cycle(allocation: &mut Allocation) -> &mut Vec<Step> {
    schedules(allocation)
        .find(|steps| matches!(steps[..], [Step::Park { .. }, _, _, Step::Materialize { .. }]))
        .unwrap()
}

fn target(step: &mut Step) -> &mut Location {
    let (Step::Copy { to, .. } | Step::Materialize { to, .. }) = step else { panic!("a park has no target") };
    to
}

fn call(allocation: &mut Allocation) -> &mut Dispatch {
    let dispatch = |op| if let &mut Op::Dispatch(ref mut call) = op { Some(call) } else { None };
    allocation.func.insts_mut().map(|inst| &mut inst.op).find_map(dispatch).unwrap()
}

/// The parameters of the first loop.
fn state(allocation: &Allocation) -> Vec<Value> {
    allocation.func.blocks.iter().map(|(_, block)| block.parameters.clone()).find(|it| it.len() == 16).unwrap()
}

fn move_home(allocation: &mut Allocation, position: usize, home: Location) {
    let value = state(allocation)[position];
    allocation.func.values[value] = home;
}

fn region(allocation: &mut Allocation) -> &mut Region {
    &mut allocation.regions[0]
}

#[test]
fn the_seal_covers_what_is_not_sealed_again() {
    let mutations: [fn(&mut Allocation); 4] =
        [|it| it.seal.0[31] ^= 1, |it| it.slots += 1, |it| it.input.0[0] ^= 1, |it| cycle(it).swap(1, 2)];
    for (policy, mutate) in POLICIES.into_iter().flat_map(|policy| mutations.map(|mutate| (policy, mutate))) {
        let mut allocation = allocated(sample(), policy);
        mutate(&mut allocation);
        assert_eq!(verify_allocation(allocation).err().unwrap().0, "the seal is broken");
    }
}

#[test]
fn provenance() {
    const FOREIGN: &str = "not an allocation of its input";
    check(
        &POLICIES,
        &[
            ("accepted", |_| ()),
            (FOREIGN, |it| it.input.0[0] ^= 1),
            (FOREIGN, |it| it.func.name = "other".into()),
            (FOREIGN, |it| it.func.frame_size += 8),
            (FOREIGN, |it| call(it).arguments.reverse()),
            (FOREIGN, |it| {
                for (_, width) in &mut it.widths {
                    *width = Word;
                }
            }),
            (FOREIGN, |it| {
                for (_, block) in &mut it.func.blocks {
                    block.insts.truncate(16);
                }
            }),
        ],
    );
}

#[test]
fn policy_and_limits() {
    check(
        &POLICIES,
        &[
            ("no ground", |it| it.fallback = Some(Excess { limit: Limit::Steps, found: 16_384 })),
            ("no ground", |it| it.fallback = Some(Excess { limit: Limit::Locations, found: 257 })),
        ],
    );
    check(
        &[Policy::Full],
        &[
            ("cannot live in", |it| it.policy = Policy::TailBank),
            ("no ground", |it| it.fallback = Some(Excess { limit: Limit::Steps, found: 16_385 })),
            ("cannot live in", |it| it.refusal = Some(Excess { limit: Limit::FullWork, found: 10_000_001 })),
            ("has no regions", |it| it.regions = allocated(sample(), Policy::TailBank).regions),
        ],
    );
    check(
        &[Policy::TailBank],
        &[
            ("has no regions", |it| it.policy = Policy::Full),
            ("has no regions", |it| it.fallback = Some(Excess { limit: Limit::Steps, found: 16_385 })),
            ("refuses only regions", |it| it.refusal = Some(Excess { limit: Limit::FullWork, found: 10_000_001 })),
        ],
    );
}

#[test]
fn homes_and_slots() {
    check(
        &POLICIES,
        &[
            ("cannot live in xmm3", |it| move_home(it, 0, Location::Register(Register::Xmm3))),
            ("cannot live in rax", |it| move_home(it, 0, Location::Register(Register::Rax))),
            ("cannot live in rbp", |it| move_home(it, 0, Location::Register(Register::Rbp))),
            ("cannot live in out0", |it| move_home(it, 0, Location::Outgoing(0))),
            ("cannot live in rsi", |it| {
                *it.func.values.iter_mut().next().unwrap().1 = Location::Register(Register::Rsi)
            }),
            ("cannot live in slot", |it| it.slots -= 1),
            ("slots that nothing uses", |it| it.slots += 1),
        ],
    );
    check(&[Policy::TailBank], &[("cannot live in rdi", |it| move_home(it, 0, Location::Register(Register::Rdi)))]);
}

/// Every value of one home goes to another, so only their interference is wrong.
#[test]
fn values_that_interfere_cannot_share_a_home() {
    for (position, other) in [(3, 4), (15, 14), (3, 15), (15, 3)] {
        let mut allocation = allocated(sample(), Policy::Full);
        let [old, new] = [position, other].map(|it| allocation.func.values[state(&allocation)[it]]);
        for (_, home) in allocation.func.values.iter_mut().skip(1).filter(|it| *it.1 == old) {
            *home = new;
        }
        let complaint = complaint(allocation);
        assert!(complaint.contains(&format!("is not in {new}")), "{complaint}");
    }
}

#[test]
fn regions() {
    check(
        &[Policy::TailBank],
        &[
            ("call-free parts", |it| drop(it.regions.pop())),
            ("call-free parts", |it| it.regions.push(it.regions[0].clone())),
            ("call-free parts", |it| _ = region(it).blocks.pop()),
            ("call-free parts", |it| it.regions[0].blocks.insert(0, it.func.entry)),
            ("locations", |it| _ = region(it).locations.pop()),
            ("locations", |it| region(it).locations.swap(6, 7)),
            ("locations", |it| region(it).locations[0].degree -= 1),
            ("locations", |it| region(it).locations[0].occurrences += 1),
            ("locations", |it| region(it).locations[0].location.width = Float),
            ("locations", |it| move_home(it, 15, it.func.values[state(it)[14]])),
            ("pressure", |it| region(it).pressure[0] -= 1),
            ("pressure", |it| region(it).pressure[1] += 1),
            ("refusal", |it| region(it).refusal = Some(Excess { limit: Limit::Locations, found: 257 })),
            ("lanes", |it| _ = region(it).lanes.0.pop()),
            ("lanes", |it| region(it).lanes.0[0].1 = Register::Rsi),
            ("lanes", |it| region(it).lanes.0[0].1 = Register::Xmm3),
            ("lanes", |it| region(it).lanes.0[4].0 = region(it).locations[5].location),
        ],
    );
}

#[test]
fn schedules_of_moves() {
    check(
        &POLICIES,
        &[
            ("is stale", |it| drop(cycle(it).remove(0))),
            ("is stale", |it| {
                let Step::Copy { from, .. } = cycle(it)[2] else { panic!("the cycle ends in a copy") };
                cycle(it).push(Step::Copy { to: Location::Outgoing(0), from });
            }),
            ("never taken", |it| drop(cycle(it).remove(2))),
            ("is not in", |it| drop(cycle(it).remove(1))),
            ("is not in", |it| cycle(it).swap(0, 1)),
            ("is not in", |it| cycle(it).swap(1, 2)),
            ("7 is not in", |it| cycle(it).truncate(3)),
            ("written twice", |it| cycle(it).extend_from_within(3..)),
            ("written twice", |it| {
                let park = cycle(it)[0].clone();
                cycle(it).insert(0, park);
            }),
            ("not the scratch register", |it| {
                let Step::Park { scratch, .. } = &mut cycle(it)[0] else { panic!("the cycle starts with a park") };
                *scratch = Register::Rcx;
            }),
            ("xmm1 cannot take", |it| *target(&mut cycle(it)[1]) = Location::Register(Register::Xmm1)),
            ("rsp cannot take", |it| *target(&mut cycle(it)[3]) = Location::Register(Register::Rsp)),
            ("slot99 cannot take", |it| *target(&mut cycle(it)[3]) = Location::Slot(99)),
            ("is not in slot", |it| {
                let to = it.func.values[state(it)[15]];
                cycle(it).push(Step::Materialize { to, source: Source::Float(0) });
            }),
            ("not a constant", |it| {
                let source = Source::Value(state(it)[0]);
                cycle(it).push(Step::Materialize { to: Location::Outgoing(0), source });
            }),
            ("is not in rdi", |it| {
                call(it).before.0.retain_mut(|step| *target(step) != Location::Register(Register::Rdi))
            }),
        ],
    );
}

#[test]
fn preservation_and_clobbers() {
    check(
        &[Policy::Full],
        &[
            ("not the callee-saved ones in use", |it| _ = it.preserved.pop()),
            ("not the callee-saved ones in use", |it| it.preserved.reverse()),
            ("the caller's rbx is not in kept0", |it| drop(schedules(it).next().unwrap().remove(0))),
            ("the caller's rbx is not in rbx", |it| {
                let restores_rbx = |step: &Step| matches!(step, Step::Copy { from: Location::Kept(0), .. });
                for steps in schedules(it) {
                    steps.retain(|step| !restores_rbx(step));
                }
            }),
            ("kept0 cannot take", |it| {
                cycle(it).push(Step::Materialize { to: Location::Kept(0), source: Source::Integer(0) })
            }),
            ("is not in xmm", |it| call(it).after.0.clear()),
            ("is stale", |it| call(it).before.0.retain_mut(|step| !matches!(target(step), Location::Slot(_)))),
        ],
    );
    check(
        &[Policy::TailBank],
        &[
            ("not the callee-saved ones in use", |it| it.preserved.push(Register::Rbx)),
            ("rbx cannot take", |it| *target(&mut cycle(it)[3]) = Location::Register(Register::Rbx)),
        ],
    );
}

#[test]
fn each_total() {
    let totals: [fn(&mut Totals) -> &mut u64; 11] = [
        |it| &mut it.locations,
        |it| &mut it.registers,
        |it| &mut it.spills,
        |it| &mut it.interference_pairs,
        |it| &mut it.moves,
        |it| &mut it.frame_loads,
        |it| &mut it.frame_stores,
        |it| &mut it.immediates,
        |it| &mut it.scratch_saves,
        |it| &mut it.work,
        |it| &mut it.byte_bound,
    ];
    for (policy, total) in POLICIES.into_iter().flat_map(|policy| totals.map(|total| (policy, total))) {
        for change in [-1, 1] {
            let mut allocation = allocated(sample(), policy);
            *total(&mut allocation.totals) = total(&mut allocation.totals).strict_add_signed(change);
            assert!(complaint(allocation).starts_with("the totals should be"));
        }
    }
}

/// The replay itself must object. Blocks that call are left out, since a call may leave a value where it is wanted.
#[test]
fn any_step_missing_from_a_random_edge() {
    let mut tried = 0;
    for (policy, seed) in POLICIES.into_iter().flat_map(|policy| (0..200).map(move |seed| (policy, seed))) {
        let mut allocation: Allocation = allocated(random_function(seed), policy);
        let mut rng = fastrand::Rng::with_seed(seed);
        let blocks = allocation.func.blocks.iter_mut().map(|(_, block)| &mut block.insts);
        let ends = blocks.filter(|insts| insts.iter().all(|inst| inst.get::<Dispatch>().is_none())).flatten();
        let edges = ends.filter_map(|inst| Has::<Edge>::get_mut(&mut inst.op)).filter(|edge| !edge.moves.0.is_empty());
        let Some(edge) = rng.choice(edges.collect::<Vec<_>>()) else { continue };
        edge.moves.0.remove(rng.usize(..edge.moves.0.len()));
        let complaint = complaint(allocation);
        let is_apt = [" is not in ", " is stale ", " never taken "].iter().any(|reason| complaint.contains(reason));
        assert!(is_apt, "{policy}, seed {seed}: {complaint}");
        tried += 1;
    }
    assert!(tried > 300, "{tried}");
}
