//! What can be told of the paths that code includes or names, before anything runs.
//!
//! ```php
//! $file = ROOT . "/lib/$class.php";
//! require $file;                       // ROOT, "/lib/", anything, ".php"
//! ```
//!
//! A variable stands for all that its function assigns to it, and a constant for all that the program defines it as.
//! This only chooses which files to compile, so a wrong guess changes no program's meaning.

use rustc_hash::FxHashMap;
use sengi_abi::declaration::{ClassDeclaration, Initializer};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::operator::Action;
use sengi_dialects::mir::{Argument, Body, Callee, GlobalName, Kind, Local, Node};

/// How the names of PHP files end.
pub const SOURCE_EXTENSIONS: [&str; 3] = [".php", ".inc", ".phtml"];

/// Alternatives multiply, so past this many a value counts as unknown. Real paths have two or three.
const MOST_ALTERNATIVES: usize = 16;
/// The same for the pieces of one path, and for how deeply names are followed.
const MOST_PIECES: usize = 32;
/// No longer text is a path.
const LONGEST_PATH: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Piece {
    Text(Bytes),
    /// By the last part of its name.
    Constant(Bytes),
    /// `dirname` of a path.
    Parent(Pattern),
    Anything,
}

/// A string as far as one file's code tells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pattern(Vec<Piece>);

/// A string once constants are known: these texts in order, with anything between each two.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outline(Vec<Vec<u8>>);

/// What each constant may be, by the last part of its name.
pub type Constants = FxHashMap<Bytes, Vec<Pattern>>;

#[derive(Default)]
pub struct FilePaths {
    pub included: Vec<Pattern>,
    /// Strings that end like a PHP file's name or are built on an absolute path, wherever they are used.
    pub mentioned: Vec<Pattern>,
    pub constants: Vec<(Bytes, Pattern)>,
    /// Whether the code asks if files exist, and so may well include one that does not.
    pub checks_existence: bool,
}

impl Outline {
    fn unknown() -> Outline {
        Outline(vec![Vec::new(), Vec::new()])
    }

    pub fn exact(&self) -> Option<&[u8]> {
        if let [text] = &self.0[..] { Some(text) } else { None }
    }

    pub fn prefix(&self) -> &[u8] {
        &self.0[0]
    }

    /// Whether a text can be what follows the [prefix](Outline::prefix).
    pub fn can_end_with(&self, mut rest: &[u8]) -> bool {
        let [_, middle @ .., last] = &self.0[..] else { return rest.is_empty() };
        for text in middle.iter().filter(|text| !text.is_empty()) {
            let Some(start) = rest.windows(text.len()).position(|window| window == text) else { return false };
            rest = &rest[start + text.len()..];
        }
        rest.ends_with(last)
    }

    fn followed_by(&self, Outline(later): &Outline) -> Outline {
        let mut texts = self.0.clone();
        let last = texts.len() - 1;
        texts[last].extend(&later[0]);
        texts.extend_from_slice(&later[1..]);
        let is_too_long = texts.len() > MOST_PIECES || texts[last].len() > LONGEST_PATH;
        if is_too_long { Outline::unknown() } else { Outline(texts) }
    }

    fn parent(&self) -> Outline {
        let Some(path) = self.exact() else { return Outline::unknown() };
        let path = path.strip_suffix(b"/").unwrap_or(path);
        let parent = path.iter().rposition(|&byte| byte == b'/').map_or(&b"."[..], |end| &path[..end]);
        Outline(vec![parent.to_vec()])
    }
}

/// Each way to put one of `first` before one of `second`, unless there are too many.
fn product<T>(first: &[T], second: &[T], join: impl Fn(&T, &T) -> T) -> Option<Vec<T>> {
    let joined = || first.iter().flat_map(|first| second.iter().map(|second| join(first, second))).collect();
    (first.len() * second.len() <= MOST_ALTERNATIVES).then(joined)
}

impl Pattern {
    fn of(piece: Piece) -> Vec<Pattern> {
        vec![Pattern(vec![piece])]
    }

    fn size(&self) -> usize {
        self.0.iter().map(|piece| if let Piece::Parent(inner) = piece { 1 + inner.size() } else { 1 }).sum()
    }

    fn followed_by(&self, later: &Pattern) -> Pattern {
        let rest = if self.size() + later.size() > MOST_PIECES { &[Piece::Anything][..] } else { &later.0[..] };
        let is_open = self.0.last() == Some(&Piece::Anything) && rest == [Piece::Anything];
        Pattern([&self.0[..], if is_open { &[] } else { rest }].concat())
    }

    pub fn has_constants(&self) -> bool {
        self.0.iter().any(|piece| match piece {
            Piece::Constant(_) => true,
            Piece::Parent(inner) => inner.has_constants(),
            Piece::Text(_) | Piece::Anything => false,
        })
    }

    /// A constant that is not among those given can be anything.
    pub fn outlines(&self, constants: &Constants) -> Vec<Outline> {
        self.outlines_within(constants, &mut (MOST_PIECES * MOST_ALTERNATIVES))
    }

    /// `budget` counts the constants that may still be looked up, which also ends a circle of them.
    fn outlines_within(&self, constants: &Constants, budget: &mut usize) -> Vec<Outline> {
        let mut outlines = vec![Outline(vec![Vec::new()])];
        for piece in &self.0 {
            let next = match piece {
                Piece::Text(text) => vec![Outline(vec![text.to_vec()])],
                Piece::Parent(inner) => inner.outlines_within(constants, budget).iter().map(Outline::parent).collect(),
                Piece::Constant(name) if *budget > 0 && constants.contains_key(name) => {
                    *budget -= 1;
                    constants[name].iter().flat_map(|value| value.outlines_within(constants, budget)).collect()
                }
                Piece::Constant(_) | Piece::Anything => vec![Outline::unknown()],
            };
            let open_ended = || outlines.iter().map(|outline| outline.followed_by(&Outline::unknown())).collect();
            outlines = product(&outlines, &next, Outline::followed_by).unwrap_or_else(open_ended);
        }
        outlines
    }
}

fn last_part(name: &[u8]) -> Bytes {
    name.rsplit(|&byte| byte == b'\\').next().unwrap_or_default().into()
}

fn function_name(name: &GlobalName) -> Bytes {
    name.fallback.as_ref().unwrap_or(&name.name).lowercase()
}

impl FilePaths {
    pub fn note_class(&mut self, class: &ClassDeclaration) {
        for property in &class.properties {
            if let Some(Initializer::Literal(literal)) = &property.default {
                self.note_literal(literal);
            }
        }
    }

    pub fn note_body(&mut self, body: &Body<'_>) {
        let mut values = Values::of(body);
        body.for_nodes(|node| match &node.kind {
            Kind::Literal(literal) => self.note_literal(literal),
            Kind::Include { path, .. } => self.included.extend(values.patterns(path, 0)),
            Kind::Silence(_) => self.checks_existence = true,
            Kind::DeclareConstant { name, value, .. } => self.note_constant(name, values.patterns(value, 0)),
            Kind::Concat { parts, .. } if parts.first().is_some_and(|first| is_absolute(first)) => {
                self.mentioned.extend(values.patterns(node, 0));
            }
            Kind::Call { callee: Callee::Function(name), arguments, .. } => {
                match (&*function_name(name), &arguments[..]) {
                    (b"define", [name, value, ..]) => {
                        if let Some(name) = name.value.kind.string() {
                            self.note_constant(name, values.patterns(value.value, 0));
                        }
                    }
                    (b"file_exists" | b"is_file" | b"is_readable" | b"stream_resolve_include_path", _) => {
                        self.checks_existence = true;
                    }
                    _ => {}
                }
            }
            _ => {}
        });
    }

    fn note_constant(&mut self, name: &[u8], values: Vec<Pattern>) {
        self.constants.extend(values.into_iter().map(|value| (last_part(name), value)));
    }

    fn note_literal(&mut self, literal: &Literal) {
        match literal {
            Literal::String(text)
                if SOURCE_EXTENSIONS.iter().any(|it| text.ends_with(it.as_bytes())) || is_path(text) =>
            {
                self.mentioned.extend(Pattern::of(Piece::Text(text.clone())));
            }
            Literal::Array(elements) => {
                for (_, value) in elements.iter() {
                    self.note_literal(value);
                }
            }
            _ => {}
        }
    }
}

fn is_path(text: &[u8]) -> bool {
    text.starts_with(b"/") && text.len() < LONGEST_PATH
}

/// Whether it is `__DIR__`, or the like.
fn is_absolute(node: &Node<'_>) -> bool {
    match &node.kind {
        Kind::Call { callee: Callee::Function(name), .. } => function_name(name) == *"dirname",
        kind => kind.string().is_some_and(|text| is_path(text)),
    }
}

/// Works out the strings of one function.
struct Values<'a, 'm> {
    /// What is stored in each variable. `None` is something appended.
    stores: FxHashMap<Local, Vec<Option<&'a Node<'m>>>>,
    known: FxHashMap<Local, Vec<Pattern>>,
}

impl<'a, 'm> Values<'a, 'm> {
    fn of(body: &'a Body<'m>) -> Self {
        let mut stores: FxHashMap<_, Vec<_>> = FxHashMap::default();
        body.for_nodes(|node| {
            if let Kind::Store { place, action, value: Some(value) } = &node.kind
                && let Kind::Local(local) = place.kind
            {
                stores.entry(local).or_default().push((*action == Action::Assign).then_some(&**value));
            }
        });
        Values { stores, known: FxHashMap::default() }
    }

    fn patterns(&mut self, node: &Node<'m>, depth: usize) -> Vec<Pattern> {
        if depth > MOST_PIECES {
            return Pattern::of(Piece::Anything);
        }
        let depth = depth + 1;
        let patterns = match &node.kind {
            Kind::Literal(Literal::String(text)) if text.len() < LONGEST_PATH => Pattern::of(Piece::Text(text.clone())),
            Kind::Constant(name) if *last_part(&name.name) == *b"DIRECTORY_SEPARATOR" => {
                Pattern::of(Piece::Text("/".into()))
            }
            Kind::Constant(name) => Pattern::of(Piece::Constant(last_part(&name.name))),
            Kind::Local(local) | Kind::Take(local) => self.variable(*local, depth),
            Kind::Store { action: Action::Assign, value: Some(value), .. }
            | Kind::Sequence { value, .. }
            | Kind::Quietly(value) => self.patterns(value, depth),
            Kind::Ternary { condition, then, otherwise } => {
                [self.patterns(then.as_ref().unwrap_or(condition), depth), self.patterns(otherwise, depth)].concat()
            }
            Kind::Coalesce(first, second) => [self.patterns(first, depth), self.patterns(second, depth)].concat(),
            Kind::Concat { parts, .. } => {
                let mut patterns = vec![Pattern::default()];
                for part in parts.iter().take(MOST_PIECES + 1) {
                    let open_ended =
                        || patterns.iter().map(|it| it.followed_by(&Pattern(vec![Piece::Anything]))).collect();
                    patterns = product(&patterns, &self.patterns(part, depth), Pattern::followed_by)
                        .unwrap_or_else(open_ended);
                }
                patterns
            }
            Kind::Call { callee: Callee::Function(name), arguments, .. } => self.result(name, arguments, depth),
            _ => Pattern::of(Piece::Anything),
        };
        if patterns.len() > MOST_ALTERNATIVES { Pattern::of(Piece::Anything) } else { patterns }
    }

    fn variable(&mut self, local: Local, depth: usize) -> Vec<Pattern> {
        if let Some(patterns) = self.known.get(&local) {
            return patterns.clone();
        }
        // Where a variable's value depends on itself, that part is unknown.
        let unknown = Pattern(vec![Piece::Anything]);
        self.known.insert(local, vec![unknown.clone()]);
        let stores = self.stores.remove(&local).unwrap_or_default();
        let mut patterns: Vec<_> = stores.iter().flatten().flat_map(|value| self.patterns(value, depth)).collect();
        if stores.iter().any(Option::is_none) {
            patterns = patterns.iter().map(|pattern| pattern.followed_by(&unknown)).collect();
        }
        if patterns.is_empty() || patterns.len() > MOST_ALTERNATIVES {
            patterns = vec![unknown];
        }
        self.known.insert(local, patterns.clone());
        patterns
    }

    fn result(&mut self, function: &GlobalName, arguments: &[Argument<'m>], depth: usize) -> Vec<Pattern> {
        let levels = arguments.get(1).map_or(Some(&Literal::Int(1)), |levels| levels.value.kind.literal());
        match (&*function_name(function), arguments.first(), levels) {
            (b"dirname", Some(path), Some(&Literal::Int(levels @ 1..16))) => {
                let climb = |path: Pattern| match path.size() {
                    ..MOST_PIECES => (0..levels).fold(path, |path, _| Pattern(vec![Piece::Parent(path)])),
                    _ => Pattern(vec![Piece::Anything]),
                };
                self.patterns(path.value, depth).into_iter().map(climb).collect()
            }
            (b"realpath" | b"stream_resolve_include_path", Some(path), _) => self.patterns(path.value, depth),
            _ => Pattern::of(Piece::Anything),
        }
    }
}
