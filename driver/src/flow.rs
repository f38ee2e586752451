//! What happens around each pass: timing, verifying, dumping, and naming it in an error.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use sengi_abi::declaration::FunctionId;
use sengi_abi::program::Callee;
use sengi_dialects::facts::Namespace;
use sengi_dialects::mir::{self, Body, Detail, Module};
use sengi_dialects::print::Names;
use sengi_dialects::verify::{Verdict, Verify, Violation, verify};
use sengi_dialects::word::Symbol;
use sengi_dialects::{Dialect, Function, Low, Operation, print, text};
use sengi_passes::analysis::world::World;
use sengi_passes::low::classify_allocs::Classified;
use sengi_passes::machine::encode::Code;
use sengi_passes::physical::allocation::Allocation;
use sengi_passes::physical::verify_allocation::Verified;
use sengi_passes::selected::order_blocks::Ordered;

use crate::fault::contained;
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
    /// The last `mir`, with the effects of each node.
    Effects,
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

    /// The symbols that its text names.
    fn symbols(&self) -> Vec<Symbol> {
        Vec::new()
    }

    fn effects(&self, _: &World<'_>, _: &dyn Fn(FunctionId) -> bool) -> Option<String> {
        None
    }
}

fn print_module(module: &Module<'_>, world: &World<'_>, wanted: &dyn Fn(FunctionId) -> bool, detail: Detail) -> String {
    let bodies = module.bodies.iter().filter(|body| wanted(body.function));
    let reflected = module
        .reflected
        .iter()
        .flatten()
        .map(|&class| format!("reflected {}\n", Names::class(world.declarations, class)));
    reflected
        .chain(bodies.map(|body| mir::print(body, module, world.declarations, detail)))
        .collect::<Vec<_>>()
        .join("\n")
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
        print_module(self, world, wanted, Detail::Plain)
    }

    fn effects(&self, world: &World<'_>, wanted: &dyn Fn(FunctionId) -> bool) -> Option<String> {
        Some(print_module(self, world, wanted, Detail::Effects))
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

    fn symbols(&self) -> Vec<Symbol> {
        self.insts().filter_map(|inst| inst.op.form().symbol().cloned()).collect()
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

            fn symbols(&self) -> Vec<Symbol> {
                let $this = self;
                $func.symbols()
            }
        }
    )*};
}

wrappers! {
    impl<> Classified => "low", |this| this.func(), this;
    impl<> Ordered => "selected", |this| this.func();
    impl<> Allocation => "physical", |this| this.func, this;
    impl<> Verified => "physical", |this| this.allocation().func, this.allocation();
}

impl<D: Verify, F: Namespace> Inspect for (Function<D>, F) {
    const DIALECT: &'static str = D::NAME;

    fn name(&self) -> String {
        self.0.name()
    }

    fn verify(&self) -> Verdict {
        self.0.verify()
    }

    fn print(&self, world: &World<'_>, wanted: &dyn Fn(FunctionId) -> bool) -> String {
        let text = self.0.print(world, wanted);
        let facts = self.1.lines().into_iter().filter(|_| !text.is_empty()).map(|line| format!("  ; {line}\n"));
        facts.fold(text.clone(), |text, line| text + &line)
    }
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
    dumps: BTreeMap<usize, (String, Vec<Symbol>)>,
    /// The pass whose output the dumps are.
    dumped: Option<usize>,
}

/// One compilation.
pub struct Run<'a> {
    options: &'a Options,
    world: &'a World<'a>,
    dump: Option<(&'a Stage, bool)>,
    /// The optional passes that run, if not all or none.
    chosen: Option<&'a [&'a str]>,
    record: Mutex<Record>,
}

impl<'a> Run<'a> {
    pub fn new(options: &'a Options, world: &'a World<'a>, dump: Option<(&'a Stage, bool)>) -> Run<'a> {
        Run { options, world, dump, chosen: None, record: Mutex::default() }
    }

    pub fn restricted_to(self, passes: &'a [&'a str]) -> Run<'a> {
        Run { chosen: Some(passes), ..self }
    }

    fn wants(&self, pass: &str) -> bool {
        self.chosen.map_or(self.options.optimize, |chosen| chosen.contains(&pass))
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
                record.dumps.insert(index, (text, value.symbols()));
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
            Stage::Effects => value.effects(self.world, &wanted),
            Stage::Signatures => value.signatures(self.world),
        }
    }

    pub fn finish(&self, output: Output) -> Result<Output, Error> {
        let Record { passes, dumps, dumped } = std::mem::take(&mut *self.record());
        match self.dump.filter(|_| dumped.is_none()) {
            Some((Stage::After(name), _)) => Err(Error::UnknownStage { what: "pass", name: name.clone() }),
            Some((Stage::Dialect(name), _)) => Err(Error::UnknownStage { what: "dialect", name: name.clone() }),
            _ => {
                let (texts, symbols): (Vec<_>, Vec<_>) = dumps.into_values().filter(|it| !it.0.is_empty()).unzip();
                let is_low = dumped.is_some_and(|position| passes[position].1 == Low::NAME);
                let dump = if is_low { text::document(texts, &symbols.concat()) } else { texts.join("\n") };
                Ok(Output { passes, dump, ..output })
            }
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
            let result = contained(pass, &function, || work(value))?;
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
        if self.run.wants(pass) { self.then(pass, work) } else { self }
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

    /// Looks at what the last pass gave.
    pub fn inspect(self, look: impl FnOnce(&T)) -> Flow<'r, T> {
        Flow { value: self.value.inspect(look), ..self }
    }

    pub fn end(self) -> Result<T, Error> {
        self.value
    }
}

impl<'r, D: Verify, F: Namespace> Flow<'r, (Function<D>, F)> {
    /// A pass that uses the facts up. At `-O0` they are dropped instead.
    pub fn optionally_using(
        self,
        pass: &'static str,
        work: impl FnOnce((Function<D>, F)) -> Function<D>,
    ) -> Flow<'r, Function<D>> {
        if self.run.wants(pass) {
            return self.then(pass, work);
        }
        Flow { run: self.run, index: self.index, value: self.value.map(|(func, _)| func) }
    }
}
