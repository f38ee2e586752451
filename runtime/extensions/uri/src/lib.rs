//! URIs as RFC 3986 has them, and URLs as the WHATWG's standard does.

mod immutable;
mod rfc3986;
mod whatwg;

sengi_core::prelude!("uri.php");
