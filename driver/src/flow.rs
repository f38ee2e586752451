//! What happens around each pass: timing, verifying, dumping, and turning a panic into an error that names the pass.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use sengi_abi::declaration::FunctionId;
use sengi_abi::program::Callee;
use sengi_dialects::facts::Facts;
use sengi_dialects::mir::{self, Body, Module};
use sengi_dialects::verify::{Verdict, Verify, Violation, verify};
use sengi_dialects::{Function, print};
use sengi_passes::analysis::world::World;
use sengi_passes::low::classify_allocs::Classified;
use sengi_passes::machine::encode::Code;
use sengi_passes::physical::allocation::Allocation;
use sengi_passes::physical::verify_allocation::Verified;
use sengi_passes::selected::order_blocks::Ordered;

use crate::{Error, Options, Output};

/// A point in the chain.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stage {
    /// After the pass of this name.
    After(String),
    /// After the last pass that gives this dialect.
    Dialect(String),
    /// The declarations, with the types that `mir` predicts for them.
    Signatures,
}

/// Passes recurse over trees as deep as the source's longest chain of operators.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    const STACK_SIZE: usize = 256 << 20;
    static POOL: LazyLock<Option<rayon::ThreadPool>> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build().ok());
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// What flows between passes.
pub trait Inspect {
    const DIALECT: &'static str;

    fn name(&self) -> String;
    fn verify(&self) -> Verdict;
    /// The text of each function in it that `wanted` accepts.
    fn print(&self, world: &World<'_>, wanted: &dyn Fn(FunctionId) -> bool) -> String;

    fn signatures(&self, _: &World<'_>) -> Option<String> {
        None
    }
}

impl Inspect for Module<'_> {
    const DIALECT: &'static str = "mir";

    fn name(&self) -> String {
        "the program".to_owned()
    }

    fn verify(&self) -> Verdict {
        self.bodies
            .iter()
            .try_for_each(|body| mir::verify(body).map_err(|it| Violation(format!("{it} of {}", body.symbol))))
    }

    fn print(&self, world: &World<'_>, wanted: &dyn Fn(FunctionId) -> bool) -> String {
        let bodies = self.bodies.iter().filter(|body| wanted(body.function));
        bodies.map(|body| mir::print(body, self, world.declarations)).collect::<Vec<_>>().join("\n")
    }

    fn signatures(&self, world: &World<'_>) -> Option<String> {
        Some(mir::print_signatures(self, world.declarations))
    }
}

/// A body on its way into `build-ssa`. It has been seen as part of its module.
impl Inspect for Body<'_> {
    const DIALECT: &'static str = "mir";

    fn name(&self) -> String {
        self.symbol.to_string()
    }

    fn verify(&self) -> Verdict {
        mir::verify(self)
    }

    fn print(&self, _: &World<'_>, _: &dyn Fn(FunctionId) -> bool) -> String {
        self.name()
    }
}

fn owner(positions: impl IntoIterator<Item = sengi_abi::program::Position>) -> Option<FunctionId> {
    if let Callee::Function(function) = Callee::from_code(positions.into_iter().next()?.callee) {
        Some(function)
    } else {
        None
    }
}

impl<D: Verify> Inspect for Function<D> {
    const DIALECT: &'static str = D::NAME;

    fn name(&self) -> String {
        self.name.to_string()
    }

    fn verify(&self) -> Verdict {
        verify(self)
    }

    fn print(&self, world: &World<'_>, wanted: &dyn Fn(FunctionId) -> bool) -> String {
        let is_wanted = owner(self.origins.iter().map(|(_, &position)| position)).is_none_or(wanted);
        if is_wanted { print::function(self, world.declarations) } else { String::new() }
    }
}

/// Implements [`Inspect`] for what wraps a function, and may have notes to print below it.
macro_rules! wrappers {
    ($(
        impl<$($parameter:ident $(: $bound:path)?),*> $wrapper:ty => $dialect:expr,
        |$this:ident| $func:expr $(, $notes:expr)?;
    )*) => {$(
        impl<$($parameter $(: $bound)?),*> Inspect for $wrapper {
            const DIALECT: &'static str = $dialect;

            fn name(&self) -> String {
                let $this = self;
                $func.name()
            }

            fn verify(&self) -> Verdict {
                let $this = self;
                $func.verify()
            }

            fn print(&self, world: &World<'_>, wanted: &dyn Fn(FunctionId) -> bool) -> String {
                let $this = self;
                let text = $func.print(world, wanted);
                if text.is_empty() { text } else { text $(+ &$notes.to_string())? }
            }
        }
    )*};
}

wrappers! {
    impl<D: Verify, E> (Function<D>, Facts<E>) => D::NAME, |this| this.0;
    impl<> Classified => "low", |this| this.func(), this;
    impl<> Ordered => "selected", |this| this.func();
    impl<> Allocation => "physical", |this| this.func, this;
    impl<> Verified => "physical", |this| this.allocation().func, this.allocation();
}

impl Inspect for Code {
    const DIALECT: &'static str = "bytes";

    fn name(&self) -> String {
        self.name.to_string()
    }

    fn verify(&self) -> Verdict {
        let fits = self.relocations.iter().all(|relocation| relocation.offset + 4 <= self.bytes.len());
        sengi_dialects::verify::require(fits, || "a relocation lies outside the code".to_owned())
    }

    fn print(&self, _: &World<'_>, wanted: &dyn Fn(FunctionId) -> bool) -> String {
        let row = |row: &[u8]| row.iter().fold(" ".to_owned(), |text, byte| format!("{text} {byte:02x}")) + "\n";
        let is_wanted = owner(self.positions.iter().copied()).is_none_or(wanted);
        if is_wanted {
            format!("bytes {}\n{}", self.name, self.bytes.chunks(32).map(row).collect::<String>())
        } else {
            String::new()
        }
    }
}

#[derive(Default)]
struct Record {
    passes: Vec<(&'static str, &'static str, Duration)>,
    /// By position among the program's functions.
    dumps: BTreeMap<usize, String>,
    /// The pass whose output the dumps are.
    dumped: Option<usize>,
}

/// One compilation.
pub struct Run<'a> {
    options: &'a Options,
    world: &'a World<'a>,
    dump: Option<(&'a Stage, bool)>,
    record: Mutex<Record>,
}

impl<'a> Run<'a> {
    pub fn new(options: &'a Options, world: &'a World<'a>, dump: Option<(&'a Stage, bool)>) -> Run<'a> {
        Run { options, world, dump, record: Mutex::default() }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Starts a flow with what a pass has already given.
    pub fn start<T: Inspect>(&self, pass: &'static str, value: T, started: Instant) -> Flow<'_, T> {
        let value = self.observe(pass, 0, value, started.elapsed());
        Flow { run: self, index: 0, value }
    }

    /// Takes each function through some passes, in parallel.
    pub fn each<T: Inspect + Send, U: Inspect + Send>(
        &self,
        items: Vec<T>,
        passes: impl for<'r> Fn(Flow<'r, T>) -> Flow<'r, U> + Sync,
    ) -> Result<Vec<U>, Error> {
        let flows = items.into_par_iter().with_max_len(1).enumerate();
        let results: Vec<_> =
            flows.map(|(index, item)| passes(Flow { run: self, index, value: Ok(item) }).end()).collect();
        results.into_iter().collect()
    }

    fn observe<T: Inspect>(&self, pass: &'static str, index: usize, value: T, time: Duration) -> Result<T, Error> {
        let position = {
            let passes = &mut self.record().passes;
            let position = passes.iter().rposition(|it| it.0 == pass).unwrap_or_else(|| {
                passes.push((pass, T::DIALECT, Duration::ZERO));
                passes.len() - 1
            });
            passes[position].2 += time;
            position
        };
        if let Some(text) = self.text(pass, &value) {
            let mut record = self.record();
            if record.dumped < Some(position) {
                (record.dumped, record.dumps) = (Some(position), BTreeMap::new());
            }
            if record.dumped == Some(position) {
                record.dumps.insert(index, text);
            }
        }
        match self.options.verify.then(|| value.verify()) {
            // A dump is how one looks into a violation, so it goes on.
            Some(Err(Violation(problem))) if self.dump.is_none() => {
                Err(Error::Internal { pass, function: value.name(), problem })
            }
            _ => Ok(value),
        }
    }

    fn text<T: Inspect>(&self, pass: &str, value: &T) -> Option<String> {
        let (stage, with_prelude) = self.dump?;
        let declarations = self.world.declarations;
        let wanted =
            |function| with_prelude || !declarations.units[declarations.function(function).unit.index()].is_prelude;
        let text = || {
            let classes = (with_prelude && T::DIALECT == "mir").then(|| mir::print_classes(declarations, true));
            classes.unwrap_or_default() + &value.print(self.world, &wanted)
        };
        match stage {
            Stage::After(name) => (name == pass).then(text),
            Stage::Dialect(name) => (name == T::DIALECT).then(text),
            Stage::Signatures => value.signatures(self.world),
        }
    }

    pub fn finish(&self, output: Output) -> Result<Output, Error> {
        let Record { passes, dumps, dumped } = std::mem::take(&mut *self.record());
        match self.dump.filter(|_| dumped.is_none()) {
            Some((Stage::After(name), _)) => Err(Error::UnknownStage { what: "pass", name: name.clone() }),
            Some((Stage::Dialect(name), _)) => Err(Error::UnknownStage { what: "dialect", name: name.clone() }),
            _ => Ok(Output {
                passes,
                dump: dumps.into_values().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n"),
                ..output
            }),
        }
    }
}

/// A module or a function, between two passes.
pub struct Flow<'r, T> {
    run: &'r Run<'r>,
    index: usize,
    value: Result<T, Error>,
}

impl<'r, T: Inspect> Flow<'r, T> {
    pub fn checked<U: Inspect>(self, pass: &'static str, work: impl FnOnce(T) -> Result<U, Violation>) -> Flow<'r, U> {
        let Flow { run, index, value } = self;
        let value = value.and_then(|value| {
            let (function, started) = (value.name(), Instant::now());
            let result = catch_unwind(AssertUnwindSafe(|| work(value))).unwrap_or_else(|panic| {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Err(Violation(message.unwrap_or("it panicked").to_owned()))
            });
            let result = result.map_err(|Violation(problem)| Error::Internal { pass, function, problem })?;
            run.observe(pass, index, result, started.elapsed())
        });
        Flow { run, index, value }
    }

    pub fn then<U: Inspect>(self, pass: &'static str, work: impl FnOnce(T) -> U) -> Flow<'r, U> {
        self.checked(pass, |value| Ok(work(value)))
    }

    /// A pass that `-O0` leaves out.
    pub fn optionally(self, pass: &'static str, work: impl FnOnce(T) -> T) -> Flow<'r, T> {
        if self.run.options.optimize { self.then(pass, work) } else { self }
    }

    /// Passes that `-O0` leaves out together.
    pub fn when_optimizing(self, passes: impl FnOnce(Self) -> Self) -> Self {
        if self.run.options.optimize { passes(self) } else { self }
    }

    pub fn in_place(self, pass: &'static str, work: impl FnOnce(&mut T)) -> Flow<'r, T> {
        self.optionally(pass, |mut value| {
            work(&mut value);
            value
        })
    }

    pub fn end(self) -> Result<T, Error> {
        self.value
    }
}

impl<'r, D: Verify, E> Flow<'r, (Function<D>, Facts<E>)> {
    /// A pass that uses the facts up. At `-O0` they are dropped instead.
    pub fn optionally_using(
        self,
        pass: &'static str,
        work: impl FnOnce(Function<D>, Facts<E>) -> Function<D>,
    ) -> Flow<'r, Function<D>> {
        if self.run.options.optimize {
            return self.then(pass, |(func, facts)| work(func, facts));
        }
        Flow { run: self.run, index: self.index, value: self.value.map(|(func, _)| func) }
    }
}
