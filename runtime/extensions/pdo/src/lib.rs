//! PDO: what is the same for every database.
//!
//! A driver adds a row to [`driver::DRIVERS`] and implements the two traits there. It returns a [`Failure`], and this
//! crate records and reports it as the error mode says. [`placeholders`] serves drivers whose servers do not take
//! PDO's placeholders.

pub mod attribute;
mod connecting;
mod database;
pub mod driver;
mod failure;
mod fetching;
mod mode;
pub mod parameter;
pub mod placeholders;
mod row;
mod statement;

pub use crate::database::{Handle, handle};
pub use crate::failure::{Failure, Fault, Outcome};
pub use crate::fetching::stream_of;
pub use crate::mode::{FETCH_ASSOC, FETCH_BOTH, FETCH_DEFAULT, FETCH_NUM};

sengi_core::prelude!("pdo.php");
