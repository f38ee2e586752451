//! PHP's sockets extension: the system's socket calls, nearly as they are.

mod address;
mod connection;
mod constants;
mod lookup;
mod message;
mod options;
mod socket;
mod transfer;

sengi_core::prelude!("sockets.php");
