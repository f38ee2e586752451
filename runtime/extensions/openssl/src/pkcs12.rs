//! A certificate, its key and its chain in one file.

use openssl::pkcs12::Pkcs12;
use sengi_core::error::argument_error;
use sengi_core::{Array, Path, Reference, Str, Throws, Value, builtin};
use sengi_files::refuse;

use crate::errors::Recorded;
use crate::{certificate, file, key};

/// OpenSSL reads a passphrase up to a NUL, as UTF-8.
fn text(passphrase: &Str, argument: usize) -> Throws<String> {
    let passphrase = passphrase.up_to_nul();
    passphrase.as_utf8().map(str::to_owned).ok_or_else(|| argument_error(argument, "must be valid UTF-8"))
}

fn export(certificate: &Value, key: &Value, passphrase: &Str, options: &Array) -> Throws<Option<Vec<u8>>> {
    let Some(certificate) = certificate::required(certificate, 1)? else { return Ok(None) };
    let Some(key) = key::private(key, b"", 3)? else { return refuse("Cannot get private key from parameter 3") };
    if !certificate::belongs_to(&certificate, &key) {
        return refuse("Private key does not correspond to cert");
    }
    let mut builder = Pkcs12::builder();
    builder.cert(&certificate).pkey(&key);
    if let Some(name) = options.get("friendly_name").and_then(Value::into_str) {
        builder.name(&text(&name, 5)?);
    }
    if let Some(extra) = options.get("extracerts") {
        let mut chain = Vec::new();
        for value in extra.as_array().cloned().unwrap_or_else(|| Array::of([extra.clone()])).values() {
            file::check_part(
                &value,
                5,
                if extra.as_array().is_some() { "option extracerts array item" } else { "option extracerts" },
            )?;
            let Some(certificate) = certificate::of(&value, 5)? else { break };
            chain.push(certificate);
        }
        let Some(chain) = certificate::stack(chain).recorded() else { return Ok(None) };
        builder.ca(chain);
    }
    Ok(builder.build2(&text(passphrase, 4)?).and_then(|store| store.to_der()).recorded())
}

#[builtin]
fn openssl_pkcs12_export(
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    output: &Reference,
    #[shown("")] private_key: &Value,
    passphrase: &Str,
    #[default([])] options: &Array,
) -> Throws<bool> {
    file::deliver(output, export(certificate, private_key, passphrase, options)?)
}

#[builtin]
fn openssl_pkcs12_export_to_file(
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    output_filename: Path,
    #[shown("")] private_key: &Value,
    passphrase: &Str,
    #[default([])] options: &Array,
) -> Throws<bool> {
    file::export(&output_filename, export(certificate, private_key, passphrase, options)?)
}

#[builtin]
fn openssl_pkcs12_read(pkcs12: &[u8], certificates: &Reference, passphrase: &Str) -> Throws<bool> {
    let passphrase = text(passphrase, 3)?;
    let Some(parsed) = Pkcs12::from_der(pkcs12).and_then(|store| store.parse2(&passphrase)).recorded() else {
        return Ok(false);
    };
    let chain = Array::list(parsed.ca.iter().flatten().filter_map(|certificate| certificate.to_pem().recorded()));
    let fields = [
        ("cert", parsed.cert.and_then(|certificate| certificate.to_pem().recorded()).map(Value::from)),
        ("pkey", parsed.pkey.and_then(|key| key.private_key_to_pem_pkcs8().recorded()).map(Value::from)),
        ("extracerts", (!chain.is_empty()).then(|| chain.into())),
    ];
    certificates.set(fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect::<Array>())?;
    Ok(true)
}
