//! Signed and encrypted messages in files. PKCS #7 and CMS take the same steps, which are here.

mod cms;
mod pkcs7;

use openssl::stack::Stack;
use openssl::symm::Cipher;
use openssl::x509::X509;
use openssl::x509::store::X509Store;
use sengi_core::error::warning;
use sengi_core::{Array, Key, Path, Reference, Str, Throws, Value};
use sengi_files::refuse;
use sengi_libcrypto::Outcome;
use sengi_libcrypto::key::AnyKey;

use crate::errors::Recorded;
use crate::{certificate, file, key, trust};

/// The files that a function reads and writes, which are its first two arguments.
#[derive(Clone, Copy)]
struct Files<'a> {
    input: Path<'a>,
    output: Path<'a>,
}

impl Files<'_> {
    fn write(self, headers: Option<&Array>, message: &[u8]) -> Throws<bool> {
        let mut text = Str::default();
        for (name, value) in headers.cloned().unwrap_or_default().iter() {
            if let Key::String(name) = name {
                text.append(&Str::concat(&[&name, b": "]));
            }
            text.append(&Str::concat(&[&value.to_str()?, b"\n"]));
        }
        text.append(message);
        file::write(&self.output, &text, 2)
    }
}

struct Signing {
    certificate: X509,
    key: AnyKey,
    others: Stack<X509>,
    data: Str,
}

impl Signing {
    fn gather(files: Files, certificate: &Value, key: &Value, others: Option<Path>) -> Throws<Option<Signing>> {
        let Some(others) = certificate::all_in(others, 7)? else { return Ok(None) };
        let Some(key) = key::private(key, b"", 4)? else { return refuse("Error getting private key") };
        let Some(certificate) = certificate::required(certificate, 3)? else { return Ok(None) };
        let Some(data) = file::read(&files.input, 1)? else {
            return refuse(format_args!("Error opening input file {}!", files.input.0));
        };
        Ok(Some(Signing { certificate, key, others, data }))
    }

    fn save(files: Files, headers: Option<&Array>, message: &[u8]) -> Throws<bool> {
        Ok(files.write(headers, message)?
            || refuse::<bool>(format_args!("Error opening output file {}!", files.output.0))?)
    }
}

struct Encryption {
    recipients: Stack<X509>,
    cipher: Cipher,
    data: Str,
}

impl Encryption {
    fn gather(files: Files, recipients: &Value, cipher: Option<Cipher>) -> Throws<Option<Encryption>> {
        let Some(data) = file::read(&files.input, 1)? else { return Ok(None) };
        let mut certificates = Vec::new();
        for value in recipients.as_array().cloned().unwrap_or_else(|| Array::of([recipients.clone()])).values() {
            if recipients.as_array().is_some() {
                file::check_part(&value, 3, "array item")?;
            }
            let Some(certificate) = certificate::of(&value, 3)? else { return Ok(None) };
            certificates.push(certificate);
        }
        let Some(cipher) = cipher else { return refuse("Failed to get cipher") };
        Ok(certificate::stack(certificates).recorded().map(|recipients| Encryption { recipients, cipher, data }))
    }
}

/// The key may be in the same text as the certificate.
fn decrypt(
    files: Files,
    certificate: &Value,
    key: &Value,
    open: impl FnOnce(&[u8], &X509, &AnyKey) -> Throws<Option<Vec<u8>>>,
) -> Throws<bool> {
    let Some(recipient) = certificate::required(certificate, 3)? else { return Ok(false) };
    let Some(key) = key::private(if key.is_null() { certificate } else { key }, b"", 4)? else {
        return refuse("Unable to get private key");
    };
    let Some(text) = file::read(&files.input, 1)? else { return Ok(false) };
    open(&text, &recipient, &key)?.map_or(Ok(false), |data| files.write(None, &data))
}

/// What a signature is checked against.
struct Verification {
    others: Stack<X509>,
    store: X509Store,
    text: Str,
}

impl Verification {
    fn gather(input: Path, authorities: &Array, others: Option<Path>) -> Throws<Option<Verification>> {
        let Some(others) = certificate::all_in(others, 5)? else { return Ok(None) };
        let Some(store) = trust::listed(authorities, 4)? else { return Ok(None) };
        Ok(file::read(&input, 1)?.map(|text| Verification { others, store: store.build(), text }))
    }
}

/// What a good signature gives, each for the file that is asked for.
struct Findings<'a> {
    signers: (Option<Path<'a>>, Vec<X509>),
    content: (Option<Path<'a>>, Vec<u8>),
    message: (Option<Path<'a>>, Outcome<Vec<u8>>),
}

impl Findings<'_> {
    fn save(self) -> Throws<bool> {
        for (path, text) in [(self.content.0, Ok(self.content.1)), self.message] {
            let Some(path) = path else { continue };
            if !text.recorded().map_or(Ok(false), |text| file::write(&path, &text, 0))? {
                return Ok(false);
            }
        }
        let Some(path) = self.signers.0 else { return Ok(true) };
        let text: Vec<u8> = self.signers.1.iter().filter_map(|signer| signer.to_pem().recorded()).flatten().collect();
        let is_written = file::write(&path, &text, 3)?;
        if !is_written {
            warning(format_args!("Signature OK, but cannot open {} for writing", path.0))?;
        }
        Ok(is_written)
    }
}

/// As in PHP, the revocation lists take the places of the first certificates.
fn deliver_enclosures(output: &Reference, enclosures: Outcome<[Vec<Vec<u8>>; 2]>) -> Throws<bool> {
    let enclosures = enclosures.recorded();
    let is_read = enclosures.is_some();
    output.set(enclosures.into_iter().flatten().flat_map(|texts| texts.into_iter().enumerate()).collect::<Array>())?;
    Ok(is_read)
}
