//! Looking into certificates, and finishing new ones.

use std::ffi::{c_char, c_int, c_uint, c_ulong, c_void};
use std::{ptr, slice};

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::asn1::{Asn1ObjectRef, Asn1StringRef, Asn1TimeRef};
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::x509::store::X509Store;
use openssl::x509::{GeneralNameRef, X509, X509NameRef, X509Ref, X509Req};
use openssl_sys as ffi;

use crate::key::AnyKey;
use crate::memory::written;
use crate::{Outcome, c_length, c_string, checked, copied};

unsafe extern "C" {
    fn X509_NAME_oneline(name: *const ffi::X509_NAME, text: *mut c_char, room: c_int) -> *mut c_char;
    fn X509_PURPOSE_get_count() -> c_int;
    fn X509_PURPOSE_get0(index: c_int) -> *const c_void;
    fn X509_PURPOSE_get_id(purpose: *const c_void) -> c_int;
    fn X509_PURPOSE_get0_name(purpose: *const c_void) -> *const c_char;
    fn X509_PURPOSE_get0_sname(purpose: *const c_void) -> *const c_char;
    fn X509_check_purpose(certificate: *mut ffi::X509, purpose: c_int, as_authority: c_int) -> c_int;
    fn X509_check_host(
        certificate: *mut ffi::X509,
        name: *const u8,
        length: usize,
        flags: c_uint,
        found: *mut c_void,
    ) -> c_int;
    fn X509_check_ip_asc(certificate: *mut ffi::X509, address: *const c_char, flags: c_uint) -> c_int;
    fn X509V3_EXT_print(
        out: *mut ffi::BIO,
        extension: *mut ffi::X509_EXTENSION,
        flags: c_ulong,
        indent: c_int,
    ) -> c_int;
    fn GENERAL_NAME_print(out: *mut ffi::BIO, name: *mut ffi::GENERAL_NAME) -> c_int;
    fn X509_REQ_add1_attr_by_NID(
        request: *mut ffi::X509_REQ,
        nid: c_int,
        kind: c_int,
        value: *const u8,
        length: c_int,
    ) -> c_int;
    fn X509_STORE_up_ref(store: *mut ffi::X509_STORE) -> c_int;
}

/// As in `/C=GB/CN=name`.
pub fn one_line(name: &X509NameRef) -> String {
    // SAFETY: without a buffer it allocates the text, which is freed here.
    unsafe {
        let text = X509_NAME_oneline(name.as_ptr(), ptr::null_mut(), 0);
        let line = copied(text);
        ffi::OPENSSL_free(text.cast());
        line.unwrap_or_default()
    }
}

/// The whole text, with any NUL in it.
pub fn utf8(text: &Asn1StringRef) -> Outcome<Vec<u8>> {
    let mut start = ptr::null_mut();
    // SAFETY: on success it allocates as many bytes as it says, which are freed here.
    unsafe {
        let length = ffi::ASN1_STRING_to_UTF8(&mut start, text.as_ptr());
        checked(length + 1)?;
        let bytes = if length == 0 { Vec::new() } else { slice::from_raw_parts(start, length as usize).to_vec() };
        ffi::OPENSSL_free(start.cast());
        Ok(bytes)
    }
}

/// A time as it is stored.
pub fn time_text(time: &Asn1TimeRef) -> &[u8] {
    // SAFETY: a time is a string.
    unsafe { Asn1StringRef::from_ptr(time.as_ptr().cast()) }.as_slice()
}

pub struct Purpose {
    pub id: i32,
    pub short_name: String,
    pub name: String,
    pub is_served: bool,
    pub is_served_as_authority: bool,
}

pub fn purposes(certificate: &X509Ref) -> Vec<Purpose> {
    // SAFETY: every index below the count has a purpose, with names.
    unsafe {
        let describe = |purpose| {
            let id = X509_PURPOSE_get_id(purpose);
            Purpose {
                id,
                short_name: copied(X509_PURPOSE_get0_sname(purpose)).unwrap_or_default(),
                name: copied(X509_PURPOSE_get0_name(purpose)).unwrap_or_default(),
                is_served: X509_check_purpose(certificate.as_ptr(), id, 0) != 0,
                is_served_as_authority: X509_check_purpose(certificate.as_ptr(), id, 1) != 0,
            }
        };
        (0..X509_PURPOSE_get_count()).map(|index| describe(X509_PURPOSE_get0(index))).collect()
    }
}

/// Each extension in words, or as it is stored if OpenSSL has none for it.
pub fn extensions(certificate: &X509Ref) -> Vec<(&Asn1ObjectRef, Vec<u8>)> {
    // SAFETY: every index below the count has an extension, whose parts live as long as the certificate.
    unsafe {
        let describe = |extension| {
            let stored =
                || Asn1StringRef::from_ptr(ffi::X509_EXTENSION_get_data(extension) as *mut _).as_slice().to_vec();
            let text = written(|out| X509V3_EXT_print(out, extension, 0, 0)).unwrap_or_else(|_| stored());
            (Asn1ObjectRef::from_ptr(ffi::X509_EXTENSION_get_object(extension) as *mut _), text)
        };
        (0..ffi::X509_get_ext_count(certificate.as_ptr()))
            .map(|index| describe(ffi::X509_get_ext(certificate.as_ptr(), index) as *mut _))
            .collect()
    }
}

pub fn general_name(name: &GeneralNameRef) -> Outcome<Vec<u8>> {
    // SAFETY: it only reads the name.
    written(|out| unsafe { GENERAL_NAME_print(out, name.as_ptr()) })
}

/// Whether a certificate is for a host name or an address, by its alternative names or its common name.
pub fn is_for_host(certificate: &X509Ref, host: &[u8]) -> bool {
    const ALWAYS_CHECK_SUBJECT: c_uint = 1;
    // OpenSSL would take a leading dot for any subdomain.
    if matches!(host, [] | [b'.', ..]) {
        return false;
    }
    let Ok(text) = c_string(host) else { return false };
    // SAFETY: the text ends in NUL, and has this length.
    unsafe {
        X509_check_ip_asc(certificate.as_ptr(), text.as_ptr(), 0) == 1
            || X509_check_host(
                certificate.as_ptr(),
                text.as_ptr().cast(),
                host.len(),
                ALWAYS_CHECK_SUBJECT,
                ptr::null_mut(),
            ) == 1
    }
}

pub fn add_attribute(request: &mut X509Req, nid: Nid, value: &[u8]) -> Outcome<()> {
    // SAFETY: the value is copied.
    checked(unsafe {
        X509_REQ_add1_attr_by_NID(request.as_ptr(), nid.as_raw(), ffi::MBSTRING_UTF8, value.as_ptr(), c_length(value)?)
    })
}

pub fn sign_request(request: &mut X509Req, key: &AnyKey, digest: MessageDigest) -> Outcome<()> {
    // SAFETY: all three are live.
    checked(unsafe { ffi::X509_REQ_sign(request.as_ptr(), key.as_ptr(), digest.as_ptr()) })
}

pub fn sign(certificate: &mut X509, key: &AnyKey, digest: MessageDigest) -> Outcome<()> {
    // SAFETY: all three are live.
    checked(unsafe { ffi::X509_sign(certificate.as_ptr(), key.as_ptr(), digest.as_ptr()) })
}

/// Another handle to the same store.
pub fn share(store: &X509Store) -> X509Store {
    // SAFETY: the new handle owns the new count.
    unsafe {
        X509_STORE_up_ref(store.as_ptr());
        X509Store::from_ptr(store.as_ptr())
    }
}
