//! The chain inside a program, for the code that arrives while it runs. It also compiles the prelude, and reads images, for the compiler.

pub mod addresses;
mod cache;
mod compiler;
pub mod prelude;
mod unit;

use sengi_core::late::{COMPILERS, MakeCompiler};

sengi_core::register!(COMPILERS, MakeCompiler, || Box::new(compiler::Chain::default()));
