//! Which authorities are trusted. An OpenSSL that is built in knows nothing of this machine's, so they are looked for.

use std::cell::RefCell;
use std::os::unix::ffi::OsStrExt;

use openssl::ssl::SslFiletype;
use openssl::x509::X509;
use openssl::x509::store::{X509Lookup, X509Store, X509StoreBuilder};
use sengi_core::error::warning;
use sengi_core::setting::Setting;
use sengi_core::{Array, Global, Str, Throws, basedir, builtin, settings};
use sengi_files::os_path;
use sengi_libcrypto::Outcome;
use sengi_libcrypto::certificate::share;
use sengi_system::environment;

use crate::errors::Recorded;
use crate::file;

settings! {
    CA_FILE = Setting::unset("openssl.cafile").only_per_directory();
    CA_PATH = Setting::unset("openssl.capath").only_per_directory();
    LIBRARY_CONTEXT = Setting::new("openssl.libctx", "custom").only_per_directory();
}

/// A bundle of certificates, and a folder of them under their hashes.
#[derive(Clone, PartialEq)]
pub struct Locations {
    pub file: Option<Str>,
    pub folder: Option<Str>,
}

/// Reading the bundle takes far longer than a handshake.
static LAST_STORE: Global<RefCell<Option<(Locations, X509Store)>>> = Global::new(RefCell::new(None));

impl Locations {
    fn installed() -> Locations {
        let text = |path: &std::path::Path| Str::new(path.as_os_str().as_bytes());
        Locations {
            file: openssl_probe::probe().cert_file.as_deref().map(text),
            folder: openssl_probe::candidate_cert_dirs().next().map(text),
        }
    }

    /// The machine's, unless `SSL_CERT_FILE` or `SSL_CERT_DIR` says otherwise.
    pub fn of_system() -> Locations {
        let Locations { file, folder } = Locations::installed();
        Locations {
            file: environment::get(b"SSL_CERT_FILE").or(file),
            folder: environment::get(b"SSL_CERT_DIR").or(folder),
        }
    }

    /// Those of `openssl.cafile` and `openssl.capath`.
    pub fn configured() -> Locations {
        let filled = |setting: &Setting| setting.get().filter(|path| !path.is_empty());
        Locations { file: filled(&CA_FILE), folder: filled(&CA_PATH) }
    }

    /// Whether the environment names a folder.
    pub fn has_own_folder() -> bool {
        environment::get(b"SSL_CERT_DIR").is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.file.is_none() && self.folder.is_none()
    }

    /// What cannot be read adds no trust.
    fn add_to(&self, store: &mut X509StoreBuilder) {
        if let Some(text) = self.file.as_ref().and_then(|path| std::fs::read(os_path(path)).ok()) {
            add_bundle(store, &text);
        }
        if let Some(folder) = &self.folder {
            add_folder(store, folder);
        }
    }
}

/// Says whether there were any certificates.
pub(crate) fn add_bundle(store: &mut X509StoreBuilder, text: &[u8]) -> bool {
    let certificates = X509::stack_from_pem(text).recorded().unwrap_or_default();
    !certificates.is_empty()
        && certificates.into_iter().all(|certificate| store.add_cert(certificate).recorded().is_some())
}

pub(crate) fn add_folder(store: &mut X509StoreBuilder, path: &Str) -> bool {
    let path = path.as_utf8().filter(|path| !path.contains('\0'));
    path.is_some_and(|path| {
        store
            .add_lookup(X509Lookup::hash_dir())
            .and_then(|lookup| lookup.add_dir(path, SslFiletype::PEM))
            .recorded()
            .is_some()
    })
}

/// What a connection trusts when it is told nothing.
pub fn default_store() -> Outcome<X509Store> {
    let locations =
        Some(Locations::configured()).filter(|locations| !locations.is_empty()).unwrap_or_else(Locations::of_system);
    if let Some((_, store)) = LAST_STORE.borrow().as_ref().filter(|(known, _)| *known == locations) {
        return Ok(share(store));
    }
    let mut store = X509StoreBuilder::new()?;
    locations.add_to(&mut store);
    let store = store.build();
    LAST_STORE.replace(Some((locations, share(&store))));
    Ok(store)
}

/// The files and folders of a `$ca_info`. The system's stand in for a kind that it has none of.
pub(crate) fn listed(paths: &Array, argument: usize) -> Throws<Option<X509StoreBuilder>> {
    let Some(mut store) = X509StoreBuilder::new().recorded() else { return Ok(None) };
    let mut fallback = Locations::of_system();
    for path in paths.values() {
        file::check_part(&path, argument, "array item")?;
        let path = path.to_str()?;
        match sengi_files::status::of_path(&path, true) {
            _ if !basedir::check(&path)? => {}
            None => warning(format_args!("Unable to stat {path}"))?,
            Some(status) if status.is_directory() && add_folder(&mut store, &path) => fallback.folder = None,
            Some(status) if status.is_directory() => warning(format_args!("Error loading directory {path}"))?,
            Some(_) if file::read(&path, 0)?.is_some_and(|text| add_bundle(&mut store, &text)) => fallback.file = None,
            Some(_) => warning(format_args!("Error loading file {path}"))?,
        }
    }
    fallback.add_to(&mut store);
    Ok(Some(store))
}

#[builtin]
fn openssl_get_cert_locations() -> Array {
    let Locations { file, folder } = Locations::installed();
    let folder = folder.unwrap_or_else(|| "/etc/ssl/certs".into());
    let area = Str::new(folder.strip_suffix(b"/certs").unwrap_or(&folder));
    let locations = [
        ("default_cert_file", file.unwrap_or_else(|| Str::concat(&[&area, b"/cert.pem"]))),
        ("default_cert_file_env", "SSL_CERT_FILE".into()),
        ("default_cert_dir", folder),
        ("default_cert_dir_env", "SSL_CERT_DIR".into()),
        ("default_private_dir", Str::concat(&[&area, b"/private"])),
        ("default_default_cert_area", area),
        ("ini_cafile", CA_FILE.text()),
        ("ini_capath", CA_PATH.text()),
    ];
    locations.into_iter().collect()
}
