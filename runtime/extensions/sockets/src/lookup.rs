//! `AddressInfo`.

use std::cmp::Ordering;

use rustix::net;
use sengi_core::error::argument_error;
use sengi_core::value::compare::UNCOMPARABLE;
use sengi_core::{Array, Class, Native, Object, OrFalse, Throws, builtin};
use sengi_inet::{Endpoint, Hints};
use sengi_network::functions::socket_traits;

use crate::socket::{checked, into_object};

struct Found(Endpoint);

impl Native for Found {
    fn compare(&self, _: &Object, _: &Object) -> Throws<Option<Ordering>> {
        Ok(Some(UNCOMPARABLE))
    }
}

fn endpoint(object: &Object) -> &Endpoint {
    &object.native::<Found>().expect("an AddressInfo is only made with its state").0
}

#[builtin]
fn socket_addrinfo_lookup(
    host: &[u8],
    #[default(null)] service: Option<&[u8]>,
    #[default([])] hints: &Array,
) -> Throws<OrFalse<Array>> {
    let mut wanted = Hints::default();
    for (key, value) in hints.iter() {
        let field = match key.to_str().as_bytes() {
            b"ai_flags" => &mut wanted.flags,
            b"ai_socktype" => &mut wanted.kind,
            b"ai_protocol" => &mut wanted.protocol,
            b"ai_family" => &mut wanted.family,
            _ => {
                return Err(argument_error(
                    3,
                    "must only contain array keys \"ai_flags\", \"ai_socktype\", \"ai_protocol\", or \"ai_family\"",
                ));
            }
        };
        *field = value.to_int()? as i32;
    }
    let wrap = |endpoint| {
        let object = Class::builtin("AddressInfo").instantiate_builtin();
        object.native_or(|| Found(endpoint));
        object
    };
    Ok(sengi_inet::look_up(host, service, wanted).ok().map(|found| Array::list(found.into_iter().map(wrap))).into())
}

/// A socket for an endpoint, after one step on it.
fn open(
    endpoint: &Endpoint,
    step: impl FnOnce(&std::os::fd::OwnedFd) -> rustix::io::Result<()>,
    action: &str,
) -> Throws<OrFalse<Object>> {
    let Hints { family, kind, protocol, .. } = endpoint.traits;
    let (family, style, protocol) = socket_traits(family.into(), kind.into(), protocol.into());
    let Some(socket) = checked(net::socket(family, style, protocol), "Unable to create socket")? else {
        return Ok(OrFalse::FALSE);
    };
    Ok(checked(step(&socket), action)?.map(|()| into_object(socket)).into())
}

#[builtin(returns = "Socket|false")]
fn socket_addrinfo_bind(#[php("AddressInfo")] address: &Object) -> Throws<OrFalse<Object>> {
    open(endpoint(address), |socket| net::bind(socket, &endpoint(address).address), "Unable to bind address")
}

#[builtin(returns = "Socket|false")]
fn socket_addrinfo_connect(#[php("AddressInfo")] address: &Object) -> Throws<OrFalse<Object>> {
    open(endpoint(address), |socket| net::connect(socket, &endpoint(address).address), "Unable to connect address")
}

#[builtin]
fn socket_addrinfo_explain(#[php("AddressInfo")] address: &Object) -> Array {
    let Endpoint { traits, address, canonical_name } = endpoint(address);
    let numbers = [
        ("ai_flags", traits.flags),
        ("ai_family", traits.family),
        ("ai_socktype", traits.kind),
        ("ai_protocol", traits.protocol),
    ];
    let (mut fields, mut place): (Array, _) = (numbers.into_iter().collect(), Array::new());
    if let Some(name) = canonical_name {
        fields.insert("ai_canonname", name.as_bytes());
    }
    let (port, host) = if address.is_ipv4() { ("sin_port", "sin_addr") } else { ("sin6_port", "sin6_addr") };
    place.insert(port, i64::from(address.port()));
    place.insert(host, address.ip().to_string());
    fields.insert("ai_addr", place);
    fields
}
