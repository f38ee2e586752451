//! PHP's xmlreader extension. Each method in the prelude calls the hidden function of its name.

mod cursor;
mod methods;
mod opening;
mod properties;

sengi_core::prelude!("reader.php");
