//! A URI reference taken apart. The `fluent-uri` crate says what is well formed.
//!
//! Its own normalisation drops default ports and leaves relative paths alone, which PHP's does not, so that is done here.

use std::fmt::{self, Display};
use std::net::Ipv6Addr;

use fluent_uri::UriRef;

#[derive(Clone)]
pub struct Authority {
    pub user_info: Option<String>,
    pub host: String,
    /// As it is written, which may be empty.
    pub port: Option<String>,
}

#[derive(Clone)]
pub struct Components {
    pub scheme: Option<String>,
    pub authority: Option<Authority>,
    pub path: String,
    pub query: Option<String>,
    pub fragment: Option<String>,
}

impl Components {
    /// An error is the message for the program.
    pub fn parse(text: &[u8], base: Option<&Components>) -> Result<Components, &'static str> {
        let uri = str::from_utf8(text)
            .ok()
            .and_then(|text| UriRef::parse(text).ok())
            .ok_or("The specified URI is malformed")?;
        let authority = uri.authority().map(|authority| Authority {
            user_info: authority.userinfo().map(|text| text.as_str().to_owned()),
            host: authority.host().to_owned(),
            port: authority.port().map(|text| text.as_str().to_owned()),
        });
        let port = authority.as_ref().and_then(|authority| authority.port.as_ref());
        if port.is_some_and(|port| !port.is_empty() && port.parse::<i64>().is_err()) {
            return Err("The port is out of range");
        }
        let components = Components {
            scheme: uri.scheme().map(|text| text.as_str().to_owned()),
            authority,
            path: uri.path().as_str().to_owned(),
            query: uri.query().map(|text| text.as_str().to_owned()),
            fragment: uri.fragment().map(|text| text.as_str().to_owned()),
        };
        match base {
            None => Ok(components),
            Some(base) if base.scheme.is_none() => Err("The specified base URI must be absolute"),
            Some(base) => Ok(components.resolved_against(base)),
        }
    }

    /// Section 5.2.2 of the RFC.
    fn resolved_against(mut self, base: &Components) -> Components {
        let is_own_server = self.scheme.is_some() || self.authority.is_some();
        self.scheme = self.scheme.or_else(|| base.scheme.clone());
        if !is_own_server {
            self.authority = base.authority.clone();
            if self.path.is_empty() {
                return Components {
                    path: base.path.clone(),
                    query: self.query.or_else(|| base.query.clone()),
                    ..self
                };
            }
            if !self.path.starts_with('/') {
                let root = if base.authority.is_some() { "/" } else { "" };
                self.path.insert_str(0, base.path.rfind('/').map_or(root, |slash| &base.path[..=slash]));
            }
        }
        self.without_dot_segments()
    }

    fn without_dot_segments(mut self) -> Components {
        let (root, rest) = self.path.split_at(usize::from(self.path.starts_with('/')));
        // Only a relative path has somewhere above its start to go.
        let may_climb = root.is_empty() && self.scheme.is_none();
        let mut kept = Vec::new();
        let mut ends_in_folder = false;
        for segment in rest.split('/') {
            ends_in_folder = matches!(segment, "." | "..");
            match segment {
                "." => {}
                ".." if may_climb && kept.last().is_none_or(|&last| last == "..") => {
                    kept.push(segment);
                    ends_in_folder = false;
                }
                ".." => _ = kept.pop(),
                _ => kept.push(segment),
            }
        }
        if ends_in_folder {
            kept.push("");
        }
        self.path = format!("{root}{}", kept.join("/"));
        self.disambiguated()
    }

    /// Keeps the path from being read back as part of a host or a scheme.
    pub fn disambiguated(mut self) -> Components {
        let first_segment = self.path.split('/').next().unwrap_or_default();
        let prefix = match self.authority {
            Some(_) if !first_segment.is_empty() => "/",
            None if self.path.starts_with("//") => "/.",
            None if self.scheme.is_none() && first_segment.contains(':') => "./",
            _ => "",
        };
        self.path.insert_str(0, prefix);
        self
    }

    /// Section 6.2.2 of the RFC.
    pub fn normalized(&self) -> Components {
        let plain = |text: &String| normalize_escapes(text, |letter| letter);
        let authority = self.authority.as_ref().map(|authority| Authority {
            user_info: authority.user_info.as_ref().map(plain),
            host: normalize_escapes(&authority.host, |letter| letter.to_ascii_lowercase()),
            port: authority
                .port
                .as_ref()
                .map(|port| port.parse::<i64>().map(|port| port.to_string()).unwrap_or_default()),
        });
        let components = Components {
            scheme: self.scheme.as_deref().map(str::to_ascii_lowercase),
            authority,
            path: plain(&self.path),
            query: self.query.as_ref().map(plain),
            fragment: self.fragment.as_ref().map(plain),
        };
        components.without_dot_segments()
    }

    pub fn user_info(&self) -> Option<&str> {
        self.authority.as_ref()?.user_info.as_deref()
    }

    pub fn username(&self) -> Option<&str> {
        self.user_info()?.split(':').next()
    }

    pub fn password(&self) -> Option<&str> {
        Some(self.user_info()?.split_once(':').map_or("", |(_, password)| password))
    }

    pub fn host(&self) -> Option<&str> {
        Some(&self.authority.as_ref()?.host)
    }

    pub fn port(&self) -> Option<i64> {
        self.authority.as_ref()?.port.as_ref()?.parse().ok()
    }
}

/// Decodes the escapes that need not be, writes the others in capitals, and passes each letter through `fold`.
fn normalize_escapes(text: &str, fold: fn(char) -> char) -> String {
    let mut pieces = text.split('%');
    let mut normal: String = pieces.next().unwrap_or_default().chars().map(fold).collect();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        match u8::from_str_radix(digits, 16) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => normal.push(fold(byte.into())),
            _ => normal.extend(["%", &digits.to_ascii_uppercase()]),
        }
        normal.extend(rest.chars().map(fold));
    }
    normal
}

impl Display for Authority {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(user_info) = &self.user_info {
            write!(out, "{user_info}@")?;
        }
        // PHP writes an IPv6 address out in full.
        match self.host.strip_prefix('[').and_then(|host| host.strip_suffix(']')?.parse::<Ipv6Addr>().ok()) {
            Some(address) => write!(out, "[{}]", address.segments().map(|piece| format!("{piece:04x}")).join(":"))?,
            None => out.write_str(&self.host)?,
        }
        self.port.as_ref().map_or(Ok(()), |port| write!(out, ":{port}"))
    }
}

impl Display for Components {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(scheme) = &self.scheme {
            write!(out, "{scheme}:")?;
        }
        if let Some(authority) = &self.authority {
            write!(out, "//{authority}")?;
        }
        out.write_str(&self.path)?;
        if let Some(query) = &self.query {
            write!(out, "?{query}")?;
        }
        self.fragment.as_ref().map_or(Ok(()), |fragment| write!(out, "#{fragment}"))
    }
}
