//! Complaints about documents: warnings, or a list that the program asks for.

use std::cell::RefCell;
use std::fmt::Display;

use sengi_core::error::{notice, warning};
use sengi_core::{Array, Class, Global, Object, OrFalse, Str, Throws, builtin, constants};

use crate::options::{LIBXML_NOERROR, LIBXML_NOWARNING, Options};
use crate::tree::Node;

constants! {
    const LIBXML_ERR_NONE: i64 = 0;
    const LIBXML_ERR_WARNING: i64 = 1;
    const LIBXML_ERR_ERROR: i64 = 2;
    const LIBXML_ERR_FATAL: i64 = 3;
}

/// How many complaints one parse makes at most.
pub const MAX_COMPLAINTS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Warning = 1,
    Error = 2,
    Fatal = 3,
}

#[derive(Clone)]
pub struct Diagnostic {
    pub level: Level,
    pub code: i64,
    pub message: Str,
    pub file: Option<Str>,
    pub line: u32,
    pub column: u32,
}

static COLLECTED: Global<RefCell<Option<Vec<Diagnostic>>>> = Global::new(RefCell::new(None));
static LAST: Global<RefCell<Option<Diagnostic>>> = Global::new(RefCell::new(None));

pub fn are_collected() -> bool {
    COLLECTED.borrow().is_some()
}

impl Diagnostic {
    pub fn new(level: Level, code: i64, message: impl Display) -> Diagnostic {
        Diagnostic { level, code, message: Str::formatted(message), file: None, line: 0, column: 0 }
    }

    pub fn about(node: &Node, code: i64, message: impl Display) -> Diagnostic {
        let file = node.document().and_then(|document| document.url.borrow().clone());
        Diagnostic { file, line: node.line(), ..Diagnostic::new(Level::Error, code, message) }
    }

    /// Notes it for `libxml_get_errors`, and says whether the program has asked for that in place of warnings.
    pub fn record(&self) -> bool {
        LAST.replace(Some(self.clone()));
        COLLECTED.borrow_mut().as_mut().map(|all| all.push(self.clone())).is_some()
    }

    pub fn report(&self) -> Throws<()> {
        if self.record() { Ok(()) } else { warning(&self.message) }
    }

    fn is_silenced(&self, options: Options) -> bool {
        options.has(if self.level == Level::Warning { LIBXML_NOWARNING } else { LIBXML_NOERROR })
    }

    /// Reports it as DOM's parsers do, with the position after the message.
    pub fn report_briefly(&self, options: Options) -> Throws<()> {
        if self.record() || self.is_silenced(options) {
            return Ok(());
        }
        let file = self.file.clone().unwrap_or_else(|| "Entity".into());
        let message = format!("{} in {file}, line: {}", self.message, self.line);
        if self.level == Level::Warning { notice(message) } else { warning(message) }
    }

    /// Reports it in three warnings: the message, the line of the source, and a mark under the column.
    pub fn report_with_excerpt(&self, options: Options, excerpt: &Excerpt) -> Throws<()> {
        if self.record() || self.is_silenced(options) {
            return Ok(());
        }
        let domain = match self.code {
            99 | 100 | 200..300 => "namespace",
            500..600 => "validity",
            _ => "parser",
        };
        let level = if self.level == Level::Warning { "warning" } else { "error" };
        match &self.file {
            Some(file) => warning(format_args!("{file}:{}: {domain} {level} : {}", self.line, self.message))?,
            None => warning(format_args!("Entity: line {}: {domain} {level} : {}", self.line, self.message))?,
        }
        warning(&excerpt.text)?;
        warning(format_args!("{}^", " ".repeat(excerpt.mark)))
    }

    fn to_object(&self) -> Object {
        let error = Class::builtin("LibXMLError").instantiate_builtin();
        error.set_field("level", self.level as i64);
        error.set_field("code", self.code);
        error.set_field("column", self.column);
        error.set_field("message", Str::concat(&[&self.message, b"\n"]));
        error.set_field("file", self.file.clone().unwrap_or_default());
        error.set_field("line", self.line);
        error
    }
}

/// The source around a fault.
#[derive(Default)]
pub struct Excerpt {
    pub text: Str,
    pub mark: usize,
}

impl Excerpt {
    const WIDTH: usize = 80;

    pub fn around(source: &[u8], offset: usize) -> Excerpt {
        let offset = offset.min(source.len());
        let mut last = offset;
        while last > 0 && source.get(last) == Some(&b'\n') {
            last -= 1;
        }
        let before = source[..last].iter().rev().take(Self::WIDTH).take_while(|&&byte| byte != b'\n').count();
        let line = &source[last - before..];
        let length = line.iter().take(Self::WIDTH).take_while(|&&byte| byte != b'\n').count();
        Excerpt { text: line[..length].into(), mark: (before + offset - last).min(length).min(Self::WIDTH - 1) }
    }
}

#[builtin]
fn libxml_use_internal_errors(#[default(null)] use_errors: Option<bool>) -> bool {
    let was_collecting = are_collected();
    if use_errors == Some(!was_collecting) {
        COLLECTED.replace((!was_collecting).then(Vec::new));
    }
    was_collecting
}

#[builtin(returns = "LibXMLError|false")]
fn libxml_get_last_error() -> OrFalse<Object> {
    let last = LAST.borrow().clone();
    last.as_ref().map(Diagnostic::to_object).into()
}

#[builtin]
fn libxml_get_errors() -> Array {
    let all = COLLECTED.borrow().clone().unwrap_or_default();
    let mut errors = Array::with_capacity(all.len());
    for diagnostic in &all {
        errors.push(diagnostic.to_object());
    }
    errors
}

#[builtin]
fn libxml_clear_errors() {
    LAST.take();
    if let Some(all) = COLLECTED.borrow_mut().as_mut() {
        all.clear();
    }
}
