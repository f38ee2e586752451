//! The runtime with all of its library. The compiler copies the parts that a program needs and adds the program.
//! Without one, the image [describes](sengi_core::abi::manifest) the image that its argument names.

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
    let (file, manifest) = (std::env::args_os().nth(1).ok_or("which image is to be described?")?, image::manifest());
    let (architecture, addresses) = sengi_late::addresses::read(&std::fs::read(file)?, &manifest)?;
    let (manifest, prelude) = sengi_late::prelude::compile(manifest, architecture)?;
    Ok(std::io::stdout().write_all(&encode(&(manifest, addresses, prelude)))?)
}
