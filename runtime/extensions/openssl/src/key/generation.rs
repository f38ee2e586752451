//! New keys.

use openssl::ec::{EcGroup, EcKey};
use openssl::nid::Nid;
use openssl::pkey::{Id, PKey, PKeyRef};
use openssl::pkey_ctx::PkeyCtx;
use sengi_core::{Array, Object, OrFalse, Raw, Throws, builtin};
use sengi_files::refuse;
use sengi_libcrypto::key::AnyKey;
use sengi_libcrypto::{Outcome, names};

use super::{Key, parts};
use crate::constants::*;
use crate::errors::Recorded;
use crate::options::Options;

const FEWEST_BITS: i64 = 384;

/// The curve of this name, or `None` after a warning.
pub fn curve(name: &[u8]) -> Throws<Option<Nid>> {
    let name = match name {
        b"P-192" => &b"prime192v1"[..],
        b"P-224" => b"secp224r1",
        b"P-256" => b"prime256v1",
        b"P-384" => b"secp384r1",
        b"P-521" => b"secp521r1",
        _ => name,
    };
    names::object(name)
        .map_or_else(|| refuse(format_args!("Unknown elliptic curve (short) name {}", Raw(name))), |nid| Ok(Some(nid)))
}

pub fn with_parameters<T>(parameters: &PKeyRef<T>) -> Outcome<AnyKey> {
    let mut context = PkeyCtx::new(parameters)?;
    context.keygen_init()?;
    context.keygen()
}

pub fn of_size(id: Id, bits: u32) -> Outcome<AnyKey> {
    let mut context = PkeyCtx::new_id(id)?;
    if matches!(id, Id::DSA | Id::DH) {
        context.paramgen_init()?;
        if id == Id::DSA {
            context.set_dsa_paramgen_bits(bits)?
        } else {
            context.set_dh_paramgen_prime_len(bits)?
        }
        return with_parameters(&*context.paramgen()?);
    }
    context.keygen_init()?;
    if id == Id::RSA {
        context.set_rsa_keygen_bits(bits)?;
    }
    context.keygen()
}

pub fn generate(options: &Options) -> Throws<Option<AnyKey>> {
    let (kind, bits) = (options.key_type(), options.bits());
    if kind == OPENSSL_KEYTYPE_EC {
        let Some(name) = options.curve_name() else {
            return refuse("Missing configuration value: \"curve_name\" not set");
        };
        let on_curve = |nid| PKey::from_ec_key(EcKey::generate(&*EcGroup::from_curve_name(nid)?)?);
        return Ok(curve(&name)?.and_then(|nid| on_curve(nid).recorded()));
    }
    let Some(family) = parts::FAMILIES.iter().find(|family| family.number == kind) else {
        return refuse("Unsupported private key type");
    };
    if matches!(family.id, Id::RSA | Id::DSA | Id::DH) && bits < FEWEST_BITS {
        return refuse(format_args!("Private key length must be at least {FEWEST_BITS} bits, configured to {bits}"));
    }
    Ok(of_size(family.id, bits.min(i32::MAX.into()) as u32).recorded())
}

#[builtin(returns = "OpenSSLAsymmetricKey|false")]
fn openssl_pkey_new(#[default(null)] options: Option<&Array>) -> Throws<OrFalse<Object>> {
    for family in &parts::FAMILIES {
        if let Some(given) = options.and_then(|options| options.get(family.name)?.into_array()) {
            return Ok(family.assemble(&given)?.map(Key::into_object).into());
        }
    }
    let Some(options) = Options::read(options)? else { return Ok(OrFalse::FALSE) };
    Ok(generate(&options)?.map(|key| Key::private(key).into_object()).into())
}

#[builtin]
fn openssl_get_curve_names() -> OrFalse<Array> {
    OrFalse::some(Array::list(names::curves().iter().filter_map(|curve| curve.short_name().ok())))
}
