//! The runtime as an executable. The compiler copies it and adds a program; without one it prints its manifest.
//!
//! A library crate registers its own built-ins, so naming it here with `use … as _;` is all that it takes.

#[global_allocator]
static ALLOCATOR: sengi_core::heap::Allocator = sengi_core::heap::Allocator;

fn main() {
    sengi_core::process::main()
}
