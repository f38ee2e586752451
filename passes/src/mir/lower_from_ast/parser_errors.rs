//! Turns the parser's first error into the one that PHP reports.

use php_ast::Span;
use php_rs_parser::diagnostics::{ParseError, Phase};
use sengi_abi::declaration::Severity;

use super::source::SourceText;

/// Parts of the codes of the errors that PHP finds while parsing, yet reports as fatal errors.
const FATAL_WHILE_PARSING: [&str; 4] = ["modifier", "abstract-final", "outermost-scope", "non-referenceable"];

/// Names that no class may have, although they are not keywords.
const RESERVED_NAMES: &str = "self parent bool int float string null true false void never iterable object mixed";

/// The words that are tokens of their own, and no identifiers.
const KEYWORDS: &str = "abstract and array as break callable case catch class clone const continue declare default do echo \
    else elseif empty enddeclare endfor endforeach endif endswitch endwhile eval exit extends final finally fn for foreach \
    function global goto if implements include include_once instanceof insteadof interface isset list match namespace new or \
    print private protected public readonly require require_once return static switch throw trait try unset use var while xor \
    yield";

/// The parser's limit.
const DEEPEST_NESTING: usize = 512;

pub(super) struct Refusal {
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// Whether PHP compiles what comes before it, and so may have more to say first.
    pub is_while_compiling: bool,
}

pub(super) fn first_refusal(errors: &[ParseError], source: &SourceText) -> Option<Refusal> {
    let mut refusals: Vec<_> = errors.iter().map(|error| (translate(error, source), error)).collect();
    // PHP parses a whole file before it compiles any of it.
    let first_parsed = refusals.iter().position(|(refusal, _)| !refusal.is_while_compiling);
    // The parser looks for these before it looks inside the statements.
    let is_premature = |error: &ParseError| {
        matches!(error.code(), "code-outside-namespace" | "missing-hook-body")
            && errors.iter().any(|other| other.code() != error.code() && other.span().start <= error.span().start)
    };
    let first = first_parsed.or_else(|| errors.iter().position(|error| !is_premature(error))).unwrap_or(0);
    let (mut refusal, _) = refusals.drain(..).nth(first)?;
    refusal.is_while_compiling &= !errors.iter().any(ParseError::leaves_ast_incomplete);
    Some(refusal)
}

fn translate(error: &ParseError, source: &SourceText) -> Refusal {
    let span = error.span();
    let refusal = |severity, message: String| Refusal { severity, message, span, is_while_compiling: false };
    if error.to_string() == "Encoding must be a literal" {
        return refusal(Severity::Refusal, error.to_string());
    }
    if let Some(message) = fatal_wording(error, source) {
        return Refusal { is_while_compiling: true, ..refusal(Severity::Fatal, message) };
    }
    match error.code() {
        "nesting-too-deep" => {
            refusal(Severity::Syntax, format!("nesting is past the limit of {DEEPEST_NESTING} levels"))
        }
        "real-cast" => refusal(Severity::Syntax, "The (real) cast has been removed, use (float) instead".into()),
        "expected-after" if let Some(token) = token_after_expression(error, source) => {
            refusal(Severity::Syntax, format!("syntax error, unexpected {token}"))
        }
        _ if error.forbidden_rule().is_none() => match misplaced_word(error, source) {
            Some(message) => refusal(Severity::Fatal, message),
            None => refusal(Severity::Syntax, format!("syntax error, {error}")),
        },
        code if FATAL_WHILE_PARSING.iter().any(|part| code.contains(part)) && error.phase() == Phase::Parse => {
            refusal(Severity::Refusal, error.to_string())
        }
        _ => refusal(Severity::Syntax, error.to_string()),
    }
}

/// As PHP describes what stands where a semicolon should end an expression, if that is a word or nothing.
fn token_after_expression(error: &ParseError, source: &SourceText) -> Option<String> {
    let ParseError::ExpectedAfter { after, span, .. } = error else { return None };
    let word = source.slice(*span);
    let is_word = |text: &str| text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let kind = match word.chars().next() {
        _ if after != "expression" => return None,
        None => return Some("end of file".into()),
        Some('$') if word.len() > 1 && is_word(&word[1..]) => "variable",
        _ if word.bytes().all(|byte| byte.is_ascii_digit()) => "integer",
        _ if KEYWORDS.split(' ').any(|keyword| word.eq_ignore_ascii_case(keyword)) => {
            return Some(format!("token \"{}\"", word.to_lowercase()));
        }
        Some(first) if is_word(word) && !first.is_ascii_digit() => "identifier",
        _ => return None,
    };
    Some(format!("{kind} \"{word}\""))
}

/// The message, if it is an error that PHP finds while compiling.
fn fatal_wording(error: &ParseError, source: &SourceText) -> Option<String> {
    let (message, word) = (error.to_string(), source.slice(error.span()));
    let is_reserved = RESERVED_NAMES.split(' ').any(|name| word.eq_ignore_ascii_case(name));
    match error.code() {
        "reserved-class-name" | "keyword-as-declaration-name" if is_reserved && message.contains("as constant") => {
            Some(format!("Cannot redeclare constant '{word}'"))
        }
        "reserved-class-name" | "keyword-as-declaration-name" if is_reserved && message.starts_with("Cannot use") => {
            Some(message)
        }
        "nested-namespace" if word.ends_with(';') => {
            Some("Cannot mix bracketed namespace declarations with unbracketed namespace declarations".into())
        }
        "virtual-property-asymmetric-visibility" => {
            Some(message.replacen("get-only", "Read-only", 1).replacen("set-only", "Write-only", 1))
        }
        _ => (error.phase() != Phase::Parse).then_some(message),
    }
}

/// PHP's grammar takes some words that the parser's does not, and then refuses them by name.
fn misplaced_word(error: &ParseError, source: &SourceText) -> Option<String> {
    let ParseError::Expected { expected, span, .. } = error else { return None };
    let (word, before) = (source.slice(*span), source.slice(Span::new(0, span.start)).trim_end());
    let last_word = before.rsplit(|it: char| !it.is_alphanumeric()).next().unwrap_or_default();
    match (&**expected, &*word.to_lowercase()) {
        ("class member", "case") => Some("Case can only be used in enums".into()),
        ("class name", modifier @ ("abstract" | "final")) if last_word.eq_ignore_ascii_case("new") => {
            Some(format!("Cannot use the {modifier} modifier on an anonymous class"))
        }
        ("'\\'", ";" | "{") if last_word.eq_ignore_ascii_case("namespace") => {
            Some(format!("Cannot use '{last_word}' as namespace name"))
        }
        _ => None,
    }
}
