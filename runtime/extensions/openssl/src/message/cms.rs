//! The `openssl_cms_` functions.

use openssl::cms::{CMSOptions, CmsContentInfo};
use openssl::symm::Cipher;
use sengi_core::error::argument_error;
use sengi_core::{Array, IntOrString, Path, Reference, Throws, Value, builtin};
use sengi_files::refuse;
use sengi_libcrypto::Outcome;
use sengi_libcrypto::message::{cms_enclosures, cms_from_smime, cms_signers, cms_to_smime};

use super::{Encryption, Files, Findings, Signing, Verification, decrypt, deliver_enclosures};
use crate::constants::*;
use crate::errors::Recorded;
use crate::{cipher, file};

/// The flags that leave a message unfinished, for OpenSSL to go on with as it writes. Here it is finished at once.
const STREAMING: i64 = 0x1000 | 0x4000;

fn options(flags: i64) -> CMSOptions {
    CMSOptions::from_bits_retain((flags & !STREAMING) as u32)
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Der,
    Smime,
    Pem,
}

impl Encoding {
    fn of(number: i64) -> Option<Encoding> {
        match number {
            OPENSSL_ENCODING_DER => Some(Encoding::Der),
            OPENSSL_ENCODING_SMIME => Some(Encoding::Smime),
            OPENSSL_ENCODING_PEM => Some(Encoding::Pem),
            _ => None,
        }
    }

    fn write(self, message: &CmsContentInfo, data: &[u8], flags: i64) -> Outcome<Vec<u8>> {
        match self {
            Encoding::Der => message.to_der(),
            Encoding::Smime => cms_to_smime(message, data, options(flags).bits() as i32),
            Encoding::Pem => message.to_pem(),
        }
    }

    /// A message, and the content that came beside it.
    fn read(self, text: &[u8]) -> Outcome<(CmsContentInfo, Option<Vec<u8>>)> {
        match self {
            Encoding::Der => Ok((CmsContentInfo::from_der(text)?, None)),
            Encoding::Smime => cms_from_smime(text),
            Encoding::Pem => Ok((CmsContentInfo::from_pem(text)?, None)),
        }
    }
}

#[builtin]
#[allow(clippy::too_many_arguments)]
fn openssl_cms_sign(
    input_filename: Path,
    output_filename: Path,
    #[php("OpenSSLCertificate|string")] certificate: &Value,
    #[shown("")] private_key: &Value,
    headers: Option<&Array>,
    #[default(0)] flags: i64,
    #[default(OPENSSL_ENCODING_SMIME)] encoding: i64,
    #[default(null)] untrusted_certificates_filename: Option<Path>,
) -> Throws<bool> {
    let files = Files { input: input_filename, output: output_filename };
    let Some(job) = Signing::gather(files, certificate, private_key, untrusted_certificates_filename)? else {
        return Ok(false);
    };
    let Some(encoding) = Encoding::of(encoding) else { return refuse("Unknown OPENSSL encoding") };
    if encoding == Encoding::Smime && flags & OPENSSL_CMS_DETACHED != 0 {
        return refuse("Detached signatures not possible with S/MIME encoding");
    }
    let signed = CmsContentInfo::sign(
        Some(&job.certificate),
        Some(&job.key),
        Some(&job.others),
        Some(&job.data),
        options(flags),
    );
    let headers = if encoding == Encoding::Smime { headers } else { None };
    match signed.and_then(|message| encoding.write(&message, &job.data, flags)).recorded() {
        Some(text) => Signing::save(files, headers, &text),
        None => refuse("Error creating CMS structure!"),
    }
}

#[builtin]
fn openssl_cms_encrypt(
    input_filename: Path,
    output_filename: Path,
    #[shown("")] certificate: &Value,
    headers: Option<&Array>,
    #[default(0)] flags: i64,
    #[default(OPENSSL_ENCODING_SMIME)] encoding: i64,
    #[default(OPENSSL_CIPHER_AES_128_CBC)]
    #[php("string|int")]
    cipher_algo: IntOrString,
) -> Throws<bool> {
    let cipher = match cipher_algo {
        IntOrString::Int(number) => cipher::numbered(number),
        IntOrString::String(name) => {
            sengi_libcrypto::cipher::named(name).and_then(|cipher| Cipher::from_nid(cipher.nid()))
        }
    };
    let files = Files { input: input_filename, output: output_filename };
    let Some(job) = Encryption::gather(files, certificate, cipher)? else { return Ok(false) };
    let Some(encoding) = Encoding::of(encoding) else { return refuse("Unknown OPENSSL encoding") };
    let encrypted = CmsContentInfo::encrypt(&job.recipients, &job.data, job.cipher, options(flags));
    let text = encrypted.and_then(|message| encoding.write(&message, &job.data, flags)).recorded();
    let headers = if encoding == Encoding::Smime { headers } else { None };
    text.map_or(Ok(false), |text| files.write(headers, &text))
}

#[builtin]
fn openssl_cms_decrypt(
    input_filename: Path,
    output_filename: Path,
    #[shown("")] certificate: &Value,
    #[shown("")]
    #[default(null)]
    private_key: &Value,
    #[default(OPENSSL_ENCODING_SMIME)] encoding: i64,
) -> Throws<bool> {
    decrypt(
        Files { input: input_filename, output: output_filename },
        certificate,
        private_key,
        |text, recipient, key| {
            let encoding =
                Encoding::of(encoding).ok_or_else(|| argument_error(5, "must be an OPENSSL_ENCODING_* constant"))?;
            Ok(encoding.read(text).and_then(|(message, _)| message.decrypt(key, recipient)).recorded())
        },
    )
}

#[builtin]
#[allow(clippy::too_many_arguments)]
fn openssl_cms_verify(
    input_filename: Path,
    #[default(0)] flags: i64,
    #[default(null)] certificates: Option<Path>,
    #[default([])] ca_info: &Array,
    #[default(null)] untrusted_certificates_filename: Option<Path>,
    #[default(null)] content: Option<Path>,
    #[default(null)] pk7: Option<Path>,
    #[default(null)] sigfile: Option<Path>,
    #[default(OPENSSL_ENCODING_SMIME)] encoding: i64,
) -> Throws<bool> {
    let Some(job) = Verification::gather(input_filename, ca_info, untrusted_certificates_filename)? else {
        return Ok(false);
    };
    let Some(encoding) = Encoding::of(encoding) else { return refuse("Unknown encoding") };
    let detached = if flags & OPENSSL_CMS_DETACHED != 0 { sigfile } else { None };
    let read = match detached {
        Some(_) if encoding == Encoding::Smime => {
            return refuse("Detached signatures not possible with S/MIME encoding");
        }
        Some(path) => file::read(&path, 8)?
            .and_then(|text| encoding.read(&text).recorded())
            .map(|(message, _)| (message, Some(job.text.to_vec()))),
        None => encoding.read(&job.text).recorded(),
    };
    let Some((mut message, detached)) = read else { return Ok(false) };
    let mut data = Vec::new();
    if message
        .verify(Some(&job.others), Some(&job.store), detached.as_deref(), Some(&mut data), options(flags))
        .recorded()
        .is_none()
    {
        return Ok(false);
    }
    Findings {
        signers: (certificates, cms_signers(&message)),
        content: (content, data),
        message: (pk7, message.to_pem()),
    }
    .save()
}

#[builtin]
fn openssl_cms_read(input_filename: &[u8], certificates: &Reference) -> Throws<bool> {
    deliver_enclosures(
        certificates,
        CmsContentInfo::from_pem(input_filename).and_then(|message| cms_enclosures(&message)),
    )
}
