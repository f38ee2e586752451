//! `OpenSSLCertificate`: reading, writing and checking certificates.

pub mod description;

use std::cmp::Ordering;

use openssl::stack::Stack;
use openssl::x509::{X509, X509PurposeId, X509Ref, X509StoreContext};
use sengi_core::value::compare::UNCOMPARABLE;
use sengi_core::{Array, Native, Object, OrFalse, Path, Reference, Str, Throws, Value, builtin};
use sengi_files::refuse;
use sengi_libcrypto::Outcome;
use sengi_libcrypto::key::AnyKey;

use crate::errors::Recorded;
use crate::{digest, file, key, trust};

pub struct Certificate(pub X509);

impl Native for Certificate {
    fn compare(&self, _: &Object, _: &Object) -> Throws<Option<Ordering>> {
        Ok(Some(UNCOMPARABLE))
    }
}

pub fn into_object(certificate: X509) -> Object {
    crate::wrap("OpenSSLCertificate", Certificate(certificate))
}

/// The certificate of an object, a text in PEM or a `file://` path.
pub fn of(value: &Value, argument: usize) -> Throws<Option<X509>> {
    if let Some(certificate) = value.as_object().and_then(Object::native::<Certificate>) {
        return Ok(Some(certificate.0.clone()));
    }
    Ok(file::text_or_contents(value.to_str()?, argument)?.and_then(|text| X509::from_pem(&text).recorded()))
}

/// The same, with a warning if there is none.
pub fn required(value: &Value, argument: usize) -> Throws<Option<X509>> {
    of(value, argument)?
        .map_or_else(|| refuse("X.509 Certificate cannot be retrieved"), |certificate| Ok(Some(certificate)))
}

pub fn stack(certificates: impl IntoIterator<Item = X509>) -> Outcome<Stack<X509>> {
    let mut stack = Stack::new()?;
    for certificate in certificates {
        stack.push(certificate)?;
    }
    Ok(stack)
}

/// The certificates in a file, if one is named. `None` after a warning.
pub fn all_in(path: Option<Path>, argument: usize) -> Throws<Option<Stack<X509>>> {
    let Some(Path(path)) = path else { return Ok(Stack::new().recorded()) };
    let shown = sengi_files::path::absolute(path).map_or_else(|| path.clone(), Str::from);
    let Some(text) = file::read(path, argument)? else {
        return refuse(format_args!("Error opening the file, {shown}"));
    };
    match X509::stack_from_pem(&text).recorded() {
        None => refuse(format_args!("Error reading the file, {shown}")),
        Some(found) if found.is_empty() => refuse(format_args!("No certificates in file, {shown}")),
        Some(found) => Ok(stack(found).recorded()),
    }
}

pub fn belongs_to(certificate: &X509Ref, key: &AnyKey) -> bool {
    certificate.public_key().recorded().is_some_and(|own| own.public_eq(key))
}

#[builtin(returns = "OpenSSLCertificate|false")]
fn openssl_x509_read(#[php("OpenSSLCertificate|string")] certificate: &Value) -> Throws<OrFalse<Object>> {
    Ok(required(certificate, 1)?.map(into_object).into())
}

#[builtin(deprecated = "since 8.0, as OpenSSLCertificate objects are freed automatically")]
fn openssl_x509_free(
    #[php("OpenSSLCertificate")]
    #[name("certificate")]
    _certificate: &Object,
) {
}

fn export(certificate: &Value, is_bare: bool) -> Throws<Option<Vec<u8>>> {
    Ok(required(certificate, 1)?.and_then(|certificate| {
        let words = if is_bare { Vec::new() } else { certificate.to_text().recorded()? };
        Some([words, certificate.to_pem().recorded()?].concat())
    }))
}

#[builtin]
fn openssl_x509_export(
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    output: &Reference,
    #[default(true)] no_text: bool,
) -> Throws<bool> {
    file::deliver(output, export(certificate, no_text)?)
}

#[builtin]
fn openssl_x509_export_to_file(
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    output_filename: Path,
    #[default(true)] no_text: bool,
) -> Throws<bool> {
    file::export(&output_filename, export(certificate, no_text)?)
}

pub fn fingerprint(certificate: &X509Ref, algorithm: &[u8], is_binary: bool) -> Throws<Option<Vec<u8>>> {
    let Some(digest) = digest::named(algorithm) else { return refuse(digest::UNKNOWN) };
    Ok(certificate.digest(digest).recorded().map(|bytes| digest::spelled(&bytes, is_binary)))
}

#[builtin]
fn openssl_x509_fingerprint(
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    #[default("sha1")] digest_algo: &[u8],
    #[default(false)] binary: bool,
) -> Throws<OrFalse<Vec<u8>>> {
    let Some(certificate) = required(certificate, 1)? else { return Ok(OrFalse::FALSE) };
    Ok(fingerprint(&certificate, digest_algo, binary)?.into())
}

#[builtin]
fn openssl_x509_check_private_key(
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    #[shown("")] private_key: &Value,
) -> Throws<bool> {
    let Some(certificate) = of(certificate, 1)? else { return Ok(false) };
    Ok(key::private(private_key, b"", 2)?.is_some_and(|key| belongs_to(&certificate, &key)))
}

#[builtin]
fn openssl_x509_verify(
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    #[shown("")] public_key: &Value,
) -> Throws<i64> {
    let Some(certificate) = of(certificate, 1)? else { return Ok(-1) };
    Ok(key::public(public_key, 2)?.and_then(|key| certificate.verify(&key).recorded()).map_or(-1, i64::from))
}

#[builtin(returns = "int|bool")]
fn openssl_x509_checkpurpose(
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    purpose: i64,
    #[default([])] ca_info: &Array,
    #[default(null)] untrusted_certificates_file: Option<Path>,
) -> Throws<Value> {
    let Some(untrusted) = all_in(untrusted_certificates_file, 4)? else { return Ok((-1).into()) };
    let Some(mut store) = trust::listed(ca_info, 3)? else { return Ok((-1).into()) };
    let Some(certificate) = of(certificate, 1)? else { return Ok((-1).into()) };
    store.set_purpose(X509PurposeId::from_raw(purpose as i32)).recorded();
    let store = store.build();
    let verdict = X509StoreContext::new()
        .and_then(|mut context| context.init(&store, &certificate, &untrusted, |context| context.verify_cert()));
    Ok(verdict.recorded().map_or((-1).into(), Value::from))
}
