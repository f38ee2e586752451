//! TLS for the clients of other extensions, over a connection that they have made.

use std::io::{Read, Write};

use openssl::ssl::{Ssl, SslContext, SslMethod, SslStream, SslVerifyMode, SslVersion};
use openssl::x509::store::X509StoreBuilder;
use sengi_core::Str;
use sengi_libcrypto::Outcome;

use super::settings::use_chain;
use crate::{key, trust};

/// By default it takes only a certificate for the host's name, from an authority that the system trusts.
#[derive(Default)]
pub struct Client {
    /// Certificates in PEM, to trust in place of the system's.
    pub authorities: Option<Str>,
    /// A folder of certificates under their hashes, likewise.
    pub authority_folder: Option<Str>,
    /// The client's own chain and key, in PEM.
    pub identity: Option<(Str, Str)>,
    pub passphrase: Str,
    /// In OpenSSL's notation.
    pub ciphers: Option<String>,
    pub accepts_any_name: bool,
    pub accepts_any_certificate: bool,
}

impl Client {
    fn prepare(&self, host: &str) -> Outcome<Ssl> {
        let mut builder = SslContext::builder(SslMethod::tls_client())?;
        builder.set_min_proto_version(Some(SslVersion::TLS1_2))?;
        if let Some(ciphers) = &self.ciphers {
            builder.set_cipher_list(ciphers.split('\0').next().unwrap_or_default())?;
        }
        if !self.accepts_any_certificate {
            let mut store = X509StoreBuilder::new()?;
            let has_bundle = self.authorities.as_ref().map(|text| trust::add_bundle(&mut store, text)).is_some();
            let has_folder = self.authority_folder.as_ref().map(|path| trust::add_folder(&mut store, path)).is_some();
            builder.set_cert_store(if has_bundle || has_folder { store.build() } else { trust::default_store()? });
            builder.set_verify(SslVerifyMode::PEER);
        }
        if let Some((chain, key)) = &self.identity {
            use_chain(&mut builder, chain)?;
            builder.set_private_key(&*key::private_from_pem(key, &self.passphrase)?)?;
        }
        let mut connection = Ssl::new(&builder.build())?;
        match (host.parse(), self.accepts_any_name) {
            (Ok(_), true) => {}
            (Ok(address), false) => connection.param_mut().set_ip(address)?,
            (Err(_), true) => connection.set_hostname(host)?,
            (Err(_), false) => connection.set_hostname(host).and_then(|()| connection.param_mut().set_host(host))?,
        }
        Ok(connection)
    }

    /// Shakes hands over a connection that blocks. An error is in words.
    pub fn connect<S: Read + Write>(&self, host: &str, connection: S) -> Result<SslStream<S>, String> {
        if host.is_empty() || host.contains('\0') {
            return Err("the host has no valid name".into());
        }
        let mut stream = self
            .prepare(host)
            .and_then(|own| SslStream::new(own, connection))
            .map_err(|failure| failure.to_string())?;
        match stream.connect() {
            Ok(()) => Ok(stream),
            Err(_) if !self.accepts_any_certificate && stream.ssl().verify_result().as_raw() != 0 => {
                Err(format!("certificate verify failed: {}", stream.ssl().verify_result()))
            }
            Err(failure) => Err(failure.to_string()),
        }
    }
}
