//! How a run of the chain is to go.

use std::fmt::{self, Debug, Formatter};
use std::sync::Arc;

use sengi_abi::architecture::Architecture;
use sengi_abi::profile::Profile;
use sengi_dialects::mir::Module;
use sengi_dialects::php::MemoryMode;
use sengi_dialects::{Escape, Function, Low, MemOps, Ssa};

use crate::analysis::world::World;
use crate::machine::encode::{Code, Survey};
use crate::mir::apply_profile::Usage;
use crate::physical::policy::Policy;
use crate::ssa::build_ssa::Form;
use crate::ssa::infer_lifetimes::WithLifetimes;
use crate::ssa::stage::{Built, Staged};
use crate::threads::Threads;

/// The choices that hold for one run of the chain.
#[derive(Clone, Debug)]
pub struct Plan {
    /// What the code is for.
    pub architecture: Architecture,
    /// Whether it comes with what debug information needs.
    pub survey: Survey,
    /// Whether the optional passes run.
    pub optimize: bool,
    /// What tells hot code from cold.
    pub guide: Guide,
    /// How many nodes of `mir` a guess may take for hot. Each takes about 80 µs and 170 bytes, ten and three times what a cold one does.
    pub hot_budget: usize,
    /// What functions are built for.
    pub form: Form,
    /// Whether every verifier runs after every pass.
    pub verify: bool,
    /// Where the allocations go that are confined to a scope.
    pub memory: MemoryMode,
    /// How registers are allocated.
    pub alloc_policy: Policy,
    /// How many functions are compiled at once.
    pub threads: Threads,
    /// Whether the prelude's functions get code. Without it they are only there to be inlined and copied.
    pub emits_prelude: bool,
    /// Passes that are not Sengi's.
    pub insertions: Insertions,
}

impl Default for Plan {
    fn default() -> Plan {
        Plan {
            architecture: Architecture::HOST,
            survey: Survey::None,
            optimize: true,
            guide: Guide::None,
            hot_budget: usize::MAX,
            form: Form::Fast,
            verify: false,
            memory: MemoryMode::default(),
            alloc_policy: Policy::default(),
            threads: Threads::Many,
            emits_prelude: false,
            insertions: Insertions::default(),
        }
    }
}

/// What tells hot code from cold.
#[derive(Clone, Debug)]
pub enum Guide {
    /// Nothing: the module is a part of a program, and was chosen for being worth it.
    None,
    /// A guess from the source of the whole program.
    Source,
    /// The program is to measure that.
    Probes,
    /// What it has measured.
    Profile(Arc<Profile>),
}

/// Passes of one's own, by where in the chain they go. They run at every level of optimisation, and are timed, verified
/// and dumped like the others.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Insertions {
    /// Before every other pass on `mir`.
    pub mir: Vec<MirInsertion>,
    /// On `ssa`, before inlining.
    pub built: Vec<Insertion<Staged<Built>>>,
    /// On `ssa`, once it has been optimised.
    pub ssa: Vec<Insertion<Function<Ssa>>>,
    /// Once every allocation has its place.
    pub escape: Vec<Insertion<WithLifetimes<Escape>>>,
    /// Once counting is explicit.
    pub memops: Vec<Insertion<Function<MemOps>>>,
    /// Just before the back end.
    pub low: Vec<Insertion<Function<Low>>>,
}

impl Insertions {
    /// Whether the chain is Sengi's alone.
    pub fn is_empty(&self) -> bool {
        let Insertions { mir, built, ssa, escape, memops, low } = self;
        mir.len() + built.len() + ssa.len() + escape.len() + memops.len() + low.len() == 0
    }
}

/// A named piece of work.
pub struct Named<Work: ?Sized> {
    pub(super) name: &'static str,
    pub(super) work: Arc<Work>,
}

/// A pass over one function.
pub type Insertion<T> = Named<dyn Fn(T, &World) -> T + Send + Sync>;

/// A pass over the whole module.
pub type MirInsertion = Named<dyn Fn(&mut Module<'_>, &World) + Send + Sync>;

impl<T> Insertion<T> {
    /// The name is the one that `--after` and errors use.
    pub fn new(name: &'static str, work: impl Fn(T, &World) -> T + Send + Sync + 'static) -> Self {
        Named { name, work: Arc::new(work) }
    }
}

impl MirInsertion {
    /// The name is the one that `--after` and errors use.
    pub fn of_module(name: &'static str, work: impl Fn(&mut Module<'_>, &World) + Send + Sync + 'static) -> Self {
        Named { name, work: Arc::new(work) }
    }
}

impl<Work: ?Sized> Clone for Named<Work> {
    fn clone(&self) -> Self {
        Named { name: self.name, work: self.work.clone() }
    }
}

impl<Work: ?Sized> Debug for Named<Work> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Sees each function at some points of the chain, on any thread and in any order.
pub trait Observer: Sync {
    /// What a profile has for the functions that ran, once for all.
    fn profiled(&self, _: Vec<Usage>) {}

    /// Straight from `build-ssa`.
    fn written(&self, _: &Function<Ssa>) {}

    /// After its first clean-up.
    fn built(&self, _: &Function<Ssa>) {}

    /// Once every allocation has its place.
    fn placed(&self, _: &Function<Escape>) {}
}

impl Observer for () {}

/// Keeps machine code from one run to the next, by a digest of all that it was made from.
pub trait Store: Sync {
    /// What was kept under a key, if it is still there.
    fn find(&self, key: u128) -> Option<Code>;

    /// Offers what was not found.
    fn keep(&self, key: u128, code: &Code);
}
