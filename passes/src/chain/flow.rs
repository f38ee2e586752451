//! What happens around each pass: timing, verifying, dumping, and naming it in an error.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sengi_abi::module::digest_of;
use sengi_dialects::function::Convention;
use sengi_dialects::mir::{self, Body, Module, Nodes};
use sengi_dialects::verify::Violation;
use sengi_dialects::word::Symbol;
use sengi_dialects::{Dialect, Function, Low, Ssa, text};

use super::fault::{Fault, contained, on_body};
use super::inspect::{Inspect, ModuleState};
use super::plan::{Insertion, MirInsertion, Observer, Plan, Store};
use crate::analysis::world::World;
use crate::machine::encode::Code;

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

/// Asks for the program as text.
#[derive(Clone, Copy)]
pub struct Dump<'a> {
    /// Where in the chain.
    pub stage: &'a Stage,
    /// Whether the built-in classes are shown as well.
    pub with_prelude: bool,
}

/// What a run has noted.
pub struct Report {
    /// Each pass in order, with the dialect that it gives and its time, summed over threads.
    pub passes: Vec<(&'static str, &'static str, Duration)>,
    /// The text that was asked for, if the chain came to that stage.
    pub dump: Option<String>,
}

#[derive(Default)]
struct Record {
    passes: Vec<(&'static str, &'static str, Duration)>,
    /// By position among the program's functions.
    dumps: BTreeMap<usize, (String, Vec<Symbol>)>,
    /// The latest pass whose output is among them.
    dumped: Option<usize>,
    /// Whether the functions have been numbered anew since.
    is_renumbered: bool,
}

/// One compilation.
pub struct Run<'a> {
    /// How it is to go.
    pub plan: &'a Plan,
    /// What is known of the program.
    pub world: &'a World,
    pub(super) observer: &'a dyn Observer,
    dump: Option<Dump<'a>>,
    /// The optional passes that run, if not all or none.
    chosen: Option<&'a [&'a str]>,
    /// With the digest of the world.
    store: Option<(&'a dyn Store, u128)>,
    record: Mutex<Record>,
}

impl<'a> Run<'a> {
    /// A run that has not started.
    pub fn new(plan: &'a Plan, world: &'a World) -> Run<'a> {
        Run { plan, world, observer: &(), dump: None, chosen: None, store: None, record: Mutex::default() }
    }

    /// Makes it keep a dump for its [`Report`]. A violation then does not stop it, since a dump is how one looks into that.
    pub fn dumping(self, dump: Option<Dump<'a>>) -> Run<'a> {
        Run { dump, ..self }
    }

    /// Lets an observer see each function.
    pub fn observed_by(self, observer: &'a dyn Observer) -> Run<'a> {
        Run { observer, ..self }
    }

    /// Of the optional passes on `mir`, runs these and no others.
    pub fn restricted_to(self, passes: &'a [&'a str]) -> Run<'a> {
        Run { chosen: Some(passes), ..self }
    }

    /// Takes the code of unchanged functions from a store, and puts that of the others there. No pass and no observer sees the
    /// former. The store must have served only runs with the same plan and library.
    pub fn storing_in(self, store: Option<&'a dyn Store>) -> Run<'a> {
        Run { store: store.map(|store| (store, self.world.digest())), ..self }
    }

    /// Whether a body has nothing to give to the others or to take from them. For a dump, all keep in step.
    pub(super) fn goes_alone(&self, body: &Body<'_>) -> bool {
        let is_prelude = self.world.declarations.unit_of(body.function).is_prelude;
        (body.is_cold() || !self.plan.optimize) && !is_prelude && self.dump.is_none()
    }

    fn wants(&self, pass: &str) -> bool {
        self.chosen.map_or(self.plan.optimize, |chosen| chosen.contains(&pass))
    }

    /// Whether the prelude's own module has this code already.
    pub(super) fn is_precompiled(&self, func: &Function<Ssa>) -> bool {
        let is_prelude = func.declaration().is_some_and(|id| self.world.declarations.unit_of(id).is_prelude);
        is_prelude && func.convention == Convention::Generic && !self.plan.emits_prelude
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts a flow with what `lower-from-ast` gave, which took so long.
    pub fn start<'m>(&self, module: Module<'m>, time: Duration) -> Flow<'_, Module<'m>> {
        Flow { run: self, index: 0, value: self.observe("lower-from-ast", 0, module, time) }
    }

    /// Takes each function through some passes.
    pub fn each<'r, T: Inspect + Send, U: Inspect + Send>(
        &'r self,
        items: Vec<T>,
        passes: impl Fn(Flow<'r, T>) -> Flow<'r, U> + Sync,
    ) -> Result<Vec<U>, Fault> {
        self.record().is_renumbered |= !items.is_empty();
        let take = |index, item| passes(Flow { run: self, index, value: Ok(item) }).end();
        self.plan.threads.map(items, take).into_iter().collect()
    }

    fn observe<T: Inspect>(&self, pass: &'static str, index: usize, value: T, time: Duration) -> Result<T, Fault> {
        let position = {
            let passes = &mut self.record().passes;
            let position = passes.iter().rposition(|&(name, ..)| name == pass).unwrap_or_else(|| {
                passes.push((pass, T::DIALECT, Duration::ZERO));
                passes.len() - 1
            });
            passes[position].2 += time;
            position
        };
        if let Some(text) = self.text(pass, &value) {
            let mut record = self.record();
            if std::mem::take(&mut record.is_renumbered) {
                record.dumps.clear();
            }
            // Several passes give one dialect, and the last that a function goes through counts.
            record.dumped = record.dumped.max(Some(position));
            record.dumps.insert(index, (text, value.symbols()));
        }
        if self.plan.verify && self.dump.is_none() {
            value.verify().map_err(|Violation(problem)| Fault { pass, function: value.name(), problem })?;
        }
        Ok(value)
    }

    fn text<T: Inspect>(&self, pass: &str, value: &T) -> Option<String> {
        let Dump { stage, with_prelude } = self.dump?;
        let declarations = &self.world.declarations;
        let wanted = |function| with_prelude || !declarations.unit_of(function).is_prelude;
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

    /// Takes what has been noted so far.
    pub fn report(&self) -> Report {
        let Record { passes, dumps, dumped, .. } = std::mem::take(&mut *self.record());
        let dump = dumped.map(|position| {
            let (texts, symbols): (Vec<_>, Vec<_>) = dumps.into_values().filter(|(text, _)| !text.is_empty()).unzip();
            if passes[position].1 == Low::NAME { text::document(texts, &symbols.concat()) } else { texts.join("\n") }
        });
        Report { passes, dump }
    }
}

/// A module or a function, between two passes. After a fault, later passes are skipped.
pub struct Flow<'r, T> {
    run: &'r Run<'r>,
    index: usize,
    value: Result<T, Fault>,
}

impl<'r, T: Inspect> Flow<'r, T> {
    /// The run that it is part of.
    pub fn run(&self) -> &'r Run<'r> {
        self.run
    }

    /// A pass that may refuse its input.
    pub fn checked<U: Inspect>(self, pass: &'static str, work: impl FnOnce(T) -> Result<U, Violation>) -> Flow<'r, U> {
        let Flow { run, index, value } = self;
        let value = value.and_then(|value| {
            let (function, started) = (value.name(), Instant::now());
            let result = contained(pass, &function, || work(value))?;
            let result = result.map_err(|Violation(problem)| Fault { pass, function, problem })?;
            run.observe(pass, index, result, started.elapsed())
        });
        Flow { run, index, value }
    }

    /// A pass that always runs.
    pub fn then<U: Inspect>(self, pass: &'static str, work: impl FnOnce(T) -> U) -> Flow<'r, U> {
        self.checked(pass, |value| Ok(work(value)))
    }

    /// An optional pass that gives a new state. `skip` gives that state without doing the work.
    pub fn either<U: Inspect>(
        self,
        pass: &'static str,
        work: impl FnOnce(T) -> U,
        skip: impl FnOnce(T) -> U,
    ) -> Flow<'r, U> {
        if self.run.wants(pass) && !self.is_cold() { self.then(pass, work) } else { self.map(skip) }
    }

    fn is_cold(&self) -> bool {
        self.value.as_ref().is_ok_and(T::is_cold)
    }

    /// A pass that `-O0` and the cold form leave out.
    pub fn optionally(self, pass: &'static str, work: impl FnOnce(T) -> T) -> Self {
        self.either(pass, work, |value| value)
    }

    /// Passes that `-O0` leaves out together.
    pub fn when_optimizing<U>(
        self,
        passes: impl FnOnce(Self) -> Flow<'r, U>,
        skip: impl FnOnce(T) -> U,
    ) -> Flow<'r, U> {
        if self.run.plan.optimize && !self.is_cold() { passes(self) } else { self.map(skip) }
    }

    /// An optional pass that edits through a reference.
    pub fn in_place(self, pass: &'static str, work: impl FnOnce(&mut T)) -> Self {
        if self.run.wants(pass) { self.always_in_place(pass, work) } else { self }
    }

    /// The same for one that always runs.
    pub fn always_in_place(self, pass: &'static str, work: impl FnOnce(&mut T)) -> Self {
        self.then(pass, |mut value| {
            work(&mut value);
            value
        })
    }

    pub(super) fn inserting(self, passes: &[Insertion<T>]) -> Self {
        let world = self.run.world;
        passes.iter().fold(self, |flow, pass| flow.then(pass.name, |value| (pass.work)(value, world)))
    }

    /// Looks at what the last pass gave.
    pub fn inspect(self, look: impl FnOnce(&T)) -> Self {
        Flow { value: self.value.inspect(look), ..self }
    }

    /// Works something out from what the last pass gave. After a fault, nothing will need it.
    pub(super) fn peek<R: Default>(&self, look: impl FnOnce(&T) -> R) -> R {
        self.value.as_ref().map(look).unwrap_or_default()
    }

    /// Runs the rest of the chain, unless the store has its result. `given` is all that those passes take besides the world.
    pub(super) fn unless_stored(self, given: &impl Hash, passes: impl FnOnce(Self) -> Flow<'r, Code>) -> Flow<'r, Code>
    where
        T: Hash,
    {
        let (Some((store, world)), Ok(value)) = (self.run.store, &self.value) else { return passes(self) };
        let key = digest_of(&(world, T::DIALECT, value, given));
        match store.find(key) {
            Some(code) => self.map(|_| code),
            None => passes(self).inspect(|code| store.keep(key, code)),
        }
    }

    pub(super) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Flow<'r, U> {
        Flow { run: self.run, index: self.index, value: self.value.map(convert) }
    }

    /// What the last pass gave.
    pub fn end(self) -> Result<T, Fault> {
        self.value
    }
}

impl<'m, State: ModuleState> Flow<'_, Module<'m, State>> {
    /// An optional pass that adds no nodes, and so can take the bodies in parallel.
    pub(super) fn each_body(self, pass: &'static str, work: impl Fn(&mut Body<'m>) + Sync) -> Self {
        let threads = self.run.plan.threads;
        self.in_place(pass, |module| {
            threads.map(module.bodies.iter_mut().collect(), |_, body| on_body(body, &work));
        })
    }

    /// The same for one that cold bodies do without.
    pub(super) fn each_hot_body(self, pass: &'static str, work: impl Fn(&mut Body<'m>) + Sync) -> Self {
        self.each_body(pass, |body| {
            if !body.is_cold() {
                work(body);
            }
        })
    }

    /// Such a pass that does add nodes.
    pub(super) fn each_growing_hot_body(self, pass: &'static str, work: impl Fn(&mut Body<'m>, &'m Nodes<'m>)) -> Self {
        self.in_place(pass, |module| {
            for body in module.bodies.iter_mut().filter(|body| !body.is_cold()) {
                on_body(body, |body| work(body, module.nodes));
            }
        })
    }
}

impl Flow<'_, Module<'_>> {
    pub(super) fn inserting_on_mir(self, passes: &[MirInsertion]) -> Self {
        let world = self.run.world;
        passes.iter().fold(self, |flow, pass| flow.always_in_place(pass.name, |module| (pass.work)(module, world)))
    }
}
