//! The chain, from source text to machine code. Each pass takes what the one before gives, or it does not compile.

use rayon::prelude::*;
use sengi_dialects::mir::{Body, Declarations, Module, Nodes};
use sengi_dialects::{Escape, Function, Low, Machine, Ssa};
use sengi_passes::analysis::{summaries::Summaries, world::World};
use sengi_passes::escape::{
    apply_memory_mode::apply_memory_mode, classify_escapes::classify_escapes, infer_alloc_kind::infer_alloc_kind,
    infer_encodings::infer_encodings, infer_lifetimes::infer_lifetimes, infer_ownership::infer_ownership,
    promote::promote, use_encodings::use_encodings,
};
use sengi_passes::generic::simplify_cfg::remove_unreachable;
use sengi_passes::generic::{
    const_fold::const_fold, cse::cse, dead_code::dead_code, hoist::hoist, simplify_cfg::simplify_cfg,
};
use sengi_passes::low::indirect_symbols::indirect_symbols;
use sengi_passes::low::{classify_allocs::classify_allocs, promote_allocs::promote_allocs};
use sengi_passes::low::{convert_ifs::convert_ifs, decide_tests::decide_tests, form_switches::form_switches};
use sengi_passes::low::{expand_values::expand_values, select_instructions::select_instructions};
use sengi_passes::machine::encode::{Code, encode};
use sengi_passes::machine::{address_relatively::address_relatively, count_vector_arguments::count_vector_arguments};
use sengi_passes::machine::{lay_out_frames::lay_out_frames, peephole::peephole};
use sengi_passes::memops::{
    elide_refcounts::elide_refcounts, insert_memory_ops::insert_memory_ops, lower_generators::lower_generators,
};
use sengi_passes::mir::{
    dead_store::dead_store, demote_char_locals::demote_char_locals, fuse_split_join::fuse_split_join,
    infer_effects::infer_effects, infer_types::infer_types, inline_closures::inline_closures,
    localize_globals::localize_globals, monomorphize::monomorphize, narrow_returns::narrow_returns,
    reflect_analysis::reflect_analysis,
};
use sengi_passes::physical::{allocate::allocate, verify_allocation::verify_allocation};
use sengi_passes::selected::order_blocks::order_blocks;
use sengi_passes::ssa::build_ssa::{DirectEntries, Mirroring, build_ssa};
use sengi_passes::ssa::inline_known_closures::{SmallClosures, inline_known_closures};
use sengi_passes::ssa::inline_small::{Inlinable, drop_uncalled, inline_small};
use sengi_passes::ssa::split_results::{SplitResults, split_results};
use sengi_passes::ssa::{peel_loops::peel_loops, ranges::ranges, refine_types::refine_types, specialize::specialize};
use sengi_passes::{low, mir, ssa};

use crate::debug::php::Mirrors;
use crate::explain::Explainer;
use crate::fault::{contained, on_body};
use crate::flow::{Flow, Inspect, Run, Stage, on_deep_stack};
use crate::{AllocPolicy, Error, Options, Output, Script, analysis, link, sources};

pub fn run(script: &Script, options: &Options, dump: Option<(&Stage, bool)>) -> Result<Output, Error> {
    run_altered(script, options, dump, |_| {})
}

/// `alter` gets the program as it was loaded.
pub fn run_altered(
    script: &Script,
    options: &Options,
    dump: Option<(&Stage, bool)>,
    alter: fn(&mut Module<'_>),
) -> Result<Output, Error> {
    on_deep_stack(|| {
        let (nodes, mut declarations) = (Nodes::new(), Declarations::default());
        let mut module = Module::new(&nodes);
        let started = std::time::Instant::now();
        let loaded = sources::load(script, options, &mut declarations, &mut module)?;
        alter(&mut module);
        let mut world = World::new(&module, &declarations, &loaded.library);
        options.settings.iter().for_each(|(name, _)| world.usage.note_setting(name));
        let explainer = Explainer::new(options, &world);
        let missing_functions = analysis::missing_functions(&module, &world);
        let missing_classes = analysis::missing_classes(&module, &world, options);
        let run = Run::new(options, &world, dump);

        let module = whole_program(run.start("lower-from-ast", module, started), &world)?;
        let entries = DirectEntries::of(&module.bodies, &world);
        let mirroring = if options.optimize { Mirroring::Off } else { Mirroring::On };
        let built = run.each(module.bodies, |body| {
            let flow = body.then("build-ssa", |body| build_ssa(body, &entries, &world, mirroring));
            let flow = flow.inspect(|func| explainer.note_written(func));
            flow.then("refine-types", |func| refine_types(func, &world))
                .simplified(["simplify-cfg", "fold", "dead-code"], &world)
        })?;
        let mirrors: Vec<_> = built.iter().filter(|_| options.debug).filter_map(Mirrors::of).collect();
        let summaries = if options.optimize { Summaries::of(&built, &world) } else { Summaries::default() };
        let (inlinable, split) = (Inlinable::among(&built, &world), SplitResults::among(&built, &summaries, &world));
        let inlined = run.each(built, |func| func.optionally("inline-small", |func| inline_small(func, &inlinable)))?;
        let closures = SmallClosures::among(&inlined, &world);
        let code: Vec<Code> = run.each(drop_uncalled(inlined), |func| {
            let placed = place(optimize(func, &closures, &split, &world), &summaries, options, &explainer, &world);
            to_bytes(placed, options.alloc_policy)
        })?;

        let link = || link::link(code, &world, &loaded, module.reflected.as_ref(), &mirrors, options);
        let executable = if dump.is_none() { contained("link", "the program", link)?? } else { Vec::new() };
        run.finish(Output {
            executable,
            diagnostics: loaded.diagnostics,
            missing_functions,
            allocations: explainer.finish(),
            missing_classes,
            missing_files: loaded.missing_files,
            warnings: loaded.warnings,
            sources: loaded.ingredients.iter().map(|ingredient| ingredient.path.clone()).collect(),
            ingredients: loaded.ingredients,
            ..Output::default()
        })
    })
}

pub fn whole_program<'m>(flow: Flow<'_, Module<'m>>, world: &World<'_>) -> Result<Module<'m>, Error> {
    let mut summaries = None;
    flow.each_body("const-fold", |body| mir::const_fold::const_fold(body, world))
        .each_body("localize-globals", |body| localize_globals(body, world))
        .each_body("dead-store", |body| dead_store(body, world))
        .in_place("inline-closures", |module| inline_closures(module, world))
        .in_place("fuse-split-join", |it| {
            it.bodies.iter_mut().for_each(|body| on_body(body, |body| fuse_split_join(body, it.nodes, world)))
        })
        .in_place("infer-types", |module| summaries = Some(infer_types(module, world)))
        .each_body("narrow-returns", |body| narrow_returns(body, world))
        .in_place("monomorphize", |module| summaries.into_iter().for_each(|it| monomorphize(module, it, world)))
        .in_place("reflect-analysis", |module| reflect_analysis(module, world))
        .in_place("demote-char-locals", |it| {
            it.bodies.iter_mut().for_each(|body| on_body(body, |body| demote_char_locals(body, it.nodes, world)))
        })
        .then("infer-effects", |mut module| {
            module.bodies.par_iter_mut().for_each(|body| on_body(body, |body| infer_effects(body, world)));
            module
        })
        .end()
}

/// From here each function goes on alone.
fn optimize<'r>(
    flow: Flow<'r, Function<Ssa>>,
    closures: &SmallClosures,
    split: &SplitResults,
    world: &World<'_>,
) -> Flow<'r, Function<Escape>> {
    flow.optionally("refine-inlined", |func| refine_types(func, world))
        .simplified(["simplify-inlined", "fold-inlined", "dead-code-inlined"], world)
        .optionally("inline-known-closures", |func| inline_known_closures(func, closures, world))
        .optionally("split-results", |func| split_results(func, split))
        .optionally("specialize", |func| specialize(func, world))
        .optionally("refine-specialized", |func| refine_types(func, world))
        .simplified(["simplify-specialized", "fold-specialized", "dead-code-specialized"], world)
        .optionally("peel-loops", peel_loops)
        .optionally("cse", cse)
        .optionally("ranges", ranges)
        .optionally("hoist", |func| hoist(func, ssa::fold_rules::may_run_anywhere))
        .then("classify-escapes", |func| classify_escapes(func, world))
        .optionally_using("promote", |(func, facts)| promote(func, facts, world))
        .then("infer-encodings", infer_encodings)
        .optionally_using("use-encodings", |func| use_encodings(func, world))
}

/// Decides where each value lives and who owns it, and spells that out.
fn place<'r>(
    flow: Flow<'r, Function<Escape>>,
    summaries: &Summaries,
    options: &Options,
    explainer: &Explainer<'_>,
    world: &World<'_>,
) -> Flow<'r, Function<Low>> {
    flow.then("infer-lifetimes", |func| infer_lifetimes(func, summaries, world))
        .then("infer-alloc-kind", infer_alloc_kind)
        .then("apply-memory-mode", |func| apply_memory_mode(func, options.memory))
        .inspect(|(func, _)| explainer.note_placed(func))
        .then("infer-ownership", |func| infer_ownership(func, world))
        .then("insert-memory-ops", |func| insert_memory_ops(func, world))
        .optionally("elide-refcounts", elide_refcounts)
        .then("lower-generators", lower_generators)
        .then("expand-values", |func| expand_values(func, world))
}

fn to_bytes(flow: Flow<'_, Function<Low>>, policy: AllocPolicy) -> Flow<'_, Code> {
    let low = flow
        .optionally("fold-low", |func| const_fold(func, &low::fold_rules::Rules))
        .optionally("simplify-low", simplify_cfg)
        .when_optimizing(|it| it.then("classify-allocs", classify_allocs).then("promote-allocs", promote_allocs))
        .optionally("cse-low", cse)
        .optionally("decide-tests", decide_tests)
        .optionally("simplify-decided", simplify_cfg)
        .optionally("dead-code-low", dead_code)
        .optionally("form-switches", form_switches)
        .optionally("convert-ifs", convert_ifs);
    to_machine(low, policy).then("encode", encode)
}

fn to_machine(flow: Flow<'_, Function<Low>>, policy: AllocPolicy) -> Flow<'_, Function<Machine>> {
    flow.then("select-instructions", select_instructions)
        .then("order-blocks", order_blocks)
        .then("allocate", |func| allocate(func, policy))
        .checked("verify-allocation", verify_allocation)
        .then("lay-out-frames", lay_out_frames)
        .then("peephole", peephole)
}

/// The chain of another front end, whose code is for a system linker.
pub fn run_from_low(functions: Vec<Function<Low>>, options: &Options) -> Result<Vec<Code>, Error> {
    without_php(functions, options, |func| {
        to_machine(func.then("indirect-symbols", indirect_symbols), options.alloc_policy)
            .checked("address-relatively", address_relatively)
            .then("count-vector-arguments", count_vector_arguments)
            .then("encode", encode)
    })
}

pub fn run_on_low(
    functions: Vec<Function<Low>>,
    options: &Options,
    pass: &'static str,
    work: fn(Function<Low>) -> Function<Low>,
) -> Result<Vec<Function<Low>>, Error> {
    without_php(functions, options, |func| func.then(pass, work))
}

fn without_php<T: Inspect + Send>(
    mut functions: Vec<Function<Low>>,
    options: &Options,
    passes: impl for<'r> Fn(Flow<'r, Function<Low>>) -> Flow<'r, T> + Send + Sync,
) -> Result<Vec<T>, Error> {
    // Passes keep only what can be reached consistent.
    functions.iter_mut().for_each(|func| _ = remove_unreachable(func));
    on_deep_stack(|| {
        let declarations = Declarations::default();
        let world = World::new(&Module::new(&Nodes::new()), &declarations, &crate::LIBRARY);
        Run::new(options, &world, None).each(functions, passes)
    })
}

impl<'m> Flow<'_, Module<'m>> {
    /// An optional pass that adds no nodes, and so can take the bodies in parallel.
    fn each_body(self, pass: &'static str, work: impl Fn(&mut Body<'m>) + Sync + Send) -> Self {
        self.in_place(pass, |module| module.bodies.par_iter_mut().for_each(|body| on_body(body, &work)))
    }
}

impl Flow<'_, Function<Ssa>> {
    /// The clean-up that follows each refinement.
    fn simplified(self, [simplify, fold, prune]: [&'static str; 3], world: &World<'_>) -> Self {
        self.optionally(simplify, simplify_cfg)
            .optionally(fold, |func| const_fold(func, &ssa::fold_rules::Rules(world)))
            .optionally(prune, dead_code)
    }
}
