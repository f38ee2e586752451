//! Keys by their parts, which OpenSSL names.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::{mem, ptr};

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::bn::BigNum;
use openssl::error::ErrorStack;
use openssl::pkey::{PKey, PKeyRef, Private};
use openssl_sys as ffi;

use crate::{Outcome, checked, copied, present};

unsafe extern "C" {
    fn EVP_PKEY_get_group_name(key: *const ffi::EVP_PKEY, name: *mut c_char, room: usize, length: *mut usize) -> c_int;
    fn OSSL_PARAM_BLD_push_BN(builder: *mut c_void, name: *const c_char, number: *const ffi::BIGNUM) -> c_int;
}

/// A key that may lack its private part, as only a run of the program can tell. What needs that part then fails.
/// It must not be turned into an `Rsa`, `Dsa`, `Dh` or `EcKey`, which would take the part for granted.
pub type AnyKey = PKey<Private>;

pub fn any<T>(key: PKey<T>) -> AnyKey {
    // SAFETY: the type's parameter is only a marker, and the one count moves over.
    unsafe { PKey::from_ptr(mem::ManuallyDrop::new(key).as_ptr()) }
}

pub fn part<T>(key: &PKeyRef<T>, name: &CStr) -> Option<BigNum> {
    let mut number = ptr::null_mut();
    // SAFETY: on success it allocates the number.
    unsafe {
        checked(ffi::EVP_PKEY_get_bn_param(key.as_ptr(), name.as_ptr(), &mut number))
            .ok()
            .map(|()| BigNum::from_ptr(number))
    }
}

pub fn curve_name<T>(key: &PKeyRef<T>) -> Option<String> {
    let mut name = [0; 80];
    // SAFETY: the room is passed with the buffer, whose last byte stays NUL.
    unsafe {
        checked(EVP_PKEY_get_group_name(key.as_ptr(), name.as_mut_ptr(), name.len() - 1, &mut 0)).ok()?;
        copied(name.as_ptr())
    }
}

/// A key, or only its parameters, from whichever parts there are.
pub fn assemble(algorithm: &CStr, parts: &[(&CStr, BigNum)]) -> Outcome<AnyKey> {
    const KEY_PAIR: c_int = 0x87;
    let mut key = ptr::null_mut();
    // SAFETY: the names and numbers outlive the builder, and each object is freed once, whether or not it is null.
    unsafe {
        let builder = present(ffi::OSSL_PARAM_BLD_new())?;
        let is_pushed = parts
            .iter()
            .all(|(name, number)| OSSL_PARAM_BLD_push_BN(builder.cast(), name.as_ptr(), number.as_ptr()) > 0);
        let parameters = ffi::OSSL_PARAM_BLD_to_param(builder);
        let context = ffi::EVP_PKEY_CTX_new_from_name(ptr::null_mut(), algorithm.as_ptr(), ptr::null());
        if is_pushed && !parameters.is_null() && !context.is_null() && ffi::EVP_PKEY_fromdata_init(context) > 0 {
            ffi::EVP_PKEY_fromdata(context, &mut key, KEY_PAIR, parameters);
        }
        ffi::EVP_PKEY_CTX_free(context);
        ffi::OSSL_PARAM_free(parameters);
        ffi::OSSL_PARAM_BLD_free(builder);
        if key.is_null() { Err(ErrorStack::get()) } else { Ok(PKey::from_ptr(key)) }
    }
}

/// 1 for a good signature, 0 for a bad one and less for a malformed one, with the reasons.
pub fn verify(context: &mut openssl::md_ctx::MdCtx, data: &[u8], signature: &[u8]) -> (i32, ErrorStack) {
    // SAFETY: each length is passed with its bytes.
    let verdict = unsafe {
        ffi::EVP_DigestVerify(context.as_ptr(), signature.as_ptr(), signature.len(), data.as_ptr(), data.len())
    };
    (verdict, ErrorStack::get())
}
