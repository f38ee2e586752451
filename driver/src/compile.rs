//! One compilation: loads the sources, runs the [chain], and links what that gives.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use sengi_abi::declaration::ClassId;
use sengi_abi::package::Package;
use sengi_dialects::mir::{Module, Nodes};
use sengi_dialects::{Escape, Function, Ssa};
use sengi_passes::analysis::world::World;
use sengi_passes::chain::{self, Dump, Observer, Plan, Report, Run, Stage, contained};
use sengi_passes::machine::encode::Code;
use sengi_passes::mir::apply_profile::Usage;

use crate::build_cache::BuildCache;
use crate::debug::php::Mirrors;
use crate::deep_stack::on_deep_stack;
use crate::explain::Explainer;
use crate::runtime::Runtime;
use crate::sources::Loaded;
use crate::{Error, Executable, Options, Output, Script, Target, analysis, link, profile, sizes, sources};

pub fn compile(script: &Script, options: &Options, dump: Option<Dump<'_>>) -> Result<(Output, Executable), Error> {
    on_deep_stack(|| {
        // A dump needs no runtime.
        let runtime = Runtime::of(if dump.is_some() { Target::HOST } else { options.target })?;
        let cache = if dump.is_some() { None } else { BuildCache::open(&script.path, options, runtime) };
        let Generated { mut output, code, world, loaded, reflected, mirrors } =
            generate(script, options, dump, cache.as_ref())?;

        let mut executable = Executable::default();
        if dump.is_none() {
            let program = link::Program { code: &code, runtime, world: &world, loaded: &loaded, reflected, options };
            let link = || contained("link", "the program", || link::link(&program, &mirrors));
            executable = rayon::join(link, || cache.map(BuildCache::save)).0??;
            if options.sizes {
                output.sizes = sizes::by_package(&program, executable.size());
            }
        }
        rayon::spawn(|| drop((code, world)));
        let Loaded { diagnostics, missing_files, warnings, ingredients, .. } = loaded;
        let sources =
            ingredients.iter().map(|ingredient| ingredient.path.clone()).chain(options.profile.clone()).collect();
        Ok((Output { diagnostics, missing_files, warnings, sources, ingredients, ..output }, executable))
    })
}

/// What is left when the trees are gone, whose memory then serves for linking.
struct Generated {
    output: Output,
    /// Empty for a dump.
    code: Vec<Code>,
    world: World,
    loaded: Loaded,
    reflected: Option<BTreeSet<ClassId>>,
    mirrors: Vec<Mirrors>,
}

fn generate(
    script: &Script,
    options: &Options,
    dump: Option<Dump<'_>>,
    cache: Option<&BuildCache>,
) -> Result<Generated, Error> {
    let (nodes, started) = (Nodes::new(), Instant::now());
    let mut module = Module::new(&nodes);
    let with_prelude = dump.is_some_and(|dump| dump.with_prelude);
    let (world, mut loaded) =
        sources::load_with_prelude_of(with_prelude.then_some(Package::CORE), script, options, &mut module)?;
    let missing_functions = analysis::missing_functions(&module, &world);
    let missing_classes = analysis::missing_classes(&module, &world, options);

    let mut plan = Plan { emits_prelude: with_prelude, ..options.plan() };
    if let Some(path) = &options.profile
        && !options.instrument
    {
        plan.guide = profile::read(path, &mut loaded.warnings)?;
    }
    let notes = Notes {
        explainer: Explainer::new(options, &world),
        mirrors: options.debug.then(Mutex::default),
        usages: OnceLock::new(),
    };
    let run = Run::new(&plan, &world).dumping(dump).observed_by(&notes).storing_in(cache.map(|it| it as _));
    let module = chain::finish_mir(run.start(module, started.elapsed()))?;
    let reflected = module.state().reflected().classes().cloned();
    let code = chain::compile(&run, module);

    let Report { passes, dump: text } = run.report();
    let mut output = Output { passes, missing_functions, missing_classes, ..Output::default() };
    let code = match dump {
        // A dump is how one looks into a fault of a later pass.
        Some(dump) => {
            output.dump = text.ok_or_else(|| code.err().map_or_else(|| unknown(dump.stage), Error::from))?;
            Vec::new()
        }
        None => code?,
    };
    if let Some((path, usages)) = options.profile.as_ref().zip(notes.usages.get()) {
        loaded.warnings.extend(profile::staleness(path, usages));
        output.hot_spots = profile::hot_spots(usages, &world.declarations);
    }
    let mirrors = notes.take_mirrors();
    output.allocations = notes.explainer.finish();
    Ok(Generated { output, code, world, loaded, reflected, mirrors })
}

fn unknown(stage: &Stage) -> Error {
    match stage {
        Stage::After(name) => Error::UnknownStage { what: "pass", name: name.clone() },
        Stage::Dialect(name) => Error::UnknownStage { what: "dialect", name: name.clone() },
        other => Error::UnknownStage { what: "stage", name: format!("{other:?}") },
    }
}

/// What is noted of each function for `explain` and for a debugger.
struct Notes<'a> {
    explainer: Explainer<'a>,
    /// `None` without debug information.
    mirrors: Option<Mutex<Vec<Mirrors>>>,
    usages: OnceLock<Vec<Usage>>,
}

impl Notes<'_> {
    /// In an order that does not depend on the threads.
    fn take_mirrors(&self) -> Vec<Mirrors> {
        let Some(mirrors) = &self.mirrors else { return Vec::new() };
        let mut mirrors = std::mem::take(&mut *mirrors.lock().unwrap_or_else(PoisonError::into_inner));
        mirrors.sort_by(|a, b| a.symbol.cmp(&b.symbol));
        mirrors
    }
}

impl Observer for Notes<'_> {
    fn profiled(&self, usages: Vec<Usage>) {
        self.usages.get_or_init(|| usages);
    }

    fn written(&self, func: &Function<Ssa>) {
        self.explainer.note_written(func);
    }

    fn built(&self, func: &Function<Ssa>) {
        if let Some(mirrors) = &self.mirrors {
            mirrors.lock().unwrap_or_else(PoisonError::into_inner).extend(Mirrors::of(func));
        }
    }

    fn placed(&self, func: &Function<Escape>) {
        self.explainer.note_placed(func);
    }
}
