//! Asking the name server for records.

mod reply;

use sengi_core::error::argument_error;
use sengi_core::process::system::c_string;
use sengi_core::{Array, OrFalse, Path, Reference, Throws, builtin};
use sengi_files::decline;
use sengi_inet::QueryFailure;

use self::reply::{Record, Reply};
use crate::constants::*;

/// Each type's name, its number on the wire and PHP's flag for it, in the order that PHP asks.
const TYPES: [(&str, u16, i64); 14] = [
    ("A", 1, DNS_A),
    ("NS", 2, DNS_NS),
    ("CNAME", 5, DNS_CNAME),
    ("SOA", 6, DNS_SOA),
    ("PTR", 12, DNS_PTR),
    ("HINFO", 13, DNS_HINFO),
    ("MX", MAIL_EXCHANGE, DNS_MX),
    ("TXT", 16, DNS_TXT),
    ("AAAA", 28, DNS_AAAA),
    ("SRV", 33, DNS_SRV),
    ("NAPTR", 35, DNS_NAPTR),
    ("A6", 38, DNS_A6),
    ("CAA", 257, DNS_CAA),
    ("ANY", ANY, DNS_ANY),
];
const MAIL_EXCHANGE: u16 = 15;
const ANY: u16 = 255;

fn ask(host: &[u8], number: u16) -> Result<Reply, QueryFailure> {
    Reply::parse(&sengi_inet::query(&c_string(host), number)?).ok_or(QueryFailure::Other)
}

#[builtin(alias = "checkdnsrr")]
fn dns_check_record(hostname: Path, #[default("MX")] r#type: &[u8]) -> Throws<bool> {
    if hostname.0.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let known = TYPES.iter().find(|(name, ..)| r#type.eq_ignore_ascii_case(name.as_bytes()));
    let (_, number, _) = known.ok_or_else(|| argument_error(2, "must be a valid DNS record type"))?;
    Ok(ask(hostname.0, *number).is_ok_and(|reply| !reply.answers.is_empty()))
}

#[builtin(alias = "getmxrr")]
fn dns_get_mx(hostname: Path, hosts: &Reference, #[optional] weights: Option<&Reference>) -> Throws<bool> {
    let answers = ask(hostname.0, MAIL_EXCHANGE).map(|reply| reply.answers).unwrap_or_default();
    let exchanges: Vec<_> = answers.iter().filter(|record| record.number == MAIL_EXCHANGE).collect();
    let column = |name: &str| Array::list(exchanges.iter().filter_map(|record| record.fields.as_ref()?.get(name)));
    hosts.set(column("target"))?;
    weights.map(|weights| weights.set(column("pri"))).transpose()?;
    Ok(!exchanges.is_empty())
}

#[builtin]
fn dns_get_record(
    hostname: Path,
    #[default(DNS_ANY)] r#type: i64,
    #[optional] authoritative_name_servers: Option<&Reference>,
    #[optional] additional_records: Option<&Reference>,
    #[default(false)] raw: bool,
) -> Throws<OrFalse<Array>> {
    let numbers = match u16::try_from(r#type) {
        Ok(number @ 1..) if raw => vec![number],
        _ if raw => return Err(argument_error(2, "must be between 1 and 65535 when argument #5 ($raw) is true")),
        _ if r#type & !DNS_ALL != 0 && r#type != DNS_ANY => return Err(argument_error(2, "must be a DNS_* constant")),
        _ => TYPES.iter().filter(|(.., flag)| r#type & flag != 0).map(|&(_, number, _)| number).collect(),
    };
    let mut all = Reply::default();
    for number in numbers {
        match ask(hostname.0, number) {
            Ok(reply) => {
                all.answers.extend(reply.answers.into_iter().filter(|record| number == ANY || record.number == number));
                all.authorities.extend(reply.authorities);
                all.additions.extend(reply.additions);
            }
            Err(QueryFailure::NoRecords) => {}
            Err(QueryFailure::Temporary) => return decline("A temporary server error occurred."),
            Err(QueryFailure::Other) => return decline("DNS Query failed"),
        }
    }
    let list = |records: &[Record]| Array::list(records.iter().filter_map(|record| record.describe(raw)));
    authoritative_name_servers.map(|servers| servers.set(list(&all.authorities))).transpose()?;
    additional_records.map(|records| records.set(list(&all.additions))).transpose()?;
    Ok(OrFalse::some(list(&all.answers)))
}
