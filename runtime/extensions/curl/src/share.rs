//! `CurlShareHandle` and `CurlSharePersistentHandle`.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use sengi_core::error::{argument_error, argument_type_error, error};
use sengi_core::value::compare::UNCOMPARABLE;
use sengi_core::{Array, Class, Global, Native, Object, Throws, Value, builtin};
use sengi_libcurl::{Code, Share};

use crate::constants::*;

const BAD_OPTION: Code = 1;

pub struct Shared {
    pub share: Rc<Share>,
    code: Cell<Code>,
}

impl Native for Shared {
    fn compare(&self, _: &Object, _: &Object) -> Throws<Option<Ordering>> {
        Ok(Some(UNCOMPARABLE))
    }
}

/// By what they share.
static PERSISTENT: Global<RefCell<BTreeMap<BTreeSet<i64>, Rc<Share>>>> = Global::new(RefCell::new(BTreeMap::new()));

fn new_share() -> Throws<Rc<Share>> {
    Share::new().map(Rc::new).ok_or_else(|| error("Could not initialize a new cURL share handle"))
}

fn wrap(class: &str, share: Rc<Share>) -> Object {
    let object = Class::builtin(class).instantiate_builtin();
    object.native_or(|| Shared { share, code: 0.into() });
    object
}

fn shared(object: &Object) -> &Shared {
    object.native().expect("a share handle is only made with its state")
}

#[builtin(returns = "CurlShareHandle")]
fn curl_share_init() -> Throws<Object> {
    Ok(wrap("CurlShareHandle", new_share()?))
}

fn lasting_kind(value: &Value) -> Throws<i64> {
    match value.as_int() {
        None => Err(argument_type_error(1, format_args!("must contain only int values, {} given", value.value_name()))),
        Some(CURL_LOCK_DATA_COOKIE) => Err(argument_error(
            1,
            "must not contain CURL_LOCK_DATA_COOKIE because sharing cookies across PHP requests is unsafe",
        )),
        Some(
            kind @ (CURL_LOCK_DATA_DNS | CURL_LOCK_DATA_SSL_SESSION | CURL_LOCK_DATA_CONNECT | CURL_LOCK_DATA_PSL),
        ) => Ok(kind),
        Some(_) => Err(argument_error(1, "must contain only CURL_LOCK_DATA_* constants")),
    }
}

#[builtin(returns = "CurlSharePersistentHandle")]
fn curl_share_init_persistent(share_options: &Array) -> Throws<Object> {
    if share_options.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let kinds = share_options.values().map(|value| lasting_kind(&value)).collect::<Throws<BTreeSet<_>>>()?;
    let fresh = new_share()?;
    for &kind in &kinds {
        fresh.set(kind, true);
    }
    let object =
        wrap("CurlSharePersistentHandle", PERSISTENT.borrow_mut().entry(kinds.clone()).or_insert(fresh).clone());
    object.set_field("options", Array::list(kinds));
    Ok(object)
}

#[builtin]
fn curl_share_setopt(#[php("CurlShareHandle")] share_handle: &Object, option: i64, value: &Value) -> Throws<bool> {
    let shared = shared(share_handle);
    if !matches!(option, CURLSHOPT_SHARE | CURLSHOPT_UNSHARE) {
        shared.code.set(BAD_OPTION);
        return Err(argument_error(2, "is not a valid cURL share option"));
    }
    shared.code.set(shared.share.set(value.to_int()?, option == CURLSHOPT_SHARE));
    Ok(shared.code.get() == 0)
}

#[builtin(deprecated = "since 8.5, as it has no effect since PHP 8.0")]
fn curl_share_close(
    #[php("CurlShareHandle")]
    #[name("share_handle")]
    _share_handle: &Object,
) {
}

#[builtin]
fn curl_share_errno(#[php("CurlShareHandle")] share_handle: &Object) -> i64 {
    shared(share_handle).code.get()
}

#[builtin]
fn curl_share_strerror(error_code: i64) -> Option<Vec<u8>> {
    sengi_libcurl::describe_share(error_code)
}
