//! The crates that the runtime is made of, of which a program may leave some out.

use serde::{Deserialize, Serialize};

/// Stands for a crate's name. It holds no pointer, so it can be read when the crate's own pages are not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Package(u32);

impl Package {
    pub const CHAIN: Package = Package::named("sengi-late");
    /// What only the command line has.
    pub const CLI: Package = Package::named("sengi-cli");
    pub const SERVER: Package = Package::named("sengi-web");
    pub const CORE: Package = Package::named("sengi-core");

    pub const fn named(name: &str) -> Package {
        Package(xxhash_rust::const_xxh32::xxh32(name.as_bytes(), 0))
    }
}
