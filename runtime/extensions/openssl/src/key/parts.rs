//! Keys as arrays of their numbers.

use std::ffi::CStr;

use openssl::asn1::Asn1Object;
use openssl::bn::{BigNum, BigNumContext};
use openssl::ec::{EcGroup, EcKey, EcPoint};
use openssl::error::ErrorStack;
use openssl::pkey::{Id, PKey};
use sengi_core::{Array, Object, OrFalse, Str, Throws, Value, builtin};
use sengi_files::refuse;
use sengi_libcrypto::key::{AnyKey, assemble, curve_name, part};
use sengi_libcrypto::{Outcome, names};

use super::{Key, generation};
use crate::constants::*;
use crate::errors::Recorded;

pub struct Family {
    pub name: &'static str,
    pub id: Id,
    pub number: i64,
    /// PHP's name of each number, and OpenSSL's.
    parts: &'static [(&'static str, &'static CStr)],
}

const RSA_PARTS: [(&str, &CStr); 8] = [
    ("n", c"n"),
    ("e", c"e"),
    ("d", c"d"),
    ("p", c"rsa-factor1"),
    ("q", c"rsa-factor2"),
    ("dmp1", c"rsa-exponent1"),
    ("dmq1", c"rsa-exponent2"),
    ("iqmp", c"rsa-coefficient1"),
];
const FIELD_PARTS: [(&str, &CStr); 5] =
    [("p", c"p"), ("q", c"q"), ("g", c"g"), ("priv_key", c"priv"), ("pub_key", c"pub")];

pub const FAMILIES: [Family; 8] = [
    Family { name: "rsa", id: Id::RSA, number: OPENSSL_KEYTYPE_RSA, parts: &RSA_PARTS },
    Family { name: "dsa", id: Id::DSA, number: OPENSSL_KEYTYPE_DSA, parts: &FIELD_PARTS },
    Family { name: "dh", id: Id::DH, number: OPENSSL_KEYTYPE_DH, parts: &FIELD_PARTS },
    Family { name: "ec", id: Id::EC, number: OPENSSL_KEYTYPE_EC, parts: &[("x", c"qx"), ("y", c"qy"), ("d", c"priv")] },
    Family { name: "x25519", id: Id::X25519, number: OPENSSL_KEYTYPE_X25519, parts: &[] },
    Family { name: "ed25519", id: Id::ED25519, number: OPENSSL_KEYTYPE_ED25519, parts: &[] },
    Family { name: "x448", id: Id::X448, number: OPENSSL_KEYTYPE_X448, parts: &[] },
    Family { name: "ed448", id: Id::ED448, number: OPENSSL_KEYTYPE_ED448, parts: &[] },
];

fn bytes(given: &Array, name: &str) -> Option<Str> {
    given.get(name)?.into_str().filter(|bytes| i32::try_from(bytes.len()).is_ok())
}

fn number(given: &Array, name: &str) -> Option<BigNum> {
    BigNum::from_slice(&bytes(given, name)?).recorded()
}

fn required(given: &Array, name: &str) -> Outcome<BigNum> {
    number(given, name).ok_or_else(ErrorStack::get)
}

fn custom_curve(given: &Array) -> Outcome<EcGroup> {
    let mut scratch = BigNumContext::new()?;
    let mut group =
        EcGroup::from_components(required(given, "p")?, required(given, "a")?, required(given, "b")?, &mut scratch)?;
    let generator = match bytes(given, "generator") {
        Some(encoded) => EcPoint::from_bytes(&group, &encoded, &mut scratch)?,
        None => {
            let mut point = EcPoint::new(&group)?;
            point.set_affine_coordinates_gfp(
                &group,
                &*required(given, "g_x")?,
                &*required(given, "g_y")?,
                &mut scratch,
            )?;
            point
        }
    };
    group.set_generator(
        generator,
        required(given, "order")?,
        number(given, "cofactor").map_or_else(BigNum::new, Ok)?,
    )?;
    Ok(group)
}

fn on_curve(group: &EcGroup, given: &Array) -> Outcome<Key> {
    let key = match (number(given, "d"), number(given, "x").zip(number(given, "y"))) {
        (Some(secret), _) => {
            let mut point = EcPoint::new(group)?;
            point.mul_generator2(group, &secret, &mut *BigNumContext::new()?)?;
            EcKey::from_private_components(group, &secret, &point)?
        }
        (None, Some((x, y))) => {
            return Ok(Key::public(PKey::from_ec_key(EcKey::from_public_key_affine_coordinates(group, &x, &y)?)?));
        }
        (None, None) => EcKey::generate(group)?,
    };
    key.check_key()?;
    PKey::from_ec_key(key).map(Key::private)
}

fn elliptic(given: &Array) -> Throws<Option<Key>> {
    let has = |name: &&str| bytes(given, name).is_some();
    let group = match bytes(given, "curve_name").filter(|name| !name.is_empty()) {
        Some(name) => generation::curve(&name)?.and_then(|nid| EcGroup::from_curve_name(nid).recorded()),
        None if !["p", "a", "b", "order"].iter().any(has) => return refuse("Missing params: curve_name"),
        None if !["p", "a", "b", "order"].iter().all(has) => {
            return refuse("Missing params: curve_name or p, a, b, order");
        }
        None if !has(&"generator") && !["g_x", "g_y"].iter().all(has) => {
            return refuse("Missing params: generator or g_x and g_y");
        }
        None => custom_curve(given).recorded(),
    };
    Ok(group.and_then(|group| on_curve(&group, given).recorded()))
}

impl Family {
    fn given_parts(&self, given: &Array) -> Vec<(&'static CStr, BigNum)> {
        self.parts.iter().filter_map(|&(name, own)| Some((own, number(given, name)?))).collect()
    }

    /// A DSA or Diffie-Hellman key, whose missing halves are worked out or drawn.
    fn in_field(&self, given: &Array) -> Outcome<Key> {
        let (algorithm, mut parts) = (if self.id == Id::DSA { c"DSA" } else { c"DH" }, self.given_parts(given));
        let (prime, generator) = (required(given, "p")?, required(given, "g")?);
        match (number(given, "priv_key"), number(given, "pub_key")) {
            (None, None) => return generation::with_parameters(&*assemble(algorithm, &parts)?).map(Key::private),
            (None, Some(_)) => return assemble(algorithm, &parts).map(Key::public),
            (Some(mut secret), None) => {
                let mut public = BigNum::new()?;
                secret.set_const_time();
                public.mod_exp(&generator, &secret, &prime, &mut *BigNumContext::new()?)?;
                parts.push((c"pub", public));
            }
            (Some(_), Some(_)) => {}
        }
        assemble(algorithm, &parts).map(Key::private)
    }

    fn raw(&self, given: &Array) -> Outcome<Key> {
        match (bytes(given, "priv_key"), bytes(given, "pub_key")) {
            (Some(secret), _) => PKey::private_key_from_raw_bytes(&secret, self.id).map(Key::private),
            (None, Some(public)) => PKey::public_key_from_raw_bytes(&public, self.id).map(Key::public),
            (None, None) => generation::of_size(self.id, 0).map(Key::private),
        }
    }

    pub fn assemble(&self, given: &Array) -> Throws<Option<Key>> {
        Ok(match self.id {
            Id::EC => elliptic(given)?,
            Id::RSA if bytes(given, "n").and(bytes(given, "d")).is_none() => None,
            Id::RSA => assemble(c"RSA", &self.given_parts(given)).map(Key::private).recorded(),
            Id::DSA | Id::DH => self.in_field(given).recorded(),
            _ => self.raw(given).recorded(),
        })
    }

    fn describe(&self, key: &AnyKey) -> Array {
        let mut parts = Array::new();
        if self.id == Id::EC
            && let Some(curve) = curve_name(key)
        {
            parts.insert("curve_name", curve.as_str());
            if let Ok(object) = Asn1Object::from_str(&curve) {
                parts.insert("curve_oid", names::dotted(&object));
            }
        }
        for &(name, own) in self.parts.iter().filter(|(name, _)| (self.id, *name) != (Id::DH, "q")) {
            if let Some(number) = part(key, own) {
                parts.insert(name, number.to_vec());
            }
        }
        if self.parts.is_empty() {
            let halves = [("priv_key", key.raw_private_key()), ("pub_key", key.raw_public_key())];
            return halves.into_iter().filter_map(|(name, half)| Some((name, half.ok()?))).collect();
        }
        parts
    }
}

#[builtin]
fn openssl_pkey_get_details(#[php("OpenSSLAsymmetricKey")] key: &Object) -> OrFalse<Array> {
    let key = &Key::of(key).inner;
    let Some(text) = key.public_key_to_pem().recorded() else { return OrFalse::FALSE };
    let mut details: Array = [("bits", Value::from(key.bits())), ("key", text.into())].into_iter().collect();
    // OpenSSL counts keys on the curve SM2 as a kind of their own.
    let id = if curve_name(key).is_some_and(|name| name == "SM2") { Id::EC } else { key.id() };
    let family = FAMILIES.iter().find(|family| family.id == id);
    if let Some(family) = family {
        details.insert(family.name, family.describe(key));
    }
    details.insert("type", family.map_or(-1, |family| family.number));
    OrFalse::some(details)
}
