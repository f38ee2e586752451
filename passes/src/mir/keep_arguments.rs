//! Lets `debug_backtrace` see the arguments and the objects of the frames near its call, and the collector the variables
//! of those near a `Fiber::suspend`.
//!
//! Calls keep no records, so a frame shows those only if its function puts them where a stack walk finds them. That
//! makes it slower, and much so for all its variables, so it is asked only of a function that reads frames, and of those that may call it
//! within a few steps. Going by names is enough here, since a frame that is missed only shows less, or keeps a cycle
//! until the program ends.

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::declaration::{FunctionFlags, FunctionId, Role};
use sengi_abi::layout::RESPONSE_HEADER;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::manifest::BuiltinFlags;
use sengi_dialects::mir::{Argument, Body, Callee, ClassRef, Declarations, Kind, Module, Storage};

use crate::analysis::library::Library;

/// How many callers deep the frames show their arguments.
const DEPTH: usize = 3;
/// A function with more callers than this is a common tool, and slowing them all costs too much.
const MOST_CALLERS: usize = 32;
/// The option that asks for neither arguments nor objects.
const IGNORE_ARGS: (&str, i64) = ("DEBUG_BACKTRACE_IGNORE_ARGS", 2);

pub fn keep_arguments(module: &mut Module<'_>, declarations: &mut Declarations, library: &Library) {
    let candidates = || module.bodies.iter().filter(|body| body.called_builtins.contains(BuiltinFlags::READS_FRAMES));
    let readers = candidates().filter(|body| reads_frames(body, library));
    let mut frontier: Vec<_> = readers.map(|body| body.function).collect();
    let suspenders: Vec<_> = candidates().filter(|body| suspends(body, library)).map(|body| body.function).collect();
    let names_header = |body: &&Body<'_>| {
        body.locals.iter().any(|local| local.name.as_ref().is_some_and(|name| *name == *RESPONSE_HEADER))
    };
    let receivers: Vec<_> = module.bodies.iter().filter(names_header).map(|body| body.function).collect();
    if frontier.is_empty() && suspenders.is_empty() && receivers.is_empty() {
        return;
    }
    let callers = Callers::of(module, declarations);
    let mut chosen: FxHashSet<_> = frontier.iter().copied().collect();
    for _ in 0..DEPTH {
        frontier = frontier.iter().flat_map(|&callee| callers.of_function(callee)).collect();
        frontier.retain(|&caller| chosen.insert(caller));
    }
    let mut laid_open: FxHashSet<_> = receivers.into_iter().collect();
    for suspender in suspenders {
        laid_open.extend(callers.of_function(suspender).into_iter().chain([suspender]));
    }
    chosen.extend(&laid_open);
    for body in module.bodies.iter_mut().filter(|body| chosen.contains(&body.function)) {
        let function = &mut declarations.functions[body.function.index()];
        // A generator's frame on the stack is a new one each time that it is resumed.
        if matches!(function.role, Role::Script | Role::Initializer)
            || function.flags.contains(FunctionFlags::GENERATOR)
        {
            continue;
        }
        function.flags |= FunctionFlags::KEEPS_ARGUMENTS | FunctionFlags::SAVES_CONTEXT;
        if laid_open.contains(&body.function) {
            for local in body.locals.iter_mut().filter(|local| local.name.is_some()) {
                local.storage = Storage::Named;
            }
        }
        let parameters = &mut body.locals[..function.signature.parameters.len()];
        for parameter in parameters.iter_mut().filter(|parameter| parameter.storage == Storage::Private) {
            parameter.storage = Storage::Framed;
        }
    }
}

fn reads_frames(body: &Body<'_>, library: &Library) -> bool {
    let declines = |options: &Argument<'_>| match &options.value.kind {
        Kind::Constant(name) => *name.global() == *IGNORE_ARGS.0,
        kind => kind.literal() == Some(&Literal::Int(IGNORE_ARGS.1)),
    };
    let mut reads = false;
    body.for_nodes(|node| {
        if let Kind::Call { callee: callee @ Callee::Function(_), arguments, .. } = &node.kind
            && let Some(id) = library.named_by(callee)
        {
            reads |= library[id].flags.contains(BuiltinFlags::READS_FRAMES) && !arguments.first().is_some_and(declines);
        }
    });
    reads
}

/// Whether a body calls a static method that lays frames open.
fn suspends(body: &Body<'_>, library: &Library) -> bool {
    let mut suspends = false;
    body.for_nodes(|node| {
        if let Kind::Call { callee: callee @ Callee::Static { .. }, .. } = &node.kind
            && let Some(id) = library.named_by(callee)
        {
            suspends |= library[id].flags.contains(BuiltinFlags::READS_FRAMES);
        }
    });
    suspends
}

struct Callers<'a> {
    declarations: &'a Declarations,
    /// By the lowercase name of a function, of a method, or of a class for its constructor.
    by_name: FxHashMap<Bytes, Vec<FunctionId>>,
}

impl<'a> Callers<'a> {
    fn of(module: &Module<'_>, declarations: &'a Declarations) -> Callers<'a> {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for body in module.bodies.iter().filter(|body| !declarations.unit_of(body.function).is_prelude) {
            body.for_nodes(|node| {
                let Kind::Call { callee, .. } = &node.kind else { return };
                let names = match callee {
                    Callee::Function(name) => [Some(&name.name), name.fallback.as_ref()],
                    Callee::Method { name, .. } | Callee::Static { name, .. } => [name.kind.string(), None],
                    Callee::New { class: ClassRef::Named(name), .. } => [Some(name), None],
                    Callee::New { .. } | Callee::Value(_) => return,
                };
                for name in names.into_iter().flatten() {
                    let callers = by_name.entry(name.lowercase()).or_default();
                    if callers.last() != Some(&body.function) {
                        callers.push(body.function);
                    }
                }
            });
        }
        Callers { declarations, by_name }
    }

    /// What nothing calls by name, such as a handler or a magic method, is taken to be called from its own file.
    fn of_function(&self, id: FunctionId) -> Vec<FunctionId> {
        let function = self.declarations.function(id);
        let name = match function.class {
            _ if function.role == Role::Script => return Vec::new(),
            Some(class) if function.name.eq_ignore_ascii_case(b"__construct") => &self.declarations.class(class).name,
            _ => &function.name,
        };
        let neighbours = self.declarations.function_ids().filter(|(_, other)| other.unit == function.unit);
        let callers = self.by_name.get(&name.lowercase()).cloned();
        let callers = callers.unwrap_or_else(|| neighbours.map(|(id, _)| id).collect());
        if callers.len() <= MOST_CALLERS { callers } else { Vec::new() }
    }
}
