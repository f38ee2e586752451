//! `OpenSSLCertificateSigningRequest`, and signing one.

use std::cmp::Ordering;
use std::time::{SystemTime, UNIX_EPOCH};

use openssl::asn1::{Asn1Integer, Asn1Time};
use openssl::bn::BigNum;
use openssl::nid::Nid;
use openssl::x509::{X509, X509Name, X509NameBuilder, X509Req};
use sengi_core::error::warning;
use sengi_core::value::compare::UNCOMPARABLE;
use sengi_core::{Array, Key as ArrayKey, Native, Object, OrFalse, Path, Raw, Reference, Str, Throws, Value, builtin};
use sengi_files::{decline, refuse};
use sengi_libcrypto::certificate::{add_attribute, sign, sign_request};
use sengi_libcrypto::configuration::Subject;
use sengi_libcrypto::key::AnyKey;
use sengi_libcrypto::{Outcome, names};

use crate::certificate::description::name_fields;
use crate::errors::Recorded;
use crate::key::{self, Key, generation};
use crate::options::Options;
use crate::{certificate, file};

const ADVICE: &str =
    "(failed; check error queue and value of string_mask OpenSSL option if illegal characters are reported)";
const SECONDS_A_DAY: i64 = 86_400;
const LONGEST_SERIAL: usize = 200;

/// In DER, since a request cannot be shared.
struct Request(Vec<u8>);

impl Native for Request {
    fn compare(&self, _: &Object, _: &Object) -> Throws<Option<Ordering>> {
        Ok(Some(UNCOMPARABLE))
    }
}

fn of(value: &Value) -> Throws<Option<X509Req>> {
    if let Some(request) = value.as_object().and_then(Object::native::<Request>) {
        return Ok(X509Req::from_der(&request.0).recorded());
    }
    Ok(file::text_or_contents(value.to_str()?, 1)?.and_then(|text| X509Req::from_pem(&text).recorded()))
}

fn required(value: &Value) -> Throws<Option<X509Req>> {
    of(value)?
        .map_or_else(|| refuse("X.509 Certificate Signing Request cannot be retrieved"), |request| Ok(Some(request)))
}

/// The fields of an argument, in order. `complain` is told of unknown names.
fn fields(given: &Array, complain: impl Fn(&Str) -> Throws<()>) -> Throws<Vec<(Nid, Str)>> {
    let mut fields = Vec::new();
    for (name, value) in given.iter() {
        let ArrayKey::String(name) = name else { continue };
        let Some(nid) = names::object(&name) else {
            complain(&name)?;
            continue;
        };
        for value in value.as_array().cloned().unwrap_or_else(|| Array::of([value.clone()])).values() {
            fields.push((nid, value.to_str()?));
        }
    }
    Ok(fields)
}

fn append(name: &mut X509NameBuilder, nid: Nid, value: &[u8]) -> bool {
    let text = str::from_utf8(value).ok().filter(|text| i32::try_from(text.len()).is_ok());
    text.and_then(|text| name.append_entry_by_nid(nid, text).recorded()).is_some()
}

fn subject(given: &Array, options: &Options) -> Throws<Option<X509Name>> {
    let configured =
        options.configured("distinguished_name").and_then(|section| options.configuration.section(&section));
    let (Some(configured), Some(mut name)) = (configured, X509Name::builder().recorded()) else { return Ok(None) };
    let mut fields = fields(given, |name| warning(format_args!("dn: {name} is not a recognized name")))?;
    for (nid, value) in &fields {
        if !append(&mut name, *nid, value) {
            return refuse(format_args!("dn: add_entry_by_NID {} -> {value} {ADVICE}", nid.as_raw()));
        }
    }
    for (field, value) in configured {
        let Some(field) = field.strip_suffix("_default") else { continue };
        // A prefix such as "0." lets a file name a field twice.
        let field = field.split_once([':', ',', '.']).map_or(field, |(_, rest)| rest);
        let nid = names::object(field.as_bytes()).unwrap_or(Nid::UNDEF);
        if fields.iter().any(|(known, _)| *known == nid) {
            continue;
        }
        if !append(&mut name, nid, value.as_bytes()) {
            return refuse(format_args!("add_entry_by_txt {field} -> {value} (failed)"));
        }
        fields.push((nid, value.into()));
    }
    Ok(Some(name.build()))
}

fn add_attributes(request: &mut X509Req, given: &Array, options: &Options) -> Throws<bool> {
    let fields = fields(given, |name| warning(format_args!("attributes: {name} is not a recognized attribute name")))?;
    for (nid, value) in &fields {
        if add_attribute(request, *nid, value).recorded().is_none() {
            return refuse(format_args!("attributes: add_attr_by_NID {} -> {value} (failed)", nid.as_raw()));
        }
    }
    let configured = options.configured("attributes").and_then(|section| options.configuration.section(&section));
    for (name, value) in configured.unwrap_or_default() {
        let nid = names::object(name.as_bytes()).unwrap_or(Nid::UNDEF);
        if !fields.iter().any(|(known, _)| *known == nid)
            && add_attribute(request, nid, value.as_bytes()).recorded().is_none()
        {
            return refuse(format_args!("add1_attr_by_txt {name} -> {value} {ADVICE}"));
        }
    }
    Ok(true)
}

fn unsigned_request(subject: &X509Name, key: &AnyKey) -> Outcome<X509Req> {
    let mut builder = X509Req::builder()?;
    builder.set_subject_name(subject)?;
    builder.set_pubkey(key)?;
    Ok(builder.build())
}

#[builtin(returns = "OpenSSLCertificateSigningRequest|bool")]
fn openssl_csr_new(
    distinguished_names: &Array,
    private_key: &Reference,
    #[default(null)] options: Option<&Array>,
    #[default(null)] extra_attributes: Option<&Array>,
) -> Throws<OrFalse<Object>> {
    let Some(options) = Options::read(options)? else { return Ok(OrFalse::FALSE) };
    let given = key::private(&private_key.get(), b"", 2);
    // PHP goes on after a malformed key, and may warn of the other arguments before it throws.
    let key = if let Ok(Some(key)) = &given { Some(key.clone()) } else { generation::generate(&options)? };
    let Some(key) = key else { return decline("Unable to generate a private key") };
    let Some(subject) = subject(distinguished_names, &options)? else { return Ok(OrFalse::FALSE) };
    let Some(mut request) = unsigned_request(&subject, &key).recorded() else { return Ok(OrFalse::FALSE) };
    if let Some(attributes) = extra_attributes
        && !add_attributes(&mut request, attributes, &options)?
    {
        return Ok(OrFalse::FALSE);
    }
    if let Some(section) = options.text("req_extensions", "req_extensions")
        && options.configuration.add_extensions(&section, Subject::Request(&mut request)).recorded().is_none()
    {
        return decline(format_args!("Error loading extension section {section}"));
    }
    let signed = sign_request(&mut request, &key, options.digest()).and_then(|()| request.to_der());
    let Some(signed) = signed.recorded() else { return decline("Error signing request") };
    let object = crate::wrap("OpenSSLCertificateSigningRequest", Request(signed));
    if given?.is_none() {
        private_key.set(Key::private(key).into_object())?;
    }
    Ok(OrFalse::some(object))
}

fn serial_number(number: i64, hexadecimal: Option<&[u8]>) -> Throws<Option<Asn1Integer>> {
    let parsed = match hexadecimal {
        None => BigNum::from_dec_str(&number.to_string()),
        Some(digits) if digits.len() > LONGEST_SERIAL => {
            return refuse("Error parsing serial number because it is too long");
        }
        Some(digits @ [_, ..]) if digits.iter().all(u8::is_ascii_hexdigit) => {
            BigNum::from_hex_str(&Raw(digits).to_string())
        }
        Some(_) => return refuse("Error parsing serial number"),
    };
    Ok(parsed.and_then(|number| number.to_asn1_integer()).recorded())
}

fn unsigned_certificate(request: &X509Req, issuer: Option<&X509>, serial: &Asn1Integer, days: i64) -> Outcome<X509> {
    const VERSION_3: i32 = 2;
    let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64);
    let mut builder = X509::builder()?;
    builder.set_version(VERSION_3)?;
    builder.set_serial_number(serial)?;
    builder.set_subject_name(request.subject_name())?;
    builder.set_issuer_name(issuer.map_or(request.subject_name(), |issuer| issuer.subject_name()))?;
    builder.set_not_before(&*Asn1Time::from_unix(now)?)?;
    builder.set_not_after(&*Asn1Time::from_unix(now.saturating_add(days * SECONDS_A_DAY))?)?;
    builder.set_pubkey(&*request.public_key()?)?;
    Ok(builder.build())
}

#[builtin(returns = "OpenSSLCertificate|false")]
fn openssl_csr_sign(
    #[php("OpenSSLCertificateSigningRequest|string")] csr: &Value,
    #[php("OpenSSLCertificate|string|null")] ca_certificate: &Value,
    #[shown("")] private_key: &Value,
    days: i64,
    #[default(null)] options: Option<&Array>,
    #[default(0)] serial: i64,
    #[default(null)] serial_hex: Option<&[u8]>,
) -> Throws<OrFalse<Object>> {
    const MOST_DAYS: i64 = i64::MAX / SECONDS_A_DAY;
    let Some(request) = required(csr)? else { return Ok(OrFalse::FALSE) };
    let issuer = if ca_certificate.is_null() { None } else { certificate::required(ca_certificate, 2)? };
    if issuer.is_none() && !ca_certificate.is_null() {
        return Ok(OrFalse::FALSE);
    }
    let Some(key) = key::private(private_key, b"", 3)? else {
        return decline("Cannot get private key from parameter 3");
    };
    if issuer.as_ref().is_some_and(|issuer| !certificate::belongs_to(issuer, &key)) {
        return decline("Private key does not correspond to signing cert");
    }
    if !(0..=MOST_DAYS).contains(&days) {
        return decline(format_args!("Days must be between 0 and {MOST_DAYS}"));
    }
    let Some(options) = Options::read(options)? else { return Ok(OrFalse::FALSE) };
    match request.public_key().and_then(|own| request.verify(&own)).recorded() {
        None => return decline("Signature verification problems"),
        Some(false) => return decline("Signature did not match the certificate request"),
        Some(true) => {}
    }
    let unsigned = serial_number(serial, serial_hex)?
        .and_then(|serial| unsigned_certificate(&request, issuer.as_ref(), &serial, days).recorded());
    let Some(mut certificate) = unsigned else { return Ok(OrFalse::FALSE) };
    if let Some(section) = options.text("x509_extensions", "x509_extensions")
        && options
            .configuration
            .add_extensions(&section, Subject::Certificate(&mut certificate, issuer.as_deref()))
            .recorded()
            .is_none()
    {
        return Ok(OrFalse::FALSE);
    }
    match sign(&mut certificate, &key, options.digest()).recorded() {
        Some(()) => Ok(OrFalse::some(certificate::into_object(certificate))),
        None => decline("Failed to sign it"),
    }
}

fn export(request: &Value, is_bare: bool) -> Throws<Option<Vec<u8>>> {
    Ok(required(request)?.and_then(|request| {
        let words = if is_bare { Vec::new() } else { request.to_text().recorded()? };
        Some([words, request.to_pem().recorded()?].concat())
    }))
}

#[builtin]
fn openssl_csr_export(
    #[php("OpenSSLCertificateSigningRequest|string")] csr: &Value,
    output: &Reference,
    #[default(true)] no_text: bool,
) -> Throws<bool> {
    file::deliver(output, export(csr, no_text)?)
}

#[builtin]
fn openssl_csr_export_to_file(
    #[php("OpenSSLCertificateSigningRequest|string")] csr: &Value,
    output_filename: Path,
    #[default(true)] no_text: bool,
) -> Throws<bool> {
    file::export(&output_filename, export(csr, no_text)?)
}

#[builtin]
fn openssl_csr_get_subject(
    #[php("OpenSSLCertificateSigningRequest|string")] csr: &Value,
    #[default(true)] short_names: bool,
) -> Throws<OrFalse<Array>> {
    Ok(of(csr)?.map(|request| name_fields(request.subject_name(), short_names)).into())
}

#[builtin(returns = "OpenSSLAsymmetricKey|false")]
fn openssl_csr_get_public_key(
    #[php("OpenSSLCertificateSigningRequest|string")] csr: &Value,
    #[name("short_names")]
    #[default(true)]
    _short_names: bool,
) -> Throws<OrFalse<Object>> {
    Ok(of(csr)?.and_then(|request| request.public_key().recorded()).map(|key| Key::public(key).into_object()).into())
}
