//! The wrappers that other crates bring: `register!(PROTOCOLS, &dyn Protocol, &Http);`.

use sengi_core::{Resource, Str, Throws};

use super::{Opening, Request};
use crate::refuse;
use crate::status::Status;

sengi_core::table! {
    pub static PROTOCOLS: &'static dyn Protocol;
}

/// Each method gets the whole URL.
pub trait Protocol: Sync {
    fn scheme(&self) -> &'static str;

    /// The `wrapper_type` of `stream_get_meta_data`.
    fn label(&self) -> &'static str;

    /// Whether `allow_url_fopen` and `allow_url_include` apply.
    fn is_remote(&self) -> bool {
        false
    }

    fn open(&self, url: &Str, request: Request) -> Throws<Opening>;

    /// The one spelling of a URL, by which `include_once` knows it and which becomes `__FILE__`.
    fn canonical(&self, _url: &Str) -> Option<Str> {
        None
    }

    fn open_directory(&self, _url: &Str, _context: &Resource) -> Throws<Opening> {
        Ok(Err("not implemented".into()))
    }

    fn status(&self, _url: &Str) -> Throws<Option<Status>> {
        Ok(None)
    }

    fn unlink(&self, _url: &Str) -> Throws<bool> {
        refuse(format_args!("{} does not allow unlinking", self.label()))
    }

    fn rename(&self, _from: &Str, _to: &Str) -> Throws<bool> {
        refuse(format_args!("{} wrapper does not support renaming", self.label()))
    }

    fn make_directory(&self, _url: &Str) -> Throws<bool> {
        Ok(false)
    }

    fn remove_directory(&self, _url: &Str) -> Throws<bool> {
        Ok(false)
    }
}

impl PartialEq for dyn Protocol {
    fn eq(&self, other: &Self) -> bool {
        self.scheme() == other.scheme()
    }
}
