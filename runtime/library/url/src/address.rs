//! Converts IP addresses between text, numbers and bytes.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use sengi_core::{OrFalse, Path, builtin};

#[builtin]
fn ip2long(ip: Path) -> OrFalse<i64> {
    String::from_utf8_lossy(&ip).parse::<Ipv4Addr>().ok().map(|address| address.to_bits().into()).into()
}

#[builtin(pure)]
fn long2ip(ip: i64) -> String {
    Ipv4Addr::from_bits(ip as u32).to_string()
}

#[builtin]
fn inet_pton(ip: Path) -> OrFalse<Vec<u8>> {
    let octets = |address| match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    };
    String::from_utf8_lossy(&ip).parse().ok().map(octets).into()
}

#[builtin(pure)]
fn inet_ntop(ip: &[u8]) -> OrFalse<String> {
    let long = || match Ipv6Addr::from_octets(ip.try_into().ok()?).to_bits() {
        compatible @ 0x1_0000..=0xFFFF_FFFF => Some(format!("::{}", Ipv4Addr::from_bits(compatible as u32))),
        bits => Some(Ipv6Addr::from_bits(bits).to_string()),
    };
    ip.try_into().ok().map(|octets| Ipv4Addr::from_octets(octets).to_string()).or_else(long).into()
}
