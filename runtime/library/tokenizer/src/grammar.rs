//! Finds errors of grammar, with the parser that the compiler uses.

use bumpalo::Bump;
use php_rs_parser::diagnostics::Phase;

pub struct SyntaxError {
    /// What php throws for it.
    pub class: &'static str,
    pub message: String,
    pub line: usize,
}

/// Parts of the codes of those rules that php checks while it parses, but are not of its grammar.
const COMPILE_ERRORS: [&str; 3] = ["modifier", "abstract-final", "outermost-scope"];

/// What php would only refuse on compiling the code is no error here.
pub fn first_error(code: &[u8]) -> Option<SyntaxError> {
    // The grammar takes any byte past ASCII for a letter, so it does not matter what malformed ones turn into.
    let text = String::from_utf8_lossy(code);
    let arena = Bump::new();
    let parsed = php_rs_parser::parse_arena(&arena, &text);
    let error = parsed.errors.iter().find(|error| error.phase() == Phase::Parse)?;
    let before = &text.as_bytes()[..text.len().min(error.span().start as usize)];
    let line = 1 + memchr::memchr_iter(b'\n', before).count();
    Some(match error.forbidden_rule() {
        None => SyntaxError { class: "ParseError", message: format!("syntax error, {error}"), line },
        Some(_) if COMPILE_ERRORS.iter().any(|part| error.code().contains(part)) => {
            SyntaxError { class: "CompileError", message: error.to_string(), line }
        }
        Some(_) => SyntaxError { class: "ParseError", message: error.to_string(), line },
    })
}
