//! What OpenSSL calls its algorithms, objects and errors.

use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::ptr;

use foreign_types::ForeignTypeRef;
use openssl::asn1::Asn1ObjectRef;
use openssl::nid::Nid;
use openssl_sys as ffi;

use crate::{c_string, copied};

#[repr(C)]
struct ObjectName {
    kind: c_int,
    is_alias: c_int,
    name: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Curve {
    nid: c_int,
    comment: *const c_char,
}

type Visitor<T> = unsafe extern "C" fn(*const T, *mut c_void);

unsafe extern "C" {
    fn OBJ_NAME_do_all_sorted(kind: c_int, visit: Visitor<ObjectName>, state: *mut c_void);
    fn EVP_CIPHER_do_all_provided(library: *mut c_void, visit: Visitor<c_void>, state: *mut c_void);
    fn EVP_CIPHER_names_do_all(cipher: *const c_void, visit: Visitor<c_char>, state: *mut c_void) -> c_int;
    fn EVP_CIPHER_get0_name(cipher: *const c_void) -> *const c_char;
    fn EC_get_builtin_curves(curves: *mut Curve, room: usize) -> usize;
    fn ERR_error_string_n(code: c_ulong, text: *mut c_char, room: usize);
    fn OBJ_txt2nid(text: *const c_char) -> c_int;
    fn OPENSSL_init_crypto(options: u64, settings: *const c_void) -> c_int;
}

struct Listing {
    has_aliases: bool,
    names: Vec<String>,
}

pub fn digests(has_aliases: bool) -> Vec<String> {
    const DIGESTS: c_int = 1;
    const ADD_ALL_DIGESTS: u64 = 8;
    unsafe extern "C" fn visit(entry: *const ObjectName, listing: *mut c_void) {
        // SAFETY: OpenSSL passes an entry, and the state that it was given.
        unsafe {
            let listing = &mut *listing.cast::<Listing>();
            if listing.has_aliases || (*entry).is_alias == 0 {
                listing.names.extend(copied((*entry).name));
            }
        }
    }
    let mut listing = Listing { has_aliases, names: Vec::new() };
    // SAFETY: the state is what the visitor expects.
    unsafe {
        OPENSSL_init_crypto(ADD_ALL_DIGESTS, ptr::null());
        OBJ_NAME_do_all_sorted(DIGESTS, visit, (&raw mut listing).cast());
    }
    listing.names
}

/// Those that can be used, in lower case.
pub fn ciphers(has_aliases: bool) -> Vec<String> {
    unsafe extern "C" fn add(name: *const c_char, listing: *mut c_void) {
        // SAFETY: OpenSSL passes a name, and the state that it was given.
        unsafe { (*listing.cast::<Listing>()).names.extend(copied(name).map(|name| name.to_lowercase())) }
    }
    unsafe extern "C" fn visit(cipher: *const c_void, listing: *mut c_void) {
        // SAFETY: OpenSSL passes a cipher, and the state that it was given.
        unsafe {
            if (*listing.cast::<Listing>()).has_aliases {
                EVP_CIPHER_names_do_all(cipher, add, listing);
            } else {
                add(EVP_CIPHER_get0_name(cipher), listing);
            }
        }
    }
    let mut listing = Listing { has_aliases, names: Vec::new() };
    // SAFETY: the state is what the visitors expect.
    unsafe { EVP_CIPHER_do_all_provided(ptr::null_mut(), visit, (&raw mut listing).cast()) };
    listing.names.sort();
    listing.names
}

pub fn curves() -> Vec<Nid> {
    // SAFETY: the room is passed with the list.
    unsafe {
        let mut curves = vec![Curve { nid: 0, comment: ptr::null() }; EC_get_builtin_curves(ptr::null_mut(), 0)];
        EC_get_builtin_curves(curves.as_mut_ptr(), curves.len());
        curves.iter().map(|curve| Nid::from_raw(curve.nid)).collect()
    }
}

/// The object with a short name, a long name or a dotted number.
pub fn object(text: &[u8]) -> Option<Nid> {
    let text = c_string(text).ok()?;
    // SAFETY: the text ends in NUL.
    let nid = Nid::from_raw(unsafe { OBJ_txt2nid(text.as_ptr()) });
    // That a name is no number is not worth telling.
    openssl::error::ErrorStack::get();
    (nid != Nid::UNDEF).then_some(nid)
}

/// The text that a function puts into a buffer.
fn filled(fill: impl FnOnce(*mut c_char, usize)) -> String {
    let mut text = [0; 256];
    fill(text.as_mut_ptr(), text.len() - 1);
    // SAFETY: the last byte is still NUL.
    unsafe { copied(text.as_ptr()) }.unwrap_or_default()
}

pub fn dotted(object: &Asn1ObjectRef) -> String {
    // SAFETY: the room is passed with the buffer.
    filled(|text, room| _ = unsafe { ffi::OBJ_obj2txt(text, room as c_int, object.as_ptr(), 1) })
}

pub fn error(code: u64) -> String {
    // SAFETY: the room is passed with the buffer.
    filled(|text, room| unsafe { ERR_error_string_n(code, text, room) })
}
