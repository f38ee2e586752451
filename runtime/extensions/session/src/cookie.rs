//! The cookie that carries the id.

use sengi_core::error::{argument_error, warning};
use sengi_core::setting::Setting;
use sengi_core::{Array, Key, Str, Throws, Value, builtin};
use sengi_files::refuse;
use sengi_system::headers::{self, Earlier};

use crate::caching::date_after;
use crate::settings::{
    COOKIE_DOMAIN, COOKIE_HTTPONLY, COOKIE_LIFETIME, COOKIE_PARTITIONED, COOKIE_PATH, COOKIE_SAMESITE, COOKIE_SECURE,
    NAME, USE_COOKIES,
};
use crate::state::{current_id, is_before_output, may_change};

#[derive(Clone, Copy)]
enum Kind {
    Seconds,
    Text,
    Flag,
}

struct Attribute {
    /// Its key among the parameters.
    option: &'static str,
    /// How the header introduces it.
    label: &'static str,
    setting: &'static Setting,
    kind: Kind,
}

static ATTRIBUTES: [Attribute; 7] = [
    Attribute { option: "lifetime", label: "Max-Age=", setting: &COOKIE_LIFETIME, kind: Kind::Seconds },
    Attribute { option: "path", label: "path=", setting: &COOKIE_PATH, kind: Kind::Text },
    Attribute { option: "domain", label: "domain=", setting: &COOKIE_DOMAIN, kind: Kind::Text },
    Attribute { option: "secure", label: "secure", setting: &COOKIE_SECURE, kind: Kind::Flag },
    Attribute { option: "partitioned", label: "Partitioned", setting: &COOKIE_PARTITIONED, kind: Kind::Flag },
    Attribute { option: "httponly", label: "HttpOnly", setting: &COOKIE_HTTPONLY, kind: Kind::Flag },
    Attribute { option: "samesite", label: "SameSite=", setting: &COOKIE_SAMESITE, kind: Kind::Text },
];

impl Attribute {
    fn value(&self) -> Value {
        match self.kind {
            Kind::Seconds => self.setting.int().into(),
            Kind::Text => self.setting.text().up_to_nul().into(),
            Kind::Flag => self.setting.is_on().into(),
        }
    }

    fn set(&self, value: &Value) -> Throws<bool> {
        self.setting.set(match self.kind {
            Kind::Flag => Str::from_int(value.is_truthy().into()),
            Kind::Seconds | Kind::Text => value.to_str()?,
        })
    }

    /// Its part of the header, unless it is off.
    fn spelled(&self) -> Option<Str> {
        let (label, seconds, text) = (self.label, self.setting.int(), self.setting.text().up_to_nul());
        match self.kind {
            Kind::Seconds => {
                (seconds > 0).then(|| format!("; expires={}; {label}{seconds}", date_after(seconds)).as_str().into())
            }
            Kind::Text => (!text.is_empty()).then(|| Str::concat(&[b"; ", label.as_bytes(), &text])),
            Kind::Flag => self.setting.is_on().then(|| Str::concat(&[b"; ", label.as_bytes()])),
        }
    }
}

/// Sets the cookie in place of any earlier one of this response, and says whether the session can go on.
pub fn send() -> Throws<bool> {
    if !is_before_output("Session cookie cannot be sent")? {
        return Ok(false);
    }
    if COOKIE_PARTITIONED.is_on() && !COOKIE_SECURE.is_on() {
        return refuse("Partitioned session cookie cannot be used without also configuring it as secure");
    }
    let mut line = [b"Set-Cookie: ", NAME.text().as_bytes(), b"="].concat();
    headers::remove_starting_with(&line);
    line.extend(sengi_url::percent::urlencode(&current_id()));
    for part in ATTRIBUTES.iter().filter_map(Attribute::spelled) {
        line.extend_from_slice(&part);
    }
    headers::add(&line, Earlier::Keep).map(|_| true)
}

#[builtin]
fn session_get_cookie_params() -> Array {
    ATTRIBUTES.iter().map(|attribute| (attribute.option, attribute.value())).collect()
}

/// The options that name an attribute, by their names in lower case.
fn known_options(options: &Array) -> Throws<Array> {
    let mut known = Array::new();
    for (key, value) in options.iter() {
        let Key::String(name) = key else {
            warning("Argument #1 ($lifetime_or_options) cannot contain numeric keys")?;
            continue;
        };
        match ATTRIBUTES.iter().find(|attribute| name.eq_ignore_ascii_case(attribute.option.as_bytes())) {
            Some(attribute) => known.insert(attribute.option, value),
            None => {
                warning(format_args!("Argument #1 ($lifetime_or_options) contains an unrecognized key \"{name}\""))?
            }
        }
    }
    if known.is_empty() { Err(argument_error(1, "must contain at least 1 valid key")) } else { Ok(known) }
}

#[builtin]
fn session_set_cookie_params(
    #[php("array|int")] lifetime_or_options: &Value,
    #[default(null)] path: Option<&Str>,
    #[default(null)] domain: Option<&Str>,
    #[default(null)] secure: Option<bool>,
    #[default(null)] httponly: Option<bool>,
) -> Throws<bool> {
    if !USE_COOKIES.is_on() {
        return refuse("Session cookies cannot be used when session.use_cookies is disabled");
    }
    if !may_change("cookie parameters")? {
        return Ok(false);
    }
    let others: [(&str, Value); 4] = [
        ("path", path.cloned().into()),
        ("domain", domain.cloned().into()),
        ("secure", secure.into()),
        ("httponly", httponly.into()),
    ];
    let options = match (lifetime_or_options.as_array(), others.iter().position(|(_, value)| !value.is_null())) {
        (Some(_), Some(index)) => {
            return Err(argument_error(index + 2, "must be null when argument #1 ($lifetime_or_options) is an array"));
        }
        (Some(options), None) => known_options(options)?,
        (None, _) => {
            let given = others.into_iter().filter(|(_, value)| !value.is_null());
            given.chain([("lifetime", lifetime_or_options.clone())]).collect()
        }
    };
    for attribute in &ATTRIBUTES {
        if let Some(value) = options.get(attribute.option)
            && !attribute.set(&value)?
        {
            return Ok(false);
        }
    }
    Ok(true)
}
