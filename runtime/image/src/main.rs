//! The runtime with all of its library. The compiler copies the parts that a program needs and adds the program.
//! Without one, the image prints its description.

mod packages;

use std::io::Write;

use sengi_core::abi::program::encode;
use sengi_core::{heap, image, process, program};

#[global_allocator]
static ALLOCATOR: heap::Allocator = heap::Allocator;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if program::is_present() {
        process::main();
    }
    let (manifest, prelude) = sengi_late::prelude::compile(image::manifest())?;
    Ok(std::io::stdout().write_all(&encode(&(manifest, image::addresses(), prelude)))?)
}
