//! Each limit, at its edge and one past it.

use sengi_dialects::Function;
use sengi_dialects::pattern::Source;
use sengi_dialects::word::Width::Word;
use sengi_passes::physical::policy::{Excess, Limit, Policy};
use sengi_passes::physical::seal::Evidence;

use crate::builder::allocated;
use crate::x86_64::{Allocation, Builder, Selected};

/// Regions with so many locations each, and calls between them.
fn regions(sizes: &[usize]) -> Function<Selected> {
    let mut builder = Builder::new();
    for &size in sizes {
        let values = builder.load(&vec![Word; size]);
        builder.store(&values);
        builder.next_block();
        builder.call(Vec::new(), &[]);
        builder.next_block();
    }
    builder.finish()
}

/// So many values that are live through so many blocks, and then so many instructions more.
fn long_lives(values: usize, blocks: usize, padding: u64) -> Function<Selected> {
    let mut builder = Builder::new();
    let values = builder.load(&vec![Word; values]);
    for _ in 0..blocks {
        builder.next_block();
    }
    for _ in 0..padding {
        builder.tick();
    }
    builder.store(&values);
    builder.finish()
}

/// `build` gives a function that has so much more than the limit allows.
fn check_function_limit(
    limit: Limit,
    most: u64,
    figure: fn(&Allocation) -> u64,
    build: impl Fn(u64) -> Function<Selected>,
) {
    let within = allocated(build(0), Policy::TailBank);
    assert_eq!((within.fallback, figure(&within)), (None, most));

    let (past, full) = (allocated(build(1), Policy::TailBank), allocated(build(1), Policy::Full));
    assert_eq!(past.fallback, Some(Excess { limit, found: most + 1 }));
    assert!(past.to_string().contains(&format!("fell back to full: {} {limit} are more than {most}", most + 1)));
    assert!(
        past.regions.is_empty() && past.func.values.iter().eq(full.func.values.iter()) && past.totals == full.totals
    );
}

#[test]
fn a_region_of_too_many_locations_is_refused_whole_and_alone() {
    let allocation = allocated(regions(&[256, 257, 3]), Policy::TailBank);
    let shapes: Vec<_> =
        allocation.regions.iter().map(|it| (it.locations.len(), it.lanes.0.len(), it.refusal)).collect();
    let refusal = Some(Excess { limit: Limit::Locations, found: 257 });
    assert_eq!(shapes, [(256, 5, None), (257, 0, refusal), (3, 3, None), (0, 0, None)]);
    assert!(allocation.to_string().contains("refused: 257 locations are more than 256"));
}

#[test]
fn interference_pairs() {
    // 32,640 + 120 + 6 + 1 + 1
    let build = |more| regions(&[256, 16, 4, 2, 2, 1 + more as usize]);
    check_function_limit(Limit::Pairs, 32_768, |it| it.totals.interference_pairs, build);
}

#[test]
fn steps() {
    check_function_limit(
        Limit::Steps,
        16_384,
        |it| it.totals.steps(),
        |more| {
            let mut builder = Builder::new();
            builder.call(vec![Source::Integer(0); 16_384 + more as usize], &[]);
            builder.finish()
        },
    );
}

#[test]
fn work() {
    // 997,000 for the lives, 2,000 loads and stores, 998 jumps and a return. The region is refused, so has no pairs.
    check_function_limit(Limit::Work, 1_000_000, |it| it.totals.work, |more| long_lives(1000, 997, 1 + more));
}

#[test]
fn evidence() {
    let named = |length: u64| Function { name: "f".repeat(length as usize).into(), ..regions(&[3]) };
    let rest = Evidence::of(&allocated(named(0), Policy::TailBank)).size();
    check_function_limit(
        Limit::Evidence,
        16 << 20,
        |it| Evidence::of(it).size(),
        |more| named((16 << 20) - rest + more),
    );
}

#[test]
fn full_leaves_a_function_of_too_much_work_in_its_frame() {
    // 9,990,000 for the lives, 6,000 loads and stores, 3,331 jumps and a return.
    let [within, past] = [668, 669].map(|padding| allocated(long_lives(3000, 3330, padding), Policy::Full));
    assert_eq!((within.totals.work, within.refusal, within.totals.registers), (10_000_000, None, 12));
    assert_eq!((past.refusal, past.totals.registers), (Some(Excess { limit: Limit::FullWork, found: 10_000_001 }), 0));
    assert!(past.to_string().contains("refused: 10000001 work units are more than 10000000"));
}
