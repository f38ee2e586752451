//! The `openssl_pkcs7_` functions.

use openssl::pkcs7::{Pkcs7, Pkcs7Flags};
use sengi_core::{Array, Path, Reference, Throws, Value, builtin};
use sengi_files::refuse;
use sengi_libcrypto::message::pkcs7_enclosures;

use super::{Encryption, Files, Findings, Signing, Verification, decrypt, deliver_enclosures};
use crate::cipher;
use crate::constants::*;
use crate::errors::Recorded;

fn options(flags: i64) -> Pkcs7Flags {
    Pkcs7Flags::from_bits_retain(flags as i32)
}

#[builtin]
fn openssl_pkcs7_sign(
    input_filename: Path,
    output_filename: Path,
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    #[shown("")] private_key: &Value,
    headers: Option<&Array>,
    #[default(PKCS7_DETACHED)] flags: i64,
    #[default(null)] untrusted_certificates_filename: Option<Path>,
) -> Throws<bool> {
    let files = Files { input: input_filename, output: output_filename };
    let Some(job) = Signing::gather(files, certificate, private_key, untrusted_certificates_filename)? else {
        return Ok(false);
    };
    let signed = Pkcs7::sign(&job.certificate, &job.key, &job.others, &job.data, options(flags));
    match signed.and_then(|message| message.to_smime(&job.data, options(flags))).recorded() {
        Some(text) => Signing::save(files, headers, &text),
        None => refuse("Error creating PKCS7 structure!"),
    }
}

#[builtin]
fn openssl_pkcs7_encrypt(
    input_filename: Path,
    output_filename: Path,
    #[shown("")] certificate: &Value,
    headers: Option<&Array>,
    #[default(0)] flags: i64,
    #[default(OPENSSL_CIPHER_AES_128_CBC)] cipher_algo: i64,
) -> Throws<bool> {
    let files = Files { input: input_filename, output: output_filename };
    let Some(job) = Encryption::gather(files, certificate, cipher::numbered(cipher_algo))? else { return Ok(false) };
    let encrypted = Pkcs7::encrypt(&job.recipients, &job.data, job.cipher, options(flags));
    let text = encrypted.and_then(|message| message.to_smime(&job.data, options(flags))).recorded();
    text.map_or(Ok(false), |text| files.write(headers, &text))
}

#[builtin]
fn openssl_pkcs7_decrypt(
    input_filename: Path,
    output_filename: Path,
    #[shown("")] certificate: &Value,
    #[shown("")]
    #[default(null)]
    private_key: &Value,
) -> Throws<bool> {
    decrypt(
        Files { input: input_filename, output: output_filename },
        certificate,
        private_key,
        |text, recipient, key| {
            Ok(Pkcs7::from_smime(text)
                .and_then(|(message, _)| message.decrypt(key, recipient, Pkcs7Flags::DETACHED))
                .recorded())
        },
    )
}

#[builtin(returns = "int|bool")]
fn openssl_pkcs7_verify(
    input_filename: Path,
    flags: i64,
    #[default(null)] signers_certificates_filename: Option<Path>,
    #[default([])] ca_info: &Array,
    #[default(null)] untrusted_certificates_filename: Option<Path>,
    #[default(null)] content: Option<Path>,
    #[default(null)] output_filename: Option<Path>,
) -> Throws<Value> {
    let Some(job) = Verification::gather(input_filename, ca_info, untrusted_certificates_filename)? else {
        return Ok((-1).into());
    };
    let Some((message, detached)) = Pkcs7::from_smime(&job.text).recorded() else { return Ok((-1).into()) };
    let (flags, mut data) = (options(flags & !PKCS7_DETACHED), Vec::new());
    if message.verify(&job.others, &job.store, detached.as_deref(), Some(&mut data), flags).recorded().is_none() {
        return Ok(Value::FALSE);
    }
    let signers = message.signers(&job.others, flags).recorded().into_iter().flatten().collect();
    let findings = Findings {
        signers: (signers_certificates_filename, signers),
        content: (content, data),
        message: (output_filename, message.to_pem()),
    };
    Ok(if findings.save()? { Value::TRUE } else { (-1).into() })
}

#[builtin]
fn openssl_pkcs7_read(data: &[u8], certificates: &Reference) -> Throws<bool> {
    deliver_enclosures(certificates, Pkcs7::from_pem(data).and_then(|message| pkcs7_enclosures(&message)))
}
