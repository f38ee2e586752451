//! OpenSSL's configuration files.

use std::ffi::{c_char, c_int, c_long, c_void};
use std::ptr::null_mut;

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::conf::{Conf, ConfMethod};
use openssl::error::ErrorStack;
use openssl::x509::{X509, X509Ref, X509Req};
use openssl_sys as ffi;

use crate::memory::Bio;
use crate::{Outcome, c_string, checked, copied};

#[repr(C)]
struct Entry {
    section: *const c_char,
    name: *const c_char,
    value: *const c_char,
}

/// Room for an `X509V3_CTX`, which has eight words.
type Context = [usize; 16];

unsafe extern "C" {
    fn NCONF_load_bio(configuration: *mut ffi::CONF, text: *mut ffi::BIO, bad_line: *mut c_long) -> c_int;
    fn NCONF_get_string(configuration: *const ffi::CONF, section: *const c_char, name: *const c_char) -> *const c_char;
    fn NCONF_get_section(configuration: *const ffi::CONF, section: *const c_char) -> *mut ffi::OPENSSL_STACK;
    fn X509V3_EXT_add_nconf(
        configuration: *mut ffi::CONF,
        context: *mut Context,
        section: *const c_char,
        to: *mut c_void,
    ) -> c_int;
    fn X509V3_EXT_REQ_add_nconf(
        configuration: *mut ffi::CONF,
        context: *mut Context,
        section: *const c_char,
        to: *mut c_void,
    ) -> c_int;
    fn ASN1_STRING_set_default_mask_asc(mask: *const c_char) -> c_int;
}

pub struct Configuration(Conf);

/// What the extensions of a section are for.
pub enum Subject<'a> {
    /// Only to see whether they are well formed.
    Trial,
    Request(&'a mut X509Req),
    /// With its issuer, unless it signs itself.
    Certificate(&'a mut X509, Option<&'a X509Ref>),
}

impl Configuration {
    pub fn parse(text: &[u8]) -> Outcome<Configuration> {
        let (configuration, text) = (Conf::new(ConfMethod::default())?, Bio::reading(text)?);
        // SAFETY: both are live.
        checked(unsafe { NCONF_load_bio(configuration.as_ptr(), text.0, &mut 0) })?;
        Ok(Configuration(configuration))
    }

    pub fn get(&self, section: &str, name: &str) -> Option<String> {
        let (section, name) = (c_string(section.as_bytes()).ok()?, c_string(name.as_bytes()).ok()?);
        // SAFETY: the names end in NUL, as does the value.
        let value = unsafe { copied(NCONF_get_string(self.0.as_ptr(), section.as_ptr(), name.as_ptr())) };
        // A missing value is no error here.
        ErrorStack::get();
        value
    }

    pub fn section(&self, name: &str) -> Option<Vec<(String, String)>> {
        let name = c_string(name.as_bytes()).ok()?;
        // SAFETY: a section is a stack of entries, which the configuration owns.
        unsafe {
            let entries = NCONF_get_section(self.0.as_ptr(), name.as_ptr()).as_ref()?;
            let entry = |index| &*ffi::OPENSSL_sk_value(entries, index).cast::<Entry>();
            (0..ffi::OPENSSL_sk_num(entries))
                .map(entry)
                .map(|entry| copied(entry.name).zip(copied(entry.value)))
                .collect()
        }
    }

    pub fn add_extensions(&self, section: &str, subject: Subject) -> Outcome<()> {
        const IS_TRIAL: c_int = 1;
        let (section, configuration) = (c_string(section.as_bytes())?, self.0.as_ptr());
        let (issuer, certificate, request, flags) = match subject {
            Subject::Trial => (null_mut(), null_mut(), null_mut(), IS_TRIAL),
            Subject::Request(request) => (null_mut(), null_mut(), request.as_ptr(), 0),
            Subject::Certificate(own, issuer) => {
                (issuer.map_or(own.as_ptr(), X509Ref::as_ptr), own.as_ptr(), null_mut(), 0)
            }
        };
        let mut room = Context::default();
        let context = &raw mut room;
        // SAFETY: the context only borrows objects that outlive this call.
        checked(unsafe {
            ffi::X509V3_set_ctx(context.cast(), issuer, certificate, request, null_mut(), flags);
            ffi::X509V3_set_nconf(context.cast(), configuration);
            if request.is_null() {
                X509V3_EXT_add_nconf(configuration, context, section.as_ptr(), certificate.cast())
            } else {
                X509V3_EXT_REQ_add_nconf(configuration, context, section.as_ptr(), request.cast())
            }
        })
    }
}

/// Chooses the types of string that new names may have.
pub fn set_string_mask(mask: &str) -> Outcome<()> {
    // SAFETY: the text ends in NUL.
    checked(unsafe { ASN1_STRING_set_default_mask_asc(c_string(mask.as_bytes())?.as_ptr()) })
}
