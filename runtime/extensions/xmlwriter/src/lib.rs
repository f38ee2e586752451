//! PHP's xmlwriter extension. Each method in the prelude calls the function of its name.

mod doctype;
mod functions;
mod output;
mod writer;

sengi_core::prelude!("writer.php");
