//! Checking, after the handshake, that the peer is the one that was meant. The handshake has checked its chain.

use openssl::nid::Nid;
use openssl::ssl::SslRef;
use openssl::x509::{X509, X509Ref};
use sengi_core::error::warning;
use sengi_core::{Array, Key, Raw, Resource, Throws, Value};
use sengi_files::{context, refuse};
use sengi_libcrypto::certificate::{is_for_host, utf8};

use super::settings::Settings;
use crate::certificate::{fingerprint, into_object};

pub struct Peer {
    certificate: Option<X509>,
    chain: Vec<X509>,
}

fn has_digest(certificate: &X509Ref, algorithm: &[u8], expected: &[u8]) -> Throws<bool> {
    Ok(fingerprint(certificate, algorithm, false)?.is_some_and(|own| own.eq_ignore_ascii_case(expected)))
}

fn has_fingerprint(certificate: &X509Ref, expected: &Value) -> Throws<bool> {
    const MALFORMED: &str = "Invalid peer_fingerprint array; [algo => fingerprint] form required";
    if let Some(digits) = expected.as_str() {
        return match digits.len() {
            32 => has_digest(certificate, b"md5", digits),
            40 => has_digest(certificate, b"sha1", digits),
            _ => Ok(false),
        };
    }
    let Some(digests) = expected.as_array() else {
        return refuse("Expected peer fingerprint must be a string or an array");
    };
    if digests.is_empty() {
        return refuse(MALFORMED);
    }
    for (algorithm, digits) in digests.iter() {
        let (Key::String(algorithm), Some(digits)) = (algorithm, digits.as_str()) else { return refuse(MALFORMED) };
        if !has_digest(certificate, &algorithm, digits)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn has_name(certificate: &X509Ref, name: &[u8]) -> Throws<bool> {
    if is_for_host(certificate, name) {
        return Ok(true);
    }
    match certificate.subject_name().entries_by_nid(Nid::COMMONNAME).next().and_then(|entry| utf8(entry.data()).ok()) {
        Some(own) => {
            refuse(format_args!("Peer certificate CN=`{}' did not match expected CN=`{}'", Raw(&own), Raw(name)))
        }
        None => refuse("Unable to locate peer certificate CN"),
    }
}

impl Peer {
    pub fn of(connection: &SslRef) -> Peer {
        let chain = connection.peer_cert_chain().into_iter().flatten().map(X509Ref::to_owned).collect();
        Peer { certificate: connection.peer_certificate(), chain }
    }

    /// Puts the certificates into the context, if it asks for them.
    pub fn capture(&self, settings: &Settings, context: &Resource) {
        let Some(certificate) = &self.certificate else { return };
        if settings.flag("capture_peer_cert") == Some(true) {
            context::set_option(context, "ssl", "peer_certificate", into_object(certificate.clone()).into());
        }
        if settings.flag("capture_peer_cert_chain") == Some(true) {
            let chain =
                Some(Array::list(self.chain.iter().cloned().map(into_object))).filter(|chain| !chain.is_empty());
            context::set_option(context, "ssl", "peer_certificate_chain", chain.into());
        }
    }

    pub fn is_acceptable(&self, settings: &Settings) -> Throws<bool> {
        let verifies_name = settings.flag("verify_peer_name").unwrap_or(settings.is_client);
        let pinned = settings.options.get("peer_fingerprint");
        let Some(certificate) = &self.certificate else {
            let is_needed = settings.verifies_peer() || verifies_name || pinned.is_some();
            return if is_needed { refuse("Could not get peer certificate") } else { Ok(true) };
        };
        if let Some(pinned) = pinned
            && !has_fingerprint(certificate, &pinned)?
        {
            return warning("peer_fingerprint match failure").map(|()| false);
        }
        match &settings.peer_name {
            _ if !verifies_name => Ok(true),
            Some(name) => has_name(certificate, name),
            None => Ok(false),
        }
    }
}
