//! The chain, from `mir` to machine code. Each pass takes what the one before gives, or it does not compile.
//!
//! [`compile`] is the whole of it. The functions after it are its stretches, for whoever wants to stop between two.

use sengi_abi::architecture::Architecture;
use sengi_dialects::mir::Module;
use sengi_dialects::target::{AArch64, X86_64};
use sengi_dialects::{Escape, Function, Low, Machine, MemOps, Ssa};

pub use self::fault::{Fault, contained};
pub use self::flow::{Dump, Flow, Report, Run, Stage};
pub use self::inspect::Inspect;
pub use self::neighbours::Neighbours;
pub use self::plan::{Guide, Insertion, Insertions, MirInsertion, Observer, Plan, Store};
use crate::analysis::summaries::Summaries;
use crate::escape::apply_memory_mode::apply_memory_mode;
use crate::escape::{infer_alloc_kind::infer_alloc_kind, infer_ownership::infer_ownership};
use crate::generic::{
    const_fold::const_fold, cse::cse, dead_code::dead_code, hoist::hoist, simplify_cfg::simplify_cfg,
};
use crate::low::{classify_allocs::classify_allocs, promote_allocs::promote_allocs};
use crate::low::{convert_ifs::convert_ifs, decide_tests::decide_tests, form_switches::form_switches};
use crate::low::{
    expand_values::expand_values, indirect_symbols::indirect_symbols, select_instructions::select_instructions,
};
use crate::machine::encode::{Code, Survey, encode};
use crate::machine::{lay_out_frames::lay_out_frames, peephole::peephole};
use crate::memops::{
    elide_checks::elide_checks, elide_refcounts::elide_refcounts, insert_memory_ops::insert_memory_ops,
    lower_generators::lower_generators,
};
use crate::mir::frame_locals::frame_locals;
use crate::mir::infer_effects::{Final, infer_effects};
use crate::mir::infer_types::{Typed, infer_types};
use crate::mir::monomorphize::{Copied, monomorphize};
use crate::mir::reflect_analysis::{Reflected, reflect_analysis};
use crate::mir::{apply_profile::apply_profile, estimate_heat::estimate_heat, place_probes::place_probes};
use crate::mir::{dead_store::dead_store, demote_char_locals::demote_char_locals, fuse_split_join::fuse_split_join};
use crate::mir::{
    inline_closures::inline_closures, localize_globals::localize_globals, narrow_returns::narrow_returns,
};
use crate::physical::{allocate::allocate, verify_allocation::verify_allocation};
use crate::selected::order_blocks::order_blocks;
use crate::ssa::build_ssa::{Callees, FinalBody, build_ssa, take_apart};
use crate::ssa::infer_lifetimes::{WithLifetimes, infer_lifetimes};
use crate::ssa::inline_known_closures::{SmallClosures, inline_known_closures};
use crate::ssa::inline_small::{Inlinable, drop_uncalled, inline_small};
use crate::ssa::split_results::{SplitResults, split_results};
use crate::ssa::stage::{Built, Inlined, Staged};
use crate::ssa::{classify_escapes::classify_escapes, infer_encodings::infer_encodings, promote::promote};
use crate::ssa::{forward_slots::forward_slots, shorten_lifetimes::shorten_lifetimes, use_encodings::use_encodings};
use crate::ssa::{peel_loops::peel_loops, ranges::ranges, refine_types::refine_types, specialize::specialize};
use crate::target::Backend;
use crate::{low, mir, ssa};

mod fault;
mod flow;
mod inspect;
mod neighbours;
mod plan;

/// The machine code of every function that the module needs.
///
/// Hot functions wait for each other once, in [`inline`]. Any other goes all the way at once, while it is in the processor's cache.
pub fn compile(run: &Run<'_>, module: Module<'_, Final>) -> Result<Vec<Code>, Fault> {
    let (bodies, callees) = take_apart(module, run.world, run.plan.form);
    let (alone, together) = bodies.into_iter().partition(|body| run.goes_alone(body.body()));

    let (functions, neighbours) =
        inline(run, run.each(together, |body| to_ssa(body, &callees).map(Staged::compacted))?)?;
    let mut code = run.each(functions, |func| {
        let neighbours = func.peek(|func| neighbours.around(func.func()));
        func.unless_stored(&neighbours, |func| finish(func, &neighbours))
    })?;
    code.extend(run.each(alone, |body| {
        let declaration = body.peek(|body| Some(run.world.declarations.function(body.body().function)));
        body.unless_stored(&declaration.map(|own| (&own.name, own.lines)), |body| {
            finish(to_ssa(body, &callees).map(Staged::without_inlining), &Neighbours::default())
        })
    })?);
    Ok(code)
}

fn finish<'r>(func: Flow<'r, Staged<Inlined>>, neighbours: &Neighbours) -> Flow<'r, Code> {
    to_code(optimize_low(to_low(to_memops(to_escape(optimize(func, neighbours), neighbours)))))
}

/// The passes over the whole module, which come before [`compile`].
pub fn finish_mir<'m>(flow: Flow<'_, Module<'m>>) -> Result<Module<'m, Final>, Fault> {
    let (world, plan) = (flow.run().world, flow.run().plan);
    tell_heat(flow.inserting_on_mir(&plan.insertions.mir))
        .each_body("const-fold", |body| mir::const_fold::const_fold(body, world))
        .in_place("localize-globals", |module| localize_globals(module, world))
        .each_hot_body("dead-store", |body| dead_store(body, world))
        .in_place("inline-closures", |module| inline_closures(module, world))
        .each_growing_hot_body("fuse-split-join", |body, nodes| fuse_split_join(body, nodes, world))
        .either("infer-types", |module| infer_types(module, world), |module| Typed::blank(module, world))
        .each_hot_body("narrow-returns", |body| narrow_returns(body, world))
        .either("monomorphize", |module| monomorphize(module, world), Copied::none)
        .in_place("demote-char-locals", |module| demote_char_locals(module, world))
        .either("reflect-analysis", |module| reflect_analysis(module, world), Reflected::everything)
        .always_in_place("frame-locals", |module| frame_locals(module, world))
        .then("infer-effects", |module| infer_effects(module, world, plan.threads))
        .end()
}

/// Decides which functions get the cold form.
fn tell_heat<'r, 'm>(flow: Flow<'r, Module<'m>>) -> Flow<'r, Module<'m>> {
    let run = flow.run();
    match &run.plan.guide {
        Guide::None => flow,
        Guide::Source => flow.in_place("estimate-heat", |module| estimate_heat(module, run.world, run.plan.hot_budget)),
        Guide::Probes => flow.always_in_place("place-probes", |module| place_probes(module, run.world)),
        Guide::Profile(profile) => flow.always_in_place("apply-profile", |module| {
            run.observer.profiled(apply_profile(module, profile, run.world));
        }),
    }
}

/// Every body in `ssa`.
pub fn build(run: &Run<'_>, module: Module<'_, Final>) -> Result<Vec<Staged<Built>>, Fault> {
    let (bodies, callees) = take_apart(module, run.world, run.plan.form);
    run.each(bodies, |body| to_ssa(body, &callees))
}

fn to_ssa<'r>(body: Flow<'r, FinalBody<'_>>, callees: &Callees) -> Flow<'r, Staged<Built>> {
    let run = body.run();
    let (world, plan) = (run.world, run.plan);
    body.then("build-ssa", |body| build_ssa(body, callees, world, plan.form))
        .inspect(|func| run.observer.written(func.func()))
        .then("refine-types", |func| func.edit(|func| refine_types(func, &world.classes)))
        .simplified(["simplify-cfg", "fold", "dead-code"])
        .inserting(&plan.insertions.built)
        .inspect(|func| run.observer.built(func.func()))
}

/// The last step for which functions wait for each other. Those that nothing calls any more are left out.
pub fn inline(run: &Run<'_>, built: Vec<Staged<Built>>) -> Result<(Vec<Staged<Inlined>>, Neighbours), Fault> {
    let (world, plan) = (run.world, run.plan);
    let candidates = if plan.optimize { &built[..] } else { &[] };
    let summaries = Summaries::of(candidates.iter().map(Staged::func).collect(), world, plan.threads);
    let split = SplitResults::among(candidates, &summaries, &world.classes);
    let inlinable = Inlinable::among(candidates);
    let mut inlined = run.each(built, |func| {
        func.either("inline-small", |func| inline_small(func, &inlinable), Staged::<Built>::without_inlining)
            .map(Staged::compacted)
    })?;
    let closures = SmallClosures::among(if plan.optimize { &inlined } else { &[] }, world);
    inlined.retain(|func| !run.is_precompiled(func.func()));
    Ok((drop_uncalled(inlined), Neighbours { summaries, split, closures }))
}

/// The optional passes on `ssa`. From here each function goes on alone.
pub fn optimize<'r>(flow: Flow<'r, Staged<Inlined>>, neighbours: &Neighbours) -> Flow<'r, Function<Ssa>> {
    let (world, plan) = (flow.run().world, flow.run().plan);
    let classes = &world.classes;
    let optimized = |flow: Flow<'r, Staged<Inlined>>| {
        flow.editing("refine-inlined", |func| refine_types(func, classes))
            .simplified(["simplify-inlined", "fold-inlined", "dead-code-inlined"])
            .editing("shorten-lifetimes", shorten_lifetimes)
            .then("inline-known-closures", |func| inline_known_closures(func, &neighbours.closures, world))
            .then("split-results", |func| split_results(func, &neighbours.split))
            .then("specialize", |func| specialize(func, classes, &world.hints))
            .editing("refine-specialized", |func| refine_types(func, classes))
            .simplified(["simplify-specialized", "fold-specialized", "dead-code-specialized"])
            .editing("shorten-specialized", shorten_lifetimes)
            .editing("forward-slots", |func| forward_slots(func, classes))
            .editing("peel-loops", peel_loops)
            .editing("cse", cse)
            .editing("ranges", ranges)
            .editing("hoist", |func| hoist(func, ssa::fold_rules::may_run_anywhere))
            .then("classify-escapes", |func| classify_escapes(func, classes))
            .then("promote", |func| promote(func, classes))
            .then("infer-encodings", infer_encodings)
            .then("use-encodings", |func| use_encodings(func, &world.library))
    };
    flow.when_optimizing(optimized, Staged::finish).inserting(&plan.insertions.ssa)
}

/// Decides where each value lives.
pub fn to_escape<'r>(flow: Flow<'r, Function<Ssa>>, neighbours: &Neighbours) -> Flow<'r, WithLifetimes<Escape>> {
    let (run, summaries) = (flow.run(), &neighbours.summaries);
    let classes = &run.world.classes;
    flow.then("infer-lifetimes", |func| infer_lifetimes(func, summaries, classes))
        .then("infer-alloc-kind", infer_alloc_kind)
        .then("apply-memory-mode", |func| apply_memory_mode(func, run.plan.memory, summaries, classes))
        .inserting(&run.plan.insertions.escape)
        .inspect(|func| run.observer.placed(func.func()))
}

/// Decides who owns each value, and spells that out.
pub fn to_memops(flow: Flow<'_, WithLifetimes<Escape>>) -> Flow<'_, Function<MemOps>> {
    let plan = flow.run().plan;
    flow.then("infer-ownership", infer_ownership)
        .then("insert-memory-ops", insert_memory_ops)
        .optionally("elide-refcounts", elide_refcounts)
        .optionally("elide-checks", elide_checks)
        .inserting(&plan.insertions.memops)
}

/// Leaves PHP behind.
pub fn to_low(flow: Flow<'_, Function<MemOps>>) -> Flow<'_, Function<Low>> {
    let world = flow.run().world;
    flow.then("lower-generators", lower_generators).then("expand-values", |func| expand_values(func, world))
}

/// The optional passes on `low`.
pub fn optimize_low<'r>(flow: Flow<'r, Function<Low>>) -> Flow<'r, Function<Low>> {
    let plan = flow.run().plan;
    let optimized = |flow: Flow<'r, Function<Low>>| {
        flow.then("fold-low", |func| const_fold(func, &low::fold_rules::Rules))
            .then("simplify-low", simplify_cfg)
            .then("classify-allocs", classify_allocs)
            .then("promote-allocs", promote_allocs)
            .then("cse-low", cse)
            .then("decide-tests", decide_tests)
            .then("simplify-decided", simplify_cfg)
            .then("fold-decided", |func| simplify_cfg(const_fold(func, &low::fold_rules::Rules)))
            .then("dead-code-low", dead_code)
            .then("form-switches", form_switches)
            .then("convert-ifs", convert_ifs)
            .then("hoist-low", |func| hoist(func, low::fold_rules::is_worth_hoisting))
    };
    flow.when_optimizing(optimized, |func| func).inserting(&plan.insertions.low)
}

/// The back end.
pub fn to_machine<T: Backend>(flow: Flow<'_, Function<Low>>) -> Flow<'_, Function<Machine<T>>> {
    let policy = flow.run().plan.alloc_policy;
    flow.then("select-instructions", select_instructions)
        .then("order-blocks", order_blocks)
        .then("allocate", |func| allocate(func, policy))
        .checked("verify-allocation", verify_allocation)
        .then("lay-out-frames", lay_out_frames)
        .then("peephole", peephole)
}

/// The same for the plan's target, and on to bytes.
pub fn to_code(flow: Flow<'_, Function<Low>>) -> Flow<'_, Code> {
    let Plan { architecture, survey, .. } = *flow.run().plan;
    match architecture {
        Architecture::X86_64 => to_machine::<X86_64>(flow).then("encode", |func| encode(func, survey)),
        Architecture::AArch64 => to_machine::<AArch64>(flow).then("encode", |func| encode(func, survey)),
    }
}

/// The chain of another front end, whose code is for a system linker.
pub fn to_object_code<T: Backend>(flow: Flow<'_, Function<Low>>) -> Flow<'_, Code> {
    to_machine(flow.then("indirect-symbols", indirect_symbols))
        .checked("make-relocatable", T::make_relocatable)
        .then("encode", |func| encode(func, Survey::Landmarks))
}

impl<State> Flow<'_, Staged<State>> {
    /// An optional pass that keeps the state.
    fn editing(self, pass: &'static str, work: impl FnOnce(Function<Ssa>) -> Function<Ssa>) -> Self {
        self.optionally(pass, |func| func.edit(work))
    }

    /// The clean-up that follows each refinement.
    fn simplified(self, [simplify, fold, prune]: [&'static str; 3]) -> Self {
        let rules = ssa::fold_rules::Rules(&self.run().world.classes);
        self.editing(simplify, simplify_cfg).editing(fold, |func| const_fold(func, &rules)).editing(prune, dead_code)
    }
}
