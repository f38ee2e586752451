//! PHP's sodium extension.

mod aead;
mod arguments;
mod constants;
mod curve;
mod hash;
mod password;
mod public_key;
mod secret_key;
mod text;

sengi_core::prelude!("sodium.php");
