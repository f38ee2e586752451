//! Finds the standard's validation errors in a host.

use sengi_url::percent::rawurldecode;

use super::validation::{Failed, Family, Findings};

const FORBIDDEN: &[u8] = b"\0\t\n\r #/:<>?@[\\]^|";
const IPV6_PIECES: usize = 8;

/// Checks the host, of this length, with which a text starts.
pub fn check(findings: &mut Findings, text: &[u8], length: usize, family: Family) -> Result<(), Failed> {
    let host = &text[..length];
    if host.starts_with(b"[") {
        if !host.ends_with(b"]") {
            return findings.fail("Ipv6Unclosed", &text[length - 1..]);
        }
        return ipv6_flaw(&host[1..length - 1]).map_or(Ok(()), |(kind, at)| findings.fail(kind, &text[at + 1..]));
    }
    if family == Family::Other {
        let stray = host.iter().position(|byte| FORBIDDEN.contains(byte));
        return stray.map_or(Ok(()), |at| findings.fail("HostInvalidCodePoint", &text[at..]));
    }
    let domain = rawurldecode(host);
    if let Some(at) =
        domain.iter().position(|byte| FORBIDDEN.contains(byte) || byte.is_ascii_control() || *byte == b'%')
    {
        return findings.fail("DomainInvalidCodePoint", &domain[at..]);
    }
    check_ipv4(findings, &domain)
}

/// The value of a part of an IPv4 address, and its base.
fn ipv4_number(part: &[u8]) -> Option<(u64, u32)> {
    let (digits, base) = match part {
        [] => return None,
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', digits @ ..] if !digits.is_empty() => (digits, 8),
        _ => (part, 10),
    };
    let push = |number: u64, &digit: &u8| {
        Some(number.saturating_mul(base.into()).saturating_add(char::from(digit).to_digit(base)?.into()))
    };
    digits.iter().try_fold(0, push).map(|number| (number, base))
}

/// A domain that ends in a number must be an IPv4 address.
fn check_ipv4(findings: &mut Findings, domain: &[u8]) -> Result<(), Failed> {
    let address = domain.strip_suffix(b".").unwrap_or(domain);
    let parts: Vec<_> = address.split(|&byte| byte == b'.').collect();
    let is_number =
        |part: &&[u8]| ipv4_number(part).is_some() || (!part.is_empty() && part.iter().all(u8::is_ascii_digit));
    if !parts.last().is_some_and(is_number) {
        return Ok(());
    }
    if address.len() < domain.len() {
        findings.note("Ipv4EmptyPart", b"");
    }
    let mut rest = domain;
    for (index, part) in parts.iter().enumerate() {
        if index == 4 {
            return findings.fail("Ipv4TooManyParts", rest);
        }
        let Some((number, base)) = ipv4_number(part) else { return findings.fail("Ipv4NonNumericPart", rest) };
        if base != 10 {
            findings.note("Ipv4NonDecimalPart", rest);
        }
        // The last part fills all the bytes that are left.
        let bytes = if index + 1 == parts.len() { 4 - index } else { 1 };
        if number >> (8 * bytes) != 0 {
            return findings.fail("Ipv4OutOfRangePart", rest);
        }
        rest = rest.get(part.len() + 1..).unwrap_or_default();
    }
    Ok(())
}

/// The first flaw in what stands between the brackets, and its place.
fn ipv6_flaw(address: &[u8]) -> Option<(&'static str, usize)> {
    let mut is_compressed = address.starts_with(b"::");
    if address.starts_with(b":") && !is_compressed {
        return Some(("Ipv6InvalidCompression", 1));
    }
    let (mut at, mut pieces) = if is_compressed { (2, 1) } else { (0, 0) };
    while at < address.len() {
        if pieces == IPV6_PIECES {
            return Some(("Ipv6TooManyPieces", at));
        }
        let digits = address[at..].iter().take(4).take_while(|byte| byte.is_ascii_hexdigit()).count();
        match address.get(at + digits) {
            Some(b':') if digits == 0 && is_compressed => return Some(("Ipv6MultipleCompression", at)),
            Some(b':') if digits == 0 => is_compressed = true,
            Some(b':') if at + digits + 1 == address.len() => return Some(("Ipv6InvalidCodePoint", address.len())),
            Some(b':') | None => {}
            Some(b'.') if pieces + 2 > IPV6_PIECES => return Some(("Ipv4InIpv6TooManyPieces", at)),
            Some(b'.') => {
                let is_short = !is_compressed && pieces + 2 < IPV6_PIECES;
                return embedded_ipv4_flaw(address, at).or(is_short.then_some(("Ipv6TooFewPieces", address.len())));
            }
            Some(_) => return Some(("Ipv6InvalidCodePoint", at + digits)),
        }
        at += digits + 1;
        pieces += 1;
    }
    (!is_compressed && pieces < IPV6_PIECES).then_some(("Ipv6TooFewPieces", address.len()))
}

fn embedded_ipv4_flaw(address: &[u8], start: usize) -> Option<(&'static str, usize)> {
    let (mut parts, mut number) = (1, None);
    for (at, &byte) in address.iter().enumerate().skip(start) {
        number = match (byte, number) {
            (b'.', Some(_)) if parts < 4 => {
                parts += 1;
                None
            }
            (b'0'..=b'9', None | Some(1..)) => Some(number.unwrap_or(0) * 10 + u32::from(byte - b'0')),
            _ => return Some(("Ipv4InIpv6InvalidCodePoint", at)),
        };
        if number > Some(255) {
            return Some(("Ipv4InIpv6OutOfRangePart", at));
        }
    }
    match number {
        None => Some(("Ipv4InIpv6InvalidCodePoint", address.len())),
        Some(_) => (parts < 4).then_some(("Ipv4InIpv6TooFewParts", address.len())),
    }
}
