//! The machine's tables of network services and protocols.

use std::fs;

use sengi_core::{OrFalse, Path, Str, builtin};

/// The first row whose words satisfy `is_wanted`. A row is a name, a number, and other names.
fn find_row(table: &str, is_wanted: impl Fn(&[&str]) -> bool) -> Option<(Str, Option<i64>)> {
    let text = fs::read_to_string(table).ok()?;
    let mut rows =
        text.lines().filter_map(|line| line.split('#').next()).map(|row| row.split_whitespace().collect::<Vec<_>>());
    let row = rows.find(|words| words.len() > 1 && is_wanted(words))?;
    Some((row[0].into(), row[1].split('/').next()?.parse().ok()))
}

fn is_named(words: &[&str], name: &Str) -> bool {
    name == words[0] || words[2..].iter().any(|alias| name == *alias)
}

#[builtin]
fn getservbyname(service: Path, protocol: Path) -> OrFalse<i64> {
    let is_wanted = |words: &[&str]| is_named(words, &service) && words[1].ends_with(&format!("/{}", protocol.0));
    find_row("/etc/services", is_wanted).and_then(|(_, port)| port).into()
}

#[builtin]
fn getservbyport(port: i64, protocol: Path) -> OrFalse<Str> {
    find_row("/etc/services", |words| words[1] == format!("{}/{}", port as u16, protocol.0))
        .map(|(name, _)| name)
        .into()
}

#[builtin]
fn getprotobyname(protocol: Path) -> OrFalse<i64> {
    find_row("/etc/protocols", |words| is_named(words, &protocol)).and_then(|(_, number)| number).into()
}

#[builtin]
fn getprotobynumber(protocol: i64) -> OrFalse<Str> {
    find_row("/etc/protocols", |words| words[1].parse() == Ok(protocol)).map(|(name, _)| name).into()
}
