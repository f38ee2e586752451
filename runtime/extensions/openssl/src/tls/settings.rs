//! The `ssl` options of a stream's context, as OpenSSL takes them.

use openssl::dh::Dh;
use openssl::ssl::{
    AlpnError, NameType, SniError, SslContext, SslContextBuilder, SslMethod, SslMode, SslOptions, SslVerifyMode,
    SslVersion,
};
use openssl::x509::X509;
use openssl::x509::store::{X509Store, X509StoreBuilder};
use sengi_core::error::warning;
use sengi_core::{Array, Key, Str, Throws, Value};
use sengi_files::wrapper::registry::locate;
use sengi_files::{context, refuse};
use sengi_libcrypto::Outcome;
use sengi_network::constants::*;
use sengi_network::crypto::{IS_CLIENT, Setup};

use crate::constants::OPENSSL_DEFAULT_STREAM_CIPHERS;
use crate::errors::Recorded;
use crate::trust::{self, Locations};
use crate::{file, key};

const VERSIONS: [(i64, SslVersion); 4] = [
    (STREAM_CRYPTO_PROTO_TLSv1_0, SslVersion::TLS1),
    (STREAM_CRYPTO_PROTO_TLSv1_1, SslVersion::TLS1_1),
    (STREAM_CRYPTO_PROTO_TLSv1_2, SslVersion::TLS1_2),
    (STREAM_CRYPTO_PROTO_TLSv1_3, SslVersion::TLS1_3),
];
const DEFAULT_DEPTH: i64 = 9;
/// The result of verifying a lone certificate that signs itself.
const SELF_SIGNED: i32 = 18;

pub struct Settings {
    pub options: Array,
    pub is_client: bool,
    pub peer_name: Option<Str>,
    method: i64,
}

/// A list such as `h2,http/1.1`, with each name after its length.
fn protocol_list(names: &[u8]) -> Option<Vec<u8>> {
    let entry = |name: &[u8]| Some([&[u8::try_from(name.len()).ok().filter(|&length| length > 0)?], name].concat());
    names.split(|&byte| byte == b',').map(entry).collect::<Option<Vec<_>>>().map(|entries| entries.concat())
}

fn protocols_in(mut list: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (&length, rest) = list.split_first()?;
        let (name, rest) = rest.split_at_checked(length.into())?;
        list = rest;
        Some(name)
    })
}

/// Whether a name of `SNI_server_certs`, which may start with `*`, stands for a host.
fn covers(pattern: &str, host: &str) -> bool {
    match pattern.strip_prefix("*.").zip(host.split_once('.')) {
        Some((domain, (_, own))) => domain.eq_ignore_ascii_case(own),
        None => pattern.eq_ignore_ascii_case(host),
    }
}

pub fn use_chain(builder: &mut SslContextBuilder, text: &[u8]) -> Outcome<()> {
    builder.set_certificate(&*X509::from_pem(text)?)?;
    X509::stack_from_pem(text)?
        .into_iter()
        .skip(1)
        .try_for_each(|certificate| builder.add_extra_chain_cert(certificate))
}

impl Settings {
    pub fn new(setup: &Setup) -> Throws<Settings> {
        let options = context::options(setup.context, "ssl");
        let host = setup.host.map(|host| Str::new(host.strip_suffix(b".").unwrap_or(host)));
        let mut settings =
            Settings { options, is_client: setup.method & IS_CLIENT != 0, peer_name: None, method: setup.method };
        settings.peer_name = settings.text("peer_name")?.or(host);
        Ok(settings)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.options.get(name).map(|value| value.is_truthy())
    }

    fn text(&self, name: &str) -> Throws<Option<Str>> {
        self.options.get(name).filter(|value| !value.is_null()).map(|value| value.to_str()).transpose()
    }

    fn number(&self, name: &str) -> Throws<Option<i64>> {
        self.options.get(name).map(|value| value.to_int()).transpose()
    }

    pub fn verifies_peer(&self) -> bool {
        self.flag("verify_peer").unwrap_or(self.is_client)
    }

    fn choose_versions(&self, builder: &mut SslContextBuilder) -> Throws<bool> {
        let mut allowed = VERSIONS.iter().filter(|(bit, _)| self.method & bit != 0).map(|&(_, version)| version);
        let Some(oldest) = allowed.next() else { return refuse("SSLv2 and SSLv3 are unavailable in this build") };
        let newest = allowed.next_back().unwrap_or(oldest);
        let version =
            |bit: Option<i64>| VERSIONS.iter().find(|(known, _)| Some(*known) == bit).map(|&(_, version)| version);
        let oldest = version(self.number("min_proto_version")?).unwrap_or(oldest);
        let newest = version(self.number("max_proto_version")?).unwrap_or(newest);
        Ok(builder
            .set_min_proto_version(Some(oldest))
            .and_then(|()| builder.set_max_proto_version(Some(newest)))
            .recorded()
            .is_some())
    }

    /// `None` after a warning.
    fn authorities(&self) -> Throws<Option<X509Store>> {
        let (file, folder) = (self.text("cafile")?, self.text("capath")?);
        if file.is_none() && folder.is_none() {
            return Ok(trust::default_store().recorded());
        }
        let (configured, Some(mut store)) = (Locations::configured(), X509StoreBuilder::new().recorded()) else {
            return Ok(None);
        };
        if let Some(path) = file.or(configured.file) {
            if locate(&path)?.0.is_remote() {
                return refuse("Remote cafile streams are disabled for security purposes");
            }
            // Through the wrappers, since a bundle is often inside an archive.
            let Some(text) = sengi_files::read_file(&path, false)? else {
                return refuse(format_args!("failed loading cafile stream: `{path}'"));
            };
            if !trust::add_bundle(&mut store, &text) {
                return refuse(format_args!("no valid certs found cafile stream: `{path}'"));
            }
        }
        if let Some(path) = folder.or(configured.folder) {
            trust::add_folder(&mut store, &path);
        }
        Ok(Some(store.build()))
    }

    fn choose_verification(&self, builder: &mut SslContextBuilder) -> Throws<bool> {
        if !self.verifies_peer() {
            return Ok(true);
        }
        let Some(store) = self.authorities()? else { return Ok(false) };
        builder.set_cert_store(store);
        let (allows_self_signed, depth) =
            (self.flag("allow_self_signed") == Some(true), self.number("verify_depth")?.unwrap_or(DEFAULT_DEPTH));
        builder.set_verify_callback(SslVerifyMode::PEER, move |is_good, state| {
            (is_good || allows_self_signed && state.error().as_raw() == SELF_SIGNED)
                && i64::from(state.error_depth()) <= depth
        });
        Ok(true)
    }

    fn identify(&self, builder: &mut SslContextBuilder, chain: &Str, key: Option<&Str>) -> Throws<bool> {
        if file::read(chain, 0)?.and_then(|text| use_chain(builder, &text).recorded()).is_none() {
            let advice = "Check that your cafile/capath settings include details of your certificate and its issuer";
            return refuse(format_args!("Unable to set local cert chain file `{chain}'; {advice}"));
        }
        let (path, passphrase) = (key.unwrap_or(chain), self.text("passphrase")?.unwrap_or_default());
        let key = file::read(path, 0)?.and_then(|text| key::private_from_pem(&text, &passphrase).recorded());
        if key.and_then(|key| builder.set_private_key(&key).recorded()).is_none() {
            return refuse(format_args!("Unable to set private key file `{path}'"));
        }
        if builder.check_private_key().is_err() {
            warning("Private key does not match certificate!")?;
        }
        Ok(true)
    }

    fn choose_protocols(&self, builder: &mut SslContextBuilder) -> Throws<bool> {
        let Some(names) = self.text("alpn_protocols")? else { return Ok(true) };
        let Some(list) = protocol_list(&names) else {
            return refuse("Failed parsing comma-separated TLS ALPN protocol list");
        };
        if self.is_client {
            return Ok(builder.set_alpn_protos(&list).recorded().is_some());
        }
        builder.set_alpn_select_callback(move |_, offered| {
            protocols_in(&list).find_map(|own| protocols_in(offered).find(|name| *name == own)).ok_or(AlpnError::NOACK)
        });
        Ok(true)
    }

    fn choose_ciphers(&self, builder: &mut SslContextBuilder) -> Throws<bool> {
        let ciphers =
            self.text("ciphers")?.map_or(OPENSSL_DEFAULT_STREAM_CIPHERS.into(), |list| list.up_to_nul().to_string());
        if let Some(level) = self.number("security_level")? {
            if !(0..=5).contains(&level) {
                return refuse("Invalid security level, must be between 0 and 5");
            }
            builder.set_security_level(level as u32);
        }
        if let Some(curve) = self.text("ecdh_curve")?
            && builder.set_groups_list(&curve.up_to_nul().to_string()).is_err()
        {
            return refuse("Invalid ecdh_curve specified");
        }
        if let Some(path) = self.text("dh_param")? {
            let parameters = file::read(&path, 0)?.and_then(|text| Dh::params_from_pem(&text).recorded());
            if parameters.and_then(|parameters| builder.set_tmp_dh(&parameters).recorded()).is_none() {
                return refuse("Failed reading DH params");
            }
        }
        Ok(builder.set_cipher_list(&ciphers).recorded().is_some())
    }

    fn builder(&self) -> Throws<Option<SslContextBuilder>> {
        let Some(mut builder) = SslContext::builder(SslMethod::tls()).recorded() else {
            return refuse("SSL context creation failure");
        };
        builder.set_mode(SslMode::ENABLE_PARTIAL_WRITE | SslMode::ACCEPT_MOVING_WRITE_BUFFER | SslMode::AUTO_RETRY);
        let mut options =
            (SslOptions::ALL - SslOptions::DONT_INSERT_EMPTY_FRAGMENTS) | SslOptions::IGNORE_UNEXPECTED_EOF;
        options.set(SslOptions::NO_TICKET, self.flag("no_ticket") == Some(true));
        options.set(
            SslOptions::CIPHER_SERVER_PREFERENCE,
            !self.is_client && self.flag("honor_cipher_order") != Some(false),
        );
        options.set(SslOptions::NO_RENEGOTIATION, !self.is_client);
        builder.set_options(options);
        let is_ready = self.choose_versions(&mut builder)?
            && self.choose_verification(&mut builder)?
            && self.choose_ciphers(&mut builder)?
            && self.choose_protocols(&mut builder)?;
        Ok(is_ready.then_some(builder))
    }

    /// Lets a server answer with the certificate for the name that its client asks for.
    fn serve_names(&self, builder: &mut SslContextBuilder, certificates: &Value) -> Throws<bool> {
        let Some(certificates) = certificates.as_array() else {
            return refuse("SNI_server_certs requires an array mapping host names to cert paths");
        };
        let mut contexts = Vec::new();
        for (name, entry) in certificates.iter() {
            let Key::String(name) = name else {
                return refuse("SNI_server_certs array requires string host name keys");
            };
            let field = |field: &str| entry.as_array().map_or(Some(entry.clone()), |entry| entry.get(field));
            let Some((chain, key)) = field("local_cert").zip(field("local_pk")) else {
                return refuse("local_cert or local_pk not present in the array");
            };
            let Some(mut own) = self.builder()? else { return Ok(false) };
            if !self.identify(&mut own, &chain.to_str()?, Some(&key.to_str()?))? {
                return Ok(false);
            }
            contexts.push((name.to_string(), own.build()));
        }
        builder.set_servername_callback(move |connection, _| {
            let host = connection.servername(NameType::HOST_NAME).ok_or(SniError::NOACK)?;
            let (_, context) = contexts.iter().find(|(pattern, _)| covers(pattern, host)).ok_or(SniError::NOACK)?;
            connection.set_ssl_context(context).map_err(|_| SniError::ALERT_FATAL)
        });
        Ok(true)
    }

    /// `None` after a warning.
    pub fn context(&self) -> Throws<Option<SslContext>> {
        let Some(mut builder) = self.builder()? else { return Ok(None) };
        if let Some(chain) = self.text("local_cert")?
            && !self.identify(&mut builder, &chain, self.text("local_pk")?.as_ref())?
        {
            return Ok(None);
        }
        let serves_names = !self.is_client && self.flag("SNI_enabled") != Some(false);
        if let Some(certificates) = self.options.get("SNI_server_certs")
            && serves_names
            && !self.serve_names(&mut builder, &certificates)?
        {
            return Ok(None);
        }
        Ok(Some(builder.build()))
    }
}
