//! What the `openssl` crate lacks for PKCS #7 and CMS messages.

use std::ffi::c_int;
use std::ptr;

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::cms::CmsContentInfo;
use openssl::pkcs7::Pkcs7Ref;
use openssl::stack::Stack;
use openssl::x509::{X509, X509CrlRef, X509Ref};
use openssl_sys as ffi;

use crate::memory::{Bio, written};
use crate::{Outcome, present};

type Cms = ffi::CMS_ContentInfo;

unsafe extern "C" {
    fn SMIME_write_CMS(out: *mut ffi::BIO, message: *mut Cms, data: *mut ffi::BIO, flags: c_int) -> c_int;
    fn CMS_get0_signers(message: *mut Cms) -> *mut ffi::OPENSSL_STACK;
    fn CMS_get1_certs(message: *mut Cms) -> *mut ffi::stack_st_X509;
    fn CMS_get1_crls(message: *mut Cms) -> *mut ffi::OPENSSL_STACK;
}

/// # Safety
/// `stack` is null, or holds items of this type that live for `'a`.
unsafe fn items<'a, T: ForeignTypeRef>(stack: *mut ffi::OPENSSL_STACK) -> Vec<&'a T> {
    // SAFETY: as promised. A null stack has the size -1.
    unsafe {
        (0..ffi::OPENSSL_sk_num(stack)).map(|index| T::from_ptr(ffi::OPENSSL_sk_value(stack, index).cast())).collect()
    }
}

/// A message, and the content that came beside it.
pub fn cms_from_smime(text: &[u8]) -> Outcome<(CmsContentInfo, Option<Vec<u8>>)> {
    let (text, mut content) = (Bio::reading(text)?, ptr::null_mut());
    // SAFETY: the message, and the content if there is any, are new.
    let message = unsafe { CmsContentInfo::from_ptr(present(ffi::SMIME_read_CMS(text.0, &mut content))?) };
    Ok((message, Bio::own(content).ok().map(|content| content.contents())))
}

pub fn cms_to_smime(message: &CmsContentInfo, data: &[u8], flags: i32) -> Outcome<Vec<u8>> {
    let data = Bio::reading(data)?;
    // SAFETY: all are live.
    written(|out| unsafe { SMIME_write_CMS(out, message.as_ptr(), data.0, flags) })
}

/// Those of a message that has been verified.
pub fn cms_signers(message: &CmsContentInfo) -> Vec<X509> {
    // SAFETY: the stack is new, and its certificates are the message's.
    unsafe {
        let stack = CMS_get0_signers(message.as_ptr());
        let signers = items::<X509Ref>(stack).into_iter().map(X509Ref::to_owned).collect();
        ffi::OPENSSL_sk_free(stack);
        signers
    }
}

/// The certificates of a message, and its revocation lists, in PEM.
pub fn cms_enclosures(message: &CmsContentInfo) -> Outcome<[Vec<Vec<u8>>; 2]> {
    // SAFETY: both stacks are null or new, and own their items.
    unsafe {
        let certificates = present(CMS_get1_certs(message.as_ptr())).map(|stack| Stack::<X509>::from_ptr(stack));
        let certificates =
            certificates.iter().flatten().map(|certificate| certificate.to_pem()).collect::<Outcome<_>>()?;
        let stack = CMS_get1_crls(message.as_ptr());
        let owned = |list: &X509CrlRef| openssl::x509::X509Crl::from_ptr(list.as_ptr());
        let lists: Vec<_> = items::<X509CrlRef>(stack).into_iter().map(owned).collect();
        ffi::OPENSSL_sk_free(stack);
        Ok([certificates, lists.iter().map(|list| list.to_pem()).collect::<Outcome<_>>()?])
    }
}

/// The same for PKCS #7.
pub fn pkcs7_enclosures(message: &Pkcs7Ref) -> Outcome<[Vec<Vec<u8>>; 2]> {
    let is_signed = message.type_().is_some_and(|kind| kind.nid() == openssl::nid::Nid::PKCS7_SIGNED);
    // SAFETY: the type says which member of the union is in use, and the stacks are the message's.
    unsafe {
        let Some(signed) = is_signed.then(|| (*message.as_ptr()).d.sign.as_ref()).flatten() else {
            return Ok(Default::default());
        };
        let certificates = items::<X509Ref>(signed.cert.cast())
            .iter()
            .map(|certificate| certificate.to_pem())
            .collect::<Outcome<_>>()?;
        Ok([
            certificates,
            items::<X509CrlRef>(signed.crl.cast()).iter().map(|list| list.to_pem()).collect::<Outcome<_>>()?,
        ])
    }
}
