//! Hashes that are slow on purpose: `crypt`, and the password functions on bcrypt.

use sengi_core::error::{argument_error, value_error, warning};
use sengi_core::{Array, IntOrString, Throws, Value, builtin, constants};

use crate::functions::is_same_secret;

constants! {
    const CRYPT_SALT_LENGTH: i64 = 123;
    const CRYPT_STD_DES: i64 = 1;
    const CRYPT_EXT_DES: i64 = 1;
    const CRYPT_MD5: i64 = 1;
    const CRYPT_BLOWFISH: i64 = 1;
    const CRYPT_SHA256: i64 = 1;
    const CRYPT_SHA512: i64 = 1;
    const PASSWORD_BCRYPT: &str = "2y";
    const PASSWORD_DEFAULT: &str = PASSWORD_BCRYPT;
    const PASSWORD_BCRYPT_DEFAULT_COST: i64 = 12;
}

fn hash_with_setting(password: &[u8], setting: &[u8]) -> Option<String> {
    let password = password.split(|&byte| byte == 0).next()?;
    let setting = str::from_utf8(setting).ok()?;
    let rounds = setting.get(3..).and_then(|rest| rest.strip_prefix("rounds=")?.split_once('$')?.0.parse::<u64>().ok());
    let is_refused = setting.starts_with("$sha1")
        || setting.starts_with("$2$")
        || rounds.is_some_and(|rounds| !(1000..1_000_000_000).contains(&rounds));
    (!is_refused).then(|| pwhash::unix::crypt(password, setting).ok())?
}

#[builtin(pure, extension = "standard")]
fn crypt(string: &[u8], salt: &[u8]) -> String {
    hash_with_setting(string, salt).unwrap_or_else(|| if salt.starts_with(b"*0") { "*1" } else { "*0" }.to_owned())
}

fn is_bcrypt(algorithm: Option<IntOrString>) -> bool {
    match algorithm {
        None => true,
        Some(IntOrString::Int(number)) => matches!(number, 0 | 1),
        Some(IntOrString::String(name)) => *name == *PASSWORD_BCRYPT,
    }
}

fn wanted_cost(options: &Array) -> Throws<i64> {
    options.get("cost").map_or(Ok(PASSWORD_BCRYPT_DEFAULT_COST), |cost| cost.to_int())
}

/// `None` if it is no bcrypt hash.
fn cost_of(hash: &[u8]) -> Option<i64> {
    hash.strip_prefix(b"$2y$")
        .filter(|_| hash.len() == 60)
        .map(|rest| sengi_core::value::numeric::leading_int(&rest[..2]))
}

#[builtin(extension = "standard", uses = r"Random\RandomException")]
fn password_hash(password: &[u8], algo: Option<IntOrString>, #[default([])] options: &Array) -> Throws<String> {
    if !is_bcrypt(algo) {
        return Err(argument_error(2, "must be a valid password hashing algorithm"));
    }
    if password.contains(&0) {
        return Err(value_error("Bcrypt password must not contain null character"));
    }
    let cost = wanted_cost(options)?;
    if !(4..=31).contains(&cost) {
        return Err(value_error(format_args!("Invalid bcrypt cost parameter specified: {cost}")));
    }
    if options.contains("salt") {
        warning("The \"salt\" option has been ignored, since providing a custom salt is no longer supported")?;
    }
    let mut random = [0; 16];
    sengi_random::fill_securely(&mut random)?;
    let salt = String::from_utf8_lossy(&sengi_strings::base64::base64_encode(&random)[..22]).replace('+', ".");
    Ok(crypt(password, format!("$2y${cost:02}${salt}").as_bytes()))
}

#[builtin(pure, extension = "standard")]
fn password_verify(password: &[u8], hash: &[u8]) -> bool {
    hash_with_setting(password, hash).is_some_and(|computed| is_same_secret(hash, computed.as_bytes()))
}

#[builtin(extension = "standard")]
fn password_needs_rehash(hash: &[u8], algo: Option<IntOrString>, #[default([])] options: &Array) -> Throws<bool> {
    if !is_bcrypt(algo) {
        let number = if let Some(IntOrString::Int(number)) = algo { number } else { 0 };
        return warning(format_args!("Unknown password hashing algorithm: {number}")).map(|()| false);
    }
    Ok(cost_of(hash) != Some(wanted_cost(options)?))
}

#[builtin(pure, extension = "standard")]
fn password_get_info(hash: &[u8]) -> Array {
    let cost = cost_of(hash);
    Array::from_iter([
        ("algo", Value::from(cost.map(|_| PASSWORD_BCRYPT))),
        ("algoName", cost.map_or("unknown", |_| "bcrypt").into()),
        ("options", Array::from_iter(cost.map(|cost| ("cost", cost))).into()),
    ])
}

#[builtin(pure, extension = "standard")]
fn password_algos() -> Array {
    Array::list([PASSWORD_BCRYPT])
}
