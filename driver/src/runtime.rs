//! The runtime as the build script has left it: two images, and what they say of themselves.

use std::sync::{Arc, LazyLock};

use sengi_abi::manifest::{Addresses, Manifest};
use sengi_abi::module::Prelude;
use sengi_abi::program::decode;
use sengi_passes::analysis::library::Library;
use sengi_passes::analysis::world::Reach;

macro_rules! built {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

static CLOSED_IMAGE: &[u8] = built!("closed.image");
static CLOSED_DESCRIPTION: &[u8] = built!("closed.description");
static OPEN_IMAGE: &[u8] = built!("open.image");
/// Its addresses, the manifest and the prelude. Whoever needs only the first of them stops decoding there.
static OPEN_DESCRIPTION: &[u8] = built!("open.description");

pub static LIBRARY: LazyLock<Arc<Library>> =
    LazyLock::new(|| Arc::new(Library::new(decode::<(Addresses, Manifest)>(OPEN_DESCRIPTION).1)));

/// The executable that a program is added to, and where things are in it.
pub fn image(reach: Reach) -> (&'static [u8], Addresses) {
    match reach {
        Reach::Closed => (CLOSED_IMAGE, decode(CLOSED_DESCRIPTION)),
        Reach::Open => (OPEN_IMAGE, decode(OPEN_DESCRIPTION)),
    }
}

pub fn prelude() -> Prelude {
    decode::<(Addresses, Manifest, Prelude)>(OPEN_DESCRIPTION).2
}
