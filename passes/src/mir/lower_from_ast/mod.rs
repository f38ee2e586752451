//! Parses a file and lowers it to `mir` and declarations. This is the only pass that sees the parser's types.
//!
//! Names are resolved, sugar is spelled out (destructuring, promoted parameters, `global`, the pipe), allocation
//! sites are minted, and what PHP would say while compiling the file is kept for when the program includes it.

use bumpalo::Bump;
use php_ast::Span;
use php_ast::resolve::NameResolver;
use rustc_hash::FxHashMap;
use sengi_abi::declaration::*;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::manifest::PreludeFile;
use sengi_abi::module::digest;
use sengi_dialects::mir::{Child, Declarations, Kind, Module, Node};

use self::functions::Frame;
use self::parser_errors::Refusal;
use self::source::SourceText;
use super::const_fold::literal_of;
use crate::analysis::library::Library;

mod calls;
mod classes;
mod constant_expressions;
mod expressions;
mod functions;
mod imports;
mod names;
mod parser_errors;
mod script;
mod source;
mod spelling;
mod statements;
mod strings;

pub struct SourceFile {
    pub path: Bytes,
    pub contents: Bytes,
    pub kind: SourceKind,
    /// Whether `<?` opens code.
    pub short_open_tag: bool,
    /// The number in the name of its first anonymous class, less those that are declared beside it.
    pub first_anonymous: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceKind {
    File,
    /// A file whose path is relative to the executable's, wherever that comes to be.
    Movable,
    Prelude,
    /// The argument of `eval`, which starts as code and not as text.
    Eval,
}

impl SourceFile {
    /// An ordinary file, under PHP's default settings.
    pub fn new(path: Bytes, contents: Bytes) -> SourceFile {
        SourceFile { path, contents, kind: SourceKind::File, short_open_tag: true, first_anonymous: 0 }
    }

    pub fn of_prelude(file: &PreludeFile) -> SourceFile {
        SourceFile { kind: SourceKind::Prelude, ..SourceFile::new(file.name.clone(), file.source.clone()) }
    }
}

/// Something to tell the person who compiles a file.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub line: u32,
    /// The characters of the line that it is about.
    pub columns: std::ops::Range<usize>,
    /// Whether PHP says it too, rather than Sengi alone.
    pub is_phps: bool,
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        matches!(self.severity, Severity::Syntax | Severity::Fatal | Severity::Refusal)
    }
}

/// Adds a unit to the program. One with an error declares nothing, and the error is its last diagnostic.
pub fn lower_from_ast(
    file: &SourceFile,
    library: &Library,
    declarations: &mut Declarations,
    module: &mut Module<'_>,
) -> Vec<Diagnostic> {
    let opening: &[u8] = if file.kind == SourceKind::Eval { b"<?php " } else { b"" };
    let source = SourceText::new(&[opening, &file.contents].concat(), file.short_open_tag);
    let arena = Bump::new();
    let parsed = php_rs_parser::parse_arena(&arena, &source.text);
    let sizes = (declarations.functions.len(), declarations.classes.len(), module.bodies.len());
    let mut lowerer = Lowerer {
        unit_id: UnitId(declarations.units.len() as u32),
        unit: UnitDeclaration {
            path: file.path.clone(),
            is_prelude: file.kind == SourceKind::Prelude,
            is_eval: file.kind == SourceKind::Eval,
            digest: digest(&file.contents),
            declares_names: false,
            strict_types: false,
            halt_offset: None,
            script: None,
            sequels: Vec::new(),
            notices: Vec::new(),
            functions: Vec::new(),
            classes: Vec::new(),
        },
        is_refused: !parsed.errors.is_empty(),
        source: &source,
        library,
        declarations,
        module,
        resolver: NameResolver::new(),
        declared: FxHashMap::default(),
        taken: Default::default(),
        class: None,
        frames: Vec::new(),
        depth: 0,
        folded: None,
        own_constants: Vec::new(),
        ticks: 0,
        is_movable: file.kind == SourceKind::Movable,
        first_anonymous: file.first_anonymous,
        property: None,
        diagnostics: Vec::new(),
    };

    let refusal = parser_errors::first_refusal(&parsed.errors, &source);
    if refusal.as_ref().is_none_or(|refusal| refusal.is_while_compiling) {
        lowerer.script(&parsed.program, file.contents.len());
    }
    if let Some(Refusal { severity, message, span, .. }) = refusal {
        // What comes before it is said first, and an error in the same place was put in better words.
        let place = (source.line(span.start), source.column(span.start));
        lowerer
            .diagnostics
            .retain(|it| if it.is_error() { (it.line, it.columns.start) <= place } else { it.line <= place.0 });
        lowerer.report(severity, message, span);
    }

    let Lowerer { mut unit, mut diagnostics, .. } = lowerer;
    if let Some(error) = diagnostics.iter().position(Diagnostic::is_error) {
        diagnostics.truncate(error + 1);
        (unit.script, unit.sequels, unit.functions, unit.classes) = Default::default();
        declarations.functions.truncate(sizes.0);
        declarations.classes.truncate(sizes.1);
        module.bodies.truncate(sizes.2);
    }
    unit.declares_names = declarations.functions[sizes.0..].iter().any(|function| function.role == Role::Function)
        || declarations.classes[sizes.1..].iter().any(|class| !class.modifiers.contains(Modifiers::ANONYMOUS));
    let notice = |it: &Diagnostic| Notice { severity: it.severity, message: source.bytes(&it.message), line: it.line };
    unit.notices = diagnostics.iter().filter(|diagnostic| diagnostic.is_phps).map(notice).collect();
    declarations.units.push(unit);
    diagnostics
}

/// The parser's tree for a file, as text.
pub fn dump_ast(contents: &[u8]) -> String {
    let source = SourceText::new(contents, true);
    format!("{:#?}\n", php_rs_parser::parse_arena(&Bump::new(), &source.text).program)
}

/// The class whose members are being lowered.
#[derive(Clone)]
struct EnclosingClass {
    id: ClassId,
    name: Bytes,
    parent: Option<Bytes>,
    kind: ClassKind,
}

struct Lowerer<'a, 'm> {
    source: &'a SourceText,
    library: &'a Library,
    declarations: &'a mut Declarations,
    module: &'a mut Module<'m>,
    unit_id: UnitId,
    unit: UnitDeclaration,
    /// Whether the parser has found an error, so that lowering only looks for what PHP says before it.
    is_refused: bool,
    resolver: NameResolver,
    /// The file's top-level functions by lowercase name, with their lines.
    declared: FxHashMap<Bytes, u32>,
    taken: imports::TakenNames,
    class: Option<EnclosingClass>,
    /// The functions that are being lowered, innermost last.
    frames: Vec<Frame>,
    /// How many expressions are being lowered.
    depth: usize,
    /// Collects them while a default value is being lowered.
    folded: Option<spelling::Folded>,
    /// While that is a property's: the constants before it in its class, which PHP folds there too.
    own_constants: Vec<(Bytes, sengi_abi::literal::Literal)>,
    /// As `declare(ticks=…)` has it here.
    ticks: u32,
    first_anonymous: usize,
    is_movable: bool,
    /// The property whose default, attributes or hooks are being lowered.
    property: Option<Bytes>,
    diagnostics: Vec<Diagnostic>,
}

impl<'m> Lowerer<'_, 'm> {
    fn line(&self, span: Span) -> u32 {
        self.source.line(span.start)
    }

    fn lines(&self, span: Span) -> (u32, u32) {
        (self.line(span), self.source.line(span.end.saturating_sub(1)))
    }

    fn report(&mut self, severity: Severity, message: impl Into<String>, span: Span) {
        let column = self.source.column(span.start);
        let width = self.source.slice(span).lines().next().map_or(0, |line| line.chars().count());
        let (message, line) = (message.into(), self.line(span));
        self.diagnostics.push(Diagnostic { severity, message, line, columns: column..column + width, is_phps: true });
    }

    /// For a form that the parser may gain and this pass does not know.
    fn unknown(&mut self, span: Span) -> Child<'m> {
        if !self.is_refused {
            self.report(Severity::Fatal, "This construct is not implemented", span);
        }
        self.literal(Literal::Null, self.line(span))
    }

    /// Operators on literals are worked out on the spot, as PHP does, so that constant tables are data.
    fn node(&mut self, kind: Kind<'m>, line: u32) -> Child<'m> {
        if let Kind::Call { callee, .. } = &kind
            && let Some(builtin) = self.library.named_by(callee)
        {
            let flags = self.library[builtin].flags;
            self.frame().called_builtins |= flags;
        }
        let node = self.module.nodes.alloc(Node::new(kind, line));
        if let Some(literal) = literal_of(&node.kind) {
            node.fold(literal, &mut self.frame().sites);
        }
        node
    }

    fn literal(&mut self, literal: Literal, line: u32) -> Child<'m> {
        self.node(Kind::Literal(literal), line)
    }

    fn string(&mut self, text: impl AsRef<[u8]>, line: u32) -> Child<'m> {
        self.literal(Literal::String(self.source.bytes(text)), line)
    }
}
