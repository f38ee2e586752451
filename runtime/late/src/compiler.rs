//! The chain as the runtime's [`Compiler`]: what all texts share.

use std::cell::{Cell, LazyCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use sengi_abi::declaration::Declarations;
use sengi_abi::program::{Briefing, decode};
use sengi_core::late::{Compiled, Compiler, Text, Unit, running_time};
use sengi_core::program;
use sengi_dialects::mir::{Module, Nodes};
use sengi_passes::analysis::library::Library;
use sengi_passes::analysis::world::{Reach, World};
use sengi_passes::chain::{self, Fault, Plan, Run};
use sengi_passes::machine::assemble::assemble;
use sengi_passes::mir::keep_arguments::keep_arguments;
use sengi_passes::mir::lower_from_ast::{SourceFile, lower_from_ast};
use sengi_passes::mir::poll_signals::{awaits_signals, poll_signals};
use sengi_passes::ssa::build_ssa::Form;
use sengi_passes::threads::Threads;

use crate::cache::Cache;
use crate::unit::LateUnit;

/// How long a program may spend on optimising loops that have not proved hot, besides a quarter of the time that it has run. A loop
/// cannot change its code while it runs, so one that is only entered once has to be guessed at.
const ADVANCE: Duration = Duration::from_millis(20);
/// Roughly what optimising costs for each node of `mir`.
const TIME_PER_NODE: Duration = Duration::from_micros(25);

pub struct Chain(Rc<Shared>);

/// Nothing here is worked out before there is something to compile.
pub struct Shared {
    pub briefing: LazyCell<Briefing>,
    pub cache: LazyCell<Cache>,
    library: std::cell::OnceCell<Arc<Library>>,
    /// The time that has gone into optimising on a guess.
    guessed: Cell<Duration>,
}

impl Default for Chain {
    fn default() -> Chain {
        Chain(Rc::new(Shared {
            briefing: LazyCell::new(program::briefing),
            cache: LazyCell::new(Cache::default),
            library: Default::default(),
            guessed: Cell::default(),
        }))
    }
}

impl Compiler for Chain {
    fn read(&self, text: Text) -> (Declarations, Box<dyn Unit>) {
        let (declarations, unit) = LateUnit::read(text, self.0.clone());
        (declarations, Box::new(unit))
    }

    fn finish(&self) {
        self.0.cache.flush();
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    Cold,
    Optimized,
}

impl Shared {
    pub fn lower<'m>(&self, file: &SourceFile, nodes: &'m Nodes<'m>) -> (Module<'m>, World) {
        let library = self.library.get_or_init(|| Arc::new(Library::new(decode(&self.briefing.manifest))));
        let (mut module, mut declarations) = (Module::new(nodes), Declarations::default());
        // The diagnostics that a program gets to see are among the unit's notices.
        lower_from_ast(file, library, &mut declarations, &mut module);
        if self.briefing.awaits_signals || awaits_signals(&module) {
            poll_signals(&mut module);
        }
        keep_arguments(&mut module, &mut declarations, library);
        let world = World::new(&module, declarations, library.clone(), Reach::Open);
        (module, world)
    }

    pub fn compile(&self, module: Module<'_>, world: &World, tier: Tier) -> Result<Compiled, Fault> {
        let plan = Plan {
            optimize: tier == Tier::Optimized,
            form: if tier == Tier::Optimized { Form::Fast } else { Form::Cold },
            verify: self.briefing.verify,
            threads: Threads::One,
            ..Plan::default()
        };
        let run = Run::new(&plan, world);
        // Folding takes less time than compiling what it removes.
        let run = if plan.optimize { run } else { run.restricted_to(&["const-fold"]) };
        let code = chain::compile(&run, chain::finish_mir(run.start(module, Duration::ZERO))?)?;
        Ok(Compiled { module: assemble(&code), is_final: plan.optimize || !self.briefing.optimize })
    }

    /// Says whether there is time to optimise so many nodes on a guess, and if so counts it as spent.
    pub fn affords(&self, nodes: usize) -> bool {
        let total = self.guessed.get() + TIME_PER_NODE * nodes as u32;
        let affords = self.briefing.optimize && total <= ADVANCE + running_time() / 4;
        if affords {
            self.guessed.set(total);
        }
        affords
    }
}
