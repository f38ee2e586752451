//! The runtime as the build script has left it: an image, and what that says of itself.

pub mod selection;

use std::sync::{Arc, LazyLock};

use sengi_abi::manifest::{Addresses, Manifest};
use sengi_abi::module::Prelude;
use sengi_abi::program::decode;
use sengi_passes::analysis::library::Library;

pub static IMAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.image"));
pub const DIGEST: &str = env!("RUNTIME_DIGEST");
static ENCODED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.description"));

pub struct Description {
    pub library: Arc<Library>,
    pub addresses: Addresses,
    pub prelude: Prelude,
}

pub static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| {
    let (manifest, addresses, prelude): (Manifest, _, _) = decode(ENCODED);
    Description { library: Arc::new(Library::new(manifest)), addresses, prelude }
});
