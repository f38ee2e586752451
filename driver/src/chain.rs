//! The chain, from source text to machine code. Each pass takes what the one before gives, or it does not compile.

use rayon::prelude::*;
use sengi_dialects::mir::{Declarations, Module, Nodes};
use sengi_dialects::{Function, Low, Machine, Ssa};
use sengi_passes::analysis::world::World;
use sengi_passes::escape::{classify_escapes::classify_escapes, promote::promote};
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
use sengi_passes::memops::{insert_memory_ops::insert_memory_ops, lower_generators::lower_generators};
use sengi_passes::mir::{infer_types::infer_types, localize_globals::localize_globals, monomorphize::monomorphize};
use sengi_passes::physical::{allocate::allocate, verify_allocation::verify_allocation};
use sengi_passes::selected::order_blocks::order_blocks;
use sengi_passes::ssa::build_ssa::{DirectEntries, Mirroring, build_ssa};
use sengi_passes::ssa::inline_small::{Inlinable, drop_uncalled, inline_small};
use sengi_passes::ssa::{refine_types::refine_types, specialize::specialize};
use sengi_passes::{low, mir, ssa};

use crate::debug::php::Mirrors;
use crate::fault::contained;
use crate::flow::{Flow, Inspect, Run, Stage, on_deep_stack};
use crate::{AllocPolicy, Error, LIBRARY, Options, Output, Script, analysis, link, sources};

pub fn run(script: &Script, options: &Options, dump: Option<(&Stage, bool)>) -> Result<Output, Error> {
    on_deep_stack(|| {
        let (nodes, mut declarations) = (Nodes::new(), Declarations::default());
        let mut module = Module { nodes: &nodes, bodies: Vec::new() };
        let started = std::time::Instant::now();
        let loaded = sources::load(script, options, &mut declarations, &mut module)?;
        let world = World::new(&module, &declarations, &LIBRARY);
        let missing_functions = analysis::missing_functions(&module, &world);
        let run = Run::new(options, &world, dump);

        let module = whole_program(run.start("lower-from-ast", module, started), &world)?;
        let entries = DirectEntries::of(&module.bodies, &world);
        let mirroring = if options.optimize { Mirroring::Off } else { Mirroring::On };
        let built = run.each(module.bodies, |body| {
            let flow = body.then("build-ssa", |body| build_ssa(body, &entries, &world, mirroring));
            flow.then("refine-types", |func| refine_types(func, &world))
                .simplified(["simplify-cfg", "fold", "dead-code"], &world)
        })?;
        let mirrors: Vec<_> = built.iter().filter(|_| options.debug).filter_map(Mirrors::of).collect();
        let inlinable = Inlinable::among(&built, &world);
        let inlined = run.each(built, |func| func.optionally("inline-small", |func| inline_small(func, &inlinable)))?;
        let code: Vec<Code> = run.each(drop_uncalled(inlined), |func| to_bytes(func, &world, options.alloc_policy))?;

        let link = || link::link(code, &world, &loaded, &mirrors, options);
        let executable = if dump.is_none() { contained("link", "the program", link)?? } else { Vec::new() };
        run.finish(Output {
            executable,
            diagnostics: loaded.diagnostics,
            missing_functions,
            sources: loaded.paths,
            ..Output::default()
        })
    })
}

pub fn whole_program<'m>(flow: Flow<'_, Module<'m>>, world: &World<'_>) -> Result<Module<'m>, Error> {
    let mut summaries = None;
    flow.in_place("const-fold", |module| {
        module.bodies.par_iter_mut().for_each(|body| mir::const_fold::const_fold(body, world))
    })
    .in_place("localize-globals", |module| module.bodies.iter_mut().for_each(|body| localize_globals(body, world)))
    .in_place("infer-types", |module| summaries = Some(infer_types(module, world)))
    .in_place("monomorphize", |module| summaries.into_iter().for_each(|it| monomorphize(module, it, world)))
    .end()
}

/// From here each function goes on alone.
fn to_bytes<'r>(flow: Flow<'r, Function<Ssa>>, world: &World<'_>, policy: AllocPolicy) -> Flow<'r, Code> {
    let low = flow
        .optionally("refine-inlined", |func| refine_types(func, world))
        .simplified(["simplify-inlined", "fold-inlined", "dead-code-inlined"], world)
        .optionally("specialize", |func| specialize(func, world))
        .optionally("refine-specialized", |func| refine_types(func, world))
        .simplified(["simplify-specialized", "fold-specialized", "dead-code-specialized"], world)
        .optionally("cse", cse)
        .optionally("hoist", |func| hoist(func, ssa::fold_rules::may_run_anywhere))
        .then("classify-escapes", classify_escapes)
        .optionally_using("promote", |func, facts| promote(func, facts, world))
        .then("insert-memory-ops", |func| insert_memory_ops(func, world))
        .then("lower-generators", lower_generators)
        .then("expand-values", |func| expand_values(func, world))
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
        let world = World::new(&Module { nodes: &Nodes::new(), bodies: Vec::new() }, &declarations, &LIBRARY);
        Run::new(options, &world, None).each(functions, passes)
    })
}

impl Flow<'_, Function<Ssa>> {
    /// The clean-up that follows each refinement.
    fn simplified(self, [simplify, fold, prune]: [&'static str; 3], world: &World<'_>) -> Self {
        self.optionally(simplify, simplify_cfg)
            .optionally(fold, |func| const_fold(func, &ssa::fold_rules::Rules(world)))
            .optionally(prune, dead_code)
    }
}
