//! Phar archives, in their own format or as tar or zip files.
//!
//! Each [`format`] is read into an [`Archive`](archive::Archive) and written from one. The [`catalog`] has those that
//! are open, which the classes and the `phar://` wrapper share.

mod archive;
mod catalog;
mod class;
mod device;
mod format;
mod signature;
mod spool;
mod stub;
mod wrapper;

use sengi_core::setting::{self, Setting};
use sengi_core::settings;

settings! {
    READ_ONLY = Setting::new("phar.readonly", "1").validated(|value| Ok(may_become(&READ_ONLY, value)));
    REQUIRES_HASH = Setting::new("phar.require_hash", "1").validated(|value| Ok(may_become(&REQUIRES_HASH, value)));
    CACHE_LIST = Setting::new("phar.cache_list", "").fixed();
}

/// A program cannot lift a protection that it was started with.
fn may_become(protection: &Setting, value: &[u8]) -> bool {
    setting::is_starting() || setting::is_on(value) || !protection.initial().is_some_and(|it| setting::is_on(&it))
}

/// A failure is the message for an exception or a warning.
type Fallible<T> = Result<T, String>;
