//! The arrays that describe a request.

use std::time::{SystemTime, UNIX_EPOCH};

use hyper::StatusCode;
use sengi_core::process::client::Input;
use sengi_core::setting::Setting;
use sengi_core::{Array, Str};
use sengi_strings::base64::base64_decode;
use sengi_url::percent::{rawurldecode, urldecode};
use sengi_url::query::{self, INPUT_SEPARATORS, MOST_VARIABLES};

use super::message::Message;
use super::multipart;

#[derive(Default)]
pub struct Variables {
    get: Array,
    cookie: Array,
    server: Array,
    form: Form,
    /// Whether the body has become uploads, and is then not to be had from `php://input`.
    pub has_consumed_body: bool,
}

/// `$_POST` and `$_FILES`.
#[derive(Default)]
pub struct Form {
    pub fields: Array,
    pub files: Array,
}

/// Why a body is not a form that can be had.
pub enum Refusal {
    UnknownType,
    Malformed(&'static str),
    /// PHP would drop the rest and go on, and the program would then act on a part of the form.
    PastLimit(&'static str),
}

impl Refusal {
    pub fn reason(&self) -> String {
        match self {
            Refusal::UnknownType => "Content-Type is not supported".into(),
            Refusal::Malformed(reason) => (*reason).into(),
            Refusal::PastLimit(setting) => format!("The request is past the limit of {setting}"),
        }
    }
}

pub fn setting(name: &str) -> &'static Setting {
    Setting::named(name.as_bytes()).expect("the core has the setting")
}

/// A name and a value.
type Pair<'a> = (&'a [u8], &'a [u8]);

/// The pairs of a query, a form or a `Cookie` header. A name without `=` has an empty value.
fn pairs<'a>(text: &'a [u8], separators: &[u8]) -> Result<Vec<Pair<'a>>, Refusal> {
    let mut pairs = Vec::new();
    for pair in text.split(|byte| separators.contains(byte)).filter(|pair| !pair.is_empty()) {
        if pairs.len() as i64 == MOST_VARIABLES.int() {
            return Err(Refusal::PastLimit("max_input_vars"));
        }
        pairs.push(memchr::memchr(b'=', pair).map_or((pair, &[][..]), |equals| (&pair[..equals], &pair[equals + 1..])));
    }
    Ok(pairs)
}

fn url_encoded(text: &[u8], separators: &[u8]) -> Result<Array, Refusal> {
    let mut variables = Array::new();
    for (name, value) in pairs(text, separators)? {
        query::set_variable(&mut variables, &urldecode(name), urldecode(value).into());
    }
    Ok(variables)
}

fn cookies(header: &[u8]) -> Result<Array, Refusal> {
    let mut variables = Array::new();
    for (name, value) in pairs(header, b";")? {
        let name = name.trim_ascii_start();
        // Browsers send the cookie with the longest path first, and it is the one that counts.
        if name.contains(&b'[') || !variables.contains(&query::variable_of(name)[..]) {
            query::set_variable(&mut variables, name, rawurldecode(value).into());
        }
    }
    Ok(variables)
}

fn media_type(message: &Message) -> Vec<u8> {
    message.param("CONTENT_TYPE").split(|byte| b";, ".contains(byte)).next().unwrap_or_default().to_ascii_lowercase()
}

impl Form {
    pub fn of(message: &Message) -> Result<Form, Refusal> {
        match &media_type(message)[..] {
            b"application/x-www-form-urlencoded" => {
                Ok(Form { fields: url_encoded(&message.body, b"&")?, ..Form::default() })
            }
            b"multipart/form-data" => multipart::parse(message.param("CONTENT_TYPE"), &message.body),
            _ => Err(Refusal::UnknownType),
        }
    }
}

fn server(message: &Message) -> Array {
    let mut server = Array::new();
    // HTTP clients take their proxy from a variable of that name.
    for (name, value) in message.params().filter(|(name, _)| *name != b"HTTP_PROXY") {
        server.insert(Str::new(name), value);
    }
    if !server.contains("PHP_SELF") {
        server.insert("PHP_SELF", [message.param("SCRIPT_NAME"), message.param("PATH_INFO")].concat());
    }
    let authorization = message.param("HTTP_AUTHORIZATION");
    let credentials = |scheme: &str| {
        Some(authorization.split_at_checked(scheme.len())?)
            .filter(|(start, _)| start.eq_ignore_ascii_case(scheme.as_bytes()))
    };
    if let Some(plain) = credentials("Basic ").and_then(|(_, encoded)| base64_decode(encoded, false).0)
        && let Some(colon) = memchr::memchr(b':', &plain)
    {
        server.insert("PHP_AUTH_USER", &plain[..colon]);
        if colon + 1 < plain.len() {
            server.insert("PHP_AUTH_PW", &plain[colon + 1..]);
        }
    } else if let Some((_, digest)) = credentials("Digest ") {
        server.insert("PHP_AUTH_DIGEST", digest);
    }
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    server.insert("REQUEST_TIME_FLOAT", now.as_micros() as f64 / 1e6);
    server.insert("REQUEST_TIME", now.as_secs() as i64);
    server
}

impl Variables {
    pub fn of(message: &Message) -> Result<Variables, StatusCode> {
        let mut variables = Variables { server: server(message), ..Variables::default() };
        if let Err(refusal) = variables.read(message) {
            crate::log::error(format_args!("refused a request: {}", refusal.reason()));
            return Err(StatusCode::BAD_REQUEST);
        }
        Ok(variables)
    }

    fn read(&mut self, message: &Message) -> Result<(), Refusal> {
        self.get = url_encoded(message.param("QUERY_STRING"), &INPUT_SEPARATORS.text())?;
        self.cookie = cookies(message.param("HTTP_COOKIE"))?;
        if message.param("REQUEST_METHOD") != b"POST" || !setting("enable_post_data_reading").is_on() {
            return Ok(());
        }
        match Form::of(message) {
            Ok(form) => {
                self.form = form;
                self.has_consumed_body = media_type(message) == b"multipart/form-data";
            }
            Err(Refusal::UnknownType | Refusal::Malformed(_)) => {}
            Err(refusal) => return Err(refusal),
        }
        Ok(())
    }

    pub fn get(&self, which: Input) -> &Array {
        match which {
            Input::Get => &self.get,
            Input::Post => &self.form.fields,
            Input::Cookie => &self.cookie,
            Input::Files => &self.form.files,
            Input::Server => &self.server,
        }
    }
}
