//! One text of late code, and which of its functions are compiled together, how and when.
//!
//! | Occasion | Compiled |
//! |---|---|
//! | First call, in a text that declares nothing | All of it, so that its trees need not be kept |
//! | First call, in any other | The function alone, from trees that stay for as long as the declarations do |
//! | The same with a loop, while there is time | The function with what it is likely to call and has no code yet, optimised |
//! | Hot | The function with what it is likely to call, optimised, from a fresh reading of the text |

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::declaration::{Declarations, FunctionFlags, FunctionId};
use sengi_abi::literal::Literal;
use sengi_abi::program::{decode, encode};
use sengi_core::late::{Compiled, Occasion, Text, Unit};
use sengi_dialects::mir::{Body, Callee, Kind, Module, Nodes};
use sengi_passes::analysis::functions::Resolved;
use sengi_passes::analysis::world::World;
use sengi_passes::chain::Fault;
use sengi_passes::mir::lower_from_ast::{SourceFile, SourceKind};

use crate::cache::{Entry, Outline, Stored};
use crate::compiler::{Shared, Tier};

/// How many nodes of its callees are optimised together with a function. More rarely get inlined, and cost their time.
const MOST_COMPANY: usize = 1500;

pub struct LateUnit {
    file: SourceFile,
    shared: Rc<Shared>,
    outline: Outline,
    is_transient: bool,
    /// Its place in the cache, if it is worth one.
    entry: Option<Rc<RefCell<Entry>>>,
    /// The code of a transient text, until its first call.
    ready: Option<Result<Compiled, Fault>>,
    kept: Option<Trees>,
}

/// The bodies that have not been compiled yet.
struct Trees {
    nodes: &'static Nodes<'static>,
    bodies: FxHashMap<FunctionId, Body<'static>>,
    world: World,
}

impl LateUnit {
    pub fn read(text: Text, shared: Rc<Shared>) -> (Declarations, LateUnit) {
        let entry = shared.cache.entry_for(&text, shared.briefing.fingerprint);
        let Text { path, contents, is_eval, short_open_tag, first_anonymous } = text;
        let kind = if is_eval { SourceKind::Eval } else { SourceKind::File };
        let file = SourceFile { path, contents, kind, short_open_tag, first_anonymous };
        let mut unit =
            LateUnit { file, shared, outline: Outline::default(), is_transient: false, entry, ready: None, kept: None };

        let cached = unit.entry.as_ref().and_then(|entry| entry.borrow().heading());
        let (declarations, outline) = cached.unwrap_or_else(|| unit.read_afresh());
        unit.outline = outline;
        unit.is_transient = declarations.are_transient();
        (declarations, unit)
    }

    fn read_afresh(&mut self) -> (Declarations, Outline) {
        let heading = if may_declare(&self.file.contents) { self.read_and_keep() } else { self.read_and_compile() };
        if let Some(entry) = &self.entry {
            entry.borrow_mut().set_heading(&heading);
            self.shared.cache.note_change(entry);
        }
        heading
    }

    fn read_and_keep(&mut self) -> (Declarations, Outline) {
        let nodes = &*Box::leak(Box::new(Nodes::new()));
        let (module, world) = self.shared.lower(&self.file, nodes);
        let heading = (Declarations::clone(&world.declarations), outline(&module));
        let bodies = module.bodies.into_iter().map(|body| (body.function, body)).collect();
        self.kept = Some(Trees { nodes, bodies, world });
        heading
    }

    fn read_and_compile(&mut self) -> (Declarations, Outline) {
        let nodes = Nodes::new();
        let (module, world) = self.shared.lower(&self.file, &nodes);
        let heading = (Declarations::clone(&world.declarations), outline(&module));
        if heading.0.are_transient() && heading.1.constant.is_none() && !module.bodies.is_empty() {
            self.ready = Some(self.compile_whole(module, &world, &heading.1));
        }
        heading
    }

    fn compile_whole(&self, module: Module<'_>, world: &World, outline: &Outline) -> Result<Compiled, Fault> {
        let is_promising = !outline.looping.is_empty()
            && self.shared.affords(module.bodies.iter().map(|body| body.inventory.nodes).sum());
        self.shared.compile(module, world, if is_promising { Tier::Optimized } else { Tier::Cold })
    }

    fn compile_first(&mut self, function: FunctionId) -> Result<Compiled, Fault> {
        if let Some(ready) = self.ready.take() {
            return ready;
        }
        if self.is_transient {
            let nodes = Nodes::new();
            let (module, world) = self.shared.lower(&self.file, &nodes);
            return self.compile_whole(module, &world, &self.outline);
        }
        if self.kept.is_none() {
            self.read_and_keep();
        }
        let Trees { nodes, bodies, world } = self.kept.as_mut().expect("the trees are kept");
        let size_of = |company: &FxHashSet<FunctionId>| company.iter().map(|id| bodies[id].inventory.nodes).sum();
        let company = bodies[&function].inventory.has_loop.then(|| company_of(function, |id| bodies.get(&id), world));
        let (chosen, tier) = match company.filter(|company| self.shared.affords(size_of(company))) {
            Some(company) => (company, Tier::Optimized),
            None => (FxHashSet::from_iter([function]), Tier::Cold),
        };
        let mut module = Module::new(nodes);
        module.bodies.extend(chosen.iter().filter_map(|id| bodies.remove(id)));
        self.shared.compile(module, world, tier)
    }

    fn compile_hot(&self, function: FunctionId) -> Result<Compiled, Fault> {
        let nodes = Nodes::new();
        let (mut module, world) = self.shared.lower(&self.file, &nodes);
        let bodies: FxHashMap<_, _> = module.bodies.iter().map(|body| (body.function, body)).collect();
        let chosen = company_of(function, |id| bodies.get(&id).copied(), &world);
        module.bodies.retain(|body| chosen.contains(&body.function));
        self.shared.compile(module, &world, Tier::Optimized)
    }
}

impl Unit for LateUnit {
    fn constant(&self) -> Option<&Literal> {
        self.outline.constant.as_ref()
    }

    fn has_loop(&self, function: FunctionId) -> bool {
        self.outline.looping.binary_search(&function).is_ok()
    }

    fn compile(&mut self, function: FunctionId, occasion: Occasion) -> Result<Compiled, String> {
        if let Some(entry) = &self.entry
            && let Some(stored) = entry.borrow().code.get(&function)
            && (stored.is_final || occasion == Occasion::FirstCall)
        {
            return Ok(Compiled { module: decode(&stored.module), is_final: stored.is_final });
        }
        let compiled = match occasion {
            Occasion::FirstCall => self.compile_first(function),
            Occasion::Hot => self.compile_hot(function),
        };
        let compiled = compiled.map_err(|fault| fault.to_string())?;
        if let Some(entry) = &self.entry {
            entry
                .borrow_mut()
                .code
                .insert(function, Stored { module: encode(&compiled.module), is_final: compiled.is_final });
            self.shared.cache.note_change(entry);
        }
        Ok(compiled)
    }
}

/// Whether a text looks as if it declared something that lasts. Its trees must be allocated before that is known, and a wrong
/// guess costs a second reading or some memory.
fn may_declare(text: &[u8]) -> bool {
    let mut words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).peekable();
    while let Some(word) = words.next() {
        let is_keyword = [&b"function"[..], b"class", b"trait", b"enum", b"interface"].contains(&word);
        if is_keyword && words.peek().is_some_and(|name| name[0].is_ascii_alphabetic() || name[0] == b'_') {
            return true;
        }
    }
    false
}

fn outline(module: &Module<'_>) -> Outline {
    let mut looping: Vec<_> =
        module.bodies.iter().filter(|body| body.inventory.has_loop).map(|body| body.function).collect();
    looping.sort_unstable();
    let constant = if let [only] = &module.bodies[..] { returned_literal(only) } else { None };
    Outline { constant, looping }
}

fn returned_literal(body: &Body<'_>) -> Option<Literal> {
    let Kind::Block(statements) = &body.code.kind else { return None };
    let first =
        statements.iter().find(|statement| !matches!(&statement.kind, Kind::Block(inner) if inner.is_empty()))?;
    let Kind::Return(Some(value)) = &first.kind else { return None };
    value.kind.literal().cloned()
}

/// A function and, nearest first, those in its text that it may call. It is only a guess at what is worth inlining.
fn company_of<'a, 'm: 'a>(
    root: FunctionId,
    body_of: impl Fn(FunctionId) -> Option<&'a Body<'m>>,
    world: &World,
) -> FxHashSet<FunctionId> {
    let methods_named = |name: &[u8]| {
        let named = world.declarations.function_ids().filter(|(_, function)| function.name.eq_ignore_ascii_case(name));
        named.map(|(id, _)| id).collect::<Vec<_>>()
    };
    let (mut chosen, mut pending, mut room) = (FxHashSet::default(), VecDeque::from([root]), MOST_COMPANY);
    while let Some(id) = pending.pop_front() {
        if chosen.contains(&id) {
            continue;
        }
        let Some(body) = body_of(id) else { continue };
        if id != root {
            // A generator may have frames already, which fit only the code that made them.
            if body.inventory.nodes > room || world.declarations.function(id).flags.contains(FunctionFlags::GENERATOR) {
                continue;
            }
            room -= body.inventory.nodes;
        }
        chosen.insert(id);
        body.for_nodes(|node| match &node.kind {
            Kind::Closure { function, .. } => pending.push_back(*function),
            Kind::Call { callee: Callee::Function(name), .. } => {
                if let Some(Resolved::User(callee)) = world.functions.likely(name, id) {
                    pending.push_back(callee);
                }
            }
            Kind::Call { callee: Callee::Method { name, .. } | Callee::Static { name, .. }, .. } => {
                pending.extend(name.kind.string().into_iter().flat_map(|name| methods_named(name)));
            }
            Kind::Call { callee: Callee::New { .. }, .. } => pending.extend(methods_named(b"__construct")),
            _ => {}
        });
    }
    chosen
}
