//! Splits a URL into its components, as leniently as `parse_url` does.

use memchr::{memchr, memchr2, memchr3, memrchr};

#[derive(Debug, Default, PartialEq)]
pub struct Components<'a> {
    pub scheme: Option<&'a [u8]>,
    pub host: Option<&'a [u8]>,
    pub port: Option<u16>,
    pub user: Option<&'a [u8]>,
    pub password: Option<&'a [u8]>,
    pub path: Option<&'a [u8]>,
    pub query: Option<&'a [u8]>,
    pub fragment: Option<&'a [u8]>,
}

impl<'a> Components<'a> {
    /// `None` if the host or the port is malformed.
    pub fn parse(url: &'a [u8]) -> Option<Self> {
        let none = Components::default();
        let Some(colon) = memchr(b':', url) else { return none.with_relative(url) };
        let (before, after) = (&url[..colon], &url[colon + 1..]);
        let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_port = (1..=5).contains(&digits) && matches!(after.get(digits), None | Some(b'/'));
        let is_scheme = colon > 0 && before.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte));

        if is_scheme && !is_port {
            let schemed = Components { scheme: Some(before), ..none };
            return match after {
                [] => Some(schemed),
                // A drive letter loses the slash in front of it.
                [b'/', b'/', b'/', _, b':', ..] if before.eq_ignore_ascii_case(b"file") => {
                    Some(schemed.with_path(&after[3..]))
                }
                [b'/', b'/', b'/', ..] if before.eq_ignore_ascii_case(b"file") => Some(schemed.with_path(&after[2..])),
                _ => schemed.with_relative(after),
            };
        }
        if is_port && memchr2(b'?', b'#', before).is_none() {
            let with_port = Components { port: Some(parse_port(&after[..digits])?), ..none };
            return with_port.with_authority(url.strip_prefix(b"//").unwrap_or(url));
        }
        if url == b":" { None } else { none.with_relative(url) }
    }

    fn with_relative(self, rest: &'a [u8]) -> Option<Self> {
        match rest.strip_prefix(b"//") {
            Some(authority) => self.with_authority(authority),
            None => Some(self.with_path(rest)),
        }
    }

    fn with_authority(mut self, text: &'a [u8]) -> Option<Self> {
        let (mut host, rest) = text.split_at(memchr3(b'/', b'?', b'#', text).unwrap_or(text.len()));
        if let Some(at) = memrchr(b'@', host) {
            let (user, password) = split_at_first(&host[..at], b':');
            (self.user, self.password, host) = (Some(user), password, &host[at + 1..]);
        }
        if !matches!(host, [b'[', .., b']'])
            && let Some(colon) = memrchr(b':', host)
        {
            if self.port.is_none() && colon + 1 < host.len() {
                self.port = Some(parse_port(&host[colon + 1..])?);
            }
            host = &host[..colon];
        }
        self.host = Some(Some(host).filter(|host| !host.is_empty())?);
        Some(if rest.is_empty() { self } else { self.with_path(rest) })
    }

    fn with_path(self, text: &'a [u8]) -> Self {
        let (rest, fragment) = split_at_first(text, b'#');
        let (path, query) = split_at_first(rest, b'?');
        Components { path: (!path.is_empty() || text.is_empty()).then_some(path), query, fragment, ..self }
    }
}

pub(crate) fn split_at_first(text: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    memchr(separator, text).map_or((text, None), |position| (&text[..position], Some(&text[position + 1..])))
}

/// Anything may follow the number, in five bytes in all.
fn parse_port(text: &[u8]) -> Option<u16> {
    let number = Some(text).filter(|text| text.len() <= 5)?.trim_ascii_start();
    let sign = usize::from(matches!(number, [b'+' | b'-', ..]));
    let end = sign + number[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    str::from_utf8(&number[..end]).ok()?.parse::<i32>().ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::Components;

    #[test]
    fn a_colon_starts_a_port_or_ends_a_scheme() {
        let host = Components { host: Some(b"a.b"), port: Some(80), path: Some(b"/c"), ..Components::default() };
        assert_eq!(Components::parse(b"a.b:80/c"), Some(host));
        let scheme = Components { scheme: Some(b"tel"), path: Some(b"123456"), ..Components::default() };
        assert_eq!(Components::parse(b"tel:123456"), Some(scheme));
    }

    #[test]
    fn bad_hosts_and_ports_are_refused() {
        for url in ["http://", "http://a:65536", "http://a:x", "http:///a", ":"] {
            assert_eq!(Components::parse(url.as_bytes()), None, "{url}");
        }
    }
}
