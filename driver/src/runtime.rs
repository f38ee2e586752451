//! The runtime as the build script has left it: an image, and what that says of itself.

pub mod selection;

use std::sync::{Arc, LazyLock};

use sengi_abi::manifest::{Addresses, BuiltinFlags, Manifest};
use sengi_abi::module::Prelude;
use sengi_abi::package::Package;
use sengi_abi::program::decode;
use sengi_passes::analysis::library::Library;

pub static IMAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.image"));
pub const DIGEST: &str = env!("RUNTIME_DIGEST");
static ENCODED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.description"));

pub struct Description {
    /// As a program sees it that has all of PHP's library, and is not a server.
    pub library: Arc<Library>,
    pub addresses: Addresses,
    pub prelude: Prelude,
}

pub static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| {
    let (manifest, addresses, prelude): (Manifest, _, _) = decode(ENCODED);
    Description {
        library: Arc::new(Library::new(restricted(manifest, |package| package != Package::SERVER))),
        addresses,
        prelude,
    }
});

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
