//! Hosts by name and by address, and this machine's interfaces.

use std::net::IpAddr;

use sengi_core::error::warning;
use sengi_core::{Array, OrFalse, Path, Str, Throws, Value, builtin};
use sengi_files::{decline, reason};

use crate::address;
use crate::constants::STREAM_PF_INET;

const LONGEST_NAME: usize = 255;
const IS_UP: u32 = 1;
const HAS_BROADCAST: u32 = 2;
const IS_POINT_TO_POINT: u32 = 16;

fn addresses_of(host: &[u8]) -> Throws<Vec<Str>> {
    if host.len() > LONGEST_NAME {
        return warning(format_args!("Host name cannot be longer than {LONGEST_NAME} characters")).map(|()| Vec::new());
    }
    let mut found = address::resolve(host, 0, STREAM_PF_INET as i32).unwrap_or_default();
    found.dedup();
    Ok(found.iter().map(|address| Str::formatted(address.ip())).collect())
}

#[builtin]
fn gethostbyname(hostname: Path) -> Throws<Str> {
    Ok(addresses_of(hostname.0)?.first().unwrap_or(hostname.0).clone())
}

#[builtin]
fn gethostbynamel(hostname: Path) -> Throws<OrFalse<Array>> {
    Ok(Some(Array::list(addresses_of(hostname.0)?)).filter(|list| !list.is_empty()).into())
}

#[builtin]
fn gethostbyaddr(ip: Path) -> Throws<OrFalse<Str>> {
    let Some(address) = ip.0.as_utf8().and_then(|text| text.parse::<IpAddr>().ok()) else {
        return decline("Address is not a valid IPv4 or IPv6 address");
    };
    Ok(OrFalse::some(sengi_inet::name_of(address).map_or_else(|| ip.0.clone(), |name| name.as_bytes().into())))
}

#[builtin]
fn net_get_interfaces() -> Throws<OrFalse<Array>> {
    let entries = match sengi_inet::interfaces() {
        Ok(entries) => entries,
        Err(failure) => return decline(format_args!("getifaddrs() failed: {}", reason(&failure))),
    };
    let mut interfaces = Array::new();
    for entry in entries {
        let text = |address: Option<IpAddr>| address.map(|address| Value::from(address.to_string()));
        let other_if = |flag: u32| if entry.flags & flag != 0 { text(entry.other) } else { None };
        let fields = [
            ("flags", Some(entry.flags.into())),
            ("family", entry.family.map(|family| i64::from(family).into())),
            ("address", text(entry.address)),
            ("netmask", text(entry.netmask)),
            ("broadcast", other_if(HAS_BROADCAST)),
            ("ptp", other_if(IS_POINT_TO_POINT)),
        ];
        let known =
            interfaces.get(entry.name.as_bytes()).and_then(|known| known.as_array()?.get("unicast")?.into_array());
        let mut unicast = known.unwrap_or_default();
        unicast.push(fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect::<Array>());
        let interface = [("unicast", Value::from(unicast)), ("up", (entry.flags & IS_UP != 0).into())];
        interfaces.insert(entry.name.as_bytes(), interface.into_iter().collect::<Array>());
    }
    Ok(OrFalse::some(interfaces))
}
