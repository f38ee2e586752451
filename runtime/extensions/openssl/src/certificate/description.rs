//! `openssl_x509_parse`.

use openssl::asn1::{Asn1ObjectRef, Asn1Time, Asn1TimeRef};
use openssl::nid::Nid;
use openssl::x509::{GeneralNameRef, X509NameRef, X509Ref};
use sengi_core::{Array, OrFalse, Throws, Value, builtin};
use sengi_libcrypto::certificate::{extensions, general_name, one_line, purposes, time_text, utf8};
use sengi_libcrypto::names;

use crate::errors::Recorded;

const SECONDS_A_DAY: i64 = 86_400;

fn label(nid: Nid, is_short: bool) -> &'static str {
    if is_short { nid.short_name() } else { nid.long_name() }.unwrap_or("UNDEF")
}

/// A field that comes more than once has a list of values.
pub fn name_fields(name: &X509NameRef, is_short: bool) -> Array {
    let mut fields: Vec<(&str, Array)> = Vec::new();
    for entry in name.entries() {
        let (label, Some(text)) = (label(entry.object().nid(), is_short), utf8(entry.data()).recorded()) else {
            continue;
        };
        match fields.iter_mut().find(|(known, _)| *known == label) {
            Some((_, values)) => values.push(text),
            None => fields.push((label, Array::list([text]))),
        }
    }
    let simplest = |values: Array| if values.len() == 1 { values.get(0).unwrap_or_default() } else { values.into() };
    fields.into_iter().map(|(label, values)| (label, simplest(values))).collect()
}

fn timestamp(time: &Asn1TimeRef) -> i64 {
    let since = Asn1Time::from_unix(0).and_then(|epoch| epoch.diff(time));
    since.map_or(-1, |since| i64::from(since.days) * SECONDS_A_DAY + i64::from(since.secs))
}

/// Names are given whole, so that a NUL cannot make one look like another.
fn alternative_name(name: &GeneralNameRef) -> Vec<u8> {
    let texts = [("email", name.email()), ("DNS", name.dnsname()), ("URI", name.uri())];
    let whole = texts.into_iter().find_map(|(kind, text)| Some(format!("{kind}:{}", text?).into_bytes()));
    whole.or_else(|| general_name(name).recorded()).unwrap_or_default()
}

fn extension_fields(certificate: &X509Ref) -> Array {
    let field = |(object, text): (&Asn1ObjectRef, Vec<u8>)| match object.nid() {
        Nid::UNDEF => (names::dotted(object), text),
        Nid::SUBJECT_ALT_NAME if let Some(names) = certificate.subject_alt_names() => {
            ("subjectAltName".into(), names.iter().map(alternative_name).collect::<Vec<_>>().join(&b", "[..]))
        }
        nid => (label(nid, true).to_owned(), text),
    };
    extensions(certificate).into_iter().map(field).map(|(name, text)| (sengi_core::Str::from(name), text)).collect()
}

fn describe(certificate: &X509Ref, is_short: bool) -> Option<Array> {
    let mut fields = Array::new();
    fields.insert("name", one_line(certificate.subject_name()));
    fields.insert("subject", name_fields(certificate.subject_name(), is_short));
    fields.insert("hash", format!("{:08x}", certificate.subject_name_hash()));
    fields.insert("issuer", name_fields(certificate.issuer_name(), is_short));
    fields.insert("version", certificate.version());

    // OpenSSL spells a number of 128 bits or more in hexadecimal.
    let serial = certificate.serial_number().to_bn().recorded()?;
    let (decimal, hexadecimal) =
        (serial.to_dec_str().recorded()?.to_string(), serial.to_hex_str().recorded()?.to_string());
    let prefixed =
        hexadecimal.strip_prefix('-').map_or_else(|| format!("0x{hexadecimal}"), |digits| format!("-0x{digits}"));
    fields.insert("serialNumber", if serial.num_bits() < 128 { decimal } else { prefixed });
    fields.insert("serialNumberHex", hexadecimal);

    fields.insert("validFrom", time_text(certificate.not_before()));
    fields.insert("validTo", time_text(certificate.not_after()));
    fields.insert("validFrom_time_t", timestamp(certificate.not_before()));
    fields.insert("validTo_time_t", timestamp(certificate.not_after()));
    if let Some(alias) = certificate.alias() {
        fields.insert("alias", alias);
    }
    let algorithm = certificate.signature_algorithm().object().nid();
    fields.insert("signatureTypeSN", label(algorithm, true));
    fields.insert("signatureTypeLN", label(algorithm, false));
    fields.insert("signatureTypeNID", algorithm.as_raw());
    let purposes = purposes(certificate).into_iter().map(|purpose| {
        let name = if is_short { purpose.short_name } else { purpose.name };
        (purpose.id, Array::of([purpose.is_served.into(), purpose.is_served_as_authority.into(), name.into()]))
    });
    fields.insert("purposes", purposes.collect::<Array>());
    fields.insert("extensions", extension_fields(certificate));
    Some(fields)
}

#[builtin]
fn openssl_x509_parse(
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    #[default(true)] short_names: bool,
) -> Throws<OrFalse<Array>> {
    Ok(super::of(certificate, 1)?.and_then(|certificate| describe(&certificate, short_names)).into())
}
