//! Writing a request from a URL and a context's options.

use sengi_core::error::notice;
use sengi_core::setting::Setting;
use sengi_core::{Array, Str, Throws, Value};
use sengi_strings::base64::base64_encode;
use sengi_url::components::Components;
use sengi_url::percent::urldecode;

use super::Stop;

#[derive(Clone)]
pub struct Location {
    url: Str,
    pub is_secure: bool,
    host: Str,
    port: u16,
    credentials: Option<Vec<u8>>,
    path: Vec<u8>,
    query: Option<Vec<u8>>,
}

/// Control characters would let a URL add lines to the request.
fn harmless(text: &[u8]) -> Vec<u8> {
    text.iter().map(|&byte| if byte.is_ascii_control() { b'_' } else { byte }).collect()
}

impl Location {
    pub fn parse(url: &Str) -> Option<Location> {
        let parts = Components::parse(url)?;
        let is_secure = match &parts.scheme?.to_ascii_lowercase()[..] {
            b"http" => false,
            b"https" => true,
            _ => return None,
        };
        let credentials =
            parts.user.map(|user| [urldecode(user), urldecode(parts.password.unwrap_or_default())].join(&b':'));
        Some(Location {
            url: url.clone(),
            is_secure,
            host: harmless(parts.host?).into(),
            port: parts.port.filter(|&port| port != 0).unwrap_or(if is_secure { 443 } else { 80 }),
            credentials,
            path: harmless(parts.path.filter(|path| !path.is_empty()).unwrap_or(b"/")),
            query: parts.query.map(harmless),
        })
    }

    pub fn transport(&self) -> Str {
        Str::formatted(format_args!("{}://{}:{}", if self.is_secure { "ssl" } else { "tcp" }, self.host, self.port))
    }

    pub fn bare_host(&self) -> Str {
        self.host
            .strip_prefix(b"[")
            .and_then(|host| host.strip_suffix(b"]"))
            .map_or_else(|| self.host.clone(), Str::new)
    }

    /// The host, with the port unless that is the usual one.
    fn authority(&self) -> Str {
        let is_usual = self.port == if self.is_secure { 443 } else { 80 };
        if is_usual { self.host.clone() } else { Str::formatted(format_args!("{}:{}", self.host, self.port)) }
    }

    /// Where a `Location` header leads from here. That is never to another wrapper.
    pub fn follow(&self, target: &[u8]) -> Option<Location> {
        let scheme: &[u8] = if self.is_secure { b"https:" } else { b"http:" };
        let folder = &self.path[..self.path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)];
        Location::parse(&match target {
            _ if target.iter().any(u8::is_ascii_control) => return None,
            _ if sengi_files::wrapper::registry::scheme_of(target).is_some() => target.into(),
            [b'/', b'/', ..] => Str::concat(&[scheme, target]),
            [b'/', ..] => Str::concat(&[scheme, b"//", &self.authority(), target]),
            _ if folder == b"/" => Str::concat(&[scheme, b"//", &self.authority(), folder, target]),
            // PHP doubles this slash.
            _ => Str::concat(&[scheme, b"//", &self.authority(), folder, b"/", target]),
        })
    }
}

fn is_named(line: &[u8], name: &str) -> bool {
    line.split_at_checked(name.len())
        .is_some_and(|(own, rest)| own.eq_ignore_ascii_case(name.as_bytes()) && rest.starts_with(b":"))
}

/// The lines of the `header` option, which is a text or a list.
fn given_lines(option: Option<Value>) -> Vec<Vec<u8>> {
    let option = option.unwrap_or_default();
    let texts: Vec<Str> = match option.as_array() {
        Some(list) => list.values().filter_map(Value::into_str).collect(),
        None => option.into_str().into_iter().collect(),
    };
    let lines = texts.iter().flat_map(|text| text.trim_ascii().split(|&byte| byte == b'\n'));
    lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line).to_vec()).filter(|line| !line.is_empty()).collect()
}

pub struct Plan {
    pub location: Location,
    pub proxy: Option<Str>,
    method: Str,
    version: f64,
    has_full_uri: bool,
    user_agent: Str,
    lines: Vec<Vec<u8>>,
    content: Str,
}

impl Plan {
    pub fn new(location: Location, options: &Array) -> Throws<Plan> {
        let text = |name: &str| options.get(name).and_then(Value::into_str);
        let filled = |name: &str| text(name).filter(|text| !text.is_empty());
        Ok(Plan {
            location,
            proxy: filled("proxy"),
            method: filled("method").unwrap_or_else(|| "GET".into()),
            version: options.get("protocol_version").map_or(Ok(1.1), |version| version.to_float())?,
            has_full_uri: options.get("request_fulluri").is_some_and(|value| value.is_truthy()),
            user_agent: text("user_agent").or_else(|| Setting::named(b"user_agent")?.get()).unwrap_or_default(),
            lines: given_lines(options.get("header")),
            content: text("content").unwrap_or_default(),
        })
    }

    pub fn redirect(&mut self, location: Location, code: i64) {
        self.location = location;
        if !matches!(code, 307 | 308) {
            if self.method != *"HEAD" {
                self.method = "GET".into();
            }
            self.content = Str::default();
            self.lines.retain(|line| !is_named(line, "content-length") && !is_named(line, "content-type"));
        }
    }

    pub fn tunnel_request(&self) -> Vec<u8> {
        let mut text =
            Str::formatted(format_args!("CONNECT {}:{} HTTP/1.0\r\n", self.location.host, self.location.port)).to_vec();
        for line in self.lines.iter().filter(|line| is_named(line, "proxy-authorization")) {
            text.extend([line, &b"\r\n"[..]].concat());
        }
        text.extend(b"\r\n");
        text
    }

    fn target(&self) -> Result<Vec<u8>, Stop> {
        let Location { url, path, query, .. } = &self.location;
        match query {
            _ if self.has_full_uri && url.iter().any(|byte| b"\r\n".contains(byte)) => {
                Err("HTTP wrapper full URI path does not allow CR or LF characters".into())
            }
            _ if self.has_full_uri => Ok(url.to_vec()),
            Some(query) => Ok([&path[..], query].join(&b'?')),
            None => Ok(path.clone()),
        }
    }

    pub(super) fn text(&self) -> Result<Vec<u8>, Stop> {
        let lacks = |name: &str| !self.lines.iter().any(|line| is_named(line, name));
        let has_content = !self.content.is_empty();
        let defaults = [
            (
                "Authorization",
                self.location.credentials.as_ref().map(|pair| [&b"Basic "[..], &base64_encode(pair)].concat()),
            ),
            ("From", Setting::named(b"from").and_then(Setting::get).map(|from| harmless(&from))),
            ("Host", Some(self.location.authority().to_vec())),
            ("Connection", Some(b"close".to_vec())),
            ("User-Agent", Some(self.user_agent.to_vec()).filter(|agent| !agent.is_empty())),
            ("Content-Length", self.announced_length().map(|length| length.to_string().into_bytes())),
        ];
        let mut lines =
            vec![[&self.method[..], &self.target()?, format!("HTTP/{:.1}", self.version).as_bytes()].join(&b' ')];
        for (name, value) in defaults {
            if let Some(value) = value
                && lacks(name)
            {
                lines.push([name.as_bytes(), b": ", &value].concat());
            }
        }
        // What is meant for the proxy must not go through its tunnel.
        let is_tunnelled = self.proxy.is_some() && self.location.is_secure;
        lines
            .extend(self.lines.iter().filter(|line| !(is_tunnelled && is_named(line, "proxy-authorization"))).cloned());
        if has_content && lacks("Content-Type") {
            lines.push(b"Content-Type: application/x-www-form-urlencoded".to_vec());
            notice("Content-type not specified assuming application/x-www-form-urlencoded")?;
        }
        Ok([&lines.join(&b"\r\n"[..])[..], b"\r\n\r\n", &self.content].concat())
    }

    fn announced_length(&self) -> Option<usize> {
        let expects_content = !self.lines.is_empty() && matches!(self.method.as_bytes(), b"POST" | b"PUT" | b"PATCH");
        (!self.content.is_empty() || expects_content).then(|| self.content.len())
    }
}
