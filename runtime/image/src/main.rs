//! The image of a closed program. The compiler copies it and adds the program; without one it prints its addresses.

use std::io::Write;

use sengi_core::abi::program::encode;
use sengi_core::{image, process, program};
use sengi_runtime as _;

fn main() -> std::io::Result<()> {
    if program::is_present() {
        process::main();
    }
    std::io::stdout().write_all(&encode(&image::addresses()))
}
