//! What the compiler has to say about a place in a source file.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use sengi_abi::declaration::Severity;
use sengi_dialects::text::Mistake;
use sengi_passes::mir::lower_from_ast;

/// Displays as a message, `FILE:LINE`, and an excerpt. `{:#}` adds colour for a terminal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file.
    pub path: PathBuf,
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// What is wrong.
    pub message: String,
    /// From a compilation, an error means that the program cannot even start.
    pub is_error: bool,
    /// The characters of the line before the excerpt.
    skipped: usize,
    excerpt: String,
    marked: std::ops::Range<usize>,
}

/// As PHP counts them: a line ends at a line feed, a carriage return, or both.
pub fn line_of(contents: &[u8], number: u32) -> &[u8] {
    let lines = contents.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    lines.flat_map(|line| line.split(|&byte| byte == b'\r')).nth(number.saturating_sub(1) as usize).unwrap_or_default()
}

impl Diagnostic {
    /// An error that does not matter yet becomes a warning.
    pub(crate) fn new(found: lower_from_ast::Diagnostic, path: &Path, contents: &[u8], matters: bool) -> Diagnostic {
        const CONTEXT: usize = 120;
        let line = line_of(contents, found.line);
        let skipped = found.columns.start.saturating_sub(CONTEXT);
        let excerpt: String =
            String::from_utf8_lossy(line).trim_end().chars().skip(skipped).take(2 * CONTEXT).collect();
        let offset =
            |column: usize| excerpt.char_indices().nth(column - skipped).map_or(excerpt.len(), |(offset, _)| offset);
        Diagnostic {
            path: path.to_owned(),
            line: found.line,
            column: found.columns.start as u32 + 1,
            is_error: found.is_error() && matters,
            marked: offset(found.columns.start)..offset(found.columns.end),
            message: found.message,
            skipped,
            excerpt,
        }
    }

    pub(crate) fn of_mistake(Mistake { line, column, message }: Mistake, path: &Path, text: &str) -> Diagnostic {
        let columns = column as usize - 1..column as usize;
        let found = lower_from_ast::Diagnostic { severity: Severity::Syntax, message, line, columns, is_phps: false };
        Diagnostic::new(found, path, text.trim_start_matches('\u{feff}').as_bytes(), true)
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // The renderer counts the column from the text, and cuts a long line itself.
        let source = " ".repeat(self.skipped) + &self.excerpt;
        let marked = self.skipped + self.marked.start..self.skipped + self.marked.end;
        let snippet = Snippet::source(&source).line_start(self.line as usize).path(self.path.to_string_lossy());
        let title = if self.is_error { Level::ERROR } else { Level::WARNING }.primary_title(&self.message);
        let renderer = if f.alternate() { Renderer::styled() } else { Renderer::plain() };
        f.write_str(&renderer.render(&[title.element(snippet.annotation(AnnotationKind::Primary.span(marked)))]))
    }
}
