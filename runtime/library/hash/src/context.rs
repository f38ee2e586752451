//! Hashes piece by piece, in a `HashContext`.

use std::cell::RefCell;
use std::convert::Infallible;

use sengi_core::error::{argument_error, argument_type_error, throw_new};
use sengi_core::{Array, Class, Native, Object, Str, Throws, True, builtin, constants, prelude};

use crate::algorithm::Hasher;
use crate::functions::{any_algorithm, present, start};
use crate::keyed::Hmac;

prelude!("hash_context.php");

constants! {
    const HASH_HMAC: i64 = 1;
}

struct Context {
    algorithm: &'static str,
    is_keyed: bool,
    /// `None` once it has been finished.
    hasher: RefCell<Option<Box<dyn Hasher>>>,
}

impl Native for Context {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        let hasher = RefCell::new(self.hasher.borrow().as_ref().map(|hasher| hasher.duplicate()));
        Some(Box::new(Context { hasher, ..*self }))
    }
}

/// Runs `action`, which must run no PHP code, on a context that has not been finished.
pub fn with_hasher<R>(context: &Object, action: impl FnOnce(&mut dyn Hasher) -> R) -> Throws<R> {
    let result = context.native::<Context>().and_then(|state| Some(action(state.hasher.borrow_mut().as_deref_mut()?)));
    result.ok_or_else(|| argument_type_error(1, "must be a valid, non-finalized HashContext"))
}

#[builtin(returns = "HashContext")]
fn hash_init(
    algo: &[u8],
    #[default(0)] flags: i64,
    #[default("")] key: &[u8],
    #[default([])] options: &Array,
) -> Throws<Object> {
    let (algorithm, is_keyed) = (any_algorithm(algo)?, flags & HASH_HMAC != 0);
    let hasher = match algorithm.block_size {
        _ if !is_keyed => start(algorithm, options)?,
        None => return Err(argument_error(1, "must be a cryptographic hashing algorithm if HMAC is requested")),
        Some(_) if key.is_empty() => return Err(argument_error(3, "must not be empty when HMAC is requested")),
        Some(_) => Box::new(Hmac::new(algorithm, key)),
    };
    let context = Class::builtin("HashContext").instantiate_builtin();
    context.native_or(|| Context { algorithm: algorithm.name, is_keyed, hasher: RefCell::new(Some(hasher)) });
    Ok(context)
}

#[builtin]
fn hash_update(#[php("HashContext")] context: &Object, data: &[u8]) -> Throws<True> {
    with_hasher(context, |hasher| hasher.update(data)).map(|()| True)
}

#[builtin]
fn hash_final(#[php("HashContext")] context: &Object, #[default(false)] binary: bool) -> Throws<Str> {
    let digest = with_hasher(context, |hasher| hasher.finish())?;
    if let Some(state) = context.native::<Context>() {
        state.hasher.take();
    }
    Ok(present(&digest, binary))
}

#[builtin(returns = "HashContext")]
fn hash_copy(#[php("HashContext")] context: &Object) -> Throws<Object> {
    with_hasher(context, |_| ())?;
    context.duplicate(None, &Array::new())
}

#[builtin(name = "HashContext::__debugInfo")]
fn debug_info(this: &Object) -> Array {
    this.native::<Context>().map(|state| ("algo", state.algorithm)).into_iter().collect()
}

/// The hashes keep their state to themselves, so this refuses as PHP does for some of them.
#[builtin(name = "HashContext::__serialize", returns = "array")]
fn serialize(this: &Object) -> Throws<Infallible> {
    let kind = match this.native::<Context>() {
        Some(Context { is_keyed: false, algorithm, .. }) => format!("for algorithm \"{algorithm}\""),
        _ => "with HASH_HMAC option".to_owned(),
    };
    Err(throw_new("Exception", format_args!("HashContext {kind} cannot be serialized")))
}

#[builtin(name = "HashContext::__unserialize")]
fn unserialize(this: &Object, #[name("data")] _data: &Array) -> Throws<()> {
    let is_initialized = this.native::<Context>().is_some();
    Err(throw_new(
        "Exception",
        if is_initialized {
            "HashContext::__unserialize called on initialized object"
        } else {
            "HashContext cannot be unserialized"
        },
    ))
}
