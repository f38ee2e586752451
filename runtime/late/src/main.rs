//! The image of an open program: the runtime, and the chain for the code that arrives while it runs.
//!
//! Without a program it prints its addresses, the manifest, and the prelude, which it compiles for that.

mod cache;
mod compiler;
mod prelude;
mod unit;

use std::io::Write;

use sengi_abi::program::encode;
use sengi_core::{image, late, process, program};
use sengi_runtime as _;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if program::is_present() {
        late::install(Box::new(compiler::Chain::default()));
        process::main();
    }
    let (manifest, prelude) = prelude::compile(image::manifest())?;
    Ok(std::io::stdout().write_all(&encode(&(image::addresses(), manifest, prelude)))?)
}
