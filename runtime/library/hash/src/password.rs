//! The password functions, on bcrypt and Argon2.

use argon2::{Algorithm, Params, Version};
use base64ct::{Base64Bcrypt, Encoding};
use sengi_core::error::{argument_error, value_error, warning};
use sengi_core::value::numeric::leading_int;
use sengi_core::{Array, IntOrString, Throws, Value, builtin, constants};

use crate::argon::{self, Costs};
use crate::crypt::{crypt, hash_with_setting};
use crate::functions::is_same_secret;

constants! {
    const PASSWORD_BCRYPT: &str = "2y";
    const PASSWORD_DEFAULT: &str = PASSWORD_BCRYPT;
    const PASSWORD_BCRYPT_DEFAULT_COST: i64 = 12;
    const PASSWORD_ARGON2I: &str = "argon2i";
    const PASSWORD_ARGON2ID: &str = "argon2id";
    const PASSWORD_ARGON2_DEFAULT_MEMORY_COST: i64 = 65536;
    const PASSWORD_ARGON2_DEFAULT_TIME_COST: i64 = 4;
    const PASSWORD_ARGON2_DEFAULT_THREADS: i64 = 1;
    const PASSWORD_ARGON2_PROVIDER: &str = "standard";
}

/// An algorithm, and how slow it is to be.
#[derive(Clone, Copy, PartialEq)]
enum Scheme {
    Bcrypt { cost: i64 },
    Argon(Algorithm, Costs),
}

impl Scheme {
    /// `None` if there is no such algorithm.
    fn asked_for(algorithm: Option<IntOrString>, options: &Array) -> Throws<Option<Scheme>> {
        let option = |name: &str, default| options.get(name).map_or(Ok(default), |value| value.to_int());
        let name = match algorithm {
            None | Some(IntOrString::Int(0 | 1)) => PASSWORD_BCRYPT.as_bytes(),
            Some(IntOrString::Int(2)) => PASSWORD_ARGON2I.as_bytes(),
            Some(IntOrString::Int(3)) => PASSWORD_ARGON2ID.as_bytes(),
            Some(IntOrString::Int(_)) => return Ok(None),
            Some(IntOrString::String(name)) => name,
        };
        let algorithm = match name {
            b"2y" => return Ok(Some(Scheme::Bcrypt { cost: option("cost", PASSWORD_BCRYPT_DEFAULT_COST)? })),
            b"argon2i" => Algorithm::Argon2i,
            b"argon2id" => Algorithm::Argon2id,
            _ => return Ok(None),
        };
        let costs = Costs {
            memory: option("memory_cost", PASSWORD_ARGON2_DEFAULT_MEMORY_COST)?,
            time: option("time_cost", PASSWORD_ARGON2_DEFAULT_TIME_COST)?,
            threads: option("threads", PASSWORD_ARGON2_DEFAULT_THREADS)?,
        };
        Ok(Some(Scheme::Argon(algorithm, costs)))
    }

    fn of(hash: &[u8]) -> Option<Scheme> {
        match hash.strip_prefix(b"$2y$") {
            Some(rest) => (hash.len() == 60).then(|| Scheme::Bcrypt { cost: leading_int(&rest[..2]) }),
            None => argon::Hash::parse(hash).map(|hash| Scheme::Argon(hash.algorithm, hash.costs)),
        }
    }

    fn check(self, password: &[u8]) -> Throws<()> {
        let is_within = |cost: i64, least: u32, most: u32| (i64::from(least)..=i64::from(most)).contains(&cost);
        Err(match self {
            Scheme::Bcrypt { .. } if password.contains(&0) => {
                value_error("Bcrypt password must not contain null character")
            }
            Scheme::Bcrypt { cost } if !is_within(cost, 4, 31) => {
                value_error(format_args!("Invalid bcrypt cost parameter specified: {cost}"))
            }
            Scheme::Argon(_, costs) if !is_within(costs.memory, Params::MIN_M_COST, Params::MAX_M_COST) => {
                value_error("Memory cost is outside of allowed memory range")
            }
            Scheme::Argon(_, costs) if !is_within(costs.time, Params::MIN_T_COST, Params::MAX_T_COST) => {
                value_error("Time cost is outside of allowed time range")
            }
            Scheme::Argon(_, costs) if !is_within(costs.threads, Params::MIN_P_COST, Params::MAX_P_COST) => {
                value_error("Invalid number of threads")
            }
            _ => return Ok(()),
        })
    }
}

#[builtin(extension = "standard")]
fn password_hash(password: &[u8], algo: Option<IntOrString>, #[default([])] options: &Array) -> Throws<Vec<u8>> {
    let scheme = Scheme::asked_for(algo, options)?
        .ok_or_else(|| argument_error(2, "must be a valid password hashing algorithm"))?;
    scheme.check(password)?;
    if options.contains("salt") {
        warning("The \"salt\" option has been ignored, since providing a custom salt is no longer supported")?;
    }
    let mut salt = [0; 16];
    sengi_random::fill_securely(&mut salt)?;
    match scheme {
        Scheme::Bcrypt { cost } => {
            Ok(crypt(password, format!("$2y${cost:02}${}", Base64Bcrypt::encode_string(&salt)).as_bytes()))
        }
        Scheme::Argon(algorithm, costs) => argon::hash(algorithm, costs, password, &salt)
            .map(String::into_bytes)
            .ok_or_else(|| value_error("Unexpected failure hashing password")),
    }
}

#[builtin(pure, extension = "standard")]
fn password_verify(password: &[u8], hash: &[u8]) -> bool {
    match argon::Hash::parse(hash) {
        Some(hash) => hash.is_of(password),
        None => hash_with_setting(password, hash).is_some_and(|computed| is_same_secret(hash, &computed)),
    }
}

#[builtin(extension = "standard")]
fn password_needs_rehash(hash: &[u8], algo: Option<IntOrString>, #[default([])] options: &Array) -> Throws<bool> {
    let Some(wanted) = Scheme::asked_for(algo, options)? else { return Ok(false) };
    let is_outdated = argon::Hash::parse(hash).is_some_and(|hash| hash.version != Version::V0x13);
    Ok(is_outdated || Scheme::of(hash) != Some(wanted))
}

#[builtin(pure, extension = "standard")]
fn password_get_info(hash: &[u8]) -> Array {
    let (algorithm, name, options) = match Scheme::of(hash) {
        None => (None, "unknown", Array::new()),
        Some(Scheme::Bcrypt { cost }) => (Some(PASSWORD_BCRYPT), "bcrypt", Array::from_iter([("cost", cost)])),
        Some(Scheme::Argon(algorithm, Costs { memory, time, threads })) => {
            let options = Array::from_iter([("memory_cost", memory), ("time_cost", time), ("threads", threads)]);
            (Some(algorithm.as_str()), algorithm.as_str(), options)
        }
    };
    Array::from_iter([("algo", Value::from(algorithm)), ("algoName", name.into()), ("options", options.into())])
}

#[builtin(pure, extension = "standard")]
fn password_algos() -> Array {
    Array::list([PASSWORD_BCRYPT, PASSWORD_ARGON2I, PASSWORD_ARGON2ID])
}
