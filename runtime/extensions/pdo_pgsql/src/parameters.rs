//! What to connect to: libpq's `keyword=value` text, and the environment for what that leaves out.

use std::collections::BTreeMap;
use std::fmt::Display;

use sengi_core::call::table;
use sengi_core::{Callable, Raw, Str};
use sengi_ext_pdo::driver::Source;
use sengi_ext_pdo::{Failure, Outcome, attribute};

use crate::diagnostic::fault;

const USUAL_TIMEOUT_SECONDS: i64 = 30;

/// With the variable that gives each its default.
const KEYWORDS: [(&str, &str); 17] = [
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("client_encoding", "PGCLIENTENCODING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("fallback_application_name", ""),
    ("gssencmode", "PGGSSENCMODE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("options", "PGOPTIONS"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("user", "PGUSER"),
];

/// The rest of libpq's.
const UNSUPPORTED: &str = "gsslib keepalives keepalives_count keepalives_idle keepalives_interval krbsrvname \
    load_balance_hosts passfile replication require_auth requirepeer service ssl_max_protocol_version \
    ssl_min_protocol_version sslcertmode sslcompression sslcrl sslcrldir sslnegotiation sslpassword sslsni \
    target_session_attrs tcp_user_timeout";

pub fn refusal(message: impl Display) -> Failure {
    fault("08006", message).into()
}

/// Takes a value from the start of the text. It is in single quotes, or ends at a space.
fn take_value(text: &mut &[u8]) -> Outcome<Vec<u8>> {
    let is_quoted = text.starts_with(b"'");
    *text = &text[is_quoted.into()..];
    let mut value = Vec::new();
    loop {
        match text.split_off_first() {
            None if is_quoted => return Err(refusal("unterminated quoted string in connection info string")),
            None => return Ok(value),
            Some(b'\'') if is_quoted => return Ok(value),
            Some(byte) if !is_quoted && byte.is_ascii_whitespace() => return Ok(value),
            Some(b'\\') => value.extend(text.split_off_first()),
            Some(&byte) => value.push(byte),
        }
    }
}

pub struct Parameters(BTreeMap<&'static str, Str>);

impl Parameters {
    fn parse(mut text: &[u8]) -> Outcome<Parameters> {
        let mut given = BTreeMap::new();
        while !text.trim_ascii().is_empty() {
            text = text.trim_ascii_start();
            let length = text.iter().take_while(|byte| **byte != b'=' && !byte.is_ascii_whitespace()).count();
            let (name, rest) = text.split_at(length);
            let missing = || refusal(format_args!("missing \"=\" after \"{}\" in connection info string", Raw(name)));
            text = rest.trim_ascii_start().strip_prefix(b"=").ok_or_else(missing)?.trim_ascii_start();
            let Some((keyword, _)) = KEYWORDS.iter().find(|(keyword, _)| keyword.as_bytes() == name) else {
                let is_known = UNSUPPORTED.split(' ').any(|keyword| keyword.as_bytes() == name);
                let verdict = if is_known { "unsupported" } else { "invalid" };
                return Err(refusal(format_args!("{verdict} connection option \"{}\"", Raw(name))));
            };
            given.insert(*keyword, take_value(&mut text)?.into());
        }
        Ok(Parameters(given))
    }

    pub fn of(source: &Source) -> Outcome<Parameters> {
        let spaced: Vec<_> = source.text.iter().map(|&byte| if byte == b';' { b' ' } else { byte }).collect();
        let Parameters(mut given) = Parameters::parse(&spaced)?;
        for (keyword, value) in [("user", source.username), ("password", source.password)] {
            given.extend(value.map(|value| (keyword, value.clone())));
        }
        let timeout = source.int_option(attribute::TIMEOUT)?.unwrap_or(USUAL_TIMEOUT_SECONDS);
        given.insert("connect_timeout", Str::from_int(timeout));

        // PHP's function also sees what `putenv` has set.
        let getenv = Callable::of_function(table::find(b"getenv").expect("the function is built in"));
        for (keyword, variable) in KEYWORDS {
            if !given.contains_key(keyword) && !variable.is_empty() {
                given.extend(getenv.call([variable.into()])?.into_str().map(|value| (keyword, value)));
            }
        }
        if !given.contains_key("user") {
            given.extend(getenv.call(["USER".into()])?.into_str().map(|name| ("user", name)));
        }
        Ok(Parameters(given))
    }

    /// `None` also if it is empty.
    pub fn get(&self, keyword: &str) -> Option<&[u8]> {
        self.0.get(keyword).map(Str::as_bytes).filter(|value| !value.is_empty())
    }
}
