//! Tells whether text is a well-formed name or address.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use sengi_url::components::Components;

use crate::ids::*;

fn labels(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.split(|&byte| byte == b'.')
}

fn without_root(name: &[u8]) -> &[u8] {
    name.strip_suffix(b".").unwrap_or(name)
}

pub fn is_domain(name: &[u8]) -> bool {
    name.is_empty()
        || without_root(name).len() <= 253 && labels(without_root(name)).all(|label| (1..=63).contains(&label.len()))
}

fn is_host_label(label: &[u8]) -> bool {
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
    (1..=63).contains(&label.len()) && label.iter().all(is_inside) && !label.starts_with(b"-") && !label.ends_with(b"-")
}

pub fn is_host_name(name: &[u8]) -> bool {
    is_domain(name) && labels(without_root(name)).all(is_host_label)
}

fn parses<T: std::str::FromStr>(text: &[u8]) -> bool {
    String::from_utf8_lossy(text).parse::<T>().is_ok()
}

fn in_brackets(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"[")?.strip_suffix(b"]")
}

pub fn is_url(text: &[u8], flags: i64) -> bool {
    let Some(url @ Components { scheme: Some(scheme), .. }) = Components::parse(text) else { return false };
    let is_web = [&b"http"[..], b"https"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
    let has_good_host = match url.host {
        Some(host) => !is_web || in_brackets(host).is_some_and(parses::<Ipv6Addr>) || is_host_name(host),
        None => matches!(scheme, b"mailto" | b"news" | b"file"),
    };
    let is_credential = |text: &[u8]| {
        text.iter().enumerate().all(|(position, byte)| match byte {
            b'%' => sengi_strings::hex::leading_byte(&text[position + 1..]).is_some(),
            _ => byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:".contains(byte),
        })
    };
    text.iter().all(u8::is_ascii_graphic)
        && has_good_host
        && url.user.into_iter().chain(url.password).all(is_credential)
        && (url.path.is_some() || flags & FILTER_FLAG_PATH_REQUIRED == 0)
        && (url.query.is_some() || flags & FILTER_FLAG_QUERY_REQUIRED == 0)
}

pub fn is_email(text: &[u8], flags: i64) -> bool {
    let Some((local, domain)) = str::from_utf8(text).ok().and_then(|text| text.rsplit_once('@')) else { return false };
    let is_good_domain = match in_brackets(domain.as_bytes()) {
        Some(address) if address.to_ascii_lowercase().starts_with(b"ipv6:") => parses::<Ipv6Addr>(&address[5..]),
        Some(address) => parses::<Ipv4Addr>(address),
        None => {
            labels(domain.as_bytes()).all(is_host_label)
                && domain
                    .rsplit_once('.')
                    .is_some_and(|(_, top)| top.starts_with(|first: char| first.is_ascii_alphabetic()))
        }
    };
    let allows =
        |character: char| character.is_ascii() || flags & FILTER_FLAG_EMAIL_UNICODE != 0 && character.is_alphanumeric();
    is_good_domain
        && text.len() <= 254
        && local.len() <= 64
        && local.chars().all(allows)
        && is_local_part(local.as_bytes())
}

/// Atoms and quoted strings, with dots between them.
fn is_local_part(mut text: &[u8]) -> bool {
    loop {
        if let Some(mut quoted) = text.strip_prefix(b"\"") {
            text = loop {
                quoted = match quoted {
                    [b'"', rest @ ..] => break rest,
                    [] | [0 | b'\t' | b'\n' | b'\r' | b' ', ..] => return false,
                    [b'\\', _, rest @ ..] | [_, rest @ ..] => rest,
                };
            };
        } else {
            let is_in_atom =
                |byte: &&u8| !byte.is_ascii() || byte.is_ascii_alphanumeric() || b"!#$%&'*+-/=?^_`{|}~".contains(byte);
            let length @ 1.. = text.iter().take_while(is_in_atom).count() else { return false };
            text = &text[length..];
        }
        match text.strip_prefix(b".") {
            Some(rest) => text = rest,
            None => return text.is_empty(),
        }
    }
}

const PRIVATE: &str = "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7";
const RESERVED: &str = "0.0.0.0/8 127.0.0.0/8 169.254.0.0/16 240.0.0.0/4 ::/127 ::ffff:0:0/96 fe80::/10";
/// The other blocks that RFC 6890 does not call global.
const SPECIAL: &str = "100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 198.18.0.0/15 198.51.100.0/24 \
                       203.0.113.0/24 100::/64 2001::/23 2001:db8::/32 2002::/16";

fn is_within(address: IpAddr, block: &str) -> Option<bool> {
    let (network, length) = block.split_once('/')?;
    let common = match (address, network.parse().ok()?) {
        (IpAddr::V4(one), IpAddr::V4(other)) => (one.to_bits() ^ other.to_bits()).leading_zeros(),
        (IpAddr::V6(one), IpAddr::V6(other)) => (one.to_bits() ^ other.to_bits()).leading_zeros(),
        _ => 0,
    };
    Some(common >= length.parse().ok()?)
}

pub fn is_ip(text: &[u8], flags: i64) -> bool {
    let Ok(address) = String::from_utf8_lossy(text).parse::<IpAddr>() else { return false };
    // To PHP, an IPv6 address that ends in dotted numbers is that IPv4 address mapped, whatever it starts with.
    let address = match address {
        IpAddr::V6(whole) if text.contains(&b'.') => {
            Ipv4Addr::from_bits(whole.to_bits() as u32).to_ipv6_mapped().into()
        }
        address => address,
    };
    let other_family = if address.is_ipv4() { FILTER_FLAG_IPV6 } else { FILTER_FLAG_IPV4 };
    let bars = [(FILTER_FLAG_NO_PRIV_RANGE, PRIVATE), (FILTER_FLAG_NO_RES_RANGE, RESERVED), (0, SPECIAL)];
    let mut barred = bars
        .iter()
        .filter(|(flag, _)| flags & (flag | FILTER_FLAG_GLOBAL_RANGE) != 0)
        .flat_map(|(_, blocks)| blocks.split(' '));
    flags & (FILTER_FLAG_IPV4 | FILTER_FLAG_IPV6) != other_family
        && !barred.any(|block| is_within(address, block) == Some(true))
}

pub fn is_mac(text: &[u8], required_separator: Option<u8>) -> bool {
    let (separator, digits) = match (text.len(), text) {
        (14, _) => (b'.', 4),
        (17, [_, _, separator @ (b'-' | b':'), ..]) => (*separator, 2),
        _ => return false,
    };
    required_separator.is_none_or(|required| required == separator)
        && text
            .split(|&byte| byte == separator)
            .all(|group| group.len() == digits && group.iter().all(u8::is_ascii_hexdigit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_email_address_needs_a_dotted_domain() {
        let addresses = ["a.b+c@example.org", "\"a@b\"@[127.0.0.1]", "a@example", "a..b@example.org"];
        assert_eq!(addresses.map(|address| is_email(address.as_bytes(), 0)), [true, true, false, false]);
    }

    #[test]
    fn flags_bar_blocks_of_addresses() {
        assert!(is_ip(b"172.32.0.1", FILTER_FLAG_NO_PRIV_RANGE));
        assert!(!is_ip(b"172.31.0.1", FILTER_FLAG_NO_PRIV_RANGE));
        assert!(!is_ip(b"::1", FILTER_FLAG_IPV4));
    }
}
