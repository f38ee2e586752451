//! The `$options` of new keys, requests and certificates, with a configuration file behind them.

use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::symm::Cipher;
use sengi_core::{Array, Str, Throws, Value};
use sengi_files::refuse;
use sengi_libcrypto::configuration::{Configuration, Subject, set_string_mask};
use sengi_libcrypto::names;
use sengi_system::environment;

use crate::constants::OPENSSL_KEYTYPE_RSA;
use crate::errors::Recorded;
use crate::{cipher, digest, file};

const SYSTEM_FILES: [&str; 3] = ["/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf", "/usr/lib/ssl/openssl.cnf"];
/// For a machine without OpenSSL, on which a static program must run all the same.
const BUILT_IN: &str = "[req]\ndistinguished_name = name\nx509_extensions = v3_ca\nstring_mask = utf8only\n[name]\n\
    [v3_req]\nbasicConstraints = CA:FALSE\nkeyUsage = nonRepudiation, digitalSignature, keyEncipherment\n\
    [v3_ca]\nsubjectKeyIdentifier = hash\nauthorityKeyIdentifier = keyid:always,issuer\nbasicConstraints = critical,CA:true\n";
const DEFAULT_BITS: i64 = 2048;

fn default_path() -> Option<Str> {
    let installed = || SYSTEM_FILES.into_iter().find(|path| std::path::Path::new(path).is_file()).map(Str::from);
    environment::get(b"OPENSSL_CONF").or_else(|| environment::get(b"SSLEAY_CONF")).or_else(installed)
}

pub struct Options {
    given: Array,
    pub configuration: Configuration,
    section: String,
    pub key_cipher: Cipher,
}

impl Options {
    /// `None` if they are at fault.
    pub fn read(given: Option<&Array>) -> Throws<Option<Options>> {
        let given = given.cloned().unwrap_or_default();
        let (path, text) = match (given.get("config").and_then(Value::into_str), default_path()) {
            (Some(path), _) => (path.clone(), file::read(&path.up_to_nul(), 0)?),
            // The system's own file is not subject to `open_basedir`.
            (None, Some(path)) => (path.clone(), std::fs::read(sengi_files::os_path(&path)).ok().map(Str::from)),
            (None, None) => ("the built-in configuration".into(), Some(BUILT_IN.into())),
        };
        let Some(configuration) = text.and_then(|text| Configuration::parse(&text).recorded()) else { return Ok(None) };
        let section =
            given.get("config_section_name").and_then(Value::into_str).map_or("req".into(), |name| name.to_string());
        let key_cipher = given.get("encrypt_key_cipher").and_then(|number| number.as_int());
        let Some(key_cipher) = key_cipher.map_or(Some(Cipher::des_ede3_cbc()), cipher::numbered) else {
            return refuse("Unknown cipher algorithm for private key");
        };
        let options = Options { given, configuration, section, key_cipher };
        Ok(options.take_effect(&path)?.then_some(options))
    }

    fn take_effect(&self, path: &Str) -> Throws<bool> {
        if let Some(section) = self.configuration.get("default", "oid_section") {
            let Some(objects) = self.configuration.section(&section) else {
                return refuse(format_args!("Problem loading oid section {section}"));
            };
            for (name, number) in objects {
                if names::object(name.as_bytes()).is_none() && Nid::create(&number, &name, &name).recorded().is_none() {
                    return refuse(format_args!("Problem creating object {name}={number}"));
                }
            }
        }
        if let Some(mask) = self.configured("string_mask").filter(|mask| set_string_mask(mask).is_err()) {
            return refuse(format_args!("Invalid global string mask setting {mask}"));
        }
        for (option, role) in
            [("x509_extensions", "extensions_section"), ("req_extensions", "request_extensions_section")]
        {
            if let Some(section) = self.text(option, option)
                && self.configuration.add_extensions(&section, Subject::Trial).recorded().is_none()
            {
                return refuse(format_args!("Error loading {role} section {section} of {path}"));
            }
        }
        Ok(true)
    }

    pub fn configured(&self, name: &str) -> Option<String> {
        self.configuration.get(&self.section, name)
    }

    /// An option, or else a value of the configuration.
    pub fn text(&self, option: &str, name: &str) -> Option<String> {
        self.given.get(option).and_then(Value::into_str).map(|text| text.to_string()).or_else(|| self.configured(name))
    }

    pub fn bits(&self) -> i64 {
        let configured = || self.configured("default_bits")?.parse().ok();
        self.given.get("private_key_bits").and_then(|bits| bits.as_int()).or_else(configured).unwrap_or(DEFAULT_BITS)
    }

    pub fn key_type(&self) -> i64 {
        self.given.get("private_key_type").and_then(|kind| kind.as_int()).unwrap_or(OPENSSL_KEYTYPE_RSA)
    }

    pub fn curve_name(&self) -> Option<Str> {
        self.given.get("curve_name")?.into_str()
    }

    pub fn encrypts_key(&self) -> bool {
        match self.given.get("encrypt_key") {
            Some(choice) => choice.as_bool() == Some(true),
            None => self
                .configured("encrypt_rsa_key")
                .or_else(|| self.configured("encrypt_key"))
                .is_none_or(|word| word != "no"),
        }
    }

    /// The digest to sign with. Edwards keys take none, which is called "null".
    pub fn digest(&self) -> MessageDigest {
        match self.text("digest_alg", "default_md") {
            Some(name) if name == "null" => MessageDigest::null(),
            name => name.and_then(|name| digest::named(name.as_bytes())).unwrap_or_else(MessageDigest::sha1),
        }
    }
}
