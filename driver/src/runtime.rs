//! The runtime as the build script has left it: an image for each target, and its description.

pub mod selection;

use std::sync::{Arc, LazyLock};

use sengi_abi::architecture::Architecture;
use sengi_abi::manifest::{Addresses, BuiltinFlags, Manifest};
use sengi_abi::module::Prelude;
use sengi_abi::package::Package;
use sengi_abi::program::decode;
use sengi_passes::analysis::library::Library;

use crate::Error;

/// The runtime for one processor.
pub struct Runtime {
    pub image: &'static [u8],
    pub digest: &'static str,
    pub description: &'static LazyLock<Description>,
}

static ENCODED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.description"));
/// Bytes that start at a page, of any size that a target has, so that a program can map them.
#[repr(C, align(65536))]
struct Aligned<T: ?Sized>(T);

static IMAGE: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/runtime.image")));
static OWN: Runtime = Runtime { image: &IMAGE.0, digest: env!("RUNTIME_DIGEST"), description: &DESCRIPTION };

#[cfg(feature = "aarch64")]
static AARCH64: Runtime = {
    static DESCRIPTION: LazyLock<Description> =
        LazyLock::new(|| Description::of(include_bytes!(concat!(env!("OUT_DIR"), "/aarch64.description"))));
    let image = include_bytes!(concat!(env!("OUT_DIR"), "/aarch64.image"));
    Runtime { image, digest: env!("AARCH64_DIGEST"), description: &DESCRIPTION }
};

impl Runtime {
    pub fn of(target: Architecture) -> Result<&'static Runtime, Error> {
        match target {
            Architecture::HOST => Ok(&OWN),
            #[cfg(all(feature = "aarch64", not(target_arch = "aarch64")))]
            Architecture::AArch64 => Ok(&AARCH64),
            #[allow(unreachable_patterns, reason = "with the feature, every target may have its runtime")]
            _ => Err(Error::NoRuntime { target }),
        }
    }
}

pub struct Description {
    /// As a program sees it that has all of PHP's library, and is not a server.
    pub library: Arc<Library>,
    pub addresses: Addresses,
    pub prelude: Prelude,
}

impl Description {
    fn of(encoded: &[u8]) -> Description {
        let (manifest, addresses, prelude): (Manifest, _, _) = decode(encoded);
        let library = Arc::new(Library::new(restricted(manifest, |package| package != Package::SERVER)));
        Description { library, addresses, prelude }
    }
}

/// That of this processor's runtime. Only the addresses and the prelude's code differ in another's.
pub static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| Description::of(ENCODED));

/// The library as a program sees it that has only some packages.
pub fn library_of(has: impl Fn(Package) -> bool) -> Library {
    Library::new(restricted(decode(ENCODED), has))
}

/// Built-ins keep their ids.
fn restricted(mut manifest: Manifest, has: impl Fn(Package) -> bool) -> Manifest {
    manifest.constants.retain(|constant| has(constant.package));
    manifest.prelude.retain(|file| has(file.package));
    for builtin in manifest.builtins.iter_mut().filter(|builtin| !has(builtin.package)) {
        builtin.flags |= BuiltinFlags::HIDDEN;
    }
    manifest
}
