//! `Transliterator`: rewrites text in another script, case or normal form.

use sengi_core::error::{argument_error, warning};
use sengi_core::{Array, Object, OrFalse, Throws, Value, builtin};

use crate::codes::{U_INVALID_CHAR_FOUND, U_INVALID_ID};
use crate::state::{Service, procedural};
use crate::status::{Attempt, LAST, attempt, failure, illegal, unsupported, utf8};
use crate::transform::{self, BGN_LANGUAGES, SCRIPTS, Step};

const FORWARD: i64 = 0;
const REVERSE: i64 = 1;
const GENERAL_IDS: &str = "Any-Latin Any-Lower Any-NFC Any-NFD Any-NFKC Any-NFKD Any-Null Any-Remove Any-Title \
    Any-Upper Latin-ASCII de-ASCII";

#[derive(Clone)]
struct Transliterator {
    steps: Vec<Step>,
}

impl Service for Transliterator {
    const CLASS: &'static str = "Transliterator";
}

impl Transliterator {
    fn new(id: &str) -> Attempt<Transliterator> {
        let unknown = || failure(U_INVALID_ID, format_args!("unable to open ICU transliterator with id \"{id}\""));
        Ok(Transliterator { steps: transform::parse(id).ok_or_else(unknown)? })
    }

    /// The limits count the units of UTF-16.
    fn run(&self, string: &[u8], start: i64, end: i64) -> Attempt<String> {
        let text = str::from_utf8(string)
            .map_err(|_| failure(U_INVALID_CHAR_FOUND, "String conversion of string to UTF-16 failed"))?;
        let length = text.encode_utf16().count() as i64;
        if start > length || end > length {
            return Err(illegal(format_args!(
                "Neither \"start\" nor the \"end\" arguments can exceed the number of UTF-16 code units (in this case, {length})"
            )));
        }
        let offset = |mut units: i64| {
            let is_reached = |character: char| {
                units -= character.len_utf16() as i64;
                units < 0
            };
            text.find(is_reached).unwrap_or(text.len())
        };
        let (start, end) = (offset(start), if end < 0 { text.len() } else { offset(end) });
        let middle = self.steps.iter().fold(text[start..end].to_owned(), |text, step| step.apply(&text));
        Ok([&text[..start], &middle, &text[end..]].concat())
    }
}

fn check_direction(direction: i64) -> Throws<()> {
    match direction {
        FORWARD => Ok(()),
        REVERSE => Err(unsupported("Transliterator::REVERSE")),
        _ => Err(argument_error(2, "must be either Transliterator::FORWARD or Transliterator::REVERSE")),
    }
}

/// `first` is the position of `$start` among the arguments.
fn check_limits(start: i64, end: i64, first: usize) -> Throws<()> {
    if end < -1 {
        return Err(argument_error(first + 1, "must be greater than or equal to -1"));
    }
    if start < 0 {
        return Err(argument_error(first, "must be greater than or equal to 0"));
    }
    if end != -1 && start > end {
        return Err(argument_error(
            first,
            format_args!("must be less than or equal to argument #{} ($end)", first + 1),
        ));
    }
    Ok(())
}

fn with_id(made: Attempt<Transliterator>, id: &str) -> Throws<Option<Object>> {
    Ok(Transliterator::create(made)?.inspect(|object| object.set_field("id", id)))
}

#[builtin(name = "Transliterator::create", alias = "transliterator_create", returns = "?Transliterator")]
fn create(id: &[u8], #[default(0, "Transliterator::FORWARD")] direction: i64) -> Throws<Option<Object>> {
    check_direction(direction)?;
    let shown = String::from_utf8_lossy(id).replace("; ", ";");
    with_id(utf8(id, "id").and_then(Transliterator::new), shown.trim_end_matches(';'))
}

#[builtin(
    name = "Transliterator::createFromRules",
    alias = "transliterator_create_from_rules",
    returns = "?Transliterator"
)]
fn create_from_rules(rules: &[u8], #[default(0, "Transliterator::FORWARD")] direction: i64) -> Throws<Option<Object>> {
    check_direction(direction)?;
    if !rules.split(|&byte| byte == b';').map(<[u8]>::trim_ascii).all(|rule| rule.is_empty() || rule.starts_with(b"::"))
    {
        return Err(unsupported("transliteration rules other than those of the form \":: ID;\""));
    }
    with_id(utf8(rules, "rules").and_then(Transliterator::new), "RulesTransPHP")
}

#[builtin(name = "Transliterator::listIDs", alias = "transliterator_list_ids")]
fn list_ids() -> OrFalse<Array> {
    let scripts = SCRIPTS.split(' ').map(|script| format!("{script}-Latin"));
    let languages = BGN_LANGUAGES.split(' ').map(|language| format!("{language}-Latin/BGN"));
    OrFalse::some(Array::list(GENERAL_IDS.split(' ').map(String::from).chain(scripts).chain(languages)))
}

#[builtin(name = "Transliterator::transliterate")]
fn transliterate(
    this: &Object,
    string: &[u8],
    #[default(0)] start: i64,
    #[default(-1)] end: i64,
) -> Throws<OrFalse<String>> {
    check_limits(start, end, 2)?;
    Transliterator::ask(this, |transliterator| transliterator.run(string, start, end))
}

#[builtin]
fn transliterator_transliterate(
    #[php("Transliterator|string")] transliterator: &Value,
    string: &[u8],
    #[default(0)] start: i64,
    #[default(-1)] end: i64,
) -> Throws<OrFalse<String>> {
    check_limits(start, end, 3)?;
    if let Some(object) = transliterator.as_object() {
        return transliterate(object, string, start, end);
    }
    let id = transliterator.to_str()?;
    let Some(made) = attempt(|| Transliterator::new(utf8(&id, "id")?))?.0 else {
        warning(format_args!("Could not create transliterator with ID \"{id}\" ({})", LAST.message()))?;
        return Ok(OrFalse::FALSE);
    };
    attempt(|| made.run(string, start, end))
}

#[builtin(name = "Transliterator::getErrorCode")]
fn get_error_code(this: &Object) -> Throws<i64> {
    Ok(Transliterator::status(this)?.code())
}

#[builtin(name = "Transliterator::getErrorMessage")]
fn get_error_message(this: &Object) -> Throws<String> {
    Ok(Transliterator::status(this)?.message())
}

procedural! {
    "Transliterator" as transliterator;
    transliterator_get_error_code = get_error_code() -> Throws<i64>;
    transliterator_get_error_message = get_error_message() -> Throws<String>;
}
