//! Making session ids, and finding the one that a request carries.

use sengi_core::constant::{self, BuiltinConstant};
use sengi_core::error::argument_error;
use sengi_core::scope::read_superglobal;
use sengi_core::{OrFalse, Path, Str, Throws, Value, builtin};
use sengi_files::refuse;

use crate::settings::{NAME, REFERER_CHECK, SID_BITS, SID_LENGTH, USE_COOKIES, USE_ONLY_COOKIES};
use crate::state::{SESSION, current_id, is_active, is_before_output, is_idle};
use crate::{cookie, store};

const ALPHABET: &[u8; 64] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ,-";
const LONGEST: usize = 256;
pub const ALPHABET_RULE: &str = r#"Only the A-Z, a-z, 0-9, "-", and "," characters are allowed"#;
/// How often an id is made anew because the store has it already.
pub const ATTEMPTS: usize = 3;

static SID: BuiltinConstant = BuiltinConstant {
    name: "SID",
    origin: env!("CARGO_PKG_NAME"),
    value: url_parameter,
    is_computed: true,
    deprecated: Some("since 8.4, as GET/POST sessions were deprecated"),
};

fn url_parameter() -> Value {
    if SESSION.needs_url.get() { Str::concat(&[&NAME.text(), b"=", &current_id()]) } else { Str::default() }.into()
}

/// Such an id is safe as part of a file's name.
pub fn is_well_formed(id: &[u8]) -> bool {
    (1..=LONGEST).contains(&id.len()) && id.iter().all(|byte| ALPHABET.contains(byte))
}

pub fn random() -> Throws<Str> {
    let mut id = vec![0; SID_LENGTH.int() as usize];
    sengi_random::fill_securely(&mut id)?;
    let choices = 1 << SID_BITS.int();
    for byte in &mut id {
        *byte = ALPHABET[usize::from(*byte) % choices];
    }
    Ok(id.into())
}

fn request_field(array: &str, name: &Str) -> Option<Value> {
    read_superglobal(array).into_array()?.get(name)
}

/// Takes the id from the request, unless the program has chosen one, and works out how it is to reach the browser.
pub fn adopt_from_request() {
    SESSION.needs_url.set(!USE_ONLY_COOKIES.is_on());
    SESSION.owes_cookie.set(true);
    let id = SESSION.id.take().or_else(|| {
        let id = sent_by_browser()?.into_str()?;
        SESSION.owes_cookie.set(false);
        Some(id)
    });
    // Programs print ids in pages.
    SESSION.id.replace(id.filter(|id| !id.iter().any(|byte| b"\r\n\t <>'\"\\".contains(byte))));
}

fn sent_by_browser() -> Option<Value> {
    let name = NAME.text();
    if USE_COOKIES.is_on()
        && let Some(id) = request_field("_COOKIE", &name)
    {
        SESSION.needs_url.set(false);
        return Some(id);
    }
    if USE_ONLY_COOKIES.is_on() || comes_from_elsewhere() {
        return None;
    }
    request_field("_GET", &name).or_else(|| request_field("_POST", &name))
}

fn comes_from_elsewhere() -> bool {
    let required = REFERER_CHECK.text();
    let referer = request_field("_SERVER", &"HTTP_REFERER".into()).and_then(Value::into_str).unwrap_or_default();
    !required.is_empty() && !referer.is_empty() && !referer.windows(required.len()).any(|part| *part == *required)
}

/// Tells the browser the id if it does not have it, and defines `SID`. Says whether the session can go on.
pub fn announce() -> Throws<bool> {
    if USE_COOKIES.is_on() && SESSION.owes_cookie.take() && !cookie::send()? {
        return Ok(false);
    }
    // Constants are never freed, so it is only defined again when it has changed.
    let defined = constant::find(SID.name.as_bytes());
    if defined.is_none_or(|sid| sid.builtin.is_some() && sid.value.as_str() != url_parameter().as_str()) {
        constant::bring_in(&SID);
    }
    Ok(true)
}

#[builtin]
fn session_id(#[default(null)] id: Option<&Str>) -> Throws<OrFalse<Str>> {
    let earlier = current_id().up_to_nul();
    if let Some(id) = id {
        if !is_idle("ID")? || (USE_COOKIES.is_on() && !is_before_output("Session ID cannot be changed")?) {
            return Ok(OrFalse::FALSE);
        }
        SESSION.id.replace(Some(id.clone()));
    }
    Ok(OrFalse::some(earlier))
}

#[builtin]
fn session_create_id(#[default("")] prefix: Path) -> Throws<OrFalse<Str>> {
    if prefix.len() > LONGEST {
        return Err(argument_error(1, format_args!("cannot be longer than {LONGEST} characters")));
    }
    if !prefix.is_empty() && !is_well_formed(&prefix) {
        return refuse::<Option<Str>>(format_args!("Prefix cannot contain special characters. {ALPHABET_RULE}"))
            .map(OrFalse);
    }
    if !is_active() || store::user::is_running() {
        return Ok(OrFalse::some(Str::concat(&[&prefix, &random()?])));
    }
    for _ in 0..ATTEMPTS {
        let id = store::current().create_id()?;
        if store::current().has(&id)? != Some(true) {
            return Ok(OrFalse::some(Str::concat(&[&prefix, &id])));
        }
    }
    refuse::<Option<Str>>("Failed to create new ID").map(OrFalse)
}
